//! The group operations that a device has.

use super::Judge;
use crate::admission::{Feature, Limit, Stages};
use crate::rules::prelude::*;

rules! {
    SubgroupsInStage ["VUID-RuntimeSpirv-None-06343"]: "{Op} is used in stages {hex}, outside the device's {limit} of {hex}";
    QuadsInStage ["VUID-RuntimeSpirv-None-06342"]: "outside fragment and compute shaders, {Op} needs the device's {feature}";
    SubgroupTypesEnabled ["VUID-RuntimeSpirv-None-06275"]: "a group operation on type {id} needs the {feature} feature";
    QuadIndexIsConstant ["VUID-RuntimeSpirv-subgroupBroadcastDynamicId-06276"]: "index {id} is no constant, which needs the {feature} feature";
    BroadcastIdIsConstant ["VUID-RuntimeSpirv-subgroupBroadcastDynamicId-06277"]: "id {id} is no constant, which needs the {feature} feature";
    ClusteredRotateEnabled ["VUID-RuntimeSpirv-shaderSubgroupRotateClustered-09566"]: "cluster size {id} needs the {feature} feature";
}

pub(super) const fn is_group_operation(op: Op) -> bool {
    Op::GroupNonUniformElect.0 <= op.0 && op.0 <= Op::GroupNonUniformQuadSwap.0
        || among!(
            op,
            GroupNonUniformRotateKHR
                | GroupNonUniformPartitionEXT
                | GroupNonUniformQuadAllKHR
                | GroupNonUniformQuadAnyKHR
        )
}

impl Judge<'_, '_> {
    pub(super) fn group_operation(&self, inst: &Inst) -> Check {
        let (cx, op, [first, value, source, cluster]) = (self.cx, inst.op, inst.args());
        self.only_in(Limit::subgroupSupportedStages, &SubgroupsInStage, op)?;
        if among!(op, GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap)
            && self.stages()?.without(Stages::FRAGMENT | Stages::COMPUTE).0 != 0
        {
            self.needs(Feature::subgroupQuadOperationsInAllStages, &QuadsInStage, op)?;
        }
        let ty = match op {
            Op::GroupNonUniformAllEqual => cx.type_of(value),
            Op::GroupNonUniformPartitionEXT => cx.type_of(first),
            _ => inst.ty,
        };
        if ty.holds.has(Holds::SMALL) || ty.width == 64 && ty.is(Class::OF_INT) {
            self.needs(Feature::shaderSubgroupExtendedTypes, &SubgroupTypesEnabled, ty)?;
        }
        match op {
            Op::GroupNonUniformBroadcast if !cx.is_constant(source) => {
                self.needs(Feature::subgroupBroadcastDynamicId, &BroadcastIdIsConstant, source)
            }
            Op::GroupNonUniformQuadBroadcast if !cx.is_constant(source) => {
                self.needs(Feature::subgroupBroadcastDynamicId, &QuadIndexIsConstant, source)
            }
            Op::GroupNonUniformRotateKHR if cluster != 0 => {
                self.needs(Feature::shaderSubgroupRotateClustered, &ClusteredRotateEnabled, cluster)
            }
            _ => Ok(()),
        }
    }
}

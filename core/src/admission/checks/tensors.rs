//! Cooperative matrices and vectors, long vectors and tensors on a device.

use super::Judge;
use super::workgroups::SharedMemoryBesideMatrices;
use crate::Feature as Family;
use crate::admission::{Feature, Limit, sizes};
use crate::rules::prelude::*;

rules! {
    MatricesInStage ["VUID-RuntimeSpirv-cooperativeMatrixSupportedStages-08985"]: "{Op} is used in stages {hex}, outside the device's {limit} of {hex}";
    NvMatricesInStage ["VUID-RuntimeSpirv-OpTypeCooperativeMatrixNV-06322"]: "{Op} is used in stages {hex}, outside the device's {limit} of {hex}";
    VectorsInStage ["VUID-RuntimeSpirv-cooperativeVectorSupportedStages-10091"]: "{Op} is used in stages {hex}, outside the device's {limit} of {hex}";
    TensorsInStage ["VUID-RuntimeSpirv-shaderTensorSupportedStages-09901"]: "{Op} is used in stages {hex}, outside the device's {limit} of {hex}";
    WorkgroupMatrixEnabled ["VUID-RuntimeSpirv-cooperativeMatrixWorkgroupScope-10164"]: "{id} has the Workgroup scope, which needs the {feature} feature";
    MatrixWithinLimit ["VUID-RuntimeSpirv-cooperativeMatrixFlexibleDimensionsMaxDimension-10167"]:
        "{id} has {n} rows or columns, over the device's {limit} of {n}";
    CooperativeVectorWithinLimit ["VUID-RuntimeSpirv-maxCooperativeVectorComponents-10094"]: "{id} has {n} components, over the device's {limit} of {n}";
    LongVectorWithinLimit ["VUID-RuntimeSpirv-longVector-12296"]: "{id} has {n} components, over the device's {limit} of {n}";
    SmallFloatMatrixIsOptimal ["VUID-RuntimeSpirv-OpCooperativeVectorMatrixMulNV-10090"]: "a matrix of 8-bit floats needs an optimal layout, not {id}";
    SumIsAccumulable ["VUID-RuntimeSpirv-OpCooperativeVectorReduceSumAccumulateNV-10092"]:
        "{id} must be in a storage buffer, and accumulate floats of a width that the device can train with";
    ProductIsAccumulable ["VUID-RuntimeSpirv-OpCooperativeVectorOuterProductAccumulateNV-10093"]:
        "{id} must be in a storage buffer and training-optimal, and accumulate 16-bit floats at a width that the device can train with";
    SubArrayIsAligned ["VUID-RuntimeSpirv-OpExtractSubArrayQCOM-12354"]: "start index {id} must be a multiple of the result's length, {n}";
    ShaderTensorIsRanked ["VUID-RuntimeSpirv-OpTypeTensorARM-09907"]: "in a shader, tensor type {id} needs a rank";
    ShaderTensorHasNoShape ["VUID-RuntimeSpirv-OpTypeTensorARM-09902"]: "in a shader, tensor type {id} cannot have a shape";
    TensorAccessLength ["VUID-RuntimeSpirv-maxTensorShaderAccessArrayLength-09903"]: "an access of type {id} has {n} elements, over the device's {limit} of {n}";
    TensorAccessSize ["VUID-RuntimeSpirv-maxTensorShaderAccessSize-09904"]: "an access of type {id} has {n} bytes, over the device's {limit} of {n}";
}

impl Judge<'_, '_> {
    /// Any instruction. Those of other families pass.
    pub(super) fn tensors(&self, inst: &Inst) -> Check {
        let (cx, op, id) = (self.cx, inst.op, inst.result);
        let [_, second, third, fourth] = inst.args();
        match op {
            Op::TypeVector | Op::TypeVectorIdEXT if cx.has(Capability::LongVectorEXT) => {
                self.at_most(inst.ty.count, Limit::maxVectorComponents, &LongVectorWithinLimit, id)
            }
            _ if !Family::Tensors.is_on() => Ok(()),
            Op::TypeVectorIdEXT => {
                self.at_most(inst.ty.count, Limit::maxCooperativeVectorComponents, &CooperativeVectorWithinLimit, id)
            }
            Op::TypeCooperativeMatrixKHR => self.matrix_type(id, second, [third, fourth]),
            Op::TypeTensorARM if self.asked.get().0 != 0 => {
                require!(cx, second != 0, ShaderTensorIsRanked, id);
                require!(cx, third == 0, ShaderTensorHasNoShape, id);
                Ok(())
            }
            _ if (Op::CooperativeMatrixLoadKHR.0..=Op::CooperativeMatrixLengthKHR.0).contains(&op.0)
                || (Op::CooperativeMatrixReduceEXT.0..=Op::CooperativeMatrixPerElementOpEXT.0).contains(&op.0)
                || among!(
                    op,
                    CooperativeMatrixConvertUseEXT | CooperativeMatrixGetCoordinateEXT | CooperativeMatrixTransposeNV
                ) =>
            {
                self.only_in(Limit::cooperativeMatrixSupportedStages, &MatricesInStage, op)
            }
            _ if (Op::CooperativeMatrixLoadNV.0..=Op::CooperativeMatrixLengthNV.0).contains(&op.0) => {
                self.only_in(Limit::cooperativeMatrixSupportedStagesNV, &NvMatricesInStage, op)
            }
            _ if (Op::CooperativeVectorMatrixMulNV.0..=Op::CooperativeVectorMatrixMulAddNV.0).contains(&op.0)
                || among!(op, CooperativeVectorLoadNV | CooperativeVectorStoreNV) =>
            {
                self.vector_operation(inst)
            }
            Op::TensorReadARM => self.tensor_access(op, inst.ty),
            Op::TensorWriteARM => self.tensor_access(op, cx.type_of(third)),
            Op::TensorQuerySizeARM => self.only_in(Limit::shaderTensorSupportedStages, &TensorsInStage, op),
            Op::ExtractSubArrayQCOM => {
                let excess = cx.integer32(second).and_then(|start| start.checked_rem(inst.ty.count));
                require!(cx, excess.unwrap_or(0) == 0, SubArrayIsAligned, second, inst.ty.count);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn matrix_type(&self, id: Id, scope: Id, sides: [Id; 2]) -> Check {
        if self.cx.integer32(scope) == Some(Scope::Workgroup.0) {
            self.needs(Feature::cooperativeMatrixWorkgroupScope, &WorkgroupMatrixEnabled, id)?;
            self.reserve(Limit::cooperativeMatrixWorkgroupScopeReservedSharedMemory, &SharedMemoryBesideMatrices, id)?;
        }
        let [rows, columns] = sides.map(|side| self.cx.integer(side).map_or(0, sizes::saturated));
        self.at_most(rows.max(columns), Limit::cooperativeMatrixFlexibleDimensionsMaxDimension, &MatrixWithinLimit, id)
    }

    fn vector_operation(&self, inst: &Inst) -> Check {
        use CooperativeVectorMatrixLayout as Layout;
        let (cx, [pointer, _, vector, _, fifth, sixth]) = (self.cx, inst.args());
        self.only_in(Limit::cooperativeVectorSupportedStages, &VectorsInStage, inst.op)?;
        let is_in_buffer =
            matches!(cx.type_of(pointer).storage, StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer);
        let trains = |width| match width {
            16 => self.device.has(Feature::cooperativeVectorTrainingFloat16Accumulation),
            32 => self.device.has(Feature::cooperativeVectorTrainingFloat32Accumulation),
            _ => false,
        };
        let component = cx.type_of(vector).element();
        let width = if component.is(Class::OF_IEEE) { component.width } else { 0 };
        match inst.op {
            Op::CooperativeVectorReduceSumAccumulateNV => {
                require!(cx, is_in_buffer && trains(width), SumIsAccumulable, pointer)
            }
            Op::CooperativeVectorOuterProductAccumulateNV => {
                let is_optimal = cx.integer32(fifth).is_none_or(|layout| Layout(layout) == Layout::TrainingOptimalNV);
                let is_trainable = cx.integer32(sixth).map(ComponentType).is_none_or(|kind| {
                    kind == ComponentType::Float16NV && trains(16) || kind == ComponentType::Float32NV && trains(32)
                });
                require!(cx, is_in_buffer && width == 16 && is_optimal && is_trainable, ProductIsAccumulable, pointer);
            }
            Op::CooperativeVectorMatrixMulNV | Op::CooperativeVectorMatrixMulAddNV => {
                let [layout] = inst.skip(if inst.op == Op::CooperativeVectorMatrixMulNV { 7 } else { 10 }).args();
                let is_small = matches!(
                    cx.integer32(fifth).map(ComponentType),
                    Some(ComponentType::FloatE4M3NV | ComponentType::FloatE5M2NV)
                );
                let is_plain =
                    matches!(cx.integer32(layout).map(Layout), Some(Layout::RowMajorNV | Layout::ColumnMajorNV));
                require!(cx, !(is_small && is_plain), SmallFloatMatrixIsOptimal, layout);
            }
            _ => {}
        }
        Ok(())
    }

    fn tensor_access(&self, op: Op, data: &Type) -> Check {
        self.only_in(Limit::shaderTensorSupportedStages, &TensorsInStage, op)?;
        self.at_most(data.count, Limit::maxTensorShaderAccessArrayLength, &TensorAccessLength, data.id)?;
        self.at_most(data.bytes, Limit::maxTensorShaderAccessSize, &TensorAccessSize, data.id)
    }
}

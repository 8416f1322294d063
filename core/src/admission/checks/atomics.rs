//! The atomics and the memory scopes that a device has.

use super::Judge;
use super::floats::by_width;
use crate::Rule;
use crate::admission::Feature;
use crate::rules::prelude::*;
use StorageClass as In;

rules! {
    BufferAtomicsOf64Bits ["VUID-RuntimeSpirv-None-06278"]: "a 64-bit integer atomic on {id} needs the {feature} feature";
    SharedAtomicsOf64Bits ["VUID-RuntimeSpirv-None-06279"]: "a 64-bit integer atomic on {id} needs the {feature} feature";
    ImageAtomicsOf64Bits ["VUID-RuntimeSpirv-None-06288"]: "a 64-bit integer atomic on {id} needs the {feature} feature";
    BufferFloatAtomics ["VUID-RuntimeSpirv-None-06284"]: "this float atomic on {id} needs the {feature} feature";
    SharedFloatAtomics ["VUID-RuntimeSpirv-None-06285"]: "this float atomic on {id} needs the {feature} feature";
    ImageFloatAtomics ["VUID-RuntimeSpirv-None-06286"]: "this float atomic on {id} needs the {feature} feature";
    DeviceScopeEnabled ["VUID-RuntimeSpirv-vulkanMemoryModel-06265"]:
        "{id} is the Device scope, which needs the {feature} feature where vulkanMemoryModel is enabled";
}

pub(super) const fn is_atomic(op: Op) -> bool {
    Op::AtomicLoad.0 <= op.0 && op.0 <= Op::AtomicXor.0 || among!(op, AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT)
}

/// The features for a float atomic that exchanges, adds or compares, at each width.
fn float_atomics(storage: StorageClass) -> Option<([[Feature; 3]; 3], &'static Rule)> {
    use Feature as Has;
    let buffers = [
        [Has::shaderBufferFloat16Atomics, Has::shaderBufferFloat16AtomicAdd, Has::shaderBufferFloat16AtomicMinMax],
        [Has::shaderBufferFloat32Atomics, Has::shaderBufferFloat32AtomicAdd, Has::shaderBufferFloat32AtomicMinMax],
        [Has::shaderBufferFloat64Atomics, Has::shaderBufferFloat64AtomicAdd, Has::shaderBufferFloat64AtomicMinMax],
    ];
    let shared = [
        [Has::shaderSharedFloat16Atomics, Has::shaderSharedFloat16AtomicAdd, Has::shaderSharedFloat16AtomicMinMax],
        [Has::shaderSharedFloat32Atomics, Has::shaderSharedFloat32AtomicAdd, Has::shaderSharedFloat32AtomicMinMax],
        [Has::shaderSharedFloat64Atomics, Has::shaderSharedFloat64AtomicAdd, Has::shaderSharedFloat64AtomicMinMax],
    ];
    let images =
        [Has::shaderImageFloat32Atomics, Has::shaderImageFloat32AtomicAdd, Has::shaderImageFloat32AtomicMinMax];
    match storage {
        In::StorageBuffer | In::Uniform | In::PhysicalStorageBuffer => Some((buffers, &BufferFloatAtomics)),
        In::Workgroup => Some((shared, &SharedFloatAtomics)),
        In::Image => Some(([images; 3], &ImageFloatAtomics)),
        _ => None,
    }
}

impl Judge<'_, '_> {
    pub(super) fn memory_scope(&self, id: Id) -> Check {
        let is_limited = self.device.has(Feature::vulkanMemoryModel) && self.cx.integer32(id) == Some(Scope::Device.0);
        if is_limited { self.needs(Feature::vulkanMemoryModelDeviceScope, &DeviceScopeEnabled, id) } else { Ok(()) }
    }

    pub(super) fn atomic(&self, inst: &Inst) -> Check {
        let (cx, [pointer, scope, _, stored]) = (self.cx, inst.args());
        let (storage, ty) =
            (cx.type_of(pointer).storage, if inst.op == Op::AtomicStore { cx.type_of(stored) } else { inst.ty });
        let need = match storage {
            _ if ty.is(Class::FLOAT) => float_atomics(storage).and_then(|(features, rule)| {
                let [exchange, add, compare] = by_width(ty.width, features)?;
                match inst.op {
                    Op::AtomicFAddEXT => Some((add, rule)),
                    Op::AtomicFMinEXT | Op::AtomicFMaxEXT => Some((compare, rule)),
                    _ => Some((exchange, rule)),
                }
            }),
            _ if ty.width != 64 => None,
            In::StorageBuffer | In::Uniform | In::PhysicalStorageBuffer => {
                Some((Feature::shaderBufferInt64Atomics, &BufferAtomicsOf64Bits))
            }
            In::Workgroup => Some((Feature::shaderSharedInt64Atomics, &SharedAtomicsOf64Bits)),
            In::Image => Some((Feature::shaderImageInt64Atomics, &ImageAtomicsOf64Bits)),
            _ => None,
        };
        need.map_or(Ok(()), |(feature, rule)| self.needs(feature, rule, pointer))?;
        if inst.op != Op::AtomicLoad && matches!(storage, In::StorageBuffer | In::Uniform | In::Image) {
            self.stores(self.stages()?, pointer)?;
        }
        self.memory_scope(scope)
    }
}

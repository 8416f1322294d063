//! Data of 8 and 16 bits in buffers, push constants and shared blocks.

use super::Judge;
use crate::admission::Feature;
use crate::rules::prelude::*;
use StorageClass as In;

rules! {
    BufferOf8Bits ["VUID-RuntimeSpirv-storageBuffer8BitAccess-06328"]: "{id} has 8-bit data in a storage buffer, which needs the {feature} feature";
    UniformOf8Bits ["VUID-RuntimeSpirv-uniformAndStorageBuffer8BitAccess-06329"]:
        "{id} has 8-bit data in a uniform buffer, which needs the {feature} feature";
    PushConstantOf8Bits ["VUID-RuntimeSpirv-storagePushConstant8-06330"]: "{id} has 8-bit push constants, which need the {feature} feature";
    SharedBlockOf8Bits ["VUID-RuntimeSpirv-workgroupMemoryExplicitLayout8BitAccess-10756"]:
        "{id} has 8-bit data in a Workgroup block, which needs the {feature} feature";
    BufferOf16Bits ["VUID-RuntimeSpirv-storageBuffer16BitAccess-11161"]: "{id} has 16-bit data in a storage buffer, which needs the {feature} feature";
    UniformOf16Bits ["VUID-RuntimeSpirv-uniformAndStorageBuffer16BitAccess-06332"]:
        "{id} has 16-bit data in a uniform buffer, which needs the {feature} feature";
    PushConstantOf16Bits ["VUID-RuntimeSpirv-storagePushConstant16-06333"]: "{id} has 16-bit push constants, which need the {feature} feature";
    SharedBlockOf16Bits ["VUID-RuntimeSpirv-workgroupMemoryExplicitLayout16BitAccess-10757"]:
        "{id} has 16-bit data in a Workgroup block, which needs the {feature} feature";
}

impl Judge<'_, '_> {
    /// A load or a store, where no variable tells what the memory holds.
    pub(super) fn access(&self, pointer: Id, data: &Type) -> Check {
        let ty = self.cx.type_of(pointer);
        let holds = match ty.op {
            _ if !data.holds.has(Holds::SMALL) => return Ok(()),
            Op::TypeUntypedPointerKHR if data.bytes.is_multiple_of(4) => return Ok(()),
            Op::TypeUntypedPointerKHR if data.bytes.is_multiple_of(2) => Holds::INT16,
            Op::TypeUntypedPointerKHR => Holds::INT8,
            _ if ty.storage == In::PhysicalStorageBuffer => data.holds,
            _ => return Ok(()),
        };
        self.small_types(ty.storage, holds, pointer)
    }

    /// Data of 8 or 16 bits in explicitly laid out memory.
    #[inline(never)]
    pub(super) fn small_types(&self, storage: StorageClass, holds: Holds, id: Id) -> Check {
        let [(bytes, bytes_rule), (halves, halves_rule)] = match storage {
            In::StorageBuffer | In::ShaderRecordBufferKHR | In::PhysicalStorageBuffer => [
                (Feature::storageBuffer8BitAccess, &BufferOf8Bits),
                (Feature::storageBuffer16BitAccess, &BufferOf16Bits),
            ],
            In::Uniform => [
                (Feature::uniformAndStorageBuffer8BitAccess, &UniformOf8Bits),
                (Feature::uniformAndStorageBuffer16BitAccess, &UniformOf16Bits),
            ],
            In::PushConstant => [
                (Feature::storagePushConstant8, &PushConstantOf8Bits),
                (Feature::storagePushConstant16, &PushConstantOf16Bits),
            ],
            In::Workgroup => [
                (Feature::workgroupMemoryExplicitLayout8BitAccess, &SharedBlockOf8Bits),
                (Feature::workgroupMemoryExplicitLayout16BitAccess, &SharedBlockOf16Bits),
            ],
            _ => return Ok(()),
        };
        if holds.has(Holds::INT8) {
            self.needs(bytes, bytes_rule, id)?;
        }
        if holds.has(Holds::INT16 | Holds::FLOAT16) && !self.device.has(bytes) {
            self.needs(halves, halves_rule, id)?;
        }
        Ok(())
    }
}

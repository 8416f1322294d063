//! What function bodies may do on a device. One skim of the opcodes finds the few instructions that matter.

use super::Judge;
use super::modes::by_width;
use super::resources::VERTEX_PIPELINE;
use super::workgroups::Extents;
use crate::admission::fold::{self, Value};
use crate::admission::{DescriptorType, Feature, Limit, Request, Stages, reflect, sizes};
use crate::rules::entry::call_graph::Reach;
use crate::rules::prelude::*;
use crate::{Rule, decode};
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
    SubgroupClockEnabled ["VUID-RuntimeSpirv-shaderSubgroupClock-06267"]: "the {Scope} clock needs the {feature} feature";
    DeviceClockEnabled ["VUID-RuntimeSpirv-shaderDeviceClock-06268"]: "the {Scope} clock needs the {feature} feature";
    SubgroupsInStage ["VUID-RuntimeSpirv-None-06343"]: "{Op} is used in stages {hex}, outside the device's subgroupSupportedStages of {hex}";
    QuadsInStage ["VUID-RuntimeSpirv-None-06342"]: "outside fragment and compute shaders, {Op} needs the device's {feature}";
    SubgroupTypesEnabled ["VUID-RuntimeSpirv-None-06275"]: "a group operation on type {id} needs the {feature} feature";
    QuadIndexIsConstant ["VUID-RuntimeSpirv-subgroupBroadcastDynamicId-06276"]: "index {id} is no constant, which needs the {feature} feature";
    BroadcastIdIsConstant ["VUID-RuntimeSpirv-subgroupBroadcastDynamicId-06277"]: "id {id} is no constant, which needs the {feature} feature";
    ClusteredRotateEnabled ["VUID-RuntimeSpirv-shaderSubgroupRotateClustered-09566"]: "cluster size {id} needs the {feature} feature";
    FmaOf16Bits ["VUID-RuntimeSpirv-shaderFmaFloat16-10977"]: "OpFmaKHR on type {id} needs the {feature} feature";
    FmaOf32Bits ["VUID-RuntimeSpirv-shaderFmaFloat32-10978"]: "OpFmaKHR on type {id} needs the {feature} feature";
    FmaOf64Bits ["VUID-RuntimeSpirv-shaderFmaFloat64-10979"]: "OpFmaKHR on type {id} needs the {feature} feature";
    ForwardReferencesEnabled ["VUID-RuntimeSpirv-shaderRelaxedExtendedInstruction-10773"]: "{Op} needs the {feature} feature";
    TexelOffsetAboveLeast ["VUID-RuntimeSpirv-OpImageSample-06435"]: "{id} has an offset of {signed}, under the device's {limit} of {signed}";
    TexelOffsetBelowMost ["VUID-RuntimeSpirv-OpImageSample-06436"]: "{id} has an offset of {signed}, over the device's {limit} of {signed}";
    GatherOffsetAboveLeast ["VUID-RuntimeSpirv-OpImage-06376"]: "{id} has an offset of {signed}, under the device's {limit} of {signed}";
    GatherOffsetBelowMost ["VUID-RuntimeSpirv-OpImage-06377"]: "{id} has an offset of {signed}, over the device's {limit} of {signed}";
    TexelFillsFormat ["VUID-RuntimeSpirv-OpImageWrite-07112"]: "texel {id} has {n} components, fewer than the {n} of format {ImageFormat}";
    EmittedStream ["VUID-RuntimeSpirv-OpEmitStreamVertex-06310"]: "stream {id} needs {n} streams, over the device's {limit} of {n}";
    MeshGroupsWide ["VUID-RuntimeSpirv-TaskEXT-07299"]: "from {id} on, the group counts are {n} wide, over the device's {limit} of {n}";
    MeshGroupsHigh ["VUID-RuntimeSpirv-TaskEXT-07300"]: "from {id} on, the group counts are {n} high, over the device's {limit} of {n}";
    MeshGroupsDeep ["VUID-RuntimeSpirv-TaskEXT-07301"]: "from {id} on, the group counts are {n} deep, over the device's {limit} of {n}";
    MeshGroupsInAll ["VUID-RuntimeSpirv-TaskEXT-07302"]: "from {id} on, the group counts make {n} groups, over the device's {limit} of {n}";
    UniformBuffersIndexed ["VUID-StandaloneSpirv-UniformBufferArrayDynamicIndexing-10127"]: "index {id} is no constant, which needs the {feature} feature";
    SampledImagesIndexed ["VUID-StandaloneSpirv-SampledImageArrayDynamicIndexing-10128"]: "index {id} is no constant, which needs the {feature} feature";
    StorageBuffersIndexed ["VUID-StandaloneSpirv-StorageBufferArrayDynamicIndexing-10129"]: "index {id} is no constant, which needs the {feature} feature";
    StorageImagesIndexed ["VUID-StandaloneSpirv-StorageImageArrayDynamicIndexing-10130"]: "index {id} is no constant, which needs the {feature} feature";
    InputAttachmentsIndexed ["VUID-StandaloneSpirv-InputAttachmentArrayDynamicIndexing-10131"]: "index {id} is no constant, which needs the {feature} feature";
    UniformTexelsIndexed ["VUID-StandaloneSpirv-UniformTexelBufferArrayDynamicIndexing-10132"]: "index {id} is no constant, which needs the {feature} feature";
    StorageTexelsIndexed ["VUID-StandaloneSpirv-StorageTexelBufferArrayDynamicIndexing-10133"]: "index {id} is no constant, which needs the {feature} feature";
}

flags! {
    /// The reasons to look at an instruction. Those of common opcodes hold only where the device lacks a feature.
    Interest: u8 {
        ALWAYS = 0,
        STORES = 1,
        INDEXING = 2,
        SMALL_TYPES = 3,
    }
}

/// Every later opcode is rare, and is looked at.
const LISTED_OPCODES: usize = 367;

#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
static INTERESTS: [Interest; LISTED_OPCODES] = {
    let (mut all, mut number) = ([Interest::NONE; LISTED_OPCODES], 0);
    while number < LISTED_OPCODES {
        let op = Op(number as u16);
        all[number] = match op {
            Op::Store => Interest::STORES.or(Interest::SMALL_TYPES),
            Op::CopyMemory | Op::CopyMemorySized => Interest::STORES,
            Op::Load => Interest::SMALL_TYPES,
            Op::AccessChain | Op::InBoundsAccessChain => Interest::INDEXING,
            Op::Function | Op::ImageWrite | Op::EmitStreamVertex | Op::EndStreamPrimitive => Interest::ALWAYS,
            Op::ControlBarrier | Op::MemoryBarrier => Interest::ALWAYS,
            _ => Interest::ALWAYS.when(is_atomic(op) || is_group_operation(op) || image_operands(op).is_some()),
        };
        number += 1;
    }
    all
};

const fn is_atomic(op: Op) -> bool {
    Op::AtomicLoad.0 <= op.0 && op.0 <= Op::AtomicXor.0 || among!(op, AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT)
}

const fn is_group_operation(op: Op) -> bool {
    Op::GroupNonUniformElect.0 <= op.0 && op.0 <= Op::GroupNonUniformQuadSwap.0
        || among!(op, GroupNonUniformRotateKHR | GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR)
}

/// Where the image operands of a sample, a fetch or a gather start.
const fn image_operands(op: Op) -> Option<usize> {
    match op {
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod | Op::ImageFetch => Some(2),
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => Some(2),
        Op::ImageSparseSampleImplicitLod | Op::ImageSparseSampleExplicitLod | Op::ImageSparseFetch => Some(2),
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => Some(3),
        Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => Some(3),
        Op::ImageSparseSampleDrefImplicitLod | Op::ImageSparseSampleDrefExplicitLod => Some(3),
        Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather => Some(3),
        _ => None,
    }
}

/// The components of each image format, by its number.
const FORMAT_COMPONENTS: &[u8; 42] = b"044144223144221142211444122211444142221111";

static MESH_GROUPS: Extents = [
    (Limit::maxMeshWorkGroupCountX, &MeshGroupsWide),
    (Limit::maxMeshWorkGroupCountY, &MeshGroupsHigh),
    (Limit::maxMeshWorkGroupCountZ, &MeshGroupsDeep),
    (Limit::maxMeshWorkGroupTotalCount, &MeshGroupsInAll),
];

/// What it takes to index an array of descriptors with a variable. The specification asks for a capability, but
/// glslang and DXC declare none, so the feature behind that capability is what counts.
fn indexing(storage: StorageClass, data: &Type) -> Option<(Feature, &'static Rule)> {
    use DescriptorType as Is;
    let holds_descriptors = storage == In::UniformConstant || data.element().is_block();
    Some(match reflect::descriptor_type(storage, data.element()).filter(|_| data.is_array() && holds_descriptors)? {
        Is::UNIFORM_BUFFER => (Feature::shaderUniformBufferArrayDynamicIndexing, &UniformBuffersIndexed),
        Is::SAMPLER | Is::SAMPLED_IMAGE | Is::COMBINED_IMAGE_SAMPLER => {
            (Feature::shaderSampledImageArrayDynamicIndexing, &SampledImagesIndexed)
        }
        Is::STORAGE_BUFFER => (Feature::shaderStorageBufferArrayDynamicIndexing, &StorageBuffersIndexed),
        Is::STORAGE_IMAGE => (Feature::shaderStorageImageArrayDynamicIndexing, &StorageImagesIndexed),
        Is::INPUT_ATTACHMENT => (Feature::shaderInputAttachmentArrayDynamicIndexing, &InputAttachmentsIndexed),
        Is::UNIFORM_TEXEL_BUFFER => (Feature::shaderUniformTexelBufferArrayDynamicIndexing, &UniformTexelsIndexed),
        Is::STORAGE_TEXEL_BUFFER => (Feature::shaderStorageTexelBufferArrayDynamicIndexing, &StorageTexelsIndexed),
        _ => return None,
    })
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

impl<'a> Judge<'_, 'a> {
    #[inline(always)]
    fn interests(self) -> Interest {
        let (cx, lacks) = (self.cx, |feature| !self.device.has(feature));
        let limits_stores = lacks(Feature::fragmentStoresAndAtomics) || lacks(Feature::vertexPipelineStoresAndAtomics);
        let draws = || {
            cx.functions
                .entry_points
                .iter()
                .any(|entry| Stages::of(entry.model).has(VERTEX_PIPELINE | Stages::FRAGMENT))
        };
        let mut arrays = cx.variables.globals.iter().filter(|variable| variable.data.is_array());
        let limits_indexes =
            arrays.any(|array| indexing(array.storage, array.data).is_some_and(|(feature, _)| lacks(feature)));
        let limits_bytes = cx.addressing() != AddressingModel::Logical && lacks(Feature::storageBuffer8BitAccess);
        Interest::ALWAYS
            | Interest::STORES.when(limits_stores && draws())
            | Interest::INDEXING.when(limits_indexes)
            | Interest::SMALL_TYPES.when(limits_bytes)
    }

    #[inline(always)]
    pub fn code(self, request: &Request) -> Check {
        let cx = self.cx;
        let wanted = self.interests();
        let starts = cx.functions.all.iter().map(|function| cx.def(function.id).offset);
        // Forward references may stand among the globals.
        let from_start = cx.has_extension(Extension::KHR_relaxed_extended_instruction);
        let mut offset = if from_start { decode::HEADER_WORDS } else { starts.min().unwrap_or(u32::MAX) as usize };
        let (mut function, mut is_reach_known) = (0, false);
        while let Some(&head) = cx.words.get(offset) {
            if INTERESTS.get(usize::from(head as u16)).is_none_or(|interest| interest.has(wanted)) {
                if Op(head as u16) == Op::Function {
                    function = offset;
                } else {
                    self.instruction(offset as u32, &mut || {
                        self.stages(request, function as u32, &mut is_reach_known)
                    })?;
                }
            }
            offset += (head >> 16).max(1) as usize;
        }
        Ok(())
    }

    /// The stages, among those asked for, that reach the function at this offset.
    fn stages(self, request: &Request, function: u32, is_reach_known: &mut bool) -> Check<Stages> {
        let cx = self.cx;
        if !core::mem::replace(is_reach_known, true) {
            let entries = cx.functions.entry_points.iter().filter(|entry| request.asks_for(cx, entry));
            Reach::of(cx, entries.map(|entry| (entry.function, Stages::of(entry.model).0.into())))?;
        }
        let row = cx.function(cx.inst_at(function).result).filter(|row| row.visit.get() == cx.functions.visits.get());
        Ok(Stages(row.map_or(0, |row| row.reached_by.get() as u32)))
    }

    #[inline(never)]
    fn instruction(self, offset: u32, stages: &mut dyn FnMut() -> Check<Stages>) -> Check {
        let cx = self.cx;
        let inst = &cx.visit(offset);
        let [first, second, third] = inst.args();
        if let Some(start) = image_operands(inst.op) {
            return self.offsets(&inst.skip(start));
        }
        match inst.op {
            Op::Load | Op::Store | Op::CopyMemory | Op::CopyMemorySized => {
                let pointer = cx.type_of(first);
                if pointer.storage == In::PhysicalStorageBuffer && pointer.element().holds.has(Holds::SMALL) {
                    self.small_types(pointer.storage, pointer.element(), first)?;
                }
                let writes_buffer = inst.op != Op::Load && matches!(pointer.storage, In::StorageBuffer | In::Uniform);
                if writes_buffer { self.stores(stages()?, first) } else { Ok(()) }
            }
            Op::AccessChain | Op::InBoundsAccessChain if second != 0 && !cx.is_constant(second) => {
                let base = cx.type_of(first);
                indexing(base.storage, base.element())
                    .map_or(Ok(()), |(feature, rule)| self.needs(feature, rule, second))
            }
            Op::ImageWrite => {
                let ([.., format], count) = (cx.type_of(first).args::<7>(), cx.type_of(third).count);
                let needed = FORMAT_COMPONENTS.get(format as usize).map_or(0, |digit| u32::from(digit & 0xf));
                require!(cx, count >= needed, TexelFillsFormat, third, count, needed, format);
                self.stores(stages()?, first)
            }
            op if is_atomic(op) => self.atomic(inst, stages),
            op if is_group_operation(op) => self.group_operation(inst, stages()?),
            Op::ControlBarrier | Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT => self.memory_scope(second),
            Op::MemoryBarrier => self.memory_scope(first),
            Op::ReadClockKHR => match cx.integer32(first).map(Scope) {
                Some(scope @ Scope::Subgroup) => self.needs(Feature::shaderSubgroupClock, &SubgroupClockEnabled, scope),
                Some(scope @ Scope::Device) => self.needs(Feature::shaderDeviceClock, &DeviceClockEnabled, scope),
                _ => Ok(()),
            },
            Op::FmaKHR => {
                let needs = [
                    (Feature::shaderFmaFloat16, &FmaOf16Bits),
                    (Feature::shaderFmaFloat32, &FmaOf32Bits),
                    (Feature::shaderFmaFloat64, &FmaOf64Bits),
                ];
                by_width(inst.ty.width, needs).map_or(Ok(()), |(feature, rule)| self.needs(feature, rule, inst.ty))
            }
            Op::ExtInstWithForwardRefsKHR => {
                self.needs(Feature::shaderRelaxedExtendedInstruction, &ForwardReferencesEnabled, inst.op)
            }
            Op::EmitStreamVertex | Op::EndStreamPrimitive => {
                let streams = cx.integer(first).map_or(0, |stream| sizes::saturated(stream).saturating_add(1));
                self.at_most(streams, Limit::maxTransformFeedbackStreams, &EmittedStream, first)
            }
            Op::EmitMeshTasksEXT => {
                self.extents([first, second, third].map(|id| cx.integer32(id).unwrap_or(0)), &MESH_GROUPS, first)
            }
            _ => Ok(()),
        }
    }

    fn memory_scope(self, id: Id) -> Check {
        let is_limited = self.device.has(Feature::vulkanMemoryModel) && self.cx.integer32(id) == Some(Scope::Device.0);
        if is_limited { self.needs(Feature::vulkanMemoryModelDeviceScope, &DeviceScopeEnabled, id) } else { Ok(()) }
    }

    fn atomic(self, inst: &Inst, stages: &mut dyn FnMut() -> Check<Stages>) -> Check {
        let (cx, [pointer, scope, _, stored]) = (self.cx, inst.args());
        let (storage, ty) =
            (cx.type_of(pointer).storage, if inst.op == Op::AtomicStore { cx.type_of(stored) } else { inst.ty });
        let need = match storage {
            _ if ty.is(Class::FLOAT) => float_atomics(storage).and_then(|(features, rule)| {
                let [exchange, add, compare] = by_width(ty.width, features)?;
                let compares = among!(inst.op, AtomicFMinEXT | AtomicFMaxEXT);
                Some((
                    if inst.op == Op::AtomicFAddEXT {
                        add
                    } else if compares {
                        compare
                    } else {
                        exchange
                    },
                    rule,
                ))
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
            self.stores(stages()?, pointer)?;
        }
        self.memory_scope(scope)
    }

    fn group_operation(self, inst: &Inst, stages: Stages) -> Check {
        let (cx, op, [_, value, source, cluster]) = (self.cx, inst.op, inst.args());
        let supported = Stages(self.device.limit(Limit::subgroupSupportedStages));
        require!(cx, stages.without(supported).0 == 0, SubgroupsInStage, op, stages.without(supported).0, supported.0);
        if among!(op, GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap)
            && stages.without(Stages::FRAGMENT | Stages::COMPUTE).0 != 0
        {
            self.needs(Feature::subgroupQuadOperationsInAllStages, &QuadsInStage, op)?;
        }
        let ty = if op == Op::GroupNonUniformAllEqual { cx.type_of(value) } else { inst.ty };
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

    /// `inst` starts at the mask of its image operands.
    #[inline(always)]
    fn offsets(self, inst: &Inst) -> Check {
        use ImageOperands as Mask;
        let (cx, mask) = (self.cx, Mask(inst.arg(0).unwrap_or(0)));
        if !mask.has(Mask::ConstOffset | Mask::Offset | Mask::ConstOffsets) {
            return Ok(());
        }
        let earlier = (mask & (Mask::Bias | Mask::Lod | Mask::Grad)).0.count_ones() + u32::from(mask.has(Mask::Grad));
        let id = inst.arg(1 + earlier as usize).unwrap_or_default();
        let [(least, under), (most, over)] =
            match among!(inst.op, ImageGather | ImageDrefGather | ImageSparseGather | ImageSparseDrefGather) {
                true => [
                    (Limit::minTexelGatherOffset, &GatherOffsetAboveLeast),
                    (Limit::maxTexelGatherOffset, &GatherOffsetBelowMost),
                ],
                false if mask.has(Mask::Offset) => return Ok(()),
                false => {
                    [(Limit::minTexelOffset, &TexelOffsetAboveLeast), (Limit::maxTexelOffset, &TexelOffsetBelowMost)]
                }
            };
        let (ty, whole, low, high) =
            (cx.type_of(id), self.values.of(cx, id), self.device.limit(least), self.device.limit(most));
        for element in 0..if ty.is_array() { 4 } else { 1 } {
            let vector = if ty.is_array() { self.values.part(cx, whole, element) } else { whole };
            for axis in 0..ty.unarrayed().count.min(3) {
                let Value::Bits(bits) = self.values.part(cx, vector, axis) else { continue };
                let offset = fold::signed(bits, ty.width) as i32;
                require!(cx, offset >= low as i32, *under, id, offset as u32, least, low);
                require!(cx, offset <= high as i32, *over, id, offset as u32, most, high);
            }
        }
        Ok(())
    }
}

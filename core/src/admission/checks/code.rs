//! One skim of the opcodes finds the few instructions that a device limits.

use super::Judge;
use super::atomics::is_atomic;
use super::images::image_operands;
use super::resources::VERTEX_PIPELINE;
use super::subgroups::is_group_operation;
use super::workgroups::SharedMemoryBesideSplitBarriers;
use crate::admission::{Feature, Limit, Stages};
use crate::decode;
use crate::rules::prelude::*;
use crate::tables::kinds;
use StorageClass as In;

rules! {
    SubgroupClockEnabled ["VUID-RuntimeSpirv-shaderSubgroupClock-06267"]: "the {Scope} clock needs the {feature} feature";
    DeviceClockEnabled ["VUID-RuntimeSpirv-shaderDeviceClock-06268"]: "the {Scope} clock needs the {feature} feature";
    ForwardReferencesEnabled ["VUID-RuntimeSpirv-shaderRelaxedExtendedInstruction-10773"]: "{Op} needs the {feature} feature";
}

flags! {
    /// The reasons to look at an instruction. Those of common opcodes hold only where the module may break a rule.
    Interest: u8 {
        ALWAYS = 0,
        STORES = 1,
        INDEXING = 2,
        SMALL_TYPES = 3,
        FAST_MATH = 4,
        WAIT_QUEUES = 5,
        LONG_VECTORS = 6,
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
            Op::Decorate | Op::GroupDecorate => Interest::FAST_MATH,
            Op::LoopMerge => Interest::WAIT_QUEUES,
            Op::TypeVector => Interest::LONG_VECTORS,
            Op::ExecutionMode | Op::ExecutionModeId | Op::Function | Op::ImageWrite | Op::ImageTexelPointer => {
                Interest::ALWAYS
            }
            Op::ControlBarrier | Op::MemoryBarrier | Op::EmitStreamVertex | Op::EndStreamPrimitive => Interest::ALWAYS,
            _ => Interest::ALWAYS.when(is_atomic(op) || is_group_operation(op) || image_operands(op).is_some()),
        };
        number += 1;
    }
    all
};

impl Judge<'_, '_> {
    #[inline(always)]
    fn interests(&self) -> Interest {
        let (cx, lacks) = (self.cx, |feature| !self.device.has(feature));
        let stages = self.asked.get();
        let limits_stores = stages.has(Stages::FRAGMENT) && lacks(Feature::fragmentStoresAndAtomics)
            || stages.has(VERTEX_PIPELINE) && lacks(Feature::vertexPipelineStoresAndAtomics);
        let has_storage = || {
            let mut globals = cx.variables.globals.iter();
            globals.any(|each| {
                each.storage == In::StorageBuffer
                    || !each.data.exists()
                    || each.data.unarrayed().decorations.may_have(kinds!(BufferBlock))
            })
        };
        let limits_bytes = cx.addressing() != AddressingModel::Logical && lacks(Feature::storageBuffer8BitAccess);
        Interest::ALWAYS
            | Interest::STORES.when(limits_stores && has_storage())
            | Interest::INDEXING.when(self.limits_indexes())
            | Interest::SMALL_TYPES.when(limits_bytes || cx.has(Capability::UntypedPointersKHR))
            | Interest::FAST_MATH.when(cx.has(Capability::FloatControls2))
            | Interest::WAIT_QUEUES.when(cx.has(Capability::MultipleWaitQueuesQCOM))
            | Interest::LONG_VECTORS.when(cx.has(Capability::LongVectorEXT))
    }

    /// After the entry points.
    #[inline(always)]
    pub fn code(&self) -> Check {
        let (cx, wanted) = (self.cx, self.interests());
        let starts = cx.functions.all.iter().map(|function| cx.def(function.id).offset);
        // Forward references may stand among the globals.
        let from_start = self.skims_declarations.get() || cx.has_extension(Extension::KHR_relaxed_extended_instruction);
        let mut offset = if from_start { decode::HEADER_WORDS } else { starts.min().unwrap_or(u32::MAX) as usize };
        while let Some(&head) = cx.words().get(offset) {
            if INTERESTS.get(usize::from(head as u16)).is_none_or(|interest| interest.has(wanted)) {
                if Op(head as u16) == Op::Function {
                    self.function.set(cx.words().get(offset + 2).copied().unwrap_or_default());
                } else {
                    self.instruction(offset as u32)?;
                }
            }
            offset += (head >> 16).max(1) as usize;
        }
        Ok(())
    }

    #[inline(never)]
    fn instruction(&self, offset: u32) -> Check {
        let cx = self.cx;
        let inst = &cx.visit(offset);
        let [first, second, third] = inst.args();
        if let Some(start) = image_operands(inst.op) {
            return self.offsets(&inst.skip(start));
        }
        match inst.op {
            Op::Load => self.access(first, inst.ty),
            Op::Store | Op::CopyMemory | Op::CopyMemorySized => {
                self.access(first, cx.type_of(second))?;
                let writes_buffer = matches!(cx.type_of(first).storage, In::StorageBuffer | In::Uniform);
                if writes_buffer { self.stores(self.stages()?, first) } else { Ok(()) }
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(inst),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => self.access_chain(inst),
            Op::ImageWrite => self.image_write(inst),
            op if is_atomic(op) => self.atomic(inst),
            op if is_group_operation(op) => self.group_operation(inst),
            Op::ControlBarrier => self.memory_scope(second),
            Op::MemoryBarrier => self.memory_scope(first),
            Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT => {
                self.reserve(
                    Limit::splitBarrierReservedSharedMemory,
                    &SharedMemoryBesideSplitBarriers,
                    inst.op.into(),
                )?;
                self.memory_scope(second)
            }
            Op::ExecutionMode | Op::ExecutionModeId => self.mode(inst),
            Op::Decorate if Decoration(second) == Decoration::FPFastMathMode => self.fast_math(first),
            Op::GroupDecorate => inst.from(1).iter().try_for_each(|&target| self.fast_math(target)),
            Op::FmaKHR => self.fused(inst.ty),
            Op::ReadClockKHR => match cx.integer32(first).map(Scope) {
                Some(scope @ Scope::Subgroup) => self.needs(Feature::shaderSubgroupClock, &SubgroupClockEnabled, scope),
                Some(scope @ Scope::Device) => self.needs(Feature::shaderDeviceClock, &DeviceClockEnabled, scope),
                _ => Ok(()),
            },
            Op::ExtInstWithForwardRefsKHR => {
                self.needs(Feature::shaderRelaxedExtendedInstruction, &ForwardReferencesEnabled, inst.op)
            }
            Op::EmitStreamVertex | Op::EndStreamPrimitive => self.emitted_stream(first),
            Op::EmitMeshTasksEXT => self.mesh_groups([first, second, third]),
            _ => self.rays(inst).and_then(|()| self.tensors(inst)).and_then(|()| self.vendor(inst)),
        }
    }
}

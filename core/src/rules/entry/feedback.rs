//! Transform feedback in Vulkan: how captured outputs lie in their buffers. spirv-val checks none of this.

use super::interfaces;
use crate::arena::{Stack, sort_by};
use crate::rules::prelude::*;
use crate::tables::{Decorations, EntryPoint, Variable};

rules! {
    CapturedWideIsAligned ["VUID-StandaloneSpirv-Offset-04687"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} captures 64-bit data at offset {n}, which is not a multiple of 8";
    CapturedWideBlockIsAligned ["VUID-StandaloneSpirv-Offset-04690"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "block {id} captures 64-bit data, so its first offset, {n}, must be a multiple of 8";
    CapturedIsAligned ["VUID-StandaloneSpirv-Offset-04691"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} is captured at offset {n}, which is not a multiple of {n}";
    CapturedWidth ["VUID-StandaloneSpirv-Offset-04692"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "what {id} captures cannot be made of 8-bit numbers";
    CapturedHasBuffer ["VUID-StandaloneSpirv-Offset-04716"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} has an Offset, so it needs XfbBuffer and XfbStride";
    CaptureFitsStride stricter("SPIR-V 3.2.19, Offset"): "what {id} captures at offset {n} runs past the stride of {n}";
    BufferHasOneStride ["VUID-StandaloneSpirv-XfbBuffer-04693"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} and {id} give transform-feedback buffer {n} different strides";
    BufferHasOneStream ["VUID-StandaloneSpirv-Stream-04694"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} and {id} feed transform-feedback buffer {n} from different streams";
    CapturesDoNotOverlap ["VUID-StandaloneSpirv-XfbBuffer-04696"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} and {id} overlap in transform-feedback buffer {n}, at offset {n}";
    BlockHasOneBuffer ["VUID-StandaloneSpirv-XfbBuffer-04697"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "the members of block {id} name different transform-feedback buffers";
}

/// A variable or a block's member that names a buffer.
#[derive(Clone, Copy, Default)]
struct Capture {
    id: Id,
    buffer: u32,
    /// Without one, it only gives the buffer's stride.
    offset: Option<u32>,
    bytes: u32,
    stride: u32,
    stream: u32,
}

#[cold]
pub(super) fn check(cx: &Context, entry: &EntryPoint) -> Check {
    cx.needs(Feature::Graphics)?;
    if !cx.is_strict() || !entry.function.has_mode(ExecutionMode::Xfb) {
        return Ok(());
    }
    let outputs = || interfaces::variables(cx, entry).filter(|variable| variable.storage == StorageClass::Output);
    let most = outputs()
        .fold(0u32, |count, variable| count.saturating_add(1 + variable.data.unarrayed().operands.len() as u32));
    cx.spend((most as usize).saturating_mul(64))?;
    cx.spend_on_scratch(most, most, size_of::<Capture>())?;
    cx.arena.temp(|temp| {
        let mut captures = temp.stack(most)?;
        outputs().try_for_each(|variable| collect(cx, variable, &mut captures))?;
        let captures = captures.into_items();
        sort_by(captures, |a, b| (a.buffer, a.offset) < (b.buffer, b.offset));
        for (a, b) in captures.iter().zip(captures.iter().skip(1)).filter(|(a, b)| a.buffer == b.buffer) {
            require!(cx, a.stride == b.stride, BufferHasOneStride, b.id, a.id, a.buffer);
            let Some((first, second)) = a.offset.zip(b.offset) else { continue };
            require!(cx, a.stream == b.stream, BufferHasOneStream, b.id, a.id, a.buffer);
            require!(cx, a.bytes <= second - first, CapturesDoNotOverlap, b.id, a.id, a.buffer, second);
        }
        Ok(())
    })
}

fn collect(cx: &Context, variable: &Variable, captures: &mut Stack<Capture>) -> Check {
    let (id, own, block) = (variable.id, variable.decorations, variable.data.unarrayed());
    let mut capture = |ty: &Type, decorations: Decorations| -> Check<Option<u32>> {
        let inherited = |kind| decorations.value(cx, kind).or_else(|| own.value(cx, kind));
        let offset = decorations.value(cx, Decoration::Offset);
        let placed = inherited(Decoration::XfbBuffer).zip(inherited(Decoration::XfbStride));
        if let Some((buffer, stride)) = placed {
            let stream = inherited(Decoration::Stream).unwrap_or(0);
            captures.push(Capture { id, buffer, offset, bytes: ty.bytes, stride, stream });
        }
        let Some(offset) = offset else { return Ok(None) };
        // Vulkan forbids 16-bit numbers here too, but GLSL allows them and glslang emits them.
        require!(cx, !ty.holds.has(Holds::INT8), CapturedWidth, id);
        require!(cx, !ty.holds.has(Holds::WIDE) || offset % 8 == 0, CapturedWideIsAligned, id, offset);
        let alignment = if ty.holds.has(Holds::WORD) { 4u32 } else { 2 };
        require!(cx, offset % alignment == 0, CapturedIsAligned, id, offset, alignment);
        require!(cx, placed.is_some(), CapturedHasBuffer, id);
        if let Some((_, stride)) = placed {
            require!(cx, offset <= stride && ty.bytes <= stride - offset, CaptureFitsStride, id, offset, stride);
        }
        Ok(Some(offset))
    };
    if !block.is_block() || !cx.member_decorations(block.id).has(cx, Decoration::Offset) {
        return capture(variable.data, own).map(drop);
    }
    let (mut first_offset, mut is_wide, mut first_buffer) = (None, false, None);
    for (index, member) in (0..).zip(cx.members(block)) {
        let decorations = block.member_decorations(index);
        let offset = capture(member, decorations)?;
        let buffer = decorations.value(cx, Decoration::XfbBuffer).or_else(|| own.value(cx, Decoration::XfbBuffer));
        (first_offset, first_buffer) = (first_offset.or(offset), first_buffer.or(buffer));
        is_wide |= offset.is_some() && member.holds.has(Holds::WIDE);
        require!(cx, buffer.is_none() || buffer == first_buffer, BlockHasOneBuffer, id);
    }
    let first_offset = first_offset.unwrap_or(0);
    require!(cx, !is_wide || first_offset % 8 == 0, CapturedWideBlockIsAligned, id, first_offset);
    Ok(())
}

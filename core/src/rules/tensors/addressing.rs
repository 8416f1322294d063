//! Tensor layouts and views (SPV_NV_tensor_addressing), and the matrix loads and stores that go through them.

use super::callbacks;
use super::matrices::{self, CallbackFits};
use super::may_agree;
use crate::rules::memory::operands::{self as memory, Access};
use crate::rules::prelude::*;
use crate::rules::signature::{self, Want, signatures};

rules! {
    TensorHasOneToFiveDimensions: "{id} must give from 1 to 5 dimensions";
    ClampModeKnown: "{id} has the value {n}, which is no clamp mode";
    ViewPermutesDimensions: "a tensor view must list each of its dimensions once";
    ValueForEachDimension: "{Op} has {n} values, and this layout or view needs {n}";
    DecodeOnlyOnLoad: "DecodeFunc is only for loads, and DecodeVectorFunc only beside DecodeFunc";
}

const INT32: Want = Want::Is(Class::INT32);

signatures! { row(Op) {
    TypeTensorLayoutNV: (INT32, INT32);
    TypeTensorViewNV: (INT32, Is(Class::BOOL));
    CreateTensorLayoutNV | TensorLayoutSetDimensionNV | TensorLayoutSetStrideNV | TensorLayoutSetBlockSizeNV
        | TensorLayoutSliceNV | TensorLayoutSetClampValueNV: (Same, INT32) => TypeTensorLayoutNV;
    CreateTensorViewNV | TensorViewSetDimensionNV | TensorViewSetStrideNV | TensorViewSetClipNV:
        (Same, INT32, INT32, INT32, INT32) => TypeTensorViewNV;
}}

pub(crate) fn declare(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let [dimensions, clamp] = inst.args();
    let count = cx.integer32(dimensions);
    require!(cx, matches!(count, None | Some(1..=5)), TensorHasOneToFiveDimensions, dimensions);
    signature::each(cx, inst, inst.operands, Want::Stricter(&Want::Constant(Class::SCALAR)))?;
    if inst.op == Op::TypeTensorViewNV {
        let order = inst.from(2);
        signature::each(cx, inst, order, INT32)?;
        let known = || order.iter().filter_map(|&id| cx.integer32(id));
        let listed = known().fold(0u32, |listed, axis| listed | 1u32.wrapping_shl(axis));
        let is_permutation = count.is_none_or(|count| count as usize == order.len())
            && known().all(|axis| (axis as usize) < order.len())
            && (known().count() < order.len() || listed.count_ones() as usize == order.len());
        require!(cx, is_permutation, ViewPermutesDimensions);
    } else if let Some(mode) = cx.integer32(clamp) {
        require!(cx, Kind::TensorClampMode.entry(mode).is_some(), ClampModeKnown, clamp, mode);
    }
    Ok(())
}

/// The instructions that set something for each dimension.
pub(crate) fn set(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let ([dimensions], values) = (inst.ty.args(), inst.from(1));
    if let Some(count) = cx.integer32(dimensions) {
        let needed = if inst.op == Op::TensorLayoutSliceNV { count.saturating_mul(2) } else { count };
        require!(cx, values.len() == needed as usize, ValueForEachDimension, inst.op, values.len() as u32, needed);
    }
    signature::each(cx, inst, values, INT32)
}

/// Checks the pointer and its memory operands, and returns the index of the addressing operands.
fn memory_operands(cx: &Context, inst: &Inst) -> Check<usize> {
    let ([pointer], is_load) = (inst.args(), inst.op == Op::CooperativeMatrixLoadTensorNV);
    memory::check(cx, inst, 3, matrices::shared(cx, pointer)?, if is_load { Access::Read } else { Access::Write })
}

/// A load or a store. Its decoders may be defined later.
pub(crate) fn transfer(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    callbacks::called(cx, decoders(&inst.skip(memory_operands(cx, inst)?)))
}

/// The functions among the addressing operands.
fn decoders<'a>(addressing: &Inst<'a>) -> &'a [Id] {
    let [mask] = addressing.args().map(TensorAddressingOperands);
    addressing.from(1 + usize::from(mask.has(TensorAddressingOperands::TensorView)))
}

pub(super) fn operands(cx: &Context, inst: &Inst) -> Check {
    use TensorAddressingOperands as With;
    let rest = inst.skip(memory_operands(cx, inst)?);
    let ([mask, view], [_, _, layout]) = (rest.args(), inst.args());
    if With(mask).has(With::TensorView) {
        signature::each(cx, inst, &[view], Want::Opaque(Op::TypeTensorViewNV))?;
    }
    let decoders = decoders(&rest);
    let may_decode = inst.op == Op::CooperativeMatrixLoadTensorNV && With(mask).has(With::DecodeFunc);
    require!(cx, decoders.is_empty() || may_decode, DecodeOnlyOnLoad);

    let [dimensions] = cx.type_of(layout).args();
    let is_coordinate =
        |ty: &Type| matches!(ty.args(), [_, length] if ty.is(Class::ARRAY) && may_agree(cx, length, dimensions));
    for (&function, shape) in decoders.iter().zip([Class::SCALAR, Class::VECTOR]) {
        let [returned, data, block, inside] = cx.function_type(function).args().map(|id| cx.ty(id));
        let fits = returned.is(shape)
            && returned.element() == inst.ty.element()
            && (shape == Class::SCALAR || matches!(returned.count, 0 | 2 | 4 | 8))
            && data.storage == StorageClass::PhysicalStorageBuffer
            && is_coordinate(block)
            && is_coordinate(inside);
        require!(cx, fits, CallbackFits, function, inst.op);
    }
    Ok(())
}

//! Arm's tensors, and the families that share their feature: graphs, and cooperative matrices and vectors.

pub(crate) mod addressing;
pub(crate) mod callbacks;
pub(crate) mod graphs;
pub(crate) mod matrices;
pub(crate) mod vectors;

use super::prelude::*;
use super::signature::{self, Want, signatures};

rules! {
    TensorOfScalars: "element type {id} must be {class}";
    TensorExtentIsPositive: "{id} gives a rank or a dimension, so it cannot be zero";
    TensorIsRanked: "{id} must be a tensor whose type has a rank";
    TensorCoordinatesFitRank: "{id} must be an array of integers, with one for each dimension of {id}";
    TensorElementsMatch: "{id} must be the tensor's element type, {id}, or an array of it";
    TensorOperandFitsAccess: "{TensorOperands} does not apply to {Op}";
    SharedElementIsNonPrivate: "MakeElementAvailableARM and MakeElementVisibleARM need NonPrivateElementARM";
    TensorDimensionExists: "dimension {id} must be below the tensor's rank, {n}";
}

signatures! { row(Op) {
    TensorQuerySizeARM: (Any, Constant(Class::INT)) -> Class::INT;
    GraphConstantARM: () => TypeTensorARM;
    GraphARM: () => TypeGraphARM;
    GraphInputARM: (Is(Class::INT32), Is(Class::INT32));
    GraphSetOutputARM: (Any, Is(Class::INT32), Is(Class::INT32));
}}

/// Checks a shape or a list of coordinates against a tensor type.
fn one_for_each_dimension(cx: &Context, id: Id, tensor: &Type) -> Check {
    let ([_, rank], ty) = (tensor.args(), cx.type_of(id));
    let [_, length] = ty.args();
    let fits = ty.is(Class::INT.in_shape(Class::ARRAY)) && may_agree(cx, rank, length);
    require!(cx, fits, TensorCoordinatesFitRank, id, tensor);
    Ok(())
}

/// Whether two integer constants of any width are equal, or specialization may make them so.
fn may_agree(cx: &Context, a: Id, b: Id) -> bool {
    cx.integer(a).zip(cx.integer(b)).is_none_or(|(a, b)| a == b)
}

pub(crate) fn declare(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let [element] = inst.args();
    require!(cx, cx.ty(element).is(Class::SCALAR), TensorOfScalars, element, Class::SCALAR);
    if let Some(rank) = inst.arg(1) {
        signature::each(cx, inst, &[rank], Want::Constant(Class::INT))?;
        require!(cx, cx.integer(rank) != Some(0), TensorExtentIsPositive, rank);
    }
    if let Some(shape) = inst.arg(2) {
        signature::each(cx, inst, &[shape], Want::Constant(Class::ARRAY))?;
        one_for_each_dimension(cx, shape, inst.ty)?;
        let extents = cx.definition(shape).operands;
        cx.spend(extents.len())?;
        require!(cx, extents.iter().all(|&extent| cx.integer(extent) != Some(0)), TensorExtentIsPositive, shape);
    }
    Ok(())
}

fn ranked<'a>(cx: &Context<'a>, id: Id) -> Check<&'a Type<'a>> {
    cx.needs(Feature::Tensors)?;
    let ty = cx.type_of(id);
    require!(cx, ty.op == Op::TypeTensorARM && ty.operands.len() > 1, TensorIsRanked, id);
    Ok(ty)
}

/// OpTensorReadARM and OpTensorWriteARM.
pub(crate) fn access(cx: &Context, inst: &Inst) -> Check {
    use TensorOperands as With;
    let ([tensor, coordinates, object], is_read) = (inst.args(), inst.op == Op::TensorReadARM);
    let tensor = ranked(cx, tensor)?;
    one_for_each_dimension(cx, coordinates, tensor)?;
    let (data, element) = (if is_read { inst.ty } else { cx.type_of(object) }, tensor.element());
    let is_elements = data.is(Class::SCALAR.or(Class::ARRAY)) && data.element() == element;
    require!(cx, is_elements, TensorElementsMatch, data, element);

    let rest = inst.skip(if is_read { 2 } else { 3 });
    let [mask, fallback] = rest.args();
    let mask = With(mask);
    let excluded =
        if is_read { With::MakeElementAvailableARM } else { With::MakeElementVisibleARM | With::OutOfBoundsValueARM };
    require!(cx, !mask.has(excluded), TensorOperandFitsAccess, mask & excluded, inst.op);
    let is_shared = mask.has(With::MakeElementAvailableARM | With::MakeElementVisibleARM);
    require!(cx, !is_shared || mask.has(With::NonPrivateElementARM), SharedElementIsNonPrivate);
    let has_fallback = mask.has(With::OutOfBoundsValueARM);
    if has_fallback {
        let ty = cx.type_of(fallback);
        require!(cx, ty.component() == element, TensorElementsMatch, ty, element);
    }
    signature::each(cx, inst, rest.from(1 + usize::from(has_fallback)), Want::Stricter(&Want::Is(Class::INT32)))
}

pub(crate) fn size(cx: &Context, inst: &Inst) -> Check {
    let [tensor, dimension] = inst.args();
    let [_, rank] = ranked(cx, tensor)?.args();
    if let Some((index, rank)) = cx.integer(dimension).zip(cx.integer(rank)) {
        require!(cx, index < rank, TensorDimensionExists, dimension, rank as u32);
    }
    Ok(())
}

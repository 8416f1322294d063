//! Composite instructions (section 3.3.12), and the constituents of composite constants.

use super::matching;
use super::prelude::*;
use super::signature::signatures;

rules! {
    ResultIsComposite: "result type {id} must be a composite type";
    ConstituentCount: "type {id} takes {n} constituents or components, not {n}";
    ConstituentFits: "constituent {id} must have type {id}";
    ConstituentsFitArray stricter("SPIR-V 3.3.7 and 3.3.12"): "the constituents must be the elements of {id}, one for each";
    VectorHasTwoConstituents: "a vector must be constructed from at least two constituents";
    ConstituentFitsTensor: "constituent {id} must be a tensor with the shape of {id}, less its first dimension";
    CompositeIndexCount: "{Op} takes 1 to 255 indexes, not {n}";
    IndexedTypeIsComposite: "{id} has no parts to index";
    CompositeIndexInBounds: "{id} has no part {n}";
    IdVectorIndexInBounds stricter("SPIR-V 3.3.12"): "{id} has no part {n}";
    IndexedPartFits: "type {id} must be that of the indexed part, {id}";
    ShuffleFillsResult: "result type {id} has {n} components, and the shuffle selects {n}";
    ShuffleSelectsComponent: "the vectors have {n} components together, so there is no component {n}";
    CopyIsNotVoid: "there is no value of type {id} to copy";
    LogicalCopyMatches: "{id} must differ from result type {id}, and logically match it";
}

signatures! { row(Op) {
    VectorExtractDynamic: (Composed(Class::VECTOR), Is(Class::INT)) -> Class::SCALAR;
    VectorInsertDynamic: (Same, Component, Is(Class::INT)) -> Class::VECTOR;
    VectorShuffle: (Composed(Class::VECTOR), Composed(Class::VECTOR)) -> Class::VECTOR;
    CompositeInsert: (Any, Same);
    CopyObject: (Same);
    #[stricter] FreezeKHR: (Same);
}}

const MAX_INDEXES: usize = 255;
const UNDEFINED_COMPONENT: u32 = u32::MAX;

#[inline(always)]
fn count(cx: &Context, ty: &Type, needed: u32, found: u32) -> Check {
    require!(cx, found == needed, ConstituentCount, ty, needed, found);
    Ok(())
}

#[inline(always)]
fn constituent(cx: &Context, id: Id, expected: Id) -> Check {
    require!(cx, cx.type_of(id).id == expected, ConstituentFits, id, expected);
    Ok(())
}

/// Checks that the operands are the parts of the result, one for each.
#[inline(never)]
pub(crate) fn constituents(cx: &Context, inst: &Inst) -> Check {
    parts(cx, inst)
}

#[inline(always)]
fn parts(cx: &Context, inst: &Inst) -> Check {
    let (ty, found, is_constant) = (inst.ty, inst.operands.len() as u32, inst.op != Op::CompositeConstruct);
    let [element, length] = ty.args();
    let fills_array = || {
        let are_elements = inst.operands.iter().all(|&id| cx.type_of(id).id == element);
        require!(
            cx,
            ty.op == Op::TypeArray && [0, found].contains(&ty.count) && are_elements,
            ConstituentsFitArray,
            ty
        );
        Ok(())
    };
    match ty.op {
        Op::TypeVector | Op::TypeMatrix => count(cx, ty, ty.count, found)?,
        Op::TypeStruct => {
            count(cx, ty, ty.count, found)?;
            return inst.operands.iter().zip(ty.operands).try_for_each(|(&id, &member)| constituent(cx, id, member));
        }
        Op::TypeArray if ty.count == 0 && !is_constant => return fills_array(),
        Op::TypeArray if is_constant && cx.type_of(length).width != 32 => fills_array()?,
        Op::TypeArray | Op::TypeVectorIdEXT => count(cx, ty, if ty.count == 0 { found } else { ty.count }, found)?,
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => count(cx, ty, 1, found)?,
        Op::TypeRuntimeArray if is_constant => return fills_array(),
        Op::TypeTensorARM if is_constant && is_shaped_tensor(ty) => return tensor_slices(cx, inst),
        _ => fail!(cx, ResultIsComposite, ty),
    }
    inst.operands.iter().try_for_each(|&id| constituent(cx, id, element))
}

/// [`constituents`], which are mostly those of a vector.
#[inline(always)]
pub(crate) fn constant_constituents(cx: &Context, inst: &Inst) -> Check {
    if cfg!(feature = "fast") && inst.ty.op == Op::TypeVector {
        parts(cx, inst)
    } else {
        rare!(cx, constituents(cx, inst))
    }
}

fn is_shaped_tensor(ty: &Type) -> bool {
    ty.op == Op::TypeTensorARM && ty.operands.len() == 3
}

/// A constant tensor is made of the slices along its first dimension.
#[cold]
fn tensor_slices(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let [element, rank, shape] = inst.ty.args();
    let (rank, shape) = (cx.integer(rank), cx.definition(shape));
    if let Some(length) = shape.arg(0).and_then(|length| cx.integer(length)) {
        count(cx, inst.ty, length.try_into().unwrap_or(u32::MAX), inst.operands.len() as u32)?;
    }
    let may_be = |id: Id, value: Option<u64>| cx.integer(id).zip(value).is_none_or(|(a, b)| a == b);
    for &id in inst.operands {
        match rank {
            None | Some(0) => {}
            Some(1) => constituent(cx, id, element)?,
            Some(rank) => {
                let slice = cx.type_of(id);
                let [slice_element, slice_rank, slice_shape] = slice.args();
                cx.spend(shape.operands.len())?;
                let mut lengths = cx.definition(slice_shape).operands.iter().zip(shape.from(1));
                let fits = is_shaped_tensor(slice)
                    && slice_element == element
                    && may_be(slice_rank, Some(rank - 1))
                    && lengths.all(|(&own, &outer)| may_be(own, cx.integer(outer)));
                require!(cx, fits, ConstituentFitsTensor, id, inst.ty);
            }
        }
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn construct(cx: &Context, inst: &Inst) -> Check {
    let (ty, component) = (inst.ty, inst.ty.element());
    if !ty.is(Class::VECTOR) {
        return rare!(cx, constituents(cx, inst));
    }
    let may_be_single = || ty.op != Op::TypeVector || cx.has(Capability::LongVectorEXT);
    require!(cx, inst.operands.len() >= 2 || may_be_single(), VectorHasTwoConstituents);
    let mut found = 0u32;
    for &id in inst.operands {
        let part = cx.type_of(id);
        let is_component = cx.are_same(part, component);
        require!(
            cx,
            is_component || part.op == Op::TypeVector && cx.are_same(part.element(), component),
            ConstituentFits,
            id,
            component
        );
        found = found.saturating_add(if is_component { 1 } else { part.count });
    }
    if ty.count == 0 { Ok(()) } else { count(cx, ty, ty.count, found) }
}

/// A composite that repeats one value.
pub(crate) fn replicate(cx: &Context, inst: &Inst) -> Check {
    let ([value], ty) = (inst.args(), inst.ty);
    let sequences = Class::VECTOR.or(Class::MATRIX).or(Class::ARRAY).or(Class::COOP_MATRIX);
    match ty.op {
        Op::TypeStruct if ty.common != 0 => constituent(cx, value, ty.common),
        Op::TypeStruct => ty.operands.iter().try_for_each(|&member| constituent(cx, value, member)),
        Op::TypeRuntimeArray if inst.op.has(Traits::CONSTANT) => cx.broken(&ConstituentsFitArray, [ty.id]),
        _ if ty.is(sequences) || is_shaped_tensor(ty) => constituent(cx, value, ty.element().id),
        _ => fail!(cx, ResultIsComposite, ty),
    }
}

/// The part at an index of a type that is not a vector, matrix, array or struct with that index.
#[cold]
fn unusual_part<'t>(cx: &Context, ty: &'t Type<'t>, index: u32) -> Check<&'t Type<'t>> {
    match ty.op {
        Op::TypeArray if ty.count == 0 => {}
        Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct => {
            fail!(cx, CompositeIndexInBounds, ty, index)
        }
        Op::TypeVectorIdEXT => require!(cx, ty.count == 0 || index < ty.count, IdVectorIndexInBounds, ty, index),
        Op::TypeRuntimeArray | Op::TypeNodePayloadArrayAMDX => {}
        _ => require!(cx, ty.is(Class::COOP_MATRIX), IndexedTypeIsComposite, ty),
    }
    Ok(ty.element())
}

/// Checks that the indexes after the composite, which is the first operand, reach a part of this type.
#[inline(always)]
fn reaches(cx: &Context, inst: &Inst, expected: &Type) -> Check {
    let ([composite], indexes) = (inst.args(), inst.from(1));
    require!(cx, (1..=MAX_INDEXES).contains(&indexes.len()), CompositeIndexCount, inst.op, indexes.len() as u32);
    let mut ty = cx.type_of(composite);
    for &index in indexes {
        let is_plain = ty.is(Class::FIXED_VECTOR.or(Class::MATRIX).or(Class::ARRAY).or(Class::STRUCT));
        ty = match ty.op {
            _ if !is_plain || index >= ty.count => rare!(cx, unusual_part(cx, ty, index)?),
            Op::TypeStruct => cx.member(ty, index),
            _ => ty.element(),
        };
    }
    require!(cx, cx.are_same(ty, expected), IndexedPartFits, expected, ty);
    Ok(())
}

#[inline(always)]
pub(crate) fn extract(cx: &Context, inst: &Inst) -> Check {
    reaches(cx, inst, inst.ty)
}

#[inline(always)]
pub(crate) fn insert(cx: &Context, inst: &Inst) -> Check {
    let [object] = inst.args();
    reaches(cx, &inst.skip(1), cx.type_of(object))
}

#[inline(always)]
pub(crate) fn shuffle(cx: &Context, inst: &Inst) -> Check {
    let ([first, second], selected) = (inst.args().map(|id| cx.type_of(id)), inst.from(2));
    let (needed, found) = (inst.ty.count, selected.len() as u32);
    require!(cx, found == needed || needed == 0, ShuffleFillsResult, inst.ty, needed, found);
    let total = first.count.saturating_add(second.count);
    if let Some(&index) = selected.iter().find(|&&index| index >= total && index != UNDEFINED_COMPONENT) {
        let are_fixed = first.op == Op::TypeVector && second.op == Op::TypeVector;
        require!(cx, !are_fixed, ShuffleSelectsComponent, total, index);
        require!(cx, first.count == 0 || second.count == 0, IdVectorIndexInBounds, second, index - first.count);
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn copy(cx: &Context, inst: &Inst) -> Check {
    require!(cx, !inst.ty.is(Class::VOID), CopyIsNotVoid, inst.ty);
    Ok(())
}

pub(crate) fn copy_logical(cx: &Context, inst: &Inst) -> Check {
    let [value] = inst.args();
    let from = cx.type_of(value);
    require!(cx, from != inst.ty && matching::logically(cx, from, inst.ty)?, LogicalCopyMatches, from, inst.ty);
    Ok(())
}

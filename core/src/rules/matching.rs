//! When two different types count as alike: logical matching (section 2.2.2), and the dimensions of
//! cooperative matrices and id-sized vectors.

use super::prelude::*;
use crate::decode::{self, HEADER_WORDS};
use crate::tables::{Decorations, Pairing};

rules! {
    DimensionsMatch: "{id} and {id} must be the same kind of type, with the same scope and dimensions";
    MatrixUseMatches: "{Op} cannot turn the use of {id} into that of {id}";
}

/// The member types of a struct, or the element type of an array.
fn parts<'a>(ty: &Type<'a>) -> &'a [Id] {
    match ty.op {
        Op::TypeStruct => ty.operands,
        Op::TypeArray => ty.operands.get(..1).unwrap_or_default(),
        _ => &[],
    }
}

/// The first type that logically matches this one. Any other id stands for itself.
fn first_match(cx: &Context, id: Id) -> Id {
    cx.types.shapes.get(id.into()).map_or(id, |first| first.get())
}

/// Finds the first match of an array or struct, whose parts already have theirs.
fn intern(cx: &Context, ty: &Type) -> Check {
    let shape = |operands| <[Id]>::iter(operands).map(|&id| first_match(cx, id));
    // The top bit keeps these keys apart from ids.
    let mut key = decode::hash(ty.op, shape(ty.operands)) | 1 << 63;
    loop {
        let first = cx.ty(cx.types.shapes.entry(&cx.arena, key, ty.id)?.get());
        if first.op == ty.op && shape(first.operands).eq(shape(ty.operands)) {
            return cx.types.shapes.entry(&cx.arena, ty.id.into(), first.id).map(drop);
        }
        cx.spend(ty.operands.len() + 64)?;
        key = key.wrapping_add(1) | 1 << 63;
    }
}

/// Whether the types are the same, or arrays or structs whose parts logically match.
///
/// Declarations are classified in module order, each once, and only as far as a question needs.
pub(crate) fn logically(cx: &Context, a: &Type, b: &Type) -> Check<bool> {
    if a == b || a.op != b.op || !among!(a.op, TypeArray | TypeStruct) {
        return Ok(a == b);
    }
    cx.types.shapes.prepare(&cx.arena, cx.words().len() / 64)?;
    let last = cx.def(a.id).offset.max(cx.def(b.id).offset);
    let mut offset = cx.types.shapes_end.get().max(HEADER_WORDS as u32);
    while offset <= last {
        let words = cx.words_at(offset);
        let [head, result] = decode::first(words);
        if among!(Op(head as u16), TypeArray | TypeStruct) {
            intern(cx, cx.ty(result))?;
        }
        offset += words.len().max(1) as u32;
    }
    cx.types.shapes_end.set(offset);
    Ok(first_match(cx, a.id) == first_match(cx, b.id))
}

/// Whether `a` and each of its members have all the decorations that they have in `b`.
fn has_decorations_of(cx: &Context, a: &Type, b: &Type) -> bool {
    let includes = |a: Decorations, b: Decorations| {
        b.iter(cx).all(|wanted| {
            let mut present = a.iter(cx).take_while(|_| cx.spend(1).is_ok());
            present.any(|found| found.kind == wanted.kind && found.params.iter().eq(wanted.params))
        })
    };
    includes(a.decorations, b.decorations)
        && (0..parts(b).len() as u32).all(|member| includes(a.member_decorations(member), b.member_decorations(member)))
}

/// As [`logically`], where `a` and each type in it must also have the decorations of its counterpart in `b`.
pub(crate) fn with_decorations(cx: &Context, a: &Type, b: &Type) -> Check<bool> {
    if a == b || !logically(cx, a, b)? {
        return Ok(a == b);
    }
    // Each type in `b` keeps its place in the walk, so there is no stack, and a shared part is compared once.
    let pairing = |id: Id| cx.types.pairings.entry(&cx.arena, id.into(), Pairing::default());
    let (mut parent, mut pair) = (0, (a.id, b.id));
    loop {
        let (a, b, own) = (cx.ty(pair.0), cx.ty(pair.1), pairing(pair.1)?);
        let is_new = own.get().partner != a.id;
        cx.spend(1 + if is_new { parts(b).len() } else { 0 })?;
        if is_new && !has_decorations_of(cx, a, b) {
            return Ok(false);
        }
        own.update(|old| Pairing { partner: a.id, parent, matched: if is_new { 0 } else { old.matched } });

        let mut current = b.id;
        (parent, pair) = loop {
            let (own, ty) = (pairing(current)?, cx.ty(current));
            let Pairing { partner, parent, matched } = own.get();
            let next = |ty| parts(ty).get(matched as usize).copied();
            match next(cx.ty(partner)).zip(next(ty)) {
                Some((a, b)) if a != b => break (current, (a, b)),
                Some(_) => {}
                None if parent == 0 => return Ok(true),
                None => current = parent,
            }
            pairing(current)?.update(|old| Pairing { matched: old.matched + 1, ..old });
        };
    }
}

/// Whether an argument's pointer type can stand for a parameter's before HLSL legalization.
pub(crate) fn pointees(cx: &Context, argument: &Type, parameter: &Type) -> Check<bool> {
    cx.needs(Feature::Pointers)?;
    let are_typed = argument.op == Op::TypePointer && parameter.op == Op::TypePointer;
    Ok(are_typed
        && has_decorations_of(cx, argument, parameter)
        && with_decorations(cx, argument.element(), parameter.element())?)
}

/// Whether two 32-bit constants are equal, or specialization may make them so.
pub(crate) fn may_be_equal(cx: &Context, a: Id, b: Id) -> bool {
    cx.integer32(a).zip(cx.integer32(b)).is_none_or(|(a, b)| a == b)
}

/// What an instruction may change about a cooperative matrix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Nothing,
    /// Its use, as far as the module's capabilities allow.
    Use,
    /// The same, while its rows and columns swap.
    Transpose,
}

/// Checks that a cooperative matrix or id-sized vector `from` has the dimensions of the result.
pub(crate) fn dimensions(cx: &Context, inst: &Inst, from: &Type, change: Change) -> Check {
    cx.needs(Feature::Tensors)?;
    let ([_, scope, mut rows, mut columns, new_use], [_, old_scope, old_rows, old_columns, old_use]) =
        (inst.ty.args(), from.args());
    if change == Change::Transpose {
        (rows, columns) = (columns, rows);
    }
    // A vector's length stands where a matrix's scope does.
    let pairs = [(scope, old_scope), (rows, old_rows), (columns, old_columns)];
    let is_alike = inst.ty.op == from.op && pairs.iter().all(|&(a, b)| may_be_equal(cx, a, b));
    require!(cx, is_alike, DimensionsMatch, from, inst.ty);
    if from.op != Op::TypeCooperativeMatrixKHR {
        return Ok(());
    }
    use CooperativeMatrixUse as Use;
    let may_be = |id, uses: &[Use]| cx.integer32(id).is_none_or(|value| uses.contains(&Use(value)));
    let accumulator_to_factor =
        |from, to| may_be(from, &[Use::MatrixAccumulatorKHR]) && may_be(to, &[Use::MatrixAKHR, Use::MatrixBKHR]);
    let converts_both_ways = cx.has(Capability::CooperativeMatrixConversionsEXT);
    let is_allowed = match change {
        Change::Transpose if converts_both_ways => new_use != old_use && accumulator_to_factor(old_use, new_use),
        _ if may_be_equal(cx, new_use, old_use) => true,
        Change::Nothing => false,
        _ if converts_both_ways => accumulator_to_factor(old_use, new_use) || accumulator_to_factor(new_use, old_use),
        _ => cx.has(Capability::CooperativeMatrixConversionsNV) && accumulator_to_factor(old_use, new_use),
    };
    require!(cx, is_allowed, MatrixUseMatches, inst.op, from, inst.ty);
    Ok(())
}

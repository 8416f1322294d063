//! Regular rules as rows: the class of an instruction's result, and how each operand's type relates to it.

use super::prelude::*;
use crate::decode::{OP_SLOTS, op_slot};

rules! {
    ResultTypeFits: "result type {id} must be {class}";
    OperandTypeFits: "the type of {id} must be {class}";
    OperandHasResultType: "{id} must have the result type, {id}";
    OperandHasComponentType: "{id} must have the result's component type, {id}";
    OperandCountMatchesResult: "{id} must have as many components as the result, {n}";
    OperandWidthMatchesResult: "{id} must have components as wide as the result's, {n} bits";
    OperandTypesMatch: "{id} must have the same type as {id}";
    OperandTypeIsOpaque: "the type of {id} must be an {Op}";
    OperandIsConstant: "{id} must be a constant";
}

/// What an operand must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    /// Anything: a literal, or an id that the opcode's rule checks.
    Any,
    /// Of the result type.
    Same,
    /// Of the result's component type.
    Component,
    /// Of a type in the class.
    Is(Class),
    /// In the class, with the result's component count.
    Counted(Class),
    /// In the class, with the result's component count and width.
    Shaped(Class),
    /// Of the type of the operand at this index.
    Like(u8),
    /// A constant of a type in the class.
    Constant(Class),
    /// Of a type that this opcode declares.
    Opaque(Op),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    pub result: Class,
    /// Rows that are longer than the instruction serve for optional operands.
    pub operands: &'static [Want],
}

/// Declares `const fn $name(op: $type) -> Option<&'static Signature>` from rows of the form
/// `FAdd | FSub: (Same, Same) -> Class::FLOATS;`. An instruction with no result leaves out the arrow.
macro_rules! signatures {
    ($name:ident($type:ident) { $($($op:ident)|+: ($($want:expr),* $(,)?) $(-> $result:expr)?;)* }) => {
        pub(crate) const fn $name(op: $type) -> Option<&'static $crate::rules::signature::Signature> {
            #[allow(unused_imports)]
            use $crate::rules::signature::{Signature, Want::*};
            match op {
                $($($type::$op)|+ => Some(const { &Signature { result: Class::ANY$(.and($result))?, operands: &[$($want),*] } }),)*
                _ => None,
            }
        }
    };
}
pub(crate) use signatures;

/// The rows of core opcodes, from each topic that has some.
const fn row(op: Op) -> Option<&'static Signature> {
    macro_rules! first_of {
        ($($rows:path $(where $feature:expr)?,)*) => {
            $(if true $(&& $feature.is_on())? && let Some(row) = $rows(op) { return Some(row); })*
        };
    }
    first_of! {
        super::arithmetic::row,
    }
    None
}

#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
static ROWS: [Option<&Signature>; OP_SLOTS] = {
    let mut rows = [None; OP_SLOTS];
    let mut slot = 0;
    while slot < OP_SLOTS {
        rows[slot] = row(Op(Kind::Op.slots()[slot].value as u16));
        slot += 1;
    }
    rows
};

#[inline(always)]
pub(crate) const fn at(slot: usize) -> Option<&'static Signature> {
    match ROWS.split_at_checked(slot) {
        Some((_, [row, ..])) => *row,
        _ => None,
    }
}

pub(crate) fn of(op: Op) -> Option<&'static Signature> {
    at(op_slot(op)?)
}

/// [`interpret`], for a row that is not known at compile time.
#[inline(never)]
pub(crate) fn check(cx: &Context, inst: &Inst, row: &Signature) -> Check {
    interpret(cx, inst, row)
}

#[inline(always)]
pub(crate) fn interpret(cx: &Context, inst: &Inst, row: &Signature) -> Check {
    result(cx, inst, row.result)?;
    // Two operands are spelt out, so that a constant row leaves no loop behind.
    let (wants, ids) = (row.operands, inst.operands);
    let (Some((&want, wants)), Some((&id, ids))) = (wants.split_first(), ids.split_first()) else { return Ok(()) };
    operand(cx, inst, id, want)?;
    let (Some((&want, wants)), Some((&id, ids))) = (wants.split_first(), ids.split_first()) else { return Ok(()) };
    operand(cx, inst, id, want)?;
    wants.iter().zip(ids).try_for_each(|(&want, &id)| operand(cx, inst, id, want))
}

/// Checks that the result type is in the class.
#[inline(always)]
pub(crate) fn result(cx: &Context, inst: &Inst, class: Class) -> Check {
    require!(cx, inst.ty.is(class), ResultTypeFits, inst.ty, class);
    Ok(())
}

/// Checks that a value's type is in the class, and returns the type.
#[inline(always)]
pub(crate) fn typed<'a>(cx: &Context<'a>, id: Id, class: Class) -> Check<&'a Type<'a>> {
    let ty = cx.type_of(id);
    require!(cx, ty.is(class), OperandTypeFits, id, class);
    Ok(ty)
}

/// Checks one operand. Rules that are no row use this too.
#[inline(always)]
pub(crate) fn operand(cx: &Context, inst: &Inst, id: Id, want: Want) -> Check {
    let (ty, result) = (cx.type_of(id), inst.ty);
    match want {
        Want::Any => {}
        Want::Same => require!(cx, ty == result, OperandHasResultType, id, result),
        Want::Component => require!(cx, ty == result.component(), OperandHasComponentType, id, result.component()),
        Want::Is(class) | Want::Counted(class) | Want::Shaped(class) | Want::Constant(class) => {
            require!(cx, ty.is(class), OperandTypeFits, id, class);
            let (counted, shaped) = (matches!(want, Want::Counted(_)), matches!(want, Want::Shaped(_)));
            require!(cx, !(counted || shaped) || ty.count == result.count, OperandCountMatchesResult, id, result.count);
            require!(cx, !shaped || ty.width == result.width, OperandWidthMatchesResult, id, result.width);
            require!(cx, !matches!(want, Want::Constant(_)) || cx.is_constant(id), OperandIsConstant, id);
        }
        Want::Like(index) => {
            let other = inst.arg(index.into()).unwrap_or_default();
            require!(cx, ty == cx.type_of(other), OperandTypesMatch, id, other);
        }
        Want::Opaque(op) => require!(cx, ty.op == op, OperandTypeIsOpaque, id, op),
    }
    Ok(())
}

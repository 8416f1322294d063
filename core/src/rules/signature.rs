//! Regular rules as rows: the class of an instruction's result, and how each operand's type relates to it.

use super::prelude::*;
use super::{arithmetic, scopes, semantics};
use crate::decode::{OP_SLOTS, op_slot};

// Each rule has a stricter twin, for the instructions and operands that spirv-val leaves unchecked.
rules! {
    ResultTypeFits: "result type {id} must be {class}";
    ResultTypeIsOpaque: "result type {id} must be an {Op}";
    OperandTypeFits: "the type of {id} must be {class}";
    OperandHasResultType: "{id} must have the result type, {id}";
    OperandHasComponentType: "{id} must have the result's component type, {id}";
    OperandComponentsMatchResult: "{id} must be made of the result's component type, {id}";
    OperandCountMatchesResult: "{id} must have as many components as the result, {n}";
    OperandWidthMatchesResult: "{id} must have components as wide as the result's, {n} bits";
    OperandTypesMatch: "{id} must have the same type as {id}";
    OperandTypeIsOpaque: "the type of {id} must be an {Op}";
    OperandPointsToOpaque: "{id} must be a pointer to an {Op}";
    OperandIsVariable: "{id} must be a variable in {StorageClass}, or in its incoming form if {Op} takes that";
    OperandIsConstant: "{id} must be a constant";
    InstructionFitsStage: "{Op} is only for {models}";

    StrictResultTypeFits stricter("the instruction's description"): "result type {id} must be {class}";
    StrictResultTypeIsOpaque stricter("the instruction's description"): "result type {id} must be an {Op}";
    StrictOperandTypeFits stricter("the instruction's description"): "the type of {id} must be {class}";
    StrictOperandHasResultType stricter("the instruction's description"): "{id} must have the result type, {id}";
    StrictOperandComponentsMatchResult stricter("the instruction's description"): "the components of {id} must match the result's";
    StrictOperandCountMatchesResult stricter("the instruction's description"): "{id} must have as many components as the result, {n}";
    StrictOperandTypesMatch stricter("the instruction's description"): "{id} must have the same type as {id}";
    StrictOperandTypeIsOpaque stricter("the instruction's description"): "the type of {id} must be an {Op}";
    StrictOperandIsVariable stricter("the instruction's description"):
        "{id} must be a variable in {StorageClass}, or in its incoming form if {Op} takes that";
    StrictOperandIsConstant stricter("the instruction's description"): "{id} must be a constant";
    StrictInstructionFitsStage stricter("the instruction's description"): "{Op} is only for {models}";
}

/// What an operand must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    /// Anything: a literal, or an id that the opcode's rule checks.
    Any,
    /// Of the result type.
    Same,
    /// The same, except that a cooperative matrix or id-sized vector may spell its dimensions otherwise.
    Alike,
    /// Of the result's component type.
    Component,
    /// Of a type in the class.
    Is(Class),
    /// In the class, with the result's component count.
    Counted(Class),
    /// In the class, with the result's component count and width.
    Shaped(Class),
    /// In the class, with the result's component type.
    Composed(Class),
    /// Of the type of the operand at this index.
    Like(u8),
    /// A constant of a type in the class.
    Constant(Class),
    /// Of a type that this opcode declares.
    Opaque(Op),
    /// A pointer to a type that this opcode declares.
    PointerTo(Op),
    /// An OpVariable in either storage class.
    Variable(StorageClass, StorageClass),
    ExecutionScope,
    MemoryScope,
    /// Memory semantics, for the memory scope at this index.
    Semantics(u8),
    /// What spirv-val does not check, in a row whose other parts it does.
    Stricter(&'static Want),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    pub result: Class,
    /// The opcode that declares the result type, or OpNop for any.
    pub opaque: Op,
    /// Rows that are longer than the instruction serve for optional operands.
    pub operands: &'static [Want],
    pub models: Conditions,
    pub is_stricter: bool,
}

impl Signature {
    pub const OPEN: Self =
        Self { result: Class::ANY, opaque: Op::Nop, operands: &[], models: Conditions::ALL_MODELS, is_stricter: false };
}

/// Declares `const fn $name(op: $type) -> Option<&'static Signature>` from rows such as these:
///
/// ```text
/// FRem | FMod: (Same, Same) -> Class::FLOATS;
/// EmitVertex: (), in Conditions::GEOMETRY;     no result, and only for these execution models
/// CreateUserEvent: () => TypeDeviceEvent;      a result whose type this opcode declares
/// #[stricter] SizeOf: (..) -> Class::INT32;    spirv-val checks none of the row
/// ```
macro_rules! signatures {
    (@stricter) => { true };
    ($name:ident($type:ident) { $(
        $(#[$stricter:ident])? $($op:ident)|+: ($($want:expr),* $(,)?)
            $(-> $result:expr)? $(=> $opaque:ident)? $(, in $models:expr)?;
    )* }) => {
        pub(crate) const fn $name(op: $type) -> Option<&'static $crate::rules::signature::Signature> {
            #[allow(unused_imports)]
            use $crate::rules::signature::{Signature, Want::*};
            match op {
                $($($type::$op)|+ => Some(const {
                    &Signature {
                        $(result: $result,)?
                        $(opaque: $crate::grammar::Op::$opaque,)?
                        operands: &[$($want),*],
                        $(models: $models,)?
                        $(is_stricter: $crate::rules::signature::signatures!(@$stricter),)?
                        ..Signature::OPEN
                    }
                }),)*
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
        super::array_casts::row,
        super::atomics::row,
        super::composites::row,
        super::constants::row,
        super::conversion::row,
        super::dot_products::row,
        super::groups::row where Feature::Subgroups,
        super::images::queries::row,
        super::kernels::row where Feature::Kernel,
        super::mesh::row,
        super::miscellany::row,
        super::rays::row where Feature::RayTracing,
        super::relational::row,
        super::tensors::row where Feature::Tensors,
        super::tensors::addressing::row where Feature::Tensors,
        super::tensors::matrices::row where Feature::Tensors,
        super::tensors::vectors::row where Feature::Tensors,
        super::vendor::row where Feature::Vendor,
    }
    None
}

#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
static ROWS: [Option<&Signature>; OP_SLOTS] = {
    let mut rows = [None; OP_SLOTS];
    let mut slot = 0;
    while slot < OP_SLOTS {
        rows[slot] = row(Op(Kind::Op.slots()[slot].value() as u16));
        slot += 1;
    }
    rows
};

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) const fn at(op: Op, slot: usize) -> Option<&'static Signature> {
    // The topics' matches take less flash than a pointer for each opcode.
    if !cfg!(feature = "fast") {
        return row(op);
    }
    match ROWS.split_at_checked(slot) {
        Some((_, [row, ..])) => *row,
        _ => None,
    }
}

pub(crate) fn of(op: Op) -> Option<&'static Signature> {
    at(op, op_slot(op)?)
}

/// Checks an instruction against a row that is not known at compile time.
#[inline(never)]
pub(crate) fn check(cx: &Context, inst: &Inst, row: &Signature) -> Check {
    inline_check(cx, inst, row)
}

/// [`check`], for a frequent caller.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn inline_check(cx: &Context, inst: &Inst, row: &Signature) -> Check {
    head(cx, inst, row)?;
    for (want, &id) in row.operands.iter().zip(inst.operands) {
        match *want {
            Want::Any => {}
            Want::Same => fits(cx, inst, id, Want::Same, row.is_stricter)?,
            Want::Is(class) => fits(cx, inst, id, Want::Is(class), row.is_stricter)?,
            _ => fits_any(cx, inst, id, want, row.is_stricter)?,
        }
    }
    Ok(())
}

#[inline(never)]
fn fits_any(cx: &Context, inst: &Inst, id: Id, want: &Want, is_stricter: bool) -> Check {
    fits(cx, inst, id, *want, is_stricter)
}

/// [`check`], for a constant row. Two operands are spelt out, so that it leaves no loop behind.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn interpret(cx: &Context, inst: &Inst, row: &Signature) -> Check {
    let (first, second) = match *row.operands {
        [] => (Want::Any, Want::Any),
        [first] => (first, Want::Any),
        [first, second] => (first, second),
        _ => return rare!(cx, check(cx, inst, row)),
    };
    head(cx, inst, row)?;
    let Some(id) = inst.arg(0) else { return Ok(()) };
    fits(cx, inst, id, first, row.is_stricter)?;
    let Some(id) = inst.arg(1) else { return Ok(()) };
    fits(cx, inst, id, second, row.is_stricter)
}

/// `require!`, under a rule or its stricter twin.
macro_rules! require_either {
    ($cx:expr, $is_stricter:expr, $holds:expr, $rule:ident | $twin:ident $(, $arg:expr)*) => {
        if seldom!(!($holds)) {
            $cx.leave_quick()?;
            break_either($cx, $is_stricter, [&$rule, &$twin], [$(u32::from($arg)),*])?;
        }
    };
}

#[inline(never)]
fn break_either<const N: usize>(
    cx: &Context,
    is_stricter: bool,
    [rule, twin]: [&'static crate::Rule; 2],
    args: [u32; N],
) -> Check {
    cx.broken(if is_stricter { twin } else { rule }, args)
}

/// The columns that are not about operands.
#[cfg_attr(feature = "fast", inline(always))]
fn head(cx: &Context, inst: &Inst, row: &Signature) -> Check {
    let (ty, strict) = (inst.ty, row.is_stricter);
    require_either!(cx, strict, ty.is(row.result), ResultTypeFits | StrictResultTypeFits, ty, row.result);
    let is_declared_so = row.opaque == Op::Nop || ty.op == row.opaque;
    require_either!(cx, strict, is_declared_so, ResultTypeIsOpaque | StrictResultTypeIsOpaque, ty, row.opaque);
    if !seldom!(row.models != Conditions::ALL_MODELS) {
        return Ok(());
    }
    let rule = if strict { &StrictInstructionFitsStage } else { &InstructionFitsStage };
    cx.only_in(row.models, rule, [inst.op.into(), row.models.into()])
}

/// Checks that the result type is in the class.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn result(cx: &Context, inst: &Inst, class: Class) -> Check {
    require!(cx, inst.ty.is(class), ResultTypeFits, inst.ty, class);
    Ok(())
}

/// Checks that a value's type is in the class, and returns the type.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn typed<'a>(cx: &Context<'a>, id: Id, class: Class) -> Check<&'a Type<'a>> {
    let ty = cx.type_of(id);
    require!(cx, ty.is(class), OperandTypeFits, id, class);
    Ok(ty)
}

/// Limits the instruction to these execution models.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn only_in(cx: &Context, inst: &Inst, models: Conditions) -> Check {
    cx.only_in(models, &InstructionFitsStage, [inst.op.into(), models.into()])
}

/// Checks one operand. Rules that are no row use this too.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn operand(cx: &Context, inst: &Inst, id: Id, want: Want) -> Check {
    fits(cx, inst, id, want, false)
}

/// [`operand`], for each of several operands, off the usual path.
#[inline(never)]
pub(crate) fn each(cx: &Context, inst: &Inst, ids: &[Id], want: Want) -> Check {
    ids.iter().try_for_each(|&id| fits(cx, inst, id, want, false))
}

#[cfg_attr(feature = "fast", inline(always))]
fn fits(cx: &Context, inst: &Inst, id: Id, want: Want, is_stricter: bool) -> Check {
    let (want, strict) = if let Want::Stricter(&want) = want { (want, true) } else { (want, is_stricter) };
    let (ty, result) = (cx.type_of(id), inst.ty);
    let other = |index: u8| inst.arg(index.into()).unwrap_or_default();
    macro_rules! holds {
        ($($rest:tt)*) => { require_either!(cx, strict, $($rest)*) };
    }
    match want {
        Want::Any | Want::Stricter(_) => {}
        Want::Same => holds!(cx.are_same(ty, result), OperandHasResultType | StrictOperandHasResultType, id, result),
        Want::Alike if cx.are_same(ty, result) => {}
        Want::Alike => rare!(cx, arithmetic::alike(cx, inst, id)?),
        Want::Component => {
            let component = result.component();
            holds!(
                cx.are_same(ty, component),
                OperandHasComponentType | StrictOperandComponentsMatchResult,
                id,
                component
            );
        }
        Want::Is(class)
        | Want::Counted(class)
        | Want::Shaped(class)
        | Want::Composed(class)
        | Want::Constant(class) => {
            require_either!(
                cx,
                strict || matches!(want, Want::Shaped(_)) && arithmetic::is_loose(inst, ty),
                ty.is(class),
                OperandTypeFits | StrictOperandTypeFits,
                id,
                class
            );
            let (count, width) = (result.count, result.width);
            if matches!(want, Want::Counted(_) | Want::Shaped(_)) {
                holds!(ty.count == count, OperandCountMatchesResult | StrictOperandCountMatchesResult, id, count);
            }
            if matches!(want, Want::Shaped(_)) {
                holds!(ty.width == width, OperandWidthMatchesResult | StrictOperandComponentsMatchResult, id, width);
            }
            if matches!(want, Want::Composed(_)) {
                let component = result.component();
                holds!(
                    cx.are_same(ty.component(), component),
                    OperandComponentsMatchResult | StrictOperandComponentsMatchResult,
                    id,
                    component
                );
            }
            if matches!(want, Want::Constant(_)) {
                holds!(cx.is_constant(id), OperandIsConstant | StrictOperandIsConstant, id);
            }
        }
        Want::Like(index) => {
            holds!(
                cx.are_same(ty, cx.type_of(other(index))),
                OperandTypesMatch | StrictOperandTypesMatch,
                id,
                other(index)
            );
        }
        Want::Opaque(op) => holds!(ty.op == op, OperandTypeIsOpaque | StrictOperandTypeIsOpaque, id, op),
        Want::PointerTo(op) => {
            holds!(
                ty.op == Op::TypePointer && ty.element().op == op,
                OperandPointsToOpaque | StrictOperandTypeIsOpaque,
                id,
                op
            );
        }
        Want::Variable(usual, other) => {
            let fits = cx.op_of(id) == Op::Variable && (ty.storage == usual || ty.storage == other);
            holds!(fits, OperandIsVariable | StrictOperandIsVariable, id, usual, inst.op);
        }
        Want::ExecutionScope if strict => scopes::group(cx, inst, id)?,
        Want::ExecutionScope => scopes::execution(cx, inst, id)?,
        Want::MemoryScope => scopes::memory(cx, inst, id)?,
        Want::Semantics(scope) => semantics::check(cx, inst.op, other(scope), id)?,
    }
    Ok(())
}

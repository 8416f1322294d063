//! Relational and logical instructions (section 3.3.15).

use super::prelude::*;
use super::signature::{self, Want, signatures};

rules! {
    ComparedWidthsMatch: "{id} must have components as wide as those of {id}";
    SelectableType: "OpSelect cannot choose between values of type {id} in this version, with these capabilities";
    ConditionFitsResult: "condition {id} must have as many components as the result, or from SPIR-V 1.4 be a scalar";
}

const BOOLS: Class = Class::BOOLS;

signatures! { row(Op) {
    Any | All: (Is(BOOLS.in_shape(Class::VECTOR))) -> Class::BOOL;
    LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd | LogicalNot: (Same, Same) -> BOOLS;
    IEqual | INotEqual | UGreaterThan | SGreaterThan | UGreaterThanEqual | SGreaterThanEqual
        | ULessThan | SLessThan | ULessThanEqual | SLessThanEqual: (Counted(Class::INTS), Counted(Class::INTS)) -> BOOLS;
    IsNan | IsInf | IsFinite | IsNormal | SignBitSet | LessOrGreater | Ordered | Unordered
        | FOrdEqual | FUnordEqual | FOrdNotEqual | FUnordNotEqual
        | FOrdLessThan | FUnordLessThan | FOrdGreaterThan | FUnordGreaterThan
        | FOrdLessThanEqual | FUnordLessThanEqual | FOrdGreaterThanEqual | FUnordGreaterThanEqual:
        (Counted(Class::IEEE_FLOATS), Like(0)) -> BOOLS;
}}

#[inline(always)]
pub(crate) fn compare_integers(cx: &Context, inst: &Inst) -> Check {
    let [left, right] = inst.args();
    require!(cx, cx.type_of(left).width == cx.type_of(right).width, ComparedWidthsMatch, right, left);
    Ok(())
}

#[cold]
fn is_selectable(cx: &Context, ty: &Type) -> bool {
    match ty.op {
        Op::TypePointer | Op::TypeUntypedPointerKHR => {
            cx.addressing() != AddressingModel::Logical || cx.has_variable_pointers()
        }
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => cx.has(Capability::BindlessTextureNV),
        Op::TypeArray | Op::TypeMatrix | Op::TypeStruct => cx.minor() >= 4,
        _ => false,
    }
}

#[inline(always)]
pub(crate) fn select(cx: &Context, inst: &Inst) -> Check {
    let [condition, first, second] = inst.args();
    let is_plain = inst.ty.is(Class::SCALAR_OR_VECTOR);
    require!(cx, is_plain || rare!(cx, is_selectable(cx, inst.ty)), SelectableType, inst.ty);
    let (chooser, count) = (signature::typed(cx, condition, BOOLS)?, if is_plain { inst.ty.count } else { 1 });
    require!(
        cx,
        chooser.count == count || chooser.is(Class::SCALAR) && cx.minor() >= 4,
        ConditionFitsResult,
        condition
    );
    signature::operand(cx, inst, first, Want::Same)?;
    signature::operand(cx, inst, second, Want::Same)
}

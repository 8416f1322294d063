//! Arithmetic instructions.

use super::matching;
use super::prelude::*;
use super::signature::{self, signatures};

const FLOAT_DATA: Class = Class::IEEE_FLOATS.or_shape(Class::COOP_MATRIX);
const INT_DATA: Class = Class::INTS.or_shape(Class::COOP_MATRIX);

signatures! { row(Op) {
    FAdd | FSub | FMul | FDiv: (Same, Same) -> FLOAT_DATA;
    IAdd | ISub | IMul | SDiv: (Shaped(INT_DATA), Shaped(INT_DATA)) -> INT_DATA;
}}

/// An operand that should have the result type, and has another.
#[cold]
pub(crate) fn alike(cx: &Context, inst: &Inst, id: Id) -> Check {
    let (ty, result) = (cx.type_of(id), inst.ty);
    let has_id_dimensions = result.is(Class::ID_VECTOR) || result.is(Class::COOP_MATRIX_KHR) && inst.op != Op::FMul;
    require!(cx, has_id_dimensions, signature::OperandHasResultType, id, result);
    matching::dimensions(cx, inst, ty, matching::Change::Nothing)?;
    if result.is(Class::COOP_MATRIX) {
        signature::typed(cx, id, if result.is(Class::OF_FLOAT) { Class::OF_FLOAT } else { Class::OF_UINT })?;
    }
    require!(cx, ty.element() == result.element(), signature::StrictOperandHasResultType, id, result);
    Ok(())
}

//! Constants and specialization constants.

use super::prelude::*;
use super::{operands, signature};
use crate::decode::Plan;

rules! {
    LiteralFitsType: "the bits of a literal above its {n}-bit type must be zero, or copies of a signed integer's sign";
    SpecOperationAllowed: "{Op} cannot be the operation of OpSpecConstantOp";
}

/// Checks the last word of a literal of that type.
#[inline(always)]
pub(crate) fn literal(cx: &Context, ty: &Type, last: u32) -> Check {
    let spare = ty.width.wrapping_neg() % 32;
    let extended =
        if ty.is(Class::OF_SINT) { ((last << spare) as i32 >> spare) as u32 } else { last << spare >> spare };
    require!(cx, last == extended, LiteralFitsType, ty.width);
    Ok(())
}

#[inline(always)]
pub(crate) fn number(cx: &Context, inst: &Inst) -> Check {
    signature::result(cx, inst, Class::NUMBER)?;
    operands::exactly(cx, inst, inst.ty.width.div_ceil(32) as usize)?;
    literal(cx, inst.ty, inst.operands.last().copied().unwrap_or_default())
}

/// Decodes the operation of an OpSpecConstantOp, which then meets its own opcode's rules.
pub(crate) fn operation<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check<Inst<'a>> {
    let Some(opcode) = inst.arg(0) else { fail!(cx, operands::OperandsComplete, inst.op) };
    let op = Op(opcode as u16);
    let is_allowed = Plan::of(op).traits.has(Traits::HAS_TYPE) && Plan::of(op).places.has(Place::BODY);
    let Some(entry) = Kind::Op.entry(opcode).filter(|_| is_allowed) else { fail!(cx, SpecOperationAllowed, opcode) };
    operands::list(
        cx,
        inst,
        Plan::of(op).traits | Traits::DECODES_ITSELF,
        entry.operands().get(2..).unwrap_or_default(),
        inst.from(1),
    )?;
    Ok(Inst { op, ..inst.skip(1) })
}

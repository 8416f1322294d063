//! Annotation instructions, which apply decorations.

use super::prelude::*;
use super::{definitions, operands};

rules! {}

/// Decodes the decoration at `index` of the operands, and applies it.
#[inline(always)]
fn apply(cx: &Context, inst: &Inst, index: usize, member: Option<u32>) -> Check {
    let Some((&kind, params)) = inst.from(index).split_first() else { fail!(cx, operands::OperandsComplete, inst.op) };
    let expected = operands::enumerant(cx, Kind::Decoration, kind)?.operands();
    match (expected, params) {
        ([], []) | ([Operand { kind: Kind::LiteralInteger, .. }], [_]) => {}
        _ => operands::list(cx, inst, Traits::TAKES_TYPES | Traits::TAKES_UNTYPED, expected, params)?,
    }
    let [target] = inst.args();
    cx.decorate(definitions::mention(cx, target, Flags::NONE)?, member).map(drop)
}

#[inline(always)]
pub(crate) fn decorate(cx: &Context, inst: &Inst) -> Check {
    apply(cx, inst, 1, None)
}

#[inline(always)]
pub(crate) fn member_decorate(cx: &Context, inst: &Inst) -> Check {
    apply(cx, inst, 2, inst.arg(1))
}

/// The forms that take ids or strings.
pub(crate) fn decorate_otherwise(cx: &Context, inst: &Inst) -> Check {
    let [target, member] = inst.args();
    let member = among!(inst.op, MemberDecorateIdEXT | MemberDecorateString).then_some(member);
    cx.decorate(definitions::mention(cx, target, Flags::NONE)?, member).map(drop)
}

pub(crate) fn apply_group(cx: &Context, inst: &Inst) -> Check {
    let step = if inst.op == Op::GroupDecorate { 1 } else { 2 };
    for index in (1..inst.operands.len()).step_by(step) {
        let [target, member] = inst.skip(index).args();
        cx.decorate(definitions::mention(cx, target, Flags::NONE)?, (step == 2).then_some(member))?;
    }
    Ok(())
}

//! Debug instructions: sources, names and lines.

use super::prelude::*;
use super::{definitions, operands};

rules! {
    SourceContinuesSource: "OpSourceContinued must directly follow OpSource or OpSourceContinued";
    SourceFileIsString stricter("SPIR-V 3.3.2, OpSource"): "file {id} must be an OpString";
    LineFileIsString: "file {id} must be an OpString";
    NamedMemberExists: "{id} is not a struct with a member {n}";
}

pub(crate) fn source(cx: &Context, inst: &Inst) -> Check {
    let last_end = cx.module.source_end.replace(inst.offset + 1 + inst.operands.len() as u32);
    match (inst.op, inst.arg(2)) {
        (Op::SourceContinued, _) => require!(cx, last_end == inst.offset, SourceContinuesSource),
        (_, Some(file)) => require!(cx, cx.op_of(file) == Op::String, SourceFileIsString, file),
        _ => {}
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn name(cx: &Context, inst: &Inst) -> Check {
    let &[target, ..] = inst.operands else { fail!(cx, operands::OperandsComplete, inst.op) };
    operands::final_string(cx, inst, 1)?;
    definitions::mention(cx, target, Flags::NAMED).map(drop)
}

#[inline(always)]
pub(crate) fn member_name(cx: &Context, inst: &Inst) -> Check {
    operands::final_string(cx, inst, 2)?;
    cx.check_after_globals()
}

#[inline(always)]
pub(crate) fn named_member(cx: &Context, target: Id, member: u32) -> Check {
    let ty = cx.ty(target);
    require!(cx, ty.op == Op::TypeStruct && member < ty.count, NamedMemberExists, target, member);
    Ok(())
}

#[inline(always)]
pub(crate) fn line(cx: &Context, inst: &Inst) -> Check {
    let [file] = inst.args();
    require!(cx, cx.op_of(file) == Op::String, LineFileIsString, file);
    no_line(cx, inst)
}

/// A function declaration is nothing but OpFunction, its parameters and OpFunctionEnd.
#[inline(always)]
pub(crate) fn no_line(cx: &Context, _: &Inst) -> Check {
    if !cx.is_in(Place::GLOBALS) {
        cx.functions.past_declarations.set(true);
    }
    Ok(())
}

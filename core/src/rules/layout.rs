//! The logical layout of a module and of a function (section 2.4).

use super::prelude::*;
use super::{capabilities, definitions, dispatch, header};
use crate::decode::Plan;

rules! {
    SectionsInOrder: "{Op} belongs in an earlier section of the module";
    MemoryModelDeclaredOnce: "a module must have exactly one OpMemoryModel, after its imports";
    InstructionInFunction: "{Op} must be inside a function";
    InstructionOutsideFunction: "{Op} cannot be inside a function";
    InstructionInBlock: "{Op} must be inside a block, which starts with OpLabel";
    BlockTerminated: "the block before this {Op} has no terminator";
    ParametersFirst: "OpFunctionParameter must come before the function's first block";
    VariablesFirst: "a function's variables must be the first instructions of its first block";
    PhisFirst: "OpPhi must be at the head of a block other than the function's first";
    MergeBeforeBranch: "{Op} cannot follow this merge instruction, which must come just before a suitable branch";
    GraphInOrder: "{Op} is out of place: a graph holds its inputs, then its operations, then its outputs";
    DefinitionEnded: "the module ends inside a function or a graph";
}

/// An instruction that fits the current place may end the head of its block.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn enter(cx: &Context, plan: &Plan) {
    if plan.places.has(Place::HEAD) && !plan.traits.has(Traits::KEEPS_HEAD) {
        if !plan.places.has(Place::MODULE | Place::GRAPH) {
            cx.place.set(Place::BODY);
        } else if seldom!(!cx.is_in(Place::BODY)) {
            leave_head(cx);
        }
    }
}

/// Ends the run of variables, phis or graph inputs, if this is in one.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn leave_head(cx: &Context) {
    cx.place.update(|place| match place {
        _ if place.has(Place::BLOCK) => Place::BODY,
        Place::GRAPH_INPUTS => Place::GRAPH_BODY,
        _ => place,
    });
}

/// Moves on to the first later section that has room for the opcode, and settles the sections passed.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn advance(cx: &Context, op: Op, places: Place) -> Check {
    let current = cx.place.get().0;
    let later = (places & Place::MODULE).0 & current.wrapping_neg();
    if later == 0 {
        return rare!(cx, misplaced(cx, op, places));
    }
    let next = later.isolate_lowest_one();
    let passed = Place(next - current) & cx.unsettled.get();
    if seldom!(passed != Place::NONE) {
        cx.leave_quick()?;
        settle(cx, passed)?;
    }
    cx.place.set(Place(next));
    Ok(())
}

#[inline(never)]
fn settle(cx: &Context, passed: Place) -> Check {
    let at = cx.at.get();
    if passed.has(Place::EXTENSIONS) {
        capabilities::settle(cx)?;
        cx.at.set(at);
    }
    require!(cx, !passed.has(Place::MEMORY_MODEL), MemoryModelDeclaredOnce);
    if passed.has(Place::GLOBALS) {
        dispatch::after_globals(cx)?;
    }
    cx.at.set(at);
    Ok(())
}

#[cold]
pub(crate) fn misplaced(cx: &Context, op: Op, places: Place) -> Check {
    let rule = match op {
        _ if cx.is_in(Place::GRAPH) || places.has(Place::GRAPH) && !places.has(Place::BLOCK) => &GraphInOrder,
        _ if cx.is_in(Place::MODULE) && places.has(Place::MODULE) => &SectionsInOrder,
        _ if cx.is_in(Place::MODULE) => &InstructionInFunction,
        _ if !places.has(Place::FUNCTION) => &InstructionOutsideFunction,
        _ if cx.is_in(Place::AFTER_MERGE) => &MergeBeforeBranch,
        Op::FunctionParameter => &ParametersFirst,
        Op::Label | Op::FunctionEnd => &BlockTerminated,
        _ if !cx.is_in(Place::BLOCK) => &InstructionInBlock,
        Op::Phi => &PhisFirst,
        _ => &VariablesFirst,
    };
    fail!(cx, *rule, op)
}

/// After the last instruction.
#[inline(never)]
pub(crate) fn end(cx: &Context) -> Check {
    require!(cx, cx.is_in(Place::MODULE), DefinitionEnded);
    cx.at.set(0);
    advance(cx, Op::Nop, Place::END)?;
    let [.., schema] = crate::decode::first::<5>(cx.words());
    require!(cx, schema == 0, header::SchemaIsZero, schema);
    definitions::all_defined(cx)?;
    dispatch::at_end(cx)
}

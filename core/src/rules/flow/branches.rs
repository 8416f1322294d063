//! The instructions that start, end and merge blocks. Their labels are logged, and resolved at the function's end.

use crate::arena::sort_by;
use crate::rules::prelude::*;
use crate::rules::{constants, operands, pointers, signature};
use crate::tables::Block;
use core::hint::select_unpredictable;

rules! {
    BranchWeightsPaired: "OpBranchConditional takes two branch weights or none";
    BranchWeightsNotBothZero stricter("SPIR-V 3.3.17, OpBranchConditional"): "at least one branch weight must not be zero";
    BranchWeightsFitWord stricter("SPIR-V 3.3.17, OpBranchConditional"): "the sum of the branch weights must fit in 32 bits";
    BranchTargetsDiffer: "from SPIR-V 1.6 on, {id} cannot be both targets of a conditional branch";
    ReconvergingTargetsDiffer: "with maximal reconvergence, {id} cannot be both targets of a conditional branch";
    SwitchCasesWithinLimit: "the switch has {n} cases, over the limit of {n}";
    SwitchCasesDiffer stricter("SPIR-V 3.3.17, OpSwitch"): "the switch has two cases for the value {n}";
    MergeDiffersFromContinue: "{id} cannot be both a loop's merge block and its continue target";
    LoopControlsAgree: "DontUnroll cannot go with Unroll, PeelCount or PartialCount";
    IterationMultipleIsPositive: "IterationMultiple must be greater than zero";
    PhiTypeAllowed: "OpPhi cannot have result type {id}";
    ExitFitsModel: "{Op} is only for the {models} execution model";
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn label(cx: &Context, inst: &Inst) -> Check {
    let body = &cx.body;
    body.open.set(Block { start: inst.offset, ..Block::default() });
    // The first block dominates all others, so its values need no log.
    let second_start = select_unpredictable(body.block.get() <= 1, inst.offset, body.earlier_blocks.get().0);
    body.earlier_blocks.set((second_start, inst.offset - second_start));
    let (first_function, earlier_words) = body.earlier_functions.get();
    let first = select_unpredictable(earlier_words == 0, second_start, first_function);
    body.earlier.set((first, inst.offset - first));
    let first_head = select_unpredictable(cx.is_in(Place::PARAMETERS), Place::VARIABLES, Place::BODY);
    cx.place.set(if body.block.get() == 0 { first_head } else { Place::PHIS });
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn end_block(cx: &Context) -> Check {
    let body = &cx.body;
    let index = cx.push(&body.blocks, Block { end: cx.at.get(), edges_end: body.edges.len(), ..body.open.get() })?;
    body.block.set(index + 1);
    cx.place.set(Place::BETWEEN_BLOCKS);
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
fn edge(cx: &Context, label: Id) -> Check {
    cx.push(&cx.body.edges, label).map(drop)
}

/// Its operands may all come later, so they wait for the function's end.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn phi(cx: &Context, inst: &Inst) -> Check {
    require!(cx, inst.operands.len().is_multiple_of(2), operands::OperandsComplete, inst.op);
    if inst.ty.is(Class::VOID.or(Class::IMAGE).or(Class::SAMPLER).or(Class::SAMPLED_IMAGE)) {
        let takes_handles = cx.options.before_hlsl_legalization || cx.has(Capability::BindlessTextureNV);
        let is_allowed =
            !inst.ty.is(Class::VOID) && (takes_handles || !cx.is_shader() && !inst.ty.is(Class::SAMPLED_IMAGE));
        require!(cx, is_allowed, PhiTypeAllowed, inst.ty);
    }
    pointers::passed_on(cx, inst.op, inst.ty)?;
    cx.push(&cx.body.phis, (inst.offset, cx.body.block.get())).map(drop)
}

/// Checks the control mask at `index`, which is mostly empty.
#[cfg_attr(feature = "fast", inline(always))]
fn control(cx: &Context, inst: &Inst, index: usize, kind: Kind) -> Check {
    match inst.from(index) {
        [0] => Ok(()),
        words => operands::list(cx, inst, Traits::NONE, &[Operand { kind, quantity: Quantity::One }], words),
    }
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn selection_merge(cx: &Context, inst: &Inst) -> Check {
    let [merge] = inst.args();
    control(cx, inst, 1, Kind::SelectionControl)?;
    cx.body.open.update(|block| Block { merge_edges: 1, ..block });
    cx.place.set(Place::AFTER_SELECTION_MERGE);
    edge(cx, merge)
}

pub(crate) fn loop_merge(cx: &Context, inst: &Inst) -> Check {
    let [merge, continue_target, controls] = inst.args();
    control(cx, inst, 2, Kind::LoopControl)?;
    require!(cx, merge != continue_target, MergeDiffersFromContinue, merge);
    let controls = LoopControl(controls);
    let unrolls = controls.has(LoopControl::Unroll | LoopControl::PeelCount | LoopControl::PartialCount);
    require!(cx, !(unrolls && controls.has(LoopControl::DontUnroll)), LoopControlsAgree);
    if controls.has(LoopControl::IterationMultiple) {
        let earlier =
            controls & (LoopControl::DependencyLength | LoopControl::MinIterations | LoopControl::MaxIterations);
        require!(cx, inst.arg(3 + earlier.0.count_ones() as usize) != Some(0), IterationMultipleIsPositive);
    }
    cx.body.open.update(|block| Block { merge_edges: 2, ..block });
    cx.place.set(Place::AFTER_LOOP_MERGE);
    edge(cx, merge)?;
    edge(cx, continue_target)
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn branch(cx: &Context, inst: &Inst) -> Check {
    let [target] = inst.args();
    operands::exactly(cx, inst, 1)?;
    if seldom!(cx.body.blocks.is_full()) {
        cx.leave_quick()?;
    }
    edge(cx, target)?;
    end_block(cx)
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn conditional(cx: &Context, inst: &Inst) -> Check {
    let &[condition, on_true, on_false, ref weights @ ..] = inst.operands else {
        fail!(cx, operands::OperandsComplete, inst.op)
    };
    signature::typed(cx, condition, Class::BOOL)?;
    if !weights.is_empty() {
        let &[first, second] = weights else { fail!(cx, BranchWeightsPaired) };
        require!(cx, first.checked_add(second).is_some(), BranchWeightsFitWord);
        require!(cx, !matches!(weights, [0, 0]), BranchWeightsNotBothZero);
    }
    if on_true == on_false {
        require!(cx, cx.minor() < 6, BranchTargetsDiffer, on_true);
        cx.forbid(Conditions::MAXIMAL_RECONVERGENCE, &ReconvergingTargetsDiffer, [on_true])?;
    }
    edge(cx, on_true)?;
    edge(cx, on_false)?;
    end_block(cx)
}

pub(crate) fn switch(cx: &Context, inst: &Inst) -> Check {
    let &[selector, default, ref cases @ ..] = inst.operands else { fail!(cx, operands::OperandsComplete, inst.op) };
    let ty = signature::typed(cx, selector, Class::INT)?;
    edge(cx, default)?;
    let (mut rest, mut count, limit) = (cases, 0, cx.options.limits.switch_branches);
    let (literal_words, mut least, mut is_rising) = (ty.width.div_ceil(32) as usize, 0, true);
    while !rest.is_empty() {
        let Some(&[.., last, target]) = rest.split_off(..=literal_words) else {
            fail!(cx, operands::OperandsComplete, inst.op);
        };
        constants::literal(cx, ty, last)?;
        edge(cx, target)?;
        (count, is_rising, least) = (count + 1, is_rising && u64::from(last) >= least, u64::from(last) + 1);
    }
    require!(cx, count <= limit, SwitchCasesWithinLimit, count, limit);
    if seldom!(!is_rising) && cx.is_strict() {
        literals_differ(cx, cases, literal_words, count)?;
    }
    cx.body.open.update(|block| Block { is_switch: true, ..block });
    end_block(cx)
}

#[inline(never)]
fn literals_differ(cx: &Context, mut cases: &[u32], literal_words: usize, count: u32) -> Check {
    cx.arena.temp(|temp| {
        let literals = temp.slice(count as usize, |_| {
            cases.split_off(..=literal_words).and_then(<[u32]>::split_last).map_or_default(|(_, literal)| literal)
        })?;
        sort_by(literals, |a, b| a < b);
        let repeated = literals.array_windows().find(|[a, b]| a >= b);
        repeated.map_or(Ok(()), |[literal, _]| cx.broken(&SwitchCasesDiffer, crate::decode::first::<1>(literal)))
    })
}

/// A terminator that leaves the function other than by returning.
pub(crate) fn exit(cx: &Context, inst: &Inst) -> Check {
    let models = match inst.op {
        Op::Kill | Op::TerminateInvocation => Conditions::FRAGMENT,
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => Conditions::ANY_HIT,
        _ => Conditions::ALL_MODELS,
    };
    cx.only_in(models, &ExitFitsModel, [inst.op.into(), models.0])?;
    end_block(cx)
}

//! The cases of a structured switch, and how they may fall through.

use super::dominators::Tree;
use super::graph::{Graph, NONE};
use crate::Rule;
use crate::arena::{Column, Temp};
use crate::rules::prelude::*;
use core::cell::Cell;

rules! {
    SwitchDominatesCase: "case {id} must be dominated by its switch, {id}";
    CaseLeavesToCase: "{id} is neither a case nor an exit, so case {id} cannot leave to it";
    CaseFallsOnce: "{id} would be a second case for case {id} to fall into";
    CaseEnteredOnce: "another case already falls into {id}, so case {id} cannot";
    FallThroughInOrder: "{id} must directly follow case {id}, which falls into it, in the switch's operands";
}

#[derive(Clone, Copy, Default)]
struct Case {
    is_case: bool,
    is_fallen_into: bool,
    /// Zero, the function's first block, stands for none.
    falls_into: u32,
    /// The nearest dominator, or the block itself, that hangs from a switch other than as its merge block.
    arm: u32,
    /// The least rank of a block that reaches this one by forward branches.
    top: u32,
}

#[cold]
fn broken(cx: &Context, graph: &Graph, at: u32, rule: &'static Rule, target: u32, case: u32) -> Check {
    graph.blame_branch(cx, at);
    fail!(cx, *rule, graph.label(cx, target), graph.label(cx, case))
}

/// Runs after every branch is known to be structured.
#[inline(never)]
pub(super) fn check(cx: &Context, graph: &Graph, tree: Tree, temp: Temp) -> Check {
    let cases = temp.column(graph.len(), Case { top: NONE, ..Case::default() })?;
    let hangs_from_switch =
        |block| graph.node(tree.parent(block)).is_switch && graph.merge(tree.parent(block)) != block;
    let mut any_falls = false;
    for &from in tree.order {
        let arm = if from != 0 && hangs_from_switch(from) { from } else { cases.get(tree.parent(from)).arm };
        let top = cases.get(from).top.min(tree.rank(from));
        cases.update(from, |case| Case { arm, ..case });
        let is_switch = graph.node(from).is_switch;
        for to in graph.branches(graph.node(from)).iter().map(Cell::get) {
            let is_case = is_switch && to != graph.merge(from);
            cases.update(to, |case| Case { top: case.top.min(top), is_case: case.is_case | is_case, ..case });
            if is_case && tree.parent(to) != from {
                broken(cx, graph, from, &SwitchDominatesCase, to, from)?;
            }
            // Only code that the case really reaches can fall through.
            if !is_switch && hangs_from_switch(to) && to != arm && cases.get(arm).is_case && top <= tree.rank(arm) {
                any_falls = true;
                fall(cases, arm, to).map_or(Ok(()), |rule| broken(cx, graph, from, rule, to, arm))?;
            }
        }
    }
    let mut switches = tree.order.iter().filter(|&&block| any_falls && graph.node(block).is_switch);
    switches.try_for_each(|&switch| check_order(cx, graph, cases, switch))
}

/// Records a fall-through, or gives the rule that it breaks.
fn fall(cases: Column<Case>, from: u32, to: u32) -> Option<&'static Rule> {
    let (source, target) = (cases.get(from), cases.get(to));
    cases.set(from, Case { falls_into: to, ..source });
    cases.set(to, Case { is_fallen_into: true, ..target });
    match source.falls_into {
        _ if !target.is_case => Some(&CaseLeavesToCase),
        0 => target.is_fallen_into.then_some(&CaseEnteredOnce),
        earlier => (earlier != to).then_some(&CaseFallsOnce),
    }
}

fn check_order(cx: &Context, graph: &Graph, cases: Column<Case>, switch: u32) -> Check {
    let Some((default, listed)) = graph.branches(graph.node(switch)).split_first() else { return Ok(()) };
    let is_default_listed = listed.contains(default);
    for (index, case) in listed.iter().map(Cell::get).enumerate() {
        let mut destination = cases.get(case).falls_into;
        // A default that has no place in the list passes its own fall-through on.
        if destination == default.get() && !is_default_listed {
            destination = cases.get(destination).falls_into;
        }
        let next = listed.get(index + 1).map(Cell::get);
        if destination != 0 && next != Some(case) && next != Some(destination) {
            broken(cx, graph, switch, &FallThroughInOrder, destination, case)?;
        }
    }
    Ok(())
}

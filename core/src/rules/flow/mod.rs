//! Control flow. Blocks are logged as they are read, and the graph is checked at the function's end.

pub(crate) mod branches;
mod constructs;
mod dominators;
pub(crate) mod graph;
mod plain;
pub(crate) mod ssa;
pub(crate) mod structure;
pub(crate) mod switches;

use super::prelude::*;
use crate::arena::Temp;
use crate::tables::Block;
use core::cell::Cell;
use dominators::{Edges, Tree};
use graph::Graph;
use plain::Plain;

#[inline(always)]
pub(crate) fn check(cx: &Context) -> Check {
    let body = &cx.body;
    if (body.blocks.len() > 1) | !body.edges.is_empty() | !body.distant_uses.is_empty() {
        if !is_straight_line(cx) {
            if cfg!(feature = "fast") && cx.is_shader() { check_shader(cx) } else { check_graph(cx) }?;
        }
        body.edges.clear();
        body.phis.clear();
        body.distant_uses.clear();
    }
    body.blocks.clear();
    Ok(())
}

/// Whether each block only falls into the next, and the last ends the function. With no phi and no value from another
/// function, such a graph can break no rule.
#[inline(always)]
fn is_straight_line(cx: &Context) -> bool {
    let (blocks, edges) = (cx.body.blocks.cells(), cx.body.edges.cells());
    let falls_through = |(index, ([block, next], target)): (u32, (&[Cell<Block>; 2], &Cell<Id>))| {
        let is_branch = cx.words().get(block.get().end as usize).is_some_and(|&head| Op(head as u16) == Op::Branch);
        is_branch && block.get().edges_end == index + 1 && cx.def(target.get()).offset == next.get().start
    };
    cfg!(feature = "fast")
        && blocks.len() == edges.len() + 1
        && cx.body.phis.is_empty()
        && (0..).zip(blocks.array_windows().zip(edges)).all(falls_through)
        && cx.body.distant_uses.iter().all(|used| used.defined_in < used.used_in)
}

#[inline(never)]
fn check_shader(cx: &Context) -> Check {
    let is_done = cx.arena.temp(|temp| match Plain::find(cx, temp)? {
        Some(plain) => check_plain(cx, plain, temp).map(|()| true),
        None => Ok(false),
    })?;
    if is_done { Ok(()) } else { check_graph(cx) }
}

/// Only a phi, or a use that the structural tree does not settle, needs the graph.
#[inline(always)]
fn check_plain<'t, 'a: 't>(cx: &Context<'a>, plain: Plain<'t>, temp: Temp<'t, 'a>) -> Check {
    let (has_phis, mut uses) = (!cx.body.phis.is_empty(), cx.body.distant_uses.iter());
    if !has_phis && uses.len() == 0 {
        return Ok(());
    }
    let tree = plain.structural_tree(temp)?;
    if !has_phis && uses.all(|used| tree.dominates(used.defined_in, used.used_in)) {
        return Ok(());
    }
    let graph = &Graph::resolve(cx, temp)?;
    ssa::check(cx, graph, &mut ssa::Dominance::new(graph, Some(tree), temp))
}

#[inline(never)]
fn check_graph(cx: &Context) -> Check {
    cx.arena.temp(|temp| {
        let graph = &Graph::resolve(cx, temp)?;
        let structural = cx.is_shader().then(|| Tree::of(graph, Edges::Structural, temp)).transpose()?;
        let mut dominance = ssa::Dominance::new(graph, structural, temp);
        graph.check_order(cx, &mut dominance)?;
        if let Some(tree) = structural {
            temp.nested(|temp| structure::check(cx, graph, tree, temp))?;
            structure::check_depth(cx, graph, &mut dominance, temp)?;
        }
        graph.check_reconvergence(cx)?;
        ssa::check(cx, graph, &mut dominance)
    })
}

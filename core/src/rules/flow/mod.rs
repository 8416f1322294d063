//! Control flow. Blocks are logged as they are read, and the graph is checked at the function's end.

pub(crate) mod branches;
mod dominators;
pub(crate) mod graph;
pub(crate) mod ssa;
pub(crate) mod structure;
pub(crate) mod switches;

use super::prelude::*;
use dominators::{Edges, Tree};
use graph::Graph;

#[inline(always)]
pub(crate) fn check(cx: &Context) -> Check {
    let body = &cx.body;
    if (body.blocks.len() > 1) | !body.edges.is_empty() | !body.distant_uses.is_empty() {
        check_graph(cx)?;
        body.edges.clear();
        body.phis.clear();
        body.distant_uses.clear();
    }
    body.blocks.clear();
    Ok(())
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

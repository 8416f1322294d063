//! Structured control flow (section 2.11), which the Shader capability requires.
//!
//! Constructs nest along the structural dominator tree. Each block learns the innermost construct that
//! it is in, and each branch is then tested against that one construct.

use super::constructs::{Constructs, Kind};
use super::dominators::{Edges, Search, Step, Tree};
use super::graph::{Graph, NONE, Node};
use super::ssa::Dominance;
use super::switches;
use crate::Rule;
use crate::arena::{Column, Temp};
use crate::rules::prelude::*;
use core::cell::Cell;

rules! {
    BackEdgeTargetsLoop: "the branch to {id} from {id} closes a cycle, but does not go back to the header of its loop";
    LoopHasOneBackEdge: "loop {id} must have exactly one back edge, from the end of its continue construct";
    HeaderDominatesMerge: "merge block {id} must be strictly dominated by its header, {id}";
    ContinueBelongsToLoop: "continue target {id} must be reached only through the body of its loop, {id}";
    ContinueReachesBackEdge: "block {id} is in a continue construct, so every path from it must lead to the back edge of loop {id}";
    BranchIsStructured: "the branch to {id} from {id} is not a structured way to leave or enter a construct";
    SwitchHasMerge: "the OpSwitch of block {id} needs an OpSelectionMerge";
    SelectionHasMerge: "the conditional branch of block {id} opens two new paths, so it needs an OpSelectionMerge";
    NestingWithinLimit: "block {id} is nested {n} constructs deep, over the limit of {n}";
    ContinueIsNotEntry stricter("SPIR-V 2.11.1"): "the function's first block cannot be the continue target of loop {id}";
}

/// A block's constructs, by number.
#[derive(Clone, Copy, Default)]
struct Nest {
    /// The one that a branch to the block must come from, unless it is a structured exit. `NONE` if all must be.
    base: u32,
    /// The innermost one that the block is in, with and without one that it heads.
    inner: u32,
    outer: u32,
}

struct Walk<'r, 'a, 't> {
    cx: &'r Context<'a>,
    graph: &'r Graph<'t>,
    tree: Tree<'t>,
    nests: Column<'t, Nest>,
    constructs: Constructs<'t>,
}

#[inline(never)]
pub(super) fn check(cx: &Context, graph: &Graph, tree: Tree, temp: Temp) -> Check {
    let nests = temp.column(graph.len(), Nest::default())?;
    let walk = Walk { cx, graph, tree, nests, constructs: Constructs::new(graph.named_edges, temp)? };
    if let Some((from, to)) = tree.irreducible {
        return walk.broken(from, &BackEdgeTargetsLoop, to, from);
    }
    if tree.order.len() != graph.nodes.len() {
        walk.dead_code(temp)?;
    }
    tree.order.iter().try_for_each(|&block| walk.nest(block))?;

    let (mut has_switch, mut may_diverge) = (false, false);
    for &block in tree.order {
        let node = graph.node(block);
        has_switch |= node.is_switch;
        may_diverge |= walk.branches(block, node)?;
    }
    if has_switch {
        switches::check(cx, graph, tree, temp)?;
    }
    if may_diverge { walk.divergence(temp) } else { Ok(()) }
}

impl Walk<'_, '_, '_> {
    /// Breaks a rule whose message names two blocks, at the terminator of a third.
    #[cold]
    fn broken(&self, at: u32, rule: &'static Rule, first: u32, second: u32) -> Check {
        self.graph.blame_branch(self.cx, at);
        fail!(self.cx, *rule, self.graph.label(self.cx, first), self.graph.label(self.cx, second))
    }

    /// Works out the block's constructs from its dominator's.
    #[cfg_attr(feature = "fast", inline(always))]
    fn nest(&self, block: u32) -> Check {
        let (graph, parent) = (self.graph, self.tree.parent(block));
        let (node, above) = (graph.node(block), self.nests.get(parent));
        let mut base = if node.merge_of.get() == parent { above.outer } else { above.inner };
        let mut outer = base;
        if graph.node(parent).is_loop() && graph.continue_target(parent) == block && block != parent {
            (base, outer) = (NONE, self.open(above.outer, Kind::Continue, parent));
        }
        let inner = if node.is_header() { self.open(outer, self.header(block, node)?, block) } else { outer };
        self.nests.set(block, Nest { base, inner, outer });
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn open(&self, outer: u32, kind: Kind, header: u32) -> u32 {
        self.constructs.open(outer, kind, header, self.graph.merge(header), self.graph.continue_target(header))
    }

    /// Checks what a header names, and says which construct it opens.
    #[cfg_attr(feature = "fast", inline(always))]
    fn header(&self, block: u32, node: &Node) -> Check<Kind> {
        let (graph, tree) = (self.graph, &self.tree);
        let merge = graph.merge(block);
        if tree.parent(merge) != block || merge == block {
            self.broken(block, &HeaderDominatesMerge, merge, block)?;
        }
        if !node.is_loop() {
            return Ok(if node.is_switch { Kind::Switch } else { Kind::Selection });
        }
        let target = graph.continue_target(block);
        let mut latches = graph.predecessors(block).filter(|&from| tree.dominates(block, from));
        match (latches.next(), latches.next()) {
            // Where a search from dead code enters the loop, spirv-val takes the branch from the first block for its back edge.
            (None, _) if target == 0 && self.is_entered_from_dead_code(block) => {
                graph.blame_branch(self.cx, block);
                self.cx.broken(&ContinueIsNotEntry, [graph.label(self.cx, block)])?
            }
            _ if target != block && tree.parent(target) != block => {
                self.broken(block, &ContinueBelongsToLoop, target, block)?
            }
            (Some(latch), None) if if target == block { latch == block } else { tree.dominates(target, latch) } => {}
            _ => self.broken(block, &LoopHasOneBackEdge, block, block)?,
        }
        // A header that continues to itself is its whole continue construct, and its loop has no body.
        Ok(if target == block { Kind::Continue } else { Kind::Loop })
    }

    /// Whether the first block leads only to this one, which dead code branches to as well.
    #[cold]
    fn is_entered_from_dead_code(&self, block: u32) -> bool {
        let graph = self.graph;
        graph.structural_edges(graph.node(0)).iter().all(|to| to.get() == block)
            && graph.predecessors(block).any(|from| !self.tree.reaches(from))
    }

    /// Checks the block's branches. Returns whether it may open a selection with no merge instruction.
    #[cfg_attr(feature = "fast", inline(always))]
    fn branches(&self, from: u32, node: &Node) -> Check<bool> {
        let (graph, number) = (self.graph, self.nests.get(from).inner);
        let (own, targets) = (self.constructs.get(number), graph.branches(node));
        if targets.is_empty() && own.must_reach_back_edge {
            self.broken(from, &ContinueReachesBackEdge, from, own.nearest_loop)?;
        }
        let mut all_go_on = true;
        for to in targets.iter().map(Cell::get) {
            if self.nests.get(to).base != number || self.tree.dominates(to, from) {
                if to != own.merge {
                    self.exit(from, to, number)?;
                }
                all_go_on = false;
            }
        }
        if node.is_switch && !node.is_header() {
            self.broken(from, &SwitchHasMerge, from, from)?;
        }
        // A block that branches back, or continues to itself, has nowhere else to go but the merge block.
        if own.kind == Kind::Continue && targets.len() == 2 && targets.iter().any(|to| to.get() == own.header) {
            let strays = targets.iter().map(Cell::get).find(|&to| to != own.header && to != own.breaks_to);
            strays.map_or(Ok(()), |to| self.broken(from, &BranchIsStructured, to, from))?;
        }
        Ok(all_go_on && targets.len() == 2 && (node.is_loop() || !node.is_header()))
    }

    /// Checks a branch that neither goes on within the construct nor ends a selection.
    #[inline(never)]
    fn exit(&self, from: u32, to: u32, construct: u32) -> Check {
        let (graph, own) = (self.graph, self.constructs.get(construct));
        let breaks = to == own.breaks_to;
        let is_structured = match own.kind {
            _ if to == own.switch_merge => true,
            Kind::Continue if to == own.header => true,
            _ if own.is_continuing && breaks => {
                let is_latch = own.kind == Kind::Continue
                    && graph.branches(graph.node(from)).iter().any(|to| to.get() == own.header);
                return if is_latch {
                    Ok(())
                } else {
                    self.broken(from, &ContinueReachesBackEdge, from, own.nearest_loop)
                };
            }
            _ => breaks || to == own.continues_to,
        };
        match is_structured {
            true => Ok(()),
            false if self.tree.dominates(to, from) && !graph.node(to).is_loop() => {
                self.broken(from, &BackEdgeTargetsLoop, to, from)
            }
            false => self.broken(from, &BranchIsStructured, to, from),
        }
    }

    /// A conditional branch with no selection merge may name only one label that no earlier construct or
    /// conditional branch has named, in reverse postorder.
    #[cold]
    fn divergence(&self, temp: Temp) -> Check {
        let graph = self.graph;
        let (mut order, named) = (temp.stack(graph.len())?, temp.column(graph.len(), false)?);
        Search::new(graph, temp)?.run(graph, Edges::Structural, 0, |step| {
            if let Step::Leave(block) = step {
                order.push(block);
            }
        });
        while let Some(block) = order.pop() {
            let node = graph.node(block);
            let (all, targets) = (graph.structural_edges(node), graph.branches(node));
            let is_new = |to: &&Cell<u32>| !named.replace(to.get(), true);
            all.iter().take(all.len() - targets.len()).for_each(|to| named.set(to.get(), true));
            let new = if targets.len() > 1 || node.is_switch { targets.iter().filter(is_new).count() } else { 0 };
            if new > 1 && (node.is_loop() || !node.is_header()) {
                self.broken(block, &SelectionHasMerge, block, block)?;
            }
        }
        Ok(())
    }

    /// Unreachable blocks cannot form a cycle without a loop header, nor claim a reachable continue target.
    #[cold]
    fn dead_code(&self, temp: Temp) -> Check {
        let (graph, mut search, mut stray) = (self.graph, Search::new(self.graph, temp)?, None);
        let is_source = |&block: &u32| graph.node(block).predecessors.get() == 0 && !graph.node(block).is_named();
        for root in [0].into_iter().chain((0..graph.len()).filter(is_source)).chain(0..graph.len()) {
            search.run(graph, Edges::Structural, root, |step| {
                if let Step::Retreat { from, to } = step
                    && stray.is_none()
                    && !graph.node(to).is_loop()
                    && graph.branches(graph.node(from)).iter().any(|target| target.get() == to)
                {
                    stray = Some((from, to));
                }
            });
        }
        stray.map_or(Ok(()), |(from, to)| self.broken(from, &BackEdgeTargetsLoop, to, from))?;
        let claims = |&block: &u32| {
            graph.node(block).is_loop() && !self.tree.reaches(block) && self.tree.reaches(graph.continue_target(block))
        };
        (0..graph.len())
            .find(claims)
            .map_or(Ok(()), |block| self.broken(block, &ContinueBelongsToLoop, graph.continue_target(block), block))
    }
}

/// The limit on nesting, which follows the real dominator tree.
#[cfg_attr(feature = "fast", inline(always))]
pub(super) fn check_depth(cx: &Context, graph: &Graph, dominance: &mut Dominance, temp: Temp) -> Check {
    let limit = cx.options.limits.control_flow_nesting_depth;
    if graph.named_edges * 2 <= limit {
        return Ok(());
    }
    let (tree, depths) = (*dominance.real()?, temp.column(graph.len(), 0u32)?);
    for &block in tree.order.iter().skip(1) {
        let (parent, header) = (tree.parent(block), graph.node(block).merge_of.get());
        let depth = match graph.namers(block).find(|&namer| namer != header) {
            Some(own_loop) => depths.get(if own_loop == block { parent } else { own_loop }) + 1,
            None if header != NONE => depths.get(header),
            None => depths.get(parent) + u32::from(graph.node(parent).is_header()),
        };
        depths.set(block, depth);
        if depth > limit {
            graph.blame_label(cx, block);
            fail!(cx, NestingWithinLimit, graph.label(cx, block), depth, limit);
        }
    }
    Ok(())
}

//! One function's control-flow graph. Blocks are numbered in file order.

use super::ssa::Dominance;
use crate::arena::{Column, Temp, unlikely_none};
use crate::rules::prelude::*;
use crate::tables::{Block, Def};
use core::cell::Cell;

rules! {
    TargetIsBlock: "{id} must be a label in this function";
    EntryBlockIsNoTarget: "{id} is the function's first block, which no branch can target";
    MergeHasOneHeader: "{id} is already the merge block of {id}";
    LoopMergeIsNotHeader: "{id} cannot be its own merge block";
    BlockFollowsDominator: "block {id} comes before its dominator, {id}";
    JoinIsStructured: "with maximal reconvergence, {id} can have several predecessors only as a loop header, merge block, continue target or case";
}

/// No block, or no edge.
pub(super) const NONE: u32 = u32::MAX;

/// Whether it starts a block of the current function.
#[inline(always)]
pub(super) fn is_own_label(cx: &Context, def: Def) -> bool {
    def.op == Op::Label && def.offset > cx.body.start.get()
}

pub(super) struct Node {
    /// Its edges are `first..end`. The merge block and continue target stand before `real`.
    first: u32,
    real: u32,
    end: u32,
    pub is_switch: bool,
    /// Whether forward branches alone reach it from the first block.
    follows_entry: Cell<bool>,
    /// The header that names it as its merge block.
    pub merge_of: Cell<u32>,
    /// How many blocks branch to it.
    pub predecessors: Cell<u32>,
    /// The first of the branches to it, and of the other edges.
    real_in: Cell<u32>,
    named_in: Cell<u32>,
    pub stamp: Cell<u32>,
}

impl Node {
    #[cfg_attr(feature = "fast", inline(always))]
    const fn new(first: u32, block: Block) -> Self {
        Self {
            first,
            real: first + block.merge_edges as u32,
            end: block.edges_end,
            is_switch: block.is_switch,
            follows_entry: Cell::new(false),
            merge_of: Cell::new(NONE),
            predecessors: Cell::new(0),
            real_in: Cell::new(NONE),
            named_in: Cell::new(NONE),
            stamp: Cell::new(0),
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_header(&self) -> bool {
        self.real != self.first
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_loop(&self) -> bool {
        self.real - self.first == 2
    }

    /// Whether a merge instruction names it.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_named(&self) -> bool {
        self.named_in.get() != NONE
    }
}

pub(super) struct Graph<'t> {
    pub nodes: &'t [Node],
    blocks: Column<'t, Block>,
    /// Each edge's target.
    targets: &'t [Cell<u32>],
    /// Each edge's source, and the next edge to the same target.
    incoming: Column<'t, (u32, u32)>,
    /// Stands for any block that does not exist.
    spare: Node,
    /// How many merge blocks and continue targets are named.
    pub named_edges: u32,
    /// Whether each reachable block follows some predecessor, and so all of its dominators.
    is_plainly_ordered: bool,
}

impl<'t> Graph<'t> {
    /// Turns the logged labels into block numbers.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn resolve<'a: 't>(cx: &Context<'a>, temp: Temp<'t, 'a>) -> Check<Self> {
        let (blocks, targets) = (Column(cx.body.blocks.cells()), cx.body.edges.cells());
        let mut first = 0;
        let nodes = temp.slice(blocks.0.len(), |index| {
            let block = blocks.get(index as u32);
            Node::new(core::mem::replace(&mut first, block.edges_end), block)
        })?;
        let incoming = temp.column(targets.len() as u32, (0, 0))?;
        let spare = Node::new(0, Block::default());
        let mut graph = Self { nodes, blocks, targets, incoming, spare, named_edges: 0, is_plainly_ordered: true };
        graph.node(0).follows_entry.set(true);

        for (from, node) in (0..).zip(graph.nodes) {
            graph.named_edges += node.real - node.first;
            for (edge, slot) in (node.first..).zip(graph.edges(node.first, node.end)) {
                let (label, def) = (slot.get(), cx.def(slot.get()));
                let to = cx.slot(def);
                if !is_own_label(cx, def) || to == 0 && edge >= node.real {
                    graph.blame_branch(cx, from);
                    fail!(cx, *if is_own_label(cx, def) { &EntryBlockIsNoTarget } else { &TargetIsBlock }, label);
                }
                slot.set(to);
                let target = graph.node(to);
                if edge < node.real {
                    incoming.set(edge, (from, target.named_in.replace(edge)));
                    if edge == node.first {
                        graph.name_merge(cx, from, to)?;
                    }
                } else if target.stamp.replace(from + 1) != from + 1 {
                    incoming.set(edge, (from, target.real_in.replace(edge)));
                    target.predecessors.update(|count| count + 1);
                    let is_news = node.follows_entry.get() & !target.follows_entry.get();
                    target.follows_entry.update(|follows| follows | is_news);
                    graph.is_plainly_ordered &= !(is_news & (to < from));
                }
            }
        }
        Ok(graph)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn name_merge(&self, cx: &Context, header: u32, merge: u32) -> Check {
        let other = self.node(merge).merge_of.replace(header);
        if other != NONE || merge == header {
            self.blame_branch(cx, header);
            require!(cx, other == NONE, MergeHasOneHeader, self.label(cx, merge), self.label(cx, other));
            require!(cx, !self.node(header).is_loop(), LoopMergeIsNotHeader, self.label(cx, merge));
        }
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn len(&self) -> u32 {
        self.nodes.len() as u32
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn edge_count(&self) -> u32 {
        self.targets.len() as u32
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn node(&self, block: u32) -> &Node {
        unlikely_none(self.nodes.get(block as usize)).unwrap_or(&self.spare)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn edges(&self, start: u32, end: u32) -> &'t [Cell<u32>] {
        unlikely_none(self.targets.get(start as usize..end as usize)).unwrap_or_default()
    }

    /// The targets of the block's terminator, in operand order.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn branches(&self, node: &Node) -> &'t [Cell<u32>] {
        self.edges(node.real, node.end)
    }

    /// The merge block, the continue target, then the terminator's targets.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn structural_edges(&self, node: &Node) -> &'t [Cell<u32>] {
        self.edges(node.first, node.end)
    }

    /// A header's merge block.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn merge(&self, header: u32) -> u32 {
        unlikely_none(self.targets.get(self.node(header).first as usize)).map_or(NONE, Cell::get)
    }

    /// A loop header's continue target.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn continue_target(&self, header: u32) -> u32 {
        self.targets.get(self.node(header).first as usize + 1).map_or(NONE, Cell::get)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn sources(&self, mut edge: u32) -> impl Iterator<Item = u32> {
        core::iter::from_fn(move || {
            let source;
            (source, edge) = self.incoming.0.get(edge as usize)?.get();
            Some(source)
        })
    }

    /// The blocks that branch to it, once each.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn predecessors(&self, block: u32) -> impl Iterator<Item = u32> {
        self.sources(self.node(block).real_in.get())
    }

    /// The headers that name it as a merge block or a continue target.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn namers(&self, block: u32) -> impl Iterator<Item = u32> {
        self.sources(self.node(block).named_in.get())
    }

    /// The block's id, for a message.
    #[cold]
    pub fn label(&self, cx: &Context, block: u32) -> Id {
        cx.inst_at(self.blocks.get(block).start).result
    }

    /// Reports what follows at the block's terminator.
    #[cold]
    pub fn blame_branch(&self, cx: &Context, block: u32) {
        cx.at.set(self.blocks.get(block).end);
    }

    /// Reports what follows at the block's label.
    #[cold]
    pub fn blame_label(&self, cx: &Context, block: u32) {
        cx.at.set(self.blocks.get(block).start);
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn check_order(&self, cx: &Context, dominance: &mut Dominance) -> Check {
        if !seldom!(!self.is_plainly_ordered) {
            return Ok(());
        }
        let tree = dominance.real()?;
        let Some(&block) = tree.order.iter().find(|&&block| block != 0 && tree.parent(block) > block) else {
            return Ok(());
        };
        self.blame_label(cx, block);
        fail!(cx, BlockFollowsDominator, self.label(cx, block), self.label(cx, tree.parent(block)))
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn check_reconvergence(&self, cx: &Context) -> Check {
        if !seldom!(cx.any_entry_point(Conditions::MAXIMAL_RECONVERGENCE)) {
            return Ok(());
        }
        for (block, node) in (0..).zip(self.nodes) {
            let is_case = || self.predecessors(block).any(|from| self.node(from).is_switch);
            if node.predecessors.get() > 1 && !(node.is_loop() || node.is_named() || is_case()) {
                self.blame_label(cx, block);
                return cx.forbid(Conditions::MAXIMAL_RECONVERGENCE, &JoinIsStructured, [self.label(cx, block)]);
            }
        }
        Ok(())
    }
}

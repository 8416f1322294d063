//! A shortcut for what compilers mostly write: a shader's blocks in forward order, whose paths join only at merge blocks
//! and continue targets.
//!
//! There, a block's structural dominator is the first block that names it, so one sweep shows that the function is
//! structured. The sweep reports nothing. Where it gives up, `structure` and `switches` judge the graph.

use super::constructs::{Constructs, Kind};
use super::dominators::Tree;
use super::graph::{self, NONE};
use crate::arena::{Column, Temp};
use crate::rules::prelude::*;
use crate::tables::Block;
use core::cell::Cell;

/// The block that first names a block, and the construct that it puts it in.
#[derive(Clone, Copy, Default)]
struct Origin {
    parent: u32,
    construct: u32,
    /// At least what `structure::check_depth` finds.
    depth: u32,
}

/// A function that breaks no rule of `graph`, `structure` or `switches`.
#[derive(Clone, Copy)]
pub(super) struct Plain<'t>(Column<'t, Origin>);

impl<'t> Plain<'t> {
    #[inline(always)]
    pub fn find(cx: &Context, temp: Temp<'t, '_>) -> Check<Option<Self>> {
        if seldom!(cx.any_entry_point(Conditions::MAXIMAL_RECONVERGENCE)) {
            return Ok(None);
        }
        let blocks = &cx.body.blocks;
        let origins = temp.column(blocks.len(), Origin { parent: NONE, ..Origin::default() })?;
        origins.set(0, Origin::default());
        temp.nested(|temp| {
            let constructs = Constructs::new(blocks.iter().map(|block| u32::from(block.merge_edges)).sum(), temp)?;
            Ok(Sweep { cx, origins, constructs, deepest: 0 }.run().map(|()| Self(origins)))
        })
    }

    #[inline(always)]
    pub fn structural_tree(self, temp: Temp<'t, '_>) -> Check<Tree<'t>> {
        Tree::with_parents(self.0.0.len() as u32, |block| self.0.get(block).parent, temp)
    }
}

struct Sweep<'r, 'a, 't> {
    cx: &'r Context<'a>,
    origins: Column<'t, Origin>,
    constructs: Constructs<'t>,
    deepest: u32,
}

/// Gives up unless the condition holds.
macro_rules! expect {
    ($holds:expr) => {
        if seldom!(!($holds)) {
            return None;
        }
    };
}

impl Sweep<'_, '_, '_> {
    #[inline(always)]
    fn run(mut self) -> Option<()> {
        let (edges, mut first) = (self.cx.body.edges.cells(), 0);
        for (from, (block, origin)) in (0..).zip(self.cx.body.blocks.iter().zip(self.origins.0)) {
            expect!(origin.get().parent != NONE);
            let (mut next, end) = (Origin { parent: from, ..origin.get() }, block.edges_end as usize);
            let mut labels = edges.get(core::mem::replace(&mut first, end)..end)?;
            if block.merge_edges == 0 {
                expect!(!block.is_switch);
            } else {
                next = self.header(block, next, &mut labels)?;
            }
            self.branches(block, next, labels)?;
        }
        expect!(self.deepest <= self.cx.options.limits.control_flow_nesting_depth);
        Some(())
    }

    #[inline(always)]
    fn block(&self, label: &Cell<Id>) -> Option<u32> {
        let def = self.cx.def(label.get());
        expect!(graph::is_own_label(self.cx, def));
        Some(self.cx.slot(def))
    }

    /// All blocks up to the parent have an origin, so this goes forward.
    #[inline(always)]
    fn adopt(&self, block: u32, origin: Origin) -> Option<()> {
        expect!(self.origins.0.get(block as usize)?.replace(origin).parent == NONE);
        Some(())
    }

    /// The origin of a block in a new construct.
    #[inline(always)]
    fn open(&mut self, outside: Origin, kind: Kind, merge: u32, continue_target: u32) -> Origin {
        let construct = self.constructs.open(outside.construct, kind, outside.parent, merge, continue_target);
        self.deepest = self.deepest.max(outside.depth + 1);
        Origin { construct, depth: outside.depth + 1, ..outside }
    }

    /// Takes the labels of a merge instruction, and returns the origin that the header's branches give.
    #[inline(always)]
    fn header(&mut self, block: Block, mut outside: Origin, labels: &mut &[Cell<Id>]) -> Option<Origin> {
        let (header, merge) = (outside.parent, self.block(labels.split_off_first()?)?);
        if block.merge_edges == 1 {
            self.adopt(merge, outside)?;
            return Some(self.open(outside, if block.is_switch { Kind::Switch } else { Kind::Selection }, merge, NONE));
        }
        expect!(header != 0);
        let target = self.block(labels.split_off_first()?)?;
        if target == header {
            // Such a header counts as one deeper than its real dominator, which may be any earlier block.
            outside.depth = self.deepest + 1;
        }
        self.adopt(merge, outside)?;
        let continuing = self.open(outside, Kind::Continue, merge, target);
        if target == header {
            return Some(continuing);
        }
        self.adopt(target, continuing)?;
        Some(self.open(outside, Kind::Loop, merge, target))
    }

    /// Only a selection can fork, so the blocks of a continue construct form one path, which ends at its back edge.
    #[inline(always)]
    fn branches(&self, block: Block, next: Origin, labels: &[Cell<Id>]) -> Option<()> {
        let (from, own) = (next.parent, self.constructs.get(next.construct));
        let (mut paths, mut breaks, mut is_latch) = (0, false, false);
        for label in labels {
            let to = self.block(label)?;
            let Origin { parent, .. } = self.origins.get(to);
            if parent == NONE {
                self.origins.set(to, next);
                paths += 1;
            } else if to <= from {
                expect!(own.kind == Kind::Continue && to == own.header);
                is_latch = true;
            } else if block.is_switch {
                expect!(parent == from);
            } else {
                expect!([own.merge, own.switch_merge, own.breaks_to, own.continues_to].contains(&to));
                breaks |= to == own.breaks_to;
            }
        }
        expect!(paths <= 1 || block.merge_edges == 1);
        if own.must_reach_back_edge {
            let must_be_latch = own.is_continuing && (breaks || own.header == from && own.kind == Kind::Continue);
            expect!(!labels.is_empty() && if is_latch { paths == 0 } else { !must_be_latch });
        }
        Some(())
    }
}

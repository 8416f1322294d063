//! The constructs of section 2.11, and where a branch may leave each.

use super::graph::NONE;
use crate::arena::{Check, Column, Temp};
use core::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Function,
    Selection,
    Switch,
    Loop,
    Continue,
}

/// Padded to 32 bytes, so that a shift finds one.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(super) struct Construct {
    pub kind: Kind,
    /// For a continue construct, the header of its loop.
    pub header: u32,
    /// Where a selection or a switch ends.
    pub merge: u32,
    /// The nearest loop, its merge block, and its continue target unless this is in the continue construct.
    pub nearest_loop: u32,
    pub breaks_to: u32,
    pub continues_to: u32,
    /// The merge block of the nearest switch inside that loop.
    pub switch_merge: u32,
    pub is_continuing: bool,
    /// Whether this is in any loop's continue construct.
    pub must_reach_back_edge: bool,
}

impl Default for Construct {
    #[cfg_attr(feature = "fast", inline(always))]
    fn default() -> Self {
        Self {
            kind: Kind::Function,
            header: 0,
            merge: NONE,
            nearest_loop: NONE,
            breaks_to: NONE,
            continues_to: NONE,
            switch_merge: NONE,
            is_continuing: false,
            must_reach_back_edge: false,
        }
    }
}

impl Construct {
    /// The construct that a header opens inside this one.
    #[cfg_attr(feature = "fast", inline(always))]
    fn open(self, kind: Kind, header: u32, merge: u32, continue_target: u32) -> Self {
        let in_loop = Self { kind, header, nearest_loop: header, breaks_to: merge, ..Self::default() };
        match kind {
            Kind::Function | Kind::Selection => Self { kind, header, merge, ..self },
            Kind::Switch => Self { kind, header, merge, switch_merge: merge, ..self },
            Kind::Loop => {
                Self { continues_to: continue_target, must_reach_back_edge: self.must_reach_back_edge, ..in_loop }
            }
            Kind::Continue => Self { is_continuing: true, must_reach_back_edge: true, ..in_loop },
        }
    }
}

/// A function's constructs, by number. Zero is the function.
pub(super) struct Constructs<'t> {
    all: Column<'t, Construct>,
    last: Cell<u32>,
}

impl<'t> Constructs<'t> {
    /// Each merge block or continue target that is named opens one at most.
    #[inline(always)]
    pub fn new(named_edges: u32, temp: Temp<'t, '_>) -> Check<Self> {
        Ok(Self { all: temp.column(1 + named_edges, Construct::default())?, last: Cell::new(0) })
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> Construct {
        self.all.get(number)
    }

    /// Adds a construct inside another, and returns its number. Only a loop reads `continue_target`.
    #[inline(always)]
    pub fn open(&self, outer: u32, kind: Kind, header: u32, merge: u32, continue_target: u32) -> u32 {
        self.last.update(|last| last + 1);
        self.all.set(self.last.get(), self.get(outer).open(kind, header, merge, continue_target));
        self.last.get()
    }
}

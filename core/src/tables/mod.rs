//! What the pass has learnt of the module so far. Rules read and extend it through one shared [`Context`].

mod constants;
mod decorations;
mod functions;
mod ids;
mod instruction;
mod module;
mod sources;
mod types;
mod variables;
mod verdict;

#[cfg(feature = "admission")]
pub(crate) use constants::Specializer;
pub(crate) use decorations::{Applied, Decorations, GROUP, Kinds, kinds};
pub(crate) use functions::{Block, DistantUse, EntryPoint, Function, Modes, NO_BLOCK};
pub(crate) use ids::{Def, Flags};
pub(crate) use instruction::Inst;
pub(crate) use sources::SourcePiece;
pub(crate) use types::{Holds, Measure, Pairing, Type};
pub(crate) use variables::Variable;

use crate::arena::{Arena, Check, Front, List, Stop};
use crate::decode::{Header, Place};
use crate::{Api, Options};
use core::cell::Cell;

/// What never changes during the pass. It holds no `Cell` itself, so the compiler can keep its fields in registers.
/// The rest is reached as if it were part of this.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub words: &'a [u32],
    /// It starts with the type of what has none, the state, and a record for each id unless they are sparse.
    pub arena: Front<'a, Type<'a>, State<'a>, Cell<Def<'a>>>,
    pub has_sparse_ids: bool,
    is_quick: bool,
}

pub(crate) struct State<'a> {
    pub options: &'a Options,
    api: Api,
    minor: u8,
    /// The offset of the instruction that a broken rule is reported at.
    pub at: Cell<u32>,
    pub place: Cell<Place>,
    pub module: module::Module,
    pub records: ids::Records<'a>,
    pub body: functions::Body<'a>,
    pub functions: functions::Functions<'a>,
    pub variables: variables::Variables<'a>,
    pub types: types::Types<'a>,
    /// Offsets of instructions to check again once the globals are defined.
    pub after_globals: List<'a, u32>,
    /// Offsets of instructions to check again at the module's end.
    pub at_end: List<'a, u32>,
    pub source_pieces: List<'a, SourcePiece<'a>>,
    pub verdict: verdict::Verdict,
    #[cfg(feature = "admission")]
    pub specializer: Cell<Option<&'a dyn Specializer<'a>>>,
}

impl<'a> core::ops::Deref for Context<'a> {
    type Target = State<'a>;

    #[inline(always)]
    fn deref(&self) -> &State<'a> {
        self.arena.header()
    }
}

impl<'a> Context<'a> {
    /// Starts on a module whose header has been checked. `words` puts it into native form.
    #[inline(always)]
    pub fn new(
        arena: Arena<'a>,
        header: Header,
        words: impl FnOnce() -> Check<&'a [u32]>,
        options: &'a Options,
    ) -> Check<Self> {
        // Compact ids come to about one in four words. A far larger bound would waste the scratch.
        let has_sparse_ids = header.bound as usize > header.words.max(640);
        let state = |no_type| State {
            options,
            api: options.env.api(),
            minor: header.minor,
            at: Cell::new(0),
            place: Cell::new(Place::CAPABILITIES),
            module: Default::default(),
            records: ids::Records::new(no_type, header.bound),
            body: Default::default(),
            functions: Default::default(),
            variables: Default::default(),
            types: Default::default(),
            after_globals: Default::default(),
            at_end: Default::default(),
            source_pieces: Default::default(),
            verdict: Default::default(),
            #[cfg(feature = "admission")]
            specializer: Cell::new(None),
        };
        let dense = if has_sparse_ids { 0 } else { header.bound as usize };
        let arena = Front::new(arena, Type::NONE, state, dense, |state| state.records.blank())?;
        let cx = Self { words: words()?, arena, has_sparse_ids, is_quick: false };
        cx.prepare_records()?;
        // Nearly every module needs these lists, and a quick context cannot start one.
        cx.functions.all.start(&arena, 8)?;
        cx.functions.entry_points.start(&arena, 2)?;
        cx.variables.globals.start(&arena, 16)?;
        cx.variables.uses.start(&arena, 16)?;
        cx.body.blocks.start(&arena, 8)?;
        cx.body.edges.start(&arena, 16)?;
        cx.body.distant_uses.start(&arena, 8)?;
        cx.after_globals.start(&arena, 16)?;
        cx.body.block.set(NO_BLOCK);
        cx.module.open_gates.insert(0);
        cx.verdict.grant(options.work_budget.unwrap_or(64 * header.words as u64 + (1 << 20)));
        Ok(cx)
    }

    /// A context in which a check gives up, with nothing reported, wherever it would make a call: at a broken rule,
    /// a full list or a `rare!`. The pass then runs the instruction again in the ordinary context.
    /// What is left once that is inlined is a function with no calls, and so with nothing to save or spill.
    #[inline(always)]
    pub fn quickly(&self) -> Self {
        Self { has_sparse_ids: false, is_quick: true, ..*self }
    }

    #[inline(always)]
    pub fn is_quick(&self) -> bool {
        cfg!(feature = "fast") && self.is_quick
    }

    #[inline(always)]
    pub fn leave_quick(&self) -> Check {
        if self.is_quick() { Err(Stop::unlikely()) } else { Ok(()) }
    }

    /// Appends to a list in the scratch, and returns the new index.
    #[inline(always)]
    pub fn push<T: Copy + 'a>(&self, list: &List<'a, T>, value: T) -> Check<u32> {
        if list.is_full() {
            self.leave_quick()?;
        }
        list.push(&self.arena, value)
    }

    /// Queues the current instruction for `rules::dispatch::after_globals`.
    #[inline]
    pub fn check_after_globals(&self) -> Check {
        self.push(&self.after_globals, self.at.get()).map(drop)
    }

    /// Queues the current instruction for `rules::dispatch::at_end`.
    #[inline]
    pub fn check_at_end(&self) -> Check {
        if self.at_end.iter().next_back() != Some(self.at.get()) {
            self.push(&self.at_end, self.at.get())?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn is_in(&self, places: Place) -> bool {
        self.place.get().has(places)
    }
}

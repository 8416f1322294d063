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

use crate::arena::{Arena, Check, List, Stop};
use crate::decode::Place;
use crate::{Api, Options};
use core::cell::Cell;

/// What never changes during the pass. It holds no `Cell` itself, so the compiler can keep its fields in registers.
/// The rest is reached as if it were part of this.
pub(crate) struct Context<'a> {
    pub words: &'a [u32],
    pub options: &'a Options,
    pub arena: Arena<'a>,
    pub ids: ids::Ids<'a>,
    api: Api,
    minor: u8,
    is_quick: bool,
    state: &'a State<'a>,
}

#[derive(Default)]
pub(crate) struct State<'a> {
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
        self.state
    }
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn new(arena: Arena<'a>, words: impl FnOnce() -> Check<&'a [u32]>, options: &'a Options) -> Check<Self> {
        // These come first, so that their offsets are constants.
        let (no_type, state) = (arena.put(Type::NONE)?, arena.keep(State::default())?);
        // Nearly every module needs these lists, and a quick context cannot start one.
        state.functions.all.start(&arena, 8)?;
        state.functions.entry_points.start(&arena, 2)?;
        state.variables.globals.start(&arena, 16)?;
        state.variables.uses.start(&arena, 16)?;
        state.body.blocks.start(&arena, 8)?;
        state.body.edges.start(&arena, 16)?;
        state.body.distant_uses.start(&arena, 8)?;
        state.after_globals.start(&arena, 16)?;
        let words = words()?;
        let [_, version, _, bound] = crate::decode::first(words);
        state.place.set(Place::CAPABILITIES);
        state.body.block.set(NO_BLOCK);
        state.module.open_gates.insert(0);
        state.verdict.grant(options.work_budget.unwrap_or(64 * words.len() as u64 + (1 << 20)));
        let ids = ids::Ids::new(&arena, &state.records, no_type, bound, words.len())?;
        Ok(Self {
            words,
            options,
            arena,
            ids,
            api: options.env.api(),
            minor: (version >> 8) as u8,
            is_quick: false,
            state,
        })
    }

    /// A context in which a check gives up, with nothing reported, wherever it would make a call: at a broken rule,
    /// a full list or a `rare!`. The pass then runs the instruction again in the ordinary context.
    /// What is left once that is inlined is a function with no calls, and so with nothing to save or spill.
    #[inline(always)]
    pub fn quickly(&self) -> Self {
        Self { ids: self.ids.dense(), is_quick: true, ..*self }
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

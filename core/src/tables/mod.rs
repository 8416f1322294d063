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

use crate::arena::{Arena, Check, Front, List, Map, Room, Stop};
use crate::decode::{Header, Id, Place};
use crate::{Api, Options};
use core::cell::Cell;

/// What never changes during the pass. It holds no `Cell` itself, so the compiler can keep its fields in registers.
/// The rest is reached as if it were part of this.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub words: &'a [u32],
    /// It starts with the type of what has none, the state, and a record for each id unless they are sparse.
    /// That of zero, which is never defined, also stands for every id beyond the table.
    pub arena: Front<'a, Type<'a>, State<'a>, Def<'a>>,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    Ordinary,
    /// The id bound is too sparse for a table.
    Sparse,
    /// See [`Context::quickly`].
    Quick,
}

/// What every instruction needs comes first, as small offsets make for short code.
#[repr(C)]
pub(crate) struct State<'a> {
    /// The offset of the instruction that a broken rule is reported at.
    pub at: Cell<u32>,
    pub place: Cell<Place>,
    /// The sections that leave something to do when they end.
    pub unsettled: Cell<Place>,
    api: Api,
    api_minor: u8,
    minor: u8,
    pub options: &'a Options,
    pub body: functions::Body<'a>,
    pub module: module::Module,
    pub bound: u32,
    /// Holds every record if the bound is too sparse for a table, and else none.
    sparse_records: Map<'a, Def<'a>>,
    /// How many of those are `MENTIONED`.
    pub awaited_sparse_ids: Cell<u32>,
    pub functions: functions::Functions<'a>,
    pub variables: variables::Variables<'a>,
    pub types: types::Types<'a>,
    /// Offsets of instructions to check again once the globals are defined.
    pub after_globals: List<'a, u32>,
    /// Offsets of instructions to check again at the module's end.
    pub at_end: List<'a, u32>,
    pub source_pieces: List<'a, SourcePiece<'a>>,
    pub verdict: verdict::Verdict,
    rooms: Rooms<'a>,
    #[cfg(feature = "admission")]
    pub specializer: Cell<Option<&'a dyn Specializer<'a>>>,
}

/// Most modules need these lists, and a quick context cannot start one.
#[derive(Default)]
struct Rooms<'a> {
    functions: Room<&'a Function<'a>, 8>,
    entry_points: Room<EntryPoint<'a>, 2>,
    calls: Room<Id, 8>,
    globals: Room<&'a Variable<'a>, 16>,
    uses: Room<Id, 16>,
    blocks: Room<Block, 16>,
    edges: Room<Id, 32>,
    distant_uses: Room<DistantUse, 8>,
    after_globals: Room<u32, 16>,
    at_end: Room<u32, 8>,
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
        let has_sparse_ids = header.bound as usize > (header.words - header.words / 8).max(640);
        let state = || State {
            options,
            api: options.env.api(),
            api_minor: options.env.api_version().1,
            minor: header.minor,
            at: Cell::new(0),
            place: Cell::new(Place::CAPABILITIES),
            module: Default::default(),
            bound: header.bound,
            sparse_records: Default::default(),
            awaited_sparse_ids: Cell::new(0),
            unsettled: Cell::new(Place::MEMORY_MODEL),
            body: Default::default(),
            functions: Default::default(),
            variables: Default::default(),
            types: Default::default(),
            after_globals: Default::default(),
            at_end: Default::default(),
            source_pieces: Default::default(),
            verdict: Default::default(),
            rooms: Default::default(),
            #[cfg(feature = "admission")]
            specializer: Cell::new(None),
        };
        let (dense, manner) = if has_sparse_ids { (0, Manner::Sparse) } else { (header.bound, Manner::Ordinary) };
        let arena = Front::new(arena, Type::NONE, state, dense, Def::blank)?;
        let cx = Self { words: &[], arena, manner };
        let rooms = &arena.header().rooms;
        cx.functions.all.start_in(&rooms.functions);
        cx.functions.entry_points.start_in(&rooms.entry_points);
        cx.functions.calls.start_in(&rooms.calls);
        cx.variables.globals.start_in(&rooms.globals);
        cx.variables.uses.start_in(&rooms.uses);
        cx.body.blocks.start_in(&rooms.blocks);
        cx.body.edges.start_in(&rooms.edges);
        cx.body.distant_uses.start_in(&rooms.distant_uses);
        cx.after_globals.start_in(&rooms.after_globals);
        cx.at_end.start_in(&rooms.at_end);
        cx.body.block.set(NO_BLOCK);
        cx.module.open_gates.insert(0);
        cx.verdict.grant(options.work_budget.unwrap_or(64 * header.words as u64 + (1 << 20)));
        let cx = Self { words: words()?, ..cx };
        cx.prepare_records()?;
        Ok(cx)
    }

    /// A context in which a check gives up, with nothing reported, wherever it would make a call: at a broken rule,
    /// a full list or a `rare!`. The pass then runs the instruction again in the ordinary context.
    /// What is left once that is inlined is a function with no calls, and so with nothing to save or spill.
    #[inline(always)]
    pub fn quickly(&self) -> Self {
        Self { manner: Manner::Quick, ..*self }
    }

    #[inline(always)]
    pub fn is_quick(&self) -> bool {
        cfg!(feature = "fast") && self.manner == Manner::Quick
    }

    #[inline(always)]
    pub fn is_ordinary(&self) -> bool {
        self.manner == Manner::Ordinary
    }

    #[inline(always)]
    pub fn leave_quick(&self) -> Check {
        if self.is_quick() { Err(Stop::unlikely()) } else { Ok(()) }
    }

    /// Appends to a list in the scratch, and returns the new index.
    #[inline(always)]
    pub fn push<T: Copy + 'a>(&self, list: &List<'a, T>, value: T) -> Check<u32> {
        if seldom!(list.is_full()) {
            self.leave_quick()?;
        }
        list.push(&self.arena, value)
    }

    #[inline(always)]
    pub fn settle_after(&self, section: Place) {
        self.unsettled.update(|sections| sections | section);
    }

    /// Queues the current instruction for `rules::dispatch::after_globals`.
    #[inline]
    pub fn check_after_globals(&self) -> Check {
        self.settle_after(Place::GLOBALS);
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

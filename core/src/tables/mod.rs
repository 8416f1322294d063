//! What the pass has learnt of the module so far. Rules read and extend it through one shared [`Context`].

mod constants;
mod decorations;
mod functions;
mod ids;
mod instruction;
mod module;
mod sources;
mod sparse;
mod types;
mod variables;
mod verdict;

#[cfg(feature = "admission")]
pub(crate) use constants::Specializer;
pub(crate) use decorations::{Applied, Decorations, GROUP, Kinds, kinds};
pub(crate) use functions::{Block, DistantUse, EntryPoint, Function, LATER_BLOCK, Modes, NO_BLOCK};
pub(crate) use ids::{Def, Flags};
pub(crate) use instruction::Inst;
pub(crate) use sources::SourcePiece;
pub(crate) use types::{Holds, Measure, Pairing, Type};
pub(crate) use variables::Variable;

use crate::arena::{Arena, Check, Front, List, Room, Stop, blank};
use crate::decode::{Header, Id, Place};
use crate::{Api, Env, Options};
use core::cell::Cell;

/// Its header is the state. It starts with the type of what has none, and a record for each id unless they are sparse.
/// That of zero, which is never defined, also stands for every id beyond the table. It is passed in two registers.
pub(crate) type Scratch<'a> = Front<'a, Type<'a>, State<'a>, Def<'a>>;

/// What never changes during the pass. It holds no `Cell` itself, so the compiler can keep its fields in registers.
/// The rest is reached as if it were part of this.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub arena: Scratch<'a>,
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

blank! {
    /// What every instruction needs comes last, as small offsets make for short code.
    #[repr(C)]
    pub(crate) struct State<'a> {
        #[cfg(feature = "admission")]
        pub specializer: Cell<Option<&'a dyn Specializer<'a>>>,
        pub verdict: verdict::Verdict,
        pub source_pieces: List<'a, SourcePiece<'a>>,
        /// Offsets of instructions to check again once the globals are defined.
        pub after_globals: List<'a, u32>,
        /// Offsets of instructions to check again at the module's end.
        pub at_end: List<'a, u32>,
        /// Holds every record if the bound is too sparse for a table, and else none.
        sparse_records: sparse::Records<'a>,
        /// How many of those are `MENTIONED`.
        pub awaited_sparse_ids: Cell<u32>,
        pub bound: u32,
        pub types: types::Types<'a>,
        pub functions: functions::Functions<'a>,
        pub variables: variables::Variables<'a>,
        pub module: module::Module,
        pub body: functions::Body<'a>,
        words: Cell<&'a [u32]>,
        pub options: &'a Options,
        api: Api,
        api_minor: u8,
        minor: u8,
        /// The sections that leave something to do when they end.
        pub unsettled: Cell<Place>,
        pub place: Cell<Place>,
        /// The offset of the instruction that a broken rule is reported at.
        pub at: Cell<u32>,
    }
}

blank!(Place = Place::NONE, Api = Api::Universal, &Options = &const { Options::new(Env::Spirv1_6) });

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
    /// The room that its arena needs for a header.
    pub const HEADER_BYTES: u16 = size_of::<State>() as u16;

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
        let prepare = |state: &mut State<'a>| {
            (state.options, state.api, state.api_minor) = (options, options.env.api(), options.env.api_version().1);
            (state.minor, state.bound) = (header.minor, header.bound);
        };
        let dense = if has_sparse_ids { 0 } else { header.bound.max(1) };
        let arena = Front::new(arena, Type::NONE, prepare, dense, Def::blank)?;
        let cx = Self::of(arena);
        cx.place.set(Place::CAPABILITIES);
        cx.unsettled.set(Place::MEMORY_MODEL);
        cx.variables.logs_every_use.set(options.before_hlsl_legalization);
        if cfg!(feature = "fast") {
            cx.start_lists()?;
        }
        cx.body.block.set(NO_BLOCK);
        cx.module.open_gates.insert(0);
        cx.verdict.grant(options.work_budget.unwrap_or(64 * header.words as u64 + (1 << 20)));
        cx.words.set(words()?);
        cx.prepare_records()?;
        Ok(cx)
    }

    #[inline(always)]
    fn start_lists(&self) -> Check {
        let rooms = self.arena.keep(Rooms::default())?;
        self.functions.all.start_in(&rooms.functions);
        self.functions.entry_points.start_in(&rooms.entry_points);
        self.functions.calls.start_in(&rooms.calls);
        self.variables.globals.start_in(&rooms.globals);
        self.variables.uses.start_in(&rooms.uses);
        self.body.blocks.start_in(&rooms.blocks);
        self.body.edges.start_in(&rooms.edges);
        self.body.distant_uses.start_in(&rooms.distant_uses);
        self.after_globals.start_in(&rooms.after_globals);
        self.at_end.start_in(&rooms.at_end);
        Ok(())
    }

    /// The context of a module whose ids are not sparse.
    #[inline(always)]
    pub fn ordinary(arena: Scratch<'a>) -> Self {
        Self { arena, manner: Manner::Ordinary }
    }

    /// The context of any module.
    #[inline(always)]
    pub fn of(arena: Scratch<'a>) -> Self {
        Self { arena, manner: if arena.rows().is_empty() { Manner::Sparse } else { Manner::Ordinary } }
    }

    /// The whole module.
    #[inline(always)]
    pub fn words(&self) -> &'a [u32] {
        self.words.get()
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

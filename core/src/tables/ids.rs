//! One 16-byte record for each id.

use super::decorations::Decorated;
use super::{Context, Manner, Type};
use crate::arena::{Check, Handle, Slot};
use crate::decode::{Id, Traits};
use crate::grammar::Op;
use core::cell::Cell;

flags! {
    Flags: u16 {
        UNDEFINED = 0,
        /// Named, and not yet defined.
        MENTIONED = 1,
        /// The record's slot holds its decorations.
        DECORATED = 2,
        TYPE = 3,
        /// A result that is no type and has none: a label, a string, an import.
        UNTYPED = 4,
        NON_SEMANTIC = 5,
        /// Each use as an operand goes through `rules::uses`.
        WATCHED = 6,
        NAMED = 7,
        /// A value that holds 8- or 16-bit data which may only be stored and converted.
        STORAGE_ONLY = 8,
        /// A pointer that only the instructions of section 2.16.1 may take and give.
        LOGICAL_POINTER = 9,
        /// Undefined, and within the bound.
        VACANT = 10,
        /// In the interface of an entry point.
        LISTED = 11,
        /// A struct with a Block among its members, directly or through other structs.
        WRAPS_BLOCK = 12,
        /// Defined, and not `TYPE`. With it, "a plain type" is a test for no flags.
        NO_TYPE = 13,
        /// A global that some entry point could not use.
        STAGE_BOUND = 14,
        /// A global made from a variable, or from something stage-bound.
        CARRIER = 15,
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Def<'a> {
    /// Where it is defined.
    pub offset: u32,
    /// OpNop until it is defined.
    pub op: Op,
    pub flags: Flags,
    /// A value's type, or a type itself.
    pub ty: Handle<'a, Type<'a>>,
    /// See [`Context::slot`].
    pub slot: Slot<'a, Decorated<'a>>,
}

impl<'a> Def<'a> {
    #[cfg_attr(feature = "fast", inline(always))]
    pub(super) fn blank(ty: Handle<'a, Type<'a>>) -> Self {
        Self {
            offset: 0,
            op: Op::Nop,
            flags: Flags::UNDEFINED | Flags::VACANT,
            ty,
            slot: Slot::number(super::NO_BLOCK),
        }
    }
}

impl<'a> Context<'a> {
    #[cfg_attr(feature = "fast", inline(always))]
    pub(super) fn prepare_records(&self) -> Check {
        self.arena.row_or_first(0).update(|def| Def { flags: Flags::UNDEFINED, ..def });
        if seldom!(self.has_sparse_ids()) {
            self.sparse_records.prepare(&self.arena, self.bound, self.words().len())
        } else {
            Ok(())
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn has_sparse_ids(&self) -> bool {
        self.manner == Manner::Sparse
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn cell(&self, id: Id) -> Option<&'a Cell<Def<'a>>> {
        match self.arena.rows().get(id as usize) {
            None => {
                core::hint::cold_path();
                if self.has_sparse_ids() { self.sparse_cell(id) } else { None }
            }
            cell => cell,
        }
    }

    #[cold]
    #[inline(never)]
    fn sparse_cell(&self, id: Id) -> Option<&'a Cell<Def<'a>>> {
        self.sparse_records.get(&self.arena, id)
    }

    #[cold]
    #[inline(never)]
    fn sparse_cell_or_first(&self, id: Id) -> &'a Cell<Def<'a>> {
        let cell = if cfg!(feature = "fast") { self.sparse_records.get(&self.arena, id) } else { self.sparse_cell(id) };
        cell.unwrap_or(self.arena.row_or_first(0))
    }

    /// The record to write to. `None` if the id is outside the bound, or if the scratch has run out.
    /// That of zero is never `VACANT`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn record(&self, id: Id) -> Option<&'a Cell<Def<'a>>> {
        match self.arena.rows().get(id as usize) {
            None if self.has_sparse_ids() => self.sparse_record(id),
            cell => cell,
        }
    }

    /// [`Self::def`], for an id below the bound. Asking this spares later look-ups their test.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn within_bound(&self, id: Id) -> Option<Def<'a>> {
        let is_beyond = seldom!(id as usize >= self.arena.rows().len()) && !(self.has_sparse_ids() && id < self.bound);
        (!is_beyond).then(|| self.def(id))
    }

    #[cold]
    #[inline(never)]
    fn sparse_record(&self, id: Id) -> Option<&'a Cell<Def<'a>>> {
        let blank = Def::blank(self.arena.lead());
        (id != 0 && id < self.bound).then(|| self.sparse_records.entry(&self.arena, id, blank).ok())?
    }

    /// Any word may be looked up: one that names nothing gives an undefined record.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn def(&self, id: Id) -> Def<'a> {
        if id as usize >= self.arena.rows().len() {
            core::hint::cold_path();
            if self.has_sparse_ids() {
                return self.sparse_cell_or_first(id).get();
            }
        }
        self.arena.row_or_first(id).get()
    }

    /// Whether any id may be `MENTIONED`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn may_await_ids(&self) -> bool {
        self.awaited_sparse_ids.get() != 0
            || self
                .arena
                .groups()
                .iter()
                .any(|group| group.iter().fold(Flags::NONE, |all, def| all | def.get().flags).has(Flags::MENTIONED))
    }

    /// The opcode that defines the id.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn op_of(&self, id: Id) -> Op {
        self.def(id).op
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is(&self, id: Id, flags: Flags) -> bool {
        self.def(id).flags.has(flags)
    }

    /// Whether a constant instruction defines the id. Specialization constants count.
    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        self.op_of(id).has(Traits::CONSTANT)
    }

    #[inline]
    pub fn is_spec_constant(&self, id: Id) -> bool {
        self.op_of(id).has(Traits::SPEC_CONSTANT)
    }

    /// The type of a value, or `Type::NONE`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn type_of(&self, id: Id) -> &'a Type<'a> {
        let def = self.def(id);
        if seldom!(def.flags.has(Flags::TYPE)) { &Type::NONE } else { self.arena.get(def.ty) }
    }

    /// The type that the id declares, or `Type::NONE`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn ty(&self, id: Id) -> &'a Type<'a> {
        let def = self.def(id);
        if seldom!(!def.flags.has(Flags::TYPE)) { &Type::NONE } else { self.arena.get(def.ty) }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn mark(&self, id: Id, flags: Flags) {
        if let Some(cell) = self.cell(id) {
            cell.update(|def| Def { flags: def.flags | flags, ..def });
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn unmark(&self, id: Id, flags: Flags) {
        if let Some(cell) = self.cell(id) {
            cell.update(|def| Def { flags: def.flags.without(flags), ..def });
        }
    }

    /// A local's block, a global variable's or a function's row, an import's set, or see `Types::unmapped`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn slot(&self, def: Def<'a>) -> u32 {
        def.slot.get().map_or_else(|number| number, |row| self.arena.get(row).slot.get())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn set_slot(&self, id: Id, slot: u32) {
        let Some(cell) = self.cell(id) else { return };
        match self.decorated(cell.get()) {
            Some(row) => row.slot.set(slot),
            None => cell.update(|def| Def { slot: Slot::number(slot), ..def }),
        }
    }
}

//! The records of a module whose id bound is too high for a table of them.

use super::Def;
use crate::arena::{Arena, Check, Map, Slot, blank};
use crate::decode::Id;
use core::cell::Cell;

blank! {
    pub(super) struct Records<'a> {
        /// A handle for each id that has a record. An optimizer leaves most bounds low enough for this.
        index: Cell<&'a [Cell<Slot<'a, Cell<Def<'a>>>>]>,
        /// For any higher bound.
        map: Map<'a, Def<'a>>,
    }
}

impl<'a> Records<'a> {
    pub fn prepare(&self, arena: &Arena<'a>, bound: u32, words: usize) -> Check {
        if !cfg!(feature = "fast") || bound as usize > (2 * words).max(2048) {
            return self.map.prepare(arena, words / 3);
        }
        self.index.set(arena.slice(bound as usize, |_| Cell::new(Slot::number(0)))?);
        Ok(())
    }

    #[inline(always)]
    fn slot(&self, id: Id) -> Option<&'a Cell<Slot<'a, Cell<Def<'a>>>>> {
        self.index.get().get(id as usize).filter(|_| cfg!(feature = "fast"))
    }

    #[inline(always)]
    pub fn get(&self, arena: &Arena<'a>, id: Id) -> Option<&'a Cell<Def<'a>>> {
        match self.slot(id) {
            Some(slot) => slot.get().get().ok().map(|record| arena.get(record)),
            None => self.map.get(id.into()),
        }
    }

    /// The id's record, which is `fresh` if it has none yet.
    #[inline(always)]
    pub fn entry(&self, arena: &Arena<'a>, id: Id, fresh: Def<'a>) -> Check<&'a Cell<Def<'a>>> {
        let Some(slot) = self.slot(id) else { return self.map.entry(arena, id.into(), fresh) };
        let record = slot.get().get().or_else(|_| arena.put(Cell::new(fresh)))?;
        slot.set(Slot::handle(record));
        Ok(arena.get(record))
    }
}

//! Module-scope variables, and which functions use them.

use super::{Context, Decorations, Type};
use crate::arena::{Check, List, Map, blank};
use crate::conditions::Conditions;
use crate::decode::Id;
use crate::grammar::StorageClass;
use core::cell::Cell;

pub(crate) struct Variable<'a> {
    pub id: Id,
    pub offset: u32,
    pub storage: StorageClass,
    /// The pointee, or an untyped variable's data type if it has one.
    pub data: &'a Type<'a>,
    pub decorations: Decorations<'a>,
    /// Which of the entry points being checked list it, one bit for each.
    pub listed_by: Cell<u64>,
    /// Which of them use it, and the walk of the call graph that says so.
    pub used_by: Cell<u64>,
    pub visit: Cell<u32>,
    /// The last walk of an interface that met it.
    pub walk: Cell<u32>,
    /// Whether an entry point uses it. It stays false if the variable is not watched.
    pub is_used: Cell<bool>,
    /// The same, for mesh shaders and for ray stages.
    pub used_in: Cell<Conditions>,
}

blank! {
    pub(crate) struct Variables<'a> {
        pub globals: List<'a, &'a Variable<'a>>,
        /// Whether something needs to know the users of every global. If not, only those that a rule asks about are watched.
        pub logs_every_use: Cell<bool>,
        pub local_count: Cell<u32>,
        /// For each function in turn, the watched globals that it uses, once each. See `Function::globals`.
        pub uses: List<'a, Id>,
        /// Each carrier with each global that it is made from, and where each carrier's run starts.
        pub carried: List<'a, (Id, Id)>,
        pub first_carried: Map<'a, u32>,
        pub any_stage_bound: Cell<bool>,
        pub walks: Cell<u32>,
        /// Whether any instruction makes a variable pointer.
        pub pointers_vary: Cell<bool>,
        /// Where long chains of derived pointers start.
        pub roots: Map<'a, Id>,
        /// The pairs of structs that a relaxed store has compared.
        pub alike: Map<'a, ()>,
    }
}

impl<'a> Context<'a> {
    /// The row of a module-scope variable.
    #[inline]
    pub fn variable(&self, id: Id) -> Option<&'a Variable<'a>> {
        self.variables.globals.get(self.slot(self.def(id))).filter(|variable| variable.id == id)
    }

    /// Records the module-scope variable that the current instruction defines.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn add_global(&self, id: Id, storage: StorageClass, data: &'a Type<'a>) -> Check<&'a Variable<'a>> {
        let variable = self.arena.keep(Variable {
            id,
            offset: self.at.get(),
            storage,
            // A forward pointer has its pointee by now.
            data: if seldom!(data.op == crate::grammar::Op::TypePointer) { self.ty(data.id) } else { data },
            decorations: self.decorations(id),
            used_by: Cell::new(0),
            visit: Cell::new(0),
            is_used: Cell::new(false),
            used_in: Cell::new(Conditions::NONE),
            walk: Cell::new(0),
            listed_by: Cell::new(0),
        })?;
        self.push(&self.variables.globals, variable)?;
        Ok(variable)
    }
}

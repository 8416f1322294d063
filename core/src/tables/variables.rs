//! Module-scope variables, and which functions use them.

use super::{Context, Decorations, Flags, Type};
use crate::arena::{Check, List};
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
    /// The entry points that its built-ins cannot be used from.
    pub forbidden: Cell<Conditions>,
    /// Which of the entry points being checked list it, one bit for each.
    pub listed_by: Cell<u64>,
}

#[derive(Default)]
pub(crate) struct Variables<'a> {
    pub globals: List<'a, &'a Variable<'a>>,
    pub local_count: Cell<u32>,
    /// For each function in turn, the globals that it uses, once each. See `Function::globals`.
    pub uses: List<'a, Id>,
}

impl<'a> Context<'a> {
    /// The row of a module-scope variable.
    #[inline]
    pub fn variable(&self, id: Id) -> Option<&'a Variable<'a>> {
        let def = self.def(id);
        let is_variable = among!(def.op, Variable | UntypedVariableKHR);
        self.variables.globals.get(self.slot(def)).filter(|variable| is_variable && variable.id == id)
    }

    /// Records the module-scope variable that the current instruction defines.
    pub fn add_global(&self, id: Id, storage: StorageClass, data: Id) -> Check<&'a Variable<'a>> {
        let variable = self.arena.keep(Variable {
            id,
            offset: self.at.get(),
            storage,
            data: self.ty(data),
            decorations: self.decorations(id),
            forbidden: Cell::default(),
            listed_by: Cell::new(0),
        })?;
        self.set_slot(id, self.push(&self.variables.globals, variable)?);
        self.mark(id, Flags::WATCHED);
        Ok(variable)
    }
}

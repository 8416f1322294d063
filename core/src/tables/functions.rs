//! Functions, entry points, and the blocks of the function being read.

use super::module::Bits;
use super::{Context, Flags, Type};
use crate::arena::{Check, List};
use crate::conditions::Conditions;
use crate::decode::Id;
use crate::grammar::{ExecutionMode, ExecutionModel, Kind, Op};
use crate::{Diagnostic, Rule};
use core::cell::Cell;

/// The block of a result that stands outside all blocks.
pub(crate) const NO_BLOCK: u32 = u32::MAX;

/// A function's row is made when an entry point names it, or else at its definition.
pub(crate) struct Function {
    pub id: Id,
    /// Those of all entry points that name it together, as they share their execution modes.
    pub conditions: Cell<Conditions>,
    modes: Bits<{ Kind::ExecutionMode.slots().len().div_ceil(32) }>,
    /// The conditions that its restrictions already cover.
    forbidden: Cell<Conditions>,
    /// Its runs of `Functions::calls` and of `Variables::uses`.
    pub calls: Cell<(u32, u32)>,
    pub globals: Cell<(u32, u32)>,
    /// For walks of the call graph.
    pub visit: Cell<u32>,
    pub reached_by: Cell<u64>,
}

impl Function {
    pub fn is_entry(&self) -> bool {
        self.conditions.get() != Conditions::NONE
    }

    #[inline]
    pub fn has_mode(&self, mode: ExecutionMode) -> bool {
        Kind::ExecutionMode.slot(mode.0).is_some_and(|slot| self.modes.has(slot as u16))
    }

    /// Returns whether the mode is new.
    pub fn add_mode(&self, mode: ExecutionMode) -> bool {
        Kind::ExecutionMode.slot(mode.0).is_some_and(|slot| self.modes.insert(slot as u16))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct EntryPoint<'a> {
    pub offset: u32,
    pub model: ExecutionModel,
    pub function: &'a Function,
    pub interface: &'a [Id],
}

/// A diagnostic that stands if an entry point with one of the conditions reaches the function.
#[derive(Clone, Copy)]
pub(crate) struct Restriction<'a> {
    pub function: &'a Function,
    pub forbidden: Conditions,
    pub diagnostic: Diagnostic,
}

#[derive(Default)]
pub(crate) struct Functions<'a> {
    all: List<'a, &'a Function>,
    pub entry_points: List<'a, EntryPoint<'a>>,
    /// The offsets of the execution modes.
    pub modes: List<'a, u32>,
    /// Those of all entry points together. Known from the end of the execution modes.
    pub conditions: Cell<Conditions>,
    /// The callees of each function in turn.
    pub calls: List<'a, Id>,
    pub restrictions: List<'a, Restriction<'a>>,
    /// Whether the place for functions without a body has passed.
    pub past_declarations: Cell<bool>,
    pub visits: Cell<u32>,
}

impl Functions<'_> {
    pub fn count(&self) -> u32 {
        self.all.len()
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Block {
    /// The offset of its label.
    pub start: u32,
    /// The offset of its terminator.
    pub end: u32,
    /// The end of its run of `Body::edges`: merge block, continue target, then branch targets.
    pub edges_end: u32,
    /// 0, 1 for a selection header, 2 for a loop header.
    pub merge_edges: u8,
    pub is_switch: bool,
    /// The last block that logged a use of one of its values.
    pub last_user: u32,
}

/// A use of a value in another block than the one that defines it.
#[derive(Clone, Copy)]
pub(crate) struct DistantUse {
    pub id: Id,
    pub offset: u32,
    /// `NO_BLOCK` if another function defines it.
    pub defined_in: u32,
    pub used_in: u32,
}

/// The function being read. Its lists are reused for the next.
#[derive(Default)]
pub(crate) struct Body<'a> {
    /// The start and length of the offsets of earlier functions.
    pub earlier_functions: Cell<(u32, u32)>,
    /// The start and length of the offsets between the first block and the current one.
    pub earlier_blocks: Cell<(u32, u32)>,
    /// The index of the current block. Parameters belong to the first.
    pub block: Cell<u32>,
    /// The block being read, until its terminator.
    pub open: Cell<Block>,
    pub function: Cell<Option<&'a Function>>,
    /// The offset of the OpFunction.
    pub start: Cell<u32>,
    pub return_type: Cell<Id>,
    /// The types of the parameters still to come.
    pub parameters: Cell<&'a [Id]>,
    pub blocks: List<'a, Block>,
    pub edges: List<'a, Id>,
    pub distant_uses: List<'a, DistantUse>,
    /// Each phi's offset and block.
    pub phis: List<'a, (u32, u32)>,
}

impl<'a> Context<'a> {
    /// The row of a function that is defined, or that an entry point names.
    #[inline]
    pub fn function(&self, id: Id) -> Option<&'a Function> {
        let def = self.def(id);
        let may_be_one = def.op == Op::Function || def.flags.has(Flags::UNDEFINED);
        self.functions.all.get(self.slot(def)).filter(|function| may_be_one && function.id == id)
    }

    /// The type of a defined function, or `no_type`.
    #[inline]
    pub fn function_type(&self, id: Id) -> &'a Type<'a> {
        let def = self.def(id);
        let [.., ty] = crate::decode::first::<5>(self.words_at(def.offset));
        if def.op == Op::Function { self.ty(ty) } else { self.ids.no_type }
    }

    /// The function's row, which is made if it has none. The id must have a record.
    pub fn add_function(&self, id: Id) -> Check<&'a Function> {
        if let Some(function) = self.function(id) {
            return Ok(function);
        }
        let function = self.arena.keep(Function {
            id,
            conditions: Cell::default(),
            modes: Bits::new(),
            forbidden: Cell::default(),
            calls: Cell::default(),
            globals: Cell::default(),
            visit: Cell::new(0),
            reached_by: Cell::new(0),
        })?;
        self.set_slot(id, self.push(&self.functions.all, function)?);
        Ok(function)
    }

    /// Whether any entry point has any of these conditions.
    #[inline(always)]
    pub fn any_entry_point(&self, conditions: Conditions) -> bool {
        self.functions.conditions.get().has(conditions)
    }

    /// Breaks the rule at the current instruction if an entry point with any of the conditions reaches the
    /// current function. Where no entry point has them, as in most modules, this is one test.
    #[inline(always)]
    pub fn forbid<const N: usize>(&self, forbidden: Conditions, rule: &'static Rule, args: [u32; N]) -> Check {
        if self.any_entry_point(forbidden) { self.restrict(forbidden, self.diagnostic(rule, args)) } else { Ok(()) }
    }

    /// As [`Self::forbid`], for every execution model but these.
    #[inline(always)]
    pub fn only_in<const N: usize>(&self, models: Conditions, rule: &'static Rule, args: [u32; N]) -> Check {
        self.forbid(models.other_models(), rule, args)
    }

    #[cold]
    fn restrict(&self, forbidden: Conditions, diagnostic: Diagnostic) -> Check {
        let Some(function) = self.body.function.get() else { return Ok(()) };
        let forbidden = (forbidden & self.functions.conditions.get()).without(function.forbidden.get());
        if forbidden == Conditions::NONE {
            return Ok(());
        }
        // A stricter rule must not hide a later one that holds under every option.
        function.forbidden.update(|covered| covered | forbidden.when(!diagnostic.rule.is_stricter()));
        self.push(&self.functions.restrictions, Restriction { function, forbidden, diagnostic }).map(drop)
    }
}

//! Functions, entry points, and the blocks of the function being read.

use super::{Context, Flags, Type};
use crate::arena::{Check, List, blank};
use crate::conditions::Conditions;
use crate::decode::Id;
use crate::grammar::{ExecutionMode, ExecutionModel, Kind, Op};
use crate::{Diagnostic, Rule};
use core::cell::Cell;

/// The block of a result that stands outside all blocks.
pub(crate) const NO_BLOCK: u32 = u32::MAX;
/// Stands for the block of a result that was not defined yet.
pub(crate) const LATER_BLOCK: u32 = NO_BLOCK - 1;

flags! {
    /// A set of execution modes.
    Modes: u128 {}
}

impl Modes {
    #[inline]
    pub const fn of(mut modes: &[ExecutionMode]) -> Self {
        const { assert!(Kind::ExecutionMode.slots().len() <= 128) };
        let mut bits = 0;
        while let [mode, rest @ ..] = modes {
            if let Some(slot) = Kind::ExecutionMode.slot(mode.0) {
                bits |= 1 << (slot % 128);
            }
            modes = rest;
        }
        Self(bits)
    }

    pub fn iter(self) -> impl Iterator<Item = ExecutionMode> {
        Kind::ExecutionMode
            .entries()
            .map(|entry| ExecutionMode(entry.value()))
            .filter(move |&mode| self.has(Self::of(&[mode])))
    }
}

/// A function's row is made when an entry point names it, or else at its definition.
#[derive(Default)]
pub(crate) struct Function<'a> {
    pub id: Id,
    pub ty: Cell<Option<&'a Type<'a>>>,
    /// Those of all entry points that name it together, as they share their execution modes.
    pub conditions: Cell<Conditions>,
    /// In halves, because the arena does not align for a `u128`.
    modes: Cell<[u64; 2]>,
    /// The offset of its LocalSize or LocalSizeId, and the operands of two other modes.
    pub size_mode: Cell<u32>,
    pub output_vertices: Cell<u32>,
    pub output_primitives: Cell<u32>,
    /// The conditions that its restrictions already cover, and those that its stricter ones do.
    forbidden: [Cell<Conditions>; 2],
    /// Its runs of `Functions::calls` and of `Variables::uses`.
    pub calls: Cell<(u32, u32)>,
    pub globals: Cell<(u32, u32)>,
    /// For walks of the call graph.
    pub visit: Cell<u32>,
    pub next_call: Cell<u32>,
    pub link: Cell<Option<&'a Function<'a>>>,
    pub reached_by: Cell<u64>,
    pub shortcut: Cell<Option<&'a Function<'a>>>,
}

impl<'a> Function<'a> {
    /// `Type::NONE` until it is defined.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn ty(&self) -> &'a Type<'a> {
        self.ty.get().unwrap_or(&Type::NONE)
    }

    pub fn is_entry(&self) -> bool {
        self.conditions.get() != Conditions::NONE
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn modes(&self) -> Modes {
        Modes(bytemuck::must_cast(self.modes.get()))
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn add_modes(&self, modes: Modes) {
        self.modes.set(bytemuck::must_cast((self.modes() | modes).0));
    }

    pub fn has_mode(&self, mode: ExecutionMode) -> bool {
        self.modes().has(Modes::of(&[mode]))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct EntryPoint<'a> {
    pub offset: u32,
    pub model: ExecutionModel,
    pub function: &'a Function<'a>,
    pub interface: &'a [Id],
}

/// A diagnostic that stands if an entry point with one of the conditions reaches the function.
#[derive(Clone, Copy)]
pub(crate) struct Restriction<'a> {
    pub function: &'a Function<'a>,
    pub forbidden: Conditions,
    pub diagnostic: Diagnostic,
}

blank! {
    pub(crate) struct Functions<'a> {
        pub all: List<'a, &'a Function<'a>>,
        pub entry_points: List<'a, EntryPoint<'a>>,
        /// The constant that is decorated WorkgroupSize, or zero.
        pub workgroup_size: Cell<Id>,
        pub has_local_size_id: Cell<bool>,
        /// Those of all entry points together, and those that an execution mode has ended.
        pub conditions: Cell<Conditions>,
        /// The callees of each function in turn.
        pub calls: List<'a, Id>,
        /// The functions that cooperative-matrix instructions call, each with the place that it has yet to take in `calls`.
        pub callbacks: List<'a, (Id, u32)>,
        pub restrictions: List<'a, &'a Restriction<'a>>,
        /// Each id that a function names and leaves undefined, with the offset of its use.
        pub awaited: List<'a, (Id, u32)>,
        /// Whether the place for functions without a body has passed.
        pub past_declarations: Cell<bool>,
        pub visits: Cell<u32>,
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

blank!(
    Block = Block { start: 0, end: 0, edges_end: 0, merge_edges: 0, is_switch: false, last_user: 0 },
    Conditions = Conditions::NONE,
);

/// A use of a value in another block than the one that defines it.
#[derive(Clone, Copy)]
pub(crate) struct DistantUse {
    pub id: Id,
    pub offset: u32,
    /// `NO_BLOCK` if another function defines it, or `LATER_BLOCK`.
    pub defined_in: u32,
    pub used_in: u32,
}

blank! {
    /// The function being read. Its lists are reused for the next.
    #[repr(C)]
    pub(crate) struct Body<'a> {
        /// Each phi's offset and block.
        pub phis: List<'a, (u32, u32)>,
        pub distant_uses: List<'a, DistantUse>,
        /// The types of the parameters still to come.
        pub parameters: Cell<&'a [Id]>,
        pub function: Cell<Option<&'a Function<'a>>>,
        /// The offset of the OpFunction.
        pub start: Cell<u32>,
        pub return_type: Cell<Id>,
        pub edges: List<'a, Id>,
        pub blocks: List<'a, Block>,
        /// The block being read, until its terminator.
        pub open: Cell<Block>,
        /// The start and length of the offsets of earlier functions.
        pub earlier_functions: Cell<(u32, u32)>,
        /// The start and length of the offsets between the first block and the current one.
        pub earlier_blocks: Cell<(u32, u32)>,
        /// Covers both of those, so that one test mostly does.
        pub earlier: Cell<(u32, u32)>,
        /// The index of the current block. Parameters belong to the first.
        pub block: Cell<u32>,
    }
}

impl<'a> Context<'a> {
    /// The row of a function that is defined, or that an entry point names.
    #[inline]
    pub fn function(&self, id: Id) -> Option<&'a Function<'a>> {
        let def = self.def(id);
        let function = self.functions.all.get(self.slot(def)).filter(|function| function.id == id)?;
        (def.op == Op::Function || def.flags.has(Flags::UNDEFINED)).then_some(function)
    }

    /// The type of a defined function, or `Type::NONE`.
    #[inline]
    pub fn function_type(&self, id: Id) -> &'a Type<'a> {
        self.function(id).map_or(&Type::NONE, Function::ty)
    }

    /// The function's row, which is made if it has none. The id must have a record.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn add_function(&self, id: Id) -> Check<&'a Function<'a>> {
        if let Some(function) = self.function(id) {
            return Ok(function);
        }
        let function = self.arena.keep(Function { id, ..Function::default() })?;
        self.set_slot(id, self.push(&self.functions.all, function)?);
        Ok(function)
    }

    /// Whether any entry point has any of these conditions.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn any_entry_point(&self, conditions: Conditions) -> bool {
        self.functions.conditions.get().has(conditions.without(Conditions::UNBUILT))
    }

    /// Breaks the rule at the current instruction if an entry point with any of the conditions reaches the
    /// current function. Where no entry point has them, as in most modules, this is one test.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn forbid<const N: usize>(&self, forbidden: Conditions, rule: &'static Rule, args: [u32; N]) -> Check {
        if self.any_entry_point(forbidden) {
            rare!(self, self.restrict(forbidden, self.diagnostic(rule, args)))
        } else {
            Ok(())
        }
    }

    /// As [`Self::forbid`], for every execution model but these.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn only_in<const N: usize>(&self, models: Conditions, rule: &'static Rule, args: [u32; N]) -> Check {
        self.forbid(models.other_models(), rule, args)
    }

    #[cold]
    fn restrict(&self, forbidden: Conditions, diagnostic: Diagnostic) -> Check {
        let Some(function) = self.body.function.get() else { return Ok(()) };
        // A stricter rule must not hide a later one that holds under every option.
        let [plain, stricter] = &function.forbidden;
        let covered = if diagnostic.rule.is_stricter() { stricter } else { plain };
        let forbidden = (forbidden & self.functions.conditions.get()).without(covered.get());
        if forbidden == Conditions::NONE {
            return Ok(());
        }
        covered.update(|covered| covered | forbidden);
        let all = &self.functions.restrictions;
        self.spend_on_scratch(all.len(), 1, size_of::<Restriction>() + 32)?;
        self.push(all, self.arena.keep(Restriction { function, forbidden, diagnostic })?).map(drop)
    }
}

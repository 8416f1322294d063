//! Each id is defined once, within the bound, and every forward reference is met.

use super::prelude::*;
use crate::arena::{Handle, Slot};
use crate::decode::Plan;
use crate::tables::Def;
use core::cell::Cell;

rules! {
    IdWithinBound: "{id} must be above zero and below the id bound of {n}";
    IdDefinedOnce: "{id} is already defined";
    IdDefined: "{id} is never defined";
}

/// The record that an instruction is about to define, and the flags that it keeps.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a>(&'a Cell<Def<'a>>, Flags);

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn claim<'a>(cx: &Context<'a>, id: Id, is_quick_type: bool) -> Check<Claim<'a>> {
    let Some(record) = cx.record(id) else { fail!(cx, IdWithinBound, id, cx.bound) };
    let (flags, lasting) = (record.get().flags, Flags::DECORATED | Flags::WATCHED | Flags::CARRIER);
    // Few of the types that have a quick copy are decorated, or were forward pointers.
    let rare = (lasting | Flags::TYPE).when(is_quick_type);
    if flags & (Flags::VACANT | rare) != Flags::VACANT {
        require!(cx, id != 0, IdWithinBound, id, cx.bound);
        fail!(cx, IdDefinedOnce, id);
    }
    if seldom!(cx.has_sparse_ids()) && flags.has(Flags::MENTIONED) {
        cx.awaited_sparse_ids.update(|count| count - 1);
    }
    Ok(Claim(record, flags & (lasting | Flags::NAMED | Flags::LISTED).without(rare)))
}

/// Records the instruction's result. Returns whether `dispatch::defined` has to see it.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn define<'a>(
    cx: &Context<'a>,
    inst: &Inst<'a>,
    plan: &Plan,
    Claim(record, kept): Claim<'a>,
    ty: Handle<'a, Type<'a>>,
) -> bool {
    // The plan is a constant even where several opcodes share a copy of the pass.
    let is_global = plan.places.has(Place::GLOBALS)
        && among!(inst.op, Variable | UntypedVariableKHR)
        && inst.arg(0) != Some(StorageClass::Function.0);
    let own = if plan.traits.has(Traits::HAS_TYPE) {
        inst.ty.value_flags | Flags::WATCHED.when(plan.places == Place::BETWEEN_FUNCTIONS)
    } else if plan.traits.has(Traits::DECLARES_TYPE) {
        Flags::TYPE | Flags::WATCHED.when(inst.op == Op::TypeFunction)
    } else {
        Flags::UNTYPED | Flags::NO_TYPE
    };
    let flags = own | kept;
    let slot = match plan.places {
        // An entry point may have given a function its row already.
        Place::BETWEEN_FUNCTIONS => cx.slot(record.get()),
        _ if plan.traits.has(Traits::UNIQUE) => cx.types.unmapped.replace(cx.at.get()),
        // Its rule adds this row.
        _ if is_global => cx.variables.globals.len(),
        _ => cx.body.block.get(),
    };
    let def = Def { offset: cx.at.get(), op: inst.op, flags, ty, slot: Slot::number(slot) };
    let unexpected = Flags::LOGICAL_POINTER.when(!plan.traits.has(Traits::MAKES_POINTERS));
    let is_unusual = flags.has(Flags::DECORATED | Flags::STORAGE_ONLY | unexpected);
    if !seldom!(is_unusual) {
        record.set(def);
        return false;
    }
    match cx.decorated(record.get()) {
        Some(row) => {
            row.slot.set(slot);
            record.set(Def { slot: record.get().slot, ..def });
        }
        None => {
            core::hint::cold_path();
            record.set(def)
        }
    }
    true
}

/// Notes that the current instruction names an id, which may be defined later.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn mention<'a>(cx: &Context<'a>, id: Id, flags: Flags) -> Check<&'a Cell<Def<'a>>> {
    let Some(record) = cx.record(id).filter(|_| id != 0) else { fail!(cx, IdWithinBound, id, cx.bound) };
    if seldom!(cx.has_sparse_ids()) && record.get().flags & (Flags::UNDEFINED | Flags::MENTIONED) == Flags::UNDEFINED {
        cx.awaited_sparse_ids.update(|count| count + 1);
    }
    record
        .update(|def| Def { flags: def.flags | flags | Flags::MENTIONED.when(def.flags.has(Flags::UNDEFINED)), ..def });
    Ok(record)
}

#[inline]
pub(crate) fn all_defined(cx: &Context) -> Check {
    if cx.may_await_ids() { find_undefined(cx) } else { Ok(()) }
}

/// Whichever id is missing is one of the module's words.
#[cold]
fn find_undefined(cx: &Context) -> Check {
    let is_missing = |&id: &Id| cx.is(id, Flags::MENTIONED);
    let found = cx
        .offsets(crate::decode::HEADER_WORDS as u32)
        .find_map(|offset| Some((offset, cx.words_at(offset).iter().copied().skip(1).find(is_missing)?)));
    let Some((offset, id)) = found else { return Ok(()) };
    cx.at.set(offset);
    fail!(cx, IdDefined, id)
}

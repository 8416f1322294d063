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

/// Records the instruction's result. Returns whether `dispatch::defined` has to see it.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn define<'a>(cx: &Context<'a>, inst: &Inst<'a>, plan: &Plan, ty: Handle<'a, Type<'a>>) -> Check<bool> {
    let (record, kept) = match cx.fresh_record(inst.result).filter(|_| cx.is_quick()) {
        Some(record) => (record, Flags::NONE),
        None => {
            if cx.is_quick() {
                core::hint::cold_path();
            }
            let Some(record) = cx.record(inst.result) else { fail!(cx, IdWithinBound, inst.result, cx.records.bound) };
            let flags = record.get().flags;
            require!(cx, flags.has(Flags::UNDEFINED), IdDefinedOnce, inst.result);
            cx.records.pending.update(|pending| pending - u32::from(flags.has(Flags::MENTIONED)));
            (record, flags & (Flags::DECORATED | Flags::NAMED | Flags::WATCHED | Flags::CARRIER))
        }
    };
    let own = if plan.traits.has(Traits::HAS_TYPE) {
        inst.ty.value_flags
    } else if plan.traits.has(Traits::DECLARES_TYPE) {
        Flags::TYPE | Flags::WATCHED.when(inst.op == Op::TypeFunction)
    } else {
        Flags::UNTYPED
    };
    let flags = own | kept;
    // An entry point may have given a function its row already.
    let slot = if plan.places == Place::BETWEEN_FUNCTIONS { cx.slot(record.get()) } else { cx.body.block.get() };
    let def = Def { offset: inst.offset, op: inst.op, flags, ty, slot: Slot::number(slot) };
    let unexpected = Flags::LOGICAL_POINTER.when(!plan.traits.has(Traits::MAKES_POINTERS));
    if !flags.has(Flags::DECORATED | Flags::STORAGE_ONLY | unexpected) {
        record.set(def);
        return Ok(false);
    }
    record.set(Def { slot: record.get().slot, ..def });
    cx.set_slot(inst.result, slot);
    Ok(true)
}

/// Notes that the current instruction names an id, which may be defined later.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn mention<'a>(cx: &Context<'a>, id: Id, flags: Flags) -> Check<&'a Cell<Def<'a>>> {
    let Some(record) = cx.record(id) else { fail!(cx, IdWithinBound, id, cx.records.bound) };
    let def = record.get();
    let is_first = def.flags & (Flags::UNDEFINED | Flags::MENTIONED) == Flags::UNDEFINED;
    record.set(Def { flags: def.flags | flags | Flags::MENTIONED, ..def });
    cx.records.pending.update(|pending| pending + u32::from(is_first));
    Ok(record)
}

#[inline]
pub(crate) fn all_defined(cx: &Context) -> Check {
    if cx.records.pending.get() == 0 {
        return Ok(());
    }
    find_undefined(cx)
}

/// Whichever id is missing is one of the module's words.
#[cold]
fn find_undefined(cx: &Context) -> Check {
    let is_missing = |&id: &Id| cx.is(id, Flags::UNDEFINED) && cx.is(id, Flags::MENTIONED);
    let found = cx
        .offsets(crate::decode::HEADER_WORDS as u32)
        .find_map(|offset| Some((offset, cx.words_at(offset).iter().copied().skip(1).find(is_missing)?)));
    let (offset, id) = found.unwrap_or_default();
    cx.at.set(offset);
    fail!(cx, IdDefined, id)
}

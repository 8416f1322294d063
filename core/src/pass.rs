//! The one pass. Every instruction takes the same steps; for common opcodes the compiler specializes them.

use crate::arena::{Check, Stop};
use crate::decode::{HEADER_WORDS, Plan, Traits};
use crate::grammar::{Entry, Op};
use crate::rules::signature::{self, Signature};
use crate::rules::{definitions, dispatch, gates, layout, operands};
use crate::tables::{Context, Inst};

#[inline(never)]
pub(crate) fn run<'a>(cx: &Context<'a>) -> Check {
    let mut offset = HEADER_WORDS;
    while let Some(&head) = cx.words.get(offset) {
        cx.at.set(offset as u32);
        let end = offset + (head >> 16) as usize;
        let Some(words) = cx.words.get(offset + 1..end) else {
            fail!(cx, operands::WordCountFits, head >> 16, (cx.words.len() - offset) as u32);
        };
        let next = dispatch::common(cx, Op(head as u16), words);
        if next != Next::Done {
            follow_up(cx, next, Op(head as u16), words)?;
        }
        offset = end;
    }
    layout::end(cx)
}

/// What is left to do after a common opcode's own copy of the pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Done,
    Stop,
    /// Its result needs `dispatch::defined`.
    Defined,
    /// It has not been checked, because it does not fit the current place.
    Advance,
    /// It has not been checked.
    Again,
}

#[inline(always)]
fn follow_up<'a>(cx: &Context<'a>, mut next: Next, op: Op, words: &'a [u32]) -> Check {
    if next == Next::Advance {
        layout::advance(cx, op, Plan::of(op).places)?;
        next = dispatch::common(cx, op, words);
    }
    match next {
        Next::Done => Ok(()),
        Next::Stop => Err(Stop),
        Next::Defined => dispatch::defined(cx, &cx.inst_at(cx.at.get())),
        Next::Advance | Next::Again => dispatch::any_instruction(cx, op, words),
    }
}

/// What is known of an opcode before any module is seen.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub plan: &'static Plan,
    pub entry: &'static Entry,
    pub signature: Option<&'static Signature>,
}

impl Facts {
    #[inline(always)]
    pub const fn of(op: Op) -> Option<Self> {
        let Some(slot) = crate::decode::op_slot(op) else { return None };
        let Some((_, [entry, ..])) = crate::grammar::Kind::Op.slots().split_at_checked(slot) else { return None };
        Some(Self { plan: Plan::at(slot), entry, signature: signature::at(slot) })
    }
}

/// [`step`], for an opcode that is known at compile time.
#[inline(always)]
pub(crate) fn specialized<'a, const QUICK: bool>(
    cx: &Context<'a>,
    (op, words): (Op, &'a [u32]),
    facts: Facts,
    rule: impl FnOnce(&Context<'a>, &Inst<'a>) -> Check,
) -> Next {
    if !cx.is_in(facts.plan.places) {
        return Next::Advance;
    }
    // These two tests tell the compiler what it can leave out. A quick context has both settled.
    if !QUICK && (cx.ids.is_sparse || cx.is_quick()) {
        return Next::Again;
    }
    let quick = cx.quickly();
    let cx = if QUICK { &quick } else { cx };
    match step::<true>(cx, (op, words), facts, rule) {
        Ok(false) => Next::Done,
        Ok(true) => Next::Defined,
        Err(Stop) if QUICK => Next::Again,
        Err(Stop) => Next::Stop,
    }
}

/// Checks and records one instruction that fits the current place. `words` follow the opcode's.
/// Returns whether its result needs `dispatch::defined`.
#[inline(always)]
pub(crate) fn step<'a, const IS_KNOWN: bool>(
    cx: &Context<'a>,
    (op, words): (Op, &'a [u32]),
    Facts { plan, entry, signature }: Facts,
    rule: impl FnOnce(&Context<'a>, &Inst<'a>) -> Check,
) -> Check<bool> {
    layout::enter(cx, plan);
    gates::opcode(cx, op, entry)?;
    let mut inst = Inst { op, offset: cx.at.get(), result: 0, ty: cx.ids.no_type, operands: words };
    let ty = operands::decode::<IS_KNOWN>(cx, &mut inst, plan, entry)?;
    // A quick rule may yet give up, so its result is recorded last.
    let (has_result, is_quick) = (plan.traits.has(Traits::HAS_RESULT), IS_KNOWN && cx.is_quick());
    let is_unusual = has_result && !is_quick && definitions::define(cx, &mut inst, plan, ty)?;
    if let Some(row) = signature {
        signature::interpret(cx, &inst, row)?;
    }
    rule(cx, &inst)?;
    Ok(is_unusual || has_result && is_quick && definitions::define(cx, &mut inst, plan, ty)?)
}

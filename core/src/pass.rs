//! The one pass. Every instruction takes the same steps; for common opcodes the compiler specializes them.

use crate::arena::Check;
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
        dispatch::instruction(cx, Op(head as u16), words)?;
        offset = end;
    }
    layout::end(cx)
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

/// Checks and records one instruction. `words` follow the opcode's.
#[inline(always)]
pub(crate) fn step<'a>(
    cx: &Context<'a>,
    (op, words): (Op, &'a [u32]),
    Facts { plan, entry, signature }: Facts,
    rule: impl FnOnce(&Context<'a>, &Inst<'a>) -> Check,
) -> Check {
    layout::place(cx, op, plan)?;
    if let Some(gate) = entry.gate() {
        gates::opcode(cx, op, gate)?;
    }
    let mut inst = Inst { op, offset: cx.at.get(), result: 0, ty: cx.ids.no_type, operands: words };
    let ty = operands::decode(cx, &mut inst, plan, entry)?;
    let is_unusual = plan.traits.has(Traits::HAS_RESULT) && definitions::define(cx, &mut inst, plan, ty)?;
    if let Some(row) = signature {
        signature::interpret(cx, &inst, row)?;
    }
    rule(cx, &inst)?;
    if is_unusual { dispatch::defined(cx, &inst) } else { Ok(()) }
}

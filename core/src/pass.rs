//! The one pass. Every instruction takes the same steps; for common opcodes the compiler specializes them.

use crate::arena::{Check, Stop};
use crate::decode::{self, HEADER_WORDS, Place, Plan, Traits};
use crate::grammar::{Entry, Op};
use crate::rules::signature::{self, Signature};
use crate::rules::{definitions, dispatch, gates, layout, operands, types, uses};
use crate::tables::{Context, Flags, Inst, Type};

#[inline(never)]
pub(crate) fn run<'a>(cx: &Context<'a>) -> Check {
    let mut offset = HEADER_WORDS;
    if !cfg!(feature = "fast") || !cx.is_ordinary() {
        return rest(cx, offset);
    }
    // The first sections come in a fixed order, so they need no jump through a table, which is hard to predict.
    macro_rules! expect {
        ($($($op:ident)|+),*) => {$(
            while let Some(&head) = cx.words.get(offset) {
                offset = match Op(head as u16) {
                    $(Op::$op => instruction(cx, offset, head, #[inline(always)] |words| dispatch::first::$op(cx, Op::$op, words))?,)+
                    _ => break,
                };
            }
        )*};
    }
    expect!(
        Capability,
        Extension,
        ExtInstImport,
        MemoryModel,
        EntryPoint,
        ExecutionMode,
        Source | SourceExtension | String,
        Name | MemberName,
        Decorate | MemberDecorate
    );
    rest(cx, offset)
}

#[inline(never)]
fn rest(cx: &Context, mut offset: usize) -> Check {
    let handlers = dispatch::first_attempts(cx);
    while let Some(&head) = cx.words.get(offset) {
        offset = instruction(cx, offset, head, |words| dispatch::run_from(handlers, cx, Op(head as u16), words))?;
    }
    layout::end(cx)
}

/// Returns the offset of the next one.
#[inline(always)]
fn instruction<'a>(
    cx: &Context<'a>,
    offset: usize,
    head: u32,
    attempt: impl FnOnce(&'a [u32]) -> Next,
) -> Check<usize> {
    cx.at.set(offset as u32);
    let end = offset + (head >> 16) as usize;
    let Some(words) = cx.words.get(offset + 1..end) else { return Err(word_count(cx)) };
    let next = attempt(words);
    if next != Next::Done {
        follow_up(cx, next)?;
    }
    Ok(end)
}

#[cold]
#[inline(never)]
fn word_count(cx: &Context) -> Stop {
    let rest = decode::from(cx.words, cx.at.get() as usize);
    let [head] = decode::first(rest);
    cx.fail(&operands::WordCountFits, [head >> 16, rest.len() as u32])
}

/// What is left to do after an opcode's own copy of the pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Done,
    Stop,
    /// The first copy has given up.
    Careful,
    /// No copy will do.
    Generic,
}

impl From<Check> for Next {
    #[inline(always)]
    fn from(check: Check) -> Self {
        if check.is_ok() { Self::Done } else { Self::Stop }
    }
}

#[cold]
#[inline(never)]
fn follow_up(cx: &Context, mut next: Next) -> Check {
    let offset = cx.at.get() as usize;
    let head = *cx.words.get(offset).ok_or(Stop)?;
    let (op, words) = (Op(head as u16), cx.words.get(offset + 1..offset + (head >> 16) as usize).ok_or(Stop)?);
    if next == Next::Careful {
        next = dispatch::careful(cx, op, words);
    }
    match next {
        Next::Done => Ok(()),
        Next::Stop => Err(Stop),
        Next::Careful | Next::Generic => dispatch::any_instruction(cx, op, words),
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
        Some(Self { plan: Plan::at(slot), entry, signature: signature::at(op, slot) })
    }
}

/// What a copy of the pass leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Every call. See `Context::quickly`.
    Quick,
    /// The look-up of sparse ids.
    Dense,
    /// Nothing.
    Careful,
}

/// [`step`], for an opcode that is known at compile time.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn specialized<'a>(
    cx: &Context<'a>,
    style: Style,
    (op, words): (Op, &'a [u32]),
    facts: Facts,
    rule: impl FnOnce(&Context<'a>, &Inst<'a>) -> Check,
) -> Next {
    let (plan, is_quick) = (facts.plan, style == Style::Quick);
    let quick = cx.quickly();
    let (stop, own) = if is_quick { (Next::Careful, &quick) } else { (Next::Stop, cx) };
    if seldom!(!cx.is_in(plan.places)) {
        if !plan.places.has(Place::MODULE) {
            return Next::Generic;
        } else if layout::advance(own, op, plan.places).is_err() {
            return stop;
        }
    }
    if plan.traits.has(Traits::SPEC_CONSTANT) && cx.specializer().is_some() {
        return Next::Generic;
    }
    // This tells the compiler what it can leave out.
    if style == Style::Dense && seldom!(!cx.is_ordinary()) {
        return Next::Careful;
    } else if style == Style::Careful && cx.is_quick() {
        return Next::Generic;
    }
    let Ok((inst, is_unusual)) = step::<true>(own, (op, words), facts, rule) else { return stop };
    if seldom!(plan.traits.has(Traits::UNIQUE) && types::unique(cx, &inst).is_err()) {
        return Next::Stop;
    }
    let untracked = if is_quick && plan.is_tracked_late() { plan.ids_of(inst.operands) } else { &[] };
    if is_unusual {
        let is_often_decorated = !is_quick
            && plan.places.has(Place::GLOBALS)
            && among!(op, Variable | TypeStruct | TypeArray | TypeRuntimeArray);
        if is_often_decorated {
            return dispatch::defined(cx, &inst).into();
        }
        core::hint::cold_path();
        return dispatch::defined_value(cx, untracked, inst.result).into();
    }
    if is_quick && plan.is_tracked_late() {
        each_id!(true, plan, inst.operands, |index, id| {
            if seldom!(quick.is(id, Flags::WATCHED)) || uses::is_distant(&quick, quick.def(id)) {
                return uses::track(cx, decode::from(untracked, index)).into();
            }
        });
    }
    Next::Done
}

/// Checks and records one instruction that fits the current place. `words` follow the opcode's.
/// Also returns whether its result needs `dispatch::defined`.
#[inline(always)]
pub(crate) fn step<'a, const IS_KNOWN: bool>(
    cx: &Context<'a>,
    (op, words): (Op, &'a [u32]),
    Facts { plan, entry, signature }: Facts,
    rule: impl FnOnce(&Context<'a>, &Inst<'a>) -> Check,
) -> Check<(Inst<'a>, bool)> {
    gates::opcode(cx, op, entry)?;
    let mut inst = Inst { op, offset: cx.at.get(), result: 0, ty: &Type::NONE, operands: words };
    layout::enter(cx, plan);
    let mut ty = operands::decode::<IS_KNOWN>(cx, &mut inst, plan, entry)?;
    let (has_result, is_quick) = (plan.traits.has(Traits::HAS_RESULT), IS_KNOWN && cx.is_quick());
    let is_early = has_result && (!is_quick || plan.traits.has(Traits::DECLARES_TYPE));
    let claim = if is_early { Some(definitions::claim(cx, inst.result, is_quick)?) } else { None };
    if plan.traits.has(Traits::DECLARES_TYPE) {
        ty = cx.arena.put(cx.describe_type(&inst)?)?;
        inst.ty = cx.arena.get(ty);
    }
    // A quick rule may yet give up, so its result is recorded last.
    let is_unusual = matches!(claim, Some(claim) if !is_quick && definitions::define(cx, &inst, plan, claim, ty));
    if let Some(row) = signature {
        signature::interpret(cx, &inst, row)?;
    }
    rule(cx, &inst)?;
    if has_result && is_quick {
        let claim = if let Some(claim) = claim { claim } else { definitions::claim(cx, inst.result, false)? };
        return Ok((inst, definitions::define(cx, &inst, plan, claim, ty)));
    }
    Ok((inst, is_unusual))
}

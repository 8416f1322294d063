//! The one pass. Every instruction takes the same steps; for common opcodes the compiler specializes them.

use crate::arena::{Check, Stop, unlikely_none};
use crate::decode::{self, HEADER_WORDS, Place, Plan, Traits};
use crate::grammar::{Entry, Op};
use crate::rules::signature::{self, Signature};
use crate::rules::{definitions, dispatch, gates, layout, operands, types, uses};
use crate::tables::{Context, Inst, Scratch, Type};

#[inline(never)]
pub(crate) fn run(cx: &Context) -> Check {
    let mut offset = HEADER_WORDS;
    if cfg!(feature = "fast") && cx.is_ordinary() {
        all_but_last(cx, first_sections(cx)? as u32)?;
        offset = cx.at.get() as usize;
    }
    while let Some(&head) = cx.words().get(offset) {
        let Some((words, end)) = instruction(cx, cx.words(), offset, head) else { return Err(word_count(cx)) };
        finish(cx, dispatch::handler(dispatch::first_attempts(cx), Op(head as u16))(cx.arena, words))?;
        offset = end;
    }
    layout::end(cx)
}

/// The first sections come in a fixed order, so they need no jump through a table, which is hard to predict.
/// Returns the offset that this has got to.
#[inline(always)]
fn first_sections(cx: &Context) -> Check<usize> {
    let (module, mut offset) = (cx.words(), HEADER_WORDS);
    macro_rules! expect {
        ($($($op:ident)|+ $(in $place:ident)?),*) => {$(
            let enter = || { $(cx.place.set(Place::$place))? };
            while let Some(&head) = module.get(offset) {
                offset = match Op(head as u16) {
                    $(Op::$op => {
                        let Some((words, end)) = instruction(cx, module, offset, head) else { return Ok(offset) };
                        enter();
                        finish(cx, dispatch::first::$op(cx.arena, words))?;
                        end
                    })+
                    _ => break,
                };
            }
        )*};
    }
    expect!(Capability in CAPABILITIES, Extension in EXTENSIONS, ExtInstImport, MemoryModel);
    // From here to the globals, no section leaves anything to settle.
    if !seldom!(!cx.is_in(Place::MEMORY_MODEL)) {
        expect!(
            EntryPoint in ENTRY_POINTS,
            ExecutionMode in MODES,
            Source | SourceExtension | String in SOURCES,
            Name | MemberName in NAMES,
            ModuleProcessed in PROCESSES,
            Decorate | MemberDecorate in ANNOTATIONS
        );
    }
    Ok(offset)
}

/// Looks one instruction ahead, so that the processor finds out sooner when it has mispredicted a call.
/// Stops with `cx.at` at the instruction that it has got to.
#[inline(never)]
fn all_but_last(cx: &Context, mut offset: u32) -> Check {
    let (module, cx) = (cx.words(), &Context::ordinary(cx.arena));
    let handler_of = |head: u32| dispatch::handler(&dispatch::first::TABLE, Op(head as u16));
    cx.at.set(offset);
    let Some(mut handler) = module.get(offset as usize).copied().map(handler_of) else { return Ok(()) };
    while let Some(&head) = module.get(offset as usize)
        && let Some((words, end)) = instruction(cx, module, offset as usize, head)
        && let Some(next) = module.get(end).copied().map(handler_of)
    {
        finish(cx, handler(cx.arena, words))?;
        (offset, handler) = (end as u32, next);
    }
    Ok(())
}

/// Starts on the instruction with this head, if its word count fits. Returns its words, and the offset of the next one.
/// A count of zero is left to [`follow_up`], as no copy of the pass takes it.
#[inline(always)]
fn instruction<'a>(cx: &Context, module: &'a [u32], offset: usize, head: u32) -> Option<(&'a [u32], usize)> {
    cx.at.set(offset as u32);
    // An offset of 32 bits shows the compiler that the sum cannot wrap.
    let start = offset as u32 as usize;
    let end = start + (head >> 16) as usize;
    Some((unlikely_none(module.get(start..end))?, end))
}

#[inline(always)]
fn finish(cx: &Context, next: Next) -> Check {
    if next == Next::Done { Ok(()) } else { follow_up(cx.arena, next) }
}

#[cold]
#[inline(never)]
fn word_count(cx: &Context) -> Stop {
    let rest = decode::from(cx.words(), cx.at.get() as usize);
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
fn follow_up(scratch: Scratch, mut next: Next) -> Check {
    let cx = &Context::of(scratch);
    if next == Next::Stop {
        return Err(Stop);
    }
    let all @ &[head, ref words @ ..] = cx.words_at(cx.at.get()) else { return Err(word_count(cx)) };
    let op = Op(head as u16);
    if next == Next::Careful {
        next = dispatch::careful(cx, op, all);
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
    scratch: Scratch<'a>,
    style: Style,
    (op, words): (Op, &'a [u32]),
    facts: Facts,
    rule: impl FnOnce(&Context<'a>, &Inst<'a>) -> Check,
) -> Next {
    let (plan, is_quick) = (facts.plan, style == Style::Quick);
    let cx = &match style {
        Style::Quick => Context::ordinary(scratch).quickly(),
        Style::Dense => Context::ordinary(scratch),
        Style::Careful => Context::of(scratch),
    };
    let stop = if is_quick { Next::Careful } else { Next::Stop };
    if seldom!(!cx.is_in(plan.places)) {
        if !plan.places.has(Place::MODULE) {
            return Next::Generic;
        } else if layout::advance(cx, op, plan.places).is_err() {
            return stop;
        }
    }
    if plan.traits.has(Traits::SPEC_CONSTANT) && cx.specializer().is_some() {
        return Next::Generic;
    }
    let Ok((inst, is_unusual, nearest)) = step::<true>(cx, (op, words), facts, rule) else { return stop };
    if seldom!(plan.traits.has(Traits::UNIQUE) && types::unique(cx, &inst).is_err()) {
        return Next::Stop;
    }
    let is_tracked = is_quick && plan.is_tracked_late();
    let untracked = if is_tracked { plan.ids_of(inst.operands) } else { &[] };
    if is_unusual {
        let is_often_decorated = !is_quick
            && plan.places.has(Place::GLOBALS)
            && among!(op, Variable | TypeStruct | TypeArray | TypeRuntimeArray);
        if is_often_decorated {
            return dispatch::defined(cx, &inst).into();
        }
        core::hint::cold_path();
        let Some(result) = words.get(usize::from(plan.traits.has(Traits::HAS_TYPE))) else { return Next::Stop };
        return dispatch::defined_value(scratch, untracked, result).into();
    }
    if seldom!(is_tracked && nearest.may_be_distant(cx)) {
        return uses::track(scratch, untracked).into();
    }
    Next::Done
}

/// Checks and records one instruction that fits the current place. `words` follow the opcode's.
/// Also returns whether its result needs `dispatch::defined`, and what a quick copy has left to `uses::track`.
#[inline(always)]
pub(crate) fn step<'a, const IS_KNOWN: bool>(
    cx: &Context<'a>,
    (op, words): (Op, &'a [u32]),
    Facts { plan, entry, signature }: Facts,
    rule: impl FnOnce(&Context<'a>, &Inst<'a>) -> Check,
) -> Check<(Inst<'a>, bool, uses::Nearest)> {
    gates::opcode(cx, op, entry)?;
    let mut inst = Inst { op, offset: cx.at.get(), result: 0, ty: &Type::NONE, operands: words };
    layout::enter(cx, plan);
    let (mut ty, nearest) = operands::decode::<IS_KNOWN>(cx, &mut inst, plan, entry)?;
    let (has_result, is_quick) = (plan.traits.has(Traits::HAS_RESULT), IS_KNOWN && cx.is_quick());
    let is_type = plan.traits.has(Traits::DECLARES_TYPE);
    // The rules of parameters and labels change the state, so nothing may give up after them.
    let is_early = has_result && (!is_quick || is_type || plan.places.has(Place::PARAMETERS));
    let claim = if is_early { Some(definitions::claim(cx, inst.result, is_quick && is_type)?) } else { None };
    if is_type {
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
        return Ok((inst, definitions::define(cx, &inst, plan, claim, ty), nearest));
    }
    Ok((inst, is_unusual, nearest))
}

//! An instruction's operands against the grammar: how many, of what kind, and what its ids may name.

use super::prelude::*;
use super::uses::Nearest;
use super::{definitions, extended, gates, pointers, uses};
use crate::arena::{Handle, Stop};
use crate::decode::{Plan, Tail};
use crate::tables::Def;

rules! {
    WordCountFits: "the instruction claims {n} words, which is none or more than the {n} that are left";
    OpcodeKnown: "opcode {n} is not in this version of the grammar";
    OperandsComplete: "{Op} lacks an operand";
    PairIsComplete stricter("the instruction's description"): "{Op} ends with half of a pair of ids";
    NoExtraOperands: "{Op} has more words than its operands take";
    EnumerantKnown: "{operand} is not in this version of the grammar";
    StringTerminated: "a string of {Op} has no terminating zero";
    StringPadded stricter("SPIR-V 2.2.1"): "a string of {Op} must have only zeros after its end";
    ResultTypeIsType: "result type {id} is not a type declared before this instruction";
    DefinedBeforeUse: "{id} is not defined before this use";
    OperandIsNotType: "{id} is a type, and {Op} needs a value";
    OperandHasType: "{id} has no type, and {Op} needs a value";
    OperandIsNotName stricter("SPIR-V 2.2.1"): "{id} is a string or an import, and {Op} needs a value";
    NonSemanticStaysApart: "{id} is non-semantic, so {Op} cannot use it";
}

/// Splits off the result type and the result, and checks the operands. Returns the result type, and
/// what a quick copy has left to `uses::track`.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn decode<'a, const IS_KNOWN: bool>(
    cx: &Context<'a>,
    inst: &mut Inst<'a>,
    plan: &Plan,
    entry: &Entry,
) -> Check<(Handle<'a, Type<'a>>, Nearest)> {
    let words = inst.operands;
    let Some(tail) = words.get(plan.head()..).filter(|tail| plan.tail != Tail::Nothing || tail.is_empty()) else {
        fail!(cx, *if words.len() < plan.head() { &OperandsComplete } else { &NoExtraOperands }, inst.op);
    };
    let mut ty = cx.arena.lead();
    if let (true, [result_type, result, operands @ ..]) = (plan.traits.has(Traits::HAS_TYPE), words) {
        let def = definition(cx, *result_type)?;
        (ty, inst.ty, inst.result, inst.operands) = (def.ty, cx.arena.get(def.ty), *result, operands);
        if def.flags.has(Flags::NO_TYPE | Flags::UNDEFINED | Flags::WATCHED) {
            rare!(cx, unusual_result_type(cx, inst.op, *result_type)?);
        }
    } else if let (true, [result, operands @ ..]) = (plan.traits.has(Traits::HAS_RESULT), words) {
        (inst.result, inst.operands) = (*result, operands);
    }

    let mut nearest = Nearest::NONE;
    each_id!(IS_KNOWN, plan, inst.operands, |index, operand| {
        if IS_KNOWN && cx.is_quick() && plan.is_tracked_late() {
            let def = definition(cx, operand)?;
            if seldom!(def.flags.has(unfit(plan.traits) | Flags::WATCHED)) {
                cx.leave_quick()?;
            }
            nearest = nearest.with(cx, def);
        } else {
            id(cx, inst, plan.traits, index, operand)?;
        }
    });
    match plan.tail {
        Tail::Nothing | Tail::Literals | Tail::Own | Tail::Ids => {}
        Tail::Optional if tail.is_empty() => {}
        Tail::Optional | Tail::Listed => {
            let expected = entry.operands().get(plan.head()..).unwrap_or_default();
            if IS_KNOWN && expected.len() <= 8 {
                short_list(cx, inst, plan.traits, expected, tail)?;
            } else {
                cx.leave_quick()?;
                list(cx, inst, plan.traits, expected, tail)?;
            }
        }
    }
    Ok((ty, nearest))
}

#[cfg_attr(feature = "fast", inline(always))]
fn definition<'a>(cx: &Context<'a>, id: Id) -> Check<Def<'a>> {
    let Some(def) = cx.within_bound(id) else { fail!(cx, definitions::IdWithinBound, id, cx.bound) };
    Ok(def)
}

/// The flags of what an instruction with these traits cannot take as it is.
#[cfg_attr(feature = "fast", inline(always))]
fn unfit(traits: Traits) -> Flags {
    Flags::UNDEFINED
        | Flags::LOGICAL_POINTER.when(!traits.has(Traits::TAKES_POINTERS))
        | Flags::TYPE.when(!traits.has(Traits::TAKES_TYPES))
        | Flags::UNTYPED.when(!traits.has(Traits::TAKES_UNTYPED))
        | Flags::NON_SEMANTIC.when(!traits.has(Traits::NON_SEMANTIC))
}

#[cold]
fn unusual_result_type(cx: &Context, user: Op, ty: Id) -> Check {
    require!(cx, cx.def(ty).flags & (Flags::TYPE | Flags::UNDEFINED) == Flags::TYPE, ResultTypeIsType, ty);
    // A semantic set checks its own result types.
    let traits = Traits::NON_SEMANTIC.when(among!(user, ExtInst | ExtInstWithForwardRefsKHR));
    uses::watched_type(cx, user, traits, cx.ty(ty))
}

/// Checks the id at `index` of the operands. `traits` say what else than a value it may be.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn id(cx: &Context, inst: &Inst, traits: Traits, index: usize, id: Id) -> Check {
    let def = definition(cx, id)?;
    // A rule that decodes its own operands does so after the result is recorded.
    if traits.has(Traits::DECODES_ITSELF) && id == inst.result {
        return rare!(cx, names_itself(cx, &{ *inst }, index));
    }
    // The types that have a quick copy are made of types alone.
    if traits.has(Traits::DECLARES_TYPE) && cx.is_quick() {
        return if def.flags.has(unfit(traits) | Flags::WATCHED | Flags::NO_TYPE) { cx.leave_quick() } else { Ok(()) };
    }
    // A function's type is watched so that nothing else uses it.
    if seldom!(def.flags.has(unfit(traits) | Flags::WATCHED))
        && !(inst.op == Op::Function && def.op == Op::TypeFunction)
    {
        rare!(cx, unusual_id(cx, &{ *inst }, traits, index, id)?);
    }
    // Types and constants stand before all functions.
    if !traits.has(Traits::DECLARES_TYPE | Traits::CONSTANT) && uses::is_distant(cx, def) {
        rare!(cx, uses::distant(cx, id)?);
    }
    Ok(())
}

#[cold]
fn names_itself(cx: &Context, inst: &Inst, index: usize) -> Check {
    require!(
        cx,
        inst.op.may_refer_forward(index) || extended::may_refer_forward(cx, inst, index),
        DefinedBeforeUse,
        inst.result
    );
    Ok(())
}

/// Checks every operand from `start` on as an id.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn ids(cx: &Context, inst: &Inst, traits: Traits, start: usize) -> Check {
    for (index, &operand) in (start..).zip(inst.from(start)) {
        id(cx, inst, traits, index, operand)?;
    }
    Ok(())
}

/// The part of [`id`] for one that is undefined, watched or no plain value.
#[inline(never)]
pub(crate) fn unusual_id(cx: &Context, inst: &Inst, traits: Traits, index: usize, id: Id) -> Check {
    let def = cx.def(id);
    let flags = def.flags;
    if flags.has(Flags::UNDEFINED) {
        let is_forward_pointer = flags.has(Flags::TYPE) && traits.has(Traits::DECLARES_TYPE);
        let may_wait =
            is_forward_pointer || inst.op.may_refer_forward(index) || extended::may_refer_forward(cx, inst, index);
        require!(cx, may_wait, DefinedBeforeUse, id);
        uses::forward(cx, inst, id)?;
        return definitions::mention(cx, id, Flags::NONE).map(drop);
    }
    if flags.has(Flags::TYPE | Flags::UNTYPED | Flags::NON_SEMANTIC) {
        require!(cx, !flags.has(Flags::TYPE) || traits.has(Traits::TAKES_TYPES), OperandIsNotType, id, inst.op);
        require!(
            cx,
            !flags.has(Flags::NON_SEMANTIC) || traits.has(Traits::NON_SEMANTIC),
            NonSemanticStaysApart,
            id,
            inst.op
        );
        if flags.has(Flags::UNTYPED) && !traits.has(Traits::TAKES_UNTYPED) {
            let is_no_value = among!(def.op, Label | DecorationGroup | AliasDomainDeclINTEL | AsmTargetINTEL)
                || among!(def.op, ConstantStringAMDX | SpecConstantStringAMDX);
            require!(cx, !is_no_value, OperandHasType, id, inst.op);
            require!(cx, !among!(def.op, String | ExtInstImport), OperandIsNotName, id, inst.op);
        }
    }
    if flags.has(Flags::LOGICAL_POINTER) && !traits.has(Traits::TAKES_POINTERS) {
        pointers::taken(cx, inst, id)?;
    }
    if flags.has(Flags::WATCHED) { uses::watched(cx, inst, traits, index, id) } else { Ok(()) }
}

/// Checks that the instruction has exactly `count` operand words.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn exactly(cx: &Context, inst: &Inst, count: usize) -> Check {
    if inst.operands.len() != count {
        fail!(cx, *if inst.operands.len() < count { &OperandsComplete } else { &NoExtraOperands }, inst.op);
    }
    Ok(())
}

/// Checks that the operands from `start` on are one string, in an instruction that has no result.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn final_string(cx: &Context, inst: &Inst, start: usize) -> Check {
    let bytes = Text::bytes_at(cx.words(), inst.offset as usize + 1 + start);
    if bytes.is_some_and(|bytes| Text(inst.from(start)).has_len(bytes)) {
        return Ok(());
    }
    core::hint::cold_path();
    require!(cx, any_string(cx, inst.op, inst.from(start))?.is_empty(), NoExtraOperands, inst.op);
    Ok(())
}

/// Checks the string at the start of these words of the module, and returns what follows it.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn string<'w>(cx: &Context, op: Op, words: &'w [u32]) -> Check<&'w [u32]> {
    let offset = words.first().and_then(|first| cx.words().element_offset(first));
    if let Some(bytes) = offset.and_then(|offset| Text::bytes_at(cx.words(), offset))
        && let Some((text, rest)) = words.split_at_checked(bytes / 4 + 1)
        && Text(text).has_len(bytes)
    {
        return Ok(rest);
    }
    any_string(cx, op, words)
}

#[cfg_attr(feature = "fast", inline(always))]
fn any_string<'w>(cx: &Context, op: Op, words: &'w [u32]) -> Check<&'w [u32]> {
    let Some((text, rest)) = Text::split(words) else { fail!(cx, StringTerminated, op) };
    require!(cx, text.is_padded(), StringPadded, op);
    Ok(rest)
}

/// Checks that an enumerant exists and is enabled.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn enumerant(cx: &Context, kind: Kind, value: u32) -> Check<&'static Entry> {
    match kind.dense_slot(value) {
        Some(entry) if kind == Kind::StorageClass && cx.is_quick() => {
            let is_plain = StorageClass(value).is_in(cx.module.plain_storage.get());
            if is_plain { Ok(entry) } else { Err(Stop::unlikely()) }
        }
        Some(entry) if gates::is_open(cx, entry) => Ok(entry),
        _ => rare!(cx, unusual_enumerant(cx, kind, value)),
    }
}

#[inline(never)]
fn unusual_enumerant(cx: &Context, kind: Kind, value: u32) -> Check<&'static Entry> {
    let Some(entry) = kind.entry(value) else { fail!(cx, EnumerantKnown, kind.0, value) };
    gates::enumerant(cx, kind, entry)?;
    Ok(entry)
}

/// Checks the last `words` of the instruction against an operand list of the grammar.
#[inline(never)]
pub(crate) fn list(cx: &Context, inst: &Inst, traits: Traits, expected: &[Operand], words: &[u32]) -> Check {
    inline_list(cx, inst, traits, expected, words)
}

/// [`list`], for a frequent caller whose traits are known at compile time.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn inline_list(cx: &Context, inst: &Inst, traits: Traits, expected: &[Operand], words: &[u32]) -> Check {
    let mut reader = Reader { cx, inst, traits, words };
    for &operand in expected {
        match (operand.kind, operand.quantity) {
            (Kind::IdRef, Quantity::One) => reader.one::<true>(Kind::IdRef)?,
            (Kind::LiteralInteger, Quantity::One) => reader.one::<true>(Kind::LiteralInteger)?,
            (Kind::LiteralString, Quantity::One) => reader.one::<true>(Kind::LiteralString)?,
            (kind, Quantity::One) if kind.category() == Category::ValueEnum => reader.one::<true>(kind)?,
            (_, Quantity::Optional | Quantity::Any) if reader.words.is_empty() => {}
            _ => reader.words = any_operand(cx, inst, traits, operand, reader.words)?,
        }
    }
    reader.finish()
}

/// Reads one place of an operand list, and returns the words after it.
#[inline(never)]
fn any_operand<'w>(cx: &Context, inst: &Inst, traits: Traits, operand: Operand, words: &'w [u32]) -> Check<&'w [u32]> {
    let mut reader = Reader { cx, inst, traits, words };
    reader.read::<true>(operand)?;
    Ok(reader.words)
}

/// [`list`], spelt out for up to eight operands that are known at compile time.
#[cfg_attr(feature = "fast", inline(always))]
fn short_list(cx: &Context, inst: &Inst, traits: Traits, expected: &[Operand], words: &[u32]) -> Check {
    let mut reader = Reader { cx, inst, traits, words };
    macro_rules! read {
        ($($index:literal)*) => { $(if let Some(&operand) = expected.get($index) { reader.read::<true>(operand)?; })* };
    }
    read!(0 1 2 3 4 5 6 7);
    reader.finish()
}

/// Reads an enumerant's parameters, and returns the words after them. No parameter has parameters of its own.
#[inline(never)]
fn parameters<'w>(cx: &Context, inst: &Inst, traits: Traits, entry: &Entry, words: &'w [u32]) -> Check<&'w [u32]> {
    let mut reader = Reader { cx, inst, traits, words };
    for &operand in entry.operands() {
        match (operand.kind, operand.quantity) {
            (Kind::IdRef, Quantity::One) => reader.one::<false>(Kind::IdRef)?,
            _ => reader.read::<false>(operand)?,
        }
    }
    Ok(reader.words)
}

/// Checks each flag of a mask and reads its parameters, and returns the words after them.
#[inline(never)]
fn flags<'w, const OUTER: bool>(
    cx: &Context,
    inst: &Inst,
    traits: Traits,
    (kind, mut mask): (Kind, u32),
    words: &'w [u32],
) -> Check<&'w [u32]> {
    let mut reader = Reader { cx, inst, traits, words };
    while mask != 0 {
        reader.enumerant::<OUTER>(kind, mask.isolate_lowest_one())?;
        mask &= mask - 1;
    }
    Ok(reader.words)
}

struct Reader<'r, 'a, 'i, 'w> {
    cx: &'r Context<'a>,
    inst: &'r Inst<'i>,
    traits: Traits,
    words: &'w [u32],
}

impl Reader<'_, '_, '_, '_> {
    #[cfg_attr(feature = "fast", inline(always))]
    fn finish(self) -> Check {
        require!(self.cx, self.words.is_empty(), NoExtraOperands, self.inst.op);
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn word(&mut self) -> Check<u32> {
        let Some(&word) = self.words.split_off_first() else { fail!(self.cx, OperandsComplete, self.inst.op) };
        Ok(word)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn read<const OUTER: bool>(&mut self, Operand { kind, quantity }: Operand) -> Check {
        while quantity == Quantity::One || !self.words.is_empty() {
            self.one::<OUTER>(kind)?;
            if quantity != Quantity::Any {
                break;
            }
        }
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn enumerant<const OUTER: bool>(&mut self, kind: Kind, value: u32) -> Check {
        let (cx, entry) = (self.cx, enumerant(self.cx, kind, value)?);
        match entry.plain_parameters() {
            _ if !kind.has_parameters() => {}
            Some(count) => {
                let Some(rest) = self.words.get(count..) else { fail!(cx, OperandsComplete, self.inst.op) };
                self.words = rest;
            }
            None if OUTER => self.words = rare!(cx, parameters(cx, &{ *self.inst }, self.traits, entry, self.words)?),
            None => {}
        }
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn one<const OUTER: bool>(&mut self, kind: Kind) -> Check {
        let cx = self.cx;
        if kind.category() == Category::ValueEnum {
            let value = self.word()?;
            return self.enumerant::<OUTER>(kind, value);
        }
        if kind.category() == Category::BitEnum {
            let mask = self.word()?;
            if seldom!(mask != 0) {
                cx.leave_quick()?;
                self.words = flags::<OUTER>(cx, &{ *self.inst }, self.traits, (kind, mask), self.words)?;
            }
            return Ok(());
        }
        if kind == Kind::LiteralString {
            self.words = string(cx, self.inst.op, self.words)?;
            return Ok(());
        }
        let ids = match kind {
            Kind::PairIdRefIdRef => {
                require!(cx, self.words.len() != 1, PairIsComplete, self.inst.op);
                self.words.len().clamp(1, 2)
            }
            _ => usize::from(kind.category() == Category::Id || kind == Kind::PairIdRefLiteralInteger),
        };
        for _ in 0..ids {
            let index = self.inst.operands.len() - self.words.len();
            id(cx, self.inst, self.traits, index, self.word()?)?;
        }
        if ids == 0 || kind == Kind::PairIdRefLiteralInteger { self.word().map(drop) } else { Ok(()) }
    }
}

#[test]
fn no_parameter_has_parameters() {
    let kinds = (0..=u8::MAX).map(Kind).filter(|kind| kind.category() != Category::Instructions);
    for parameter in kinds.flat_map(Kind::entries).flat_map(Entry::operands) {
        assert!(parameter.kind.entries().all(|entry| entry.operands().is_empty()), "{}", parameter.kind.name());
    }
}

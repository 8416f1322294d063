//! Works out OpSpecConstantOp. Composites are never expanded, so their size costs nothing.

use super::specialize::Values;
use crate::rules::prelude::*;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// Only the driver's compiler knows it, as with the length of a cooperative matrix.
    Unknown,
    /// SPIR-V leaves it undefined, as with a division by zero.
    Undefined,
    /// A scalar, with zeros above its width, or a composite that is full of it.
    Bits(u64),
    /// The composite that this constant instruction spells out.
    Composite(Id),
    /// The array of this OpSpecConstantDataKHR, as the caller gives it.
    Bytes(Id, &'a &'a [u8]),
    Vector(&'a [Value<'a>]),
    Patched(&'a Patch<'a>),
}

/// A composite with one part replaced.
pub(super) struct Patch<'a> {
    base: Value<'a>,
    index: u32,
    part: Value<'a>,
}

/// Longer vectors are charged for, as an instruction's length does not bound them.
const SHORT_VECTOR: u32 = 16;

fn truncated(bits: u64, width: u32) -> u64 {
    bits & u64::MAX >> (64 - width.clamp(1, 64))
}

pub(super) fn signed(bits: u64, width: u32) -> i64 {
    let spare = 64 - width.clamp(1, 64);
    (bits << spare) as i64 >> spare
}

/// A number in the host's byte order.
pub(super) fn from_bytes(bytes: &[u8]) -> u64 {
    let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    if cfg!(target_endian = "big") { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
}

/// The value that an instruction spells out. For a specialization constant, that is its default.
pub(super) fn literal<'a>(cx: &Context, inst: &Inst) -> Value<'a> {
    let [low, high] = inst.args().map(u64::from);
    match inst.op {
        Op::Constant | Op::SpecConstant if inst.ty.width <= 64 => {
            Value::Bits(truncated(low | high << 32, inst.ty.width))
        }
        Op::ConstantTrue | Op::SpecConstantTrue => Value::Bits(1),
        Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => Value::Bits(0),
        Op::ConstantSizeOfEXT => cx.integer(inst.result).map_or(Value::Unknown, Value::Bits),
        Op::ConstantComposite | Op::ConstantCompositeReplicateEXT | Op::ConstantDataKHR | Op::SpecConstantDataKHR => {
            Value::Composite(inst.result)
        }
        Op::Undef | Op::PoisonKHR => Value::Undefined,
        _ => Value::Unknown,
    }
}

impl<'a> Values<'a> {
    /// A component, an element or a member.
    pub fn part(&self, cx: &Context<'a>, mut whole: Value<'a>, index: u32) -> Value<'a> {
        while let Value::Patched(patch) = whole {
            if patch.index == index {
                return patch.part;
            }
            whole = if cx.spend(1).is_ok() { patch.base } else { Value::Unknown };
        }
        let found = match whole {
            Value::Vector(components) => components.get(index as usize).copied(),
            Value::Bytes(id, bytes) => {
                let size = cx.type_of(id).width as usize / 8;
                let rest = bytes.get((index as usize).saturating_mul(size)..);
                rest.and_then(|rest| rest.get(..size)).map(|element| Value::Bits(from_bytes(element)))
            }
            Value::Composite(id) => {
                let inst = cx.definition(id);
                if among!(inst.op, ConstantDataKHR | SpecConstantDataKHR) {
                    let bit = u64::from(index) * u64::from(inst.ty.width);
                    let [low, high] = inst.skip((bit / 32) as usize).args().map(u64::from);
                    return Value::Bits(truncated((low | high << 32) >> (bit % 32), inst.ty.width));
                }
                // A replicated composite and a cooperative matrix name one part for all.
                inst.arg(if inst.operands.len() == 1 { 0 } else { index as usize }).map(|id| self.of(cx, id))
            }
            _ => Some(whole),
        };
        found.unwrap_or(Value::Undefined)
    }

    /// `inst` is the operation, which has met its opcode's rules.
    pub fn fold(&self, cx: &Context<'a>, inst: &Inst<'a>) -> Check<Value<'a>> {
        let [first, second, third] = inst.args();
        let of = |id| self.of(cx, id);
        match inst.op {
            Op::CompositeExtract => {
                Ok(inst.from(1).iter().fold(of(first), |whole, &index| self.part(cx, whole, index)))
            }
            Op::CompositeInsert => self.insert(cx, of(first), of(second), inst.from(2)),
            Op::VectorShuffle => {
                let length = cx.type_of(first).count;
                let pick = |place| match inst.from(2).get(place).copied().unwrap_or(u32::MAX) {
                    u32::MAX => Value::Undefined,
                    index if index < length => self.part(cx, of(first), index),
                    index => self.part(cx, of(second), index - length),
                };
                Ok(Value::Vector(cx.arena.slice(inst.from(2).len(), pick)?))
            }
            Op::Select if cx.type_of(first).is(Class::BOOL) => Ok(select([first, second, third].map(of))),
            _ if inst.ty.is(Class::SCALAR) => Ok(scalar(cx, inst, [first, second, third].map(of))),
            _ if inst.ty.is(Class::VECTOR) && inst.ty.count != 0 => {
                cx.spend((inst.ty.count.saturating_sub(SHORT_VECTOR) as usize).saturating_mul(1 << 12))?;
                let operands = [first, second, third].map(of);
                let component = |index| scalar(cx, inst, operands.map(|whole| self.part(cx, whole, index as u32)));
                Ok(Value::Vector(cx.arena.slice(inst.ty.count as usize, component)?))
            }
            _ => Ok(Value::Unknown),
        }
    }

    fn insert(&self, cx: &Context<'a>, object: Value<'a>, mut whole: Value<'a>, path: &[u32]) -> Check<Value<'a>> {
        cx.arena.temp(|temp| {
            let levels = temp.slice(path.len(), |level| {
                let (base, index) = (whole, path.get(level).copied().unwrap_or_default());
                whole = self.part(cx, base, index);
                (base, index)
            })?;
            let patch = |part, &(base, index)| Ok(Value::Patched(cx.arena.keep(Patch { base, index, part })?));
            levels.iter().rev().try_fold(object, patch)
        })
    }
}

fn select<'a>([condition, chosen, other]: [Value<'a>; 3]) -> Value<'a> {
    match condition {
        Value::Bits(0) => other,
        Value::Bits(_) => chosen,
        _ => condition,
    }
}

/// One component of an operation's result, from those of its operands.
fn scalar<'a>(cx: &Context, inst: &Inst, operands: [Value<'a>; 3]) -> Value<'a> {
    let [first] = inst.args();
    let from = cx.type_of(first);
    let [a, b, _] = operands;
    let (a, b) = match (inst.op, a, if inst.operands.len() == 1 { Value::Bits(0) } else { b }) {
        (Op::Select, ..) => return select(operands),
        (Op::LogicalAnd, Value::Bits(0), _) | (Op::LogicalAnd, _, Value::Bits(0)) => return Value::Bits(0),
        (Op::LogicalOr, Value::Bits(1), _) | (Op::LogicalOr, _, Value::Bits(1)) => return Value::Bits(1),
        (_, Value::Bits(a), Value::Bits(b)) if from.width <= 64 && inst.ty.width <= 64 => (a, b),
        (_, Value::Undefined, _) | (_, _, Value::Undefined) => return Value::Undefined,
        _ => return Value::Unknown,
    };
    let (signed_a, signed_b) = (signed(a, from.width), signed(b, from.width));
    let shift = Some(b).filter(|&shift| shift < from.width.min(64).into());
    // The least integer divided by -1 overflows at every width.
    let divisor =
        Some(signed_b).filter(|&b| b != -1 || signed_a != signed(1 << (from.width.wrapping_sub(1) % 64), from.width));
    let remainder = || signed_a.checked_rem(divisor?);
    let bits = match inst.op {
        Op::UConvert => Some(a),
        Op::Bitcast if from.width == inst.ty.width => Some(a),
        Op::SConvert => Some(signed_a as u64),
        Op::SNegate => Some(a.wrapping_neg()),
        Op::Not | Op::LogicalNot => Some(!a),
        Op::IAdd => Some(a.wrapping_add(b)),
        Op::ISub => Some(a.wrapping_sub(b)),
        Op::IMul => Some(a.wrapping_mul(b)),
        Op::UDiv => a.checked_div(b),
        Op::UMod => a.checked_rem(b),
        Op::SDiv => divisor.and_then(|b| signed_a.checked_div(b)).map(|quotient| quotient as u64),
        Op::SRem => remainder().map(|rest| rest as u64),
        Op::SMod => {
            remainder().map(|rest| if rest != 0 && (rest ^ signed_b) < 0 { rest + signed_b } else { rest } as u64)
        }
        Op::ShiftLeftLogical => shift.map(|shift| a << shift),
        Op::ShiftRightLogical => shift.map(|shift| a >> shift),
        Op::ShiftRightArithmetic => shift.map(|shift| (signed_a >> shift) as u64),
        Op::BitwiseOr | Op::LogicalOr => Some(a | b),
        Op::BitwiseAnd | Op::LogicalAnd => Some(a & b),
        Op::BitwiseXor => Some(a ^ b),
        Op::IEqual | Op::LogicalEqual => Some((a == b).into()),
        Op::INotEqual | Op::LogicalNotEqual => Some((a != b).into()),
        Op::ULessThan => Some((a < b).into()),
        Op::ULessThanEqual => Some((a <= b).into()),
        Op::UGreaterThan => Some((a > b).into()),
        Op::UGreaterThanEqual => Some((a >= b).into()),
        Op::SLessThan => Some((signed_a < signed_b).into()),
        Op::SLessThanEqual => Some((signed_a <= signed_b).into()),
        Op::SGreaterThan => Some((signed_a > signed_b).into()),
        Op::SGreaterThanEqual => Some((signed_a >= signed_b).into()),
        // No operation that a shader may use makes an integer of a float, so no rule depends on one.
        _ => return Value::Unknown,
    };
    bits.map_or(Value::Undefined, |bits| Value::Bits(truncated(bits, inst.ty.width)))
}

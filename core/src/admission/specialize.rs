//! Gives each specialization constant its value as the pass defines it, so that every later rule sees that value.

use super::fold::{self, Value};
use super::{Constant, Scalar};
use crate::arena::{Blank, List, Map, blank};
use crate::rules::prelude::*;
use crate::tables::Specializer;
use core::cell::Cell;

rules! {
    ValueStartsInData ["VUID-VkSpecializationInfo-offset-00773"]:
        "the value for constant id {n} starts at byte {n}, past the {n} bytes of data";
    ValueEndsInData ["VUID-VkSpecializationInfo-pMapEntries-00774"]:
        "the value for constant id {n} ends at byte {n}, past the {n} bytes of data";
    ValueGivenOnce ["VUID-VkSpecializationInfo-constantID-04911"]: "constant id {n} is given two values";
    ValueFitsConstant ["VUID-VkSpecializationMapEntry-constantID-00776"]:
        "{id}, with constant id {n}, takes a value of {n} bytes, not {n}";
    ValueHasConstant: "the module has no specialization constant with id {n}";
}

/// `VkSpecializationMapEntry`, and laid out as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct MapEntry {
    /// The constant's SpecId.
    pub id: u32,
    /// Where its value starts in the data, in bytes.
    pub offset: u32,
    /// The bytes of the value, which is in the host's byte order. A Boolean has four.
    pub size: usize,
}

/// `VkSpecializationInfo`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Specialization<'r> {
    /// Where each value is.
    pub entries: &'r [MapEntry],
    /// The values.
    pub data: &'r [u8],
}

/// The bytes that the caller gives for a constant id, and whether the module has that id.
type Given<'a> = (&'a [u8], bool);

blank! {
    pub(super) struct Values<'a> {
        /// `None` leaves the constants open.
        specialization: Option<Specialization<'a>>,
        given: Map<'a, Given<'a>>,
        folded: Map<'a, Value<'a>>,
        were_seen: Cell<bool>,
        /// Those that have a SpecId.
        pub constants: List<'a, Constant>,
    }
}

impl<'a> Values<'a> {
    #[inline]
    pub fn install(cx: &Context<'a>, specialization: Option<Specialization<'a>>) -> Check<&'a Self> {
        let values = cx.arena.keep(Self { specialization, ..Self::BLANK })?;
        cx.specializer.set(Some(values));
        let Specialization { entries, data } = specialization.unwrap_or_default();
        for &MapEntry { id, offset, size } in entries {
            let (end, length) = ((offset as usize).saturating_add(size), data.len() as u32);
            require!(cx, (offset as usize) < data.len(), ValueStartsInData, id, offset, length);
            let Some(bytes) = data.get(offset as usize..end) else {
                fail!(cx, ValueEndsInData, id, end as u32, length)
            };
            require!(cx, values.given.get(id.into()).is_none(), ValueGivenOnce, id);
            values.given.prepare(&cx.arena, entries.len())?;
            values.given.entry(&cx.arena, id.into(), (bytes, false))?;
        }
        Ok(values)
    }

    /// Whether a rule has read the value of a specialization constant.
    pub fn were_seen(&self) -> bool {
        self.were_seen.get()
    }

    /// After the pass: each value must be for a constant, and of its size.
    #[inline]
    pub fn check_given(&self, cx: &Context, may_be_unknown: bool) -> Check {
        let entries = self.specialization.unwrap_or_default().entries;
        for constant in self.constants.iter().take_while(|_| !entries.is_empty()) {
            let (id, size) = (constant.id, constant.size());
            let found = self.given.get(constant.constant_id.into()).map_or(size, |given| given.get().0.len() as u32);
            cx.at.set(cx.def(id).offset);
            require!(cx, found == size || size == 0, ValueFitsConstant, id, constant.constant_id, size, found);
        }
        cx.at.set(0);
        for entry in entries.iter().filter(|_| !may_be_unknown) {
            require!(
                cx,
                self.given.get(entry.id.into()).is_some_and(|given| given.get().1),
                ValueHasConstant,
                entry.id
            );
        }
        Ok(())
    }

    /// The value of any id. It is unknown for all but constants.
    pub fn of(&self, cx: &Context<'a>, id: Id) -> Value<'a> {
        match cx.op_of(id) {
            Op::SpecConstantComposite | Op::SpecConstantCompositeReplicateEXT => Value::Composite(id),
            op if op.has(Traits::SPEC_CONSTANT) => self.folded.get(id.into()).map_or(Value::Unknown, Cell::get),
            _ => fold::literal(cx, &cx.definition(id)),
        }
    }

    /// The bytes that the caller gives for a constant.
    fn given_for(&self, constant_id: u32) -> Option<&'a [u8]> {
        let given = self.given.get(constant_id.into())?;
        Some(given.replace((given.get().0, true)).0)
    }

    fn declared(&self, cx: &Context<'a>, inst: &Inst<'a>) -> Check<Value<'a>> {
        let default = fold::literal(cx, inst);
        let Some(constant_id) = cx.decorations(inst.result).value(cx, Decoration::SpecId) else { return Ok(default) };
        let (scalar, width, given) = (Scalar::of(inst.ty), inst.ty.width, self.given_for(constant_id));
        let value = match given {
            Some(bytes) if inst.ty.is_array() => Value::Bytes(inst.result, cx.arena.keep(bytes)?),
            Some(bytes) if scalar == Scalar::Bool => Value::Bits(bytes.iter().any(|&byte| byte != 0).into()),
            // A value of the wrong size is reported after the pass.
            Some(bytes) if bytes.len() == width.div_ceil(8) as usize => Value::Bits(fold::from_bytes(bytes)),
            Some(_) => Value::Unknown,
            None => default,
        };
        let bits = |value| if let Value::Bits(bits) = value { bits } else { 0 };
        let constant =
            Constant { id: inst.result, constant_id, scalar, width, default: bits(default), value: bits(value) };
        cx.push(&self.constants, constant)?;
        Ok(value)
    }
}

impl<'a> Specializer<'a> for Values<'a> {
    fn define(&self, cx: &Context<'a>, inst: &Inst<'a>) -> Check {
        let value = match inst.op {
            Op::SpecConstantComposite | Op::SpecConstantCompositeReplicateEXT => return Ok(()),
            Op::SpecConstantOp if self.specialization.is_none() => return Ok(()),
            Op::SpecConstantOp => {
                let [opcode] = inst.args();
                self.fold(cx, &Inst { op: Op(opcode as u16), ..inst.skip(1) })?
            }
            _ => self.declared(cx, inst)?,
        };
        if self.specialization.is_some() {
            self.folded.prepare(&cx.arena, cx.words().len() / 256)?;
            self.folded.entry(&cx.arena, inst.result.into(), value)?;
        }
        Ok(())
    }

    fn integer(&self, cx: &Context<'a>, id: Id, component: Option<u32>) -> Option<u64> {
        let (mut value, mut ty) = (self.of(cx, id), cx.type_of(id));
        if let Some(index) = component {
            (value, ty) = (self.part(cx, value, index), ty.element());
        }
        let bits = match value {
            Value::Bits(bits) => bits,
            // No array can have this length, and no workgroup this size.
            Value::Undefined => 0,
            _ => return None,
        };
        self.were_seen.set(true);
        let is_extended = ty.is(Class::OF_SINT) && ty.width < 32;
        Some(if is_extended { (fold::signed(bits, ty.width) as u32).into() } else { bits })
    }
}

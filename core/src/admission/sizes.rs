//! The bytes that data takes. A length that is left open counts as one, so a size is never too large.

use crate::arena::{Blank, List, Map};
use crate::rules::prelude::*;
use crate::tables::{Decorations, Variable};

pub(super) fn saturated(value: u64) -> u32 {
    value.try_into().unwrap_or(u32::MAX)
}

/// The type inside all levels of array, and how many of it there are. That is zero if a length is not known.
#[inline]
pub(super) fn elements<'t, 'a>(cx: &Context, mut ty: &'t Type<'a>) -> Check<(&'t Type<'a>, u32)> {
    let mut count = 1u32;
    while ty.is_array() {
        cx.spend(1)?;
        (ty, count) = (ty.element(), count.saturating_mul(ty.count));
    }
    Ok((ty, count))
}

/// A size and an alignment, which is a power of two.
type Room = (u32, u32);

fn round_up(size: u32, alignment: u32) -> u32 {
    size.saturating_add(alignment.wrapping_sub(1)) & alignment.wrapping_neg()
}

pub(super) struct Sizer<'r, 'a> {
    cx: &'r Context<'a>,
    structs: Map<'a, Room>,
}

impl<'r, 'a> Sizer<'r, 'a> {
    #[inline]
    pub fn new(cx: &'r Context<'a>) -> Self {
        Self { cx, structs: Map::BLANK }
    }

    /// The memory that the variables of a storage class take together. Blocks alias each other.
    #[inline]
    pub fn total(&self, variables: &List<'a, &'a Variable<'a>>, storage: StorageClass) -> Check<u32> {
        let (mut sum, mut largest_block) = (0u32, 0);
        for variable in variables.iter().filter(|variable| variable.storage == storage) {
            if storage == StorageClass::Workgroup && variable.data.is_block() {
                largest_block = largest_block.max(self.extent(variable.data)?.1);
            } else {
                sum = sum.saturating_add(self.implicit(variable.data)?);
            }
        }
        Ok(sum.saturating_add(largest_block))
    }

    /// The first and the last offset of an explicitly laid out struct, without padding at its end.
    #[inline(never)]
    pub fn extent(&self, block: &'a Type<'a>) -> Check<(u32, u32)> {
        let cx = self.cx;
        let (mut ty, mut member, mut start, mut end) = (block, Decorations::NONE, None, 0u32);
        let steps = |count: u32, stride: Option<u32>| count.saturating_sub(1).saturating_mul(stride.unwrap_or(0));
        // Parts do not overlap, so the one at the highest offset ends last.
        let last = loop {
            cx.spend(ty.operands.len())?;
            match ty.op {
                Op::TypeStruct => {
                    let offset = |index| ty.member_decorations(index).value(cx, Decoration::Offset).unwrap_or(0);
                    let Some(index) = (0..ty.count).max_by_key(|&index| offset(index)) else { break 0 };
                    start = start.or_else(|| (0..ty.count).map(offset).min());
                    end = end.saturating_add(offset(index));
                    (member, ty) = (ty.member_decorations(index), cx.member(ty, index));
                }
                Op::TypeArray => {
                    end = end.saturating_add(steps(ty.count, ty.decorations.value(cx, Decoration::ArrayStride)));
                    ty = ty.element();
                }
                Op::TypeMatrix => {
                    let (columns, rows) = (ty.count, ty.element().count);
                    let (lines, length) =
                        if member.has(cx, Decoration::RowMajor) { (rows, columns) } else { (columns, rows) };
                    let strides = steps(lines, member.value(cx, Decoration::MatrixStride));
                    break strides.saturating_add(length.saturating_mul(ty.width / 8));
                }
                Op::TypePointer | Op::TypeUntypedPointerKHR => break 8,
                Op::TypeRuntimeArray => break 0,
                _ => break ty.bytes,
            }
        };
        Ok((start.unwrap_or(0), end.saturating_add(last)))
    }

    /// The size under the std430 rules, which bounds what a driver gives to memory that has no explicit layout.
    #[inline(never)]
    fn implicit(&self, root: &'a Type<'a>) -> Check<u32> {
        /// A struct that waits for the size of a member, with the members still to place and the room so far.
        #[derive(Clone, Copy)]
        struct Frame<'a>(Id, &'a [Id], Room, Option<&'a Frame<'a>>);
        let cx = self.cx;
        let mut frame = Frame(0, core::slice::from_ref(&root.id), (0, 1), None);
        loop {
            let Frame(id, members, (end, alignment), waiting) = frame;
            let Some((&member, rest)) = members.split_first() else {
                let Some(&waiting) = waiting else { return Ok(end) };
                self.structs.entry(&cx.arena, id.into(), (round_up(end, alignment), alignment))?;
                frame = waiting;
                continue;
            };
            let member = cx.ty(member);
            let (leaf, count) = elements(cx, member)?;
            let (size, own) = match self.structs.get(leaf.id.into()) {
                Some(known) => known.get(),
                None if leaf.op == Op::TypeStruct => {
                    frame = Frame(leaf.id, leaf.operands, (0, 1), Some(cx.arena.keep(frame)?));
                    continue;
                }
                None => plain(leaf),
            };
            let size = if member.is_array() { round_up(size, own).saturating_mul(count.max(1)) } else { size };
            frame = Frame(id, rest, (round_up(end, own).saturating_add(size), alignment.max(own)), waiting);
        }
    }
}

/// The room of a type that is no array or struct. A Boolean counts as 32 bits.
fn plain(ty: &Type) -> Room {
    let scalar: u32 = match ty.width {
        _ if ty.is(Class::POINTER) => 8,
        0 | 1 | 17..=32 => 4,
        2..=8 => 1,
        9..=16 => 2,
        _ => 8,
    };
    let (rows, columns) = if ty.op == Op::TypeMatrix { (ty.element().count, ty.count) } else { (ty.count.max(1), 1) };
    let (size, alignment) = (scalar.saturating_mul(rows), scalar * if rows > 2 { 4 } else { rows.max(1) });
    (if columns > 1 { round_up(size, alignment).saturating_mul(columns) } else { size }, alignment)
}

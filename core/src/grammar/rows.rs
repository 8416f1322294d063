//! The row types of the generated tables, and the short constructors that they are written with.

use super::tables::LARGE_VALUES;
use super::{Category, Entry, Gate, Kind, Operand, Quantity};

/// A kind's run of entries. The first `dense` are indexed by value, and the rest are sorted.
#[derive(Clone, Copy)]
pub struct Table {
    pub category: Category,
    pub start: u16,
    pub dense: u16,
    pub len: u16,
}

/// Names laid end to end.
pub struct Names {
    pub starts: &'static [u16],
    pub text: &'static str,
}

impl Names {
    pub const fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn get(&self, index: usize) -> Option<&'static str> {
        let &[start, end] = self.starts.get(index..)?.first_chunk()?;
        self.text.get(start.into()..end.into())
    }
}

/// The slot of an unassigned value. No gate has its number.
pub const GAP: Entry = entry(u32::MAX, Gate::COUNT as u32, 0);

pub const fn table(category: Category, start: u16, dense: u16, len: u16) -> Table {
    Table { category, start, dense, len }
}

#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
pub const fn entry(value: u32, gate: u32, operands: u8) -> Entry {
    let mut key = if value < Entry::SMALL { value } else { Entry::SMALL };
    while key >= Entry::SMALL && LARGE_VALUES[(key - Entry::SMALL) as usize] != value {
        key += 1;
    }
    assert!(key >> Entry::GATE_SHIFT == 0 && gate >> (Entry::OPERANDS_SHIFT - Entry::GATE_SHIFT) == 0);
    Entry(key | gate << Entry::GATE_SHIFT | (operands as u32) << Entry::OPERANDS_SHIFT)
}

pub const fn gate(first: u8, last: u8, start: u16, capabilities: u8, extensions: u8) -> Gate {
    Gate { first, last, start, capabilities, extensions }
}

pub const fn one(kind: Kind) -> Operand {
    Operand { kind, quantity: Quantity::One }
}

pub const fn optional(kind: Kind) -> Operand {
    Operand { kind, quantity: Quantity::Optional }
}

pub const fn any(kind: Kind) -> Operand {
    Operand { kind, quantity: Quantity::Any }
}

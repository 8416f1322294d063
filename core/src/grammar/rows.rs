//! The row types of the generated tables, and the short constructors that they are written with.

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

/// The slot of an unassigned value.
pub const GAP: Entry = entry(u32::MAX, 0, 0);

pub const fn table(category: Category, start: u16, dense: u16, len: u16) -> Table {
    Table { category, start, dense, len }
}

pub const fn entry(value: u32, gate: u16, operands: u16) -> Entry {
    Entry { value, gate, operands }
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

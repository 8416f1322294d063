//! The SPIR-V grammar as static tables: opcodes, enumerants and extended sets, with their operands and gates.
//!
//! ```
//! use spvgate::grammar::{Kind, Op};
//!
//! assert_eq!(Kind::Op.name_of(Op::FAdd.into()), Some("OpFAdd"));
//! assert_eq!(Kind::StorageClass.value_of("Input"), Some(1));
//! ```

#[macro_use]
mod macros;
#[rustfmt::skip]
#[path = "generated/constants.rs"]
mod constants;
mod rows;
mod sets;
#[rustfmt::skip]
#[path = "generated/tables.rs"]
mod tables;

pub use constants::*;
#[cfg(feature = "admission")]
pub(crate) use rows::Names;
pub use sets::ExtSet;
use tables::*;

/// A core opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op(pub u16);

/// A capability, held as its place in the table so that a set of them is a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Capability(pub(crate) u16);

/// An extension that the tables know, named without its `SPV_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extension(pub(crate) u16);

/// A kind of operand. The core opcodes and each extended set are kinds too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind(pub(crate) u8);

/// How operands of a kind are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// An id.
    Id,
    /// A number or a string.
    Literal,
    /// A pair of operands.
    Composite,
    /// One enumerant, then its parameters.
    ValueEnum,
    /// A mask, then the parameters of each bit from the lowest up.
    BitEnum,
    /// An instruction's number.
    Instructions,
}

/// How often an operand appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// Once.
    One,
    /// Once or not at all.
    Optional,
    /// Any number of times.
    Any,
}

/// One place in an operand list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    /// What stands there.
    pub kind: Kind,
    /// How often.
    pub quantity: Quantity,
}

/// An instruction or an enumerant.
// Its value, its gate and its operand list share a word, because the entries are the largest table in flash.
#[derive(Clone, Copy, Debug)]
pub struct Entry(u32);

/// What enables an [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    /// The first minor version that has it, or 255 if it is in none.
    pub first: u8,
    /// The last minor version that has it.
    pub last: u8,
    start: u16,
    capabilities: u8,
    extensions: u8,
}

#[cfg_attr(feature = "fast", inline(always))]
const fn run<T>(items: &[T], start: usize, len: usize) -> &[T] {
    match items.split_at_checked(start) {
        Some((_, rest)) if len <= rest.len() => rest.split_at(len).0,
        _ => &[],
    }
}

const BUCKETS: usize = 4096;

const NO_SLOT: u16 = u16::MAX;

/// The slots of the entries that are not indexed by value, each in the first free bucket from its own on.
#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
static HASHED: [u16; BUCKETS] = {
    let (mut hashed, mut number) = ([NO_SLOT; BUCKETS], 0);
    while number < TABLES.len() {
        let kind = Kind(number as u8);
        let mut slot = kind.table().dense as usize;
        while slot < kind.slots().len() {
            let mut bucket = kind.bucket(kind.slots()[slot].value());
            while hashed[bucket % BUCKETS] != NO_SLOT {
                bucket += 1;
            }
            hashed[bucket % BUCKETS] = slot as u16;
            slot += 1;
        }
        number += 1;
    }
    assert!(ENTRIES.len() < BUCKETS);
    hashed
};

impl Kind {
    #[cfg_attr(feature = "fast", inline(always))]
    const fn table(self) -> rows::Table {
        match run(&TABLES, self.0 as usize, 1) {
            [table] => *table,
            _ => rows::table(Category::Literal, 0, 0, 0),
        }
    }

    /// The kind with this name, such as `StorageClass`.
    pub fn named(name: &str) -> Option<Self> {
        (0..TABLES.len() as u8).map(Self).find(|kind| kind.name() == name)
    }

    /// The kind's name in the grammar.
    pub fn name(self) -> &'static str {
        KIND_NAMES.get(self.0.into()).unwrap_or_default()
    }

    /// How its operands are encoded.
    #[inline]
    pub const fn category(self) -> Category {
        self.table().category
    }

    /// The table's slots. Those of unassigned values hold `u32::MAX`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) const fn slots(self) -> &'static [Entry] {
        run(&ENTRIES, self.table().start as usize, self.table().len as usize)
    }

    #[inline]
    pub(crate) const fn slot(self, value: u32) -> Option<usize> {
        let slot = if value < self.table().dense as u32 { value as usize } else { self.search(self.slots(), value) };
        match run(self.slots(), slot, 1) {
            [entry] if entry.is(value) => Some(slot),
            _ => None,
        }
    }

    /// Whether the value is found without a search.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) const fn is_dense(self, value: u32) -> bool {
        value < self.table().dense as u32
    }

    /// The entry of a value that indexes the table. The gate of one that is unassigned never opens.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) fn dense_slot(self, value: u32) -> Option<&'static Entry> {
        self.slots().get(value as usize).filter(|_| self.is_dense(value))
    }

    /// A bit for each value below 32 that needs nothing but this capability.
    pub(crate) const fn opened_by(self, capability: Option<Capability>) -> u32 {
        let (mut mask, mut entries) = (0, self.slots());
        while let [entry, rest @ ..] = entries {
            let is_open = match (entry.gate(), capability) {
                (None, _) => true,
                (Some(gate @ Gate { first: 0, last: u8::MAX, .. }), Some(capability)) => gate.lists(capability),
                _ => false,
            };
            if is_open && entry.value() < 32 {
                mask |= 1 << entry.value();
            }
            entries = rest;
        }
        mask
    }

    /// Whether any of its values has parameters.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) const fn has_parameters(self) -> bool {
        #[allow(clippy::indexing_slicing, reason = "runs at compile time")]
        static KINDS: [bool; TABLES.len()] = {
            let (mut kinds, mut kind) = ([false; TABLES.len()], 0);
            while kind < TABLES.len() {
                let mut entries = Kind(kind as u8).slots();
                while let [entry, rest @ ..] = entries {
                    (kinds[kind], entries) = (kinds[kind] || entry.list() != 0, rest);
                }
                kind += 1;
            }
            kinds
        };
        matches!(run(&KINDS, self.0 as usize, 1), [true])
    }

    const fn bucket(self, value: u32) -> usize {
        ((value ^ (self.0 as u32) << 20).wrapping_mul(0x9e37_79b9) >> (32 - BUCKETS.ilog2())) as usize
    }

    /// The slot of a value that is not an index, or some other slot if there is none.
    #[inline(never)]
    const fn search(self, slots: &[Entry], value: u32) -> usize {
        let mut bucket = self.bucket(value);
        while cfg!(feature = "fast")
            && let &[slot] = run(&HASHED, bucket % BUCKETS, 1)
        {
            if slot == NO_SLOT || matches!(run(slots, slot as usize, 1), [entry] if entry.is(value)) {
                return slot as usize;
            }
            bucket += 1;
        }
        let mut low = self.table().dense as usize;
        let mut len = slots.len().saturating_sub(low);
        while len > 1 && low + len / 2 < slots.len() {
            #[allow(clippy::indexing_slicing, reason = "just tested, and `get` is not const")]
            let is_above = slots[low + len / 2].value() > value;
            low += (len / 2) & (is_above as usize).wrapping_sub(1);
            len -= len / 2;
        }
        low
    }

    /// The instruction or enumerant with this number. For a mask, ask for one bit at a time.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn entry(self, value: u32) -> Option<&'static Entry> {
        let slot = if self.is_dense(value) { value as usize } else { self.search(self.slots(), value) };
        self.slots().get(slot).filter(|entry| entry.is(value))
    }

    /// Every instruction or enumerant of the kind, by rising number.
    pub fn entries(self) -> impl Iterator<Item = &'static Entry> {
        self.slots().iter().filter(|entry| entry.value() != u32::MAX)
    }

    /// The name of the instruction or enumerant with this number.
    pub fn name_of(self, value: u32) -> Option<&'static str> {
        ENTRY_NAMES.get(usize::from(self.table().start) + self.slot(value)?)
    }

    /// The number of the instruction or enumerant with this name or alias.
    pub fn value_of(self, name: &str) -> Option<u32> {
        let mut named = self.slots().iter().zip(usize::from(self.table().start)..);
        let found = named.find(|(_, index)| !name.is_empty() && ENTRY_NAMES.get(*index) == Some(name));
        let alias = || ALIASES.iter().find(|alias| alias.0 == self && alias.1 == name).map(|alias| alias.2);
        found.map(|(entry, _)| entry.value()).or_else(alias)
    }
}

impl Entry {
    /// From here on, a key stands for a place in `LARGE_VALUES`.
    const SMALL: u32 = 0x3f00;
    const GATE_SHIFT: u32 = 14;
    const OPERANDS_SHIFT: u32 = 24;

    #[inline(always)]
    const fn key(&self) -> u32 {
        self.0 % (1 << Self::GATE_SHIFT)
    }

    #[inline(always)]
    const fn list(&self) -> usize {
        (self.0 >> Self::OPERANDS_SHIFT) as usize
    }

    /// Its number in a module.
    #[cfg_attr(feature = "fast", inline(always))]
    pub const fn value(&self) -> u32 {
        match run(&LARGE_VALUES, self.key().wrapping_sub(Self::SMALL) as usize, 1) {
            &[large] => large,
            _ => self.key(),
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    const fn is(&self, value: u32) -> bool {
        if value < Self::SMALL { self.key() == value } else { self.value() == value }
    }

    /// An instruction's operands, or an enumerant's parameters.
    #[inline]
    pub const fn operands(&self) -> &'static [Operand] {
        match run(&OPERAND_STARTS, self.list(), 2) {
            &[start, end] => run(&OPERANDS, start as usize, end.wrapping_sub(start) as usize),
            _ => &[],
        }
    }

    /// Entries with the same gate share this number. Zero is for those that have none.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) const fn gate_number(&self) -> u16 {
        ((self.0 % (1 << Self::OPERANDS_SHIFT)) >> Self::GATE_SHIFT) as u16
    }

    /// How many words its parameters take, if it has none or up to three numbers.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) const fn plain_parameters(&self) -> Option<usize> {
        // The generator puts those lists first.
        if self.list() < 4 { Some(self.list()) } else { None }
    }

    /// What enables it, or `None` if every module may use it.
    #[inline]
    pub const fn gate(&self) -> Option<&'static Gate> {
        if self.gate_number() == 0 { None } else { run(&GATES, self.gate_number() as usize, 1).first() }
    }
}

impl Gate {
    pub(crate) const COUNT: usize = GATES.len();

    /// The capabilities of which one is needed. For a capability, those that it implies.
    #[inline]
    pub fn capabilities(&self) -> impl ExactSizeIterator<Item = Capability> + Clone + use<> {
        self.capability_slots().iter().map(|&slot| Capability(slot))
    }

    #[inline]
    pub(crate) const fn capability_slots(&self) -> &'static [u16] {
        run(&ENABLERS, self.start as usize, self.capabilities as usize)
    }

    const fn lists(&self, capability: Capability) -> bool {
        let mut slots = self.capability_slots();
        while let [slot, rest @ ..] = slots {
            if *slot == capability.0 {
                return true;
            }
            slots = rest;
        }
        false
    }

    /// The extensions that each stand in for the version.
    #[inline]
    pub fn extensions(&self) -> impl ExactSizeIterator<Item = Extension> + Clone + use<> {
        let start = usize::from(self.start) + usize::from(self.capabilities);
        run(&ENABLERS, start, self.extensions.into()).iter().map(|&number| Extension(number))
    }
}

impl From<Op> for u32 {
    fn from(op: Op) -> u32 {
        op.0.into()
    }
}

impl Capability {
    pub(crate) const COUNT: usize = Kind::Capability.slots().len();

    /// The capability with this number in a module.
    #[inline]
    pub const fn from_value(value: u32) -> Option<Self> {
        match Kind::Capability.slot(value) {
            Some(slot) => Some(Self(slot as u16)),
            None => None,
        }
    }

    /// The number of the gate that asks for this capability and nothing else, or zero.
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) const fn own_gate(self) -> u16 {
        #[allow(clippy::indexing_slicing, reason = "runs at compile time")]
        static NUMBERS: [u16; Capability::COUNT] = {
            let (mut numbers, mut number) = ([0; Capability::COUNT], 1);
            while number < GATES.len() {
                if let Gate { first: 0, last: u8::MAX, start, capabilities: 1, extensions: 0 } = GATES[number] {
                    numbers[ENABLERS[start as usize] as usize] = number as u16;
                }
                number += 1;
            }
            numbers
        };
        if let &[number] = run(&NUMBERS, self.0 as usize, 1) { number } else { 0 }
    }

    /// Its row of the grammar.
    #[inline]
    pub const fn entry(self) -> &'static Entry {
        if let [entry] = run(Kind::Capability.slots(), self.0 as usize, 1) { entry } else { &rows::GAP }
    }
}

impl From<Capability> for u32 {
    fn from(capability: Capability) -> u32 {
        capability.entry().value()
    }
}

impl StorageClass {
    /// Whether no extension has added it.
    #[inline(always)]
    pub(crate) const fn is_core(self) -> bool {
        self.0 <= Self::StorageBuffer.0
    }

    /// A bit for each of these, all of which are in the core.
    #[inline(always)]
    pub(crate) const fn mask(mut classes: &[Self]) -> u32 {
        let mut mask = 0;
        while let [class, rest @ ..] = classes {
            (mask, classes) = (mask | 1 << class.0, rest);
        }
        mask
    }

    /// Whether it has a bit in the [`Self::mask`]. This takes no branch.
    #[inline(always)]
    pub(crate) fn is_in(self, mask: u32) -> bool {
        mask >> self.0.min(31) & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn is_among(self, classes: &[Self]) -> bool {
        self.is_in(Self::mask(classes))
    }
}

impl BuiltIn {
    /// From a table of its own, so that a build without messages can leave out every other name.
    pub(crate) fn name(self) -> &'static str {
        Kind::BuiltIn.slot(self.0).and_then(|slot| BUILT_IN_NAMES.get(slot)).unwrap_or_default()
    }
}

const NAME_BUCKETS: usize = 1024;

/// Names of extensions differ most at their ends and in their lengths.
const fn name_bucket(name: &[u8]) -> usize {
    let (Some(start), Some(end)) = (name.first_chunk(), name.last_chunk()) else { return 0 };
    let key = u64::from_le_bytes(*start).wrapping_add(name.len() as u64) ^ u64::from_le_bytes(*end).rotate_left(29);
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - NAME_BUCKETS.ilog2())) as usize
}

/// For each bucket, an extension whose name falls in it.
#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
static EXTENSION_GUESSES: [u16; NAME_BUCKETS] = {
    let (mut guesses, mut number) = ([0; NAME_BUCKETS], 0);
    while let &[start, end] = run(EXTENSION_NAMES.starts, number, 2) {
        guesses[name_bucket(run(EXTENSION_NAMES.text.as_bytes(), start as usize, (end - start) as usize))] =
            number as u16;
        number += 1;
    }
    guesses
};

impl Extension {
    pub(crate) const COUNT: usize = EXTENSION_NAMES.len();

    /// Every known extension, in alphabetical order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u16).map(Self)
    }

    /// The extension with this full name.
    pub fn named(name: &[u8]) -> Option<Self> {
        if cfg!(feature = "fast")
            && let &[guess] = run(&EXTENSION_GUESSES, name_bucket(name), 1)
            && Self(guess).name().as_bytes() == name
        {
            return Some(Self(guess));
        }
        let (mut low, mut high) = (0, Self::COUNT as u16);
        while low < high {
            let middle = Self(low.midpoint(high));
            match middle.name().as_bytes().cmp(name) {
                core::cmp::Ordering::Less => low = middle.0 + 1,
                core::cmp::Ordering::Equal => return Some(middle),
                core::cmp::Ordering::Greater => high = middle.0,
            }
        }
        None
    }

    /// The full name, such as `SPV_KHR_multiview`.
    pub fn name(self) -> &'static str {
        EXTENSION_NAMES.get(self.0.into()).unwrap_or_default()
    }
}

impl From<Extension> for u32 {
    fn from(extension: Extension) -> u32 {
        extension.0.into()
    }
}

//! From words to instructions. Nothing here knows what a module has declared.

mod plan;
mod string;

pub(crate) use plan::{OP_SLOTS, Place, Plan, Tail, Traits, op_slot};
pub(crate) use string::Text;

/// An id, as a module writes it.
pub(crate) type Id = u32;

/// What a module's first words say of it.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    /// Whether it is in the other byte order than the host.
    pub is_swapped: bool,
    pub minor: u8,
    pub bound: u32,
    /// The length of the whole module.
    pub words: usize,
}

pub(crate) const HEADER_WORDS: usize = 5;
pub(crate) const MAGIC: u32 = 0x0723_0203;

/// The first `N` words, with zeros for any that are missing. Zero is never a defined id.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn first<const N: usize>(words: &[u32]) -> [u32; N] {
    core::array::from_fn(|index| words.get(index).copied().unwrap_or_default())
}

/// The words from `index` on.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn from(words: &[u32], index: usize) -> &[u32] {
    words.get(index..).unwrap_or_default()
}

/// A hash of a declaration. A module can make these collide, so compare what they stand for.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn hash(op: crate::grammar::Op, words: impl Iterator<Item = u32>) -> u64 {
    let mix = |hash: u64, word: u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x2545_f491_4f6c_dd1d);
    words.fold(mix(0, op.into()), mix)
}

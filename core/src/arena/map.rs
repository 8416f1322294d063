//! A hash map whose buckets are binary tries, so that no choice of keys makes a look-up take over 64 steps.

use super::{Arena, Blank, Check};
use core::cell::Cell;

type Link<'a, V> = Cell<Option<&'a Node<'a, V>>>;

struct Node<'a, V> {
    hash: u64,
    value: Cell<V>,
    children: [Link<'a, V>; 2],
}

pub(crate) struct Map<'a, V> {
    /// A power of two of them, or none before the first insertion.
    buckets: Cell<&'a [Link<'a, V>]>,
}

impl<V> Blank for Map<'_, V> {
    const BLANK: Self = Self { buckets: Cell::new(&[]) };
}

/// A bijection, so that equal hashes mean equal keys.
fn hash(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl<'a, V: Copy + 'a> Map<'a, V> {
    /// Sizes an empty map for about `count` keys. More fit, at a logarithmic cost.
    pub fn prepare(&self, arena: &Arena<'a>, count: usize) -> Check {
        if self.buckets.get().is_empty() {
            self.buckets.set(arena.slice(1 << (count | 16).ilog2(), |_| Cell::new(None))?);
        }
        Ok(())
    }

    /// The link that holds the hash, or the empty one where it would go.
    #[inline]
    fn link(&self, hash: u64) -> Option<&'a Link<'a, V>> {
        let buckets = self.buckets.get();
        let mut path = hash.rotate_left(buckets.len().trailing_zeros());
        let mut link = buckets.get(path as usize & buckets.len().wrapping_sub(1))?;
        while let Some(node) = link.get().filter(|node| node.hash != hash) {
            path = path.rotate_left(1);
            link = node.children.get(path as usize & 1)?;
        }
        Some(link)
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<&'a Cell<V>> {
        Some(&self.link(hash(key))?.get()?.value)
    }

    /// The key's value, which is `fresh` if the key is new.
    pub fn entry(&self, arena: &Arena<'a>, key: u64, fresh: V) -> Check<&'a Cell<V>> {
        self.prepare(arena, 0)?;
        let link = self.link(hash(key)).ok_or(super::Stop)?;
        let node = match link.get() {
            Some(node) => node,
            None => arena.keep(Node { hash: hash(key), value: Cell::new(fresh), children: Default::default() })?,
        };
        link.set(Some(node));
        Ok(&node.value)
    }
}

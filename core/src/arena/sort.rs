//! Heapsort: in place, O(n log n), and without the panic paths of the standard sorts.

pub(crate) fn sort_by<T: Copy>(items: &mut [T], less: impl Fn(&T, &T) -> bool) {
    if items.is_sorted_by(|a, b| !less(b, a)) {
        return;
    }
    let len = items.len();
    // The first rounds build the heap, and each later one moves its top to the end.
    for round in (0..len + len / 2).rev() {
        let (heap, mut node) = match round.checked_sub(len) {
            Some(node) => (&mut *items, node),
            None => {
                let Some((heap, [last, ..])) = items.split_at_mut_checked(round) else { return };
                if let Some(top) = heap.first_mut() {
                    core::mem::swap(top, last);
                }
                (heap, 0)
            }
        };
        while let Some(left) = heap.get(2 * node + 1) {
            let child = 2 * node + 1 + usize::from(heap.get(2 * node + 2).is_some_and(|right| less(left, right)));
            match heap.get_disjoint_mut([node, child]) {
                Ok([above, below]) if less(above, below) => core::mem::swap(above, below),
                _ => break,
            }
            node = child;
        }
    }
}

/// The standard one keeps a bounds check when it is optimised for size.
pub(crate) fn reverse<T>(mut items: &mut [T]) {
    while let [first, rest @ .., last] = items {
        core::mem::swap(first, last);
        items = rest;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sorts_every_short_sequence() {
        for code in 0..5u32.pow(6) {
            let mut items: [u32; 6] = core::array::from_fn(|place| code / 5u32.pow(place as u32) % 5);
            let mut expected = items;
            let len = code as usize % 7;
            expected[..len].sort_unstable();
            super::sort_by(&mut items[..len], |a, b| a < b);
            assert_eq!(items, expected);
        }
    }
}

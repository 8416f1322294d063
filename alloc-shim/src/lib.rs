//! A reusable SPIR-V validator that owns its scratch, for programs that have a heap.
//!
//! ```
//! use spvgate_alloc::{Validator, spvgate::Options};
//!
//! let mut validator = Validator::with_memory_cap(64 << 20);
//! let report = validator.validate_bytes(b"not a shader", &Options::default());
//! assert!(!report.is_valid());
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "admission")]
extern crate alloc;

#[cfg(feature = "admission")]
mod admission;
#[cfg(feature = "profiles")]
mod profile;

#[cfg(feature = "admission")]
pub use admission::{EntryPoint, PipelineRefusal, Reflection};
#[cfg(feature = "profiles")]
pub use profile::{ProfileError, device_from_profile};

use bumpalo::Bump;
use core::mem::MaybeUninit;
pub use spvgate;
use spvgate::{Options, Outcome, Report, Undecided};

/// The first try gets this multiple of the module, and each retry this multiple of the try before.
/// Pages that the core never touches cost nothing, so it pays to be generous.
const GROWTH: usize = 4;
const HEADROOM: usize = 64 << 10;
/// A scratch above this size is freed after use, so that one huge module does not pin its memory.
const LARGEST_KEPT: usize = 32 << 20;

type Attempt<'a> = dyn Fn(&mut [MaybeUninit<u8>]) -> Report + 'a;

fn lacks_scratch(report: &Report) -> bool {
    matches!(report.outcome, Outcome::Undecided(Undecided::ScratchTooSmall))
}

/// Validates one module after another. Once its scratch is large enough, it allocates nothing.
#[derive(Debug)]
pub struct Validator {
    arena: Option<Bump>,
    /// The scratch that the arena was made for.
    capacity: usize,
    cap: usize,
}

impl Validator {
    /// A validator that takes what each module needs, with no cap.
    pub const fn new() -> Self {
        Self::with_memory_cap(usize::MAX)
    }

    /// A validator whose scratch never exceeds `bytes`. The allocation is that, rounded up to a page.
    ///
    /// A module that needs more, or more than the allocator gives, is [`Undecided::ScratchTooSmall`].
    pub const fn with_memory_cap(bytes: usize) -> Self {
        Self { arena: None, capacity: 0, cap: bytes }
    }

    /// Validates a module of either byte order.
    #[inline]
    pub fn validate(&mut self, words: &[u32], options: &Options) -> Report {
        let bytes = size_of_val(words);
        self.with_scratch(bytes, spvgate::scratch_bound(bytes), |scratch| spvgate::validate(words, options, scratch))
    }

    /// Validates a module of either byte order, at any alignment.
    #[inline]
    pub fn validate_bytes(&mut self, bytes: &[u8], options: &Options) -> Report {
        self.with_scratch(bytes.len(), spvgate::scratch_bound(bytes.len()), |scratch| {
            spvgate::validate_bytes(bytes, options, scratch)
        })
    }

    /// The bytes of scratch that are kept for the next module. A scratch above 32 MiB is not kept.
    pub const fn capacity(&self) -> usize {
        self.capacity
    }

    /// Frees the scratch.
    pub fn release(&mut self) {
        *self = Self::with_memory_cap(self.cap);
    }

    /// Calls `attempt` with more and more scratch, until that is not what it lacks.
    #[inline]
    fn with_scratch(
        &mut self,
        module_bytes: usize,
        bound: usize,
        attempt: impl Fn(&mut [MaybeUninit<u8>]) -> Report,
    ) -> Report {
        let mut wanted = module_bytes.saturating_mul(GROWTH).saturating_add(HEADROOM);
        if wanted <= self.capacity {
            let report = attempt(self.scratch());
            if !lacks_scratch(&report) {
                return report;
            }
            wanted = self.capacity * GROWTH;
        }
        self.with_more_scratch(wanted, bound, &attempt)
    }

    #[cold]
    fn with_more_scratch(&mut self, mut wanted: usize, bound: usize, attempt: &Attempt) -> Report {
        let most = bound.min(self.cap);
        loop {
            // Rounding up keeps a run of ever larger modules from allocating for each. A scratch that will not be
            // kept may as well be one that needs no retry.
            let size = if wanted > LARGEST_KEPT { most } else { wanted.next_power_of_two().min(self.cap) };
            if size > self.capacity {
                self.grow(size);
            }
            let (tried, report) = (self.capacity, attempt(self.scratch()));
            if tried > LARGEST_KEPT {
                self.release();
            }
            if !lacks_scratch(&report) || tried < size || tried >= most {
                return report;
            }
            wanted = tried.saturating_mul(GROWTH);
        }
    }

    /// Replaces the arena. If the allocator refuses the size, a smaller one may still do.
    fn grow(&mut self, size: usize) {
        self.release();
        let mut sizes = core::iter::successors(Some(size), |size| Some(size / 2).filter(|&half| half > 0));
        if let Some((arena, size)) = sizes.find_map(|size| Some((Bump::try_with_capacity(size).ok()?, size))) {
            (self.arena, self.capacity) = (Some(arena), size);
        }
    }

    fn scratch(&mut self) -> &mut [MaybeUninit<u8>] {
        let Some(arena) = &mut self.arena else { return &mut [] };
        arena.reset();
        // Filling with `uninit` compiles to nothing.
        arena.try_alloc_slice_fill_with(self.capacity, |_| MaybeUninit::uninit()).unwrap_or_default()
    }
}

impl Default for Validator {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::*;
    use std::{cell::RefCell, vec::Vec};

    /// The sizes offered to a module that is never satisfied.
    fn offers(validator: &mut Validator, module_bytes: usize) -> Vec<usize> {
        let sizes = RefCell::new(Vec::new());
        let report = validator.with_scratch(module_bytes, spvgate::scratch_bound(module_bytes), |scratch| {
            sizes.borrow_mut().push(scratch.len());
            Undecided::ScratchTooSmall.into()
        });
        assert_eq!(report.outcome, Outcome::Undecided(Undecided::ScratchTooSmall));
        sizes.into_inner()
    }

    #[test]
    fn retries_grow_to_the_cap_and_stop() {
        assert_eq!(offers(&mut Validator::with_memory_cap(3_000_000), 200_000), [1 << 20, 3_000_000]);
        assert_eq!(offers(&mut Validator::with_memory_cap(100), 200_000), [100]);
        assert_eq!(offers(&mut Validator::with_memory_cap(0), 200_000), [0]);
    }

    #[test]
    fn retries_reach_the_bound_and_a_huge_scratch_is_not_kept() {
        let mut validator = Validator::new();
        let sizes = offers(&mut validator, 8 << 20);
        assert!(sizes[sizes.len() - 1] >= spvgate::scratch_bound(8 << 20), "{sizes:?}");
        assert_eq!(validator.capacity(), 0);
    }
}

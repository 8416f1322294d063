//! The ways in: words or bytes, in either byte order and at any alignment.

use crate::arena::{Arena, Check};
use crate::decode::MAGIC;
use crate::rules::header;
use crate::tables::Context;
use crate::{Options, Outcome, Report, Undecided};
use core::mem::MaybeUninit;

/// The longest module that gets a verdict: 64 MiB.
pub const MAX_MODULE_BYTES: usize = 1 << 26;

/// A scratch size that suffices for any module of this length, under the default work budget.
///
/// It is a bound for the worst module. Real ones use a small part of it, and only that part is touched.
pub const fn scratch_bound(module_bytes: usize) -> usize {
    let bytes = if module_bytes < MAX_MODULE_BYTES { module_bytes } else { MAX_MODULE_BYTES };
    bytes * 31 + 32 * 1024
}

/// Validates a module of words, in either byte order.
///
/// ```
/// use core::mem::MaybeUninit;
/// use spvgate::{Options, Outcome};
///
/// let header_alone = [0x0723_0203, 0x0001_0000, 0, 1, 0];
/// let mut scratch = [MaybeUninit::uninit(); 4096];
/// let report = spvgate::validate(&header_alone, &Options::default(), &mut scratch);
/// let Outcome::Invalid(diagnostic) = report.outcome else { panic!() };
/// assert_eq!(diagnostic.rule.name(), "MemoryModelDeclaredOnce");
/// ```
pub fn validate(words: &[u32], options: &Options, scratch: &mut [MaybeUninit<u8>]) -> Report {
    run(bytemuck::must_cast_slice(words), options, scratch)
}

/// Validates a module of bytes, in either byte order and at any alignment.
///
/// A module that is misaligned, or not in the host's byte order, is first copied into the scratch.
pub fn validate_bytes(bytes: &[u8], options: &Options, scratch: &mut [MaybeUninit<u8>]) -> Report {
    run(bytes, options, scratch)
}

#[inline(never)]
fn run(bytes: &[u8], options: &Options, scratch: &mut [MaybeUninit<u8>]) -> Report {
    if bytes.len() > MAX_MODULE_BYTES {
        return Undecided::ModuleTooLarge.into();
    }
    let swapped = match header::check(bytes, options) {
        Ok(magic) => magic != MAGIC,
        Err(diagnostic) => return Report { outcome: Outcome::Invalid(diagnostic), scratch_used: 0 },
    };
    Arena::with(scratch, &(bytes, options), |arena, &(bytes, options)| {
        let cx = Context::new(arena, || native_words(&arena, bytes, swapped), options);
        let Ok(cx) = &cx else { return Undecided::ScratchTooSmall.into() };
        Report { outcome: cx.outcome(crate::pass::run(cx)), scratch_used: cx.arena.peak() }
    })
}

#[inline(always)]
fn native_words<'a>(arena: &Arena<'a>, bytes: &'a [u8], swapped: bool) -> Check<&'a [u32]> {
    match bytemuck::try_cast_slice(bytes) {
        Ok(words) if !swapped => Ok(words),
        _ => {
            let source = bytes.as_chunks().0;
            let word = |index| source.get(index).copied().map_or(0, u32::from_ne_bytes);
            Ok(arena.slice(source.len(), |index| if swapped { word(index).swap_bytes() } else { word(index) })?)
        }
    }
}

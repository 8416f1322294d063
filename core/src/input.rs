//! The ways in: words or bytes, in either byte order and at any alignment.

use crate::arena::{Arena, Check};
use crate::rules::header;
use crate::tables::Context;
use crate::{Options, Outcome, Report, Undecided};
use core::mem::MaybeUninit;

/// The longest module that gets a verdict: 64 MiB.
pub const MAX_MODULE_BYTES: usize = 1 << 26;

/// A scratch size that suffices for any module of this length, under the default work budget.
///
/// It is a bound for the worst module. Real ones use a small part of it, and only that part is touched.
///
/// ```
/// assert_eq!(spvgate::scratch_bound(1000), 60 * 1000 + (80 << 10));
/// ```
pub const fn scratch_bound(module_bytes: usize) -> usize {
    // The most bytes that one word can cost on a 64-bit machine, where a list takes up to four times its contents:
    //
    // Any word                 12   a copy in native form, and an index of sparse ids; or 20 with dense ids, whose
    //                               records then cost nothing more (a sparse one takes up to 40)
    // The dearest of these    195   a one-member struct: its type, shape, pairing, and measures under three layouts
    //                         136   a pointer parameter: four nodes and two edges of the variable-pointer graph
    //                         112   a call's argument: a distant use and two such edges
    //                         104   a group's target: its id, decorations and link
    //                         100   a block: its row, and its part in two dominator trees and the constructs
    //                          82   an entry point: its row, function and name
    // `spend_on_scratch`       16   for free: restrictions, carried globals, and runs of locations or captures
    //                           4   and 64 KiB in all, out of the work budget, at 16 steps or more for a byte
    //
    // The context, the first room of each list and up to 640 dense ids or 2,048 indexed ones come to under 16 KiB.
    let bytes = if module_bytes < MAX_MODULE_BYTES { module_bytes } else { MAX_MODULE_BYTES };
    bytes * 60 + (80 << 10)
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
    if seldom!(bytes.len() > MAX_MODULE_BYTES) {
        return Undecided::ModuleTooLarge.into();
    }
    let header = match header::check(bytes, options) {
        Ok(header) => header,
        Err(diagnostic) => return Report { outcome: Outcome::Invalid(diagnostic), scratch_used: 0 },
    };
    let report = Arena::with(scratch, Context::HEADER_BYTES, &(bytes, options), |arena, &(bytes, options)| {
        let cx = Context::new(arena, header, || native_words(&arena, bytes, header.is_swapped), options);
        let Ok(cx) = &cx else { return Undecided::ScratchTooSmall.into() };
        Report { outcome: cx.outcome(crate::pass::run(cx)), scratch_used: cx.arena.peak() }
    });
    report.unwrap_or(Undecided::ScratchTooSmall.into())
}

#[inline(always)]
pub(crate) fn native_words<'a>(arena: &Arena<'a>, bytes: &'a [u8], swapped: bool) -> Check<&'a [u32]> {
    match bytemuck::try_cast_slice(bytes) {
        Ok(words) if !swapped => Ok(words),
        _ => {
            core::hint::cold_path();
            let source = bytes.as_chunks().0;
            let word = |index| source.get(index).copied().map_or(0, u32::from_ne_bytes);
            Ok(arena.slice(source.len(), |index| if swapped { word(index).swap_bytes() } else { word(index) })?)
        }
    }
}

//! The caller's scratch, and the collections that live in it.

mod blank;
mod map;
#[allow(unsafe_code)]
mod raw;
mod sort;
mod temp;

pub(crate) use blank::{Blank, blank};
pub(crate) use map::Map;
#[cfg(feature = "admission")]
pub(crate) use raw::Lender;
pub(crate) use raw::{Arena, Front, Handle, List, Room, Slot, Temp};
pub(crate) use sort::{reverse, sort_by};
pub(crate) use temp::{Column, Stack};

/// Validation cannot go on. The reason is kept in the context, so that a result fits in a register.
#[derive(Debug)]
pub(crate) struct Stop;

impl Stop {
    /// Tells the compiler to lay out code and keep registers for the path that goes on.
    #[inline(always)]
    pub fn unlikely() -> Self {
        core::hint::cold_path();
        Self
    }
}

/// The result of a check, or of anything that needs scratch.
pub(crate) type Check<T = ()> = Result<T, Stop>;

/// For a look-up that fails only in a broken module, or never.
#[inline(always)]
pub(crate) fn unlikely_none<T>(found: Option<T>) -> Option<T> {
    if found.is_none() {
        core::hint::cold_path();
    }
    found
}

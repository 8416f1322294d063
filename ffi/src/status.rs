//! What every call returns.

use core::ffi::{CStr, c_char};
use spvgate::{Outcome, Undecided};
use spvgate_status::*;

/// The result of a call. Admit a module on `SPVGATE_OK` alone: later versions may add values.
///
/// Positive values are about the module, and negative ones about the call.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spvgate_status {
    /// The module is valid, or the call did what was asked.
    SPVGATE_OK = 0,
    /// The module breaks a rule.
    SPVGATE_INVALID = 1,
    /// No verdict, for a reason that has no value of its own.
    SPVGATE_UNDECIDED = 2,
    /// No verdict: the scratch ran out.
    SPVGATE_UNDECIDED_SCRATCH = 3,
    /// No verdict: the work budget ran out.
    SPVGATE_UNDECIDED_BUDGET = 4,
    /// No verdict: the module is longer than `SPVGATE_MAX_MODULE_BYTES`.
    SPVGATE_UNDECIDED_TOO_LARGE = 5,
    /// No verdict: the module needs rules that this build of the library leaves out.
    SPVGATE_UNDECIDED_FEATURE_OFF = 6,
    /// A pointer that is needed is null.
    SPVGATE_ERROR_NULL = -1,
    /// A pointer is not aligned for its type.
    SPVGATE_ERROR_MISALIGNED = -2,
    /// The module's length is no multiple of four, or a buffer's is impossible.
    SPVGATE_ERROR_LENGTH = -3,
    /// An environment, a flag or a field that this version does not know, or a report that it did not write.
    SPVGATE_ERROR_UNKNOWN_VALUE = -4,
    /// A struct's `size` field is not the size of any version of it.
    SPVGATE_ERROR_STRUCT_SIZE = -5,
    /// The scratch overlaps the module.
    SPVGATE_ERROR_OVERLAP = -6,
    /// The text was cut to fit the buffer.
    SPVGATE_ERROR_TRUNCATED = -7,
}

/// A value, or the status that the call ends with.
pub(crate) type Fallible<T = ()> = Result<T, spvgate_status>;

const TEXTS: &[(spvgate_status, &CStr)] = &[
    (SPVGATE_OK, c"ok"),
    (SPVGATE_INVALID, c"the module is invalid"),
    (SPVGATE_UNDECIDED, c"the module got no verdict"),
    (SPVGATE_UNDECIDED_SCRATCH, c"the scratch ran out"),
    (SPVGATE_UNDECIDED_BUDGET, c"the work budget ran out"),
    (SPVGATE_UNDECIDED_TOO_LARGE, c"the module is too large"),
    (SPVGATE_UNDECIDED_FEATURE_OFF, c"the module needs rules that are left out"),
    (SPVGATE_ERROR_NULL, c"a pointer is null"),
    (SPVGATE_ERROR_MISALIGNED, c"a pointer is misaligned"),
    (SPVGATE_ERROR_LENGTH, c"a length is no multiple of four, or is impossible"),
    (SPVGATE_ERROR_UNKNOWN_VALUE, c"an argument has an unknown value"),
    (SPVGATE_ERROR_STRUCT_SIZE, c"a struct's size field is wrong"),
    (SPVGATE_ERROR_OVERLAP, c"the scratch overlaps the module"),
    (SPVGATE_ERROR_TRUNCATED, c"the text does not fit the buffer"),
];

impl From<Outcome> for spvgate_status {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Valid => SPVGATE_OK,
            Outcome::Invalid(_) => SPVGATE_INVALID,
            Outcome::Undecided(Undecided::ScratchTooSmall) => SPVGATE_UNDECIDED_SCRATCH,
            Outcome::Undecided(Undecided::BudgetSpent) => SPVGATE_UNDECIDED_BUDGET,
            Outcome::Undecided(Undecided::ModuleTooLarge) => SPVGATE_UNDECIDED_TOO_LARGE,
            Outcome::Undecided(Undecided::FeatureOff(_)) => SPVGATE_UNDECIDED_FEATURE_OFF,
            Outcome::Undecided(_) => SPVGATE_UNDECIDED,
        }
    }
}

impl From<Fallible> for spvgate_status {
    fn from(result: Fallible) -> Self {
        result.err().unwrap_or(SPVGATE_OK)
    }
}

pub(crate) fn status_text(status: i32) -> &'static CStr {
    TEXTS.iter().find(|(known, _)| *known as i32 == status).map_or(c"unknown status", |(_, text)| text)
}

/// A few words for a `spvgate_status`. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn spvgate_status_text(status: i32) -> *const c_char {
    status_text(status).as_ptr()
}

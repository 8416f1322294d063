//! The validation functions of SPIRV-Tools' `libspirv.h`, so that its callers need only relink.
//!
//! Names, types and values are those of that header. Enums arrive as integers and are checked. A pointer that may
//! be null is an `Option` of a reference or a box, which has the same representation, and the caller keeps the
//! promises of that type: it is valid, and it is destroyed once.

#![allow(non_snake_case)]
#![warn(missing_docs)]

mod diagnostic;
mod environment;
mod options;

use diagnostic::{Diagnostic, Position};
use spvgate::{Env, Options, Refusal, Undecided};
use spvgate_alloc::Validator;
use std::cell::RefCell;
use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

const SUCCESS: c_int = 0;
const ERROR_INTERNAL: c_int = -1;
const ERROR_OUT_OF_MEMORY: c_int = -2;
const ERROR_INVALID_POINTER: c_int = -3;
const ERROR_INVALID_BINARY: c_int = -4;
const ERROR_INVALID_DIAGNOSTIC: c_int = -8;

/// `spv_context_t`. It never changes, so threads may share it.
pub struct Context(Options);

/// `spv_const_binary_t`.
#[repr(C)]
pub struct Binary {
    code: *const u32,
    word_count: usize,
}

/// Where the caller wants a diagnostic, if anywhere.
type DiagnosticSlot<'a> = Option<&'a mut MaybeUninit<Option<Box<Diagnostic>>>>;

thread_local! {
    static VALIDATOR: RefCell<Validator> = const { RefCell::new(Validator::new()) };
}

/// The library's version.
#[unsafe(no_mangle)]
pub extern "C" fn spvSoftwareVersionString() -> *const c_char {
    concat!("v", env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The library's name and version.
#[unsafe(no_mangle)]
pub extern "C" fn spvSoftwareVersionDetailsString() -> *const c_char {
    concat!("spvgate v", env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// A context for an environment, or null if there is no such environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvContextCreate(env: u32) -> Option<Box<Context>> {
    Env::from_number(env).map(|env| Box::new(Context(Options::new(env))))
}

/// Frees a context.
#[unsafe(no_mangle)]
pub extern "C" fn spvContextDestroy(_context: Option<Box<Context>>) {}

/// Validates with the default options.
///
/// # Safety
/// `code` is null or points to `word_count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidateBinary(
    context: Option<&Context>,
    code: *const u32,
    word_count: usize,
    slot: DiagnosticSlot,
) -> c_int {
    // SAFETY: the contract is the same.
    unsafe { spvValidate(context, Some(&Binary { code, word_count }), slot) }
}

/// Validates with the default options.
///
/// # Safety
/// The binary's `code` is null or points to `word_count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidate(
    context: Option<&Context>,
    binary: Option<&Binary>,
    slot: DiagnosticSlot,
) -> c_int {
    // SAFETY: the contract is the same.
    unsafe { spvValidateWithOptions(context, None, binary, slot) }
}

/// Validates in the context's environment. Null options are the default ones.
///
/// # Safety
/// The binary's `code` is null or points to `word_count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidateWithOptions(
    context: Option<&Context>,
    options: Option<&Options>,
    binary: Option<&Binary>,
    slot: DiagnosticSlot,
) -> c_int {
    let mut slot = slot.map(|slot| slot.write(None));
    let (Some(Context(defaults)), Some(binary)) = (context, binary) else { return ERROR_INVALID_POINTER };
    let mut options = *options.unwrap_or(defaults);
    options.env = defaults.env;
    // Callers cast byte buffers to words, so the alignment is not relied on.
    let bytes: &[u8] = match binary.code.is_null() {
        true => &[],
        // SAFETY: the caller vouches for this many words.
        false => unsafe { std::slice::from_raw_parts(binary.code.cast(), binary.word_count * 4) },
    };
    // The thread's validator is gone when a destructor calls at the thread's exit.
    let code = VALIDATOR.try_with(|validator| validate(&mut validator.borrow_mut(), bytes, &options, slot.take()));
    code.unwrap_or_else(|_| {
        std::hint::cold_path();
        validate(&mut Validator::new(), bytes, &options, slot)
    })
}

#[inline(always)]
fn validate(
    validator: &mut Validator,
    bytes: &[u8],
    options: &Options,
    slot: Option<&mut Option<Box<Diagnostic>>>,
) -> c_int {
    match validator.validate_bytes(bytes, options).result() {
        Ok(()) => SUCCESS,
        Err(refusal) => refuse(bytes, &refusal, slot),
    }
}

#[cold]
fn refuse(bytes: &[u8], refusal: &Refusal, slot: Option<&mut Option<Box<Diagnostic>>>) -> c_int {
    let (code, offset) = match refusal {
        Refusal::Invalid(diagnostic) => (ERROR_INVALID_BINARY, diagnostic.offset),
        Refusal::Undecided(Undecided::ScratchTooSmall | Undecided::ModuleTooLarge) => (ERROR_OUT_OF_MEMORY, 0),
        Refusal::Undecided(_) => (ERROR_INTERNAL, 0),
    };
    if let Some(slot) = slot {
        *slot = Some(Diagnostic::new(Position::of_instruction(bytes, offset), refusal.to_string().into()));
    }
    code
}

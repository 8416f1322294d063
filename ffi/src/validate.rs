//! The ways in.

use crate::pointers::{self, Versioned};
use crate::spvgate_status::{self, *};
use crate::status::Fallible;
use crate::{spvgate_options, spvgate_report};
use core::ffi::c_void;
use core::mem::MaybeUninit;

/// The longest module that gets a verdict: 64 MiB.
pub const SPVGATE_MAX_MODULE_BYTES: usize = 67_108_864;
const _: () = assert!(SPVGATE_MAX_MODULE_BYTES == spvgate::MAX_MODULE_BYTES);

/// A scratch size that suffices for any module of this length, under the default work budget.
///
/// It is a bound for the worst module. Real ones use a small part of it, and only that part is touched.
#[unsafe(no_mangle)]
pub extern "C" fn spvgate_scratch_bound(code_size: usize) -> usize {
    spvgate::scratch_bound(code_size)
}

/// Validates a module of `code_size` bytes, in either byte order. `SPVGATE_OK` alone admits it.
///
/// The scratch may be uninitialised, and at any alignment. `report` may be null.
///
/// # Safety
/// Each buffer has the size that is given for it. Until the call returns, nothing else uses the scratch or changes the
/// module: copy a module out of memory that an untrusted party can write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_validate(
    code: *const u32,
    code_size: usize,
    options: *const spvgate_options,
    scratch: *mut c_void,
    scratch_size: usize,
    report: *mut spvgate_report,
) -> spvgate_status {
    // SAFETY: the contracts are the same.
    unsafe {
        if !code.is_aligned() {
            return spvgate_report::answer(report, || Err(SPVGATE_ERROR_MISALIGNED));
        }
        spvgate_validate_bytes(code.cast(), code_size, options, scratch, scratch_size, report)
    }
}

/// Like `spvgate_validate`, for a module at any alignment. One that is misaligned is first copied into the scratch.
///
/// # Safety
/// As for `spvgate_validate`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_validate_bytes(
    code: *const c_void,
    code_size: usize,
    options: *const spvgate_options,
    scratch: *mut c_void,
    scratch_size: usize,
    report: *mut spvgate_report,
) -> spvgate_status {
    // SAFETY: the caller vouches for every pointer.
    unsafe {
        spvgate_report::answer(report, || {
            let options = Versioned::new(options)?.read()?.convert()?;
            let (module, scratch) = module_and_scratch(code, code_size, scratch, scratch_size)?;
            Ok(spvgate::validate_bytes(module, &options, scratch))
        })
    }
}

/// # Safety
/// As for `spvgate_validate`, for all of `'a`.
pub(crate) unsafe fn module_and_scratch<'a>(
    code: *const c_void,
    code_size: usize,
    scratch: *mut c_void,
    scratch_size: usize,
) -> Fallible<(&'a [u8], &'a mut [MaybeUninit<u8>])> {
    let module = pointers::array(pointers::checked(code.cast::<u8>())?.as_ptr(), code_size)?;
    let mut scratch = pointers::array(scratch.cast::<MaybeUninit<u8>>(), scratch_size)?;
    if !code_size.is_multiple_of(4) {
        return Err(SPVGATE_ERROR_LENGTH);
    }
    if pointers::overlap(module, scratch) {
        return Err(SPVGATE_ERROR_OVERLAP);
    }
    // SAFETY: the caller vouches for both, and they are apart.
    Ok(unsafe { (module.as_ref(), scratch.as_mut()) })
}

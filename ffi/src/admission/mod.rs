//! Devices, specialization, reflection and pipelines.

pub mod admit;
pub mod device;
pub mod reflection;

use crate::pointers;
use crate::status::Fallible;
use core::ffi::c_char;

/// The bytes of a C string.
///
/// # Safety
/// `text` is null, or a C string that lasts for `'a`.
unsafe fn bytes_of<'a>(text: *const c_char) -> Fallible<&'a [u8]> {
    let start = pointers::checked(text.cast::<u8>())?;
    // SAFETY: the string ends at its NUL. The reads are volatile so that they do not become a call of `strlen`.
    unsafe {
        let length = (0..usize::MAX).take_while(|&at| start.add(at).read_volatile() != 0).count();
        Ok(core::slice::from_raw_parts(start.as_ptr(), length))
    }
}

/// # Safety
/// `start` points to `count` values that last for `'a`, unless that is zero.
unsafe fn items<'a, T>(start: *const T, count: usize) -> Fallible<&'a [T]> {
    // SAFETY: the caller vouches for them.
    Ok(unsafe { pointers::array(start, count)?.as_ref() })
}

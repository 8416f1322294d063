//! spvgate's C interface. `cargo xtask header` makes `include/spvgate.h` from this source, so the names and the
//! comments of public items are written for C.
//!
//! An export converts its arguments with the `pointers` module, calls the core, and returns a status.

#![no_std]
#![allow(non_camel_case_types)]
#![deny(missing_docs, clippy::undocumented_unsafe_blocks)]
#![cfg_attr(not(test), deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic))]

#[cfg(feature = "admission")]
mod admission;
mod env;
mod options;
mod pointers;
mod report;
mod status;
mod text;
mod validate;

#[cfg(feature = "admission")]
pub use admission::{admit::*, device::*, reflection::*};
pub use {env::*, options::*, report::*, status::*, validate::*};

// Tests and debug builds unwind, which only `std` can do.
#[cfg(any(test, panic = "unwind"))]
extern crate std;

/// An optimised build never gets here, so it links where there is no `abort`. That link is the proof.
#[cfg(not(any(test, panic = "unwind")))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // cbindgen:ignore
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn spvgate_version() -> *const core::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

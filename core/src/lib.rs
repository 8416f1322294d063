#![no_std]
#[macro_use]
pub mod grammar;
#[macro_use]
mod diagnostic;
mod class;
mod conditions;
mod env;
mod options;
mod outcome;
pub use diagnostic::*;
pub use env::*;
pub use options::*;
pub use outcome::*;
pub const MAX_MODULE_BYTES: usize = 1;

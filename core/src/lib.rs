//! Validates untrusted SPIR-V in one pass, with no heap and no panic.
//!
//! [`validate`] takes a module, [`Options`] and scratch memory, and gives a [`Report`]. Its [`Outcome`] is
//! valid, invalid with a [`Diagnostic`], or undecided. Only a valid module should go on to a compiler.
//!
//! Inside, data flows one way: the generated [`grammar`] drives decoding, the pass fills tables in the
//! scratch, and rules, grouped by [`Topic`], read those tables.

#![no_std]
#![deny(unsafe_code, missing_docs)]
#![cfg_attr(not(test), deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic))]

#[macro_use]
pub mod grammar;
#[macro_use]
mod macros;

#[cfg(feature = "admission")]
pub mod admission;
mod arena;
mod class;
mod conditions;
mod decode;
mod diagnostic;
mod env;
mod input;
mod options;
mod outcome;
mod pass;
mod rules;
mod tables;

pub use diagnostic::{Diagnostic, Message, Rule, Vuid};
pub use env::{Api, Env};
pub use input::{MAX_MODULE_BYTES, scratch_bound, validate, validate_bytes};
pub use options::{DescriptorLayout, Limits, Options};
pub use outcome::{Feature, Outcome, Refusal, Report, Undecided};
pub use rules::{Topic, rules, topics};

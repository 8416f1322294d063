//! The rule cases' runner, and the assembler that it uses. `README.md` describes the format.

pub mod assembler;
pub mod case;
#[path = "../../cli/src/flags.rs"]
mod flags;
pub mod fuzzed;
pub mod reference;
pub mod runner;

#[cfg(all(doctest, feature = "messages"))]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingExamples;

#[cfg(all(doctest, feature = "all-rules"))]
#[doc = include_str!("../../README.md")]
struct ReadmeExamples;

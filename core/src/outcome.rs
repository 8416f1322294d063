//! What validation answers.

use crate::Diagnostic;
use core::fmt;

/// The answer for one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct Report {
    /// The verdict.
    pub outcome: Outcome,
    /// The most scratch that was in use at once, in bytes.
    pub scratch_used: usize,
}

/// A verdict, or the reason for having none. Only [`Outcome::Valid`] admits a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// Every rule holds.
    Valid,
    /// A rule is broken.
    Invalid(Diagnostic),
    /// Validation could not finish.
    Undecided(Undecided),
}

/// Why validation could not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Undecided {
    /// The scratch ran out. [`scratch_bound`](crate::scratch_bound) always suffices.
    ScratchTooSmall,
    /// [`Options::work_budget`](crate::Options::work_budget) ran out.
    BudgetSpent,
    /// The module is longer than [`MAX_MODULE_BYTES`](crate::MAX_MODULE_BYTES).
    ModuleTooLarge,
    /// The module needs rules that this build leaves out.
    FeatureOff(Feature),
}

/// A family of rules behind a Cargo feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// The stages from vertex to fragment, and task and mesh shaders.
    Graphics,
    /// Images and samplers.
    Images,
    /// Variable, untyped and device-address pointers.
    Pointers,
    /// Group and subgroup operations.
    Subgroups,
    /// OpenCL kernels.
    Kernel,
    /// Debug information and reflection sets.
    DebugInfo,
    /// Ray pipelines, ray queries and reordering.
    RayTracing,
    /// Cooperative matrices, cooperative and long vectors, tensors and graphs.
    Tensors,
    /// Descriptor heaps and single-vendor extensions.
    Vendor,
}

impl Feature {
    /// The Cargo feature's name.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Graphics => "graphics",
            Self::Images => "images",
            Self::Pointers => "pointers",
            Self::Subgroups => "subgroups",
            Self::Kernel => "kernel",
            Self::DebugInfo => "debug-info",
            Self::RayTracing => "ray-tracing",
            Self::Tensors => "tensors",
            Self::Vendor => "vendor",
        }
    }

    /// Whether this build has the family's rules.
    #[inline(always)]
    pub const fn is_on(self) -> bool {
        match self {
            Self::Graphics => cfg!(feature = "graphics"),
            Self::Images => cfg!(feature = "images"),
            Self::Pointers => cfg!(feature = "pointers"),
            Self::Subgroups => cfg!(feature = "subgroups"),
            Self::Kernel => cfg!(feature = "kernel"),
            Self::DebugInfo => cfg!(feature = "debug-info"),
            Self::RayTracing => cfg!(feature = "ray-tracing"),
            Self::Tensors => cfg!(feature = "tensors"),
            Self::Vendor => cfg!(feature = "vendor"),
        }
    }
}

/// Why a module is not admitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// A rule is broken.
    Invalid(Diagnostic),
    /// Validation could not finish.
    Undecided(Undecided),
}

impl Report {
    /// Whether the module is admitted.
    pub const fn is_valid(&self) -> bool {
        matches!(self.outcome, Outcome::Valid)
    }

    /// The outcome in the form that `?` takes.
    pub const fn result(&self) -> Result<(), Refusal> {
        match self.outcome {
            Outcome::Valid => Ok(()),
            Outcome::Invalid(diagnostic) => Err(Refusal::Invalid(diagnostic)),
            Outcome::Undecided(reason) => Err(Refusal::Undecided(reason)),
        }
    }
}

impl From<Refusal> for Outcome {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Invalid(diagnostic) => Self::Invalid(diagnostic),
            Refusal::Undecided(reason) => Self::Undecided(reason),
        }
    }
}

impl From<Outcome> for Report {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, scratch_used: 0 }
    }
}

impl From<Undecided> for Report {
    fn from(reason: Undecided) -> Self {
        Self { outcome: Outcome::Undecided(reason), scratch_used: 0 }
    }
}

impl Undecided {
    fn write_to(&self, out: &mut impl fmt::Write) -> fmt::Result {
        match self {
            Self::ScratchTooSmall => out.write_str("the scratch memory is too small for this module"),
            Self::BudgetSpent => out.write_str("the work budget is too small for this module"),
            Self::ModuleTooLarge => {
                out.write_str("the module is over the limit of ")?;
                crate::diagnostic::number::<10>(out, crate::MAX_MODULE_BYTES as u32, 1)?;
                out.write_str(" bytes")
            }
            Self::FeatureOff(feature) => {
                out.write_str("the module needs the rules of the Cargo feature ")?;
                out.write_str(feature.name())
            }
        }
    }
}

impl Refusal {
    /// Writes what `Display` does, without `core::fmt`'s machinery.
    pub fn write_to(&self, out: &mut impl fmt::Write) -> fmt::Result {
        match self {
            Self::Invalid(diagnostic) => diagnostic.write_to(out),
            Self::Undecided(reason) => reason.write_to(out),
        }
    }
}

impl fmt::Display for Undecided {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write_to(out)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write_to(out)
    }
}

impl core::error::Error for Undecided {}
impl core::error::Error for Refusal {}

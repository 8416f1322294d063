//! Admits a module for one device, one set of specialization values and one pipeline, and reports what it needs.
//!
//! [`admit`] runs the same pass as [`validate`](crate::validate), and then works from the pass's tables. Like it, it
//! uses only the caller's scratch and cannot panic. [`link`] matches the stages of a graphics pipeline.
//!
//! ```
//! use core::mem::MaybeUninit;
//! use spvgate::admission::{Device, Feature, Limit, Request, admit};
//!
//! const DEVICE: Device =
//!     Device::vulkan(1, 1).with(Feature::shaderInt64).with_limit(Limit::maxComputeSharedMemorySize, 32 << 10);
//!
//! # let module: &[u8] = &[];
//! let mut scratch = [MaybeUninit::uninit(); 1 << 16];
//! match admit(module, &Request::for_device(&DEVICE), &mut scratch).result() {
//!     Ok(reflection) => println!("{:?}", reflection.entry_points),
//!     Err(refusal) => println!("{refusal}"),
//! }
//! ```

pub(crate) mod checks;
mod device;
mod fold;
#[rustfmt::skip]
mod generated;
pub(crate) mod layout;
pub(crate) mod pipeline;
pub(crate) mod reflect;
mod reflection;
mod sizes;
pub(crate) mod specialize;
mod structures;
pub(crate) mod text;
mod varyings;

use device::Needs;
pub use device::{Device, Extension, Feature, Limit, Need};
pub use layout::{LayoutBinding, PipelineLayout, PushConstantRange};
pub use pipeline::{LinkError, link};
pub use reflection::{Binding, Constant, DescriptorType, EntryPoint, Reflection, Scalar, Stages, Varying};
pub use specialize::{MapEntry, Specialization};
pub use structures::{Member, Structure, Target, enumerant};

use crate::arena::{Arena, Check, Lender};
use crate::decode::Header;
use crate::rules::header;
use crate::tables::Context;
use crate::{MAX_MODULE_BYTES, Options, Outcome, Refusal, Report, Undecided};
use core::mem::MaybeUninit;
use specialize::Values;

/// What a module is to be admitted for.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Request<'r> {
    /// A device replaces the environment, and adds the relaxations that its features allow.
    pub options: Options,
    /// The device, with the features and extensions that are enabled on it.
    pub device: Option<&'r Device>,
    /// Values for specialization constants. With a device, a layout or any value, the others take their defaults.
    pub specialization: Specialization<'r>,
    /// Passes over a value whose id the module lacks, as Vulkan does, so that stages can share their values.
    pub ignore_unknown_constants: bool,
    /// Leaves specialization constants open, and what depends on them unchecked: for `vkCreateShaderModule`.
    /// `specialization` is then not read.
    pub defer_specialization: bool,
    /// The name of the entry points to check and report. By default, all are.
    pub entry_point: Option<&'r [u8]>,
    /// The stages of the entry points to check and report. By default, all are.
    pub stages: Option<Stages>,
    /// The layout that must hold their descriptors and push constants.
    pub layout: Option<PipelineLayout<'r>>,
}

impl<'r> Request<'r> {
    /// Validation and reflection, for no device in particular.
    pub const fn new(options: Options) -> Self {
        Self {
            options,
            device: None,
            specialization: Specialization { entries: &[], data: &[] },
            ignore_unknown_constants: false,
            defer_specialization: false,
            entry_point: None,
            stages: None,
            layout: None,
        }
    }

    /// Every entry point, with its constants at their defaults, on this device.
    pub const fn for_device(device: &'r Device) -> Self {
        Self { device: Some(device), ..Self::new(Options::new(device.env())) }
    }

    /// Whether the verdict is about the specialized module. If not, defaults serve only the reflection.
    fn is_specialized(&self) -> bool {
        self.device.is_some() || self.layout.is_some() || !self.specialization.entries.is_empty()
    }
}

/// The answer for one module and one request.
#[derive(Clone, Copy, Debug)]
#[must_use]
#[non_exhaustive]
pub struct Admission<'s> {
    /// The verdict.
    pub report: Report,
    /// What an admitted module needs. It lives in the scratch, and does not borrow the module.
    pub reflection: Option<&'s Reflection<'s>>,
}

impl<'s> Admission<'s> {
    /// The answer in the form that `?` takes.
    pub fn result(&self) -> Result<&'s Reflection<'s>, Refusal> {
        self.report.result()?;
        self.reflection.ok_or(Refusal::Undecided(Undecided::ScratchTooSmall))
    }

    fn refused(outcome: Outcome) -> Self {
        Self { report: outcome.into(), reflection: None }
    }
}

/// A scratch size that suffices for [`admit`] on any module of this length, with so many specialization values, under
/// the default work budget. Real modules use little more than they do in [`validate`](crate::validate).
pub const fn scratch_bound(module_bytes: usize, values: usize) -> usize {
    // A second pass tells a fault of the values from one of the module. Reports take at most two bytes for each step.
    let bytes = if module_bytes < MAX_MODULE_BYTES { module_bytes } else { MAX_MODULE_BYTES };
    let each_pass = crate::scratch_bound(bytes).saturating_add(values.saturating_mul(64));
    each_pass.saturating_mul(2).saturating_add(bytes * 32).saturating_add(2 << 20)
}

/// Validates a module of either byte order, at any alignment, checks it against the request, and reflects it.
pub fn admit<'s>(module: &[u8], request: &Request, scratch: &'s mut [MaybeUninit<u8>]) -> Admission<'s> {
    if module.len() > MAX_MODULE_BYTES {
        return Admission::refused(Outcome::Undecided(Undecided::ModuleTooLarge));
    }
    let options = request.device.map_or(request.options, |device| device.applied_to(request.options));
    let header = match header::check(module, &options) {
        Ok(header) => header,
        Err(diagnostic) => return Admission::refused(Outcome::Invalid(diagnostic)),
    };
    let (size, mut left, mut scratch_used) = (scratch.len(), scratch, 0);
    let mut attempt = |task| {
        let spent = size - left.len();
        let found = Arena::lending(
            &mut left,
            Context::HEADER_BYTES,
            &(module, request, &options),
            |arena, lender, &(module, request, options)| {
                let found = attempt(arena, lender, (module, header), (request, options), task);
                scratch_used = scratch_used.max(spent + arena.peak());
                found
            },
        );
        found.unwrap_or(Attempt::NO_ROOM)
    };
    let mut found = attempt(if request.defer_specialization { Task::Open } else { Task::Specialized });
    if let (Outcome::Invalid(diagnostic), true) = (found.outcome, found.may_rest_on_values) {
        found = attempt(if request.is_specialized() { Task::PassAlone } else { Task::Open });
        if request.is_specialized() && found.outcome == Outcome::Valid {
            found.outcome = Outcome::Invalid(crate::Diagnostic { is_specialized: true, ..diagnostic });
        }
    }
    let reflection = found.reflection.filter(|_| found.outcome == Outcome::Valid);
    Admission { report: Report { outcome: found.outcome, scratch_used }, reflection }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Specialized,
    /// Everything, with the constants left open.
    Open,
    /// Plain validation.
    PassAlone,
}

struct Attempt<'s> {
    outcome: Outcome,
    reflection: Option<&'s Reflection<'s>>,
    /// Whether the pass refused the module after it had seen a specialization constant's value.
    may_rest_on_values: bool,
}

impl Attempt<'_> {
    const NO_ROOM: Self =
        Self { outcome: Outcome::Undecided(Undecided::ScratchTooSmall), reflection: None, may_rest_on_values: false };
}

#[inline(never)]
fn attempt<'s, 'a>(
    arena: Arena<'a>,
    lender: Lender<'s, 'a>,
    (module, header): (&'a [u8], Header),
    (request, options): (&'a Request<'a>, &'a Options),
    task: Task,
) -> Attempt<'s> {
    let mut found = Attempt::NO_ROOM;
    let cx = Context::new(arena, header, || crate::input::native_words(&arena, module, header.is_swapped), options);
    let Ok(cx) = &cx else { return found };
    cx.variables.logs_every_use.set(true);
    let mut work = || -> Check {
        let values = Values::install(cx, (task == Task::Specialized).then_some(request.specialization))?;
        let pass = crate::pass::run(cx);
        if cx.outcome(pass) != Outcome::Valid {
            found.may_rest_on_values = values.were_seen();
            return Err(crate::arena::Stop);
        }
        if task != Task::PassAlone {
            found.reflection = Some(after_pass(cx, lender, request, values)?);
        }
        Ok(())
    };
    let result = work();
    Attempt { outcome: cx.outcome(result), ..found }
}

/// Apart from its caller, so that its frame is not on the stack during the pass.
#[inline(never)]
fn after_pass<'s, 'a>(
    cx: &Context<'a>,
    lender: Lender<'s, 'a>,
    request: &Request,
    values: &Values<'a>,
) -> Check<&'s Reflection<'s>> {
    values.check_given(cx, request.ignore_unknown_constants)?;
    let judge = checks::Judge::new(cx, request, values);
    let reflection = reflect::module(cx, lender, request, values, judge.as_ref())?;
    judge.as_ref().map_or(Ok(()), checks::Judge::code)?;
    Ok(reflection)
}

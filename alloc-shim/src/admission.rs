//! Admission with owned results.

use crate::{GROWTH, HEADROOM, Validator, lacks_scratch};
use alloc::string::String;
use alloc::vec::Vec;
use bumpalo::Bump;
use core::cell::Cell;
use core::fmt;
use core::mem::MaybeUninit;
use hashbrown::HashMap;
use spvgate::admission::{self, Binding, Constant, Request, Varying};
use spvgate::grammar::{ExecutionModel, Op};
use spvgate::{Refusal, Report};

/// What an admitted module needs. Text from the module is untrusted, and has had bad UTF-8 replaced.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reflection {
    /// The entry points that were asked for, in the module's order.
    pub entry_points: Vec<EntryPoint>,
    /// The numbers of the capabilities that it declares.
    pub capabilities: Vec<u32>,
    /// The SPIR-V extensions that it declares.
    pub extensions: Vec<String>,
    /// Its constants that have a SpecId. A pipeline may set them for any entry point.
    pub constants: Vec<Constant>,
    names: HashMap<u32, String>,
}

/// What one entry point needs. [`spvgate::admission::EntryPoint`] describes the fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct EntryPoint {
    pub name: String,
    pub model: ExecutionModel,
    pub workgroup_size: Option<[u32; 3]>,
    pub shared_bytes: u32,
    pub bindings: Vec<Binding>,
    pub push_constants: Option<(u32, u32)>,
    pub inputs: Vec<Varying<'static>>,
    pub outputs: Vec<Varying<'static>>,
}

impl EntryPoint {
    /// The first variable at this set and binding, if the entry point uses one.
    pub fn binding(&self, set: u32, binding: u32) -> Option<&Binding> {
        let start = self.bindings.partition_point(|each| (each.set, each.binding) < (set, binding));
        self.bindings.get(start).filter(|each| (each.set, each.binding) == (set, binding))
    }
}

impl From<&admission::EntryPoint<'_>> for EntryPoint {
    fn from(view: &admission::EntryPoint) -> Self {
        Self {
            name: view.name.to_string_lossy().into(),
            model: view.model,
            workgroup_size: view.workgroup_size,
            shared_bytes: view.shared_bytes,
            bindings: view.bindings.to_vec(),
            push_constants: view.push_constants,
            inputs: view.inputs.iter().map(Varying::detached).collect(),
            outputs: view.outputs.iter().map(Varying::detached).collect(),
        }
    }
}

impl Reflection {
    /// An owned copy of the views of this module, with the names that the module gives.
    pub fn new(view: &admission::Reflection, module: &[u8]) -> Self {
        Self {
            entry_points: view.entry_points.iter().map(EntryPoint::from).collect(),
            capabilities: view.capabilities.to_vec(),
            extensions: view.extensions.iter().map(|name| name.to_string_lossy().into()).collect(),
            constants: view.constants.to_vec(),
            names: names(module, view),
        }
    }

    /// The first entry point with this name.
    pub fn entry_point(&self, name: &str) -> Option<&EntryPoint> {
        self.entry_points.iter().find(|entry| entry.name == name)
    }

    /// What the module calls a variable or a constant of this report, if it keeps names.
    pub fn name_of(&self, id: u32) -> Option<&str> {
        self.names.get(&id).map(String::as_str).filter(|name| !name.is_empty())
    }
}

/// The OpName of each id in the report.
fn names(module: &[u8], view: &admission::Reflection) -> HashMap<u32, String> {
    let variables = view.entry_points.iter().flat_map(|entry| {
        let varyings = entry.inputs.iter().chain(entry.outputs).map(|varying| varying.id);
        entry.bindings.iter().map(|binding| binding.id).chain(varyings)
    });
    let mut names: HashMap<u32, String> =
        variables.chain(view.constants.iter().map(|constant| constant.id)).map(|id| (id, String::new())).collect();
    let word = if module.first() == Some(&0x03) { u32::from_le_bytes } else { u32::from_be_bytes };
    let mut rest = module.as_chunks().0.get(5..).unwrap_or_default();
    while let Some((instruction, later)) =
        rest.first().and_then(|&head| rest.split_at_checked((word(head) as usize >> 16).max(1)))
    {
        match (Op(word(instruction[0]) as u16), instruction) {
            (Op::Function, _) => break,
            (Op::Name, [_, id, text @ ..]) => {
                if let Some(name) = names.get_mut(&word(*id)) {
                    let bytes = text.iter().flat_map(|&bytes| word(bytes).to_le_bytes()).take_while(|&byte| byte != 0);
                    *name = String::from_utf8_lossy_owned(bytes.collect());
                }
            }
            _ => {}
        }
        rest = later;
    }
    names
}

/// Why modules make no pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PipelineRefusal {
    /// The module at fault, by its place among those given.
    pub module: usize,
    /// What is wrong with it, alone or beside the others.
    pub refusal: Refusal,
}

impl fmt::Display for PipelineRefusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "module {}: {}", self.module, self.refusal)
    }
}

impl core::error::Error for PipelineRefusal {}

fn bound(module: &[u8], request: &Request) -> usize {
    admission::scratch_bound(module.len(), request.specialization.entries.len())
}

impl Validator {
    /// Validates a module, checks it against the request, and reports what it needs.
    ///
    /// ```
    /// use spvgate_alloc::Validator;
    /// use spvgate_alloc::spvgate::admission::{Device, Request};
    ///
    /// let device = Device::vulkan(1, 3);
    /// let refusal = Validator::new().admit(b"not a shader", &Request::for_device(&device)).unwrap_err();
    /// assert!(refusal.to_string().contains("fewer than the 5 of a header"));
    /// ```
    pub fn admit(&mut self, module: &[u8], request: &Request) -> Result<Reflection, Refusal> {
        let (report, found) = self.admit_with(module, request, |view| Reflection::new(view, module));
        report.result().map(|()| found.unwrap_or_default())
    }

    /// As [`Self::admit`], but lends the core's views to `read` if the module is admitted, and so allocates no report.
    pub fn admit_with<R>(
        &mut self,
        module: &[u8],
        request: &Request,
        read: impl FnOnce(&admission::Reflection) -> R,
    ) -> (Report, Option<R>) {
        let (read, found) = (Cell::new(Some(read)), Cell::new(None));
        let report = self.with_scratch(module.len(), bound(module, request), |scratch| {
            let admission = admission::admit(module, request, scratch);
            found.set(admission.reflection.and_then(|view| read.take().map(|read| read(view))));
            admission.report
        });
        (report, found.take())
    }

    /// Admits each module for its request, and checks that the entry points that are asked for make one graphics
    /// pipeline on the first request's device. The memory cap holds for all modules together.
    pub fn link(&mut self, modules: &[(&[u8], Request)]) -> Result<(), PipelineRefusal> {
        self.release();
        let (arena, mut left, mut stages) = (Bump::new(), self.cap, Vec::new());
        for (index, (module, request)) in modules.iter().enumerate() {
            let mut size = module.len().saturating_mul(GROWTH).saturating_add(HEADROOM);
            let found = loop {
                size = size.min(left).min(bound(module, request));
                left -= size;
                let scratch = arena.try_alloc_slice_fill_with(size, |_| MaybeUninit::uninit()).unwrap_or_default();
                let is_last = scratch.is_empty() || size == bound(module, request);
                let admission = admission::admit(module, request, scratch);
                if !lacks_scratch(&admission.report) || is_last {
                    break admission.result();
                }
                size = size.saturating_mul(GROWTH);
            };
            let reflection = found.map_err(|refusal| PipelineRefusal { module: index, refusal })?;
            stages.extend(reflection.entry_points.iter().map(|entry| (index, entry)));
        }
        let device = modules.first().and_then(|(_, request)| request.device);
        admission::link(stages.iter().map(|&(_, entry)| entry), device).map_err(|error| PipelineRefusal {
            module: stages[error.stage].0,
            refusal: Refusal::Invalid(error.diagnostic),
        })
    }
}

//! The rules that need a device: what a module may declare, and most of "Runtime SPIR-V Validation".

pub(crate) mod atomics;
pub(crate) mod code;
pub(crate) mod feedback;
pub(crate) mod floats;
pub(crate) mod images;
pub(crate) mod indexing;
pub(crate) mod interfaces;
pub(crate) mod modes;
pub(crate) mod rays;
pub(crate) mod resources;
pub(crate) mod storage;
pub(crate) mod subgroups;
pub(crate) mod tensors;
pub(crate) mod vendor;
pub(crate) mod workgroups;

use super::fold::Value;
use super::sizes::Sizer;
use super::specialize::Values;
use super::{Device, EntryPoint, Extension, Feature, Limit, Needs, Request, Stages};
use crate::Rule;
use crate::arena::{Blank, Check, List, Map};
use crate::decode::Id;
use crate::grammar::{Capability, ExecutionModel, Op};
use crate::rules::entry::call_graph::Reach;
use crate::tables::{self, Context, Variable};
use core::cell::Cell;

rules! {
    VulkanHasCapability ["VUID-VkShaderModuleCreateInfo-pCode-08739"]: "no Vulkan device has the {Capability} capability";
    DeviceHasCapability ["VUID-VkShaderModuleCreateInfo-pCode-08740"]:
        "the {Capability} capability needs {capability needs}, which the device does not have enabled";
    VulkanHasExtension ["VUID-VkShaderModuleCreateInfo-pCode-08741"]: "no Vulkan device has this SPIR-V extension";
    DeviceHasExtension ["VUID-VkShaderModuleCreateInfo-pCode-08742"]:
        "{SPIR-V extension} needs {extension needs}, which the device does not have enabled";
    PortableInterpolation ["VUID-RuntimeSpirv-shaderSampleRateInterpolationFunctions-06325"]:
        "on this portability device, the {Capability} capability needs the {feature} feature";
    DeviceHasMeshStage ["VUID-VkPipelineShaderStageCreateInfo-stage-02091"]: "mesh stage {id} needs the {feature} feature";
    DeviceHasTaskStage ["VUID-VkPipelineShaderStageCreateInfo-stage-02092"]: "task stage {id} needs the {feature} feature";
}

/// The variables that an entry point uses, other than inputs and outputs.
type Used<'a> = List<'a, &'a Variable<'a>>;

/// A valid module, and the device that it is held against.
pub(super) struct Judge<'r, 'a> {
    cx: &'r Context<'a>,
    device: &'r Device,
    request: &'r Request<'r>,
    values: &'r Values<'a>,
    /// The stages of the entry points that are asked for.
    asked: Cell<Stages>,
    /// The most shared memory of any compute shader among them.
    most_shared: Cell<Option<u32>>,
    /// Whether the skim has to start before the functions.
    skims_declarations: Cell<bool>,
    /// The function that the skim is in.
    function: Cell<Id>,
    is_reach_known: Cell<bool>,
    /// Each entry point's float modes that the device cannot set for one width alone.
    tied_modes: Map<'a, ()>,
}

/// The capabilities of extensions start here. Only they have declarations that a device limits.
const FIRST_EXTENDED: u32 = 4096;

impl<'r, 'a> Judge<'r, 'a> {
    #[inline(always)]
    pub fn new(cx: &'r Context<'a>, request: &'r Request<'r>, values: &'r Values<'a>) -> Option<Self> {
        Some(Self {
            cx,
            device: request.device?,
            request,
            values,
            asked: Cell::default(),
            most_shared: Cell::default(),
            skims_declarations: Cell::default(),
            function: Cell::default(),
            is_reach_known: Cell::default(),
            tied_modes: Map::BLANK,
        })
    }

    /// The rule's message takes `subject`, then the feature.
    #[inline(always)]
    fn needs(&self, feature: Feature, rule: &'static Rule, subject: impl Into<u32>) -> Check {
        require!(self.cx, self.device.has(feature), *rule, subject.into(), feature);
        Ok(())
    }

    /// The rule's message takes the id, the value, the limit and the limit's value.
    #[inline(always)]
    fn at_most(&self, value: u32, limit: Limit, rule: &'static Rule, id: Id) -> Check {
        let most = self.device.limit(limit);
        require!(self.cx, value <= most, *rule, id, value, limit, most);
        Ok(())
    }

    /// The rule's message takes the opcode, the stages outside the limit, the limit and the limit's value.
    fn only_in(&self, limit: Limit, rule: &'static Rule, op: Op) -> Check {
        let supported = self.device.limit(limit);
        if self.asked.get().0 & !supported != 0 {
            let outside = self.stages()?.0 & !supported;
            require!(self.cx, outside == 0, *rule, op, outside, limit, supported);
        }
        Ok(())
    }

    /// The stages, among those asked for, that reach the function that the skim is in.
    fn stages(&self) -> Check<Stages> {
        self.stages_of(self.function.get())
    }

    fn stages_of(&self, function: Id) -> Check<Stages> {
        let cx = self.cx;
        if !self.is_reach_known.replace(true) {
            let entries = cx.functions.entry_points.iter().filter(|entry| self.request.asks_for(cx, entry));
            Reach::of(cx, entries.map(|entry| (entry.function, Stages::of(entry.model).0.into())))?;
        }
        let row = cx.function(function).filter(|row| row.visit.get() == cx.functions.visits.get());
        Ok(Stages(row.map_or(0, |row| row.reached_by.get() as u32)))
    }

    /// The bits of a scalar constant, or of one component of a constant vector.
    fn component(&self, id: Id, axis: u32) -> Option<u64> {
        let value = self.values.part(self.cx, self.values.of(self.cx, id), axis);
        if let Value::Bits(bits) = value { Some(bits) } else { None }
    }

    fn float(&self, id: Id, axis: u32) -> Option<f32> {
        self.component(id, axis).filter(|_| self.cx.type_of(id).width == 32).map(|bits| f32::from_bits(bits as u32))
    }

    /// Reports at the id's definition from now on.
    #[inline(always)]
    fn turn_to(&self, id: Id) {
        self.cx.at.set(self.cx.def(id).offset);
    }

    fn is_portability(&self) -> bool {
        self.device.has_extension(Extension::KHR_portability_subset)
    }

    #[inline]
    pub fn capability(&self, value: u32) -> Check {
        if value == Capability::Shader.into() {
            return Ok(());
        }
        self.skims_declarations.update(|skims| skims || value >= FIRST_EXTENDED);
        let needs = Needs::of_capability(value);
        require!(self.cx, needs.iter().next().is_some(), VulkanHasCapability, value);
        require!(self.cx, needs.iter().any(|need| self.device.meets(need)), DeviceHasCapability, value, value);
        if self.is_portability() && value == Capability::InterpolationFunction.into() {
            self.needs(Feature::shaderSampleRateInterpolationFunctions, &PortableInterpolation, value)?;
        }
        Ok(())
    }

    pub fn extension(&self, name: &[u8]) -> Check {
        let Some(number) = Needs::extension_number(name) else { fail!(self.cx, VulkanHasExtension) };
        let is_met = Needs::of_extension(number).iter().any(|need| self.device.meets(need));
        require!(self.cx, is_met, DeviceHasExtension, number, number);
        Ok(())
    }

    #[inline(never)]
    pub fn entry_point(
        &self,
        entry: &tables::EntryPoint<'a>,
        found: &EntryPoint,
        used: &Used<'a>,
        sizer: &Sizer<'_, 'a>,
    ) -> Check {
        self.cx.at.set(entry.offset);
        match entry.model {
            ExecutionModel::MeshEXT | ExecutionModel::MeshNV => {
                self.needs(Feature::meshShader, &DeviceHasMeshStage, found.id)?
            }
            ExecutionModel::TaskEXT | ExecutionModel::TaskNV => {
                self.needs(Feature::taskShader, &DeviceHasTaskStage, found.id)?
            }
            _ => {}
        }
        self.asked.update(|stages| stages | Stages::of(entry.model));
        if self.skims_declarations.get() {
            self.vendor_stage(entry)?;
        }
        self.workgroups(entry, found, used, sizer)?;
        self.modes(entry, found)?;
        self.interfaces(entry, found)?;
        if self.cx.has(Capability::TransformFeedback) || self.cx.has(Capability::GeometryStreams) {
            self.feedback(entry)?;
        }
        self.resources(found, used)
    }
}

//! The rules that need a device: what a module may declare, and most of "Runtime SPIR-V Validation".

pub(crate) mod code;
pub(crate) mod interfaces;
pub(crate) mod modes;
pub(crate) mod resources;
pub(crate) mod workgroups;

use super::sizes::Sizer;
use super::specialize::Values;
use super::{Device, EntryPoint, Extension, Feature, Limit, Needs};
use crate::Rule;
use crate::arena::{Check, List};
use crate::decode::Id;
use crate::grammar::{Capability, ExecutionModel};
use crate::tables::{self, Context, Variable};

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
#[derive(Clone, Copy)]
pub(super) struct Judge<'r, 'a> {
    pub cx: &'r Context<'a>,
    pub device: &'r Device,
    pub values: &'r Values<'a>,
}

impl<'a> Judge<'_, 'a> {
    /// The rule's message takes `subject`, then the feature.
    #[inline(always)]
    fn needs(self, feature: Feature, rule: &'static Rule, subject: impl Into<u32>) -> Check {
        require!(self.cx, self.device.has(feature), *rule, subject.into(), feature);
        Ok(())
    }

    /// The rule's message takes the id, the value, the limit and the limit's value.
    #[inline(always)]
    fn at_most(self, value: u32, limit: Limit, rule: &'static Rule, id: Id) -> Check {
        let most = self.device.limit(limit);
        require!(self.cx, value <= most, *rule, id, value, limit, most);
        Ok(())
    }

    /// Reports at the id's definition from now on.
    #[inline(always)]
    fn turn_to(self, id: Id) {
        self.cx.at.set(self.cx.def(id).offset);
    }

    fn is_portability(self) -> bool {
        self.device.has_extension(Extension::KHR_portability_subset)
    }

    #[inline]
    pub fn capability(self, value: u32) -> Check {
        if value == Capability::Shader.into() {
            return Ok(());
        }
        let needs = Needs::of_capability(value);
        require!(self.cx, needs.iter().next().is_some(), VulkanHasCapability, value);
        require!(self.cx, needs.iter().any(|need| self.device.meets(need)), DeviceHasCapability, value, value);
        if self.is_portability() && value == Capability::InterpolationFunction.into() {
            self.needs(Feature::shaderSampleRateInterpolationFunctions, &PortableInterpolation, value)?;
        }
        Ok(())
    }

    pub fn extension(self, name: &[u8]) -> Check {
        let Some(number) = Needs::extension_number(name) else { fail!(self.cx, VulkanHasExtension) };
        let is_met = Needs::of_extension(number).iter().any(|need| self.device.meets(need));
        require!(self.cx, is_met, DeviceHasExtension, number, number);
        Ok(())
    }

    #[inline(never)]
    pub fn entry_point(
        self,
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
        self.workgroups(entry, found, used, sizer)?;
        self.modes(entry, found)?;
        self.interfaces(entry, found)?;
        self.resources(found, used)
    }
}

//! Arrays of descriptors that are indexed with a variable.

use super::Judge;
use crate::Rule;
use crate::admission::{DescriptorType, Feature, reflect};
use crate::rules::prelude::*;
use StorageClass as In;

rules! {
    UniformBuffersIndexed ["VUID-StandaloneSpirv-UniformBufferArrayDynamicIndexing-10127"]: "index {id} is no constant, which needs the {feature} feature";
    SampledImagesIndexed ["VUID-StandaloneSpirv-SampledImageArrayDynamicIndexing-10128"]: "index {id} is no constant, which needs the {feature} feature";
    StorageBuffersIndexed ["VUID-StandaloneSpirv-StorageBufferArrayDynamicIndexing-10129"]: "index {id} is no constant, which needs the {feature} feature";
    StorageImagesIndexed ["VUID-StandaloneSpirv-StorageImageArrayDynamicIndexing-10130"]: "index {id} is no constant, which needs the {feature} feature";
    InputAttachmentsIndexed ["VUID-StandaloneSpirv-InputAttachmentArrayDynamicIndexing-10131"]: "index {id} is no constant, which needs the {feature} feature";
    UniformTexelsIndexed ["VUID-StandaloneSpirv-UniformTexelBufferArrayDynamicIndexing-10132"]: "index {id} is no constant, which needs the {feature} feature";
    StorageTexelsIndexed ["VUID-StandaloneSpirv-StorageTexelBufferArrayDynamicIndexing-10133"]: "index {id} is no constant, which needs the {feature} feature";
}

/// What it takes to index an array of descriptors with a variable. The specification asks for a capability, but
/// glslang and DXC declare none, so the feature behind that capability is what counts.
fn indexing(storage: StorageClass, data: &Type) -> Option<(Feature, &'static Rule)> {
    use DescriptorType as Is;
    let holds_descriptors = storage == In::UniformConstant || data.element().is_block();
    Some(match reflect::descriptor_type(storage, data.element()).filter(|_| data.is_array() && holds_descriptors)? {
        Is::UNIFORM_BUFFER => (Feature::shaderUniformBufferArrayDynamicIndexing, &UniformBuffersIndexed),
        Is::SAMPLER | Is::SAMPLED_IMAGE | Is::COMBINED_IMAGE_SAMPLER => {
            (Feature::shaderSampledImageArrayDynamicIndexing, &SampledImagesIndexed)
        }
        Is::STORAGE_BUFFER => (Feature::shaderStorageBufferArrayDynamicIndexing, &StorageBuffersIndexed),
        Is::STORAGE_IMAGE => (Feature::shaderStorageImageArrayDynamicIndexing, &StorageImagesIndexed),
        Is::INPUT_ATTACHMENT => (Feature::shaderInputAttachmentArrayDynamicIndexing, &InputAttachmentsIndexed),
        Is::UNIFORM_TEXEL_BUFFER => (Feature::shaderUniformTexelBufferArrayDynamicIndexing, &UniformTexelsIndexed),
        Is::STORAGE_TEXEL_BUFFER => (Feature::shaderStorageTexelBufferArrayDynamicIndexing, &StorageTexelsIndexed),
        _ => return None,
    })
}

impl Judge<'_, '_> {
    /// Whether the module has an array of descriptors that the device cannot index with a variable.
    #[inline(always)]
    pub(super) fn limits_indexes(&self) -> bool {
        let mut arrays = self.cx.variables.globals.iter().filter(|variable| variable.data.is_array());
        arrays.any(|array| indexing(array.storage, array.data).is_some_and(|(feature, _)| !self.device.has(feature)))
    }

    pub(super) fn access_chain(&self, inst: &Inst) -> Check {
        let cx = self.cx;
        let [first, second, third] = inst.args();
        let (base, data, index) = match inst.op {
            Op::AccessChain | Op::InBoundsAccessChain => (first, cx.type_of(first).element(), second),
            _ => (second, cx.ty(first), third),
        };
        // A heap is no array of descriptors, and may be indexed freely.
        if index == 0 || cx.is_constant(index) || cx.variable(base).is_some_and(|variable| !variable.data.exists()) {
            return Ok(());
        }
        indexing(cx.type_of(base).storage, data).map_or(Ok(()), |(feature, rule)| self.needs(feature, rule, index))
    }
}

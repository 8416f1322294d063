//! An entry point against a pipeline layout.

use super::{DescriptorType, EntryPoint, Stages};
use crate::rules::prelude::*;

rules! {
    BindingInLayout ["VUID-{CreateInfo}-layout-07988"]:
        "{id} is at set {n}, binding {n}, which the layout does not give to the {ExecutionModel} stage";
    BindingTypeFitsLayout ["VUID-{CreateInfo}-layout-07990"]:
        "{id} needs a descriptor of type {descriptor}, but the layout gives {descriptor} to the {ExecutionModel} stage";
    BindingCountFitsLayout ["VUID-{CreateInfo}-layout-07991"]:
        "{id} needs {n} descriptors, but the layout gives {n} to the {ExecutionModel} stage";
    PushConstantsInLayout ["VUID-{CreateInfo}-layout-07987"]:
        "{id} uses push constants from byte {n} to {n}, but the layout gives none to the {ExecutionModel} stage";
    PushConstantsFitLayout ["VUID-{CreateInfo}-layout-10069"]:
        "{id} uses push constants from byte {n} to {n}, outside the layout's range for the {ExecutionModel} stage";
}

/// A `VkDescriptorSetLayoutBinding`, with the number of its set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct LayoutBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// The type of its descriptors.
    pub descriptor_type: DescriptorType,
    /// How many there are.
    pub count: u32,
    /// The stages that can use them.
    pub stages: Stages,
}

/// `VkPushConstantRange`, and laid out as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct PushConstantRange {
    /// The stages that can use it.
    pub stages: Stages,
    /// Its first byte.
    pub offset: u32,
    /// Its bytes.
    pub size: u32,
}

/// What a `VkPipelineLayout` offers.
#[derive(Clone, Copy, Debug, Default)]
pub struct PipelineLayout<'r> {
    /// The bindings of all its sets, in any order.
    pub bindings: &'r [LayoutBinding],
    /// Its push-constant ranges.
    pub push_constants: &'r [PushConstantRange],
}

/// The table "Shader Resource and Descriptor Type Correspondence".
fn serves(offered: DescriptorType, needed: DescriptorType) -> bool {
    use DescriptorType as Is;
    match offered {
        _ if offered == needed => true,
        Is::MUTABLE_EXT => true,
        Is::COMBINED_IMAGE_SAMPLER => matches!(needed, Is::SAMPLER | Is::SAMPLED_IMAGE),
        Is::SAMPLE_WEIGHT_IMAGE_QCOM | Is::BLOCK_MATCH_IMAGE_QCOM => needed == Is::SAMPLED_IMAGE,
        Is::UNIFORM_BUFFER_DYNAMIC | Is::INLINE_UNIFORM_BLOCK => needed == Is::UNIFORM_BUFFER,
        Is::STORAGE_BUFFER_DYNAMIC => needed == Is::STORAGE_BUFFER,
        Is::ACCELERATION_STRUCTURE_NV | Is::PARTITIONED_ACCELERATION_STRUCTURE_NV => {
            needed == Is::ACCELERATION_STRUCTURE_KHR
        }
        _ => false,
    }
}

#[inline(never)]
pub(super) fn check(cx: &Context, entry: &EntryPoint, layout: &PipelineLayout) -> Check {
    let (model, stage) = (entry.model, Stages::of(entry.model));
    for used in entry.bindings {
        cx.at.set(cx.def(used.id).offset);
        cx.spend(layout.bindings.len() / 8)?;
        let mut offers = layout.bindings.iter().filter(|offer| offer.stages.has(stage) && offer.count != 0);
        let Some(offer) = offers.find(|offer| (offer.set, offer.binding) == (used.set, used.binding)) else {
            fail!(cx, BindingInLayout, used.id, used.set, used.binding, model);
        };
        let (offered, needed) = (offer.descriptor_type, used.descriptor_type);
        require!(cx, serves(offered, needed), BindingTypeFitsLayout, used.id, needed.0, offered.0, model);
        // The count of an inline block is its bytes.
        let (count, room) =
            (used.count.unwrap_or(1), if offered == DescriptorType::INLINE_UNIFORM_BLOCK { 1 } else { offer.count });
        require!(cx, count <= room, BindingCountFitsLayout, used.id, count, room, model);
    }
    let Some((start, size)) = entry.push_constants else { return Ok(()) };
    let end = start.saturating_add(size);
    let mut ranges = layout.push_constants.iter().filter(|range| range.stages.has(stage));
    cx.at.set(entry.offset);
    require!(cx, ranges.clone().next().is_some(), PushConstantsInLayout, entry.id, start, end, model);
    let fits = ranges.any(|range| range.offset <= start && end - range.offset <= range.size);
    require!(cx, fits, PushConstantsFitLayout, entry.id, start, end, model);
    Ok(())
}

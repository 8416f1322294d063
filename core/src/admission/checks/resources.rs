//! The descriptors, push constants and other memory that an entry point uses.

use super::{Judge, Used};
use crate::Rule;
use crate::admission::{Binding, DescriptorType, EntryPoint, Extension, Feature, Limit, Need, Stages};
use crate::rules::prelude::*;
use crate::tables::Variable;
use {DescriptorType as Is, StorageClass as In};

rules! {
    PushConstantsWithinLimit ["VUID-VkPushConstantRange-size-00298"]: "{id} uses push constants up to byte {n}, over the device's {limit} of {n}";
    PushDataWithinLimit ["VUID-RuntimeSpirv-maxPushDataSize-12455"]: "{id} uses push constants up to byte {n}, over the device's {limit} of {n}";
    SetWithinLimit ["VUID-VkPipelineLayoutCreateInfo-setLayoutCount-00286"]: "{id} needs {n} descriptor sets, over the device's {limit} of {n}";
    SamplersWithinLimit ["VUID-VkPipelineLayoutCreateInfo-descriptorType-03022"]: "with {id}, the stage has {n} samplers, over the device's {limit} of {n}";
    UniformBuffersWithinLimit ["VUID-VkPipelineLayoutCreateInfo-descriptorType-03023"]:
        "with {id}, the stage has {n} uniform buffers, over the device's {limit} of {n}";
    StorageBuffersWithinLimit ["VUID-VkPipelineLayoutCreateInfo-descriptorType-03024"]:
        "with {id}, the stage has {n} storage buffers, over the device's {limit} of {n}";
    SampledImagesWithinLimit ["VUID-VkPipelineLayoutCreateInfo-descriptorType-03025"]:
        "with {id}, the stage has {n} sampled images, over the device's {limit} of {n}";
    StorageImagesWithinLimit ["VUID-VkPipelineLayoutCreateInfo-descriptorType-03026"]:
        "with {id}, the stage has {n} storage images, over the device's {limit} of {n}";
    InputAttachmentsWithinLimit ["VUID-VkPipelineLayoutCreateInfo-descriptorType-03027"]:
        "with {id}, the stage has {n} input attachments, over the device's {limit} of {n}";
    FragmentResourcesWithinLimit ["VUID-RuntimeSpirv-Location-06428"]:
        "{id} has {n} outputs and writable resources, over the device's {limit} of {n}";
    FragmentStoresEnabled ["VUID-RuntimeSpirv-NonWritable-06340"]: "writing {id} in this stage, or not declaring it NonWritable, needs the {feature} feature";
    VertexStoresEnabled ["VUID-RuntimeSpirv-NonWritable-06341"]: "writing {id} in this stage, or not declaring it NonWritable, needs the {feature} feature";
    WritesWithoutFormat ["VUID-RuntimeSpirv-apiVersion-07954"]: "{id} has no format and is not NonWritable, which needs the {feature} feature";
    ReadsWithoutFormat ["VUID-RuntimeSpirv-apiVersion-07955"]: "{id} has no format and is not NonReadable, which needs the {feature} feature";
    AttachmentHasIndex ["VUID-RuntimeSpirv-None-09558"]: "{id} has no InputAttachmentIndex, which needs the {feature} feature";
    AttachmentArrayHasIndex ["VUID-RuntimeSpirv-OpTypeImage-09644"]: "{id} is an array of input attachments, so it needs an InputAttachmentIndex";
    SharedInitializerEnabled ["VUID-RuntimeSpirv-shaderZeroInitializeWorkgroupMemory-06372"]:
        "{id} is shared memory with an initializer, which needs the {feature} feature";
    UnsizedUniformEnabled ["VUID-RuntimeSpirv-shaderUniformBufferUnsizedArray-11806"]:
        "{id} is a uniform buffer that ends in a runtime array, which needs the {feature} feature";
}

/// The kinds of descriptor that a stage has a limit on. A layout may use either limit, so the larger holds.
static KINDS: [(Limit, Limit, &Rule); 6] = [
    (Limit::maxPerStageDescriptorSamplers, Limit::maxPerStageDescriptorUpdateAfterBindSamplers, &SamplersWithinLimit),
    (
        Limit::maxPerStageDescriptorUniformBuffers,
        Limit::maxPerStageDescriptorUpdateAfterBindUniformBuffers,
        &UniformBuffersWithinLimit,
    ),
    (
        Limit::maxPerStageDescriptorStorageBuffers,
        Limit::maxPerStageDescriptorUpdateAfterBindStorageBuffers,
        &StorageBuffersWithinLimit,
    ),
    (
        Limit::maxPerStageDescriptorSampledImages,
        Limit::maxPerStageDescriptorUpdateAfterBindSampledImages,
        &SampledImagesWithinLimit,
    ),
    (
        Limit::maxPerStageDescriptorStorageImages,
        Limit::maxPerStageDescriptorUpdateAfterBindStorageImages,
        &StorageImagesWithinLimit,
    ),
    (
        Limit::maxPerStageDescriptorInputAttachments,
        Limit::maxPerStageDescriptorUpdateAfterBindInputAttachments,
        &InputAttachmentsWithinLimit,
    ),
];

/// A bit for each row of `KINDS` that a descriptor counts against.
fn kinds(descriptor: DescriptorType) -> u8 {
    match descriptor {
        Is::SAMPLER => 1,
        Is::COMBINED_IMAGE_SAMPLER => 1 | 8,
        Is::UNIFORM_BUFFER => 2,
        Is::STORAGE_BUFFER => 4,
        Is::SAMPLED_IMAGE | Is::UNIFORM_TEXEL_BUFFER => 8,
        Is::STORAGE_IMAGE | Is::STORAGE_TEXEL_BUFFER => 16,
        Is::INPUT_ATTACHMENT => 32,
        _ => 0,
    }
}

/// What the descriptorIndexing feature guarantees of the update-after-bind limits on buffers, images and samplers.
const INDEXED_DESCRIPTORS: u32 = 500_000;

pub(super) const VERTEX_PIPELINE: Stages =
    Stages::VERTEX.or(Stages::TESSELLATION_CONTROL).or(Stages::TESSELLATION_EVALUATION).or(Stages::GEOMETRY);

impl<'a> Judge<'_, 'a> {
    #[inline(always)]
    pub(super) fn resources(&self, found: &EntryPoint, used: &Used<'a>) -> Check {
        let cx = self.cx;
        for variable in used.iter() {
            cx.at.set(variable.offset);
            self.variable(variable)?;
        }
        for binding in found.bindings.iter().filter(|binding| binding.is_writable) {
            self.turn_to(binding.id);
            self.stores(Stages::of(found.model), binding.id)?;
        }
        cx.at.set(found.offset);
        let end = found.push_constants.map_or(0, |(offset, size)| offset.saturating_add(size));
        // A descriptor heap has neither sets nor push-constant ranges.
        if cx.has(Capability::DescriptorHeapEXT) {
            return self.at_most(end, Limit::maxPushDataSize, &PushDataWithinLimit, found.id);
        }
        self.at_most(end, Limit::maxPushConstantsSize, &PushConstantsWithinLimit, found.id)?;
        let Some(last) = found.bindings.last() else { return Ok(()) };
        let written = self.descriptors(found.bindings)?;
        self.turn_to(last.id);
        self.at_most(last.set.saturating_add(1), Limit::maxBoundDescriptorSets, &SetWithinLimit, last.id)?;
        if written != 0 && found.model == ExecutionModel::Fragment {
            let colours = found.outputs.iter().filter(|output| output.index == 0 && output.component == 0);
            let total = colours.fold(written, |total, output| total.saturating_add(output.locations));
            cx.at.set(found.offset);
            self.at_most(total, Limit::maxFragmentCombinedOutputResources, &FragmentResourcesWithinLimit, found.id)?;
        }
        Ok(())
    }

    /// These stages write the resource, or may.
    #[inline]
    pub(super) fn stores(&self, stages: Stages, id: Id) -> Check {
        if stages.has(Stages::FRAGMENT) {
            self.needs(Feature::fragmentStoresAndAtomics, &FragmentStoresEnabled, id)?;
        }
        if stages.has(VERTEX_PIPELINE) {
            self.needs(Feature::vertexPipelineStoresAndAtomics, &VertexStoresEnabled, id)?;
        }
        Ok(())
    }

    /// Counts each kind of descriptor, and returns how many bindings are writable.
    #[inline(always)]
    fn descriptors(&self, mut bindings: &[Binding]) -> Check<u32> {
        let (mut totals, mut written) = ([0u32; KINDS.len()], 0);
        // `chunk_by` keeps a panic path.
        while let [first, ..] = bindings {
            let length =
                bindings.iter().take_while(|each| (each.set, each.binding) == (first.set, first.binding)).count();
            let aliases;
            (aliases, bindings) = bindings.split_at_checked(length).unwrap_or_default();
            let (mut bits, mut count, mut id) = (0, 1, 0);
            for alias in aliases {
                (bits, count, id) =
                    (bits | kinds(alias.descriptor_type), count.max(alias.count.unwrap_or(1)), alias.id);
            }
            written += u32::from(aliases.iter().any(|alias| alias.is_writable));
            while let Some((total, kind)) = totals.iter_mut().zip(&KINDS).nth(bits.trailing_zeros() as usize) {
                bits &= bits - 1;
                *total = total.saturating_add(count);
                if *total > self.device.limit(kind.0) {
                    self.past_plain_limit(*total, kind, id)?;
                }
            }
        }
        Ok(written)
    }

    #[cold]
    fn past_plain_limit(&self, total: u32, &(plain, updated, rule): &(Limit, Limit, &'static Rule), id: Id) -> Check {
        let device = self.device;
        let limit = if device.limit(updated) > device.limit(plain) { updated } else { plain };
        let room = match plain {
            Limit::maxPerStageDescriptorUniformBuffers if device.has(Feature::inlineUniformBlock) => {
                device.limit(limit).saturating_add(device.limit(Limit::maxPerStageDescriptorInlineUniformBlocks))
            }
            Limit::maxPerStageDescriptorUniformBuffers | Limit::maxPerStageDescriptorInputAttachments => 0,
            _ if device.has(Feature::descriptorIndexing) && device.limit(updated) == 0 => INDEXED_DESCRIPTORS,
            _ => 0,
        };
        self.turn_to(id);
        if total <= room { Ok(()) } else { self.at_most(total, limit, rule, id) }
    }

    #[inline(always)]
    fn variable(&self, &Variable { id, storage, data, decorations, .. }: &Variable) -> Check {
        let (cx, ty) = (self.cx, data.unarrayed());
        let is_uniform = storage == In::Uniform && !ty.decorations.has(cx, Decoration::BufferBlock);
        // Through an untyped pointer, what counts is the size of each access.
        if data.holds.has(Holds::SMALL) && (storage != In::Workgroup || ty.is_block()) && cx.op_of(id) == Op::Variable {
            let storage = if storage == In::Uniform && !is_uniform { In::StorageBuffer } else { storage };
            self.small_types(storage, data.holds, id)?;
        }
        if is_uniform && ty.holds.has(Holds::RUNTIME_ARRAY) {
            self.needs(Feature::shaderUniformBufferUnsizedArray, &UnsizedUniformEnabled, id)?;
        }
        if storage == In::Workgroup && cx.definition(id).operands.len() > 1 + usize::from(cx.op_of(id) != Op::Variable)
        {
            self.needs(Feature::shaderZeroInitializeWorkgroupMemory, &SharedInitializerEnabled, id)?;
        }
        let [_, dim, _, _, _, sampled, format] = ty.args();
        if ty.op != Op::TypeImage || sampled != 2 || storage != In::UniformConstant {
            return Ok(());
        }
        if Dim(dim) == Dim::SubpassData {
            if !decorations.has(cx, Decoration::InputAttachmentIndex) {
                require!(cx, data.op != Op::TypeArray, AttachmentArrayHasIndex, id);
                self.needs(Feature::dynamicRenderingLocalRead, &AttachmentHasIndex, id)?;
            }
        } else if ImageFormat(format) == ImageFormat::Unknown
            && !self.device.meets(Need::Version(3))
            && !self.device.has_extension(Extension::KHR_format_feature_flags2)
        {
            if !decorations.has(cx, Decoration::NonWritable) {
                self.needs(Feature::shaderStorageImageWriteWithoutFormat, &WritesWithoutFormat, id)?;
            }
            if !decorations.has(cx, Decoration::NonReadable) {
                self.needs(Feature::shaderStorageImageReadWithoutFormat, &ReadsWithoutFormat, id)?;
            }
        }
        Ok(())
    }
}

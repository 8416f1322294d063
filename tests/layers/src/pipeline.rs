//! Builds a pipeline around a twin, with whatever else Vulkan needs for that.

use crate::device::{COMPLAINTS, Device};
use anyhow::Result;
use ash::prelude::VkResult;
use ash::vk;
use spvgate::admission::{LayoutBinding, PushConstantRange, Scalar, Stages};
use spvgate_alloc::{EntryPoint, Validator};
use spvgate_tests::case::{self, Asked, Twin};
use std::ffi::CString;

/// More sets than any device has.
const SETS: u32 = 64;

/// The ids of the errors that the layers raise. What is made here goes with the device.
pub fn complaints(device: &Device, twin: &Twin, asked: &Asked) -> Result<Vec<String>> {
    let options = device.description.applied_to(twin.header.options);
    let mut request = asked.request(&options, None);
    request.options.allow_local_size_id = true;
    (request.layout, request.entry_point) = (None, None);
    let reflect = |request| Validator::new().admit(bytemuck::cast_slice(&twin.module.words), &request);
    let mut open = request;
    open.defer_specialization = true;
    let mut entries = reflect(request).or_else(|_| reflect(open)).map_or_default(|found| found.entry_points);
    if let Some(name) = &asked.entry_point {
        entries.sort_by_key(|entry| entry.name != *name);
        entries[0].name.clone_from(name);
    }
    entries.truncate(if asked.is_pipeline { usize::MAX } else { 1 });

    COMPLAINTS.set(Some(Vec::new()));
    // SAFETY: the layers stop an invalid call before the driver.
    let result = unsafe { build(&device.handle, twin, asked, &entries) };
    let mut found = COMPLAINTS.take().unwrap_or_default();
    if found.is_empty() {
        result?;
    }
    // A lone stage has empty ones beside it.
    found.retain(|id| asked.is_pipeline || !id.ends_with("InputNotProduced"));
    found.dedup();
    Ok(found)
}

fn empty_stage(model: &str) -> Vec<u32> {
    case::parse("", &format!("=== valid vulkan1.0 {model}")).unwrap()[0].twins().unwrap().remove(0).module.words
}

/// The case's layout, or else one that has just what the entry points use.
unsafe fn layout(device: &ash::Device, asked: &Asked, entries: &[EntryPoint]) -> VkResult<vk::PipelineLayout> {
    let (mut bindings, ranges) = asked.layout.clone().unwrap_or_else(|| {
        let bindings = entries.iter().flat_map(|entry| {
            entry.bindings.iter().map(|used| LayoutBinding {
                set: used.set.min(SETS),
                binding: used.binding,
                descriptor_type: used.descriptor_type,
                count: used.count.unwrap_or(1),
                stages: Stages::of(entry.model),
            })
        });
        let range = |entry: &EntryPoint| {
            entry.push_constants.map(|(offset, size)| PushConstantRange {
                stages: Stages::of(entry.model),
                offset,
                size: size.next_multiple_of(4),
            })
        };
        (bindings.collect(), entries.iter().filter_map(range).collect())
    });
    bindings.dedup_by_key(|each| (each.set, each.binding));
    let flags = |stages: Stages| vk::ShaderStageFlags::from_raw(stages.0);
    // Such a layout has the larger limits, which are those that spvgate goes by.
    let pool = match asked.layout {
        None => vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL,
        Some(_) => vk::DescriptorSetLayoutCreateFlags::empty(),
    };
    let set_layout = |set| {
        let binding = |each: &LayoutBinding| {
            let ty = vk::DescriptorType::from_raw(each.descriptor_type.0 as i32);
            vk::DescriptorSetLayoutBinding::default()
                .binding(each.binding)
                .descriptor_type(ty)
                .descriptor_count(each.count)
                .stage_flags(flags(each.stages))
        };
        let own: Vec<_> = bindings.iter().filter(|each| each.set == set).map(binding).collect();
        // SAFETY: as for the caller.
        unsafe {
            device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().flags(pool).bindings(&own),
                None,
            )
        }
    };
    let sets = (0..bindings.iter().map(|each| each.set + 1).max().unwrap_or(0))
        .map(set_layout)
        .collect::<VkResult<Vec<_>>>()?;
    let ranges: Vec<_> = ranges
        .iter()
        .map(|each| vk::PushConstantRange { stage_flags: flags(each.stages), offset: each.offset, size: each.size })
        .collect();
    // SAFETY: as for the caller.
    unsafe {
        device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges),
            None,
        )
    }
}

unsafe fn build(device: &ash::Device, twin: &Twin, asked: &Asked, entries: &[EntryPoint]) -> VkResult<()> {
    // SAFETY: as for the caller.
    let module = |words: &[u32]| unsafe {
        device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)
    };
    let stage = |stage: Stages, module| {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::from_raw(stage.0))
            .module(module)
            .name(c"main")
    };
    let own = module(&twin.module.words)?;
    let map: Vec<_> = asked
        .entries
        .iter()
        .map(|each| vk::SpecializationMapEntry { constant_id: each.id, offset: each.offset, size: each.size })
        .collect();
    let values = vk::SpecializationInfo::default().map_entries(&map).data(&asked.data);
    let names: Vec<_> = entries.iter().map(|entry| CString::new(&*entry.name).unwrap()).collect();
    let mut stages: Vec<_> = entries
        .iter()
        .zip(&names)
        .map(|(entry, name)| stage(Stages::of(entry.model), own).name(name).specialization_info(&values))
        .collect();
    let given = entries.iter().fold(Stages(0), |all, entry| all | Stages::of(entry.model));
    let tessellation = Stages::TESSELLATION_CONTROL | Stages::TESSELLATION_EVALUATION;
    for (needed, model, by) in [
        (Stages::VERTEX, "Vertex", tessellation | Stages::GEOMETRY | Stages::FRAGMENT),
        (Stages::TESSELLATION_CONTROL, "TessellationControl", tessellation),
        (Stages::TESSELLATION_EVALUATION, "TessellationEvaluation", tessellation),
    ] {
        if !asked.is_pipeline && given.has(by) && !given.has(needed) {
            stages.push(stage(needed, module(&empty_stage(model))?));
        }
    }

    let attribute = |location, scalar| {
        let format = if scalar == Scalar::Float { vk::Format::R32_SFLOAT } else { vk::Format::R32_UINT };
        vk::VertexInputAttributeDescription::default().location(location).format(format)
    };
    let inputs =
        entries.iter().filter(|entry| Stages::of(entry.model) == Stages::VERTEX).flat_map(|entry| &entry.inputs);
    let attributes: Vec<_> = inputs
        .flat_map(|input| {
            (0..input.locations).map(|step| attribute(input.location.unwrap_or(0).saturating_add(step), input.scalar))
        })
        .collect();
    let buffers = [vk::VertexInputBindingDescription::default()];
    let vertices = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let topology =
        if given.has(tessellation) { vk::PrimitiveTopology::PATCH_LIST } else { vk::PrimitiveTopology::POINT_LIST };
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
    let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
    let (views, scissors) = ([vk::Viewport::default().width(1.0).height(1.0)], [vk::Rect2D::default()]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&views).scissors(&scissors);
    let rasterizer = vk::PipelineRasterizationStateCreateInfo::default()
        .line_width(1.0)
        .rasterizer_discard_enable(!given.has(Stages::FRAGMENT));
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    // The driver is to compile nothing.
    let (flags, cache) = (vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED, vk::PipelineCache::null());
    // SAFETY: as for the caller.
    let result = unsafe {
        let layout = layout(device, asked, entries)?;
        let pass = device.create_render_pass(
            &vk::RenderPassCreateInfo::default().subpasses(&[vk::SubpassDescription::default()]),
            None,
        )?;
        let graphics = vk::GraphicsPipelineCreateInfo::default()
            .flags(flags)
            .layout(layout)
            .render_pass(pass)
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .tessellation_state(&patches)
            .viewport_state(&viewport)
            .rasterization_state(&rasterizer)
            .multisample_state(&samples);
        match given {
            Stages(0) => return Ok(()),
            Stages::COMPUTE => device.create_compute_pipelines(
                cache,
                &[vk::ComputePipelineCreateInfo::default().flags(flags).layout(layout).stage(stages[0])],
                None,
            ),
            _ => device.create_graphics_pipelines(cache, &[graphics], None),
        }
    };
    match result {
        Ok(_) | Err((_, vk::Result::PIPELINE_COMPILE_REQUIRED)) => Ok(()),
        Err((_, error)) => Err(error),
    }
}

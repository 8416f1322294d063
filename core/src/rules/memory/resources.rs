//! The type and the decorations that a global variable needs in order to be bound.

use super::{explicit_layout, heaps};
use crate::rules::prelude::*;
use crate::tables::{Variable, kinds};
use StorageClass as In;

rules! {
    PushConstantIsStruct ["VUID-StandaloneSpirv-PushConstant-06808"]: "{id} must be a struct, to be in {StorageClass}";
    BufferIsStruct ["VUID-StandaloneSpirv-Uniform-06807"]: "{id} must be a struct or an array of structs, to be in {StorageClass}";
    UniformConstantIsHandle ["VUID-StandaloneSpirv-UniformConstant-04655"]:
        "{id} must be an image, sampler, tensor or acceleration structure, or an array of them, to be in {StorageClass}";
    BufferIsBlock ["VUID-StandaloneSpirv-PushConstant-06675"]: "{id} must be decorated Block, to be in {StorageClass}";
    UniformIsBlock ["VUID-StandaloneSpirv-Uniform-06676"]: "{id} must be decorated Block or BufferBlock, to be in {StorageClass}";
    OutermostStructIsBlock ["VUID-StandaloneSpirv-PushConstant-06675"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} must itself be a block, not just hold one, to be in {StorageClass}";
    ResourceIsBound ["VUID-StandaloneSpirv-UniformConstant-06677"]: "{id} needs both DescriptorSet and Binding";
    TileImageHasLocation ["VUID-StandaloneSpirv-TileImageEXT-08723"]: "tile image {id} needs a Location";
    OneKindOfStorageBuffer stricter("SPIR-V 2.16.1"): "{id} is in StorageBuffer, so {id} cannot be a BufferBlock in Uniform";
}

/// Runs at the module's end, so that a fault in the code is reported before one in how its data is bound.
#[inline]
pub(crate) fn check(cx: &Context) -> Check {
    let (mut new_style, mut old_style) = (0, 0);
    for variable in cx.variables.globals.iter().filter(|variable| !variable.is_input_or_output()) {
        let is_buffer_block = variable.data.unarrayed().decorations.has(cx, Decoration::BufferBlock);
        new_style = if variable.storage == In::StorageBuffer { variable.id } else { new_style };
        old_style = if is_buffer_block & (variable.storage == In::Uniform) { variable.id } else { old_style };
        cx.at.set(variable.offset);
        require!(cx, (new_style == 0) | (old_style == 0), OneKindOfStorageBuffer, new_style, old_style);
        if cx.is_vulkan() {
            in_vulkan(cx, variable)?;
        }
    }
    Ok(())
}

#[inline(never)]
fn in_vulkan<'a>(cx: &Context<'a>, variable: &Variable<'a>) -> Check {
    let &Variable { id, storage, data, .. } = variable;
    if let Some(heap) = heaps::heap_of(cx, id) {
        let rule =
            if heap == BuiltIn::ResourceHeapEXT { &heaps::ResourceHeapStorage } else { &heaps::SamplerHeapStorage };
        require!(cx, storage == In::UniformConstant, *rule, id);
    }
    let block = data.unarrayed();
    match storage {
        In::PushConstant => require!(cx, data.op == Op::TypeStruct, PushConstantIsStruct, data, storage),
        In::Uniform | In::StorageBuffer => require!(cx, block.op == Op::TypeStruct, BufferIsStruct, data, storage),
        In::UniformConstant => {
            let is_handle = among!(
                block.op,
                TypeImage | TypeSampler | TypeSampledImage | TypeTensorARM | TypeAccelerationStructureKHR
            );
            require!(cx, is_handle || !data.exists(), UniformConstantIsHandle, data, storage);
        }
        _ => {}
    }
    if matches!(storage, In::Uniform | In::StorageBuffer | In::PushConstant) {
        let rule = if storage == In::Uniform { &UniformIsBlock } else { &BufferIsBlock };
        let is_old_style = block.decorations.has(cx, Decoration::BufferBlock);
        require!(cx, block.holds.has(Holds::BLOCK) && (storage == In::Uniform || !is_old_style), *rule, block, storage);
        require!(cx, block.is_block(), OutermostStructIsBlock, block, storage);
    }
    require!(
        cx,
        storage != In::TileImageEXT || variable.decorations.has(cx, Decoration::Location),
        TileImageHasLocation,
        id
    );
    // Legalization drops the resources that no entry point uses.
    if !cx.options.before_hlsl_legalization || variable.is_used.get() {
        bound(cx, variable)?;
    }
    if cx.op_of(id) == Op::Variable {
        explicit_layout::variable(cx, id, storage, data)
    } else {
        explicit_layout::untyped_variable(cx, id, storage, data)
    }
}

#[inline]
fn bound(cx: &Context, variable: &Variable) -> Check {
    let (needed, id) = (kinds!(DescriptorSet | Binding), variable.id);
    let is_resource = matches!(variable.storage, In::Uniform | In::StorageBuffer | In::UniformConstant);
    require!(
        cx,
        !is_resource || variable.decorations.kinds() & needed == needed || heaps::heap_of(cx, id).is_some(),
        ResourceIsBound,
        id
    );
    Ok(())
}

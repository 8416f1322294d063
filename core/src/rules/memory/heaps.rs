//! Descriptor heaps (SPV_EXT_descriptor_heap).

use super::roots::{Through, root};
use crate::rules::prelude::*;
use crate::rules::signature;
use crate::tables::kinds;

rules! {
    BareVariableIsHeap ["VUID-StandaloneSpirv-OpUntypedVariableKHR-11347"]: "{id} has no data type, so it must be a descriptor heap";
    ResourceHeapStorage ["VUID-ResourceHeapEXT-ResourceHeapEXT-11241"]: "resource heap {id} must be in UniformConstant";
    SamplerHeapStorage ["VUID-SamplerHeapEXT-SamplerHeapEXT-11239"]: "sampler heap {id} must be in UniformConstant";
    BufferDescriptorStorage: "a buffer descriptor is for Uniform or StorageBuffer, not {StorageClass}";
    BufferComesFromHeap: "{id} must point into the resource heap";
    SamplerComesFromHeap ["VUID-StandaloneSpirv-Result-11336"]: "a sampler must be loaded from the sampler heap, not from {id}";
    ImageComesFromHeap ["VUID-StandaloneSpirv-Result-11337"]: "an image must be loaded from the resource heap, not from {id}";
    AccelerationStructureComesFromHeap ["VUID-StandaloneSpirv-Result-11339"]:
        "an acceleration structure must be loaded from the resource heap, not from {id}";
    CopiedPointerLeadsToHeap stricter("Vulkan, Standalone SPIR-V Validation"):
        "a descriptor of type {id} must be loaded from its own kind of heap, not from {id}";
}

/// Where a pointer starts, and whether the way there passes a copy, at which spirv-val stops.
fn origin(cx: &Context, pointer: Id) -> Check<(Id, bool)> {
    let base = root(cx, pointer, Through::Untyped)?;
    Ok(if cx.op_of(base) == Op::CopyObject { (root(cx, base, Through::Chains)?, true) } else { (base, false) })
}

/// The built-in that makes this variable a heap.
#[inline]
pub(crate) fn heap_of(cx: &Context, id: Id) -> Option<BuiltIn> {
    if !Feature::Vendor.is_on() || !cx.has(Capability::DescriptorHeapEXT) || cx.op_of(id) != Op::UntypedVariableKHR {
        return None;
    }
    let built_in = cx.decorations(id).value(cx, Decoration::BuiltIn).map(BuiltIn);
    built_in.filter(|&built_in| matches!(built_in, BuiltIn::ResourceHeapEXT | BuiltIn::SamplerHeapEXT))
}

fn buffer_storage(cx: &Context, storage: StorageClass) -> Check {
    require!(
        cx,
        matches!(storage, StorageClass::Uniform | StorageClass::StorageBuffer),
        BufferDescriptorStorage,
        storage
    );
    Ok(())
}

pub(crate) fn buffer_type(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let [storage] = inst.args();
    buffer_storage(cx, StorageClass(storage))?;
    Ok(())
}

pub(crate) fn buffer_pointer<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    cx.needs(Feature::Vendor)?;
    let [buffer] = inst.args();
    signature::result(cx, inst, Class::POINTER)?;
    buffer_storage(cx, inst.ty.storage)?;
    let built_in = cx.decorations(origin(cx, buffer)?.0).value(cx, Decoration::BuiltIn);
    require!(cx, built_in == Some(BuiltIn::ResourceHeapEXT.0), BufferComesFromHeap, buffer);
    super::explicit_layout::required(cx, inst.ty.storage, inst.ty.element())
}

/// A load through an untyped pointer.
pub(super) fn load(cx: &Context, pointer: Id, data: &Type) -> Check {
    if !Feature::Vendor.is_on() || !cx.is_vulkan() || !cx.has(Capability::DescriptorHeapEXT) {
        return Ok(());
    }
    let (expected, rule) = match data.op {
        Op::TypeSampler => (BuiltIn::SamplerHeapEXT, &SamplerComesFromHeap),
        Op::TypeImage => (BuiltIn::ResourceHeapEXT, &ImageComesFromHeap),
        Op::TypeAccelerationStructureKHR => (BuiltIn::ResourceHeapEXT, &AccelerationStructureComesFromHeap),
        _ => return Ok(()),
    };
    let (base, is_copied) = origin(cx, pointer)?;
    let is_bound = cx.decorations(base).may_have(kinds!(DescriptorSet | Binding));
    let fits = heap_of(cx, base).map_or(cx.op_of(base) != Op::BufferPointerEXT, |heap| heap == expected);
    require!(cx, is_bound || fits || is_copied, *rule, base);
    require!(cx, is_bound || fits, CopiedPointerLeadsToHeap, data, base);
    Ok(())
}

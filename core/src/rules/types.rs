//! Type declarations (sections 2.8 and 2.16.1).

use super::entry::stages;
use super::prelude::*;
use super::{builtins, definitions, gates};
use crate::tables::{Def, Scratch, kinds};

rules! {
    TypeDeclaredOnce: "{id} declares the same type as {id}";
    IntWidthEnabled: "no declared capability allows {n}-bit integers";
    SignednessIsZeroOrOne: "signedness must be 0 or 1, not {n}";
    NarrowOrWideSignednessIsZeroOrOne stricter("SPIR-V 3.3.6, OpTypeInt"): "signedness must be 0 or 1, not {n}";
    KernelIntsHaveNoSign: "with the Kernel capability, signedness must be 0";
    FloatWidthEnabled: "no declared capability allows {n}-bit floats";
    FloatEncodingFitsWidth: "a {n}-bit float cannot have this encoding, or needs one";
    VectorOfScalars: "component type {id} must be a scalar type that such a vector can hold";
    VectorLength ["VUID-StandaloneSpirv-None-12295"]: "no declared capability allows a vector of {n} components";
    VectorLengthIsConstant: "component count {id} must be a 32-bit integer constant other than zero";
    MatrixOfFloatVectors: "column type {id} must be a vector of floats";
    MatrixColumnCount: "a matrix must have 2, 3 or 4 columns, not {n}";
    PartIsType: "{id} must be a type";
    PartIsNotVoid: "{id} is void, which no element, member or parameter can be";
    ArrayLengthIsConstant: "length {id} must be an integer constant";
    ArrayLengthIsPositive: "length {id} must be at least 1";
    BlockArrayHasNoStride: "{id} is an array of blocks, so it cannot have a stride";
    NoArrayOfRuntimeArrays ["VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"]: "runtime array {id} cannot be an array's element";
    RuntimeArrayEndsBlock ["VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"]:
        "runtime array {id} must be the last member of a Block or BufferBlock struct";
    StructMembersWithinLimit: "the struct has {n} members, over the limit of {n}";
    StructDepthWithinLimit: "structs are nested {n} deep, over the limit of {n}";
    BlockIsOutermost: "{id} is or contains a block, so it cannot be a member of one";
    BuiltInStructIsOutermost: "{id} has built-in members, so it cannot be a member itself";
    BuiltInArrayIsOutermost stricter("SPIR-V 2.16.1"): "the elements of {id} have built-in members, so it cannot be a member itself";
    MatrixLayoutOnMatrix stricter("SPIR-V 3.2.19"):
        "member {id} is no matrix or array of matrices, so it cannot have RowMajor, ColMajor or MatrixStride";
    MembersAllBuiltIn: "either all members of {id} are built-ins or none is";
    StructHoldsNoOpaque ["VUID-StandaloneSpirv-None-04667"]: "{id} cannot contain an opaque type";
    HeapStructHoldsOnlyDescriptors ["VUID-StandaloneSpirv-DescriptorHeapEXT-11482"]:
        "{id} cannot contain an opaque type other than a descriptor";
    VulkanStorageClass ["VUID-StandaloneSpirv-None-04643"]: "Vulkan does not have the {StorageClass} storage class";
    UntypedPointerStorage ["VUID-StandaloneSpirv-OpTypeUntypedPointerKHR-11417"]:
        "in Vulkan, no untyped pointer can point into {StorageClass}";
    UntypedPointerStorageEnabled: "an untyped pointer into {StorageClass} needs the {Capability} capability";
    ParametersWithinLimit: "the function type has {n} parameters, over the limit of {n}";
    ForwardPointerOnce: "{id} is already declared, by its definition or by another OpTypeForwardPointer";
    ForwardPointerMatches: "{id} must be an OpTypePointer into {StorageClass}";
    ForwardPointerToStruct: "forward pointer {id} must point to a struct";
    ForwardPointerIsBufferAddress ["VUID-StandaloneSpirv-OpTypeForwardPointer-04711"]:
        "a forward pointer must point into PhysicalStorageBuffer, not {StorageClass}";
}

/// After the rule of a type that has `Traits::UNIQUE`.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn unique(cx: &Context, inst: &Inst) -> Check {
    let [first, second] = inst.args();
    let mix = |hash: u32, &word: &u32| hash.wrapping_add(word).wrapping_mul(0x9e37_79b9);
    let hash = inst.from(2).iter().fold(mix(mix(u32::from(inst.op) << 16, &first), &second), mix);
    if cx.types.hashes.insert((hash >> 22) as u16) { Ok(()) } else { compare_unmapped(cx.arena) }
}

/// Only the current type can repeat another, so the others go into the map first.
#[cold]
#[inline(never)]
fn compare_unmapped(scratch: Scratch) -> Check {
    let cx = &Context::of(scratch);
    let own = cx.inst_at(cx.types.unmapped.take());
    let first_alike = |inst: &Inst| {
        let is_alike = |offset| {
            Some(cx.inst_at(offset)).is_some_and(|other| other.op == inst.op && other.operands.iter().eq(inst.operands))
        };
        cx.at.set(inst.offset);
        cx.first_alike(inst.op, inst.operands.iter().copied(), is_alike)
    };
    let before = |inst: &Inst| Some(cx.inst_at(cx.slot(cx.def(inst.result)))).filter(|earlier| earlier.offset != 0);
    core::iter::successors(before(&own), before).try_for_each(|earlier| first_alike(&earlier).map(drop))?;
    let first = first_alike(&own)?;
    let is_new = first == own.offset || cx.has_extension(Extension::VALIDATOR_ignore_type_decl_unique);
    require!(cx, is_new, TypeDeclaredOnce, own.result, cx.inst_at(first).result);
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn int(cx: &Context, inst: &Inst) -> Check {
    use Capability as Has;
    let [width, signedness] = inst.args();
    let is_enabled = width == 32
        || match width {
            64 => cx.has(Has::Int64),
            8 => cx.has_any(&[
                Has::Int8,
                Has::StorageBuffer8BitAccess,
                Has::StoragePushConstant8,
                Has::WorkgroupMemoryExplicitLayout8BitAccessKHR,
            ]),
            16 => cx.has(Has::Int16) || gates::stores_16_bits(cx),
            _ => {
                width != 0 && cx.has(Has::ArbitraryPrecisionIntegersALTERA) || width == 4 && cx.has(Has::Int4TypeINTEL)
            }
        };
    require!(cx, is_enabled, IntWidthEnabled, width);
    if width == 32 {
        require!(cx, signedness <= 1, SignednessIsZeroOrOne, signedness);
        require!(cx, signedness == 0 || !cx.has(Has::Kernel), KernelIntsHaveNoSign);
    }
    require!(cx, signedness <= 1, NarrowOrWideSignednessIsZeroOrOne, signedness);
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn float(cx: &Context, inst: &Inst) -> Check {
    use {Capability as Has, FPEncoding as Encoding};
    let [width] = inst.args();
    let is_enabled = match (width, inst.arg(1).map(Encoding)) {
        (32, None) => true,
        (64, None) => cx.has(Has::Float64),
        (16, None) => {
            cx.has_any(&[Has::Float16, Has::Float16Buffer])
                || gates::stores_16_bits(cx)
                || cx.has_extension(Extension::AMD_gpu_shader_half_float)
                || cx.has_extension(Extension::AMD_gpu_shader_half_float_fetch)
        }
        // Each encoding has its own capability in the grammar.
        (16, Some(Encoding::BFloat16KHR))
        | (
            8,
            Some(
                Encoding::Float8E4M3EXT
                | Encoding::Float8E5M2EXT
                | Encoding::Float8UnsignedE8M0EXT
                | Encoding::MXInt8EXT,
            ),
        )
        | (6, Some(Encoding::Float6E2M3EXT | Encoding::Float6E3M2EXT))
        | (4, Some(Encoding::Float4E2M1EXT)) => true,
        (4 | 6 | 8 | 16 | 32 | 64, _) => fail!(cx, FloatEncodingFitsWidth, width),
        _ => false,
    };
    require!(cx, is_enabled, FloatWidthEnabled, width);
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn vector(cx: &Context, inst: &Inst) -> Check {
    let ([id, count], component) = (inst.args(), inst.ty.element());
    let is_gathered = || component.op == Op::TypePointer && cx.has(Capability::MaskedGatherScatterINTEL);
    require!(cx, !seldom!(!component.is(Class::SCALAR)) || is_gathered(), VectorOfScalars, id);
    if seldom!(!matches!(count, 2..=4)) {
        let is_enabled =
            count != 0 && cx.has(Capability::LongVectorEXT) || matches!(count, 8 | 16) && cx.has(Capability::Vector16);
        require!(cx, is_enabled, VectorLength, count);
    }
    Ok(())
}

pub(crate) fn id_vector(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let [component, count] = inst.args();
    let allowed = if cx.has(Capability::LongVectorEXT) { Class::SCALAR } else { Class::NUMBER };
    require!(cx, inst.ty.element().is(allowed), VectorOfScalars, component);
    let is_length = cx.is_constant(count) && cx.type_of(count).is(Class::INT32) && cx.integer(count) != Some(0);
    require!(cx, is_length, VectorLengthIsConstant, count);
    Ok(())
}

pub(crate) fn matrix(cx: &Context, inst: &Inst) -> Check {
    let [column, count] = inst.args();
    require!(cx, inst.ty.element().is(Class::FLOAT.in_shape(Class::FIXED_VECTOR)), MatrixOfFloatVectors, column);
    require!(cx, matches!(count, 2..=4), MatrixColumnCount, count);
    Ok(())
}

/// An element, member or parameter type.
#[cfg_attr(feature = "fast", inline(always))]
fn part<'a>(cx: &Context<'a>, id: Id) -> Check<&'a Type<'a>> {
    let ty = cx.ty(id);
    require!(cx, ty.exists(), PartIsType, id);
    require!(cx, ty.op != Op::TypeVoid, PartIsNotVoid, id);
    Ok(ty)
}

pub(crate) fn array(cx: &Context, inst: &Inst) -> Check {
    let [element, length] = inst.args();
    let (element, own) = (part(cx, element)?, inst.ty.decorations);
    if element.is_block() && cx.is_shader() {
        let has_stride = own.has(cx, Decoration::ArrayStride) || own.has(cx, Decoration::ArrayStrideIdEXT);
        require!(cx, !has_stride, BlockArrayHasNoStride, inst.result);
    }
    require!(cx, !cx.is_vulkan() || element.op != Op::TypeRuntimeArray, NoArrayOfRuntimeArrays, element);
    if inst.op == Op::TypeArray {
        let ty = cx.type_of(length);
        require!(cx, cx.is_constant(length) && ty.is(Class::INT), ArrayLengthIsConstant, length);
        let is_positive = cx.signed_integer(length).is_none_or(|value| value > 0 || value < 0 && ty.is(Class::UINT));
        require!(cx, is_positive, ArrayLengthIsPositive, length);
    }
    Ok(())
}

/// How many members are built-ins. Those that stand for a descriptor heap do not count.
fn built_in_members(cx: &Context, ty: &Type) -> u32 {
    if !ty.holds.has(Holds::BUILT_IN) {
        return 0;
    }
    let built_ins = (0..ty.count).filter_map(|member| ty.member_decorations(member).value(cx, Decoration::BuiltIn));
    built_ins
        .filter(|&built_in| !matches!(BuiltIn(built_in), BuiltIn::ResourceHeapEXT | BuiltIn::SamplerHeapEXT))
        .count() as u32
}

pub(crate) fn structure(cx: &Context, inst: &Inst) -> Check {
    let (ty, limits) = (inst.ty, &cx.options.limits);
    require!(cx, ty.count <= limits.struct_members, StructMembersWithinLimit, ty.count, limits.struct_members);
    require!(cx, ty.depth <= limits.struct_depth, StructDepthWithinLimit, ty.depth, limits.struct_depth);
    for (place, &id) in (1..).zip(inst.operands) {
        let member = part(cx, id)?;
        if seldom!(member.holds.has(Holds::BUILT_IN)) {
            cx.needs(Feature::Graphics)?;
            let rule = if member.is_array() { &BuiltInArrayIsOutermost } else { &BuiltInStructIsOutermost };
            let inner = cx.innermost(member);
            cx.spend(inner.operands.len())?;
            require!(cx, built_in_members(cx, inner) == 0, *rule, id);
        }
        if member.op == Op::TypeRuntimeArray {
            require!(cx, !cx.is_vulkan() || place == ty.count && ty.is_block(), RuntimeArrayEndsBlock, id);
        }
        if seldom!(member.holds.has(Holds::BLOCK)) {
            require!(cx, !ty.is_block(), BlockIsOutermost, id);
            cx.mark(ty.id, Flags::WRAPS_BLOCK.when(member.is_block() || cx.is(id, Flags::WRAPS_BLOCK)));
        }
    }
    let matrix_layout = kinds!(RowMajor | ColMajor | MatrixStride);
    if seldom!(cx.member_decorations(ty.id).may_have(matrix_layout)) {
        for (index, &id) in (0..).zip(inst.operands) {
            let is_laid_out = ty.member_decorations(index).may_have(matrix_layout);
            require!(cx, !is_laid_out || cx.innermost(cx.ty(id)).op == Op::TypeMatrix, MatrixLayoutOnMatrix, id);
        }
    }
    require!(cx, [0, ty.count].contains(&built_in_members(cx, ty)), MembersAllBuiltIn, ty);

    if cx.is_vulkan() && !cx.options.before_hlsl_legalization {
        let (has_heap, is_bindless) = (cx.has(Capability::DescriptorHeapEXT), cx.has(Capability::BindlessTextureNV));
        let opaque =
            Holds::KERNEL_OPAQUE | (Holds::SAMPLED_IMAGE | Holds::IMAGE_OR_SAMPLER.when(!has_heap)).when(!is_bindless);
        require!(
            cx,
            !ty.reaches.has(opaque),
            *if has_heap { &HeapStructHoldsOnlyDescriptors } else { &StructHoldsNoOpaque },
            ty
        );
    }
    Ok(())
}

pub(crate) const NOT_IN_VULKAN: u32 =
    StorageClass::mask(&[StorageClass::CrossWorkgroup, StorageClass::Generic, StorageClass::AtomicCounter]);

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn storage_class(cx: &Context, storage: StorageClass) -> Check {
    use StorageClass as In;
    let is_known = if seldom!(!storage.is_core()) {
        if storage.holds_ray_data() {
            return cx.needs(Feature::RayTracing);
        }
        matches!(
            storage,
            In::PhysicalStorageBuffer
                | In::TaskPayloadWorkgroupEXT
                | In::NodePayloadAMDX
                | In::TileImageEXT
                | In::TileAttachmentQCOM
        )
    } else {
        !storage.is_in(NOT_IN_VULKAN)
    };
    require!(cx, is_known | !cx.is_vulkan(), VulkanStorageClass, storage);
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn pointer(cx: &Context, inst: &Inst) -> Check {
    let [_, pointee] = inst.args();
    require!(cx, inst.ty.element().exists(), PartIsType, pointee);
    // A quick copy has given up at any but plain storage.
    if !cx.is_quick() {
        storage_class(cx, inst.ty.storage)?;
        if inst.ty.storage == StorageClass::PhysicalStorageBuffer {
            super::pointers::address_type(cx, inst.ty)?;
        }
        stages::pointer_type(cx, inst.ty);
    }
    if inst.ty.element().reaches.has(Holds::BUILT_IN) { rare!(cx, builtins::pointer_type(cx, inst.ty)) } else { Ok(()) }
}

pub(crate) fn untyped_pointer(cx: &Context, inst: &Inst) -> Check {
    use StorageClass as In;
    cx.needs(Feature::Pointers)?;
    let storage = inst.ty.storage;
    if storage.holds_ray_data() {
        cx.needs(Feature::RayTracing)?;
    }
    let needed = match storage {
        _ if !cx.is_vulkan() => return Ok(()),
        In::StorageBuffer | In::PhysicalStorageBuffer | In::Uniform | In::PushConstant => return Ok(()),
        In::Workgroup => Capability::WorkgroupMemoryExplicitLayoutKHR,
        In::UniformConstant | In::Image => Capability::DescriptorHeapEXT,
        _ => fail!(cx, UntypedPointerStorage, storage),
    };
    require!(cx, cx.has(needed), UntypedPointerStorageEnabled, storage, needed);
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn function(cx: &Context, inst: &Inst) -> Check {
    let ([returned], parameters) = (inst.args(), inst.from(1));
    require!(cx, inst.ty.element().exists(), PartIsType, returned);
    parameters.iter().try_for_each(|&id| part(cx, id).map(drop))?;
    let (count, limit) = (parameters.len() as u32, cx.options.limits.function_args);
    require!(cx, count <= limit, ParametersWithinLimit, count, limit);
    Ok(())
}

/// Lets later types name the pointer before its declaration.
pub(crate) fn forward_pointer(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Pointers)?;
    let [id, storage] = inst.args();
    let record = definitions::mention(cx, id, Flags::NONE)?;
    let is_alike = |offset| cx.words_at(offset).iter().eq(cx.words_at(inst.offset));
    let is_new = cx.first_alike(inst.op, [id, storage].into_iter(), is_alike)? == inst.offset;
    require!(cx, is_new || cx.has_extension(Extension::VALIDATOR_ignore_type_decl_unique), ForwardPointerOnce, id);
    require!(cx, cx.is(id, Flags::UNDEFINED), ForwardPointerOnce, id);
    let ty = cx.arena.put(Type::forward_pointer(id, StorageClass(storage)))?;
    record.update(|def| Def { ty, flags: def.flags | Flags::TYPE, ..def });
    cx.check_after_globals()
}

pub(crate) fn forward_pointer_declared(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Pointers)?;
    let [id, storage] = inst.args();
    let pointer = cx.ty(id);
    require!(cx, cx.op_of(id) == Op::TypePointer && pointer.storage.0 == storage, ForwardPointerMatches, id, storage);
    require!(cx, pointer.element().op == Op::TypeStruct, ForwardPointerToStruct, id);
    require!(
        cx,
        !cx.is_vulkan() || pointer.storage == StorageClass::PhysicalStorageBuffer,
        ForwardPointerIsBufferAddress,
        storage
    );
    Ok(())
}

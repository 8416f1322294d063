//! Loads, stores, copies and lifetimes.

use super::operands::{self, Access};
use super::roots::{Through, root};
use super::{explicit_layout, heaps};
use crate::rules::prelude::*;
use crate::rules::signature::{self, Want};
use crate::rules::{pointers, rays, variables};
use StorageClass as In;

rules! {
    PointerIsLogical: "with Logical addressing, memory cannot be accessed through {id}, an {Op}";
    PointeeMatches: "{id} must point to {id}, the type of the object accessed";
    LastMembersMatch stricter("SPIR-V 3.3.8, OpStore"): "the last members of {id} and {id} are not laid out alike";
    AccessedTypeExists: "{Op} needs the type of the object accessed, which cannot be void";
    LoadedTypeHasSize: "{id} holds a runtime array, so it cannot be loaded";
    CopiedTypeHasSize stricter("SPIR-V 3.3.8, OpCopyMemory"): "{id} holds a runtime array, so it cannot be copied";
    SmallTypeAccessedAlone: "{id} holds storage-only 8- or 16-bit data, so {Op} cannot access it whole";
    SmallTypeStoredAlone stricter("SPIR-V 2.16.1"): "{id} holds storage-only 8- or 16-bit data, so it cannot be stored whole";
    StorageIsWritable: "{id} points into {StorageClass}, which is read-only";
    UniformBlockIsReadOnly ["VUID-StandaloneSpirv-Uniform-06925"]: "{id} points into a Uniform block, which is read-only";
    HitAttributeIsReadOnly ["VUID-StandaloneSpirv-HitAttributeKHR-04703"]: "hit shaders cannot write hit attribute {id}";
    TaskPayloadIsReadOnly stricter("SPV_EXT_mesh_shader, TaskPayloadWorkgroupEXT"): "a mesh shader cannot write task payload {id}";
    HandleIsNotStored ["VUID-StandaloneSpirv-OpTypeImage-06924"]: "{id} holds an image, a sampler or an acceleration structure, so it cannot be stored";
    TargetIsWritable stricter("SPIR-V 3.2.6; Vulkan, Standalone SPIR-V Validation"): "{Op} writes through {id}, which points to read-only memory or to a handle";
    MeshOutputIsWriteOnly ["VUID-StandaloneSpirv-MeshEXT-07107"]: "a mesh shader cannot read output {id}";
    MeshOutputIsNotSource ["VUID-StandaloneSpirv-MeshEXT-07107"] stricter("SPV_EXT_mesh_shader, Validation Rules"):
        "a mesh shader cannot read output {id}";
    TileAttachmentElementIsNotQueried ["VUID-StandaloneSpirv-TileAttachmentQCOM-10697"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} is a tile attachment, which {Op} cannot query";
    TileAttachmentIsNotQueried ["VUID-StandaloneSpirv-TileAttachmentQCOM-10697"]: "{id} is a tile attachment, which {Op} cannot query";
    CopySizeIsPositive: "size {id} must be greater than zero";
    CopySizeFitsStorage ["VUID-RuntimeSpirv-Size-11165"]: "size {n} must be a multiple of 4, or of a width that both storage classes can hold";
    CopyHasOneMask: "before SPIR-V 1.4, a copy takes one set of memory operands";
    PointerStorageFits: "{id} must be a typed pointer into {StorageClass}";
    LifetimeSizeIsZero: "without the Addresses capability, a lifetime's size must be 0";
    GenericPointerTaken stricter("SPIR-V 3.3.8, OpGenericPtrMemSemantics"): "{id} must be a pointer into Generic";
}

/// Checks that memory can be accessed through the id, and returns its type.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn pointer<'a>(cx: &Context<'a>, id: Id) -> Check<&'a Type<'a>> {
    let op = cx.op_of(id);
    if seldom!(!among!(op, Variable | AccessChain | InBoundsAccessChain | FunctionParameter))
        && cx.addressing() == AddressingModel::Logical
    {
        require!(cx, rare!(cx, pointers::can_be_accessed(cx, op)), PointerIsLogical, id, op);
    }
    signature::typed(cx, id, Class::POINTER)
}

/// Checks that a pointer is untyped or points to this type.
fn points_to(cx: &Context, id: Id, pointer: &Type, data: &Type) -> Check {
    require!(cx, pointer.op != Op::TypePointer || pointer.element() == data, PointeeMatches, id, data);
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn load<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let [id] = inst.args();
    let ty = pointer(cx, id)?;
    let is_usual = cx.are_same(ty.element(), inst.ty)
        && !inst.ty.reaches.has(Holds::RUNTIME_ARRAY)
        && moves_freely(cx, inst.ty)
        && !(seldom!(ty.storage == In::Output) && cx.any_entry_point(Conditions::MESH_EXT))
        && ty.storage != In::TileAttachmentQCOM;
    if !is_usual {
        rare!(cx, unusual_load(cx, inst, id, ty)?);
    }
    operands::last(cx, inst, 1, ty, Access::Read)
}

/// Whether no rule on small types or on logical pointers limits where the type is loaded and stored.
#[cfg_attr(feature = "fast", inline(always))]
fn moves_freely(cx: &Context, ty: &Type) -> bool {
    !seldom!(ty.reaches.has(Holds::SMALL | Holds::LOGICAL_POINTER))
        || !(is_small_aggregate(ty) || ty.holds.has(Holds::LOGICAL_POINTER) && cx.limits_pointers())
}

#[cfg_attr(feature = "fast", inline(always))]
fn is_small_aggregate(ty: &Type) -> bool {
    ty.value_flags.has(Flags::STORAGE_ONLY) && !among!(ty.op, TypeInt | TypeFloat | TypeVector | TypeMatrix)
}

#[inline(never)]
fn unusual_load<'a>(cx: &Context<'a>, inst: &Inst<'a>, id: Id, pointer: &Type) -> Check {
    let data = inst.ty;
    points_to(cx, id, pointer, data)?;
    require!(cx, !data.holds.has(Holds::RUNTIME_ARRAY) || cx.options.before_hlsl_legalization, LoadedTypeHasSize, data);
    require!(cx, !is_small_aggregate(data), SmallTypeAccessedAlone, data, inst.op);
    match pointer.storage {
        In::Output => cx.forbid(Conditions::MESH_EXT, &MeshOutputIsWriteOnly, [id])?,
        In::TileAttachmentQCOM => cx.mark(inst.result, Flags::WATCHED),
        _ => {}
    }
    if pointer.op != Op::TypePointer {
        heaps::load(cx, id, data)?;
        explicit_layout::untyped(cx, pointer.storage, data)?;
    }
    pointers::accessed(cx, id, pointer, data)
}

/// A use of a watched OpLoad.
pub(crate) fn loaded_value_used(cx: &Context, user: &Inst, id: Id) -> Check {
    cx.needs(Feature::Images)?;
    if (Op::ImageQueryFormat.0..=Op::ImageQuerySamples.0).contains(&user.op.0) {
        let [pointer] = cx.definition(id).args();
        let is_whole = cx.op_of(pointer) == Op::Variable;
        let rule = if is_whole { &TileAttachmentIsNotQueried } else { &TileAttachmentElementIsNotQueried };
        require!(cx, cx.type_of(pointer).storage != In::TileAttachmentQCOM, *rule, id, user.op);
    }
    Ok(())
}

const HANDLES: Holds = Holds::IMAGE_OR_SAMPLER.or(Holds::SAMPLED_IMAGE).or(Holds::ACCELERATION_STRUCTURE);

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn store<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let [id, object] = inst.args();
    let (ty, data) = (pointer(cx, id)?, cx.type_of(object));
    let writable =
        [In::Function, In::Private, In::Output, In::Workgroup, In::StorageBuffer, In::CrossWorkgroup, In::Generic];
    let is_usual = cx.are_same(ty.element(), data)
        && data.exists()
        && !data.reaches.has(Holds::NOT_NULLABLE | Holds::DESCRIPTOR)
        && moves_freely(cx, data)
        && ty.storage.is_among(&writable);
    if !is_usual {
        rare!(cx, unusual_store(cx, inst, id, ty, data)?);
    }
    operands::last(cx, inst, 2, ty, Access::Write)
}

fn is_read_only(storage: StorageClass) -> bool {
    matches!(storage, In::UniformConstant | In::Input | In::PushConstant | In::ShaderRecordBufferKHR)
}

/// Whether the pointer leads into a Uniform variable that is a Block, which Vulkan makes read-only.
pub(crate) fn is_in_uniform_block(cx: &Context, id: Id, pointer: &Type) -> Check<bool> {
    if pointer.storage != In::Uniform {
        return Ok(false);
    }
    let variable = cx.variable(root(cx, id, Through::Chains)?);
    Ok(variable.is_some_and(|variable| variable.data.unarrayed().decorations.has(cx, Decoration::Block)))
}

fn forbids_handles(cx: &Context) -> bool {
    cx.is_vulkan() && !cx.options.before_hlsl_legalization
}

/// For the writes whose target spirv-val leaves unchecked.
pub(crate) fn written(cx: &Context, inst: &Inst, id: Id, data: &Type) -> Check {
    let pointer = cx.type_of(id);
    let is_handle = forbids_handles(cx)
        && (data.holds.has(HANDLES)
            || data.unarrayed().op == Op::TypeTensorARM && pointer.storage == In::UniformConstant);
    let is_writable =
        !(is_read_only(pointer.storage) || is_handle || cx.is_vulkan() && is_in_uniform_block(cx, id, pointer)?);
    require!(cx, is_writable, TargetIsWritable, inst.op, id);
    cx.forbid(readers(pointer.storage), &TargetIsWritable, [inst.op.into(), id])
}

/// The stages that can only read what another stage writes in this storage class.
fn readers(storage: StorageClass) -> Conditions {
    match storage {
        In::HitAttributeKHR => Conditions::ANY_HIT | Conditions::CLOSEST_HIT,
        In::TaskPayloadWorkgroupEXT => Conditions::MESH_EXT,
        _ => Conditions::NONE,
    }
}

/// For the reads whose source spirv-val leaves unchecked.
fn read(cx: &Context, id: Id) -> Check {
    cx.forbid(Conditions::MESH_EXT.when(cx.type_of(id).storage == In::Output), &MeshOutputIsNotSource, [id])
}

#[inline(never)]
fn unusual_store<'a>(cx: &Context<'a>, inst: &Inst, id: Id, pointer: &Type<'a>, data: &Type<'a>) -> Check {
    require!(cx, !is_read_only(pointer.storage), StorageIsWritable, id, pointer.storage);
    let rule = if pointer.storage == In::HitAttributeKHR { &HitAttributeIsReadOnly } else { &TaskPayloadIsReadOnly };
    cx.forbid(readers(pointer.storage), rule, [id])?;
    rays::type_used(cx, inst.op, data)?;
    require!(cx, data.exists() && data.op != Op::TypeVoid, AccessedTypeExists, inst.op);
    if pointer.op == Op::TypePointer {
        require!(cx, !(cx.is_vulkan() && is_in_uniform_block(cx, id, pointer)?), UniformBlockIsReadOnly, id);
        if pointer.element() != data {
            require!(
                cx,
                cx.options.relax_struct_store && laid_out_alike(cx, pointer.element(), data, false)?,
                PointeeMatches,
                id,
                data
            );
            require!(
                cx,
                !cx.is_strict() || laid_out_alike(cx, pointer.element(), data, true)?,
                LastMembersMatch,
                pointer.element(),
                data
            );
        }
    } else {
        written(cx, inst, id, data)?;
        explicit_layout::untyped(cx, pointer.storage, data)?;
    }
    require!(cx, !(data.reaches.has(HANDLES) && forbids_handles(cx)), HandleIsNotStored, data);
    require!(cx, !is_small_aggregate(data), SmallTypeStoredAlone, data);
    pointers::accessed(cx, id, pointer, data)
}

/// Whether two structs have the same offsets, and members that are the same or again such structs.
/// spirv-val never compares the type of the last member.
#[cold]
fn laid_out_alike(cx: &Context, a: &Type, b: &Type, with_last: bool) -> Check<bool> {
    cx.needs(Feature::Pointers)?;
    struct Pair<'a>(Id, Id, Option<&'a Pair<'a>>);
    let mut next = Some(Pair(a.id, b.id, None));
    while let Some(Pair(a, b, mut rest)) = next {
        let key = u64::from(cx.def(a).offset) << 32 | u64::from(cx.def(b).offset) << 1 | u64::from(with_last);
        let (a, b) = (cx.ty(a), cx.ty(b));
        // A pair that differs ends the comparison with a broken rule, so one that was met before is alike.
        if cx.variables.alike.get(key).is_none() {
            cx.spend(1536 * (1 + a.operands.len() / 32))?;
            cx.variables.alike.entry(&cx.arena, key, ())?;
            if a.op != Op::TypeStruct || b.op != Op::TypeStruct || a.count != b.count {
                return Ok(false);
            }
            for (index, (&left, &right)) in (0..).zip(a.operands.iter().zip(b.operands)) {
                let offset = |ty: &Type| ty.member_decorations(index).value(cx, Decoration::Offset);
                if offset(a).zip(offset(b)).is_some_and(|(a, b)| a != b) {
                    return Ok(false);
                }
                if left != right && (with_last || index + 1 < a.count) {
                    cx.spend(256)?;
                    rest = Some(cx.arena.keep(Pair(left, right, rest))?);
                }
            }
        }
        next = rest.map(|&Pair(a, b, rest)| Pair(a, b, rest));
    }
    Ok(true)
}

pub(crate) fn copy(cx: &Context, inst: &Inst) -> Check {
    let [target_id, source_id, size] = inst.args();
    let (target, source) =
        (signature::typed(cx, target_id, Class::POINTER)?, signature::typed(cx, source_id, Class::POINTER)?);
    let data = if target.op == Op::TypePointer { target } else { source }.element();
    let first = if inst.op == Op::CopyMemory {
        require!(cx, data.exists() && data.op != Op::TypeVoid, AccessedTypeExists, inst.op);
        points_to(cx, source_id, source, data)?;
        require!(
            cx,
            !data.holds.has(Holds::RUNTIME_ARRAY) || cx.options.before_hlsl_legalization,
            CopiedTypeHasSize,
            data
        );
        2
    } else {
        copy_size(cx, size, [target, source])?;
        3
    };
    let both = |index, access| {
        operands::check(cx, inst, index, target, access)?;
        operands::check(cx, inst, index, source, access)
    };
    let second = both(first, Access::Both)?;
    if inst.arg(second).is_some() {
        require!(cx, cx.minor() >= 4, CopyHasOneMask);
        both(first, Access::Write)?;
        both(second, Access::Read)?;
    }
    let mut pointee = target.element();
    while pointee.op == Op::TypePointer {
        cx.spend(1)?;
        pointee = pointee.element();
    }
    require!(cx, !pointee.reaches.has(cx.storage_only()), SmallTypeAccessedAlone, pointee, inst.op);
    rays::type_used(cx, inst.op, target.element())?;
    rays::type_used(cx, inst.op, source.element())?;
    read(cx, source_id)?;
    written(cx, inst, target_id, data)
}

fn copy_size(cx: &Context, size: Id, pointers: [&Type; 2]) -> Check {
    cx.needs(Feature::Pointers)?;
    let ty = signature::typed(cx, size, Class::INT)?;
    require!(
        cx,
        cx.signed_integer(size).is_none_or(|size| size > 0 || size < 0 && ty.is(Class::UINT)),
        CopySizeIsPositive,
        size
    );
    let Some(size) = cx.integer32(size).filter(|_| cx.is_shader()) else { return Ok(()) };
    let holds = |width, pointer: &Type| {
        pointer.storage != In::PhysicalStorageBuffer && variables::stores_bits(cx, width, pointer.storage, &Type::NONE)
    };
    let has_bytes = cx.has(Capability::Int8) || pointers.iter().all(|pointer| holds(8, pointer));
    let has_halves =
        cx.has(Capability::Int16) || pointers.iter().all(|pointer| holds(8, pointer) || holds(16, pointer));
    require!(cx, has_bytes || size.is_multiple_of(if has_halves { 2 } else { 4 }), CopySizeFitsStorage, size);
    Ok(())
}

pub(crate) fn predicated(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let [id, second, third, mask] = inst.args();
    let (data, predicate, access) = match inst.op {
        Op::PredicatedLoadINTEL => {
            signature::result(cx, inst, Class::NUMBERS)?;
            signature::operand(cx, inst, third, Want::Same)?;
            (inst.ty, second, Access::Read)
        }
        _ => (signature::typed(cx, second, Class::NUMBERS)?, third, Access::Write),
    };
    let ty = pointer(cx, id)?;
    points_to(cx, id, ty, data)?;
    signature::typed(cx, predicate, Class::BOOL)?;
    require!(
        cx,
        !MemoryAccess(mask).has(MemoryAccess::Volatile),
        operands::MemoryOperandFitsAccess,
        MemoryAccess::Volatile,
        inst.op
    );
    if access == Access::Write { written(cx, inst, id, data) } else { read(cx, id) }?;
    operands::check(cx, inst, 3, ty, access).map(drop)
}

pub(crate) fn lifetime(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let [id, size] = inst.args();
    let ty = cx.type_of(id);
    require!(cx, ty.op == Op::TypePointer && ty.storage == In::Function, PointerStorageFits, id, In::Function);
    require!(cx, size == 0 || cx.has(Capability::Addresses), LifetimeSizeIsZero);
    Ok(())
}

pub(crate) fn generic_semantics(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let [id] = inst.args();
    require!(cx, cx.type_of(id).storage == In::Generic, GenericPointerTaken, id);
    Ok(())
}

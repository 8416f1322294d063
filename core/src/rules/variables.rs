//! Variables: their types, storage classes and initializers.

use super::entry::interfaces;
use super::memory::{explicit_layout, heaps};
use super::prelude::*;
use super::{decorations, functions, operands, types};
use {Capability as Has, StorageClass as In};

rules! {
    LocalVariablesWithinLimit: "the module has more local variables than the limit of {n}";
    GlobalVariablesWithinLimit: "the module has more global variables than the limit of {n}";
    FunctionStorageInFunction: "a variable is in the Function storage class if and only if it is inside a function";
    VariableHasPointerType: "result type {id} must be an {Op} into {StorageClass}";
    VariableStorageExists: "no variable can be in {StorageClass}";
    DataTypeGiven: "an untyped variable in {StorageClass} needs a data type";
    DataTypeGivenInVulkan ["VUID-StandaloneSpirv-OpUntypedVariableKHR-11167"]: "an untyped variable in {StorageClass} needs a data type";
    InitializerIsStatic: "initializer {id} must be a constant or a global variable";
    InitializerHasDataType: "initializer {id} must have the variable's type, {id}";
    InitializerAllowed: "a variable that is imported or in {StorageClass} cannot have an initializer";
    InitializerAllowedInVulkan ["VUID-StandaloneSpirv-OpVariable-04651"]: "a variable in {StorageClass} cannot have an initializer";
    WorkgroupInitializerIsNull ["VUID-StandaloneSpirv-OpVariable-04734"]: "Workgroup initializer {id} must be an OpConstantNull";
    BooleansStayInternal: "{id} holds a Boolean, which has no representation in {StorageClass}";
    BooleanVectorsStayInternal stricter("SPIR-V 3.3.6, OpTypeBool"): "{id} holds Booleans, which have no representation in {StorageClass}";
    InterfaceBooleanIsBuiltIn ["VUID-StandaloneSpirv-Input-07290"]: "{id} holds a Boolean, which only a built-in can in {StorageClass}";
    HeldPointerMayVary: "{id} holds a logical pointer, which needs a variable-pointer capability for its storage class";
    TypeStaysPrivate: "{id} holds a type that only Function and Private variables can hold, not those in {StorageClass}";
    SmallTypeStorageEnabled: "{id} holds {n}-bit data, which no declared capability allows in {StorageClass}";
    LongVectorStorage ["VUID-StandaloneSpirv-Type-12297"]: "{id} holds a vector of over four components, which cannot be in {StorageClass}";
    SpecializedVectorStorage ["VUID-StandaloneSpirv-Function-12294"]:
        "{id} holds a vector sized by specialization, which cannot be in a block in {StorageClass}";
    RuntimeArrayStorage ["VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"]:
        "runtime array in {id} must end a buffer's block or, with RuntimeDescriptorArray, hold descriptors; it is in {StorageClass}";
    NestedRuntimeArrayStorage ["VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} holds a runtime array, which cannot be in {StorageClass}";
    TileImageType ["VUID-StandaloneSpirv-None-08724"]: "{id} must be an image of dimension TileImageDataEXT, or an array of them";
    TileAttachmentIsFlat ["VUID-StandaloneSpirv-OpTypeImage-10693"]: "tile attachment {id} must be a 2D image";
    TileAttachmentSampled ["VUID-StandaloneSpirv-OpTypeImage-10694"]: "tile attachment {id} must have a Sampled operand of 1 or 2";
    TileAttachmentElementFits ["VUID-StandaloneSpirv-OpTypeImage-10693"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "the images in tile attachment {id} must be 2D, with a Sampled operand of 1 or 2";
    TileAttachmentIsBound ["VUID-StandaloneSpirv-TileAttachmentQCOM-10695"]: "tile attachment {id} needs DescriptorSet and Binding";
    InitializerSuitsStorage stricter("SPIR-V 3.2.6, or the extension that adds the storage class"):
        "a variable in {StorageClass} cannot have an initializer";
}

/// A local variable whose type reaches none of these has nothing more to be checked.
const UNUSUAL_LOCALLY: Holds =
    Holds::SMALL.or(Holds::LOGICAL_POINTER).or(Holds::RUNTIME_ARRAY).or(Holds::LAID_OUT).or(Holds::SUB_BYTE);
const UNUSUAL: Holds = UNUSUAL_LOCALLY
    .without(Holds::LAID_OUT)
    .or(Holds::BOOL)
    .or(Holds::COOP_MATRIX)
    .or(Holds::ID_VECTOR)
    .or(Holds::LONG_VECTOR);

#[inline(always)]
pub(crate) fn variable<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let [storage] = inst.args();
    // The pointer type has had its storage class checked.
    if inst.operands.len() != 1 || storage != inst.ty.storage.0 {
        rare!(cx, unusual_operands(cx, &{ *inst })?);
    }
    require!(cx, inst.ty.op == Op::TypePointer, VariableHasPointerType, inst.ty, Op::TypePointer, storage);
    declare(cx, inst, inst.ty.element(), inst.arg(1))
}

#[inline(never)]
fn unusual_operands(cx: &Context, inst: &Inst) -> Check {
    let ([storage], count) = (inst.args(), inst.operands.len());
    operands::exactly(cx, inst, count.clamp(1, 2))?;
    operands::enumerant(cx, Kind::StorageClass, storage)?;
    operands::ids(cx, inst, Traits::DECODES_ITSELF, 1)
}

pub(crate) fn untyped_variable<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    cx.needs(Feature::Pointers)?;
    let [storage, data] = inst.args();
    require!(
        cx,
        inst.ty.op == Op::TypeUntypedPointerKHR,
        VariableHasPointerType,
        inst.ty,
        Op::TypeUntypedPointerKHR,
        storage
    );
    if inst.arg(1).is_some() {
        require!(cx, cx.ty(data).exists(), types::PartIsType, data);
    } else {
        require!(cx, !matches!(In(storage), In::Function | In::Private | In::Workgroup), DataTypeGiven, storage);
        if cx.is_vulkan() {
            require!(cx, In(storage) == In::UniformConstant, DataTypeGivenInVulkan, storage);
            require!(cx, heaps::heap_of(cx, inst.result).is_some(), heaps::BareVariableIsHeap, inst.result);
        }
    }
    super::builtins::untyped_variable(cx, inst.result, cx.ty(data), In(storage))?;
    declare(cx, inst, cx.ty(data), inst.arg(2))
}

#[inline(always)]
fn declare<'a>(cx: &Context<'a>, inst: &Inst<'a>, data: &'a Type<'a>, initializer: Option<Id>) -> Check {
    let [storage] = inst.args();
    let (storage, limits) = (In(storage), &cx.options.limits);
    if let Some(initializer) = initializer {
        core::hint::cold_path();
        initialized(cx, inst.result, storage, data, initializer)?;
    }
    let is_local = cx.is_in(Place::VARIABLES);
    require!(cx, is_local == (storage == In::Function), FunctionStorageInFunction);
    require!(cx, inst.ty.storage == storage, VariableHasPointerType, inst.ty, inst.ty.op, storage);
    if !is_local {
        return global(cx, inst, storage, data);
    }
    cx.variables.local_count.update(|count| count + 1);
    let limit = limits.local_variables;
    require!(cx, cx.variables.local_count.get() <= limit, LocalVariablesWithinLimit, limit);
    if seldom!(data.reaches.has(UNUSUAL_LOCALLY) || data.op == Op::TypeStruct) {
        unusual_local(cx, inst.result, data)
    } else {
        Ok(())
    }
}

#[inline(never)]
fn unusual_local<'a>(cx: &Context<'a>, id: Id, data: &Type<'a>) -> Check {
    if data.reaches.has(UNUSUAL) {
        contents(cx, id, In::Function, data)?;
    }
    if !cx.is_vulkan() {
        return Ok(());
    }
    invariant_members(cx, id, data)?;
    explicit_layout::variable(cx, id, In::Function, data)
}

#[inline(always)]
fn invariant_members(cx: &Context, id: Id, data: &Type) -> Check {
    let is_invariant = cx.member_decorations(data.id).has(cx, Decoration::Invariant);
    require!(cx, !is_invariant, decorations::targets::InvariantStorage, Decoration::Invariant, id);
    Ok(())
}

#[inline(always)]
fn global<'a>(cx: &Context<'a>, inst: &Inst<'a>, storage: StorageClass, data: &'a Type<'a>) -> Check {
    let id = inst.result;
    if interfaces::minds_users(cx, inst, storage) {
        cx.mark(id, Flags::WATCHED);
    }
    cx.add_global(id, storage, data)?;
    let limit = cx.options.limits.global_variables;
    require!(cx, cx.variables.globals.len() <= limit, GlobalVariablesWithinLimit, limit);
    if seldom!(data.op == Op::TypeStruct) && !matches!(storage, In::Input | In::Output) && cx.is_vulkan() {
        invariant_members(cx, id, data)?;
    }
    if seldom!(storage == In::Generic || !storage.is_core()) {
        unusual_storage(cx, id, storage, data)?;
    }
    if seldom!(data.reaches.has(UNUSUAL)) { contents(cx, id, storage, data) } else { Ok(()) }
}

#[inline(never)]
fn unusual_storage(cx: &Context, id: Id, storage: StorageClass, data: &Type) -> Check {
    require!(cx, !matches!(storage, In::Generic | In::PhysicalStorageBuffer), VariableStorageExists, storage);
    if matches!(storage, In::TileImageEXT | In::TileAttachmentQCOM) { tile(cx, id, storage, data) } else { Ok(()) }
}

#[inline(never)]
fn initialized(cx: &Context, id: Id, storage: StorageClass, data: &Type, initializer: Id) -> Check {
    require!(cx, cx.is_constant(initializer) || cx.variable(initializer).is_some(), InitializerIsStatic, initializer);
    require!(cx, cx.type_of(initializer) == data, InitializerHasDataType, initializer, data);
    match storage {
        In::Function => return Ok(()),
        In::Output | In::Private => {}
        In::Workgroup => require!(
            cx,
            !cx.is_vulkan() || cx.op_of(initializer) == Op::ConstantNull,
            WorkgroupInitializerIsNull,
            initializer
        ),
        _ => require!(cx, !cx.is_vulkan(), InitializerAllowedInVulkan, storage),
    }
    let is_supplied = matches!(
        storage,
        In::Input | In::TaskPayloadWorkgroupEXT | In::HitObjectAttributeNV | In::HitObjectAttributeEXT
    );
    require!(cx, !is_supplied && !functions::is_imported(cx, id), InitializerAllowed, storage);
    let is_handed_over = matches!(storage, In::PushConstant | In::NodePayloadAMDX) || storage.holds_ray_data();
    require!(cx, !is_handed_over, InitializerSuitsStorage, storage);
    Ok(())
}

/// The types that only some storage classes can hold.
#[inline(never)]
fn contents(cx: &Context, id: Id, storage: StorageClass, data: &Type) -> Check {
    let is_private = matches!(storage, In::Function | In::Private);
    if data.holds.has(Holds::BOOL) {
        booleans(cx, id, storage, data)?;
    }
    if data.holds.has(Holds::LOGICAL_POINTER) && cx.limits_pointers() {
        require!(cx, !data.holds.has(Holds::FIXED_POINTER), HeldPointerMayVary, data);
        require!(cx, is_private, TypeStaysPrivate, data, storage);
    }
    let is_cooperative = cx.is_vulkan() && !cx.has(Has::LongVectorEXT);
    let private_only = Holds::COOP_MATRIX | Holds::ID_VECTOR.when(is_cooperative);
    require!(cx, is_private || !data.reaches.has(private_only), TypeStaysPrivate, data, storage);
    if cx.is_vulkan() {
        let is_buffer =
            matches!(storage, In::StorageBuffer | In::Uniform | In::PushConstant | In::ShaderRecordBufferKHR);
        if cx.has(Has::LongVectorEXT) {
            let takes_long = is_private || is_buffer || storage == In::Workgroup;
            require!(cx, takes_long || !data.reaches.has(Holds::LONG_VECTOR), LongVectorStorage, data, storage);
            let is_block = is_buffer || storage == In::Workgroup && data.decorations.has(cx, Decoration::Block);
            require!(cx, !is_block || !data.reaches.has(Holds::SPEC_VECTOR), SpecializedVectorStorage, data, storage);
        }
        if data.holds.has(Holds::RUNTIME_ARRAY) {
            runtime_arrays(cx, storage, data)?;
        }
    }
    if cx.is_shader() && data.reaches.has(cx.storage_only() | Holds::SUB_BYTE) {
        small_types(cx, storage, data)
    } else {
        Ok(())
    }
}

fn booleans(cx: &Context, id: Id, storage: StorageClass, data: &Type) -> Check {
    match storage {
        In::Input | In::Output => {
            let is_built_in = cx.is_decorated(id, Decoration::BuiltIn) || data.holds.has(Holds::BUILT_IN);
            require!(cx, is_built_in, InterfaceBooleanIsBuiltIn, data, storage);
        }
        In::Uniform
        | In::StorageBuffer
        | In::PushConstant
        | In::ShaderRecordBufferKHR
        | In::AtomicCounter
        | In::Image
        | In::TileImageEXT
        | In::TileAttachmentQCOM
        | In::CodeSectionINTEL
        | In::DeviceOnlyALTERA
        | In::HostOnlyALTERA => cx.broken(
            if data.holds.has(Holds::ID_VECTOR) { &BooleanVectorsStayInternal } else { &BooleansStayInternal },
            [data.id, storage.0],
        )?,
        _ => {}
    }
    Ok(())
}

fn runtime_arrays(cx: &Context, storage: StorageClass, data: &Type) -> Check {
    let has_descriptors = matches!(storage, In::StorageBuffer | In::Uniform | In::UniformConstant);
    let fits = match data.op {
        Op::TypeRuntimeArray => has_descriptors && cx.has(Has::RuntimeDescriptorArray),
        // Only the last member can be one.
        Op::TypeStruct if cx.member(data, data.count.wrapping_sub(1)).op == Op::TypeRuntimeArray => {
            storage == In::Uniform || storage == In::StorageBuffer && data.decorations.has(cx, Decoration::Block)
        }
        _ => true,
    };
    require!(cx, fits, RuntimeArrayStorage, data, storage);
    require!(cx, has_descriptors || storage == In::NodePayloadAMDX, NestedRuntimeArrayStorage, data, storage);
    Ok(())
}

/// Whether a capability lets this storage class hold data of 8 or 16 bits. `data` tells the two uses of Uniform apart.
pub(crate) fn stores_bits(cx: &Context, width: u32, storage: StorageClass, data: &Type) -> bool {
    let has = |narrow, wide| cx.has(if width == 8 { narrow } else { wide });
    let in_buffers = has(Has::StorageBuffer8BitAccess, Has::StorageBuffer16BitAccess);
    match storage {
        In::StorageBuffer | In::PhysicalStorageBuffer => in_buffers,
        In::Uniform if data.unarrayed().decorations.has(cx, Decoration::BufferBlock) => in_buffers,
        In::Uniform => has(Has::UniformAndStorageBuffer8BitAccess, Has::UniformAndStorageBuffer16BitAccess),
        In::PushConstant => has(Has::StoragePushConstant8, Has::StoragePushConstant16),
        In::Workgroup => {
            has(Has::WorkgroupMemoryExplicitLayout8BitAccessKHR, Has::WorkgroupMemoryExplicitLayout16BitAccessKHR)
        }
        In::Input | In::Output => width == 16 && cx.has(Has::StorageInputOutput16),
        _ => false,
    }
}

fn small_types(cx: &Context, mut storage: StorageClass, mut data: &Type) -> Check {
    // A variable that holds a pointer answers for the memory that it points to.
    while data.op == Op::TypePointer {
        cx.spend(1)?;
        (storage, data) = (data.storage, data.element());
    }
    for (width, types) in [(16, Holds::INT16 | Holds::FLOAT16), (8, Holds::INT8)] {
        let fits = !data.reaches.has(types & cx.storage_only()) || stores_bits(cx, width, storage, data);
        require!(cx, fits, SmallTypeStorageEnabled, data, width, storage);
    }
    require!(
        cx,
        matches!(storage, In::Function | In::Private) || !data.reaches.has(Holds::SUB_BYTE),
        TypeStaysPrivate,
        data,
        storage
    );
    Ok(())
}

#[cold]
fn tile(cx: &Context, id: Id, storage: StorageClass, data: &Type) -> Check {
    cx.needs(Feature::Images)?;
    let leaf = cx.innermost(data);
    let image = if leaf.op == Op::TypeSampledImage { leaf.element() } else { leaf };
    let ([_, dim, _, _, _, sampled], is_image) = (image.args(), image.op == Op::TypeImage);
    if storage == In::TileImageEXT {
        let fits =
            leaf.op == Op::TypeImage && Dim(dim) == Dim::TileImageDataEXT && !data.holds.has(Holds::RUNTIME_ARRAY);
        require!(cx, !data.exists() || fits, TileImageType, data);
        return Ok(());
    }
    for (fits, rule) in
        [(Dim(dim) == Dim::_2D, &TileAttachmentIsFlat), (matches!(sampled, 1 | 2), &TileAttachmentSampled)]
    {
        require!(cx, !is_image || fits, *if image == data { rule } else { &TileAttachmentElementFits }, id);
    }
    require!(
        cx,
        cx.is_decorated(id, Decoration::DescriptorSet) && cx.is_decorated(id, Decoration::Binding),
        TileAttachmentIsBound,
        id
    );
    Ok(())
}

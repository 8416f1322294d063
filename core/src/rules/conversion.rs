//! Conversion instructions (section 3.3.11).

use super::matching::{self, Change};
use super::prelude::*;
use super::signature::{self, Want, signatures};

rules! {
    ConversionChangesType: "{id} already has the result's component width or type, so {Op} has nothing to convert";
    MicroscalingHasNoIntegerConversion ["VUID-StandaloneSpirv-OpConvertFToU-12465"]:
        "{id} is a microscaling type, which cannot be converted to or from integers";
    MicroscalingIsNotProduced ["VUID-StandaloneSpirv-OpFConvert-12466"]: "OpFConvert cannot produce microscaling type {id}";
    StorageOnlyResult: "{id} holds 8- or 16-bit data that the module's capabilities only let it store, so {Op} cannot make or take it";

    PointerHasAddress: "{id} has no address: it must be a physical pointer type";
    AddressIs64Bits ["VUID-StandaloneSpirv-PhysicalStorageBuffer64-04710"]: "an address must have 64 bits, and {id} has {n}";
    AddressForEachPointer: "{id} and {id} must both be scalars, or vectors of one length";
    CastHasGenericSide: "{id} must point into Generic";
    CastHasSpecificSide: "{id} must point into Workgroup, CrossWorkgroup or Function, and into the class that the cast names, if any";
    CastKeepsPointee: "{id} must point to the same type as the result";

    BitcastTypeFits: "a bitcast takes and gives numbers, vectors of them, cooperative matrices and pointers, not {id}";
    BitcastPointerPartner: "a pointer can be cast to and from pointers, integers and, from SPIR-V 1.5, 32-bit integer vectors, not {id}";
    BitcastKeepsSize: "{id} and {id} must have the same number of bits";
    BitcastKeepsHiddenSize stricter("SPIR-V 3.3.11, OpBitcast"): "{id} and {id} must have the same number of bits";
    BitcastKeepsStorage stricter("SPIR-V 3.3.11, OpBitcast"): "{id} must point into {StorageClass}, as the result does";
    ExtractedType ["VUID-StandaloneSpirv-Result-12468"]:
        "result type {id} must be made of numbers, and in Vulkan of floats of under 8 bits";
    ExtractedBase ["VUID-StandaloneSpirv-Base-12469"]: "base {id} must be made of numbers, and in Vulkan of integers";
    ExtractedPartIsNarrower: "base {id} must have wider components than the result";
    HandleIs64Bits: "{id} must be a 64-bit unsigned integer or a vector of two 32-bit ones";
}

const FLOAT_DATA: Class = Class::FLOATS.or_shape(Class::COOP_MATRIX);
const INT_DATA: Class = Class::INTS.or_shape(Class::COOP_MATRIX);
const UINT_DATA: Class = Class::UINTS.or_shape(Class::COOP_MATRIX);
const PLAIN: Class = Class::SCALAR.or(Class::FIXED_VECTOR);

signatures! { row(Op) {
    ConvertFToU: (Is(FLOAT_DATA)) -> UINT_DATA;
    ConvertFToS: (Is(FLOAT_DATA)) -> INT_DATA;
    ConvertSToF | ConvertUToF: (Is(INT_DATA)) -> FLOAT_DATA;
    UConvert: (Is(INT_DATA)) -> UINT_DATA;
    SConvert: (Is(INT_DATA)) -> INT_DATA;
    FConvert: (Is(FLOAT_DATA)) -> FLOAT_DATA;
    QuantizeToF16: (Same) -> Class::FLOATS.bits(32);
    SatConvertSToU | SatConvertUToS: (Counted(Class::INTS)) -> Class::INTS;
    PtrCastToGeneric | GenericCastToPtr | GenericCastToPtrExplicit: (Is(Class::POINTER)) -> Class::POINTER;
    BitcastExtractEXT: (Counted(Class::ANY), Is(Class::INT));
    ConvertUToAccelerationStructureKHR: () -> Class::ACCELERATION_STRUCTURE;
}}

/// Checks that the operand has the result's dimensions, and returns its type.
#[inline(always)]
fn converted<'a>(cx: &Context<'a>, inst: &Inst) -> Check<&'a Type<'a>> {
    let [value] = inst.args();
    let from = cx.type_of(value);
    if from.is(PLAIN) && inst.ty.is(PLAIN) {
        signature::operand(cx, inst, value, Want::Counted(Class::ANY))?;
    } else {
        cx.leave_quick()?;
        let transposes = cx.is_decorated(inst.result, Decoration::CooperativeMatrixTransposeEXT);
        matching::dimensions(cx, inst, from, if transposes { Change::Transpose } else { Change::Use })?;
    }
    Ok(from)
}

/// From integers to floats, or back.
#[inline(always)]
pub(crate) fn kind(cx: &Context, inst: &Inst) -> Check {
    for ty in [converted(cx, inst)?, inst.ty] {
        require!(cx, !(ty.holds.has(Holds::MICROSCALING) && cx.is_vulkan()), MicroscalingHasNoIntegerConversion, ty);
    }
    Ok(())
}

/// To another width or encoding.
#[inline(always)]
pub(crate) fn width(cx: &Context, inst: &Inst) -> Check {
    let (from, to) = (converted(cx, inst)?, inst.ty);
    let changes = if inst.op == Op::FConvert { from.element() != to.element() } else { from.width != to.width };
    require!(cx, changes, ConversionChangesType, from, inst.op);
    require!(cx, !(to.holds.has(Holds::MICROSCALING) && cx.is_vulkan()), MicroscalingIsNotProduced, to);
    Ok(())
}

/// Storage-only values come from memory and from changes of width. These would make one out of nothing,
/// or out of other values; the remaining instructions need such an operand to give such a result.
pub(crate) fn storage_only_result(cx: &Context, inst: &Inst) -> Check {
    let makes_one = inst.op.has(Traits::CONSTANT)
        || among!(inst.op, Undef | PoisonKHR | CompositeConstruct | CompositeConstructReplicateEXT)
        || among!(inst.op, ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | Bitcast);
    require!(cx, !makes_one, StorageOnlyResult, inst.ty, inst.op);
    Ok(())
}

/// OpConvertPtrToU and OpConvertUToPtr.
pub(crate) fn address(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Pointers)?;
    let ([value], gathers) = (inst.args(), cx.has(Capability::MaskedGatherScatterINTEL));
    let shapes = if gathers { Class::SCALAR_OR_VECTOR } else { Class::SCALAR };
    let (pointers, integers) = if inst.op == Op::ConvertPtrToU {
        signature::result(cx, inst, Class::UINT.in_shape(shapes))?;
        (cx.type_of(value), inst.ty)
    } else {
        (inst.ty, signature::typed(cx, value, Class::INT.in_shape(shapes))?)
    };
    let pointer = if pointers.is(Class::VECTOR) { pointers.element() } else { pointers };
    let in_buffers = cx.addressing() == AddressingModel::PhysicalStorageBuffer64;
    let is_physical =
        !cx.has_logical_pointers() || in_buffers && pointer.storage == StorageClass::PhysicalStorageBuffer;
    require!(cx, pointer.is(Class::POINTER) && is_physical, PointerHasAddress, pointers);
    let (from, to) = (cx.type_of(value), inst.ty);
    if to.is(Class::VECTOR) {
        require!(cx, from.is(Class::VECTOR) && from.count == to.count, AddressForEachPointer, from, to);
    } else {
        require!(cx, !from.is(Class::VECTOR), signature::StrictOperandCountMatchesResult, value, 1u32);
    }
    require!(cx, !(in_buffers && cx.is_vulkan()) || integers.width == 64, AddressIs64Bits, integers, integers.width);
    Ok(())
}

/// Casts into and out of the Generic storage class.
pub(crate) fn generic(cx: &Context, inst: &Inst) -> Check {
    use StorageClass as In;
    cx.needs(Feature::Kernel)?;
    let [value] = inst.args();
    let from = cx.type_of(value);
    let (generic, specific) = if inst.op == Op::PtrCastToGeneric { (inst.ty, from) } else { (from, inst.ty) };
    require!(cx, generic.storage == In::Generic, CastHasGenericSide, generic);
    let is_specific =
        matches!(specific.storage, In::Workgroup | In::CrossWorkgroup | In::Function | In::CodeSectionINTEL);
    require!(
        cx,
        is_specific && inst.arg(1).is_none_or(|named| named == specific.storage.0),
        CastHasSpecificSide,
        specific
    );
    require!(cx, from.element() == inst.ty.element(), CastKeepsPointee, value);
    Ok(())
}

#[inline(always)]
fn bits(ty: &Type) -> u64 {
    u64::from(ty.width) * u64::from(ty.count)
}

#[inline(always)]
pub(crate) fn bitcast(cx: &Context, inst: &Inst) -> Check {
    let [value] = inst.args();
    let (from, to, plain) = (cx.type_of(value), inst.ty, Class::NUMBER.in_shape(PLAIN));
    let have_sizes = from.is(plain) && to.is(plain) || rare!(cx, unusual_bitcast(cx, inst, from)?);
    require!(cx, !have_sizes || bits(from) == bits(to), BitcastKeepsSize, from, to);
    Ok(())
}

/// Checks a bitcast of pointers, cooperative matrices or id-sized vectors. Returns whether both have a size.
#[cold]
fn unusual_bitcast(cx: &Context, inst: &Inst, from: &Type) -> Check<bool> {
    let to = inst.ty;
    for (ty, other) in [(to, from), (from, to)] {
        let is_id_sized = ty.is(Class::COOP_MATRIX.or(Class::ID_VECTOR));
        require!(cx, ty.is(Class::NUMBERS) || ty.is(Class::POINTER) || is_id_sized, BitcastTypeFits, ty);
        require!(cx, !ty.is(Class::OF_BOOL), signature::StrictResultTypeFits, ty, Class::NUMBERS);
        if ty.is(Class::COOP_MATRIX) || is_id_sized && !cx.has(Capability::LongVectorEXT) {
            matching::dimensions(cx, inst, from, Change::Nothing)?;
        }
        if ty.is(Class::POINTER) && !other.is(Class::POINTER) {
            let takes_vectors = cx.minor() >= 5 || cx.has_extension(Extension::KHR_physical_storage_buffer);
            let is_address = other.is(Class::INT) || takes_vectors && other.is(Class::INTS.bits(32));
            require!(cx, is_address, BitcastPointerPartner, other);
            let fills = ty.storage != StorageClass::PhysicalStorageBuffer || matches!(bits(other), 0 | 64);
            require!(cx, fills, BitcastKeepsHiddenSize, from, to);
        }
        // What a pointer points to counts here, unlike in other instructions.
        require!(cx, !ty.reaches.has(cx.storage_only()), StorageOnlyResult, ty, inst.op);
    }
    if from.is(Class::POINTER) && to.is(Class::POINTER) {
        require!(cx, from.storage == to.storage, BitcastKeepsStorage, from, to.storage);
    }
    require!(cx, !to.is(Class::COOP_MATRIX) || from.width == to.width, BitcastKeepsHiddenSize, from, to);
    Ok(!from.is(Class::POINTER) && !to.is(Class::POINTER))
}

pub(crate) fn bitcast_extract(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let [base] = inst.args();
    let (from, to) = (cx.type_of(base), inst.ty);
    require!(cx, to.is(Class::NUMBERS) && (to.holds.has(Holds::SUB_BYTE) || !cx.is_vulkan()), ExtractedType, to);
    require!(cx, from.is(if cx.is_vulkan() { Class::INTS } else { Class::NUMBERS }), ExtractedBase, base);
    require!(cx, from.width > to.width, ExtractedPartIsNarrower, base);
    Ok(())
}

/// Checks that a type holds 64 unsigned bits, in one word pair or one scalar.
pub(crate) fn handle(cx: &Context, ty: &Type) -> Check {
    require!(cx, ty.is(Class::UINT.bits(64)) || ty.is(Class::UINT32.vector(2)), HandleIs64Bits, ty);
    Ok(())
}

pub(crate) fn acceleration_structure(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::RayTracing)?;
    let [address] = inst.args();
    handle(cx, cx.type_of(address))
}

//! OpenCL.std.

use crate::rules::prelude::*;
use crate::rules::signature::{self, Want, signatures};

rules! {
    OpenClVectorLength: "{OpenCl} cannot take or give {id}, a vector of {n} components";
    OpenClPointerStorage: "{id} points into {StorageClass}, which {OpenCl} cannot use";
    OpenClPointee: "{id} does not point to the type that {OpenCl} reads or writes here";
    SizeNeedsAddresses: "{OpenCl} takes a size, so it needs a physical addressing model";
    LoadedCountMatchesResult: "the result has {n} components, and the instruction loads {n}";
    UpsampleDoublesWidth: "{id} must have components half as wide as the result's";
}

const FLOATS: Class = Class::IEEE_FLOATS;
const FLOAT: Class = FLOATS.in_shape(Class::SCALAR);
const WIDE_FLOATS: Class = FLOATS.bits(32).or(FLOATS.bits(64));
const INTS: Class = Class::INTS;
const NUMBERS: Class = INTS.or(FLOATS);
const VECTOR: Class = NUMBERS.in_shape(Class::VECTOR);
const POINTER: Want = Want::Is(Class::POINTER);

signatures! { row(OpenCl) {
    acos | acosh | acospi | asin | asinh | asinpi | atan | atan2 | atanh | atanpi | atan2pi | cbrt | ceil | copysign
        | cos | cosh | cospi | erfc | erf | exp | exp2 | exp10 | expm1 | fabs | fdim | floor | fma | fmax | fmin | fmod
        | hypot | lgamma | log | log2 | log10 | log1p | logb | mad | maxmag | minmag | nextafter | pow | powr | remainder
        | rint | round | rsqrt | sin | sinh | sinpi | sqrt | tan | tanh | tanpi | tgamma | trunc
        | half_cos | half_divide | half_exp | half_exp2 | half_exp10 | half_log | half_log2 | half_log10 | half_powr
        | half_recip | half_rsqrt | half_sin | half_sqrt | half_tan
        | native_cos | native_divide | native_exp | native_exp2 | native_exp10 | native_log | native_log2 | native_log10
        | native_powr | native_recip | native_rsqrt | native_sin | native_sqrt | native_tan
        | fclamp | degrees | fmax_common | fmin_common | mix | radians | step | smoothstep | sign
        | normalize | fast_normalize: (Same, Same, Same) -> FLOATS;
    fract | modf | sincos | frexp | lgamma_r: (Same, POINTER) -> FLOATS;
    remquo: (Same, Same, POINTER) -> FLOATS;
    ilogb: (Counted(FLOATS)) -> INTS.bits(32);
    ldexp | pown | rootn: (Same, Counted(INTS.bits(32))) -> FLOATS;
    nan: (Shaped(INTS)) -> FLOATS;
    cross: (Same, Same) -> FLOAT.vector(3).or(FLOAT.vector(4));
    length | fast_length | distance | fast_distance: (Composed(FLOATS), Like(0)) -> FLOAT;

    s_abs | u_abs | s_abs_diff | u_abs_diff | s_add_sat | u_add_sat | s_hadd | u_hadd | s_rhadd | u_rhadd | s_clamp
        | u_clamp | clz | ctz | s_mad_hi | u_mad_hi | s_mad_sat | u_mad_sat | s_max | u_max | s_min | u_min | s_mul_hi
        | u_mul_hi | rotate | s_sub_sat | u_sub_sat | popcount: (Same, Same, Same) -> INTS;
    s_mad24 | u_mad24 | s_mul24 | u_mul24: (Same, Same, Same) -> INTS.bits(32);
    s_upsample | u_upsample: (Counted(Class::ANY), Like(0)) -> INTS.bits(16).or(INTS.bits(32)).or(INTS.bits(64));

    bitselect: (Same, Same, Same) -> NUMBERS;
    select: (Same, Same, Shaped(INTS)) -> NUMBERS;
    shuffle: (Composed(VECTOR), Shaped(INTS)) -> VECTOR;
    shuffle2: (Composed(VECTOR), Like(0), Shaped(INTS)) -> VECTOR;

    vloadn: (Any, POINTER) -> VECTOR;
    vload_half: (Any, POINTER) -> FLOAT;
    vload_halfn | vloada_halfn: (Any, POINTER) -> FLOATS.in_shape(Class::VECTOR);
    vstoren: (Is(VECTOR), Any, POINTER) -> Class::VOID;
    vstore_half | vstore_half_r: (Is(WIDE_FLOATS.in_shape(Class::SCALAR)), Any, POINTER) -> Class::VOID;
    vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r:
        (Is(WIDE_FLOATS.in_shape(Class::VECTOR)), Any, POINTER) -> Class::VOID;
    printf: (POINTER) -> Class::INT32;
    prefetch: (POINTER) -> Class::VOID;
}}

#[cfg_attr(feature = "fast", inline(always))]
fn vector_length(cx: &Context, name: OpenCl, ty: &Type) -> Check {
    let lengths: u32 = match name {
        OpenCl::shuffle | OpenCl::shuffle2 => 1 << 2 | 1 << 4 | 1 << 8 | 1 << 16,
        _ if (OpenCl::cross.0..=OpenCl::fast_normalize.0).contains(&name.0) => 0b11111,
        _ => 0b11111 | 1 << 8 | 1 << 16,
    };
    let is_allowed = lengths >> ty.count.min(31) & 1 != 0;
    require!(cx, !ty.is(Class::VECTOR) | is_allowed, OpenClVectorLength, name, ty, ty.count);
    Ok(())
}

fn size(cx: &Context, name: OpenCl, id: Id) -> Check {
    if !matches!(cx.addressing(), AddressingModel::Physical32 | AddressingModel::Physical64) {
        fail!(cx, SizeNeedsAddresses, name);
    }
    signature::typed(cx, id, cx.size_class()).map(drop)
}

/// The operand at `index`, which memory is read or written through, and the size that goes with it.
#[cfg_attr(feature = "fast", inline(always))]
fn memory(cx: &Context, inst: &Inst, name: OpenCl, index: usize) -> Check {
    use StorageClass as In;
    let operand = |index: usize| inst.arg(index).unwrap_or_default();
    let (pointer, result) = (operand(index), inst.ty);
    let ty = cx.type_of(pointer);
    let (storage, pointee) = (ty.storage, ty.element());
    let loads = matches!(name, OpenCl::vloadn | OpenCl::vload_half | OpenCl::vload_halfn | OpenCl::vloada_halfn);

    let is_writable = matches!(storage, In::Generic | In::CrossWorkgroup | In::Workgroup | In::Function);
    let is_reachable = match name {
        OpenCl::prefetch => storage == In::CrossWorkgroup,
        OpenCl::printf => {
            storage == In::UniformConstant
                || is_writable && cx.has_extension(Extension::EXT_relaxed_printf_string_address_space)
        }
        _ => is_writable || loads && storage == In::UniformConstant,
    };
    require!(cx, is_reachable, OpenClPointerStorage, pointer, storage, name);

    let is_untyped = !pointee.exists();
    let fits = match name {
        OpenCl::fract | OpenCl::modf | OpenCl::sincos => is_untyped || pointee == result,
        OpenCl::frexp | OpenCl::lgamma_r | OpenCl::remquo => {
            is_untyped || pointee.is(INTS.bits(32)) && pointee.count == result.count
        }
        OpenCl::vloadn => pointee == result.element(),
        OpenCl::vstoren => pointee == cx.type_of(operand(0)).element(),
        OpenCl::printf => is_untyped || pointee.is(Class::INT.bits(8).or_shape(Class::ARRAY)),
        OpenCl::prefetch => pointee.is(Class::NUMBERS),
        _ => is_untyped || pointee.is(Class::FLOAT.bits(16)),
    };
    require!(cx, fits, OpenClPointee, pointer, name);
    vector_length(cx, name, pointee)?;

    if let (true, Some(count)) = (loads, inst.arg(2)) {
        require!(cx, count == result.count, LoadedCountMatchesResult, result.count, count);
    }
    // Loads take their offset first; stores and prefetches, which give nothing, take theirs second.
    if loads || result.is(Class::VOID) { size(cx, name, operand(usize::from(!loads))) } else { Ok(()) }
}

/// `inst` has the operands after the instruction's number.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn instruction(cx: &Context, inst: &Inst, name: OpenCl) -> Check {
    cx.needs(Feature::Kernel)?;
    let Some(row) = row(name) else { return Ok(()) };
    super::mathematics(cx, inst, row)?;
    let [first] = inst.args();
    let ty = cx.type_of(first);
    vector_length(cx, name, inst.ty)?;
    vector_length(cx, name, ty)?;
    match name {
        OpenCl::s_upsample | OpenCl::u_upsample => {
            require!(cx, ty.width == inst.ty.width / 2, UpsampleDoublesWidth, first);
            require!(cx, ty.is(INTS), signature::StrictOperandTypeFits, first, INTS);
        }
        OpenCl::printf => {
            for &id in inst.from(1) {
                let is_printable = !cx.type_of(id).holds.has(Holds::BFLOAT16 | Holds::FP8);
                require!(cx, is_printable, signature::OperandTypeFits, id, NUMBERS);
            }
        }
        _ => {}
    }
    let Some(index) = row.operands.iter().position(|&want| want == POINTER) else { return Ok(()) };
    memory(cx, inst, name, index)
}

#[test]
fn every_instruction_has_a_row() {
    assert!(Kind::OpenCl.entries().all(|entry| row(OpenCl(entry.value())).is_some()));
}

//! Arithmetic, bit and derivative instructions (sections 3.3.13, 3.3.14 and 3.3.16).

use super::matching::{self, Change};
use super::prelude::*;
use super::signature::{self, signatures};

rules! {
    FactorDimension: "{id} has a dimension of {n} where {Op} needs {n}";
    BFloat16DotEnabled: "a dot product of bfloat16 vectors needs the BFloat16DotProductKHR capability";
    ResultIsPair: "result type {id} must be a struct of two members, of which the first is {class}";
    PairIsUniform: "both members of {id} must have the same type";
    OperandHasMemberType: "{id} must have the type of the result's first member, {id}";
    BitBaseIs32Bits ["VUID-RuntimeSpirv-None-10824"]: "base {id} must have 32-bit components, not {n}-bit ones";
    DerivativeHasGroups: "{Op} needs a derivative-group execution mode outside fragment shaders";
    DerivativeHasExtension stricter("SPIR-V 3.3.16"):
        "outside fragment shaders, {Op} needs a derivative-group execution mode to go with SPV_NV_compute_shader_derivatives";
    IntegerMatricesMatch stricter("SPV_KHR_cooperative_matrix; SPV_NV_cooperative_matrix"): "{id} must have the scope, dimensions and use of the result";
}

// Arithmetic is for IEEE floats: bfloat16 and the smaller encodings can only be stored, converted and multiplied in bulk.
const FLOATS: Class = Class::IEEE_FLOATS;
const FLOAT_VECTOR: Class = FLOATS.in_shape(Class::VECTOR);
const COLUMN: Class = FLOATS.in_shape(Class::FIXED_VECTOR);
const MATRIX: Class = FLOATS.in_shape(Class::MATRIX);
const FLOAT_DATA: Class = FLOATS.or_shape(Class::COOP_MATRIX);
const INT_DATA: Class = Class::INTS.or_shape(Class::COOP_MATRIX);
const INTS: Class = Class::INTS;
const WITH_DERIVATIVES: Conditions =
    Conditions::FRAGMENT.or(Conditions::COMPUTE).or(Conditions::TASK_EXT).or(Conditions::MESH_EXT);

signatures! { row(Op) {
    FAdd | FSub | FDiv | FNegate: (Alike, Alike) -> FLOAT_DATA;
    FmaKHR: (Alike, Alike, Alike) -> FLOAT_DATA;
    FMul: (Alike, Alike) -> FLOATS.or_shape(Class::COOP_MATRIX_KHR);
    FRem | FMod: (Same, Same) -> FLOATS;
    IAdd | ISub | SDiv | SNegate: (Shaped(INT_DATA), Shaped(INT_DATA)) -> INT_DATA;
    IMul: (Shaped(INT_DATA), Shaped(INT_DATA)) -> INTS.or_shape(Class::COOP_MATRIX_KHR);
    SRem | SMod: (Shaped(INTS), Shaped(INTS)) -> INTS;
    UDiv: (Alike, Alike) -> Class::UINTS.or_shape(Class::COOP_MATRIX);
    UMod: (Same, Same) -> Class::UINTS;

    VectorTimesScalar: (Same, Component) -> FLOAT_VECTOR;
    MatrixTimesScalar: (Same, Component) -> FLOAT_DATA.or(INT_DATA).in_shape(Class::MATRIX.or(Class::COOP_MATRIX));
    Dot: (Composed(Class::VECTOR), Composed(Class::VECTOR)) -> Class::SCALAR.and(Class::OF_IEEE.or(Class::OF_BFLOAT16));
    VectorTimesMatrix: (Composed(Class::VECTOR), Composed(Class::MATRIX)) -> FLOAT_VECTOR;
    MatrixTimesVector: (Composed(Class::MATRIX), Composed(Class::VECTOR)) -> COLUMN;
    MatrixTimesMatrix: (Composed(Class::MATRIX), Composed(Class::MATRIX)) -> MATRIX;
    OuterProduct: (Composed(Class::FIXED_VECTOR), Composed(Class::VECTOR)) -> MATRIX;
    Transpose: (Composed(Class::MATRIX)) -> Class::MATRIX;
    #[stricter] ArithmeticFenceEXT: (Same) -> Class::FLOATS;

    ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical: (Shaped(INTS), Counted(INTS)) -> INTS;
    BitwiseOr | BitwiseXor | BitwiseAnd | Not: (Shaped(INTS), Shaped(INTS)) -> INTS;
    BitFieldInsert: (Same, Same, Is(Class::INT), Is(Class::INT)) -> INTS;
    BitFieldSExtract | BitFieldUExtract | BitReverse: (Same, Is(Class::INT), Is(Class::INT)) -> INTS;
    BitCount: (Counted(INTS)) -> INTS;

    DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse:
        (Same) -> FLOATS, in WITH_DERIVATIVES;
}}

/// An operand that should have the result type, and has another.
#[cold]
pub(crate) fn alike(cx: &Context, inst: &Inst, id: Id) -> Check {
    let (ty, result) = (cx.type_of(id), inst.ty);
    let has_id_dimensions = result.is(Class::ID_VECTOR) || result.is(Class::COOP_MATRIX_KHR) && inst.op != Op::FMul;
    require!(cx, has_id_dimensions, signature::OperandHasResultType, id, result);
    matching::dimensions(cx, inst, ty, Change::Nothing)?;
    if result.is(Class::COOP_MATRIX) {
        signature::typed(cx, id, if result.is(Class::OF_FLOAT) { Class::OF_FLOAT } else { Class::OF_UINT })?;
    }
    require!(cx, ty.element() == result.element(), signature::StrictOperandComponentsMatchResult, id);
    Ok(())
}

/// Integer operands may differ from the result in signedness, so their dimensions are compared one by one.
#[inline(always)]
pub(crate) fn integer(cx: &Context, inst: &Inst) -> Check {
    if inst.ty.is(Class::SCALAR.or(Class::FIXED_VECTOR)) { Ok(()) } else { rare!(cx, integer_dimensions(cx, inst)) }
}

#[cold]
fn integer_dimensions(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    inst.operands.iter().try_for_each(|&id| {
        let check = || matching::dimensions(cx, inst, cx.type_of(id), Change::Nothing);
        if is_loose(inst, cx.type_of(id)) { cx.as_stricter(&IntegerMatricesMatch, [id], check) } else { check() }
    })
}

/// Whether spirv-val compares only the component width of this operand of integer arithmetic with the result's.
#[inline(always)]
pub(crate) fn is_loose(inst: &Inst, operand: &Type) -> bool {
    operand.is(Class::COOP_MATRIX)
        && (inst.ty.is(Class::COOP_MATRIX_NV) || inst.op == Op::IMul && inst.ty.is(Class::COOP_MATRIX_KHR))
}

/// The dimensions of a product's factors, and of a transpose.
#[inline(always)]
pub(crate) fn product(cx: &Context, inst: &Inst) -> Check {
    let [left, right] = inst.args();
    let (a, b, result) = (cx.type_of(left), cx.type_of(right), inst.ty);
    let rows = |matrix: &Type| matrix.element().count;
    let agree = |id: Id, found: u32, needed: u32| {
        require!(cx, found == needed, FactorDimension, id, found, inst.op, needed);
        Ok(())
    };
    match inst.op {
        Op::Dot => {
            require!(cx, result.is(Class::OF_IEEE) || cx.has(Capability::BFloat16DotProductKHR), BFloat16DotEnabled);
            agree(right, b.count, a.count)
        }
        Op::VectorTimesMatrix => agree(left, a.count, rows(b)).and_then(|()| agree(right, b.count, result.count)),
        Op::MatrixTimesVector => agree(left, rows(a), result.count).and_then(|()| agree(right, b.count, a.count)),
        Op::OuterProduct => agree(left, a.count, rows(result)).and_then(|()| agree(right, b.count, result.count)),
        Op::Transpose => agree(left, a.count, rows(result)).and_then(|()| agree(left, rows(a), result.count)),
        _ => {
            agree(left, rows(a), rows(result))?;
            agree(right, rows(b), a.count)?;
            agree(right, b.count, result.count)
        }
    }
}

/// Checks that the result is a struct of two members, the first in the class and of the type of the operands.
/// Returns the members.
pub(crate) fn pair<'a>(cx: &Context<'a>, inst: &Inst, class: Class) -> Check<[&'a Type<'a>; 2]> {
    let members = [0, 1].map(|index| cx.member(inst.ty, index));
    let [first, _] = members;
    require!(cx, inst.ty.is(Class::STRUCT) && inst.ty.count == 2 && first.is(class), ResultIsPair, inst.ty, class);
    for &id in inst.operands {
        require!(cx, cx.type_of(id) == first, OperandHasMemberType, id, first);
    }
    Ok(members)
}

/// As [`pair`], where both members have one type.
pub(crate) fn uniform_pair(cx: &Context, inst: &Inst, class: Class) -> Check {
    let [first, second] = pair(cx, inst, class)?;
    require!(cx, first == second, PairIsUniform, inst.ty);
    Ok(())
}

/// Sums and products that keep their carry.
pub(crate) fn extended(cx: &Context, inst: &Inst) -> Check {
    uniform_pair(cx, inst, if inst.op == Op::SMulExtended { INTS } else { Class::UINTS })
}

pub(crate) fn bit_field(cx: &Context, inst: &Inst) -> Check {
    let [base] = inst.args();
    let width = cx.type_of(base).width;
    require!(
        cx,
        width == 32 || !cx.is_vulkan() || cx.options.allow_vulkan_32_bit_bitwise,
        BitBaseIs32Bits,
        base,
        width
    );
    Ok(())
}

/// The floats that derivatives and interpolation take.
pub(crate) fn shading_floats(cx: &Context) -> Class {
    let half = if cx.has_extension(Extension::AMD_gpu_shader_half_float) { 16 } else { 32 };
    FLOATS.bits(32).or(FLOATS.bits(half))
}

pub(crate) fn derivative(cx: &Context, inst: &Inst) -> Check {
    signature::result(cx, inst, shading_floats(cx))?;
    let is_enabled = cx.has_extension(Extension::KHR_compute_shader_derivatives);
    let rule = if is_enabled { &DerivativeHasGroups } else { &DerivativeHasExtension };
    // GLSL lets a compute shader with no derivative group take derivatives, and glslang then declares no extension.
    let is_declared = is_enabled || cx.has_extension(Extension::NV_compute_shader_derivatives);
    cx.forbid(Conditions::NO_DERIVATIVE_GROUP.when(is_declared), rule, [inst.op.into()])
}

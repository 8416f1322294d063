//! GLSL.std.450.

use crate::rules::memory::access;
use crate::rules::prelude::*;
use crate::rules::signature::{self, signatures};
use crate::rules::{arithmetic, operands};

rules! {
    GlslInstructionReserved: "{Glsl} is reserved";
    MatrixIsSquare: "matrix type {id} must be square";
    PointsHaveOneLength: "{id} must have as many components as {id}";
    PointerToResultType: "{id} must point to the result type, {id}";
    ExponentFits: "the exponent's type, {id}, must be {class} with {n} components";
    InterpolationEnabled: "{Glsl} needs the InterpolationFunction capability";
    InterpolantIsInput: "interpolant {id} must point into Input";
    InterpolationIsForFragments: "{Glsl} is only for Fragment";
}

const FLOATS: Class = Class::IEEE_FLOATS;
const FLOAT: Class = FLOATS.in_shape(Class::SCALAR);
const NARROW_FLOATS: Class = FLOATS.bits(16).or(FLOATS.bits(32));
const INTS: Class = Class::INTS;

signatures! { row(Glsl) {
    Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Sqrt | InverseSqrt | FMin | FMax | FClamp | FMix
        | Step | SmoothStep | Fma | Normalize | FaceForward | Reflect | NMin | NMax | NClamp: (Same, Same, Same) -> FLOATS;
    Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Atan2 | Pow
        | Exp | Log | Exp2 | Log2: (Same, Same) -> NARROW_FLOATS;
    SAbs | SSign | UMin | SMin | UMax | SMax | UClamp | SClamp | FindILsb: (Shaped(INTS), Shaped(INTS), Shaped(INTS)) -> INTS;
    FindSMsb | FindUMsb: (Shaped(INTS)) -> INTS.bits(32);
    Determinant: (Composed(Class::MATRIX)) -> FLOAT;
    MatrixInverse: (Same) -> FLOAT.in_shape(Class::MATRIX);
    Modf | Frexp: (Same, Is(Class::POINTER)) -> FLOATS;
    Ldexp: (Same, Counted(INTS)) -> FLOATS;
    PackSnorm4x8 | PackUnorm4x8: (Is(Class::FLOAT32.vector(4))) -> Class::INT32;
    PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16: (Is(Class::FLOAT32.vector(2))) -> Class::INT32;
    PackDouble2x32: (Is(Class::INT32.vector(2))) -> FLOAT.bits(64);
    UnpackSnorm4x8 | UnpackUnorm4x8: (Is(Class::INT32)) -> Class::FLOAT32.vector(4);
    UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16: (Is(Class::INT32)) -> Class::FLOAT32.vector(2);
    UnpackDouble2x32: (Is(FLOAT.bits(64))) -> Class::INT32.vector(2);
    Length | Distance: (Composed(FLOATS), Composed(FLOATS)) -> FLOAT;
    Cross: (Same, Same) -> FLOAT.vector(3);
    Refract: (Same, Same, Is(FLOAT)) -> FLOATS;
    InterpolateAtSample: (Any, Is(Class::INT32));
}}

/// Checks the operands of an instruction whose set and number are known to be there.
#[inline(never)]
pub(crate) fn instruction(cx: &Context, call: &Inst, number: u32) -> Check {
    let Some(entry) = Kind::Glsl.entry(number) else { fail!(cx, operands::EnumerantKnown, Kind::Glsl.0, number) };
    // Every operand in this set is a required id.
    operands::exactly(cx, call, 2 + entry.operands().len())?;
    operands::ids(cx, call, Traits::DECODES_ITSELF, 2)?;
    let (inst, name) = (&call.skip(2), Glsl(number));
    row(name).map_or(Ok(()), |row| super::mathematics(cx, inst, row))?;

    let [first, second] = inst.args();
    match name {
        Glsl::Distance => {
            require!(cx, cx.type_of(first).count == cx.type_of(second).count, PointsHaveOneLength, second, first)
        }
        Glsl::Determinant | Glsl::MatrixInverse => {
            let matrix = cx.type_of(first);
            require!(cx, matrix.count == matrix.element().count, MatrixIsSquare, matrix);
        }
        Glsl::Modf => {
            points_to_result(cx, inst, second)?;
            access::written(cx, inst, second, inst.ty)?;
        }
        Glsl::ModfStruct => arithmetic::uniform_pair(cx, inst, FLOATS)?,
        Glsl::Frexp => {
            let power = cx.type_of(second).element();
            exponent(cx, inst.ty, power)?;
            access::written(cx, inst, second, power)?;
        }
        Glsl::FrexpStruct => {
            let [significand, power] = arithmetic::pair(cx, inst, FLOATS)?;
            exponent(cx, significand, power)?;
        }
        Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
            interpolate(cx, inst, name)?
        }
        Glsl::IMix => fail!(cx, GlslInstructionReserved, name),
        _ => {}
    }
    Ok(())
}

fn points_to_result(cx: &Context, inst: &Inst, pointer: Id) -> Check {
    let ty = cx.type_of(pointer);
    require!(cx, ty.is(Class::POINTER) && ty.element() == inst.ty, PointerToResultType, pointer, inst.ty);
    Ok(())
}

fn exponent(cx: &Context, significand: &Type, ty: &Type) -> Check {
    let class = INTS.bits(32).or(INTS.bits(if cx.has_extension(Extension::AMD_gpu_shader_int16) { 16 } else { 32 }));
    require!(cx, ty.is(class) && ty.count == significand.count, ExponentFits, ty, class, significand.count);
    Ok(())
}

#[cold]
fn interpolate(cx: &Context, inst: &Inst, name: Glsl) -> Check {
    cx.needs(Feature::Graphics)?;
    let ([mut interpolant, offset], floats) = (inst.args(), arithmetic::shading_floats(cx));
    require!(cx, cx.has(Capability::InterpolationFunction), InterpolationEnabled, name);
    signature::result(cx, inst, floats)?;
    // HLSL front ends pass the loaded value, and legalization turns it back into the pointer.
    if cx.options.before_hlsl_legalization && cx.op_of(interpolant) == Op::Load {
        [interpolant] = cx.definition(interpolant).args();
    }
    points_to_result(cx, inst, interpolant)?;
    require!(cx, cx.type_of(interpolant).storage == StorageClass::Input, InterpolantIsInput, interpolant);
    if name == Glsl::InterpolateAtOffset {
        signature::typed(cx, offset, floats.vector(2))?;
    }
    cx.only_in(Conditions::FRAGMENT, &InterpolationIsForFragments, [name.into()])
}

#[test]
fn every_operand_is_a_required_id() {
    let mut operands = Kind::Glsl.entries().flat_map(Entry::operands);
    assert!(operands.all(|operand| operand.kind == Kind::IdRef && operand.quantity == Quantity::One));
}

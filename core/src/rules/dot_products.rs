//! Integer dot products, and the mixed-precision ones of SPV_VALVE_mixed_float_dot_product.

use super::prelude::*;
use super::signature::{self, signatures};

rules! {
    DotFactorsMatch: "{id} must have the shape and the component width of {id}";
    DotResultIsWideEnough: "result type {id} must have at least {n} bits";
    PackedDotHasFormat: "a dot product of scalars needs a packed vector format";
    DotInputEnabled: "a dot product of type {id} needs the {Capability} capability";
}

const INTS: Class = Class::INTS;
const HALVES: Class = Class::FLOAT.bits(16).in_shape(Class::VECTOR);
const QUARTERS: Class = Class::FLOAT.bits(8).in_shape(Class::VECTOR);

signatures! { row(Op) {
    SDot | SUDot: (Is(INTS), Is(INTS)) -> Class::INT;
    UDot: (Is(INTS), Is(INTS)) -> Class::UINT;
    SDotAccSat | SUDotAccSat: (Is(INTS), Is(INTS), Same) -> Class::INT;
    UDotAccSat: (Is(INTS), Is(INTS), Same) -> Class::UINT;
    FDot2MixAcc32VALVE: (Is(HALVES), Is(HALVES), Same) -> Class::FLOAT32;
    FDot2MixAcc16VALVE: (Composed(HALVES), Composed(HALVES), Same) -> Class::FLOAT.bits(16);
    FDot4MixAcc32VALVE: (Is(QUARTERS), Is(QUARTERS), Same) -> Class::FLOAT32;
}}

pub(crate) fn integer(cx: &Context, inst: &Inst) -> Check {
    let [left, right] = inst.args();
    let (a, b) = (cx.type_of(left), cx.type_of(right));
    let is_packed = a.is(Class::SCALAR);
    let counts_match = a.count == b.count || a.count == 0 || b.count == 0;
    require!(cx, is_packed == b.is(Class::SCALAR) && counts_match && a.width == b.width, DotFactorsMatch, right, left);
    let is_mixed = among!(inst.op, SUDot | SUDotAccSat);
    // An id-sized vector may spell its length otherwise.
    require!(cx, is_mixed || a.element() == b.element(), signature::StrictOperandTypesMatch, right, left);

    let (width, needed) = if is_packed {
        signature::typed(cx, left, Class::INT32)?;
        let format = if among!(inst.op, SDot | UDot | SUDot) { 2 } else { 3 };
        require!(cx, inst.arg(format).is_some(), PackedDotHasFormat);
        (8, Capability::DotProductInput4x8BitPacked)
    } else {
        let is_unsigned = among!(inst.op, UDot | UDotAccSat);
        signature::typed(cx, left, if is_unsigned { Class::UINTS } else { INTS })?;
        signature::typed(cx, right, if is_unsigned || is_mixed { Class::UINTS } else { INTS })?;
        let is_4x8 = a.count == 4 && a.width == 8 && !cx.has(Capability::DotProductInputAll);
        (a.width, if is_4x8 { Capability::DotProductInput4x8Bit } else { Capability::DotProductInputAll })
    };
    require!(cx, cx.has(needed), DotInputEnabled, a, needed);
    require!(cx, inst.ty.width >= width, DotResultIsWideEnough, inst.ty, width);
    Ok(())
}

pub(crate) fn mixed(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let [left, right] = inst.args();
    let (a, b) = (cx.type_of(left), cx.type_of(right));
    let length = if inst.op == Op::FDot4MixAcc32VALVE { 4 } else { 2 };
    let (fits, class) = (|ty: &Type| [0, length].contains(&ty.count), Class::FLOAT.vector(length));
    require!(cx, fits(a) || fits(b), signature::OperandTypeFits, left, class);
    require!(cx, fits(a) && fits(b), signature::StrictOperandTypeFits, if fits(a) { right } else { left }, class);
    let needed = match inst.op {
        Op::FDot4MixAcc32VALVE => return Ok(()),
        _ if a.is(Class::OF_BFLOAT16) => Capability::DotProductBFloat16AccVALVE,
        Op::FDot2MixAcc32VALVE => Capability::DotProductFloat16AccFloat32VALVE,
        _ => Capability::DotProductFloat16AccFloat16VALVE,
    };
    require!(cx, a.element() == b.element(), signature::OperandTypesMatch, right, left);
    require!(cx, cx.has(needed), DotInputEnabled, a, needed);
    Ok(())
}

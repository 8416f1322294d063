//! SPV_QCOM_cooperative_matrix_conversion: arrays as the rows of cooperative matrices, and casts between arrays.

use super::prelude::*;
use super::signature::signatures;

rules! {
    CastArrayElement: "the elements of {id} must be {n}-bit integers, or 16- or 32-bit IEEE floats";
    ArrayCastKeepsSize: "{id} and {id} must have the same number of bits";
    ConvertedMatrixShape: "{id} must have Subgroup scope and a fixed use, and if it is a factor, 256 bits along the inner dimension";
    ArrayHoldsMatrixRow: "{id} must hold one row of {id}, as its components or packed into 32-bit unsigned integers";
}

signatures! { row(Op) {
    BitCastArrayQCOM: (Is(Class::ARRAY)) -> Class::ARRAY;
    ExtractSubArrayQCOM: (Composed(Class::ARRAY), Is(Class::OF_INT.bits(32))) -> Class::ARRAY;
    CompositeConstructCoopMatQCOM: (Is(Class::ARRAY)) -> Class::COOP_MATRIX_KHR;
    CompositeExtractCoopMatQCOM: (Is(Class::COOP_MATRIX_KHR)) -> Class::ARRAY;
}}

fn elements(cx: &Context, ty: &Type, int_width: u32) -> Check {
    let (element, floats) = (ty.element(), Class::OF_IEEE.bits(16).or(Class::OF_IEEE.bits(32)));
    require!(cx, element.is(floats) || element.is(Class::OF_INT.bits(int_width)), CastArrayElement, ty, int_width);
    Ok(())
}

pub(crate) fn between_arrays(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let [value] = inst.args();
    let (from, to) = (cx.type_of(value), inst.ty);
    elements(cx, from, 32)?;
    elements(cx, to, 32)?;
    let [old, new] = [from, to].map(|ty| u64::from(ty.width) * u64::from(ty.count));
    require!(cx, inst.op != Op::BitCastArrayQCOM || old == new || old == 0 || new == 0, ArrayCastKeepsSize, from, to);
    Ok(())
}

pub(crate) fn with_matrix(cx: &Context, inst: &Inst) -> Check {
    use CooperativeMatrixUse as Use;
    cx.needs(Feature::Tensors)?;
    let ([value], constructs) = (inst.args(), inst.op == Op::CompositeConstructCoopMatQCOM);
    let (matrix, array) = if constructs { (inst.ty, cx.type_of(value)) } else { (cx.type_of(value), inst.ty) };
    let [_, scope, rows, columns, role] = matrix.args().map(|id| cx.integer(id).map(|value| value as u32));
    let [.., role_id] = matrix.args::<5>();
    let (length, is_factor) = match role.filter(|_| !cx.is_spec_constant(role_id)).map(Use) {
        Some(Use::MatrixAKHR) => (columns, true),
        Some(Use::MatrixBKHR) => (rows, true),
        Some(Use::MatrixAccumulatorKHR) => (columns, false),
        _ => fail!(cx, ConvertedMatrixShape, matrix),
    };
    elements(cx, matrix, if is_factor { 8 } else { 32 })?;
    let bits = length.map(|length| u64::from(length) * u64::from(matrix.width));
    let is_shaped =
        scope.is_none_or(|scope| scope == Scope::Subgroup.0) && (!is_factor || matches!(bits, None | Some(256)));
    require!(cx, is_shaped, ConvertedMatrixShape, matrix);

    let (is_same, is_packed) = (array.element() == matrix.element(), array.element().is(Class::UINT32));
    let words = if is_factor { Some(8) } else { bits.map(|bits| bits / 32) };
    let fits = match words.filter(|_| array.count != 0) {
        Some(words) if is_packed && words == array.count.into() => true,
        Some(_) => length == Some(array.count) && (is_same || is_packed && constructs),
        None => is_same || is_packed || !constructs,
    };
    require!(cx, fits, ArrayHoldsMatrixRow, array, matrix);
    Ok(())
}

//! Cooperative vectors (SPV_NV_cooperative_vector).

use super::matrices::{self, CooperativeDataIsNumeric, MatrixDimensionsAgree};
use crate::rules::matching::may_be_equal;
use crate::rules::memory::operands::{self, Access};
use crate::rules::prelude::*;
use crate::rules::signature::{self, Want, signatures};

const VECTOR: Class = Class::ID_VECTOR;
const PRODUCT: Class = Class::INT32.or(Class::FLOAT32).or(Class::FLOAT.bits(16)).in_shape(VECTOR);
const INPUT: Want = Want::Stricter(&Want::Is(Class::VECTOR));
const OFFSET: Want = Want::Is(Class::INT32.or(Class::INT.bits(64)));
const STRIDE: Want = Want::Stricter(&Want::Is(Class::INT));
const INT32: Want = Want::Is(Class::INT32);
/// An interpretation, a dimension or a layout.
const FIXED: Want = Want::Constant(Class::INT32);

signatures! { row(Op) {
    CooperativeVectorLoadNV: (Any, OFFSET) -> VECTOR;
    CooperativeVectorStoreNV | CooperativeVectorReduceSumAccumulateNV: (Any, OFFSET, Is(VECTOR));
    CooperativeVectorOuterProductAccumulateNV: (Any, OFFSET, Is(VECTOR), Is(VECTOR), INT32, INT32, INT32);
    CooperativeVectorMatrixMulNV:
        (INPUT, FIXED, Any, OFFSET, FIXED, FIXED, FIXED, FIXED, Constant(Class::BOOL), STRIDE) -> PRODUCT;
    CooperativeVectorMatrixMulAddNV:
        (INPUT, FIXED, Any, OFFSET, FIXED, Any, OFFSET, FIXED, FIXED, FIXED, FIXED, Constant(Class::BOOL), STRIDE) -> PRODUCT;
}}

fn array<'a>(cx: &Context<'a>, id: Id) -> Check<&'a Type<'a>> {
    cx.needs(Feature::Tensors)?;
    let pointer = matrices::shared(cx, id)?;
    let data = pointer.element();
    require!(cx, data.is_array() && data.element().is(Class::NUMBERS), CooperativeDataIsNumeric, id);
    Ok(pointer)
}

/// Loads, stores and accumulations.
pub(crate) fn transfer(cx: &Context, inst: &Inst) -> Check {
    let [id, _, a, b] = inst.args();
    let pointer = array(cx, id)?;
    match (inst.op, inst.operands.len()) {
        (Op::CooperativeVectorLoadNV, 3..) => operands::check(cx, inst, 2, pointer, Access::Read).map(drop),
        (Op::CooperativeVectorStoreNV, 4..) => operands::check(cx, inst, 3, pointer, Access::Write).map(drop),
        (Op::CooperativeVectorOuterProductAccumulateNV, _) => {
            let component = cx.type_of(a).element();
            require!(
                cx,
                cx.type_of(b).element() == component,
                super::TensorElementsMatch,
                cx.type_of(b).element(),
                component
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

pub(crate) fn multiply(cx: &Context, inst: &Inst) -> Check {
    let [input, interpretation, matrix, _, _, bias] = inst.args();
    array(cx, matrix)?;
    let has_bias = inst.op == Op::CooperativeVectorMatrixMulAddNV;
    if has_bias {
        array(cx, bias)?;
    }
    if inst.ty.is(Class::OF_INT) {
        signature::result(cx, inst, Class::INT32.in_shape(VECTOR))?;
    }
    let [rows, columns] = inst.skip(if has_bias { 8 } else { 5 }).args();
    let ([_, produced], [_, consumed]) = (inst.ty.args(), cx.type_of(input).args());
    require!(cx, may_be_equal(cx, rows, produced), MatrixDimensionsAgree, rows, produced, inst.op);
    let may_be_packed = matches!(
        cx.integer32(interpretation).map(ComponentType),
        None | Some(ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV)
    );
    let fits = may_be_packed || !cx.type_of(input).is(VECTOR) || may_be_equal(cx, columns, consumed);
    require!(cx, fits, MatrixDimensionsAgree, columns, consumed, inst.op);
    Ok(())
}

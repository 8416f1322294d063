//! AMD's four instruction sets, none of which spirv-val checks.

use crate::rules::prelude::*;
use crate::rules::signature::{self, signatures};

rules! {
    AmdSelectorInRange stricter("the instruction's description"): "{id} selects an invocation or a vertex, so no part of it can be over {n}";
}

const DIRECTION: Class = Class::FLOAT32.vector(3);
const VALUES: Class = Class::SCALAR_OR_VECTOR;

signatures! { gcn(AmdGcn) {
    #[stricter] CubeFaceIndexAMD: (Is(DIRECTION)) -> Class::FLOAT32;
    #[stricter] CubeFaceCoordAMD: (Is(DIRECTION)) -> Class::FLOAT32.vector(2);
    #[stricter] TimeAMD: () -> Class::UINT.bits(64);
}}

signatures! { ballot(AmdBallot) {
    #[stricter] SwizzleInvocationsAMD: (Same, Constant(Class::INT.vector(4))) -> VALUES;
    #[stricter] SwizzleInvocationsMaskedAMD: (Same, Constant(Class::INT.vector(3))) -> VALUES;
    #[stricter] WriteInvocationAMD: (Same, Same, Is(Class::INT32)) -> VALUES;
    #[stricter] MbcntAMD: (Is(Class::INT)) -> Class::INT32;
}}

signatures! { vertex_parameter(AmdVertexParameter) {
    #[stricter] InterpolateAtVertexAMD: (Is(Class::POINTER), Is(Class::INT)) -> VALUES, in Conditions::FRAGMENT;
}}

signatures! { trinary(AmdTrinary) {
    #[stricter] FMin3AMD | FMax3AMD | FMid3AMD: (Same, Same, Same) -> Class::FLOATS;
    #[stricter] UMin3AMD | UMax3AMD | UMid3AMD | SMin3AMD | SMax3AMD | SMid3AMD: (Same, Same, Same) -> Class::INTS;
}}

/// `inst` has the operands after the instruction's number. Other sets pass.
pub(crate) fn instruction(cx: &Context, inst: &Inst, set: Kind, number: u32) -> Check {
    let row = match set {
        Kind::AmdGcn => gcn(AmdGcn(number)),
        Kind::AmdBallot => ballot(AmdBallot(number)),
        Kind::AmdVertexParameter => vertex_parameter(AmdVertexParameter(number)),
        Kind::AmdTrinary => trinary(AmdTrinary(number)),
        _ => None,
    };
    let Some(row) = row else { return Ok(()) };
    cx.needs(Feature::Vendor)?;
    signature::check(cx, inst, row)?;
    let most: u32 = match (set, AmdBallot(number)) {
        (Kind::AmdBallot, AmdBallot::SwizzleInvocationsAMD) => 3,
        (Kind::AmdBallot, AmdBallot::SwizzleInvocationsMaskedAMD) => 31,
        (Kind::AmdVertexParameter, _) => 2,
        _ => return Ok(()),
    };
    let [_, selector] = inst.args();
    let parts = (0..cx.type_of(selector).count.min(4)).filter_map(|index| cx.component(selector, index));
    require!(cx, parts.chain(cx.integer(selector)).all(|part| part <= most.into()), AmdSelectorInRange, selector, most);
    Ok(())
}

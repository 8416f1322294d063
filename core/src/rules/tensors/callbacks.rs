//! The functions that cooperative-matrix instructions call. spirv-val leaves them out of the call graph.

use crate::rules::entry::call_graph::Reach;
use crate::rules::groups;
use crate::rules::prelude::*;

rules! {
    CallbackIsNotTangled stricter("SPV_EXT_cooperative_matrix_maintenance1; SPV_NV_cooperative_matrix2"):
        "{Op} needs other invocations, so callback {id} cannot reach it";
}

/// Logs the current instruction's calls, and queues it until the functions are defined.
pub(super) fn called(cx: &Context, functions: &[Id]) -> Check {
    if cx.is_strict() {
        functions.iter().try_for_each(|&function| cx.push(&cx.functions.calls, function).map(drop))?;
    }
    cx.check_at_end()
}

/// OpCooperativeMatrixReduceEXT and OpCooperativeMatrixPerElementOpEXT.
pub(crate) fn over_elements(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    called(cx, inst.arg(if inst.op == Op::CooperativeMatrixReduceEXT { 2 } else { 1 }).as_slice())
}

fn is_tangled(op: Op) -> bool {
    op == Op::ControlBarrier || (Op::DPdx.0..=Op::FwidthCoarse.0).contains(&op.0) || groups::row(op).is_some()
}

/// A callback runs for any number of elements in each invocation.
pub(super) fn runs_alone(cx: &Context, id: Id) -> Check {
    let Some(callback) = cx.function(id).filter(|_| cx.is_strict()) else { return Ok(()) };
    for function in Reach::of(cx, [(callback, 1)].into_iter())?.functions() {
        for inst in cx.body_of(function) {
            cx.spend(1)?;
            require!(cx, !is_tangled(inst.op), CallbackIsNotTangled, inst.op, id);
        }
    }
    Ok(())
}

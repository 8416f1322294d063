//! The functions that cooperative-matrix instructions call. spirv-val leaves them out of the call graph.

use crate::rules::entry::call_graph::Reach;
use crate::rules::groups;
use crate::rules::prelude::*;

rules! {
    CallbackIsNotTangled stricter("SPV_EXT_cooperative_matrix_maintenance1; SPV_NV_cooperative_matrix2"):
        "{Op} needs other invocations, so no callback of a cooperative matrix can reach it";
}

/// Logs the current instruction's calls, and queues it until the functions are defined.
pub(super) fn called(cx: &Context, functions: &[Id]) -> Check {
    if cx.is_strict() {
        for &function in functions {
            cx.push(&cx.functions.calls, function)?;
            cx.push(&cx.functions.callbacks, function)?;
        }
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

#[inline(always)]
pub(crate) fn check_all(cx: &Context) -> Check {
    if Feature::Tensors.is_on() && seldom!(!cx.functions.callbacks.is_empty()) { run_alone(cx) } else { Ok(()) }
}

/// A callback runs for any number of elements in each invocation.
#[cold]
fn run_alone(cx: &Context) -> Check {
    let callbacks = cx.functions.callbacks.iter().filter_map(|id| cx.function(id));
    for function in Reach::of(cx, callbacks.map(|callback| (callback, 1)))?.functions() {
        if let Some(inst) = cx.body_of(function).find(|inst| is_tangled(inst.op)) {
            cx.at.set(inst.offset);
            return cx.broken(&CallbackIsNotTangled, [inst.op.into()]);
        }
    }
    Ok(())
}

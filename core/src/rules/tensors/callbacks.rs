//! The functions that cooperative-matrix instructions call. spirv-val leaves them out of the call graph.

use crate::arena::Column;
use crate::rules::entry::call_graph::Reach;
use crate::rules::groups;
use crate::rules::prelude::*;

rules! {
    CallbackIsNotTangled stricter("SPV_EXT_cooperative_matrix_maintenance1; SPV_NV_cooperative_matrix2"):
        "{Op} needs other invocations, so no callback of a cooperative matrix can reach it";
    CallbackDoesNotRecurse ["VUID-StandaloneSpirv-None-04634"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} calls itself, and an entry point reaches it, by way of a callback of a cooperative matrix";
    CallbackSuitsEntryPoint stricter("SPIR-V 3.3.5, OpEntryPoint"):
        "a callback of a cooperative matrix reaches a global or an instruction that the entry point's interface or stage does not allow";
}

/// Keeps a place for each of the current instruction's calls, and queues it until the functions are defined.
pub(super) fn called(cx: &Context, functions: &[Id]) -> Check {
    if cx.is_strict() {
        for &function in functions {
            let place = cx.push(&cx.functions.calls, 0)?;
            cx.push(&cx.functions.callbacks, (function, place))?;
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

/// Adds the callbacks to the call graph. `with_calls` has passed without them, so what it finds now is stricter.
#[inline(always)]
pub(crate) fn check_all(cx: &Context, with_calls: fn(&Context) -> Check) -> Check {
    if Feature::Tensors.is_on() && seldom!(!cx.functions.callbacks.is_empty()) {
        join_calls(cx, with_calls)
    } else {
        Ok(())
    }
}

#[cold]
fn join_calls(cx: &Context, with_calls: fn(&Context) -> Check) -> Check {
    let calls = Column(cx.functions.calls.cells());
    cx.functions.callbacks.iter().for_each(|(function, place)| calls.set(place, function));
    let reach = Reach::of(cx, cx.functions.entry_points.iter().map(|entry| (entry.function, 0)))?;
    if let Some(function) = reach.on_cycle.filter(|_| cx.is_vulkan()) {
        cx.at.set(cx.def(function).offset);
        return cx.broken(&CallbackDoesNotRecurse, [function]);
    }
    run_alone(cx)?;
    cx.as_stricter(&CallbackSuitsEntryPoint, [], || with_calls(cx))
}

/// A callback runs for any number of elements in each invocation.
fn run_alone(cx: &Context) -> Check {
    let callbacks = cx.functions.callbacks.iter().filter_map(|(id, _)| cx.function(id));
    for function in Reach::of(cx, callbacks.map(|callback| (callback, 1)))?.functions() {
        if let Some(inst) = cx.body_of(function).find(|inst| is_tangled(inst.op)) {
            cx.at.set(inst.offset);
            return cx.broken(&CallbackIsNotTangled, [inst.op.into()]);
        }
    }
    Ok(())
}

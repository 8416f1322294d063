//! Execution modes that need or exclude others, or need a kind of stage. spirv-val checks none of this.

use super::modes::{BACK_STENCIL_HINTS, DEPTH_HINTS, DERIVATIVE_GROUPS, FRONT_STENCIL_HINTS, modes};
use crate::rules::prelude::*;
use crate::tables::{EntryPoint, Modes};

rules! {
    ModeHasCompanion stricter("the execution mode's description"):
        "entry point {id} has {ExecutionMode}, so it needs {ExecutionMode} or another of its kind";
    DerivativeGroupHasWorkgroup stricter("SPV_KHR_compute_shader_derivatives"):
        "entry point {id} has a derivative-group mode, which is only for compute, task and mesh shaders";
    OneDerivativeGroup stricter("SPV_KHR_compute_shader_derivatives"): "entry point {id} cannot have both derivative-group modes";
    MeshNvHasModes stricter("SPV_NV_mesh_shader, Validation Rules"):
        "entry point {id} needs OutputVertices, OutputPrimitivesNV and exactly one mode for its topology";
    PoisonModeDeclared stricter("SPV_KHR_poison_freeze"):
        "with the PoisonFreezeKHR capability, entry point {id} needs the ArithmeticPoisonKHR mode";
}

#[inline(always)]
pub(super) fn check(cx: &Context, entry: &EntryPoint) -> Check {
    let demanding = modes![PostDepthCoverage EarlyAndLateFragmentTestsAMD] | DERIVATIVE_GROUPS;
    let has_demands = entry.function.modes().has(demanding)
        | (entry.model == ExecutionModel::MeshNV)
        | cx.has(Capability::PoisonFreezeKHR);
    if seldom!(has_demands) { demands(cx, entry) } else { Ok(()) }
}

#[cold]
fn demands(cx: &Context, entry: &EntryPoint) -> Check {
    let (id, modes) = (entry.function.id, entry.function.modes());
    require!(cx, modes & DERIVATIVE_GROUPS != DERIVATIVE_GROUPS, OneDerivativeGroup, id);
    let has_workgroups = Conditions::of(entry.model).has(Conditions::COMPUTE_LIKE);
    require!(cx, has_workgroups || !modes.has(DERIVATIVE_GROUPS), DerivativeGroupHasWorkgroup, id);
    require!(
        cx,
        !cx.has(Capability::PoisonFreezeKHR) || modes.has(modes![ArithmeticPoisonKHR]),
        PoisonModeDeclared,
        id
    );
    if !Conditions::of(entry.model).has(Conditions::FRAGMENT | Conditions::MESH_NV) {
        return Ok(());
    }
    cx.needs(Feature::Graphics)?;
    let tests_twice = modes.has(modes![EarlyAndLateFragmentTestsAMD]);
    for (demanding, needed) in [
        (modes![PostDepthCoverage], modes![EarlyFragmentTests]),
        (modes![DepthReplacing].when(tests_twice), DEPTH_HINTS),
        (modes![StencilRefReplacingEXT].when(tests_twice), FRONT_STENCIL_HINTS | BACK_STENCIL_HINTS),
    ] {
        let first = |modes: Modes| modes.iter().next().map_or(0, u32::from);
        require!(cx, !modes.has(demanding) || modes.has(needed), ModeHasCompanion, id, first(demanding), first(needed));
    }
    let (counts, topologies) =
        (modes![OutputVertices OutputPrimitivesEXT], modes & modes![OutputPoints OutputLinesEXT OutputTrianglesEXT]);
    let is_shaped = modes & counts == counts && topologies.0.is_power_of_two();
    require!(cx, is_shaped || entry.model != ExecutionModel::MeshNV, MeshNvHasModes, id);
    Ok(())
}

//! The decorations that only the inputs or outputs of some stages take. spirv-val checks none of this.

use super::interfaces;
use crate::rules::prelude::*;
use crate::tables::EntryPoint;

rules! {
    DecorationSuitsStage stricter("SPIR-V 3.2.19; SPV_NV_mesh_shader"):
        "{Decoration} does not apply to {id}, which is in {StorageClass} of a {ExecutionModel} entry point";
}

/// Each decoration, with the stages that take it on an input, and on an output.
const TAKERS: [(Decoration, Conditions, Conditions); 5] = [
    (Decoration::Stream, Conditions::NONE, Conditions::GEOMETRY),
    (Decoration::XfbBuffer, Conditions::NONE, Conditions::PIPELINE_STAGES.without(Conditions::FRAGMENT)),
    (Decoration::PerPrimitiveEXT, Conditions::FRAGMENT, Conditions::MESH),
    (Decoration::PerViewNV, Conditions::NONE, Conditions::MESH_NV),
    (Decoration::PerTaskNV, Conditions::MESH_NV, Conditions::TASK_NV),
];

#[inline(always)]
pub(super) fn are_enabled(cx: &Context) -> bool {
    use Capability as Has;
    cx.has_any(&[Has::TransformFeedback, Has::GeometryStreams, Has::MeshShadingNV, Has::MeshShadingEXT])
}

#[cold]
pub(super) fn check(cx: &Context, entry: &EntryPoint) -> Check {
    cx.needs(Feature::Graphics)?;
    for variable in interfaces::variables(cx, entry).filter(|variable| variable.is_input_or_output()) {
        let members = cx.member_decorations(cx.innermost(variable.data).id);
        for (kind, on_input, on_output) in TAKERS {
            let takers = if variable.storage == StorageClass::Input { on_input } else { on_output };
            let suits = takers.has(Conditions::of(entry.model))
                || !(variable.decorations.has(cx, kind) || members.has(cx, kind));
            require!(cx, suits, DecorationSuitsStage, kind, variable.id, variable.storage, entry.model);
        }
    }
    Ok(())
}

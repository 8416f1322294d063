//! Task and mesh shaders.

use super::entry::call_graph::Reach;
use super::prelude::*;
use super::signature::{Want, signatures};
use crate::tables::{EntryPoint, Function};

rules! {
    MeshCountWithinMode: "count {id} is {n}, which is over the {ExecutionMode} of an entry point that sets it";
    PerPrimitiveIsFragmentInput: "in a fragment shader, per-primitive variable {id} must be an Input";
    PerPrimitiveIsMeshOutput ["VUID-PrimitiveId-PrimitiveId-04336"]: "in a mesh shader, per-primitive variable {id} must be an Output";
    MeshOutputIsArray: "mesh output {id} must be a sized array, with an element for each vertex or primitive";
    MeshInterfaceAmongStages stricter("SPV_EXT_mesh_shader, Validation Rules"):
        "{id} does not suit a {ExecutionModel} entry point: per-primitive data goes from mesh outputs to fragment inputs, and mesh outputs are arrays";
    MeshCountsPrecedeWrites ["VUID-StandaloneSpirv-MeshEXT-07106"] stricter("SPV_EXT_mesh_shader, Validation Rules"):
        "output {id} is written before OpSetMeshOutputsEXT";
}

const COUNT: Want = Want::Is(Class::UINT32);
const PAYLOAD: StorageClass = StorageClass::TaskPayloadWorkgroupEXT;

signatures! { row(Op) {
    EmitMeshTasksEXT: (COUNT, COUNT, COUNT, Variable(PAYLOAD, PAYLOAD)), in Conditions::TASK_EXT;
    SetMeshOutputsEXT: (COUNT, COUNT), in Conditions::MESH_EXT;
    #[stricter] WritePackedPrimitiveIndices4x8NV: (Is(Class::INT32), Is(Class::INT32)), in Conditions::MESH_NV;
}}

/// OpSetMeshOutputsEXT, when the call graph is known.
pub(crate) fn counts(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Graphics)?;
    for (&id, mode) in inst.operands.iter().zip([ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT]) {
        let Some(count) = cx.integer32(id) else { continue };
        cx.spend(cx.functions.entry_points.len() as usize)?;
        let limit = |function: &Function| match mode {
            ExecutionMode::OutputVertices => function.output_vertices.get(),
            _ => function.output_primitives.get(),
        };
        let smaller = cx
            .functions
            .entry_points
            .iter()
            .filter(|entry| entry.model == ExecutionModel::MeshEXT && limit(entry.function) < count);
        // Functions do not nest, so only the last that starts before the instruction can hold it.
        let reach = Reach::of(cx, smaller.map(|entry| (entry.function, 1)))?;
        let starts = reach.functions().map(|function| cx.def(function.id).offset);
        if let Some(start) = starts.filter(|&start| start < inst.offset).max() {
            let body = cx.instructions(start).take_while(|other| other.op != Op::FunctionEnd);
            let end = body.last().map_or(start, |last| last.offset);
            cx.spend((end - start) as usize)?;
            require!(cx, end < inst.offset, MeshCountWithinMode, id, count, mode);
        }
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn check_all(cx: &Context) -> Check {
    if seldom!(cx.has(Capability::MeshShadingEXT)) { entry_points(cx) } else { Ok(()) }
}

#[inline(never)]
fn entry_points(cx: &Context) -> Check {
    cx.needs(Feature::Graphics)?;
    let all = || cx.functions.entry_points.iter();
    let shared = all().fold(Conditions::ALL_MODELS, |shared, entry| shared & entry.function.conditions.get());
    for entry in all() {
        interface(cx, &entry, shared)?;
        if entry.model == ExecutionModel::MeshEXT && cx.is_strict() {
            writes_follow_counts(cx, entry.function)?;
        }
    }
    if cx.has(Capability::MultiView) && cx.is_vulkan() && cx.is_strict() { super::views::check(cx) } else { Ok(()) }
}

/// spirv-val applies these rules only for the models that every entry point has, which are `shared`, and not to untyped
/// variables.
fn interface(cx: &Context, entry: &EntryPoint, shared: Conditions) -> Check {
    for variable in entry.interface.iter().filter_map(|&id| cx.variable(id)) {
        cx.at.set(variable.offset);
        let has = |kind| variable.decorations.has(cx, kind);
        let (per_primitive, is_output) = (has(Decoration::PerPrimitiveEXT), variable.storage == StorageClass::Output);
        let is_lone = is_output && !has(Decoration::BuiltIn) && !variable.data.is(Class::ARRAY);
        let seen = shared.when(cx.op_of(variable.id) == Op::Variable);
        let is_input = variable.storage == StorageClass::Input;
        for (is_broken, model, rule) in [
            (per_primitive && !is_input, Conditions::FRAGMENT, &PerPrimitiveIsFragmentInput),
            (per_primitive && !is_output, Conditions::MESH_EXT, &PerPrimitiveIsMeshOutput),
            (is_lone, Conditions::MESH_EXT, &MeshOutputIsArray),
        ] {
            require!(cx, !(is_broken && seen.has(model)), *rule, variable.id);
            require!(
                cx,
                !(is_broken && model == Conditions::of(entry.model)),
                MeshInterfaceAmongStages,
                variable.id,
                entry.model
            );
        }
    }
    Ok(())
}

/// Reads the entry point in the module's order, and into its calls, up to the first OpSetMeshOutputsEXT.
/// A write on the way is certain to happen first unless some branch or return before it can skip it.
fn writes_follow_counts(cx: &Context, entry: &Function) -> Check {
    cx.functions.visits.update(|visits| visits + 1);
    let visit = cx.functions.visits.get();
    entry.visit.set(visit);
    cx.arena.temp(|temp| {
        // For each open function: where to go on, and the offset before which its code may be skipped.
        let mut open = temp.stack::<(u32, u32)>(cx.functions.calls.len() + 1)?;
        open.push((cx.def(entry.id).offset, 0));
        while let Some((start, mut skippable)) = open.pop() {
            for inst in cx.instructions(start) {
                cx.spend(1 + inst.operands.len())?;
                let ([first], is_certain) = (inst.args(), inst.offset >= skippable);
                match inst.op {
                    Op::SetMeshOutputsEXT | Op::AbortKHR => return Ok(()),
                    Op::FunctionEnd => break,
                    Op::Return | Op::ReturnValue => skippable = u32::MAX,
                    Op::Branch | Op::BranchConditional | Op::Switch => {
                        // A literal that happens to be a label's id can only make this more cautious.
                        let labels = inst.operands.iter().map(|&id| cx.def(id)).filter(|def| def.op == Op::Label);
                        skippable = labels.fold(skippable, |furthest, label| furthest.max(label.offset));
                    }
                    Op::Store | Op::CopyMemory if is_certain && cx.type_of(first).storage == StorageClass::Output => {
                        cx.at.set(inst.offset);
                        return cx.broken(&MeshCountsPrecedeWrites, [first]);
                    }
                    Op::FunctionCall if crate::rules::functions::is_imported(cx, first) => return Ok(()),
                    Op::FunctionCall
                        if cx.function(first).is_some_and(|callee| callee.visit.replace(visit) != visit) =>
                    {
                        open.push((inst.offset + cx.words_at(inst.offset).len() as u32, skippable));
                        open.push((cx.def(first).offset, if is_certain { 0 } else { u32::MAX }));
                        break;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    })
}

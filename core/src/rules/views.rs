//! What a mesh shader cannot derive from ViewIndex.
//!
//! Only certain dependence counts: through arithmetic, and through a variable within one block.

use super::entry::call_graph::Reach;
use super::prelude::*;
use crate::arena::Column;

rules! {
    MeshCountsIgnoreView ["VUID-StandaloneSpirv-MeshEXT-07108"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "count {id} cannot depend on ViewIndex";
    PrimitiveIgnoresView ["VUID-StandaloneSpirv-MeshEXT-07109"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} selects among primitive indices, so it cannot depend on ViewIndex";
    PrimitiveIndicesIgnoreView ["VUID-StandaloneSpirv-MeshEXT-07110"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} is stored as primitive indices, so it cannot depend on ViewIndex";
    MeshMemoryIndexIgnoresView ["VUID-StandaloneSpirv-MeshEXT-07111"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} indexes Workgroup or Private memory, so it cannot depend on ViewIndex";
}

/// Marks a value that depends on the view. A variable is marked with the run of code in which it holds one.
const DEPENDENT: u32 = u32::MAX;

fn built_in(cx: &Context, id: Id) -> Option<BuiltIn> {
    cx.decorations(id).value(cx, Decoration::BuiltIn).map(BuiltIn)
}

fn leads_to_indices(cx: &Context, pointer: Id) -> Check<bool> {
    let root = super::memory::roots::root(cx, pointer, super::memory::roots::Through::Chains)?;
    Ok(matches!(
        built_in(cx, root),
        Some(
            BuiltIn::PrimitivePointIndicesEXT | BuiltIn::PrimitiveLineIndicesEXT | BuiltIn::PrimitiveTriangleIndicesEXT
        )
    ))
}

/// Whether the result depends on each operand, all of which are values.
fn computes(op: Op) -> bool {
    (Op::ConvertFToU.0..=Op::FConvert.0).contains(&op.0)
        || (Op::Bitcast.0..=Op::BitCount.0).contains(&op.0)
        || among!(op, CopyObject | CompositeConstruct)
}

#[cold]
pub(crate) fn check(cx: &Context) -> Check {
    let entries = cx.functions.entry_points.iter().filter(|entry| entry.model == ExecutionModel::MeshEXT);
    let reach = Reach::of(cx, entries.map(|entry| (entry.function, 1)))?;
    cx.arena.temp(|temp| {
        // A definition takes at least two words.
        let marks = temp.column(cx.words().len() as u32 / 2 + 1, 0)?;
        let mut run = 0;
        for function in reach.functions() {
            for inst in cx.body_of(function) {
                cx.at.set(inst.offset);
                follow(cx, &inst, marks, &mut run)?;
            }
        }
        Ok(())
    })
}

fn follow(cx: &Context, inst: &Inst, marks: Column<u32>, run: &mut u32) -> Check {
    let place = |id: Id| cx.def(id).offset / 2;
    let dependent = |ids: &[Id]| ids.iter().copied().find(|&id| marks.get(place(id)) == DEPENDENT);
    let [first, second] = inst.args();
    match inst.op {
        Op::Load if built_in(cx, first) == Some(BuiltIn::ViewIndex) || marks.get(place(first)) == *run => {
            marks.set(place(inst.result), DEPENDENT)
        }
        Op::Load => {}
        Op::Store => {
            let is_dependent = dependent(&[second]).is_some();
            require!(cx, !(is_dependent && leads_to_indices(cx, first)?), PrimitiveIndicesIgnoreView, second);
            match cx.op_of(first) {
                Op::Variable => marks.set(place(first), if is_dependent { *run } else { 0 }),
                _ => *run = inst.offset,
            }
        }
        Op::AccessChain | Op::InBoundsAccessChain => {
            let Some(index) = dependent(inst.from(1)) else { return Ok(()) };
            require!(cx, !leads_to_indices(cx, first)?, PrimitiveIgnoresView, index);
            require!(
                cx,
                !matches!(inst.ty.storage, StorageClass::Workgroup | StorageClass::Private),
                MeshMemoryIndexIgnoresView,
                index
            );
        }
        Op::SetMeshOutputsEXT => {
            dependent(inst.operands).map_or(Ok(()), |count| cx.broken(&MeshCountsIgnoreView, [count]))?
        }
        op if computes(op) && dependent(inst.operands).is_some() => marks.set(place(inst.result), DEPENDENT),
        // These start a block, or may write any variable.
        op if op == Op::Label || op.has(Traits::TAKES_POINTERS) => *run = inst.offset,
        _ => {}
    }
    Ok(())
}

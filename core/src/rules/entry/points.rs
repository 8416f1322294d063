//! OpEntryPoint, and the function that it names.

use super::{interfaces, modes, stages};
use crate::rules::prelude::*;
use crate::rules::{definitions, operands, uses};
use crate::tables::EntryPoint;

rules! {
    EntryPointDeclared: "a module without the Linkage capability needs an entry point";
    EntryNameUnique: "another {ExecutionModel} entry point has the same name";
    EntryIsFunction: "{id} must be a function";
    EntrySignature ["VUID-StandaloneSpirv-None-04633"]: "entry point {id} must return void and, unless it is a kernel, take no parameters";
    EntryHasNoLinkage: "entry point {id} cannot have LinkageAttributes";
    OneMeshExtension ["VUID-StandaloneSpirv-MeshEXT-07102"]: "a module cannot have both NV and EXT task or mesh entry points";
    ConditionalEntryPointIsSound stricter("SPV_INTEL_function_variants"): "{id} must be a function with the signature and the execution modes that any entry point needs";
    ConditionIsSpecialized stricter("SPV_INTEL_function_variants"): "condition {id} must be a Boolean specialization constant";
}

/// An entry point's model and name.
fn identity<'a>(cx: &Context<'a>, offset: u32) -> impl Iterator<Item = u32> + Clone + use<'a> {
    let words = cx.words_at(offset);
    let [head, model] = crate::decode::first(words);
    [head & 0xffff, model].into_iter().chain(Text::at(crate::decode::from(words, 3)).words())
}

#[inline(always)]
pub(crate) fn declare<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let is_conditional = inst.op == Op::ConditionalEntryPointINTEL;
    let &[model, id, ref rest @ ..] = inst.from(is_conditional.into()) else {
        fail!(cx, operands::OperandsComplete, inst.op)
    };
    if is_conditional {
        conditional(cx, inst)?;
    }
    operands::enumerant(cx, Kind::ExecutionModel, model)?;
    let interface = operands::string(cx, inst.op, rest)?;
    definitions::mention(cx, id, Flags::NONE)?;
    let (model, function, all) = (ExecutionModel(model), cx.add_function(id)?, &cx.functions.entry_points);
    let stage = Conditions::of(model);
    if stage.has(Conditions::UNBUILT) {
        cx.needs(if stage.has(Conditions::RAY_STAGES) { Feature::RayTracing } else { Feature::Graphics })?;
    }
    modes::add_conditions(cx, function, modes::without_modes(stage));
    let entry = EntryPoint { offset: inst.offset, model, function, interface };
    stages::narrow_plain_storage(cx);
    interfaces::declared(cx, &entry);
    cx.push(all, entry).map(drop)
}

/// A declaration whose first operand is a condition, which is defined later.
#[cold]
pub(crate) fn conditional(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let [condition] = inst.args();
    operands::id(cx, inst, Traits::NONE, 0, condition)?;
    cx.check_at_end()
}

/// Whether the id can choose between function variants.
pub(crate) fn is_condition(cx: &Context, id: Id) -> bool {
    cx.is_spec_constant(id) && cx.type_of(id).is(Class::BOOL)
}

pub(crate) fn condition(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let [id] = inst.args();
    require!(cx, cx.op_of(id) != Op::TypeFunction, uses::FunctionTypeUsedByFunction, id, inst.op);
    require!(cx, is_condition(cx, id), ConditionIsSpecialized, id);
    Ok(())
}

#[inline(never)]
fn among_each_other(cx: &Context) -> Check {
    for entry in cx.functions.entry_points.iter().filter(|entry| cx.visit(entry.offset).op == Op::EntryPoint) {
        let own = identity(cx, entry.offset);
        let first = cx.first_alike(Op::EntryPoint, own.clone(), |other| identity(cx, other).eq(own.clone()))?;
        require!(cx, first == entry.offset, EntryNameUnique, entry.model);
    }
    let (nv, ext) = (Conditions::TASK_NV | Conditions::MESH_NV, Conditions::TASK_EXT | Conditions::MESH_EXT);
    require!(cx, !(cx.any_entry_point(nv) && cx.any_entry_point(ext)), OneMeshExtension);
    Ok(())
}

#[inline(always)]
pub(crate) fn check_all(cx: &Context) -> Check {
    if seldom!(cx.functions.entry_points.len() > 1) {
        among_each_other(cx)?;
    }
    cx.at.set(0);
    require!(
        cx,
        !cx.functions.entry_points.is_empty() || cx.has_any(&[Capability::Linkage, Capability::GraphARM]),
        EntryPointDeclared
    );
    for entry in cx.functions.entry_points.iter() {
        cx.at.set(entry.offset);
        let id = entry.function.id;
        require!(cx, !cx.is_decorated(id, Decoration::LinkageAttributes), EntryHasNoLinkage, id);
        if cx.words().get(entry.offset as usize).is_some_and(|&head| Op(head as u16) == Op::EntryPoint) {
            signature_and_modes(cx, &entry)?;
        } else {
            cx.needs(Feature::Vendor)?;
            cx.as_stricter(&ConditionalEntryPointIsSound, [id], || signature_and_modes(cx, &entry))?;
        }
    }
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
fn signature_and_modes(cx: &Context, entry: &EntryPoint) -> Check {
    let id = entry.function.id;
    let ty = entry.function.ty();
    require!(cx, ty.exists(), EntryIsFunction, id);
    require!(
        cx,
        ty.element().op == Op::TypeVoid && (ty.operands.len() == 1 || entry.model == ExecutionModel::Kernel),
        EntrySignature,
        id
    );
    modes::of_entry_point(cx, entry)
}

//! Interpolation and auxiliary decorations of inputs and outputs.

use crate::rules::prelude::*;
use crate::tables::{Decorations, EntryPoint, Variable};
use crate::tables::{Kinds, kinds};
use Decoration as Is;

rules! {
    FragmentOutputNotInterpolated ["VUID-StandaloneSpirv-Flat-06201"]: "{id} is a fragment output, so it cannot be Flat, NoPerspective, Sample or Centroid";
    VertexInputNotInterpolated ["VUID-StandaloneSpirv-Flat-06202"]: "{id} is a vertex input, so it cannot be Flat, NoPerspective, Sample or Centroid";
    IntegerInputIsFlat ["VUID-StandaloneSpirv-Flat-04744"]: "{id} is a fragment input of integer or double type, so it must be Flat";
    CompositeIntegerInputIsFlat ["VUID-StandaloneSpirv-Flat-04744"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} is a fragment input that contains integers or doubles, so it or those members must be Flat";
    OneInterpolation stricter("SPIR-V 2.16.2"): "{id} or one of its members is both Flat and NoPerspective";
    OneAuxiliaryDecoration stricter("SPIR-V 2.16.2"): "{id} or one of its members has more than one of Patch, Centroid and Sample";
    InterpolationAtTopLevel stricter("SPIR-V 2.16.2"): "in {id}, only top-level members can be Flat, NoPerspective, Patch, Centroid or Sample";
    PatchInTessellation stricter("SPIR-V 3.2.19, Patch"): "{id} or one of its members is Patch, which is only for the inputs and outputs of tessellation shaders";
    FragmentOutputWidth stricter("Vulkan, Fragment Output Interface"): "fragment output {id} must be made of 32-bit or 16-bit numbers";
}

const INTERPOLATIONS: Kinds = kinds!(Flat | NoPerspective | Centroid | Sample);

/// How a fragment input is interpolated, as bits to compare.
pub(super) fn bits(cx: &Context, decorations: Decorations) -> u8 {
    [Is::Flat, Is::NoPerspective, Is::Centroid, Is::Sample, Is::PerVertexKHR]
        .iter()
        .fold(0, |bits, &kind| bits << 1 | u8::from(decorations.has(cx, kind)))
}

#[inline(always)]
fn variable_or_member(cx: &Context, model: ExecutionModel, id: Id, decorations: Decorations) -> Check {
    let has_one_at_most = |kinds| (decorations.kinds() & kinds).0.count_ones() < 2;
    require!(cx, has_one_at_most(kinds!(Flat | NoPerspective)), OneInterpolation, id);
    require!(cx, has_one_at_most(kinds!(Patch | Centroid | Sample)), OneAuxiliaryDecoration, id);
    let has_patches = Conditions::of(model).has(Conditions::TESSELLATION);
    require!(cx, has_patches || !decorations.has(cx, Is::Patch), PatchInTessellation, id);
    Ok(())
}

#[inline(always)]
pub(super) fn check(cx: &Context, entry: &EntryPoint, variable: &Variable) -> Check {
    let (id, data, own) = (variable.id, variable.data, variable.decorations);
    let (model, is_input) = (entry.model, variable.storage == StorageClass::Input);
    if seldom!(own.may_have(INTERPOLATIONS) || own.has(cx, Is::Patch)) {
        cx.needs(Feature::Graphics)?;
        variable_or_member(cx, model, id, own)?;
        let is_interpolated = cx.is_vulkan() && own.may_have(INTERPOLATIONS);
        require!(cx, !(is_interpolated && is_input && model == ExecutionModel::Vertex), VertexInputNotInterpolated, id);
        require!(
            cx,
            !(is_interpolated && !is_input && model == ExecutionModel::Fragment),
            FragmentOutputNotInterpolated,
            id
        );
    }
    if seldom!(data.holds.has(Holds::INTERPOLATED_MEMBER) && cx.is_shader()) {
        members(cx, model, id, cx.innermost(data))?;
    }
    if model == ExecutionModel::Fragment && cx.is_vulkan() {
        cx.needs(Feature::Graphics)?;
        require!(
            cx,
            is_input
                || !data.holds.has(Holds::WIDE | Holds::INT8)
                || own.has(cx, Is::BuiltIn)
                || data.holds.has(Holds::BUILT_IN),
            FragmentOutputWidth,
            id
        );
        if is_input && data.holds.has(Holds::INT | Holds::FLOAT64) && !own.has(cx, Is::Flat) {
            return not_flat(cx, variable);
        }
    }
    Ok(())
}

#[cold]
fn members(cx: &Context, model: ExecutionModel, id: Id, ty: &Type) -> Check {
    cx.needs(Feature::Graphics)?;
    cx.spend(ty.operands.len())?;
    for (index, member) in (0..).zip(cx.members(ty)) {
        variable_or_member(cx, model, id, ty.member_decorations(index))?;
        require!(cx, !member.holds.has(Holds::INTERPOLATED_MEMBER), InterpolationAtTopLevel, id);
    }
    Ok(())
}

#[cold]
fn not_flat(cx: &Context, variable: &Variable) -> Check {
    cx.needs(Feature::Graphics)?;
    let (id, data) = (variable.id, variable.data);
    require!(cx, !(data.is(Class::INTS) || data.is(Class::FLOAT)), IntegerInputIsFlat, id);
    // Built-ins and per-vertex data are not interpolated in the first place.
    let is_exempt = |decorations: Decorations| {
        [Is::Flat, Is::BuiltIn, Is::PerVertexKHR, Is::ExplicitInterpAMD, Is::PerPrimitiveEXT]
            .iter()
            .any(|&kind| decorations.has(cx, kind))
    };
    let ty = cx.innermost(data);
    cx.spend(ty.operands.len())?;
    let member_is_fine = |(index, member): (u32, &Type)| {
        !member.holds.has(Holds::INT | Holds::FLOAT64) || is_exempt(ty.member_decorations(index))
    };
    let is_fine =
        is_exempt(variable.decorations) || ty.op == Op::TypeStruct && (0..).zip(cx.members(ty)).all(member_is_fine);
    require!(cx, is_fine, CompositeIntegerInputIsFlat, id);
    Ok(())
}

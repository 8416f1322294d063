//! Questions about an image.

use super::{Image, ImageIsMultisampled, ImageSampledFits, MIPMAPPED, needs_derivatives, processing};
use crate::rules::prelude::*;
use crate::rules::signature::signatures;

rules! {
    SizeCoversImage: "result type {id} must have {n} components for this image";
    LevelsOfSampledImage ["VUID-StandaloneSpirv-OpImageQuerySizeLod-04659"]: "{Op} needs an image with Sampled 1, and {id} is not one";
    LodOfSingleSampled stricter("SPIR-V 3.3.10, OpImageQueryLod"): "{id} is multisampled, so it has no level of detail";
}

const IMAGE: Class = Class::IMAGE;

signatures! { row(Op) {
    ImageQuerySizeLod: (Is(IMAGE), Is(Class::INT32)) -> Class::INTS;
    ImageQuerySize: (Is(IMAGE)) -> Class::INTS;
    ImageQueryFormat | ImageQueryOrder | ImageQueryLevels | ImageQuerySamples: (Is(IMAGE)) -> Class::INT;
    ImageQueryLod: (Is(Class::SAMPLED_IMAGE)) -> Class::FLOAT.vector(2);
    ImageSparseTexelsResident: (Is(Class::INT)) -> Class::BOOL;
}}

pub(crate) fn query(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Images)?;
    let (op, [id, coordinate]) = (inst.op, inst.args());
    let image = Image::operand(cx, id, Class::IMAGE.or(Class::SAMPLED_IMAGE))?;
    let has_levels = MIPMAPPED.contains(&image.dim);
    let fits = match op {
        Op::ImageQuerySize => has_levels || matches!(image.dim, Dim::Buffer | Dim::Rect),
        Op::ImageQuerySamples => image.dim == Dim::_2D,
        Op::ImageQueryFormat | Op::ImageQueryOrder => image.dim != Dim::TileImageDataEXT,
        _ => has_levels,
    };
    image.require_dim(cx, op, fits)?;
    match op {
        Op::ImageQuerySizeLod => image.require_single_sampled(cx, op)?,
        Op::ImageQuerySize => require!(
            cx,
            !has_levels || image.multisampled == 1 || image.sampled != 1,
            ImageSampledFits,
            op,
            id,
            image.sampled
        ),
        Op::ImageQuerySamples => require!(cx, image.multisampled == 1, ImageIsMultisampled, op, id),
        Op::ImageQueryLod => {
            require!(cx, image.multisampled == 0, LodOfSingleSampled, id);
            image.coordinate(cx, coordinate, Class::FLOATS, image.axes())?;
            needs_derivatives(cx, op)?;
        }
        _ => {}
    }
    if among!(op, ImageQuerySizeLod | ImageQueryLevels) {
        require!(cx, image.sampled == 1 || !cx.is_vulkan(), LevelsOfSampledImage, op, id);
    }
    if among!(op, ImageQuerySizeLod | ImageQuerySize) {
        let count = if image.dim == Dim::Cube { 2 } else { image.axes() } + image.arrayed;
        require!(cx, inst.ty.count == count, SizeCoversImage, inst.ty, count);
    }
    processing::ordinary_use(cx, inst, None)
}

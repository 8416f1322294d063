//! Image and sampled-image types, and the instructions that join and part them.

use super::{Image, processing};
use crate::rules::prelude::*;
use crate::rules::signature;

rules! {
    SampledTypeFits: "sampled type {id} must be void or, outside OpenCL, a numeric scalar";
    VulkanSampledType ["VUID-StandaloneSpirv-OpTypeImage-04656"]: "sampled type {id} must be a 32-bit float, or a 32-bit or 64-bit integer";
    ImageOperandsInRange: "Depth and Sampled must be 0, 1 or 2, and Arrayed and MS must be 0 or 1";
    SubpassDataShape ["VUID-StandaloneSpirv-OpTypeImage-06214"]: "a SubpassData image must have Sampled 2 and, in Vulkan, Arrayed 0";
    AttachmentFormatUnknown: "a {Dim} image must have the Unknown format";
    TileImageShape: "a TileImageDataEXT image must have a sampled type, Sampled 2, Depth 0 and Arrayed 0";
    MultisampledStorageEnabled: "a multisampled storage image needs the StorageImageMultisample capability";
    OpenClImageShape: "an OpenCL image must have MS 0, Sampled 0 and an access qualifier, and be arrayed only if 1D or 2D";
    SampledIsDecided ["VUID-StandaloneSpirv-OpTypeImage-04657"]: "the Sampled operand of {id} cannot be {n} here";
    VulkanHasNoRect ["VUID-StandaloneSpirv-OpTypeImage-09638"]: "Vulkan has no Rect images";
    FormatFitsSampledType ["VUID-StandaloneSpirv-Image-04965"]: "the numeric type, width and signedness of {id} must be those of the {ImageFormat} format";
    SampledImageOfImage: "{id} must be an image type and, from SPIR-V 1.6 on, not a Buffer";
    SampledImageMatches: "the type of {id} must be the result's image type, {id}, or differ from it in Depth alone";

    SampledImageUsedInItsBlock: "{id} is an OpSampledImage, so it must be used in its own block";
    SampledImageUser: "{id} is an OpSampledImage, which {Op} cannot take";
    ImageOfSampledImage: "result type {id} must be the image type of {id}";
}

/// Whether the format's components are integers, and if so whether they are signed.
pub(super) fn integer_format(format: ImageFormat) -> Option<bool> {
    match format.0 {
        value if value < ImageFormat::Rgba32i.0 => None,
        value => Some(value <= ImageFormat::R8i.0 || format == ImageFormat::R64i),
    }
}

pub(crate) fn image(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Images)?;
    let (Image { sampled_type, dim, depth, arrayed, multisampled, sampled, format, .. }, [sampled_id]) =
        (Image::of(0, inst.ty), inst.args());
    let is_void = sampled_type.is(Class::VOID);
    if cx.is_vulkan() {
        require!(
            cx,
            sampled_type.is(Class::NUMBER.bits(32)) || sampled_type.is(Class::INT.bits(64)),
            VulkanSampledType,
            sampled_id
        );
    }
    require!(cx, is_void || sampled_type.is(Class::NUMBER) && !cx.is_opencl(), SampledTypeFits, sampled_id);
    require!(cx, depth <= 2 && sampled <= 2 && arrayed <= 1 && multisampled <= 1, ImageOperandsInRange);
    match dim {
        Dim::SubpassData => require!(cx, sampled == 2 && (arrayed == 0 || !cx.is_vulkan()), SubpassDataShape),
        Dim::TileImageDataEXT => require!(cx, !is_void && sampled == 2 && depth == 0 && arrayed == 0, TileImageShape),
        _ => require!(
            cx,
            multisampled == 0 || sampled != 2 || cx.has(Capability::StorageImageMultisample),
            MultisampledStorageEnabled
        ),
    }
    require!(
        cx,
        format == ImageFormat::Unknown || !matches!(dim, Dim::SubpassData | Dim::TileImageDataEXT),
        AttachmentFormatUnknown,
        dim
    );
    if cx.is_opencl() {
        let is_shaped = multisampled == 0
            && sampled == 0
            && inst.arg(7).is_some()
            && (arrayed == 0 || matches!(dim, Dim::_1D | Dim::_2D));
        require!(cx, is_shaped, OpenClImageShape);
    }
    if cx.is_vulkan() {
        require!(cx, sampled != 0, SampledIsDecided, inst.result, sampled);
        require!(cx, dim != Dim::Rect, VulkanHasNoRect);
        let is_wide = matches!(format, ImageFormat::R64i | ImageFormat::R64ui);
        let fits =
            integer_format(format).is_some() == sampled_type.is(Class::INT) && is_wide == (sampled_type.width == 64);
        require!(cx, format == ImageFormat::Unknown || fits, FormatFitsSampledType, sampled_id, format);
    }
    Ok(())
}

pub(crate) fn sampled_image(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Images)?;
    let ([id], ty) = (inst.args(), inst.ty.element());
    let image = Image::of(id, ty);
    require!(cx, ty.is(Class::IMAGE), SampledImageOfImage, id);
    require!(cx, image.sampled <= 1, SampledIsDecided, id, image.sampled);
    require!(cx, image.dim != Dim::Buffer || cx.minor() < 6, SampledImageOfImage, id);
    Ok(())
}

/// OpSampledImage.
pub(crate) fn combine(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Images)?;
    let ([id, sampler], expected) = (inst.args(), inst.ty.element());
    signature::result(cx, inst, Class::SAMPLED_IMAGE)?;
    let ty = signature::typed(cx, id, Class::IMAGE)?;
    let agrees = |index| index == 2 || ty.operands.get(index) == expected.operands.get(index);
    require!(cx, ty == expected || (0..8).all(agrees), SampledImageMatches, id, expected);
    signature::typed(cx, sampler, Class::SAMPLER)?;
    cx.mark(inst.result, Flags::WATCHED);
    Ok(())
}

/// A use of an OpSampledImage's result.
pub(crate) fn combination_used(cx: &Context, user: Op, id: Id) -> Check {
    cx.needs(Feature::Images)?;
    require!(cx, cx.slot(cx.def(id)) == cx.body.block.get(), SampledImageUsedInItsBlock, id);
    let samples = (Op::ImageSampleImplicitLod.0..=Op::ImageSampleProjDrefExplicitLod.0).contains(&user.0)
        || (Op::ImageSparseSampleImplicitLod.0..=Op::ImageSparseSampleDrefExplicitLod.0).contains(&user.0)
        || among!(
            user,
            ImageGather
                | ImageDrefGather
                | ImageSparseGather
                | ImageSparseDrefGather
                | ImageGatherQCOM
                | ImageSampleFootprintNV
        )
        || processing::is_processing(user);
    let is_stored = user == Op::Store && cx.has(Capability::BindlessTextureNV);
    require!(cx, samples || is_stored || among!(user, Image | ImageQueryLod | CopyObject), SampledImageUser, id, user);
    Ok(())
}

/// OpImage.
pub(crate) fn extract(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Images)?;
    let [id] = inst.args();
    require!(
        cx,
        signature::typed(cx, id, Class::SAMPLED_IMAGE)?.element() == inst.ty,
        ImageOfSampledImage,
        inst.ty,
        id
    );
    processing::ordinary_use(cx, inst, None)
}

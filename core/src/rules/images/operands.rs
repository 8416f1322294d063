//! The optional Image Operands of an access.

use super::access::Access;
use super::types::{FormatFitsSampledType, integer_format};
use super::{Image, ImageIsMultisampled, ImageIsSingleSampled, MIPMAPPED};
use crate::rules::prelude::*;
use crate::rules::{scopes, signature};
use ImageOperands as Mask;

rules! {
    ImageOperandFitsOpcode: "{Op} cannot have the {ImageOperands} image operand here";
    ImageOperandsExclude: "the image operands {ImageOperands} exclude each other";
    ImageOperandCoversImage: "{id} has {n} components, and this image has {n} axes";
    GatherOffsetsShape: "{id} must be a constant array of four vectors of two 32-bit integers";
    DynamicGatherOffsetsShape stricter("SPIR-V 3.2.13, Offsets"): "{id} must be an array of four vectors of two integers, on a gather from no cube";
    ExplicitLodIsGiven stricter("SPIR-V 3.3.10, OpImageSampleExplicitLod"): "{Op} needs the Lod or the Grad image operand";
    OffsetOnlyGathers ["VUID-RuntimeSpirv-Offset-10213"]: "in Vulkan, only gathers take the Offset image operand, unless maintenance8 is enabled";
    OffsetNeedsSampledImage ["VUID-StandaloneSpirv-Offset-04865"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} must have Sampled 1 to be accessed with an offset";
    ExtensionFitsTexel stricter("SPIR-V 3.2.13"): "{ImageOperands} does not suit texels of type {id}";
    TexelScopeIsNonPrivate: "{ImageOperands} needs NonPrivateTexel";
}

const OFFSETS: Mask = Mask::ConstOffset.or(Mask::Offset).or(Mask::ConstOffsets).or(Mask::Offsets);

/// `inst` starts at the mask, if there is one. Decoding has checked that the mask's operands are all there.
#[inline(always)]
pub(super) fn check(cx: &Context, inst: &Inst, access: Access, (image, texel): (&Image, &Type)) -> Check {
    let mask = Mask(inst.arg(0).unwrap_or(0));
    require!(cx, image.multisampled == 0 || mask.has(Mask::Sample), ImageIsSingleSampled, inst.op, image.id);
    require!(cx, !access.has(Access::EXPLICIT) || mask.has(Mask::Lod | Mask::Grad), ExplicitLodIsGiven, inst.op);
    if let Some(is_signed) = integer_format(image.format).filter(|_| cx.is_vulkan()) {
        let reads_signed =
            mask.has(Mask::SignExtend) || !mask.has(Mask::ZeroExtend) && image.sampled_type.is(Class::OF_SINT);
        require!(cx, reads_signed == is_signed, FormatFitsSampledType, image.sampled_type, image.format);
    }
    if mask == Mask::None { Ok(()) } else { each(cx, inst, access, (image, texel), mask) }
}

#[inline(never)]
fn each(cx: &Context, inst: &Inst, access: Access, (image, texel): (&Image, &Type), mask: Mask) -> Check {
    let op = inst.op;
    require!(cx, (mask & OFFSETS).0.count_ones() <= 1, ImageOperandsExclude, mask & OFFSETS);
    require!(cx, !(mask.has(Mask::Lod) && mask.has(Mask::Grad)), ImageOperandsExclude, Mask::Lod | Mask::Grad);
    require!(cx, !mask.has(OFFSETS) || image.sampled == 1 || !cx.is_vulkan(), OffsetNeedsSampledImage, image.id);
    let gathers_levels = among!(op, ImageGather | ImageSparseGather) && cx.has(Capability::ImageGatherBiasLodAMD);
    let stores_levels = Access::READ.or(Access::WRITE).when(cx.has(Capability::ImageReadWriteLodAMD));
    let per_axis = |id, class: Class| {
        let count = signature::typed(cx, id, class.bits(32))?.count;
        require!(cx, count == image.axes(), ImageOperandCoversImage, id, count, image.axes());
        Ok(())
    };

    let (mut ids, mut left) = (inst.from(1).iter().copied(), mask.0);
    let mut next = || ids.next().unwrap_or_default();
    while left != 0 {
        let bit = Mask(left.isolate_lowest_one());
        left ^= bit.0;
        let fits = match bit {
            Mask::Bias => access.has(Access::IMPLICIT) || gathers_levels,
            Mask::Lod => access.has(Access::EXPLICIT | Access::FETCH | stores_levels) || gathers_levels,
            Mask::Grad => access.has(Access::EXPLICIT),
            Mask::ConstOffsets => access.has(Access::GATHER),
            Mask::Sample => access.has(Access::FETCH | Access::READ | Access::WRITE),
            Mask::MinLod => access.has(Access::IMPLICIT) || mask.has(Mask::Grad),
            Mask::MakeTexelAvailable => access.has(Access::WRITE),
            Mask::MakeTexelVisible => access.has(Access::READ),
            Mask::SignExtend => access.has(Access::WRITE | Access::SPARSE) || inst.ty.is(Class::INTS),
            Mask::ZeroExtend => access.has(Access::WRITE | Access::SPARSE) || inst.ty.is(Class::UINTS),
            _ => true,
        };
        require!(cx, fits, ImageOperandFitsOpcode, op, bit);
        match bit {
            Mask::Bias | Mask::Lod | Mask::MinLod => {
                let is_level_number = bit == Mask::Lod && !access.has(Access::EXPLICIT) && !gathers_levels;
                signature::typed(cx, next(), if is_level_number { Class::INT32 } else { Class::FLOAT32 })?;
                image.require_dim(cx, op, MIPMAPPED.contains(&image.dim))?;
                image.require_single_sampled(cx, op)?;
            }
            Mask::Grad => [next(), next()].into_iter().try_for_each(|id| per_axis(id, Class::FLOATS))?,
            Mask::ConstOffset | Mask::Offset => {
                let id = next();
                image.require_dim(cx, op, image.dim != Dim::Cube)?;
                per_axis(id, Class::INTS)?;
                require!(cx, bit == Mask::Offset || cx.is_constant(id), signature::OperandIsConstant, id);
                let is_free =
                    !cx.is_vulkan() || cx.options.allow_offset_texture_operand || cx.options.before_hlsl_legalization;
                require!(cx, bit == Mask::ConstOffset || access.has(Access::GATHER) || is_free, OffsetOnlyGathers);
            }
            Mask::ConstOffsets | Mask::Offsets => {
                let id = next();
                let holds = |class: Class| {
                    cx.type_of(id).is(Class::ARRAY.count(4)) && cx.type_of(id).element().is(class.vector(2))
                };
                if bit == Mask::Offsets {
                    require!(
                        cx,
                        holds(Class::INT) && access.has(Access::GATHER) && image.dim != Dim::Cube,
                        DynamicGatherOffsetsShape,
                        id
                    );
                } else {
                    image.require_dim(cx, op, image.dim != Dim::Cube)?;
                    require!(cx, holds(Class::INT32) && cx.is_constant(id), GatherOffsetsShape, id);
                }
            }
            Mask::Sample => {
                require!(cx, image.multisampled == 1, ImageIsMultisampled, op, image.id);
                signature::typed(cx, next(), Class::INT32)?;
            }
            Mask::SignExtend | Mask::ZeroExtend => {
                let fits = texel.is(if bit == Mask::SignExtend { Class::INTS } else { Class::UINTS });
                let both = Mask::SignExtend | Mask::ZeroExtend;
                require!(cx, fits && mask & both != both, ExtensionFitsTexel, mask & both, texel);
            }
            Mask::MakeTexelAvailable | Mask::MakeTexelVisible => {
                require!(cx, mask.has(Mask::NonPrivateTexel), TexelScopeIsNonPrivate, bit);
                scopes::memory(cx, inst, next())?;
            }
            _ => {}
        }
    }
    Ok(())
}

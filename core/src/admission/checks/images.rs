//! The offsets and the texels of image instructions.

use super::Judge;
use crate::admission::Limit;
use crate::admission::fold::{self, Value};
use crate::rules::prelude::*;

rules! {
    TexelOffsetAboveLeast ["VUID-RuntimeSpirv-OpImageSample-06435"]: "{id} has an offset of {signed}, under the device's {limit} of {signed}";
    GatherOffsetAboveLeast ["VUID-RuntimeSpirv-OpImage-06376"]: "{id} has an offset of {signed}, under the device's {limit} of {signed}";
    TexelOffsetBelowMost ["VUID-RuntimeSpirv-OpImageSample-06436"]: "{id} has an offset of {signed}, over the device's {limit} of {signed}";
    GatherOffsetBelowMost ["VUID-RuntimeSpirv-OpImage-06377"]: "{id} has an offset of {signed}, over the device's {limit} of {signed}";
    TexelFillsFormat ["VUID-RuntimeSpirv-OpImageWrite-07112"]: "texel {id} has {n} components, fewer than the {n} of format {ImageFormat}";
}

/// Where the image operands of a sample, a fetch or a gather start.
pub(super) const fn image_operands(op: Op) -> Option<usize> {
    match op {
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod | Op::ImageFetch => Some(2),
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => Some(2),
        Op::ImageSparseSampleImplicitLod | Op::ImageSparseSampleExplicitLod | Op::ImageSparseFetch => Some(2),
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod => Some(3),
        Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => Some(3),
        Op::ImageSparseSampleDrefImplicitLod | Op::ImageSparseSampleDrefExplicitLod => Some(3),
        Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather => Some(3),
        _ => None,
    }
}

/// The components of each image format, by its number.
const FORMAT_COMPONENTS: &[u8; 42] = b"044144223144221142211444122211444142221111";

impl Judge<'_, '_> {
    pub(super) fn image_write(&self, inst: &Inst) -> Check {
        let (cx, [image, _, texel]) = (self.cx, inst.args());
        let ([.., format], count) = (cx.type_of(image).args::<7>(), cx.type_of(texel).count);
        let needed = FORMAT_COMPONENTS.get(format as usize).map_or(0, |digit| u32::from(digit & 0xf));
        require!(cx, count >= needed, TexelFillsFormat, texel, count, needed, format);
        self.stores(self.stages()?, image)
    }

    /// `inst` starts at the mask of its image operands.
    #[inline(always)]
    pub(super) fn offsets(&self, inst: &Inst) -> Check {
        use ImageOperands as Mask;
        let (cx, mask) = (self.cx, Mask(inst.arg(0).unwrap_or(0)));
        if !mask.has(Mask::ConstOffset | Mask::Offset | Mask::ConstOffsets) {
            return Ok(());
        }
        let earlier = (mask & (Mask::Bias | Mask::Lod | Mask::Grad)).0.count_ones() + u32::from(mask.has(Mask::Grad));
        let id = inst.arg(1 + earlier as usize).unwrap_or_default();
        let [(least, under), (most, over)] =
            match among!(inst.op, ImageGather | ImageDrefGather | ImageSparseGather | ImageSparseDrefGather) {
                true => [
                    (Limit::minTexelGatherOffset, &GatherOffsetAboveLeast),
                    (Limit::maxTexelGatherOffset, &GatherOffsetBelowMost),
                ],
                false if mask.has(Mask::Offset) => return Ok(()),
                false => {
                    [(Limit::minTexelOffset, &TexelOffsetAboveLeast), (Limit::maxTexelOffset, &TexelOffsetBelowMost)]
                }
            };
        let (ty, whole, low, high) =
            (cx.type_of(id), self.values.of(cx, id), self.device.limit(least), self.device.limit(most));
        for element in 0..if ty.is_array() { 4 } else { 1 } {
            let vector = if ty.is_array() { self.values.part(cx, whole, element) } else { whole };
            for axis in 0..ty.unarrayed().count.min(3) {
                let Value::Bits(bits) = self.values.part(cx, vector, axis) else { continue };
                let offset = fold::signed(bits, ty.width) as i32;
                require!(cx, offset >= low as i32, *under, id, offset as u32, least, low);
                require!(cx, offset <= high as i32, *over, id, offset as u32, most, high);
            }
        }
        Ok(())
    }
}

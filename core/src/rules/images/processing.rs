//! Qualcomm's image processing, whose textures are decorated for it and serve nothing else.

use crate::rules::prelude::*;

rules! {
    ProcessedTextureIsDecorated: "{id} must be loaded from a variable decorated {Decoration}";
    ProcessedTextureUser: "{id} is a weight or block-match texture, which {Op} cannot take";
}

const DECORATIONS: [Decoration; 3] =
    [Decoration::WeightTextureQCOM, Decoration::BlockMatchTextureQCOM, Decoration::BlockMatchSamplerQCOM];

pub(super) fn is_processing(op: Op) -> bool {
    (Op::ImageSampleWeightedQCOM.0..=Op::ImageBlockMatchSADQCOM.0).contains(&op.0)
        || (Op::ImageBlockMatchWindowSSDQCOM.0..=Op::ImageBlockMatchGatherSADQCOM.0).contains(&op.0)
}

/// Whether the image or the sampler of a sampled image is loaded from a variable with the decoration.
fn comes_from(cx: &Context, id: Id, kind: Decoration, is_sampler: bool) -> bool {
    let mut source = cx.definition(id);
    if source.op == Op::SampledImage {
        source = cx.definition(source.arg(is_sampler.into()).unwrap_or_default());
    }
    let [pointer] = source.args();
    source.op == Op::Load && cx.is_decorated(pointer, kind)
}

/// Any other image instruction. `mask` is the index of its image operands' mask, the one word that is no id.
#[inline(always)]
pub(super) fn ordinary_use(cx: &Context, inst: &Inst, mask: Option<usize>) -> Check {
    if cx.has_extension(Extension::QCOM_image_processing) || cx.has_extension(Extension::QCOM_image_processing2) {
        cx.needs(Feature::Vendor)?;
        for (index, &id) in inst.operands.iter().enumerate() {
            let is_processed = mask != Some(index) && DECORATIONS.iter().any(|&kind| comes_from(cx, id, kind, false));
            require!(cx, !is_processed, ProcessedTextureUser, id, inst.op);
        }
    }
    Ok(())
}

pub(crate) fn process(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Vendor)?;
    let decorated = |id, kind| {
        require!(
            cx,
            comes_from(cx, id, kind, kind == Decoration::BlockMatchSamplerQCOM),
            ProcessedTextureIsDecorated,
            id,
            kind
        );
        Ok(())
    };
    let [first, _, second] = inst.args();
    if inst.op == Op::ImageSampleWeightedQCOM {
        return decorated(second, Decoration::WeightTextureQCOM);
    }
    for id in [first, second] {
        decorated(id, Decoration::BlockMatchTextureQCOM)?;
        if among!(inst.op, ImageBlockMatchWindowSSDQCOM | ImageBlockMatchWindowSADQCOM) {
            decorated(id, Decoration::BlockMatchSamplerQCOM)?;
        }
    }
    Ok(())
}

//! Image processing, tile shading and the other extensions of one vendor, on a device.

use super::Judge;
use crate::Rule;
use crate::admission::{Feature, Limit, sizes};
use crate::rules::prelude::*;
use crate::tables::EntryPoint;

rules! {
    WeightImageFits ["VUID-RuntimeSpirv-OpImageSampleWeightedQCOM-06980"]: "{id} must be a sampled 2D array image, with no depth and one sample";
    MatchedImageFits ["VUID-RuntimeSpirv-OpImageBlockMatchSSDQCOM-06983"]: "{id} must be a sampled 2D image, with no layers, no depth and one sample";
    SearchedImageFits ["VUID-RuntimeSpirv-OpImageBlockMatchWindow-09220"]: "{id} must be a sampled 2D image, with no layers, no depth and one sample";
    MatchedBlockWithinLimit ["VUID-RuntimeSpirv-OpImageBlockMatchSSDQCOM-06988"]: "block size {id} has a side of {n}, over the device's {limit} of {n}";
    SearchedBlockWithinLimit ["VUID-RuntimeSpirv-maxBlockMatchRegion-09225"]: "block size {id} has a side of {n}, over the device's {limit} of {n}";
    BoxWithinLimit ["VUID-RuntimeSpirv-OpImageBoxFilterQCOM-06989"]: "box size {id} must have a height from 1 to the device's {limit} of {n}";
    FragmentTilesEnabled ["VUID-RuntimeSpirv-TileShadingQCOM-10699"]: "in fragment shader {id}, tile shading needs the {feature} feature";
    TileRateWide ["VUID-RuntimeSpirv-x-10702"]: "{id} has a tile shading rate {n} wide, over the device's {limit} of {n}";
    TileRateHigh ["VUID-RuntimeSpirv-y-10703"]: "{id} has a tile shading rate {n} high, over the device's {limit} of {n}";
    TileAtomicsEnabled ["VUID-RuntimeSpirv-OpImage-10706"]: "a texel pointer into tile attachment {id} needs the {feature} feature";
    TileProcessingEnabled ["VUID-RuntimeSpirv-tileShadingImageProcessing-10712"]: "processing tile attachment {id} needs the {feature} feature";
    WaitQueuesWithinLimit ["VUID-RuntimeSpirv-maxShaderWaitQueues-12426"]: "the loop that ends at {id} asks for {n} wait queues, over the device's {limit} of {n}";
    ShaderHasNoGraph ["VUID-RuntimeSpirv-GraphARM-09922"]: "{id} is a shader, so its module cannot have GraphARM";
}

impl Judge<'_, '_> {
    /// The capabilities that only some stages can have.
    #[cold]
    pub(super) fn vendor_stage(&self, entry: &EntryPoint) -> Check {
        let (cx, id) = (self.cx, entry.function.id);
        require!(cx, !cx.has(Capability::GraphARM), ShaderHasNoGraph, id);
        if entry.model == ExecutionModel::Fragment && cx.has(Capability::TileShadingQCOM) {
            self.needs(Feature::tileShadingFragmentStage, &FragmentTilesEnabled, id)?;
        }
        Ok(())
    }

    pub(super) fn tile_rate(&self, id: Id, [x, y]: [u32; 2]) -> Check {
        self.at_most(x, Limit::maxTileShadingRateX, &TileRateWide, id)?;
        self.at_most(y, Limit::maxTileShadingRateY, &TileRateHigh, id)
    }

    /// Any instruction. Those of other families pass.
    pub(super) fn vendor(&self, inst: &Inst) -> Check {
        let (cx, [first, second, third]) = (self.cx, inst.args());
        match inst.op {
            Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT => {
                let image = if inst.op == Op::ImageTexelPointer { first } else { second };
                self.in_tile(image, Feature::tileShadingAtomicOps, &TileAtomicsEnabled)
            }
            Op::LoopMerge if LoopControl(third).has(LoopControl::MultipleWaitQueuesQCOM) => {
                // Its bit is the highest, so its parameter is the last.
                let queues = inst.operands.last().copied().unwrap_or_default();
                self.at_most(queues, Limit::maxShaderWaitQueues, &WaitQueuesWithinLimit, first)
            }
            Op::ImageSampleWeightedQCOM => self.processed(first).and_then(|()| self.plane(third, 1, &WeightImageFits)),
            Op::ImageBoxFilterQCOM => {
                let (limit, most) = (Limit::maxBoxFilterBlockSizeY, self.device.limit(Limit::maxBoxFilterBlockSizeY));
                let fits = self.float(third, 1).is_none_or(|height| (1.0..=most as f32).contains(&height));
                require!(cx, fits, BoxWithinLimit, third, limit, most);
                self.processed(first)
            }
            Op::ImageBlockMatchSSDQCOM | Op::ImageBlockMatchSADQCOM => {
                self.block_match(inst, &MatchedImageFits, &MatchedBlockWithinLimit)
            }
            op if (Op::ImageBlockMatchWindowSSDQCOM.0..=Op::ImageBlockMatchGatherSADQCOM.0).contains(&op.0) => {
                self.block_match(inst, &SearchedImageFits, &SearchedBlockWithinLimit)
            }
            _ => Ok(()),
        }
    }

    fn in_tile(&self, pointer: Id, feature: Feature, rule: &'static Rule) -> Check {
        let is_in_tile = self.cx.type_of(pointer).storage == StorageClass::TileAttachmentQCOM;
        if is_in_tile { self.needs(feature, rule, pointer) } else { Ok(()) }
    }

    fn processed(&self, sampled_image: Id) -> Check {
        let mut source = self.cx.definition(sampled_image);
        if source.op == Op::SampledImage {
            source = self.cx.definition(source.arg(0).unwrap_or_default());
        }
        self.in_tile(source.arg(0).unwrap_or_default(), Feature::tileShadingImageProcessing, &TileProcessingEnabled)
    }

    fn plane(&self, sampled_image: Id, arrayed: u32, rule: &'static Rule) -> Check {
        let [_, form @ ..] = self.cx.type_of(sampled_image).element().args::<6>();
        require!(self.cx, matches!(form, [1, 0, layered, 0, 1] if layered == arrayed), *rule, sampled_image);
        self.processed(sampled_image)
    }

    fn block_match(&self, inst: &Inst, image_rule: &'static Rule, size_rule: &'static Rule) -> Check {
        let [target, _, reference, _, size] = inst.args();
        self.plane(target, 0, image_rule)?;
        self.plane(reference, 0, image_rule)?;
        (0..).zip([Limit::maxBlockMatchRegionX, Limit::maxBlockMatchRegionY]).try_for_each(|(axis, limit)| {
            self.at_most(self.component(size, axis).map_or(0, sizes::saturated), limit, size_rule, size)
        })
    }
}

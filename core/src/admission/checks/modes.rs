//! The execution modes that a device limits.

use super::Judge;
use crate::Rule;
use crate::admission::{EntryPoint, Feature, Limit, Stages};
use crate::rules::prelude::*;
use crate::tables::{self, Modes};
use ExecutionMode as Mode;

rules! {
    PatchSize ["VUID-VkPipelineShaderStageCreateInfo-stage-00713"]: "{id} has patches of {n} vertices, not from 1 to the device's {limit} of {n}";
    GeometryVertices ["VUID-VkPipelineShaderStageCreateInfo-stage-00714"]: "{id} emits {n} vertices, not from 1 to the device's {limit} of {n}";
    GeometryInvocations ["VUID-VkPipelineShaderStageCreateInfo-stage-00715"]: "{id} has {n} invocations, not from 1 to the device's {limit} of {n}";
    MeshVertices ["VUID-RuntimeSpirv-MeshEXT-07115"]: "{id} emits {n} vertices, over the device's {limit} of {n}";
    MeshPrimitives ["VUID-RuntimeSpirv-MeshEXT-07116"]: "{id} emits {n} primitives, over the device's {limit} of {n}";
    MeshVerticesNV ["VUID-RuntimeSpirv-MeshNV-07113"]: "{id} emits {n} vertices, over the device's {limit} of {n}";
    MeshPrimitivesNV ["VUID-RuntimeSpirv-MeshNV-07114"]: "{id} emits {n} primitives, over the device's {limit} of {n}";
    LocalSizeIdEnabled ["VUID-RuntimeSpirv-LocalSizeId-06434"]: "{ExecutionMode} needs the {feature} feature";
    PortableIsolines ["VUID-RuntimeSpirv-tessellationShader-06326"]: "on this portability device, {ExecutionMode} needs the {feature} feature";
    PortablePointMode ["VUID-RuntimeSpirv-tessellationShader-06327"]: "on this portability device, {ExecutionMode} needs the {feature} feature";
    UniformControlFlowEnabled ["VUID-RuntimeSpirv-SubgroupUniformControlFlowKHR-06379"]:
        "{ExecutionMode} needs the {feature} feature, and a stage among subgroupSupportedStages";
    MeshDerivativesEnabled ["VUID-RuntimeSpirv-meshAndTaskShaderDerivatives-10153"]: "in this stage, {ExecutionMode} needs the device's {feature}";
    EarlyAndLateFragmentTestsEnabled ["VUID-RuntimeSpirv-shaderEarlyAndLateFragmentTests-06767"]: "{ExecutionMode} needs the {feature} feature";
    StencilRefUnchangedFrontEnabled ["VUID-RuntimeSpirv-shaderEarlyAndLateFragmentTests-06768"]: "{ExecutionMode} needs the {feature} feature";
    StencilRefUnchangedBackEnabled ["VUID-RuntimeSpirv-shaderEarlyAndLateFragmentTests-06769"]: "{ExecutionMode} needs the {feature} feature";
    StencilRefGreaterFrontEnabled ["VUID-RuntimeSpirv-shaderEarlyAndLateFragmentTests-06770"]: "{ExecutionMode} needs the {feature} feature";
    StencilRefGreaterBackEnabled ["VUID-RuntimeSpirv-shaderEarlyAndLateFragmentTests-06771"]: "{ExecutionMode} needs the {feature} feature";
    StencilRefLessFrontEnabled ["VUID-RuntimeSpirv-shaderEarlyAndLateFragmentTests-06772"]: "{ExecutionMode} needs the {feature} feature";
    StencilRefLessBackEnabled ["VUID-RuntimeSpirv-shaderEarlyAndLateFragmentTests-06773"]: "{ExecutionMode} needs the {feature} feature";
    SignedZeroInfNanPreserve16 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat16-06293"]: "{ExecutionMode} needs the device's {feature}";
    SignedZeroInfNanPreserve32 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat32-06294"]: "{ExecutionMode} needs the device's {feature}";
    SignedZeroInfNanPreserve64 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat64-06295"]: "{ExecutionMode} needs the device's {feature}";
    DenormPreserve16 ["VUID-RuntimeSpirv-shaderDenormPreserveFloat16-06296"]: "{ExecutionMode} needs the device's {feature}";
    DenormPreserve32 ["VUID-RuntimeSpirv-shaderDenormPreserveFloat32-06297"]: "{ExecutionMode} needs the device's {feature}";
    DenormPreserve64 ["VUID-RuntimeSpirv-shaderDenormPreserveFloat64-06298"]: "{ExecutionMode} needs the device's {feature}";
    DenormFlushToZero16 ["VUID-RuntimeSpirv-shaderDenormFlushToZeroFloat16-06299"]: "{ExecutionMode} needs the device's {feature}";
    DenormFlushToZero32 ["VUID-RuntimeSpirv-shaderDenormFlushToZeroFloat32-06300"]: "{ExecutionMode} needs the device's {feature}";
    DenormFlushToZero64 ["VUID-RuntimeSpirv-shaderDenormFlushToZeroFloat64-06301"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTE16 ["VUID-RuntimeSpirv-shaderRoundingModeRTEFloat16-06302"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTE32 ["VUID-RuntimeSpirv-shaderRoundingModeRTEFloat32-06303"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTE64 ["VUID-RuntimeSpirv-shaderRoundingModeRTEFloat64-06304"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTZ16 ["VUID-RuntimeSpirv-shaderRoundingModeRTZFloat16-06305"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTZ32 ["VUID-RuntimeSpirv-shaderRoundingModeRTZFloat32-06306"]: "{ExecutionMode} needs the device's {feature}";
    RoundingModeRTZ64 ["VUID-RuntimeSpirv-shaderRoundingModeRTZFloat64-06307"]: "{ExecutionMode} needs the device's {feature}";
    FastMathDefault16 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat16-09559"]: "{ExecutionMode} without NSZ, NotInf and NotNaN needs the device's {feature}";
    FastMathDefault32 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat32-09561"]: "{ExecutionMode} without NSZ, NotInf and NotNaN needs the device's {feature}";
    FastMathDefault64 ["VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat64-09563"]: "{ExecutionMode} without NSZ, NotInf and NotNaN needs the device's {feature}";
    DenormsAlikeBeside32 ["VUID-RuntimeSpirv-denormBehaviorIndependence-06289"]: "on this device, {id} must treat 16- and 64-bit denormals alike";
    DenormsAlike ["VUID-RuntimeSpirv-denormBehaviorIndependence-06290"]: "on this device, {id} must treat denormals of all widths alike";
    RoundingAlikeBeside32 ["VUID-RuntimeSpirv-roundingModeIndependence-06291"]: "on this device, {id} must round 16- and 64-bit floats alike";
    RoundingAlike ["VUID-RuntimeSpirv-roundingModeIndependence-06292"]: "on this device, {id} must round floats of all widths alike";
}

/// The modes whose instructions are read again.
const LIMITED: Modes = Modes::of(&[
    Mode::Invocations,
    Mode::LocalSizeId,
    Mode::Isolines,
    Mode::PointMode,
    Mode::SubgroupUniformControlFlowKHR,
    Mode::DerivativeGroupQuadsKHR,
    Mode::DerivativeGroupLinearKHR,
    Mode::FPFastMathDefault,
    Mode::SignedZeroInfNanPreserve,
    Mode::DenormPreserve,
    Mode::DenormFlushToZero,
    Mode::RoundingModeRTE,
    Mode::RoundingModeRTZ,
    Mode::EarlyAndLateFragmentTestsAMD,
    Mode::StencilRefUnchangedFrontAMD,
    Mode::StencilRefUnchangedBackAMD,
    Mode::StencilRefGreaterFrontAMD,
    Mode::StencilRefGreaterBackAMD,
    Mode::StencilRefLessFrontAMD,
    Mode::StencilRefLessBackAMD,
]);

/// Values of `VkShaderFloatControlsIndependence`.
const ONLY_32_BITS: u32 = 0;
const ALL_WIDTHS: u32 = 1;

/// The one for 16, 32 or 64 bits.
pub(super) fn by_width<T>(width: u32, [half, single, double]: [T; 3]) -> Option<T> {
    match width {
        16 => Some(half),
        32 => Some(single),
        64 => Some(double),
        _ => None,
    }
}

/// What a mode needs wherever it stands. `width` is its first operand.
fn need(mode: Mode, width: u32) -> Option<(Feature, &'static Rule)> {
    let by_widths = match mode {
        Mode::SignedZeroInfNanPreserve => [
            (Feature::shaderSignedZeroInfNanPreserveFloat16, &SignedZeroInfNanPreserve16),
            (Feature::shaderSignedZeroInfNanPreserveFloat32, &SignedZeroInfNanPreserve32),
            (Feature::shaderSignedZeroInfNanPreserveFloat64, &SignedZeroInfNanPreserve64),
        ],
        Mode::DenormPreserve => [
            (Feature::shaderDenormPreserveFloat16, &DenormPreserve16),
            (Feature::shaderDenormPreserveFloat32, &DenormPreserve32),
            (Feature::shaderDenormPreserveFloat64, &DenormPreserve64),
        ],
        Mode::DenormFlushToZero => [
            (Feature::shaderDenormFlushToZeroFloat16, &DenormFlushToZero16),
            (Feature::shaderDenormFlushToZeroFloat32, &DenormFlushToZero32),
            (Feature::shaderDenormFlushToZeroFloat64, &DenormFlushToZero64),
        ],
        Mode::RoundingModeRTE => [
            (Feature::shaderRoundingModeRTEFloat16, &RoundingModeRTE16),
            (Feature::shaderRoundingModeRTEFloat32, &RoundingModeRTE32),
            (Feature::shaderRoundingModeRTEFloat64, &RoundingModeRTE64),
        ],
        Mode::RoundingModeRTZ => [
            (Feature::shaderRoundingModeRTZFloat16, &RoundingModeRTZ16),
            (Feature::shaderRoundingModeRTZFloat32, &RoundingModeRTZ32),
            (Feature::shaderRoundingModeRTZFloat64, &RoundingModeRTZ64),
        ],
        _ => return plain_need(mode),
    };
    by_width(width, by_widths)
}

fn plain_need(mode: Mode) -> Option<(Feature, &'static Rule)> {
    Some(match mode {
        Mode::LocalSizeId => (Feature::maintenance4, &LocalSizeIdEnabled),
        Mode::EarlyAndLateFragmentTestsAMD => {
            (Feature::shaderEarlyAndLateFragmentTests, &EarlyAndLateFragmentTestsEnabled)
        }
        Mode::StencilRefUnchangedFrontAMD => {
            (Feature::shaderEarlyAndLateFragmentTests, &StencilRefUnchangedFrontEnabled)
        }
        Mode::StencilRefUnchangedBackAMD => (Feature::shaderEarlyAndLateFragmentTests, &StencilRefUnchangedBackEnabled),
        Mode::StencilRefGreaterFrontAMD => (Feature::shaderEarlyAndLateFragmentTests, &StencilRefGreaterFrontEnabled),
        Mode::StencilRefGreaterBackAMD => (Feature::shaderEarlyAndLateFragmentTests, &StencilRefGreaterBackEnabled),
        Mode::StencilRefLessFrontAMD => (Feature::shaderEarlyAndLateFragmentTests, &StencilRefLessFrontEnabled),
        Mode::StencilRefLessBackAMD => (Feature::shaderEarlyAndLateFragmentTests, &StencilRefLessBackEnabled),
        _ => return None,
    })
}

impl Judge<'_, '_> {
    fn within(self, value: u32, limit: Limit, rule: &'static Rule, id: Id) -> Check {
        require!(self.cx, value != 0, *rule, id, value, limit, self.device.limit(limit));
        self.at_most(value, limit, rule, id)
    }

    #[inline(always)]
    pub(super) fn modes(self, entry: &tables::EntryPoint, found: &EntryPoint) -> Check {
        let (id, function) = (found.id, entry.function);
        let (vertices, primitives) = (function.output_vertices.get(), function.output_primitives.get());
        match entry.model {
            ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation
                if found.output_vertices.is_some() =>
            {
                self.within(vertices, Limit::maxTessellationPatchSize, &PatchSize, id)?;
            }
            ExecutionModel::Geometry => {
                self.within(vertices, Limit::maxGeometryOutputVertices, &GeometryVertices, id)?
            }
            ExecutionModel::MeshEXT => {
                self.at_most(vertices, Limit::maxMeshOutputVertices, &MeshVertices, id)?;
                self.at_most(primitives, Limit::maxMeshOutputPrimitives, &MeshPrimitives, id)?;
            }
            ExecutionModel::MeshNV => {
                self.at_most(vertices, Limit::maxMeshOutputVerticesNV, &MeshVerticesNV, id)?;
                self.at_most(primitives, Limit::maxMeshOutputPrimitivesNV, &MeshPrimitivesNV, id)?;
            }
            _ => {}
        }
        if function.modes().has(LIMITED) { self.reread_modes(entry) } else { Ok(()) }
    }

    #[inline(never)]
    fn reread_modes(self, entry: &tables::EntryPoint) -> Check {
        let (cx, id) = (self.cx, entry.function.id);
        // For each of a pair of modes, a bit for each width that has it.
        let (mut preserved, mut flushed, mut to_even, mut to_zero) = (0, 0, 0, 0);
        let is_in_section =
            |inst: &Inst| among!(inst.op, EntryPoint | ConditionalEntryPointINTEL | ExecutionMode | ExecutionModeId);
        for inst in cx.instructions(entry.offset).take_while(is_in_section) {
            cx.spend(1)?;
            let [target, mode, operand] = inst.args();
            if target == id && among!(inst.op, ExecutionMode | ExecutionModeId) {
                cx.at.set(inst.offset);
                self.mode(entry, &inst)?;
                match Mode(mode) {
                    Mode::DenormPreserve => preserved |= operand,
                    Mode::DenormFlushToZero => flushed |= operand,
                    Mode::RoundingModeRTE => to_even |= operand,
                    Mode::RoundingModeRTZ => to_zero |= operand,
                    _ => {}
                }
            }
        }
        cx.at.set(entry.offset);
        for (limit, one, other, beside_32, all) in [
            (Limit::denormBehaviorIndependence, preserved, flushed, &DenormsAlikeBeside32, &DenormsAlike),
            (Limit::roundingModeIndependence, to_even, to_zero, &RoundingAlikeBeside32, &RoundingAlike),
        ] {
            match self.device.limit(limit) {
                ALL_WIDTHS => {}
                ONLY_32_BITS => require!(cx, one & !32 == 0 || other & !32 == 0, *beside_32, id),
                _ => require!(cx, one == 0 || other == 0, *all, id),
            }
        }
        Ok(())
    }

    fn mode(self, entry: &tables::EntryPoint, inst: &Inst) -> Check {
        let [id, mode, first, second] = inst.args();
        let (cx, mode, stage) = (self.cx, Mode(mode), Stages::of(entry.model));
        let need = match mode {
            Mode::Invocations => {
                return self.within(first, Limit::maxGeometryShaderInvocations, &GeometryInvocations, id);
            }
            Mode::Isolines if self.is_portability() => Some((Feature::tessellationIsolines, &PortableIsolines)),
            Mode::PointMode if self.is_portability() => Some((Feature::tessellationPointMode, &PortablePointMode)),
            Mode::DerivativeGroupQuadsKHR | Mode::DerivativeGroupLinearKHR
                if stage.has(Stages::TASK | Stages::MESH) =>
            {
                Some((Feature::meshAndTaskShaderDerivatives, &MeshDerivativesEnabled))
            }
            Mode::SubgroupUniformControlFlowKHR => {
                let feature = Feature::shaderSubgroupUniformControlFlow;
                let has_subgroups = stage.has(Stages(self.device.limit(Limit::subgroupSupportedStages)));
                require!(cx, has_subgroups, UniformControlFlowEnabled, mode, feature);
                Some((feature, &UniformControlFlowEnabled))
            }
            Mode::FPFastMathDefault => {
                let ordinary = FPFastMathMode::NSZ | FPFastMathMode::NotInf | FPFastMathMode::NotNaN;
                let needs = [
                    (Feature::shaderSignedZeroInfNanPreserveFloat16, &FastMathDefault16),
                    (Feature::shaderSignedZeroInfNanPreserveFloat32, &FastMathDefault32),
                    (Feature::shaderSignedZeroInfNanPreserveFloat64, &FastMathDefault64),
                ];
                let preserves = cx.integer32(second).is_some_and(|mask| mask & ordinary.0 != ordinary.0);
                by_width(cx.ty(first).width, needs).filter(|_| preserves)
            }
            _ => need(mode, first),
        };
        need.map_or(Ok(()), |(feature, rule)| self.needs(feature, rule, mode))
    }
}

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
}

const FLOAT_CONTROLS: Modes = Modes::of(&[
    Mode::FPFastMathDefault,
    Mode::SignedZeroInfNanPreserve,
    Mode::DenormPreserve,
    Mode::DenormFlushToZero,
    Mode::RoundingModeRTE,
    Mode::RoundingModeRTZ,
]);

/// The modes whose instructions are read again.
const LIMITED: Modes = Modes::of(&[
    Mode::TileShadingRateQCOM,
    Mode::Invocations,
    Mode::LocalSizeId,
    Mode::Isolines,
    Mode::PointMode,
    Mode::SubgroupUniformControlFlowKHR,
    Mode::DerivativeGroupQuadsKHR,
    Mode::DerivativeGroupLinearKHR,
    Mode::EarlyAndLateFragmentTestsAMD,
    Mode::StencilRefUnchangedFrontAMD,
    Mode::StencilRefUnchangedBackAMD,
    Mode::StencilRefGreaterFrontAMD,
    Mode::StencilRefGreaterBackAMD,
    Mode::StencilRefLessFrontAMD,
    Mode::StencilRefLessBackAMD,
])
.or(FLOAT_CONTROLS);

/// What a mode needs wherever it stands.
fn need(mode: Mode) -> Option<(Feature, &'static Rule)> {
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
    fn within(&self, value: u32, limit: Limit, rule: &'static Rule, id: Id) -> Check {
        require!(self.cx, value != 0, *rule, id, value, limit, self.device.limit(limit));
        self.at_most(value, limit, rule, id)
    }

    #[inline(always)]
    pub(super) fn modes(&self, entry: &tables::EntryPoint, found: &EntryPoint) -> Check {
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
        if function.modes().has(LIMITED) {
            self.skims_declarations.set(true);
        }
        Ok(())
    }

    pub(super) fn mode(&self, inst: &Inst) -> Check {
        let [id, mode, first, second] = inst.args();
        let (cx, mode) = (self.cx, Mode(mode));
        if !LIMITED.has(Modes::of(&[mode])) {
            return Ok(());
        }
        let stages = self.stages_of(id)?;
        let need = match mode {
            _ if stages.0 == 0 => None,
            Mode::Invocations => {
                return self.within(first, Limit::maxGeometryShaderInvocations, &GeometryInvocations, id);
            }
            Mode::Isolines if self.is_portability() => Some((Feature::tessellationIsolines, &PortableIsolines)),
            Mode::PointMode if self.is_portability() => Some((Feature::tessellationPointMode, &PortablePointMode)),
            Mode::DerivativeGroupQuadsKHR | Mode::DerivativeGroupLinearKHR
                if stages.has(Stages::TASK | Stages::MESH) =>
            {
                Some((Feature::meshAndTaskShaderDerivatives, &MeshDerivativesEnabled))
            }
            Mode::SubgroupUniformControlFlowKHR => {
                let feature = Feature::shaderSubgroupUniformControlFlow;
                let has_subgroups = stages.without(Stages(self.device.limit(Limit::subgroupSupportedStages))).0 == 0;
                require!(cx, has_subgroups, UniformControlFlowEnabled, mode, feature);
                Some((feature, &UniformControlFlowEnabled))
            }
            Mode::TileShadingRateQCOM => return self.tile_rate(id, [first, second]),
            _ if FLOAT_CONTROLS.has(Modes::of(&[mode])) => return self.float_mode(inst),
            _ => need(mode),
        };
        need.map_or(Ok(()), |(feature, rule)| self.needs(feature, rule, mode))
    }
}

//! The room that a stage has for inputs and outputs.

use super::Judge;
use crate::admission::{EntryPoint, Feature, Limit, Scalar, Stages, Varying};
use crate::rules::entry::interfaces;
use crate::rules::prelude::*;
use crate::tables;

rules! {
    LocationsWithinLimit ["VUID-RuntimeSpirv-Location-06272"]: "with {id}, the interface spans {n} locations, over the device's {limit} of {n}";
    ComponentsWithinLimit ["VUID-RuntimeSpirv-Location-06272"]: "with {id}, the interface spans {n} components, over the device's {limit} of {n}";
    ClipDistances ["VUID-VkPipelineShaderStageCreateInfo-maxClipDistances-00708"]: "{id} has {n} clip distances, over the device's {limit} of {n}";
    CullDistances ["VUID-VkPipelineShaderStageCreateInfo-maxCullDistances-00709"]: "{id} has {n} cull distances, over the device's {limit} of {n}";
    ClipAndCullDistances ["VUID-VkPipelineShaderStageCreateInfo-maxCombinedClipAndCullDistances-00710"]:
        "with {id}, there are {n} clip and cull distances, over the device's {limit} of {n}";
    SampleMaskWords ["VUID-VkPipelineShaderStageCreateInfo-maxSampleMaskWords-00711"]: "{id} has {n} words, over the device's {limit} of {n}";
    InterfaceOf16Bits ["VUID-RuntimeSpirv-storageInputOutput16-11162"]: "{id} is an input or output with 16-bit data, which needs the {feature} feature";
    InterfaceOf8Bits ["VUID-RuntimeSpirv-None-10980"]: "{id} is an input or output, so it cannot hold 8-bit data";
}

/// The table "Shader Input and Output Locations": the limits of a stage's inputs and outputs.
fn limits(stage: Stages) -> [Option<Limit>; 2] {
    match stage {
        Stages::VERTEX => [Limit::maxVertexInputAttributes, Limit::maxVertexOutputComponents],
        Stages::TESSELLATION_CONTROL => [
            Limit::maxTessellationControlPerVertexInputComponents,
            Limit::maxTessellationControlPerVertexOutputComponents,
        ],
        Stages::TESSELLATION_EVALUATION => {
            [Limit::maxTessellationEvaluationInputComponents, Limit::maxTessellationEvaluationOutputComponents]
        }
        Stages::GEOMETRY => [Limit::maxGeometryInputComponents, Limit::maxGeometryOutputComponents],
        Stages::FRAGMENT => [Limit::maxFragmentInputComponents, Limit::maxFragmentOutputAttachments],
        Stages::MESH => return [None, Some(Limit::maxMeshOutputComponents)],
        _ => return [None, None],
    }
    .map(Some)
}

impl Varying<'_> {
    /// The 32-bit components that it takes.
    fn components(&self) -> u32 {
        if self.scalar == Scalar::Other {
            return self.locations.saturating_mul(4);
        }
        let each = self.rows.saturating_mul(self.columns).saturating_mul(if self.width == 64 { 2 } else { 1 });
        each.saturating_mul(self.elements.unwrap_or(1).max(1))
    }
}

impl<'a> Judge<'_, 'a> {
    #[inline(always)]
    pub(super) fn interfaces(&self, entry: &tables::EntryPoint<'a>, found: &EntryPoint) -> Check {
        let cx = self.cx;
        for (varyings, limit) in [found.inputs, found.outputs].into_iter().zip(limits(Stages::of(entry.model))) {
            limit.map_or(Ok(()), |limit| self.interface(varyings, limit))?;
        }
        if cx.has(Capability::Int8) || cx.has(Capability::Int16) || cx.has(Capability::Float16) {
            for variable in interfaces::variables(cx, entry).filter(|variable| variable.is_input_or_output()) {
                cx.at.set(variable.offset);
                require!(cx, !variable.data.holds.has(Holds::INT8), InterfaceOf8Bits, variable.id);
                if variable.data.holds.has(Holds::INT16 | Holds::FLOAT16) {
                    self.needs(Feature::storageInputOutput16, &InterfaceOf16Bits, variable.id)?;
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn interface(&self, varyings: &[Varying], limit: Limit) -> Check {
        let counts_locations = matches!(limit, Limit::maxVertexInputAttributes | Limit::maxFragmentOutputAttachments);
        let (mut per_vertex, mut per_patch, mut distances) = (0u32, 0u32, 0u32);
        for varying in varyings {
            let (id, components) = (varying.id, varying.components());
            let end = varying.location.unwrap_or(0).saturating_add(varying.locations);
            self.turn_to(id);
            // Compilers declare both distances in every vertex block. Without their capabilities, they are not used.
            let distance = match varying.built_in {
                Some(BuiltIn::ClipDistance) if self.cx.has(Capability::ClipDistance) => {
                    Some((Limit::maxClipDistances, &ClipDistances))
                }
                Some(BuiltIn::CullDistance) if self.cx.has(Capability::CullDistance) => {
                    Some((Limit::maxCullDistances, &CullDistances))
                }
                None | Some(BuiltIn::Position | BuiltIn::PointSize) => None,
                Some(BuiltIn::SampleMask) => {
                    self.at_most(components, Limit::maxSampleMaskWords, &SampleMaskWords, id)?;
                    continue;
                }
                Some(_) => continue,
            };
            if let Some((own, rule)) = distance {
                distances = distances.saturating_add(components);
                self.at_most(components, own, rule, id)?;
                self.at_most(distances, Limit::maxCombinedClipAndCullDistances, &ClipAndCullDistances, id)?;
            }
            if counts_locations {
                self.at_most(end, limit, &LocationsWithinLimit, id)?;
            } else if varying.is_patch {
                // Patch variables have room of their own, which may reach further than that of the vertices.
                let own = Limit::maxTessellationControlPerPatchOutputComponents;
                let wider = if self.device.limit(own) > self.device.limit(limit) { own } else { limit };
                per_patch = per_patch.saturating_add(components);
                self.at_most(per_patch, own, &ComponentsWithinLimit, id)?;
                self.at_most(end.saturating_mul(4), wider, &ComponentsWithinLimit, id)?;
            } else {
                per_vertex = per_vertex.saturating_add(if varying.stream == 0 { components } else { 0 });
                self.at_most(per_vertex.max(end.saturating_mul(4)), limit, &ComponentsWithinLimit, id)?;
            }
        }
        Ok(())
    }
}

//! The stages of a graphics pipeline against each other ("Interface Matching").

use super::{Device, EntryPoint, Feature, Stages, Varying};
use crate::grammar::BuiltIn;
use crate::{Diagnostic, Rule};
use core::fmt;

rules! {
    StageIsGraphics ["VUID-VkGraphicsPipelineCreateInfo-pStages-06896"]:
        "{id} is a {ExecutionModel} entry point, which is no stage of a graphics pipeline";
    StageGivenOnce ["VUID-VkGraphicsPipelineCreateInfo-stage-06897"]: "{id} is a second {ExecutionModel} stage";
    StagesOfOneKind ["VUID-VkGraphicsPipelineCreateInfo-pStages-02095"]:
        "{id} is a {ExecutionModel} stage, which cannot share a pipeline with a {ExecutionModel} stage";
    StageIsFed ["VUID-VkGraphicsPipelineCreateInfo-stage-02096"]:
        "{id} is a {ExecutionModel} stage, in a pipeline that has neither a vertex nor a mesh stage";
    TessellationIsEvaluated ["VUID-VkGraphicsPipelineCreateInfo-pStages-00729"]: "{id} needs a tessellation evaluation stage after it";
    TessellationIsControlled ["VUID-VkGraphicsPipelineCreateInfo-pStages-00730"]: "{id} needs a tessellation control stage before it";
    SubdivisionGiven ["VUID-VkGraphicsPipelineCreateInfo-pStages-00732"]:
        "{id} or the stage before it needs the Triangles, Quads or Isolines mode";
    SubdivisionsAgree ["VUID-VkGraphicsPipelineCreateInfo-pStages-00733"]:
        "{id} has the {ExecutionMode} mode, but the stage before it has {ExecutionMode}";
    PatchSizeGiven ["VUID-VkGraphicsPipelineCreateInfo-pStages-00734"]: "{id} or the stage before it needs the OutputVertices mode";
    PatchSizesAgree ["VUID-VkGraphicsPipelineCreateInfo-pStages-00735"]:
        "{id} has patches of {n} vertices, but the stage before it makes patches of {n}";
    InputIsFed ["VUID-RuntimeSpirv-OpEntryPoint-08743"]:
        "input {id} takes component {n} of location {n}, which is in no output of the {ExecutionModel} stage";
    InputTypeMatches ["VUID-RuntimeSpirv-OpEntryPoint-07754"]:
        "input {id}, at location {n}, has another type than the output of the {ExecutionModel} stage";
    InputIsAsLong ["VUID-RuntimeSpirv-maintenance4-06817"]:
        "input {id}, at location {n}, has {n} components and its output has {n}, which needs the maintenance4 feature";
    InputDecorationMatches ["VUID-RuntimeSpirv-OpVariable-08746"]:
        "input {id}, at location {n}, and the output of the {ExecutionModel} stage differ in their {Decoration} decoration";
    BuiltInIsFed ["VUID-VkGraphicsPipelineCreateInfo-pStages-00742"]: "input {id} is {BuiltIn}, which is no output of the {ExecutionModel} stage";
    GeometryGivesPrimitiveId ["VUID-VkGraphicsPipelineCreateInfo-pStages-00740"]:
        "input {id} is {BuiltIn}, which is no output of the {ExecutionModel} stage";
    MeshGivesPrimitiveId ["VUID-VkGraphicsPipelineCreateInfo-PrimitiveId-06264"]:
        "input {id} is {BuiltIn}, which is no output of the {ExecutionModel} stage";
}

/// Why stages make no pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkError {
    /// The stage at fault, by its place among those given. The diagnostic is about that stage's module.
    pub stage: usize,
    /// The broken rule, at the stage's OpEntryPoint.
    pub diagnostic: Diagnostic,
}

impl fmt::Display for LinkError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.diagnostic.fmt(out)
    }
}

impl core::error::Error for LinkError {}

type Linked = Result<(), LinkError>;

/// An entry point, and its place among those given.
#[derive(Clone, Copy)]
struct Stage<'s>(usize, &'s EntryPoint<'s>);

impl Stage<'_> {
    fn broken<const N: usize>(self, rule: &'static Rule, args: [u32; N]) -> Linked {
        Err(LinkError { stage: self.0, diagnostic: Diagnostic::new(rule, self.1.offset, crate::decode::first(&args)) })
    }
}

const ORDER: [Stages; 7] = [
    Stages::TASK,
    Stages::MESH,
    Stages::VERTEX,
    Stages::TESSELLATION_CONTROL,
    Stages::TESSELLATION_EVALUATION,
    Stages::GEOMETRY,
    Stages::FRAGMENT,
];

/// Checks that the entry points, given in any order, are the stages of one graphics pipeline, and that each input has a
/// matching output in the stage before. Without a device, no feature is taken to be enabled.
pub fn link<'s>(entry_points: impl IntoIterator<Item = &'s EntryPoint<'s>>, device: Option<&Device>) -> Linked {
    let mut stages = [None; ORDER.len()];
    for stage @ Stage(_, entry) in entry_points.into_iter().enumerate().map(|(index, entry)| Stage(index, entry)) {
        let Some((slot, _)) = stages.iter_mut().zip(ORDER).find(|(_, own)| *own == Stages::of(entry.model)) else {
            return stage.broken(&StageIsGraphics, [entry.id, entry.model.0]);
        };
        require!(stage, slot.replace(stage).is_none(), StageGivenOnce, entry.id, entry.model);
    }
    let [task, mesh, vertex, control, evaluation, geometry, fragment] = stages;
    if let (Some(meshing), Some(stage)) = (task.or(mesh), vertex.or(control).or(evaluation).or(geometry)) {
        return stage.broken(&StagesOfOneKind, [stage.1.id, stage.1.model.0, meshing.1.model.0]);
    }
    if let Some(stage) = task.or(control).or(evaluation).or(geometry).or(fragment) {
        require!(stage, vertex.or(mesh).is_some(), StageIsFed, stage.1.id, stage.1.model);
    }
    match (control, evaluation) {
        (Some(control), Some(evaluation)) => tessellation(control.1, evaluation)?,
        (Some(stage), None) => stage.broken(&TessellationIsEvaluated, [stage.1.id])?,
        (None, Some(stage)) => stage.broken(&TessellationIsControlled, [stage.1.id])?,
        (None, None) => {}
    }
    let may_shorten = device.is_some_and(|device| device.has(Feature::maintenance4));
    // A task stage feeds its mesh stage through a payload, not through locations.
    let mut present = stages.iter().skip(1).flatten();
    let Some(mut before) = present.next() else { return Ok(()) };
    for stage in present {
        for input in stage.1.inputs {
            match (input.built_in, input.location) {
                (Some(built_in), _) => built_in_is_fed(before.1, *stage, input, built_in)?,
                (None, Some(location)) => is_fed(before.1, *stage, input, location, may_shorten)?,
                (None, None) => {}
            }
        }
        before = stage;
    }
    Ok(())
}

fn tessellation(control: &EntryPoint, stage @ Stage(_, own): Stage) -> Linked {
    require!(stage, own.subdivision.or(control.subdivision).is_some(), SubdivisionGiven, own.id);
    require!(stage, own.output_vertices.or(control.output_vertices).is_some(), PatchSizeGiven, own.id);
    if let Some((ours, theirs)) = own.subdivision.zip(control.subdivision) {
        require!(stage, ours == theirs, SubdivisionsAgree, own.id, ours, theirs);
    }
    if let Some((ours, theirs)) = own.output_vertices.zip(control.output_vertices) {
        require!(stage, ours == theirs, PatchSizesAgree, own.id, ours, theirs);
    }
    Ok(())
}

fn built_in_is_fed(before: &EntryPoint, stage: Stage, input: &Varying, built_in: BuiltIn) -> Linked {
    // Compilers declare the other members of gl_PerVertex whether or not they are used.
    let rule = match (built_in, Stages::of(before.model), Stages::of(stage.1.model)) {
        (BuiltIn::PrimitiveId, Stages::GEOMETRY, _) => &GeometryGivesPrimitiveId,
        (BuiltIn::PrimitiveId, Stages::MESH, _) => &MeshGivesPrimitiveId,
        (BuiltIn::Position, _, consumer) if consumer != Stages::FRAGMENT => &BuiltInIsFed,
        _ => return Ok(()),
    };
    let is_given = before.outputs.iter().any(|output| output.built_in == Some(built_in));
    require!(stage, is_given, *rule, input.id, built_in, before.model);
    Ok(())
}

impl Varying<'_> {
    /// The 32-bit components of one column, vector or scalar.
    fn words(&self) -> u32 {
        self.rows.saturating_mul(if self.width == 64 { 2 } else { 1 })
    }

    fn covers(&self, location: u32, component: u32) -> bool {
        let Some(step) = self.location.and_then(|first| location.checked_sub(first)) else { return false };
        let is_whole = !self.shape.is_empty() || self.columns > 1 || self.words() > 4;
        step < self.locations && (is_whole || component.wrapping_sub(self.component) < self.words())
    }
}

fn is_fed(before: &EntryPoint, stage: Stage, input: &Varying, location: u32, may_shorten: bool) -> Linked {
    use crate::grammar::Decoration;
    let (id, model) = (input.id, before.model);
    let start = before.outputs.partition_point(|output| output.place() < input.place());
    let there = before.outputs.iter().skip(start).take_while(|output| output.place() == input.place());
    // Patches and streams have locations of their own. The pipeline chooses which stream is rasterized.
    let agrees = |output: &&Varying| {
        (output.is_patch == input.is_patch, output.scalar == input.scalar, output.rows == input.rows)
    };
    let Some(output) = there.take(8).max_by_key(agrees) else {
        let Some(output) = before.outputs.iter().find(|output| output.covers(location, input.component)) else {
            return stage.broken(&InputIsFed, [id, input.component, location, model.0]);
        };
        require!(stage, output.location == Some(location), InputTypeMatches, id, location, model);
        return stage.broken(&InputDecorationMatches, [id, location, model.0, Decoration::Component.0]);
    };
    require!(stage, output.is_patch == input.is_patch, InputDecorationMatches, id, location, model, Decoration::Patch);
    let is_alike = output.is_per_primitive == input.is_per_primitive;
    require!(stage, is_alike, InputDecorationMatches, id, location, model, Decoration::PerPrimitiveEXT);
    let form = |each: &Varying| (each.scalar, each.width, each.columns, each.elements);
    let is_vector = input.columns == 1 && input.elements.is_none();
    let matches =
        form(output) == form(input) && output.shape.iter().eq(input.shape) && (is_vector || output.rows == input.rows);
    require!(stage, matches, InputTypeMatches, id, location, model);
    if input.rows > output.rows {
        let missing = output.component.saturating_add(output.words());
        let (location, component) = (location.saturating_add(missing / 4), missing % 4);
        require!(
            stage,
            before.outputs.iter().any(|other| other.covers(location, component)),
            InputIsFed,
            id,
            component,
            location,
            model
        );
        return stage.broken(&InputTypeMatches, [id, location, model.0]);
    }
    require!(stage, input.rows == output.rows || may_shorten, InputIsAsLong, id, location, input.rows, output.rows);
    Ok(())
}

//! Location and Component assignment in Vulkan.
//!
//! Each variable or block member takes a run of locations, with the same components in every one, or in every
//! other one for wide 64-bit vectors. Runs are compared as ranges, so no number or length costs more than another.

use super::{interfaces, interpolation};
use crate::arena::sort_by;
use crate::rules::prelude::*;
use crate::tables::{Decorations, EntryPoint, Variable};

rules! {
    VariableHasLocation ["VUID-StandaloneSpirv-Location-04916"]: "{id} is neither a built-in nor a block, so it needs a Location";
    StructHasLocation ["VUID-StandaloneSpirv-Location-04917"]: "{id} holds a struct that is not a Block, so it needs a Location";
    LocationAtOneLevel ["VUID-StandaloneSpirv-Location-04918"]: "in {id}, a struct that has a Location has members with one too";
    MemberHasLocation ["VUID-StandaloneSpirv-Location-04919"]: "block {id} has no Location, so its member {n} needs one";
    MeshOutputHasLocation ["VUID-StandaloneSpirv-Location-04916"] stricter("Vulkan, User-Defined Variable Interface"):
        "mesh output {id} needs a Location, or one on each member";
    LocatedTypeIsNumeric: "{id} has a location, so it must be made of numbers";
    IndexOnFragmentOutput: "{id} has an Index, which is only for fragment outputs";
    PerVertexInFragment ["VUID-StandaloneSpirv-PerVertexKHR-06777"]: "{id} is PerVertexKHR, which is only for fragment inputs";
    PerVertexIsArray ["VUID-StandaloneSpirv-Input-06778"]: "{id} is PerVertexKHR, so it must be an array";
    InputsDoNotOverlap ["VUID-StandaloneSpirv-OpEntryPoint-08721"]: "{id} and {id} both take component {n} of input location {n}";
    OutputsDoNotOverlap ["VUID-StandaloneSpirv-OpEntryPoint-08722"]: "{id} and {id} both take component {n} of output location {n}";
    InputsNeverOverlap ["VUID-StandaloneSpirv-OpEntryPoint-08721"] stricter("Vulkan, Location and Component Assignment"):
        "{id} and {id} both take component {n} of input location {n}";
    OutputsNeverOverlap ["VUID-StandaloneSpirv-OpEntryPoint-08722"] stricter("Vulkan, Location and Component Assignment"):
        "{id} and {id} both take component {n} of output location {n}";
    TileImagesDoNotOverlap ["VUID-StandaloneSpirv-TileImageEXT-08723"]: "tile images {id} and {id} have the same location";
    SharedLocationInterpolatesAlike ["VUID-StandaloneSpirv-Input-10604"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} and {id} share location {n}, so they must be interpolated alike";
    ComponentInputIsNotNested ["VUID-StandaloneSpirv-Execution-10584"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "input {id} has a Component, so in this stage it cannot be an array of arrays";
    ComponentOutputIsNotNested ["VUID-StandaloneSpirv-Execution-10585"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "output {id} has a Component, so in this stage it cannot be an array of arrays";
    SharedLocationHasOneType stricter("Vulkan, Fragment Output Interface"):
        "fragment outputs {id} and {id} share location {n}, so both must be floats or both integers";
}

/// spirv-val looks at no location from this one on.
const REFERENCE_LOCATIONS: u64 = 4096;

/// The locations of a variable, or of a block's member.
#[derive(Clone, Copy, Default)]
pub(crate) struct Run {
    pub id: Id,
    pub first: u32,
    pub count: u32,
    /// Locations in different spaces do not meet: the storage class, patch, index and stream.
    space: u64,
    /// The components taken in the run's first, third and so on locations, then those in the others.
    pub components: u8,
    /// spirv-val sees only the first element in each so many locations.
    seen_every: u32,
    interpolation: u8,
}

impl Run {
    fn end(&self) -> u64 {
        u64::from(self.first) + u64::from(self.count)
    }

    fn components_at(&self, location: u64) -> u8 {
        self.components >> (4 * ((location ^ u64::from(self.first)) & 1)) & 0xf
    }

    fn is_seen_at(&self, location: u64) -> bool {
        let width = if self.components >> 4 == self.components & 0xf { 1 } else { 2 };
        location < REFERENCE_LOCATIONS
            && (location - u64::from(self.first)).checked_rem(self.seen_every.into()).is_some_and(|place| place < width)
    }
}

/// The type without the array level that holds one element for each vertex or primitive.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn per_vertex_type<'a>(cx: &Context, model: ExecutionModel, variable: &Variable<'a>) -> &'a Type<'a> {
    let (is_input, has) = (variable.storage == StorageClass::Input, |kind| variable.decorations.has(cx, kind));
    let is_arrayed = match model {
        _ if !seldom!(variable.data.is_array()) => false,
        ExecutionModel::TessellationControl => !has(Decoration::Patch),
        ExecutionModel::TessellationEvaluation => is_input && !has(Decoration::Patch),
        ExecutionModel::Geometry => is_input,
        ExecutionModel::Fragment => is_input && has(Decoration::PerVertexKHR),
        ExecutionModel::MeshNV if has(Decoration::PerViewNV) => return variable.data.unarrayed().unarrayed(),
        ExecutionModel::MeshNV | ExecutionModel::MeshEXT => !is_input,
        _ => false,
    };
    if is_arrayed { variable.data.unarrayed() } else { variable.data }
}

/// Hands over each run of a user-defined input or output.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn runs(cx: &Context, model: ExecutionModel, variable: &Variable, mut take: impl FnMut(Run)) -> Check {
    let (id, own, ty) = (variable.id, variable.decorations, per_vertex_type(cx, model, variable));
    if own.has(cx, Decoration::BuiltIn)
        || ty.op == Op::TypeStruct && ty.holds.has(Holds::BUILT_IN)
        || own.has(cx, Decoration::PerTaskNV) && Conditions::of(model).has(Conditions::TASK_NV | Conditions::MESH_NV)
    {
        return Ok(());
    }
    let stream = own
        .value(cx, Decoration::Stream)
        .filter(|_| model == ExecutionModel::Geometry && variable.storage == StorageClass::Output);
    let space = match own.has(cx, Decoration::Patch) {
        true => u64::MAX,
        false => {
            u64::from(stream.unwrap_or(0)) << 32
                | u64::from(variable.storage.0 << 1)
                | u64::from(own.value(cx, Decoration::Index) == Some(1))
        }
    };
    let is_mesh = Conditions::of(model).has(Conditions::MESH);
    if let Some(first) = own.value(cx, Decoration::Location) {
        let mut run = run(cx, Run { id, first, space, ..Run::default() }, ty, own, is_mesh)?;
        if model == ExecutionModel::MeshNV && ty.op == Op::TypeStruct {
            run.count = per_view_locations(cx, ty)?;
        }
        take(Run { seen_every: if is_mesh { 0 } else { run.seen_every }, ..run });
        return Ok(());
    }
    if ty.op != Op::TypeStruct || !ty.decorations.has(cx, Decoration::Block) {
        require!(cx, is_mesh, *if ty.op == Op::TypeStruct { &StructHasLocation } else { &VariableHasLocation }, id);
        require!(cx, model != ExecutionModel::MeshEXT, MeshOutputHasLocation, id);
        return Ok(());
    }
    cx.spend(ty.operands.len())?;
    for (index, member) in (0..).zip(cx.members(ty)) {
        let decorations = ty.member_decorations(index);
        let Some(first) = decorations.value(cx, Decoration::Location) else {
            require!(cx, is_mesh, MemberHasLocation, id, index);
            require!(cx, model != ExecutionModel::MeshEXT, MeshOutputHasLocation, id);
            continue;
        };
        let member = if is_mesh && decorations.has(cx, Decoration::PerViewNV) { member.unarrayed() } else { member };
        let run = run(cx, Run { id, first, space, ..Run::default() }, member, decorations, is_mesh)?;
        let leaf = cx.innermost(member);
        let fills_locations =
            leaf.is(Class::SCALAR_OR_VECTOR) && run.components.count_ones() > 6 - 2 * u32::from(leaf.locations > 1);
        let seen_every = if is_mesh {
            0
        } else if fills_locations {
            u32::MAX
        } else {
            1
        };
        take(Run { seen_every, interpolation: run.interpolation | interpolation::bits(cx, own), ..run });
    }
    Ok(())
}

/// The locations of a block whose per-view members each take those of one view.
#[cold]
fn per_view_locations(cx: &Context, block: &Type) -> Check<u32> {
    cx.spend(block.operands.len())?;
    Ok((0..).zip(cx.members(block)).fold(0u32, |sum, (index, member)| {
        let is_per_view = block.member_decorations(index).has(cx, Decoration::PerViewNV);
        sum.saturating_add(if is_per_view { member.unarrayed() } else { member }.locations)
    }))
}

#[cfg_attr(feature = "fast", inline(always))]
fn run(cx: &Context, start: Run, ty: &Type, decorations: Decorations, is_mesh: bool) -> Check<Run> {
    let (mut components, mut seen_every) = (0xff, 1);
    let unlocatable =
        Holds::BOOL | Holds::NOT_NULLABLE | Holds::LOGICAL_POINTER | Holds::COOP_MATRIX | Holds::KERNEL_OPAQUE;
    require!(cx, is_mesh || !ty.holds.has(Holds::LOCATED_MEMBER), LocationAtOneLevel, start.id);
    require!(cx, is_mesh || !ty.holds.has(unlocatable), LocatedTypeIsNumeric, start.id);
    // As in GLSL, a matrix or a struct takes its locations whole.
    let leaf = cx.innermost(ty);
    if leaf.is(Class::SCALAR_OR_VECTOR) {
        let count = (leaf.count.clamp(1, 4)) << u32::from(leaf.width == 64);
        let taken =
            (((1u32 << count) - 1) << decorations.value(cx, Decoration::Component).map_or(0, |first| first & 3)) as u8;
        components = if count > 4 { taken } else { (taken & 0xf) * 0x11 };
        seen_every = if ty.unarrayed().is_array() { ty.element().locations } else { 1 };
    }
    let interpolation = if cx.any_entry_point(Conditions::FRAGMENT) { interpolation::bits(cx, decorations) } else { 0 };
    Ok(Run { count: ty.locations, components, seen_every, interpolation, ..start })
}

/// Whether two runs of an entry point may share a location. Mostly none do, and nothing is left to compare.
#[derive(Default)]
pub(super) struct Occupied {
    /// The first 64 input and output locations.
    low: [u64; 2],
    runs: u32,
    is_shared: bool,
}

#[cfg_attr(feature = "fast", inline(always))]
pub(super) fn listed(cx: &Context, entry: &EntryPoint, variable: &Variable, occupied: &mut Occupied) -> Check {
    let (id, own, stage) = (variable.id, variable.decorations, Conditions::of(entry.model));
    let is_input = variable.storage == StorageClass::Input;
    if !stage.has(Conditions::PIPELINE_STAGES | Conditions::MESH.when(!is_input)) || own.has(cx, Decoration::BuiltIn) {
        return Ok(());
    }
    cx.needs(Feature::Graphics)?;
    if stage.has(Conditions::PIPELINE_STAGES) {
        require!(
            cx,
            !own.has(cx, Decoration::Index) || stage == Conditions::FRAGMENT && !is_input,
            IndexOnFragmentOutput,
            id
        );
        if seldom!(own.has(cx, Decoration::PerVertexKHR)) {
            require!(cx, stage == Conditions::FRAGMENT, PerVertexInFragment, id);
            require!(cx, variable.data.is_array(), PerVertexIsArray, id);
        }
    }
    // Where one array level is per vertex, glslang gives a Component to what is a plain array for each vertex.
    if seldom!(own.has(cx, Decoration::Component)) && per_vertex_type(cx, entry.model, variable).unarrayed().is_array()
    {
        let may_nest = if is_input { Conditions::TESS_CONTROL | Conditions::GEOMETRY } else { Conditions::MESH_NV };
        require!(
            cx,
            stage.has(may_nest),
            *if is_input { &ComponentInputIsNotNested } else { &ComponentOutputIsNotNested },
            id
        );
    }
    let [inputs, outputs] = &mut occupied.low;
    let low = if is_input && !own.has(cx, Decoration::Patch) { inputs } else { outputs };
    runs(cx, entry.model, variable, |run| {
        let mask = if run.end() < 64 { ((1u64 << run.count) - 1) << run.first } else { u64::MAX };
        occupied.is_shared |= *low & mask != 0;
        occupied.runs += 1;
        *low |= mask;
    })
}

impl Occupied {
    /// Counts a tile image, which has no place in the masks.
    pub fn share(&mut self) -> Check {
        (self.runs, self.is_shared) = (self.runs + 1, true);
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn finish(&self, cx: &Context, entry: &EntryPoint) -> Check {
        if seldom!(self.is_shared) { compare(cx, entry, self.runs) } else { Ok(()) }
    }
}

#[inline(never)]
fn compare(cx: &Context, entry: &EntryPoint, count: u32) -> Check {
    cx.needs(Feature::Graphics)?;
    let stage = Conditions::of(entry.model);
    cx.spend((count as usize).saturating_mul(16))?;
    cx.spend_on_scratch(count, count, size_of::<Run>())?;
    cx.arena.temp(|temp| {
        let mut all = temp.stack(count)?;
        for variable in interfaces::variables(cx, entry) {
            match variable.storage {
                StorageClass::Input if stage.has(Conditions::PIPELINE_STAGES) => {}
                StorageClass::Output if stage.has(Conditions::PIPELINE_STAGES | Conditions::MESH) => {}
                StorageClass::TileImageEXT if stage.has(Conditions::PIPELINE_STAGES) => {
                    let first = variable.decorations.value(cx, Decoration::Location).unwrap_or_default();
                    all.push(Run {
                        id: variable.id,
                        first,
                        count: 1,
                        space: u64::MAX - 1,
                        components: 0xff,
                        seen_every: 1,
                        interpolation: 0,
                    });
                    continue;
                }
                _ => continue,
            }
            runs(cx, entry.model, variable, |run| all.push(run))?;
        }
        let all = all.into_items();
        sort_by(all, |a, b| (a.space, a.first) < (b.space, b.first));

        // For each component of the even and of the odd locations, the run that holds it furthest.
        let mut holders: [Option<&Run>; 8] = [None; 8];
        for run in all.iter().filter(|run| run.count > 0) {
            let start = u64::from(run.first);
            for (slot, holder) in (0u8..).zip(&mut holders) {
                let other = holder.filter(|other| other.space == run.space && other.end() > start);
                other.map_or(Ok(()), |other| meet(cx, stage, run, other))?;
                let takes_slot = run.components_at((slot / 4).into()) >> (slot % 4) & 1 != 0;
                if takes_slot && other.is_none_or(|other| other.end() < run.end()) {
                    *holder = Some(run);
                }
            }
        }
        Ok(())
    })
}

/// Judges two runs that have the first location of `run` in common.
fn meet(cx: &Context, stage: Conditions, run: &Run, other: &Run) -> Check {
    let storage = cx.variable(run.id).map(|variable| variable.storage);
    let is_input = storage == Some(StorageClass::Input);
    require!(cx, storage != Some(StorageClass::TileImageEXT), TileImagesDoNotOverlap, run.id, other.id);
    let (start, end) = (u64::from(run.first), run.end().min(other.end()));
    let clash = |location| run.components_at(location) & other.components_at(location);
    let Some(first) = (start..end).take(2).find(|&location| clash(location) != 0) else {
        let differs =
            is_input && stage == Conditions::FRAGMENT && run.id != other.id && run.interpolation != other.interpolation;
        require!(cx, !differs, SharedLocationInterpolatesAlike, run.id, other.id, run.first);
        let is_integer = |run: &Run| cx.variable(run.id).map(|variable| variable.data.holds.has(Holds::INT));
        let is_mixed = !is_input && stage == Conditions::FRAGMENT && is_integer(run) != is_integer(other);
        require!(cx, !is_mixed, SharedLocationHasOneType, run.id, other.id, run.first);
        return Ok(());
    };
    let mut within_sight = start..end.min(REFERENCE_LOCATIONS);
    cx.spend(within_sight.end.saturating_sub(start) as usize)?;
    let seen =
        within_sight.find(|&location| clash(location) != 0 && run.is_seen_at(location) && other.is_seen_at(location));
    let rule = match (seen, is_input) {
        (Some(_), true) => &InputsDoNotOverlap,
        (Some(_), false) => &OutputsDoNotOverlap,
        (None, true) => &InputsNeverOverlap,
        (None, false) => &OutputsNeverOverlap,
    };
    let location = seen.unwrap_or(first);
    cx.broken(rule, [run.id, other.id, clash(location).trailing_zeros(), location as u32])
}

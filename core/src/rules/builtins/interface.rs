//! The built-ins that one entry point lists, taken together.

use super::{Site, each_site, table};
use crate::rules::entry::call_graph::Reach;
use crate::rules::header::Compiler;
use crate::rules::memory::roots::{self, Through};
use crate::rules::prelude::*;
use crate::tables::kinds;
use crate::tables::{Decorations, EntryPoint, Variable};
use core::mem::replace;

rules! {
    BuiltInInputOnce ["VUID-StandaloneSpirv-OpEntryPoint-09658"]: "{id} is a second {BuiltIn} input";
    BuiltInOutputOnce ["VUID-StandaloneSpirv-OpEntryPoint-09659"]: "{id} is a second {BuiltIn} output";
    ArrayedBuiltInOnce ["VUID-StandaloneSpirv-OpEntryPoint-09659"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} has {BuiltIn}, as does another variable of its storage class";
    CullPrimitiveOnce ["VUID-CullPrimitiveEXT-CullPrimitiveEXT-10591"]: "{id} is a second CullPrimitiveEXT output";
    BuiltInHasNoLocation ["VUID-StandaloneSpirv-Location-04915"]: "{id} is a built-in, so it cannot have a Location or a Component";
    BuiltInStructIsBlock ["VUID-StandaloneSpirv-Location-04919"]: "the struct of built-ins in {id} must be a Block";
    OneBuiltInBlock: "{id} is a second block of built-ins in {StorageClass}";
    BuiltInMemberHasNoLocation ["VUID-StandaloneSpirv-Location-04915"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} holds built-ins, so neither it nor they can have a Location or a Component";
    OneArrayedBuiltInBlock stricter("SPIR-V 2.16.1"): "{id} is a second variable in {StorageClass} that holds a struct of built-ins";
    MeshArrayFitsPrimitives ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "{BuiltIn} on {id} needs an array of OutputPrimitivesEXT elements, which is {n}";
    MeshIndicesFitTopology ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "{BuiltIn} on {id} needs the {ExecutionMode} execution mode";
    RepackedBuiltInIsVolatile ["VUID-StandaloneSpirv-VulkanMemoryModel-04678"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} can change during a ray stage, so without the Vulkan memory model it must be Volatile";
    ViewportRelativeOnLayer ["VUID-StandaloneSpirv-ViewportRelativeNV-04672"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} has ViewportRelativeNV, which is only for Layer";
    ViewportMaskOrIndex ["VUID-StandaloneSpirv-ViewportMaskNV-04674"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "an entry point cannot use both ViewportMaskNV and ViewportIndex";
    ViewportRelativeHasViewport ["VUID-StandaloneSpirv-ViewportRelativeNV-04673"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "an entry point that uses ViewportRelativeNV must also use ViewportIndex or ViewportMaskNV";
    RepackedBuiltInIsLoadedVolatile ["VUID-StandaloneSpirv-VulkanMemoryModel-04679"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{id} can change during a ray stage, so under the Vulkan memory model its loads must be Volatile";
    ArrayedBuiltInsAreBlock stricter("Vulkan, Built-In Interface Block"): "the struct of built-ins in {id} must be a Block";
}

/// The stages that have rules for the built-ins that they use, and not just list.
pub(crate) const MINDFUL_STAGES: Conditions = Conditions::MESH_EXT.or(Conditions::RAY_STAGES);

/// Whether [`listed`] asks if a variable with this built-in is used, in any other stage.
#[inline(always)]
pub(super) fn minds_use(cx: &Context, built_in: BuiltIn, own: Decorations) -> bool {
    matches!(built_in, BuiltIn::ViewportMaskNV | BuiltIn::ViewportIndex) || own.has(cx, Decoration::ViewportRelativeNV)
}

const WORDS: usize = Kind::BuiltIn.slots().len().div_ceil(64);

/// The built-ins of one direction.
#[derive(Default)]
struct Seen {
    all: [u64; WORDS],
    /// Those outside arrays of blocks, which are all that spirv-val counts.
    plain: [u64; WORDS],
    has_block: bool,
    /// A mesh shader may have this one besides.
    has_primitive_block: bool,
    /// One that is in no array.
    has_plain_block: bool,
}

#[derive(Default)]
pub(crate) struct Tally {
    inputs: Seen,
    outputs: Seen,
    uses_viewport_mask: bool,
    uses_viewport_index: bool,
    /// Either of those, also as a member of a block.
    uses_viewport: bool,
    is_viewport_relative: bool,
}

/// Returns whether the built-in is new to the set.
#[inline(always)]
fn insert(set: &mut [u64; WORDS], slot: usize) -> bool {
    set.get_mut(slot / 64).is_some_and(|word| replace(word, *word | 1 << (slot % 64)) >> (slot % 64) & 1 == 0)
}

impl Tally {
    #[inline(always)]
    pub fn finish(&self, cx: &Context) -> Check {
        require!(cx, !(self.uses_viewport_mask & self.uses_viewport_index), ViewportMaskOrIndex);
        require!(cx, self.uses_viewport | !self.is_viewport_relative, ViewportRelativeHasViewport);
        Ok(())
    }
}

/// A listed variable that is or holds built-ins.
#[inline(never)]
pub(crate) fn listed(cx: &Context, entry: &EntryPoint, variable: &Variable, tally: &mut Tally) -> Check {
    let (id, own, data) = (variable.id, variable.decorations, variable.data);
    let is_input = variable.storage == StorageClass::Input;
    let seen = if is_input { &mut tally.inputs } else { &mut tally.outputs };
    let is_struct = data.op == Op::TypeStruct && data.holds.has(Holds::BUILT_IN);
    if cx.is_vulkan() && variable.is_input_or_output() {
        each_site(cx, (id, own, data), |site| {
            let slot = Kind::BuiltIn.slot(site.built_in.0).unwrap_or_default();
            let is_new = site.owner.is_some() && !is_struct || insert(&mut seen.plain, slot);
            require!(cx, is_new, *if is_input { &BuiltInInputOnce } else { &BuiltInOutputOnce }, id, site.built_in);
            if !insert(&mut seen.all, slot) {
                require!(cx, site.built_in != BuiltIn::CullPrimitiveEXT, CullPrimitiveOnce, id);
                require!(cx, false, ArrayedBuiltInOnce, id, site.built_in);
            }
            if !variable.is_used.get() {
                return Ok(());
            }
            tally.uses_viewport_mask |= site.owner.is_none() && site.built_in == BuiltIn::ViewportMaskNV;
            tally.uses_viewport_index |= site.owner.is_none() && site.built_in == BuiltIn::ViewportIndex;
            let is_relative = site.owner.is_none() && own.has(cx, Decoration::ViewportRelativeNV);
            require!(cx, !is_relative || site.built_in == BuiltIn::Layer, ViewportRelativeOnLayer, id);
            tally.is_viewport_relative |= is_relative;
            tally.uses_viewport |= matches!(site.built_in, BuiltIn::ViewportMaskNV | BuiltIn::ViewportIndex);
            match Conditions::of(entry.model) & variable.used_in.get() {
                Conditions::MESH_EXT => mesh_output(cx, entry, variable, site),
                stage if stage.has(Conditions::RAY_STAGES) => ray_input(cx, entry, variable, site),
                _ => Ok(()),
            }
        })?;
    }
    if is_struct || own.has(cx, Decoration::BuiltIn) {
        require!(cx, !(cx.is_vulkan() && own.may_have(kinds!(Location | Component))), BuiltInHasNoLocation, id);
    }
    if !data.holds.has(Holds::BUILT_IN) {
        return Ok(());
    }
    cx.needs(Feature::Graphics)?;
    require!(cx, !is_struct || data.decorations.has(cx, Decoration::Block), BuiltInStructIsBlock, id);
    if variable.is_input_or_output() {
        let block = cx.innermost(data);
        require!(cx, !cx.is_vulkan() || block.is_block(), ArrayedBuiltInsAreBlock, id);
        require!(cx, !(is_struct && replace(&mut seen.has_plain_block, true)), OneBuiltInBlock, id, variable.storage);
        let all = own.kinds() | cx.member_decorations(block.id).kinds();
        let has_block =
            if all.has(kinds!(PerPrimitiveEXT)) { &mut seen.has_primitive_block } else { &mut seen.has_block };
        require!(cx, !replace(has_block, true), OneArrayedBuiltInBlock, id, variable.storage);
        require!(cx, !(cx.is_vulkan() && all.has(kinds!(Location | Component))), BuiltInMemberHasNoLocation, id);
    }
    Ok(())
}

/// Before SPIR-V 1.4 a variable may be listed twice, but its built-ins then count twice.
#[cold]
pub(crate) fn listed_again(cx: &Context, &Variable { id, storage, data, decorations, .. }: &Variable) -> Check {
    let is_struct = data.op == Op::TypeStruct;
    let rule = if storage == StorageClass::Input { &BuiltInInputOnce } else { &BuiltInOutputOnce };
    each_site(cx, (id, decorations, data), |site| {
        require!(cx, site.owner.is_some() != is_struct || !cx.is_vulkan(), *rule, id, site.built_in);
        require!(cx, site.owner.is_none() || !is_struct, OneBuiltInBlock, id, storage);
        Ok(())
    })
}

#[cold]
fn mesh_output(cx: &Context, entry: &EntryPoint, variable: &Variable, site: Site) -> Check {
    cx.needs(Feature::Graphics)?;
    let (primitives, data) = (entry.function.output_primitives.get(), variable.data);
    let (mode, mode_vuid, size_vuid) = match site.built_in {
        BuiltIn::PrimitivePointIndicesEXT => (ExecutionMode::OutputPoints, 7042, 7046),
        BuiltIn::PrimitiveLineIndicesEXT => (ExecutionMode::OutputLinesEXT, 7048, 7052),
        BuiltIn::PrimitiveTriangleIndicesEXT => (ExecutionMode::OutputTrianglesEXT, 7054, 7058),
        other => {
            let Some([_, array_vuid, block_vuid, _]) = table::of(cx, other)?.and_then(|row| row.per_primitive) else {
                return Ok(());
            };
            let vuid = if site.ty.op == Op::TypeArray { array_vuid } else { block_vuid };
            require!(
                cx,
                cx.fixed_length(data) == Some(primitives),
                MeshArrayFitsPrimitives,
                other,
                variable.id,
                primitives,
                vuid
            );
            return Ok(());
        }
    };
    require!(
        cx,
        entry.function.has_mode(mode),
        MeshIndicesFitTopology,
        site.built_in,
        variable.id,
        mode,
        mode_vuid as u32
    );
    require!(
        cx,
        [0, primitives].contains(&site.ty.count),
        MeshArrayFitsPrimitives,
        site.built_in,
        variable.id,
        primitives,
        size_vuid as u32
    );
    Ok(())
}

/// Invocations may be repacked into other subgroups whenever a ray stage calls another.
#[cold]
fn ray_input(cx: &Context, entry: &EntryPoint, variable: &Variable, site: Site) -> Check {
    use BuiltIn as Is;
    cx.needs(Feature::RayTracing)?;
    let stage = Conditions::of(entry.model);
    let changes = match site.built_in {
        Is::SMIDNV | Is::WarpIDNV | Is::SubgroupSize | Is::SubgroupLocalInvocationId => stage != Conditions::ANY_HIT,
        Is::SubgroupEqMask | Is::SubgroupGeMask | Is::SubgroupGtMask | Is::SubgroupLeMask | Is::SubgroupLtMask => {
            stage != Conditions::ANY_HIT
        }
        _ => false,
    };
    // Slang makes none of them Volatile.
    if !changes || !cx.is_strict() || Compiler::of(cx) == Some(Compiler::Slang) {
        return Ok(());
    }
    if cx.has(Capability::VulkanMemoryModel) {
        // glslang loads the masks of GL_ARB_shader_ballot without Volatile.
        let is_excused = site.ty.is(Class::VECTOR) && Compiler::of(cx) == Some(Compiler::Glslang);
        return if is_excused { Ok(()) } else { loads_are_volatile(cx, entry, variable.id) };
    }
    require!(cx, site.is_decorated(cx, Decoration::Volatile), RepackedBuiltInIsVolatile, variable.id);
    Ok(())
}

fn loads_are_volatile(cx: &Context, entry: &EntryPoint, variable: Id) -> Check {
    let Some(root) = cx.function(entry.function.id) else { return Ok(()) };
    for function in Reach::of(cx, [(root, 1)].into_iter())?.functions() {
        for inst in cx.body_of(function) {
            cx.spend(1)?;
            let [pointer, mask] = inst.args();
            if inst.op == Op::Load
                && !MemoryAccess(mask).has(MemoryAccess::Volatile)
                && roots::root(cx, pointer, Through::Chains)? == variable
            {
                cx.at.set(inst.offset);
                cx.broken(&RepackedBuiltInIsLoadedVolatile, [variable])?;
            }
        }
    }
    cx.at.set(entry.offset);
    Ok(())
}

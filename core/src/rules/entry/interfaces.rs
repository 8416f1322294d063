//! The variables that an entry point lists, and those that it uses.

use super::call_graph::{Reach, forbids_recursion};
use super::{directions, feedback, interpolation, locations};
use crate::Rule;
use crate::rules::builtins;
use crate::rules::prelude::*;
use crate::tables::{Decorations, EntryPoint, Variable};
use core::cell::Cell;

rules! {
    InterfaceIsGlobalVariable: "{id} must be a module-scope variable";
    InterfaceIsInputOrOutput: "before SPIR-V 1.4, an entry point lists only Input and Output variables, and {id} is in {StorageClass}";
    InterfaceListedOnce: "{id} is listed twice";
    UsedGlobalIsListed: "entry point {id} uses {id}, so it must list it";
    OnePushConstantUsed ["VUID-StandaloneSpirv-OpEntryPoint-06674"]: "{id} is a second PushConstant variable that this entry point uses";
    OnePushConstantListed ["VUID-StandaloneSpirv-OpVariable-06673"]: "{id} is a second {StorageClass} variable in this interface";
    OneIncomingPayload ["VUID-StandaloneSpirv-IncomingRayPayloadKHR-04700"]: "{id} is a second {StorageClass} variable in this interface";
    OneHitAttribute ["VUID-StandaloneSpirv-HitAttributeKHR-04702"]: "{id} is a second {StorageClass} variable in this interface";
    OneIncomingCallableData ["VUID-StandaloneSpirv-IncomingCallableDataKHR-04706"]: "{id} is a second {StorageClass} variable in this interface";
    OneTaskPayload: "{id} is a second {StorageClass} variable in this interface";
    WorkgroupBlockEnabled: "Workgroup block {id} needs the WorkgroupMemoryExplicitLayoutKHR capability";
    UntypedWorkgroupIsBlock: "untyped Workgroup variable {id} must hold a Block struct";
    WorkgroupAllBlocks: "if one Workgroup variable of an entry point is a block, all must be";
    WorkgroupBlocksAliased: "an entry point's Workgroup blocks must all be Aliased if there are several";
    InterfaceHoldsNoAddress ["VUID-StandaloneSpirv-Input-09557"]: "{id} is an input or output, so it cannot contain a PhysicalStorageBuffer pointer";
    InterfaceHoldsNoBfloat ["VUID-StandaloneSpirv-OpTypeFloat-10370"]: "{id} is an input or output, so it cannot contain bfloat16";
    InterfaceHoldsNoMinifloat ["VUID-StandaloneSpirv-OpTypeFloat-10823"]: "{id} is an input or output, so it cannot contain floats of 8 bits or fewer";
    InputHasNoOffsets ["VUID-StandaloneSpirv-Offset-12509"]: "{id} is an input, so its members cannot have an Offset";
    OutputOffsetsAreCaptured ["VUID-StandaloneSpirv-Offset-04716"]: "the members of output {id} can have an Offset only with the TransformFeedback capability";
}

impl Variable<'_> {
    #[cfg_attr(feature = "fast", inline(always))]
    pub(crate) fn is_input_or_output(&self) -> bool {
        matches!(self.storage, StorageClass::Input | StorageClass::Output)
    }
}

/// What one entry point has listed so far.
#[derive(Default)]
struct Tally {
    /// One bit for each of the storage classes that it may list once.
    single: u8,
    workgroup: u32,
    workgroup_blocks: u32,
    workgroup_aliased: u32,
    built_ins: builtins::interface::Tally,
    locations: locations::Occupied,
}

/// Notes what an entry point lists. The variables are defined later.
#[inline(always)]
pub(super) fn declared(cx: &Context, entry: &EntryPoint) {
    if !cfg!(feature = "fast") {
        return;
    }
    let minds_built_ins = Conditions::of(entry.model).has(builtins::interface::MINDFUL_STAGES);
    if seldom!(minds_built_ins || !cx.functions.entry_points.is_empty()) {
        cx.variables.logs_every_use.set(true);
    } else {
        entry.interface.iter().for_each(|&id| cx.mark(id, Flags::LISTED));
    }
}

/// Whether some rule depends on which functions use a new global variable. Mostly there is one entry point, which lists
/// the variable or need not, and none does.
#[inline(always)]
pub(crate) fn minds_users(cx: &Context, variable: &Inst, storage: StorageClass) -> bool {
    !cfg!(feature = "fast")
        || variable.op != Op::Variable
        || seldom!(cx.variables.logs_every_use.get())
        || seldom!(storage == StorageClass::PushConstant)
        || seldom!(must_be_listed(cx, storage) & !cx.is(variable.result, Flags::LISTED))
}

#[inline(always)]
fn must_be_listed(cx: &Context, storage: StorageClass) -> bool {
    (cx.minor() >= 4) | matches!(storage, StorageClass::Input | StorageClass::Output)
}

/// Whether there are so many entry points that [`check_all`] makes shortcuts in the call graph.
#[inline(always)]
pub(crate) fn has_shortcuts(cx: &Context) -> bool {
    cx.functions.entry_points.len() > 64
}

#[cfg_attr(feature = "fast", inline(always))]
#[cfg_attr(not(feature = "fast"), inline(never))]
pub(crate) fn check_all<'a>(cx: &Context<'a>) -> Check {
    if seldom!(cx.has(Capability::PhysicalStorageBufferAddresses)) && cx.is_vulkan() {
        for variable in cx.variables.globals.iter().filter(|variable| variable.is_input_or_output()) {
            cx.at.set(variable.offset);
            require!(cx, !variable.data.reaches.has(Holds::BUFFER_ADDRESS), InterfaceHoldsNoAddress, variable.id);
        }
    }
    match cx.functions.entry_points.cells() {
        // This copy has no loops over entry points.
        [only] if cfg!(feature = "fast") => check_batch(cx, core::slice::from_ref(only), false),
        _ => check_batches(cx),
    }
}

#[cfg_attr(feature = "fast", inline(never))]
fn check_batches<'a>(cx: &Context<'a>) -> Check {
    let has_batches = has_shortcuts(cx);
    if seldom!(has_batches) {
        let whole = Reach::of(cx, cx.functions.entry_points.iter().map(|entry| (entry.function, 0)))?;
        whole.check_recursion(cx)?;
        whole.make_shortcuts(cx);
    }
    cx.functions.entry_points.cells().chunks(64).try_for_each(|batch| check_batch(cx, batch, has_batches))
}

/// Each of up to 64 entry points has a bit in the rows of the functions and the variables.
#[inline(always)]
fn check_batch<'a>(cx: &Context<'a>, batch: &[Cell<EntryPoint<'a>>], has_batches: bool) -> Check {
    for (entry, bit) in with_bits(batch) {
        list(cx, &entry, bit)?;
    }
    let minds_recursion = forbids_recursion(cx) & !cx.functions.calls.is_empty();
    if seldom!(minds_recursion | !cx.variables.uses.is_empty()) {
        check_uses(cx, batch, has_batches)?;
    }
    for entry in batch.iter().map(|entry| entry.get()).filter(|entry| !entry.interface.is_empty()) {
        check(cx, &entry)?;
    }
    Ok(())
}

#[inline(always)]
fn with_bits<'a>(batch: &[Cell<EntryPoint<'a>>]) -> impl Iterator<Item = (EntryPoint<'a>, u64)> {
    batch.iter().enumerate().map(|(place, entry)| (entry.get(), 1 << (place % 64)))
}

/// Follows the calls from these entry points to the watched globals.
#[cfg_attr(feature = "fast", inline(never))]
fn check_uses<'a>(cx: &Context<'a>, batch: &[Cell<EntryPoint<'a>>], has_batches: bool) -> Check {
    let reach = Reach::with_shortcuts(cx, with_bits(batch).map(|(entry, bit)| (entry.function, bit)), has_batches)?;
    reach.check_recursion(cx)?;
    let of_stage = |stages| {
        with_bits(batch)
            .fold(0, |all, (entry, bit)| if Conditions::of(entry.model).has(stages) { all | bit } else { all })
    };
    let (meshes, rays, mut have_push_constant) = (of_stage(Conditions::MESH_EXT), of_stage(Conditions::RAY_STAGES), 0);
    for function in reach.functions() {
        let (users, (start, end)) = (function.reached_by.get(), function.globals.get());
        cx.spend((end - start) as usize)?;
        for variable in cx.variables.uses.range(start, end).filter_map(|id| cx.variable(id)) {
            let unlisted = if must_be_listed(cx, variable.storage) { users & !variable.listed_by.get() } else { 0 };
            let mut repeated = 0;
            if seldom!(variable.storage == StorageClass::PushConstant)
                && cx.is_vulkan()
                && !cx.has(Capability::PushConstantBanksNV)
            {
                let visit = cx.functions.visits.get();
                let earlier = if variable.visit.replace(visit) == visit { variable.used_by.get() } else { 0 };
                variable.used_by.set(earlier | users);
                repeated = users & !earlier & have_push_constant;
                have_push_constant |= users;
            }
            if let Some((entry, _)) = seldom!(unlisted | repeated != 0)
                .then(|| with_bits(batch).find(|(_, bit)| bit & (unlisted | repeated) != 0))
                .flatten()
            {
                cx.at.set(entry.offset);
                require!(cx, repeated == 0, OnePushConstantUsed, variable.id);
                fail!(cx, UsedGlobalIsListed, entry.function.id, variable.id);
            }
            variable.is_used.set(true);
            let stages =
                Conditions::MESH_EXT.when(users & meshes != 0) | Conditions::RAY_STAGES.when(users & rays != 0);
            variable.used_in.update(|earlier| earlier | stages);
        }
    }
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
fn list(cx: &Context, entry: &EntryPoint, bit: u64) -> Check {
    cx.at.set(entry.offset);
    for &id in entry.interface {
        let Some(variable) = cx.variable(id) else { fail!(cx, InterfaceIsGlobalVariable, id) };
        let is_repeated = variable.listed_by.replace(variable.listed_by.get() | bit) & bit != 0;
        if seldom!(is_repeated) {
            require!(cx, cx.minor() < 4, InterfaceListedOnce, id);
            builtins::interface::listed_again(cx, variable)?;
        }
        require!(cx, must_be_listed(cx, variable.storage), InterfaceIsInputOrOutput, id, variable.storage);
    }
    Ok(())
}

/// The entry point's variables, once each.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn variables<'r, 'a, 'e>(
    cx: &'r Context<'a>,
    entry: &EntryPoint<'e>,
) -> impl Iterator<Item = &'a Variable<'a>> + use<'r, 'a, 'e> {
    cx.variables.walks.update(|walks| walks + 1);
    let walk = cx.variables.walks.get();
    entry.interface.iter().filter_map(|&id| cx.variable(id)).filter(move |variable| variable.walk.replace(walk) != walk)
}

#[inline(never)]
fn check(cx: &Context, entry: &EntryPoint) -> Check {
    cx.at.set(entry.offset);
    let mut tally = Tally::default();
    for variable in variables(cx, entry) {
        variable.listed_by.set(0);
        let (id, data) = (variable.id, variable.data);
        if variable.decorations.has(cx, Decoration::BuiltIn) || data.holds.has(Holds::BUILT_IN) {
            builtins::interface::listed(cx, entry, variable, &mut tally.built_ins)?;
        }
        if !variable.is_input_or_output() {
            other_storage(cx, variable, &mut tally)?;
            continue;
        }
        if seldom!(data.holds.has(Holds::LAID_OUT)) {
            offsets(cx, variable)?;
        }
        interpolation::check(cx, entry, variable)?;
        if cx.is_vulkan() {
            locations::listed(cx, entry, variable, &mut tally.locations)?;
            require!(cx, !data.reaches.has(Holds::BFLOAT16), InterfaceHoldsNoBfloat, id);
            require!(cx, !data.reaches.has(Holds::FP8 | Holds::MICROSCALING), InterfaceHoldsNoMinifloat, id);
        }
    }
    if seldom!(tally.workgroup_blocks > 0 && !cx.has(Capability::UntypedPointersKHR)) {
        require!(cx, tally.workgroup_blocks == tally.workgroup, WorkgroupAllBlocks);
        require!(
            cx,
            tally.workgroup_blocks == 1 || tally.workgroup_blocks == tally.workgroup_aliased,
            WorkgroupBlocksAliased
        );
    }
    tally.built_ins.finish(cx)?;
    tally.locations.finish(cx, entry)?;
    if !seldom!(directions::are_enabled(cx)) {
        return Ok(());
    }
    directions::check(cx, entry)?;
    if cx.has(Capability::TransformFeedback) && cx.is_vulkan() { feedback::check(cx, entry) } else { Ok(()) }
}

#[cfg_attr(feature = "fast", inline(always))]
fn other_storage(cx: &Context, variable: &Variable, tally: &mut Tally) -> Check {
    let (id, storage) = (variable.id, variable.storage);
    let (bit, rule): (u8, &'static Rule) = match storage {
        StorageClass::Workgroup => return workgroup(cx, variable, tally),
        StorageClass::TaskPayloadWorkgroupEXT => (1, &OneTaskPayload),
        _ if !cx.is_vulkan() => return Ok(()),
        StorageClass::TileImageEXT => return tally.locations.share(),
        StorageClass::PushConstant if !cx.has(Capability::PushConstantBanksNV) => (2, &OnePushConstantListed),
        _ if !Feature::RayTracing.is_on() => return Ok(()),
        StorageClass::IncomingRayPayloadKHR => (4, &OneIncomingPayload),
        StorageClass::HitAttributeKHR => (8, &OneHitAttribute),
        StorageClass::IncomingCallableDataKHR => (16, &OneIncomingCallableData),
        _ => return Ok(()),
    };
    require!(cx, tally.single & bit == 0, *rule, id, storage);
    tally.single |= bit;
    Ok(())
}

#[cold]
fn offsets(cx: &Context, &Variable { id, storage, data, .. }: &Variable) -> Check {
    cx.needs(Feature::Graphics)?;
    let has_offset = |decorations: Decorations| decorations.has(cx, Decoration::Offset);
    let has_offsets =
        data.op == Op::TypeStruct && (has_offset(data.decorations) || has_offset(cx.member_decorations(data.id)));
    // NV task shaders hand mesh shaders a block that is laid out.
    if has_offsets && !cx.has(Capability::MeshShadingNV) {
        require!(cx, storage == StorageClass::Output, InputHasNoOffsets, id);
        require!(cx, cx.has(Capability::TransformFeedback), OutputOffsetsAreCaptured, id);
    }
    Ok(())
}

fn workgroup(cx: &Context, variable: &Variable, tally: &mut Tally) -> Check {
    let is_struct = variable.data.op == Op::TypeStruct;
    let is_block = variable.data.is_block() || cx.is(variable.data.id, Flags::WRAPS_BLOCK);
    require!(
        cx,
        variable.data.is_block() || cx.op_of(variable.id) == Op::Variable || !cx.is_shader(),
        UntypedWorkgroupIsBlock,
        variable.id
    );
    require!(cx, !is_block || cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR), WorkgroupBlockEnabled, variable.id);
    tally.workgroup += 1;
    tally.workgroup_blocks += u32::from(is_block);
    tally.workgroup_aliased += u32::from(is_struct && variable.decorations.has(cx, Decoration::Aliased));
    Ok(())
}

//! Which stages may use each storage class, and the globals that each function uses.

use crate::Rule;
use crate::rules::builtins;
use crate::rules::decorations::targets;
use crate::rules::prelude::*;

rules! {
    OutputStage ["VUID-StandaloneSpirv-None-04644"]: "{id} is in {StorageClass}, which is only for the {models} execution model";
    WorkgroupStage ["VUID-StandaloneSpirv-None-04645"]: "{id} is in {StorageClass}, which is only for the {models} execution model";
    TileImageStage ["VUID-StandaloneSpirv-None-08720"]: "{id} is in {StorageClass}, which is only for the {models} execution model";
    RayPayloadStage ["VUID-StandaloneSpirv-RayPayloadKHR-04698"]: "{id} is in {StorageClass}, which is only for the {models} execution model";
    IncomingPayloadStage ["VUID-StandaloneSpirv-IncomingRayPayloadKHR-04699"]:
        "{id} is in {StorageClass}, which is only for the {models} execution model";
    HitAttributeStage ["VUID-StandaloneSpirv-HitAttributeKHR-04701"]: "{id} is in {StorageClass}, which is only for the {models} execution model";
    CallableDataStage ["VUID-StandaloneSpirv-CallableDataKHR-04704"]: "{id} is in {StorageClass}, which is only for the {models} execution model";
    IncomingCallableDataStage ["VUID-StandaloneSpirv-IncomingCallableDataKHR-04705"]:
        "{id} is in {StorageClass}, which is only for the {models} execution model";
    ShaderRecordStage ["VUID-StandaloneSpirv-ShaderRecordBufferKHR-07119"]:
        "{id} is in {StorageClass}, which is only for the {models} execution model";
    StorageClassStage: "{id} is in {StorageClass}, which is only for the {models} execution model";
    AttachmentIsForFragments stricter("SPIR-V 3.2.19, InputAttachmentIndex"): "only a fragment shader can use input attachment {id}";
}

/// The models that may use a storage class, unless all may.
#[cfg_attr(feature = "fast", inline(always))]
fn storage_limit(cx: &Context, storage: StorageClass) -> Option<(Conditions, &'static Rule)> {
    use {Conditions as In, StorageClass as Class};
    Some(match storage {
        Class::Output if cx.is_vulkan() => ((In::COMPUTE | In::RAY_STAGES).other_models(), &OutputStage),
        Class::Workgroup if cx.is_vulkan() => (In::COMPUTE_LIKE, &WorkgroupStage),
        _ if storage.is_core() => return None,
        Class::TileImageEXT if cx.is_vulkan() => (In::FRAGMENT, &TileImageStage),
        Class::TaskPayloadWorkgroupEXT => (In::TASK_EXT | In::MESH_EXT, &StorageClassStage),
        _ if !Feature::RayTracing.is_on() => return None,
        Class::RayPayloadKHR => (In::RAY_TRACERS, &RayPayloadStage),
        Class::IncomingRayPayloadKHR => (In::ANY_HIT | In::CLOSEST_HIT | In::MISS, &IncomingPayloadStage),
        Class::HitAttributeKHR => (In::RAY_HITS, &HitAttributeStage),
        Class::CallableDataKHR => (In::RAY_TRACERS | In::CALLABLE, &CallableDataStage),
        Class::IncomingCallableDataKHR => (In::CALLABLE, &IncomingCallableDataStage),
        Class::ShaderRecordBufferKHR => (In::RAY_STAGES, &ShaderRecordStage),
        Class::HitObjectAttributeNV | Class::HitObjectAttributeEXT => (In::RAY_TRACERS, &StorageClassStage),
        _ => return None,
    })
}

/// Whether some entry point may not use the storage class.
#[cfg_attr(feature = "fast", inline(always))]
fn is_barred(cx: &Context, storage: StorageClass) -> bool {
    storage_limit(cx, storage).is_some_and(|(models, _)| cx.any_entry_point(models.other_models()))
}

/// After each entry point.
#[inline(always)]
pub(super) fn narrow_plain_storage(cx: &Context) {
    if cfg!(feature = "fast") {
        let classes = 0..StorageClass::StorageBuffer.0 + 1;
        let barred = classes.fold(0, |mask, class| mask | u32::from(is_barred(cx, StorageClass(class))) << class);
        cx.module.plain_storage.update(|plain| plain & !barred);
    }
}

/// Watches a new pointer type if some entry point could not use it.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn pointer_type(cx: &Context, ty: &Type) {
    if is_barred(cx, ty.storage) {
        bind(cx, ty.id);
    }
}

/// A function mentions a pointer type, a variable or a constant that not every entry point may use.
#[cold]
pub(crate) fn mentioned(cx: &Context, id: Id) -> Check {
    let ty = cx.arena.get(cx.def(id).ty);
    builtins::mentioned(cx, id)?;
    if Feature::Images.is_on() && cx.op_of(id) == Op::Variable && cx.is_decorated(id, Decoration::InputAttachmentIndex)
    {
        cx.only_in(Conditions::FRAGMENT, &AttachmentIsForFragments, [id])?;
    }
    targets::fast_math(cx, id, cx.decorations(id))?;
    storage_limit(cx, ty.storage)
        .map_or(Ok(()), |(models, rule)| cx.only_in(models, rule, [id, ty.storage.0, models.0]))
}

/// A use of a module-scope variable, or of a global that is made from one.
///
/// Only the first use in each function gets here, as the function's end watches the id again.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn global_used(cx: &Context, user: &Inst, id: Id) -> Check {
    if !cx.is_in(Place::FUNCTION) {
        return carry(cx, user.result, id);
    }
    let logged = log(cx, id)?;
    if cx.variables.carried.is_empty() { Ok(()) } else { log_carried(cx, logged) }
}

#[cfg_attr(feature = "fast", inline(always))]
fn log(cx: &Context, id: Id) -> Check<u32> {
    // A variable is bound by whatever binds its pointer type.
    let is_bound = cx.is(id, Flags::STAGE_BOUND)
        || cx.variables.any_stage_bound.get() && cx.is(cx.type_of(id).id, Flags::STAGE_BOUND);
    if is_bound {
        mentioned(cx, id)?;
    }
    let index = cx.push(&cx.variables.uses, id)?;
    cx.unmark(id, Flags::WATCHED);
    Ok(index)
}

/// A module-scope result that is made from a global carries it into each function that uses the result.
#[cold]
fn carry(cx: &Context, user: Id, id: Id) -> Check {
    if user != 0 && cx.record(user).is_some() {
        cx.mark(user, Flags::WATCHED | Flags::CARRIER);
        let index = cx.push(&cx.variables.carried, (user, id))?;
        cx.variables.first_carried.entry(&cx.arena, user.into(), index)?;
    }
    Ok(())
}

/// Logs what the globals from `next` on carry, and so on. The log is its own worklist.
#[inline(never)]
fn log_carried(cx: &Context, mut next: u32) -> Check {
    let variables = &cx.variables;
    while let Some(user) = variables.uses.get(next) {
        next += 1;
        let Some(first) = cx.is(user, Flags::CARRIER).then(|| variables.first_carried.get(user.into())).flatten()
        else {
            continue;
        };
        for (_, id) in
            variables.carried.range(first.get(), variables.carried.len()).take_while(|&(owner, _)| owner == user)
        {
            cx.spend(4)?;
            if cx.is(id, Flags::WATCHED) {
                // Each function may log these again.
                cx.spend_on_scratch(variables.uses.len(), 1, 16)?;
                log(cx, id)?;
            }
        }
    }
    Ok(())
}

/// Has each mention of the id in a function go through [`mentioned`].
#[cold]
pub(crate) fn bind(cx: &Context, id: Id) {
    cx.mark(id, Flags::WATCHED | Flags::STAGE_BOUND);
    cx.variables.any_stage_bound.set(true);
    cx.variables.logs_every_use.set(true);
}

//! Execution and memory scopes (section 3.2.26), and what each client API allows of them.

use super::header::Compiler;
use super::prelude::*;
use crate::{Api, Env};

rules! {
    ScopeOrSemanticsIsInt32: "{id} is a scope or memory semantics, so it must be a 32-bit integer scalar";
    ScopeOrSemanticsIsFixed: "in a shader, {id} must be a constant that specialization cannot change, as it is a scope or memory semantics";
    ScopeKnown: "{id} has the value {n}, which is no scope";
    NonUniformScope: "the scope of {Op} cannot be {Scope}";
    GroupScope stricter("SPIR-V 3.3.21"): "{id} must be a 32-bit integer that gives a scope, which in Vulkan and OpenCL is Workgroup or Subgroup";
    MemoryScopeEnabled: "memory scope {Scope} needs the {Capability} capability";

    ExecutionScopeInVulkan ["VUID-StandaloneSpirv-None-04636"]: "an execution scope must be Workgroup or Subgroup, not {Scope}";
    SplitBarrierScope ["VUID-StandaloneSpirv-OpControlBarrierArriveEXT-13553"]:
        "a split barrier's execution scope must be Workgroup or Subgroup, not {Scope}";
    NonUniformScopeInVulkan ["VUID-StandaloneSpirv-None-04642"]: "a non-uniform operation's scope must be Subgroup, not {Scope}";
    BarrierScopeFitsStage ["VUID-StandaloneSpirv-OpControlBarrier-04682"]:
        "in this stage, a control barrier's execution scope must be Subgroup, not {Scope}";
    WorkgroupExecutionFitsStage ["VUID-StandaloneSpirv-None-04637"]: "execution scope Workgroup is only for {models}";
    MemoryScopeInVulkan ["VUID-StandaloneSpirv-None-04638"]: "Vulkan does not have memory scope {Scope}";
    SubgroupMemoryEnabled ["VUID-StandaloneSpirv-SubgroupVoteKHR-07951"]:
        "memory scope Subgroup needs the SubgroupVoteKHR or SubgroupBallotKHR capability";
    SubgroupMemoryEnabledSinceVulkan1_1 ["VUID-StandaloneSpirv-SubgroupVoteKHR-07951"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "memory scope Subgroup needs the GroupNonUniform, SubgroupVoteKHR or SubgroupBallotKHR capability";
    ShaderCallMemoryFitsStage ["VUID-StandaloneSpirv-None-04640"]: "memory scope ShaderCallKHR is only for {models}";
    WorkgroupMemoryFitsStage ["VUID-StandaloneSpirv-None-07321"]: "memory scope Workgroup is only for {models}";
    WorkgroupMemoryInTessellation ["VUID-StandaloneSpirv-ExecutionModel-07320"]:
        "under the GLSL450 memory model, a tessellation control shader cannot use memory scope Workgroup";

    ExecutionScopeInWebGpu: "in WebGPU, an execution scope must be Workgroup, not {Scope}";
    MemoryScopeInWebGpu: "in WebGPU, the memory scope of {Op} cannot be {Scope}";
    WorkgroupScopeInWebGpu: "in WebGPU, Workgroup scope is only for GLCompute";
}

const WITH_WORKGROUPS: Conditions = Conditions::COMPUTE_LIKE.or(Conditions::TESS_CONTROL);
const WITH_SUBGROUP_BARRIERS_ONLY: Conditions = Conditions::VERTEX
    .or(Conditions::TESS_EVALUATION)
    .or(Conditions::GEOMETRY)
    .or(Conditions::FRAGMENT)
    .or(Conditions::RAY_STAGES.without(Conditions::CALLABLE));

/// The word that a scope or semantics operand stands for, or `None` if it is not known yet.
pub(crate) fn word(cx: &Context, id: Id) -> Check<Option<u32>> {
    let value = cx.integer32(id);
    if value.is_none() || cx.fixed_integer(id).is_none() {
        require!(cx, cx.type_of(id).is(Class::INT32), ScopeOrSemanticsIsInt32, id);
        let may_specialize = cx.has(Capability::CooperativeMatrixNV) && cx.is_constant(id);
        require!(cx, !cx.is_shader() || may_specialize, ScopeOrSemanticsIsFixed, id);
    }
    Ok(value)
}

/// Checks what holds for every scope, and returns it if it is known.
pub(crate) fn any(cx: &Context, id: Id) -> Check<Option<Scope>> {
    let Some(value) = word(cx, id)? else { return Ok(None) };
    require!(cx, Kind::Scope.entry(value).is_some(), ScopeKnown, id, value);
    Ok(Some(Scope(value)))
}

pub(crate) fn execution(cx: &Context, inst: &Inst, id: Id) -> Check {
    let Some(scope) = any(cx, id)? else { return Ok(()) };
    let (op, is_group) = (inst.op, matches!(scope, Scope::Workgroup | Scope::Subgroup));
    let is_rotation = op == Op::GroupNonUniformRotateKHR;
    let is_non_uniform = is_rotation || (Op::GroupNonUniformElect.0..=Op::GroupNonUniformQuadSwap.0).contains(&op.0);
    if cx.is_vulkan() && scope != Scope::Subgroup {
        require!(cx, !is_non_uniform || cx.env() == Env::Vulkan1_0, NonUniformScopeInVulkan, scope);
        require!(
            cx,
            is_group || !among!(op, ControlBarrierArriveEXT | ControlBarrierWaitEXT),
            SplitBarrierScope,
            scope
        );
        require!(cx, is_group, ExecutionScopeInVulkan, scope);
        cx.forbid(WITH_SUBGROUP_BARRIERS_ONLY.when(op == Op::ControlBarrier), &BarrierScopeFitsStage, [scope.0])?;
        cx.only_in(WITH_WORKGROUPS, &WorkgroupExecutionFitsStage, [WITH_WORKGROUPS.0])?;
    } else if cx.api() == Api::WebGpu {
        require!(cx, scope == Scope::Workgroup, ExecutionScopeInWebGpu, scope);
        cx.only_in(Conditions::COMPUTE, &WorkgroupScopeInWebGpu, [])?;
    }
    require!(cx, !is_non_uniform || scope == Scope::Subgroup || is_rotation && is_group, NonUniformScope, op, scope);
    Ok(())
}

/// The execution scope of a uniform group instruction, which spirv-val does not look at.
pub(crate) fn group(cx: &Context, inst: &Inst, id: Id) -> Check {
    cx.needs(Feature::Subgroups)?;
    if cx.api() == Api::WebGpu {
        return execution(cx, inst, id);
    }
    let scope = cx.integer32(id).map(Scope);
    let is_allowed = match scope {
        Some(Scope::Workgroup | Scope::Subgroup) => true,
        // Only the client APIs narrow the choice.
        Some(scope) => !cx.is_vulkan() && !cx.is_opencl() && Kind::Scope.entry(scope.0).is_some(),
        None => cx.type_of(id).is(Class::INT32),
    };
    require!(cx, is_allowed, GroupScope, id);
    Ok(())
}

pub(crate) fn memory(cx: &Context, inst: &Inst, id: Id) -> Check {
    let Some(scope) = any(cx, id)? else { return Ok(()) };
    let has_model = cx.has(Capability::VulkanMemoryModel);
    if scope == Scope::QueueFamily {
        require!(cx, has_model, MemoryScopeEnabled, scope, Capability::VulkanMemoryModel);
        return Ok(());
    }
    let device_scope = Capability::VulkanMemoryModelDeviceScope;
    require!(cx, scope != Scope::Device || !has_model || cx.has(device_scope), MemoryScopeEnabled, scope, device_scope);
    match cx.api() {
        Api::Vulkan => memory_in_vulkan(cx, inst, scope),
        Api::WebGpu => memory_in_webgpu(cx, inst.op, scope),
        _ => Ok(()),
    }
}

fn memory_in_vulkan(cx: &Context, inst: &Inst, scope: Scope) -> Check {
    match scope {
        Scope::Device | Scope::Invocation => {}
        Scope::Subgroup if cx.has_any(&[Capability::SubgroupVoteKHR, Capability::SubgroupBallotKHR]) => {}
        Scope::Subgroup => {
            require!(cx, cx.env() != Env::Vulkan1_0, SubgroupMemoryEnabled);
            // Compilers synchronize a subgroup without declaring any of the capabilities, and glslang fences one so.
            let [execution] = inst.args();
            let is_subgroup_barrier = inst.op == Op::ControlBarrier && cx.integer32(execution) == Some(scope.0);
            let is_glsl_fence = inst.op == Op::MemoryBarrier && Compiler::of(cx) == Some(Compiler::Glslang);
            require!(
                cx,
                is_subgroup_barrier || is_glsl_fence || cx.has(Capability::GroupNonUniform),
                SubgroupMemoryEnabledSinceVulkan1_1
            );
        }
        Scope::Workgroup => {
            cx.only_in(WITH_WORKGROUPS, &WorkgroupMemoryFitsStage, [WITH_WORKGROUPS.0])?;
            let stage = Conditions::TESS_CONTROL.when(cx.memory_model_is(MemoryModel::GLSL450));
            cx.forbid(stage, &WorkgroupMemoryInTessellation, [])?;
        }
        Scope::ShaderCallKHR => {
            cx.only_in(Conditions::RAY_STAGES, &ShaderCallMemoryFitsStage, [Conditions::RAY_STAGES.0])?;
        }
        _ => fail!(cx, MemoryScopeInVulkan, scope),
    }
    Ok(())
}

/// For every scope but QueueFamily, which is the only one that atomics may have.
fn memory_in_webgpu(cx: &Context, op: Op, scope: Scope) -> Check {
    let is_barrier = among!(op, ControlBarrier | MemoryBarrier | MemoryNamedBarrier)
        || among!(op, ControlBarrierArriveEXT | ControlBarrierWaitEXT);
    let is_allowed = !is_atomic(op) && (scope == Scope::Workgroup || scope == Scope::Invocation && !is_barrier);
    require!(cx, is_allowed, MemoryScopeInWebGpu, op, scope);
    if scope == Scope::Workgroup { cx.only_in(Conditions::COMPUTE, &WorkgroupScopeInWebGpu, []) } else { Ok(()) }
}

pub(crate) fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad.0..=Op::AtomicXor.0).contains(&op.0)
        || among!(op, AtomicFlagTestAndSet | AtomicFlagClear | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT)
}

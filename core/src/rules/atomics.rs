//! Atomic and barrier instructions (sections 3.3.18 and 3.3.20).

use super::memory::access;
use super::prelude::*;
use super::signature::{self, signatures};
use super::{scopes, semantics};
use crate::Env;

rules! {
    AtomicStorage: "{id} points into {StorageClass}, where this module cannot have atomics";
    AtomicStorageInVulkan ["VUID-StandaloneSpirv-None-04686"]: "{id} points into {StorageClass}, where Vulkan has no atomics";
    AtomicPointee: "{id} must point to the type of the atomic's value, {id}";
    AtomicFlagPointee: "{id} must point to a 32-bit integer";
    AtomicTypeEnabled: "{Op} on type {id} needs the {Capability} capability";
    KernelAtomicTypeEnabled stricter("SPV_EXT_shader_atomic_float_add and _min_max"):
        "{Op} on type {id} needs the {Capability} capability";
    SplitBarrierFitsStage ["VUID-StandaloneSpirv-SplitBarrierEXT-13552"]: "{Op} is only for GLCompute and Kernel";
    AtomicUniformIsBuffer stricter("SPIR-V 2.16.1"): "{id} points into a Uniform block, and an atomic needs a BufferBlock there";
    KernelAtomicIsWide stricter("OpenCL SPIR-V Environment, Validation Rules"): "OpenCL has no atomics on integers as narrow as {id}";
}

const POINTER: Class = Class::POINTER;
const FLOAT: Class = Class::FLOAT.and(Class::OF_IEEE);
const NUMBER: Class = Class::INT.or(FLOAT);
const HALF_VECTOR: Class = FLOAT.bits(16).vector(2).or(FLOAT.bits(16).vector(4));

// An atomic's scope and semantics are checked with its pointer.
signatures! { row(Op) {
    AtomicLoad: (Is(POINTER)) -> NUMBER;
    AtomicStore: (Is(POINTER), Any, Any, Is(Class::NUMBER));
    AtomicExchange: (Is(POINTER), Any, Any, Same) -> NUMBER.or_shape(Class::VECTOR);
    AtomicCompareExchange | AtomicCompareExchangeWeak: (Is(POINTER), Any, Any, Any, Same, Same) -> Class::INT;
    AtomicIIncrement | AtomicIDecrement | AtomicIAdd | AtomicISub | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax
        | AtomicAnd | AtomicOr | AtomicXor: (Is(POINTER), Any, Any, Same) -> Class::INT;
    AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT: (Is(POINTER), Any, Any, Same) -> Class::IEEE_FLOATS;
    AtomicFlagTestAndSet: (Is(POINTER)) -> Class::BOOL;
    AtomicFlagClear: (Is(POINTER));

    ControlBarrier | ControlBarrierArriveEXT | ControlBarrierWaitEXT: (ExecutionScope, MemoryScope, Semantics(1));
    MemoryBarrier: (MemoryScope, Semantics(0));
    NamedBarrierInitialize: (Is(Class::INT32)) => TypeNamedBarrier;
    MemoryNamedBarrier: (Opaque(Op::TypeNamedBarrier), MemoryScope, Semantics(1));
}}

fn storage(cx: &Context, pointer: Id, storage: StorageClass) -> Check {
    use StorageClass as In;
    let in_vulkan = matches!(storage, In::Uniform | In::StorageBuffer | In::PhysicalStorageBuffer | In::Image)
        || matches!(storage, In::Workgroup | In::TaskPayloadWorkgroupEXT);
    let in_opencl = matches!(storage, In::Function | In::Workgroup | In::CrossWorkgroup)
        || storage == In::Generic && cx.env() != Env::OpenCl1_2;
    let exists = in_vulkan || in_opencl || matches!(storage, In::Generic | In::AtomicCounter);
    require!(cx, !exists || in_vulkan || !(cx.is_vulkan() && cx.is_shader()), AtomicStorageInVulkan, pointer, storage);
    let is_allowed = exists && !(storage == In::Function && cx.is_shader()) && (in_opencl || !cx.is_opencl());
    require!(cx, is_allowed, AtomicStorage, pointer, storage);
    Ok(())
}

fn type_enabled(cx: &Context, inst: &Inst, ty: &Type) -> Check {
    use Capability as Has;
    let mut rule = &AtomicTypeEnabled;
    let needed = if ty.is(Class::VECTOR) {
        signature::result(cx, inst, HALF_VECTOR)?;
        Has::AtomicFloat16VectorNV
    } else if among!(inst.op, AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT) {
        rule = if cx.is_shader() { rule } else { &KernelAtomicTypeEnabled };
        match (inst.op, ty.width) {
            (Op::AtomicFAddEXT, 16) => Has::AtomicFloat16AddEXT,
            (Op::AtomicFAddEXT, 32) => Has::AtomicFloat32AddEXT,
            (Op::AtomicFAddEXT, _) => Has::AtomicFloat64AddEXT,
            (_, 16) => Has::AtomicFloat16MinMaxEXT,
            (_, 32) => Has::AtomicFloat32MinMaxEXT,
            _ => Has::AtomicFloat64MinMaxEXT,
        }
    } else if ty.is(Class::INT.bits(64)) {
        Has::Int64Atomics
    } else {
        return Ok(());
    };
    require!(cx, cx.has(needed), *rule, inst.op, ty, needed);
    Ok(())
}

pub(crate) fn atomic(cx: &Context, inst: &Inst) -> Check {
    let [pointer, scope, order, fourth] = inst.args();
    let (pointer_type, mut value) = (cx.type_of(pointer), inst.ty);
    let pointee = pointer_type.element();
    storage(cx, pointer, pointer_type.storage)?;
    if inst.op == Op::AtomicStore {
        value = cx.type_of(fourth);
        require!(cx, !value.holds.has(Holds::MICROSCALING), signature::OperandTypeFits, fourth, NUMBER);
        require!(cx, value.is(NUMBER), signature::StrictOperandTypeFits, fourth, NUMBER);
    }
    if among!(inst.op, AtomicFlagTestAndSet | AtomicFlagClear) {
        require!(cx, pointee.is(Class::INT32), AtomicFlagPointee, pointer);
    } else {
        require!(cx, pointee == value || !pointee.exists(), AtomicPointee, pointer, value);
        type_enabled(cx, inst, value)?;
        require!(cx, !cx.is_opencl() || !value.holds.has(Holds::INT8 | Holds::INT16), KernelAtomicIsWide, value);
    }
    if inst.op != Op::AtomicLoad {
        access::written(cx, inst, pointer, value)?;
    }
    require!(cx, !access::is_in_uniform_block(cx, pointer, pointer_type)?, AtomicUniformIsBuffer, pointer);
    scopes::memory(cx, inst, scope)?;
    semantics::check(cx, inst.op, scope, order)?;
    if among!(inst.op, AtomicCompareExchange | AtomicCompareExchangeWeak) {
        semantics::check(cx, inst.op, scope, fourth)?;
        semantics::unequal(cx, fourth, order)?;
    }
    Ok(())
}

pub(crate) fn control_barrier(cx: &Context, inst: &Inst) -> Check {
    let computes = Conditions::COMPUTE | Conditions::KERNEL;
    match inst.op {
        Op::ControlBarrier if cx.minor() >= 3 => Ok(()),
        Op::ControlBarrier => signature::only_in(
            cx,
            inst,
            computes | Conditions::TESS_CONTROL | Conditions::TASK_NV | Conditions::MESH_NV,
        ),
        _ => cx.only_in(computes, &SplitBarrierFitsStage, [inst.op.into()]),
    }
}

//! Primitives, undefined values, clocks, interlocks, helper invocations, hints and aborts.

use super::entry::stages;
use super::flow::branches;
use super::memory::explicit_layout;
use super::prelude::*;
use super::signature::signatures;
use super::{conversion, matching, scopes};

rules! {
    UndefinedValueIsNotVoid: "{Op} cannot have a void type";
    ClockScopeInVulkan ["VUID-StandaloneSpirv-OpReadClockKHR-04652"]: "a clock's scope must be Subgroup or Device, not {Scope}";
    ClockScopeInOpenCl: "a clock's scope must be Subgroup, Workgroup or Device, not {Scope}";
    InterlockHasMode: "{Op} needs an interlock execution mode";
    AbortMessageMatches: "the type of message {id} must logically match {id}";
    AbortMessageIsConcrete: "message type {id} must be made of numbers and physical pointers";
    SizeOfConcreteType stricter("SPIR-V 3.3.1, OpSizeOf"): "{id} must point to a concrete type";
}

signatures! { row(Op) {
    EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive: (Constant(Class::INT)), in Conditions::GEOMETRY;
    BeginInvocationInterlockEXT | EndInvocationInterlockEXT | DemoteToHelperInvocation: (), in Conditions::FRAGMENT;
    IsHelperInvocationEXT: () -> Class::BOOL, in Conditions::FRAGMENT;
    AssumeTrueKHR: (Is(Class::BOOL));
    ExpectKHR: (Same, Same) -> Class::BOOLS.or(Class::INTS);
    #[stricter] SizeOf: () -> Class::INT32;
    #[stricter] UntypedPrefetchKHR:
        (Is(Class::POINTER), Is(Class::INT), Constant(Class::INT), Constant(Class::INT), Constant(Class::INT));
    #[stricter] UntypedGroupAsyncCopyKHR: (
        ExecutionScope, Is(Class::POINTER), Is(Class::POINTER), Is(Class::INT), Is(Class::INT), Is(Class::INT), Same
    ) => TypeEvent;
}}

pub(crate) fn undefined(cx: &Context, inst: &Inst) -> Check {
    require!(cx, !inst.ty.is(Class::VOID), UndefinedValueIsNotVoid, inst.op);
    if seldom!(inst.ty.reaches.has(Holds::BUILT_IN)) && cx.is_in(Place::GLOBALS) && inst.ty.is(Class::POINTER) {
        rare!(cx, stages::bind(cx, inst.result));
    }
    Ok(())
}

pub(crate) fn size_of(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let [id] = inst.args();
    let pointer = cx.type_of(id);
    let data = pointer.element();
    let opaque = Holds::KERNEL_OPAQUE | Holds::IMAGE_OR_SAMPLER;
    let is_concrete = data.exists() && !data.is(Class::VOID) && !data.holds.has(opaque);
    require!(cx, pointer.is(Class::POINTER) && is_concrete, SizeOfConcreteType, id);
    Ok(())
}

pub(crate) fn clock(cx: &Context, inst: &Inst) -> Check {
    let [scope] = inst.args();
    if let Some(scope) = scopes::any(cx, scope)?.filter(|&scope| !matches!(scope, Scope::Subgroup | Scope::Device)) {
        require!(cx, !cx.is_vulkan(), ClockScopeInVulkan, scope);
        require!(cx, !cx.is_opencl() || scope == Scope::Workgroup, ClockScopeInOpenCl, scope);
    }
    conversion::handle(cx, inst.ty)
}

pub(crate) fn interlock(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Graphics)?;
    cx.forbid(Conditions::NO_INTERLOCK_MODE, &InterlockHasMode, [inst.op.into()])
}

pub(crate) fn abort<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let [id, message] = inst.args();
    let ty = cx.ty(id);
    let matches = ty.exists() && matching::logically(cx, cx.type_of(message), ty)?;
    require!(cx, matches, AbortMessageMatches, message, id);
    let hidden = Holds::BOOL | Holds::OPAQUE | Holds::KERNEL_OPAQUE | Holds::DESCRIPTOR | Holds::COOP_MATRIX;
    let logical = Holds::LOGICAL_POINTER.when(cx.has_logical_pointers());
    require!(cx, !ty.holds.has(hidden | logical), AbortMessageIsConcrete, id);
    explicit_layout::required(cx, explicit_layout::MESSAGES, ty)?;
    branches::exit(cx, inst)
}

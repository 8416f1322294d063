//! Functions, their parameters, calls and returns.

use super::flow::{self, branches};
use super::prelude::*;
use super::{matching, pointers};
use crate::tables::NO_BLOCK;

rules! {
    FunctionHasFunctionType: "{id} must be a function type";
    FunctionReturnsItsType: "result type {id} must be the function type's return type, {id}";
    ParameterInFunctionType: "the function has more parameters than its type";
    ParameterHasItsType: "result type {id} must be the function type's parameter type, {id}";
    ParametersComplete stricter("SPIR-V 3.3.9, OpFunctionParameter"): "the function has fewer parameters than its type";
    DeclarationsFirst: "a function without a body must come before all functions that have one";
    ImportedIfBodiless: "{id} must have Import linkage if and only if it has no body";
    CalleeIsFunction: "{id} must be a function";
    CalleeIsNotEntryPoint: "{id} is an entry point, so it cannot be called";
    CallHasReturnType: "result type {id} must be the callee's return type, {id}";
    ArgumentCount: "the call has {n} arguments, and the callee takes {n}";
    ArgumentHasParameterType: "argument {id} must have the parameter's type, {id}";
    ReturnFromVoidFunction: "OpReturn is only for a function that returns void";
    ReturnValueHasReturnType: "{id} must have the function's return type, {id}, which cannot be void";
    InlinedIsOptimized stricter("SPV_EXT_optnone"): "a function cannot be both Inline and OptNoneEXT";
}

#[inline(always)]
pub(crate) fn begin<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let ([control, function_type], clashing) = (inst.args(), FunctionControl::Inline | FunctionControl::OptNoneEXT);
    require!(cx, FunctionControl(control) & clashing != clashing, InlinedIsOptimized);
    let ty = cx.ty(function_type);
    require!(cx, ty.op == Op::TypeFunction, FunctionHasFunctionType, function_type);
    require!(cx, ty.element() == inst.ty, FunctionReturnsItsType, inst.ty, ty.element());

    let (body, function) = (&cx.body, cx.add_function(inst.result)?);
    function.ty.set(Some(ty));
    function.calls.set((cx.functions.calls.len(), 0));
    function.globals.set((cx.variables.uses.len(), 0));
    open_body(cx, inst);
    body.function.set(Some(function));
    body.block.set(0);
    body.return_type.set(inst.ty.id);
    body.parameters.set(crate::decode::from(ty.operands, 1));
    cx.place.set(Place::PARAMETERS);
    Ok(())
}

/// Starts a function or a graph, so that all before it count as earlier ones.
#[inline(always)]
pub(crate) fn open_body(cx: &Context, inst: &Inst) {
    let body = &cx.body;
    let first = if body.start.replace(inst.offset) == 0 { inst.offset } else { body.earlier_functions.get().0 };
    body.earlier_functions.set((first, inst.offset - first));
    body.earlier.set(body.earlier_functions.get());
}

#[inline(always)]
pub(crate) fn parameter(cx: &Context, inst: &Inst) -> Check {
    let Some((&expected, rest)) = cx.body.parameters.get().split_first() else { fail!(cx, ParameterInFunctionType) };
    require!(cx, inst.ty.id == expected, ParameterHasItsType, inst.ty, expected);
    cx.body.parameters.set(rest);
    Ok(())
}

/// Whether the id is decorated with Import linkage.
#[inline(always)]
pub(crate) fn is_imported(cx: &Context, id: Id) -> bool {
    let decorations = cx.decorations(id);
    decorations.has(cx, Decoration::LinkageAttributes)
        && decorations
            .find(cx, Decoration::LinkageAttributes)
            .is_some_and(|linkage| linkage.params.last() == Some(&LinkageType::Import.0))
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn end(cx: &Context, _: &Inst) -> Check {
    let body = &cx.body;
    let Some(function) = body.function.get() else { return Ok(()) };
    let has_body = !body.blocks.is_empty();
    cx.at.set(body.start.get());
    require!(cx, body.parameters.get().is_empty(), ParametersComplete);
    require!(cx, has_body | !cx.functions.past_declarations.get(), DeclarationsFirst);
    require!(cx, has_body != is_imported(cx, function.id), ImportedIfBodiless, function.id);
    cx.functions.past_declarations.set(has_body);

    body.earlier_blocks.set((0, 0));
    flow::check(cx)?;

    function.calls.update(|(start, _)| (start, cx.functions.calls.len()));
    let (start, end) = (function.globals.get().0, cx.variables.uses.len());
    function.globals.set((start, end));
    cx.variables.uses.range(start, end).for_each(|global| cx.mark(global, Flags::WATCHED));
    body.function.set(None);
    body.block.set(NO_BLOCK);
    cx.place.set(Place::BETWEEN_FUNCTIONS);
    Ok(())
}

pub(crate) fn call(cx: &Context, inst: &Inst) -> Check {
    let [callee] = inst.args();
    cx.push(&cx.functions.calls, callee)?;
    if cx.is(callee, Flags::UNDEFINED) { cx.check_at_end() } else { call_matches_callee(cx, inst) }
}

pub(crate) fn call_matches_callee(cx: &Context, inst: &Inst) -> Check {
    let ([callee], arguments) = (inst.args(), inst.from(1));
    let Some(function) = cx.function(callee) else { fail!(cx, CalleeIsFunction, callee) };
    require!(cx, !function.is_entry(), CalleeIsNotEntryPoint, callee);
    let ty = function.ty();
    require!(cx, ty.element() == inst.ty, CallHasReturnType, inst.ty, ty.element());
    let parameters = crate::decode::from(ty.operands, 1);
    require!(cx, arguments.len() == parameters.len(), ArgumentCount, arguments.len() as u32, parameters.len() as u32);
    for (&argument, &parameter) in arguments.iter().zip(parameters) {
        let ty = cx.type_of(argument);
        let fits =
            ty.id == parameter || cx.options.before_hlsl_legalization && matching::pointees(cx, ty, cx.ty(parameter))?;
        require!(cx, fits, ArgumentHasParameterType, argument, parameter);
        pointers::argument(cx, argument)?;
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn return_void(cx: &Context, _: &Inst) -> Check {
    require!(cx, cx.op_of(cx.body.return_type.get()) == Op::TypeVoid, ReturnFromVoidFunction);
    branches::end_block(cx)
}

pub(crate) fn return_value(cx: &Context, inst: &Inst) -> Check {
    let ([value], expected) = (inst.args(), cx.body.return_type.get());
    let ty = cx.type_of(value);
    require!(cx, ty.id == expected && ty.op != Op::TypeVoid, ReturnValueHasReturnType, value, expected);
    pointers::passed_on(cx, inst.op, ty)?;
    branches::end_block(cx)
}

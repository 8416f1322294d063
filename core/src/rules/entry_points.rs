//! Entry points.

use super::prelude::*;
use crate::tables::EntryPoint;

rules! {}

pub(crate) fn declare<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let inst = inst.skip(usize::from(inst.op == Op::ConditionalEntryPointINTEL));
    let [model, function] = inst.args();
    let (model, function) = (ExecutionModel(model), cx.add_function(function)?);
    function.conditions.update(|conditions| conditions | Conditions::of(model));
    let interface = Text::split(inst.from(2)).map_or(&[][..], |(_, interface)| interface);
    cx.push(&cx.functions.entry_points, EntryPoint { offset: inst.offset, model, function, interface }).map(drop)
}

pub(crate) fn mode(cx: &Context, inst: &Inst) -> Check {
    let [function, mode] = inst.args();
    cx.add_function(function)?.add_mode(ExecutionMode(mode));
    cx.push(&cx.functions.modes, inst.offset).map(drop)
}

pub(crate) fn settle_conditions(cx: &Context) -> Check {
    for entry in cx.functions.entry_points.iter() {
        cx.functions.conditions.update(|all| all | entry.function.conditions.get());
    }
    Ok(())
}

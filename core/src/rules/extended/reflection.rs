//! NonSemantic.ClspvReflection and NonSemantic.Graph.DebugInfo.

use super::descriptions::{Description, Expect, Expect::*, Row, defined_by, extended};
use super::set_of;
use crate::rules::prelude::{Check, Clspv, Conditions, Context, ExtSet, GraphDebug, Id, Kind, Op, Text};

rules! {
    ReflectedKernelIsEntryPoint: "{id} must be a GLCompute entry point and no other kind, with the name that {id} gives";
    DebugOperationInGraph: "a graph operation must list one or more results, all from inside graph {id}";
    DebugTensorIndex: "{id} must be a tensor with no index after it, or an array or struct of tensors with one";
}

const KERNEL: Expect = Sibling(Clspv::Kernel.0 as u8);
const INFO: Expect = Sibling(Clspv::ArgumentInfo.0 as u8);

/// An instruction's operands, and the version of the set that adds it.
fn clspv_row(kind: Clspv) -> Option<(&'static Row, u32)> {
    const ARGUMENT: &Row = &Row::of(&[KERNEL, Number, Number, Number]).optional(INFO);
    const PLACED_ARGUMENT: &Row = &Row::of(&[KERNEL, Number, Number, Number, Number, Number]).optional(INFO);
    const OF_KERNEL: &Row = &Row::of(&[KERNEL, Number, Number, Number]);
    const DATA: &Row = &Row::of(&[Number, Number, String]);
    const ONE: &Row = &Row::of(&[Number]);
    const TWO: &Row = &Row::of(&[Number; 2]);
    const THREE: &Row = &Row::of(&[Number; 3]);
    macro_rules! rows {
        ($($($name:ident)|+ => $row:expr, since $version:literal;)*) => {
            match kind {
                $($(Clspv::$name)|+ => Some((const { $row }, $version)),)*
                _ => None,
            }
        };
    }
    rows! {
        Kernel => &Row::of(&[Any, String, Number, Number, String]), since 1;
        ArgumentInfo => &Row::of(&[String, String, Number, Number, Number]), since 1;
        ArgumentStorageBuffer | ArgumentUniform | ArgumentSampledImage | ArgumentStorageImage | ArgumentSampler
            | ArgumentPodPushConstant | ArgumentWorkgroup => ARGUMENT, since 1;
        ArgumentPodStorageBuffer | ArgumentPodUniform => PLACED_ARGUMENT, since 1;
        SpecConstantWorkDim => ONE, since 1;
        PushConstantGlobalOffset | PushConstantEnqueuedLocalSize | PushConstantGlobalSize | PushConstantRegionOffset
            | PushConstantNumWorkgroups | PushConstantRegionGroupOffset => TWO, since 1;
        SpecConstantWorkgroupSize | SpecConstantGlobalOffset | LiteralSampler => THREE, since 1;
        ConstantDataStorageBuffer | ConstantDataUniform => DATA, since 1;
        PropertyRequiredWorkgroupSize => OF_KERNEL, since 1;
        SpecConstantSubgroupMaxSize => ONE, since 2;
        ArgumentPointerPushConstant => ARGUMENT, since 3;
        ArgumentPointerUniform => PLACED_ARGUMENT, since 3;
        ProgramScopeVariablesStorageBuffer => DATA, since 3;
        ProgramScopeVariablePointerRelocation => THREE, since 3;
        ImageArgumentInfoChannelOrderPushConstant | ImageArgumentInfoChannelDataTypePushConstant => OF_KERNEL, since 3;
        ImageArgumentInfoChannelOrderUniform | ImageArgumentInfoChannelDataTypeUniform
            => &Row::of(&[KERNEL, Number, Number, Number, Number, Number]), since 3;
        ArgumentStorageTexelBuffer | ArgumentUniformTexelBuffer => ARGUMENT, since 4;
        ConstantDataPointerPushConstant | ProgramScopeVariablePointerPushConstant => DATA, since 5;
        PrintfInfo => &Row::of(&[Number, String]).repeating(&[Number]), since 5;
        PrintfBufferStorageBuffer | PrintfBufferPointerPushConstant => THREE, since 5;
    }
}

pub(super) fn clspv(description: &Description, kind: Clspv) -> Check {
    let Description { cx, ref inst, import, version, .. } = *description;
    require!(cx, matches!(version, 1..=7), super::SetVersionKnown, import);
    let Some((row, since)) = clspv_row(kind) else { return Ok(()) };
    description.needs_version(if kind == Clspv::Kernel && inst.operands.len() > 2 { 5 } else { since })?;
    description.check(row)?;
    let (Clspv::Kernel, [function, name]) = (kind, inst.args()) else { return Ok(()) };
    defined_by(cx, function, Op::Function)?;
    let text = Text(cx.definition(name).operands);
    let mut is_named = false;
    for entry in cx.functions.entry_points.iter() {
        let is_compute = entry.function.conditions.get() & Conditions::ALL_MODELS == Conditions::COMPUTE;
        cx.spend(1)?;
        if entry.function.id == function && is_compute {
            let declaration = cx.inst_at(entry.offset);
            let own = Text::at(declaration.from(if declaration.op == Op::EntryPoint { 2 } else { 3 }));
            cx.spend(own.0.len())?;
            is_named |= own.bytes().eq(text.bytes());
        }
    }
    require!(cx, is_named, ReflectedKernelIsEntryPoint, function, name);
    Ok(())
}

pub(super) fn graph(description: &Description, kind: GraphDebug) -> Check {
    let Description { cx, ref inst, .. } = *description;
    let [subject, name] = inst.args();
    match kind {
        GraphDebug::DebugGraph => defined_by(cx, subject, Op::GraphARM)?,
        GraphDebug::DebugOperation => operation(cx, subject, inst.from(2))?,
        GraphDebug::DebugTensor => {
            let (ty, is_tensor) = (cx.type_of(subject), |ty: &crate::tables::Type| ty.op == Op::TypeTensorARM);
            cx.spend(ty.operands.len())?;
            let is_collection =
                ty.is_array() && is_tensor(ty.element()) || ty.op == Op::TypeStruct && cx.members(ty).all(is_tensor);
            require!(cx, if inst.arg(2).is_some() { is_collection } else { is_tensor(ty) }, DebugTensorIndex, subject);
            description.check(const { &Row::of(&[Any, Any, Number]) })?;
        }
        _ => return Ok(()),
    }
    defined_by(cx, name, Op::String)
}

fn operation(cx: &Context, described: Id, results: &[Id]) -> Check {
    let names_graph = extended(cx, described).is_some_and(|(import, number)| {
        set_of(cx, import) == Some(ExtSet::GRAPH_DEBUG) && number == GraphDebug::DebugGraph.0
    });
    require!(
        cx,
        names_graph,
        super::descriptions::DescribedOperandInstruction,
        described,
        Kind::GraphDebug.0,
        GraphDebug::DebugGraph
    );
    let [_, _, graph] = cx.definition(described).args();
    // A graph's slot holds where it ends, once it has.
    let body = cx.def(graph).offset..cx.slot(cx.def(graph));
    require!(
        cx,
        !results.is_empty() && results.iter().all(|&id| body.contains(&cx.def(id).offset)),
        DebugOperationInGraph,
        graph
    );
    Ok(())
}

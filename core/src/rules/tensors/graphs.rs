//! Graphs of tensor operations (SPV_ARM_graph).

use crate::arena::sort_by;
use crate::rules::functions;
use crate::rules::prelude::*;

rules! {
    GraphHasOutput: "a graph type needs a type for each of its {n} inputs, and then for at least one output";
    GraphPortIsTensor: "{id} must be a tensor type, or an array of tensors";
    GraphConstantIdUnique: "another graph constant has the number {n}";
    GraphEntryPointDeclared: "a module with the GraphARM capability needs a graph entry point";
    GraphEntryNameUnique: "another graph entry point has the same name";
    GraphEntryIsGraph: "{id} must be a graph";
    GraphInterfaceCount: "the interface has {n} variables, and the graph has {n} inputs and outputs";
    GraphInterfaceMatches: "{id} must be a UniformConstant variable that holds {id}";
    GraphInputIndexIsConstant ["VUID-StandaloneSpirv-OpGraphInputARM-09931"]: "index {id} must be a constant";
    GraphOutputIndexIsConstant ["VUID-StandaloneSpirv-OpGraphSetOutputARM-09932"]: "index {id} must be a constant";
    GraphPortExists: "index {id} selects no input, output or array element of this graph";
    GraphPortHasItsType: "{id} must have the type of the graph's input or output, {id}";
    GraphPortNamedOnce: "an earlier {Op} already covers this input or output";
    UsedInItsGraph stricter("SPV_ARM_graph, Validation Rules"): "{id} belongs to a function or to another graph";
}

pub(crate) fn declare(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let ([inputs], ports) = (inst.args(), inst.from(1));
    require!(cx, ports.len() > inputs as usize, GraphHasOutput, inputs);
    for &id in ports {
        require!(cx, cx.ty(id).unarrayed().op == Op::TypeTensorARM, GraphPortIsTensor, id);
    }
    Ok(())
}

pub(crate) fn constant(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let [number] = inst.args();
    let is_alike =
        |offset| Some(cx.inst_at(offset)).is_some_and(|other| other.op == inst.op && other.args() == [number]);
    require!(
        cx,
        cx.first_alike(inst.op, [number].into_iter(), is_alike)? == inst.offset,
        GraphConstantIdUnique,
        number
    );
    Ok(())
}

/// When the graph is defined.
pub(crate) fn entry_point(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let [graph] = inst.args();
    let (name, interface) = Text::split(inst.from(1)).unwrap_or((Text(&[]), &[]));
    let is_alike = |offset| {
        let other = cx.inst_at(offset);
        other.op == inst.op && Text::at(other.from(1)).bytes().eq(name.bytes())
    };
    require!(cx, cx.first_alike(inst.op, name.bytes().map(u32::from), is_alike)? == inst.offset, GraphEntryNameUnique);
    require!(cx, cx.op_of(graph) == Op::GraphARM, GraphEntryIsGraph, graph);
    let ports = crate::decode::from(cx.type_of(graph).operands, 1);
    require!(cx, interface.len() == ports.len(), GraphInterfaceCount, interface.len() as u32, ports.len() as u32);
    for (&id, &port) in interface.iter().zip(ports) {
        let pointer = cx.type_of(id);
        let is_resource = cx.op_of(id) == Op::Variable && pointer.storage == StorageClass::UniformConstant;
        require!(cx, is_resource && pointer.element().id == port, GraphInterfaceMatches, id, port);
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn have_entry_point(cx: &Context) -> Check {
    if Feature::Tensors.is_on() && seldom!(cx.has(Capability::GraphARM)) {
        cx.at.set(0);
        let is_declared = cx.at_end.iter().any(|offset| cx.inst_at(offset).op == Op::GraphEntryPointARM);
        require!(cx, is_declared, GraphEntryPointDeclared);
    }
    Ok(())
}

pub(crate) fn begin(cx: &Context, inst: &Inst) -> Check {
    functions::open_body(cx, inst);
    cx.place.set(Place::GRAPH_INPUTS);
    Ok(())
}

/// A use, inside a graph, of a result from before that graph and after the globals.
#[cold]
pub(crate) fn distant_use(cx: &Context, id: Id) -> Check {
    let is_description = cx.is(cx.inst_at(cx.at.get()).result, Flags::NON_SEMANTIC);
    require!(cx, is_description, UsedInItsGraph, id);
    Ok(())
}

/// The operands of an input or an output that select it: its index, and perhaps an element's.
fn indices<'a>(inst: &Inst<'a>) -> &'a [Id] {
    let all = inst.from(usize::from(inst.op == Op::GraphSetOutputARM));
    all.get(..2).unwrap_or(all)
}

/// OpGraphInputARM and OpGraphSetOutputARM.
pub(crate) fn port(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let graph = cx.inst_at(cx.body.start.get()).ty;
    let ([count], ports) = (graph.args(), crate::decode::from(graph.operands, 1));
    let (inputs, outputs) = ports.split_at_checked(count as usize).unwrap_or_default();
    let (value, ports, rule) = match inst.args() {
        _ if inst.op == Op::GraphInputARM => (inst.result, inputs, &GraphInputIndexIsConstant),
        [value] => {
            cx.place.set(Place::GRAPH_OUTPUTS);
            (value, outputs, &GraphOutputIndexIsConstant)
        }
    };
    for &id in indices(inst) {
        require!(cx, !cx.is_vulkan() || cx.is_constant(id), *rule, id);
    }
    let [index, element] = crate::decode::first(indices(inst));
    let Some(number) = cx.integer32(index) else { return Ok(()) };
    let Some(mut ty) = ports.get(number as usize).map(|&id| cx.ty(id)) else { fail!(cx, GraphPortExists, index) };
    if element != 0 {
        let is_inside = ty.count == 0 || cx.integer32(element).is_none_or(|number| number < ty.count);
        require!(cx, ty.is_array() && is_inside, GraphPortExists, element);
        ty = ty.element();
    }
    require!(cx, cx.type_of(value) == ty, GraphPortHasItsType, value, ty);
    Ok(())
}

pub(crate) fn end(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    cx.place.set(Place::BETWEEN_GRAPHS);
    cx.set_slot(cx.inst_at(cx.body.start.get()).result, inst.offset);
    // The ports whose indices are known. One that names no element sorts before those that do.
    let ports = || {
        let body = cx.instructions(cx.body.start.get()).take_while(|other| other.offset < inst.offset);
        body.filter(|other| among!(other.op, GraphInputARM | GraphSetOutputARM)).filter_map(|port| {
            let [index, element] = crate::decode::first(indices(&port));
            let element = if element == 0 { None } else { Some(cx.integer32(element)?) };
            Some(((port.op.0, cx.integer32(index)?), element, port.offset))
        })
    };
    cx.arena.temp(|temp| {
        let mut found = ports();
        let sorted = temp.slice(ports().count(), |_| found.next().unwrap_or_default())?;
        sort_by(sorted, |a, b| a < b);
        let mut first = sorted.first().copied().unwrap_or_default();
        for (earlier, &(port, element, offset)) in sorted.iter().zip(sorted.iter().skip(1)) {
            let (first_port, first_element, first_offset) = first;
            if port != first_port {
                first = (port, element, offset);
                continue;
            }
            cx.at.set(offset);
            let follows_whole = first_element.is_none() && first_offset < offset;
            require!(cx, earlier.1 != element && !follows_whole, GraphPortNamedOnce, port.0);
        }
        Ok(())
    })
}

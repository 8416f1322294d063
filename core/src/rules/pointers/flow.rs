//! What a variable pointer may point to, by whatever route it travels (section 2.16.1).
//!
//! Facts flow along a graph of the values that hold logical pointers. A node's facts only grow, and each a
//! bounded number of times, so the work is linear. Only a module that makes a variable pointer gets here.

use super::{chooses, data_type, slots};
use crate::arena::{Blank, Map};
use crate::decode::HEADER_WORDS;
use crate::rules::memory::chains;
use crate::rules::memory::roots::{Through, root};
use crate::rules::prelude::*;
use core::cell::Cell;

rules! {
    VariablePointerHasNoLength: "{id} is a variable pointer, so the length of its array cannot be asked for";
    VariablePointerAvoidsMatrices: "variable pointer {id} cannot point to a matrix, into one, or to what holds one";
    VariablePointerAvoidsBlockArrays: "variable pointer {id} cannot point to an array of blocks";
    VariablePointerKeepsBuffer: "without the VariablePointers capability, {id} must choose among pointers into one buffer";
    RoutedPointerAvoidsMatrices stricter("SPIR-V 2.16.1"): "variable pointer {id} can receive a pointer into a matrix or to an array of blocks";
    RoutedPointerKeepsStructure stricter("SPIR-V 2.16.1"): "without the VariablePointers capability, {id} must choose among pointers into one structure";
}

flags! {
    /// What holds of a node, or what an edge carries.
    Facts: u8 {
        VARIABLE = 0,
        IN_MATRIX = 1,
        BLOCK_ARRAY = 2,
        /// As the last two, and also by the routes that spirv-val does not follow.
        IN_MATRIX_SOMEHOW = 3,
        BLOCK_ARRAY_SOMEHOW = 4,
        /// For edges: `Node::buffer`, which merges all calls of a function and all stores to a variable.
        BUFFER = 5,
        /// For edges: `Node::structure`, which follows only the routes that are certain.
        STRUCTURE = 6,
    }
}

impl Facts {
    const ALL: Self = Self(u8::MAX);
    const SOMEHOW: Self = Self::IN_MATRIX_SOMEHOW.or(Self::BLOCK_ARRAY_SOMEHOW);
    const THROUGH_MEMORY: Self = Self::ALL.without(Self::VARIABLE).without(Self::STRUCTURE);
}

/// Where a pointer leads: nowhere known, to one variable or element of an array of blocks, or to several.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Source(Id, u32);

impl Source {
    pub const NONE: Self = Self(0, 0);
    pub const MANY: Self = Self(0, 1);
    /// The element of an array of blocks that is not known, or not yet picked.
    const ANY_ELEMENT: u32 = u32::MAX;

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::NONE, one) | (one, Self::NONE) => one,
            _ if self.0 != other.0 => Self::MANY,
            (Self(_, Self::ANY_ELEMENT), one) | (one, Self(_, Self::ANY_ELEMENT)) => one,
            _ if self == other => self,
            _ => Self::MANY,
        }
    }
}

#[derive(Default)]
struct Node<'a> {
    facts: Cell<Facts>,
    buffer: Cell<Source>,
    structure: Cell<Source>,
    edges: Cell<Option<&'a Edge<'a>>>,
    /// For a variable, the last function in which its stores were followed.
    judged_in: Cell<Id>,
    is_queued: Cell<bool>,
    next_queued: Cell<Option<&'a Node<'a>>>,
}

struct Edge<'a> {
    to: &'a Node<'a>,
    carries: Facts,
    next: Option<&'a Edge<'a>>,
}

/// Names a node. A function's id stands for what it returns.
#[derive(Clone, Copy)]
struct Key(u64);

impl Key {
    fn value(id: Id) -> Self {
        Self(u64::from(id) << 32)
    }

    fn parameter(function: Id, index: u32) -> Self {
        Self(Self::value(function).0 | u64::from(index + 1) << 1)
    }

    /// What is stored through this pointer. It flows back to the variable.
    fn stored(self) -> Self {
        Self(self.0 | 1)
    }
}

pub(super) struct Graph<'r, 'a> {
    cx: &'r Context<'a>,
    nodes: Map<'a, Option<&'a Node<'a>>>,
    queue: Cell<Option<&'a Node<'a>>>,
}

fn instructions<'r, 'a>(cx: &'r Context<'a>, start: u32) -> impl Iterator<Item = Inst<'a>> + use<'r, 'a> {
    let offsets = core::iter::successors(Some(start), |&offset| Some(offset + cx.words_at(offset).len() as u32));
    offsets.take_while(|&offset| (offset as usize) < cx.words().len()).map(|offset| cx.visit(offset))
}

fn holds_pointer(ty: &Type) -> bool {
    ty.holds.has(Holds::LOGICAL_POINTER)
}

fn is_block_array(ty: &Type) -> bool {
    ty.is_array() && ty.element().is_block()
}

fn is_private(pointer: &Type) -> bool {
    matches!(pointer.storage, StorageClass::Function | StorageClass::Private)
}

#[cold]
pub(crate) fn check(cx: &Context) -> Check {
    cx.needs(Feature::Pointers)?;
    let graph = Graph { cx, nodes: Map::BLANK, queue: Cell::new(None) };
    graph.nodes.prepare(&cx.arena, cx.words().len() / 16)?;
    let (mut function, mut parameters) = (0, 0);
    for inst in instructions(cx, HEADER_WORDS as u32) {
        match inst.op {
            Op::Function => (function, parameters) = (inst.result, 0),
            Op::FunctionParameter => {
                if holds_pointer(inst.ty) {
                    graph.alias(
                        Key::parameter(function, parameters),
                        Key::value(inst.result),
                        inst.ty,
                        Facts::ALL,
                        Facts::SOMEHOW,
                    )?;
                }
                parameters += 1;
            }
            _ => graph.add(&inst, function)?,
        }
    }
    graph.settle();
    for inst in instructions(cx, HEADER_WORDS as u32) {
        if inst.op == Op::Function {
            function = inst.result;
        }
        graph.judge(&inst, function)?;
    }
    Ok(())
}

impl<'a> Graph<'_, 'a> {
    fn node(&self, key: Key) -> Check<&'a Node<'a>> {
        let entry = self.nodes.entry(&self.cx.arena, key.0, None)?;
        let node = entry.get().map_or_else(|| self.cx.arena.keep(Node::default()), Ok)?;
        entry.set(Some(node));
        Ok(node)
    }

    fn known(&self, id: Id) -> Option<&'a Node<'a>> {
        self.nodes.get(Key::value(id).0)?.get()
    }

    fn has(&self, id: Id, facts: Facts) -> bool {
        self.known(id).is_some_and(|node| node.facts.get().has(facts))
    }

    /// The structure that a pointer certainly leads into.
    pub(super) fn structure(&self, id: Id) -> Source {
        self.known(id).map_or(Source::NONE, |node| node.structure.get())
    }

    fn edge(&self, from: Key, to: Key, carries: Facts) -> Check {
        let from = self.node(from)?;
        from.edges.set(Some(self.cx.arena.keep(Edge { to: self.node(to)?, carries, next: from.edges.get() })?));
        Ok(())
    }

    /// `to` is `from` or a part of it, so that what is stored through the one is stored through the other.
    fn alias(&self, from: Key, to: Key, ty: &Type, forth: Facts, back: Facts) -> Check {
        let may_hold_pointers = is_private(ty) && (holds_pointer(ty.element()) || !ty.element().exists());
        if may_hold_pointers {
            self.edge(to.stored(), from.stored(), back)?;
        }
        self.edge(from, to, forth)
    }

    fn learn(&self, node: &'a Node<'a>, facts: Facts, buffer: Source, structure: Source) {
        let old = (node.facts.get(), node.buffer.get(), node.structure.get());
        let new = (old.0 | facts, old.1.or(buffer), old.2.or(structure));
        node.facts.set(new.0);
        node.buffer.set(new.1);
        node.structure.set(new.2);
        if new != old && !node.is_queued.replace(true) {
            node.next_queued.set(self.queue.replace(Some(node)));
        }
    }

    fn settle(&self) {
        while let Some(node) = self.queue.get() {
            self.queue.set(node.next_queued.get());
            node.is_queued.set(false);
            for edge in core::iter::successors(node.edges.get(), |edge| edge.next) {
                let carried =
                    |fact, source: &Cell<Source>| if edge.carries.has(fact) { source.get() } else { Source::NONE };
                let (buffer, structure) =
                    (carried(Facts::BUFFER, &node.buffer), carried(Facts::STRUCTURE, &node.structure));
                self.learn(edge.to, node.facts.get() & edge.carries, buffer, structure);
            }
        }
    }

    fn add(&self, inst: &Inst<'a>, function: Id) -> Check {
        let (cx, [first, second]) = (self.cx, inst.args());
        let (from, carries_pointer) = (Key::value(first), |id| holds_pointer(cx.type_of(id)));
        match inst.op {
            Op::Store if carries_pointer(second) => {
                self.edge(Key::value(second), from.stored(), Facts::THROUGH_MEMORY)?
            }
            Op::CopyMemory | Op::CopyMemorySized => self.edge(Key::value(second), from.stored(), Facts::SOMEHOW)?,
            Op::ReturnValue if carries_pointer(first) => self.edge(from, Key::value(function), Facts::ALL)?,
            Op::FunctionCall => {
                for (index, &id) in (0..).zip(inst.from(1)).filter(|&(_, &id)| carries_pointer(id)) {
                    let forth = Facts::ALL.without(Facts::STRUCTURE);
                    self.alias(Key::value(id), Key::parameter(first, index), cx.type_of(id), forth, Facts::SOMEHOW)?;
                }
            }
            _ => {}
        }
        if holds_pointer(cx.type_of(inst.result)) { self.add_result(inst) } else { Ok(()) }
    }

    fn add_result(&self, inst: &Inst<'a>) -> Check {
        let (cx, [first], result) = (self.cx, inst.args(), Key::value(inst.result));
        let mut facts = Facts::VARIABLE.when(chooses(inst.op));
        let (mut buffer, mut structure) = (Source::NONE, Source::NONE);
        match inst.op {
            Op::Variable | Op::UntypedVariableKHR => {
                facts = (Facts::BLOCK_ARRAY | Facts::BLOCK_ARRAY_SOMEHOW).when(is_block_array(data_type(cx, inst)));
                if matches!(inst.ty.storage, StorageClass::StorageBuffer | StorageClass::Workgroup) {
                    (buffer, structure) = (Source(inst.result, 0), Source(inst.result, Source::ANY_ELEMENT));
                } else if holds_pointer(data_type(cx, inst)) {
                    self.edge(result.stored(), result, Facts::THROUGH_MEMORY)?;
                    let initializer = inst.arg(1 + usize::from(inst.op != Op::Variable));
                    initializer.map_or(Ok(()), |id| self.edge(Key::value(id), result, Facts::THROUGH_MEMORY))?;
                }
            }
            op if chains::is_chain(op) => {
                let (base, data, indexes) = chains::parts(cx, inst);
                facts |= (Facts::IN_MATRIX | Facts::IN_MATRIX_SOMEHOW).when(chains::meets_matrix(cx, inst));
                let keeps_target = is_private(inst.ty) || indexes.is_empty();
                let forth = Facts::ALL.without(Facts::BLOCK_ARRAY | Facts::BLOCK_ARRAY_SOMEHOW.when(!keeps_target));
                self.alias(Key::value(base), result, inst.ty, forth, Facts::THROUGH_MEMORY)?;
                let element = indexes.first().and_then(|&index| cx.integer(index));
                if let Some(element) = element.filter(|_| is_block_array(data))
                    && let Some(variable) = cx.variable(root(cx, base, Through::Chains)?)
                    && variable.data == data
                {
                    structure = Source(variable.id, element as u32);
                }
            }
            Op::CopyObject => self.alias(Key::value(first), result, inst.ty, Facts::ALL, Facts::THROUGH_MEMORY)?,
            Op::Load => self.edge(Key::value(first), result, Facts::THROUGH_MEMORY)?,
            Op::FunctionCall => self.edge(Key::value(first), result, Facts::ALL)?,
            op => {
                let (ids, carries) = match op {
                    Op::Select | Op::Phi => (inst.operands.len(), Facts::ALL),
                    Op::CompositeConstruct | Op::ConstantComposite => (inst.operands.len(), Facts::SOMEHOW),
                    Op::CompositeInsert => (2, Facts::SOMEHOW),
                    Op::CompositeExtract | Op::CopyLogical => (1, Facts::SOMEHOW),
                    Op::RawAccessChainNV | Op::BufferPointerEXT => (1, Facts::VARIABLE),
                    _ => (0, Facts::NONE),
                };
                for &id in inst.operands.iter().take(ids).filter(|&&id| holds_pointer(cx.type_of(id))) {
                    self.edge(Key::value(id), result, carries)?;
                }
            }
        }
        self.learn(self.node(result)?, facts, buffer, structure);
        Ok(())
    }

    fn judge(&self, inst: &Inst<'a>, function: Id) -> Check {
        let (cx, [first, second], id) = (self.cx, inst.args(), inst.result);
        match inst.op {
            Op::ArrayLength | Op::UntypedArrayLengthKHR => {
                let pointer = if inst.op == Op::ArrayLength { first } else { second };
                require!(cx, !self.has(pointer, Facts::VARIABLE), VariablePointerHasNoLength, pointer);
            }
            Op::Load | Op::Store if cx.type_of(first).op == Op::TypeUntypedPointerKHR => {
                let data = if inst.op == Op::Load { inst.ty } else { cx.type_of(second) };
                require!(
                    cx,
                    !data.holds.has(Holds::MATRIX) || !self.has(first, Facts::VARIABLE),
                    VariablePointerAvoidsMatrices,
                    first
                );
            }
            _ => {}
        }
        if inst.op == Op::Function || !cx.is(id, Flags::LOGICAL_POINTER) {
            return Ok(());
        }
        let Some(node) = self.known(id).filter(|node| node.facts.get().has(Facts::VARIABLE)) else { return Ok(()) };
        if !cx.has(Capability::VariablePointers) && node.buffer.get() != Source::NONE {
            let has_buffers = node.buffer.get() == Source::MANY;
            require!(cx, !(has_buffers && among!(inst.op, Select | Phi)), VariablePointerKeepsBuffer, id);
            require!(cx, node.structure.get() != Source::MANY, RoutedPointerKeepsStructure, id);
            if has_buffers && inst.op == Op::Load && cx.op_of(first) == Op::Variable && cx.is_strict() {
                self.judge_variable(first, function)?;
            }
        }
        let (data, is_untyped) = (inst.ty.element(), inst.ty.op != Op::TypePointer);
        let visible = (Facts::IN_MATRIX | Facts::IN_MATRIX_SOMEHOW).when(is_untyped || data.is(Class::FLOATS))
            | (Facts::BLOCK_ARRAY | Facts::BLOCK_ARRAY_SOMEHOW).when(is_untyped);
        let facts = node.facts.get() & visible;
        require!(cx, !data.holds.has(Holds::MATRIX) && !facts.has(Facts::IN_MATRIX), VariablePointerAvoidsMatrices, id);
        require!(cx, !is_block_array(data) && !facts.has(Facts::BLOCK_ARRAY), VariablePointerAvoidsBlockArrays, id);
        require!(cx, !facts.has(Facts::SOMEHOW), RoutedPointerAvoidsMatrices, id);
        Ok(())
    }

    /// Looks once, in each function, at a variable that is given pointers into several buffers.
    fn judge_variable(&self, variable: Id, function: Id) -> Check {
        let (cx, at, start) = (self.cx, self.cx.at.get(), self.cx.def(function).offset);
        let judged = self.node(Key::value(variable))?;
        if judged.judged_in.replace(function) == function {
            return Ok(());
        }
        let body = instructions(cx, start).take_while(|inst| inst.op != Op::FunctionEnd && cx.spend(1).is_ok());
        let mut labels = body.filter(|inst| inst.op == Op::Label);
        let Some(first) = labels.next() else { return Ok(()) };
        if let Some(load) = slots::mixing_load(cx, self, variable, first.result, labels.count() as u32 + 1)? {
            cx.at.set(cx.def(load).offset);
            cx.broken(&RoutedPointerKeepsStructure, [load])?;
        }
        cx.at.set(at);
        Ok(())
    }
}

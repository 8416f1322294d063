//! Which stores reach a load of a pointer. A variable may hold pointers into different buffers one after the
//! other: it chooses between them only where both can reach the same load.

use super::flow::{Graph, Source};
use crate::rules::prelude::*;

/// The labels that an instruction branches to.
fn targets<'a>(cx: &Context, inst: &Inst<'a>) -> impl Iterator<Item = Id> + use<'a> {
    let [selector] = inst.args();
    let (labels, step) = match inst.op {
        Op::Branch => (inst.operands, 1),
        Op::BranchConditional => (inst.operands.get(1..3).unwrap_or_default(), 1),
        Op::Switch => (inst.from(1), 1 + cx.type_of(selector).width.div_ceil(32) as usize),
        _ => (&[][..], 1),
    };
    labels.iter().enumerate().filter(move |(index, _)| index.is_multiple_of(step)).map(|(_, &label)| label)
}

/// A load of the variable that can yield pointers into two structures, in the function that has this many blocks.
pub(super) fn mixing_load(
    cx: &Context,
    graph: &Graph,
    variable: Id,
    first_label: Id,
    blocks: u32,
) -> Check<Option<Id>> {
    let index = |label| cx.slot(cx.def(label));
    cx.spend(blocks as usize)?;
    cx.arena.temp(|temp| {
        // What the variable may hold at the start of each block that has been reached.
        let (at_start, is_waiting) = (temp.column(blocks, None::<Source>)?, temp.column(blocks, false)?);
        let mut waiting = temp.stack(blocks)?;
        waiting.push(first_label);
        while let Some(label) = waiting.pop() {
            is_waiting.set(index(label), false);
            let (mut held, mut offset) = (at_start.get(index(label)).unwrap_or_default(), cx.def(label).offset);
            loop {
                offset += cx.words_at(offset).len() as u32;
                let inst = cx.inst_at(offset);
                let [pointer, object] = inst.args();
                cx.spend(1 + inst.operands.len() / 4)?;
                match inst.op {
                    Op::Label | Op::FunctionEnd => break,
                    Op::Load if pointer == variable && held == Source::MANY => return Ok(Some(inst.result)),
                    Op::Store if pointer == variable => held = graph.structure(object),
                    // These may write the variable under another name.
                    Op::Store if cx.op_of(pointer) != Op::Variable && cx.type_of(pointer) == cx.type_of(variable) => {
                        held = Source::NONE
                    }
                    Op::FunctionCall | Op::CopyMemory | Op::CopyMemorySized => held = Source::NONE,
                    _ => {}
                }
                for target in targets(cx, &inst) {
                    let old = at_start.get(index(target));
                    let new = Some(old.unwrap_or_default().or(held));
                    at_start.set(index(target), new);
                    if new != old && !is_waiting.get(index(target)) {
                        is_waiting.set(index(target), true);
                        waiting.push(target);
                    }
                }
            }
        }
        Ok(None)
    })
}

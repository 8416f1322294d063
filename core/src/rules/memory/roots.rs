//! Following a pointer back to where it starts.

use crate::rules::prelude::*;

/// The instructions that a trace passes through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Through {
    Copies,
    /// Copies, and access chains of every kind.
    Chains,
    /// Untyped access chains, and loads through untyped pointers.
    Untyped,
}

/// Shorter traces, which are nearly all, are not remembered.
const SHORT: u32 = 8;

#[cfg_attr(feature = "fast", inline(always))]
fn step(cx: &Context, id: Id, through: Through) -> Option<Id> {
    let def = cx.def(id);
    let [first, second] = crate::decode::first(crate::decode::from(cx.words(), def.offset as usize + 3));
    match def.op {
        Op::CopyObject if through != Through::Untyped => Some(first),
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain
            if through == Through::Chains =>
        {
            Some(first)
        }
        op if super::chains::is_untyped(op) && through != Through::Copies => Some(second),
        Op::Load if through == Through::Untyped && cx.type_of(first).op == Op::TypeUntypedPointerKHR => Some(first),
        _ => None,
    }
}

pub(crate) fn root(cx: &Context, pointer: Id, through: Through) -> Check<Id> {
    let key = |id: Id| u64::from(id) << 2 | through as u64;
    let (mut root, mut steps) = (pointer, 0);
    while let Some(base) = step(cx, root, through) {
        let known = if steps < SHORT { None } else { cx.variables.roots.get(key(root)) };
        (root, steps) = (known.map_or(base, |known| known.get()), steps + 1);
    }
    let mut passed = pointer;
    for _ in 0..if steps > 2 * SHORT { steps } else { 0 } {
        cx.variables.roots.entry(&cx.arena, key(passed), root)?;
        passed = step(cx, passed, through).unwrap_or(root);
    }
    Ok(root)
}

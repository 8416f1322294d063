//! Lines and columns against the source text that a module embeds.
//!
//! Each string is measured once, however many sources use it. The slot of a string or a DebugSource holds the
//! index of its first piece.

use crate::rules::prelude::*;
use crate::tables::SourcePiece;

rules! {
    DebugLineInSource: "line {n} is past the end of {id}, which has {n} lines";
    DebugColumnInLine: "column {n} is past the end of line {n}, whose last is {n}";
    DebugSourceContinuesSource stricter("NonSemantic.Shader.DebugInfo, DebugSourceContinued"):
        "DebugSourceContinued must directly follow DebugSource or DebugSourceContinued";
}

/// A bit for each byte as low as a line ending, and perhaps for some after one. Most words have none.
#[inline(always)]
fn low_bytes(word: u32) -> u32 {
    word.wrapping_sub(0x0e0e_0e0e) & !word & 0x8080_8080
}

/// Calls `line` with the number of columns of each line, its end included. Returns whether a last line is left open.
#[inline(always)]
fn each_line(text: &[u32], mut line: impl FnMut(u32)) -> bool {
    let (mut columns, mut previous) = (1, b'\n');
    for &word in text {
        if low_bytes(word) == 0 {
            (columns, previous) = (columns + 4, b' ');
            continue;
        }
        for byte in word.to_le_bytes().into_iter().take_while(|&byte| byte != 0) {
            match byte {
                b'\n' if previous == b'\r' => {}
                b'\n' | b'\r' => line(core::mem::replace(&mut columns, 1)),
                _ => columns += 1,
            }
            previous = byte;
        }
    }
    if columns > 1 {
        line(columns);
    }
    previous != b'\n'
}

/// The piece for an OpString that is about to be added to the list. Any other id gives an empty one.
fn measure<'a>(cx: &Context<'a>, inst: &Inst, id: Id) -> Check<SourcePiece<'a>> {
    let end = inst.offset + cx.words_at(inst.offset).len() as u32;
    let (string, empty) = (cx.definition(id), SourcePiece { end, ..SourcePiece::default() });
    if string.op != Op::String {
        return Ok(empty);
    }
    if let Some(SourcePiece { lines, is_open, .. }) = cx.source_pieces.get(cx.slot(cx.def(id))) {
        return Ok(SourcePiece { lines, is_open, ..empty });
    }
    // The terminating zero makes room for a last line that has no ending.
    let most = string.operands.iter().fold(0, |most, &word| most + low_bytes(word).count_ones());
    let (room, mut count) = (cx.arena.slice(most as usize, |_| 0)?, 0);
    let is_open = each_line(string.operands, |columns| {
        room.get_mut(count).into_iter().for_each(|slot| *slot = columns);
        count += 1;
    });
    let lines = room.get(..count).unwrap_or_default();
    cx.set_slot(id, cx.source_pieces.len());
    Ok(SourcePiece { lines, is_open, ..empty })
}

pub(super) fn begin<'a>(cx: &Context<'a>, inst: &Inst) -> Check {
    let ([_, text], index) = (inst.args(), cx.source_pieces.len());
    cx.set_slot(inst.result, index);
    cx.push(&cx.source_pieces, SourcePiece { first: index, last: index, ..measure(cx, inst, text)? }).map(drop)
}

pub(super) fn extend<'a>(cx: &Context<'a>, inst: &Inst) -> Check {
    let ([text], pieces) = (inst.args(), &cx.source_pieces);
    let Some(previous) = pieces.iter().next_back().filter(|previous| previous.end == inst.offset) else {
        return cx.broken(&DebugSourceContinuesSource, []);
    };
    let mut piece = SourcePiece { first: previous.first, before: previous.line_count(), ..measure(cx, inst, text)? };
    if previous.is_open && !piece.lines.is_empty() {
        piece.before = piece.before.saturating_sub(1);
        piece.carried = previous.columns(piece.before).saturating_sub(1);
    }
    let last = cx.push(pieces, piece)?;
    if let Some(first) = pieces.cells().get(piece.first as usize) {
        first.update(|first| SourcePiece { last, ..first });
    }
    Ok(())
}

/// Checks a position in a DebugSource, if that has text. Line zero stands for no position.
#[inline(always)]
pub(super) fn contains(cx: &Context, source: Id, line: u32, column: u32) -> Check {
    let (def, all) = (cx.def(source), cx.source_pieces.cells());
    // A source that is named before its definition has no known text yet.
    let Some(first) = all.get(cx.slot(def) as usize).filter(|_| line != 0 && def.offset < cx.at.get()) else {
        return Ok(());
    };
    let (mut piece, index) = (first.get(), line - 1);
    let mut count = piece.line_count();
    if piece.first != piece.last {
        let pieces = all.get(piece.first as usize..=piece.last as usize).unwrap_or_default();
        count = pieces.last().map_or(0, |last| last.get().line_count());
        let after = pieces.partition_point(|piece| piece.get().before <= index);
        piece = pieces.get(after.wrapping_sub(1)).map_or(piece, core::cell::Cell::get);
    }
    if count != 0 {
        require!(cx, line <= count, DebugLineInSource, line, source, count);
        require!(cx, column <= piece.columns(index), DebugColumnInLine, column, line, piece.columns(index));
    }
    Ok(())
}

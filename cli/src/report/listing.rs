//! Lays out the instructions that a diagnostic points at. Line N is the module's Nth instruction.

use crate::module::{Module, Names, Token};
use annotate_snippets::{Annotation, AnnotationKind, Snippet};
use std::collections::BTreeMap;
use std::ops::Range;

/// The renderer shows a short gap between two marked lines in full.
const NEIGHBOURS: usize = 3;
/// A longer instruction shows only so many tokens, and those that are marked.
const LEADING_TOKENS: usize = 14;

/// Marks that are further apart go into snippets of their own, as each line between them costs the renderer memory.
const WIDEST_GAP: usize = 10_000;

/// An underline in one instruction.
pub struct Mark {
    pub instruction: usize,
    /// An index of the instruction's tokens, where zero is the opcode.
    pub token: usize,
    pub kind: AnnotationKind,
    pub label: Option<String>,
}

/// One instruction's text, and the place of each token that is shown.
fn line(tokens: &[Token], names: &Names, is_marked: impl Fn(usize) -> bool) -> (String, BTreeMap<usize, Range<usize>>) {
    let (mut text, mut places) = (String::new(), BTreeMap::new());
    let result = tokens.iter().position(|token| matches!(token, Token::Result(_)));
    for index in result.into_iter().chain((0..tokens.len()).filter(|&index| Some(index) != result)) {
        if index >= LEADING_TOKENS && !is_marked(index) {
            text += if text.ends_with(" ... ") { "" } else { "... " };
            continue;
        }
        let start = text.len();
        match &tokens[index] {
            Token::Result(id) | Token::Id(id) => text += &names.of(*id),
            Token::Name(word) | Token::Literal(word) => text += word,
        }
        places.insert(index, start..text.len());
        text += if Some(index) == result { " = " } else { " " };
    }
    text.pop();
    (text, places)
}

/// The snippet with the primary mark comes first.
pub fn snippets(module: &Module, names: &Names, mut marks: Vec<Mark>) -> Vec<Snippet<'static, Annotation<'static>>> {
    marks.sort_by_key(|mark| mark.instruction);
    let mut runs: Vec<_> = marks.chunk_by(|a, b| b.instruction - a.instruction <= WIDEST_GAP).collect();
    runs.sort_by_key(|run| run.iter().all(|mark| mark.kind != AnnotationKind::Primary));
    runs.into_iter().map(|run| snippet(module, names, run)).collect()
}

fn snippet(module: &Module, names: &Names, marks: &[Mark]) -> Snippet<'static, Annotation<'static>> {
    let first = marks.iter().map(|mark| mark.instruction).min().unwrap_or_default();
    let last = marks.iter().map(|mark| mark.instruction).max().unwrap_or_default();
    let (mut source, mut annotations) = (String::new(), Vec::new());
    for index in first..=last {
        if marks.iter().any(|mark| mark.instruction.abs_diff(index) <= NEIGHBOURS) {
            let own = || marks.iter().filter(|mark| mark.instruction == index);
            let tokens = module.tokens(&module.instructions[index]);
            let (text, places) = line(&tokens, names, |token| own().any(|mark| mark.token == token));
            annotations.extend(own().filter_map(|mark| {
                let place = places.get(&mark.token)?;
                Some(mark.kind.span(source.len() + place.start..source.len() + place.end).label(mark.label.clone()))
            }));
            source += &text;
        }
        source.push('\n');
    }
    Snippet::source(source).line_start(first + 1).annotations(annotations)
}

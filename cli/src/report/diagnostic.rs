//! A broken rule, shown as rustc would show it.

use super::listing::{self, Mark};
use super::{causes, escaped, render};
use crate::module::{self, Module, Names, SourceLine, Token};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Snippet};
use spvgate::grammar::{Kind, Op};
use spvgate::{Diagnostic, Env};

const LISTED_ENTRY_POINTS: usize = 3;
const LONGEST_SOURCE_LINE: usize = 200;

pub fn text(file: &str, bytes: &[u8], diagnostic: &Diagnostic, env: Env) -> String {
    let words = module::words(bytes);
    let module = Module::new(&words);
    let names = Names::new(&module);
    let message = diagnostic.message().to_string();
    let ids: Vec<u32> = diagnostic.ids().collect();
    // A fault of the whole module is shown at the id that it names, if that is anywhere.
    let index = module.index_at(diagnostic.offset as usize).or_else(|| module.index_of(*ids.first()?));

    let title = Level::ERROR.primary_title(with_names(&message, &names)).id(diagnostic.rule.name());
    let group = match index {
        Some(index) => {
            let snippets = listing::snippets(&module, &names, marks(&module, &names, index, &ids, &message));
            title.elements(snippets.into_iter().map(|snippet| snippet.path(file)))
        }
        None => title.element(Origin::path(file)),
    };
    let notes = [
        diagnostic.vuid().map(|vuid| vuid.to_string()),
        index.and_then(|index| whereabouts(&module, &names, index)),
        diagnostic
            .rule
            .clause()
            .map(|clause| format!("the rule is from {clause}, and `--like-spirv-val` turns it off")),
    ];
    let group = group
        .elements(notes.into_iter().flatten().map(|note| Level::NOTE.message(note)))
        .elements(causes::likely(bytes, &words, env).map(|cause| Level::HELP.message(cause)));
    let source = index.and_then(|index| module.source_line(index)).or_else(|| module.declaration_line(*ids.first()?));
    render(&[group].into_iter().chain(source.map(source_group)).collect::<Vec<_>>())
}

/// Replaces each `%12` with the id's name.
fn with_names(message: &str, names: &Names) -> String {
    let mut pieces = message.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_digit());
        text += &piece[..piece.len() - rest.len()].parse().map_or("%".into(), |id| names.of(id));
        text += rest;
    }
    text
}

/// The operand at fault, then the definitions that bear on it.
fn marks(module: &Module, names: &Names, index: usize, ids: &[u32], message: &str) -> Vec<Mark> {
    let instruction = &module.instructions[index];
    let tokens = module.tokens(instruction);
    let place_of =
        |id: u32| tokens.iter().position(|token| matches!(token, Token::Id(own) | Token::Result(own) if *own == id));
    let words = || message.split(|letter: char| !letter.is_alphanumeric() && !"_%".contains(letter));
    let is_mentioned =
        |text: &str| text.split('|').any(|part| words().any(|word| word == part.trim_matches(['!', '"'])));
    let named = || tokens.iter().rposition(|token| matches!(token, Token::Name(text) if is_mentioned(text)));
    let quoted = || tokens.iter().position(|token| matches!(token, Token::Literal(text) if is_mentioned(text)));
    let blamed = ids.first().and_then(|&id| place_of(id));
    let token = blamed.or_else(named).or_else(quoted).unwrap_or_default();

    // A message says what an operand must be, and the label says what it is.
    let value = match tokens[token] {
        Token::Id(id) if words().any(|word| word == "must") => {
            module.definition(id).filter(|value| value.op != Op::Function)
        }
        _ => None,
    };
    let label = value.and_then(|value| value.result_type()).map(|ty| format!("this has type {}", names.of(ty)));
    let mut marks = vec![Mark { instruction: index, token, kind: AnnotationKind::Primary, label }];

    // An instruction without a result, such as a decoration, is about its first operand.
    let subject = match tokens.get(1) {
        Some(&Token::Id(id)) if instruction.result().is_none() && ids.is_empty() => Some(id),
        _ => None,
    };
    for id in ids.iter().copied().chain(subject) {
        let Some(definition) = module.index_of(id).filter(|&at| marks.iter().all(|mark| mark.instruction != at)) else {
            continue;
        };
        let token =
            module.tokens(&module.instructions[definition]).iter().position(|token| *token == Token::Result(id));
        let label = Some("defined here".into());
        marks.push(Mark {
            instruction: definition,
            token: token.unwrap_or_default(),
            kind: AnnotationKind::Context,
            label,
        });
    }
    marks
}

/// The function that holds an instruction, and the entry points that reach it.
fn whereabouts(module: &Module, names: &Names, index: usize) -> Option<String> {
    let function = module.function_at(index)?;
    let entries = module.entry_points_reaching(function);
    let mut text = format!("in function {}", names.of(function));
    for (count, entry) in entries.iter().take(LISTED_ENTRY_POINTS).enumerate() {
        let model = Kind::ExecutionModel.name_of(entry.word(0)).unwrap_or("unknown");
        text += &format!("{} the {model} entry point {:?}", if count == 0 { ", of" } else { " and" }, entry.label(2));
    }
    if entries.len() > LISTED_ENTRY_POINTS {
        text += &format!(" and {} more", entries.len() - LISTED_ENTRY_POINTS);
    }
    Some(text)
}

fn source_group(SourceLine { file, line, text }: SourceLine) -> Group<'static> {
    let title = Level::NOTE.secondary_title("compiled from this line");
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else {
        return title.element(Origin::path(escaped(&file)).line(line as usize));
    };
    let text = escaped(&text.trim_end().replace('\t', "    ").chars().take(LONGEST_SOURCE_LINE).collect::<String>());
    let code = text.len() - text.trim_start().len()..text.len();
    title.element(
        Snippet::source(text)
            .path(escaped(&file))
            .line_start(line as usize)
            .annotation(AnnotationKind::Primary.span(code)),
    )
}

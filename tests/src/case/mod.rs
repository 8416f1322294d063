//! Reads a file of rule cases, and expands each case into its twins.

mod boilerplate;
mod header;
mod names;
mod request;
mod section;

use crate::assembler::{self, Instruction, Module, text};
use anyhow::{Context, Result, bail, ensure};
pub use header::Header;
pub use request::Asked;
use std::collections::HashMap;
use std::fmt;

/// One header and its lines, with the snippets filled in.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The file's path below `cases`, without its extension.
    pub topic: String,
    pub line: usize,
    /// The rule that must fire. A case without one only has to pass.
    pub rule: Option<String>,
    header: String,
    lines: Vec<(Twins, String)>,
}

/// The twins that a line is in.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Twins {
    All,
    Passing,
    Failing,
}

/// One module of a case.
#[derive(Clone, Debug)]
pub struct Twin {
    /// Zero for the passing twin.
    pub index: usize,
    pub header: Header,
    pub instructions: Vec<Instruction>,
    pub module: Module,
}

/// The cases of a file.
pub fn parse(topic: &str, source: &str) -> Result<Vec<Case>> {
    let (mut cases, mut snippets, mut defaults) = (Vec::new(), HashMap::new(), "");
    let mut lines = text::lines(source).filter(|(_, line)| !line.is_empty()).peekable();
    let is_heading = |line: &str| ["===", "@snippet", "@defaults"].iter().any(|mark| line.starts_with(mark));
    while let Some((line, heading)) = lines.next() {
        let mut case = Case { topic: topic.into(), line, ..Case::default() };
        let (mark, rest) = first_word(heading);
        let (name, words) = first_word(rest);
        while let Some((number, line)) = lines.next_if(|(_, line)| !is_heading(line)) {
            case.add(line, &snippets).with_context(|| format!("tests/cases/{topic}.spvasm:{number}"))?;
        }
        match mark {
            "@defaults" if case.lines.is_empty() => defaults = rest,
            "@snippet" => {
                case.header = format!("{} {words}", case.header);
                snippets.insert(name, case);
            }
            "===" if !name.is_empty() => {
                case.rule = (name != "valid").then(|| name.into());
                case.header = format!("{defaults} {} {words}", case.header);
                cases.push(case);
            }
            _ => bail!("{case}: lines belong under `=== RuleName` or `@snippet name`"),
        }
    }
    Ok(cases)
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(first, rest)| (first, rest.trim_start()))
}

/// The text with each `[[a|b]]` replaced by its alternative for one twin, and the most alternatives that any has.
fn choose(mut line: &str, twin: usize) -> (String, usize) {
    let (mut chosen, mut most) = (String::new(), 1);
    while let Some((before, (form, after))) =
        line.split_once("[[").and_then(|(before, rest)| Some((before, rest.split_once("]]")?)))
    {
        // With spaced bars between the alternatives, the others can join masks.
        let alternatives: Vec<&str> = form.split(if form.contains(" | ") { " | " } else { "|" }).collect();
        chosen.extend([before, alternatives[twin.min(alternatives.len() - 1)]]);
        most = most.max(alternatives.len());
        line = after;
    }
    (chosen + line, most)
}

impl Case {
    fn add(&mut self, line: &str, snippets: &HashMap<&str, Case>) -> Result<()> {
        let (twins, line) = match line.split_at_checked(1) {
            Some(("+", rest)) => (Twins::Passing, rest.trim_start()),
            Some(("-", rest)) => (Twins::Failing, rest.trim_start()),
            _ => (Twins::All, line),
        };
        let Some((name, arguments)) = line.strip_prefix('@').map(first_word) else {
            self.lines.push((twins, line.into()));
            return Ok(());
        };
        let snippet = snippets.get(name).with_context(|| format!("no snippet above is named `{name}`"))?;
        let fill = |line: &str| {
            let numbered = text::tokens(arguments).zip(1..);
            numbered.fold(line.replace("$*", arguments), |line, (argument, number)| {
                line.replace(&format!("${number}"), argument)
            })
        };
        self.header = format!("{} {}", self.header, fill(&snippet.header));
        let kept = snippet.lines.iter().filter(|(own, _)| twins == Twins::All || [Twins::All, twins].contains(own));
        self.lines.extend(kept.map(|(own, line)| (if twins == Twins::All { *own } else { twins }, fill(line))));
        Ok(())
    }

    /// The passing twin, then the failing ones.
    pub fn twins(&self) -> Result<Vec<Twin>> {
        let counts =
            self.lines.iter().map(|(twins, line)| choose(line, 0).1.max(1 + usize::from(*twins != Twins::All)));
        let count = counts.fold(choose(&self.header, 0).1, usize::max);
        ensure!(count > 1 || self.rule.is_none(), "nothing tells the twins apart: use `+`, `-` or `[[good|bad]]`");
        (0..count).map(|index| self.twin(index).with_context(|| self.twin_name(index))).collect()
    }

    pub fn twin_name(&self, index: usize) -> String {
        match (&self.rule, index) {
            (None, _) => format!("module {}", index + 1),
            (_, 0) => "passing twin".into(),
            _ => format!("failing twin {index}"),
        }
    }

    /// The rule that a twin must break.
    pub fn rule_of(&self, twin: &Twin) -> Option<&str> {
        self.rule.as_deref().filter(|_| twin.index > 0)
    }

    fn written(&self, index: usize) -> Vec<section::Placed> {
        let absent = if index == 0 { Twins::Failing } else { Twins::Passing };
        section::place(self.lines.iter().filter(|(twins, _)| *twins != absent).map(|(_, line)| choose(line, index).0))
    }

    fn twin(&self, index: usize) -> Result<Twin> {
        let header = Header::parse(&choose(&self.header, index).0)?;
        let instructions = match header.raw {
            true => self.written(index).into_iter().map(|(_, instruction)| instruction).collect(),
            false => boilerplate::complete(&header, self.written(index), &self.written(0))?,
        };
        let mut module = assembler::assemble(&instructions, header.minor())?;
        for &(offset, word) in &header.patches {
            module.words[offset] = word;
        }
        module.words.truncate(header.length.unwrap_or(usize::MAX));
        Ok(Twin { index, header, instructions, module })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "tests/cases/{}.spvasm:{} {}", self.topic, self.line, self.rule.as_deref().unwrap_or("valid"))
    }
}

impl Twin {
    /// The module as a file holds it.
    pub fn bytes(&self) -> Vec<u8> {
        let words = self.module.words.iter().flat_map(|word| word.to_ne_bytes());
        words.chain(std::iter::repeat_n(0, self.header.trailing)).collect()
    }

    /// The module as spirv-as reads it.
    pub fn assembly(&self) -> String {
        self.instructions.iter().map(|instruction| format!("{instruction}\n")).collect()
    }

    /// Whether any word is given as a number, in place of what it stands for.
    pub fn has_raw_words(&self) -> bool {
        self.instructions
            .iter()
            .any(|each| each.operands.iter().chain([&each.opcode]).any(|token| token.starts_with('!')))
    }
}

//! Cuts assembly text into lines, tokens and instructions.

use spvgate::grammar::Kind;
use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

/// One instruction as it is written.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// With its `%`.
    pub result: Option<String>,
    pub opcode: String,
    pub operands: Vec<String>,
}

/// The number of the core instruction with this name or alias.
pub fn opcode(name: &str) -> Option<u32> {
    static OPCODES: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
        Kind::Op.entries().filter_map(|entry| Some((Kind::Op.name_of(entry.value())?, entry.value()))).collect()
    });
    OPCODES.get(name).copied().or_else(|| Kind::Op.value_of(name))
}

/// Splits at the marks that stand outside strings.
fn split_unquoted(text: &str, is_mark: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped, mut comment) = (false, false, false);
    text.split(move |letter| {
        match letter {
            '\n' if comment => comment = false,
            _ if comment => return false,
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            ';' if !quoted => comment = true,
            _ => {}
        }
        !quoted && is_mark(letter)
    })
}

/// Each line's number and its text without the comment. A string may run over several lines.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    split_unquoted(text, |letter| letter == '\n').scan(1, |next, line| {
        let number = std::mem::replace(next, *next + 1 + line.matches('\n').count());
        Some((number, split_unquoted(line, |letter| letter == ';').next()?.trim()))
    })
}

pub fn tokens(line: &str) -> impl Iterator<Item = &str> {
    split_unquoted(line, char::is_whitespace).filter(|token| !token.is_empty())
}

/// The instructions of a line. A new one starts at each `%name =` and each opcode.
pub fn instructions(line: &str) -> Vec<Instruction> {
    let tokens: Vec<&str> = tokens(line).collect();
    let mut rest = tokens.as_slice();
    let mut found: Vec<Instruction> = Vec::new();
    loop {
        rest = match (rest, found.last_mut()) {
            ([], _) => return found,
            ([result, "=", name, rest @ ..], _) => {
                found.push(Instruction {
                    result: Some(result.to_string()),
                    opcode: name.to_string(),
                    operands: vec![],
                });
                rest
            }
            ([token, rest @ ..], Some(last)) if !token.starts_with("Op") || opcode(token).is_none() => {
                last.operands.push(token.to_string());
                rest
            }
            ([name, rest @ ..], _) => {
                found.push(Instruction { result: None, opcode: name.to_string(), operands: vec![] });
                rest
            }
        };
    }
}

/// The content of a string token.
pub fn unquoted(token: &str) -> Option<String> {
    let mut letters = token.strip_prefix('"')?.strip_suffix('"')?.chars();
    Some(
        std::iter::from_fn(|| {
            letters.next().and_then(|letter| if letter == '\\' { letters.next() } else { Some(letter) })
        })
        .collect(),
    )
}

impl Instruction {
    /// The operand in this place, not counting the result, or an empty one.
    pub fn operand(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", String::as_str)
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(result) = &self.result {
            write!(out, "{result} = ")?;
        }
        out.write_str(&self.opcode)?;
        self.operands.iter().try_for_each(|operand| write!(out, " {operand}"))
    }
}

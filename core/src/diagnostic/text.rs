//! Fills a rule's placeholders. No text comes from the module.

use super::Diagnostic;
use crate::Env;
use crate::class::Class;
use crate::conditions::Conditions;
use crate::grammar::{Category, Extension, Kind};
use core::fmt::{self, Display, Formatter};

/// A diagnostic's message, for `Display`.
#[derive(Clone, Copy, Debug)]
pub struct Message(pub(super) Diagnostic);

/// A diagnostic's valid-usage id, for `Display`.
#[derive(Clone, Copy, Debug)]
pub struct Vuid(pub(super) Diagnostic);

/// The text before and after the first `mark`. The standard searchers keep panic paths.
pub(super) fn split(text: &str, mark: u8) -> (&str, &str) {
    match text.bytes().position(|byte| byte == mark) {
        Some(at) => (text.get(..at).unwrap_or_default(), text.get(at + 1..).unwrap_or_default()),
        None => (text, ""),
    }
}

/// Each run of plain text, with the placeholder that follows it, if any.
pub(super) fn pieces(mut template: &str) -> impl Iterator<Item = (&str, &str)> {
    core::iter::from_fn(move || {
        let (plain, rest) = split(Some(template).filter(|rest| !rest.is_empty())?, b'{');
        let placeholder;
        (placeholder, template) = split(rest, b'}');
        Some((plain, placeholder))
    })
}

fn enumerant(out: &mut Formatter, kind: Kind, value: u32) -> fmt::Result {
    if let Some(name) = kind.name_of(value) {
        return out.write_str(name);
    }
    if kind.category() != Category::BitEnum || value.count_ones() < 2 {
        out.write_str(kind.name())?;
        return write!(out, " {value}");
    }
    let bits = (0..32).map(|bit| value & (1 << bit)).filter(|&bit| bit != 0);
    list(out, bits.map(|bit| kind.name_of(bit).unwrap_or("an unknown bit")), " and ")
}

/// Writes `a, b or c`.
pub(crate) fn list<'a>(out: &mut Formatter, items: impl Iterator<Item = &'a str>, last: &str) -> fmt::Result {
    let mut items = items.peekable();
    let mut first = true;
    while let Some(item) = items.next() {
        if !core::mem::take(&mut first) {
            out.write_str(if items.peek().is_some() { ", " } else { last })?;
        }
        out.write_str(item)?;
    }
    Ok(())
}

impl Display for Message {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Diagnostic { rule, args, .. } = self.0;
        if cfg!(feature = "messages") {
            let mut args = args.into_iter();
            for (plain, placeholder) in pieces(rule.message()) {
                out.write_str(plain)?;
                let value = args.next().unwrap_or_default();
                match placeholder {
                    "" => {}
                    "id" => write!(out, "%{value}")?,
                    "n" => write!(out, "{value}")?,
                    "hex" => write!(out, "{value:#x}")?,
                    "class" => Class(value).fmt(out)?,
                    "models" => {
                        let names =
                            Conditions(value).models().filter_map(|model| Kind::ExecutionModel.name_of(model.0));
                        list(out, names, " or ")?;
                    }
                    "env" => out.write_str(Env::from_number(value).map_or("", Env::name))?,
                    "Extension" => out.write_str(Extension(value as u16).name())?,
                    "operand" => enumerant(out, Kind(value as u8), args.next().unwrap_or_default())?,
                    kind => enumerant(out, Kind::named(kind).ok_or(fmt::Error)?, value)?,
                }
            }
        } else {
            out.write_str(rule.name())?;
            args.iter().try_for_each(|value| write!(out, " {value}"))?;
        }
        out.write_str(if rule.is_stricter() { " (stricter than spirv-val)" } else { "" })
    }
}

impl Display for Vuid {
    /// `{BuiltIn}` is the diagnostic's first value, and `{number}` its last.
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let [built_in, .., number] = self.0.args;
        for (plain, placeholder) in pieces(self.0.rule.vuid().unwrap_or_default()) {
            out.write_str(plain)?;
            match placeholder {
                "BuiltIn" => out.write_str(Kind::BuiltIn.name_of(built_in).unwrap_or_default())?,
                "number" => write!(out, "{number:05}")?,
                _ => {}
            }
        }
        Ok(())
    }
}

//! Fills a rule's placeholders. No text comes from the module.
//!
//! Nothing here uses `write!`, whose calls through pointers would leave the stack with no provable bound.

use super::Diagnostic;
use crate::Env;
use crate::class::Class;
use crate::conditions::Conditions;
use crate::grammar::{BuiltIn, Category, Extension, Kind};
use core::fmt::{self, Display, Formatter, Write};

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

/// Writes at least `width` digits.
pub(crate) fn number<const RADIX: u32>(out: &mut impl Write, value: u32, width: u32) -> fmt::Result {
    let digits = core::iter::successors(Some(value), |rest| Some(rest / RADIX).filter(|&rest| rest != 0)).count();
    (0..width.max(digits as u32)).rev().try_for_each(|place| {
        let digit = ((0..place).fold(value, |rest, _| rest / RADIX) % RADIX) as u8;
        out.write_char(char::from(digit + if digit < 10 { b'0' } else { b'a' - 10 }))
    })
}

fn decimal(out: &mut impl Write, prefix: &str, value: u32) -> fmt::Result {
    out.write_str(prefix)?;
    number::<10>(out, value, 1)
}

fn enumerant(out: &mut impl Write, kind: Kind, value: u32) -> fmt::Result {
    if let Some(name) = kind.name_of(value) {
        return out.write_str(name);
    }
    if kind.category() != Category::BitEnum || value.count_ones() < 2 {
        out.write_str(kind.name())?;
        return decimal(out, " ", value);
    }
    let bits = (0..32).map(|bit| value & (1 << bit)).filter(|&bit| bit != 0);
    list(out, bits.map(|bit| kind.name_of(bit).unwrap_or("an unknown bit")), " and ")
}

/// Writes `a, b or c`.
pub(crate) fn list<'a>(out: &mut impl Write, items: impl Iterator<Item = &'a str>, last: &str) -> fmt::Result {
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

impl Message {
    pub(super) fn write_to(&self, out: &mut impl Write) -> fmt::Result {
        let Diagnostic { rule, args, .. } = self.0;
        if cfg!(feature = "messages") {
            let mut args = args.into_iter();
            for (plain, placeholder) in pieces(rule.message()) {
                out.write_str(plain)?;
                let value = args.next().unwrap_or_default();
                match placeholder {
                    "" => {}
                    "id" => decimal(out, "%", value)?,
                    "n" => decimal(out, "", value)?,
                    "hex" => out.write_str("0x").and_then(|()| number::<16>(out, value, 1))?,
                    "class" => Class(value).write_to(out)?,
                    "models" => {
                        let names =
                            Conditions(value).models().filter_map(|model| Kind::ExecutionModel.name_of(model.0));
                        list(out, names, " or ")?;
                    }
                    "env" => out.write_str(Env::from_number(value).map_or("", Env::name))?,
                    "Extension" => out.write_str(Extension(value as u16).name())?,
                    "operand" => enumerant(out, Kind(value as u8), args.next().unwrap_or_default())?,
                    #[cfg(feature = "admission")]
                    name if crate::admission::text::fill(out, name, value)? => {}
                    kind => enumerant(out, Kind::named(kind).ok_or(fmt::Error)?, value)?,
                }
            }
        } else {
            rule.write_name(out)?;
            args.iter().try_for_each(|value| decimal(out, " ", *value))?;
        }
        out.write_str(if self.0.is_specialized() { ", once specialized" } else { "" })?;
        out.write_str(if rule.is_stricter() { " (stricter than spirv-val)" } else { "" })
    }
}

impl Vuid {
    /// Writes what `Display` does, without `core::fmt`'s machinery.
    pub fn write_to(&self, out: &mut impl Write) -> fmt::Result {
        let [built_in, .., last] = self.0.args;
        for (plain, placeholder) in pieces(self.0.vuid_template().unwrap_or_default()) {
            out.write_str(plain)?;
            match placeholder {
                "BuiltIn" => out.write_str(BuiltIn(built_in).name())?,
                #[cfg(feature = "admission")]
                "CreateInfo" => out.write_str(crate::admission::text::create_info(last))?,
                "number" => number::<10>(out, last, 5)?,
                _ => {}
            }
        }
        Ok(())
    }
}

impl Display for Message {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_to(out)
    }
}

impl Display for Vuid {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.write_to(out)
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::{format, string::String};

    #[test]
    fn without_its_wording_a_diagnostic_still_tells_its_rule() {
        let refusal = crate::validate(&[], &Default::default(), &mut []).result().unwrap_err();
        let crate::Refusal::Invalid(crate::Diagnostic { rule, .. }) = refusal else { panic!("{refusal}") };
        let label = if cfg!(feature = "names") { rule.name().into() } else { format!("rule {:#010x}", rule.code()) };
        assert_eq!(format!("{rule:?}"), label);
        assert_eq!(format!("{refusal}").starts_with(&label), !cfg!(feature = "messages"));
    }

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        for value in [0, 9, 10, 15, 16, 4210, 99_999, 100_000, u32::MAX] {
            let mut text = String::new();
            super::number::<10>(&mut text, value, 5).and(super::number::<16>(&mut text, value, 1)).unwrap();
            assert_eq!(text, format!("{value:05}{value:x}"));
        }
    }
}

//! Writes a named constant for every kind, opcode, enumerant and extension.

use super::Kind;
use anyhow::Result;
use std::fmt::Write;

/// Rust's spelling of an item's name.
fn identifier(kind: &Kind, name: &str) -> String {
    match name.strip_prefix("Op") {
        Some(bare) if kind.name == "Op" => bare.into(),
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => format!("_{name}"),
        _ => name.into(),
    }
}

fn block(out: &mut String, head: &str, items: impl Iterator<Item = (String, usize)>) -> Result<()> {
    writeln!(out, "{head} {{")?;
    for (name, value) in items {
        writeln!(out, "    {name} = {value},")?;
    }
    Ok(writeln!(out, "}});")?)
}

pub fn write(kinds: &[Kind], extensions: &[&str], source: &str) -> Result<String> {
    let mut out = String::from("use super::*;\n\n");
    writeln!(out, "/// The grammar that the tables were made from.\npub const SOURCE: &str = {source:?};\n")?;
    block(&mut out, "constants!(Kind", kinds.iter().map(|kind| kind.name.clone()).zip(0..))?;
    block(&mut out, "constants!(Extension", extensions.iter().map(|name| name.replacen("SPV_", "", 1)).zip(0..))?;
    for kind in kinds.iter().filter(|kind| !kind.slots.is_empty()) {
        let maker = match (kind.name.as_str(), kind.category.as_str()) {
            ("Op" | "Capability", _) => "constants",
            (_, "BitEnum") => "bit_enum",
            _ => "value_enum",
        };
        let items = kind.items().flat_map(|(slot, item)| {
            let value = if kind.name == "Capability" { slot } else { item.value as usize };
            item.names().map(move |name| (identifier(kind, name), value))
        });
        block(&mut out, &format!("{maker}!({}", kind.name), items)?;
    }
    Ok(out)
}

//! Writes the look-up tables. Equal operand lists and equal gates are stored once.

use super::Kind;
use super::json::Item;
use anyhow::{Context, Result};
use indexmap::IndexSet;
use std::collections::BTreeSet;
use std::fmt::{Display, Write};

/// An entry holds a value below this itself, and any other as a place in `LARGE_VALUES`.
const SMALL_VALUES: u32 = 0x3f00;

/// What enables an item: a range of minor versions, capability slots and extension numbers.
#[derive(PartialEq, Eq, Hash)]
struct Gate {
    first: u8,
    last: u8,
    capabilities: Vec<usize>,
    extensions: Vec<usize>,
}

fn minor(version: Option<&str>, absent: u8) -> Result<u8> {
    match version {
        None => Ok(absent),
        Some("None") => Ok(u8::MAX),
        Some(version) => Ok(version.strip_prefix("1.").context("only SPIR-V 1.x is known")?.parse()?),
    }
}

fn gate(item: &Item, capabilities: &Kind, extensions: &[&str]) -> Result<Gate> {
    let slot = |name: &String| {
        let found = capabilities.items().find(|(_, each)| each.names().any(|alias| alias == name));
        found.map(|(slot, _)| slot).with_context(|| format!("unknown capability {name}"))
    };
    Ok(Gate {
        first: minor(item.version.as_deref(), 0)?,
        last: minor(item.last_version.as_deref(), u8::MAX)?,
        capabilities: item.capabilities.iter().map(slot).collect::<Result<_>>()?,
        extensions: item.extensions.iter().filter_map(|name| extensions.iter().position(|each| each == name)).collect(),
    })
}

fn operands(item: &Item) -> Vec<String> {
    let quantity = |quantifier: &str| match quantifier {
        "?" => "optional",
        "*" => "any",
        _ => "one",
    };
    item.operands.iter().map(|operand| format!("{}(Kind::{})", quantity(&operand.quantifier), operand.kind)).collect()
}

fn array<T: Display>(
    out: &mut String,
    name: &str,
    ty: &str,
    per_line: usize,
    items: impl IntoIterator<Item = T>,
) -> Result<()> {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    writeln!(out, "pub static {name}: [{ty}; {}] = [", items.len())?;
    for line in items.chunks(per_line) {
        writeln!(out, "    {},", line.join(", "))?;
    }
    Ok(writeln!(out, "];")?)
}

/// Where each of several lists starts when they are laid end to end, and where the last one ends.
fn starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

/// One string holds all names, since a pointer for each would cost more than the text.
fn names(out: &mut String, table: &str, names: &[&str]) -> Result<()> {
    writeln!(out, "pub static {table}: Names = Names {{ starts: &{table}_STARTS, text: \"\\")?;
    for line in names.chunks(6).map(<[&str]>::concat).filter(|line| !line.is_empty()) {
        writeln!(out, "    {line}\\")?;
    }
    writeln!(out, "\" }};")?;
    array(out, &format!("{table}_STARTS"), "u16", 16, starts(names.iter().map(|name| name.len())))
}

pub fn write(kinds: &[Kind], extensions: &[&str]) -> Result<String> {
    let capabilities =
        kinds.iter().find(|kind| kind.name == "Capability").context("the grammar has no capabilities")?;
    let mut gates = IndexSet::from([Gate { first: 0, last: u8::MAX, capabilities: vec![], extensions: vec![] }]);
    let mut lists = IndexSet::<_>::from_iter((0..4).map(|count| vec!["one(Kind::LiteralInteger)".to_string(); count]));
    let (mut tables, mut entries, mut entry_names, mut aliases) = (vec![], vec![], vec![], vec![]);
    for kind in kinds {
        tables.push(format!(
            "table(Category::{}, {}, {}, {})",
            kind.category,
            entries.len(),
            kind.dense,
            kind.slots.len()
        ));
        for slot in &kind.slots {
            entry_names.push(slot.as_ref().map_or("", |item| &item.name));
            let Some(item) = slot else {
                entries.push("GAP".to_string());
                continue;
            };
            let gate = gates.insert_full(gate(item, capabilities, extensions)?).0;
            entries.push(format!("entry({}, {gate}, {})", item.value, lists.insert_full(operands(item)).0));
            aliases
                .extend(item.aliases.iter().map(|alias| format!("(Kind::{}, {alias:?}, {})", kind.name, item.value)));
        }
    }

    let out = &mut String::from("use super::rows::*;\nuse super::{Category, Entry, Gate, Kind, Operand};\n\n");
    array(out, "TABLES", "Table", 3, tables)?;
    array(out, "ENTRIES", "Entry", 6, entries)?;
    let values = kinds.iter().flat_map(|kind| kind.slots.iter().flatten()).map(|item| item.value);
    let large: BTreeSet<u32> = values.chain([u32::MAX]).filter(|&value| value >= SMALL_VALUES).collect();
    array(out, "LARGE_VALUES", "u32", 10, large)?;
    array(out, "OPERANDS", "Operand", 5, lists.iter().flatten())?;
    array(out, "OPERAND_STARTS", "u16", 16, starts(lists.iter().map(Vec::len)))?;
    let enabler_starts = starts(gates.iter().map(|gate| gate.capabilities.len() + gate.extensions.len()));
    let gate_rows = gates.iter().zip(enabler_starts).map(|(gate, start)| {
        format!("gate({}, {}, {start}, {}, {})", gate.first, gate.last, gate.capabilities.len(), gate.extensions.len())
    });
    array(out, "GATES", "Gate", 4, gate_rows)?;
    array(out, "ENABLERS", "u16", 20, gates.iter().flat_map(|gate| gate.capabilities.iter().chain(&gate.extensions)))?;
    array(out, "ALIASES", "(Kind, &str, u32)", 2, aliases)?;
    names(out, "KIND_NAMES", &kinds.iter().map(|kind| kind.name.as_str()).collect::<Vec<_>>())?;
    names(out, "EXTENSION_NAMES", extensions)?;
    let built_ins = kinds.iter().filter(|kind| kind.name == "BuiltIn").flat_map(|kind| &kind.slots);
    names(out, "BUILT_IN_NAMES", &Vec::from_iter(built_ins.map(|slot| slot.as_ref().map_or("", |item| &item.name))))?;
    names(out, "ENTRY_NAMES", &entry_names)?;
    Ok(std::mem::take(out))
}

//! The Khronos grammar files, as they are written.

use anyhow::{Context, Result};
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
pub struct Grammar {
    #[serde(default)]
    pub major_version: u32,
    #[serde(default)]
    pub minor_version: u32,
    #[serde(default)]
    pub revision: u32,
    pub instructions: Vec<Item>,
    #[serde(default)]
    pub operand_kinds: Vec<OperandKind>,
}

#[derive(Deserialize)]
pub struct OperandKind {
    pub kind: String,
    pub category: String,
    #[serde(default)]
    pub enumerants: Vec<Item>,
}

/// An instruction or an enumerant.
#[derive(Deserialize)]
pub struct Item {
    #[serde(alias = "opname", alias = "enumerant")]
    pub name: String,
    #[serde(alias = "opcode", deserialize_with = "number")]
    pub value: u32,
    #[serde(default, alias = "parameters")]
    pub operands: Vec<Operand>,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub extensions: Vec<String>,
    pub version: Option<String>,
    #[serde(rename = "lastVersion")]
    pub last_version: Option<String>,
}

#[derive(Deserialize)]
pub struct Operand {
    pub kind: String,
    #[serde(default)]
    pub quantifier: String,
}

/// Values are numbers, or strings in decimal or hexadecimal.
fn number<'de, D: serde::Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    let text = serde_json::Value::deserialize(from)?.to_string();
    let text = text.trim_matches('"');
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16))
        .map_err(serde::de::Error::custom)
}

pub fn read(path: &Path) -> Result<Grammar> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_str(&text).with_context(|| format!("{} is not a SPIR-V grammar", path.display()))
}

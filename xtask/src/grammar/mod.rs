//! Turns the Khronos JSON grammars into the core's static tables.

mod constants;
mod json;
mod tables;

use anyhow::{Result, ensure};
use json::Item;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

/// The extended instruction sets: our name for each, and its file's.
const SETS: &[(&str, &str)] = &[
    ("Glsl", "glsl.std.450"),
    ("OpenCl", "opencl.std.100"),
    ("DebugInfo", "debuginfo"),
    ("OpenClDebug", "opencl.debuginfo.100"),
    ("ShaderDebug", "nonsemantic.shader.debuginfo"),
    ("GraphDebug", "nonsemantic.graph.debuginfo"),
    ("Clspv", "nonsemantic.clspvreflection"),
    ("Vksp", "nonsemantic.vkspreflection"),
    ("AmdGcn", "spv-amd-gcn-shader"),
    ("AmdBallot", "spv-amd-shader-ballot"),
    ("AmdVertexParameter", "spv-amd-shader-explicit-vertex-parameter"),
    ("AmdTrinary", "spv-amd-shader-trinary-minmax"),
    ("Tosa", "tosa.001000.1"),
    ("ArmMotion", "arm.motion-engine.100"),
    ("ArmMl", "arm.experimental-ml-operations"),
];

/// Extensions that change rules but add no token, so that no grammar names them.
const TOKENLESS_EXTENSIONS: &[&str] = &[
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_KHR_non_semantic_info",
    "SPV_VALIDATOR_ignore_type_decl_unique",
];

/// Tables hold a slot for every value up to a gap this wide, so that common values need no search.
const WIDEST_GAP: u32 = 30;

/// An operand kind, the core opcodes or an extended set.
struct Kind {
    name: String,
    category: String,
    /// The first `dense` slots are indexed by value, with `None` for unassigned ones. The rest are sorted.
    slots: Vec<Option<Item>>,
    dense: usize,
}

impl Kind {
    fn new(name: &str, category: &str, mut items: Vec<Item>) -> Self {
        items.sort_by_key(|item| item.value);
        items.dedup_by_key(|item| item.value);
        let (mut slots, mut dense) = (Vec::new(), 0);
        for item in items {
            if dense == slots.len() && item.value <= dense as u32 + WIDEST_GAP {
                slots.resize_with(item.value as usize, || None);
                dense = slots.len() + 1;
            }
            slots.push(Some(item));
        }
        Self { name: name.into(), category: category.into(), slots, dense }
    }

    /// The items, each with its slot.
    fn items(&self) -> impl Iterator<Item = (usize, &Item)> {
        self.slots.iter().enumerate().filter_map(|(slot, item)| Some((slot, item.as_ref()?)))
    }
}

impl Item {
    fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }
}

/// Sets reuse kind names with other values, so each set's own kinds take its name as a prefix.
fn extended_set(name: &str, mut set: json::Grammar) -> Vec<Kind> {
    let own: Vec<String> = set.operand_kinds.iter().map(|kind| kind.kind.clone()).collect();
    let prefixed = |kind: &str| format!("{name}{}", kind.trim_start_matches("Debug"));
    for operand in set.instructions.iter_mut().flat_map(|item| &mut item.operands) {
        if own.contains(&operand.kind) {
            operand.kind = prefixed(&operand.kind);
        }
    }
    let kinds =
        set.operand_kinds.into_iter().map(|kind| Kind::new(&prefixed(&kind.kind), &kind.category, kind.enumerants));
    std::iter::once(Kind::new(name, "Instructions", set.instructions)).chain(kinds).collect()
}

fn checkout_revision(dir: &Path) -> Result<String> {
    let git = Command::new("git").arg("-C").arg(dir).args(["rev-parse", "--short=8", "HEAD"]).output()?;
    ensure!(git.status.success(), "{} is not a git checkout: name its commit with --revision", dir.display());
    Ok(String::from_utf8(git.stdout)?.trim().into())
}

pub fn generate(dir: &Path, revision: Option<String>) -> Result<()> {
    let nested = dir.join("include/spirv/unified1");
    let files = if nested.is_dir() { &nested } else { dir };
    let core = json::read(&files.join("spirv.core.grammar.json"))?;
    let commit = match revision {
        Some(revision) => format!(" {revision}"),
        None if nested.is_dir() => format!(" {}", checkout_revision(dir)?),
        None => String::new(),
    };
    let source = format!(
        "SPIR-V {}.{} revision {}, SPIRV-Headers{commit}",
        core.major_version, core.minor_version, core.revision
    );

    let mut kinds = vec![Kind::new("Op", "Instructions", core.instructions)];
    kinds.extend(core.operand_kinds.into_iter().map(|kind| Kind::new(&kind.kind, &kind.category, kind.enumerants)));
    for (name, file) in SETS {
        kinds.extend(extended_set(name, json::read(&files.join(format!("extinst.{file}.grammar.json")))?));
    }
    let named = kinds.iter().flat_map(Kind::items).flat_map(|(_, item)| &item.extensions).map(String::as_str);
    let extensions: BTreeSet<&str> = named.chain(TOKENLESS_EXTENSIONS.iter().copied()).collect();
    let extensions: Vec<&str> = extensions.into_iter().collect();

    let header = format!("// Generated by `cargo xtask grammar` from {source}. Do not edit.\n\n");
    let out = crate::root().join("core/src/grammar/generated");
    std::fs::write(out.join("constants.rs"), header.clone() + &constants::write(&kinds, &extensions, &source)?)?;
    std::fs::write(out.join("tables.rs"), header + &tables::write(&kinds, &extensions)?)?;
    Ok(())
}

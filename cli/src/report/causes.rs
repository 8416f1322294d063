//! Names the mishaps that make a good module look invalid.

use crate::input::DAMAGED_AS_TEXT;
use crate::module;
use spvgate::Env;
use spvgate::grammar::Op;

/// What probably happened to a refused module, and what to do.
pub fn likely(bytes: &[u8], words: &[u32], env: Env) -> Option<String> {
    if words.is_empty() && bytes.len() >= 4 {
        Some("the file is not a SPIR-V module".into())
    } else if !bytes.len().is_multiple_of(4) {
        Some(format!("either the file is truncated, or {DAMAGED_AS_TEXT}"))
    } else if let Some(advice) = words.get(1).and_then(|&version| newer_environment(version, env)) {
        Some(advice)
    } else {
        ends_early(words).then(|| "the module stops short, so the file may be truncated".into())
    }
}

fn newer_environment(version: u32, env: Env) -> Option<String> {
    let [0, 1, minor, 0] = version.to_be_bytes() else { return None };
    if minor <= env.spirv_minor() {
        return None;
    }
    let fitting = env.upgraded_for(minor).or(Env::Spirv1_0.upgraded_for(minor))?;
    Some(format!("use `--target-env {}`, or compile the shader for {}", fitting.name(), env.name()))
}

/// Whether the module ends inside an instruction or a function, or before the code that it promises.
fn ends_early(words: &[u32]) -> bool {
    let (mut is_unfinished, mut has_memory_model, mut has_code) = (false, false, false);
    for instruction in module::instructions(words) {
        match instruction.op {
            _ if instruction.is_cut => return words[instruction.offset] >> 16 != 0,
            Op::MemoryModel => has_memory_model = true,
            Op::EntryPoint => is_unfinished |= !has_code,
            Op::Function => (is_unfinished, has_code) = (true, true),
            Op::FunctionEnd => is_unfinished = false,
            _ => {}
        }
    }
    is_unfinished || !(has_memory_model || has_code)
}

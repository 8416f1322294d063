//! Holds the assembler against spirv-as, and the cases against spirv-val.

use crate::case::{Case, Twin};
use crate::runner;
use anyhow::{Context, Result, bail, ensure};
use spvgate::{Api, Outcome};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

fn run(command: &mut Command, input: &[u8]) -> Result<Output> {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    // A tool that refuses its arguments reads nothing, and its own message says more than the broken pipe.
    let _ = child.stdin.take().context("no pipe")?.write_all(input);
    Ok(child.wait_with_output()?)
}

fn complaint(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).trim().replace('\n', "\n    ")
}

/// Checks one twin with the tools in `prefix/bin`.
pub fn check(prefix: &Path, case: &Case, twin: &Twin) -> Result<()> {
    check_words(&prefix.join("bin/spirv-as"), twin)?;
    // spirv-val has no devices and no WebGPU environment, misspells --max-struct-depth and misreads --max-switch-branches.
    let (limits, usual) = (twin.header.options.limits, spvgate::Limits::UNIVERSAL);
    let sets_either = (limits.struct_depth, limits.switch_branches) != (usual.struct_depth, usual.switch_branches);
    if twin.header.options.env.api() == Api::WebGpu || sets_either || twin.header.asked.is_some() {
        return Ok(());
    }
    check_verdict(&prefix.join("bin/spirv-val"), case, twin)
}

fn check_words(tool: &Path, twin: &Twin) -> Result<()> {
    // spirv-as takes a raw first word for an operand of the instruction before.
    if twin.header.length.is_some() || twin.instructions.iter().any(|each| each.opcode.starts_with('!')) {
        return Ok(());
    }
    let output = run(Command::new(tool).args(["-o", "-", "-"]), twin.assembly().as_bytes())?;
    if !output.status.success() {
        // After a raw word it reads no names, and some faults it will not assemble at all.
        ensure!(twin.has_raw_words() || twin.index > 0, "spirv-as refuses the text: {}", complaint(&output));
        return Ok(());
    }
    let theirs: Vec<u32> = output.stdout.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    let ours = &twin.module.words;
    if let Some(at) = (5..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at)) {
        let instruction =
            &twin.instructions[twin.module.starts.partition_point(|&start| start <= at).saturating_sub(1)];
        bail!("in `{instruction}`, we assemble {:x?} and spirv-as {:x?}", ours.get(at), theirs.get(at));
    }
    Ok(())
}

fn check_verdict(tool: &Path, case: &Case, twin: &Twin) -> Result<()> {
    let header = &twin.header;
    let bytes = twin.bytes();
    let output =
        run(Command::new(tool).args(["--target-env", header.options.env.name()]).args(&header.flags).arg("-"), &bytes)?;
    let (admits, message) = (output.status.success(), complaint(&output));
    match case.rule_of(twin).map(runner::rule_named) {
        None if header.reference_refuses => ensure!(!admits, "spirv-val admits it, so `reference-refuses` is wrong"),
        None => ensure!(admits, "spirv-val refuses it: {message}"),
        Some(Some(rule)) if rule.is_stricter() => {
            ensure!(
                admits || header.reference_refuses,
                "the rule is marked stricter, but spirv-val refuses it: {message}"
            );
        }
        Some(_) => ensure!(!admits, "spirv-val admits it"),
    }
    if let Outcome::Invalid(diagnostic) = runner::outcome(twin, &header.options)
        && let Some(vuid) = message.split(['[', ']', ' ']).find(|word| word.starts_with("VUID-"))
        && diagnostic.vuid().is_none_or(|ours| ours.to_string() != vuid)
    {
        println!("note: {case}: spirv-val names {vuid}");
    }
    Ok(())
}

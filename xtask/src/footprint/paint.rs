//! Runs the library in QEMU, with `xtask/probe`, to see how much stack it really takes.

use super::{TARGET, Tools};
use crate::library::output;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Writes the rule cases' modules as the probe reads them: each after its length, and then an end mark.
pub fn modules(tools: &Tools) -> Result<PathBuf> {
    let (folder, file) = (tools.folder.join("cases"), tools.folder.join("modules.bin"));
    let _ = fs::remove_dir_all(&folder);
    output(Command::new(env!("CARGO")).current_dir(crate::root()).args(["cases", "--export"]).arg(&folder))?;
    let mut bytes = Vec::new();
    for entry in fs::read_dir(folder)? {
        let module = fs::read(entry?.path())?;
        bytes.extend((module.len() as u32).to_le_bytes().iter().chain(&module));
    }
    bytes.extend(u32::MAX.to_le_bytes());
    fs::write(&file, bytes)?;
    Ok(file)
}

pub fn stack_used(tools: &Tools, archive: &Path, modules: &Path) -> Result<u32> {
    let (source, probe) = (crate::root().join("xtask/probe"), tools.folder.join("probe.elf"));
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "-O", "-Clto", "-Dwarnings", "--target", TARGET, "--sysroot", &tools.sysroot]);
    rustc.args([source.join("link.x").as_path(), archive].map(|file| format!("-Clink-arg={}", file.display())));
    output(rustc.arg(source.join("main.rs")).arg("-o").arg(&probe))?;

    let mut qemu = Command::new("qemu-system-arm");
    qemu.args(["-machine", "mps2-an386", "-display", "none", "-chardev", "stdio,id=out"]);
    qemu.args(["-semihosting-config", "enable=on,chardev=out", "-device"]);
    qemu.arg(format!("loader,addr=0x21000000,force-raw=on,file={}", modules.display()));
    let printed = output(qemu.arg("-kernel").arg(&probe))?;
    printed.parse().with_context(|| format!("the probe printed `{printed}`"))
}

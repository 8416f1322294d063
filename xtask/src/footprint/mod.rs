//! Measures the C library's flash and stack on a Cortex-M4.
//!
//! Each image is the whole C interface, linked with nothing but the compiler's own `memcpy` and its kin. A panic path
//! would need `abort`, and an allocation an allocator, so the link also proves that there is neither.

mod paint;
mod stack;

use crate::library::{self, Build, output};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGET: &str = "thumbv7em-none-eabihf";
const STACK_LIMIT: u32 = 4 << 10;

struct Configuration {
    name: &'static str,
    features: &'static str,
    flash_limit: Option<u32>,
}

const CONFIGURATIONS: [Configuration; 7] = [
    Configuration { name: "default: all, fast, admission", features: "default", flash_limit: None },
    Configuration { name: "every rule, text", features: "all-rules,messages", flash_limit: None },
    Configuration { name: "every rule, names, no text", features: "all-rules,names", flash_limit: Some(256 << 10) },
    Configuration { name: "every rule, no text", features: "all-rules", flash_limit: Some(256 << 10) },
    Configuration { name: "graphics, images, no text", features: "graphics,images", flash_limit: None },
    Configuration { name: "smallest, text", features: "messages", flash_limit: None },
    Configuration { name: "smallest, no text", features: "", flash_limit: Some(128 << 10) },
];

#[derive(clap::Args)]
pub struct Footprint {
    /// Confirm each stack bound by running the rule cases on a painted stack. Needs qemu-system-arm.
    #[arg(long)]
    paint: bool,
    /// List the frames of each deepest path.
    #[arg(long)]
    frames: bool,
    /// Measure only this list of Cargo features.
    #[arg(long)]
    features: Option<String>,
}

/// Where the target's `core` is, and where images go.
struct Tools {
    sysroot: String,
    linker: PathBuf,
    folder: PathBuf,
}

impl Tools {
    fn find() -> Result<Self> {
        let print = |what| output(Command::new("rustc").args(["--print", what])).map(|line| line.trim().to_owned());
        let mut sysroot = print("sysroot")?;
        if !Path::new(&sysroot).join("lib/rustlib").join(TARGET).is_dir() {
            let found = output(Command::new(crate::root().join(".ci/sysroot")).arg(TARGET));
            sysroot = found.with_context(|| format!("run `rustup target add {TARGET}`"))?.trim().into();
        }
        let folder = crate::root().join("target/footprint");
        std::fs::create_dir_all(&folder)?;
        Ok(Self { sysroot, linker: Path::new(&print("target-libdir")?).join("../bin/rust-lld"), folder })
    }

    fn archive(&self, features: &str) -> Result<PathBuf> {
        let is_for_speed = features.split(',').any(|feature| matches!(feature, "default" | "fast"));
        let profile = if is_for_speed { "release" } else { "small" };
        let build = Build { target: Some(TARGET.into()), profile: profile.into(), features: features.into() };
        let mut cargo = build.command();
        cargo.args(["--quiet", "--crate-type=staticlib"]);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("--sysroot={}", self.sysroot));
        library::files(&mut cargo)?.pop().context("cargo made no library")
    }

    /// Links everything that an export reaches.
    fn image(&self, archive: &Path) -> Result<PathBuf> {
        let image = self.folder.join("library.elf");
        let mut linker = Command::new(&self.linker);
        linker.args(["-flavor", "gnu", "--gc-sections", "--emit-relocs", "--entry=spvgate_validate"]);
        output(linker.arg("--undefined-glob=spvgate_*").arg(archive).arg("-o").arg(&image))
            .context("if `abort` is undefined, the library can panic")?;
        Ok(image)
    }
}

/// Code and constants. The library has no variables, so there is nothing else.
fn flash(image: &Path) -> Result<u32> {
    let table = output(Command::new("llvm-size").arg(image))?;
    let sizes: Vec<u32> = table.split_whitespace().filter_map(|field| field.parse().ok()).collect();
    let &[flash, data, zeroed, ..] = &sizes[..] else { anyhow::bail!("cannot read llvm-size's table:\n{table}") };
    ensure!(data + zeroed == 0, "the library has {} bytes of global state", data + zeroed);
    Ok(flash)
}

impl Footprint {
    pub fn run(&self) -> Result<()> {
        let tools = Tools::find()?;
        let modules = self.paint.then(|| paint::modules(&tools)).transpose()?;
        let chosen: Vec<_> = match &self.features {
            Some(features) => vec![(features.as_str(), features.as_str(), None)],
            None => CONFIGURATIONS.iter().map(|each| (each.name, each.features, each.flash_limit)).collect(),
        };
        let cell = |bytes: Option<u32>| bytes.map_or("-".into(), |bytes| bytes.to_string());
        println!("{:32} {:>8} {:>8} {:>8} {:>8} {:>8}", "bytes", "flash", "limit", "stack", "limit", "painted");
        let mut faults = Vec::new();
        for (name, features, flash_limit) in chosen {
            let archive = tools.archive(features)?;
            let image = tools.image(&archive)?;
            let (flash, path) = (flash(&image)?, stack::deepest_path(&image)?);
            let stack: u32 = path.iter().map(|frame| frame.bytes).sum();
            let painted = modules.as_ref().map(|modules| paint::stack_used(&tools, &archive, modules)).transpose()?;
            println!("{name:32} {flash:8} {:>8} {stack:8} {STACK_LIMIT:8} {:>8}", cell(flash_limit), cell(painted));
            if self.frames {
                path.iter().for_each(|frame| println!("{:12} {}", frame.bytes, frame.function));
            }
            let checks = [
                (flash_limit.is_some_and(|limit| flash > limit), "the flash is over its limit"),
                (stack > STACK_LIMIT, "the stack is over its limit"),
                (painted.is_some_and(|painted| painted > stack), "more stack was used than the bound allows"),
            ];
            faults.extend(checks.iter().filter(|(is_found, _)| *is_found).map(|(_, fault)| format!("{name}: {fault}")));
        }
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(())
    }
}

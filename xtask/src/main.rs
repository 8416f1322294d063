//! Project chores, run as `cargo xtask`.

mod device;
mod footprint;
mod grammar;
mod header;
mod install;
mod library;
mod rules;
mod vuids;

use clap::Parser;
use std::path::{Path, PathBuf};

#[derive(Parser)]
enum Task {
    /// Regenerates the tables of device features, limits and requirements.
    Device {
        /// The Vulkan registry, vk.xml.
        xml: PathBuf,
    },
    /// Regenerates the core's grammar tables from the Khronos JSON grammars.
    Grammar {
        /// A SPIRV-Headers checkout, or a folder that holds its JSON grammars.
        dir: PathBuf,
        /// The SPIRV-Headers commit to name in the tables. By default, the checkout's.
        #[arg(long)]
        revision: Option<String>,
    },
    /// Regenerates docs/rules.md, the two tables of VUIDs and the end of docs/differences.md from the rules' declarations.
    Rules {
        /// Only fail if a page is out of date.
        #[arg(long)]
        check: bool,
    },
    /// Regenerates ffi/include/spvgate.h from the C interface's source.
    Header {
        /// Only fail if the header is out of date.
        #[arg(long)]
        check: bool,
    },
    /// Builds the C library, and installs it with its header and its pkg-config and CMake files.
    Install(install::Install),
    /// Prints the C library's flash and worst-case stack on a Cortex-M4, and fails past their limits. Needs LLVM's tools.
    Footprint(footprint::Footprint),
}

/// The workspace's root folder.
fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Writes a generated file of the project or, with `check`, fails if `task` has yet to write it.
fn write_generated(file: &str, text: &str, task: &str, check: bool) -> anyhow::Result<()> {
    let path = root().join(file);
    if check {
        let is_current = std::fs::read_to_string(path).is_ok_and(|written| written.lines().eq(text.lines()));
        anyhow::ensure!(is_current, "{file} is out of date: run `cargo xtask {task}`");
        return Ok(());
    }
    Ok(std::fs::write(path, text)?)
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Device { xml } => device::generate(&xml),
        Task::Grammar { dir, revision } => grammar::generate(&dir, revision),
        Task::Rules { check } => rules::generate(check),
        Task::Header { check } => header::generate(check),
        Task::Install(install) => install.run(),
        Task::Footprint(footprint) => footprint.run(),
    }
}

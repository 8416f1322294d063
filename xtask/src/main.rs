//! Project chores, run as `cargo xtask`.

mod grammar;
mod rules;

use clap::Parser;
use std::path::{Path, PathBuf};

#[derive(Parser)]
enum Task {
    /// Regenerates the core's grammar tables from the Khronos JSON grammars.
    Grammar {
        /// A SPIRV-Headers checkout, or a folder that holds its JSON grammars.
        dir: PathBuf,
        /// The SPIRV-Headers commit to name in the tables. By default, the checkout's.
        #[arg(long)]
        revision: Option<String>,
    },
    /// Regenerates docs/rules.md from the rules' declarations.
    Rules {
        /// Only fail if the page is out of date.
        #[arg(long)]
        check: bool,
    },
}

/// The workspace's root folder.
fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Grammar { dir, revision } => grammar::generate(&dir, revision),
        Task::Rules { check } => rules::generate(check),
    }
}

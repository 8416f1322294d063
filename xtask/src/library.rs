//! Builds the C library.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// What to build the C library for.
#[derive(clap::Args)]
pub struct Build {
    /// A Rust target, such as thumbv7em-none-eabihf. By default, this machine.
    #[arg(long)]
    pub target: Option<String>,
    /// The Cargo profile: `release` for speed or `small` for flash.
    #[arg(long, default_value = "release")]
    pub profile: String,
    /// The whole list of Cargo features, with commas between them.
    #[arg(long, default_value = "default")]
    pub features: String,
}

#[derive(Deserialize)]
struct CargoMessage {
    #[serde(default)]
    filenames: Vec<PathBuf>,
}

impl Build {
    /// `cargo rustc` for the library. Add to it, and pass it to [`files`].
    pub fn command(&self) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(crate::root());
        cargo.args(["rustc", "--package=spvgate-ffi", "--message-format=json-render-diagnostics"]);
        cargo.args(["--no-default-features", "--features", &self.features, "--profile", &self.profile]);
        cargo.args(self.target.iter().flat_map(|target| ["--target", target]));
        cargo
    }
}

/// Runs a build, and gives the files of its last crate.
pub fn files(cargo: &mut Command) -> Result<Vec<PathBuf>> {
    let output = output(cargo)?;
    let messages = output.lines().filter_map(|line| serde_json::from_str::<CargoMessage>(line).ok());
    messages.map(|message| message.filenames).rfind(|files| !files.is_empty()).context("cargo built nothing")
}

/// Runs a command, and gives what it prints.
pub fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed");
    Ok(String::from_utf8(output.stdout)?)
}

//! Installs the C library, its header, and the files that build systems find it by.

use crate::library::{self, Build};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Component, Path, PathBuf};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAJOR: &str = env!("CARGO_PKG_VERSION_MAJOR");

#[derive(clap::Args)]
pub struct Install {
    /// Where to install. Nothing installed names this folder, so it may be moved afterwards.
    #[arg(long)]
    prefix: PathBuf,
    /// The libraries' folder, within the prefix.
    #[arg(long, default_value = "lib")]
    libdir: PathBuf,
    #[command(flatten)]
    build: Build,
}

/// Replaces a file rather than overwriting it, since a running program may have it mapped.
fn place(path: &Path, make: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    let _ = fs::remove_file(path);
    let made = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| make(path));
    made.with_context(|| format!("cannot write {}", path.display()))?;
    println!("{}", path.display());
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    place(to, |to| fs::copy(from, to).map(drop))
}

impl Install {
    pub fn run(&self) -> Result<()> {
        let is_within = self.libdir.components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_within, "--libdir must be a folder within the prefix, such as lib64");
        let target = self.build.target.as_deref().unwrap_or(std::env::consts::OS);
        ensure!(!target.contains("windows"), "for Windows, use `cargo build --release --package spvgate-ffi`");

        let (unversioned, shared, naming) = if target.contains("macos") || target.contains("apple") {
            ("libspvgate.dylib", format!("libspvgate.{MAJOR}.dylib"), "-install_name,@rpath/")
        } else {
            ("libspvgate.so", format!("libspvgate.so.{MAJOR}"), "-soname,")
        };
        let mut cargo = self.build.command();
        let files = library::files(cargo.args(["--", &format!("-Clink-arg=-Wl,{naming}{shared}")]))?;
        let built = |name: &str| files.iter().find(|file| file.extension() == Path::new(name).extension());

        let (source, lib) = (crate::root().join("ffi"), self.prefix.join(&self.libdir));
        copy(&source.join("include/spvgate.h"), &self.prefix.join("include/spvgate.h"))?;
        copy(built("libspvgate.a").context("cargo made no static library")?, &lib.join("libspvgate.a"))?;
        if let Some(file) = built(unversioned) {
            copy(file, &lib.join(&shared))?;
            #[cfg(unix)]
            place(&lib.join(unversioned), |link| std::os::unix::fs::symlink(&shared, link))?;
        }

        let values = [
            ("@VERSION@", VERSION),
            ("@MAJOR@", MAJOR),
            ("@INCLUDE_FROM_LIB@", &("../".repeat(self.libdir.components().count()) + "include")),
            ("@STATIC@", "libspvgate.a"),
            ("@SHARED@", built(unversioned).map_or("", |_| &shared)),
        ];
        let templates = [
            ("pkgconfig", "spvgate.pc"),
            ("cmake/spvgate", "spvgate-config.cmake"),
            ("cmake/spvgate", "spvgate-config-version.cmake"),
        ];
        for (folder, name) in templates {
            let template = fs::read_to_string(source.join("install").join(name))?;
            let text = values.iter().fold(template, |text, (mark, value)| text.replace(mark, value));
            place(&lib.join(folder).join(name), |path| fs::write(path, text))?;
        }
        Ok(())
    }
}

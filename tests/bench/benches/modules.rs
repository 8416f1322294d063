//! Times each interface, and the other validators, on a folder of modules.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use spvgate::Env;
use spvgate_bench::contenders::{self, Contender};
use spvgate_bench::least_seconds;
use std::hint::black_box;
use std::path::{Path, PathBuf};

/// Prints megabytes a second by size of module, and each validator's ratio to SPIRV-Tools on the same modules.
#[derive(Parser)]
struct Arguments {
    /// A folder of .spv files. Those under a folder that is named for an environment are validated in that one.
    folder: PathBuf,
    /// SPIRV-Tools' shared library.
    #[arg(long, default_value = "libSPIRV-Tools-shared.so")]
    spirv_tools: PathBuf,
    /// spvgate's shared C library.
    #[arg(long)]
    c_library: Option<PathBuf>,
    /// spvgate's drop-in library.
    #[arg(long)]
    drop_in: Option<PathBuf>,
    /// The environment of all other files.
    #[arg(long, default_value = "spv1.6", value_parser = |name: &str| Env::named(name).ok_or("no such environment"))]
    target_env: Env,
    /// Time the modules that SPIRV-Tools refuses, in place of those that it admits.
    #[arg(long)]
    invalid: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

const GROUPS: [(&str, usize); 4] =
    [("under 2 KB", 2 << 10), ("2 to 16 KB", 16 << 10), ("16 to 128 KB", 128 << 10), ("over 128 KB", usize::MAX)];

struct Module {
    words: Vec<u32>,
    env: Env,
}

impl Module {
    fn bytes(&self) -> usize {
        size_of_val(self.words.as_slice())
    }
}

fn read(folder: &Path, default_env: Env) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spv")) {
            let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let env = path.iter().rev().find_map(|part| Env::named(part.to_str()?)).unwrap_or(default_env);
            modules.push(Module { words: bytemuck::pod_collect_to_vec(&bytes), env });
        }
    }
    ensure!(!modules.is_empty(), "{} holds no .spv file", folder.display());
    Ok(modules)
}

/// Rounds repeat, not modules, so that the branch predictor cannot learn one.
fn seconds(contender: &mut Contender, modules: &[&Module]) -> f64 {
    least_seconds(|| modules.iter().for_each(|module| _ = black_box(contender(&module.words, module.env))))
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut modules = read(&arguments.folder, arguments.target_env)?;
    let longest = modules.iter().map(Module::bytes).max().unwrap_or_default();
    let mut reference = contenders::spirv_tools(&arguments.spirv_tools)?;
    let mut all = vec![("spvgate", contenders::core(longest)), ("spvgate-alloc", contenders::alloc())];
    all.push(("admission", contenders::admission(longest)));
    let mut plain = contenders::core(longest);
    if let Some(path) = &arguments.c_library {
        all.push(("C interface", contenders::c_interface(path, longest)?));
    }
    if let Some(path) = &arguments.drop_in {
        all.push(("drop-in", contenders::spirv_tools(path)?));
    }
    #[cfg(feature = "naga")]
    all.push(("naga", contenders::naga()));

    let expected = !arguments.invalid;
    modules.retain(|module| reference(&module.words, module.env) == expected);
    println!(
        "| Size | Validator | Modules | MB/s | SPIRV-Tools MB/s | Ratio | Time / spvgate's |\n|---|---|--:|--:|--:|--:|--:|"
    );
    let mut least = 0;
    for (group, limit) in GROUPS {
        let sizes = std::mem::replace(&mut least, limit)..limit;
        let mut timed: Option<(Vec<bool>, f64)> = None;
        for (name, contender) in &mut all {
            // Only the modules on which the two agree are timed.
            let mut agrees =
                |module: &Module| sizes.contains(&module.bytes()) && contender(&module.words, module.env) == expected;
            let chosen: Vec<bool> = modules.iter().map(&mut agrees).collect();
            let agreed: Vec<&Module> = modules.iter().zip(&chosen).filter(|pair| *pair.1).map(|pair| pair.0).collect();
            if agreed.is_empty() {
                continue;
            }
            let known = timed.take().filter(|(earlier, _)| *earlier == chosen);
            let theirs = timed.insert(known.unwrap_or_else(|| (chosen, seconds(&mut reference, &agreed)))).1;
            let (own, megabytes) =
                (seconds(contender, &agreed), agreed.iter().map(|module| module.bytes()).sum::<usize>() as f64 / 1e6);
            let (count, speed, their_speed) = (agreed.len(), megabytes / own, megabytes / theirs);
            let (ratio, cost) = (theirs / own, own / seconds(&mut plain, &agreed));
            println!("| {group} | {name} | {count} | {speed:.0} | {their_speed:.1} | {ratio:.1} | {cost:.2} |");
        }
    }
    Ok(())
}

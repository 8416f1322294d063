//! `game-runtime FOLDER` loads the shaders of a downloaded mod, and skips those that should not reach the driver.

use anyhow::{Context, Result, ensure};
use spvgate::{Env, Options};
use spvgate_alloc::Validator;
use std::io::Read;
use std::path::Path;
use walkdir::WalkDir;

const LARGEST_SHADER: usize = 1 << 20;
const MEMORY_CAP: usize = 2 * LARGEST_SHADER + (16 << 10);

/// Gives the very bytes that were checked, so that the file cannot change in between.
fn load(path: &Path, validator: &mut Validator) -> Result<Vec<u8>> {
    let mut code = Vec::new();
    std::fs::File::open(path)?.take(LARGEST_SHADER as u64 + 1).read_to_end(&mut code)?;
    ensure!(code.len() <= LARGEST_SHADER, "it is over {LARGEST_SHADER} bytes");
    validator.validate_bytes(&code, &Options::new(Env::Vulkan1_3)).result()?;
    Ok(code)
}

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).context("usage: game-runtime FOLDER")?;
    let mut validator = Validator::with_memory_cap(MEMORY_CAP);
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("spv")) {
            // A downloaded name is untrusted too, and `{:?}` escapes it.
            match load(entry.path(), &mut validator) {
                Ok(code) => println!("loaded {:?}: {} bytes", entry.file_name(), code.len()),
                Err(error) => println!("skipped {:?}: {error}", entry.file_name()),
            }
        }
    }
    Ok(())
}

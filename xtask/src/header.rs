//! Writes the C header from the C interface's source.

use anyhow::{Result, anyhow};

pub fn generate(check: bool) -> Result<()> {
    let folder = crate::root().join("ffi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).map_err(|error| anyhow!(error))?;
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate()?.write(&mut header);
    crate::write_generated("ffi/include/spvgate.h", &String::from_utf8(header)?, "header", check)
}

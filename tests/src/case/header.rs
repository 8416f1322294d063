//! The words after a case's rule name.

use super::Asked;
use crate::assembler::word;
use crate::flags::FLAGS;
use anyhow::{Context, Error, Result, bail};
use spvgate::grammar::Kind;
use spvgate::{Api, Env, Options};

/// The module header's words that a case can set, in their order.
const HEADER_WORDS: [&str; 5] = ["magic", "version", "generator", "bound", "schema"];

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub options: Options,
    /// The options, as arguments for spirv-val.
    pub flags: Vec<String>,
    minor: Option<u8>,
    stage: Option<String>,
    pub library: bool,
    pub capabilities: Vec<String>,
    pub extensions: Vec<String>,
    /// Capabilities, extensions and modes that must not be supplied.
    pub without: Vec<String>,
    pub raw: bool,
    /// Offsets in the module's header, with their words.
    pub patches: Vec<(usize, u32)>,
    pub length: Option<usize>,
    /// Zero bytes that follow the last word.
    pub trailing: usize,
    /// spirv-val wrongly refuses the passing twin.
    pub reference_refuses: bool,
    /// A device, values or a pipeline to admit the module for.
    pub asked: Option<Asked>,
}

impl Header {
    pub fn parse(words: &str) -> Result<Self> {
        let mut header = Self::default();
        for each in words.split_whitespace() {
            header.add(each).with_context(|| format!("in the header, at `{each}`"))?;
        }
        Ok(header)
    }

    fn add(&mut self, token: &str) -> Result<()> {
        let (key, value) = token.split_once('=').unwrap_or((token, ""));
        if Asked::add(&mut self.asked, token)? {
            return Ok(());
        }
        if let Some(flag) = key.strip_prefix("--") {
            let (_, field, _) = FLAGS.iter().find(|(name, ..)| *name == flag).context("unknown flag")?;
            field.set(&mut self.options, value).map_err(Error::msg)?;
            if flag != "like-spirv-val" {
                self.flags.extend(token.split('=').map(String::from));
            }
        } else if let Some(name) = token.strip_prefix('-') {
            self.without.push(name.into());
        } else if let Some(env) = Env::named(token) {
            self.options.env = env;
        } else if let Some(minor) = token.strip_prefix("1.") {
            self.minor = Some(minor.parse()?);
        } else if Kind::ExecutionModel.value_of(token).is_some() {
            (self.stage, self.library) = (Some(token.into()), false);
        } else if Kind::Capability.value_of(token.trim_start_matches('+')).is_some() {
            self.capabilities.push(token.trim_start_matches('+').into());
        } else if token.starts_with("SPV_") {
            self.extensions.push(token.into());
        } else if let Some(offset) = HEADER_WORDS.iter().position(|&name| name == key) {
            self.patches.push((offset, word(value)?));
        } else {
            match key {
                "length" => self.length = Some(value.parse()?),
                "trailing" => self.trailing = value.parse()?,
                "raw" => self.raw = true,
                "library" => self.library = true,
                "reference-refuses" => self.reference_refuses = true,
                _ => bail!("that is no environment, version, stage, capability, extension or flag"),
            }
        }
        Ok(())
    }

    /// The minor SPIR-V version.
    pub fn minor(&self) -> u8 {
        self.minor.unwrap_or(self.options.env.spirv_minor())
    }

    pub fn stage(&self) -> &str {
        let is_opencl = matches!(self.options.env.api(), Api::OpenCl | Api::OpenClEmbedded);
        self.stage.as_deref().unwrap_or(if is_opencl { "Kernel" } else { "GLCompute" })
    }
}

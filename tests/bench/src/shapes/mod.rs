//! Valid modules that each grow in one way, chosen to load one table, log or loop of the core.

/// Declares a file's shapes, and lists them as `SHAPES`.
macro_rules! shapes {
    ($($(#[$doc:meta])* fn $name:ident($count:ident) $body:block)*) => {
        $($(#[$doc])* fn $name($count: usize) -> Source $body)*
        pub(super) const SHAPES: &[(&str, super::Shape)] = &[$((stringify!($name), $name)),*];
    };
}

mod admission;
mod code;
mod declarations;
mod interfaces;

use spvgate::{Env, Options};

/// Makes a module with about this many of something.
pub type Shape = fn(usize) -> Source;

pub fn all() -> impl Iterator<Item = (&'static str, Shape)> {
    [declarations::SHAPES, interfaces::SHAPES, code::SHAPES, admission::SHAPES].into_iter().flatten().copied()
}

/// The parts of a module. By default it is an empty compute shader.
pub struct Source {
    env: Env,
    /// Further capabilities, extensions and imports.
    head: String,
    capabilities: &'static str,
    /// Entry points and their modes.
    entry: String,
    /// Debug instructions and annotations.
    notes: String,
    globals: String,
    /// What stands between the first label of `%main` and its last OpReturn.
    body: String,
    functions: String,
    /// Replaces the id bound.
    bound: Option<u32>,
}

impl Default for Source {
    fn default() -> Self {
        Self {
            env: Env::Vulkan1_1,
            head: String::new(),
            capabilities: "OpCapability Shader\n",
            entry: "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n".into(),
            notes: String::new(),
            globals: String::new(),
            body: String::new(),
            functions: String::new(),
            bound: None,
        }
    }
}

const BASICS: &str = "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%bool = OpTypeBool\n%u32 = OpTypeInt 32 0\n\
    %f32 = OpTypeFloat 32\n%true = OpConstantTrue %bool\n%0 = OpConstant %u32 0\n%1 = OpConstant %u32 1\n\
    %half = OpConstant %f32 0.5\n";

impl Source {
    /// An OpenCL kernel, whose control flow need not be structured.
    fn kernel(body: String) -> Self {
        let entry = "OpEntryPoint Kernel %main \"main\"\n".into();
        Self {
            env: Env::OpenCl2_2,
            capabilities: "OpCapability Kernel\nOpCapability Addresses\n",
            entry,
            body,
            ..Self::default()
        }
    }

    pub fn assemble(self) -> anyhow::Result<(Vec<u32>, Options)> {
        let Self { env, head, capabilities, entry, notes, globals, body, functions, bound } = self;
        let memory = if env == Env::OpenCl2_2 { "Physical32 OpenCL" } else { "Logical GLSL450" };
        let main = function("main", &body);
        let text =
            format!("{capabilities}{head}OpMemoryModel {memory}\n{entry}{notes}{BASICS}{globals}{main}{functions}");
        let mut words = spvgate_tests::assembler::assemble_text(&text, env.spirv_minor())?.words;
        words[3] = bound.unwrap_or(words[3]);
        let mut options = Options::default();
        options.env = env;
        Ok((words, options))
    }
}

/// The text for each number below `count`, end to end.
fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn function(name: &str, body: &str) -> String {
    format!("%{name} = OpFunction %void None %fn\n%{name}_start = OpLabel\n{body}OpReturn\nOpFunctionEnd\n")
}

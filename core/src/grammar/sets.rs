//! Extended instruction sets, by the names that import them.

use super::Kind;

/// An imported instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExtSet(pub(crate) u8);

/// A name that ends in a dot takes any version after it. Non-semantic sets come last.
const SETS: [(&str, Option<Kind>); 17] = [
    ("GLSL.std.450", Some(Kind::Glsl)),
    ("OpenCL.std", Some(Kind::OpenCl)),
    ("SPV_AMD_gcn_shader", Some(Kind::AmdGcn)),
    ("SPV_AMD_shader_ballot", Some(Kind::AmdBallot)),
    ("SPV_AMD_shader_explicit_vertex_parameter", Some(Kind::AmdVertexParameter)),
    ("SPV_AMD_shader_trinary_minmax", Some(Kind::AmdTrinary)),
    ("TOSA.001000.1", Some(Kind::Tosa)),
    ("Arm.MotionEngine.100", Some(Kind::ArmMotion)),
    ("Arm.ExperimentalMLOperations.", Some(Kind::ArmMl)),
    ("DebugInfo", Some(Kind::DebugInfo)),
    ("OpenCL.DebugInfo.100", Some(Kind::OpenClDebug)),
    ("NonSemantic.Shader.DebugInfo.", Some(Kind::ShaderDebug)),
    ("NonSemantic.Graph.DebugInfo.", Some(Kind::GraphDebug)),
    ("NonSemantic.DebugPrintf", None),
    ("NonSemantic.ClspvReflection.", Some(Kind::Clspv)),
    ("NonSemantic.VkspReflection.", Some(Kind::Vksp)),
    ("NonSemantic.", None),
];
const FIRST_DEBUG: u8 = 9;
const FIRST_NON_SEMANTIC: u8 = 11;

impl ExtSet {
    pub(crate) const GLSL: Self = Self(0);
    pub(crate) const OPENCL: Self = Self(1);
    pub(crate) const OPENCL_DEBUG: Self = Self(FIRST_DEBUG + 1);
    pub(crate) const SHADER_DEBUG: Self = Self(FIRST_NON_SEMANTIC);
    pub(crate) const GRAPH_DEBUG: Self = Self(FIRST_NON_SEMANTIC + 1);
    pub(crate) const PRINTF: Self = Self(FIRST_NON_SEMANTIC + 2);

    /// The set that `OpExtInstImport` imports under this name.
    pub fn named(name: &[u8]) -> Option<Self> {
        let imports = |known: &[u8]| if known.ends_with(b".") { name.starts_with(known) } else { name == known };
        SETS.iter().position(|(known, _)| imports(known.as_bytes())).map(|index| Self(index as u8))
    }

    /// The length of the part of its name that stands before a version.
    pub(crate) fn stem_len(self) -> usize {
        SETS.get(usize::from(self.0)).map_or(0, |(stem, _)| stem.len())
    }

    /// Its instructions, or `None` for a non-semantic set that has no grammar here.
    #[inline]
    pub fn instructions(self) -> Option<Kind> {
        SETS.get(usize::from(self.0))?.1
    }

    /// Whether its instructions can be removed without changing what the module does.
    #[inline]
    pub fn is_non_semantic(self) -> bool {
        self.0 >= FIRST_NON_SEMANTIC
    }

    /// Whether it is one of the three sets that describe a shader's or a kernel's source.
    #[inline]
    pub fn is_debug_info(self) -> bool {
        (FIRST_DEBUG..=FIRST_NON_SEMANTIC).contains(&self.0)
    }
}

//! Target environments: the client API and its version.

/// The client API that an environment belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// SPIR-V alone.
    Universal,
    /// Vulkan.
    Vulkan,
    /// OpenGL.
    OpenGl,
    /// OpenCL's full profile.
    OpenCl,
    /// OpenCL's embedded profile.
    OpenClEmbedded,
    /// SPIR-V 1.3 with WebGPU's limits on scopes.
    WebGpu,
}

macro_rules! environments {
    ($($variant:ident $name:literal $api:ident $major:literal $minor:literal, spirv $spirv:literal;)*) => {
        /// Where a module is to run. The numbers are those of `spv_target_env` in `libspirv.h`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Env {
            $(#[doc = concat!("`", $name, "`, with SPIR-V up to 1.", $spirv, ".")] $variant,)*
        }

        impl Env {
            /// Every environment, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that `--target-env` takes.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// The client API.
            pub const fn api(self) -> Api {
                self.facts().0
            }

            /// The client API's major and minor version.
            pub const fn api_version(self) -> (u8, u8) {
                self.facts().1
            }

            /// The minor version of the newest SPIR-V 1.x that it takes.
            pub const fn spirv_minor(self) -> u8 {
                self.facts().2
            }

            #[inline(always)]
            #[allow(clippy::indexing_slicing, reason = "each variant has a row")]
            const fn facts(self) -> (Api, (u8, u8), u8) {
                const FACTS: &[(Api, (u8, u8), u8)] = &[$((Api::$api, ($major, $minor), $spirv)),*];
                FACTS[self as usize]
            }
        }
    };
}

environments! {
    Spirv1_0 "spv1.0" Universal 1 0, spirv 0;
    Vulkan1_0 "vulkan1.0" Vulkan 1 0, spirv 0;
    Spirv1_1 "spv1.1" Universal 1 1, spirv 1;
    OpenCl2_1 "opencl2.1" OpenCl 2 1, spirv 0;
    OpenCl2_2 "opencl2.2" OpenCl 2 2, spirv 2;
    OpenGl4_0 "opengl4.0" OpenGl 4 0, spirv 0;
    OpenGl4_1 "opengl4.1" OpenGl 4 1, spirv 0;
    OpenGl4_2 "opengl4.2" OpenGl 4 2, spirv 0;
    OpenGl4_3 "opengl4.3" OpenGl 4 3, spirv 0;
    OpenGl4_5 "opengl4.5" OpenGl 4 5, spirv 0;
    Spirv1_2 "spv1.2" Universal 1 2, spirv 2;
    OpenCl1_2 "opencl1.2" OpenCl 1 2, spirv 0;
    OpenClEmbedded1_2 "opencl1.2embedded" OpenClEmbedded 1 2, spirv 0;
    OpenCl2_0 "opencl2.0" OpenCl 2 0, spirv 0;
    OpenClEmbedded2_0 "opencl2.0embedded" OpenClEmbedded 2 0, spirv 0;
    OpenClEmbedded2_1 "opencl2.1embedded" OpenClEmbedded 2 1, spirv 0;
    OpenClEmbedded2_2 "opencl2.2embedded" OpenClEmbedded 2 2, spirv 2;
    Spirv1_3 "spv1.3" Universal 1 3, spirv 3;
    Vulkan1_1 "vulkan1.1" Vulkan 1 1, spirv 3;
    WebGpu0 "webgpu0" WebGpu 0 0, spirv 3;
    Spirv1_4 "spv1.4" Universal 1 4, spirv 4;
    Vulkan1_1Spirv1_4 "vulkan1.1spv1.4" Vulkan 1 1, spirv 4;
    Spirv1_5 "spv1.5" Universal 1 5, spirv 5;
    Vulkan1_2 "vulkan1.2" Vulkan 1 2, spirv 5;
    Spirv1_6 "spv1.6" Universal 1 6, spirv 6;
    Vulkan1_3 "vulkan1.3" Vulkan 1 3, spirv 6;
    Vulkan1_4 "vulkan1.4" Vulkan 1 4, spirv 6;
}

impl Env {
    /// The environment with this `--target-env` name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|env| env.name() == name)
    }

    /// The environment with this `spv_target_env` number.
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.get(number as usize).copied()
    }

    /// The oldest environment of the same API, no older than this one, that takes SPIR-V 1.`minor`.
    pub fn upgraded_for(self, minor: u8) -> Option<Self> {
        let fits = |env: &Self| {
            env.api() == self.api() && env.api_version() >= self.api_version() && env.spirv_minor() >= minor
        };
        Self::ALL.iter().copied().find(fits)
    }
}

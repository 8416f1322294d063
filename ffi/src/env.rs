//! Target environments.

use crate::spvgate_status::SPVGATE_ERROR_UNKNOWN_VALUE;
use crate::status::Fallible;
use core::ffi::c_char;
use spvgate::Env;

/// Where a module is to run. Zero is no environment, so that forgetting to choose one is an error.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spvgate_env {
    /// "spv1.0", with SPIR-V up to 1.0.
    SPVGATE_ENV_SPIRV_1_0 = 1,
    /// "vulkan1.0", with SPIR-V up to 1.0.
    SPVGATE_ENV_VULKAN_1_0 = 2,
    /// "spv1.1", with SPIR-V up to 1.1.
    SPVGATE_ENV_SPIRV_1_1 = 3,
    /// "opencl2.1", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENCL_2_1 = 4,
    /// "opencl2.2", with SPIR-V up to 1.2.
    SPVGATE_ENV_OPENCL_2_2 = 5,
    /// "opengl4.0", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENGL_4_0 = 6,
    /// "opengl4.1", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENGL_4_1 = 7,
    /// "opengl4.2", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENGL_4_2 = 8,
    /// "opengl4.3", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENGL_4_3 = 9,
    /// "opengl4.5", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENGL_4_5 = 10,
    /// "spv1.2", with SPIR-V up to 1.2.
    SPVGATE_ENV_SPIRV_1_2 = 11,
    /// "opencl1.2", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENCL_1_2 = 12,
    /// "opencl1.2embedded", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENCL_1_2_EMBEDDED = 13,
    /// "opencl2.0", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENCL_2_0 = 14,
    /// "opencl2.0embedded", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENCL_2_0_EMBEDDED = 15,
    /// "opencl2.1embedded", with SPIR-V up to 1.0.
    SPVGATE_ENV_OPENCL_2_1_EMBEDDED = 16,
    /// "opencl2.2embedded", with SPIR-V up to 1.2.
    SPVGATE_ENV_OPENCL_2_2_EMBEDDED = 17,
    /// "spv1.3", with SPIR-V up to 1.3.
    SPVGATE_ENV_SPIRV_1_3 = 18,
    /// "vulkan1.1", with SPIR-V up to 1.3.
    SPVGATE_ENV_VULKAN_1_1 = 19,
    /// "webgpu0", with SPIR-V up to 1.3.
    SPVGATE_ENV_WEBGPU_0 = 20,
    /// "spv1.4", with SPIR-V up to 1.4.
    SPVGATE_ENV_SPIRV_1_4 = 21,
    /// "vulkan1.1spv1.4", with SPIR-V up to 1.4.
    SPVGATE_ENV_VULKAN_1_1_SPIRV_1_4 = 22,
    /// "spv1.5", with SPIR-V up to 1.5.
    SPVGATE_ENV_SPIRV_1_5 = 23,
    /// "vulkan1.2", with SPIR-V up to 1.5.
    SPVGATE_ENV_VULKAN_1_2 = 24,
    /// "spv1.6", with SPIR-V up to 1.6.
    SPVGATE_ENV_SPIRV_1_6 = 25,
    /// "vulkan1.3", with SPIR-V up to 1.6.
    SPVGATE_ENV_VULKAN_1_3 = 26,
    /// "vulkan1.4", with SPIR-V up to 1.6.
    SPVGATE_ENV_VULKAN_1_4 = 27,
}

pub(crate) fn env_numbered(number: u32) -> Fallible<Env> {
    Env::from_number(number.wrapping_sub(1)).ok_or(SPVGATE_ERROR_UNKNOWN_VALUE)
}

/// The `spvgate_env` with a name such as "vulkan1.3", or zero if there is none.
///
/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_env_named(name: *const c_char) -> u32 {
    let is_named = |env: &&Env| {
        // SAFETY: the comparison stops at the first difference, so at the string's NUL at the latest.
        env.name().bytes().chain([0]).zip(0..).all(|(byte, at)| unsafe { *name.cast::<u8>().add(at) } == byte)
    };
    Env::ALL.iter().filter(|_| !name.is_null()).find(is_named).map_or(0, |&env| env as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::format;

    #[test]
    fn the_header_numbers_every_environment_as_the_core_does() {
        let header = include_str!("../include/spvgate.h").replace('_', "").replace("SPIRV", "SPV");
        for &env in Env::ALL {
            let name = env.name().to_uppercase().replace('.', "");
            assert!(header.contains(&format!("SPVGATEENV{name} = {},", env as u32 + 1)), "{name}");
            assert_eq!(env_numbered(env as u32 + 1), Ok(env));
        }
    }
}

//! Naming and choosing a `spv_target_env`.

use spvgate::{Api, Env};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

fn description(env: Env) -> String {
    let (major, minor) = env.api_version();
    let spirv = env.spirv_minor();
    let client = match env.api() {
        Api::Universal => return format!("SPIR-V 1.{spirv}\0"),
        Api::Vulkan => format!("Vulkan {major}.{minor}"),
        Api::OpenGl => format!("OpenGL {major}.{minor}"),
        Api::OpenCl => format!("OpenCL {major}.{minor} Full Profile"),
        Api::OpenClEmbedded => format!("OpenCL {major}.{minor} Embedded Profile"),
        Api::WebGpu => "WebGPU".into(),
    };
    format!("SPIR-V 1.{spirv} (under {client} semantics)\0")
}

/// Describes an environment. The text is empty if there is no such environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvTargetEnvDescription(env: u32) -> *const c_char {
    static DESCRIPTIONS: LazyLock<Vec<String>> = LazyLock::new(|| Env::ALL.iter().copied().map(description).collect());
    DESCRIPTIONS.get(env as usize).map_or(c"".as_ptr(), |text| text.as_ptr().cast())
}

/// Finds the environment with the longest name that `name` starts with. Without one, it writes SPIR-V 1.0.
///
/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvParseTargetEnv(name: *const c_char, env: Option<&mut MaybeUninit<u32>>) -> bool {
    // SAFETY: the caller vouches for the string.
    let name = if name.is_null() { c"" } else { unsafe { CStr::from_ptr(name) } }.to_bytes();
    let fitting = Env::ALL.iter().copied().filter(|env| name.starts_with(env.name().as_bytes()));
    let found = fitting.max_by_key(|env| env.name().len());
    if let Some(env) = env {
        env.write(found.unwrap_or(Env::Spirv1_0) as u32);
    }
    found.is_some()
}

/// Finds the oldest Vulkan environment that has both versions.
#[unsafe(no_mangle)]
pub extern "C" fn spvParseVulkanEnv(vulkan: u32, spirv: u32, env: Option<&mut MaybeUninit<u32>>) -> bool {
    let fits = |env: &&Env| {
        let (major, minor) = env.api_version();
        env.api() == Api::Vulkan
            && (vulkan >> 22, vulkan >> 12 & 0x3ff) <= (major.into(), minor.into())
            && spirv <= u32::from_be_bytes([0, 1, env.spirv_minor(), 0])
    };
    let found = Env::ALL.iter().find(fits);
    if let (Some(&found), Some(env)) = (found, env) {
        env.write(found as u32);
    }
    found.is_some()
}

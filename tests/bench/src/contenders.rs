//! Each validator behind one signature: does it admit these words in this environment?

use anyhow::Result;
use libloading::Library;
use spvgate::admission::{self, Device, Extension, Feature, Limit, Request};
use spvgate::{Api, Env, Options, Outcome};
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::path::Path;
use std::ptr::{null, null_mut};

pub type Contender = Box<dyn FnMut(&[u32], Env) -> bool>;

fn options(env: Env) -> Options {
    let mut options = Options::default();
    options.env = env;
    options
}

fn scratch(longest: usize) -> Box<[MaybeUninit<u8>]> {
    Box::new_uninit_slice(spvgate::scratch_bound(longest))
}

/// `spvgate::validate`, for modules of up to `longest` bytes.
pub fn core(longest: usize) -> Contender {
    let mut scratch = scratch(longest);
    Box::new(move |words, env| matches!(spvgate::validate(words, &options(env), &mut scratch).outcome, Outcome::Valid))
}

/// A device with every feature and extension, whose limits every module meets.
pub fn roomy_device(env: Env) -> Device {
    let device = Feature::all().fold(Device::vulkan(1, env.api_version().1.into()), Device::with);
    let device = Extension::all().fold(device, Device::with_extension);
    Limit::all().fold(device, |device, limit| match limit.name() {
        name if name.starts_with("min") => device.with_limit(limit, i32::MIN as u32),
        name if name.starts_with("max") || name.contains("Supported") => device.with_limit(limit, i32::MAX as u32),
        _ => device,
    })
}

/// `spvgate::admission::admit` for Vulkan modules: a device, every constant folded from its default, and reflection.
pub fn admission(longest: usize) -> Contender {
    let mut scratch = Box::new_uninit_slice(admission::scratch_bound(longest, 0));
    let mut devices = [None; 256];
    Box::new(move |words, env| {
        let request = Request::for_device(devices[env as usize].get_or_insert_with(|| roomy_device(env)));
        env.api() == Api::Vulkan
            && admission::admit(bytemuck::cast_slice(words), &request, &mut scratch).reflection.is_some()
    })
}

pub fn alloc() -> Contender {
    let mut validator = spvgate_alloc::Validator::new();
    Box::new(move |words, env| matches!(validator.validate(words, &options(env)).outcome, Outcome::Valid))
}

fn load(path: &Path) -> Result<&'static Library> {
    // SAFETY: whoever names the library trusts it, and it is never unloaded.
    Ok(Box::leak(Box::new(unsafe { Library::new(path) }?)))
}

/// A shared library with `spvgate.h`'s interface.
pub fn c_interface(path: &Path, longest: usize) -> Result<Contender> {
    type Validate = unsafe extern "C" fn(*const u32, usize, *const u64, *mut c_void, usize, *mut c_void) -> c_int;
    // SAFETY: that is the header's signature.
    let (validate, mut scratch) = (*unsafe { load(path)?.get::<Validate>(b"spvgate_validate") }?, scratch(longest));
    Ok(Box::new(move |words, env| {
        // The first version of the options: their size, their environment, then zeros for the defaults.
        let mut options = [0u64; 11];
        options[0] = bytemuck::cast([size_of_val(&options) as u32, env as u32 + 1]);
        let (room, size) = (scratch.as_mut_ptr().cast(), scratch.len());
        // SAFETY: each pointer has the length that goes with it, and the report is optional.
        unsafe { validate(words.as_ptr(), size_of_val(words), options.as_ptr(), room, size, null_mut()) == 0 }
    }))
}

/// A shared library with `libspirv.h`'s interface.
pub fn spirv_tools(path: &Path) -> Result<Contender> {
    #[repr(C)]
    struct Binary(*const u32, usize);
    type Handle = *const c_void;
    let (library, mut contexts) = (load(path)?, [None; 256]);
    // SAFETY: these are the header's signatures.
    let (create, validate, options) = unsafe {
        let options = library.get::<unsafe extern "C" fn() -> Handle>(b"spvValidatorOptionsCreate")?();
        // Names for messages would cost SPIRV-Tools a pass of their own.
        library.get::<unsafe extern "C" fn(Handle, bool)>(b"spvValidatorOptionsSetFriendlyNames")?(options, false);
        (
            *library.get::<unsafe extern "C" fn(u32) -> Handle>(b"spvContextCreate")?,
            *library
                .get::<unsafe extern "C" fn(Handle, Handle, &Binary, Handle) -> c_int>(b"spvValidateWithOptions")?,
            options,
        )
    };
    // SAFETY: the context and the options are the library's own, and the diagnostic is optional.
    Ok(Box::new(move |words, env| unsafe {
        let context = *contexts[env as usize].get_or_insert_with(|| create(env as u32));
        validate(context, options, &Binary(words.as_ptr(), words.len()), null()) == 0
    }))
}

/// naga's SPIR-V front end, then its validator.
#[cfg(feature = "naga")]
pub fn naga() -> Contender {
    use naga::front::spv;
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    std::panic::set_hook(Box::new(|_| {}));
    let admits = |words: &[u32]| {
        let options = spv::Options { strict_capabilities: false, ..Default::default() };
        let module = spv::Frontend::new(words.iter().copied(), &options).parse();
        module.is_ok_and(|module| Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).is_ok())
    };
    Box::new(move |words, _| std::panic::catch_unwind(|| admits(words)).unwrap_or(false))
}

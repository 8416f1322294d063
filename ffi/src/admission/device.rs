//! Describing a device.

use super::{bytes_of, items};
use crate::pointers;
use crate::spvgate_status::{self, *};
use crate::status::Fallible;
use core::ffi::{c_char, c_void};
use spvgate::admission::{Device, Extension, Feature, Limit};

/// A Vulkan device: its API version, what is enabled on it, and its limits. It holds no pointer, and may be copied.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_device {
    /// For the calls whose names start with `spvgate_device`.
    pub internal: [u32; 256],
}

/// What `internal` holds. The seal tells it from memory that was never filled in.
#[repr(C)]
struct Sealed {
    seal: u32,
    device: Device,
}

const SEAL: u32 = u32::from_be_bytes(*b"spvd");
const _: () = assert!(size_of::<Sealed>() <= size_of::<spvgate_device>() && align_of::<Sealed>() == 4);

/// # Safety
/// `device` is null, or points to a `spvgate_device`.
unsafe fn sealed(device: *const spvgate_device) -> Fallible<*mut Device> {
    let sealed = pointers::checked(device)?.cast::<Sealed>().as_ptr();
    // SAFETY: a `Sealed` fits there.
    unsafe { if (*sealed).seal == SEAL { Ok(&raw mut (*sealed).device) } else { Err(SPVGATE_ERROR_UNKNOWN_VALUE) } }
}

/// # Safety
/// `device` is null, or points to a `spvgate_device` that nothing changes during `'a`.
pub(super) unsafe fn optional<'a>(device: *const spvgate_device) -> Fallible<Option<&'a Device>> {
    // SAFETY: by the seal, it holds a `Device`.
    if device.is_null() { Ok(None) } else { unsafe { Ok(sealed(device)?.as_ref()) } }
}

/// # Safety
/// `device` is null, or points to a writable `spvgate_device`.
unsafe fn change(device: *mut spvgate_device, change: impl FnOnce(&mut Device) -> Fallible) -> spvgate_status {
    // SAFETY: by the seal, it holds a `Device`.
    unsafe { sealed(device).and_then(|device| change(&mut *device)).into() }
}

/// Starts a device with nothing enabled, and the least limits that its version requires.
///
/// `api_version` is packed as in Vulkan. It is the lower of the application's and the physical device's.
///
/// # Safety
/// `device` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_device_init(device: *mut spvgate_device, api_version: u32) -> spvgate_status {
    let (major, minor) = (api_version >> 22 & 0x7f, api_version >> 12 & 0x3ff);
    let start = pointers::checked(device)
        .and_then(|start| if major == 0 { Err(SPVGATE_ERROR_UNKNOWN_VALUE) } else { Ok(start) });
    // SAFETY: the caller vouches for the pointer, and a `Sealed` fits there.
    start.map(|start| unsafe { start.cast().write(Sealed { seal: SEAL, device: Device::vulkan(major, minor) }) }).into()
}

/// Enables a feature such as "shaderInt64", or an extension such as "VK_KHR_spirv_1_4".
///
/// An extension that does not bear on shaders is passed over. Any other unknown name is `SPVGATE_ERROR_UNKNOWN_VALUE`.
///
/// # Safety
/// `device` is null or writable, and `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_device_enable(device: *mut spvgate_device, name: *const c_char) -> spvgate_status {
    // SAFETY: the caller vouches for both.
    unsafe { change(device, |device| enable(device, bytes_of(name)?)) }
}

fn enable(device: &mut Device, name: &[u8]) -> Fallible {
    if name.starts_with(b"VK_") {
        Extension::named(name).into_iter().for_each(|extension| device.set_extension(extension, true));
    } else {
        device.set(Feature::named(name).ok_or(SPVGATE_ERROR_UNKNOWN_VALUE)?, true);
    }
    Ok(())
}

/// Sets a limit such as "maxComputeSharedMemorySize". The elements of an array end in X, Y or Z, and a negative value
/// is cast. A limit that does not bear on shaders is `SPVGATE_ERROR_UNKNOWN_VALUE`.
///
/// # Safety
/// `device` is null or writable, and `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_device_set_limit(
    device: *mut spvgate_device,
    name: *const c_char,
    value: u32,
) -> spvgate_status {
    // SAFETY: the caller vouches for both.
    unsafe {
        change(device, |device| {
            device.set_limit(Limit::named(bytes_of(name)?).ok_or(SPVGATE_ERROR_UNKNOWN_VALUE)?, value);
            Ok(())
        })
    }
}

/// `VkBaseInStructure`.
#[repr(C)]
struct Link {
    structure_type: u32,
    next: *const Link,
}

/// `VkDeviceCreateInfo`.
#[repr(C)]
struct CreateInfo {
    link: Link,
    flags: u32,
    queue_count: u32,
    queues: *const c_void,
    layer_count: u32,
    layers: *const c_void,
    extension_count: u32,
    extensions: *const *const c_char,
    features: *const u32,
}

const DEVICE_CREATE_INFO: u32 = 3;
const PHYSICAL_DEVICE_FEATURES_2: u32 = 1_000_059_000;

/// Reads a Vulkan struct and its `pNext` chain. Call it with the `VkDeviceCreateInfo`, for the features and extensions,
/// and with a filled `VkPhysicalDeviceProperties2`, for the limits. Structs that do not bear on shaders are passed over.
///
/// # Safety
/// `device` is null or writable, and `chain` is null or valid by Vulkan's rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_device_read(device: *mut spvgate_device, chain: *const c_void) -> spvgate_status {
    // SAFETY: each struct is as its type says, and the core reads only within that type.
    unsafe {
        change(device, |device| {
            let mut link = pointers::checked(chain.cast::<Link>())?;
            loop {
                let Link { structure_type, next } = link.read();
                device.read(structure_type, |offset| link.byte_add(offset).cast().read());
                if structure_type == DEVICE_CREATE_INFO {
                    let info = link.cast::<CreateInfo>().as_ref();
                    let mut names = items(info.extensions, info.extension_count as usize)?.iter();
                    names.try_for_each(|&name| enable(device, bytes_of(name)?))?;
                    if !info.features.is_null() {
                        let features = pointers::checked(info.features)?;
                        device.read(PHYSICAL_DEVICE_FEATURES_2, |offset| {
                            features.byte_add(offset - size_of::<Link>()).read()
                        });
                    }
                }
                if next.is_null() {
                    return Ok(());
                }
                link = pointers::checked(next)?;
            }
        })
    }
}

//! Admitting a module for a request, and linking stages.

use super::device::{self, spvgate_device};
use super::reflection::{self, spvgate_reflection};
use super::{bytes_of, items};
use crate::pointers::{self, Growable, Versioned};
use crate::spvgate_status::{self, *};
use crate::status::Fallible;
use crate::{module_and_scratch, spvgate_options, spvgate_report};
use core::ffi::{c_char, c_void};
use spvgate::admission::{
    self, LayoutBinding, MapEntry, PipelineLayout, PushConstantRange, Request, Specialization, Stages,
};
use spvgate::{Options, Outcome, Report};

/// Passes over a value whose id the module lacks, as Vulkan does. Without it, such a value is refused.
pub const SPVGATE_IGNORE_UNKNOWN_CONSTANTS: u32 = 1 << 0;
/// Leaves specialization constants open, and what depends on them unchecked: for `vkCreateShaderModule`.
pub const SPVGATE_DEFER_SPECIALIZATION: u32 = 1 << 1;

/// `VkSpecializationMapEntry`, and laid out as it is.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_map_entry {
    /// The constant's SpecId.
    pub constant_id: u32,
    /// Where its value starts in the data, in bytes.
    pub offset: u32,
    /// The bytes of the value. A Boolean has four.
    pub size: usize,
}

/// `VkSpecializationInfo`, and laid out as it is.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_specialization {
    /// How many values there are.
    pub entry_count: u32,
    /// Where each is.
    pub entries: *const spvgate_map_entry,
    /// The bytes of `data`.
    pub data_size: usize,
    /// The values.
    pub data: *const c_void,
}

/// A `VkDescriptorSetLayoutBinding`, with the number of its set.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_layout_binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// A `VkDescriptorType`.
    pub descriptor_type: u32,
    /// How many descriptors there are.
    pub count: u32,
    /// The `VkShaderStageFlags` that can use them.
    pub stages: u32,
}

/// `VkPushConstantRange`, and laid out as it is.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_push_constant_range {
    /// The `VkShaderStageFlags` that can use it.
    pub stages: u32,
    /// Its first byte.
    pub offset: u32,
    /// Its bytes.
    pub size: u32,
}

const _: () = assert!(
    size_of::<spvgate_map_entry>() == size_of::<MapEntry>()
        && size_of::<spvgate_layout_binding>() == size_of::<LayoutBinding>()
        && size_of::<spvgate_push_constant_range>() == size_of::<PushConstantRange>()
);

/// What a `VkPipelineLayout` offers.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_pipeline_layout {
    /// How many bindings its sets have together.
    pub binding_count: u32,
    /// Those bindings, in any order.
    pub bindings: *const spvgate_layout_binding,
    /// How many push-constant ranges it has.
    pub range_count: u32,
    /// Those ranges.
    pub ranges: *const spvgate_push_constant_range,
}

/// What a module is to be admitted for. Set `size`. In every other field, zero asks for nothing.
///
/// With a device, a layout or any value, the constants that are not named take their defaults.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_request {
    /// `sizeof(spvgate_request)`.
    pub size: u32,
    /// Either or both of `SPVGATE_IGNORE_UNKNOWN_CONSTANTS` and `SPVGATE_DEFER_SPECIALIZATION`.
    pub flags: u32,
    /// The device. It decides the environment, and adds the relaxations that its features allow.
    pub device: *const spvgate_device,
    /// Values for specialization constants.
    pub specialization: *const spvgate_specialization,
    /// The layout that must hold the descriptors and push constants.
    pub layout: *const spvgate_pipeline_layout,
    /// The name of the entry points to check and report, if not all.
    pub entry_point: *const c_char,
    /// The `VkShaderStageFlags` of the entry points to check and report, if not all.
    pub stages: u32,
    /// Zero.
    pub reserved: u32,
}

// SAFETY: it holds only integers and raw pointers, and they fill it.
unsafe impl Growable for spvgate_request {
    const FIRST_SIZE: usize = 16 + 4 * size_of::<usize>();
}

/// # Safety
/// `pointer` is null or points to a value.
unsafe fn given<T: Copy>(pointer: *const T) -> Fallible<Option<T>> {
    // SAFETY: the caller vouches for it.
    if pointer.is_null() { Ok(None) } else { Ok(Some(unsafe { pointers::checked(pointer)?.read() })) }
}

impl spvgate_request {
    /// # Safety
    /// What the fields point to lasts for `'a`, and `options` is null or points to options.
    #[inline(never)]
    unsafe fn convert<'a>(request: *const Self, options: *const spvgate_options) -> Fallible<Request<'a>> {
        // SAFETY: the caller vouches for every pointer, and each array's element is laid out as the core's.
        unsafe {
            let own = Versioned::new(request)?.read()?;
            if own.flags & !(SPVGATE_IGNORE_UNKNOWN_CONSTANTS | SPVGATE_DEFER_SPECIALIZATION) != 0 || own.reserved != 0
            {
                return Err(SPVGATE_ERROR_UNKNOWN_VALUE);
            }
            let device = device::optional(own.device)?;
            let mut request = Request::new(match device.filter(|_| options.is_null()) {
                Some(device) => Options::new(device.env()),
                None => Versioned::new(options)?.read()?.convert()?,
            });
            request.device = device;
            request.ignore_unknown_constants = own.flags & SPVGATE_IGNORE_UNKNOWN_CONSTANTS != 0;
            request.defer_specialization = own.flags & SPVGATE_DEFER_SPECIALIZATION != 0;
            request.entry_point = bytes_of(own.entry_point).ok();
            request.stages = (own.stages != 0).then_some(Stages(own.stages));
            if let Some(values) = given(own.specialization)? {
                let entries = items(values.entries.cast(), values.entry_count as usize)?;
                request.specialization = Specialization { entries, data: items(values.data.cast(), values.data_size)? };
            }
            if let Some(layout) = given(own.layout)? {
                let bindings = items(layout.bindings.cast(), layout.binding_count as usize)?;
                request.layout = Some(PipelineLayout {
                    bindings,
                    push_constants: items(layout.ranges.cast(), layout.range_count as usize)?,
                });
            }
            Ok(request)
        }
    }
}

/// A scratch size that suffices for `spvgate_admit` on any module of this length with so many specialization values,
/// under the default work budget. Real modules use little more than they do in `spvgate_validate`.
#[unsafe(no_mangle)]
pub extern "C" fn spvgate_admit_scratch_bound(code_size: usize, value_count: usize) -> usize {
    admission::scratch_bound(code_size, value_count)
}

/// Like `spvgate_validate_bytes`, and also checks the module against the request. `SPVGATE_OK` alone admits it.
///
/// `options` may be null if the request has a device. `reflection`, unless it is null, gets what an admitted module
/// needs, or else null. That lives in the scratch, and is valid until the scratch is changed or freed.
///
/// # Safety
/// As for `spvgate_validate`. Nothing that the request points to overlaps the scratch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_admit(
    code: *const c_void,
    code_size: usize,
    options: *const spvgate_options,
    request: *const spvgate_request,
    scratch: *mut c_void,
    scratch_size: usize,
    report: *mut spvgate_report,
    reflection: *mut *const spvgate_reflection,
) -> spvgate_status {
    // SAFETY: the caller vouches for every pointer.
    unsafe {
        spvgate_report::answer(report, || {
            let slot = if reflection.is_null() { None } else { Some(pointers::checked(reflection)?) };
            slot.inspect(|slot| slot.write(core::ptr::null()));
            let request = spvgate_request::convert(request, options)?;
            let (module, scratch) = module_and_scratch(code, code_size, scratch, scratch_size)?;
            let found = admission::admit(module, &request, scratch);
            slot.zip(found.reflection).inspect(|(slot, view)| slot.write(core::ptr::from_ref(*view).cast()));
            Ok(found.report)
        })
    }
}

/// Checks that the entry points of these reflections, in any order, are the stages of one graphics pipeline, and that
/// each input has a matching output in the stage before. Admit each module with a scratch of its own.
///
/// `device`, `report` and `faulty` may be null. After `SPVGATE_INVALID`, `faulty` has the index of the module at fault.
///
/// # Safety
/// `reflections` has `count` pointers from `spvgate_admit` that are still valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_link(
    reflections: *const *const spvgate_reflection,
    count: usize,
    device: *const spvgate_device,
    report: *mut spvgate_report,
    faulty: *mut usize,
) -> spvgate_status {
    // SAFETY: the caller vouches for every pointer.
    unsafe {
        spvgate_report::answer(report, || {
            let modules = items(reflections, count)?;
            modules.iter().try_for_each(|&module| reflection::view(module).map(drop))?;
            let views = || modules.iter().filter_map(|&module| reflection::view(module).ok());
            let Err(error) = admission::link(views().flat_map(|view| view.entry_points), device::optional(device)?)
            else {
                return Ok(Report::from(Outcome::Valid));
            };
            if !faulty.is_null() {
                let mut owners =
                    views().enumerate().flat_map(|(index, view)| view.entry_points.iter().map(move |_| index));
                pointers::checked(faulty)?.write(owners.nth(error.stage).unwrap_or_default());
            }
            Ok(Report::from(Outcome::Invalid(error.diagnostic)))
        })
    }
}

//! A Vulkan device under the validation layers, and spvgate's description of it.

use anyhow::{Context, Result};
use ash::vk;
use spvgate::Env;
use spvgate::admission::{self, Extension, Structure, Target};
use spvgate_tests::case::Asked;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;

thread_local! {
    /// The ids of the layers' errors. `None` while they are not about a shader.
    pub static COMPLAINTS: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Errors about the parts of a pipeline that no case describes: input attachments and point sizes.
const BESIDE_THE_POINT: &[&str] =
    &["renderPass-06038", "Vertex-07722", "TessellationEvaluation-07723", "Geometry-07725"];

unsafe extern "system" fn note(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layers pass valid data.
    let id = unsafe { (*data).message_id_name_as_c_str() }.unwrap_or_default().to_string_lossy();
    let matters = !BESIDE_THE_POINT.iter().any(|end| id.ends_with(end));
    // A true result keeps the call from the driver.
    COMPLAINTS.with_borrow_mut(|all| all.as_mut().filter(|_| matters).map(|all| all.push(id.into())).is_some().into())
}

pub struct Device {
    instance: ash::Instance,
    messenger: (ash::ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT),
    pub handle: ash::Device,
    pub description: admission::Device,
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: nothing uses them afterwards.
        unsafe {
            self.handle.destroy_device(None);
            self.messenger.0.destroy_debug_utils_messenger(self.messenger.1, None);
            self.instance.destroy_instance(None);
        }
    }
}

/// Room for any Vulkan struct.
#[repr(C)]
struct Link {
    structure_type: u32,
    next: *mut Link,
    rest: [u32; 512],
}

impl Link {
    fn word(&mut self, offset: usize) -> &mut u32 {
        &mut self.rest[(offset - std::mem::offset_of!(Self, rest)) / 4]
    }
}

/// The structs that bear on shaders and that the driver fills in, chained after the one of the first type.
fn query(first: vk::StructureType, fill: impl Fn(*mut Link)) -> Vec<Link> {
    let blank = |structure_type| Link { structure_type, next: std::ptr::null_mut(), rest: [0; _] };
    let roots = [vk::StructureType::PHYSICAL_DEVICE_FEATURES_2, vk::StructureType::PHYSICAL_DEVICE_PROPERTIES_2];
    let others: BTreeMap<_, _> =
        Structure::all().map(|each| (each.structure_type, blank(each.structure_type))).collect();
    let others =
        others.into_values().filter(|link| roots.iter().all(|root| root.as_raw() as u32 != link.structure_type));
    let mut links: Vec<Link> = std::iter::once(blank(first.as_raw() as u32)).chain(others).collect();
    fill(chain(&mut links));
    links.retain(|link| link.rest != [0; _]);
    links
}

fn chain(links: &mut [Link]) -> *mut Link {
    links.iter_mut().rfold(std::ptr::null_mut(), |next, link| {
        link.next = next;
        link
    })
}

pub fn create(loader: &ash::Entry, asked: &Asked, env: Env) -> Result<Device> {
    let minor = env.api_version().1.into();
    let is_off = |name: &str| asked.switched.iter().rfind(|(each, _)| each == name).is_some_and(|(_, is_on)| !is_on);
    let application = vk::ApplicationInfo::default().api_version(vk::make_api_version(0, 1, minor, 0));
    let (layers, extensions) = ([c"VK_LAYER_KHRONOS_validation".as_ptr()], [ash::ext::debug_utils::NAME.as_ptr()]);
    let info = vk::InstanceCreateInfo::default().application_info(&application).enabled_layer_names(&layers);
    // Twins may have the same words, and the cache forgets which device found them valid.
    let uncached = [vk::ValidationFeatureDisableEXT::SHADER_VALIDATION_CACHE];
    let mut settings = vk::ValidationFeaturesEXT::default().disabled_validation_features(&uncached);
    let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(note));
    // SAFETY: each struct outlives its call, and each link has room for the struct that its type names.
    unsafe {
        let instance =
            loader.create_instance(&info.enabled_extension_names(&extensions).push_next(&mut settings), None)?;
        let utilities = ash::ext::debug_utils::Instance::new(loader, &instance);
        let messenger = utilities.create_debug_utils_messenger(&listener, None)?;
        let physical = *instance.enumerate_physical_devices()?.first().context("there is no Vulkan device")?;
        let calls = instance.fp_v1_1();
        let mut features = query(vk::StructureType::PHYSICAL_DEVICE_FEATURES_2, |root| {
            (calls.get_physical_device_features2)(physical, root.cast())
        });
        let mut properties = query(vk::StructureType::PHYSICAL_DEVICE_PROPERTIES_2, |root| {
            (calls.get_physical_device_properties2)(physical, root.cast())
        });
        for link in &mut features {
            for member in Structure::with_type(link.structure_type).into_iter().flat_map(Structure::members) {
                *link.word(member.offset) &=
                    u32::from(!matches!(member.target, Target::Feature(each) if is_off(each.name())));
            }
        }
        let mut description = admission::Device::vulkan(1, minor);
        for link in features.iter_mut().chain(&mut properties) {
            let (structure_type, link) = (link.structure_type, RefCell::new(link));
            description.read(structure_type, |offset| *link.borrow_mut().word(offset));
        }
        let mut offered = instance.enumerate_device_extension_properties(physical)?;
        offered.retain(|each| !is_off(&each.extension_name_as_c_str().unwrap_or_default().to_string_lossy()));
        let known = offered.iter().filter_map(|each| Extension::named(each.extension_name_as_c_str().ok()?.to_bytes()));
        let description = known.fold(description, admission::Device::with_extension);

        let names: Vec<_> = offered.iter().map(|each| each.extension_name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        info.p_next = chain(&mut features).cast();
        let handle = instance.create_device(physical, &info, None)?;
        Ok(Device { instance, messenger: (utilities, messenger), handle, description })
    }
}

//! What a Vulkan device offers a shader.

use super::generated::*;
use crate::grammar::Names;
use crate::{DescriptorLayout, Env, Options};
use core::fmt;

/// A feature, or a property that is true or false, by its name in Vulkan. Only those that bear on shaders are here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(pub(crate) u16);

/// A device extension that bears on shaders, named without its `VK_`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Extension(pub(crate) u16);

/// A numeric property, by its name in Vulkan. Those that are arrays there end in `X`, `Y` or `Z`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Limit(pub(crate) u16);

macro_rules! vocabulary {
    ($($type:ident $names:ident $count:ident;)*) => {$(
        impl $type {
            /// All of them.
            pub fn all() -> impl Iterator<Item = Self> {
                (0..$count as u16).map(Self)
            }

            /// The one with this full name.
            pub fn named(name: impl AsRef<[u8]>) -> Option<Self> {
                Self::all().find(|each| each.name().as_bytes() == name.as_ref())
            }

            /// The full name.
            pub fn name(self) -> &'static str {
                $names.get(self.0.into()).unwrap_or_default()
            }
        }

        impl From<$type> for u32 {
            fn from(value: $type) -> u32 {
                value.0.into()
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str(self.name())
            }
        }
    )*};
}

vocabulary! {
    Feature FEATURE_NAMES FEATURE_COUNT;
    Extension EXTENSION_NAMES EXTENSION_COUNT;
    Limit LIMIT_NAMES LIMIT_COUNT;
}

impl Feature {
    /// Those that every device of Vulkan 1.`minor` supports. An application still has to enable them.
    pub fn required_in(minor: u32) -> impl Iterator<Item = Self> {
        REQUIRED_FEATURES.into_iter().filter(move |&(since, _)| u32::from(since) <= minor).map(|(_, feature)| feature)
    }
}

/// One way for a device to allow a SPIR-V capability or extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// Vulkan 1.x, for this x or a later one.
    Version(u8),
    /// A feature.
    Feature(Feature),
    /// An extension.
    Extension(Extension),
    /// A bit of [`Limit::subgroupSupportedOperations`].
    SubgroupOperation(u16),
}

/// The alternatives that Vulkan lists for a SPIR-V capability or extension.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// The table from the first of them on.
    rows: &'static [(u16, Need)],
    key: u32,
}

static CAPABILITIES: &[(u16, Need)] = &CAPABILITY_NEEDS;
static SPIRV_EXTENSIONS: &[(u16, Need)] = &SPIRV_EXTENSION_NEEDS;

impl Needs {
    fn within(table: &'static [(u16, Need)], key: u32) -> Self {
        let start = table.partition_point(|row| u32::from(row.0) < key);
        Self { rows: table.get(start..).unwrap_or_default(), key }
    }

    pub fn of_capability(value: u32) -> Self {
        Self::within(CAPABILITIES, value)
    }

    /// By the number that [`Self::extension_number`] gives.
    pub fn of_extension(number: u32) -> Self {
        Self::within(SPIRV_EXTENSIONS, number)
    }

    /// The place of a SPIR-V extension among those that Vulkan supports.
    pub fn extension_number(name: &[u8]) -> Option<u32> {
        search(&SPIRV_EXTENSION_NAMES, name)
    }

    pub fn extension_name(number: u32) -> &'static str {
        SPIRV_EXTENSION_NAMES.get(number as usize).unwrap_or_default()
    }

    pub fn iter(self) -> impl Iterator<Item = Need> {
        self.rows.iter().take_while(move |row| u32::from(row.0) == self.key).map(|row| row.1)
    }
}

fn search(sorted: &Names, name: &[u8]) -> Option<u32> {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low.midpoint(high);
        match sorted.get(middle)?.as_bytes().cmp(name) {
            core::cmp::Ordering::Less => low = middle + 1,
            core::cmp::Ordering::Equal => return Some(middle as u32),
            core::cmp::Ordering::Greater => high = middle,
        }
    }
    None
}

impl Need {
    /// The alternatives for the SPIR-V capability with this number. There are none if Vulkan does not support it.
    pub fn of_capability(value: u32) -> impl Iterator<Item = Self> {
        Needs::of_capability(value).iter()
    }
}

/// A Vulkan device, as an application has created it: its API version, what is enabled on it, and its limits.
///
/// It is plain data, and can be a constant. [`Device::read`] fills it from Vulkan's own structs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    minor: u32,
    features: [u32; FEATURE_COUNT.div_ceil(32)],
    extensions: [u32; EXTENSION_COUNT.div_ceil(32)],
    limits: [u32; LIMIT_COUNT],
}

#[inline(always)]
const fn word(words: &[u32], index: u16) -> u32 {
    match words.split_at_checked(index as usize) {
        Some((_, [word, ..])) => *word,
        _ => 0,
    }
}

const fn set_word(words: &mut [u32], index: u16, value: u32) {
    if let Some((_, [word, ..])) = words.split_at_mut_checked(index as usize) {
        *word = value;
    }
}

#[inline(always)]
const fn bit(words: &[u32], index: u16) -> bool {
    word(words, index / 32) >> (index % 32) & 1 != 0
}

const fn set_bit(words: &mut [u32], index: u16, is_set: bool) {
    let others = word(words, index / 32) & !(1 << (index % 32));
    set_word(words, index / 32, others | (is_set as u32) << (index % 32));
}

impl Device {
    /// A device of this API version with nothing enabled, and the least limits that the version requires.
    /// A version after 1.4 counts as 1.4.
    pub const fn vulkan(major: u32, minor: u32) -> Self {
        let minor = if major > 1 || minor > 4 { 4 } else { minor };
        let mut device = Self { minor, features: [0; _], extensions: [0; _], limits: [0; _] };
        let (mut index, mut required) = (0, REQUIRED_LIMITS.as_slice());
        while let [[first, later], rest @ ..] = required {
            set_word(&mut device.limits, index, if minor < 4 { *first } else { *later } as u32);
            (index, required) = (index + 1, rest);
        }
        device
    }

    /// The same device with a feature enabled.
    #[must_use]
    pub const fn with(mut self, feature: Feature) -> Self {
        self.set(feature, true);
        self
    }

    /// The same device with an extension enabled.
    #[must_use]
    pub const fn with_extension(mut self, extension: Extension) -> Self {
        self.set_extension(extension, true);
        self
    }

    /// The same device with another limit. A negative one is cast to `u32`.
    #[must_use]
    pub const fn with_limit(mut self, limit: Limit, value: u32) -> Self {
        self.set_limit(limit, value);
        self
    }

    /// The same device for an application that uses no more than Vulkan 1.`minor`.
    #[must_use]
    pub const fn capped_at(self, minor: u32) -> Self {
        Self { minor: if minor < self.minor { minor } else { self.minor }, ..self }
    }

    /// Enables or disables a feature.
    pub const fn set(&mut self, feature: Feature, is_enabled: bool) {
        set_bit(&mut self.features, feature.0, is_enabled);
    }

    /// Enables or disables an extension.
    pub const fn set_extension(&mut self, extension: Extension, is_enabled: bool) {
        set_bit(&mut self.extensions, extension.0, is_enabled);
    }

    /// Sets a limit.
    pub const fn set_limit(&mut self, limit: Limit, value: u32) {
        set_word(&mut self.limits, limit.0, value);
    }

    /// Whether the feature is enabled.
    #[inline]
    pub const fn has(&self, feature: Feature) -> bool {
        bit(&self.features, feature.0)
    }

    /// Whether the extension is enabled.
    #[inline]
    pub const fn has_extension(&self, extension: Extension) -> bool {
        bit(&self.extensions, extension.0)
    }

    /// The limit's value.
    #[inline]
    pub const fn limit(&self, limit: Limit) -> u32 {
        word(&self.limits, limit.0)
    }

    /// Whether the device meets the need.
    pub const fn meets(&self, need: Need) -> bool {
        match need {
            Need::Version(minor) => self.minor >= minor as u32,
            Need::Feature(feature) => self.has(feature),
            Need::Extension(extension) => self.has_extension(extension),
            Need::SubgroupOperation(bit) => {
                self.minor >= 1 && self.limit(Limit::subgroupSupportedOperations) & bit as u32 != 0
            }
        }
    }

    /// The environment that modules are validated in.
    pub const fn env(&self) -> Env {
        match self.minor {
            0 => Env::Vulkan1_0,
            1 if self.has_extension(Extension::KHR_spirv_1_4) => Env::Vulkan1_1Spirv1_4,
            1 => Env::Vulkan1_1,
            2 => Env::Vulkan1_2,
            3 => Env::Vulkan1_3,
            _ => Env::Vulkan1_4,
        }
    }

    /// The options with this device's environment, the relaxations that its features allow, and its descriptors' sizes.
    #[inline]
    pub const fn applied_to(&self, mut options: Options) -> Options {
        options.env = self.env();
        options.relax_block_layout |= self.has_extension(Extension::KHR_relaxed_block_layout);
        options.uniform_buffer_standard_layout |= self.has(Feature::uniformBufferStandardLayout);
        options.scalar_block_layout |= self.has(Feature::scalarBlockLayout);
        options.workgroup_scalar_block_layout |= self.has(Feature::workgroupMemoryExplicitLayoutScalarBlockLayout);
        options.allow_local_size_id |= self.has(Feature::maintenance4);
        options.allow_offset_texture_operand |= self.has(Feature::maintenance8);
        options.allow_vulkan_32_bit_bitwise |= self.has(Feature::maintenance9);
        if self.has(Feature::descriptorHeap) {
            self.lay_out(
                &mut options.sampler_descriptor_layout,
                Limit::samplerDescriptorSize,
                Limit::samplerDescriptorAlignment,
            );
            self.lay_out(
                &mut options.image_descriptor_layout,
                Limit::imageDescriptorSize,
                Limit::imageDescriptorAlignment,
            );
            self.lay_out(
                &mut options.buffer_descriptor_layout,
                Limit::bufferDescriptorSize,
                Limit::bufferDescriptorAlignment,
            );
            self.lay_out(
                &mut options.tensor_descriptor_layout,
                Limit::tensorDescriptorSize,
                Limit::tensorDescriptorAlignment,
            );
        }
        options
    }

    const fn lay_out(&self, layout: &mut DescriptorLayout, size: Limit, alignment: Limit) {
        if self.limit(size) != 0 && self.limit(alignment) != 0 {
            *layout = DescriptorLayout { size: self.limit(size), alignment: self.limit(alignment) };
        }
    }
}

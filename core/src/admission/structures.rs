//! Where Vulkan's feature and property structs hold what a [`Device`] needs.

use super::generated::*;
use super::{Device, Feature, Limit};

/// What a member of a Vulkan struct sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A `VkBool32`.
    Feature(Feature),
    /// A 32-bit number, mask or enum.
    Limit(Limit),
    /// A `VkDeviceSize`.
    WideLimit(Limit),
}

/// A value in a Vulkan struct, or in a struct or an array inside it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Member {
    /// Its name in Vulkan.
    pub name: &'static str,
    /// Its index, if it is in an array or an extent.
    pub element: Option<u8>,
    /// Bytes from the `sType` of the outermost struct, on this target.
    pub offset: usize,
    /// What it sets.
    pub target: Target,
}

/// `VkPhysicalDeviceFeatures2`, `VkPhysicalDeviceProperties2` or a struct that extends them, if it bears on shaders.
#[derive(Clone, Copy, Debug)]
pub struct Structure {
    /// Its `sType`.
    pub structure_type: u32,
    start: u16,
    end: u16,
}

/// The generator's column for this target's pointer size and alignment.
const ABI: usize = if size_of::<usize>() == 8 { 0 } else { 1 + (align_of::<u64>() == 4) as usize };

static ROWS: &[(u32, u16, u16)] = &STRUCTURES;
static MEMBER_ROWS: &[([u16; 3], Option<u8>, Target)] = &MEMBERS;

impl Structure {
    /// Each of them, once for each of its names.
    pub fn all() -> impl Iterator<Item = Self> {
        ROWS.iter().map(|&(structure_type, start, end)| Self { structure_type, start, end })
    }

    /// The struct with this name or alias. The two main ones may also be named without their `2`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().zip(0..).find(|&(_, index)| STRUCTURE_NAMES.get(index) == Some(name)).map(|(found, _)| found)
    }

    /// The struct with this `sType`.
    pub fn with_type(structure_type: u32) -> Option<Self> {
        Self::all().find(|each| each.structure_type == structure_type)
    }

    /// The members that bear on shaders.
    pub fn members(self) -> impl Iterator<Item = Member> {
        (usize::from(self.start)..self.end.into()).filter_map(|index| {
            let &(offsets, element, target) = MEMBER_ROWS.get(index)?;
            Some(Member { name: MEMBER_NAMES.get(index)?, element, offset: usize::from(*offsets.get(ABI)?), target })
        })
    }
}

/// The value of a shader stage, a subgroup feature or a float-controls independence, by its name in Vulkan.
pub fn enumerant(name: &str) -> Option<u32> {
    ENUMERANTS.iter().zip(0..).find(|&(_, index)| ENUMERANT_NAMES.get(index) == Some(name)).map(|(&value, _)| value)
}

impl Device {
    /// Takes the features that a Vulkan struct turns on, or the limits that it holds. A struct that does not bear on
    /// shaders is passed over. `word_at` reads 32 bits at so many bytes from the struct's start.
    ///
    /// Give it `VkPhysicalDeviceProperties2`, the `VkPhysicalDeviceFeatures2` that the device was created with, and each
    /// struct in their chains.
    pub fn read(&mut self, structure_type: u32, word_at: impl Fn(usize) -> u32) {
        for member in Structure::with_type(structure_type).into_iter().flat_map(Structure::members) {
            match (member.target, word_at(member.offset)) {
                (Target::Feature(_), 0) => {}
                (Target::Feature(feature), _) => self.set(feature, true),
                (Target::Limit(limit), value) => self.set_limit(limit, value),
                (Target::WideLimit(limit), first) => {
                    let value: u64 = bytemuck::must_cast([first, word_at(member.offset + 4)]);
                    self.set_limit(limit, super::sizes::saturated(value));
                }
            }
        }
    }
}

//! What holds for the whole module: its version, capabilities, extensions and models.

use super::Context;
use crate::arena::{Blank, blank};
use crate::class::Class;
use crate::grammar::{AddressingModel, Capability, Extension, Gate, MemoryModel, StorageClass};
use crate::{Api, Env};
use core::cell::Cell;

pub(crate) struct Bits<const WORDS: usize>([Cell<u32>; WORDS]);

impl<const WORDS: usize> Blank for Bits<WORDS> {
    const BLANK: Self = Self(Blank::BLANK);
}

blank!(AddressingModel = AddressingModel::Logical);

impl<const WORDS: usize> Bits<WORDS> {
    /// Callers stay within the set. The remainder spares a test where its size allows.
    #[cfg_attr(feature = "fast", inline(always))]
    fn word(&self, bit: u16) -> Option<&Cell<u32>> {
        self.0.get(usize::from(bit / 32) % WORDS.next_power_of_two())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn has(&self, bit: u16) -> bool {
        self.word(bit).is_some_and(|word| word.get() & 1 << (bit % 32) != 0)
    }

    /// Returns whether the bit is new.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn insert(&self, bit: u16) -> bool {
        let mask = 1 << (bit % 32);
        self.word(bit).is_some_and(|word| word.replace(word.get() | mask) & mask == 0)
    }
}

blank! {
    pub(crate) struct Module {
        pub capabilities: Bits<{ Capability::COUNT.div_ceil(32).next_power_of_two() }>,
        /// The gates that are known to be open.
        pub open_gates: Bits<{ (Gate::COUNT + 1).div_ceil(32).next_power_of_two() }>,
        pub extensions: Bits<{ Extension::COUNT.div_ceil(32) }>,
        /// The core's storage classes that the module, its environment and all its entry points plainly allow.
        pub plain_storage: Cell<u32>,
        pub addressing: Cell<AddressingModel>,
        pub limits_pointers: Cell<bool>,
        pub memory_model: Cell<Option<MemoryModel>>,
        /// The width of bindless handles, or zero.
        pub handle_width: Cell<u32>,
        /// Where the last OpSource or OpSourceContinued ends.
        pub source_end: Cell<u32>,
    }
}

impl Context<'_> {
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn env(&self) -> Env {
        self.options.env
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn api(&self) -> Api {
        self.api
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn api_minor(&self) -> u8 {
        self.api_minor
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_vulkan(&self) -> bool {
        self.api == Api::Vulkan
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_opencl(&self) -> bool {
        matches!(self.api, Api::OpenCl | Api::OpenClEmbedded)
    }

    /// The module is SPIR-V 1.`minor`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn minor(&self) -> u8 {
        self.minor
    }

    /// Whether the capability is declared or implied.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn has(&self, capability: Capability) -> bool {
        self.module.capabilities.has(capability.0)
    }

    #[inline]
    pub fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.has(capability))
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn has_extension(&self, extension: Extension) -> bool {
        self.module.extensions.has(extension.0)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_shader(&self) -> bool {
        self.has(Capability::Shader)
    }

    /// Either variable-pointer capability: the full one implies the other.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn has_variable_pointers(&self) -> bool {
        self.has(Capability::VariablePointersStorageBuffer)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn addressing(&self) -> AddressingModel {
        self.module.addressing.get()
    }

    /// OpenCL's `size_t`.
    #[inline]
    pub fn size_class(&self) -> Class {
        Class::INT.bits(if self.addressing() == AddressingModel::Physical64 { 64 } else { 32 })
    }

    /// Whether pointers outside PhysicalStorageBuffer are logical.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn has_logical_pointers(&self) -> bool {
        matches!(self.addressing(), AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn relaxes_logical_pointers(&self) -> bool {
        self.options.relax_logical_pointer || self.options.before_hlsl_legalization
    }

    /// Whether the rules of logical pointers apply.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn limits_pointers(&self) -> bool {
        self.module.limits_pointers.get()
    }

    /// Whether a pointer into the storage class can be a variable pointer.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn can_vary(&self, storage: StorageClass) -> bool {
        seldom!(self.has_variable_pointers())
            && (storage == StorageClass::StorageBuffer
                || storage == StorageClass::Workgroup && self.has(Capability::VariablePointers))
    }

    /// Whether Vulkan refuses layout decorations on all data in the storage class.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn forbids_layout(&self, storage: StorageClass) -> bool {
        use StorageClass as In;
        let [old, new] =
            const { [In::mask(&[In::UniformConstant]), In::mask(&[In::UniformConstant, In::Function, In::Private])] };
        storage.is_in(if self.minor() > 4 { new } else { old })
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn memory_model_is(&self, model: MemoryModel) -> bool {
        self.module.memory_model.get() == Some(model)
    }
}

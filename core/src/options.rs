//! What a caller can choose.

use crate::Env;

/// The universal limits of SPIR-V section 2.17, which a caller may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Members of one struct.
    pub struct_members: u32,
    /// Nesting of structs.
    pub struct_depth: u32,
    /// Variables in the Function storage class.
    pub local_variables: u32,
    /// Variables in the other storage classes.
    pub global_variables: u32,
    /// Cases of one switch.
    pub switch_branches: u32,
    /// Parameters of one function.
    pub function_args: u32,
    /// Nesting of structured control flow.
    pub control_flow_nesting_depth: u32,
    /// Indexes of one access chain.
    pub access_chain_indexes: u32,
    /// The header's id bound.
    pub id_bound: u32,
}

impl Limits {
    /// The specification's values.
    pub const UNIVERSAL: Self = Self {
        struct_members: 16_383,
        struct_depth: 255,
        local_variables: 524_287,
        global_variables: 65_535,
        switch_branches: 16_383,
        function_args: 255,
        control_flow_nesting_depth: 1_023,
        access_chain_indexes: 255,
        id_bound: 4_194_303,
    };
}

/// The room that one descriptor takes in a descriptor heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    /// Bytes, or zero if not known.
    pub size: u32,
    /// Bytes.
    pub alignment: u32,
}

impl DescriptorLayout {
    /// No known size, so that no rule which needs one applies.
    pub const UNKNOWN: Self = Self { size: 0, alignment: 1 };
}

/// The environment and the switches. Most have a spirv-val flag of the same name.
///
/// ```
/// let mut options = spvgate::Options::new(spvgate::Env::Vulkan1_3);
/// options.scalar_block_layout = true;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Where the module is to run.
    pub env: Env,
    /// The universal limits.
    pub limits: Limits,
    /// Lets a store convert between struct types that are laid out alike.
    pub relax_struct_store: bool,
    /// Lets logical pointers be stored, passed and returned freely.
    pub relax_logical_pointer: bool,
    /// `VK_KHR_relaxed_block_layout`. Vulkan 1.1 and later have it anyway.
    pub relax_block_layout: bool,
    /// `VK_KHR_uniform_buffer_standard_layout`.
    pub uniform_buffer_standard_layout: bool,
    /// `VK_EXT_scalar_block_layout`.
    pub scalar_block_layout: bool,
    /// Scalar layout for Workgroup blocks.
    pub workgroup_scalar_block_layout: bool,
    /// Leaves the offsets and strides of blocks unchecked.
    pub skip_block_layout: bool,
    /// Allows LocalSizeId before Vulkan 1.3.
    pub allow_local_size_id: bool,
    /// Allows the Offset image operand outside gathers in Vulkan.
    pub allow_offset_texture_operand: bool,
    /// Allows bit-field instructions on other widths than 32 in Vulkan.
    pub allow_vulkan_32_bit_bitwise: bool,
    /// Allows what HLSL front ends emit before legalization. Implies `relax_logical_pointer`.
    pub before_hlsl_legalization: bool,
    /// Turns off the rules that spirv-val lacks.
    pub like_spirv_val: bool,
    /// Buffer and acceleration-structure descriptors in a heap.
    pub buffer_descriptor_layout: DescriptorLayout,
    /// Image descriptors in a heap.
    pub image_descriptor_layout: DescriptorLayout,
    /// Sampler descriptors in a heap.
    pub sampler_descriptor_layout: DescriptorLayout,
    /// Tensor descriptors in a heap.
    pub tensor_descriptor_layout: DescriptorLayout,
    /// Steps allowed for the few checks that are not linear. `None` is 64 for each word, plus 2²⁰.
    pub work_budget: Option<u64>,
}

impl Options {
    /// Every rule of the environment, with nothing relaxed.
    pub const fn new(env: Env) -> Self {
        Self {
            env,
            limits: Limits::UNIVERSAL,
            relax_struct_store: false,
            relax_logical_pointer: false,
            relax_block_layout: false,
            uniform_buffer_standard_layout: false,
            scalar_block_layout: false,
            workgroup_scalar_block_layout: false,
            skip_block_layout: false,
            allow_local_size_id: false,
            allow_offset_texture_operand: false,
            allow_vulkan_32_bit_bitwise: false,
            before_hlsl_legalization: false,
            like_spirv_val: false,
            buffer_descriptor_layout: DescriptorLayout::UNKNOWN,
            image_descriptor_layout: DescriptorLayout::UNKNOWN,
            sampler_descriptor_layout: DescriptorLayout::UNKNOWN,
            tensor_descriptor_layout: DescriptorLayout::UNKNOWN,
            work_budget: None,
        }
    }
}

impl Default for Options {
    /// SPIR-V 1.6 with no client API, as in spirv-val.
    fn default() -> Self {
        Self::new(Env::Spirv1_6)
    }
}

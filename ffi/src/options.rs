//! What a caller can choose.

use crate::env::env_numbered;
use crate::pointers::Growable;
use crate::spvgate_status::SPVGATE_ERROR_UNKNOWN_VALUE;
use crate::status::Fallible;
use spvgate::{DescriptorLayout, Options};

/// Lets a store convert between struct types that are laid out alike.
pub const SPVGATE_RELAX_STRUCT_STORE: u32 = 1 << 0;
/// Lets logical pointers be stored, passed and returned freely.
pub const SPVGATE_RELAX_LOGICAL_POINTER: u32 = 1 << 1;
/// `VK_KHR_relaxed_block_layout`. Vulkan 1.1 and later have it anyway.
pub const SPVGATE_RELAX_BLOCK_LAYOUT: u32 = 1 << 2;
/// `VK_KHR_uniform_buffer_standard_layout`.
pub const SPVGATE_UNIFORM_BUFFER_STANDARD_LAYOUT: u32 = 1 << 3;
/// `VK_EXT_scalar_block_layout`.
pub const SPVGATE_SCALAR_BLOCK_LAYOUT: u32 = 1 << 4;
/// Scalar layout for Workgroup blocks.
pub const SPVGATE_WORKGROUP_SCALAR_BLOCK_LAYOUT: u32 = 1 << 5;
/// Leaves the offsets and strides of blocks unchecked.
pub const SPVGATE_SKIP_BLOCK_LAYOUT: u32 = 1 << 6;
/// Allows LocalSizeId before Vulkan 1.3.
pub const SPVGATE_ALLOW_LOCAL_SIZE_ID: u32 = 1 << 7;
/// Allows the Offset image operand outside gathers in Vulkan.
pub const SPVGATE_ALLOW_OFFSET_TEXTURE_OPERAND: u32 = 1 << 8;
/// Allows bit-field instructions on other widths than 32 in Vulkan.
pub const SPVGATE_ALLOW_VULKAN_32_BIT_BITWISE: u32 = 1 << 9;
/// Allows what HLSL front ends emit before legalization.
pub const SPVGATE_BEFORE_HLSL_LEGALIZATION: u32 = 1 << 10;
/// Turns off the rules that spirv-val lacks.
pub const SPVGATE_LIKE_SPIRV_VAL: u32 = 1 << 11;

/// The room that one descriptor takes in a descriptor heap.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_descriptor_layout {
    /// Bytes, or zero if not known.
    pub size: u32,
    /// Bytes.
    pub alignment: u32,
}

/// The environment and the switches. Set `size` and `env`. In every other field, zero chooses the default.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_options {
    /// `sizeof(spvgate_options)`.
    pub size: u32,
    /// A `spvgate_env`.
    pub env: u32,
    /// Steps allowed for the few checks that are not linear. The default is 64 for each word, plus 2^20.
    pub work_budget: u64,
    /// Any of `SPVGATE_RELAX_STRUCT_STORE` to `SPVGATE_LIKE_SPIRV_VAL`.
    pub flags: u32,
    /// Members of one struct. This and the other limits default to those of SPIR-V section 2.17.
    pub max_struct_members: u32,
    /// Nesting of structs.
    pub max_struct_depth: u32,
    /// Variables in the Function storage class.
    pub max_local_variables: u32,
    /// Variables in the other storage classes.
    pub max_global_variables: u32,
    /// Cases of one switch.
    pub max_switch_branches: u32,
    /// Parameters of one function.
    pub max_function_args: u32,
    /// Nesting of structured control flow.
    pub max_control_flow_nesting_depth: u32,
    /// Indexes of one access chain.
    pub max_access_chain_indexes: u32,
    /// The header's id bound.
    pub max_id_bound: u32,
    /// Buffer and acceleration-structure descriptors in a heap.
    pub buffer_descriptor_layout: spvgate_descriptor_layout,
    /// Image descriptors in a heap.
    pub image_descriptor_layout: spvgate_descriptor_layout,
    /// Sampler descriptors in a heap.
    pub sampler_descriptor_layout: spvgate_descriptor_layout,
    /// Tensor descriptors in a heap.
    pub tensor_descriptor_layout: spvgate_descriptor_layout,
}

// SAFETY: it holds only integers, and they fill it.
unsafe impl Growable for spvgate_options {
    const FIRST_SIZE: usize = 88;
}

impl spvgate_options {
    pub(crate) fn convert(&self) -> Fallible<Options> {
        let mut options = Options::new(env_numbered(self.env)?);
        options.work_budget = Some(self.work_budget).filter(|&steps| steps != 0);

        let mut unknown = self.flags;
        let mut take = |flag: u32| {
            unknown &= !flag;
            self.flags & flag != 0
        };
        options.relax_struct_store = take(SPVGATE_RELAX_STRUCT_STORE);
        options.relax_logical_pointer = take(SPVGATE_RELAX_LOGICAL_POINTER);
        options.relax_block_layout = take(SPVGATE_RELAX_BLOCK_LAYOUT);
        options.uniform_buffer_standard_layout = take(SPVGATE_UNIFORM_BUFFER_STANDARD_LAYOUT);
        options.scalar_block_layout = take(SPVGATE_SCALAR_BLOCK_LAYOUT);
        options.workgroup_scalar_block_layout = take(SPVGATE_WORKGROUP_SCALAR_BLOCK_LAYOUT);
        options.skip_block_layout = take(SPVGATE_SKIP_BLOCK_LAYOUT);
        options.allow_local_size_id = take(SPVGATE_ALLOW_LOCAL_SIZE_ID);
        options.allow_offset_texture_operand = take(SPVGATE_ALLOW_OFFSET_TEXTURE_OPERAND);
        options.allow_vulkan_32_bit_bitwise = take(SPVGATE_ALLOW_VULKAN_32_BIT_BITWISE);
        options.before_hlsl_legalization = take(SPVGATE_BEFORE_HLSL_LEGALIZATION);
        options.like_spirv_val = take(SPVGATE_LIKE_SPIRV_VAL);

        let limits = &mut options.limits;
        set(&mut limits.struct_members, self.max_struct_members);
        set(&mut limits.struct_depth, self.max_struct_depth);
        set(&mut limits.local_variables, self.max_local_variables);
        set(&mut limits.global_variables, self.max_global_variables);
        set(&mut limits.switch_branches, self.max_switch_branches);
        set(&mut limits.function_args, self.max_function_args);
        set(&mut limits.control_flow_nesting_depth, self.max_control_flow_nesting_depth);
        set(&mut limits.access_chain_indexes, self.max_access_chain_indexes);
        set(&mut limits.id_bound, self.max_id_bound);

        options.buffer_descriptor_layout = self.buffer_descriptor_layout.convert();
        options.image_descriptor_layout = self.image_descriptor_layout.convert();
        options.sampler_descriptor_layout = self.sampler_descriptor_layout.convert();
        options.tensor_descriptor_layout = self.tensor_descriptor_layout.convert();
        if unknown == 0 { Ok(options) } else { Err(SPVGATE_ERROR_UNKNOWN_VALUE) }
    }
}

impl spvgate_descriptor_layout {
    fn convert(self) -> DescriptorLayout {
        DescriptorLayout { size: self.size, alignment: self.alignment.max(1) }
    }
}

/// Replaces a default, unless the caller's value is zero.
fn set(default: &mut u32, value: u32) {
    if value != 0 {
        *default = value;
    }
}

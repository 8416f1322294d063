//! The flags that set the core's [`Options`]. The rule cases share this table.

use spvgate::{DescriptorLayout, Options};

/// The field that a flag sets.
#[derive(Clone, Copy)]
pub enum Field {
    Switch(fn(&mut Options) -> &mut bool),
    Limit(fn(&mut Options) -> &mut u32),
    Layout(fn(&mut Options) -> &mut DescriptorLayout),
}

macro_rules! table {
    ($($kind:ident $name:literal $($field:ident).+ $help:literal;)*) => {
        /// Each flag's name, field and help.
        pub const FLAGS: &[(&str, Field, &str)] = &[$(($name, Field::$kind(|options| &mut options.$($field).+), $help)),*];
    };
}

table! {
    Switch "like-spirv-val" like_spirv_val "Turn off the rules that spirv-val lacks";
    Switch "relax-logical-pointer" relax_logical_pointer "Let logical pointers be stored, passed and returned";
    Switch "relax-block-layout" relax_block_layout "Use VK_KHR_relaxed_block_layout, as Vulkan 1.1 does anyway";
    Switch "uniform-buffer-standard-layout" uniform_buffer_standard_layout "Use VK_KHR_uniform_buffer_standard_layout";
    Switch "scalar-block-layout" scalar_block_layout "Use VK_EXT_scalar_block_layout";
    Switch "workgroup-scalar-block-layout" workgroup_scalar_block_layout "Use scalar layout for Workgroup blocks";
    Switch "skip-block-layout" skip_block_layout "Leave the offsets and strides of blocks unchecked";
    Switch "relax-struct-store" relax_struct_store "Let a store convert between structs that are laid out alike";
    Switch "allow-localsizeid" allow_local_size_id "Allow LocalSizeId before Vulkan 1.3";
    Switch "allow-offset-texture-operand" allow_offset_texture_operand "Allow the Offset image operand outside gathers";
    Switch "allow-vulkan-32-bit-bitwise" allow_vulkan_32_bit_bitwise "Allow bit-field instructions on any width";
    Switch "before-hlsl-legalization" before_hlsl_legalization "Allow what HLSL compilers emit before legalization";
    Limit "max-struct-members" limits.struct_members "Members of one struct";
    Limit "max-struct-depth" limits.struct_depth "Nesting of structs";
    Limit "max-local-variables" limits.local_variables "Variables in the Function storage class";
    Limit "max-global-variables" limits.global_variables "Variables in the other storage classes";
    Limit "max-switch-branches" limits.switch_branches "Cases of one switch";
    Limit "max-function-args" limits.function_args "Parameters of one function";
    Limit "max-control-flow-nesting-depth" limits.control_flow_nesting_depth "Nesting of structured control flow";
    Limit "max-access-chain-indexes" limits.access_chain_indexes "Indexes of one access chain";
    Limit "max-id-bound" limits.id_bound "The header's id bound";
    Layout "buffer-descriptor-layout" buffer_descriptor_layout "Buffers and acceleration structures";
    Layout "image-descriptor-layout" image_descriptor_layout "Images and sampled images";
    Layout "sampler-descriptor-layout" sampler_descriptor_layout "Samplers";
    Layout "tensor-descriptor-layout" tensor_descriptor_layout "Tensors";
}

impl Field {
    /// Sets the field from the flag's value, which a switch ignores.
    pub fn set(self, options: &mut Options, value: &str) -> Result<(), &'static str> {
        match self {
            Self::Switch(field) => *field(options) = true,
            Self::Limit(field) => *field(options) = value.parse().or(Err("expected a number from 0 to 4294967295"))?,
            Self::Layout(field) => {
                *field(options) = layout(value).ok_or("expected SIZE:ALIGN in bytes, both above zero, such as 32:16")?
            }
        }
        Ok(())
    }
}

fn layout(value: &str) -> Option<DescriptorLayout> {
    let (size, alignment) = value.split_once(':')?;
    let positive = |number: &str| number.parse().ok().filter(|&number| number > 0);
    Some(DescriptorLayout { size: positive(size)?, alignment: positive(alignment)? })
}

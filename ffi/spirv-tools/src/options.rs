//! `spv_validator_options_t`, which is the core's [`Options`]. The environment comes from the context.

use spvgate::{DescriptorLayout, Options};

/// The default options.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsCreate() -> Box<Options> {
    Box::default()
}

/// Frees options.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsDestroy(_options: Option<Box<Options>>) {}

/// Moves the limit with this `spv_validator_limit` number.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetUniversalLimit(options: Option<&mut Options>, limit: u32, value: u32) {
    let Some(Options { limits, .. }) = options else { return };
    match limit {
        0 => limits.struct_members = value,
        1 => limits.struct_depth = value,
        2 => limits.local_variables = value,
        3 => limits.global_variables = value,
        4 => limits.switch_branches = value,
        5 => limits.function_args = value,
        6 => limits.control_flow_nesting_depth = value,
        7 => limits.access_chain_indexes = value,
        8 => limits.id_bound = value,
        _ => {}
    }
}

/// Has no effect: messages name ids by number, and hold no text from the module.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetFriendlyNames(_options: Option<&mut Options>, _on: bool) {}

macro_rules! setters {
    ($($function:ident($($parameter:ident: $type:ty),*) $($field:ident)+ = $value:expr;)*) => {$(
        #[doc = concat!("Sets", $(" `", stringify!($field), "`",)+ ".")]
        #[unsafe(no_mangle)]
        pub extern "C" fn $function(options: Option<&mut Options>, $($parameter: $type),*) {
            if let Some(options) = options {
                $(options.$field = $value;)+
            }
        }
    )*};
}

setters! {
    spvValidatorOptionsSetRelaxStoreStruct(on: bool) relax_struct_store = on;
    spvValidatorOptionsSetRelaxLogicalPointer(on: bool) relax_logical_pointer = on;
    spvValidatorOptionsSetBeforeHlslLegalization(on: bool) before_hlsl_legalization relax_logical_pointer = on;
    spvValidatorOptionsSetRelaxBlockLayout(on: bool) relax_block_layout = on;
    spvValidatorOptionsSetUniformBufferStandardLayout(on: bool) uniform_buffer_standard_layout = on;
    spvValidatorOptionsSetScalarBlockLayout(on: bool) scalar_block_layout = on;
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(on: bool) workgroup_scalar_block_layout = on;
    spvValidatorOptionsSetSkipBlockLayout(on: bool) skip_block_layout = on;
    spvValidatorOptionsSetAllowLocalSizeId(on: bool) allow_local_size_id = on;
    spvValidatorOptionsSetAllowOffsetTextureOperand(on: bool) allow_offset_texture_operand = on;
    spvValidatorOptionsSetAllowVulkan32BitBitwise(on: bool) allow_vulkan_32_bit_bitwise = on;
    spvValidatorOptionsSetBufferDescriptorLayout(size: u32, alignment: u32)
        buffer_descriptor_layout = DescriptorLayout { size, alignment };
    spvValidatorOptionsSetImageDescriptorLayout(size: u32, alignment: u32)
        image_descriptor_layout = DescriptorLayout { size, alignment };
    spvValidatorOptionsSetSamplerDescriptorLayout(size: u32, alignment: u32)
        sampler_descriptor_layout = DescriptorLayout { size, alignment };
    spvValidatorOptionsSetTensorDescriptorLayout(size: u32, alignment: u32)
        tensor_descriptor_layout = DescriptorLayout { size, alignment };
    // `libspirv.h` has no such function.
    spvgateValidatorOptionsSetLikeSpirvVal(on: bool) like_spirv_val = on;
}

#[test]
fn the_stricter_rules_can_be_turned_off() {
    // A library with one 64-bit integer type, whose signedness is 2.
    let capabilities = [1, 5, 11].map(|capability| [2 << 16 | 17, capability]).concat();
    let words =
        [&[0x0723_0203, 0x1_0000, 0, 2, 0], &capabilities[..], &[3 << 16 | 14, 0, 1, 4 << 16 | 21, 1, 64, 2]].concat();
    let (context, mut options) = (crate::spvContextCreate(0), spvValidatorOptionsCreate());
    for (on, expected) in [(false, crate::ERROR_INVALID_BINARY), (true, crate::SUCCESS)] {
        spvgateValidatorOptionsSetLikeSpirvVal(Some(&mut options), on);
        let binary = crate::Binary { code: words.as_ptr(), word_count: words.len() };
        // SAFETY: the binary has that many words.
        let code = unsafe { crate::spvValidateWithOptions(context.as_deref(), Some(&options), Some(&binary), None) };
        assert_eq!(code, expected);
    }
}

//! The placeholders that only the messages of admission have.

use super::{DescriptorType, Feature, Limit, Need, Needs, Stages};
use crate::diagnostic::number;
use crate::grammar::ExecutionModel;
use core::fmt::{self, Write};

/// Writes the value if the placeholder is one of these, and says whether it is.
pub(crate) fn fill(out: &mut impl Write, placeholder: &str, value: u32) -> Result<bool, fmt::Error> {
    match placeholder {
        "feature" => out.write_str(Feature(value as u16).name()),
        "limit" => out.write_str(Limit(value as u16).name()),
        "descriptor" => out.write_str(DescriptorType(value).name()),
        "SPIR-V extension" => out.write_str(Needs::extension_name(value)),
        "capability needs" => alternatives(out, Needs::of_capability(value)),
        "extension needs" => alternatives(out, Needs::of_extension(value)),
        "signed" => {
            out.write_str(if (value as i32) < 0 { "-" } else { "" })?;
            number::<10>(out, (value as i32).unsigned_abs(), 1)
        }
        _ => return Ok(false),
    }
    .map(|()| true)
}

fn alternatives(out: &mut impl Write, needs: Needs) -> fmt::Result {
    for (index, need) in needs.iter().enumerate() {
        out.write_str(if index == 0 { "" } else { " or " })?;
        match need {
            Need::Version(minor) => out.write_str("Vulkan 1.").and_then(|()| number::<10>(out, minor.into(), 1)),
            Need::Feature(feature) => out.write_str(feature.name()),
            Need::Extension(extension) => out.write_str(extension.name()),
            Need::SubgroupOperation(bit) => {
                out.write_str("subgroupSupportedOperations with bit 0x").and_then(|()| number::<16>(out, bit.into(), 1))
            }
        }?;
    }
    Ok(())
}

/// The struct that creates a pipeline with this execution model.
pub(crate) fn create_info(model: u32) -> &'static str {
    match Stages::of(ExecutionModel(model)) {
        Stages::COMPUTE => "VkComputePipelineCreateInfo",
        stage if stage.0 >= Stages::RAYGEN.0 => "VkRayTracingPipelineCreateInfoKHR",
        _ => "VkGraphicsPipelineCreateInfo",
    }
}

//! What admission reads and plain validation passes over: constants to fold, descriptors and modes.

use super::{Source, each, function};
use spvgate::Env;

const SPECIALIZED: &str = "%s0 = OpSpecConstant %u32 1\n";

/// Compute shaders that each have these modes and run this body.
fn many_compute_shaders(count: usize, modes: impl Fn(usize) -> String, body: impl Fn(usize) -> String) -> Source {
    let entry = each(count, |i| format!("OpEntryPoint GLCompute %e{i} \"e{i}\"\n")) + &each(count, modes);
    Source { entry, functions: each(count, |i| function(&format!("e{i}"), &body(i))), ..Source::default() }
}

/// Variables that hold samplers, with their bindings in no order.
fn samplers(count: usize, source: Source) -> Source {
    let notes =
        each(count, |i| format!("OpDecorate %v{i} DescriptorSet 0\nOpDecorate %v{i} Binding {}\n", i * 7919 % count));
    let variables = each(count, |i| format!("%v{i} = OpVariable %p UniformConstant\n"));
    Source {
        notes,
        globals: format!("%sampler = OpTypeSampler\n%p = OpTypePointer UniformConstant %sampler\n{variables}"),
        ..source
    }
}

shapes! {
    fn folded_array_lengths(count) {
        let step = |i| format!("%s{} = OpSpecConstantOp %u32 IAdd %s{i} %1\n%a{i} = OpTypeArray %f32 %s{i}\n", i + 1);
        Source { globals: SPECIALIZED.to_owned() + &each(count, step), ..Source::default() }
    }

    fn folded_insertions(count) {
        let step = |i| format!(
            "%c{} = OpSpecConstantOp %a CompositeInsert %s0 %c{i} {i}\n%x{i} = OpSpecConstantOp %u32 CompositeExtract %c{i} {i}\n", i + 1
        );
        let array = format!("%n = OpConstant %u32 {count}\n%a = OpTypeArray %u32 %n\n%c0 = OpConstantNull %a\n");
        Source { globals: SPECIALIZED.to_owned() + &array + &each(count, step), ..Source::default() }
    }

    fn descriptors(count) {
        samplers(count, Source { body: each(count, |i| format!("%l{i} = OpLoad %sampler %v{i}\n")), ..Source::default() })
    }

    fn entry_points_with_descriptors(count) {
        let modes = |i| format!("OpExecutionMode %e{i} LocalSize 1 1 1\n");
        samplers(count, many_compute_shaders(count, modes, |i| format!("%l{i} = OpLoad %sampler %v{i}\n")))
    }

    fn entry_points_with_limited_modes(count) {
        let modes = |i| format!("OpExecutionModeId %e{i} LocalSizeId %s0 %1 %1\nOpExecutionMode %e{i} DenormPreserve 32\n");
        let source = many_compute_shaders(count, modes, |_| String::new());
        Source { env: Env::Vulkan1_3, head: "OpCapability DenormPreserve\n".into(), globals: SPECIALIZED.into(), ..source }
    }

    fn shared_variables_of_a_wide_struct(count) {
        let types = format!("%s = OpTypeStruct{}\n%p = OpTypePointer Workgroup %s\n", " %u32".repeat(count));
        let globals = types + &each(count, |i| format!("%v{i} = OpVariable %p Workgroup\n"));
        Source { globals, body: each(count, |i| format!("%c{i} = OpCopyObject %p %v{i}\n")), ..Source::default() }
    }
}

//! Many or large types, constants, names and decorations.

use super::{Source, each};
use spvgate::Env;

/// `%{name}{count}` is `%{name}0` inside that many arrays.
fn nested_arrays(name: &str, count: usize) -> String {
    each(count, |i| format!("%{name}{} = OpTypeArray %{name}{i} %1\n", i + 1))
}

fn variables(count: usize, pointee: &str, storage: &str) -> String {
    format!("%p = OpTypePointer {storage} %{pointee}\n")
        + &each(count, |i| format!("%v{i} = OpVariable %p {storage}\n"))
}

fn bindings(count: usize) -> String {
    each(count, |i| format!("OpDecorate %v{i} DescriptorSet 0\nOpDecorate %v{i} Binding {i}\n"))
}

shapes! {
    fn capabilities(count) {
        Source { head: "OpCapability Shader\nOpCapability Geometry\n".repeat(count), ..Source::default() }
    }

    fn extensions(count) {
        let head = "OpCapability StorageBuffer8BitAccess\n".repeat(count) + &"OpExtension \"SPV_KHR_8bit_storage\"\n".repeat(count);
        Source { head, ..Source::default() }
    }

    fn member_names(count) {
        let notes = each(count, |i| format!("OpMemberName %s {i} \"m\"\n"));
        Source { notes, globals: format!("%s = OpTypeStruct {}\n", "%u32 ".repeat(count)), ..Source::default() }
    }

    fn unique_types(count) {
        let globals = each(count, |i| format!("%s{i} = OpTypeStruct\n%t{i} = OpTypeFunction %s{i}\n"));
        Source { globals, ..Source::default() }
    }

    fn constant_chain(count) {
        let globals = each(count, |i| format!("%c{} = OpSpecConstantOp %u32 IAdd %c{i} %1\n", i + 1));
        Source { globals: format!("%c0 = OpSpecConstant %u32 1\n{globals}"), ..Source::default() }
    }

    fn decorations_on_one_id(count) {
        let notes = "OpDecorate %v0 DescriptorSet 0\nOpDecorate %v0 Binding 0\n".to_owned()
            + &"OpDecorateString %v0 UserSemantic \"s\"\n".repeat(count);
        let globals = "%sampler = OpTypeSampler\n".to_owned() + &variables(1, "sampler", "UniformConstant");
        let body = each(count, |i| format!("%l{i} = OpLoad %sampler %v0\n"));
        let entry = "OpEntryPoint GLCompute %main \"main\" %v0\nOpExecutionMode %main LocalSize 1 1 1\n".into();
        Source { env: Env::Vulkan1_2, entry, notes, globals, body, ..Source::default() }
    }

    fn group_with_many_targets(count) {
        let targets = each(count, |i| format!(" %v{i}"));
        let notes = format!("OpDecorate %g DescriptorSet 0\nOpDecorate %g Binding 0\n%g = OpDecorationGroup\nOpGroupDecorate %g{targets}\n");
        let globals = "%sampler = OpTypeSampler\n".to_owned() + &variables(count, "sampler", "UniformConstant");
        Source { notes, globals, ..Source::default() }
    }

    fn variables_of_a_deep_array(count) {
        let globals = "%a0 = OpTypeVector %f32 4\n".to_owned() + &nested_arrays("a", count) + &variables(count, &format!("a{count}"), "Private");
        Source { globals, ..Source::default() }
    }

    fn buffers_of_a_deep_array(count) {
        let notes = each(count, |i| format!("OpDecorate %a{} ArrayStride 16\n", i + 1))
            + "OpDecorate %s Block\nOpMemberDecorate %s 0 Offset 0\n" + &bindings(count);
        let globals = format!("%a0 = OpTypeVector %f32 4\n{}%s = OpTypeStruct %a{count}\n", nested_arrays("a", count));
        Source { notes, globals: globals + &variables(count, "s", "StorageBuffer"), ..Source::default() }
    }

    fn members_of_a_deep_matrix_array(count) {
        let member = |i| format!("OpMemberDecorate %s {i} Offset {}\nOpMemberDecorate %s {i} ColMajor\nOpMemberDecorate %s {i} MatrixStride 16\n", 64 * i);
        let notes = each(count, |i| format!("OpDecorate %a{} ArrayStride 64\n", i + 1)) + "OpDecorate %s Block\n" + &each(count, member) + &bindings(1);
        let globals = format!(
            "%column = OpTypeVector %f32 4\n%a0 = OpTypeMatrix %column 4\n{}%s = OpTypeStruct {}\n",
            nested_arrays("a", count), format!("%a{count} ").repeat(count)
        );
        Source { notes, globals: globals + &variables(1, "s", "StorageBuffer"), ..Source::default() }
    }

    fn buffers_of_a_shuffled_block(count) {
        let notes = each(count, |i| format!("OpMemberDecorate %s {i} Offset {}\n", i * 7919 % count * 4)) + "OpDecorate %s Block\n" + &bindings(count);
        let globals = format!("%s = OpTypeStruct {}\n", "%f32 ".repeat(count)) + &variables(count, "s", "StorageBuffer");
        Source { notes, globals, ..Source::default() }
    }

    fn logical_copies_of_deep_arrays(count) {
        let globals = format!(
            "%a0 = OpTypeStruct %f32\n%b0 = OpTypeStruct %f32\n{}{}%x = OpUndef %a{count}\n",
            nested_arrays("a", count), nested_arrays("b", count)
        );
        let body = each(count, |i| format!("%c{i} = OpCopyLogical %b{count} %x\n"));
        Source { env: Env::Vulkan1_2, globals, body, ..Source::default() }
    }

    fn replicas_of_a_wide_struct(count) {
        let head = "OpCapability ReplicatedCompositesEXT\nOpExtension \"SPV_EXT_replicated_composites\"\n".into();
        let globals = format!("%s = OpTypeStruct {}\n", "%u32 ".repeat(count));
        let body = each(count, |i| format!("%c{i} = OpCompositeConstructReplicateEXT %s %1\n"));
        Source { head, globals, body, ..Source::default() }
    }
}

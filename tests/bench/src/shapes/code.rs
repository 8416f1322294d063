//! Long or tangled function bodies.

use super::{Source, each};

fn shader(body: String) -> Source {
    Source { body, ..Source::default() }
}

fn sums(count: usize) -> String {
    "%x0 = OpIAdd %u32 %1 %1\n".to_owned() + &each(count, |i| format!("%x{} = OpIAdd %u32 %x{i} %1\n", i + 1))
}

/// A switch whose case `i` ends with this branch.
fn switch(count: usize, target: impl Fn(usize) -> String) -> String {
    format!("OpSelectionMerge %b{count} None\nOpSwitch %0 %b{count}{}\n", each(count, |i| format!(" {i} %b{i}")))
        + &each(count, |i| format!("%b{i} = OpLabel\nOpBranch {}\n", target(i)))
        + &format!("%b{count} = OpLabel\n")
}

shapes! {
    fn sparse_ids(count) {
        Source { bound: Some(4_000_000), ..shader(sums(count)) }
    }

    fn values_from_earlier_blocks(count) {
        let block = |i: usize| format!("OpBranch %b{i}\n%b{i} = OpLabel\n%x{} = OpIAdd %u32 %x{i} %x{}\n", i + 1, i / 2);
        shader(sums(0) + &each(count, block))
    }

    fn dead_blocks(count) {
        shader(each(count, |i| format!("OpReturn\n%b{i} = OpLabel\n")))
    }

    fn wide_phi(count) {
        let pairs = each(count, |i| format!(" %1 %b{i}"));
        shader(switch(count, |_| format!("%b{count}")) + &format!("%x = OpPhi %u32 %0 %main_start{pairs}\n"))
    }

    fn cases_that_fall_through(count) {
        shader(switch(count, |i| format!("%b{}", i + 1)))
    }

    fn cases_in_falling_order(count) {
        let cases = each(count, |i| format!(" {} %end", count - i));
        shader(format!("OpSelectionMerge %end None\nOpSwitch %0 %end{cases}\n%end = OpLabel\n"))
    }

    fn loops_in_a_row(count) {
        shader(each(count, |i| format!(
            "OpBranch %h{i}\n%h{i} = OpLabel\nOpLoopMerge %m{i} %c{i} None\nOpBranchConditional %true %c{i} %m{i}\n\
            %c{i} = OpLabel\nOpBranch %h{i}\n%m{i} = OpLabel\n"
        )))
    }

    fn nested_loops(count) {
        let depth = count / 10;
        let enter = |i| format!("OpBranch %h{i}\n%h{i} = OpLabel\nOpLoopMerge %m{i} %c{i} None\n");
        let leave = |i| format!("OpBranch %c{i}\n%c{i} = OpLabel\nOpBranchConditional %true %h{i} %m{i}\n%m{i} = OpLabel\n");
        shader(each(depth, enter) + &each(depth, |i| leave(depth - 1 - i)))
    }

    /// The shortcut for usual graphs gives up at the last block.
    fn nested_loops_before_dead_code(count) {
        shader(nested_loops(count).body + "OpReturn\n%dead = OpLabel\n")
    }

    /// Its blocks branch to scattered ones, so it takes the general algorithm for dominators.
    fn irreducible_graph(count) {
        let block = |i: usize| format!("%b{i} = OpLabel\n%x{} = OpIAdd %u32 %x0 %1\nOpBranchConditional %true %b{} %b{}\n", i + 1, i + 1, i * 7919 % count);
        Source::kernel(format!("OpBranch %first\n%first = OpLabel\n{}OpBranch %b0\n{}%b{count} = OpLabel\n", sums(0), each(count, block)))
    }

    fn stores_through_a_chain_of_copies(count) {
        let notes = "OpDecorate %s BufferBlock\nOpMemberDecorate %s 0 Offset 0\nOpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 0\n".into();
        let globals = "%s = OpTypeStruct %u32\n%ps = OpTypePointer Uniform %s\n%p = OpTypePointer Uniform %u32\n%v = OpVariable %ps Uniform\n".into();
        let copies = each(count, |i| format!("%q{} = OpCopyObject %p %q{i}\nOpStore %q{} %1\n", i + 1, i + 1));
        Source { notes, globals, ..shader(format!("%q0 = OpAccessChain %p %v %0\n{copies}")) }
    }

    fn non_semantic_instructions(count) {
        let head = "OpExtension \"SPV_KHR_non_semantic_info\"\n%set = OpExtInstImport \"NonSemantic.Notes\"\n".into();
        Source { head, ..shader(each(count, |i| format!("%n{i} = OpExtInst %void %set 1 %u32 %1\n"))) }
    }
}

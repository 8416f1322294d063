//! `scratch_bound` against modules that are built to fill one table or list each.

use quickcheck::{Gen, QuickCheck};
use spvgate::{Env, Options, Outcome, Undecided, scratch_bound};
use spvgate_tests::assembler::assemble_text;

const LIBRARY: &str = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n";
const SHADER: &str = "OpCapability Shader OpMemoryModel Logical GLSL450\n";
const COMPUTE: &str = "OpEntryPoint GLCompute %main \"m\" OpExecutionMode %main LocalSize 1 1 1\n";
const TYPES: &str = "%void = OpTypeVoid %fn = OpTypeFunction %void %u32 = OpTypeInt 32 0 %f32 = OpTypeFloat 32
    %one = OpConstant %u32 1\n";
const MAIN: &str = "%main = OpFunction %void None %fn %entry = OpLabel\n";
const END: &str = "OpReturn OpFunctionEnd\n";

/// The text for each number below `count`, with `#` for the number and `@` for the next.
fn each(count: usize, text: &str) -> String {
    (0..count).map(|at| text.replace('#', &at.to_string()).replace('@', &(at + 1).to_string()) + " ").collect()
}

/// A module for each size, and the least multiple of its bytes that it must take to count as greedy.
struct Shape(&'static str, Env, usize, fn(usize) -> String);

const SHAPES: &[Shape] = &[
    Shape("empty structs", Env::Spirv1_3, 15, |n| LIBRARY.to_owned() + &each(n, "%s# = OpTypeStruct")),
    Shape("targets of a group", Env::Spirv1_3, 20, |n| {
        format!("{LIBRARY} OpDecorate %g Restrict %g = OpDecorationGroup OpGroupDecorate %g {}", each(n, "%t#"))
    }),
    Shape("entry points", Env::Spirv1_3, 12, |n| SHADER.to_owned() + &each(n, "OpEntryPoint Vertex %func# \"#\"")),
    Shape("measured arrays", Env::Vulkan1_1, 8, |n| {
        let variables = each(2, "%p# = OpTypePointer class# %block %v# = OpVariable %p# class#");
        format!(
            "{SHADER}{COMPUTE} OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 {}
            OpDecorate %g ArrayStride 16 %g = OpDecorationGroup OpGroupDecorate %g {}
            {TYPES} %a0 = OpTypeVector %f32 4 {} %block = OpTypeStruct %a{n} {}{MAIN}{END}",
            each(2, "OpDecorate %v# DescriptorSet 0 OpDecorate %v# Binding #"),
            each(n, "%a@"),
            each(n, "%a@ = OpTypeArray %a# %one"),
            variables.replace("class0", "Uniform").replace("class1", "StorageBuffer"),
        )
    }),
    Shape("matching arrays", Env::Spirv1_4, 12, |n| {
        let chain = |name: &str| each(n, "%x@ = OpTypeArray %x# %one").replace("%x0 ", "%u32 ").replace("%x", name);
        let copy = format!("%from = OpUndef %a{n} %to = OpCopyLogical %b{n} %from");
        format!("{LIBRARY}{TYPES}{}{}{MAIN}{copy} {END}", chain("%a"), chain("%b"))
    }),
    Shape("dead blocks", Env::Spirv1_3, 14, |n| {
        format!("{LIBRARY}{TYPES}{MAIN}{}{END}", each(n, "OpReturn %b# = OpLabel"))
    }),
    Shape("blocks in reverse", Env::Spirv1_3, 14, |n| {
        let blocks = each(n, "%b@ = OpLabel OpBranch %b#");
        format!("{LIBRARY}{TYPES}{MAIN} OpBranch %b{n} %b0 = OpLabel OpReturn {blocks} OpFunctionEnd")
    }),
    Shape("uses from another function", Env::Spirv1_3, 14, |n| {
        format!(
            "{LIBRARY}{TYPES} %s = OpTypeStruct {} %f = OpFunction %void None %fn %b = OpLabel %x = OpIAdd %u32 %one %one
            {END}{MAIN} OpReturn %dead = OpLabel {}{END}",
            each(64, "%u32"),
            each(n.div_ceil(64), &format!("%y# = OpCompositeConstruct %s {}", each(64, "%x"))),
        )
    }),
    Shape("pointer parameters", Env::Spirv1_3, 25, |n| {
        let function =
            |at| format!("%func{at} = OpFunction %void None %takes {}", each(64, "%x#_ = OpFunctionParameter %pp"));
        let functions = (0..n.div_ceil(64)).map(|at| {
            let body = format!("%l{at} = OpLabel %c{at} = OpFunctionCall %void %func{at} {}{END}", each(64, "%x#_"));
            (function(at) + &body).replace('_', &format!("_{at}"))
        });
        format!(
            "OpCapability VariablePointers {LIBRARY}{TYPES} %p = OpTypePointer Workgroup %u32 %null = OpConstantNull %p
            %pp = OpTypePointer Function %p %takes = OpTypeFunction %void {} %bool = OpTypeBool %yes = OpConstantTrue %bool
            {}{MAIN} %varies = OpSelect %p %yes %null %null {END}",
            each(64, "%pp"),
            String::from_iter(functions),
        )
    }),
    Shape("stage restrictions", Env::Spirv1_6, 6, |n| {
        format!(
            "OpCapability Geometry OpCapability DemoteToHelperInvocation {SHADER} OpEntryPoint Vertex %main \"m\"
            OpEntryPoint Fragment %other \"m\" OpExecutionMode %other OriginUpperLeft
            {TYPES}{MAIN}{END} %other = OpFunction %void None %fn %first = OpLabel {END}{}",
            each(
                n,
                &format!(
                    "%func# = OpFunction %void None %fn %l# = OpLabel OpDemoteToHelperInvocation OpEmitVertex {END}"
                )
            ),
        )
    }),
    Shape("carried globals", Env::Spirv1_3, 6, |n| {
        format!(
            "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpMemoryModel Physical32 OpenCL
            {TYPES} %p = OpTypePointer CrossWorkgroup %u32 %c0 = OpVariable %p CrossWorkgroup {}{}",
            each(n / 4, "%c@ = OpSpecConstantOp %p Bitcast %c#"),
            each(n / 4, &format!("%func# = OpFunction %void None %fn %l# = OpLabel OpStore %c{} %one {END}", n / 4)),
        )
    }),
    Shape("shared blocks of locations", Env::Vulkan1_1, 6, |n| outputs(n, "Location #", "", "")),
    Shape("shared blocks of captures", Env::Vulkan1_1, 6, |n| {
        outputs(n, "Offset #0", "OpCapability TransformFeedback", "OpExecutionMode %main Xfb")
    }),
];

/// Many outputs of one block of many members.
fn outputs(n: usize, member: &str, capability: &str, mode: &str) -> String {
    let (n, is_placed) = (n / 8, member.starts_with("Location"));
    format!(
        "{capability} {SHADER} OpEntryPoint Vertex %main \"m\" {}{mode} OpDecorate %block Block {}{}
        {TYPES} %block = OpTypeStruct {} %p = OpTypePointer Output %block {}{MAIN}{END}",
        each(n, "%v#"),
        each(n, &format!("OpMemberDecorate %block # {member}")),
        each(if is_placed { 0 } else { n }, "OpDecorate %v# Location #000"),
        each(n, "%f32"),
        each(n, "%v# = OpVariable %p Output"),
    )
}

/// Id bounds, in eighths of the length in words: the highest for a table, the highest for an index, and one for a map.
const BOUNDS: [u32; 3] = [7, 16, u32::MAX];

/// The multiple of its bytes that the module takes, in the dearest byte order. `None` if the build lacks its rules.
fn appetite(&Shape(name, env, _, text): &Shape, size: usize, eighths: u32) -> Option<usize> {
    let mut words = assemble_text(&text(size), env.spirv_minor()).expect(name).words;
    words[3] = words[3].max(eighths.saturating_mul(words.len() as u32) / 8).min(1 << 21);
    words.iter_mut().for_each(|word| *word = word.swap_bytes());
    let bytes = size_of_val(&words[..]);
    let report = spvgate::validate(&words, &Options::new(env), &mut Box::new_uninit_slice(scratch_bound(bytes)));
    assert_ne!(report.outcome, Outcome::Undecided(Undecided::ScratchTooSmall), "{name}, at size {size}");
    println!("{name}, at size {size}: {} times its bytes, {:?}", report.scratch_used / bytes, report.outcome);
    (!matches!(report.outcome, Outcome::Undecided(Undecided::FeatureOff(_)))).then_some(report.scratch_used / bytes)
}

#[test]
fn each_shape_is_greedy_just_after_its_lists_have_grown() {
    let modest = SHAPES.iter().filter(|shape| {
        let most = BOUNDS.iter().filter_map(|&eighths| appetite(shape, 1025, eighths)).max();
        // Pointers are most of what the tables hold.
        most.is_some_and(|most| most < shape.2 * size_of::<usize>() / 8)
    });
    assert_eq!(Vec::from_iter(modest.map(|shape| shape.0)), [""; 0]);
}

#[test]
fn the_promised_scratch_suffices_for_greedy_modules() {
    let property: fn(u8, u16, u8) = |shape, size, bound| {
        let eighths = BOUNDS[usize::from(bound) % BOUNDS.len()];
        appetite(&SHAPES[usize::from(shape) % SHAPES.len()], 8 + usize::from(size % 2500), eighths);
    };
    QuickCheck::new().rng(Gen::from_size_and_seed(64, 1)).tests(40).quickcheck(property);
}

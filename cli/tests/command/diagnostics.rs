//! What a refusal looks like. `UPDATE_EXPECT=1 cargo test` rewrites the snapshots.

use crate::{bytes, module, run, words};
use expect_test::expect_file;

fn snapshot(name: &str, flags: &str, text: &str) {
    let found = run(&format!("{flags} shader.spv"), &[("shader.spv", &module(text))]);
    assert_eq!(found.status, 1);
    expect_file![format!("snapshots/{name}.txt")].assert_eq(&found.stderr);
}

const IN_A_CALLEE: &str = r##"Fragment
    %file = OpString "light.frag"
    OpSource GLSL 450 %file "#version 450
float shade(uint level) {
    return 1.0 + level;"
    OpName %shade "shade(u1;"  OpName %level "level"  OpName %sum "sum"
    %shade = OpFunction %f32 None %fn_f32_u32  %level = OpFunctionParameter %u32  %start = OpLabel
    OpLine %file 3 0
    %sum = OpFAdd %f32 %f32_1 %level
    OpReturnValue %sum  OpFunctionEnd
    %x = OpFunctionCall %f32 %shade %u32_2"##;

const WITH_DEBUG_INFO: &str = r#"
    %file = OpString "blur.hlsl"  %head = OpString "// Blur
float weight = "  %tail = OpString "true * 0.5;"
    %source = OpExtInst %void %debug DebugSource %file %head
    %more = OpExtInst %void %debug DebugSourceContinued %tail
    %line = OpExtInst %void %debug DebugLine %source %u32_2 %u32_2 %u32_0 %u32_0
    %x = OpFMul %f32 %true %f32_0p5"#;

#[test]
fn names_definitions_callers_and_source() {
    snapshot("callee", "", IN_A_CALLEE);
    snapshot("debug-info", "", WITH_DEBUG_INFO);
}

#[test]
fn a_vuid_an_enumerant_and_a_header() {
    snapshot("vuid", "--target-env vulkan1.3", "\n%v = OpTypeVector %f32 5");
    snapshot("enumerant", "", "\nOpDecorate %var_Input_f32 Sample");
    snapshot("header", "--target-env vulkan1.0", "1.5");
}

#[test]
fn a_long_instruction_keeps_the_operand_at_fault() {
    snapshot("long", "", &format!("\n%wide = OpTypeStruct{0} %void{0}", " %f32".repeat(3000)));
}

#[test]
fn a_distant_definition_follows_the_instruction_at_fault() {
    let filler = "\nOpNop".repeat(10_500);
    snapshot("distant", "", &format!("\n%x = OpIAdd %u32 %u32_1 %u32_1{filler}\n%y = OpFAdd %f32 %f32_1 %x"));
}

#[track_caller]
fn assert_inert(text: &str) {
    assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n' || letter == '\u{202e}'), "{text:?}");
}

#[test]
fn text_from_a_module_is_escaped() {
    let hostile = "\x1b[2J\x07\r\u{9b}\u{202e}";
    let text =
        IN_A_CALLEE.replace("light", hostile).replace("\"level", &format!("\"{hostile}")).replace("return", hostile);
    let found = run("", &[("-", &module(&format!("{text}\nOpEntryPoint Fragment %main \"{hostile}\"")))]);
    assert_inert(&found.stderr);
    assert_eq!(found.stderr.matches(r"\u{1b}[2J\u{7}\r\u{9b}\u{202e}").count(), 3, "{}", found.stderr);
}

#[test]
fn any_damaged_module_can_be_shown() {
    let mut damaged = Vec::new();
    for clean in [words(IN_A_CALLEE), words(WITH_DEBUG_INFO)] {
        for (at, &word) in clean.iter().enumerate() {
            for edited in [0, u32::MAX, word ^ 1, word ^ 8, word ^ 0x1_0000, word ^ 0x4_0000] {
                let mut words = clean.clone();
                words[at] = edited;
                damaged.push((format!("{}.spv", damaged.len()), bytes(&words)));
            }
        }
    }
    let files: Vec<(&str, &[u8])> = damaged.iter().map(|(name, bytes)| (&name[..], &bytes[..])).collect();
    let found = run(".", &files);
    found.fails_with(1, "files did not pass");
    assert_inert(&found.stderr);
}

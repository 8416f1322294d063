use super::{module, run};
use serde_json::{Value, json};

fn profile(block: Value) -> Vec<u8> {
    let profiles = json!({ "VP_test": { "api-version": "1.3.204", "capabilities": ["base"] } });
    json!({ "capabilities": { "base": block }, "profiles": profiles }).to_string().into()
}

fn limits(limits: Value) -> Vec<u8> {
    profile(json!({ "properties": { "VkPhysicalDeviceProperties": { "limits": limits } } }))
}

const SIZED: &str = "vulkan1.1
    OpName %spec_u32_8 \"width\"  OpName %a \"sums\u{202e}\"
    OpDecorate %spec_u32_8 SpecId 3  OpDecorate %spec_f32_0p1 SpecId 4  OpDecorate %spec_true SpecId 5  OpDecorate %spec_i32_n2 SpecId 6
    OpDecorate %size BuiltIn WorkgroupSize
    %size = OpSpecConstantComposite %v3u32 %spec_u32_8 %u32_2 %u32_1
    OpDecorate %struct_f32 Block  OpMemberDecorate %struct_f32 0 Offset 0
    OpDecorate %a DescriptorSet 1  OpDecorate %a Binding 2
    %row = OpTypeArray %struct_f32 %spec_u32_8
    %a = OpVariable %ptr_StorageBuffer_row StorageBuffer
    %use = OpCopyObject %ptr_StorageBuffer_row %a";

#[test]
fn a_device_admits_what_it_has_and_names_what_it_lacks() {
    let wide = module("vulkan1.1 Int64");
    let device = |has| profile(json!({ "features": { "VkPhysicalDeviceFeatures": { "shaderInt64": has } } }));
    run("--device d.json a.spv", &[("d.json", &device(true)), ("a.spv", &wide)]).is_silent_success();
    let refused = run("--device d.json a.spv", &[("d.json", &device(false)), ("a.spv", &wide)]);
    refused.fails_with(1, "needs shaderInt64");
    refused.fails_with(1, "VUID-VkShaderModuleCreateInfo-pCode-08740");

    let files = [("d.json", &device(true)[..]), ("a.spv", &wide)];
    run("--device d.json --target-env vulkan1.0 a.spv", &files).fails_with(1, "vulkan1.0 takes at most 1.0");
    run("--device d.json --target-env vulkan1.4 a.spv", &files).fails_with(2, "only vulkan1.3");
}

#[test]
fn values_are_held_against_the_limits() {
    let device = limits(json!({ "maxComputeWorkGroupSize": [16, 2, 1], "maxPerStageDescriptorStorageBuffers": 99 }));
    let files = [("d.json", &device[..]), ("a.spv", &module(SIZED))];
    run("--device d.json --spec 3=0x10 --spec 4=1e3 --spec 5=false --spec 6=-7 a.spv", &files).is_silent_success();
    run("--device d.json --spec 3=17 a.spv", &files)
        .fails_with(1, "17 wide, over the device's maxComputeWorkGroupSizeX of 16");
    let empty = &run("--spec 3=0 --format json a.spv", &files).records()[0];
    assert_eq!(empty["vuid"], "VUID-VkPipelineShaderStageCreateInfo-pSpecializationInfo-06849");
}

#[test]
fn a_wrong_value_is_named() {
    let files = [("a.spv", &module(SIZED)[..])];
    run("--spec 9=1 a.spv", &files).fails_with(2, "no specialization constant has id 9; the ids are 3, 4, 5, 6");
    run("--spec 3=1.5 a.spv", &files).fails_with(2, "3=1.5: constant 3 takes an integer from 0 to 4294967295");
    run("--spec 3=-1 a.spv", &files).fails_with(2, "from 0 to 4294967295");
    run("--spec 6=2147483648 a.spv", &files).fails_with(2, "from -2147483648 to 2147483647");
    run("--spec 4=true a.spv", &files).fails_with(2, "constant 4 takes a finite 32-bit float");
    run("--spec 5=2 a.spv", &files).fails_with(2, "constant 5 takes true or false");
    run("--spec 3=1 --spec 3=2 a.spv", &files).fails_with(2, "constant 3 two values");
    run("--spec 3 a.spv", &files).fails_with(2, "ID=VALUE");
}

#[test]
fn a_bad_profile_is_named() {
    let with = |device: &[u8]| run("--device d.json a.spv", &[("d.json", device), ("a.spv", &module("vulkan1.1"))]);
    with(b"{ \"profiles\": ").fails_with(2, "d.json: it is not JSON");
    with(b"{}").fails_with(2, "no \"profiles\"");
    with(&limits(json!({ "maxClipDistances": "8" }))).fails_with(2, "limits.maxClipDistances must be a whole number");
    with(&limits(json!({ "maxComputeWorkGroupSize": [1, 1] }))).fails_with(2, "an array of three numbers");
    run("--device none.json -", &[]).fails_with(2, "cannot read the device none.json");
    with(b"\xff\xfe").fails_with(2, "it is empty");
}

#[test]
fn a_profile_reads_the_same_however_it_is_saved() {
    let clean: Value = serde_json::from_slice(&limits(json!({ "maxComputeWorkGroupSize": [7, 2, 1] }))).unwrap();
    let text = format!("{clean:#}\n").replace('\n', "\r\n").replace("VP_test", "VP_t\u{e9}st");
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let latin1 = text.chars().map(|letter| letter as u8).collect();
    for saved in [text.clone().into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1]
    {
        let saved: Vec<u8> = saved;
        run("--device d.json a.spv", &[("d.json", &saved), ("a.spv", &module(SIZED))])
            .fails_with(1, "maxComputeWorkGroupSizeX of 7");
    }
}

#[test]
fn reflection_is_json_with_the_values_applied() {
    let done = run("--reflect --spec 3=4 a.spv", &[("a.spv", &module(SIZED))]);
    assert!(done.stdout.is_ascii());
    let found: Value = serde_json::from_str(&done.stdout).unwrap();
    let entry = &found["entry_points"][0];
    assert_eq!((&found["capabilities"], &entry["stage"]), (&json!(["Shader"]), &json!("GLCompute")));
    assert_eq!(entry["workgroup_size"], json!([4, 2, 1]));
    let binding = json!({ "set": 1, "binding": 2, "type": "STORAGE_BUFFER", "count": 4, "writable": true, "name": "sums\u{202e}" });
    assert_eq!(entry["bindings"], json!([binding]));
    let constants = entry["specialization_constants"].as_array().unwrap();
    assert_eq!(constants[0], json!({ "id": 3, "type": "u32", "default": 8, "value": 4, "name": "width" }));
    assert_eq!(
        constants[1..].iter().map(|each| &each["value"]).collect::<Vec<_>>(),
        [&json!(0.1), &json!(true), &json!(-2)]
    );

    let record = &run("--reflect --format json a.spv", &[("a.spv", &module(SIZED))]).records()[0];
    assert_eq!(record["reflection"]["entry_points"][0]["workgroup_size"], json!([8, 2, 1]));
}

#[test]
fn a_pipeline_blames_the_stage_whose_input_is_not_fed() {
    let vertex = module("vulkan1.1 Vertex\nOpDecorate %var_Output_v2f32 Location 0\nOpDecorate %spec_true SpecId 1");
    let fragment = |ty| {
        module(&format!("vulkan1.1 Fragment\nOpName %var_Input_{ty} \"uv\"\nOpDecorate %var_Input_{ty} Location 0"))
    };
    let files = [("v.spv", &vertex[..]), ("good.spv", &fragment("v2f32")), ("bad.spv", &fragment("v3f32"))];
    run("--pipeline v.spv good.spv --spec 1=false", &files).is_silent_success();
    run("--pipeline v.spv bad.spv", &files).fails_with(1, "input %uv takes component 2 of location 0");
    run("--pipeline v.spv good.spv --spec 2=false", &files).fails_with(2, "has id 2");
    let records = run("--pipeline --format json bad.spv v.spv", &files).records();
    assert_eq!(
        (&records[0]["vuid"], &records[1]["outcome"]),
        (&json!("VUID-RuntimeSpirv-OpEntryPoint-08743"), &json!("valid"))
    );
}

//! What the rule cases cannot show of admission: values, reports, and how it relates to plain validation.

use spvgate::admission::*;
use spvgate::grammar::{BuiltIn, Op};
use spvgate::{Env, Options, Outcome, Undecided};
use spvgate_alloc::{Validator, device_from_profile};
use spvgate_tests::case::{self, Twin};
use spvgate_tests::runner;

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

fn reflect(lines: &str) -> spvgate_alloc::Reflection {
    let twin = case::parse("", &format!("=== valid vulkan1.3 {lines}")).unwrap()[0].twins().unwrap().remove(0);
    Validator::new().admit(&bytes(&twin.module.words), &Request::new(twin.header.options)).unwrap()
}

/// The value of the last of these operations, which is seen as the width of a workgroup. `None` if it is undefined.
fn folded(operations: &str) -> Option<u32> {
    let lines = operations.replace(" = ", " = OpSpecConstantOp ");
    let width = reflect(&format!("\nOpExecutionModeId %main LocalSizeId %x %u32_1 %u32_1\n{lines}"));
    width.entry_points[0].workgroup_size.map(|[x, ..]| x)
}

#[test]
fn operations_fold_to_what_the_specification_says() {
    let minus = |value: i32| Some(value.wrapping_neg() as u32);
    for (operation, expected) in [
        ("IAdd %u32_0xffffffff %u32_3", Some(2)),
        ("ISub %u32_1 %u32_3", minus(2)),
        ("IMul %u32_0x80000001 %u32_6", Some(6)),
        ("UDiv %u32_0xfffffffe %u32_2", Some(0x7fff_ffff)),
        ("UMod %u32_17 %u32_5", Some(2)),
        ("SDiv %i32_n7 %i32_2", minus(3)),
        ("SRem %i32_n7 %i32_3", minus(1)),
        ("SMod %i32_n7 %i32_3", Some(2)),
        ("SMod %i32_7 %i32_n3", minus(2)),
        ("SNegate %i32_5", minus(5)),
        ("Not %u32_0xfffffff0", Some(15)),
        ("ShiftLeftLogical %u32_3 %u32_31", Some(1 << 31)),
        ("ShiftRightLogical %i32_n8 %u32_28", Some(15)),
        ("ShiftRightArithmetic %i32_n8 %u32_1", minus(4)),
        ("BitwiseOr %u32_5 %u32_3", Some(7)),
        ("BitwiseAnd %u32_5 %u32_3", Some(1)),
        ("BitwiseXor %u32_5 %u32_3", Some(6)),
        ("SConvert %i8_n2", minus(2)),
        ("UConvert %i8_n2", Some(254)),
        ("UConvert %u64_0x100000007", Some(7)),
        ("UDiv %u32_1 %u32_0", None),
        ("SDiv %i32_n2147483648 %i32_n1", None),
        ("ShiftLeftLogical %u32_1 %u32_32", None),
        ("IAdd %u32_1 %undef_u32", None),
    ] {
        assert_eq!(folded(&format!("%x = %u32 {operation}")), expected, "{operation}");
    }
}

#[test]
fn comparisons_and_logic_fold() {
    let (numbers, truths) =
        (["%i32_n1 %i32_1", "%i32_1 %i32_1", "%i32_1 %i32_n1"], ["%false %true", "%true %true", "%false %false"]);
    for (operation, operands, expected) in [
        ("IEqual", numbers, [2, 1, 2]),
        ("INotEqual", numbers, [1, 2, 1]),
        ("SLessThan", numbers, [1, 2, 2]),
        ("SLessThanEqual", numbers, [1, 1, 2]),
        ("SGreaterThan", numbers, [2, 2, 1]),
        ("SGreaterThanEqual", numbers, [2, 1, 1]),
        ("ULessThan", numbers, [2, 2, 1]),
        ("ULessThanEqual", numbers, [2, 1, 1]),
        ("UGreaterThan", numbers, [1, 2, 2]),
        ("UGreaterThanEqual", numbers, [1, 1, 2]),
        ("LogicalAnd", truths, [2, 1, 2]),
        ("LogicalOr", truths, [1, 1, 2]),
        ("LogicalEqual", truths, [2, 1, 1]),
        ("LogicalNotEqual", truths, [1, 2, 2]),
        ("LogicalNot", ["%false", "%true", "%spec_true"], [1, 2, 2]),
    ] {
        let chosen =
            |operands| folded(&format!("%c = %bool {operation} {operands}\n%x = %u32 Select %c %u32_1 %u32_2"));
        assert_eq!(operands.map(chosen), expected.map(Some), "{operation}");
    }
}

#[test]
fn composites_fold_without_being_expanded() {
    let shuffled = "%a = %v2u32 CompositeInsert %u32_5 %v2u32_1 1\n%b = %v2u32 IMul %a %v2u32_3\n%c = %v3u32 VectorShuffle %v2u32_7 %b 3 0 2";
    assert_eq!(
        [0, 1, 2].map(|index| folded(&format!("{shuffled}\n%x = %u32 CompositeExtract %c {index}"))),
        [15, 7, 3].map(Some)
    );
    let huge = "%a = %arr4000000000_v2u32 CompositeInsert %u32_9 %null_arr4000000000_v2u32 3999999999 1";
    let part = |path| folded(&format!("{huge}\n%b = %u32 CompositeExtract %a {path}\n%x = %u32 IAdd %b %u32_1"));
    assert_eq!(["3999999999 1", "3999999999 0", "5 1"].map(part), [10, 1, 1].map(Some));
}

#[test]
fn each_entry_point_reports_only_what_it_reaches() {
    let found = reflect(
        "Fragment
        OpEntryPoint Vertex %vertex \"vertex\" %out %position %push
        OpEntryPoint Fragment %main \"main\" %textures
        OpDecorate %textures DescriptorSet 2  OpDecorate %textures Binding 1  OpName %textures \"textures\"
        OpDecorate %out Location 3  OpDecorate %struct_m2v2f32_u32 Block  OpDecorate %position BuiltIn Position
        OpDecorate %struct_v3f32 Block  OpMemberDecorate %struct_v3f32 0 Offset 32
        %textures = OpVariable %ptr_UniformConstant_arr5_sampler UniformConstant
        %out = OpVariable %ptr_Output_struct_m2v2f32_u32 Output
        %position = OpVariable %ptr_Output_v4f32 Output
        %push = OpVariable %ptr_PushConstant_struct_v3f32 PushConstant
        %vertex = OpFunction %void None %fn_void  %a = OpLabel  %b = OpLoad %struct_v3f32 %push  OpReturn  OpFunctionEnd
        %helper = OpFunction %void None %fn_void  %c = OpLabel  %d = OpLoad %arr5_sampler %textures  OpReturn  OpFunctionEnd
        %call = OpFunctionCall %void %helper",
    );
    let (vertex, fragment) = (found.entry_point("vertex").unwrap(), found.entry_point("main").unwrap());
    assert_eq!((vertex.push_constants, vertex.bindings.len(), fragment.push_constants), (Some((32, 12)), 0, None));
    let textures = fragment.binding(2, 1).unwrap();
    assert_eq!((textures.descriptor_type, textures.count), (DescriptorType::SAMPLER, Some(5)));
    assert_eq!(found.name_of(textures.id), Some("textures"));
    let outputs: Vec<_> =
        vertex.outputs.iter().map(|each| (each.location, each.locations, each.scalar, each.built_in)).collect();
    let position = (None, 0, Scalar::Float, Some(BuiltIn::Position));
    assert_eq!(outputs, [(Some(3), 2, Scalar::Float, None), (Some(5), 1, Scalar::Uint, None), position]);
}

/// The outcome with every constant at its default.
fn specialized(words: &[u32], options: Options) -> Outcome {
    let mut request = Request::new(options);
    request.specialization = Specialization { entries: &[MapEntry { id: u32::MAX, offset: 0, size: 1 }], data: &[0] };
    request.ignore_unknown_constants = true;
    let module = bytes(words);
    let outcome = admit(&module, &request, &mut Box::new_uninit_slice(scratch_bound(module.len(), 1))).report.outcome;
    assert_ne!(outcome, Outcome::Undecided(Undecided::ScratchTooSmall));
    outcome
}

/// The twin with each of its integer constants in turn, and every composite, made a specialization constant.
fn loosened(twin: &Twin) -> impl Iterator<Item = Vec<u32>> {
    let words = &twin.module.words;
    let starts_of = move |op: Op| {
        twin.module
            .starts
            .iter()
            .copied()
            .filter(move |&start| words.get(start).is_some_and(|&head| head as u16 == op.0))
    };
    starts_of(Op::Constant).map(move |start| {
        let mut changed = words.clone();
        changed[start] += u32::from(Op::SpecConstant.0 - Op::Constant.0);
        let users = starts_of(Op::ConstantComposite).filter(|&user| user > start);
        users.for_each(|user| changed[user] += u32::from(Op::SpecConstantComposite.0 - Op::ConstantComposite.0));
        changed
    })
}

#[test]
fn a_value_excuses_no_module_and_hides_no_fault() {
    let failures = runner::check_twins(&runner::load().0, |_, twin| {
        let options = twin.header.options;
        let plain = |words: &[u32]| Validator::new().validate(words, &options).outcome;
        let frozen = plain(&twin.module.words);
        for words in loosened(twin) {
            let found = specialized(&words, options);
            for (other, which) in [(plain(&words), "left open"), (frozen, "written out")] {
                // Only a specialization constant can have a SpecId.
                let is_fault = matches!(other, Outcome::Invalid(fault) if fault.rule.name() != "DecorationFitsTarget");
                let is_wrong = found == Outcome::Valid && is_fault;
                anyhow::ensure!(!is_wrong, "admitted, but with its value {which}: {}", runner::describe(twin, other));
            }
        }
        Ok(())
    });
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn less_scratch_changes_no_verdict_and_the_byte_order_no_report() {
    let device = Feature::all().fold(Device::vulkan(1, 4), Device::with);
    let request = Request::for_device(&device);
    let failures = runner::check_twins(&runner::load().0, |_, twin| {
        let module = bytes(&twin.module.words);
        let report = |size| admit(&module, &request, &mut Box::new_uninit_slice(size)).report;
        let full = report(scratch_bound(module.len(), 0));
        for less in [8, 72, 200, 600].map(|less| report(full.scratch_used.saturating_sub(less)).outcome) {
            anyhow::ensure!(less == full.outcome || less == Outcome::Undecided(Undecided::ScratchTooSmall), "{less:?}");
        }
        let swapped: Vec<u32> = twin.module.words.iter().map(|word| word.swap_bytes()).collect();
        let [one, other] =
            [module.clone(), bytes(&swapped)].map(|module| Validator::new().admit(&module, &request).ok());
        anyhow::ensure!(one == other, "{one:?} and {other:?}");
        Ok(())
    });
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_profile_guarantees_only_what_all_its_alternatives_have() {
    let json = r#"{
        "capabilities": {
            "base": {
                "extensions": { "VK_KHR_spirv_1_4": 1, "VK_NOBODY_nothing": 1 },
                "properties": { "VkPhysicalDeviceSubgroupProperties": { "supportedStages": ["VK_SHADER_STAGE_ALL_GRAPHICS"] } }
            },
            "one": {
                "features": { "VkPhysicalDeviceFloat16Int8FeaturesKHR": { "shaderInt8": true, "shaderFloat16": true } },
                "properties": { "VkPhysicalDeviceProperties": { "limits": { "minTexelOffset": -64, "maxTexelOffset": 15 } } }
            },
            "other": {
                "features": { "VkPhysicalDeviceVulkan12Features": { "shaderInt8": true, "shaderFloat16": false } },
                "properties": { "VkPhysicalDeviceProperties": { "limits": { "minTexelOffset": -16, "maxTexelOffset": 63 } } }
            }
        },
        "profiles": {
            "VP_old": { "api-version": "1.0.68", "capabilities": ["base"] },
            "VP_new": { "api-version": "1.1.0", "profiles": ["VP_old"], "capabilities": [["one", "other"]] }
        }
    }"#;
    const EXPECTED: Device = Device::vulkan(1, 1)
        .with(Feature::multiview)
        .with(Feature::shaderInt8)
        .with_extension(Extension::KHR_spirv_1_4)
        .with_limit(Limit::subgroupSupportedStages, 0x1f)
        .with_limit(Limit::minTexelOffset, -16i32 as u32)
        .with_limit(Limit::maxTexelOffset, 15);
    assert_eq!(device_from_profile(json, Some("VP_new")), Ok(EXPECTED));
    assert_eq!(EXPECTED.env(), Env::Vulkan1_1Spirv1_4);
    assert!(device_from_profile(json, None).unwrap_err().to_string().contains(r#"["VP_new", "VP_old"]"#));
}

#[test]
fn a_profile_has_what_its_version_requires_unless_it_denies_it() {
    let json = r#"{
        "capabilities": { "base": {
            "features": { "VkPhysicalDeviceVulkan13Features": { "inlineUniformBlock": false } },
            "properties": {
                "VkPhysicalDeviceTileShadingPropertiesQCOM": { "maxTileShadingRate": { "width": 16, "height": 32 } },
                "VkPhysicalDeviceCooperativeMatrixPropertiesKHR": { "cooperativeMatrixSupportedStages": ["VK_SHADER_STAGE_FRAGMENT_BIT"] },
                "VkPhysicalDeviceDescriptorBufferPropertiesEXT": { "samplerDescriptorSize": 256 },
                "VkPhysicalDeviceDescriptorHeapPropertiesEXT": { "samplerDescriptorSize": 16 }
            }
        } },
        "profiles": { "VP_test": { "api-version": "1.3.0", "capabilities": ["base"] } }
    }"#;
    let device = device_from_profile(json, None).unwrap();
    let features = [Feature::maintenance4, Feature::inlineUniformBlock, Feature::shaderInt8];
    assert_eq!(features.map(|feature| device.has(feature)), [true, false, false]);
    let limits = [Limit::maxTileShadingRateY, Limit::cooperativeMatrixSupportedStages, Limit::samplerDescriptorSize];
    assert_eq!(limits.map(|limit| device.limit(limit)), [32, 16, 16]);
}

#[test]
fn a_wide_limit_is_read_whole() {
    let structure = Structure::named("VkPhysicalDeviceDescriptorHeapPropertiesEXT").unwrap();
    let offset = structure.members().find(|member| member.name == "maxPushDataSize").unwrap().offset;
    for (value, expected) in [(512u64, 512), (1 << 32, u32::MAX)] {
        let (mut memory, mut device) = ([0; 256], Device::vulkan(1, 4));
        memory[offset..][..8].copy_from_slice(&value.to_ne_bytes());
        device.read(structure.structure_type, |at| u32::from_ne_bytes(*memory[at..].first_chunk().unwrap()));
        assert_eq!(device.limit(Limit::maxPushDataSize), expected);
    }
}

/// A twin is at a limit if the device admits it, and refuses it with that limit one step tighter.
#[test]
#[cfg(all(feature = "all-rules", feature = "messages"))]
fn each_bound_and_each_rule_of_one_has_a_case_at_the_very_limit() {
    let is_bound = |limit: &Limit| ["max", "Max", "min"].iter().any(|mark| limit.name().contains(mark));
    let mut limits: Vec<Limit> = Limit::all().filter(is_bound).collect();
    let has_bound = |message: &str| message.contains("{limit}") && !message.contains("{hex}");
    let mut rules: Vec<_> = spvgate::rules().filter(|rule| has_bound(rule.message())).collect();
    for case in runner::load().0.iter().filter(|case| case.topic.starts_with("admission")) {
        let Twin { header, module, .. } = case.twins().unwrap().remove(0);
        let Some((asked, device)) =
            header.asked.and_then(|asked| Some((asked.clone(), asked.device(&header.options)?)))
        else {
            continue;
        };
        for limit in Limit::all().filter(is_bound) {
            let value = device.limit(limit);
            let tighter = if limit.name().starts_with("min") { value.wrapping_add(1) } else { value.saturating_sub(1) };
            if let Outcome::Invalid(fault) =
                asked.outcome(&module.words, &header.options, Some(&device.with_limit(limit, tighter)))
            {
                limits.retain(|&other| other != limit);
                rules.retain(|&rule| rule != fault.rule);
            }
        }
    }
    assert!(limits.is_empty() && rules.is_empty(), "no case is at {limits:?} or {rules:?}");
}

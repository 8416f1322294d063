//! Arguments, paths, statuses and JSON.

use crate::{INVALID, VALID, module, run};
use serde_json::json;

#[test]
fn a_valid_module_is_silent_from_a_file_or_standard_input() {
    let valid = module(VALID);
    run("a.bin", &[("a.bin", &valid)]).is_silent_success();
    run("-", &[("-", &valid)]).is_silent_success();
    run("", &[("-", &valid)]).is_silent_success();
    run("", &[("-", &module(INVALID))]).fails_with(1, "<stdin>");
}

#[test]
fn flags_reach_the_validator_and_the_last_wins() {
    let pair = module("\n%pair = OpTypeStruct %f32 %f32");
    run("--max-struct-members 1", &[("-", &pair)]).fails_with(1, "limit of 1");
    run("--max-struct-members 1 --max-struct-members=2", &[("-", &pair)]).is_silent_success();
    run("--target-env spv1.0 --target-env vulkan1.3", &[("-", &pair)]).is_silent_success();
    let reserved_word_set = module("schema=1");
    run("", &[("-", &reserved_word_set)]).fails_with(1, "stricter than spirv-val");
    run("--like-spirv-val --like-spirv-val a", &[("a", &reserved_word_set)]).is_silent_success();
}

#[test]
fn a_wrong_call_is_status_2() {
    for call in
        ["--target-env vulkan9", "--max-id-bound x", "--max-id-bound", "--image-descriptor-layout 8:0", "--what"]
    {
        run(call, &[]).fails_with(2, call.split(' ').next().unwrap());
    }
    run("missing.spv", &[]).fails_with(2, "missing.spv");
    run("folder", &[("folder/notes.txt", b"")]).fails_with(2, "has no .spv files");
}

#[test]
fn folders_are_searched_in_order_and_a_bad_file_stops_nothing() {
    let (valid, invalid) = (module(VALID), module(INVALID));
    let names = ["d/A.SPV", "d/b.spv/c.Spv", "d/d.spv", "d/e.spv", "d/f/g/h.spv", "d/i.spv"];
    let mut files: Vec<(&str, &[u8])> = names.iter().map(|&name| (name, &valid[..])).collect();
    files.push(("d/readme.txt", b"skipped"));
    run("d", &files).is_silent_success();
    files[2].1 = &invalid;
    run("d", &files).fails_with(1, "1 of 6 files did not pass");

    let all = run("--format json missing d", &files);
    let field =
        |name| all.records().iter().map(|record| record[name].as_str().unwrap().replace('\\', "/")).collect::<Vec<_>>();
    assert_eq!(all.status, 2);
    assert_eq!(field("file")[1..], names);
    assert_eq!(field("outcome"), ["undecided", "valid", "valid", "invalid", "valid", "valid", "valid"]);
}

#[test]
fn json_has_every_field() {
    let found = run("--format json a b", &[("a", &module(VALID)), ("b", &module("raw\n!0x0001ffff"))]);
    let mut records = found.records();
    assert!(records.iter_mut().all(|record| record["scratch_bytes"].take().is_u64()));
    assert!(records[1]["message"].take().as_str().unwrap().contains("65535"));
    let record = |file, outcome, rule: Option<&str>, offset: Option<u32>| json!({"file": file, "outcome": outcome, "rule": rule, "vuid": null, "word_offset": offset, "message": null, "scratch_bytes": null});
    assert_eq!(records, [record("a", "valid", None, None), record("b", "invalid", Some("OpcodeKnown"), Some(5))]);
    assert_eq!((found.status, &*found.stderr), (1, ""));
}

#[test]
fn every_rule_is_listed_and_found_by_name_or_vuid() {
    assert_eq!(run("--list-rules", &[]).stdout.lines().count(), spvgate::rules().count());
    assert_eq!(run("--list-rules --format json", &[]).records().len(), spvgate::rules().count());
    let rule = spvgate::rules().find(|rule| rule.vuid().is_some_and(|vuid| !vuid.contains('{'))).unwrap();
    let (vuid, code) = (rule.vuid().unwrap(), format!("{:#010x}", rule.code()));
    for query in [rule.name(), &code, &rule.name().to_lowercase(), vuid, &vuid[vuid.len() - 5..]] {
        let text = run(&format!("--explain {query}"), &[]).stdout;
        assert!([rule.name(), rule.message(), vuid].iter().all(|part| text.contains(part)), "{text}");
    }
    run("--explain magic", &[]).fails_with(2, "try MagicNumber");
}

//! Files as people bring them.

use crate::{INVALID, VALID, bytes, module, run, words};

fn forms(words: &[u32]) -> Vec<Vec<u8>> {
    let of_words = |format: fn(&u32) -> String| words.iter().map(format).collect::<String>();
    let of_bytes = |format: fn(&u8) -> String| bytes(words).iter().map(format).collect::<String>();
    let glslang = format!("\t// 1116.6.0\n\t{}\n", of_words(|word| format!("{word:#010x},\n")));
    let texts = [
        of_words(|word| format!("{word:#x} ")),
        of_words(|word| format!("x{word:08X},")),
        of_words(|word| format!("{word:08x}\n")),
        of_bytes(|byte| format!("{byte:#x}, ")),
        of_bytes(|byte| format!("\\x{byte:02x}")),
        of_bytes(|byte| format!("{byte:02x}")),
        of_bytes(|byte| format!("{byte:02X} ")),
        format!("#pragma once\nconst uint32_t shader[] = {{{glslang}}};\nconst int length = 12;\n"),
        format!("\u{feff}{}", glslang.replace('\n', "\r\n")),
        glslang.replace('\n', "\r"),
    ];
    let utf16 = format!("\u{feff}{glslang}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let swapped = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    texts.into_iter().chain([glslang]).map(String::into_bytes).chain([utf16, swapped]).collect()
}

#[test]
fn byte_orders_and_hex_dumps_read_as_the_clean_file() {
    for (text, status) in [(VALID, 0), (INVALID, 1)] {
        let clean = run("", &[("-", &module(text))]);
        for form in forms(&words(text)) {
            let found = run("", &[("-", &form)]);
            assert_eq!((found.status, &found.stderr), (status, &clean.stderr), "{}", String::from_utf8_lossy(&form));
        }
    }
}

#[test]
fn a_file_that_is_no_module_gets_its_cause_named() {
    let valid = module(VALID);
    let with_crlf = [&valid[..40], b"\r", &valid[40..]].concat();
    let with_mark = [b"\xef\xbb\xbf", &valid[..]].concat();
    let files: [(&[u8], &str); 12] = [
        (b"", "the file is empty"),
        (&valid[..12], "truncated"),
        (&with_crlf, "treated it as text"),
        (&with_mark, "re-encoded"),
        (b"; SPIR-V\nOpCapability Shader\n", "spirv-as"),
        (b"#version 450\nvoid main() {}\n", "shader source"),
        (b"Dear reader", "is text"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4\n", "git lfs pull"),
        (b"0x07230203,\n0x0001000g", "line 2 of the hex dump has `0x0001000g`"),
        (b"0x03 0x02 0x23 0x07 0x100", "`0x100`"),
        (b"a = {0x07230203};\nb = {0x07230203};", "second array"),
        (b"DXBC\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", "not a SPIR-V module"),
    ];
    for (file, cause) in files {
        run("", &[("-", file)]).fails_with(1, cause);
        let record = &run("--format json", &[("-", file)]).records()[0];
        assert!(record["outcome"] == "invalid" && record["message"].as_str().unwrap().contains(cause), "{record}");
    }
}

#[test]
fn a_module_cut_anywhere_is_called_truncated() {
    let valid = module(VALID);
    // Cut just after its memory model, it is a whole module that lacks an entry point.
    let cuts: Vec<_> =
        (1..valid.len()).filter(|&length| length != 40).map(|length| (format!("{length}.spv"), length)).collect();
    let files: Vec<(&str, &[u8])> = cuts.iter().map(|(name, length)| (&name[..], &valid[..*length])).collect();
    let records = run("--format json .", &files).records();
    assert_eq!(records.len(), cuts.len());
    for record in records {
        assert!(record["message"].as_str().is_some_and(|message| message.contains("truncated")), "{record}");
    }
}

#[test]
fn a_newer_module_names_the_environment_that_would_do() {
    for (env, version, needed) in
        [("vulkan1.0", "1.3", "vulkan1.1"), ("vulkan1.1", "1.6", "vulkan1.3"), ("opengl4.5", "1.4", "spv1.4")]
    {
        run(&format!("--target-env {env}"), &[("-", &module(version))])
            .fails_with(1, &format!("`--target-env {needed}`"));
    }
}

#[test]
fn a_file_over_the_limit_is_undecided() {
    let mut huge = module(VALID);
    huge.resize(spvgate::MAX_MODULE_BYTES + 4, 0);
    run("huge.spv", &[("huge.spv", &huge)]).fails_with(1, "undecided: the module is over the limit");
}

//! The C interface, with every option open to the fuzzer and every buffer of its exact size.

#![no_main]

use spvgate::Outcome;
use spvgate_ffi::{spvgate_status::*, *};
use spvgate_fuzz::fuzzed::Choices;
use std::ffi::CStr;

spvgate_fuzz::use_mutations!();

/// A variation with this bit takes the options after `env` from the input's last bytes.
const RAW_OPTIONS: u8 = 0x80;

fn check_message(report: &spvgate_report, room: usize) -> Vec<u8> {
    let (mut text, mut length) = (vec![0xff_u8; room], 0);
    // SAFETY: the buffer has `room` bytes.
    let status = unsafe { spvgate_message(report, text.as_mut_ptr().cast(), room, &mut length) };
    assert_eq!(status, if length < room { SPVGATE_OK } else { SPVGATE_ERROR_TRUNCATED });
    let kept = CStr::from_bytes_until_nul(&text).map(CStr::to_bytes).ok();
    assert_eq!(kept.map(<[u8]>::len), room.checked_sub(1).map(|most| most.min(length)));
    kept.unwrap_or_default().to_vec()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices = Choices::of(input);
    let mut fields = [0; size_of::<spvgate_options>()];
    let (module, raw) = match input.len().checked_sub(fields.len()) {
        Some(end) if choices.variation & RAW_OPTIONS != 0 => input.split_at(end),
        _ => (input, &[][..]),
    };
    fields[..raw.len()].copy_from_slice(raw);
    // SAFETY: any bytes make these structs.
    let (mut options, mut report): (spvgate_options, spvgate_report) =
        unsafe { (fields.as_ptr().cast::<spvgate_options>().read_unaligned(), std::mem::zeroed()) };
    (options.size, report.size) = (size_of_val(&options) as u32, size_of_val(&report) as u32);
    (options.env, options.flags) = (choices.env as u32 + 1, choices.flags);
    // A caller who raises the budget asks for a long run.
    options.work_budget %= 1 << 20;

    let shift = usize::from(choices.variation % 4);
    let shifted = [&[0; 3][..shift], module].concat();
    let mut scratch = Box::<[u8]>::new_uninit_slice(spvgate_scratch_bound(module.len()) + shift);
    let scratch = &mut scratch[shift..];
    let (code, room) = (shifted[shift..].as_ptr().cast(), scratch.as_mut_ptr().cast());
    // SAFETY: each buffer has the size that is given.
    let status = unsafe { spvgate_validate_bytes(code, module.len(), &options, room, scratch.len(), &mut report) };
    assert_eq!(report.status, status as i32);
    assert_ne!(status, SPVGATE_UNDECIDED_SCRATCH);
    let text = check_message(&report, 1024);
    assert!(text.starts_with(&check_message(&report, choices.variation.into())));

    if choices.flags >= SPVGATE_LIKE_SPIRV_VAL * 2 {
        assert_eq!(status, SPVGATE_ERROR_UNKNOWN_VALUE);
    } else if !module.len().is_multiple_of(4) {
        assert_eq!(status, SPVGATE_ERROR_LENGTH);
    } else if raw.is_empty() {
        let expected = spvgate::validate_bytes(module, &choices.options(), scratch).outcome;
        assert_eq!(status, expected.into());
        if let Outcome::Invalid(diagnostic) = expected {
            // SAFETY: both fields are C strings.
            let [rule, vuid] = [report.rule, report.vuid.as_ptr()].map(|field| unsafe { CStr::from_ptr(field) });
            assert_eq!((rule.to_str(), report.word_offset), (Ok(diagnostic.rule.name()), diagnostic.offset));
            assert_eq!(vuid.to_string_lossy(), diagnostic.vuid().map_or_default(|vuid| vuid.to_string()));
            assert_eq!(text, diagnostic.to_string().as_bytes());
        }
    }
});

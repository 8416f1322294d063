#![no_main]

spvgate_fuzz::use_mutations!();
libfuzzer_sys::fuzz_target!(|input: &[u8]| spvgate_fuzz::fuzzed::check(input));

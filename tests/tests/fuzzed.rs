//! The fuzzer's checks, on its seeds.

use spvgate_tests::{fuzzed, runner};

#[test]
fn every_seed_keeps_its_options_and_passes_the_checks() {
    let twins = runner::load().0.into_iter().flat_map(|case| case.twins().unwrap());
    for (twin, variation) in twins.zip((0..=u8::MAX).cycle()).filter(|(twin, _)| twin.module.words.len() > 2) {
        let mut input = fuzzed::input(&twin.module.words, twin.header.options);
        let options = fuzzed::Choices::of(&input).options();
        assert_eq!(options.env, twin.header.options.env);
        assert_eq!(options.scalar_block_layout, twin.header.options.scalar_block_layout);
        input[11] = variation;
        fuzzed::check(&input);
    }
}

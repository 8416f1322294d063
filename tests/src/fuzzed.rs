//! What must hold for a fuzzed input. It is an ordinary module, whose generator word chooses how it is validated.

#[path = "fuzzed_admission.rs"]
pub mod admission;

use spvgate::{Env, Options, Outcome, Undecided, scratch_bound};

/// Where the generator word is, in bytes.
const CHOICES: std::ops::Range<usize> = 8..12;
const TOO_SMALL: Outcome = Outcome::Undecided(Undecided::ScratchTooSmall);

/// In the order of the C interface's flags.
fn switches(options: &mut Options) -> [&mut bool; 12] {
    [
        &mut options.relax_struct_store,
        &mut options.relax_logical_pointer,
        &mut options.relax_block_layout,
        &mut options.uniform_buffer_standard_layout,
        &mut options.scalar_block_layout,
        &mut options.workgroup_scalar_block_layout,
        &mut options.skip_block_layout,
        &mut options.allow_local_size_id,
        &mut options.allow_offset_texture_operand,
        &mut options.allow_vulkan_32_bit_bitwise,
        &mut options.before_hlsl_legalization,
        &mut options.like_spirv_val,
    ]
}

/// The parts of the generator word.
pub struct Choices {
    pub env: Env,
    pub flags: u32,
    /// Zero for one plain run. Any other value picks an alignment, a byte order, a scratch size and a request for further runs.
    pub variation: u8,
}

impl Choices {
    pub fn of(input: &[u8]) -> Self {
        let [env, low, high, variation] = input.get(CHOICES).map_or([0; 4], |word| word.try_into().unwrap());
        let flags = u16::from_le_bytes([low, high]).into();
        Self { env: Env::ALL[usize::from(env) % Env::ALL.len()], flags, variation }
    }

    pub fn options(&self) -> Options {
        let mut options = Options::new(self.env);
        switches(&mut options).into_iter().zip(0..).for_each(|(switch, bit)| *switch = self.flags >> bit & 1 != 0);
        options
    }
}

/// The input that validates these words with these options.
pub fn input(words: &[u32], mut options: Options) -> Vec<u8> {
    let flags = switches(&mut options).into_iter().rfold(0, |flags, switch| flags << 1 | u32::from(*switch));
    let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    if let Some(word) = bytes.get_mut(CHOICES) {
        word.copy_from_slice(&(options.env as u32 | flags << 8).to_le_bytes());
    }
    bytes
}

/// Panics unless the Rust interface keeps its promises for this input.
pub fn check(input: &[u8]) {
    let choices = Choices::of(input);
    let (options, bound) = (choices.options(), scratch_bound(input.len()));
    let validate = |bytes: &[u8], size| spvgate::validate_bytes(bytes, &options, &mut Box::new_uninit_slice(size));

    let report = validate(input, bound);
    assert_ne!(report.outcome, TOO_SMALL, "the promised scratch suffices");
    if let Err(refusal) = report.result() {
        let text = refusal.to_string();
        assert!(!text.is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~')), "{text}");
    }
    let mut is_about_header = false;
    if let Outcome::Invalid(diagnostic) = report.outcome {
        assert!(diagnostic.offset as usize <= input.len() / 4, "{diagnostic:?} points into the module");
        is_about_header = diagnostic.offset == 0;
    }
    if choices.variation == 0 {
        return;
    }

    admission::check(input, &options, choices.variation);

    let smaller = validate(input, report.scratch_used * usize::from(choices.variation) / 255).outcome;
    assert!([report.outcome, TOO_SMALL].contains(&smaller), "less scratch gives {smaller:?}, not {report:?}");

    let shift = usize::from(choices.variation % 4);
    let mut swapped = vec![0; shift];
    swapped.extend(input.chunks(4).flat_map(|word| word.iter().rev()));
    match validate(&swapped[shift..], bound).outcome {
        // Without a magic number, there is no byte order to read the header's values in.
        Outcome::Invalid(_) if is_about_header => {}
        outcome => assert_eq!(outcome, report.outcome, "in the other byte order"),
    }
}

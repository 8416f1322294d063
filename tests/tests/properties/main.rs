//! What holds for any module. The inputs are the rule cases' twins, edited at random.

mod control_flow;

use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};
use spvgate::grammar::Kind;
use spvgate::{Env, Limits, Options, Outcome, Report, Undecided, scratch_bound};
use spvgate_tests::case::Twin;
use spvgate_tests::runner;
use std::sync::LazyLock;

const TOO_SMALL: Outcome = Outcome::Undecided(Undecided::ScratchTooSmall);

static TWINS: LazyLock<Vec<Twin>> =
    LazyLock::new(|| runner::load().0.iter().flat_map(|case| case.twins()).flatten().collect());

fn check(property: impl Testable) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let tests = setting("QUICKCHECK_TESTS", 3000);
    QuickCheck::new()
        .rng(Gen::from_size_and_seed(64, setting("SPVGATE_SEED", 1)))
        .tests(tests)
        .max_tests(tests)
        .quickcheck(property);
}

fn below(random: &mut Gen, bound: usize) -> usize {
    // Whole numbers favour their extremes, and bytes much less so.
    u32::from_le_bytes([(); 4].map(|()| u8::arbitrary(random))) as usize % bound.max(1)
}

#[derive(Clone, Debug)]
struct Input {
    words: Vec<u32>,
    options: Options,
}

fn instructions(twin: &Twin) -> Vec<Vec<u32>> {
    let words = &twin.module.words;
    let ends = twin.module.starts.iter().copied().skip(1).chain([words.len()]);
    twin.module.starts.iter().zip(ends).filter_map(|(&start, end)| words.get(start..end).map(Vec::from)).collect()
}

fn edit(random: &mut Gen, list: &mut Vec<Vec<u32>>, bound: usize) {
    let (at, other) = (below(random, list.len()), below(random, list.len()));
    let Some(instruction) = list.get_mut(at) else { return };
    let place = below(random, instruction.len());
    match below(random, 10) {
        0 => instruction[place] = u32::arbitrary(random),
        1 => instruction[place] ^= 1 << below(random, 32),
        2 | 3 => instruction[place] = below(random, bound) as u32,
        4 => {
            let opcodes: Vec<u32> = Kind::Op.entries().map(|entry| entry.value()).collect();
            instruction[0] = instruction[0] & 0xffff_0000 | random.choose(&opcodes).unwrap();
        }
        5 => {
            instruction.resize(1 + below(random, instruction.len() + 2), below(random, bound) as u32);
            instruction[0] = instruction[0] & 0xffff | (instruction.len() as u32) << 16;
        }
        6 => list.swap(at, other),
        7 => drop(list.remove(at)),
        8 => drop(list.splice(at..at, vec![list[at].clone(); 1 << below(random, 10)])),
        _ => {
            let foreign = instructions(random.choose(&TWINS).unwrap());
            list.splice(at..at, random.choose(&foreign).cloned());
        }
    }
}

impl Arbitrary for Input {
    fn arbitrary(random: &mut Gen) -> Self {
        let twin = random.choose(&TWINS).unwrap();
        let mut list = instructions(twin);
        for _ in 0..below(random, 4) {
            edit(random, &mut list, twin.module.names.len() + 2);
        }
        let mut words: Vec<u32> = twin.module.words.iter().take(5).chain(list.iter().flatten()).copied().collect();
        let mut options = twin.header.options;
        match below(random, 12) {
            0 => words.truncate(below(random, words.len())),
            1 => options.env = *random.choose(Env::ALL).unwrap(),
            2 if words.len() > 3 => words[3] = below(random, 1 << 22) as u32,
            3 if words.len() > 3 => words[3] = words.len() as u32,
            _ => {}
        }
        Self { words, options }
    }
}

impl Input {
    fn validate_in(&self, scratch: usize) -> Report {
        spvgate::validate(&self.words, &self.options, &mut Box::new_uninit_slice(scratch))
    }

    fn validate(&self) -> Report {
        self.validate_in(scratch_bound(self.words.len() * 4))
    }
}

#[test]
fn any_words_are_refused_with_a_message() {
    check(
        (|words: Vec<u32>, with_header: bool| {
            let header = if with_header { vec![0x0723_0203, 0x0001_0300, 0, 100, 0] } else { vec![] };
            let input = Input { words: [header, words].concat(), options: Options::default() };
            input.validate().result().is_err_and(|refusal| !refusal.to_string().is_empty())
        }) as fn(_, _) -> _,
    );
}

#[test]
fn a_diagnostic_renders_and_points_into_the_module() {
    check(
        (|input: Input| match input.validate().outcome {
            Outcome::Invalid(diagnostic) => {
                !diagnostic.to_string().is_empty() && diagnostic.offset as usize <= input.words.len()
            }
            _ => true,
        }) as fn(_) -> _,
    );
}

#[test]
fn the_promised_scratch_suffices() {
    check(
        (|input: Input| {
            let report = input.validate();
            report.outcome != TOO_SMALL && report.scratch_used <= scratch_bound(input.words.len() * 4)
        }) as fn(_) -> _,
    );
}

#[test]
fn a_smaller_scratch_gives_the_same_outcome_or_none() {
    check(
        (|input: Input, share: u8| {
            let full = input.validate();
            [full.outcome, TOO_SMALL].contains(&input.validate_in(full.scratch_used * usize::from(share) / 255).outcome)
        }) as fn(_, _) -> _,
    );
}

#[test]
fn byte_order_and_alignment_change_no_outcome() {
    check(
        (|input: Input, big_endian: bool, shift: u8| {
            let shift = usize::from(shift % 8);
            let mut bytes = vec![0; shift];
            bytes.extend(
                input.words.iter().flat_map(|word| if big_endian { word.to_be_bytes() } else { word.to_le_bytes() }),
            );
            let mut scratch = Box::new_uninit_slice(scratch_bound(input.words.len() * 4) + shift);
            let found = spvgate::validate_bytes(&bytes[shift..], &input.options, &mut scratch[shift..]).outcome;
            match (found, input.validate().outcome) {
                // Without a magic number, there is no byte order to read the header's values in.
                (Outcome::Invalid(found), Outcome::Invalid(native)) if native.offset == 0 => found.rule == native.rule,
                (found, native) => found == native,
            }
        }) as fn(_, _, _) -> _,
    );
}

#[test]
fn admission_keeps_its_promises() {
    check(
        (|input: Input, variation: u8| {
            let bytes: Vec<u8> = input.words.iter().flat_map(|word| word.to_ne_bytes()).collect();
            spvgate_tests::fuzzed::admission::check(&bytes, &input.options, variation);
            true
        }) as fn(_, _) -> _,
    );
}

/// A twin, and the same with its ids shuffled and perhaps spread out.
#[derive(Clone, Debug)]
struct Renumbered(Input, Input);

impl Arbitrary for Renumbered {
    fn arbitrary(random: &mut Gen) -> Self {
        let has_free_ids = |twin: &&Twin| {
            let header = &twin.header;
            !twin.has_raw_words()
                && header.patches.is_empty()
                && header.length.is_none()
                && header.options.limits.id_bound == Limits::UNIVERSAL.id_bound
        };
        let twin = std::iter::repeat_with(|| random.choose(&TWINS).unwrap()).find(has_free_ids).unwrap();
        let count = twin.module.names.len();
        // The records are in a table, behind an index or in a map, by the bound.
        let stride = *random.choose(&[1, 1, 2, 1500usize.div_ceil(count + 1), 256, 4_000_000 / (count + 1)]).unwrap();
        let mut ids: Vec<u32> = (1..=count).map(|id| (id * stride) as u32).collect();
        for last in 1..count {
            ids.swap(last, below(random, last + 1));
        }
        let original = Input { words: twin.module.words.clone(), options: twin.header.options };
        let mut renumbered = original.clone();
        renumbered.words[3] = (count * stride + 1) as u32;
        for &offset in &twin.module.id_offsets {
            renumbered.words[offset] = ids[original.words[offset] as usize - 1];
        }
        Self(original, renumbered)
    }
}

#[test]
fn renumbering_ids_changes_no_verdict() {
    check(
        (|Renumbered(original, renumbered)| {
            std::mem::discriminant(&original.validate().outcome)
                == std::mem::discriminant(&renumbered.validate().outcome)
        }) as fn(_) -> _,
    );
}

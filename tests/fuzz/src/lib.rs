//! Mutations that keep a module's instructions whole, so that most inputs get past decoding.

#[path = "../../src/fuzzed.rs"]
pub mod fuzzed;

use fastrand::Rng;
use spvgate::grammar::Kind;

const HEADER_WORDS: usize = 5;
const BOUND: usize = 3;

/// The header, then each instruction. A wrong word count ends the list.
fn parts(bytes: &[u8]) -> Vec<Vec<u32>> {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    let (mut parts, mut rest, mut count) = (Vec::new(), &words[..], HEADER_WORDS);
    while let Some((part, after)) = rest.split_at_checked(count).filter(|_| count > 0) {
        parts.push(part.to_vec());
        (rest, count) = (after, after.first().map_or(0, |head| *head as usize >> 16));
    }
    parts
}

fn write(parts: &[Vec<u32>], room: &mut [u8]) -> usize {
    let slots = room.as_chunks_mut().0.iter_mut();
    slots.zip(parts.iter().flatten()).map(|(slot, word)| *slot = word.to_le_bytes()).count() * 4
}

fn edit(random: &mut Rng, parts: &mut Vec<Vec<u32>>) {
    let (at, other) = (random.usize(1..parts.len()), random.usize(1..parts.len()));
    let bound = parts[0][BOUND];
    let id = random.u32(..=bound);
    let borrowed = *random.choice(&parts[other]).unwrap();
    let extreme = (1u32 << random.u32(..32)).wrapping_sub(random.u32(..2)) ^ random.u32(..2).wrapping_neg();
    let instruction = &mut parts[at];
    let place = random.usize(..instruction.len());
    match random.u32(..10) {
        0 | 1 => instruction[place] = id,
        2 => instruction[place] = borrowed,
        3 => instruction[place] = extreme,
        4 => instruction[0] = random.choice(Vec::from_iter(Kind::Op.entries())).unwrap().value(),
        5 => instruction.resize(random.usize(1..instruction.len() + 3), id),
        6 => return parts.swap(at, other),
        7 if at != other => return drop(parts.remove(at)),
        _ => {
            // A copy, with a new id where the result may be.
            let mut copy = instruction.clone();
            copy.get_mut(random.usize(1..4)).into_iter().for_each(|result| *result = bound);
            parts[0][BOUND] = bound.wrapping_add(1);
            return parts.insert(if random.bool() { at + 1 } else { other }, copy);
        }
    }
    instruction[0] = instruction[0] & 0xffff | (instruction.len() as u32) << 16;
}

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (mut random, mut parts) = (Rng::with_seed(seed.into()), parts(&data[..size]));
    if parts.len() < 2 || random.u32(..3) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    edit(&mut random, &mut parts);
    write(&parts, &mut data[..max_size])
}

/// Puts a few instructions of one module into another, at about the same place.
pub fn cross(one: &[u8], other: &[u8], room: &mut [u8], seed: u32) -> usize {
    let (mut random, mut parts, foreign) = (Rng::with_seed(seed.into()), parts(one), parts(other));
    if parts.len() > 1 && foreign.len() > 1 {
        let from = random.usize(1..foreign.len());
        let at = 1 + (from - 1) * parts.len() / foreign.len();
        parts[0][BOUND] = parts[0][BOUND].max(foreign[0][BOUND]);
        parts.splice(at..at, foreign.into_iter().skip(from).take(random.usize(1..4)));
    }
    write(&parts, room)
}

/// Makes a fuzz target use these mutations.
#[macro_export]
macro_rules! use_mutations {
    () => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::mutate(data, size, max_size, seed)
        });
        libfuzzer_sys::fuzz_crossover!(|one: &[u8], other: &[u8], room: &mut [u8], seed: u32| {
            $crate::cross(one, other, room, seed)
        });
    };
}

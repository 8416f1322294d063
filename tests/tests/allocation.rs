//! The reusable validator, under an allocator that counts and can refuse.

use spvgate::{Options, Outcome, Undecided};
use spvgate_alloc::Validator;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static LARGEST_GRANTED: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Watched;

// SAFETY: it either fails or passes the call on to the system's allocator.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        if layout.size() > LARGEST_GRANTED.get() { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

fn module(structs: usize) -> Vec<u32> {
    let types: String = (0..structs).map(|index| format!("%s{index} = OpTypeStruct\n")).collect();
    let text = format!("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n{types}");
    spvgate_tests::assembler::assemble_text(&text, 0).unwrap().words
}

fn outcome_when_granting(bytes: usize, validator: &mut Validator, words: &[u32]) -> Outcome {
    LARGEST_GRANTED.set(bytes);
    let outcome = validator.validate(words, &Options::default()).outcome;
    LARGEST_GRANTED.set(usize::MAX);
    outcome
}

#[test]
fn a_warm_validator_allocates_nothing() {
    let (large, small, mut validator) = (module(20_000), module(1), Validator::new());
    assert!(validator.validate(&large, &Options::default()).is_valid());
    let before = CALLS.get();
    for words in [&small, &large, &small] {
        assert!(validator.validate(words, &Options::default()).is_valid());
    }
    assert_eq!(CALLS.get(), before);
}

#[test]
fn a_failed_allocation_is_undecided_and_does_no_lasting_harm() {
    let (words, mut validator) = (module(20_000), Validator::new());
    for granted in [0, 10_000] {
        assert_eq!(
            outcome_when_granting(granted, &mut validator, &words),
            Outcome::Undecided(Undecided::ScratchTooSmall)
        );
    }
    assert_eq!(outcome_when_granting(usize::MAX, &mut validator, &words), Outcome::Valid);
}

#[test]
fn a_small_heap_serves_a_small_module() {
    assert_eq!(outcome_when_granting(40_000, &mut Validator::new(), &module(1)), Outcome::Valid);
}

#[test]
fn the_cap_decides_which_modules_get_a_verdict() {
    let mut validator = Validator::with_memory_cap(50_000);
    assert!(validator.validate(&module(1), &Options::default()).is_valid());
    assert_eq!(
        validator.validate(&module(20_000), &Options::default()).outcome,
        Outcome::Undecided(Undecided::ScratchTooSmall)
    );
    assert_eq!(validator.capacity(), 50_000);
}

//! Firmware that checks each shader it is sent. `cargo run --release` runs it in QEMU, through `qemu-run`.

#![no_std]
#![no_main]

use core::mem::MaybeUninit;
use spvgate::grammar::Op;
use spvgate::{Env, Options};
use {cortex_m as _, defmt_semihosting as _};

const SHADER: &[u8] = include_bytes!("../../shaders/histogram.spv");
const SCRATCH_BYTES: usize = 16 << 10;

#[inline(never)]
fn admit(name: &str, shader: &[u8], scratch: &mut [MaybeUninit<u8>]) -> bool {
    let report = spvgate::validate_bytes(shader, &Options::new(Env::Vulkan1_1), scratch);
    match report.result() {
        Ok(()) => defmt::info!("{=str}: admitted, in {=usize} bytes of scratch", name, report.scratch_used),
        Err(refusal) => defmt::warn!("{=str}: refused: {}", name, refusal),
    }
    report.is_valid()
}

/// The shader, with the first `from` that has this many words turned into `to`.
fn tampered(inbox: &mut [u8], words: u32, from: Op, to: Op) -> &[u8] {
    let head = |op| (words << 16 | u32::from(op)).to_le_bytes();
    inbox.copy_from_slice(SHADER);
    *inbox.as_chunks_mut().0.iter_mut().find(|word| **word == head(from)).unwrap() = head(to);
    inbox
}

/// cortex-m-rt paints the free RAM at reset, and the stack wears the paint away from the top.
fn stack_used() -> usize {
    unsafe extern "C" {
        static _stack_end: u32;
        static _stack_start: u32;
    }
    let mut word = &raw const _stack_end;
    // SAFETY: the words between the two symbols are the stack, and this frame has no paint.
    unsafe {
        while word.read_volatile() == 0xcccc_cccc {
            word = word.wrapping_add(1);
        }
    }
    (&raw const _stack_start).addr() - word.addr()
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SCRATCH: [MaybeUninit<u8>; SCRATCH_BYTES] = [MaybeUninit::uninit(); SCRATCH_BYTES];
    static mut INBOX: [u8; SHADER.len()] = [0; SHADER.len()];

    assert!(admit("histogram", SHADER, SCRATCH));
    assert!(!admit("cut short", &SHADER[..SHADER.len() - 4], SCRATCH));
    assert!(!admit("wrong type", tampered(INBOX, 5, Op::SLessThan, Op::FOrdLessThan), SCRATCH));
    assert!(!admit("wrong stage", tampered(INBOX, 1, Op::Return, Op::Kill), SCRATCH));
    assert!(!admit("little scratch", SHADER, &mut SCRATCH[..1024]));

    let used = stack_used();
    defmt::info!("stack: {=usize} bytes", used);
    assert!(used <= 4096);
    semihosting::process::exit(0)
}

//! Paints the stack, calls the C library on each module that QEMU has loaded, and prints how much paint is gone.
//! `cargo xtask footprint --paint` builds it.

#![no_std]
#![no_main]

use core::arch::asm;

const MODULES: *const u32 = 0x2100_0000 as _;
const SCRATCH: *mut u8 = 0x2000_0000 as _;
const SCRATCH_BYTES: usize = 3 << 20;
const PAINT: u32 = 0xcccc_cccc;
const PAINTED_WORDS: usize = 16 << 10;
/// Words in `spvgate_options` and `spvgate_report`, and more: the library takes the rest for a later version's fields.
const STRUCT_WORDS: usize = 256;

#[repr(align(8))]
struct Aligned<T>(T);

unsafe extern "C" {
    fn spvgate_validate(
        code: *const u32,
        size: u32,
        options: *const u32,
        at: *mut u8,
        room: usize,
        report: *mut u32,
    ) -> i32;
    fn spvgate_message(report: *const u32, buffer: *mut u8, size: usize, length: *mut usize) -> i32;
}

#[used]
#[unsafe(link_section = ".vectors")]
static VECTORS: [extern "C" fn() -> !; 3] = [reset, fault, fault];

fn semihosting(operation: u32, argument: usize) {
    // SAFETY: the host only reads what the argument points to.
    unsafe { asm!("bkpt 0xab", inout("r0") operation => _, in("r1") argument) };
}

fn exit(is_well: bool) -> ! {
    loop {
        semihosting(0x18, if is_well { 0x20026 } else { 0x20023 });
    }
}

extern "C" fn fault() -> ! {
    exit(false)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(false)
}

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    // SAFETY: this register turns on the floating-point unit.
    unsafe { (0xe000_ed88 as *mut u32).write_volatile(0xf << 20) };
    // SAFETY: the addresses are those of the board and of the loader.
    let used = unsafe { measure() };
    for power in [10_000, 1000, 100, 10, 1] {
        let digit = b'0' + (used / power % 10) as u8;
        semihosting(0x03, (&raw const digit).expose_provenance());
    }
    exit(true)
}

#[inline(never)]
unsafe fn measure() -> usize {
    let Aligned([options, report]) = &mut Aligned([[0; STRUCT_WORDS]; 2]);
    (options[0], report[0]) = (4 * STRUCT_WORDS as u32, 4 * STRUCT_WORDS as u32);
    let (mut next, mut admitted, mut refused) = (MODULES, 0, 0);
    // SAFETY: nothing else uses the stack below this frame, and each length is followed by its module.
    unsafe {
        let top: *mut u32;
        asm!("mov {}, sp", out(reg) top);
        (1..=PAINTED_WORDS).for_each(|depth| top.sub(depth).write_volatile(PAINT));
        while *next != u32::MAX {
            let (size, code) = (*next, next.add(1));
            // The generator word holds the environment and the flags.
            let choices = if size >= 12 { *code.add(2) } else { 0 };
            (options[1], options[4]) = ((choices & 0xff) + 1, choices >> 8);
            match spvgate_validate(code, size, options.as_ptr(), SCRATCH, SCRATCH_BYTES, report.as_mut_ptr()) {
                0 => admitted += 1,
                status => refused += u32::from(status > 0),
            }
            assert!(spvgate_message(report.as_ptr(), SCRATCH, SCRATCH_BYTES, core::ptr::null_mut()) == 0);
            next = code.byte_add(size as usize);
        }
        assert!(admitted > 0 && refused > 0);
        4 * (1..=PAINTED_WORDS).rfind(|&depth| top.sub(depth).read_volatile() != PAINT).unwrap()
    }
}

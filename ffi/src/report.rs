//! What validation answers, as fields and as text.

use crate::pointers::{self, Growable, Versioned};
use crate::spvgate_status::{self, *};
use crate::status::{Fallible, status_text};
use crate::text::Text;
use core::ffi::c_char;
use core::mem::MaybeUninit;
use spvgate::{Refusal, Report};

/// The room for a VUID and its NUL.
pub const SPVGATE_VUID_SIZE: usize = 128;

/// The answer for one module. Set `size`, and the library fills in the rest. It holds no pointer into the module or the
/// scratch, and may be copied.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_report {
    /// `sizeof(spvgate_report)`.
    pub size: u32,
    /// The `spvgate_status` that the call returned.
    pub status: i32,
    /// The stable name of the broken rule, or "". It lasts as long as the library is loaded.
    /// In a build without names, this and `vuid` are "", and the message gives a code for `spvgate --explain`.
    pub rule: *const c_char,
    /// The most scratch that was in use at once, in bytes.
    pub scratch_used: usize,
    /// The offending instruction, in words from the start of the module. Zero for the header or the whole module.
    pub word_offset: u32,
    /// Whether the broken rule is one that spirv-val lacks: 1 or 0.
    pub is_stricter: u32,
    /// The Vulkan valid-usage id of the broken rule, or "".
    pub vuid: [c_char; SPVGATE_VUID_SIZE],
    /// For `spvgate_message`.
    pub internal: [usize; 16],
}

// SAFETY: it holds only integers and a raw pointer, and they fill it.
unsafe impl Growable for spvgate_report {
    const FIRST_SIZE: usize = 144 + 18 * size_of::<usize>();
}

/// What `internal` holds after a refusal.
#[repr(C)]
struct Sealed {
    seal: *const u8,
    refusal: Refusal,
}

/// Its address tells a report that this library wrote from one that was never filled in, or came from another process.
static SEAL: u8 = 0;

impl spvgate_report {
    /// Fills in the caller's report, which may be null, and gives the call's status.
    ///
    /// # Safety
    /// `report` is null or points to a writable report.
    #[inline(always)]
    pub(crate) unsafe fn answer(report: *mut Self, call: impl FnOnce() -> Fallible<Report>) -> spvgate_status {
        // SAFETY: the contract is the same.
        let slot = match unsafe { Versioned::new(report) } {
            Err(SPVGATE_ERROR_NULL) => None,
            Err(status) => return status,
            Ok(slot) => Some(slot),
        };
        let result = call();
        let status = result.map_or_else(|status| status, |report| report.outcome.into());
        if let Some(slot) = slot {
            // SAFETY: the caller's report is writable.
            unsafe { Self::fill(&slot, status, result.as_ref().ok()) };
        }
        status
    }

    /// Apart from its caller, so that the report is not on the stack during validation.
    #[inline(never)]
    unsafe fn fill(slot: &Versioned<Self>, status: spvgate_status, found: Option<&Report>) {
        let mut report = Self { status: status as i32, rule: c"".as_ptr(), ..Self::zeroed() };
        report.scratch_used = found.map_or(0, |found| found.scratch_used);
        if let Some(Err(refusal)) = found.map(Report::result) {
            report.describe(refusal);
        }
        // SAFETY: the caller's report is writable.
        unsafe { slot.write(&report) };
    }

    fn describe(&mut self, refusal: Refusal) {
        const { assert!(size_of::<Sealed>() <= size_of::<[usize; 16]>()) };
        // SAFETY: it fits. The field is only copied, or read as this type, so its padding does no harm.
        unsafe { (&raw mut self.internal).cast::<Sealed>().write_unaligned(Sealed { seal: &SEAL, refusal }) };
        let Refusal::Invalid(diagnostic) = refusal else { return };
        self.rule = diagnostic.rule.name().as_ptr().cast();
        self.word_offset = diagnostic.offset;
        self.is_stricter = diagnostic.rule.is_stricter().into();
        if let Some(vuid) = diagnostic.vuid() {
            // SAFETY: the types are laid out alike, and `Text` writes only initialised bytes.
            let mut text = Text::new(unsafe { &mut *(&raw mut self.vuid).cast::<[_; SPVGATE_VUID_SIZE]>() });
            let _ = vuid.write_to(&mut text);
            text.finish();
        }
    }

    fn render(&self, text: &mut Text) -> Fallible {
        if self.status <= 0 {
            text.push(status_text(self.status).to_bytes());
            return Ok(());
        }
        if self.internal.first() != Some(&(&raw const SEAL).addr()) {
            return Err(SPVGATE_ERROR_UNKNOWN_VALUE);
        }
        // SAFETY: by the seal, `describe` wrote it.
        let Sealed { refusal, .. } = unsafe { (&raw const self.internal).cast::<Sealed>().read_unaligned() };
        refusal.write_to(text).map_err(|_| SPVGATE_ERROR_UNKNOWN_VALUE)
    }
}

/// Puts a report into words: one line of ASCII, with nothing in it from the module but numbers.
///
/// Text that does not fit is cut, and the result is then `SPVGATE_ERROR_TRUNCATED`. The buffer ends in a NUL unless its
/// size is zero. `length`, unless it is null, gets the whole text's length without the NUL.
///
/// # Safety
/// `report` is as a call left it, and `buffer` has `buffer_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_message(
    report: *const spvgate_report,
    buffer: *mut c_char,
    buffer_size: usize,
    length: *mut usize,
) -> spvgate_status {
    let write = || {
        // SAFETY: the caller vouches for the report.
        let report = unsafe { Versioned::new(report) }.map(|report| report.known_part());
        // SAFETY: the caller vouches for the buffer, and the report has been copied.
        let mut text = Text::new(unsafe { pointers::array(buffer.cast::<MaybeUninit<u8>>(), buffer_size)?.as_mut() });
        let rendered = report.and_then(|report| report.render(&mut text));
        let needed = text.finish();
        if !length.is_null() {
            // SAFETY: the caller vouches for the pointer.
            unsafe { pointers::checked(length)?.write(needed) };
        }
        rendered.and((needed < buffer_size).ok_or(SPVGATE_ERROR_TRUNCATED))
    };
    write().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use spvgate::grammar::Kind;

    #[test]
    fn every_vuid_fits_its_field() {
        let built_ins = Kind::BuiltIn.entries().filter_map(|entry| Kind::BuiltIn.name_of(entry.value()));
        let longest = built_ins.max_by_key(|name| name.len()).unwrap();
        for vuid in spvgate::rules().filter_map(|rule| rule.vuid()) {
            assert!(vuid.replace("{BuiltIn}", longest).len() < SPVGATE_VUID_SIZE, "{vuid}");
        }
    }
}

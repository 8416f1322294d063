//! `spv_diagnostic_t`.

use crate::{ERROR_INVALID_DIAGNOSTIC, SUCCESS};
use std::ffi::{CStr, CString, c_char, c_int};
use std::io::Write;

/// `spv_position_t`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Position {
    line: usize,
    column: usize,
    index: usize,
}

/// `spv_diagnostic_t`, which owns its text.
#[repr(C)]
pub struct Diagnostic {
    position: Position,
    error: *mut c_char,
    is_text_source: bool,
}

impl Position {
    /// Callers expect the index to count instructions from one. It is zero for the header.
    pub fn of_instruction(module: &[u8], offset: u32) -> Self {
        let big_endian = module.first() == Some(&0x07);
        let next = |&start: &usize| {
            let word = *module.as_chunks().0.get(start)?;
            let length = if big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) } >> 16;
            (length > 0).then_some(start + length as usize)
        };
        let index = std::iter::successors(Some(5), next).take_while(|&start| start <= offset as usize).count();
        Self { index, ..Self::default() }
    }
}

impl Diagnostic {
    pub fn new(position: Position, message: Vec<u8>) -> Box<Self> {
        let error = CString::new(message).unwrap_or_default().into_raw();
        Box::new(Self { position, error, is_text_source: false })
    }
}

impl Drop for Diagnostic {
    fn drop(&mut self) {
        // SAFETY: `new` made the pointer from a `CString`.
        drop(unsafe { CString::from_raw(self.error) });
    }
}

/// A diagnostic with a copy of the message.
///
/// # Safety
/// `message` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvDiagnosticCreate(position: Option<&Position>, message: *const c_char) -> Box<Diagnostic> {
    // SAFETY: the caller vouches for the string.
    let message = if message.is_null() { c"" } else { unsafe { CStr::from_ptr(message) } };
    Diagnostic::new(position.copied().unwrap_or_default(), message.to_bytes().into())
}

/// Frees a diagnostic.
#[unsafe(no_mangle)]
pub extern "C" fn spvDiagnosticDestroy(_diagnostic: Option<Box<Diagnostic>>) {}

/// Writes a diagnostic to standard error.
#[unsafe(no_mangle)]
pub extern "C" fn spvDiagnosticPrint(diagnostic: Option<&Diagnostic>) -> c_int {
    let Some(diagnostic) = diagnostic else { return ERROR_INVALID_DIAGNOSTIC };
    let place = match diagnostic.position {
        Position { line, column, .. } if diagnostic.is_text_source => {
            format!("{}: {}: ", line.wrapping_add(1), column.wrapping_add(1))
        }
        Position { index: 0, .. } => String::new(),
        Position { index, .. } => format!("{index}: "),
    };
    // SAFETY: `new` made the pointer from a `CString`.
    let message = unsafe { CStr::from_ptr(diagnostic.error) }.to_string_lossy();
    // A closed standard error must not abort the host.
    let _ = writeln!(std::io::stderr(), "error: {place}{message}");
    SUCCESS
}

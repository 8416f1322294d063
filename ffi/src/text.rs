//! Writing text into a caller's buffer.

use core::fmt;
use core::mem::MaybeUninit;

/// Keeps what fits, and counts all.
pub(crate) struct Text<'a> {
    buffer: &'a mut [MaybeUninit<u8>],
    length: usize,
}

impl<'a> Text<'a> {
    pub fn new(buffer: &'a mut [MaybeUninit<u8>]) -> Self {
        Self { buffer, length: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        for (slot, &byte) in self.buffer.iter_mut().skip(self.length).zip(bytes) {
            slot.write(byte);
        }
        self.length = self.length.saturating_add(bytes.len());
    }

    /// Ends the text with a NUL, and gives the length that it would have in a buffer without end.
    pub fn finish(self) -> usize {
        let end = self.length.min(self.buffer.len().saturating_sub(1));
        if let Some(slot) = self.buffer.get_mut(end) {
            slot.write(0);
        }
        self.length
    }
}

impl fmt::Write for Text<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

//! The shape of the source text that debug information embeds.

/// The text of one DebugSource or DebugSourceContinued.
#[derive(Clone, Copy, Default)]
pub(crate) struct SourcePiece<'a> {
    /// The number of columns of each line.
    pub lines: &'a [u32],
    /// Whether the next piece goes on in its last line.
    pub is_open: bool,
    /// The lines of the source before its first, and the columns that earlier pieces give to that one.
    pub before: u32,
    pub carried: u32,
    /// The indices of the source's first piece and, in that one, of its last.
    pub first: u32,
    pub last: u32,
    /// The offset where its instruction ends.
    pub end: u32,
}

impl SourcePiece<'_> {
    /// The lines of the source up to the end of this piece.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn line_count(&self) -> u32 {
        self.before.saturating_add(self.lines.len() as u32)
    }

    /// The columns of the source's line with this index, if the piece has that line.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn columns(&self, index: u32) -> u32 {
        let own = self.lines.get(index.wrapping_sub(self.before) as usize).copied().unwrap_or_default();
        own.saturating_add(if index == self.before { self.carried } else { 0 })
    }
}

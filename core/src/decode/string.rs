//! Literal strings: UTF-8, four bytes to a word from the low end, then a NUL.

/// The words of a string, the one with the NUL included.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a>(pub &'a [u32]);

/// Not zero if any byte of the word is.
#[cfg_attr(feature = "fast", inline(always))]
fn nul_bits(word: u32) -> u32 {
    word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080
}

/// How many words can be passed over, eight at a time.
#[cold]
fn words_without_nul(words: &[u32]) -> usize {
    let has_none = |chunk: &&[u32; 8]| chunk.iter().fold(0, |all, &word| all | nul_bits(word)) == 0;
    8 * words.as_chunks().0.iter().take_while(has_none).count()
}

impl<'a> Text<'a> {
    /// The string at the start of `words`, and what follows it. `None` if it does not end.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn split(words: &'a [u32]) -> Option<(Self, &'a [u32])> {
        let last_of = |words: &[u32]| words.iter().position(|&word| nul_bits(word) != 0);
        let last = if seldom!(words.len() >= 24) {
            let skipped = words_without_nul(words);
            skipped + last_of(super::from(words, skipped))?
        } else {
            last_of(words)?
        };
        let (text, rest) = words.split_at_checked(last + 1)?;
        Some((Self(text), rest))
    }

    /// The string at the start of an operand list that has been decoded.
    pub fn at(words: &'a [u32]) -> Self {
        Self::split(words).map_or(Self(&[]), |(text, _)| text)
    }

    /// The bytes before the NUL of the string at this offset, if a look at eight words at once finds it. The length of a
    /// name is hard to predict.
    #[cfg_attr(feature = "fast", inline(always))]
    #[cfg_attr(not(all(feature = "fast", target_feature = "sse2")), allow(unused_variables))]
    pub fn bytes_at(module: &[u32], offset: usize) -> Option<usize> {
        #[cfg(all(feature = "fast", target_feature = "sse2"))]
        if let Some(window) =
            crate::arena::unlikely_none(module.get(offset..offset + 8)).and_then(<[u32]>::as_array::<8>)
        {
            let bytes: wide::u8x32 = bytemuck::must_cast(*window);
            let nuls = bytes.simd_eq(wide::u8x32::ZERO).to_bitmask();
            if !seldom!(nuls == 0) {
                return Some(nuls.trailing_zeros() as usize);
            }
        }
        None
    }

    /// Whether these words are just a string of so many bytes and its padding.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn has_len(self, bytes: usize) -> bool {
        !seldom!(self.0.len() != bytes / 4 + 1)
            && self.0.last().is_some_and(|&last| !seldom!(last >> (8 * (bytes % 4)) != 0))
    }

    /// Whether only zeros follow the NUL.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_padded(self) -> bool {
        self.0.last().is_some_and(|&last| last < nul_bits(last).isolate_lowest_one())
    }

    /// The words, with zeros after the NUL.
    pub fn words(self) -> impl Iterator<Item = u32> + Clone + use<'a> {
        self.0.iter().map(|&word| word & (nul_bits(word) ^ nul_bits(word).wrapping_sub(1)))
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> + Clone + use<'a> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
    }

    /// As much of the string as fits in `buffer`, whose length is a multiple of four.
    #[inline]
    pub fn prefix<'b>(self, buffer: &'b mut [u8]) -> &'b [u8]
    where
        'a: 'b,
    {
        let Some((&last, whole)) = self.0.split_last() else { return &[] };
        let len = (4 * whole.len() + nul_bits(last).trailing_zeros() as usize / 8).min(buffer.len());
        let bytes = if cfg!(target_endian = "little") {
            bytemuck::must_cast_slice(self.0)
        } else {
            buffer.as_chunks_mut().0.iter_mut().zip(self.0).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
            &*buffer
        };
        bytes.get(..len).unwrap_or_default()
    }
}

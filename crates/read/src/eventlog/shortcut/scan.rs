//! A cursor over the simplest JSON tokens. `None` means only "not in that spelling".

#[derive(Clone, Copy)]
pub(super) struct Scan<'a>(pub &'a [u8]);

impl<'a> Scan<'a> {
    /// Leaves the cursor where it was on a mismatch.
    #[inline(always)]
    pub fn literal(&mut self, expected: &[u8]) -> Option<()> {
        self.0 = self.0.strip_prefix(expected)?;
        Some(())
    }

    /// At most 18 digits, so that it cannot overflow.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        // A zero may start no other integer, and most metrics are zero.
        if self.literal(b"0").is_some() {
            return Some(0);
        }
        let negative = self.literal(b"-").is_some();
        let (mut value, mut digits) = (0i64, 0);
        while let Some(digit @ b'0'..=b'9') = self.0.get(digits) {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            digits += 1;
        }
        if !(1..=18).contains(&digits) || self.0[0] == b'0' {
            return None;
        }
        self.0 = &self.0[digits..];
        Some(if negative { -value } else { value })
    }

    /// The inside of a string with no escapes, from just past its opening quote.
    #[inline(always)]
    pub fn rest_of_string(&mut self) -> Option<&'a [u8]> {
        const ONES: u64 = u64::MAX / 255;
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
        let (words, last_bytes) = self.0.as_chunks::<8>();
        let in_words = words.iter().enumerate().find_map(|(index, word)| {
            // Eight bytes at a time: the lowest flag is the first quote, backslash or control byte.
            let word = u64::from_le_bytes(*word);
            let flags =
                below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1) | below(word, 0x20);
            (flags != 0).then(|| index * 8 + flags.trailing_zeros() as usize / 8)
        });
        let in_last_bytes = || {
            Some(
                words.len() * 8
                    + last_bytes.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..0x20))?,
            )
        };
        let (inside, rest) = self.0.split_at(in_words.or_else(in_last_bytes)?);
        self.0 = rest.strip_prefix(b"\"")?;
        Some(inside)
    }
}

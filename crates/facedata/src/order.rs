//! The order of files and people.
//!
//! `first:K` and every seeded split depend on it, so it must never change. The libraries for natural
//! order each treat leading zeros, spaces or other scripts in another way.

/// 1, 2, 10, with the plain order between names that are equal in that sense.
pub(crate) fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
        text.as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
            .map(|run| {
                let zeros = run[..run.len() - 1]
                    .iter()
                    .take_while(|&&byte| byte == b'0')
                    .count();
                // Numbers sort among other characters as the digit 0 does, and then by length.
                match run[0].is_ascii_digit() {
                    true => (
                        usize::from(b'0') << 16 | (run.len() - zeros).min(0xffff),
                        &run[zeros..],
                    ),
                    false => (usize::from(run[0].to_ascii_lowercase()) << 16, &run[..0]),
                }
            })
    }
    runs(a).cmp(runs(b)).then_with(|| a.cmp(b))
}

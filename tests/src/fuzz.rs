//! Seeded damage to valid input.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{env, fs};

/// The numbers at which lengths, counts and times tend to go wrong.
const EDGES: [i64; 12] = [
    0,
    1,
    2,
    -1,
    255,
    65_536,
    1 << 31,
    (1 << 31) - 1,
    1 << 40,
    1 << 61,
    i64::MAX,
    i64::MIN,
];

/// A repeatable source of choices.
pub struct Dice(u64);

impl Dice {
    /// A number below `limit`, or 0 if there is none.
    pub fn below(&mut self, limit: usize) -> usize {
        // Knuth's linear congruential generator, of which only the high bits are good.
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % limit.max(1)
    }

    /// One of `items`.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// A number at or next to an edge.
    pub fn edge(&mut self) -> i64 {
        self.pick(&EDGES)
            .wrapping_add(*self.pick(&[0, 0, 0, -1, 1]))
    }

    /// `bytes` with a few changes. Most keep the length, so that later fields are still reached.
    pub fn damage(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        for _ in 0..=self.below(3) {
            let at = self.below(bytes.len());
            let with = match self.below(16) {
                0 => {
                    self.reshape(&mut bytes);
                    continue;
                }
                1..5 => vec![self.below(256) as u8],
                5..8 => vec![self.below(4) as u8],
                8..11 => self.edge().to_le_bytes()[..4].to_vec(),
                _ => self.edge().to_le_bytes().to_vec(),
            };
            bytes[at..]
                .iter_mut()
                .zip(with)
                .for_each(|(old, new)| *old = new);
        }
        bytes
    }

    /// `text` with parts cut out or repeated, and some of `words` put in.
    pub fn garble(&mut self, text: &str, words: &[&str]) -> Vec<u8> {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=self.below(4) {
            let at = self.below(bytes.len() + 1);
            match self.below(8) {
                0 => bytes = self.damage(&bytes),
                1..4 => self.reshape(&mut bytes),
                _ => {
                    let word = self.pick(words).repeat(*self.pick(&[1, 1, 1, 2, 70, 3000]));
                    bytes.splice(at..at, word.bytes());
                }
            }
        }
        bytes
    }

    fn reshape(&mut self, bytes: &mut Vec<u8>) {
        let start = self.below(bytes.len());
        let part = start..bytes.len().min(start + 1 + self.below(24));
        match self.below(4) {
            0 => bytes.truncate(start),
            1 => drop(bytes.splice(start..start, bytes[part].to_vec())),
            _ => drop(bytes.drain(part)),
        }
    }
}

/// Runs `check` on `rounds` inputs, and keeps those on which it panics.
///
/// `FUZZ_ROUNDS` and `FUZZ_FIRST` set the number of rounds and the first, for a longer search or
/// to repeat one round.
pub fn fuzz(
    rounds: u64,
    mut make: impl FnMut(&mut Dice) -> Vec<u8>,
    mut check: impl FnMut(&[u8], &mut Dice),
) {
    let setting = |name| Some(env::var(name).ok()?.parse::<u64>().expect("a whole number"));
    let first = setting("FUZZ_FIRST").unwrap_or(0);
    let mut failures = Vec::new();
    for round in first..first + setting("FUZZ_ROUNDS").unwrap_or(rounds) {
        let mut dice = Dice(round.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29));
        let input = make(&mut dice);
        if catch_unwind(AssertUnwindSafe(|| check(&input, &mut dice))).is_err() {
            let (_, path) = tempfile::NamedTempFile::with_prefix("fuzz-")
                .and_then(|file| Ok(file.keep()?))
                .expect("a temporary file");
            fs::write(&path, input).expect("a writable file");
            failures.push(format!(
                "FUZZ_FIRST={round} FUZZ_ROUNDS=1 fails; its input is {}",
                path.display()
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

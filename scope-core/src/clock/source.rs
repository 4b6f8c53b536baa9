//! The counter where it can be trusted, and the system's clock elsewhere.

use std::sync::OnceLock;

use scope_trace::log::Scale;

use super::counter::Counter;
use super::monotonic::now_ns;

/// Where ticks come from.
#[derive(Debug)]
pub enum Clock {
    /// The processor's counter.
    Counter(Counter),
    /// The operating system, at one tick a nanosecond.
    System,
    #[cfg(test)]
    Fake(super::fake::FakeClock),
}

/// One moment, in ticks and in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    pub(super) tick: u64,
    pub(super) ns: i64,
}

impl Clock {
    /// This process's clock. The first call calibrates it.
    pub fn get() -> &'static Self {
        static CLOCK: OnceLock<Clock> = OnceLock::new();
        CLOCK.get_or_init(|| {
            let counter = Counter::new().filter(|counter| Scale::holds(counter.rate()));
            counter.map_or(Self::System, Self::Counter)
        })
    }

    #[inline(always)]
    pub(crate) fn tick(&self) -> u64 {
        match self {
            Self::Counter(counter) => counter.tick(),
            Self::System => now_ns() as u64,
            #[cfg(test)]
            Self::Fake(fake) => fake.tick(),
        }
    }

    /// Whether [`usual_tick`](Self::usual_tick) reads this clock.
    pub(crate) fn is_usual(&self) -> bool {
        !cfg!(target_arch = "x86_64") || matches!(self, Self::Counter(_))
    }

    /// A tick, without asking which clock this is where one instruction reads the usual one.
    #[inline(always)]
    pub(crate) fn usual_tick(&self) -> u64 {
        #[cfg(target_arch = "x86_64")]
        return Counter::read();
        #[cfg(not(target_arch = "x86_64"))]
        self.tick()
    }

    /// Nanoseconds per tick, before any anchor has been taken.
    pub(crate) fn nominal_rate(&self) -> f64 {
        match self {
            Self::Counter(counter) => counter.rate(),
            _ => 1.0,
        }
    }

    /// Reads the system's clock between two ticks. An interrupt spoils one try, not all eight.
    pub(super) fn anchor(&self) -> Anchor {
        let bracket = |_| {
            let (before, ns, after) = (self.tick(), now_ns(), self.tick());
            let width = after.wrapping_sub(before);
            (
                width,
                Anchor {
                    tick: before.wrapping_add(width / 2),
                    ns,
                },
            )
        };
        match self {
            Self::Counter(_) => {
                let tightest = |a: (u64, Anchor), b: (u64, Anchor)| if b.0 < a.0 { b } else { a };
                (1..8).map(bracket).fold(bracket(0), tightest).1
            }
            Self::System => {
                let ns = now_ns();
                Anchor {
                    tick: ns as u64,
                    ns,
                }
            }
            #[cfg(test)]
            Self::Fake(fake) => fake.anchor(),
        }
    }
}

//! Raw ticks for the hot path, and their conversion to the operating system's nanoseconds.

#[cfg(test)]
pub(crate) mod fake;
mod monotonic;
mod pace;

use std::sync::OnceLock;

pub use monotonic::now_ns;
pub(crate) use pace::{Pace, Scale, Window};

/// Where ticks come from.
#[derive(Debug)]
pub(crate) enum Clock {
    /// The processor's counter.
    Counter(quanta::Clock),
    /// The operating system, at one tick a nanosecond.
    System,
    #[cfg(test)]
    Fake(fake::FakeClock),
}

/// One moment, in ticks and in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    tick: u64,
    ns: i64,
}

impl Clock {
    /// This process's clock. The first call calibrates it.
    pub(crate) fn get() -> &'static Self {
        static CLOCK: OnceLock<Clock> = OnceLock::new();
        CLOCK.get_or_init(|| {
            let counter = kernel_trusts_counter().then(|| Self::Counter(quanta::Clock::new()));
            counter
                .filter(|clock| Scale::holds(clock.nominal_rate()))
                .unwrap_or(Self::System)
        })
    }

    #[inline(always)]
    pub(crate) fn tick(&self) -> u64 {
        match self {
            Self::Counter(counter) => counter.raw(),
            Self::System => now_ns() as u64,
            #[cfg(test)]
            Self::Fake(fake) => fake.tick(),
        }
    }

    /// Nanoseconds per tick by calibration, which can be tens of parts per million off.
    fn nominal_rate(&self) -> f64 {
        const TICKS: u64 = 1 << 32;
        match self {
            Self::Counter(counter) => counter.delta_as_nanos(0, TICKS) as f64 / TICKS as f64,
            _ => 1.0,
        }
    }

    /// Reads the system's clock between two ticks. An interrupt spoils one try, not all eight.
    fn anchor(&self) -> Anchor {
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

/// Linux moves off the counter when it finds it unsteady, or out of step between cores.
fn kernel_trusts_counter() -> bool {
    let read = |list: &str| {
        std::fs::read_to_string(format!(
            "/sys/devices/system/clocksource/clocksource0/{list}"
        ))
    };
    match (read("current_clocksource"), read("available_clocksource")) {
        (Ok(current), Ok(available)) => is_trusted(current.trim(), &available),
        _ => true,
    }
}

/// A guest may merely prefer its hypervisor's clock. A counter that failed is not even offered.
fn is_trusted(current: &str, available: &str) -> bool {
    match current {
        "tsc" | "arch_sys_counter" => true,
        "kvm-clock" | "xen" | "hyperv_clocksource_tsc_page" => {
            available.split_whitespace().any(|name| name == "tsc")
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_trusted;

    #[test]
    fn the_counter_is_used_only_where_the_kernel_would_use_it() {
        assert!(is_trusted("tsc", "tsc hpet\n"));
        assert!(is_trusted("kvm-clock", "kvm-clock tsc acpi_pm\n"));
        assert!(!is_trusted("kvm-clock", "kvm-clock acpi_pm\n"));
        assert!(!is_trusted("hpet", "tsc hpet\n"));
    }
}

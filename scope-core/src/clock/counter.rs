//! The processor's counter, which quanta finds and calibrates.
#![allow(unsafe_code)]

/// A counter that is steady, and in step between cores.
#[derive(Debug)]
pub struct Counter(quanta::Clock);

impl Counter {
    /// The counter, if both the kernel and quanta trust it.
    pub(super) fn new() -> Option<Self> {
        let counter = kernel_trusts_counter().then(|| Self(quanta::Clock::new()))?;
        // Where quanta has fallen back to the system's clock, its ticks are other numbers.
        let is_quantas = |_| [counter.0.raw(), counter.tick(), counter.0.raw()].is_sorted();
        (0..3).any(is_quantas).then_some(counter)
    }

    /// quanta's raw tick. Its `raw` is not inlined, and the call shows in the cost of a region.
    #[inline(always)]
    pub(super) fn tick(&self) -> u64 {
        #[cfg(target_arch = "x86_64")]
        return Self::read();
        #[cfg(not(target_arch = "x86_64"))]
        self.0.raw()
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(super) fn read() -> u64 {
        // SAFETY: every x86-64 processor has this instruction, and it touches no memory.
        unsafe { std::arch::x86_64::_rdtsc() }
    }

    /// Nanoseconds per tick by calibration, which can be tens of parts per million off.
    pub(super) fn rate(&self) -> f64 {
        const TICKS: u64 = 1 << 32;
        self.0.delta_as_nanos(0, TICKS) as f64 / TICKS as f64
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

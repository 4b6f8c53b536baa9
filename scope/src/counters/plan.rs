//! Finds out which of the wanted events the machine has, and gives each thread its meter.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use scope_core::record::{Counters, Meter, Recording, thread};
use scope_trace::counter::{self, Counter, MAX_COUNTERS};
use scope_trace::launcher;
use scope_trace::side::Reading;

use super::meter::OpenCounters;
use crate::error::warn;
use crate::settings::Config;

/// How often a thread's counters are opened, should the program keep closing them.
const MOST_OPENINGS: u64 = 64;

#[derive(Debug)]
struct Plan {
    counters: Vec<Counter>,
    /// Empty for all.
    regions: Vec<String>,
    has_warned: AtomicBool,
}

/// Has `recording` count what `config` asks for, unless that was settled before.
pub(crate) fn start(recording: &Recording, config: &Config) {
    if config.counters.is_empty() || recording.counters.get().is_some() {
        return;
    }
    let (mut counters, mut missing) = (Vec::new(), Vec::new());
    for name in &config.counters {
        if let Err(reason) = add(&mut counters, name) {
            // Thousands of ranks would all say the same. Each trace records what it lacks.
            if launcher::rank().unwrap_or(0) == 0 {
                warn(format_args!(
                    "recording without the counter {name:?}: {reason}"
                ));
            }
            missing.push(name.as_str());
        }
    }
    let names = Vec::from_iter(counters.iter().map(|it| it.name.as_str()));
    let facts = [
        (counter::NAMES, names.join(",")),
        (counter::MISSING, missing.join(",")),
        (counter::REGIONS, config.counter_regions.join("\n")),
    ];
    for (key, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
        recording
            .book
            .ledger(|ledger| ledger.set_metadata(key, value));
    }
    _ = recording.counters.set(match counters.is_empty() {
        true => None,
        false => Some(Arc::new(Plan {
            counters,
            regions: config.counter_regions.clone(),
            has_warned: AtomicBool::new(false),
        })),
    });
    thread::catch_up();
}

/// Adds a counter if it can be read together with those that are there.
fn add(counters: &mut Vec<Counter>, name: &str) -> Result<(), String> {
    let counter = Counter::named(name)
        .ok_or("it is not cpu-time, a hardware, software or cache event of `perf list`, or a raw code such as r01c2")?;
    if counters.contains(&counter) {
        return Ok(());
    }
    if counters.len() == MAX_COUNTERS {
        return Err(format!("at most {MAX_COUNTERS} are read at once"));
    }
    OpenCounters::open([counter.source].into_iter()).map_err(|error| explain(&error))?;
    OpenCounters::open(counters.iter().chain([&counter]).map(|it| it.source)).map_err(
        |_| "it cannot be counted together with those before it; count it in another run",
    )?;
    counters.push(counter);
    Ok(())
}

fn explain(error: &io::Error) -> String {
    let reason = match error.raw_os_error() {
        Some(libc::ENOENT | libc::ENODEV | libc::EOPNOTSUPP | libc::EINVAL) => {
            "this machine has no such event"
        }
        Some(libc::EACCES | libc::EPERM | libc::ENOSYS) => {
            "perf_event_open is refused, by kernel.perf_event_paranoid or by a container"
        }
        Some(libc::EMFILE | libc::ENFILE) => "too few descriptors are left; raise ulimit -n",
        None => "the processor's counters are taken",
        Some(_) => return error.to_string(),
    };
    reason.to_owned()
}

impl Counters for Plan {
    fn counts_all(&self) -> bool {
        self.regions.is_empty()
    }

    fn counts(&self, region: &str) -> bool {
        self.regions.iter().any(|it| counter::matches(it, region))
    }

    fn meter(self: Arc<Self>) -> Box<dyn Meter> {
        let mut meter = ThreadMeter {
            plan: self,
            sources: None,
            openings: 0,
        };
        meter.repair();
        Box::new(meter)
    }
}

struct ThreadMeter {
    plan: Arc<Plan>,
    /// Nothing once the thread has to do without.
    sources: Option<OpenCounters>,
    openings: u64,
}

impl Meter for ThreadMeter {
    fn read(&self) -> Option<Reading> {
        let Some(sources) = &self.sources else {
            return Some(Reading::default());
        };
        let mut reading = sources.read()?;
        // Counters that are opened again start over, which is a gap longer than any other.
        reading.gaps = reading.gaps.wrapping_add(self.openings << 56);
        Some(reading)
    }

    fn repair(&mut self) {
        self.sources = None;
        self.openings += 1;
        let sources = self.plan.counters.iter().map(|it| it.source);
        let opened = match self.openings {
            ..=MOST_OPENINGS => OpenCounters::open(sources).map_err(|error| explain(&error)),
            _ => Err("they keep being closed or taken away".to_owned()),
        };
        match opened {
            Ok(sources) => self.sources = Some(sources),
            Err(_) if self.plan.has_warned.swap(true, Relaxed) => {}
            Err(reason) => warn(format_args!(
                "some threads record without counters: {reason}"
            )),
        }
    }
}

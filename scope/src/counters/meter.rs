//! Reads all of one thread's counters, wherever each comes from.

use std::io;

use scope_trace::counter::{Source, UsageField};
use scope_trace::side::Reading;

use super::perf::Group;
use crate::usage::{CpuClock, own_usage};

#[derive(Debug)]
pub(super) struct OpenCounters {
    sources: Vec<Source>,
    group: Group,
    needs_usage: bool,
}

impl OpenCounters {
    /// Starts counting the calling thread.
    pub(super) fn open(sources: impl Iterator<Item = Source>) -> io::Result<Self> {
        let sources = Vec::from_iter(sources);
        let events = sources.iter().filter_map(|source| match source {
            Source::Perf(event) => Some(*event),
            _ => None,
        });
        let opened = Self {
            group: Group::open(events)?,
            needs_usage: sources.iter().any(|it| matches!(it, Source::Usage(_))),
            sources,
        };
        match opened.read() {
            Some(_) => Ok(opened),
            None => Err(io::ErrorKind::ResourceBusy.into()),
        }
    }

    pub(super) fn read(&self) -> Option<Reading> {
        let perf = self.group.read()?;
        let mut events = perf.values.as_slice().iter().copied();
        let usage = self.needs_usage.then(own_usage).flatten();
        let values = self.sources.iter().map(|source| match source {
            Source::CpuClock => Some(CpuClock::Exact.read(0)? as u64),
            Source::Usage(fields) => {
                let usage = usage.as_ref()?;
                Some(fields.iter().map(|&it| field(usage, it)).sum())
            }
            Source::Perf(_) => events.next(),
        });
        Some(Reading {
            gaps: perf.gaps,
            values: values.collect::<Option<_>>()?,
        })
    }
}

fn field(usage: &libc::rusage, field: UsageField) -> u64 {
    let count = match field {
        UsageField::MinorFaults => usage.ru_minflt,
        UsageField::MajorFaults => usage.ru_majflt,
        UsageField::VoluntarySwitches => usage.ru_nvcsw,
        UsageField::InvoluntarySwitches => usage.ru_nivcsw,
    };
    count as u64
}

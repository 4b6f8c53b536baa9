//! Finds, for each call that may have waited, the call that it waited for.

use super::events::{Channel, Event, Events, WORDS};
use super::sorter::Sorted;
use crate::error::Result;

pub(super) struct Match {
    /// The send, or the last entry into the collective operation.
    pub cause: Event,
    pub waiter: Event,
}

impl Match {
    /// Whether this is a send and its receive.
    pub(super) fn is_message(&self) -> bool {
        !self.waiter.channel.is_collective() && !self.waiter.is_probe
    }
}

/// Returns how many sends and receives were left without a partner.
pub(super) fn join(events: Events, mut visit: impl FnMut(&Match) -> Result<()>) -> Result<u64> {
    let mut causes = Causes {
        sorted: events.causes.sorted()?,
        latest: None,
        unmatched: 0,
    };
    let mut waiters = events.waiters.sorted()?;
    let mut unmatched = 0;
    while let Some(waiter) = waiters.take()?.map(Event::unpack) {
        match causes.of(&waiter)? {
            Some(cause) => visit(&Match { cause, waiter })?,
            None => unmatched += u64::from(!waiter.channel.is_collective() && !waiter.is_probe),
        }
    }
    causes.pass_over(|_| true)?;
    Ok(unmatched + causes.unmatched)
}

struct Causes {
    sorted: Sorted<WORDS>,
    /// The last entry into the collective operation that was asked about last.
    latest: Option<Event>,
    unmatched: u64,
}

impl Causes {
    /// Waiters must be asked about in their sorted order.
    fn of(&mut self, waiter: &Event) -> Result<Option<Event>> {
        let same = |channel| channel == waiter.channel;
        self.pass_over(|channel| channel < waiter.channel)?;
        if waiter.is_probe {
            return Ok(self.peek_if(same));
        }
        if !waiter.channel.is_collective() {
            return self.take_if(same);
        }
        self.latest = self.latest.filter(|latest| same(latest.channel));
        while let Some(entry) = self.take_if(same)? {
            if self.latest.is_none_or(|l| l.call.start < entry.call.start) {
                self.latest = Some(entry);
            }
        }
        Ok(self.latest)
    }

    fn pass_over(&mut self, is_past: impl Fn(Channel) -> bool) -> Result<()> {
        while let Some(cause) = self.take_if(&is_past)? {
            self.unmatched += u64::from(!cause.channel.is_collective());
        }
        Ok(())
    }

    fn peek_if(&self, wanted: impl Fn(Channel) -> bool) -> Option<Event> {
        let next = self.sorted.peek().copied().map(Event::unpack);
        next.filter(|event| wanted(event.channel))
    }

    fn take_if(&mut self, wanted: impl Fn(Channel) -> bool) -> Result<Option<Event>> {
        let next = self.peek_if(wanted);
        if next.is_some() {
            self.sorted.take()?;
        }
        Ok(next)
    }
}

//! Finds whom each rank waited for in a collective operation.

use scope_trace::Message;

use super::events::{Channel, Event, Role, WORDS};
use super::holds::Holds;
use super::model::WaitKind;
use super::sorter::Sorter;
use crate::error::Result;

const BOTH: i32 = Message::AWAITED | Message::WAITS;

/// Hands `visit` the events of one operation at a time, by rank and then by time.
pub(super) fn for_each(
    events: Sorter<WORDS>,
    mut visit: impl FnMut(&[Event]) -> Result<()>,
) -> Result<()> {
    let (mut sorted, mut operation) = (events.sorted()?, Vec::new());
    while let Some(channel) = sorted.peek().map(Channel::of) {
        operation.clear();
        while let Some(event) = sorted.take_if(|next| Channel::of(next) == channel)? {
            operation.push(Event::unpack(event));
        }
        visit(&operation)?;
    }
    Ok(())
}

/// The ranks' entries into an operation, in each order that a wait may ask for.
struct Entries<'a> {
    by_rank: Vec<&'a Event>,
    by_time: Vec<&'a Event>,
    /// The last of those that others need.
    last_awaited: Option<&'a Event>,
    /// For each place in a scan, in ascending order, the last entry up to there.
    last_below: Vec<(i32, &'a Event)>,
}

impl<'a> Entries<'a> {
    fn of(operation: &'a [Event]) -> Self {
        let ranks = operation.chunk_by(|a, b| a.order == b.order);
        let by_rank = Vec::from_iter(ranks.map(|events| &events[0]));
        let mut by_time = by_rank.clone();
        by_time.sort_by_key(|entry| entry.began);
        let with = |bit| operation.iter().filter(move |it| part(it).0 & bit != 0);

        let awaited = with(Message::AWAITED);
        let scanning = awaited
            .clone()
            .filter(|it| part(it).0 & Message::PREFIX != 0);
        let mut last_below = Vec::from_iter(scanning.map(|entry| (part(entry).1, entry)));
        last_below.sort_by_key(|&(place, _)| place);
        for index in 1..last_below.len() {
            if last_below[index - 1].1.began > last_below[index].1.began {
                last_below[index].1 = last_below[index - 1].1;
            }
        }
        Self {
            by_rank,
            by_time,
            last_awaited: awaited.rev().max_by_key(|entry| entry.began),
            last_below,
        }
    }

    /// The entry without which `event` cannot end, if it is there.
    fn needed_by(&self, event: &Event) -> Option<(WaitKind, &'a Event)> {
        let (tag, peer) = part(event);
        if tag & Message::WAITS == 0 {
            None
        } else if tag & Message::NEIGHBOURS != 0 {
            let rank = u64::from(peer.cast_unsigned());
            let index = self.by_rank.binary_search_by_key(&rank, |it| it.order);
            Some((WaitKind::Neighbourhood, self.by_rank[index.ok()?]))
        } else if tag & Message::PREFIX != 0 {
            let below = self.last_below.partition_point(|it| it.0 <= peer);
            Some((WaitKind::Scan, self.last_below[below.checked_sub(1)?].1))
        } else {
            Some((WaitKind::Collective, self.last_awaited?))
        }
    }

    /// The last entry while the call of `event` was under way. The root of a broadcast needs nobody
    /// in principle, but a library makes it wait unless the data is small.
    fn last_during(&self, event: &Event) -> Option<&'a Event> {
        let before = self.by_time.partition_point(|it| it.began < event.call.end);
        let last = self.by_time[..before].last().copied();
        last.filter(|it| it.began > event.call.start && it.order != event.order)
    }
}

/// `is_whole` says whether all ranks of the job are in the run.
pub(super) fn find_holds(operation: &[Event], is_whole: bool, holds: &mut Holds) -> Result<()> {
    let entries = Entries::of(operation);
    let last_entry = entries.by_time.last().map_or(i64::MIN, |it| it.began);
    for event in operation {
        let (call, (tag, _)) = (&event.call, part(event));
        let needed = entries.needed_by(event);
        if let Some((kind, entry)) = needed {
            holds.certain(call, kind, entry.call.party, entry.began)?;
        }
        if tag & Message::NEIGHBOURS != 0 {
            if tag & Message::WAITS != 0 && needed.is_none() {
                holds.unknown_partner(call)?;
            }
        } else if !is_whole || tag & Message::WAITS != 0 && needed.is_none() {
            holds.unknown_partner(call)?;
        } else if tag & BOTH != BOTH {
            let kind = match tag & BOTH {
                Message::AWAITED => WaitKind::LateReceiver,
                _ => WaitKind::Collective,
            };
            if let Some(entry) = entries.last_during(event) {
                holds.likely(call, kind, entry.call.party, entry.began)?;
            }
            if tag & Message::WAITS == 0 && last_entry >= call.end {
                holds.absent_partner(call, event.bytes())?;
            }
        }
    }
    Ok(())
}

/// The tag and the peer that were recorded.
fn part(event: &Event) -> (i32, i32) {
    match event.role {
        Role::Collective { tag, peer, .. } => (tag, peer),
        _ => (0, -1),
    }
}

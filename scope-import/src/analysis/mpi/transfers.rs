//! Hands the single messages of a run to those who write them out.

use rustc_hash::FxHashSet;
use scope_trace::ids::{RankId, ThreadId};
use scope_trace::side::Beyond;
use scope_trace::{Message, MessageKind};

use super::collectives;
use super::events::{Channel, Event, Events};
use super::matching;
use super::model::{Endpoint, Transfer};
use super::names::Routine;
use super::parties::Parties;
use super::placed::{Placement, placed};
use super::reader::MessageReader;
use crate::analysis::pass;
use crate::error::Result;
use crate::run::{Rank, Run};

/// Hands `visit` every message whose two sides are in the run, in no order of time.
pub(crate) fn transfers(run: &Run, mut visit: impl FnMut(&Transfer) -> Result<()>) -> Result<()> {
    let Some((parties, events)) = read(run)? else {
        return Ok(());
    };
    let endpoint = |Event { call, began, .. }: Event| Endpoint {
        rank: parties.rank(call.party),
        thread: parties.thread(call.party),
        start: call.start.max(began),
        end: call.end,
    };
    matching::join(events.sends, events.receives, |found| {
        let is_whole = |(send, receive): &(Event, Event)| {
            !send.is_outside() && send.began == send.call.start && !receive.call.is_cut_short
        };
        match found.pair().filter(is_whole) {
            Some((send, receive)) => visit(&Transfer {
                send: endpoint(send),
                receive: endpoint(receive),
                tag: send.channel.tag(),
                bytes: send.bytes(),
            }),
            None => Ok(()),
        }
    })
}

fn read(run: &Run) -> Result<Option<(Parties, Events)>> {
    let Some(messages) = MessageReader::of_messages_alone(run) else {
        return Ok(None);
    };
    pass::read(run, &messages, drop)?;
    let (parties, gathered) = messages.finish();
    Ok(Some((parties, gathered.events)))
}

/// The messages that a profile of a window needs in order to show the window's waits: those in it,
/// and their partners outside. Pairs that are wholly outside can go without shifting the others.
pub(crate) struct WindowMessages {
    routines: Vec<Option<Routine>>,
    /// Sends and receives, by their rank and order.
    posts: FxHashSet<(RankId, u64)>,
    /// Entries into collective operations.
    entries: FxHashSet<(RankId, Channel)>,
}

impl WindowMessages {
    pub(crate) fn of(run: &Run) -> Result<Self> {
        let mut kept = Self {
            routines: run.regions().iter().map(Routine::of).collect(),
            posts: FxHashSet::default(),
            entries: FxHashSet::default(),
        };
        let is_narrowed = run.ranks().iter().any(|rank| rank.clip.is_some());
        let Some((parties, events)) = is_narrowed.then(|| read(run)).transpose()?.flatten() else {
            return Ok(kept);
        };
        let rank = |event: &Event| parties.rank(event.call.party);
        matching::join(events.sends, events.receives, |found| {
            let key = |event: Event| (rank(&event), event.order);
            // A send that is kept for a probe needs its receive too.
            if (found.events()).any(|it| !it.is_outside() || kept.posts.contains(&key(it))) {
                kept.posts.extend(found.events().map(key));
            }
            Ok(())
        })?;
        collectives::for_each(events.collectives, |operation| {
            if operation.iter().any(|event| !event.is_outside()) {
                let outside = operation.iter().filter(|event| event.is_outside());
                kept.entries
                    .extend(outside.map(|it| (rank(it), it.channel)));
            }
            Ok(())
        })?;
        Ok(kept)
    }

    /// Those of a thread, on the window's axis: as they are if they are inside, and else marked.
    pub(crate) fn of_thread<'a>(
        &'a self,
        rank: &'a Rank,
        thread: ThreadId,
    ) -> impl Iterator<Item = Result<Result<Message, Beyond>>> {
        let kept = move |(message, place): (Message, Placement)| {
            let is_needed = || match message.kind {
                MessageKind::Collective => {
                    (self.entries).contains(&(rank.id(), Channel::collective(&message)))
                }
                _ => self.posts.contains(&(rank.id(), message.order)),
            };
            let is_cut = place == Placement::Cut;
            match place {
                Placement::Inside => Some(Ok(message)),
                _ => (is_cut || is_needed()).then_some(Err(Beyond { message, is_cut })),
            }
        };
        placed(rank, thread, &self.routines).filter_map(move |it| it.map(kept).transpose())
    }
}

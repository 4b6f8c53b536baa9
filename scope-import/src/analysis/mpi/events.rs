//! Reads each rank's messages beside its calls, and sorts them by where they travel.

use std::iter::Peekable;
use std::sync::Mutex;

use scope_trace::ids::{NodeId, RankId, ThreadId};
use scope_trace::tree::{Open, Visitor};
use scope_trace::{Message, MessageKind};

use super::model::Endpoint;
use super::names::is_routine;
use super::sorter::Sorter;
use crate::analysis::pass::{Analysis, RankVisitor, ThreadVisitor, locked, unlocked};
use crate::error::Result;
use crate::input::Clip;
use crate::run::{Rank, Run};

pub(super) const WORDS: usize = 9;
/// A thread takes the sorters' lock once for this many events.
const BATCH: usize = 256;

/// In place of the node of a call that began outside the window. Its messages are still needed,
/// to pair the later ones and to tell when a wait ended.
pub(super) const OUTSIDE: NodeId = NodeId(u32::MAX);

/// Within a channel, MPI matches the nth send with the nth receive. Each collective operation is a
/// channel of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Channel([u64; 3]);

impl Channel {
    /// In place of a tag, which has only 32 bits.
    const COLLECTIVE: u64 = u64::MAX;

    fn between(from: RankId, to: RankId, message: &Message) -> Self {
        let tag = message.tag.cast_unsigned().into();
        Self([message.communicator, pair(from.0, to.0), tag])
    }

    fn collective(message: &Message) -> Self {
        Self([message.communicator, message.order, Self::COLLECTIVE])
    }

    pub(super) fn is_collective(self) -> bool {
        self.0[2] == Self::COLLECTIVE
    }

    pub(super) fn tag(self) -> i32 {
        self.0[2] as i32
    }
}

/// One rank's side of a message or a collective operation, with the call it happened in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub channel: Channel,
    order: u64,
    /// Whether it only looked at the message, which a later receive takes.
    pub is_probe: bool,
    pub call: Endpoint,
    /// The call's path, in its own thread's tree, or [`OUTSIDE`].
    pub node: NodeId,
    pub bytes: u64,
}

impl Event {
    /// As words that sort by channel and then by order.
    fn pack(&self) -> [u64; WORDS] {
        let ([a, b, c], call) = (self.channel.0, self.call);
        let place = pair(call.rank.0, call.thread.0);
        let path = pair(self.node.0, self.is_probe.into());
        let [start, end] = [call.start, call.end].map(i64::cast_unsigned);
        [a, b, c, self.order, place, path, start, end, self.bytes]
    }

    pub(super) fn unpack([a, b, c, order, place, path, start, end, bytes]: [u64; WORDS]) -> Self {
        let ((rank, thread), (node, is_probe)) = (unpair(place), unpair(path));
        Self {
            channel: Channel([a, b, c]),
            order,
            is_probe: is_probe != 0,
            call: Endpoint {
                rank: RankId(rank),
                thread: ThreadId(thread),
                start: start.cast_signed(),
                end: end.cast_signed(),
            },
            node: NodeId(node),
            bytes,
        }
    }
}

pub(super) fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub(super) fn unpair(word: u64) -> (u32, u32) {
    ((word >> 32) as u32, word as u32)
}

/// The events of a run.
#[derive(Default)]
pub(super) struct Events {
    /// Sends, and entries into a collective operation that others wait for.
    pub causes: Sorter<WORDS>,
    /// Receives, probes, and calls that wait for a collective operation.
    pub waiters: Sorter<WORDS>,
}

/// The analysis that gives [`Events`].
pub(crate) struct MessageReader {
    /// By region.
    is_routine: Vec<bool>,
    /// Those that are present, in ascending order.
    ranks: Vec<RankId>,
    events: Mutex<Events>,
}

impl MessageReader {
    /// `None` if the run has no single messages.
    pub(crate) fn new(run: &Run) -> Option<Self> {
        run.ranks().iter().any(Rank::has::<Message>).then(|| Self {
            is_routine: run.regions().iter().map(is_routine).collect(),
            ranks: run.ranks().iter().map(|rank| rank.id()).collect(),
            events: Mutex::default(),
        })
    }

    pub(super) fn into_events(self) -> Events {
        unlocked(self.events)
    }
}

impl Analysis for MessageReader {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        Ok((self, rank))
    }
}

impl RankVisitor for (&MessageReader, &Rank) {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        let &(shared, rank) = self;
        Reader {
            shared,
            rank: rank.id(),
            clip: rank.clip.as_ref(),
            thread,
            messages: rank.side::<Message>(thread).peekable(),
            batch: Vec::new(),
            outcome: Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
enum Side {
    Cause,
    Waiter,
}

/// Gives each message of one thread to the call that began at the message's time.
struct Reader<'a, M: Iterator> {
    shared: &'a MessageReader,
    rank: RankId,
    clip: Option<&'a Clip>,
    thread: ThreadId,
    messages: Peekable<M>,
    batch: Vec<(Side, [u64; WORDS])>,
    outcome: Result<()>,
}

impl<M: Iterator<Item = Result<Message>>> Visitor for Reader<'_, M> {
    fn opened(&mut self, call: &Open, _: &[Open]) {
        if self.shared.is_routine[call.region.index()] && self.outcome.is_ok() {
            self.outcome = self.read_messages_until(Some(call));
        }
    }
}

impl<M: Iterator<Item = Result<Message>>> ThreadVisitor for Reader<'_, M> {
    fn finish(mut self) -> Result<()> {
        if self.clip.is_some() {
            self.read_messages_until(None)?;
        }
        self.hand_over().and(self.outcome)
    }
}

impl<M: Iterator<Item = Result<Message>>> Reader<'_, M> {
    /// Takes the messages up to those of `call`, or all that are left.
    fn read_messages_until(&mut self, call: Option<&Open>) -> Result<()> {
        let (clip, until) = (self.clip, call.map_or(i64::MAX, |call| call.start));
        let shown = |time| clip.map_or(time, |clip| clip.axis.at(time));
        let is_due = |next: &Result<Message>| !next.as_ref().is_ok_and(|m| shown(m.time) > until);
        while let Some(message) = self.messages.next_if(is_due).transpose()? {
            let (thread, time) = (self.thread, shown(message.time));
            let inside = call.map(|call| (call.node, call.start, call.end));
            match clip.filter(|clip| !clip.has(thread, message.time)) {
                // An earlier message belongs to a call that is not in the trace.
                None => inside
                    .filter(|_| time == until)
                    .into_iter()
                    .for_each(|call| self.add(&message, call, call)),
                Some(clip) => {
                    let begun_before = &clip.threads[thread.index()].begun_before;
                    let is_cut = call
                        .is_some_and(|call| begun_before.contains(&(message.time, call.region)));
                    let outside = (OUTSIDE, time, time);
                    self.add(
                        &message,
                        outside,
                        inside.filter(|_| is_cut).unwrap_or(outside),
                    );
                }
            }
            if self.batch.len() >= BATCH {
                self.hand_over()?;
            }
        }
        Ok(())
    }

    /// `cause` and `waiter` are the node, start and end of its call in each role. They differ for
    /// a call that the window cuts: others waited for its true start, and it waits only inside.
    fn add(&mut self, message: &Message, cause: (NodeId, i64, i64), waiter: (NodeId, i64, i64)) {
        let mut push = |side, channel| {
            let (node, start, end) = match side {
                Side::Cause => cause,
                Side::Waiter => waiter,
            };
            let event = Event {
                channel,
                order: message.order,
                is_probe: message.kind == MessageKind::Probe,
                call: Endpoint {
                    rank: self.rank,
                    thread: self.thread,
                    start,
                    end,
                },
                node,
                bytes: message.bytes,
            };
            self.batch.push((side, event.pack()));
        };
        let peer = u32::try_from(message.peer).ok().map(RankId);
        let peer = peer.filter(|peer| self.shared.ranks.binary_search(peer).is_ok());
        match (message.kind, peer) {
            (MessageKind::Collective, _) => {
                let roles = [
                    (Message::AWAITED, Side::Cause),
                    (Message::WAITS, Side::Waiter),
                ];
                for (role, side) in roles {
                    if message.tag & role != 0 {
                        push(side, Channel::collective(message));
                    }
                }
            }
            (_, None) => {}
            (MessageKind::Send, Some(to)) => {
                push(Side::Cause, Channel::between(self.rank, to, message));
            }
            (MessageKind::Receive | MessageKind::Probe, Some(from)) => {
                push(Side::Waiter, Channel::between(from, self.rank, message));
            }
            _ => {}
        }
    }

    fn hand_over(&mut self) -> Result<()> {
        let mut events = locked(&self.shared.events);
        self.batch
            .drain(..)
            .try_for_each(|(side, event)| match side {
                Side::Cause => events.causes.push(event),
                Side::Waiter => events.waiters.push(event),
            })
    }
}

//! Turns what the hooks see into the messages of the trace.
//!
//! This is plain bookkeeping, which never calls MPI. A method hands `record` the messages of the
//! call in progress. What there is no memory to track counts as a dropped
//! call, so that the trace does not pass for whole.

mod communicators;
mod handle;
mod requests;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use scope::internal::count_dropped;
use scope_trace::side::{Awaited, Need};
use scope_trace::{Message, MessageKind};

use communicators::{Communicator, Communicators, world_rank};
pub use communicators::{Members, digest};
pub use handle::Handle;
use requests::{Operation, Request, Requests};

/// The rank in a status, if a message was taken of which MPI says nothing.
const UNSEEN: i32 = -2;

/// What stands for no message.
const BLANK: Message = Message {
    time: 0,
    kind: MessageKind::Send,
    peer: -1,
    tag: -1,
    communicator: 0,
    bytes: 0,
    order: 0,
};

/// `struct envelope` of `c/ledger.h`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Envelope {
    /// The other side or the root, within the communicator; -1 for none or any.
    pub rank: i32,
    /// The tag, or this rank's role in a collective operation.
    pub tag: i32,
    pub bytes: u64,
}

/// How a call began an operation.
#[derive(Clone, Copy)]
pub enum Mode {
    Blocking,
    Nonblocking(Handle),
    Persistent(Handle),
}

impl Mode {
    /// From an `enum mode` of `c/call.h`.
    pub fn new(mode: i32, request: Handle) -> Self {
        match mode {
            1 => Self::Nonblocking(request),
            2 => Self::Persistent(request),
            _ => Self::Blocking,
        }
    }
}

#[derive(Default)]
pub struct Ledger {
    pub communicators: Communicators,
    requests: Requests,
    /// MPI matches messages in the order in which they were posted, not completed.
    posts: u64,
    probed: Option<Message>,
}

impl Ledger {
    /// How many operations have been posted. A completing call notes this before it begins.
    pub fn ticket(&self) -> u64 {
        self.posts
    }

    fn post(&mut self) -> u64 {
        self.posts += 1;
        self.posts
    }

    /// Remembers a request. Returns whether the operation has started.
    #[inline(always)]
    fn track(
        &mut self,
        mode: Mode,
        operation: Operation,
        message: Message,
        ranks: Option<Rc<[i32]>>,
    ) -> bool {
        let (handle, is_persistent) = match mode {
            Mode::Blocking => return true,
            Mode::Nonblocking(handle) => (handle, false),
            Mode::Persistent(handle) => (handle, true),
        };
        let made = self.post();
        match self.requests.with_room(handle) {
            Some(stack) => stack.push(Request {
                operation,
                message,
                ranks,
                made,
                is_active: !is_persistent,
                is_persistent,
                may_be_cancelled: false,
            }),
            None => count_dropped(),
        }
        !is_persistent
    }

    #[inline(always)]
    pub fn send(
        &mut self,
        mode: Mode,
        comm: Handle,
        envelope: Envelope,
        record: impl FnOnce(&Message),
    ) {
        let order = self.post();
        let Some(communicator) = self.communicators.get(comm) else {
            return;
        };
        let send = message(MessageKind::Send, communicator, envelope, order);
        if self.track(mode, Operation::Send, send, None) {
            record(&send);
        }
    }

    /// A receive that is over when the call returns. `found` is what its status says.
    #[inline(always)]
    pub fn receive(
        &mut self,
        comm: Handle,
        asked: Envelope,
        found: Envelope,
        record: impl FnOnce(&Message),
    ) {
        let order = self.post();
        if let Some(communicator) = self.communicators.get(comm) {
            let posted = message(MessageKind::Posted, communicator, asked, order);
            received(&posted, Some(&communicator.members.peers), found, record);
        }
    }

    /// Finding the same message again, with nothing posted since, is no news.
    pub fn probe(&mut self, comm: Handle, found: Envelope, record: impl FnOnce(&Message)) {
        let Some(communicator) = self.communicators.get(comm).filter(|_| found.rank >= 0) else {
            return;
        };
        let mut probe = message(MessageKind::Probe, communicator, found, self.posts);
        if self.probed != Some(probe) {
            probe.order = self.post();
            self.probed = Some(probe);
            record(&probe);
        }
    }

    /// With `is_known`, `asked` is all that there will be to know of the message.
    #[inline(always)]
    pub fn post_receive(
        &mut self,
        mode: Mode,
        comm: Handle,
        asked: Envelope,
        is_known: bool,
        record: impl FnOnce(&Message),
    ) {
        let order = self.post();
        let Some(communicator) = self.communicators.get(comm) else {
            return;
        };
        let posted = message(MessageKind::Posted, communicator, asked, order);
        let ranks = (asked.rank < 0).then(|| Rc::clone(&communicator.members.peers));
        let operation = match is_known {
            true => Operation::KnownReceive,
            false => Operation::Receive,
        };
        if self.track(mode, operation, posted, ranks) {
            record(&posted);
        }
    }

    /// `sources` gives the ranks that send to this one, and is asked only among neighbours.
    #[inline(always)]
    pub fn collective(
        &mut self,
        mode: Mode,
        comm: Handle,
        part: Envelope,
        sources: impl FnOnce() -> Vec<i32>,
        mut record: impl FnMut(&Message),
    ) {
        let Some(communicator) = self.communicators.get(comm) else {
            return;
        };
        communicator.collectives += 1;
        let order = communicator.collectives;
        let mut whole = message(MessageKind::Collective, communicator, part, order);
        if part.tag & Message::PREFIX != 0 {
            whole.peer = part.rank;
        }
        let neighbours =
            (part.tag & Message::NEIGHBOURS != 0).then(|| neighbours(communicator, sources));
        match mode {
            Mode::Blocking => {
                record(&whole);
                return wait_for_neighbours(&whole, neighbours.as_deref(), record);
            }
            Mode::Nonblocking(_) => record(&beginning(&whole)),
            Mode::Persistent(_) => {
                // Ranks may start persistent collectives in different orders, so each counts alone.
                whole.communicator = digest(&(whole.communicator, order));
                whole.order = 0;
            }
        }
        self.track(mode, Operation::Collective, whole, neighbours);
    }

    /// Counts bytes under the communicator that a window or a file was made on.
    pub fn transfer(&mut self, kind: MessageKind, handle: Handle, envelope: Envelope) -> Message {
        let known = self.communicators.get(handle);
        let (peer, communicator) =
            known.map_or((-1, 0), |it| (it.world_rank(envelope.rank), it.parent));
        Message {
            kind,
            peer,
            tag: 0,
            communicator,
            bytes: envelope.bytes,
            ..BLANK
        }
    }

    /// Notes a request of no interest, so that it is not taken for an older one with its handle.
    pub fn other_request(&mut self, request: Handle) {
        self.track(Mode::Nonblocking(request), Operation::Other, BLANK, None);
    }

    pub fn is_receiving(&mut self, request: Handle) -> bool {
        self.requests
            .newest(request)
            .is_some_and(|it| it.is_receiving())
    }

    pub fn cancel(&mut self, request: Handle) {
        if let Some(request) = self.requests.newest(request) {
            request.may_be_cancelled = true;
        }
    }

    pub fn free_request(&mut self, request: Handle, record: impl FnOnce(&Message)) {
        let freed = self.requests.free(request);
        if let Some(freed) = freed.filter(Request::is_receiving) {
            record(&Message {
                kind: match freed.may_be_cancelled {
                    true => MessageKind::Cancelled,
                    false => MessageKind::Abandoned,
                },
                ..freed.message
            });
        }
    }

    #[inline(always)]
    pub fn start(&mut self, request: Handle, record: impl FnOnce(&Message)) {
        let order = self.post();
        let Some(request) = self.requests.newest(request) else {
            return;
        };
        (request.is_active, request.may_be_cancelled) = (true, false);
        let started = match request.operation {
            Operation::Other => return,
            Operation::Collective => {
                request.message.order += 1;
                beginning(&request.message)
            }
            _ => {
                request.message.order = order;
                request.message
            }
        };
        record(&started);
    }

    /// `status` is asked only for a receive, and is told whether that may have been cancelled.
    #[inline(always)]
    pub fn complete(
        &mut self,
        request: Handle,
        ticket: u64,
        stays: bool,
        status: impl FnOnce(bool) -> Envelope,
        mut record: impl FnMut(&Message),
    ) {
        let outcome = |request: &Request| {
            let (begun, ranks) = (&request.message, request.ranks.as_deref());
            let now = |kind| Message { kind, ..*begun };
            match request.operation {
                Operation::Other => {}
                Operation::Send => record(&now(MessageKind::Sent)),
                Operation::Receive => match status(request.may_be_cancelled) {
                    Envelope { rank: -1, .. } if request.may_be_cancelled => {
                        record(&now(MessageKind::Cancelled))
                    }
                    found => received(begun, ranks, found, record),
                },
                Operation::KnownReceive => record(&now(MessageKind::Receive)),
                Operation::Collective => ending(begun, ranks, record),
            }
        };
        self.requests.complete(request, ticket, stays, outcome);
    }

    /// What a blocking call is about to wait for.
    pub fn awaited(&mut self, need: Need, comm: Handle, asked: Envelope) -> Awaited {
        let Some(communicator) = self.communicators.get(comm) else {
            return awaited(Need::Other, &BLANK, false);
        };
        let order = match need {
            Need::AllRanks | Need::SomeRanks => communicator.collectives + 1,
            _ => 0,
        };
        let posted = message(MessageKind::Posted, communicator, asked, order);
        awaited(need, &posted, asked.rank == -1)
    }

    /// The same for one of its requests, unless that is inactive.
    pub fn awaited_request(&mut self, request: Handle) -> Option<Awaited> {
        let Some(request) = self.requests.newest(request) else {
            return Some(awaited(Need::Other, &BLANK, false));
        };
        let need = match request.operation {
            _ if request.may_be_cancelled => Need::Other,
            Operation::Other => Need::Other,
            Operation::Send => Need::Receiver,
            Operation::Receive | Operation::KnownReceive => Need::Message,
            Operation::Collective => Need::SomeRanks,
        };
        let is_from_any = request.ranks.is_some();
        (request.is_active).then(|| awaited(need, &request.message, is_from_any))
    }
}

#[inline(always)]
fn message(
    kind: MessageKind,
    communicator: &Communicator,
    envelope: Envelope,
    order: u64,
) -> Message {
    Message {
        time: 0,
        kind,
        peer: communicator.world_rank(envelope.rank),
        tag: envelope.tag,
        communicator: communicator.id,
        bytes: envelope.bytes,
        order,
    }
}

fn awaited(need: Need, begun: &Message, is_from_any: bool) -> Awaited {
    Awaited {
        need,
        peer: match begun.peer {
            _ if is_from_any => Awaited::ANY,
            -1 => Awaited::UNKNOWN,
            peer => peer,
        },
        tag: begun.tag,
        communicator: begun.communicator,
        order: begun.order,
        ..Awaited::END
    }
}

/// Records the end of the receive that was `posted`, given what its status says.
#[inline(always)]
fn received(
    posted: &Message,
    peers: Option<&[i32]>,
    found: Envelope,
    record: impl FnOnce(&Message),
) {
    let mut message = Message {
        kind: MessageKind::Receive,
        ..*posted
    };
    if found.rank >= 0 {
        message.peer = peers.map_or(posted.peer, |peers| world_rank(peers, found.rank));
        (message.tag, message.bytes) = (found.tag, found.bytes);
    } else if found.rank != UNSEEN {
        return;
    } else if posted.peer < 0 || posted.tag < 0 {
        message.kind = MessageKind::Abandoned;
    }
    record(&message);
}

#[cold]
fn neighbours(communicator: &mut Communicator, sources: impl FnOnce() -> Vec<i32>) -> Rc<[i32]> {
    let peers = &communicator.members.peers;
    Rc::clone(communicator.sources.get_or_insert_with(|| {
        let ranks = sources().into_iter().map(|rank| world_rank(peers, rank));
        let mut ranks = Vec::from_iter(ranks.filter(|&rank| rank >= 0));
        ranks.sort_unstable();
        ranks.dedup();
        ranks.into()
    }))
}

/// Others wait for a nonblocking collective to be posted...
fn beginning(whole: &Message) -> Message {
    Message {
        tag: whole.tag & !Message::WAITS,
        ..*whole
    }
}

/// ...and it waits for them where it is completed.
fn ending(whole: &Message, neighbours: Option<&[i32]>, mut record: impl FnMut(&Message)) {
    if whole.tag & Message::WAITS != 0 {
        record(&Message {
            tag: whole.tag & !Message::AWAITED,
            bytes: 0,
            ..*whole
        });
    }
    wait_for_neighbours(whole, neighbours, record);
}

#[inline(always)]
fn wait_for_neighbours(
    whole: &Message,
    neighbours: Option<&[i32]>,
    mut record: impl FnMut(&Message),
) {
    for &peer in neighbours.unwrap_or_default() {
        record(&Message {
            peer,
            tag: Message::WAITS | Message::NEIGHBOURS,
            bytes: 0,
            ..*whole
        });
    }
}

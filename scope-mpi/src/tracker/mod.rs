//! Turns what the hooks see into the messages of the trace.
//!
//! This is plain bookkeeping, which never calls MPI. A method hands `record` the messages of the
//! call in progress. What there is no memory to track counts as a dropped call, so that the trace
//! does not pass for whole.

mod awaited;
mod collective;
mod communicators;
mod envelope;
mod handle;
mod requests;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use scope::internal::count_dropped;
use scope_trace::{Message, MessageKind};

use collective::{beginning, ending, neighbours, wait_for_neighbours};
use communicators::Communicators;
pub use communicators::{Members, digest};
pub use envelope::Envelope;
use envelope::{BLANK, message, received};
pub use handle::Handle;
use requests::{Operation, Request, Requests};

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
pub struct Tracker {
    pub communicators: Communicators,
    requests: Requests,
    /// MPI matches messages in the order in which they were posted, not completed.
    posts: u64,
    probed: Option<Message>,
}

impl Tracker {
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
        mut record: impl FnMut(&Message),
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
        mut record: impl FnMut(&Message),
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
    pub fn start(&mut self, request: Handle, mut record: impl FnMut(&Message)) {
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
}

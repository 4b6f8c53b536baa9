//! Turns what the hooks see into the messages of the trace.
//!
//! This is plain bookkeeping, which never calls MPI. Each method returns the message to record
//! for the call in progress, if there is one. What there is no memory to track counts as a dropped
//! call, so that the trace does not pass for whole.

mod communicators;
mod handle;
mod requests;
#[cfg(test)]
mod tests;

use scope::internal::count_dropped;
use scope_trace::{Message as Record, MessageKind};

use communicators::{Communicator, Communicators};
pub use communicators::{Members, digest};
pub use handle::Handle;
use requests::{Operation, Request, Requests};

/// `struct envelope` of `c/ledger.h`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Envelope {
    /// The other side or the root, within the communicator; -1 for none.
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

    #[inline(always)]
    fn track(
        &mut self,
        mode: Mode,
        operation: impl FnOnce(&mut Communicators) -> Option<Operation>,
    ) {
        let (handle, persistent) = match mode {
            Mode::Blocking => return,
            Mode::Nonblocking(handle) => (handle, false),
            Mode::Persistent(handle) => (handle, true),
        };
        let made = self.post();
        let Some(stack) = self.requests.with_room(handle) else {
            return count_dropped();
        };
        stack.push(Request {
            operation: operation(&mut self.communicators).unwrap_or(Operation::Other),
            made,
            started: (!persistent).then_some(made),
            persistent,
        });
    }

    /// One side of a message, or a probe for one, that is over when the call returns.
    #[inline(always)]
    pub fn message(
        &mut self,
        kind: MessageKind,
        comm: Handle,
        envelope: Envelope,
    ) -> Option<Record> {
        let order = self.post();
        Some(record(kind, self.communicators.get(comm)?, envelope, order))
    }

    #[inline(always)]
    pub fn send(&mut self, mode: Mode, comm: Handle, envelope: Envelope) -> Option<Record> {
        let send = self.message(MessageKind::Send, comm, envelope)?;
        if let Mode::Persistent(_) = mode {
            self.track(mode, |_| Some(Operation::Send(send)));
            return None;
        }
        self.track(mode, |_| None);
        Some(send)
    }

    #[inline(always)]
    pub fn post_receive(&mut self, mode: Mode, comm: Handle, known: Envelope) -> Option<Record> {
        if known.rank >= 0 {
            let receive = self.message(MessageKind::Receive, comm, known);
            self.track(mode, |_| receive.map(Operation::KnownReceive));
        } else {
            self.track(mode, |all| all.get(comm).cloned().map(Operation::Receive));
        }
        None
    }

    #[inline(always)]
    pub fn collective(&mut self, mode: Mode, comm: Handle, envelope: Envelope) -> Option<Record> {
        let communicator = self.communicators.get(comm)?;
        communicator.collectives += 1;
        let (kind, order) = (MessageKind::Collective, communicator.collectives);
        let mut whole = record(kind, communicator, envelope, order);
        if let Mode::Persistent(_) = mode {
            // Ranks may start persistent collectives in different orders, so each counts alone.
            whole.communicator = digest(&(whole.communicator, order));
            whole.order = 0;
        }
        self.track(mode, |_| Some(Operation::Collective(whole)));
        match mode {
            Mode::Blocking => Some(whole),
            Mode::Nonblocking(_) => Some(beginning(whole)),
            Mode::Persistent(_) => None,
        }
    }

    /// Notes a request of no interest, so that it is not taken for an older one with its handle.
    pub fn other_request(&mut self, request: Handle) {
        self.track(Mode::Nonblocking(request), |_| None);
    }

    pub fn free_request(&mut self, request: Handle) {
        self.requests.free(request);
    }

    pub fn start(&mut self, request: Handle) -> Option<Record> {
        let order = self.post();
        let request = self.requests.newest(request)?;
        request.started = Some(order);
        match &mut request.operation {
            Operation::Send(send) => Some(Record { order, ..*send }),
            Operation::Collective(whole) => {
                whole.order += 1;
                Some(beginning(*whole))
            }
            _ => None,
        }
    }

    /// `status` is asked only for a receive.
    #[inline(always)]
    pub fn complete(
        &mut self,
        request: Handle,
        ticket: u64,
        status: impl FnOnce() -> Envelope,
    ) -> Option<Record> {
        self.requests
            .complete(request, ticket, |operation, order| match operation {
                Operation::Other | Operation::Send(_) => None,
                Operation::KnownReceive(receive) => Some(*receive),
                Operation::Collective(whole) => ending(*whole),
                Operation::Receive(communicator) => {
                    let envelope = Some(status()).filter(|envelope| envelope.rank >= 0)?;
                    Some(record(MessageKind::Receive, communicator, envelope, order))
                }
            })
    }
}

#[inline(always)]
fn record(
    kind: MessageKind,
    communicator: &Communicator,
    envelope: Envelope,
    order: u64,
) -> Record {
    Record {
        time: 0,
        kind,
        peer: communicator.world_rank(envelope.rank),
        tag: envelope.tag,
        communicator: communicator.id,
        bytes: envelope.bytes,
        order,
    }
}

/// Others wait for a nonblocking collective to be posted...
fn beginning(whole: Record) -> Record {
    Record {
        tag: whole.tag & Record::AWAITED,
        ..whole
    }
}

/// ...and it waits for them where it is completed.
fn ending(whole: Record) -> Option<Record> {
    (whole.tag & Record::WAITS != 0).then_some(Record {
        tag: Record::WAITS,
        bytes: 0,
        ..whole
    })
}

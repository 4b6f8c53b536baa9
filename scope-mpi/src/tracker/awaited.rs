//! Says what a call is about to wait for, so that the trace of a job that hangs can tell.

use scope_trace::side::{Awaited, Need};
use scope_trace::{Message, MessageKind};

use super::Tracker;
use super::envelope::{BLANK, Envelope, message};
use super::handle::Handle;
use super::requests::Operation;

impl Tracker {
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

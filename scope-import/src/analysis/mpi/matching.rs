//! Pairs each receive with its send, and finds which of the two held up the other.

use super::absence::Absence;
use super::events::{Channel, Event, Role, WORDS};
use super::holds::Holds;
use super::model::WaitKind;
use super::sorter::{Sorted, Sorter};
use crate::error::Result;

/// The sending side of a message.
#[derive(Clone, Copy)]
pub(super) struct Sending {
    pub send: Event,
    /// In the call that completed it, if it was nonblocking.
    pub sent: Option<Event>,
}

/// What there is of one message. With a probe for `receive`, the message comes again.
pub(super) struct Match {
    pub sending: Option<Sending>,
    pub receive: Option<Event>,
}

pub(super) fn join(
    sends: Sorter<WORDS>,
    receives: Sorter<WORDS>,
    mut visit: impl FnMut(&Match) -> Result<()>,
) -> Result<()> {
    let (mut sends, mut receives) = (sends.sorted()?, receives.sorted()?);
    let mut next = next_sending(&mut sends)?;
    loop {
        let is_due = |it: &_| next.is_none_or(|next| Channel::of(it) <= next.send.channel);
        let receive = receives.take_if(is_due)?.map(Event::unpack);
        let sending = next.filter(|next| receive.is_none_or(|it| it.channel == next.send.channel));
        if sending.is_none() && receive.is_none() {
            return Ok(());
        }
        visit(&Match { sending, receive })?;
        if sending.is_some() && receive.is_none_or(|it| it.role != Role::Probe) {
            next = next_sending(&mut sends)?;
        }
    }
}

fn next_sending(sends: &mut Sorted<WORDS>) -> Result<Option<Sending>> {
    while let Some(send) = sends.take()?.map(Event::unpack) {
        // The end of a send that began before the recording is of no use.
        if send.role != Role::Sent {
            let ends_it = |next: &_| {
                let next = Event::unpack(*next);
                (next.channel, next.order, next.role) == (send.channel, send.order, Role::Sent)
            };
            let sent = sends.take_if(ends_it)?.map(Event::unpack);
            return Ok(Some(Sending { send, sent }));
        }
    }
    Ok(None)
}

impl Match {
    /// Its send and its receive, if it has both and is no probe.
    pub(super) fn pair(&self) -> Option<(Event, Event)> {
        let receive = self.receive.filter(|it| it.role != Role::Probe)?;
        Some((self.sending?.send, receive))
    }

    pub(super) fn events(&self) -> impl Iterator<Item = Event> {
        let sending = self.sending.iter().flat_map(|it| [Some(it.send), it.sent]);
        sending.flatten().chain(self.receive)
    }

    /// Notes that nothing can be said about the time of its calls.
    pub(super) fn doubt(&self, holds: &mut Holds) -> Result<()> {
        let mut calls = self.events().map(|event| event.call);
        calls.try_for_each(|call| holds.unknown_partner(&call))
    }

    pub(super) fn find_holds(&self, holds: &mut Holds) -> Result<()> {
        let (Some(Sending { send, sent }), Some(receive)) = (self.sending, self.receive) else {
            return self.doubt(holds);
        };
        let sender = send.call.party;
        holds.certain(&receive.call, WaitKind::LateSender, sender, send.began)?;
        let Role::Receive {
            posted,
            absent_since,
            longest,
        } = receive.role
        else {
            return Ok(());
        };

        let call = sent.unwrap_or(send).call;
        if receive.began <= call.start {
            return Ok(());
        }
        // Without a thread of its own, a library moves a message only while the receiver is in MPI.
        // A send that lasts through a long absence, and ends soon after it, has waited for that.
        // Any call ends an absence, such as a send just before the `MPI_Wait`.
        let last = Absence {
            from: absent_since,
            until: receive.began,
        };
        let absences = [last, longest].map(|it| it.after(call.start));
        let ends_soon_after =
            |it: &&Absence| (1..it.ns()).contains(&call.end.saturating_sub(it.until));
        let back = absences.iter().find(ends_soon_after).map(|it| it.until);
        let ready = match posted {
            _ if back.is_some() => back,
            Some(posted) if posted > call.start && (posted < call.end || call.is_cut_short) => {
                Some(posted)
            }
            // The receiver had asked for the message, and was there to take it.
            Some(posted) if posted <= call.start && !absences.iter().any(|it| it.is_long()) => {
                return Ok(());
            }
            _ => None,
        };
        match ready {
            Some(ready) => holds.likely(&call, WaitKind::LateReceiver, receive.call.party, ready),
            None => holds.absent_partner(&call, send.bytes()),
        }
    }
}

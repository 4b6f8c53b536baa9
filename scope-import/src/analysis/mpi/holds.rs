//! What each partner of a call says about that call's time.
//!
//! A call such as `MPI_Waitall` waits for all its partners at once, so their waits overlap. Sorting
//! brings them together, and each instant is then charged once:
//!
//! ```text
//! call           |-----------------------------|
//! send of A      ........|
//! send of B      .............|
//! receive of C   ....................|
//! charged        | late sender| late |transfer |
//!                      B      receiver C
//! ```

use super::events::{MpiCall, Spot};
use super::model::WaitKind;
use super::parties::Party;
use super::sorter::{Sorter, pair, time, unpair, word};
use crate::error::Result;

/// The longest that handing a message to the library is believed to take, and what a byte adds.
const HANDING_OVER_NS: i64 = 100_000;
const NS_PER_BYTE: i64 = 10;

/// What a record says.
const CERTAIN: u32 = 0;
const LIKELY: u32 = 1;
const ABSENT: u32 = 2;
const UNKNOWN: u32 = 3;

#[derive(Default)]
pub(super) struct Holds(Sorter<6>);

/// A part of a call in which it waited for one partner.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    pub kind: WaitKind,
    pub cause: Party,
    pub from: i64,
    pub until: i64,
}

/// The verdict on one call, or on a run of polls.
pub(super) struct HeldCall {
    pub party: Party,
    pub spot: Spot,
    pub start: i64,
    pub end: i64,
    /// One after the other, from its start.
    pub holds: [Option<Hold>; 2],
    /// Whether the time after those cannot be called transfer.
    pub is_in_doubt: bool,
}

impl Holds {
    /// `call` could not have ended before `cause` began its own at `until`.
    pub(super) fn certain(
        &mut self,
        call: &MpiCall,
        kind: WaitKind,
        cause: Party,
        until: i64,
    ) -> Result<()> {
        self.wait(call, CERTAIN, kind, cause, until)
    }

    /// `call` could have ended before `cause` came at `until`, but did not.
    pub(super) fn likely(
        &mut self,
        call: &MpiCall,
        kind: WaitKind,
        cause: Party,
        until: i64,
    ) -> Result<()> {
        self.wait(call, LIKELY, kind, cause, until)
    }

    /// `call` gave away `bytes` while their receiver was elsewhere. If that took long, it waited
    /// for something that was not recorded.
    pub(super) fn absent_partner(&mut self, call: &MpiCall, bytes: u64) -> Result<()> {
        let copying = i64::try_from(bytes).map_or(i64::MAX, |it| it.saturating_mul(NS_PER_BYTE));
        match call.end.saturating_sub(call.start) > HANDING_OVER_NS {
            true => self.push(call, pair(ABSENT, 0), copying, Party(0)),
            false => Ok(()),
        }
    }

    /// A partner of `call` is not in the traces.
    pub(super) fn unknown_partner(&mut self, call: &MpiCall) -> Result<()> {
        self.push(call, pair(UNKNOWN, 0), 0, Party(0))
    }

    fn wait(
        &mut self,
        call: &MpiCall,
        says: u32,
        kind: WaitKind,
        cause: Party,
        until: i64,
    ) -> Result<()> {
        match until > call.start {
            true => self.push(call, pair(says, kind as u32), until, cause),
            false => Ok(()),
        }
    }

    fn push(&mut self, call: &MpiCall, what: u64, value: i64, cause: Party) -> Result<()> {
        if !call.can_wait || call.end <= call.start {
            return Ok(());
        }
        let [start, end, value] = [call.start, call.end, value].map(word);
        let (party, rest) = (call.party.0.into(), pair(cause.0, call.spot.0));
        self.0.push([party, start, value, what, end, rest])
    }

    /// Hands `visit` each call that was held up or is in doubt, by thread and then by time.
    pub(super) fn by_call(self, mut visit: impl FnMut(&HeldCall) -> Result<()>) -> Result<()> {
        let mut sorted = self.0.sorted()?;
        while let Some(&[party, start, _, _, end, rest]) = sorted.peek() {
            let (mut latest, mut is_unknown) = ([None; 2], false);
            let mut plausible_ns = None;
            // They come in order of their times, so the last of each sort stays.
            while let Some([_, _, value, what, _, rest]) =
                sorted.take_if(|next| next[..2] == [party, start])?
            {
                let ((says, kind), value) = (unpair(what), time(value));
                match says {
                    UNKNOWN => is_unknown = true,
                    ABSENT => {
                        let ns = plausible_ns.get_or_insert(HANDING_OVER_NS);
                        *ns = value.saturating_add(*ns);
                    }
                    _ => {
                        let (kind, cause) = (WaitKind::ALL[kind as usize], Party(unpair(rest).0));
                        latest[says as usize] = Some((kind, cause, value));
                    }
                }
            }
            if is_unknown {
                // The unknown partner is as likely to have kept it.
                latest[LIKELY as usize] = None;
            }
            let (mut now, end) = (time(start), time(end));
            let holds = latest.map(|latest| {
                let (kind, cause, until) = latest?;
                let (from, until) = (now, until.min(end));
                now = now.max(until);
                (until > from).then_some(Hold {
                    kind,
                    cause,
                    from,
                    until,
                })
            });
            let rest_ns = end.saturating_sub(now);
            let is_in_doubt = is_unknown || plausible_ns.is_some_and(|ns| rest_ns > ns);
            visit(&HeldCall {
                party: Party(party as u32),
                spot: Spot(unpair(rest).1),
                start: time(start),
                end,
                holds,
                is_in_doubt,
            })?;
        }
        Ok(())
    }
}

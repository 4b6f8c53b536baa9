//! Where MPI was called from.

use super::message::{Message, MessageKind};
use super::record::{Kind, Record, Side, Total};
use crate::wire::wire_struct;

/// The code that made an MPI call. It is the first record in that call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    /// The start of the call.
    pub time: i64,
    /// The routine.
    pub region: u32,
    /// An address within the calling instruction.
    pub address: u64,
}

impl Side for Caller {
    const KIND: Kind = Kind::new(60).regional();
    type Total = CallSite;

    #[inline(always)]
    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        to(Record {
            kind: Self::KIND,
            time: self.time,
            head: self.region,
            words: &[self.address],
        })
    }

    #[inline]
    fn decode(record: Record<'_>) -> Option<Self> {
        Some(Self {
            time: record.time,
            region: record.head,
            address: *record.words.first()?,
        })
    }

    /// Only names the site. Whoever also follows the calls adds their figures.
    fn total(&self) -> Option<CallSite> {
        Some(self.site())
    }
}

impl Caller {
    /// Its site, with no calls yet.
    pub fn site(&self) -> CallSite {
        CallSite {
            region: self.region,
            address: self.address,
            ..CallSite::default()
        }
    }
}

/// The completed calls of one MPI routine from one address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallSite {
    /// The routine.
    pub region: u32,
    /// As in [`Caller`].
    pub address: u64,
    /// How many there were.
    pub calls: u64,
    /// The sum of their durations.
    pub total_ns: i64,
    /// The bytes that they sent, gave to a collective operation, put or wrote.
    pub sent: u64,
    /// The bytes that they received, got or read.
    pub received: u64,
}
wire_struct!(CallSite: region, address, calls, total_ns, sent, received);

impl CallSite {
    /// Adds the bytes that one of its calls moved.
    #[inline]
    pub fn count(&mut self, message: &Message) {
        use MessageKind as Is;
        let sum = match message.kind {
            Is::Send | Is::Collective | Is::Put | Is::FileWrite => &mut self.sent,
            Is::Receive | Is::Get | Is::FileRead => &mut self.received,
            Is::Probe | Is::Posted | Is::Sent | Is::Abandoned | Is::Cancelled => return,
        };
        *sum = sum.saturating_add(message.bytes);
    }
}

impl Total for CallSite {
    fn key(&self) -> impl Ord {
        (self.region, self.address)
    }

    fn add(&mut self, other: &Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.sent = self.sent.saturating_add(other.sent);
        self.received = self.received.saturating_add(other.received);
    }

    fn region(&mut self) -> Option<&mut u32> {
        Some(&mut self.region)
    }
}

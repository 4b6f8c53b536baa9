//! The list of the kinds of side data, and the totals of them all.

use std::io;

use super::awaited::Awaited;
use super::beyond::Beyond;
use super::caller::Caller;
use super::communicator::Communicator;
use super::counts::{CountedCall, EdgeReading};
use super::future::FutureEnd;
use super::link::Link;
use super::message::Message;
use super::open::OpenCall;
use super::overflow::OverflowAt;
use super::polls::Polls;
use super::record::{Kind, Record, Side, Total};
use super::sample::Sample;
use super::thread_time::ThreadTime;
use crate::wire::Wire;

macro_rules! kinds {
    ($($(#[$doc:meta])+ $side:ty => $field:ident in $tag:literal,)+) => {
        /// What the records of each kind add up to, in order of key.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Totals {
            $($(#[$doc])+ pub $field: Vec<<$side as Side>::Total>,)+
        }

        impl Kind {
            /// Whether this build can decode it.
            pub fn is_known(self) -> bool {
                [$(<$side>::KIND),+].contains(&self)
            }
        }

        impl Totals {
            /// Adds a record, if its kind is known.
            // Two kinds of one number must not compile.
            #[deny(unreachable_patterns)]
            pub fn count(&mut self, record: Record<'_>) {
                match record.kind {
                    $(<$side>::KIND => {
                        let total = <$side>::decode(record).and_then(|it| it.total());
                        total.iter().for_each(|total| add(&mut self.$field, total));
                    })+
                    _ => {}
                }
            }

            /// Whether [`count`](Self::count) can take a record of `kind` without running out of memory.
            #[inline]
            pub(crate) fn make_room(&mut self, kind: Kind) -> bool {
                match kind {
                    $(<$side>::KIND => self.$field.try_reserve(1).is_ok(),)+
                    _ => true,
                }
            }

            /// Adds those of another thread or process.
            pub fn add(&mut self, other: &Self) {
                $(other.$field.iter().for_each(|total| add(&mut self.$field, total));)+
            }

            /// Lends out every region that is named, to be checked or renumbered.
            pub fn for_each_region(&mut self, mut visit: impl FnMut(&mut u32)) {
                $(self.$field.iter_mut().filter_map(Total::region).for_each(&mut visit);)+
                $(self.$field.sort_by(|a, b| a.key().cmp(&b.key()));)+
            }

            /// Hands over the tag of each kind's `.spx` section, and what fills it.
            pub(crate) fn put_sections(
                &self,
                mut section: impl FnMut(&[u8; 4], &dyn Fn(&mut Vec<u8>)) -> io::Result<()>,
            ) -> io::Result<()> {
                $(section($tag, &|out| self.$field.put(out))?;)+
                Ok(())
            }

            /// Reads a section, if it is one of those. Returns whether it was, or nothing if it is broken.
            pub(crate) fn take_section(&mut self, tag: &[u8; 4], mut bytes: &[u8]) -> Option<bool> {
                match tag {
                    $($tag => self.$field = Wire::take(&mut bytes)?,)+
                    _ => return Some(false),
                }
                Some(true)
            }
        }
    };
}

kinds! {
    /// What was sent, by receiver.
    Message => traffic in b"TRAF",
    /// The MPI calls, by routine and caller.
    Caller => sites in b"SITE",
    /// How many polls were folded, if any were.
    Polls => polls in b"POLL",
    /// How many communicators were made, if any were.
    Communicator => communicators in b"COMM",
    /// How many operations the open MPI calls were waiting for, if any.
    Awaited => awaited in b"AWAI",
    /// Nothing: such messages are outside the run.
    Beyond => beyond in b"BYND",
    /// The futures that ended, by region.
    FutureEnd => invocations in b"INVO",
    /// How often a thread took up work for a parent, if any did.
    Link => adoptions in b"ADOP",
    /// How many samples were taken, if any were.
    Sample => samples in b"NSMP",
    /// Always empty: counts add up by call path.
    EdgeReading => readings in b"READ",
    /// Likewise.
    CountedCall => counted_calls in b"CNTD",
    /// Where the time of each thread went.
    ThreadTime => thread_times in b"TIME",
    /// The calls that had not ended, by region.
    OpenCall => open in b"OPEN",
    /// The regions that were open too often at once.
    OverflowAt => overflows in b"DEEP",
}

pub(crate) fn add<T: Total>(totals: &mut Vec<T>, more: &T) {
    match totals.binary_search_by(|total| total.key().cmp(&more.key())) {
        Ok(index) => totals[index].add(more),
        Err(index) => totals.insert(index, more.clone()),
    }
}

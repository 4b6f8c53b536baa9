//! What a rank's counters counted in each call.

use scope_trace::ids::ThreadId;
use scope_trace::side::CountedCall;

use super::companion::Companion;
use super::rank::Rank;
use crate::error::Result;

impl Rank {
    /// The names of its counters, in the order of their values.
    pub(crate) fn counters(&self) -> &[String] {
        self.counting_companion().map_or(&[], |it| &it.counters)
    }

    /// Those of a thread that begin in the window, in the order that they ended. A summary has none.
    pub(crate) fn counted_calls(
        &self,
        thread: ThreadId,
    ) -> impl Iterator<Item = Result<CountedCall>> {
        let shown = move |call: CountedCall| match &self.clip {
            None => Some(call),
            Some(clip) => clip.has(thread, call.start).then(|| CountedCall {
                start: clip.axis.at(call.start),
                ..call
            }),
        };
        let companion = self.counting_companion().into_iter();
        companion
            .flat_map(move |companion| self.side_of(companion, thread))
            .filter_map(move |call| call.map(shown).transpose())
    }

    /// Of the two sides of a merge, only one has its counts read: their own counts would overlap.
    fn counting_companion(&self) -> Option<&Companion> {
        self.companions().find(|it| !it.counters.is_empty())
    }
}

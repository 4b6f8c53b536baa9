//! The MPI communicators that a rank has described.

use rustc_hash::FxHashMap;
use scope_trace::side::Communicator;

use crate::error::Result;
use crate::input::Rank;

impl Rank {
    /// Those whose ids are wanted, each with its latest name and the members of all its records.
    pub(crate) fn communicators(
        &self,
        is_wanted: impl Fn(u64) -> bool,
    ) -> Result<FxHashMap<u64, Communicator>> {
        let mut whole = FxHashMap::<u64, Communicator>::default();
        for part in self
            .thread_ids()
            .flat_map(|it| self.side::<Communicator>(it))
        {
            let part = part?;
            if is_wanted(part.id) {
                let mut members = whole.remove(&part.id).map_or(Vec::new(), |it| it.members);
                members.truncate(part.first as usize);
                members.extend(part.members);
                whole.insert(
                    part.id,
                    Communicator {
                        first: 0,
                        members,
                        ..part
                    },
                );
            }
        }
        Ok(whole)
    }
}

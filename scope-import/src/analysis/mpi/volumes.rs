//! How much data was moved, by call path, by communicator and by size.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use scope_trace::Message;
use scope_trace::ids::RankId;

use super::model::{SizeClass, Volume, Volumes};
use super::moved::{Amount, Moved};
use super::parties::Party;
use super::shown::Shown;
use crate::error::Result;
use crate::run::{Run, rank_list};

pub(super) fn volumes<'a>(
    shown: &Shown,
    threads: impl Iterator<Item = (Party, &'a Moved)>,
) -> Result<Volumes> {
    let mut rows = BTreeMap::<_, Amount>::new();
    let mut sizes = BTreeMap::<_, Amount>::new();
    let mut users = BTreeMap::<u64, Vec<u32>>::new();
    for (party, moved) in threads {
        for &id in &moved.communicators {
            let rank = shown.parties.rank(party);
            users.entry(id).or_default().push(rank.0);
        }
        for (&(node, kind, communicator), &amount) in &moved.rows {
            if let Some(node) = shown.node(party, node) {
                let row = rows.entry((node, kind, communicator));
                row.or_default().add(amount);
            }
        }
        for (&class, &amount) in moved.sizes.iter().filter(|_| shown.has(party)) {
            sizes.entry(class).or_default().add(amount);
        }
    }

    let names = communicator_names(shown.job, users)?;
    let row = |((node, kind, id), Amount { count, bytes }): ((_, _, Option<u64>), _)| Volume {
        kind,
        path: shown.path(node),
        node,
        communicator: id.and_then(|id| names.get(&id).cloned()),
        count,
        bytes,
    };
    let mut rows = Vec::from_iter(rows.into_iter().map(row));
    rows.sort_by_key(|row| Reverse((row.bytes, row.count)));
    let class = |((from_bytes, kind), Amount { count, bytes }): ((u64, _), _)| SizeClass {
        kind,
        from_bytes,
        below_bytes: from_bytes.saturating_mul(4).max(1),
        count,
        bytes,
    };
    Ok(Volumes {
        rows,
        sizes: sizes.into_iter().map(class).collect(),
    })
}

/// Such as `MPI_COMM_WORLD` or `#2 (ranks 0-3)`. `users` are the ranks that used each communicator,
/// which stand in for its members where those were not recorded.
fn communicator_names(job: &Run, users: BTreeMap<u64, Vec<u32>>) -> Result<FxHashMap<u64, String>> {
    let mut described = FxHashMap::default();
    let firsts = BTreeSet::from_iter(users.values().map(|ranks| RankId(ranks[0])));
    for rank in firsts.into_iter().filter_map(|id| job.find_rank(id)) {
        let is_first_user = |id| users.get(&id).is_some_and(|ranks| ranks[0] == rank.id);
        described.extend(rank.communicators(is_first_user)?);
    }
    let mut all = Vec::from_iter(users.into_iter().map(|(id, mut ranks)| {
        let known = described.remove(&id).map(|it| (it.name, it.members));
        let (name, members) = known.unwrap_or_default();
        ranks.extend(members.into_iter().filter_map(|it| u32::try_from(it).ok()));
        ranks.sort_unstable();
        ranks.dedup();
        (id, name, ranks)
    }));
    all.sort_by_key(|(_, _, ranks)| (Reverse(ranks.len()), ranks[0]));
    let mut unnamed = 0;
    let name = |(id, name, ranks): (u64, String, Vec<u32>)| {
        let ranks = rank_list(ranks);
        let name = match &*name {
            "" | "MPI_COMM_WORLD" if id == Message::WORLD => "MPI_COMM_WORLD".to_owned(),
            "" => {
                unnamed += 1;
                format!("#{unnamed} ({ranks})")
            }
            _ => format!("{name} ({ranks})"),
        };
        (id, name)
    };
    Ok(all.into_iter().map(name).collect())
}

//! The name and the members of an MPI communicator.
//!
//! The members are stored as runs of evenly spaced ranks, so the rows and columns of a grid take
//! one word however large the job is.

use super::record::{Kind, Record, Side};

/// Written when a rank first meets a communicator, and again when it names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Communicator {
    /// The start of the call that it was recorded in.
    pub time: i64,
    /// As in [`Message`](super::Message).
    pub id: u64,
    /// What the program or MPI calls it, or empty.
    pub name: String,
    /// The rank within it of the first of `members`. A long list takes several records.
    pub first: u32,
    /// As world ranks, or -1 for a stranger. In an intercommunicator, they are the remote ones.
    pub members: Vec<i32>,
}

const NAME_BYTES: usize = 128;
const MOST_RUNS: usize = Record::MAX_WORDS - 2 - NAME_BYTES / 8;
/// Bounds what a damaged record can make a reader allocate.
const MOST_MEMBERS: usize = 1 << 20;

impl Communicator {
    /// The records that describe one.
    pub fn describe(id: u64, name: &str, members: &[i32]) -> impl Iterator<Item = Self> {
        let mut first = 0;
        std::iter::from_fn(move || {
            let rest = &members[first..members.len().min(first + MOST_MEMBERS)];
            let length: usize = runs(rest).take(MOST_RUNS).map(<[i32]>::len).sum();
            let part = (length > 0).then(|| Self {
                time: 0,
                id,
                name: name.to_owned(),
                first: first as u32,
                members: rest[..length].to_vec(),
            });
            first += length;
            part
        })
    }
}

fn step(run: &[i32]) -> Option<i16> {
    run.get(1)?.checked_sub(run[0])?.try_into().ok()
}

fn runs(mut ranks: &[i32]) -> impl Iterator<Item = &[i32]> {
    std::iter::from_fn(move || {
        let even = |pair: &&[i32]| step(pair).is_some() && step(pair) == step(ranks);
        let more = ranks.windows(2).take_while(even).take(0xfffe).count();
        ranks.split_off(..1 + more)
    })
}

impl Side for Communicator {
    const KIND: Kind = Kind::new(63);
    type Total = u64;

    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        let name = &self.name.as_bytes()[..self.name.len().min(NAME_BYTES)];
        let mut words = vec![self.id, name.len() as u64];
        let pack = |word, &byte| word << 8 | u64::from(byte);
        words.extend(name.chunks(8).map(|it| it.iter().rfold(0, pack)));
        words.extend(runs(&self.members).take(MOST_RUNS).map(|run| {
            let step = step(run).unwrap_or(0) as u16;
            u64::from(step) << 48 | (run.len() as u64) << 32 | u64::from(run[0] as u32)
        }));
        to(Record {
            kind: Self::KIND,
            time: self.time,
            head: self.first,
            words: &words,
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let (&[id, length], rest) = record.words.split_first_chunk()?;
        let length = usize::try_from(length).ok()?;
        let (name, runs) = rest.split_at_checked(length.div_ceil(8))?;
        let name = Vec::from_iter(name.iter().flat_map(|it| it.to_le_bytes()).take(length));
        let members = runs.iter().flat_map(|&run| {
            let (step, count) = (i32::from((run >> 48) as i16), i32::from((run >> 32) as u16));
            (0..count).map(move |index| (run as i32).wrapping_add(index * step))
        });
        Some(Self {
            time: record.time,
            id,
            name: String::from_utf8_lossy(&name).into_owned(),
            first: record.head,
            members: members.take(MOST_MEMBERS).collect(),
        })
    }

    fn total(&self) -> Option<u64> {
        (self.first == 0).then_some(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_list_of_members_comes_back_whole_and_an_even_one_takes_one_record() {
        let scattered = Vec::from_iter((0..5000).map(|rank| rank * rank % 100_003 - 1));
        let column = Vec::from_iter((0..200_000).map(|rank| 3 + 64 * rank));
        for (members, is_even) in [(scattered, false), (column, true), (vec![7], true)] {
            let parts = Communicator::describe(9, "Zeile ü 12", &members);
            let parts = Vec::from_iter(parts.map(|it| it.encode(Communicator::decode).unwrap()));
            assert_eq!(parts.len() == 1, is_even);
            let mut all = Vec::new();
            for part in parts {
                assert_eq!((&*part.name, part.first), ("Zeile ü 12", all.len() as u32));
                all.extend(part.members);
            }
            assert_eq!(all, members);
        }
    }
}

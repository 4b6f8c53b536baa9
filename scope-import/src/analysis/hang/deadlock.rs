//! Finds the ranks that wait for each other.
//!
//! | A thread that waits for | Cannot go on before |
//! |---|---|
//! | a message | its sender does; with `MPI_ANY_SOURCE`, any rank of the communicator |
//! | a barrier, or an operation that needs data from all | every rank that is missing does |
//! | a receiver, or any other collective operation | nobody, as MPI may buffer it |
//!
//! The last kind still counts once the call has lasted: MPI has then chosen not to buffer.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use scope_trace::ids::RankId;
use scope_trace::side::{Awaited, Need};

use super::graph::{Gate, Graph, Needs};
use super::history::Groups;
use super::waiting::{Operation, State, Waiting};

/// MPI has had its chance to buffer a message after this long,
const CERTAIN_NS: i64 = 1_000_000_000;
/// and a wait that proves nothing is worth a guess after this.
const SUSPECT_NS: i64 = 250_000_000;

/// Ranks of which each waits for the next, and the last for the first.
#[derive(Debug)]
pub(crate) struct Deadlock {
    pub cycle: Vec<RankId>,
    /// The others that cannot go on because of those, in order.
    pub behind: Vec<RankId>,
    /// Why it is only likely, if it is.
    pub doubt: Option<Doubt>,
}

/// What could still end a likely deadlock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    /// MPI may yet buffer a message, or be busy with another.
    Buffering,
    /// The traces lack messages.
    Incomplete,
    /// Another thread may call MPI.
    Threads,
    /// A rank that polls may give up.
    Polling,
}

/// Those that are proven, or else those that are likely.
pub(super) fn find(waiting: &[Waiting], groups: &Groups) -> Vec<Deadlock> {
    let mut searches = [false, true]
        .into_iter()
        .map(|may_guess| Search::new(waiting, groups, may_guess).cycles());
    searches.find(|found| !found.is_empty()).unwrap_or_default()
}

struct Search<'a> {
    /// By rank. The gate of each rank is its index here.
    ranks: Vec<&'a [Waiting]>,
    groups: &'a Groups,
    may_guess: bool,
    graph: Graph,
    /// Stands for every rank that is not waiting.
    running: Gate,
    /// Thousands of ranks can wait for the same list of ranks.
    lists: FxHashMap<(*const [RankId], Needs), Gate>,
}

impl<'a> Search<'a> {
    fn new(waiting: &'a [Waiting], groups: &'a Groups, may_guess: bool) -> Self {
        let ranks = Vec::from_iter(waiting.chunk_by(|a, b| a.rank == b.rank));
        let mut graph = Graph::default();
        let gates = Vec::from_iter(ranks.iter().map(|_| graph.add(Needs::All, Vec::new())));
        let mut search = Self {
            running: graph.add(Needs::All, Vec::new()),
            ranks,
            groups,
            may_guess,
            graph,
            lists: FxHashMap::default(),
        };
        for gate in gates {
            let threads = search.ranks[gate.0]
                .iter()
                .map(|it| search.thread(it))
                .collect();
            search.graph.set(gate, Needs::Any, threads);
        }
        search.graph.settle();
        search
    }

    fn rank(&self, rank: RankId) -> Gate {
        let found = self
            .ranks
            .binary_search_by_key(&rank, |threads| threads[0].rank);
        found.map_or(self.running, Gate)
    }

    fn list(&mut self, needs: Needs, ranks: &Rc<[RankId]>) -> Gate {
        let key = (Rc::as_ptr(ranks), needs);
        if !self.lists.contains_key(&key) {
            let inputs = ranks.iter().map(|&rank| self.rank(rank)).collect();
            self.lists.insert(key, self.graph.add(needs, inputs));
        }
        self.lists[&key]
    }

    fn thread(&mut self, thread: &Waiting) -> Gate {
        let guesses = self.may_guess && thread.waited_ns >= SUSPECT_NS;
        if (thread.is_polling || thread.has_rivals) && !guesses {
            return self.running;
        }
        let is_pending = |it: &&Operation| match it.state {
            State::Unknown => guesses && it.awaited.need != Need::Other,
            state => state == State::Unmatched,
        };
        let pending = Vec::from_iter(thread.operations.iter().filter(is_pending));
        let is_all = pending.len() == thread.operations.len();
        let is_firm = |it: &&Operation| matches!(it.awaited.need, Need::Message | Need::AllRanks);
        let firm = Vec::from_iter(pending.iter().copied().filter(is_firm));
        // Even beside one that is matched, only the rest can explain a wait of any length.
        let has_lasted = guesses || is_all && thread.waited_ns >= CERTAIN_NS;
        let (needs, operations) = match thread.is_one_of {
            true if is_all && (has_lasted || firm.len() == pending.len()) => (Needs::Any, pending),
            false if !firm.is_empty() => (Needs::All, firm),
            false if has_lasted => (Needs::Any, pending),
            _ => return self.running,
        };
        let inputs = operations
            .iter()
            .map(|it| self.operation(thread.rank, it))
            .collect();
        self.graph.add(needs, inputs)
    }

    fn operation(&mut self, rank: RankId, operation: &Operation) -> Gate {
        let Awaited {
            need,
            peer,
            communicator,
            ..
        } = operation.awaited;
        if let Some(peer) = operation.peer() {
            return self.rank(peer);
        }
        match (need, self.groups.get(&(communicator, rank))) {
            (Need::AllRanks, Some(_)) => self.list(Needs::All, &operation.missing),
            (Need::SomeRanks, Some(_)) => self.list(Needs::Any, &operation.missing),
            (Need::Message, Some(group)) if peer == Awaited::ANY => self.list(Needs::Any, group),
            _ => self.running,
        }
    }

    /// A rank that the stuck one at `gate` waits for: itself only if there is no other.
    fn next(&self, gate: Gate) -> Gate {
        let mut at = gate;
        loop {
            at = self
                .graph
                .shut_inputs(at)
                .find(|&it| it != gate)
                .unwrap_or(gate);
            if at.0 < self.ranks.len() {
                return at;
            }
        }
    }

    fn cycles(&self) -> Vec<Deadlock> {
        let id = |gate: &Gate| self.ranks[gate.0][0].rank;
        // For each rank that was met, where the search began that found its cycle.
        let mut leads_to = vec![None; self.ranks.len()];
        let mut found = BTreeMap::<usize, Deadlock>::new();
        for start in (0..self.ranks.len())
            .map(Gate)
            .filter(|&it| self.graph.is_shut(it))
        {
            let (mut path, mut at) = (Vec::new(), start);
            while leads_to[at.0].is_none() {
                leads_to[at.0] = Some(start.0);
                path.push(at);
                at = self.next(at);
            }
            let owner = leads_to[at.0].unwrap_or(start.0);
            path.iter().for_each(|it| leads_to[it.0] = Some(owner));
            let mut cycle =
                path.split_off(path.iter().position(|&it| it == at).unwrap_or(path.len()));
            let lowest = (0..cycle.len()).min_by_key(|&index| cycle[index].0);
            cycle.rotate_left(lowest.unwrap_or(0));
            let threads = cycle.iter().flat_map(|it| self.ranks[it.0]);
            let deadlock = found.entry(owner).or_insert_with(|| Deadlock {
                cycle: cycle.iter().map(id).collect(),
                behind: Vec::new(),
                doubt: threads.map(doubt).max().filter(|_| self.may_guess),
            });
            deadlock.behind.extend(path.iter().map(id));
        }
        found.values_mut().for_each(|it| it.behind.sort_unstable());
        found.into_values().collect()
    }
}

fn doubt(thread: &Waiting) -> Doubt {
    match thread {
        Waiting {
            is_polling: true, ..
        } => Doubt::Polling,
        Waiting {
            has_rivals: true, ..
        } => Doubt::Threads,
        _ if thread
            .operations
            .iter()
            .any(|it| it.state == State::Unknown) =>
        {
            Doubt::Incomplete
        }
        _ => Doubt::Buffering,
    }
}

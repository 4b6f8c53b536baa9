//! Finds the earliest of many sorted streams, again and again.

/// A tree of losers: replacing the winner takes one comparison a level, half of what a heap needs.
#[derive(Debug)]
pub(super) struct Tournament {
    /// The winner, and then the loser of the match at each node of an implicit binary tree.
    nodes: Vec<Player>,
}

/// A stream, with the time of its next item.
#[derive(Clone, Copy, Debug, Default)]
struct Player {
    time: i64,
    stream: usize,
}

impl Player {
    #[inline(always)]
    fn beats(self, other: Self, wins_tie: impl Fn(usize, usize) -> bool) -> bool {
        self.time < other.time || self.time == other.time && wins_tie(self.stream, other.stream)
    }
}

impl Tournament {
    /// `times` has each stream's first time. `wins_tie` says if one stream goes before another.
    pub(super) fn new(times: &[i64], wins_tie: impl Fn(usize, usize) -> bool) -> Self {
        let mut nodes = vec![Player::default(); times.len()];
        let mut winners = nodes.clone();
        winners.extend(
            times
                .iter()
                .enumerate()
                .map(|(stream, &time)| Player { time, stream }),
        );
        for node in (1..times.len()).rev() {
            let (left, right) = (winners[2 * node], winners[2 * node + 1]);
            (winners[node], nodes[node]) = if left.beats(right, &wins_tie) {
                (left, right)
            } else {
                (right, left)
            };
        }
        if let Some(first) = nodes.first_mut() {
            *first = winners[1];
        }
        Self { nodes }
    }

    /// The stream whose item is next, and its time. There must be one.
    #[inline(always)]
    pub(super) fn winner(&self) -> (usize, i64) {
        (self.nodes[0].stream, self.nodes[0].time)
    }

    /// Moves the winner on to its next time.
    #[inline(always)]
    pub(super) fn advance(&mut self, time: i64, wins_tie: impl Fn(usize, usize) -> bool) {
        let nodes = self.nodes.as_mut_slice();
        let mut winner = Player { time, ..nodes[0] };
        let mut node = (nodes.len() + winner.stream) / 2;
        while node > 0 {
            if nodes[node].beats(winner, &wins_tie) {
                std::mem::swap(&mut nodes[node], &mut winner);
            }
            node /= 2;
        }
        nodes[0] = winner;
    }
}

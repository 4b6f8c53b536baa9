//! Measures each clock in the job against rank 0's.

use std::time::{SystemTime, UNIX_EPOCH};

use rustc_hash::FxHashMap;
use scope::internal::now_ns;
use scope_trace::ClockOffset;

use crate::team::Team;
use crate::tracker::digest;

/// The shortest round trip is the least disturbed, and bounds the error.
const ROUND_TRIPS: usize = 10;
/// Two readings of one clock's origin differ by far less, and a container's own clock by far more.
const SAME_ORIGIN_NS: u64 = 20_000;

/// Which ranks read the same clock. One of them is measured for all, so that their times stay
/// exactly comparable, and the cost grows with the number of hosts.
pub struct Clocks {
    /// The lowest rank on each clock, in order; so the first is rank 0.
    leaders: Vec<usize>,
    /// The index of this rank's clock.
    own: usize,
}

impl Clocks {
    /// Collective.
    pub fn discover(team: &Team, host: &str) -> Self {
        let hosts = team.allgather(digest(&host) as i64);
        Self::group(&hosts, &team.allgather(origin_ns()), team.rank)
    }

    fn group(hosts: &[i64], origins: &[i64], own_rank: usize) -> Self {
        let (mut leaders, mut own) = (Vec::new(), 0);
        let mut by_host = FxHashMap::<i64, Vec<(i64, usize)>>::default();
        for (rank, (&host, &origin)) in hosts.iter().zip(origins).enumerate() {
            let known = by_host.entry(host).or_default();
            let same = known
                .iter()
                .find(|(other, _)| origin.abs_diff(*other) <= SAME_ORIGIN_NS);
            let clock = same.map_or(leaders.len(), |&(_, clock)| clock);
            if clock == leaders.len() {
                known.push((origin, clock));
                leaders.push(rank);
            }
            if rank == own_rank {
                own = clock;
            }
        }
        Self { leaders, own }
    }

    /// This rank's offset as of now. Collective.
    pub fn measure(&self, team: &Team) -> ClockOffset {
        let mut results = vec![[0; 3]; self.leaders.len()];
        if team.rank == 0 {
            for (result, &leader) in results.iter_mut().zip(&self.leaders).skip(1) {
                *result = ask(team, leader);
            }
        } else if team.rank == self.leaders[self.own] {
            answer(team);
        }
        if results.len() > 1 {
            team.broadcast(results.as_flattened_mut());
        }
        results[0][0] = now_ns();
        let [local_ns, offset_ns, uncertainty_ns] = results[self.own];
        ClockOffset {
            local_ns,
            offset_ns,
            uncertainty_ns,
        }
    }
}

/// The other rank's time, its offset and the uncertainty of that.
fn ask(team: &Team, other: usize) -> [i64; 3] {
    let round_trip = |_| {
        let sent = now_ns();
        team.send(0, other);
        let theirs = team.receive(other);
        let half = (now_ns() - sent + 1) / 2;
        [theirs, sent + half - theirs, half]
    };
    let shortest = (0..ROUND_TRIPS)
        .map(round_trip)
        .min_by_key(|result| result[2]);
    shortest.unwrap_or_default()
}

fn answer(team: &Team) {
    for _ in 0..ROUND_TRIPS {
        team.receive(0);
        team.send(now_ns(), 0);
    }
}

/// The calendar time at which the trace's clock read 0.
fn origin_ns() -> i64 {
    let bracket = |_| {
        let before = now_ns();
        let calendar = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        (now_ns() - before, calendar.as_nanos() as i64 - before)
    };
    (0..8).map(bracket).min().unwrap_or_default().1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_share_a_clock_only_on_one_host_and_with_one_origin() {
        let hosts = [1, 1, 2, 2, 1, 1];
        let origins = [500, 530, 500, 480, 9_000_000, 9_000_040];
        let own = |rank| Clocks::group(&hosts, &origins, rank).own;
        assert_eq!(Clocks::group(&hosts, &origins, 0).leaders, [0, 2, 4]);
        assert_eq!([0, 1, 2, 3, 4, 5].map(own), [0, 0, 1, 1, 2, 2]);
    }
}

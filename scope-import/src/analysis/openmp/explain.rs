//! Puts the ranks' sums and executions together.

use std::collections::BTreeMap;

use rayon::prelude::*;
use scope_trace::ids::RegionId;
use scope_trace::tree::Stats;

use super::executions::{self, Executions};
use super::model::{Balance, Loop, Member, OpenMpUse, ParallelRegion, fraction};
use super::names::Constructs;
use super::sums::{Positions, ThreadSums, sum};
use crate::analysis::mpi::{Efficiency, MpiUse, RankTime};
use crate::analysis::numbers::Numbers;
use crate::error::Result;
use crate::run::{Rank, Run};

/// Each thread that is being read has its files open.
const THREADS_AT_ONCE: usize = 256;

/// Nothing, if no parallel region was recorded, or the calls are no longer known by thread.
pub(crate) fn explain(numbers: &Numbers, mpi: Option<&MpiUse>) -> Result<Option<OpenMpUse>> {
    let Numbers { run, profile, .. } = *numbers;
    let Some(constructs) = Constructs::of(run).filter(|_| !run.lost_extras()) else {
        return Ok(None);
    };
    let positions = Positions::new(run, profile, &constructs);
    let mut all = AllRanks {
        weight: 1.0 / run.ranks().len() as f64,
        has_mpi: mpi.is_some(),
        ..AllRanks::default()
    };
    // Both are in the order of the run's ranks.
    let mut shares = profile.ranks.iter();
    let mut times = mpi.into_iter().flat_map(|mpi| &mpi.ranks);
    for_each_rank(run, &constructs, |rank, executions| {
        let with_mpi = times.next();
        let time = with_mpi.map_or((numbers.run_ns, 0), |it: &RankTime| (it.run_ns, it.mpi_ns));
        let threads = shares.next().into_iter().flat_map(|it| &it.threads);
        let threads = Vec::from_iter(threads.map(|calls| positions.sums(calls.iter().copied())));
        all.lacks_executions |= executions.is_none();
        let executions = executions.unwrap_or_else(|| from_sums(&threads));
        all.add(rank, &threads, &executions, time);
    })?;
    // MPI's efficiencies are always of all ranks.
    let of_mpi = mpi
        .filter(|_| run.filter.ranks.is_empty())
        .map(MpiUse::efficiency);
    Ok((!all.regions.is_empty()).then(|| all.into_use(of_mpi)))
}

/// Hands over the ranks in order, with their executions if their calls tell of all of them.
fn for_each_rank(
    run: &Run,
    constructs: &Constructs,
    mut take: impl FnMut(&Rank, Option<Executions>),
) -> Result<()> {
    let read = |rank: &Rank| {
        let mut open = rank.threads.iter().flat_map(|it| it.enclosing_calls());
        let is_cut_off = open.any(|call| constructs.get(RegionId(call.region)).is_some());
        let is_whole = !rank.is_summary() && !is_cut_off;
        is_whole
            .then(|| executions::read(rank, constructs))
            .transpose()
    };
    let _progress = run.progress("comparing threads");
    let most = run.ranks().iter().map(|rank| rank.threads.len()).max();
    for batch in run
        .ranks()
        .chunks(THREADS_AT_ONCE.div_ceil(most.unwrap_or(1).max(1)))
    {
        let results: Vec<_> = batch.par_iter().map(read).collect();
        for (rank, executions) in batch.iter().zip(results) {
            take(rank, executions?);
        }
    }
    Ok(())
}

/// Takes each region for one long execution, of all the threads that ever worked in it.
fn from_sums(threads: &[ThreadSums]) -> Executions {
    let forked = forked(threads);
    let mut executions = Executions {
        parallel_ns: threads
            .iter()
            .map(ThreadSums::parallel_ns)
            .max()
            .unwrap_or(0),
        ..Executions::default()
    };
    for (&region, stats) in &forked {
        let works = threads
            .iter()
            .filter_map(|it| it.work_ns.get(&region).copied());
        let (team, work) = (works.clone().count(), Balance::of(works));
        executions.regions.insert(region, (team, work));
        (executions.loops).insert((region, region), (stats.calls as f64, work));
        executions.threads = executions.threads.max(team);
    }
    let present = |thread: &ThreadSums| {
        let regions = thread.work_ns.keys().filter_map(|it| forked.get(it));
        sum(regions.map(|stats| stats.total_ns))
    };
    executions.present_ns = threads.iter().map(present).collect();
    executions
}

fn forked(threads: &[ThreadSums]) -> BTreeMap<RegionId, Stats> {
    let mut forked = BTreeMap::<_, Stats>::new();
    for (&region, stats) in threads.iter().flat_map(|it| &it.forked) {
        forked.entry(region).or_default().add(stats);
    }
    forked
}

#[derive(Default)]
struct AllRanks {
    /// Of one rank in a mean.
    weight: f64,
    has_mpi: bool,
    lacks_executions: bool,
    regions: BTreeMap<RegionId, ParallelRegion>,
    loops: BTreeMap<(RegionId, RegionId), (f64, Balance)>,
    members: Vec<Member>,
    base_ns: f64,
    serial_ns: f64,
    serial_regions: BTreeMap<RegionId, f64>,
    most_threads: usize,
    /// What the POP model is made of. Useful time is that in neither MPI nor OpenMP's waits.
    all_threads: usize,
    useful_ns: f64,
    most_useful_ns: f64,
    longest_ns: f64,
}

impl AllRanks {
    fn add(
        &mut self,
        rank: &Rank,
        threads: &[ThreadSums],
        executions: &Executions,
        (run_ns, mpi_ns): (i64, i64),
    ) {
        self.add_regions(threads, executions);
        let members = rank.thread_ids().zip(threads).zip(&executions.present_ns);
        for ((thread, sums), present_ns) in members.filter(|it| !it.0.1.work_ns.is_empty()) {
            let work_ns = sums.all_work_ns();
            self.members.push(Member {
                rank: rank.id(),
                thread,
                work_ns,
                inner_wait_ns: sums.wait_ns,
                closing_wait_ns: present_ns
                    .saturating_sub(work_ns.saturating_add(sums.wait_ns))
                    .max(0),
            });
        }

        let mpi_inside_ns = threads.iter().map(|it| it.mpi_ns).max().unwrap_or(0);
        let outside_ns = (run_ns as f64 - executions.parallel_ns as f64).max(0.0);
        let serial_ns = (outside_ns - (mpi_ns as f64 - mpi_inside_ns as f64).max(0.0)).max(0.0);
        self.base_ns += self.weight * run_ns as f64;
        self.serial_ns += self.weight * serial_ns;
        // The serial part is that of the thread that forks.
        let forker = (0..threads.len())
            .rev()
            .max_by_key(|&it| threads[it].parallel_ns());
        for (index, sums) in threads.iter().enumerate() {
            let mut useful_ns = sums.all_work_ns() as f64 - sums.mpi_ns as f64;
            if Some(index) == forker {
                useful_ns += serial_ns;
                for (&region, &ns) in &sums.serial_ns {
                    *self.serial_regions.entry(region).or_default() += self.weight * ns as f64;
                }
            }
            let useful_ns = useful_ns.min(run_ns as f64).max(0.0);
            self.useful_ns += useful_ns;
            self.most_useful_ns = self.most_useful_ns.max(useful_ns);
        }
        self.longest_ns = self.longest_ns.max(run_ns as f64);
        self.all_threads += executions.threads.max(1);
        self.most_threads = self.most_threads.max(executions.threads);
    }

    fn add_regions(&mut self, threads: &[ThreadSums], executions: &Executions) {
        for (region, stats) in forked(threads) {
            let (team, work) = executions.regions.get(&region).copied().unwrap_or_default();
            let row = self.regions.entry(region).or_insert(ParallelRegion {
                region,
                calls: 0.0,
                threads: 0,
                time_ns: 0.0,
                work: Balance::default(),
            });
            row.calls += self.weight * stats.calls as f64;
            row.time_ns += self.weight * stats.total_ns as f64;
            row.threads = row.threads.max(team);
            row.work.add(work, self.weight);
        }
        for (&key, &(calls, work)) in &executions.loops {
            let sums = self.loops.entry(key).or_default();
            sums.0 += self.weight * calls;
            sums.1.add(work, self.weight);
        }
    }

    /// The formulas are those of POP's multiplicative model for hybrid programs.
    fn into_use(self, mpi: Option<Efficiency>) -> OpenMpUse {
        let mean_useful_ns = self.useful_ns / self.all_threads as f64;
        let hybrid = Efficiency::new(
            fraction(mean_useful_ns, self.most_useful_ns).unwrap_or(1.0),
            fraction(self.most_useful_ns, self.longest_ns).unwrap_or(1.0),
        );
        let rest = |of_both: f64, of_mpi: f64| if of_mpi > 0.0 { of_both / of_mpi } else { 1.0 };
        let openmp = mpi.map_or(hybrid, |mpi| {
            Efficiency::new(
                rest(hybrid.load_balance, mpi.load_balance),
                rest(hybrid.communication, mpi.communication),
            )
        });

        let mut regions = Vec::from_iter(self.regions.into_values());
        regions.sort_by(|a, b| b.time_ns.total_cmp(&a.time_ns));
        let loops = self.loops.into_iter();
        let mut loops = Vec::from_iter(loops.map(|((parallel, end), (calls, work))| Loop {
            parallel,
            end,
            calls,
            work,
        }));
        loops.sort_by(|a, b| b.work.lost_ns().total_cmp(&a.work.lost_ns()));
        let mut serial_regions = Vec::from_iter(self.serial_regions);
        serial_regions.sort_by(|a, b| b.1.total_cmp(&a.1));
        OpenMpUse {
            threads: self.most_threads,
            base_ns: self.base_ns,
            serial_ns: self.serial_ns,
            serial_regions,
            hybrid,
            openmp,
            mpi,
            regions,
            loops,
            members: self.members,
            has_mpi: self.has_mpi,
            is_by_execution: !self.lacks_executions,
        }
    }
}

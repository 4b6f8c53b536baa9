//! Puts the times, the traffic and the waits of a run together.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use scope_trace::ids::RankId;
use scope_trace::side::Beyond;
use scope_trace::{Message, job};

use super::calls::ThreadCalls;
use super::causes::Tracer;
use super::critical::Backwards;
use super::events::{Events, Role};
use super::gathered::Gathered;
use super::holds::Holds;
use super::matching::{self, Match};
use super::model::{MpiUse, Traffic};
use super::parties::{Parties, Party};
use super::reader::MessageReader;
use super::shown::Shown;
use super::sorter::Sorter;
use super::waits::Waits;
use super::work::Work;
use super::{collectives, time, volumes};
use crate::analysis::numbers::Numbers;
use crate::error::Result;
use crate::run::Rank;

/// `None` if the run was not recorded with the MPI wrappers. `messages` has been through the pass
/// that gave `numbers`. If `--ranks` hides some ranks, the whole job is read here in its place.
pub(crate) fn explain(
    numbers: &Numbers,
    messages: Option<MessageReader>,
) -> Result<Option<MpiUse>> {
    let is_wrapped = |rank: &Rank| {
        rank.metadata.contains_key(job::MPI_SIZE)
            || rank.has::<Message>()
            || rank.has::<Beyond>()
            || !rank.totals.traffic.is_empty()
    };
    let run = numbers.run;
    if !run.ranks().iter().any(is_wrapped) {
        return Ok(None);
    }
    let read_again;
    let (job, profile, messages) = match run.whole_job() {
        Some(job) => {
            let messages = MessageReader::new(job);
            read_again = job.profile_with(&messages)?;
            (job, &read_again, messages)
        }
        None => (run, numbers.profile, messages),
    };
    let last = job.ranks().last().map_or(0, |rank| u64::from(rank.id) + 1);
    let size = job.size().map_or(last, |size| last.max(size.into()));
    let mut analysis = MpiUse {
        ranks: time::by_rank(run, numbers.profile),
        job: time::by_rank(job, profile),
        missing_ranks: size.saturating_sub(job.ranks().len() as u64),
        traffic: run.ranks().iter().flat_map(traffic).collect(),
        clock_uncertainty_ns: job.ranks().iter().map(uncertainty).max().unwrap_or(0),
        ..MpiUse::default()
    };
    let has_messages = messages.is_some();
    let (parties, gathered) = match messages {
        Some(messages) => messages.finish(),
        None => (Parties::of(job), Gathered::default()),
    };
    let Gathered {
        mut events,
        mut work,
        threads,
    } = gathered;
    let shown = Shown::new((&parties, &threads), (job, profile), numbers);

    let polls = std::mem::take(&mut events.polls);
    let holds = find_holds(events, &shown, &mut analysis)?;
    let (mut pauses, mut backwards) = (Sorter::default(), Backwards::default());
    let mut waits = Waits::count(&shown, (holds, polls), |pause| {
        pauses.push(pause.pack())?;
        backwards.add(pause)
    })?;
    analysis.split = waits.split(&shown);

    if let Some((&last, _)) = threads.iter().max_by_key(|(_, sums)| sums.end) {
        late_starts(&threads).try_for_each(|it| work.push(it.pack()))?;
        let samplers = job.ranks().iter().filter_map(Rank::sampler);
        let period_ns = samplers.map(|it| it.period_ns).max().unwrap_or(0);
        let mut path = backwards.path_to(last)?;
        let mut tracer = Tracer::new(&parties, threads.len(), period_ns);
        tracer.trace((work, pauses), &mut path, &mut waits)?;
        analysis.causes = tracer.into_causes(job);
        analysis.critical_path = Some(path.into_regions(job, period_ns));
    }
    (analysis.waits, analysis.wait_share) = waits.by_path(&shown);
    let moved = threads.iter().map(|(&party, sums)| (party, &sums.moved));
    let volumes = has_messages.then(|| volumes::volumes(&shown, moved));
    analysis.volumes = volumes.transpose()?;
    analysis.site_waits = waits.by_site;
    Ok(Some(analysis))
}

/// Also counts the messages that do not add up.
fn find_holds(events: Events, shown: &Shown, analysis: &mut MpiUse) -> Result<Holds> {
    let ranks = shown.job.ranks().iter();
    let uncertainties = FxHashMap::from_iter(ranks.map(|rank| (rank.id(), uncertainty(rank))));
    let mut holds = Holds::default();
    matching::join(events.sends, events.receives, |found: &Match| {
        if let Some((send, receive)) = found.pair() {
            let [from, to] = send.channel.ends().map(|rank| uncertainties[&rank]);
            let latest = receive.call.end.saturating_add(from).saturating_add(to);
            if latest < send.began && !receive.call.is_cut_short {
                analysis.arrived_early += 1;
                return found.doubt(&mut holds);
            }
        } else if let Some(event) = found.events().last().filter(|it| it.role != Role::Probe) {
            let mut ends = event.channel.ends().into_iter();
            analysis.unmatched += u64::from(ends.all(|rank| shown.parties.has(rank)));
        }
        found.find_holds(&mut holds)
    })?;
    let is_whole = analysis.missing_ranks == 0;
    collectives::for_each(events.collectives, |operation| {
        collectives::find_holds(operation, is_whole, &mut holds)
    })?;
    Ok(holds)
}

/// The time that each rank spent in `MPI_Init` after the first had left it.
fn late_starts(threads: &BTreeMap<Party, ThreadCalls>) -> impl Iterator<Item = Work> {
    let ends = threads.values().filter_map(|sums| Some(sums.init?.1));
    let from = ends.min().unwrap_or(0);
    threads.iter().filter_map(move |(&party, sums)| {
        let (region, to) = sums.init?;
        Some(Work {
            party,
            from,
            to,
            activity: Some(region),
            function: None,
            ns: to.saturating_sub(from),
        })
    })
}

fn uncertainty(rank: &Rank) -> i64 {
    let measured = rank.clock_offsets.iter().map(|it| it.uncertainty_ns);
    measured.fold(0, i64::max)
}

fn traffic(rank: &Rank) -> Vec<Traffic> {
    let known = rank.totals.traffic.iter().filter_map(|sent| {
        Some(Traffic {
            from: rank.id(),
            to: RankId(sent.peer.try_into().ok()?),
            count: sent.count,
            bytes: sent.bytes,
        })
    });
    let mut traffic: Vec<_> = known.collect();
    traffic.sort_unstable_by_key(|sent| sent.to);
    traffic
}

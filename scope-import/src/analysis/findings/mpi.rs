//! The rules that need only what the MPI wrappers record.

use std::collections::BTreeMap;

use scope_trace::ids::NodeId;
use scope_trace::table::units::{duration, percent};

use super::cpus::{self, FIND_FREE_CPUS};
use super::finding::{Finding, MOST, Rule, shown};
use super::hotspots::HOTSPOT;
use super::ranks::{LOSS, UNEVEN};
use super::subject::Subject;
use crate::analysis::mpi::{Cause, MpiUse, WaitKind, is_mpi, outside};

const LOAD_IMBALANCE: Rule = Rule {
    name: "load_imbalance",
    label: "Load imbalance",
    section: "ranks",
    advice: "Give that rank less of the work, or divide the work by its cost and not by its size.",
};
const MPI_WAIT: Rule = Rule {
    name: "mpi_wait",
    label: "MPI wait",
    section: "mpi",
    advice: "",
};
const ROOT_CAUSE: Rule = Rule {
    name: "root_cause",
    label: "Root cause",
    section: "mpi",
    advice: "Shorten that work or spread it over the ranks. A faster network would not help.",
};

/// A root cause is named from this part of the waits, and a function from this part of the cause.
const NOTABLE: f64 = 1.0 / 3.0;

/// How the names of the routines begin that last until a message has arrived.
const RECEIVERS: [&str; 3] = ["MPI_Recv", "MPI_Mrecv", "MPI_Wait"];

/// What helps an MPI call that is a hotspot depends on whether it waits or moves data.
pub fn advise_on_hot_calls(subject: &Subject, mpi: &MpiUse, findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|it| it.rule == HOTSPOT) {
        let row = finding.region.and_then(|region| subject.row(region));
        let Some(row) = row.filter(|row| is_mpi(subject.run.name_of(row.key))) else {
            continue;
        };
        let waits = mpi.waits.iter();
        let waits = waits.filter(|it| subject.profile.node(it.node).region() == row.key);
        let wait_ns: f64 = waits.map(|it| it.wait_ns as f64).sum();
        let moves_data = (mpi.volumes.iter().flat_map(|it| &it.rows))
            .any(|it| subject.profile.node(it.node).region() == row.key);
        // Volumes are the senders', so they lack the calls in which messages arrive.
        let name = subject.run.name_of(row.key);
        let takes_data = RECEIVERS.iter().any(|it| name.starts_with(it))
            && 2.0 * mpi.split.transfer_ns as f64 > subject.own_sum(row);
        finding.advice = if !subject.run.is_recorded(row.key) {
            "Look at what the other ranks are doing: this call has not returned."
        } else if 2.0 * wait_ns > subject.own_sum(row) {
            "Look at the work before it: most of its time is a wait for other ranks."
        } else if cpus::may_explain(subject, row.own.ns) {
            FIND_FREE_CPUS
        } else if (moves_data || takes_data) && mpi.missing_ranks == 0 {
            "Send less, or in fewer messages: most of its time is not a wait for late ranks."
        } else {
            ""
        };
    }
}

/// The rank that spends longest outside MPI. `earlier` may have found its imbalance in a region.
pub fn load_imbalance(subject: &Subject, mpi: &MpiUse, earlier: &[Finding]) -> Option<Finding> {
    let slowest = mpi.job.iter().rev().max_by_key(|rank| rank.outside_ns())?;
    let (most, balance) = (slowest.outside_ns() as f64, mpi.efficiency().load_balance);
    let (mean, period) = (
        most * balance,
        mpi.job.iter().map(|it| it.run_ns).max()? as f64,
    );
    let is_known = |it: &Finding| it.rule.section == "ranks" && it.rank == Some(slowest.rank);
    if most - mean < LOSS * period || most <= (1.0 + UNEVEN) * mean || mean <= 0.0 {
        return None;
    }
    if mpi.missing_ranks > 0 || earlier.iter().any(is_known) {
        return None;
    }
    let headline = format!(
        "Rank {} spends {} more time outside MPI than the average rank.",
        slowest.rank,
        percent(most - mean, mean),
    );
    let evidence = format!(
        "That is {} against {}, a load balance of {}. An even split would save up to {}, {} of the run.",
        duration(most),
        duration(mean),
        percent(balance, 1.0),
        duration(most - mean),
        percent(subject.numbers.share(most - mean), 1.0),
    );
    Some(Finding {
        rank: Some(slowest.rank),
        ..subject.finding(LOAD_IMBALANCE, None, headline, evidence)
    })
}

/// Starting MPI can take most of a short run, and must not hide the waits in the rest.
fn waits_matter(mpi: &MpiUse) -> bool {
    let in_mpi_period: f64 = mpi.ranks.iter().map(|rank| rank.run_ns as f64).sum();
    mpi.split.wait_ns() as f64 >= LOSS * in_mpi_period
}

/// The call path that lost the most time to late ranks, if all waits together matter.
pub fn wait(subject: &Subject, mpi: &MpiUse) -> Option<Finding> {
    let region_of = |node: NodeId| subject.profile.node(node).region();
    let wait = (mpi.waits.iter())
        .filter(|_| waits_matter(mpi))
        .find(|wait| subject.run.shows(region_of(wait.node)))?;

    let reason = match wait.kind {
        WaitKind::LateSender => "for messages that are sent late",
        WaitKind::LateReceiver => "for receivers that are not ready",
        WaitKind::Collective => "for other ranks to arrive",
        WaitKind::Scan => "for lower ranks to arrive",
        WaitKind::Neighbourhood => "for neighbours to arrive",
    };
    let advice = match wait.kind {
        WaitKind::LateSender => {
            "Even out the work before the send, or use `MPI_Irecv` and compute until the data is needed."
        }
        WaitKind::LateReceiver => {
            "Even out the work before the receive, post it earlier with `MPI_Irecv`, or use `MPI_Isend`."
        }
        WaitKind::Collective | WaitKind::Scan | WaitKind::Neighbourhood => {
            "Even out the work before the call, make it less often, or overlap its nonblocking form with work."
        }
    };
    let (region, part) = (region_of(wait.node), percent(wait.caused_part(), 1.0));
    let (rank, root) = (wait.caused_by, wait.root_rank);
    let is_passed_on = root != rank && wait.root_part() > 0.5;
    let is_to_blame = wait.caused_part() >= MOST && !is_passed_on && mpi.missing_ranks == 0;
    let (blame, mut cause) = match is_to_blame {
        true => (
            format!(", above all for rank {rank}"),
            format!("Rank {rank} caused {part} of that."),
        ),
        false => (
            String::new(),
            format!("The largest part of that, {part}, was a wait for rank {rank}."),
        ),
    };
    if mpi.missing_ranks > 0 {
        cause += " The cause may be a rank of which there is no trace.";
    } else if is_passed_on {
        let part = percent(wait.root_part(), 1.0);
        cause += &format!(" Through ranks that were waiting too, {part} goes back to rank {root}.");
    }
    let it = match subject.profile.node(wait.node).parent() {
        Some(_) => format!(
            "On the call path {}, it",
            subject.chain(subject.outwards(wait.node))
        ),
        None => "Outside any region, it".to_owned(),
    };
    let evidence = format!(
        "{it} waited {}{}, {} of the run. {cause} All waits together are {} of the run.",
        duration(wait.row_wait_ns as f64),
        subject.of_team(wait.team),
        percent(wait.share, 1.0),
        percent(mpi.wait_share, 1.0),
    );
    Some(Finding {
        rule: MPI_WAIT,
        headline: format!("{} waits {reason}{blame}.", subject.quoted(region)),
        evidence,
        advice,
        region: Some(region),
        node: Some(wait.node),
        location: subject.location(wait.node),
        rank: is_to_blame.then_some(rank),
        step: None,
    })
}

/// The region whose work is behind the most waiting, on whichever ranks.
pub fn root_cause(subject: &Subject, mpi: &MpiUse) -> Option<Finding> {
    let mut regions = BTreeMap::<_, Vec<&Cause>>::new();
    for cause in mpi.causes.iter().filter(|_| mpi.missing_ranks == 0) {
        regions
            .entry(cause.region.as_deref())
            .or_default()
            .push(cause);
    }
    let sum = |causes: &[&Cause]| causes.iter().map(|it| it.wait_ns as f64).sum::<f64>();
    let (name, mut causes) = (regions.into_iter())
        .filter(|(name, _)| name.is_none_or(|name| subject.run.filter.shows(name)))
        .max_by(|a, b| sum(&a.1).total_cmp(&sum(&b.1)))?;
    let (first, all) = (causes[0], mpi.split.wait_ns() as f64);
    let is_one_rank = first.wait_ns as f64 >= MOST * sum(&causes);
    causes.truncate(if is_one_rank { 1 } else { causes.len() });
    let ns = sum(&causes);
    if !waits_matter(mpi) || ns < NOTABLE * all {
        return None;
    }

    let work = match name {
        Some(name) if is_mpi(name) => format!("time in `{}`", shown(name)),
        Some(name) => format!("work in `{}`", shown(name)),
        None => format!("work {}", outside(subject.run)),
    };
    let place = match is_one_rank {
        true => format!("on rank {}", first.rank),
        false => "on several ranks".to_owned(),
    };
    let much = if ns > all / 2.0 { "Most" } else { "Much" };
    let headline = format!("{much} of the waiting goes back to {work} {place}.");
    let (part, per_rank) = (percent(ns, all), duration(ns / mpi.ranks.len() as f64));
    let mut evidence = format!("That is {part} of it, or {per_rank}{}.", subject.per_rank());
    if !is_one_rank {
        let part = percent(first.wait_ns as f64, all);
        evidence += &format!(" Rank {} has the most, {part} of the waiting.", first.rank);
    }
    let passed_on = ns - causes.iter().map(|it| it.direct_ns as f64).sum::<f64>();
    if passed_on >= LOSS * ns {
        let part = percent(passed_on, ns);
        evidence +=
            &format!(" Of that work's waits, {part} came through ranks that were waiting too.");
    }
    if name.is_some_and(is_mpi) {
        evidence +=
            " A rank leaves a call later than others if it has more to move, or shares its CPU.";
    }
    if let Some((function, part)) = likeliest_function(&causes) {
        evidence += &format!(
            " An estimate from samples puts about {:.0}% of the extra CPU time in `{}`.",
            100.0 * part / ns,
            shown(function),
        );
    }
    let region = name.and_then(|name| subject.run.region_named(name));
    Some(Finding {
        rank: is_one_rank.then_some(first.rank),
        advice: match name.is_some_and(is_mpi) {
            true => "",
            false => ROOT_CAUSE.advice,
        },
        ..subject.finding(ROOT_CAUSE, region, headline, evidence)
    })
}

/// The function with the most of the causes' time, and that time, if it is notable.
fn likeliest_function<'a>(causes: &[&'a Cause]) -> Option<(&'a str, f64)> {
    let (mut functions, mut all) = (BTreeMap::<&str, f64>::new(), 0.0);
    for cause in causes {
        all += cause.wait_ns as f64;
        for function in &cause.estimated_functions {
            *functions.entry(&function.name).or_default() += function.part * cause.wait_ns as f64;
        }
    }
    let most = functions.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    most.filter(|&(_, ns)| ns >= NOTABLE * all)
}

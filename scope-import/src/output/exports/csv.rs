//! A table for spreadsheets: one row for each rank, thread and call path.

use std::fmt;

use scope_trace::ids::NodeId;
use scope_trace::table::plain;

use super::format::Out;
use crate::analysis::counters::{Counters, Pair};
use crate::analysis::profile::Profile;
use crate::error::Result;
use crate::run::Run;

const HEADER: &str = "run,rank,thread,thread_name,node,parent,name,path,file,line,\
                      calls,total_ns,exclusive_ns,min_ns,max_ns";
/// A longer `path` keeps its innermost names. The `parent` column has the rest.
const MAX_PATH_NAMES: usize = 32;

pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    let names = Counters::names_of(runs);
    write!(out, "{HEADER}")?;
    for name in &names {
        write!(out, ",{},{}", Text(name), Text(&format!("own {name}")))?;
    }
    writeln!(out)?;
    for run in runs {
        let profile = run.profile()?;
        let label = Text(run.label());
        let counters = Counters::new(run, &profile);
        let places = Vec::from_iter(names.iter().map(|name| counters.place_of(name)));
        for (at, (rank, shares)) in run.ranks().iter().zip(&profile.ranks).enumerate() {
            for (thread, shares) in rank.thread_ids().zip(&shares.threads) {
                let who = format!(
                    "{label},{},{thread},{}",
                    rank.id,
                    Text(&rank.thread_label(thread))
                );
                let counted = counters.paths_of_thread(at, thread);
                for &(index, stats) in shares {
                    let node = profile.node(index);
                    if !run.shows(node.region()) {
                        continue;
                    }
                    let location = run.location_of(node.region());
                    write!(
                        out,
                        "{who},{index},{},{},{},{},{},{},{},{},{},{}",
                        Number(node.parent),
                        Text(&run.title_of(node.region())),
                        Text(&path(run, &profile, index)),
                        Text(location.map_or("", |at| &at.file)),
                        Number(location.and_then(|at| at.line)),
                        stats.calls,
                        stats.total_ns,
                        stats.exclusive_ns,
                        stats.min_ns,
                        stats.max_ns,
                    )?;
                    write_counts(out, counted.get(&index), &places)?;
                }
            }
        }
    }
    Ok(())
}

/// Ends a row. A cell cannot be marked as a lower bound, so one that lacks some calls stays empty.
fn write_counts(out: Out, pairs: Option<&Vec<Pair>>, places: &[Option<usize>]) -> Result<()> {
    for place in places {
        let pair = pairs
            .zip(*place)
            .map(|(pairs, at)| pairs[at])
            .unwrap_or_default();
        for count in [pair.total, pair.own] {
            write!(out, ",{}", Number(count.sum.filter(|_| !count.is_short)))?;
        }
    }
    Ok(writeln!(out)?)
}

fn path(run: &Run, profile: &Profile, node: NodeId) -> String {
    let mut outward = profile
        .outwards(node)
        .map(|node| run.name_of(node.region()));
    let mut names = Vec::from_iter(outward.by_ref().take(MAX_PATH_NAMES));
    names.extend(outward.next().map(|_| "..."));
    names.reverse();
    names.join(" > ")
}

/// A cell that stays text. It is always quoted, since some locales part cells at `;`.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = plain(self.0).replace('"', "\"\"");
        let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
        write!(f, "\"{}{text}\"", if is_formula { "'" } else { "" })
    }
}

/// A cell that may be empty.
struct Number<T>(Option<T>);

impl<T: Copy + fmt::Display> fmt::Display for Number<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |number| write!(f, "{number}"))
    }
}

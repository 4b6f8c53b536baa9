//! `scope-import recover`: turns what a killed run left behind into ordinary traces.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use scope_trace::journal::{self, Journal};
use scope_trace::output::LeftDrafts;
use scope_trace::spx;
use scope_trace::table::plain;

use crate::analysis::hang::Hang;
use crate::error::{At, Error, Result};
use crate::input::{DAMAGED_JOURNAL, Unfinished};
use crate::output::sink;
use crate::output::text::{hang, unfinished};
use crate::run::Run;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The directory that holds the journals
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Where to write the traces [default: DIR]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Keep each journal after its trace is written
    #[arg(long)]
    keep: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    fs::read_dir(&args.directory).at(&args.directory)?;
    let mut leftovers = journal::find(&args.directory);
    if leftovers.is_empty() {
        return Err(Error::file(
            &args.directory,
            "holds no journal or unsaved state to recover",
        ));
    }
    // Where several runs left something, the latest gets the plain names.
    leftovers.sort_by_cached_key(|path| {
        std::cmp::Reverse(fs::metadata(path).and_then(|it| it.modified()).ok())
    });

    // One rank's trouble, or a reader that has gone away, must not cost the others their traces.
    let (mut failures, mut traces) = (Vec::new(), Recovered::default());
    let mut drafts = LeftDrafts::default();
    for leftover in &leftovers {
        match recover(leftover, args, &mut traces, &mut drafts) {
            Ok(account) => _ = sink::print(|out| Ok(out.write_all(account.as_bytes())?)),
            Err(error) => failures.push(error),
        }
    }
    traces.explain_waits();
    let last = failures.pop();
    failures
        .iter()
        .for_each(|error| sink::note(&format!("error: {error}")));
    last.map_or(Ok(()), Err)
}

/// The traces that were written under their plain names, and so are of one run.
#[derive(Default)]
struct Recovered {
    paths: Vec<PathBuf>,
    was_waiting_in_mpi: bool,
}

impl Recovered {
    /// They are safe by now, so whatever keeps them from being read together is for `inspect` to say.
    fn explain_waits(&self) {
        if self.was_waiting_in_mpi
            && let Ok(found) = Run::open(&self.paths).and_then(|run| Hang::of(&run))
        {
            _ = sink::print(|out| Ok(write!(out, "\n{}", hang::account(&found))?));
        }
    }
}

/// Returns what to tell the user.
fn recover(
    leftover: &Path,
    args: &Args,
    traces: &mut Recovered,
    drafts: &mut LeftDrafts,
) -> Result<String> {
    let mut journal = Journal::open(leftover).at(leftover)?;
    if journal.is_live() {
        return Err(Error::file(
            leftover,
            "its job is still running; `inspect` can read it",
        ));
    }
    let usual = args.output.as_ref().unwrap_or(&args.directory);
    let directory = destination(&journal, usual);
    fs::create_dir_all(&directory).at(&directory)?;
    // A draft can be as large as the trace, so it goes before the disk has to hold both.
    let trace = directory.join(journal.name());
    drafts.remove(&trace);
    journal.write(&directory).at(&trace)?;

    let extras = journal.extras();
    if directory == *usual {
        traces.paths.push(trace.clone());
        traces.was_waiting_in_mpi |= !extras.totals.awaited.is_empty();
    }
    let folded = extras
        .summary
        .iter()
        .flat_map(|summary| &summary.trees)
        .flatten();
    let calls = extras.slices.iter().map(|slice| slice.calls);
    let calls: u64 = calls.chain(folded.map(|node| node.stats.calls)).sum();
    let mut account = format!(
        "{}: recovered {calls} call{}",
        plain(&trace.to_string_lossy()),
        if calls == 1 { "" } else { "s" },
    );
    for (count, what) in [
        (extras.frames.list.len() as u64, "frames"),
        (extras.dropped, "dropped"),
    ] {
        if count > 0 {
            let _ = write!(account, ", {count} {what}");
        }
    }
    account.push('\n');
    account.push_str(&unfinished::open_regions(&Unfinished::of(&journal)));
    if !journal.is_whole() {
        sink::warn(&format!(
            "{}: its file system could not be mapped, so each thread's last chunk may be missing",
            leftover.display()
        ));
    }
    if journal.is_damaged() {
        sink::warn(&format!(
            "{}: {DAMAGED_JOURNAL}; it is kept",
            leftover.display()
        ));
    } else if !args.keep {
        journal.remove().at(leftover)?;
    }
    Ok(account)
}

/// A trace may replace an earlier snapshot of its own recording, and nothing else.
fn destination(journal: &Journal, directory: &Path) -> PathBuf {
    let is_free = |directory: &Path| {
        let trace = directory.join(journal.name());
        if !trace.exists() {
            return true;
        }
        let own: Vec<_> = spx::paths(&trace)
            .iter()
            .filter_map(|path| Some(File::open(path).and_then(spx::read).ok()?.extras))
            .filter(|saved| saved.recording_id == journal.extras().recording_id)
            .collect();
        let is_ahead = own.iter().any(|saved| journal.is_behind(saved));
        if is_ahead {
            sink::warn(&format!(
                "{}: this snapshot has calls that its journal has lost, so it is kept",
                trace.display()
            ));
        }
        !own.is_empty() && !is_ahead
    };
    let mut candidate = directory.to_owned();
    for number in 1.. {
        if is_free(&candidate) {
            break;
        }
        candidate = directory.join(format!("recovered-{number}"));
    }
    candidate
}

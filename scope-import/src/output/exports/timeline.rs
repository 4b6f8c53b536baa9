//! A log for people: each call on a line, with the chain of places that led to it.

use std::io::{self, Write};

use scope_trace::table::{indented, plain, units};
use scope_trace::tree::Open;

use super::format::Out;
use super::stream::{self, Sink, threads};
use super::titles::{rank_title, title};
use crate::error::Result;
use crate::run::Run;

/// Of a longer chain, the outermost and the innermost half of this many links are printed.
const MAX_LINKS: usize = 32;

pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    writeln!(out, "Calls of {}", plain(&title(runs)))?;
    for run in runs {
        let _progress = run.progress("exporting");
        let link = |region| match run.location_of(region) {
            Some(location) => plain(&format!("{location:#}")).into_owned(),
            None => format!("({})", plain(run.name_of(region))),
        };
        let links = run.region_ids().map(link).collect();
        let mut log = Log {
            out,
            run,
            links,
            origin: run.span().start,
        };
        for (rank, thread) in threads(run) {
            let heading = format!(
                "{}, {}",
                rank_title(runs, run, rank),
                rank.thread_label(thread)
            );
            writeln!(log.out, "\n{}", plain(&heading))?;
            writeln!(log.out, "{:>15}  {:>9}  call", "start (s)", "duration")?;
            stream::walk(run, rank, thread, &mut log)?;
        }
    }
    Ok(())
}

struct Log<'a> {
    out: &'a mut dyn Write,
    run: &'a Run,
    /// By region, its location, or its name if it has none.
    links: Vec<String>,
    origin: i64,
}

impl Log<'_> {
    fn write_links(&mut self, calls: &[Open]) -> io::Result<()> {
        let mut links = calls.iter().map(|call| &self.links[call.region.index()]);
        links.try_for_each(|link| write!(self.out, "{link} -> "))
    }
}

impl Sink for Log<'_> {
    fn opened(&mut self, call: &Open, outer: &[Open]) -> io::Result<()> {
        const SECOND: u64 = 1_000_000_000;
        let start = call.start.abs_diff(self.origin);
        let duration = units::duration(call.end.abs_diff(call.start) as f64);
        let name = indented(outer.len(), &plain(&self.run.title_of(call.region)));
        write!(
            self.out,
            "{:>5}.{:09}  {duration:>9}  {name:<32}  at ",
            start / SECOND,
            start % SECOND
        )?;
        if outer.len() < MAX_LINKS {
            self.write_links(outer)?;
        } else {
            let left_out = outer.len() + 1 - MAX_LINKS;
            self.write_links(&outer[..MAX_LINKS / 2])?;
            write!(self.out, "({left_out} more) -> ")?;
            self.write_links(&outer[MAX_LINKS / 2 + left_out..])?;
        }
        writeln!(self.out, "{}", self.links[call.region.index()])
    }
}

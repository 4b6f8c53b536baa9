//! speedscope's own format: for each thread, an evented profile of its calls and a sampled one.

use std::io;

use scope_trace::tree::{Closed, Open};
use serde_json::json;

use super::format::Out;
use super::sampled::Sampled;
use super::stream::{self, Array, Sink, quoted, threads};
use super::titles::{rank_title, title};
use crate::error::Result;
use crate::run::{Rank, Run};

const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";
const EXPORTER: &str = concat!("scope-import@", env!("CARGO_PKG_VERSION"));

pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    let name = quoted(&title(runs));
    write!(
        out,
        r#"{{"$schema":"{SCHEMA}","exporter":"{EXPORTER}","name":{name},"shared":{{"frames":"#
    )?;
    let mut frames = Array::begin(out)?;
    for region in runs.iter().flat_map(Run::regions) {
        let mut frame = json!({"name": region.title()});
        if let Some(at) = region.locations.first() {
            frame["file"] = at.file.as_str().into();
            for (key, number) in [("line", at.line), ("col", at.column)] {
                number
                    .into_iter()
                    .for_each(|number| frame[key] = number.into());
            }
        }
        frames.push(&frame)?;
    }
    for names in runs.iter().filter(|run| run.is_sampled()).map(Run::names) {
        for function in names.functions() {
            let mut frame = json!({"name": function.name});
            if let Some(at) = function.declared {
                frame["file"] = names.file(at.file).into();
                frame["line"] = at.line.into();
            }
            frames.push(&frame)?;
        }
    }
    frames.end()?;

    out.write_all(br#"},"profiles":"#)?;
    let mut profiles = Array::begin(out)?;
    let mut first_frame = 0;
    for run in runs {
        let _progress = run.progress("exporting");
        let span = run.span();
        let (origin, end) = (span.start, span.end.abs_diff(span.start));
        for (rank, thread) in threads(run) {
            let name = quoted(&format!(
                "{}, {}",
                rank_title(runs, run, rank),
                rank.thread_label(thread)
            ));
            let out = profiles.item()?;
            write!(
                out,
                r#"{{"type":"evented","name":{name},"unit":"nanoseconds","#
            )?;
            write!(out, r#""startValue":0,"endValue":{end},"events":"#)?;
            let array = Array::begin(out)?;
            let mut events = Events {
                array,
                first_frame,
                origin,
                open: Vec::new(),
            };
            stream::walk(run, rank, thread, &mut events)?;
            events.array.end()?;
            out.write_all(b"}")?;
        }
        first_frame += run.regions().len();
    }
    for run in runs.iter().filter(|run| run.is_sampled()) {
        for rank in run.ranks() {
            write_samples(
                &mut profiles,
                &rank_title(runs, run, rank),
                run,
                rank,
                first_frame,
            )?;
        }
        first_frame += run.names().functions().len();
    }
    profiles.end()?;
    Ok(out.write_all(b"}\n")?)
}

fn write_samples(
    profiles: &mut Array,
    title: &str,
    run: &Run,
    rank: &Rank,
    first_frame: usize,
) -> Result<()> {
    let Some(sampled) = Sampled::of(run, rank)? else {
        return Ok(());
    };
    for thread in sampled.threads() {
        let name = quoted(&format!("{title}, {}, samples", rank.thread_label(thread)));
        let out = profiles.item()?;
        write!(
            out,
            r#"{{"type":"sampled","name":{name},"unit":"nanoseconds","samples":"#
        )?;
        let (mut stacks, mut count) = (Array::begin(out)?, 0_i64);
        sampled.walk(thread, |sample| {
            count += 1;
            stacks.push(&Vec::from_iter(
                sample.functions.iter().map(|it| first_frame + it.index()),
            ))
        })?;
        stacks.end()?;
        let end = count.saturating_mul(sampled.period_ns);
        write!(out, r#","startValue":0,"endValue":{end},"weights":"#)?;
        let mut weights = Array::begin(out)?;
        (0..count).try_for_each(|_| weights.push(&sampled.period_ns))?;
        weights.end()?;
        out.write_all(b"}")?;
    }
    Ok(())
}

struct Events<'a> {
    array: Array<'a>,
    first_frame: usize,
    origin: i64,
    /// The open calls that are shown, outermost first.
    open: Vec<Open>,
}

impl Events<'_> {
    fn write(&mut self, kind: char, depth: usize, time: i64) -> io::Result<()> {
        let region = self.open[depth].region;
        let (frame, at) = (
            self.first_frame + region.index(),
            time.abs_diff(self.origin),
        );
        write!(
            self.array.item()?,
            r#"{{"type":"{kind}","frame":{frame},"at":{at}}}"#
        )
    }
}

impl Sink for Events<'_> {
    fn opened(&mut self, call: &Open, _: &[Open]) -> io::Result<()> {
        self.open.push(*call);
        self.write('O', self.open.len() - 1, call.start)
    }

    /// Only the innermost frame can close, so calls that outlast this one close and open again.
    fn closed(&mut self, Closed { call, id, .. }: &Closed, _: &[Open]) -> io::Result<()> {
        let own = self.open.partition_point(|open| open.id < *id);
        for depth in (own..self.open.len()).rev() {
            self.write('C', depth, call.end)?;
        }
        self.open.remove(own);
        (own..self.open.len()).try_for_each(|depth| self.write('O', depth, call.end))
    }
}

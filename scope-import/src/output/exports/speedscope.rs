//! speedscope's own format: for each thread, an evented profile of its calls and a sampled one.

use std::collections::BTreeMap;
use std::io;

use scope_trace::tree::{Closed, Open};
use serde_json::json;

use super::format::Out;
use super::sampled::Sampled;
use super::stream::{self, Array, Sink, quoted, threads};
use super::titles::{rank_title, title};
use crate::error::Result;
use crate::output::sink;
use crate::run::{Rank, Run};

const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";
const EXPORTER: &str = concat!("scope-import@", env!("CARGO_PKG_VERSION"));

/// When a call ends, at most this many of those that outlast it are opened again. Otherwise a
/// thousand calls that all cross would take a million events.
const MOST_REOPENED: usize = 8;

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
    let (mut first_frame, mut has_hidden) = (0, false);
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
                shown: Vec::new(),
                hidden: BTreeMap::new(),
                has_hidden: &mut has_hidden,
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
    if has_hidden {
        sink::warn(&format!(
            "more than {MOST_REOPENED} calls outlast one that they began in, so speedscope shows \
             only a part of their total times; chrome has them whole"
        ));
    }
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
    /// The calls that are open in the file, outermost first.
    shown: Vec<Open>,
    /// By id, those that go on but were not opened again. The innermost call is never one of them,
    /// so own times stay exact.
    hidden: BTreeMap<u64, Open>,
    has_hidden: &'a mut bool,
}

impl Events<'_> {
    fn write(&mut self, kind: char, call: &Open, time: i64) -> io::Result<()> {
        let frame = self.first_frame + call.region.index();
        let at = time.abs_diff(self.origin);
        write!(
            self.array.item()?,
            r#"{{"type":"{kind}","frame":{frame},"at":{at}}}"#
        )
    }

    fn show(&mut self, call: &Open, time: i64) -> io::Result<()> {
        self.shown.push(*call);
        self.write('O', call, time)
    }
}

impl Sink for Events<'_> {
    fn opened(&mut self, call: &Open, _: &[Open]) -> io::Result<()> {
        self.show(call, call.start)
    }

    /// Only the innermost frame can close, so calls that outlast this one close and open again.
    fn closed(&mut self, Closed { call, id, .. }: &Closed, _: &[Open]) -> io::Result<()> {
        if self.hidden.remove(id).is_some() {
            return Ok(());
        }
        let mut survivors = Vec::new();
        while let Some(open) = self.shown.pop_if(|open| open.id >= *id) {
            self.write('C', &open, call.end)?;
            if open.id > *id && survivors.len() < MOST_REOPENED {
                survivors.push(open);
            } else if open.id > *id {
                self.hidden.insert(open.id, open);
                *self.has_hidden = true;
            }
        }
        (survivors.iter().rev()).try_for_each(|open| self.show(open, call.end))?;

        let innermost = self.shown.last().map(|open| open.id);
        match (self.hidden.last_entry()).filter(|last| Some(*last.key()) > innermost) {
            Some(last) => {
                let open = last.remove();
                self.show(&open, call.end)
            }
            None => Ok(()),
        }
    }
}

//! Runs that grow in one way, each of which has to cost in proportion.

use std::path::Path;
use std::{fs, io};

use scope_trace::journal::{journal_directory, notes};
use scope_trace::log::Note;
use scope_trace::output::stem;
use scope_trace::{Extras, Frame, FrameValue, ValueKind};

use crate::traces::{self, CALL_NS, START_NS, Shape};

pub struct Case {
    /// What there are more of.
    pub what: &'static str,
    /// How many the smaller run has.
    pub size: usize,
    pub write: fn(&Path, usize) -> io::Result<()>,
    /// Each reads `run`, and may write `out`.
    pub commands: &'static [&'static str],
}

pub const CASES: &[Case] = &[
    Case {
        what: "journals",
        size: 100,
        write: journals,
        commands: &["recover run --keep -o out"],
    },
    Case {
        what: "scalars",
        size: 2000,
        write: scalars,
        commands: &["inspect run", "report run -o out", "plot run -o out"],
    },
    Case {
        what: "crossed calls",
        size: 300,
        write: |run, regions| traces::write(run, 1, regions, Shape::Crossed { regions }),
        commands: &["export speedscope run -o out", "export chrome run -o out"],
    },
    Case {
        what: "steps with new names",
        size: 500,
        write: new_names,
        commands: &["inspect run", "export frames-json run -o out"],
    },
    Case {
        what: "steps",
        size: 300_000,
        write: |run, count| steps(run, 4 * count, 4),
        commands: &["inspect run", "report run -o out"],
    },
];

/// A run in which a region that is called `step` has all the others in it.
pub fn steps(run: &Path, calls: usize, regions: usize) -> io::Result<()> {
    traces::write_with(run, 1, calls, Shape::Steps { regions }, |extras| {
        extras.regions[0].name = "step".into();
    })
}

/// Those of ranks that were killed before their first call.
fn journals(run: &Path, ranks: usize) -> io::Result<()> {
    for rank in 0..ranks as u32 {
        let (name, mut bytes) = ("profile".to_owned(), notes::header());
        let journal = journal_directory(&stem(&run.join(&name), rank), rank.into());
        let began = Note::Began {
            recording_id: rank.into(),
            is_mapped: true,
        };
        notes::put(&began, &mut bytes);
        notes::put(&Note::Output { name, rank }, &mut bytes);
        fs::create_dir_all(&journal)?;
        fs::write(journal.join(notes::FILE), bytes)?;
    }
    Ok(())
}

/// Each frame sets a scalar of its own.
fn scalars(run: &Path, count: usize) -> io::Result<()> {
    traces::write_with(run, 1, count, Shape::Steps { regions: 1 }, |extras| {
        add_frames(extras, count);
        for frame in 0..count as u32 {
            extras.frames.names.push(format!("scalar_{frame}"));
            extras.frames.values.push(FrameValue {
                frame,
                name: frame,
                kind: ValueKind::Scalar,
                value: 1.0,
            });
        }
    })
}

/// Each frame calls a region of its own.
fn new_names(run: &Path, regions: usize) -> io::Result<()> {
    traces::write_with(run, 1, regions, Shape::Steps { regions }, |extras| {
        add_frames(extras, regions);
    })
}

/// Each is as long as a call.
fn add_frames(extras: &mut Extras, count: usize) {
    extras
        .frames
        .list
        .extend((0..count as i64).map(|step| Frame {
            step,
            start: START_NS + step * CALL_NS,
            end: START_NS + (step + 1) * CALL_NS,
        }));
}

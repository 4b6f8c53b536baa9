//! The source files that a report embeds.

mod highlight;
mod wishes;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use scope_trace::Location;
use serde::Serialize;

use self::highlight::Highlighter;
use self::wishes::Wanted;
pub use self::wishes::Wishes;
use crate::analysis::findings::shown;
pub use crate::output::sources::Root;
use crate::output::sources::{self, Found};

/// Of a longer file, only the parts around its regions are kept.
const LONGEST_WHOLE_FILE: usize = 1500;
/// The lines kept before and after a region.
const CONTEXT: usize = 30;
/// The lines kept of one region.
const LONGEST_SPAN: usize = 600;
/// The bytes of source in one report. The files with the most time are served first.
const BUDGET: usize = 1 << 20;

#[derive(Serialize)]
pub struct SourceFile {
    pub name: String,
    /// Why the text is absent or may not be what ran, as the rest of a sentence about the file.
    problem: Option<String>,
    excerpts: Vec<Excerpt>,
}

#[derive(Serialize)]
struct Excerpt {
    first: usize,
    lines: Vec<Vec<String>>,
}

struct Loaded {
    found: Found,
    text: String,
    /// Indices of the lines to show.
    kept: Vec<Range<usize>>,
}

/// Reads and highlights the files. One that was modified after `ran` may have changed.
pub fn embed(wanted: &[Wanted], root: &Root, ran: Option<SystemTime>) -> Vec<SourceFile> {
    let mut budget = BUDGET;
    let loaded = Vec::from_iter(wanted.iter().map(|file| load(file, root, &mut budget)));
    let files = wanted.par_iter().zip(loaded).map(|(wanted, loaded)| {
        let (problem, excerpts) = match loaded {
            Err(problem) => (Some(problem), Vec::new()),
            Ok(Loaded { found, text, kept }) => {
                let lines = Vec::from_iter(text.lines());
                let mut highlighter = Highlighter::new(&found.path, &lines);
                let excerpt = |range: Range<usize>| Excerpt {
                    first: range.start + 1,
                    lines: highlighter.excerpt(range),
                };
                let problem =
                    doubt(&found, root).or_else(|| change(&found.path, &lines, wanted, ran));
                (problem, kept.into_iter().map(excerpt).collect())
            }
        };
        SourceFile {
            name: shown(wanted.name),
            problem,
            excerpts,
        }
    });
    files.collect()
}

fn load(wanted: &Wanted, root: &Root, budget: &mut usize) -> Result<Loaded, String> {
    let no_room = || {
        format!(
            "is left out, as a report holds {} MiB of source",
            BUDGET >> 20
        )
    };
    let found = root.find(wanted.name).map_err(|why| why.to_string())?;
    if *budget == 0 {
        return Err(no_room());
    }
    let text = sources::read(&found.path)?;
    let lines = Vec::from_iter(text.lines());
    let kept = kept_lines(lines.len(), &wanted.places);
    let size = kept
        .iter()
        .flat_map(|range| &lines[range.clone()])
        .map(|line| line.len() + 1)
        .sum();
    *budget = budget.checked_sub(size).ok_or_else(no_room)?;
    Ok(Loaded { found, text, kept })
}

fn kept_lines(count: usize, places: &[Location]) -> Vec<Range<usize>> {
    let around = |place: &Location| {
        if count <= LONGEST_WHOLE_FILE {
            return 0..count;
        }
        let first = (place.line.unwrap_or(1) as usize).min(count);
        // With no end on record, the code that was measured is still most likely just below.
        let last = place
            .end_line
            .map_or(first + 3 * CONTEXT, |last| last as usize);
        let last = last.clamp(first, first + LONGEST_SPAN);
        first.saturating_sub(CONTEXT + 1)..(last + CONTEXT).min(count)
    };
    let mut ranges = Vec::from_iter(places.iter().map(around));
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}

fn doubt(found: &Found, root: &Root) -> Option<String> {
    found.is_doubtful.then(|| {
        let path = shown(&root.relative(&found.path).to_string_lossy());
        format!("was not found; shown is {path}, which may only share its name")
    })
}

/// Traces hold no checksum of the sources, so this goes by their length and their date. A date
/// proves nothing, as a copy or a fresh checkout has a new one too.
fn change(path: &Path, lines: &[&str], wanted: &Wanted, ran: Option<SystemTime>) -> Option<String> {
    let last = wanted
        .places
        .iter()
        .filter_map(|place| place.end_line.max(place.line))
        .max();
    if let Some(last) = last.filter(|&last| last as usize > lines.len()) {
        return Some(format!(
            "has changed since the run: it no longer has a line {last}"
        ));
    }
    let modified = fs::metadata(path).and_then(|file| file.modified()).ok()?;
    if wanted.built.is_some_and(|built| modified > built) {
        return Some("is newer than the program that ran, so its lines may have moved".into());
    }
    (modified > ran?).then(|| "is newer than the run, so it may have changed".into())
}

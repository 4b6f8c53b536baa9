//! The source files that a report embeds.

mod excerpts;
mod highlight;
mod wishes;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::Serialize;

use self::excerpts::Kept;
use self::highlight::Highlighter;
use self::wishes::Wanted;
pub use self::wishes::Wishes;
use crate::analysis::findings::shown;
pub use crate::output::sources::Root;
use crate::output::sources::{self, Found};

/// The bytes of source in one report. The files with the most time are served first.
const BUDGET: usize = 1 << 20;

#[derive(Serialize)]
pub struct SourceFile {
    pub name: String,
    /// Why the text is absent or may not be what ran, as the rest of a sentence about the file.
    problem: Option<String>,
    /// Whether the text can be taken for the one that ran, so that its lines are shaded and quoted.
    fits: bool,
    /// How many lines it has.
    length: usize,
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
    kept: Kept,
}

/// Reads and highlights the files. One that was modified after `ran` may have changed.
pub fn embed(wanted: &[Wanted], root: &Root, ran: Option<SystemTime>) -> Vec<SourceFile> {
    let loaded = load_all(wanted, root);
    let files = wanted.par_iter().zip(loaded).map(|(wanted, loaded)| {
        let absent = |problem| SourceFile {
            name: shown(wanted.name),
            problem,
            fits: false,
            length: 0,
            excerpts: Vec::new(),
        };
        let Loaded { found, text, kept } = match loaded {
            Ok(loaded) => loaded,
            Err(problem) => return absent(Some(problem)),
        };
        let lines = Vec::from_iter(text.lines());
        let mut highlighter = Highlighter::new(&found.path, &lines);
        let excerpt = |range: Range<usize>| Excerpt {
            first: range.start + 1,
            lines: highlighter.excerpt(range),
        };
        let misfit = doubt(&found, root).or_else(|| shortness(&lines, wanted));
        SourceFile {
            fits: misfit.is_none(),
            length: lines.len(),
            excerpts: kept.ranges.into_iter().map(excerpt).collect(),
            ..absent(misfit.or_else(|| newness(&found.path, wanted, ran)))
        }
    });
    files.collect()
}

/// Gives each file what it needs most, and then what room is left to those that want more.
fn load_all(wanted: &[Wanted], root: &Root) -> Vec<Result<Loaded, String>> {
    let mut order = Vec::from_iter(wanted.iter().enumerate());
    order.sort_by(|(_, a), (_, b)| b.weight.total_cmp(&a.weight));
    let mut budget = BUDGET;
    let loaded = order
        .into_iter()
        .map(|(at, it)| (at, load(it, root, &mut budget)));
    let mut loaded = Vec::from_iter(loaded);
    for (at, file) in &mut loaded {
        let Ok(file) = file else { continue };
        let more = Kept::most(&file.text, &wanted[*at]);
        if let Some(rest) = (budget + file.kept.size).checked_sub(more.size) {
            (budget, file.kept) = (rest, more);
        }
    }
    loaded.sort_by_key(|&(at, _)| at);
    loaded.into_iter().map(|(_, file)| file).collect()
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
    let kept = Kept::least(&text, wanted);
    *budget = budget.checked_sub(kept.size).ok_or_else(no_room)?;
    Ok(Loaded { found, text, kept })
}

fn doubt(found: &Found, root: &Root) -> Option<String> {
    found.is_doubtful.then(|| {
        let path = shown(&root.relative(&found.path).to_string_lossy());
        format!("was not found; shown is {path}, which may only share its name")
    })
}

/// Traces hold no checksum of the sources, so only a file's length can prove that it has changed.
fn shortness(lines: &[&str], wanted: &Wanted) -> Option<String> {
    let places = wanted.places.iter().chain(&wanted.further);
    let last = places.filter_map(|it| it.end_line.max(it.line)).max()?;
    (last as usize > lines.len())
        .then(|| format!("has changed since the run: it no longer has a line {last}"))
}

/// A date proves nothing, as a copy or a fresh checkout has a new one too.
fn newness(path: &Path, wanted: &Wanted, ran: Option<SystemTime>) -> Option<String> {
    let modified = fs::metadata(path).and_then(|file| file.modified()).ok()?;
    if wanted.built.is_some_and(|built| modified > built) {
        return Some("is newer than the program that ran, so its lines may have moved".into());
    }
    (modified > ran?).then(|| "is newer than the run, so it may have changed".into())
}

//! The files that a report refers to, and the places in them whose text it wants.

use std::path::Path;
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use scope_trace::Location;

/// Samples are all over a long file, so only this many of its lines are sure of their text.
const MOST_FIRST_LINES: usize = 50;

/// A file that the trace or the debug information names.
#[derive(Default)]
pub struct Wanted<'a> {
    pub name: &'a str,
    pub places: Vec<Location>,
    /// Those whose text is kept if there is room to spare.
    pub further: Vec<Location>,
    /// When the oldest binary that has its code was built, if it was sampled.
    pub built: Option<SystemTime>,
    /// The largest share of the time that one of its places has. The heaviest files are served first.
    pub weight: f64,
}

/// The files in the order that they were first asked for.
#[derive(Default)]
pub struct Wishes<'a> {
    pub files: Vec<Wanted<'a>>,
    numbers: FxHashMap<&'a str, usize>,
    /// How many of the files are from debug information. They are asked for before the regions' are.
    compiled: usize,
    sampled_lines: u32,
}

impl<'a> Wishes<'a> {
    /// Adds a place of a region that has this `share` of the run, and returns the number of its file.
    pub fn add(&mut self, place: &'a Location, share: f64) -> usize {
        let number = self.number(&place.file, self.compiled, share);
        self.files[number].places.push(place.clone());
        number
    }

    /// The same for a line that debug information names. The costliest come first.
    pub fn add_line(&mut self, name: &'a str, line: u32, share: f64) -> usize {
        /// A line that costs this much is kept however many came before it.
        const LARGE_SHARE: f64 = 0.01;
        let number = self.number(name, 0, share);
        self.compiled = self.files.len();
        let file = &mut self.files[number];
        let mut place = Location::new(name, Some(line));
        place.end_line = place.line;
        match file.places.len() < MOST_FIRST_LINES || share >= LARGE_SHARE {
            true => file.places.push(place),
            false => file.further.push(place),
        }
        number
    }

    /// The same for a line that has samples.
    pub fn add_sampled(&mut self, name: &'a str, line: u32, built: Option<SystemTime>) -> usize {
        // The hottest come first, so the tenth has at most a tenth of the samples.
        self.sampled_lines += 1;
        let number = self.add_line(name, line, 1.0 / f64::from(self.sampled_lines));
        let file = &mut self.files[number];
        file.built = file.built.into_iter().chain(built).min();
        number
    }

    /// A region has its file's path as it was typed, and debug information has the whole of it.
    /// So `name` is taken for the only one of the first `compiled` files that ends with it.
    fn number(&mut self, name: &'a str, compiled: usize, share: f64) -> usize {
        let number = *self.numbers.entry(name).or_insert_with(|| {
            let mut same =
                (0..compiled).filter(|&it| Path::new(self.files[it].name).ends_with(name));
            if let (Some(only), None) = (same.next(), same.next()) {
                return only;
            }
            self.files.push(Wanted {
                name,
                ..Wanted::default()
            });
            self.files.len() - 1
        });
        self.files[number].weight = self.files[number].weight.max(share);
        number
    }
}

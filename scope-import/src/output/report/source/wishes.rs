//! The files that a report refers to, and the places in them whose text it wants.

use std::path::Path;
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use scope_trace::Location;

/// Samples are all over a long file, so the text is kept only around this many of its places.
const MOST_SAMPLED_PLACES: usize = 50;

/// A file that the trace or the debug information names.
pub struct Wanted<'a> {
    pub name: &'a str,
    pub places: Vec<Location>,
    /// When the oldest binary that has its code was built, if it was sampled.
    pub built: Option<SystemTime>,
}

/// The files in the order that they were first asked for, which is the order they are served in.
#[derive(Default)]
pub struct Wishes<'a> {
    pub files: Vec<Wanted<'a>>,
    numbers: FxHashMap<&'a str, usize>,
    /// How many of the files have samples. They are asked for before the regions' are.
    sampled: usize,
}

impl<'a> Wishes<'a> {
    /// Adds a region's place, and returns the number of its file.
    pub fn add(&mut self, place: &'a Location) -> usize {
        let number = self.number(&place.file, self.sampled);
        self.files[number].places.push(place.clone());
        number
    }

    /// The same for a line that has samples. The hottest come first.
    pub fn add_sampled(&mut self, name: &'a str, line: u32, built: Option<SystemTime>) -> usize {
        let number = self.number(name, 0);
        self.sampled = self.files.len();
        let file = &mut self.files[number];
        file.built = file.built.into_iter().chain(built).min();
        if file.places.len() < MOST_SAMPLED_PLACES {
            let mut place = Location::new(name, Some(line));
            place.end_line = place.line;
            file.places.push(place);
        }
        number
    }

    /// A region has its file's path as it was typed, and debug information has the whole of it.
    /// So `name` is taken for the only one of the first `sampled` files that ends with it.
    fn number(&mut self, name: &'a str, sampled: usize) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            let mut same =
                (0..sampled).filter(|&it| Path::new(self.files[it].name).ends_with(name));
            if let (Some(only), None) = (same.next(), same.next()) {
                return only;
            }
            self.files.push(Wanted {
                name,
                places: Vec::new(),
                built: None,
            });
            self.files.len() - 1
        })
    }
}

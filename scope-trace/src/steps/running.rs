//! The timer table of a session that is under way, which a program may print in every step.
//!
//! Going through all frames each time would cost the square of their number. So the sums of the
//! older ones are kept, and only the latest are read again:
//!
//! ```text
//! frames   0 1 2 3 4 5 6 | 7 8 9 | 10 11
//!          settled         |       `next`: once that is `lag` frames old, it takes over
//!                          the bookmark
//! ```
//!
//! A call adds to its frames only when it ends, so a long one can change those that were settled.
//! Then all is read again, and from then on frames are settled twice as late.

use std::collections::BTreeMap;
use std::io;

use super::declared::Declared;
use super::part::{Part, join};
use super::row::Timing;
use super::table_options::TableOptions;
use super::timer_table::{Coverage, RankSums, Sums, lay_out};
use super::{Steps, room};
use crate::log::{Bookmark, Excerpt, Logbook};
use crate::model::{RegionInfo, mark_throttled};

/// What the last table has left for the next. A reset of the recording needs a new one.
#[derive(Debug, Default)]
pub struct RunningTable {
    settled: Settled,
    next: Option<Bookmark>,
    lag: usize,
    basis: Basis,
    /// How many frames it has read, over all its tables.
    pub frames_read: u64,
    /// Whether a summary ran out of memory for its times by frame.
    pub lacks_frame_times: bool,
}

/// The sums of the frames before a bookmark.
#[derive(Debug, Default)]
struct Settled {
    bookmark: Bookmark,
    /// What [`Excerpt::earlier_calls`] said when they were made.
    earlier_calls: u64,
    sums: NamedSums,
}

/// The paths differ from one excerpt to the next, so these go by name.
#[derive(Clone, Debug, Default)]
struct NamedSums {
    timings: BTreeMap<String, Timing>,
    /// Its own timings are empty.
    rest: RankSums,
}

/// What sums depend on besides the calls and the frames.
#[derive(Debug, Default)]
struct Basis {
    rank: u32,
    denominator: String,
    scalars: Option<Vec<String>>,
    catalog: Vec<String>,
    regions: Vec<String>,
}

impl Basis {
    fn extends(&self, earlier: &Self) -> bool {
        (self.rank, &self.denominator) == (earlier.rank, &earlier.denominator)
            && self.scalars == earlier.scalars
            && self.catalog.starts_with(&earlier.catalog)
            && self.regions.starts_with(&earlier.regions)
    }
}

impl RunningTable {
    /// The table of `book` at the time `now`. `regions` is asked for after the calls are read.
    pub fn table(
        &mut self,
        book: &Logbook,
        rank: u32,
        now: i64,
        regions: impl Fn() -> Vec<RegionInfo>,
        options: &TableOptions,
    ) -> io::Result<String> {
        room::require(0)?;
        // Its calls are counted first. If one ends before the sums are made, the next table notices.
        let due = self.take_due(book)?;
        let (excerpt, (trees, busy), declared) = loop {
            let excerpt = Excerpt::take(book, &self.settled.bookmark)?;
            let trees = book.trees();
            let (declared, basis) = describe(book, rank, regions(), options);
            let is_late = excerpt.earlier_calls()? != self.settled.earlier_calls;
            let holds = basis.extends(&self.basis) && self.settled.bookmark.holds(book);
            self.basis = basis;
            if self.settled.bookmark.is_beginning() || holds && !is_late {
                break (excerpt, trees, declared);
            }
            self.settled = Settled::default();
            self.lag = if is_late { 2 * self.lag + 1 } else { self.lag };
        };
        self.frames_read += excerpt.frames.list.len() as u64;
        self.lacks_frame_times |= excerpt.lacks_frame_times;
        let coverage = match excerpt.frames.list.is_empty() {
            true => Coverage::WholeSession,
            false => Coverage::Frames,
        };
        let part = Part::recent(rank, &excerpt, &trees, declared, self.basis.regions.clone());
        let sums = self.sum(&join(&[part], coverage)?, due)?;
        if coverage == Coverage::Frames && self.next.is_none() {
            self.next = Some(Bookmark::here(book));
        }

        let (paths, timings): (Vec<_>, _) = sums.timings.into_iter().unzip();
        let mut all = Sums::default();
        all.add(RankSums {
            timings,
            ..sums.rest
        });
        let start = book
            .ledger
            .read()
            .wall_anchor
            .map_or(0, |it| it.monotonic_ns);
        let elapsed = now.saturating_sub(start) as f64 / 1e9;
        Ok(lay_out(
            &paths,
            all,
            coverage,
            &[elapsed],
            busy > 1,
            options,
        ))
    }

    /// The next bookmark if it is old enough to take over, with no sums yet.
    fn take_due(&mut self, book: &Logbook) -> io::Result<Option<Settled>> {
        let ended = book.ledger.read().ended().0;
        let Some(bookmark) = self.next.take_if(|next| ended > next.frame + self.lag) else {
            return Ok(None);
        };
        Ok(Some(Settled {
            earlier_calls: Excerpt::take(book, &bookmark)?.earlier_calls()?,
            bookmark,
            sums: NamedSums::default(),
        }))
    }

    /// Adds `steps` to what is settled, and settles those of them that are before `due`.
    fn sum(&mut self, steps: &Steps, mut due: Option<Settled>) -> io::Result<NamedSums> {
        let earlier = self.settled.sums.clone();
        let named = |sums: &RankSums| {
            let (mut timings, mut rest) = (earlier.timings.clone(), sums.clone());
            timings.extend(steps.paths().iter().cloned().zip(rest.timings.drain(..)));
            NamedSums { timings, rest }
        };
        let so_far = |path| earlier.timings.get(path).copied().unwrap_or_default();
        let mut sums = RankSums {
            timings: steps.paths().iter().map(so_far).collect(),
            ..earlier.rest
        };
        let scalar = steps.find_scalar(&self.basis.denominator);
        steps.for_each_row(&steps.ranks()[0], |row| {
            if let Some(due) = due.take_if(|it| it.bookmark.frame == sums.frames) {
                self.settled = Settled {
                    sums: named(&sums),
                    ..due
                };
            }
            sums.add(row, scalar);
            Ok(())
        })?;
        Ok(named(&sums))
    }
}

fn describe(
    book: &Logbook,
    rank: u32,
    mut regions: Vec<RegionInfo>,
    options: &TableOptions,
) -> (Declared, Basis) {
    let ledger = book.ledger.read();
    mark_throttled(&mut regions, ledger.stacks.throttled());
    let declared = Declared::from_metadata(&ledger.metadata);
    let basis = Basis {
        rank,
        denominator: options.denominator.clone(),
        scalars: declared.scalars.clone(),
        catalog: declared.catalog().map(str::to_owned).collect(),
        regions: regions.iter().map(|it| it.title().into_owned()).collect(),
    };
    (declared, basis)
}

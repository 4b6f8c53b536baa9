//! Collects one rank's frames, and the region times that arrive for them in any order.

use super::spool::{Spool, Stored};
use crate::model::{Frame, FrameValue, Frames, ValueKind};
use crate::tree::FrameTime;

/// Frames are stored and read back this many at a time.
pub(super) const WINDOW: usize = 256;
/// How many times wait in memory before they are sorted into their windows.
const BATCH: usize = 1 << 15;

/// One rank's frames, in a [`Spool`].
#[derive(Debug)]
pub struct RankSteps {
    /// The rank.
    pub rank: u32,
    /// How many frames it has.
    pub frames: usize,
    /// About how many numbers were measured or given in them.
    pub(crate) numbers: u64,
    pub(super) windows: Vec<Window>,
    /// The regions that ran in some frame, by their index in the rank's table.
    pub(super) regions: Vec<(u32, String)>,
    /// The names that values refer to.
    pub(super) names: Vec<ValueName>,
}

#[derive(Debug)]
pub(super) struct Window {
    pub frames: Stored<Frame>,
    pub values: Stored<FrameValue>,
    pub times: Vec<Stored<FrameTime>>,
}

impl Window {
    /// Its size in the spool.
    pub fn bytes(&self) -> usize {
        let times: usize = self.times.iter().map(|times| times.length).sum();
        self.frames.length + self.values.length + times
    }
}

/// One name can serve both for a scalar and for a path.
#[derive(Debug)]
pub(super) struct ValueName {
    pub name: String,
    pub is_scalar: bool,
    pub is_path: bool,
}

/// For each region, the sum of its pieces since it last moved to another frame.
#[derive(Debug, Default)]
pub(crate) struct RunningSums(Vec<Option<FrameTime>>);

impl RunningSums {
    /// Returns the sum that `piece` takes the place of, if it begins another.
    #[inline]
    pub fn add(&mut self, piece: FrameTime) -> Option<FrameTime> {
        let region = piece.region as usize;
        if region >= self.0.len() {
            self.0.resize(region + 1, None);
        }
        match &mut self.0[region] {
            Some(sum) if sum.frame == piece.frame => {
                sum.add(&piece);
                None
            }
            sum => sum.replace(piece),
        }
    }

    /// The last sum of each region.
    pub fn rest(&self) -> impl Iterator<Item = FrameTime> {
        self.0.iter().flatten().copied()
    }
}

/// A [`RankSteps`] that still takes times.
#[derive(Debug)]
pub struct RankBuilder<'a> {
    spool: &'a Spool,
    steps: RankSteps,
    sums: RunningSums,
    batch: Vec<FrameTime>,
}

impl<'a> RankBuilder<'a> {
    /// Stores the frames and their values.
    pub fn new(spool: &'a Spool, rank: u32, frames: &Frames) -> Self {
        let unused = |name: &String| ValueName {
            name: name.clone(),
            is_scalar: false,
            is_path: false,
        };
        let mut names = Vec::from_iter(frames.names.iter().map(unused));
        for value in &frames.values {
            let name = &mut names[value.name as usize];
            name.is_scalar |= value.kind == ValueKind::Scalar;
            name.is_path |= value.kind != ValueKind::Scalar;
        }

        let mut later = &frames.values[..];
        let store_window = |(index, list)| {
            let count = later.partition_point(|value| value.frame as usize / WINDOW <= index);
            let values;
            (values, later) = later.split_at(count);
            Window {
                frames: spool.store(list),
                values: spool.store(values),
                times: Vec::new(),
            }
        };
        let windows = frames.list.chunks(WINDOW).enumerate().map(store_window);
        Self {
            spool,
            steps: RankSteps {
                rank,
                frames: frames.list.len(),
                numbers: (frames.list.len() + frames.values.len()) as u64,
                windows: windows.collect(),
                regions: Vec::new(),
                names,
            },
            sums: RunningSums::default(),
            batch: Vec::new(),
        }
    }

    /// Adds a piece of a region's time in a frame.
    #[inline]
    pub fn add(&mut self, piece: FrameTime) {
        if let Some(sum) = self.sums.add(piece) {
            self.batch.push(sum);
            if self.batch.len() >= BATCH {
                self.store_batch();
            }
        }
    }

    fn store_batch(&mut self) {
        let window_of = |time: &FrameTime| time.frame as usize / WINDOW;
        self.steps.numbers += 2 * self.batch.len() as u64;
        self.batch.sort_by_key(window_of);
        for times in self.batch.chunk_by(|a, b| window_of(a) == window_of(b)) {
            if let Some(window) = self.steps.windows.get_mut(window_of(&times[0])) {
                window.times.push(self.spool.store(times));
            }
        }
        self.batch.clear();
    }

    /// Names the regions that were given times.
    pub fn finish<'n>(mut self, name_of: impl Fn(u32) -> &'n str) -> RankSteps {
        self.batch.extend(self.sums.rest());
        self.store_batch();
        let regions = self.sums.rest().map(|time| time.region);
        self.steps.regions = regions.map(|r| (r, name_of(r).to_owned())).collect();
        self.steps
    }
}

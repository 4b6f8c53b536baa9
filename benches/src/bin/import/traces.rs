//! Synthetic runs of a given shape.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use scope_trace::output::{stem, with_suffix};
use scope_trace::spt::{ColumnWriter, Heading, lay_out};
use scope_trace::spx::{Checksum, Writer};
use scope_trace::{Extras, RegionInfo, Slice, ThreadInfo};

/// When a run begins, and how far it gets with each call on average.
pub const START_NS: i64 = 1_000_000_000;
pub const CALL_NS: i64 = 1063;

/// What each rank of a run does.
#[derive(Clone, Copy)]
pub enum Shape {
    /// Steps that each call this many regions in turn, in nested groups of three.
    Steps { regions: usize },
    /// One region that recurses this deep, again and again.
    Recursion { depth: usize },
    /// This many regions that all begin, and then end in the same order.
    Crossed { regions: usize },
}

impl Shape {
    /// One round of the program: `(region, is_begin)`.
    fn round(self) -> Vec<(usize, bool)> {
        match self {
            Self::Recursion { depth } => [vec![(0, true); depth], vec![(0, false); depth]].concat(),
            Self::Crossed { regions } => {
                let all = |is_begin| (0..regions).map(move |region| (region, is_begin));
                all(true).chain(all(false)).collect()
            }
            Self::Steps { regions } => {
                let mut events = vec![(0, true)];
                for group in Vec::from_iter(1..regions).chunks(3) {
                    events.push((group[0], true));
                    events.extend(group[1..].iter().flat_map(|&r| [(r, true), (r, false)]));
                    events.push((group[0], false));
                }
                events.push((0, false));
                events
            }
        }
    }
}

/// Writes `.spt` and `.spx` files of about `calls` calls in all.
pub fn write(directory: &Path, ranks: u32, calls: usize, shape: Shape) -> io::Result<()> {
    write_with(directory, ranks, calls, shape, |_| {})
}

/// The same, with a `change` to the names or the frames.
pub fn write_with(
    directory: &Path,
    ranks: u32,
    calls: usize,
    shape: Shape,
    change: impl FnOnce(&mut Extras),
) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let round = shape.round();
    let rounds = calls / ranks as usize / (round.len() / 2);
    let regions = round
        .iter()
        .map(|&(region, _)| region + 1)
        .max()
        .unwrap_or(0);
    let mut counts = vec![0; regions];
    round
        .iter()
        .filter(|(_, is_begin)| *is_begin)
        .for_each(|&(r, _)| counts[r] += rounds as u64);

    let region = |index| RegionInfo::new(format!("region_{index}"), []);
    let slice = |(region, &calls)| Slice {
        region,
        thread: 0,
        calls,
    };
    let mut extras = Extras {
        regions: (0..regions).map(region).collect(),
        threads: vec![ThreadInfo {
            is_main: true,
            ..ThreadInfo::default()
        }],
        slices: (0..).zip(&counts).map(slice).collect(),
        ..Extras::default()
    };
    change(&mut extras);
    for rank in 0..ranks {
        let stem = stem(&directory.join("profile"), rank);
        let trace = with_suffix(&stem, ".spt");
        write_calls(&File::create(&trace)?, rank, &extras, &round, rounds)?;
        let companion = File::create(with_suffix(&stem, ".spx"))?;
        Writer::new(companion, Checksum::of(File::open(&trace)?)?)?.finish(&extras)?;
    }
    Ok(())
}

fn write_calls(
    file: &File,
    rank: u32,
    extras: &Extras,
    round: &[(usize, bool)],
    rounds: usize,
) -> io::Result<()> {
    let regions = extras.regions.iter().zip(&extras.slices);
    let headings: Vec<_> = regions
        .map(|(region, slice)| Heading {
            name: &region.name,
            location: None,
            calls: slice.calls,
        })
        .collect();
    let buffer = ((4 << 20) / headings.len()).min(round.len() * rounds);
    let columns = lay_out(file, rank, &headings)?.into_iter();
    let mut writers = columns
        .map(|at| ColumnWriter::new(file, at, buffer))
        .collect::<io::Result<Vec<_>>>()?;

    let (mut time, mut random) = (START_NS, u64::from(rank) + 1);
    let mut open = Vec::from_iter(writers.iter().map(|_| Vec::new()));
    for _ in 0..rounds {
        for &(region, is_begin) in round {
            random = random
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            time += 20 + (random >> 54) as i64;
            if is_begin {
                open[region].push(writers[region].begin(time)?);
            } else if let Some(slot) = open[region].pop() {
                writers[region].end(slot, time)?;
            }
        }
    }
    writers.iter_mut().try_for_each(ColumnWriter::flush)
}

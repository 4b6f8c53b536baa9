//! Reads one rank from its `.spt` trace and the `.spx` file beside it.

use std::path::Path;

use rayon::prelude::*;
use scope_trace::spt::{self, Columns, Damage, Entry, Index, ReadError};
use scope_trace::spx::{self, Checksum};
use scope_trace::table::units;
use scope_trace::{Extras, Location, RegionInfo};

use super::parts::scan::{self, BLOCK_CALLS, Block, Lanes, Scan};
use super::parts::{
    Companion, Encoding, Handle, Input, InputFile, Options, Part, SALVAGE_HINT, SALVAGED, Source,
    Summed, Thread, WITHOUT_EXTRAS, decode, decode_name, incomplete_if,
};
use crate::error::{At, Error, Result};

const OTHER_SNAPSHOT: &str = "it is from another snapshot";

/// Calls that lie together, and as far as is known are of one thread.
struct Stretch {
    /// Index into [`Index::regions`].
    entry: u32,
    region: u32,
    thread: u32,
    calls: u64,
    columns: Columns,
}

pub(super) fn read(source: Source, options: &Options) -> Result<Input> {
    let file = source.file.handle()?;
    let mut trace = Trace {
        source: &source,
        file,
        salvage: options.salvage,
        has_losses: false,
        lost_extras: false,
        warnings: Vec::new(),
    };
    let mut part = trace.index()?.map(|index| trace.part(&index)).transpose()?;
    let mut metadata = incomplete_if(trace.lost_extras, WITHOUT_EXTRAS);
    metadata.extend(incomplete_if(trace.has_losses, SALVAGED));
    let warnings = trace.warnings;
    if let Some(part) = &mut part {
        part.rank.sources.push(source);
    }
    Ok(Input {
        parts: Vec::from_iter(part),
        warnings,
        metadata,
        ..Input::default()
    })
}

struct Trace<'a> {
    source: &'a Source,
    file: Handle,
    salvage: bool,
    /// Whether salvaging left out any call.
    has_losses: bool,
    /// Whether it has an `.spx` file that is of no use.
    lost_extras: bool,
    warnings: Vec<String>,
}

impl Trace<'_> {
    fn warn(&mut self, warning: String) {
        self.warnings
            .push(format!("{}: {warning}", self.source.path().display()));
    }

    /// `None` for a trace of which there is nothing to salvage.
    fn index(&mut self) -> Result<Option<Index>> {
        let (path, length) = (self.source.path(), self.source.file.length);
        match spt::salvage_index(self.file.range(0..length), length) {
            Ok((index, None)) => Ok(Some(index)),
            Err(error @ ReadError::Io(_)) => Err(Error::file(path, error)),
            Ok((index, Some(damage))) if self.salvage => {
                self.has_losses = damage.lost_calls > 0 || damage.lost_regions > 0;
                self.warn(losses(&index, &damage));
                Ok(Some(index))
            }
            Err(error) if self.salvage => {
                self.has_losses = true;
                self.warn(format!("{error}; the whole file was left out"));
                Ok(None)
            }
            Err(ReadError::Foreign) => Err(Error::file(
                path,
                "is neither a trace (which begins with SCOPEPRF) nor an HDF5 profile",
            )),
            Ok((_, Some(Damage { error, .. }))) | Err(error) => {
                Err(Error::file(path, format!("{error}; {SALVAGE_HINT}")))
            }
        }
    }

    fn part(&mut self, index: &Index) -> Result<Part> {
        let mut first_failure = None;
        let paths = spx::paths(self.source.path());
        for path in paths.iter().filter(|path| path.is_file()) {
            // Whether the two belong together is known only once the calls have been read.
            let failure = match self.with_extras(index, path) {
                Ok((mut part, rows, expected)) => {
                    let (faults, summed) = self.scan_all(index, &rows, &mut part)?;
                    let found = self.file.checksum(expected.length, summed);
                    if found.at(self.source.path())? == expected {
                        self.note_faults(faults);
                        return Ok(part);
                    }
                    Error::file(path, OTHER_SNAPSHOT)
                }
                Err(failure) => failure,
            };
            first_failure.get_or_insert(failure);
        }
        if let Some(failure) = first_failure {
            self.lost_extras = true;
            self.warnings.push(format!(
                "{failure}; the .spt file is used alone, without threads or frames"
            ));
        }
        let (mut part, rows) = self.alone(index);
        let (faults, _) = self.scan_all(index, &rows, &mut part)?;
        self.note_faults(faults);
        Ok(part)
    }

    fn note_faults(&mut self, faults: u64) {
        self.has_losses |= faults > 0;
        self.warnings
            .extend(scan::losses(self.source.path(), faults));
    }

    /// Gives the threads of `part` their calls. Returns how many were left out, and what was summed.
    fn scan_all(
        &self,
        index: &Index,
        rows: &[Stretch],
        part: &mut Part,
    ) -> Result<(u64, Vec<Summed>)> {
        let wants_sums = part.rank.companion.is_some();
        let scan = |buffer: &mut _, row| self.scan(index, row, wants_sums, buffer);
        let scans: Vec<_> = rows.par_iter().map_init(Vec::new, scan).collect();
        let (mut faults, mut summed) = (0, Vec::new());
        for (row, scan) in rows.iter().zip(scans) {
            let (scan, of_row) = scan?;
            faults += scan.faults;
            summed.extend(of_row.into_iter().flatten());
            let thread = &mut part.rank.threads[row.thread as usize];
            scan.into_pieces().for_each(|piece| piece.give_to(thread));
        }
        Ok((faults, summed))
    }

    fn alone(&mut self, index: &Index) -> (Part, Vec<Stretch>) {
        let (mut part, mut rows) = (Part::default(), Vec::new());
        part.rank.id = index.rank;
        part.rank.threads.push(Thread {
            is_main: true,
            ..Thread::default()
        });
        for (
            entry,
            Entry {
                name,
                file,
                line,
                calls,
                columns,
            },
        ) in (0..).zip(&index.regions)
        {
            let name = decode_name(name, self.source.path(), &mut self.warnings);
            let location = (!file.is_empty()).then(|| Location::new(decode(file).0, *line));
            part.regions.push(RegionInfo::new(name, location));
            rows.push(Stretch {
                entry,
                region: entry,
                thread: 0,
                calls: *calls,
                columns: *columns,
            });
        }
        (part, rows)
    }

    /// Also returns the checksum that the trace must have.
    fn with_extras(&self, index: &Index, path: &Path) -> Result<(Part, Vec<Stretch>, Checksum)> {
        let file = InputFile::open(path)?;
        let (companion, extras, trace) = Companion::open(file.clone(), 0..file.length)?;
        let rows = rows_by_thread(index, &extras)
            .filter(|_| trace.length == self.source.file.length)
            .ok_or_else(|| Error::file(path, OTHER_SNAPSHOT))?;
        Ok((Part::of_extras(index.rank, extras, companion), rows, trace))
    }

    fn scan<'s>(
        &'s self,
        index: &Index,
        row: &Stretch,
        wants_sums: bool,
        buffer: &mut Vec<i64>,
    ) -> Result<(Scan<'s>, [Option<Summed>; 2])> {
        let path = self.source.path();
        let encoding = if index.swapped {
            Encoding::SwappedTimes
        } else {
            Encoding::Times
        };
        let mut scan = Scan::new(&self.source.spill, row.region, row.entry);
        let mut summed = [row.columns.starts, row.columns.ends]
            .map(|start| Summed::column(start, row.calls).filter(|_| wants_sums));
        for first in (0..row.calls).step_by(BLOCK_CALLS as usize) {
            let (count, columns) = (
                BLOCK_CALLS.min(row.calls - first) as usize,
                row.columns.skip(first),
            );
            buffer.resize(2 * count, 0);
            let (starts, ends) = buffer.split_at_mut(count);
            let places = [(columns.starts, &mut *starts), (columns.ends, &mut *ends)];
            for ((offset, times), summed) in places.into_iter().zip(&mut summed) {
                let bytes = bytemuck::cast_slice_mut(times);
                self.file.read_at(offset, bytes).at(path)?;
                summed.iter_mut().for_each(|summed| summed.add(times));
            }
            encoding.decode(|start| start, starts, ends);

            let (lanes, home) = (Lanes::Same((-1, -1)), Some((encoding, columns)));
            let block = Block {
                starts,
                ends,
                lanes,
                home,
                passengers: &[],
            };
            let fault = block.first_fault();
            if let Some((call, fault)) = fault.filter(|_| !self.salvage) {
                let name = decode(&index.regions[row.entry as usize].name).0;
                let offset = columns.skip(call as u64).ends;
                let cause = format!("a call of {name:?} {fault} at byte {offset}; {SALVAGE_HINT}");
                return Err(Error::file(path, cause));
            }
            scan.add(&block, fault.is_some())?;
        }
        Ok((scan, summed))
    }
}

/// Cuts the trace's calls as the extras say, unless the two disagree.
fn rows_by_thread(index: &Index, extras: &Extras) -> Option<Vec<Stretch>> {
    let mut slices = extras.slices.iter().filter(|slice| slice.calls > 0);
    let mut rows = Vec::with_capacity(extras.slices.len());
    for (entry, region) in (0..).zip(&index.regions) {
        let mut done = 0;
        while done < region.calls {
            let slice = slices
                .next()
                .filter(|slice| slice.calls <= region.calls - done)?;
            let (columns, calls) = (region.columns.skip(done), slice.calls);
            rows.push(Stretch {
                entry,
                region: slice.region,
                thread: slice.thread,
                calls,
                columns,
            });
            done += calls;
        }
    }
    let is_both = extras.summary.is_some() && !rows.is_empty();
    (slices.next().is_none() && !is_both).then_some(rows)
}

fn losses(
    index: &Index,
    Damage {
        error,
        lost_calls,
        lost_regions,
    }: &Damage,
) -> String {
    let kept = units::counted(
        index.regions.iter().map(|region| region.calls).sum(),
        "call",
    );
    let mut lost = Vec::new();
    if let Some(last) = index.regions.last().filter(|_| *lost_calls > 0) {
        lost.push(format!(
            "{} of {:?}",
            units::counted(*lost_calls, "call"),
            decode(&last.name).0
        ));
    }
    if *lost_regions > 0 {
        lost.push(units::counted(*lost_regions, "whole region"));
    }
    let lost = if lost.is_empty() {
        "no call".to_owned()
    } else {
        lost.join(" and ")
    };
    format!("{error}; salvaged {kept}, and lost {lost}")
}

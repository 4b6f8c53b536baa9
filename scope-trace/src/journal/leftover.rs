//! A journal, as another process finds it: abandoned, or still being written.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use super::directory::{remove, saved_trace};
use super::stretches::Stretches;
use super::{notes, pulse, tail};
use crate::log::{Ending, Log, Logbook, Note, Position, Snapshot};
use crate::model::{Ended, MAX_REGIONS, RegionInfo, ThreadInfo};
use crate::output::{Draft, stem, with_suffix};
use crate::side::{OpenCall, Side};
use crate::spx::{self, Extras};

/// The calls that one thread is in, or was when it died.
#[derive(Clone, Debug)]
pub struct OpenRegions {
    /// The thread.
    pub thread: ThreadInfo,
    /// Outermost first, each with how long it has been open.
    pub calls: Vec<(RegionInfo, i64)>,
}

/// What a run left for `recover`, as it was when this was opened.
#[derive(Debug)]
pub struct Journal {
    directory: PathBuf,
    /// The file name of its trace.
    name: PathBuf,
    contents: Contents,
    open_regions: Vec<OpenRegions>,
    is_live: bool,
    is_whole: bool,
    is_damaged: bool,
}

#[derive(Debug)]
enum Contents {
    Log {
        snapshot: Snapshot,
        /// The time of each thread's last event, by its native id.
        reached: BTreeMap<u64, i64>,
    },
    Saved {
        extras: Extras,
        extras_path: PathBuf,
    },
}

impl Journal {
    /// Reads one of the paths that [`find`](super::find) returns. A running job does not notice.
    pub fn open(directory: &Path) -> io::Result<Self> {
        match saved_trace(directory) {
            Some(trace) => Self::open_saved(directory, &trace),
            None => Self::open_log(directory),
        }
    }

    fn open_saved(directory: &Path, trace: &Path) -> io::Result<Self> {
        let [usual, parked] = spx::paths(trace);
        let extras_path = if usual.exists() { usual } else { parked };
        let mut file = File::open(&extras_path)?;
        let spx::Contents { extras, blocks, .. } = spx::read(&mut file)?;
        let mut open = vec![Vec::new(); extras.threads.len()];
        for block in blocks.iter().filter(|block| block.kind == OpenCall::KIND) {
            let calls = &mut open[block.thread as usize];
            block.read(&mut file, |record| calls.extend(OpenCall::decode(record)))?;
        }
        Ok(Self {
            directory: directory.to_owned(),
            name: trace.file_name().unwrap_or_default().into(),
            open_regions: open_regions(&extras, open.iter().map(Vec::as_slice)),
            contents: Contents::Saved {
                extras,
                extras_path,
            },
            is_live: false,
            is_whole: true,
            is_damaged: false,
        })
    }

    fn open_log(directory: &Path) -> io::Result<Self> {
        let notes_path = directory.join(notes::FILE);
        let is_live = crate::os::is_locked(&File::open(&notes_path)?);
        let noted = Noted::read(&notes_path)?;
        let book = &noted.book;
        let mut reached = BTreeMap::new();
        let mut is_damaged = false;
        for (&index, thread) in &noted.threads {
            let mut shelf = noted.stretches.shelf(directory, index)?;
            // A running job could replace the tail while it is read.
            if !is_live {
                tail::extend(&mut shelf, directory, index)?;
            }
            let log = Log::new(thread.clone(), shelf);
            if let Some(&position) = noted.reset.get(&(index as u32)) {
                log.digest(position, &[], |digest, _| digest.reset())?;
            }
            log.digest(Position::END, &[], |digest, _| {
                is_damaged |= digest.met_damage();
                let latest = reached.entry(thread.native_id).or_insert(0);
                *latest = digest.latest().max(*latest);
            })?;
            book.add_log(log).ok_or(io::ErrorKind::OutOfMemory)?;
        }
        // The calls of the frame that the run died in are complete, and belong to it.
        let latest = reached.values().copied().max().unwrap_or(0);
        book.ledger(|ledger| ledger.end_frame(latest));

        let ending = noted.ending.unwrap_or_else(|| {
            let present = book.ledger(|ledger| ledger.present()).filter(|_| is_live);
            let alive = present.max(pulse::latest(directory));
            Ending {
                how: if is_live {
                    Ended::Snapshot
                } else {
                    Ended::Killed
                },
                time: alive.unwrap_or(latest).max(latest),
            }
        });
        let mut snapshot = Snapshot::take(book, noted.rank, Some(ending), Vec::new)?;
        // A running job may have noted more regions and stacks while its logs were read.
        let names = if is_live {
            let later = Noted::read(&notes_path)?;
            (later.book).ledger(|ledger| ledger.stacks.copy_to(&mut snapshot.extras))?;
            later.regions
        } else {
            noted.regions
        };
        let nodes = snapshot.trees().flat_map(|tree| tree.nodes());
        let mut last_region = nodes.map(|node| node.region).max().unwrap_or(0);
        let totals = &mut snapshot.extras.totals;
        totals.for_each_region(|region| last_region = last_region.max(*region));
        last_region = snapshot.extras.code.regions().fold(last_region, u32::max);
        // Side data of a kind that this build does not know may name any region that was noted.
        let last_region = last_region.max(names.keys().copied().next_back().unwrap_or(0));
        if last_region as usize >= MAX_REGIONS {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "a thread's log is damaged",
            ));
        }
        let region = |id: u32| {
            let unnamed = || RegionInfo::new(format!("(region {id})"), []);
            names.get(&id).cloned().unwrap_or_else(unnamed)
        };
        snapshot.extras.regions = (0..=last_region).map(region).collect();
        Ok(Self {
            directory: directory.to_owned(),
            name: with_suffix(&stem(Path::new(&noted.name), noted.rank), ".spt"),
            open_regions: open_regions(&snapshot.extras, snapshot.open_calls()),
            contents: Contents::Log { snapshot, reached },
            is_live,
            is_whole: noted.is_mapped,
            is_damaged,
        })
    }

    /// Whether its process is still running.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// Whether it has every completed call. If not, each thread's last chunk may be missing.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Whether a log had a word that makes no sense. The rest of that chunk is then missing.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    /// The threads that were in a region.
    pub fn open_regions(&self) -> &[OpenRegions] {
        &self.open_regions
    }

    /// All that it holds but its calls.
    pub fn extras(&self) -> &Extras {
        match &self.contents {
            Contents::Log { snapshot, .. } => &snapshot.extras,
            Contents::Saved { extras, .. } => extras,
        }
    }

    /// Whether `saved`, a snapshot of the same recording, has calls that came after this ends.
    /// A snapshot is synced and a journal is not, so a power loss can leave them that way.
    pub fn is_behind(&self, saved: &Extras) -> bool {
        let Contents::Log { reached, .. } = &self.contents else {
            return false;
        };
        let mut threads = saved.threads.iter();
        threads.any(|thread| reached.get(&thread.native_id) < Some(&thread.end))
    }

    /// The file name of its trace.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Writes its `.spt` and `.spx` files into `directory`, and returns the path of the first.
    pub fn write(&mut self, directory: &Path) -> io::Result<PathBuf> {
        let trace = directory.join(&self.name);
        let copy = |from: &Path, to: &Path| {
            let mut draft = Draft::new(to)?;
            io::copy(&mut File::open(from)?, &mut draft)?;
            io::Result::Ok(draft)
        };
        match &mut self.contents {
            Contents::Log { snapshot, .. } => snapshot.save(&trace)?,
            Contents::Saved { extras_path, .. } => {
                let extras = copy(extras_path, &spx::paths(&trace)[1])?;
                spx::commit_pair(
                    &trace,
                    copy(&self.directory.join(&self.name), &trace)?,
                    extras,
                )?;
            }
        }
        Ok(trace)
    }

    /// Deletes it.
    pub fn remove(self) -> io::Result<()> {
        remove(&self.directory)
    }
}

/// Names the `open` calls of each thread, less those that it has left without ending them.
fn open_regions<'a>(
    extras: &Extras,
    open: impl Iterator<Item = &'a [OpenCall]>,
) -> Vec<OpenRegions> {
    let named = |call: &OpenCall| {
        let region = extras.regions.get(call.region as usize)?;
        (!call.is_leaked).then(|| (region.clone(), call.open_ns))
    };
    let threads = extras.threads.iter().zip(open);
    let threads = threads.map(|(thread, calls)| OpenRegions {
        thread: thread.clone(),
        calls: calls.iter().filter_map(named).collect(),
    });
    threads.filter(|thread| !thread.calls.is_empty()).collect()
}

/// What the notes of a journal add up to.
struct Noted {
    /// With its ledger filled in, and no logs yet.
    book: Logbook,
    is_mapped: bool,
    name: String,
    rank: u32,
    regions: BTreeMap<u32, RegionInfo>,
    threads: BTreeMap<usize, ThreadInfo>,
    stretches: Stretches,
    /// How far each log had come at the last reset.
    reset: BTreeMap<u32, Position>,
    ending: Option<Ending>,
}

impl Noted {
    fn read(path: &Path) -> io::Result<Self> {
        let bytes = fs::read(path)?;
        let (dropped, notes) = notes::read(&bytes)?;
        let mut noted = Self {
            book: Logbook::default(),
            is_mapped: false,
            name: "profile".into(),
            rank: 0,
            regions: BTreeMap::new(),
            threads: BTreeMap::new(),
            stretches: Stretches::default(),
            reset: BTreeMap::new(),
            ending: None,
        };
        noted.book.dropped.store(dropped, Relaxed);
        for note in notes {
            noted.book.ledger(|ledger| ledger.replay(&note));
            match note {
                Note::Began {
                    recording_id,
                    is_mapped,
                } => {
                    (noted.book.id, noted.is_mapped) = (recording_id, is_mapped);
                }
                // A name must not lead out of the directory that it is written to.
                Note::Output { name, rank } => {
                    (noted.name, noted.rank) = (name.replace(std::path::is_separator, "_"), rank);
                }
                Note::Region { id, info } => _ = noted.regions.insert(id, info),
                Note::Thread {
                    index,
                    info,
                    file,
                    offset,
                } => {
                    noted.threads.insert(index as usize, info);
                    noted.stretches.begin(index as usize, file, offset);
                }
                Note::Reset { positions } => noted.reset.extend(positions),
                Note::Ended { how, time } => noted.ending = Some(Ending { how, time }),
                _ => {}
            }
        }
        Ok(noted)
    }
}

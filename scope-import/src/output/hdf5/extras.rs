//! Writes `/scope`: all that upstream's schema has no place for, as an `.spx` image for each rank.
//!
//! | Object | Content |
//! |---|---|
//! | `version` | an attribute: 1 |
//! | `spx` | the images, back to back |
//! | `ranks`, `spx_offsets`, `spx_lengths` | where each rank's is |
//! | `warnings` | what was odd about the inputs |
//!
//! The times in an image are aligned like the events, and its slices give the region of each of
//! the rank's rows in the index.

use std::io::{self, BufWriter, Read, Seek, Write};

use rustc_hash::FxHashMap;
use scope_trace::output::Draft;
use scope_trace::side::{
    Beyond, Communicator, CountedCall, FoldedCounts, Link, OpenCall, Sample, Side, ThreadTime,
};
use scope_trace::spx::{Checksum, Writer};
use scope_trace::tree::{CallTree, FrameTime, Node};
use scope_trace::{
    ClockOffset, Code, Extras, Message, RegionInfo, Slice, Summary, ThreadInfo, counter,
};

use super::columns::{column, reserve, set, text, write_at};
use super::target::Target;
use super::{index, threads};
use crate::analysis::mpi::WindowMessages;
use crate::analysis::profile::Profile;
use crate::error::{At, Result};
use crate::input::hdf5::EXTRAS_VERSION;
use crate::run::{Rank, Run};

pub(super) fn write(target: &Target, profile: &Profile) -> Result<()> {
    let &Target { run, path, .. } = target;
    // The dataset's length must be known before it is written, so the images go to a file first.
    let mut images = Draft::new(path)?;
    // Without a name, it goes with the process however that ends.
    let _ = std::fs::remove_file(images.path());
    let mut places = Vec::with_capacity(run.ranks().len());
    let (mut length, messages) = (0, WindowMessages::of(run)?);
    for (index, rank) in run.ranks().iter().enumerate() {
        write_image(BufWriter::new(&mut images), run, profile, &messages, index)?;
        let end = images.file().stream_position()?;
        places.push((rank.id, length, end - length));
        length = end;
    }

    target.make_room(length)?;
    let write_tables = || {
        let group = target.file.create_group("scope")?;
        set(&group, "version", &EXTRAS_VERSION)?;
        column(&group, "ranks", &places, |place| place.0)?;
        column(&group, "spx_offsets", &places, |place| place.1)?;
        column(&group, "spx_lengths", &places, |place| place.2)?;
        column(&group, "warnings", &run.notes, |warning| text(warning))?;
        reserve::<u8>(&group, "spx", length)
    };
    let offset = write_tables().at(path)?.offset().unwrap_or(0);
    Ok(copy(images.file(), target.raw, offset)?)
}

fn copy(mut from: &std::fs::File, to: &std::fs::File, mut offset: u64) -> io::Result<()> {
    from.rewind()?;
    let mut buffer = vec![0; 256 << 10];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(()),
            count => {
                write_at(to, offset, &buffer[..count])?;
                offset += count as u64;
            }
        }
    }
}

/// `index` is that of the rank in [`Run::ranks`].
fn write_image(
    out: impl Write,
    run: &Run,
    profile: &Profile,
    messages: &WindowMessages,
    index: usize,
) -> Result<()> {
    let rank = &run.ranks()[index];
    let slots = slots(run, rank);
    let mut writer = Writer::new(out, Checksum::default())?;
    let (mut regions, mut unknown) = (Regions::new(run), Vec::new());
    for companion in rank.companions().filter(|it| it.has_unknown_sections) {
        let extras = companion.extras()?;
        // They may name regions by index, so the table that they were written with comes first.
        if regions.table.is_empty() {
            regions.table = extras.regions;
        }
        unknown.extend(extras.unknown);
    }
    for (thread, slot) in rank.thread_ids().zip(&slots) {
        let mut written = Ok(());
        rank.for_each_record(thread, |mut record| {
            // These follow below, with both their ends aligned and cut.
            if [
                OpenCall::KIND,
                CountedCall::KIND,
                Sample::KIND,
                ThreadTime::KIND,
            ]
            .contains(&record.kind)
            {
                return;
            }
            if let Some(clip) = &rank.clip {
                // A communicator is described once, which may be long before the window. The
                // messages and the links of a window follow below.
                if [Message::KIND, Beyond::KIND, Link::KIND].contains(&record.kind)
                    || record.kind != Communicator::KIND && !clip.has_record(thread, &record)
                {
                    return;
                }
                record.time = clip.axis.at(record.time);
            }
            if record.kind.is_regional() {
                record.head = regions.local(record.head);
            }
            if written.is_ok() {
                written = writer.record(slot.unwrap_or(0) as u32, record);
            }
        })?;
        written?;
        for open in &rank.thread(thread).open {
            let region = regions.local(open.call.region);
            writer.side(
                slot.unwrap_or(0) as u32,
                &OpenCall {
                    region,
                    ..open.call
                },
            )?;
        }
        let slot = slot.unwrap_or(0) as u32;
        if let (Some(clip), Some(linked)) = (&rank.clip, &profile.ranks[index].linked) {
            let write = |link: &Link| Ok(writer.side(slot, link)?);
            super::links::in_window(rank, clip, thread, &linked.depths, write)?;
        }
        if rank.clip.is_some() {
            for message in messages.of_thread(rank, thread) {
                match message? {
                    Ok(inside) => writer.side(slot, &inside)?,
                    Err(beyond) => writer.side(slot, &beyond)?,
                }
            }
        }
        for sample in rank.samples(thread) {
            writer.side(slot, &sample?)?;
        }
        for call in rank.counted_calls(thread) {
            writer.side(slot, &call?)?;
        }
        for stretch in rank.thread_times(thread) {
            writer.side(slot, &stretch?)?;
        }
    }

    let rows = index::regions(run, profile, index).into_iter();
    let slices = rows.map(|region| Slice {
        region: regions.local(region.0),
        thread: 0,
        calls: 0,
    });
    let slices = slices.collect();
    let mut totals = rank.totals.clone();
    totals.for_each_region(|region| *region = regions.local(*region));
    totals.thread_times = rank.thread_time_sums();
    let threads = thread_table(rank, &slots);
    let frames = rank.frames()?;
    let addressed = match rank.sampled_extras()? {
        None => (rank
            .addressed_companion()
            .map(|it| it.extras())
            .transpose()?)
        .map(|it| Extras {
            sampling: None,
            ..it
        }),
        sampled => sampled,
    };
    let (symbols, modules, addresses, mut sampling) = match addressed {
        Some(it) => (
            run.names().pack(rank, &it),
            it.modules,
            it.code.addresses,
            it.sampling,
        ),
        None => Default::default(),
    };
    let (mut summary, mut counts) = (None, Vec::new());
    if run.is_summary() && !rank.is_flat {
        let (mut trees, mut places) = (vec![Vec::new(); threads.len()], Vec::new());
        for (thread, tree) in rank.thread_ids().zip(&mut trees) {
            let mut pruned = CallTree::default();
            let kept = pruned.merge(rank.walk(thread, &mut ())?.nodes(), |region| region);
            let (nodes, moved) = run.without_stand_ins(pruned.nodes());
            let walked = rank.thread(thread).summary_places().into_iter();
            places.push(Vec::from_iter(
                walked.map(|it| Some(moved[kept[it?.index()]?.index()].0)),
            ));
            let local = |n: &Node| Node::new(n.parent, regions.local(n.region), n.stats);
            tree.extend(nodes.nodes().iter().map(local));
        }
        for it in sampling.iter_mut().flat_map(|it| &mut it.folded) {
            it.node = it
                .node
                .and_then(|node| places[it.thread as usize][node as usize]);
        }
        for ((thread, of_thread), places) in (0..).zip(&rank.threads).zip(&places) {
            counts.extend(
                of_thread
                    .summary_counts
                    .iter()
                    .filter_map(|&(node, counts)| {
                        let node = places[node.index()]?;
                        Some(FoldedCounts {
                            thread,
                            node,
                            counts,
                        })
                    }),
            );
        }
        let times = rank.frame_times(&frames)?.into_iter();
        let frame_times = times
            .map(|t| FrameTime {
                region: regions.local(t.region),
                ..t
            })
            .collect();
        summary = Some(Summary { trees, frame_times });
    }
    let applied = |offset: &ClockOffset| ClockOffset {
        local_ns: rank.clock.align(offset.local_ns),
        offset_ns: 0,
        ..*offset
    };
    let throttled = (0..).zip(&regions.table).filter(|(_, it)| it.is_throttled);
    let code = Code {
        regions: Vec::new(),
        addresses,
        throttled: throttled.map(|(region, _)| region).collect(),
    };
    let mut metadata = rank.metadata.clone();
    if !rank.counters().is_empty() {
        metadata.insert(counter::NAMES.to_owned(), rank.counters().join(","));
    }
    // No `..`, so that a new section cannot be forgotten here.
    let extras = Extras {
        recording_id: 0,
        regions: regions.table,
        threads,
        slices,
        metadata,
        wall_anchor: rank.wall_anchor,
        clock_offsets: rank.clock_offsets.iter().map(applied).collect(),
        dropped: rank.dropped,
        ended: rank.ended,
        frames,
        totals,
        summary,
        counts,
        usage: rank.usage.clone(),
        modules,
        code,
        symbols,
        sampling,
        unknown,
    };
    Ok(writer.finish(&extras)?.flush()?)
}

/// Each thread's place in the image. Beside events, that is its id there, and tasks have none.
fn slots(run: &Run, rank: &Rank) -> Vec<Option<usize>> {
    if run.is_summary() {
        return (0..rank.threads.len()).map(Some).collect();
    }
    let ids = threads::ids(rank).into_iter().zip(&rank.threads);
    ids.map(|(id, thread)| id.try_into().ok().filter(|_| thread.task.is_none()))
        .collect()
}

fn thread_table(rank: &Rank, slots: &[Option<usize>]) -> Vec<ThreadInfo> {
    let length = slots.iter().flatten().max().map_or(1, |last| last + 1);
    let mut table = vec![ThreadInfo::default(); length];
    for (thread, slot) in rank.threads.iter().zip(slots) {
        if let Some(slot) = *slot {
            table[slot] = ThreadInfo {
                name: thread.name.clone(),
                native_id: thread.native_id,
                is_main: thread.is_main,
                start: thread.span.start,
                end: thread.span.end,
            };
        }
    }
    table
}

/// The regions that an image names, which are only those of its rank.
struct Regions<'a> {
    run: &'a Run,
    table: Vec<RegionInfo>,
    places: FxHashMap<u32, u32>,
}

impl<'a> Regions<'a> {
    fn new(run: &'a Run) -> Self {
        Self {
            run,
            table: Vec::new(),
            places: FxHashMap::default(),
        }
    }

    fn local(&mut self, id: u32) -> u32 {
        *self.places.entry(id).or_insert_with(|| {
            self.table.push(self.run.regions()[id as usize].clone());
            self.table.len() as u32 - 1
        })
    }
}

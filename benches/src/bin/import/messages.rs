//! Synthetic MPI runs: a ring that exchanges halos, with a reduction in every tenth step.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use scope_trace::MessageKind::{Collective, Receive, Send};
use scope_trace::output::{stem, with_suffix};
use scope_trace::spt::{ColumnWriter, Heading, lay_out};
use scope_trace::spx::{Checksum, Writer};
use scope_trace::{Extras, Message, RegionInfo, Slice, ThreadInfo};

const REGIONS: [&str; 3] = ["solve", "MPI_Sendrecv", "MPI_Allreduce"];
const STEP_NS: i64 = 10_000;

/// The calls of one step, as region, start and end. Each rank solves for a time of its own, so that
/// half of the exchanges wait.
fn calls(rank: u32, step: u64) -> impl Iterator<Item = (usize, i64, i64)> {
    let start = 1_000_000_000 + STEP_NS * step as i64;
    let chance = (step << 32 | u64::from(rank)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let chance = (chance ^ chance >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let solved = start + 4000 + (chance >> 52) as i64;
    let reduction = (
        2,
        start + 9000 + (chance >> 20 & 511) as i64,
        start + STEP_NS,
    );
    let always = [(0, start, solved), (1, solved, start + 9000)];
    always
        .into_iter()
        .chain(step.is_multiple_of(10).then_some(reduction))
}

/// Writes a run in which `ranks` send `messages` in all.
pub fn write(directory: &Path, ranks: u32, messages: u64) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let steps = messages / u64::from(ranks);
    let counts = [steps, steps, steps.div_ceil(10)];
    let slice = |(region, calls)| Slice {
        region,
        thread: 0,
        calls,
    };
    let extras = Extras {
        regions: REGIONS.map(|name| RegionInfo::new(name, [])).into(),
        threads: vec![ThreadInfo::default()],
        slices: (0..).zip(counts).map(slice).collect(),
        ..Extras::default()
    };
    let headings = [0, 1, 2].map(|region| Heading {
        name: REGIONS[region],
        location: None,
        calls: counts[region],
    });
    for rank in 0..ranks {
        let stem = stem(&directory.join("profile"), rank);
        let trace = with_suffix(&stem, ".spt");
        let file = File::create(&trace)?;
        for (region, at) in lay_out(&file, rank, &headings)?.into_iter().enumerate() {
            let mut column = ColumnWriter::new(&file, at, 4096)?;
            let all = (0..steps).flat_map(|step| calls(rank, step));
            for (_, start, end) in all.filter(|call| call.0 == region) {
                let slot = column.begin(start)?;
                column.end(slot, end)?;
            }
            column.flush()?;
        }
        let companion = BufWriter::new(File::create(with_suffix(&stem, ".spx"))?);
        let mut writer = Writer::new(companion, Checksum::of(File::open(&trace)?)?)?;
        for step in 0..steps {
            for message in messages_of(rank, ranks, step) {
                writer.side(0, &message)?;
            }
        }
        writer.finish(&extras)?.flush()?;
    }
    Ok(())
}

fn messages_of(rank: u32, ranks: u32, step: u64) -> impl Iterator<Item = Message> {
    let peer = move |offset: u32| ((rank + offset) % ranks).cast_signed();
    let records = [
        (1, Send, peer(1), 0),
        (1, Receive, peer(ranks - 1), 0),
        (2, Collective, -1, Message::AWAITED | Message::WAITS),
    ];
    calls(rank, step).flat_map(move |(region, time, _)| {
        let own = records.into_iter().filter(move |record| record.0 == region);
        own.map(move |(_, kind, peer, tag)| Message {
            time,
            kind,
            peer,
            tag,
            communicator: Message::WORLD,
            bytes: 800,
            order: step,
        })
    })
}

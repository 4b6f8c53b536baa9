//! `.spt` and `.spx` files.

use std::fs;

use scope_tests::{Dice, Scratch, fuzz};
use scope_trace::tree::{FrameTime, Node};
use scope_trace::{
    ClockOffset, Frame, FrameValue, Frames, Invocations, Traffic, ValueKind, WallAnchor,
};

use crate::support::{Trace, run_of};
use crate::{read, runs};

/// Two ranks whose `.spx` files have something in every section.
pub fn full_run() -> [Trace; 2] {
    runs::exchange().map(with_every_section)
}

fn with_every_section(trace: Trace) -> Trace {
    let peer = 1 - trace.rank;
    trace.with(|extras| {
        extras.metadata.insert("mpi_size".into(), "2".into());
        extras.wall_anchor = Some(WallAnchor {
            monotonic_ns: 900,
            unix_ns: 1 << 60,
        });
        let offset = |local_ns| ClockOffset {
            local_ns,
            offset_ns: 30,
            uncertainty_ns: 5,
        };
        extras.clock_offsets = vec![offset(900), offset(9900)];
        extras.totals.invocations = vec![Invocations {
            region: 0,
            count: 1,
            cancelled: 0,
            wall_ns: 8000,
        }];
        extras.totals.traffic = vec![Traffic {
            peer,
            count: 1,
            bytes: 800,
        }];
        let frame = |step| Frame {
            step,
            start: 1000 + 4000 * step,
            end: 5000 + 4000 * step,
        };
        extras.frames = Frames {
            list: vec![frame(0), frame(1)],
            names: vec!["residual".into()],
            values: vec![FrameValue {
                frame: 1,
                name: 0,
                kind: ValueKind::Scalar,
                value: 0.5,
            }],
        };
    })
}

#[test]
fn a_damaged_trace_is_read_or_refused() {
    let plain = Trace {
        extras: None,
        ..runs::nested(1)
    };
    let traces = [
        Trace {
            is_version_1: true,
            ..plain.clone()
        },
        Trace {
            is_big_endian: true,
            ..plain.clone()
        },
        plain,
    ];
    let (originals, scratch) = (
        traces.map(|trace| trace.bytes()),
        run_of([runs::crossing()]),
    );
    fuzz(
        100,
        |dice| {
            let original = dice.pick(&originals);
            dice.damage(original)
        },
        |bytes, dice| {
            scratch.write("run/p_rank00001.spt", bytes);
            read(&scratch, dice);
        },
    );
}

fn damage_companion(traces: impl IntoIterator<Item = Trace>) {
    let scratch = run_of(traces);
    let path = scratch.join("run/p_rank00000.spx");
    let original = fs::read(&path).unwrap();
    let (header, sections) = original[..original.len() - 4].split_at(24);
    fuzz(
        100,
        |dice| {
            let mut bytes = [header, &dice.damage(sections)].concat();
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
            bytes
        },
        |bytes, dice| {
            fs::write(&path, bytes).unwrap();
            read(&scratch, dice);
        },
    );
}

#[test]
fn a_damaged_companion_is_read_or_set_aside() {
    damage_companion(full_run());
}

fn full_summary() -> Trace {
    with_every_section(runs::summary()).with(|extras| {
        let time = FrameTime {
            frame: 1,
            region: 1,
            calls: 1,
            inclusive_ns: 2001,
            exclusive_ns: 2001,
        };
        extras.summary.as_mut().unwrap().frame_times.push(time);
    })
}

#[test]
fn a_damaged_summary_is_read_or_set_aside() {
    damage_companion([full_summary()]);
}

/// Puts extreme values in some times and counts, and leaves the files well formed.
fn exaggerate(trace: &mut Trace, dice: &mut Dice) {
    let extras = trace.extras.as_mut().unwrap();
    let (mut times, mut counts) = (Vec::new(), vec![&mut extras.dropped]);
    for (start, end) in trace.regions.iter_mut().flat_map(|(_, calls)| calls) {
        times.extend([start, end]);
    }
    for frame in &mut extras.frames.list {
        times.extend([&mut frame.step, &mut frame.start, &mut frame.end]);
    }
    for offset in &mut extras.clock_offsets {
        times.extend([
            &mut offset.local_ns,
            &mut offset.offset_ns,
            &mut offset.uncertainty_ns,
        ]);
    }
    if let Some(anchor) = &mut extras.wall_anchor {
        times.extend([&mut anchor.monotonic_ns, &mut anchor.unix_ns]);
    }
    for futures in &mut extras.totals.invocations {
        times.push(&mut futures.wall_ns);
        counts.push(&mut futures.count);
    }
    for Node { stats, .. } in extras
        .summary
        .iter_mut()
        .flat_map(|summary| &mut summary.trees)
        .flatten()
    {
        times.extend([
            &mut stats.total_ns,
            &mut stats.exclusive_ns,
            &mut stats.min_ns,
        ]);
        times.extend([
            &mut stats.max_ns,
            &mut stats.first_start,
            &mut stats.last_end,
        ]);
        counts.push(&mut stats.calls);
    }
    counts.extend(
        extras
            .totals
            .traffic
            .iter_mut()
            .flat_map(|sent| [&mut sent.count, &mut sent.bytes]),
    );
    counts.extend(trace.messages.iter_mut().map(|message| &mut message.bytes));
    for _ in 0..=dice.below(2) {
        let index = dice.below(times.len() + counts.len());
        match index.checked_sub(times.len()) {
            Some(index) => *counts[index] = dice.edge().cast_unsigned(),
            None => *times[index] = dice.edge(),
        }
    }
}

#[test]
fn extreme_numbers_in_whole_files_overflow_nothing() {
    let scratch = Scratch::new();
    fuzz(
        150,
        |dice| {
            let mut traces = full_run();
            if dice.below(3) == 0 {
                traces[0] = full_summary();
            }
            let files = traces.iter_mut().map(|trace| {
                exaggerate(trace, dice);
                trace.write(&scratch);
                format!("{:?}\n{:?}\n", trace.regions, trace.extras)
            });
            String::from_iter(files).into_bytes()
        },
        |_, dice| read(&scratch, dice),
    );
}

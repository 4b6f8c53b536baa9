//! `.spt` and `.spx` files.

use std::fs;

use scope::analysis::FrameTime;
use scope::trace::{
    ClockOffset, Frame, FrameValue, Frames, Invocations, Traffic, ValueKind, WallAnchor,
};
use scope_tests::fuzz;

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
        extras.invocations = vec![Invocations {
            region: 0,
            count: 1,
            cancelled: 0,
            wall_ns: 8000,
        }];
        extras.traffic = vec![Traffic {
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
        150,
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
        150,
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

#[test]
fn a_damaged_summary_is_read_or_set_aside() {
    let summary = with_every_section(runs::summary()).with(|extras| {
        let time = FrameTime {
            frame: 1,
            region: 1,
            calls: 1,
            inclusive_ns: 2001,
            exclusive_ns: 2001,
        };
        extras.summary.as_mut().unwrap().frame_times.push(time);
    });
    damage_companion([summary]);
}

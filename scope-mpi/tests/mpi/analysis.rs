//! The analysis, on traces whose every nanosecond is chosen.

use std::fs::File;

use scope_tests::{Run, Scratch, inspect, scope_import};
use scope_trace::MessageKind::{self, Collective, Probe, Receive, Send};
use scope_trace::spt::{ColumnWriter, Heading, lay_out};
use scope_trace::{Extras, Message, RegionInfo, Slice, ThreadInfo, spx};
use serde_json::{Value, json};

use crate::harness::rows;

pub const BOTH: i32 = Message::AWAITED | Message::WAITS;

/// A region, its start and end, and its messages: kind, peer, tag and order.
pub type Call<'a> = (&'a str, i64, i64, &'a [(MessageKind, i32, i32, u64)]);

/// Writes one trace for each list of calls, which are in order of start.
pub fn write(ranks: &[&[Call]]) -> Scratch {
    let scratch = Scratch::new();
    for (rank, calls) in (0..).zip(ranks) {
        let mut names: Vec<_> = calls.iter().map(|call| call.0).collect();
        names.sort_unstable();
        names.dedup();
        let of = |name| calls.iter().filter(move |call| call.0 == name);
        let heading = |&name| Heading {
            name,
            location: None,
            calls: of(name).count() as u64,
        };
        let headings: Vec<_> = names.iter().map(heading).collect();

        let path = scratch.join(format!("run_rank{rank:05}.spt"));
        let file = File::create(&path).unwrap();
        let mut extras = Extras {
            threads: vec![ThreadInfo::default()],
            ..Extras::default()
        };
        extras
            .metadata
            .insert("mpi_size".into(), ranks.len().to_string());
        for (heading, columns) in headings
            .iter()
            .zip(lay_out(&file, rank, &headings).unwrap())
        {
            let mut writer = ColumnWriter::new(&file, columns, 4096).unwrap();
            for &(_, start, end, _) in of(heading.name) {
                let slot = writer.begin(start).unwrap();
                writer.end(slot, end).unwrap();
            }
            writer.flush().unwrap();
            let region = extras.regions.len() as u32;
            extras.slices.push(Slice {
                region,
                thread: 0,
                calls: heading.calls,
            });
            extras.regions.push(RegionInfo::new(heading.name, []));
        }

        let checksum = spx::Checksum::of(File::open(&path).unwrap()).unwrap();
        let file = File::create(path.with_extension("spx")).unwrap();
        let mut writer = spx::Writer::new(file, checksum).unwrap();
        for &(_, time, _, messages) in *calls {
            for &(kind, peer, tag, order) in messages {
                let message = Message {
                    time,
                    kind,
                    peer,
                    tag,
                    communicator: 1,
                    bytes: 8,
                    order,
                };
                writer.side(0, &message).unwrap();
            }
        }
        writer.finish(&extras).unwrap();
    }
    scratch
}

fn analyse(ranks: &[&[Call]]) -> Value {
    inspect(write(ranks).path())["mpi"].take()
}

/// Each as its path, nanoseconds, and the rank most to blame.
fn waits(mpi: &Value) -> Value {
    let row = |wait: &Value| json!([wait["path"], wait["wait_ns"], wait["caused_by"]]);
    rows(&mpi["waits"]).iter().map(row).collect()
}

#[test]
fn a_receive_waits_until_its_send_begins_and_is_charged_to_its_path() {
    let mpi = analyse(&[
        &[
            ("halo", 5, 200, &[]),
            ("MPI_Recv", 10, 110, &[(Receive, 1, 0, 1)]),
            ("MPI_Recv", 300, 400, &[(Receive, 1, 0, 2)]),
            ("MPI_Recv", 500, 510, &[(Receive, 1, 0, 3)]),
        ],
        &[
            ("MPI_Send", 100, 105, &[(Send, 0, 0, 1)]),
            ("MPI_Send", 320, 330, &[(Send, 0, 0, 2)]),
            ("MPI_Send", 450, 460, &[(Send, 0, 0, 3)]),
        ],
    ]);
    assert_eq!(
        waits(&mpi),
        json!([[["halo", "MPI_Recv"], 90, 1], [["MPI_Recv"], 20, 1]])
    );
}

#[test]
fn a_call_that_completes_several_receives_counts_only_its_longest_wait() {
    let mpi = analyse(&[
        &[(
            "MPI_Waitall",
            10,
            100,
            &[(Receive, 1, 0, 1), (Receive, 2, 0, 2)],
        )],
        &[("MPI_Send", 40, 45, &[(Send, 0, 0, 1)])],
        &[("MPI_Send", 70, 75, &[(Send, 0, 0, 1)])],
    ]);
    assert_eq!(waits(&mpi), json!([[["MPI_Waitall"], 60, 2]]));
}

#[test]
fn receives_match_by_tag_and_in_the_order_they_were_posted() {
    let mpi = analyse(&[
        &[
            ("MPI_Wait", 10, 100, &[(Receive, 1, 5, 2)]),
            ("MPI_Test", 110, 120, &[(Receive, 1, 5, 1)]),
            ("MPI_Recv", 130, 140, &[(Receive, 1, 6, 3)]),
        ],
        &[
            ("MPI_Send", 20, 25, &[(Send, 0, 5, 1)]),
            ("MPI_Send", 30, 35, &[(Send, 0, 6, 2)]),
            ("MPI_Send", 90, 95, &[(Send, 0, 5, 3)]),
        ],
    ]);
    assert_eq!(waits(&mpi), json!([[["MPI_Wait"], 80, 1]]));
}

#[test]
fn a_probe_waits_for_the_message_that_a_later_receive_takes() {
    let mpi = analyse(&[
        &[
            ("MPI_Probe", 10, 60, &[(Probe, 1, 0, 1)]),
            ("MPI_Recv", 70, 80, &[(Receive, 1, 0, 2)]),
        ],
        &[("MPI_Send", 50, 55, &[(Send, 0, 0, 1)])],
    ]);
    assert_eq!(waits(&mpi), json!([[["MPI_Probe"], 40, 1]]));
    assert_eq!(mpi["unmatched"], 0);
}

#[test]
fn a_collective_waits_for_the_last_rank_it_needs_but_not_beyond_its_own_end() {
    let (barrier, leaf) = (
        &[(Collective, -1, BOTH, 1)],
        &[(Collective, 0, Message::WAITS, 2)],
    );
    let root = &[(Collective, 0, Message::AWAITED, 2)];
    let mpi = analyse(&[
        &[
            ("MPI_Barrier", 10, 110, barrier),
            ("MPI_Bcast", 230, 240, root),
        ],
        &[
            ("MPI_Barrier", 50, 80, barrier),
            ("MPI_Bcast", 200, 250, leaf),
        ],
        &[
            ("MPI_Barrier", 100, 110, barrier),
            ("MPI_Bcast", 900, 910, leaf),
        ],
    ]);
    assert_eq!(
        waits(&mpi),
        json!([[["MPI_Barrier"], 90 + 30, 2], [["MPI_Bcast"], 30, 0]])
    );
}

#[test]
fn efficiencies_cover_the_time_between_init_and_finalize() {
    let (init, finalize) = (
        ("MPI_Init", 1, 1000, &[][..]),
        ("MPI_Finalize", 2000, 9000, &[][..]),
    );
    let mpi = analyse(&[
        &[
            init,
            ("MPI_HALO", 1100, 1700, &[]),
            ("MPI_Barrier", 1800, 2000, &[]),
            finalize,
        ],
        &[init, ("MPI_Barrier", 1400, 2000, &[]), finalize],
    ]);
    let efficiency = &mpi["efficiency"];
    let figures = [
        &mpi["share"],
        &efficiency["load_balance"],
        &efficiency["communication"],
        &efficiency["parallel"],
    ];
    let thousandths = figures.map(|figure| (figure.as_f64().unwrap() * 1000.0).round());
    assert_eq!(thousandths, [400.0, 750.0, 800.0, 600.0]);
}

#[test]
fn messages_that_do_not_add_up_are_counted_and_blame_nobody() {
    let traces = write(&[
        &[
            ("MPI_Recv", 10, 20, &[(Receive, 1, 0, 1)]),
            ("MPI_Recv", 30, 40, &[(Receive, 1, 7, 2)]),
        ],
        &[
            ("MPI_Send", 50, 55, &[(Send, 0, 0, 1)]),
            ("MPI_Send", 60, 65, &[(Send, 0, 8, 2)]),
        ],
    ]);
    let mpi = &inspect(traces.path())["mpi"];
    assert!(
        mpi["unmatched"] == 2 && mpi["arrived_early"] == 1 && waits(mpi) == json!([]),
        "{mpi}"
    );
    let text = scope_import()
        .arg("inspect")
        .arg(traces.path())
        .succeeds()
        .stdout;
    assert!(text.contains("Only one side of 2 messages"), "{text}");
    assert!(text.contains("1 message seemed to arrive before"), "{text}");
}

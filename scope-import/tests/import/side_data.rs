//! A profile holds all the side data of its inputs, also that of a later version.

use std::io::Cursor;

use scope_tests::Scratch;
use scope_trace::side::{FutureEnd, Kind, Record, Side};
use scope_trace::{ClockOffset, Extras, Invocations, RegionInfo, spx};

use crate::support::*;

const PLAIN: Kind = Kind::new(4094);
const REGIONAL: Kind = Kind::new(4095).timed().regional();

/// A main thread and a worker, with a future, two kinds of record and a section that no build knows.
fn trace(rank: i32, name: &str, tag: &[u8; 4]) -> Trace {
    let inner = format!("{name}/inner");
    let calls = [
        ("", vec![(name, (100, 900))]),
        ("worker", vec![(&*inner, (200, 300))]),
    ];
    let mut trace = Trace::threaded(rank, &calls);
    let record = |kind, time, head| Record {
        kind,
        time,
        head,
        words: &[14],
    };
    trace.records = vec![
        (0, record(PLAIN, 100, 2)),
        (1, record(REGIONAL, 250, 2)),
        (1, record(FutureEnd::KIND, 301, 1)),
    ];
    trace.with(|extras| {
        extras
            .regions
            .push(RegionInfo::new(format!("{name}/uncalled"), []));
        extras.totals.invocations = vec![Invocations {
            region: 1,
            count: 1,
            cancelled: 0,
            wall_ns: 7,
        }];
        extras.unknown = vec![(*tag, vec![2, 0, 0, 0])];
    })
}

/// The extras of a profile's last rank, and its records as `thread time head words`, sorted.
fn last_rank(scratch: &Scratch, profile: &str) -> (Extras, Vec<String>) {
    let file = hdf5::File::open(scratch.join(profile)).unwrap();
    let images = file.dataset("scope/spx").unwrap().read_raw::<u8>().unwrap();
    let offsets = file
        .dataset("scope/spx_offsets")
        .unwrap()
        .read_raw::<u64>()
        .unwrap();
    let image = &images[*offsets.last().unwrap() as usize..];
    let spx::Contents { extras, blocks, .. } = spx::read(Cursor::new(image)).unwrap();
    let mut records = Vec::new();
    for block in blocks {
        let thread = &extras.threads[block.thread as usize].name;
        let describe = |Record {
                            kind,
                            time,
                            head,
                            words,
                        }: Record| {
            let head = match kind.is_regional() {
                true => extras.regions[head as usize].name.clone(),
                false => head.to_string(),
            };
            records.push(format!("{thread:?} {time} {head} {words:?}"));
        };
        block.read(Cursor::new(image), describe).unwrap();
    }
    records.sort();
    (extras, records)
}

#[test]
fn records_and_sections_of_unknown_kinds_survive_one_import_after_another() {
    let offset = ClockOffset {
        local_ns: 0,
        offset_ns: 5000,
        uncertainty_ns: 1,
    };
    let late = trace(1, "b", b"NEW!").with(|extras| extras.clock_offsets = vec![offset]);
    let scratch = run_of([trace(0, "a", b"NEW!"), late]);
    scratch.text("run -o once.h5");
    scratch.text("once.h5 -o twice.h5");
    for profile in ["once.h5", "twice.h5"] {
        let (extras, records) = last_rank(&scratch, profile);
        let expected = [
            r#""" 5100 2 [14]"#,
            r#""worker" 5250 b/uncalled [14]"#,
            r#""worker" 5301 b/inner [14]"#,
        ];
        assert_eq!(records, expected, "{profile}");
        assert_eq!(extras.unknown, [(*b"NEW!", vec![2, 0, 0, 0])]);
        assert_eq!(
            extras.regions[2].name, "b/uncalled",
            "the section's index still holds"
        );
        let futures = extras.totals.invocations[0];
        assert_eq!(extras.regions[futures.region as usize].name, "b/inner");
    }
}

#[test]
fn a_merge_keeps_the_side_data_of_both_sides() {
    let scratch = run_of([trace(0, "driver", b"ONE!")]);
    scratch.text("run -o driver.h5");
    trace(0, "native", b"TWO!").write(&scratch);
    scratch.text("run --merge driver.h5 -o merged.h5");
    let (extras, records) = last_rank(&scratch, "merged.h5");
    let expected = [
        r#""" 100 2 [14]"#,
        r#""" 100 2 [14]"#,
        r#""worker" 250 driver/uncalled [14]"#,
        r#""worker" 250 native/uncalled [14]"#,
        r#""worker" 301 driver/inner [14]"#,
        r#""worker" 301 native/inner [14]"#,
    ];
    assert_eq!(records, expected);
    assert_eq!(
        Vec::from_iter(extras.unknown.iter().map(|it| &it.0)),
        [b"TWO!", b"ONE!"]
    );
    assert_eq!(extras.totals.invocations.len(), 2);
}

#[test]
fn an_imported_window_has_the_records_that_are_in_it_and_their_totals() {
    let scratch = run_of([trace(0, "solve", b"NEW1")]);
    scratch.text("import run --from 100ns --to 200ns -o early.h5");
    let (extras, records) = last_rank(&scratch, "early.h5");
    assert_eq!(records, [r#""worker" 250 solve/uncalled [14]"#]);
    assert_eq!(extras.totals.invocations, []);

    scratch.text("import run --from 200ns -o late.h5");
    let (extras, records) = last_rank(&scratch, "late.h5");
    assert_eq!(records, [r#""worker" 301 solve/inner [14]"#]);
    assert_eq!(extras.totals.invocations[0].wall_ns, 7);
}

//! The export and the table, from frames whose numbers are chosen rather than measured.

use serde_json::{Value, json};

use super::{Coverage, Declared, RankBuilder, Spool, Steps, TableOptions, timer_table};
use crate::export::json;
use crate::model::ValueKind::{AddTime, AssignTime, Scalar};
use crate::model::{Frame, FrameValue, Frames, ValueKind};
use crate::table::Across;
use crate::tree::FrameTime;

const MS: i64 = 1_000_000;

/// Frames of one second, each with the same times and values.
#[derive(Clone, Default)]
struct Rank {
    frames: u32,
    /// Name, calls, and inclusive and exclusive milliseconds.
    times: Vec<(&'static str, u64, i64, i64)>,
    values: Vec<(ValueKind, &'static str, f64)>,
    declared: Declared,
}

fn rank(frames: u32, times: &[(&'static str, u64, i64, i64)]) -> Rank {
    Rank {
        frames,
        times: times.to_vec(),
        declared: Declared {
            omits_default_paths: true,
            ..Declared::default()
        },
        ..Rank::default()
    }
}

fn steps(ranks: &[Rank]) -> Steps {
    let spool = Spool::default();
    let build = |(id, rank): (u32, &Rank)| {
        let mut frames = Frames {
            names: rank.values.iter().map(|value| value.1.into()).collect(),
            ..Frames::default()
        };
        for frame in 0..rank.frames {
            let (step, start) = (frame.into(), i64::from(frame) * 1000 * MS);
            let end = start + 1000 * MS;
            frames.list.push(Frame { step, start, end });
            for (name, &(kind, _, value)) in (0..).zip(&rank.values) {
                frames.values.push(FrameValue {
                    frame,
                    name,
                    kind,
                    value,
                });
            }
        }
        let mut builder = RankBuilder::new(&spool, id, &frames);
        for (region, &(_, calls, inclusive, exclusive)) in (0..).zip(&rank.times) {
            let (inclusive_ns, exclusive_ns) = (inclusive * MS, exclusive * MS);
            for frame in (0..rank.frames).rev() {
                builder.add(FrameTime {
                    frame,
                    region,
                    calls,
                    inclusive_ns,
                    exclusive_ns,
                });
            }
        }
        let steps = builder.finish(|region| rank.times[region as usize].0);
        (steps, Declared::from_json(&rank.declared.to_json()))
    };
    let ranks = (0..).zip(ranks).map(build).collect();
    Steps::new(spool, ranks)
}

/// Also checks the layout: a pretty printer that sorts keys has to give the same text.
fn exported(ranks: &[Rank]) -> Value {
    let mut text = Vec::new();
    json::write(&steps(ranks), &mut text).unwrap();
    let mut document: Value = serde_json::from_slice(&text).unwrap();
    document.sort_all_objects();
    assert_eq!(str::from_utf8(&text).unwrap(), format!("{document:#}"));
    document
}

fn table(ranks: &[Rank], options: TableOptions) -> String {
    timer_table(
        &steps(ranks),
        Coverage::Frames,
        &[3.0],
        false,
        &options.ascii(true),
    )
    .unwrap()
}

fn times(inclusive: f64, exclusive: f64) -> Value {
    json!({"inclusive": inclusive, "exclusive": exclusive})
}

#[test]
fn ranks_that_disagree_are_exported_with_the_union_of_their_names() {
    let mut second = rank(1, &[("a-b", 1, 250, 250)]);
    second.values = vec![(Scalar, "residual", 0.5)];
    let document = exported(&[rank(2, &[("a/b", 1, 500, 125)]), second, rank(0, &[])]);

    assert_eq!(document["region_paths"], json!(["a", "a-b", "a/b"]));
    assert_eq!(document["frame_metric_names"][6], "residual");
    assert_eq!(
        (&document["n_mpi_ranks"], &document["total_frames"]),
        (&json!(3), &json!(3))
    );
    assert_eq!(
        document["ranks"][0]["frames"][1],
        json!({
            "scalars": [1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0],
            "regions": {
                "a": {"inclusive": 0.0, "exclusive": 0.0, "b": times(0.5, 0.125)},
                "a-b": times(0.0, 0.0),
            },
        })
    );
    let frame = &document["ranks"][1]["frames"][0];
    assert_eq!(frame["scalars"], json!([0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.5]));
    assert_eq!(frame["regions"]["a-b"], times(0.25, 0.25));
}

#[test]
fn a_recorded_time_adds_and_an_assigned_time_overwrites() {
    let mut rank = rank(1, &[("added", 1, 500, 250), ("assigned", 1, 500, 250)]);
    rank.values = vec![
        (AddTime, "added", 1.0),
        (AddTime, "/added/", -0.25),
        (AddTime, "added", f64::NAN),
        (AddTime, "assigned", 9.0),
        (AssignTime, "assigned", 2.0),
        (AddTime, "assigned", 0.5),
    ];
    assert_eq!(
        exported(&[rank])["ranks"][0]["frames"][0]["regions"],
        json!({"added": times(1.25, 1.0), "assigned": times(2.5, 2.5)})
    );
}

#[test]
fn stray_slashes_and_reserved_names_keep_their_time() {
    let names = ["a", "/a//", "a/inclusive", "a/z\"\n", "frame_scalars", ""];
    let rank = rank(1, &names.map(|name| (name, 1, 125, 125)));
    let one = times(0.125, 0.125);
    assert_eq!(
        exported(&[rank])["ranks"][0]["frames"][0]["regions"],
        json!({
            "a": {"inclusive": 0.25, "exclusive": 0.25, "inclusive_": one, "z\"\n": one},
            "frame_scalars_": one,
            "(unnamed)": one,
        })
    );
}

#[test]
fn declared_scalars_are_the_only_ones_exported() {
    let mut rank = rank(2, &[]);
    rank.values = vec![(Scalar, "energy", 3.0), (Scalar, "other", 4.0)];
    for (names, expected) in [
        (&["energy", "step"][..], json!([3.0, 1.0])),
        (&[], json!([])),
    ] {
        rank.declared.scalars = Some(names.iter().map(|&name| name.into()).collect());
        let document = exported(std::slice::from_ref(&rank));
        assert_eq!(document["frame_metric_names"], json!(names));
        assert_eq!(
            document["ranks"][0]["frames"][1],
            json!({"scalars": expected, "regions": {}})
        );
    }
}

#[test]
fn only_a_run_with_an_id_has_schema_3_and_its_metadata() {
    let mut rank = Rank::default();
    rank.declared.paths = vec!["/x//y".into(), "/".into()];
    let sizes = [1, 2].into_iter().collect();
    rank.declared.metadata.insert("sizes".into(), sizes);
    let plain = exported(std::slice::from_ref(&rank));
    assert_eq!(
        (&plain["schema_version"], plain.get("metadata")),
        (&json!(2), None)
    );
    assert_eq!(
        plain["region_paths"],
        json!(["communication", "fft", "gradient", "x", "x/y"])
    );

    rank.declared.run_id = "job 1.2/ä".into();
    let named = exported(&[rank]);
    assert_eq!(named["schema_version"], 3);
    assert_eq!(named["run_id"], "job 1.2/ä");
    assert_eq!(named["metadata"], json!({"sizes": [1, 2]}));
}

#[test]
fn frames_come_back_whole_from_the_temporary_file() {
    // At 32 bytes a time and 24 a frame, this is more than the spool keeps in memory.
    let steps = steps(&[rank(120_000, &[("a", 1, 500, 250), ("b", 2, 250, 250)])]);
    let mut count = 0;
    let check = |row: &super::StepRow| {
        assert_eq!(row.frame.step, count);
        assert_eq!((row.times[0].inclusive, row.times[1].calls), (0.5, 2));
        count += 1;
        Ok(())
    };
    steps.for_each_row(&steps.ranks()[0], check).unwrap();
    assert_eq!(count, 120_000);
}

#[test]
#[cfg(feature = "hdf5")]
fn hdf5_columns_that_are_written_in_several_blocks_are_whole() {
    let mut rank = rank(5000, &[("a", 1, 500, 250)]);
    // So many columns that a block holds fewer frames than there are.
    rank.declared.paths = (0..250).map(|index| format!("p{index}")).collect();
    let directory = tempfile::tempdir().unwrap();
    let draft = crate::output::Draft::new(&directory.path().join("a.h5")).unwrap();
    crate::export::hdf5::write(&steps(&[rank]), &draft).unwrap();

    let file = hdf5::File::open(draft.path()).unwrap();
    let read = |name| {
        let dataset = file.dataset(&format!("openpfc/profiling/ranks/0/{name}"));
        dataset.unwrap().read_raw::<f64>().unwrap()
    };
    assert_eq!(read("a/exclusive"), [0.25; 5000]);
    let step_numbers = read("frame_scalars").into_iter().step_by(6);
    assert!(step_numbers.eq((0..5000).map(f64::from)));
}

#[test]
fn the_table_counts_calls_and_nests_paths_by_falling_time() {
    let times = [
        ("io", 1, 100, 100),
        ("solve/a", 5, 200, 200),
        ("solve/b", 10, 500, 300),
    ];
    let expected = "
scope profiling
Wall time: 3.00 s, 2 frames
--------------------------------------------------
Section  ncalls    time   %tot      avg  exclusive
--------------------------------------------------
solve         0    0 ns   0.0%        -       0 ns
  b          20  1.00 s  50.0%  50.0 ms     600 ms
  a          10  400 ms  20.0%  40.0 ms     400 ms
io            2  200 ms  10.0%   100 ms     200 ms
--------------------------------------------------
Tot wall (sum steps): 2.00 s
";
    assert_eq!(table(&[rank(2, &times)], TableOptions::new()), expected);
}

#[test]
fn the_table_follows_its_options() {
    let mut rank = rank(1, &[("a\x1b", 1, 100, 100), ("b", 1, 200, 200)]);
    rank.values = vec![(Scalar, "busy", 0.4)];
    let options = TableOptions::new().title("Heat").sort_by_time(false);
    let options = options.exclusive_column(false).denominator("busy");
    let expected = r"
Heat
Wall time: 3.00 s, 1 frame
--------------------------------------
Section  ncalls    time   %tot     avg
--------------------------------------
a\u{1b}       1  100 ms  25.0%  100 ms
b             1  200 ms  50.0%  200 ms
--------------------------------------
Tot busy (sum steps): 400 ms
";
    assert_eq!(table(&[rank], options), expected);
}

#[test]
fn a_missing_denominator_is_named_and_gives_way_to_the_length_of_the_frames() {
    let ranks = [rank(2, &[("a", 1, 500, 500)])];
    let missing = table(&ranks, TableOptions::new().denominator("absent"));
    let note = "; no positive scalar \"absent\"";
    assert!(missing.contains(note), "{missing}");
    assert_eq!(
        missing.replace(note, ""),
        table(&ranks, TableOptions::new())
    );
}

#[test]
fn percentages_and_averages_are_right_for_every_statistic_across_ranks() {
    let ranks = [100, 200, 600].map(|ms| rank(1, &[("a", 2, ms, ms)]));
    for (across, expected) in [
        (Across::Mean, "a 2 300 ms 30.0% 150 ms 300 ms"),
        (Across::Sum, "a 6 900 ms 30.0% 150 ms 900 ms"),
        (Across::Min, "a 2 100 ms 10.0% 50.0 ms 100 ms"),
        (Across::Max, "a 2 600 ms 60.0% 300 ms 600 ms"),
        (Across::Median, "a 2 200 ms 20.0% 100 ms 200 ms"),
    ] {
        let table = table(&ranks, TableOptions::new().across(across));
        let words = Vec::from_iter(table.split_whitespace()).join(" ");
        assert!(words.contains(expected), "{table}");
        assert!(table.contains(&format!("({across} over 3 ranks)")));
    }
}

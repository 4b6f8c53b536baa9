//! What a frame holds.

use std::hint::black_box;
use std::thread;

use scope::{FrameOptions, TableOptions};
use scope_tests::{Run, Scratch, inspect};
use serde_json::json;

use crate::{assert_adds_up, column, exporting, program, read_json, scalar, start, work};

#[test]
fn a_frame_keeps_its_scalars_and_the_times_given_by_hand() {
    let scratch = Scratch::new();
    program(&scratch, || {
        scope::frame(0).set("before the session", 1);
        let _session = start(exporting());
        scope::record_time("outside", 9.0);
        for step in [10_usize, 20] {
            let frame = scope::frame(step);
            frame.set("residual", 1.0 / step as f64);
            frame.set("residual", f64::NAN);
            work("fft");
            frame.set_elapsed("so far");
            scope::assign_time("fft", 2.0);
            scope::record_time("gpu/copy", 0.25);
            scope::record_time("gpu/copy", 0.25);
        }
    })
    .succeeds();

    let export = read_json(scratch.join("steps.json"));
    assert_eq!(
        export["region_paths"],
        json!(["communication", "fft", "gpu", "gpu/copy", "gradient"])
    );
    assert_eq!(scalar(&export, "step"), [10.0, 20.0]);
    assert_eq!(scalar(&export, "residual"), [0.1, 0.05]);
    let (so_far, wall) = (scalar(&export, "so far"), scalar(&export, "wall_step"));
    assert!(1e-4 <= so_far[1] && so_far[1] <= wall[1]);
    assert_eq!(column(&export, 0, "/regions/fft/exclusive"), [2.0, 2.0]);
    assert_eq!(
        column(&export, 0, "/regions/gpu/copy/inclusive"),
        [0.5, 0.5]
    );
}

#[test]
fn the_times_of_all_threads_add_up_to_the_totals_of_the_trace() {
    for summary in ["0", "1"] {
        let scratch = Scratch::new();
        let mut program = program(&scratch, || {
            let _session = start(exporting());
            work("setup");
            scope::region!("loop");
            for step in 0..300 {
                let _frame = scope::frame(step);
                scope::region!("solve");
                work("solve/halo");
                if step % 100 == 0 {
                    thread::spawn(|| work("solve/halo")).join().unwrap();
                }
            }
        });
        program.env("SCOPE_SUMMARY", summary).succeeds();

        let export = read_json(scratch.join("steps.json"));
        let inspected = inspect(scratch.join("traces"));
        assert_adds_up(&export, &inspected, |name| name.starts_with("solve"));
        let spanning = column(&export, 0, "/regions/loop/inclusive");
        assert_eq!(spanning, scalar(&export, "wall_step"));
        assert_eq!(
            export["ranks"][0]["frames"][0]["regions"].get("setup"),
            None
        );
    }
}

#[test]
fn a_guard_cannot_touch_a_later_frame_or_session() {
    let scratch = Scratch::new();
    program(&scratch, || {
        let earlier = start(FrameOptions::new());
        let stale = scope::frame(0);
        earlier.finish().unwrap();

        let session = start(exporting());
        let first = scope::frame(1);
        stale.set("x", 9);
        drop(stale);
        first.set("y", 1);
        let second = scope::frame(2);
        first.set("x", 9);
        first.end();
        second.set("y", 2);
        second.end();
        let _unfinished = scope::frame(3);
        session.finish().unwrap();
    })
    .succeeds();

    let export = read_json(scratch.join("steps.json"));
    assert_eq!(scalar(&export, "y"), [1.0, 2.0]);
    assert_eq!(export["frame_metric_names"].as_array().unwrap().len(), 7);
}

#[test]
#[cfg(target_os = "linux")]
fn memory_samples_show_growth_and_are_zero_when_off() {
    const GROWTH: usize = 16 << 20;
    let scratch = Scratch::new();
    let mut program = program(&scratch, || {
        let _session = start(exporting());
        let mut blocks = Vec::new();
        for step in 0..2 {
            let frame = scope::frame(step);
            blocks.push(black_box(vec![1_u8; GROWTH]));
            frame.set_heap(blocks.len(), 7);
        }
    });
    program.succeeds();
    let export = read_json(scratch.join("steps.json"));
    assert_eq!(scalar(&export, "rss_bytes"), [0.0; 2]);
    assert_eq!(scalar(&export, "model_heap_bytes"), [0.0; 2]);

    program
        .env("SCOPE_PROFILING_MEMORY_SAMPLES", "1")
        .succeeds();
    let export = read_json(scratch.join("steps.json"));
    let rss = scalar(&export, "rss_bytes");
    assert!(
        (0.9..1.5).contains(&((rss[1] - rss[0]) / GROWTH as f64)),
        "{rss:?}"
    );
    assert_eq!(scalar(&export, "model_heap_bytes"), [1.0, 2.0]);
    assert_eq!(scalar(&export, "heap_secondary_bytes"), [7.0; 2]);
}

#[test]
fn declarations_at_run_time_yield_to_the_environment() {
    let scratch = Scratch::new();
    let mut program = program(&scratch, || {
        let _session = start(exporting().regions(["a"]));
        scope::internal::frames::declare_scalars(&["energy"]);
        scope::internal::frames::declare_paths(&["b/c"], false);
        scope::frame(0).set("energy", 3);
    });
    program.succeeds();
    let export = read_json(scratch.join("steps.json"));
    assert_eq!(export["frame_metric_names"], json!(["energy"]));
    assert_eq!(export["region_paths"], json!(["a", "b", "b/c"]));

    program.env("SCOPE_PROFILING_SCALARS", "step").succeeds();
    let export = read_json(scratch.join("steps.json"));
    assert_eq!(export["frame_metric_names"], json!(["step"]));
}

/// The `ncalls` of the row for `name`.
fn calls<'a>(table: &'a str, name: &str) -> Option<&'a str> {
    let mut rows = table.lines().map(str::split_whitespace);
    rows.find_map(|mut cells| (cells.next()? == name).then(|| cells.next())?)
}

#[test]
fn the_table_covers_the_frames_or_else_the_whole_session() {
    let scratch = Scratch::new();
    let printed = program(&scratch, || {
        let session = start(FrameOptions::new().table(TableOptions::new().title("Heat")));
        let table = || session.timer_table(&TableOptions::new()).unwrap();
        assert!(table().ends_with(" (no frames)\n"));
        work("setup");
        assert_eq!(calls(&table(), "setup"), Some("1"));
        for step in 0..2 {
            let _frame = scope::frame(step);
            (0..3).for_each(|_| work("solve/sweep"));
        }
        session.report();
        session.finish().unwrap();
        assert_eq!(calls(&table(), "sweep"), Some("6"));
        assert!(table().contains("(whole session)"));
    })
    .succeeds();

    assert!(printed.stdout.contains("\nHeat\n"));
    assert_eq!(calls(&printed.stdout, "sweep"), Some("6"));
    assert_eq!(calls(&printed.stdout, "setup"), None);
}

#[test]
fn after_the_finish_an_assigned_time_is_not_added_to_the_measured_one() {
    program(&Scratch::new(), || {
        let session = start(FrameOptions::new());
        for step in 0..3 {
            let _frame = scope::frame(step);
            work("fft");
            scope::assign_time("fft", 2.0);
        }
        session.finish().unwrap();
        let table = session.timer_table(&TableOptions::new()).unwrap();
        let words = Vec::from_iter(table.split_whitespace()).join(" ");
        assert!(words.contains("fft 3 6.00 s"), "{table}");
    })
    .succeeds();
}

#[test]
fn recursion_counts_once_in_a_frame_and_in_the_timer_table() {
    fn descend(depth: u32) {
        scope::region!("descend");
        match depth {
            0 => work("leaf"),
            _ => descend(depth - 1),
        }
    }
    for summary in ["0", "1"] {
        let scratch = Scratch::new();
        let mut program = program(&scratch, || {
            let session = start(exporting());
            descend(23);
            print!("{}", session.timer_table(&TableOptions::new()).unwrap());
            let frame = scope::frame(0);
            descend(23);
            thread::spawn(|| work("aside")).join().unwrap();
            drop(frame);
            print!("{}", session.timer_table(&TableOptions::new()).unwrap());
        });
        let printed = program.env("SCOPE_SUMMARY", summary).succeeds().stdout;
        let rows = Vec::from_iter(printed.lines().filter(|row| row.starts_with("descend")));
        assert_eq!(rows.len(), 2, "{printed}");
        for row in rows {
            let cells = Vec::from_iter(row.split_whitespace());
            let share: f64 = cells[4].trim_end_matches('%').parse().unwrap();
            assert!(cells[1] == "24" && share <= 100.0, "{row}");
        }
        assert_eq!(printed.matches("Times are thread time").count(), 1);

        let export = read_json(scratch.join("steps.json"));
        let time = |path| column(&export, 0, path)[0];
        let inside = time("/regions/descend/exclusive") + time("/regions/leaf/inclusive");
        assert!((time("/regions/descend/inclusive") - inside).abs() < 1e-9);
    }
}

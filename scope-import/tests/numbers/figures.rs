//! Runs whose figures are known by hand. Each line is: total, own, both shares, both imbalances.

use std::fs;

use serde_json::json;

use crate::traces::{MS, Trace};
use crate::views::{Views, named, tables};

/// The main thread is in `solve` for 100 ms, while its workers are in `rows`.
fn pool(worker_ms: &[i64]) -> Trace {
    Trace::of(|trace| {
        trace.call("solve", 100 * MS);
        for (number, ms) in worker_ms.iter().enumerate() {
            let name = format!("worker-{number}");
            trace.thread(&name, 10 * MS).call("rows", ms * MS);
        }
    })
}

#[test]
fn a_threaded_region_has_one_share_in_every_view() {
    let views = Views::of([pool(&[60, 80])]);
    let expected = "70.0 ms, 70.0 ms, 70.0%, 70.0%, 14.3%, 14.3%";
    assert_eq!(views.region("rows"), expected);
    assert_eq!(views.path(1, "rows"), expected);
    assert_eq!(
        views.region("solve"),
        "100 ms, 100 ms, 100.0%, 100.0%, -, -"
    );
    assert_eq!(views.compared("own")["rows"], 70e6);
    assert_eq!(views.compared("total")["(all regions)"], 100e6);
    assert_eq!(
        views.findings("hotspot")[0].0,
        "`rows` takes 70.0% of the run."
    );

    let merged = tables(&views.print("inspect run --threads merged")).remove(0);
    assert_eq!(merged.figures("rows"), expected);
    assert_eq!(merged.rows["rows"]["thread time"], "140 ms");
    assert_eq!(views.compared("thread-time")["rows"], 140e6);
    let sums = named(&views.json["regions"], "rows");
    for key in ["total_ns", "exclusive_ns", "inclusive_ns"] {
        assert_eq!(sums[key], 140 * MS, "{key}");
    }
}

#[test]
fn a_window_is_the_run_that_shares_are_of() {
    let views = Views::narrowed([pool(&[60, 80])], &["--from", "50ms"]);
    let expected = "30.0 ms, 30.0 ms, 60.0%, 60.0%, 33.3%, 33.3%";
    assert_eq!(views.region("rows"), expected);
    assert_eq!(views.path(1, "rows"), expected);
    assert_eq!(
        views.findings("hotspot")[0].0,
        "`rows` takes 60.0% of the run."
    );
}

#[test]
fn the_plots_measure_against_the_run_too() {
    let views = Views::of([pool(&[60, 80])]);
    views.print("plot run");
    let svg = |name| fs::read_to_string(views.project.0.join("plots").join(name)).unwrap();
    assert!(svg("durations.svg").contains("70 ms"));
    let flame = svg("flamegraph.svg");
    for words in ["share of the run", "worker-*, mean of 2 threads"] {
        assert!(flame.contains(words), "{words}");
    }
}

#[test]
fn ranks_weigh_the_same_whatever_their_number_of_threads() {
    let views = Views::of([pool(&[20, 20, 20]), pool(&[80])]);
    assert_eq!(
        views.region("rows"),
        "50.0 ms, 50.0 ms, 50.0%, 50.0%, 60.0%, 60.0%"
    );
    let caption = &tables(&views.text)[1].caption;
    assert_eq!(caption, "worker-*, mean of 4 threads on 2 ranks");
    assert_eq!(
        views.page.data["balance"]["rows"][1]["own"],
        json!([20 * MS, 80 * MS])
    );
}

#[test]
fn a_pool_that_looks_in_does_not_dilute_the_main_thread() {
    let views = Views::of([Trace::of(|trace| {
        trace.call("log", 50 * MS).call("solve", 50 * MS);
        (0..8).for_each(|_| _ = trace.thread("worker", 0).call("log", MS));
    })]);
    assert_eq!(views.region("log"), "50.0 ms, 50.0 ms, 50.0%, 50.0%, -, -");
    assert_eq!(
        views.path(1, "log"),
        "1.00 ms, 1.00 ms, 1.0%, 1.0%, 0.0%, 0.0%"
    );
}

#[test]
fn threads_that_follow_one_another_count_as_one() {
    let views = Views::of([Trace::of(|trace| {
        trace.call("solve", 100 * MS);
        for step in 0..10 {
            (0..2).for_each(|_| _ = trace.thread("", 10 * step * MS).call("rows", 9 * MS));
        }
    })]);
    assert_eq!(
        views.path(1, "rows"),
        "90.0 ms, 90.0 ms, 90.0%, 90.0%, 0.0%, 0.0%"
    );
    assert_eq!(
        tables(&views.text)[1].caption,
        "unnamed threads, mean of 2 threads at a time (20 in all)"
    );
}

#[test]
fn a_caller_has_a_share_of_total_and_one_of_own_time() {
    let views = Views::of([Trace::of(|trace| {
        trace.around("step", |trace| _ = trace.pause(MS).call("solve", 69 * MS));
        trace.call("save", 30 * MS);
    })]);
    let expected = "70.0 ms, 1.00 ms, 70.0%, 1.0%, -, -";
    assert_eq!(views.region("step"), expected);
    assert_eq!(views.path(0, "step"), expected);
}

#[test]
fn recursion_counts_once_in_a_total() {
    fn descend(trace: &mut Trace, depth: u32) {
        let name = if depth.is_multiple_of(2) {
            "even"
        } else {
            "odd"
        };
        trace.around(name, |trace| match depth {
            47 => _ = trace.call("leaf", 1000 * MS),
            _ => descend(trace, depth + 1),
        });
    }
    let views = Views::of([Trace::of(|trace| trace.frame(0, |trace| descend(trace, 0)))]);
    assert_eq!(views.region("even"), "1.00 s, 48 ns, 100.0%, 0.0%, -, -");
    let (even, run) = (named(&views.json["regions"], "even"), 1000 * MS + 96);
    assert_eq!(views.json["wall_ns"], run);
    assert_eq!(even["inclusive_ns"], run);
    assert_eq!(even["total_ns"].as_i64().unwrap() / (1000 * MS), 24);
    assert_eq!(views.compared("total")["even"], run as f64);
    assert_eq!(views.compared("total")["odd"], (run - 2) as f64);
    let per_call = named(&views.page.data["regions"], "even")["perCall"].as_i64();
    assert_eq!(per_call.unwrap() / MS, 1000);
}

#[test]
fn a_name_in_two_files_is_counted_once_among_the_sources() {
    let views = Views::of([Trace::of(|trace| {
        trace.at("halo", "a.f90", 1, 2).at("halo", "b.f90", 1, 2);
        trace.at("solve", "a.f90", 5, 6).at("save", "a.f90", 8, 9);
        trace
            .call("halo", 60 * MS)
            .call("solve", 30 * MS)
            .call("save", 10 * MS);
    })]);
    assert_eq!(
        views.page.column("/files", "name"),
        json!(["a.f90", "b.f90"])
    );
    assert_eq!(
        views.page.column("/fileTimes", "files"),
        json!([[0, 1], [0]])
    );
    assert_eq!(
        views.page.column("/fileTimes", "ownShare"),
        json!([0.6, 0.4])
    );
}

#[test]
fn a_worker_is_not_taken_for_a_main_thread_that_recorded_nothing() {
    let views = Views::of([Trace::of(|trace| {
        trace.extras.threads[0].is_main = false;
        trace.extras.threads[0].name = "worker-0".into();
        trace.call("rows", 40 * MS);
        for (number, ms) in [(1, 100), (2, 40)] {
            trace
                .thread(&format!("worker-{number}"), 0)
                .call("rows", ms * MS);
        }
    })]);
    assert_eq!(
        views.path(0, "rows"),
        "60.0 ms, 60.0 ms, 60.0%, 60.0%, 66.7%, 66.7%"
    );
    let caption = "worker-*, mean of 3 threads";
    assert_eq!(tables(&views.text)[0].caption, caption);
    assert_eq!(views.page.column("/teams", "title"), json!([caption]));
    let (headline, evidence) = views.findings("imbalance").remove(0);
    assert_eq!(
        headline,
        "One thread spends 66.7% more own time in `rows` than the average thread of its team."
    );
    assert!(evidence.contains("100 ms on worker-1"), "{evidence}");
    assert_eq!(views.findings("serial"), []);

    views.print("run -q -o run.h5");
    // Without what we add to it, a profile has only names to tell its main thread by.
    views.print("run -q -o bare.h5");
    let bare = hdf5::File::open_rw(views.project.0.join("bare.h5")).unwrap();
    bare.unlink("scope").unwrap();
    bare.close().unwrap();
    for command in ["run", "run --threads each", "run.h5", "bare.h5"] {
        let text = views.print(&format!("inspect {command}"));
        assert!(text.contains("worker-") && !text.contains("main"), "{text}");
    }
}

#[test]
fn an_unnamed_thread_with_a_job_of_its_own_is_not_averaged_with_a_pool() {
    let views = Views::of([Trace::of(|trace| {
        trace.call("solve", 100 * MS);
        trace.thread("", 0).call("save", 90 * MS);
        // The third worker shows that the first two belong together.
        trace.thread("", 0).call("rows", 60 * MS);
        trace.thread("", 0).call("edges", 3 * MS);
        trace
            .thread("", 0)
            .call("rows", 30 * MS)
            .call("edges", 3 * MS);
    })]);
    let captions = tables(&views.text).into_iter().map(|table| table.caption);
    assert_eq!(
        Vec::from_iter(captions.skip(1).take(2)),
        [
            "unnamed threads in save",
            "unnamed threads in rows, mean of 3 threads"
        ]
    );
    assert_eq!(views.region("save"), "90.0 ms, 90.0 ms, 90.0%, 90.0%, -, -");
    assert_eq!(
        views.path(2, "rows"),
        "30.0 ms, 30.0 ms, 30.0%, 30.0%, 100.0%, 100.0%"
    );
    let (headline, _) = views.findings("imbalance").remove(0);
    assert!(headline.contains("`rows`"), "{headline}");
}

#[test]
fn unnamed_threads_that_each_get_another_task_stay_one_team() {
    let views = Views::of([Trace::of(|trace| {
        trace.call("solve", 100 * MS);
        (0..9).for_each(|at| _ = trace.thread("", 0).call(&format!("task {at}"), 90 * MS));
    })]);
    assert_eq!(
        tables(&views.text)[1].caption,
        "unnamed threads, mean of 9 threads"
    );
}

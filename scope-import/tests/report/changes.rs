//! What the page is given of two runs.

use scope_tests::Run;
use serde_json::{Value, json};

use crate::project::{Page, Project};
use crate::traces::{MS, Trace};

/// From `old/traces` on one rank to `new/traces` on two, `halo` gets slower under `a` only.
pub fn record_regions(project: &Project) {
    let rank = |[halo, solve]: [i64; 2], last: &str| {
        Trace::of(|trace| {
            trace.at("solve", "src/solver.f90", 1, 5);
            trace.around("a", |trace| _ = trace.call("halo", halo * MS));
            trace.around("b", |trace| _ = trace.call("halo", 20 * MS));
            trace.call("solve", solve * MS).call(last, 20 * MS);
        })
    };
    project.record("old/traces", [rank([10, 150], "pack")]);
    project.record("new/traces", [(); 2].map(|()| rank([40, 60], "stream")));
}

/// Ten lines come in above `sweep`, whose second line gets slower. `setup` differs by chance.
pub fn record_samples(project: &Project) {
    for (name, first, slow, setup) in [("before", 1, 100, 200), ("after", 11, 400, 205)] {
        let trace = Trace::of(|trace| {
            trace.compute(&format!("heat:30 sweep:{first}"), 100);
            trace.compute(&format!("heat:30 sweep:{}", first + 1), slow);
            trace.compute("heat:31 setup:25", setup);
        });
        project.record(name, [trace]);
    }
}

/// Some fields of each object of a list, by their JSON pointers.
fn fields(page: &Page, list: &str, fields: &[&str]) -> Value {
    let row =
        |it: &Value| Value::from_iter(fields.iter().map(|at| it.pointer(at).cloned().unwrap()));
    page.list(list).iter().map(row).collect()
}

/// The name and the two times of each row, as the page has them and as `diff` does.
fn both(project: &Project, runs: [&str; 2], list: &str, key: &str) -> (Page, Value) {
    let diff = project
        .import()
        .args(["diff", "--json"])
        .args(runs)
        .succeeds()
        .json();
    let time = |side: &Value| side["median"].as_f64().map(|ns| ns as i64);
    let row = |it: &Value| json!([it["name"], time(&it["base"]), time(&it["candidate"])]);
    let page = project.report(&["--run", runs[0], "--run", runs[1]]);
    let rows = Value::from_iter(diff[key].as_array().unwrap().iter().map(row));
    assert_eq!(
        fields(&page, list, &["/name", "/delta/before", "/delta/after"]),
        rows
    );
    (page, diff)
}

#[test]
fn regions_change_as_diff_says_and_path_by_path() {
    let project = Project::default();
    record_regions(&project);
    let (page, _) = both(
        &project,
        ["old/traces", "new/traces"],
        "/runs/changes",
        "regions",
    );
    assert_eq!(
        page.column("/runs/runs", "label"),
        json!(["old/traces", "new/traces"])
    );
    assert_eq!(
        fields(
            &page,
            "/runs/regionPaths",
            &["/name", "/parent", "/own/verdict"]
        ),
        json!([
            ["a", null, "same"],
            ["halo", 0, "slower"],
            ["b", null, "same"],
            ["halo", 2, "same"],
            ["solve", null, "faster"],
            ["pack", null, "gone"],
            ["stream", null, "new"]
        ])
    );
    let twice = project.report(&["--run=old/traces", "--run=old/traces"]);
    assert_eq!(
        twice.column("/runs/runs", "label"),
        json!(["traces (1)", "traces (2)"])
    );
}

#[test]
fn functions_change_as_diff_says_and_a_line_is_followed_when_its_function_moves() {
    let project = Project::default();
    record_samples(&project);
    let (page, diff) = both(
        &project,
        ["before", "after"],
        "/runs/functions",
        "functions",
    );
    let error = diff["functions"][0]["sampling_error"].as_f64().unwrap();
    assert_eq!(
        page.list("/runs/functions")[0]["delta"]["error"],
        error.round()
    );
    assert_eq!(
        fields(
            &page,
            "/runs/lines",
            &["/line", "/delta/verdict", "/mayHaveMoved"]
        ),
        json!([
            [12, "slower", false],
            [25, "chance", false],
            [11, "same", false]
        ])
    );
    assert_eq!(
        fields(
            &page,
            "/runs/functionPaths",
            &["/name", "/parent", "/total/after"]
        ),
        json!([
            ["heat", null, 705 * MS],
            ["sweep", 0, 500 * MS],
            ["setup", 0, 205 * MS]
        ])
    );
}

#[test]
fn the_lines_of_a_function_that_was_edited_are_in_doubt() {
    let project = Project::default();
    for (name, line) in [("before", "sweep:2"), ("after", "sweep:3")] {
        project.record(
            name,
            [Trace::of(|it| {
                _ = it.compute("sweep:1", 50).compute(line, 200)
            })],
        );
    }
    let page = project.report(&["--run=before", "--run=after"]);
    assert_eq!(
        fields(&page, "/runs/lines", &["/line", "/mayHaveMoved"]),
        json!([[3, true], [1, true]])
    );
}

#[test]
fn a_line_has_the_change_of_its_mpi_calls_once() {
    let project = Project::default();
    for (name, ms) in [("before", 20), ("after", 200)] {
        let trace = Trace::of(|trace| {
            trace.mpi("MPI_Barrier", "heat:4", |it| {
                _ = it.compute("heat:4 poll", ms)
            });
        });
        project.record(name, [trace]);
    }
    let page = project.report(&["--run=before", "--run=after"]);
    assert_eq!(
        fields(&page, "/runs/lines", &["/line", "/routine", "/delta/after"]),
        json!([[4, "MPI_Barrier", 200 * MS + 2]])
    );
}

#[test]
fn weak_efficiency_is_given_if_the_work_can_have_grown_or_the_user_says_so() {
    let project = Project::default();
    for (name, ranks, work, wait) in [
        ("one", 1, 80, 0),
        ("grown", 4, 80, 20),
        ("stalled", 4, 20, 80),
    ] {
        let rank = |_| Trace::of(|it| _ = it.call("solve", work * MS).call("MPI_Wait", wait * MS));
        project.record(name, (0..ranks).map(rank));
    }
    let efficiencies = |more: &[&str]| {
        let page = project.report(&[&["--run=one"], more].concat());
        fields(&page, "/runs/scaling", &["/strong", "/weak"])[1].clone()
    };
    assert_eq!(efficiencies(&["--run=grown"]), json!([0.2, 0.8]));
    assert_eq!(
        efficiencies(&["--run=grown", "--scaling=weak"]),
        json!([null, 0.8])
    );
    assert_eq!(efficiencies(&["--run=stalled"]), json!([0.2, null]));
}

#[test]
fn a_wall_time_that_waiting_for_a_cpu_made_long_is_doubtful_without_regions_too() {
    let project = Project::default();
    for (name, queued) in [("busy", 300), ("idle", 1)] {
        let record = |trace: &mut Trace| {
            _ = trace
                .with_queue_times()
                .compute("heat:10", 100)
                .queue(queued)
        };
        project.record(name, [Trace::of(record)]);
    }
    let page = project.report(&["--run", "busy", "--run", "idle"]);
    let [notice] = page.list("/runs/notices") else {
        panic!("not one notice");
    };
    let opening = "Doubtful: the base (busy) was descheduled: its threads waited 300 ms for a CPU";
    assert!(notice.as_str().unwrap().starts_with(opening), "{notice}");
}

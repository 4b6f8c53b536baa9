//! The numbers that the page is given, and what it does with unusual runs.

use scope_tests::Run;
use scope_trace::Summary;
use scope_trace::tree::{Node, Stats};
use serde_json::{Value, json};

use crate::findings::exchange;
use crate::project::{Project, cloverleaf};
use crate::traces::{MS, Trace};

fn sum(numbers: &Value) -> f64 {
    numbers
        .as_array()
        .unwrap()
        .iter()
        .map(|number| number.as_f64().unwrap())
        .sum()
}

#[test]
fn tree_histograms_heat_map_and_steps_agree_with_inspect() {
    let (project, base) = (Project::default(), cloverleaf("base"));
    let inspected = project
        .import()
        .args(["inspect", "--json", &base])
        .succeeds()
        .json();
    let page = project.report(&[&base]);
    assert_eq!(
        page.list("/paths").len(),
        inspected["tree"].as_array().unwrap().len()
    );
    for expected in inspected["regions"].as_array().unwrap() {
        let index = page
            .list("/regions")
            .iter()
            .position(|region| region["name"] == expected["name"])
            .unwrap();
        let (region, own) = (
            &page.list("/regions")[index],
            expected["exclusive_ns"].as_f64().unwrap(),
        );
        assert_eq!(region["own"], (own / 4.0).round_ties_even());
        assert_eq!(
            sum(&region["histogram"]["counts"]),
            expected["calls"].as_f64().unwrap()
        );
        assert_eq!(sum(&page.list("/balance/rows")[index]["own"]), own);
    }

    let step = page
        .list("/regions")
        .iter()
        .find(|region| region["name"] == "step")
        .unwrap();
    let stacked: f64 = page
        .list("/steps/layers")
        .iter()
        .map(|layer| sum(&layer["own"]))
        .sum();
    assert_eq!(page.list("/steps/labels").len(), 60);
    assert!(
        (stacked - step["total"].as_f64().unwrap()).abs() < 300.0,
        "only rounding differs"
    );
}

#[test]
fn a_region_reached_from_two_callers_has_two_costs() {
    let trace = Trace::of(|trace| {
        trace.around("a", |trace| _ = trace.call("shared", 7 * MS));
        trace.around("b", |trace| _ = trace.call("shared", 3 * MS));
    });
    let page = Project::with([trace]).report(&["run"]);
    assert_eq!(page.column("/paths", "parent"), json!([null, 0, null, 2]));
    assert_eq!(page.column("/paths", "own"), json!([2, 7 * MS, 2, 3 * MS]));
}

#[test]
fn the_callees_of_an_excluded_region_move_up() {
    let trace = Trace::of(|trace| {
        _ = trace.around("a", |trace| {
            _ = trace.around("b", |trace| _ = trace.call("c", MS))
        })
    });
    let page = Project::with([trace]).report(&["run", "--exclude", "b"]);
    assert_eq!(page.column("/regions", "name"), json!(["c", "a"]));
    assert_eq!(page.column("/paths", "parent"), json!([null, 0]));
}

#[test]
fn the_mpi_matrix_has_the_traffic_and_the_waits() {
    let page = Project::with(exchange(50)).report(&["run"]);
    assert_eq!(page.data["mpi"]["traffic"], json!([[1, 0, 1, 800]]));
    assert_eq!(page.column("/mpi/waits", "cause"), json!([1]));
    assert_eq!(page.column("/mpi/causes/rows", "rank")[0], 1);
    let outside = page.list("/balance/outsideMpi/own");
    assert!(outside[1].as_i64().unwrap() > outside[0].as_i64().unwrap() + 39 * MS);
}

#[test]
fn starting_mpi_is_no_part_of_the_scaling() {
    let project = Project::default();
    for (name, ranks, ms) in [("one", 1, 80), ("two", 2, 40)] {
        let rank = |_| Trace::of(|it| _ = it.call("MPI_Init", 300 * MS).call("solve", ms * MS));
        project.record(name, (0..ranks).map(rank));
    }
    let page = project.report(&["--run", "one", "--run", "two"]);
    assert_eq!(page.column("/runs/scaling", "speedup"), json!([1.0, 2.0]));
}

#[test]
fn several_runs_of_one_problem_give_the_changes_and_no_weak_efficiency() {
    let project = Project::default();
    for (name, ranks, ms) in [("one", 1, 90), ("four", 4, 20), ("two", 2, 40)] {
        project.record(
            name,
            (0..ranks)
                .map(|_| Trace::of(|trace| _ = trace.call("io", 10 * MS).call("solve", ms * MS))),
        );
    }
    let page = project.report(&["--run", "one", "--run", "four", "--run", "two"]);
    assert_eq!(page.column("/runs/changes", "name"), json!(["solve", "io"]));
    assert_eq!(
        page.list("/runs/changes")[0]["own"],
        json!([90 * MS, 20 * MS, 40 * MS])
    );
    assert_eq!(page.column("/runs/scaling", "ranks"), json!([1, 2, 4]));
    assert_eq!(
        page.column("/runs/scaling", "strong"),
        json!([1.0, 1.0, 100.0 / 30.0 / 4.0])
    );
    assert_eq!(
        page.column("/runs/scaling", "weak"),
        json!([null, null, null])
    );
}

#[test]
fn some_ranks_of_each_run_show_no_scaling() {
    let runs = ["np1", "base"].map(|name| format!("--run={}", cloverleaf(name)));
    let page = Project::default().report(&[&runs[0], &runs[1], "--ranks=0-1"]);
    assert_eq!(page.column("/runs/runs", "ranks"), json!([1, 2]));
    assert_eq!(page.data["runs"]["scaling"], json!([]));
}

#[test]
fn no_two_layers_of_a_step_look_alike() {
    let page = Project::default().report(&[&cloverleaf("base")]);
    assert_eq!(
        page.column("/steps/layers", "colour"),
        json!([0, 1, 3, 4, 5, 6, 7, null])
    );
    assert_eq!(page.list("/steps/layers")[7]["name"], "other regions");
}

#[test]
fn a_straggler_among_many_ranks_is_not_averaged_away() {
    let ranks = (0..300).map(|rank| {
        Trace::of(|trace| _ = trace.call("solve", if rank == 201 { 9 * MS } else { MS }))
    });
    let page = Project::with(ranks).report(&["run"]);
    assert_eq!(page.list("/balance/labels")[100], "200–201");
    assert_eq!(page.list("/balance/rows/0/own")[100], 9 * MS);
    assert!(
        page.html
            .contains("Each column shows the slowest of 2 ranks.")
    );
}

#[test]
fn a_bar_of_several_ranks_leads_to_the_one_whose_time_it_shows() {
    let rank = |rank| {
        Trace::of(|trace| {
            trace.call("solve", if rank == 7 { 9 * MS } else { MS });
            trace.mpi("MPI_Barrier", "heat:9", |it| _ = it.pause(MS));
        })
    };
    let page = Project::with((0..258).map(rank)).report(&["run"]);
    assert_eq!(page.list("/balance/labels")[3], "6–7");
    assert_eq!(page.list("/balance/outsideMpi/slowest")[2..5], [4, 7, 8]);
}

#[test]
fn warnings_and_scalars_that_have_no_room_are_counted() {
    let project = Project::default();
    let names = Vec::from_iter((0..25).map(|run| format!("--run=run{run}")));
    for run in 0..names.len() {
        let mut half = Trace::of(|trace| {
            trace.frame(0, |trace| {
                trace.call("solve", MS);
                (0..26).for_each(|at| trace.set(&format!("scalar{at}"), 1.0));
            });
        });
        half.extras.metadata.insert("mpi_size".into(), "2".into());
        project.record(&format!("run{run}"), [half]);
    }
    let html = (project.report(&Vec::from_iter(names.iter().map(String::as_str)))).html;
    assert_eq!(html.matches("\">Warning: ").count(), 20);
    assert!(html.contains("Warning: there are 6 more"));
    assert!(html.contains("There is no room for 2 more scalars."));
}

#[test]
fn a_huge_tree_is_cut_and_says_so() {
    fn nest(trace: &mut Trace, depth: usize) {
        trace.around("deep", |trace| {
            trace.pause(MS);
            (1..depth).take(1).for_each(|_| nest(trace, depth - 1))
        });
    }
    let trace = Trace::of(|trace| {
        (0..3500).for_each(|at| _ = trace.call(&format!("r{at}"), 100 + at));
        nest(trace, 300);
    });
    let page = Project::with([trace]).report(&["run"]);
    assert_eq!(page.list("/regions").len(), 3000);
    assert_eq!(page.list("/paths").len(), 2999 + 200);
    assert!(page.html.contains("of 3,000 of the 3,501 regions"));
    assert!(
        page.html
            .contains("The most deeply nested calls are left out.")
    );
}

#[test]
fn a_summary_has_its_tree_and_says_why_it_has_no_timeline() {
    let trace = Trace::of(|trace| {
        let node = Node::new(None, 0, Stats::of_call(MS, 6 * MS, 5 * MS));
        trace.at("solve", "a.f90", 1, 2).extras.summary = Some(Summary {
            trees: vec![vec![node]],
            frame_times: vec![],
        });
    });
    let page = Project::with([trace]).report(&["run"]);
    assert_eq!(page.column("/paths", "total"), json!([5 * MS]));
    assert!(page.data["timeline"].is_null() && page.html.contains("This run is a summary"));
}

#[test]
fn a_run_without_calls_says_so() {
    assert!(
        Project::with([Trace::of(|_| ())])
            .report(&["run"])
            .html
            .contains("No calls were recorded.")
    );
}

#[test]
fn names_and_labels_cannot_become_markup() {
    let project = Project::default();
    project.record(
        "<img src=x>",
        [Trace::of(|trace| {
            _ = trace.call("</script><img src=x><!--", MS)
        })],
    );
    let page = project.report(&["<img src=x>"]);
    assert_eq!(
        page.column("/regions", "name"),
        json!(["</script><img src=x><!--"])
    );
    assert!(!page.html.contains("<img") && !page.html.contains("<!--"));
}

#[test]
fn a_bad_option_is_named_and_leaves_the_old_report() {
    let project = Project::default();
    let report = project.0.write("report.html", "old");
    for (option, value) in [("--source-root", "nowhere"), ("--frame-region", "nothing")] {
        let printed = project
            .import()
            .args(["report", &cloverleaf("np1"), option, value])
            .fails();
        assert_eq!(printed.status.code(), Some(2));
        assert!(printed.stderr.contains(value), "{printed:?}");
    }
    assert_eq!(std::fs::read_to_string(report).unwrap(), "old");
}

#[test]
fn a_report_does_not_overwrite_the_profile_that_it_is_about() {
    let project = Project::default();
    let base = cloverleaf("base");
    project.import().args([&base, "-o", "run.h5"]).succeeds();
    let profile = || std::fs::read(project.0.join("run.h5")).unwrap();
    let before = profile();
    let arguments = ["report", "--run", "run.h5", "--run", &base, "-o", "run.h5"];
    let output = project.import().args(arguments).output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("is an input"));
    assert!(profile() == before);
}

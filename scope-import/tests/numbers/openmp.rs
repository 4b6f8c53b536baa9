//! OpenMP's figures, on traces whose times are known.

use scope_tests::Run;
use scope_trace::MessageKind::{Receive, Send};
use serde_json::{Value, json};

use crate::project::Project;
use crate::traces::{MS, Trace};

const PARALLEL: &str = "omp parallel solve:10";
const WORK: &str = "omp work solve:10";

/// `serial` milliseconds on the main thread, then one parallel region for each of `steps`, in which
/// thread `n` works for `step[n]`. Then come `mpi` milliseconds in a barrier.
fn rank(serial: i64, steps: &[&[i64]], mpi: i64) -> Trace {
    let length = |step: &[i64]| step.iter().max().unwrap() * MS;
    Trace::of(|trace| {
        trace
            .at(PARALLEL, "solve.f90", 10, 10)
            .call("input", serial * MS);
        for step in steps {
            trace.around(PARALLEL, |trace| {
                trace
                    .call(WORK, step[0] * MS - 2)
                    .pause(length(step) - step[0] * MS);
            });
        }
        if mpi > 0 {
            trace.extras.metadata.insert("mpi_size".into(), "2".into());
            trace.call("MPI_Barrier", mpi * MS);
        }
        for thread in 1..steps.iter().map(|step| step.len()).max().unwrap() {
            trace.thread("", serial * MS + 1);
            for step in steps {
                match step.get(thread) {
                    Some(ms) => trace
                        .call(WORK, ms * MS - 2)
                        .pause(length(step) - ms * MS + 2),
                    None => trace.pause(length(step)),
                };
            }
        }
    })
}

fn inspected(ranks: impl IntoIterator<Item = Trace>, options: &[&str]) -> Value {
    let project = Project::with(ranks);
    let mut inspect = project.import();
    inspect
        .args(["inspect", "--json", "run"])
        .args(options)
        .succeeds()
        .json()
}

/// The figures at `keys`, to three decimals, and with times in milliseconds.
fn figures<const N: usize>(value: &Value, keys: [&str; N]) -> [f64; N] {
    keys.map(|key| {
        let figure = value[key]
            .as_f64()
            .unwrap_or_else(|| panic!("{key} of {value}"));
        let unit = if key.ends_with("_ns") { MS as f64 } else { 1.0 };
        (1000.0 * figure / unit).round() / 1000.0
    })
}

const POP: [&str; 3] = ["parallel", "load_balance", "communication"];

fn finding<'a>(inspected: &'a Value, rule: &str) -> Option<&'a Value> {
    let findings = inspected["findings"].as_array().unwrap();
    findings.iter().find(|it| it["rule"] == rule)
}

#[test]
fn serial_time_and_an_uneven_loop_each_get_a_figure_and_a_finding() {
    let inspected = inspected([rank(20, &[&[40, 80]], 0)], &[]);
    let openmp = &inspected["openmp"];
    let overall = figures(openmp, ["serial_share", "load_balance", "wait_share"]);
    assert_eq!(overall, [0.2, 0.75, 0.25]);
    // The main thread is of use for 60 ms, and the worker for 80.
    assert_eq!(
        figures(&openmp["efficiency"]["openmp"], POP),
        [0.7, 0.875, 0.8]
    );
    let region = figures(&openmp["regions"][0], ["time_ns", "work_ns", "wait_ns"]);
    assert_eq!(region, [80.0, 60.0, 20.0]);
    assert_eq!(
        figures(&openmp["threads"][0], ["work_ns", "closing_wait_ns"]),
        [40.0, 40.0]
    );

    let uneven = finding(&inspected, "openmp_imbalance").unwrap();
    let headline =
        format!("The work of `{PARALLEL}` is shared unevenly: its load balance is 75.0%.");
    assert_eq!(
        (&uneven["headline"], &uneven["line"]),
        (&json!(headline), &json!(10))
    );
    let serial = finding(&inspected, "serial").unwrap();
    assert_eq!(
        serial["headline"],
        "20.0% of the run is serial: it is in no parallel region."
    );
    assert_eq!(serial["region"], "input");
    assert_eq!(finding(&inspected, "imbalance"), None);
}

#[test]
fn an_even_run_and_a_run_of_one_thread_get_no_finding() {
    for trace in [rank(5, &[&[95, 94]], 0), rank(50, &[&[50]], 0)] {
        let inspected = inspected([trace], &[]);
        assert_eq!(finding(&inspected, "openmp_imbalance"), None);
        assert_eq!(finding(&inspected, "serial"), None);
    }
}

#[test]
fn a_load_that_moves_between_threads_is_still_uneven() {
    let inspected = inspected([rank(1, &[&[10, 30], &[30, 10]], 0)], &[]);
    let work = figures(
        &inspected["openmp"]["loops"][0],
        ["mean_ns", "slowest_ns", "calls"],
    );
    assert_eq!(work, [40.0, 60.0, 2.0]);
}

#[test]
fn a_thread_does_not_wait_in_a_team_that_it_is_not_in() {
    let inspected = inspected([rank(1, &[&[30], &[20, 10]], 0)], &[]);
    let worker = figures(
        &inspected["openmp"]["threads"][1],
        ["work_ns", "closing_wait_ns"],
    );
    assert_eq!(worker, [10.0, 10.0]);
}

#[test]
fn a_window_cuts_the_work_and_the_waits() {
    let inspected = inspected([rank(20, &[&[40, 80]], 0)], &["--from=50ms", "--to=70ms"]);
    let openmp = &inspected["openmp"];
    assert_eq!(
        figures(openmp, ["serial_share", "load_balance"]),
        [0.0, 0.75]
    );
}

#[test]
fn a_task_at_a_barrier_is_work_of_the_loop_that_ends_there() {
    const BARRIER: &str = "[solve:14 barrier wait]";
    let trace = Trace::of(|trace| {
        trace.around(PARALLEL, |trace| {
            trace.around(WORK, |it| {
                _ = it.pause(50 * MS).call(BARRIER, 100).pause(10 * MS)
            });
        });
        trace.thread("", 1).around(WORK, |trace| {
            trace.pause(10 * MS).around(BARRIER, |trace| {
                trace
                    .pause(5 * MS)
                    .call("omp task solve:12", 30 * MS)
                    .pause(5 * MS);
            });
            trace.pause(10 * MS);
        });
    });
    let openmp = &inspected([trace], &[])["openmp"];
    assert_eq!(openmp["loops"][0]["ends_with"], BARRIER);
    assert_eq!(
        figures(&openmp["loops"][0], ["mean_ns", "slowest_ns"]),
        [45.0, 50.0]
    );
    assert_eq!(
        figures(&openmp["loops"][1], ["mean_ns", "slowest_ns"]),
        [10.0, 10.0]
    );
    assert_eq!(
        figures(&openmp["threads"][1], ["work_ns", "inner_wait_ns"]),
        [50.0, 10.0]
    );
}

#[test]
fn the_hybrid_efficiencies_are_the_product_of_mpis_and_openmps() {
    // Of 100 ms, the ranks are outside MPI for 90 and 60, and the threads of use for 90, 40, 60, 50.
    let ranks = [rank(10, &[&[80, 40]], 10), rank(10, &[&[50, 50]], 40)];
    let openmp = &inspected(ranks, &[])["openmp"];
    let [hybrid, mpi, rest] =
        ["hybrid", "mpi", "openmp"].map(|it| figures(&openmp["efficiency"][it], POP));
    assert_eq!(hybrid, [0.6, 0.667, 0.9]);
    assert_eq!(mpi, [0.75, 0.833, 0.9]);
    assert_eq!(rest, [0.8, 0.8, 1.0]);
    assert_eq!(figures(openmp, ["serial_share"]), [0.1]);
}

#[test]
fn the_report_has_the_figures_and_scales_over_threads() {
    let project = Project::default();
    project.record("one", [rank(20, &[&[80]], 0)]);
    project.record("two", [rank(20, &[&[40, 40]], 0)]);
    project.record(
        "four",
        [rank(20, &[&[20, 20]], 0), rank(20, &[&[20, 20]], 0)],
    );
    let page = project.report(&["--run=one", "--run=two"]);
    assert_eq!(page.data["runs"]["unit"], "threads");
    assert_eq!(
        page.column("/runs/scaling", "speedup"),
        json!([1.0, 100.0 / 60.0])
    );
    assert_eq!(page.data["openmp"]["tables"][1]["rows"][0][1][0], PARALLEL);

    let page = project.report(&["--run=one", "--run=two", "--run=four"]);
    assert_eq!(page.data["runs"]["unit"], "ranks × threads");
    assert_eq!(
        page.column("/runs/scaling", "ideal"),
        json!([1.0, 2.0, 4.0])
    );
}

#[test]
fn the_wait_for_a_team_is_one_root_cause_with_the_teams_work() {
    let late = Trace::of(|trace| {
        trace.around(PARALLEL, |trace| {
            trace.call(WORK, 40 * MS).pause(40 * MS);
        });
        trace.message(Send, 1, MS).thread("", 1).call(WORK, 80 * MS);
    });
    let waiting = Trace::of(|trace| _ = trace.message(Receive, 0, 81 * MS));
    let inspected = inspected([late, waiting], &[]);
    let cause = finding(&inspected, "root_cause").unwrap();
    assert_eq!(cause["region"], WORK);
    assert!(cause.to_string().contains("100.0%"), "{cause}");
}

#[test]
fn a_trace_that_has_lost_its_threads_gets_no_figures_of_them() {
    let project = Project::with([rank(20, &[&[40, 80]], 0)]);
    std::fs::write(project.0.join("run/profile_rank00000.spx"), "").unwrap();
    let mut inspect = project.import();
    let inspected = inspect.args(["inspect", "--json", "run"]).succeeds().json();
    assert_eq!(inspected["regions"][0]["name"], WORK);
    assert_eq!(inspected["openmp"], Value::Null);
}

#[test]
fn a_team_that_also_adopts_the_call_around_its_region_stays_in_that_region() {
    let share = |trace: &mut Trace, team, solve| {
        trace.adopt(team, |trace| {
            trace.around(WORK, |trace| {
                trace.adopt(solve, |trace| _ = trace.call("rows", 80 * MS));
                trace.call("tail", 20 * MS);
            });
        });
    };
    let trace = Trace::of(|trace| {
        let (mut solve, mut team) = Default::default();
        trace.around("solve", |trace| {
            solve = trace.fork();
            trace.around(PARALLEL, |trace| {
                team = trace.fork();
                share(trace, team, solve);
                trace.pause(1000);
            });
        });
        share(trace.thread("", 100), team, solve);
    });
    let inspected = inspected([trace], &[]);
    let inside = format!("solve > {PARALLEL} > {WORK}");
    let paths = scope_tests::call_paths(&inspected);
    for name in ["rows", "tail"] {
        assert_eq!(
            paths.get(&format!("{inside} > {name}")),
            Some(&2),
            "{paths:?}"
        );
    }
    assert_eq!(figures(&inspected["openmp"], ["serial_share"]), [0.0]);
}

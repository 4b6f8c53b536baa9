//! Each rule where it fires, and where it stays quiet.

use scope_tests::Run;
use scope_trace::MessageKind::{Receive, Send};
use serde_json::{Value, json};

use crate::project::{Project, cloverleaf};
use crate::traces::{MS, Trace};

/// What `inspect` finds by one rule.
fn found(rule: &str, ranks: impl IntoIterator<Item = Trace>) -> Vec<Value> {
    let json = Project::with(ranks)
        .import()
        .args(["inspect", "--json", "run"])
        .succeeds()
        .json();
    json["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] == rule)
        .cloned()
        .collect()
}

#[track_caller]
fn fires(rule: &str, ranks: impl IntoIterator<Item = Trace>, headline: &str) -> Value {
    let mut findings = found(rule, ranks);
    assert_eq!(
        Vec::from_iter(findings.iter().map(|finding| &finding["headline"])),
        [headline]
    );
    findings.remove(0)
}

#[track_caller]
fn is_quiet(rule: &str, ranks: impl IntoIterator<Item = Trace>) {
    assert_eq!(found(rule, ranks), [] as [Value; 0]);
}

/// A rank that makes these calls, each of so many milliseconds.
fn calls(calls: &[(&str, i64)]) -> Trace {
    Trace::of(|trace| {
        calls
            .iter()
            .for_each(|&(name, ms)| _ = trace.call(name, ms * MS))
    })
}

/// 40 frames, numbered from 100, of 5 ms of `steady` and as many of `solve` as `solve_ms` says.
fn steps(solve_ms: impl Fn(i64) -> i64) -> Trace {
    Trace::of(|trace| {
        trace.at("solve", "solve.f90", 7, 9);
        for step in 0..40 {
            trace.frame(100 + step, |trace| {
                _ = trace
                    .call("steady", 5 * MS)
                    .call("solve", solve_ms(step) * MS)
            });
        }
    })
}

#[test]
fn the_hotspot_is_the_region_with_the_most_own_time() {
    let trace = Trace::of(|trace| {
        trace.at("kernel", "kernel.f90", 12, 20);
        trace.around("outer", |trace| {
            _ = trace
                .call("kernel", 30 * MS)
                .call("kernel", 45 * MS)
                .call("rest", 25 * MS)
        });
    });
    let finding = fires("hotspot", [trace], "`kernel` takes 75.0% of the run.");
    assert_eq!(
        finding["evidence"],
        "Its own time is 75.0 ms: 2 calls at 37.5 ms each. All of it is under outer."
    );
    assert_eq!(
        (&finding["file"], &finding["line"]),
        (&json!("kernel.f90"), &json!(12))
    );
}

#[test]
fn a_hotspot_in_mpi_is_followed_by_the_one_outside() {
    let findings = found(
        "hotspot",
        [calls(&[("MPI_Wait", 60), ("mpi_sum", 25), ("solve", 15)])],
    );
    assert_eq!(
        Vec::from_iter(findings.iter().map(|finding| &finding["region"])),
        ["MPI_Wait", "solve"]
    );
}

#[test]
fn a_flat_profile_has_no_hotspot() {
    is_quiet(
        "hotspot",
        [Trace::of(|trace| {
            (0..12).for_each(|at| _ = trace.call(&format!("part {at}"), MS))
        })],
    );
}

/// Two calls of 1 ms, with a pause between them.
fn sparse(pause_ms: i64) -> Trace {
    Trace::of(|trace| {
        _ = trace
            .call("kernel", MS)
            .pause(pause_ms * MS)
            .call("kernel", MS)
    })
}

#[test]
fn a_run_that_is_mostly_in_no_region_says_so_and_has_no_hotspot() {
    let finding = fires(
        "unrecorded",
        [sparse(1998)],
        "Most of the run is in no region.",
    );
    let evidence = finding["evidence"].as_str().unwrap();
    assert!(
        evidence.starts_with("Regions add up to 2.00 ms, 0.1% of its 2.00 s."),
        "{evidence}"
    );
    is_quiet("hotspot", [sparse(1998)]);
}

#[test]
fn short_gaps_and_an_empty_run_are_not_unrecorded_time() {
    is_quiet("unrecorded", [sparse(1)]);
    is_quiet("unrecorded", [Trace::of(|_| ())]);
}

#[test]
fn imbalance_names_the_rank_that_computes_longest_and_not_those_that_wait() {
    let ranks = [10, 10, 50, 10].map(|ms| calls(&[("solve", ms), ("MPI_Barrier", 51 - ms)]));
    let finding = fires(
        "imbalance",
        ranks,
        "Rank 2 spends 150.0% more own time in `solve` than the average rank.",
    );
    assert_eq!(finding["rank"], 2);
}

#[test]
fn even_ranks_and_uneven_trifles_are_no_imbalance() {
    is_quiet(
        "imbalance",
        [(1000, 1), (1020, 9)].map(|(solve, log)| calls(&[("solve", solve), ("log", log)])),
    );
}

/// Rank 1 computes for `sender_ms` and sends; rank 0 computes for 10 ms and receives.
pub fn exchange(sender_ms: i64) -> [Trace; 2] {
    let receiver = Trace::of(|trace| {
        trace.at("halo", "halo.f90", 3, 5).call("solve", 10 * MS);
        trace.around("halo", |trace| {
            _ = trace.message(Receive, 1, (sender_ms - 10) * MS + 2000)
        });
    });
    [
        receiver,
        Trace::of(|trace| _ = trace.call("solve", sender_ms * MS).message(Send, 0, 1000)),
    ]
}

#[test]
fn a_root_cause_names_the_function_with_the_extra_samples_and_not_the_hottest() {
    let ranks = [(1, Receive, 1, 41), (41, Send, 0, 1)].map(|(setup_ms, kind, peer, ms)| {
        Trace::of(|trace| {
            trace.compute("heat:9 setup:6", setup_ms);
            trace.compute("heat:10 sweep:3", 90);
            trace.message(kind, peer, ms * MS);
        })
    });
    let headline = "Most of the waiting goes back to work outside MPI on rank 1.";
    let evidence = fires("root_cause", ranks, headline)["evidence"].to_string();
    assert!(
        evidence.contains("about 100% of the extra CPU time in `setup`"),
        "{evidence}"
    );
}

#[test]
fn an_mpi_wait_names_the_late_rank_and_the_line_of_the_caller() {
    let headline = "`MPI_Recv` waits for messages that are sent late, above all for rank 1.";
    let finding = fires("mpi_wait", exchange(50), headline);
    assert_eq!(
        (&finding["rank"], &finding["file"]),
        (&json!(1), &json!("halo.f90"))
    );
    let evidence = finding["evidence"].as_str().unwrap();
    assert!(
        evidence.starts_with(
            "On the call path halo > MPI_Recv, it waited 20.0 ms per rank, 40.0% of the run"
        ),
        "{evidence}"
    );
}

#[test]
fn a_message_on_time_is_no_wait() {
    is_quiet("mpi_wait", exchange(10));
}

/// 40 ms of `setup` and 60 of `sweep` on the main thread, beside three that work between two times.
fn threaded(from_ms: i64, to_ms: i64) -> Trace {
    Trace::of(|trace| {
        trace.call("setup", 40 * MS).call("sweep", 60 * MS);
        (0..3).for_each(|_| {
            _ = trace
                .thread("worker", from_ms * MS)
                .call("rows", (to_ms - from_ms) * MS)
        });
    })
}

#[test]
fn a_region_may_be_serial_while_no_other_thread_is_in_one() {
    fires(
        "serial",
        [threaded(40, 100)],
        "`setup` takes 40.0% of the run, and for most of it no other thread is in a region.",
    );
}

#[test]
fn busy_workers_a_few_helpers_and_a_single_thread_are_not_serial() {
    is_quiet("serial", [threaded(2, 100)]);
    is_quiet("serial", [threaded(50, 51)]);
    is_quiet("serial", [calls(&[("setup", 100)])]);
}

#[test]
fn an_outlier_step_is_named_with_its_region_and_rank() {
    let ranks = [steps(|_| 5), steps(|step| if step == 17 { 45 } else { 5 })];
    let finding = fires(
        "outlier_step",
        ranks,
        "Step 117 took 5.0 times as long as usual, above all in `solve`.",
    );
    assert_eq!((&finding["rank"], &finding["line"]), (&json!(1), &json!(7)));
}

#[test]
fn noisy_or_slowing_steps_have_no_outlier() {
    is_quiet("outlier_step", [steps(|step| 1 + step * 7 % 9)]);
    is_quiet("outlier_step", [steps(|step| 1 + step)]);
}

#[test]
fn steps_that_get_slower_are_blamed_on_the_region_that_grows() {
    let headline = "Steps get 60% slower over the run, above all in `solve`.";
    fires("slowing_steps", [steps(|step| 5 + step / 10 * 2)], headline);
}

#[test]
fn many_small_regions_that_grow_are_not_blamed_as_one_region() {
    let trace = Trace::of(|trace| {
        for step in 0..8 {
            trace.frame(step, |trace| {
                (0..8).for_each(|at| _ = trace.call(&format!("large {at}"), 10 * MS));
                (0..20).for_each(|at| _ = trace.call(&format!("small {at}"), (1 + step / 2) * MS));
            });
        }
    });
    fires(
        "slowing_steps",
        [trace],
        "Steps get 60% slower over the run.",
    );
}

#[test]
fn a_slow_end_or_a_slow_middle_is_no_trend() {
    is_quiet(
        "slowing_steps",
        [steps(|step| if step == 39 { 500 } else { 5 })],
    );
    is_quiet(
        "slowing_steps",
        [steps(|step| [5, 30, 5, 9][step as usize / 10])],
    );
}

fn memory(mebibytes: impl Fn(i64) -> i64) -> Trace {
    Trace::of(|trace| {
        for step in 0..40 {
            trace.frame(step, |trace| {
                trace
                    .call("solve", MS)
                    .set("rss_bytes", (mebibytes(step) << 20) as f64)
            });
        }
    })
}

#[test]
fn memory_that_grows_is_found_behind_a_larger_rank() {
    let ranks = [memory(|_| 900), memory(|step| 100 + 2 * step)];
    fires(
        "memory_growth",
        ranks,
        "Resident memory keeps growing on rank 1, by about 2.00 MiB a step.",
    );
}

#[test]
fn memory_that_settles_is_no_growth() {
    is_quiet("memory_growth", [memory(|step| 100 + 20 * step.min(12))]);
}

fn repeated(times: usize, ns: i64) -> Trace {
    Trace::of(|trace| (0..times).for_each(|_| _ = trace.call("tiny", ns)))
}

#[test]
fn many_short_calls_are_said_to_be_distorted() {
    fires(
        "short_calls",
        [repeated(2000, 40)],
        "`tiny` is so short that measuring distorts it.",
    );
}

#[test]
fn few_short_calls_many_long_ones_and_those_of_mpi_are_not() {
    is_quiet(
        "short_calls",
        [Trace::of(|trace| {
            (0..2000).for_each(|_| _ = trace.call("MPI_Irecv", 40))
        })],
    );
    is_quiet("short_calls", [repeated(20, 40)]);
    is_quiet("short_calls", [repeated(2000, 5000)]);
}

#[test]
fn inspect_prints_the_findings_of_the_report_with_their_locations() {
    let (project, base) = (Project::default(), cloverleaf("base"));
    let text = project.import().args(["inspect", &base]).succeeds().stdout;
    let page = project.report(&[&base]);
    assert_eq!(
        page.list("/findings")[0]["headline"],
        "`mpi_exchange` takes 69.3% of the run."
    );
    for finding in page.list("/findings") {
        assert!(
            text.contains(finding["headline"].as_str().unwrap()),
            "{finding} in {text}"
        );
    }
    assert!(text.contains("\n  at clover.f90:348\n"), "{text}");
}

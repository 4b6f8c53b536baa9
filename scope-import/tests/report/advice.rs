//! What the page says to try must fit what took the time.

use scope_trace::MessageKind::{Receive, Send};
use serde_json::Value;

use crate::project::Project;
use crate::traces::{MS, Trace};

/// The page's first finding with this label.
fn finding(label: &str, ranks: impl IntoIterator<Item = Trace>) -> Value {
    let page = Project::with(ranks).report(&["run"]);
    let found = page
        .list("/findings")
        .iter()
        .find(|it| it["label"] == label);
    found.unwrap_or_else(|| panic!("no {label}")).clone()
}

#[track_caller]
fn assert_advises(finding: &Value, opening: &str) {
    let advice = finding["advice"].as_str().unwrap();
    assert!(advice.starts_with(opening), "{finding}");
}

/// `solve` computes for 20 ms, sleeps, and waits for a CPU.
fn solve(asleep: i64, queued: i64) -> [Trace; 1] {
    [Trace::of(|trace| {
        trace.with_queue_times().around("solve", |trace| {
            trace
                .compute("heat:10 sweep:3", 20)
                .sleep(asleep)
                .queue(queued);
        });
    })]
}

#[test]
fn a_wait_for_a_cpu_is_blamed_on_the_machine_and_sleep_on_its_region() {
    let starved = finding("Not computing", solve(1, 79));
    assert_advises(&starved, "Measure again on CPUs that nothing else uses");
    assert_eq!(starved["region"], Value::Null);

    let asleep = finding("Not computing", solve(79, 1));
    assert_advises(&asleep, "Look for file access, sleeps");
    assert_eq!(asleep["region"], 0);
}

#[test]
fn a_finding_without_a_row_in_the_tree_leads_to_its_figures() {
    assert_eq!(finding("Not computing", solve(1, 79))["section"], "hot");
    assert_eq!(finding("Descheduled", solve(1, 79))["section"], "about");
    assert_eq!(finding("Not computing", solve(79, 1))["section"], "tree");
}

#[test]
fn a_loop_is_not_to_be_tuned_in_a_region_that_mostly_sleeps() {
    assert_advises(&finding("Hotspot", solve(79, 1)), "Look for file access");
    assert_advises(&finding("Hotspot", solve(1, 79)), "Check that this loop");
}

#[test]
fn ranks_that_lacked_a_cpu_are_not_told_to_send_less() {
    for (queued, advice) in [(1, "Send less"), (70, "Measure again on CPUs")] {
        let ranks = [(Receive, 1), (Send, 0)].map(|(kind, peer)| {
            Trace::of(|trace| {
                // The kernel's account is of the time that the message takes.
                trace
                    .with_queue_times()
                    .compute("heat:10", 80 - queued)
                    .queue(queued);
                trace.pause(-80 * MS).message(kind, peer, 80 * MS);
            })
        });
        assert_advises(&finding("Hotspot", ranks), advice);
    }
}

#[test]
fn of_a_function_and_an_mpi_call_the_one_that_took_longer_comes_first() {
    for (work, is_call_first) in [(70, false), (30, true)] {
        let ranks = [(Receive, 1), (Send, 0)].map(|(kind, peer)| {
            Trace::of(|trace| {
                trace.compute("heat:10", work);
                trace.message(kind, peer, (100 - work) * MS);
            })
        });
        let first = finding("Hotspot", ranks);
        assert_eq!(first["region"] != Value::Null, is_call_first, "{first}");
    }
}

#[test]
fn a_call_that_has_not_returned_is_not_blamed_on_the_machine() {
    let ranks = [1, 0].map(|peer| {
        Trace::of(|trace| {
            trace.with_queue_times().compute("heat:10", 10).queue(70);
            trace.pause(-80 * MS).called_from("heat:10", "MPI_Recv");
            trace.hang(peer, 5, 80 * MS);
        })
    });
    assert_advises(&finding("Hotspot", ranks), "Look at what the other ranks");
}

#[test]
fn the_profilers_own_code_is_not_to_be_built_or_tuned() {
    let trace = Trace::of(|trace| _ = trace.compute("heat:9 scope_core::log::enter:1", 50));
    assert_advises(&finding("Hotspot", [trace]), "Record fewer calls");
}

#[test]
fn the_code_of_a_stripped_file_is_not_taken_for_one_function() {
    for (name, is_many) in [("[libm.so.6]", true), ("exp", false)] {
        let found = finding("Hotspot", [Trace::of(|trace| _ = trace.compute(name, 50))]);
        let words = "all the code without a name in libm.so.6, which may be many functions";
        assert_eq!(
            found["evidence"].to_string().contains(words),
            is_many,
            "{found}"
        );
    }
}

//! A finding says only what the data proves, in figures that the tables show.

use scope_trace::MessageKind::{Receive, Send};
use serde_json::Value;

use crate::traces::{MS, Trace};
use crate::views::Views;

fn headlines(views: &Views, rule: &str) -> Vec<String> {
    views.findings(rule).into_iter().map(|it| it.0).collect()
}

#[test]
fn a_wait_is_a_share_of_the_same_run_as_the_call_that_it_is_in() {
    let rank = |inside: fn(&mut Trace)| {
        Trace::of(|trace| {
            inside(trace.call("MPI_Init", 100 * MS));
            trace.call("MPI_Finalize", MS);
        })
    };
    let views = Views::of([
        rank(|trace| _ = trace.call("solve", 19 * MS).message(Receive, 1, 80 * MS)),
        rank(|trace| _ = trace.call("solve", 95 * MS).message(Send, 0, 4 * MS)),
    ]);
    assert!(
        views
            .region("MPI_Recv")
            .starts_with("40.0 ms, 40.0 ms, 20.0%")
    );
    let (_, evidence) = views.findings("mpi_wait").remove(0);
    assert!(
        evidence.contains("38.0 ms per rank, 19.0% of the run"),
        "{evidence}"
    );
    assert!(
        evidence.contains("All waits together are 19.0% of the run."),
        "{evidence}"
    );
    assert!(
        views.text.contains("late sender  38.0 ms       19.0%"),
        "{}",
        views.text
    );
    let wait = &views.json["mpi"]["waits"][0];
    assert_eq!(wait["wait_ns"], 76 * MS);
    assert_eq!(wait["row_wait_ns"], 38 * MS);
    assert_eq!(wait["share"], 0.19);
    assert_eq!(views.page.data["mpi"]["waits"][0]["share"], 0.19);
}

#[test]
fn the_imbalance_of_a_finding_is_in_the_table_although_the_totals_are_even() {
    let views = Views::of([7, 33].map(|ms| {
        Trace::of(|trace| {
            trace.around("solve", |trace| {
                trace.pause(ms * MS).call("MPI_Barrier", (40 - ms) * MS);
            });
        })
    }));
    assert_eq!(
        views.path(0, "solve"),
        "40.0 ms, 20.0 ms, 100.0%, 50.0%, 0.0%, 65.0%"
    );
    assert_eq!(
        headlines(&views, "imbalance"),
        ["Rank 1 spends 65.0% more own time in `solve` than the average rank."]
    );
}

/// The evidence of the hotspot `pack`, which takes so many milliseconds under each of these paths.
fn packing(paths: &[(&[&str], i64)]) -> String {
    fn descend(trace: &mut Trace, path: &[&str], ms: i64) {
        match path {
            [] => trace.call("pack", ms * MS),
            [name, rest @ ..] => trace.around(name, |trace| descend(trace, rest, ms)),
        };
    }
    let trace = Trace::of(|trace| {
        paths
            .iter()
            .for_each(|(path, ms)| descend(trace, path, *ms))
    });
    let (_, evidence) = Views::of([trace]).findings("hotspot").remove(0);
    evidence.split_once("each. ").unwrap().1.to_owned()
}

#[test]
fn the_part_under_a_caller_counts_every_path_through_it() {
    assert_eq!(
        packing(&[(&["halo"], 50), (&["x", "halo"], 30), (&["y", "halo"], 20)]),
        "All of it is under halo, by 3 call paths."
    );
    assert_eq!(
        packing(&[
            (&["x", "halo"], 50),
            (&["x", "halo", "edge"], 25),
            (&["y"], 25)
        ]),
        "75.0% of it is under x > halo, by 2 call paths."
    );
    assert_eq!(
        packing(&[(&["x"], 10), (&["x", "pack"], 90)]),
        "All of it is under x, by 2 call paths."
    );
}

/// Rank 0 waits for each of the others in turn, for so many milliseconds.
fn late(waits_ms: &[i64]) -> Views {
    let receiver = Trace::of(|trace| {
        for (peer, ms) in (1..).zip(waits_ms) {
            trace.message(Receive, peer, ms * MS);
        }
    });
    let senders = (1..=waits_ms.len()).map(|count| {
        let ms: i64 = waits_ms[..count].iter().sum();
        Trace::of(|trace| _ = trace.call("solve", ms * MS - 100).message(Send, 0, 10))
    });
    Views::of([receiver].into_iter().chain(senders))
}

#[test]
fn a_wait_is_blamed_on_one_rank_only_if_that_caused_most_of_it() {
    for (waits_ms, part) in [(&[475, 525][..], "52.5%"), (&[24, 30, 23, 23], "30.0%")] {
        let views = late(waits_ms);
        let (headline, evidence) = views.findings("mpi_wait").remove(0);
        assert_eq!(
            headline,
            "`MPI_Recv` waits for messages that are sent late."
        );
        let words = format!("The largest part of that, {part}, was a wait for rank 2.");
        assert!(evidence.contains(&words), "{evidence}");
        assert!(views.text.contains(&format!("rank 2 ({part})")));
        let findings = views.json["findings"].as_array().unwrap();
        let finding = findings.iter().find(|it| it["rule"] == "mpi_wait");
        assert_eq!(finding.unwrap()["rank"], Value::Null);
    }
    assert_eq!(
        headlines(&late(&[20, 80]), "mpi_wait"),
        ["`MPI_Recv` waits for messages that are sent late, above all for rank 2."]
    );
}

/// 40 steps of three regions, each of which takes as many milliseconds as `ms` says.
fn steps(ms: impl Fn(i64, &str) -> i64) -> Views {
    Views::of([Trace::of(|trace| {
        for step in 0..40 {
            trace.frame(step, |trace| {
                for name in ["a", "b", "c"] {
                    trace.call(name, ms(step, name) * MS);
                }
            });
        }
    })])
}

#[test]
fn a_delay_that_regions_share_is_blamed_on_none_of_them() {
    let outlier = steps(|step, name| match (step, name) {
        (17, "b") => 50,
        (17, _) => 35,
        _ => 10,
    });
    let (headline, evidence) = outlier.findings("outlier_step").remove(0);
    assert_eq!(headline, "Step 17 took 4.0 times as long as usual.");
    assert!(evidence.contains("`b` was delayed the most"), "{evidence}");

    let slowing = steps(|step, name| 10 + step / 10 * if name == "b" { 2 } else { 1 });
    let json = slowing.json["findings"].as_array().unwrap();
    let finding = json
        .iter()
        .find(|it| it["rule"] == "slowing_steps")
        .unwrap();
    assert_eq!(finding["headline"], "Steps get 40% slower over the run.");
    assert_eq!(finding["region"], "b");
}

#[test]
fn threads_that_record_nothing_are_not_said_to_idle() {
    let views = Views::of([Trace::of(|trace| {
        trace.call("parallel loop", 40 * MS).call("sweep", 60 * MS);
        (0..3).for_each(|_| _ = trace.thread("", 40 * MS).call("rows", 60 * MS));
    })]);
    let (headline, evidence) = views.findings("serial").remove(0);
    assert_eq!(
        headline,
        "`parallel loop` takes 40.0% of the run, and for most of it no other thread is in a region."
    );
    assert!(
        evidence.contains("cannot tell whether they idled"),
        "{evidence}"
    );
}

/// In each step, a kernel of 60 ms in `loops` equal loops, and 40 ms of two other regions.
fn kernel(loops: i64) -> Views {
    Views::of([Trace::of(|trace| {
        trace.around("step", |trace| {
            trace.around("kernel", |trace| match loops {
                0 => _ = trace.pause(60 * MS),
                _ => {
                    (0..loops).for_each(|at| _ = trace.call(&format!("loop {at}"), 60 * MS / loops))
                }
            });
            trace.call("halo", 25 * MS).call("save", 15 * MS);
        });
    })])
}

#[test]
fn a_kernel_stays_the_hotspot_when_its_loops_are_annotated() {
    assert_eq!(
        headlines(&kernel(0), "hotspot"),
        ["`kernel` takes 60.0% of the run."]
    );
    let whole = "`kernel` takes 60.0% of the run in total, with the regions inside it.";
    for loops in [3, 12] {
        assert_eq!(
            headlines(&kernel(loops), "hotspot"),
            [whole, "`halo` takes 25.0% of the run."]
        );
    }
    // A loop that is all of the kernel says more than the kernel, and its evidence names that.
    let (headline, evidence) = kernel(1).findings("hotspot").remove(0);
    assert_eq!(headline, "`loop 0` takes 60.0% of the run.");
    assert!(evidence.ends_with("under step > kernel."), "{evidence}");
}

/// The main thread is in `block_on` for 100 ms, and a worker that adopts nothing polls for `polled`.
fn runtime(meanwhile: fn(&mut Trace), polled: i64) -> Views {
    Views::of([Trace::of(|trace| {
        trace.with_queue_times().enter_kernel(1);
        trace.around("main", |trace| _ = trace.around("block_on", meanwhile));
        trace.thread("worker", 2 * MS);
        trace.around("poll", |trace| _ = trace.enter_kernel(polled));
    })])
}

#[test]
fn a_main_thread_that_sleeps_while_others_work_is_no_hotspot_even_without_links() {
    let views = runtime(|trace| _ = trace.sleep(100), 30);
    assert_eq!(
        headlines(&views, "hotspot"),
        ["`poll` takes 30.0% of the run."]
    );
    let waiting = headlines(&views, "waiting");
    assert!(waiting[0].contains("sleeps in `block_on`"), "{waiting:?}");
    assert_eq!(headlines(&views, "serial"), [""; 0]);
}

#[test]
fn a_main_thread_that_is_awake_or_sleeps_for_its_own_reasons_is_a_hotspot() {
    for views in [
        runtime(|trace| _ = trace.enter_kernel(100), 30),
        runtime(|trace| _ = trace.enter_kernel(10).queue(90), 30),
        runtime(|trace| _ = trace.sleep(100), 1),
    ] {
        assert!(headlines(&views, "hotspot")[0].starts_with("`block_on`"));
        assert_eq!(headlines(&views, "waiting"), [""; 0]);
    }
}

#[test]
fn time_off_the_cpu_is_told_apart_into_sleep_and_waiting_for_one() {
    for (asleep, queued, place) in [
        (70, 20, "asleep or blocked"),
        (20, 70, "waiting for a CPU"),
        (45, 45, "off the CPU"),
    ] {
        let views = Views::of([Trace::of(|trace| {
            trace.with_queue_times().around("solve", |trace| {
                trace.compute("main", 10).sleep(asleep).queue(queued);
            });
        })]);
        let (headline, evidence) = views.findings("unsampled").remove(0);
        assert!(headline.ends_with(&format!("{place}.")), "{headline}");
        let parts = format!("{asleep}.0% asleep or blocked, and {queued}.0% waiting for a CPU");
        assert!(evidence.contains(&parts), "{evidence}");
    }
}

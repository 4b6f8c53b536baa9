//! Runs that the real recorder makes of this very process.

use std::sync::Mutex;

use scope_tests::{Run, Scratch};

use crate::support::*;

/// A process has one session at a time.
static SESSION: Mutex<()> = Mutex::new(());

#[test]
fn rayon_workers_are_one_pool_whose_rows_stay_within_the_wall_time() {
    let (_turn, scratch) = (SESSION.lock(), Scratch::new());
    let session = scope::Config::new(scratch.join("run/p"))
        .rank(0)
        .start()
        .unwrap();
    let (solve, work) = (scope::Region::new("solve"), scope::Region::new("work"));
    let (pool, all_working) = (
        rayon::ThreadPoolBuilder::new()
            .num_threads(4)
            .build()
            .unwrap(),
        std::sync::Barrier::new(4),
    );
    let guard = solve.enter();
    pool.broadcast(|_| {
        let _guard = work.enter();
        all_working.wait();
    });
    guard.stop();
    session.finish().unwrap();

    let printed = scratch.cli("run").succeeds();
    assert_eq!(printed.stderr, "");
    let text = squeezed(&printed.stdout);
    let (main, workers) = text
        .split_once("unnamed threads, mean of 4 threads")
        .unwrap();
    assert_has(main, &["\nsolve 1 ", "100.0%"]);
    let share = workers
        .split_once("\nwork 4 ")
        .unwrap()
        .1
        .split(' ')
        .nth(4)
        .unwrap();
    assert!(
        share.trim_end_matches('%').parse::<f64>().unwrap() <= 100.0,
        "{text}"
    );
}

#[test]
fn inspect_shows_where_a_running_job_is_and_other_commands_point_to_recover() {
    let (_turn, scratch) = (SESSION.lock(), Scratch::new());
    let session = scope::Config::new(scratch.join("run/p"))
        .rank(0)
        .journal(true)
        .start()
        .unwrap();
    let (done, stuck) = (scope::Region::new("done"), scope::Region::new("stuck"));
    done.enter().stop();
    scratch.refuses("run", &["scope-import recover run"]);

    session.flush().unwrap();
    done.enter().stop();
    let guard = stuck.enter();
    let json = scratch.json("run");
    assert_eq!(
        json["regions"][0]["calls"], 2,
        "the journal is newer than the snapshot"
    );
    assert_eq!(json["unfinished"][0]["running"], true);
    assert_eq!(
        json["unfinished"][0]["threads"][0]["open"][0]["name"],
        "stuck"
    );
    assert_has(
        &scratch.text("inspect run"),
        &["p_rank00000 is running in these regions", "stuck"],
    );
    assert_has(
        &scratch.cli("run -q").succeeds().stderr,
        &["warning: ", "scope-import recover run"],
    );

    guard.stop();
    session.finish().unwrap();
    let json = scratch.json("run");
    assert_eq!(
        (
            json["regions"].as_array().unwrap().len(),
            json.get("unfinished")
        ),
        (2, None)
    );
}

//! What `scope-mpi` relies on, with one process in the place of each rank.

use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use scope::FrameOptions;
use scope::internal::frames::{export_gathered, gather_blob, mpi_attach};
use scope_tests::{Run, Scratch};

use crate::{column, exporting, program, read_json, start};

fn step(path: &str) {
    let _frame = scope::frame(0);
    scope::record_time(path, 0.5);
}

#[test]
fn rank_0_exports_for_sessions_that_finish_before_and_after_the_gather() {
    let scratch = Scratch::new();
    let printed = program(&scratch, || {
        mpi_attach(|| {});
        let session = start(exporting().print_report(true));
        step("early");
        session.finish().unwrap();
        assert!(!Path::new("steps.json").exists());
        let early = gather_blob().unwrap();

        mpi_attach(|| {});
        let session = start(exporting().print_report(true));
        step("late");
        export_gathered(&[&early, &[], &gather_blob().unwrap()]).unwrap();
        session.finish().unwrap();
    })
    .succeeds();

    assert_eq!(printed.stdout.matches("ncalls").count(), 1);
    assert!(printed.stdout.contains("(mean over 2 ranks)"));
    let export = read_json(scratch.join("steps.json"));
    assert_eq!(export["ranks"][1]["mpi_rank"], 2);
    let late = [0, 1].map(|rank| column(&export, rank, "/regions/late/inclusive"));
    assert_eq!(late, [[0.0], [0.5]]);
}

#[test]
fn a_session_that_a_later_one_displaces_from_the_gather_is_still_exported() {
    let scratch = Scratch::new();
    program(&scratch, || {
        mpi_attach(|| {});
        for output in ["first", "second"] {
            let _session = start(exporting().output(output));
            step(output);
        }
        export_gathered(&[&gather_blob().unwrap()]).unwrap();
    })
    .succeeds();
    for (file, path) in [("first_rank00000.json", "first"), ("second.json", "second")] {
        let pointer = format!("/regions/{path}/inclusive");
        assert_eq!(column(&read_json(scratch.join(file)), 0, &pointer), [0.5]);
    }
}

#[test]
fn barriers_surround_each_frame_only_when_asked_for_and_while_mpi_is_up() {
    static BARRIERS: AtomicU32 = AtomicU32::new(0);
    program(&Scratch::new(), || {
        mpi_attach(|| _ = BARRIERS.fetch_add(1, Relaxed));
        let session = start(FrameOptions::new());
        step("a");
        session.finish().unwrap();
        assert_eq!(BARRIERS.load(Relaxed), 0);

        let _session = start(FrameOptions::new().barrier(true));
        step("a");
        assert_eq!(gather_blob(), None);
        step("a");
        assert_eq!(BARRIERS.load(Relaxed), 2);
    })
    .succeeds();
}

#[test]
fn an_end_that_ends_no_frame_waits_for_no_other_rank() {
    static BARRIERS: AtomicU32 = AtomicU32::new(0);
    program(&Scratch::new(), || {
        mpi_attach(|| _ = BARRIERS.fetch_add(1, Relaxed));
        let _session = start(FrameOptions::new().barrier(true));
        scope::internal::frames::end();
        assert_eq!(BARRIERS.load(Relaxed), 0);

        let (stale, open) = (scope::frame(0), scope::frame(1));
        stale.end();
        assert_eq!(BARRIERS.load(Relaxed), 2);
        open.end();
        scope::internal::frames::end();
        assert_eq!(BARRIERS.load(Relaxed), 3);
    })
    .succeeds();
}

#[test]
fn rank_0_says_so_when_only_the_others_ask_for_an_export() {
    program(&Scratch::new(), || {
        mpi_attach(|| {});
        assert_eq!(gather_blob(), None);
        let error = export_gathered(&[&[], b"frames"]).unwrap_err();
        assert!(error.to_string().contains("rank 0 is not set up"));
    })
    .succeeds();
}

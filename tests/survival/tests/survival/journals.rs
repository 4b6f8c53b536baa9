use super::*;

#[test]
fn any_sudden_death_leaves_every_call_with_its_source_thread_and_frame() {
    for death in ["kill", "segfault", "abort"] {
        let scratch = Scratch::mappable();
        let script =
            "SCOPE_JOURNAL=1 start enter=solve frames=30 stuck-thread enter=halo calls=70000";
        survivor(&scratch, script).arg(death).fails();

        let account = recover(&scratch).stdout;
        for part in [
            "70303 calls, 30 frames",
            "solve",
            "halo",
            "helper",
            "await input",
        ] {
            assert!(
                account.contains(part),
                "no {part} after {death} in:\n{account}"
            );
        }
        assert_eq!(names_in(scratch.join("traces")), PAIR);
        let inspected = inspect(scratch.join("traces"));
        assert_eq!(region(&inspected, "work")["calls"], 70_300);
        assert_eq!(
            region(&inspected, "prepare")["file"],
            "tests/survival/src/script.rs"
        );

        let file = fs::File::open(scratch.join("traces").join(PAIR[1])).unwrap();
        let extras = scope_trace::spx::read(file).unwrap().extras;
        assert_eq!(
            Vec::from_iter(extras.threads.iter().map(|it| &it.name)),
            ["main", "helper"]
        );
        assert_eq!(
            extras
                .frames
                .values
                .iter()
                .filter(|it| it.value == 0.5)
                .count(),
            30
        );
    }
}

#[test]
fn a_clean_finish_removes_the_journal_wherever_it_is() {
    let scratch = Scratch::mappable();
    survivor(&scratch, "SCOPE_JOURNAL=1 start calls=300000 finish").succeeds();
    assert_eq!(names_in(scratch.join("traces")), PAIR);
    assert_eq!(calls(scratch.join("traces"), "work"), 300_000);

    survivor(&scratch, "SCOPE_JOURNAL_DIR=local start calls=5 finish").succeeds();
    assert_eq!(names_in(scratch.join("local")), [""; 0]);
}

#[test]
fn a_journal_on_another_disk_is_recovered_to_where_it_is_wanted() {
    let scratch = Scratch::mappable();
    survivor(
        &scratch,
        "SCOPE_JOURNAL_DIR=local start calls=9 reset calls=5 kill",
    )
    .fails();
    scope_import()
        .current_dir(scratch.path())
        .args(["recover", "local", "-o", "traces"])
        .succeeds();
    assert_eq!(calls(scratch.join(TRACE), "work"), 5);
}

#[test]
fn a_new_run_and_an_unrecovered_one_never_overwrite_each_other() {
    let scratch = Scratch::mappable();
    survivor(&scratch, "SCOPE_JOURNAL=1 start calls=11 kill").fails();
    survivor(&scratch, "SCOPE_JOURNAL=1 start calls=22 finish").succeeds();
    recover(&scratch);
    assert_eq!(calls(scratch.join("traces"), "work"), 22);
    assert_eq!(calls(scratch.join("traces/recovered-1"), "work"), 11);
}

#[test]
fn other_commands_point_to_recover() {
    let scratch = Scratch::mappable();
    survivor(&scratch, "SCOPE_JOURNAL=1 start calls=11 kill").fails();
    let printed = scope_import()
        .current_dir(scratch.path())
        .arg("traces")
        .fails();
    assert!(printed.stderr.contains("recover"), "{}", printed.stderr);
}

#[test]
fn a_running_job_can_be_inspected_but_not_recovered() {
    let scratch = Scratch::mappable();
    let script = "SCOPE_JOURNAL=1 start calls=40 enter=deadlock say=stuck wait leave calls=2";
    let mut job = started(&scratch, script);

    let shown = scope_import()
        .arg("inspect")
        .arg(scratch.join("traces"))
        .succeeds()
        .stdout;
    assert!(shown.contains("deadlock"), "{shown}");
    assert_eq!(calls(scratch.join("traces"), "work"), 40);
    let refusal = scope_import()
        .arg("recover")
        .arg(scratch.join("traces"))
        .fails()
        .stderr;
    assert!(refusal.contains("still running"), "{refusal}");

    assert!(job.wait().unwrap().success());
    assert_eq!(calls(scratch.join("traces"), "work"), 42);
}

#[test]
fn a_summary_is_as_small_after_many_calls_as_after_few() {
    let sizes = [10, 500_000].map(|count| {
        let scratch = Scratch::mappable();
        survivor(
            &scratch,
            &format!("SCOPE_SUMMARY=1 start frames=3 calls={count}"),
        )
        .succeeds();
        assert_eq!(calls(scratch.join("traces"), "work"), count + 30);
        fs::metadata(scratch.join(TRACE)).unwrap().len()
            + fs::metadata(scratch.join("traces").join(PAIR[1]))
                .unwrap()
                .len()
    });
    assert!(sizes[1] < sizes[0] + 20, "{sizes:?}");
}

#[test]
fn a_finished_session_holds_on_to_no_file_of_its_journal() {
    for (script, count) in [("calls=9000", 9000), ("late-threads=20", 40)] {
        let scratch = Scratch::mappable();
        let script = format!("SCOPE_JOURNAL=1 start held {script} finish held");
        let printed = survivor(&scratch, &script).succeeds();
        assert_eq!(printed.stdout, "held: 2\nfinish: ok\nheld: 0\n", "{script}");
        assert_eq!(calls(scratch.join(TRACE), "work"), count);
    }
}

#[test]
fn a_snapshot_is_kept_if_its_journal_has_lost_calls() {
    let scratch = Scratch::mappable();
    survivor(&scratch, "SCOPE_JOURNAL=1 start calls=9000 flush kill").fails();
    // As after a power loss.
    let journal = &scope_trace::journal::find(&scratch.join("traces"))[0];
    let log = fs::File::options()
        .write(true)
        .open(journal.join("thread0"));
    log.unwrap().set_len(4096).unwrap();

    let stderr = recover(&scratch).stderr;
    assert!(stderr.contains("so it is kept"), "{stderr}");
    assert_eq!(calls(scratch.join(TRACE), "work"), 9000);
    assert!((1..256).contains(&calls(scratch.join("traces/recovered-1"), "work")));
}

#[test]
fn a_snapshot_from_before_a_reset_is_replaced() {
    let scratch = Scratch::mappable();
    let script = "SCOPE_JOURNAL=1 start stuck-thread calls=90 flush reset calls=5 kill";
    survivor(&scratch, script).fails();
    recover(&scratch);
    assert_eq!(calls(scratch.join(TRACE), "work"), 5);
}

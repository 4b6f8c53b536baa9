use super::*;

#[test]
fn a_child_leaves_its_parents_trace_and_journal_alone() {
    for mode in ["", "SCOPE_JOURNAL=1"] {
        let scratch = Scratch::mappable();
        let child = "fork=1 calls=50000 leave reset flush finish parent";
        let script = format!("{mode} start enter=outer calls=5 {child} calls=2 leave");
        survivor(&scratch, &script)
            .arg(if mode.is_empty() { "finish" } else { "kill" })
            .output()
            .unwrap();
        if !mode.is_empty() {
            assert!(!scratch.join(TRACE).exists());
            recover(&scratch);
        }
        assert_eq!(
            ["work", "outer"].map(|name| calls(scratch.join(TRACE), name)),
            [7, 1]
        );
    }
}

#[test]
fn a_child_that_starts_its_own_session_gets_its_own_directory() {
    let scratch = Scratch::mappable();
    survivor(
        &scratch,
        "start calls=5 flush fork=1 start calls=9 parent exit=0",
    )
    .succeeds();
    assert_eq!(calls(scratch.join(TRACE), "work"), 5);
    let own = &names_in(scratch.join("traces"))[0];
    assert!(own.starts_with("pid"));
    assert_eq!(calls(scratch.join("traces").join(own), "work"), 9);
}

#[test]
fn no_child_deadlocks_on_a_lock_that_another_thread_held() {
    survivor(
        &Scratch::mappable(),
        "start busy-threads fork=40 start calls=1 parent calls=1",
    )
    .succeeds();
}

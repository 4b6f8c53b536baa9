use super::*;

#[test]
fn an_exit_without_a_flush_saves_the_completed_calls_and_keeps_its_status() {
    let scratch = Scratch::mappable();
    let status = survivor(&scratch, "start enter=open calls=8 exit=3")
        .status()
        .unwrap();
    assert_eq!(status.code(), Some(3));
    assert_eq!(calls(scratch.join(TRACE), "work"), 8);
}

#[test]
fn an_exit_after_a_flush_quietly_leaves_the_newer_calls_for_recover() {
    for mode in ["", "SCOPE_JOURNAL=1", "SCOPE_SUMMARY=1"] {
        let scratch = Scratch::mappable();
        let printed = survivor(
            &scratch,
            &format!("{mode} start calls=8 flush calls=4 exit=0"),
        )
        .succeeds();
        assert_eq!(printed.stderr, "");
        assert_eq!(calls(scratch.join(TRACE), "work"), 8, "{mode}");
        recover(&scratch);
        assert_eq!(calls(scratch.join(TRACE), "work"), 12, "{mode}");
        assert_eq!(names_in(scratch.join("traces")), PAIR);
    }
}

#[test]
fn an_exit_with_nothing_new_leaves_nothing_to_recover() {
    for mode in ["", "SCOPE_JOURNAL=1"] {
        let scratch = Scratch::mappable();
        survivor(&scratch, &format!("{mode} start calls=8 flush exit=0")).succeeds();
        assert_eq!(names_in(scratch.join("traces")), PAIR);
    }
}

#[test]
fn a_session_without_calls_says_so() {
    let printed = survivor(&Scratch::mappable(), "start").succeeds();
    assert!(
        printed.stderr.contains("finished with no calls"),
        "{}",
        printed.stderr
    );
}

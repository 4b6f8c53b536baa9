//! Scripts, children and reruns.

use scope_tests::{Run, copy_program, inspect};

use crate::place::{ONE_TRACE, Place, hottest};

#[test]
fn the_program_behind_a_script_is_the_run_and_its_small_commands_are_dropped() {
    let place = Place::with("work");
    for script in [
        "ls | wc -l; cd /; exec \"$OLDPWD/work\"",
        "ls; ./work; ls; ls",
        "exec env sh -c './work; true'",
    ] {
        let printed = place.run(&["sh", "-c", script]).succeeds();
        assert!(!printed.stderr.contains("warning"), "{printed:?}");
        assert_eq!(place.list("scope-traces"), ONE_TRACE, "{script}");
        assert_eq!(hottest(&place.recorded()), "burn", "{script}");
    }
}

#[test]
fn of_two_busy_children_the_busier_is_the_run_and_the_other_is_named() {
    let place = Place::with("work");
    copy_program(place.join("work"), place.join("lesser"));
    let script = "./work 0.7 & ./lesser 0.3; wait";
    let printed = place.run(&["sh", "-c", script]).succeeds();
    let names = place.list("scope-traces");
    assert_eq!(names[1..], ONE_TRACE);
    assert!(names[0].ends_with("-lesser"), "{names:?}");
    let other = format!("scope-traces/{}", names[0]);
    assert!(printed.stderr.contains("This is work"), "{printed:?}");
    assert!(printed.stderr.contains(&other), "{printed:?}");
    assert_eq!(hottest(&inspect(place.join(other))), "burn");
}

#[test]
fn a_rerun_removes_the_last_run_and_nothing_else() {
    let place = Place::with("work");
    let twice = "./work 0.3; ./work 0.3";
    place.run(&["sh", "-c", twice]).succeeds();
    let other = place.list("scope-traces").remove(0);
    place.write("scope-traces/scope-run_rank00003.spt", "of a larger run");
    let theirs = [
        "notes.txt",
        "scope-run_rank00000.txt",
        "before/scope-run_rank00000.spt",
        &format!("{other}/notes.txt"),
    ];
    let theirs = theirs.map(|name| place.write(format!("scope-traces/{name}"), "mine"));

    let printed = place.run(&["true"]).succeeds();
    assert!(!printed.stderr.contains("burn"), "{printed:?}");
    assert!(theirs.iter().all(|file| file.exists()));
    assert_eq!(place.list(&format!("scope-traces/{other}")), ["notes.txt"]);
    assert!(!place.join("scope-traces/scope-run_rank00003.spt").exists());
}

#[test]
fn a_directory_with_other_traces_is_refused_before_the_program_runs() {
    let place = Place::new();
    let theirs = place.write("scope-traces/solver_rank00001.spt", "mine");
    let printed = place.run(&["echo", "ran"]).fails();
    assert_eq!(printed.stdout, "");
    assert!(
        printed.stderr.contains("solver_rank00001.spt"),
        "{printed:?}"
    );
    assert!(theirs.exists());
}

#[test]
fn only_the_first_process_speaks_of_a_mistake_in_the_settings() {
    let place = Place::new();
    for (variable, value) in [("SCOPE_JORNAL", "1"), ("SCOPE_JOURNAL", "ture")] {
        let mut run = place.run(&["sh", "-c", "ls; ls; true"]);
        let printed = run.env(variable, value).succeeds();
        assert_eq!(
            printed.stderr.matches(&format!("{variable} is")).count(),
            1,
            "{printed:?}"
        );
    }
}

#[test]
fn the_time_of_a_child_that_only_forks_is_said_to_be_missing() {
    let script = "(ulimit -t 2; while :; do :; done); true";
    let printed = Place::new().run(&["sh", "-c", script]).succeeds();
    let complaint = "of CPU time is in no recording";
    assert!(printed.stderr.contains(complaint), "{printed:?}");
}

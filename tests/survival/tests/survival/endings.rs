//! A run says how it ended, wherever it is shown.

use libc::{SIGTERM, SIGUSR1};

use super::*;

/// Runs the script however it ends, and recovers what it leaves.
pub fn leftovers(script: &str) -> Scratch {
    let scratch = Scratch::mappable();
    survivor(&scratch, script).output().unwrap();
    if names_in(scratch.join("traces")) != PAIR {
        recover(&scratch);
    }
    scratch
}

/// `scope-import` with these words, in `scratch`.
pub fn tool(scratch: &Scratch, words: &str) -> Command {
    let mut command = scope_import();
    command.current_dir(scratch.path()).args(words.split(' '));
    command
}

fn check(scratch: &Scratch, base: &str, candidate: &str) -> (Option<i32>, String) {
    let words = format!("check {base} {candidate} --metric calls --max-regression 5");
    let output = tool(scratch, &words).output().unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn traces_and_profiles_say_how_the_run_ended_and_check_refuses_one_that_was_cut_short() {
    for (script, ended, status) in [
        ("start calls=4", "finished", 0),
        ("start calls=4 flush kill", "snapshot", 0),
        ("start calls=4 exit=0", "exit", 0),
        ("start calls=4 panic", "exit", 0),
        ("start calls=2 flush calls=2 exit=0", "exit", 0),
        (
            "SCOPE_JOURNAL=1 start calls=2 flush calls=2 exit=0",
            "exit",
            0,
        ),
        (
            &format!("SCOPE_SIGNALS=1 start calls=4 raise={SIGUSR1} calls=1"),
            "finished",
            1,
        ),
        (
            &format!("SCOPE_SIGNALS=1 start calls=4 raise={SIGUSR1} kill"),
            "signal",
            2,
        ),
        (
            &format!("SCOPE_SIGNALS=1 SCOPE_SUMMARY=1 start calls=4 raise={SIGTERM}"),
            "signal",
            2,
        ),
        (
            "SCOPE_JOURNAL=1 start calls=2 flush calls=2 kill",
            "killed",
            2,
        ),
    ] {
        let scratch = leftovers(script);
        survivor(&scratch, "SCOPE_OUTPUT=whole/run start calls=4").succeeds();
        tool(&scratch, "traces -q -o run.h5").succeeds();
        for input in ["traces", "run.h5"] {
            assert_eq!(inspect(scratch.join(input))["ended"], ended, "{script}");
            let (code, said) = check(&scratch, "whole", input);
            assert_eq!(code, Some(status), "{script}: {said}");
            assert_eq!(
                said.contains(&format!("ended: {ended}")),
                status == 2,
                "{said}"
            );
        }
    }
}

#[test]
fn the_worst_rank_decides_and_a_bare_trace_says_nothing() {
    let scratch = leftovers("SCOPE_RANK=1 SCOPE_JOURNAL=1 start calls=2 kill");
    survivor(&scratch, "start calls=2").succeeds();
    assert_eq!(inspect(scratch.join("traces"))["ended"], "killed");
    assert!(
        tool(&scratch, "inspect traces")
            .succeeds()
            .stdout
            .contains("killed on rank 1")
    );
    assert_eq!(inspect(scratch.join(TRACE))["ended"], "finished");

    fs::remove_file(scratch.join("traces/run_rank00001.spx")).unwrap();
    assert_eq!(inspect(scratch.join("traces"))["ended"], Value::Null);
}

#[test]
fn every_heading_says_that_a_run_was_killed() {
    let scratch = leftovers("SCOPE_JOURNAL=1 start frames=3 kill");
    for words in [
        "inspect traces",
        "diff traces traces",
        "diff traces traces --json",
        "report traces -o -",
        "export json traces",
        "export chrome traces",
        "export speedscope traces",
        "export flamegraph traces",
        "export perfetto traces -o -",
        "export parquet traces -o -",
    ] {
        let output = tool(&scratch, words).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout).to_lowercase();
        let says = |line: &str| line.contains("ended") && line.contains("killed");
        assert!(text.lines().any(says), "{words}: {output:?}");
    }
    assert!(
        tool(&scratch, "export csv traces")
            .succeeds()
            .stderr
            .contains("ended: killed")
    );
    tool(&scratch, "plot traces").succeeds();
    let plot = fs::read_to_string(scratch.join("plots/timeline.svg")).unwrap();
    assert!(plot.contains("ended: killed"));
}

#[test]
fn check_refuses_a_trace_whose_spx_is_damaged_and_its_profile_too() {
    let scratch = leftovers("start calls=4");
    survivor(&scratch, "SCOPE_OUTPUT=whole/run start calls=4").succeeds();
    let extras = scratch.join("traces/run_rank00000.spx");
    let mut bytes = fs::read(&extras).unwrap();
    bytes[40] ^= 1;
    fs::write(&extras, bytes).unwrap();
    tool(&scratch, "traces -q -o run.h5").succeeds();
    for (base, candidate) in [
        ("whole", "traces"),
        ("traces", "whole"),
        ("whole", "run.h5"),
    ] {
        let (code, said) = check(&scratch, base, candidate);
        assert_eq!(code, Some(2), "{said}");
        assert!(said.contains(".spx data is damaged"), "{said}");
    }
    fs::remove_file(extras).unwrap();
    assert_eq!(check(&scratch, "whole", "traces").0, Some(0));
}

#[test]
fn the_report_takes_a_journal_or_its_directory_and_leaves_it_there() {
    let scratch = Scratch::mappable();
    survivor(&scratch, "SCOPE_JOURNAL=1 start enter=outer calls=4 kill")
        .output()
        .unwrap();
    let journals = names_in(scratch.join("traces"));
    for input in ["traces".to_owned(), format!("traces/{}", journals[0])] {
        let page = tool(&scratch, &format!("report {input} -o -"))
            .succeeds()
            .stdout;
        assert!(page.contains("outer (open)") && page.contains("ended: killed"));
    }
    assert_eq!(names_in(scratch.join("traces")), journals);
}

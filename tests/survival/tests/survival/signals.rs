use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use libc::{SIGINT, SIGTERM, SIGUSR1};

use super::*;

fn run(script: &str) -> (std::process::Output, Scratch) {
    let scratch = Scratch::mappable();
    let output = survivor(&scratch, &format!("SCOPE_SIGNALS=1 {script}"))
        .output()
        .unwrap();
    (output, scratch)
}

#[test]
fn a_fatal_signal_saves_a_snapshot_and_still_ends_the_process() {
    // A shell starts background jobs with SIGINT ignored, so the program first sets the default.
    for signal in [SIGTERM, SIGINT] {
        let (output, scratch) = run(&format!(
            "default={signal} start calls=6 raise={signal} calls=1"
        ));
        assert_eq!(output.status.signal(), Some(signal));
        assert_eq!(calls(scratch.join(TRACE), "work"), 6);
    }
}

#[test]
fn sigusr1_only_asks_for_a_snapshot() {
    let (output, scratch) = run(&format!(
        "start calls=6 raise={SIGUSR1} calls=1 say=alive kill"
    ));
    assert_eq!(output.stdout, b"alive\n");
    assert_eq!(calls(scratch.join(TRACE), "work"), 6);
}

#[test]
fn the_applications_handler_runs_once_and_after_the_snapshot() {
    let (output, _) = run(&format!(
        "handle={SIGTERM} start calls=1 raise={SIGTERM} exit=7"
    ));
    assert_eq!(
        (output.status.code(), &output.stdout[..]),
        (Some(7), &b"handled\n"[..])
    );

    let (output, scratch) = run(&format!(
        "handle-by-exiting={SIGTERM} start calls=6 raise={SIGTERM}"
    ));
    assert_eq!(output.status.code(), Some(42));
    assert_eq!(calls(scratch.join(TRACE), "work"), 6);
}

#[test]
fn a_signal_that_interrupts_a_flush_is_not_lost() {
    for delay_ms in [5, 20, 45] {
        let scratch = Scratch::mappable();
        let mut job = started(&scratch, "SCOPE_SIGNALS=1 start simulate");
        let mut reports = job.stdout.take().unwrap();
        std::thread::spawn(move || std::io::copy(&mut reports, &mut std::io::sink()));
        std::thread::sleep(Duration::from_millis(delay_ms));
        Command::new("sh")
            .args(["-c", &format!("kill -TERM {}", job.id())])
            .succeeds();
        assert_eq!(job.wait().unwrap().signal(), Some(SIGTERM));
        let inspected = inspect(scratch.join(TRACE));
        assert!(
            ["work", "assist"]
                .iter()
                .any(|name| region(&inspected, name)["calls"].is_u64())
        );
    }
}

#[test]
fn without_the_setting_signals_are_not_touched() {
    let scratch = Scratch::mappable();
    let status = survivor(&scratch, &format!("start calls=1 raise={SIGUSR1}"))
        .status()
        .unwrap();
    assert_eq!(status.signal(), Some(SIGUSR1));
    assert!(!scratch.join(TRACE).exists());
}

#[test]
fn an_ignored_sigint_stays_ignored_in_the_programs_children() {
    let (output, _) = run(&format!(
        "ignore={SIGINT} start calls=1 child-outlives={SIGINT}"
    ));
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_rank_that_has_saved_ends_only_when_no_other_is_saving() {
    let scratch = Scratch::mappable();
    fs::create_dir(scratch.join("traces")).unwrap();
    let slow_rank = fs::File::open(scratch.join("traces")).unwrap();
    #[allow(unsafe_code)]
    // SAFETY: the call takes no pointer.
    let status = unsafe { libc::flock(slow_rank.as_raw_fd(), libc::LOCK_SH) };
    assert_eq!(status, 0);

    let script = format!("SCOPE_SIGNALS=1 start calls=6 raise={SIGTERM}");
    let mut rank = survivor(&scratch, &script);
    let mut rank = rank.env("OMPI_COMM_WORLD_SIZE", "2").spawn().unwrap();
    while !scratch.join(TRACE).exists() && rank.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    // Longer than the grace that it gives in any case.
    std::thread::sleep(Duration::from_millis(600));
    assert_eq!(rank.try_wait().unwrap(), None);
    drop(slow_rank);
    assert_eq!(rank.wait().unwrap().signal(), Some(SIGTERM));
    assert_eq!(calls(scratch.join(TRACE), "work"), 6);
}

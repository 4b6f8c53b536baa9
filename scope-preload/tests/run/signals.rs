//! Signals reach the program once, and a shell's job control sees the two processes as one.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use scope_tests::{Run, command};

use crate::place::{ONE_TRACE, Place};

/// `scope run -- ./listener` in a process group of its own, as a shell starts a job.
struct Job {
    place: Place,
    supervisor: Child,
    program: u32,
    heard: Lines<BufReader<ChildStdout>>,
}

impl Job {
    fn start() -> Self {
        let place = Place::with("listener");
        let mut run = place.run(&["./listener"]);
        run.process_group(0).stderr(Stdio::null());
        let mut supervisor = run.stdout(Stdio::piped()).spawn().unwrap();
        let mut heard = BufReader::new(supervisor.stdout.take().unwrap()).lines();
        let program = heard.next().unwrap().unwrap().parse().unwrap();
        // The supervisor is ready once its second child, the witness, is there.
        let children = format!("/proc/{0}/task/{0}/children", supervisor.id());
        eventually(|| {
            fs::read_to_string(&children)
                .unwrap()
                .split_whitespace()
                .count()
                == 2
        });
        Self {
            place,
            supervisor,
            program,
            heard,
        }
    }

    fn tell_supervisor(&self, signal: &str) {
        kill(signal, self.supervisor.id().into());
    }

    fn tell_group(&self, signal: &str) {
        kill(signal, -i64::from(self.supervisor.id()));
    }

    fn hear(&mut self) -> Option<String> {
        self.heard.next().map(Result::unwrap)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.supervisor.kill();
        let _ = self.supervisor.wait();
    }
}

fn kill(signal: &str, whom: i64) {
    let line = format!("kill -s {signal} -- {whom}");
    command("bash").args(["-c", &line]).succeeds();
}

fn is_stopped(pid: u32) -> bool {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.contains("State:\tT")
}

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(10));
    assert!((0..6000).any(|_| condition() || (pause(), false).1));
}

#[test]
fn a_signal_arrives_once_whether_it_went_to_the_job_or_to_the_command() {
    let mut job = Job::start();
    // The supervisor takes the lower number first, so a second INT would come before the USR1.
    for to_group in [true, false, true] {
        match to_group {
            true => job.tell_group("INT"),
            false => job.tell_supervisor("INT"),
        }
        assert_eq!(job.hear().unwrap(), "INT");
        job.tell_supervisor("USR1");
        assert_eq!(job.hear().unwrap(), "USR1");
    }
    job.tell_supervisor("USR2");
    assert_eq!(job.hear(), None);
    assert!(job.supervisor.wait().unwrap().success());
}

#[test]
fn a_signal_that_kills_the_program_kills_the_command_after_the_trace_is_saved() {
    for tell in [Job::tell_supervisor, Job::tell_group] {
        let mut job = Job::start();
        tell(&job, "TERM");
        assert_eq!(job.supervisor.wait().unwrap().signal(), Some(libc::SIGTERM));
        assert_eq!(job.place.list("scope-traces"), ONE_TRACE);
    }
}

#[test]
fn both_stop_and_go_on_together() {
    for tell in [Job::tell_supervisor, Job::tell_group] {
        let mut job = Job::start();
        tell(&job, "TSTP");
        eventually(|| is_stopped(job.program) && is_stopped(job.supervisor.id()));
        tell(&job, "CONT");
        job.tell_supervisor("USR1");
        assert_eq!(job.hear().unwrap(), "USR1");
    }
}

#[test]
fn killing_the_command_kills_the_program() {
    let mut job = Job::start();
    job.supervisor.kill().unwrap();
    assert_eq!(job.hear(), None);
}

#[test]
fn a_second_run_leaves_a_live_one_alone() {
    let job = Job::start();
    let printed = job.place.run(&["true"]).fails();
    assert!(printed.stderr.contains("still recording"), "{printed:?}");
}

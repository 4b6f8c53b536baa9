//! The words that the program understands. It records into `traces/run`.

use std::io::Write;
use std::time::Duration;

use scope::{Region, Session};

use crate::hardship;

/// Says it in one write, so that a kill cannot leave half a line.
fn say(line: String) {
    std::io::stdout()
        .write_all((line + "\n").as_bytes())
        .unwrap();
}

fn calls(name: &str, count: u64) {
    let region = Region::new(name);
    (0..count).for_each(|_| region.enter().stop());
}

fn outcome(word: &str, result: Result<(), scope::Error>) {
    say(format!(
        "{word}: {}",
        result.map_or_else(|error| error.to_string(), |()| "ok".into())
    ));
}

pub fn run(words: &[String]) {
    let (mut session, mut guards) = (None::<Session>, Vec::new());
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let (verb, argument) = word.split_once('=').unwrap_or((word, ""));
        let number = || argument.parse::<u64>().unwrap();
        let started = || session.as_ref().unwrap();
        match verb {
            "start" => session = Some(scope::init("traces/run").unwrap()),
            "flush" => outcome(verb, started().flush()),
            "reset" => outcome(verb, started().reset()),
            "finish" => outcome(verb, started().finish()),
            "calls" => calls("work", number()),
            "enter" => guards.push(Region::new(argument).enter()),
            "leave" => drop(guards.pop()),
            "frames" => (0..number()).for_each(|step| {
                let frame = scope::frame(step);
                frame.set("residual", 0.5);
                calls("work", 10);
            }),
            "stuck-thread" => stuck_thread(),
            "late-threads" => (0..number()).for_each(|_| late_thread()),
            "held" => say(format!("held: {}", hardship::journal_files_held())),
            "busy-threads" => busy_threads(),
            "simulate" => simulate(started()),
            "say" => say(argument.into()),
            "panic" => panic!("as told"),
            "wait" => _ = std::io::stdin().lines().next(),
            "exit" => std::process::exit(number() as i32),
            // Each child runs the words up to `parent`, and the parent those after it.
            "fork" if hardship::fork_children(number()) => {}
            "fork" => _ = words.find(|word| *word == "parent"),
            "parent" => std::process::exit(0),
            _ => hardship::cause(verb, argument),
        }
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .name(name.into())
        .spawn(work)
        .unwrap();
}

fn stuck_thread() {
    let (arrived, arrival) = std::sync::mpsc::channel();
    spawn("helper", move || {
        calls("prepare", 3);
        let _guard = Region::new("await input").enter();
        arrived.send(()).unwrap();
        std::thread::sleep(Duration::MAX);
    });
    arrival.recv().unwrap();
}

/// Makes one call, and another after the profiler's own thread-local has been dropped.
fn late_thread() {
    struct Late;
    impl Drop for Late {
        fn drop(&mut self) {
            calls("work", 1);
        }
    }
    thread_local!(static LATE: Late = const { Late });
    let work = || LATE.with(|_| calls("work", 1));
    std::thread::spawn(work).join().unwrap();
}

/// Keeps the profiler's locks taken as much of the time as it can.
fn busy_threads() {
    spawn("naming", || {
        loop {
            (0..100).for_each(|name| _ = Region::new(name.to_string()));
        }
    });
    spawn("framing", || {
        loop {
            scope::record_time("nowhere", 1.0);
        }
    });
}

/// Steps on two threads until it is killed, flushing often, and reports what has completed.
fn simulate(session: &Session) {
    let steps = |name: &str, then: &dyn Fn(u64)| {
        for step in 1.. {
            calls(name, 500);
            say(format!("{name} {}", 500 * step));
            then(step);
        }
    };
    spawn("helper", move || {
        steps("assist", &|_| std::thread::sleep(Duration::from_millis(1)))
    });
    steps("work", &|step| {
        scope::frame(step).end();
        if step % 20 == 0 {
            session.flush().unwrap();
        }
    });
}

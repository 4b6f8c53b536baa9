//! Ten times the input takes about ten times the work, which is counted here and not timed.
//! `bench import cliffs` has the times.

use scope_tests::{Run, Scratch};
use scope_trace::journal::notes;
use scope_trace::log::Note;
use scope_trace::{Frame, FrameValue, ValueKind};

use crate::support::*;

#[track_caller]
fn assert_in_proportion(small: u32, work: impl Fn(u32) -> usize) {
    let (little, much) = (work(small), work(10 * small));
    assert!(0 < little && much < 12 * little, "{little}, then {much}");
}

/// Says how many entries of directories a program has looked at.
#[cfg(target_os = "linux")]
const ENTRY_COUNTER: &str = r#"#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
static _Atomic int entries;
void *readdir64(void *directory) {
    entries++;
    return ((void *(*)(void *))dlsym(RTLD_NEXT, "readdir64"))(directory);
}
__attribute__((destructor)) static void say(void) { dprintf(3, "%d", entries); }
"#;

#[test]
#[cfg(target_os = "linux")]
fn recover_does_not_list_the_directory_again_for_each_rank() {
    let scratch = Scratch::new();
    scratch.write("count.c", ENTRY_COUNTER);
    (scratch.shell("cc -shared -fPIC count.c -ldl -o count.so")).succeeds();
    assert_in_proportion(4, |ranks| {
        for rank in 0..ranks {
            let (name, mut bytes) = ("p".to_owned(), notes::header());
            notes::put(&Note::Output { name, rank }, &mut bytes);
            scratch.write(format!("{ranks}/p_rank{rank:05}.1.journal/notes"), bytes);
        }
        let script = format!("LD_PRELOAD=./count.so $0 recover {ranks} 3>&1 >/dev/null");
        let entries = scratch.shell(&script).succeeds().stdout;
        assert!(scratch.join(format!("{ranks}/p_rank00003.spt")).exists());
        entries.parse().unwrap()
    });
}

/// Each step sets a scalar of its own, and calls the region that `name` gives.
fn run_with_new_scalars(steps: u32, name: impl Fn(u32) -> String) -> Scratch {
    let names = Vec::from_iter((0..steps).map(name));
    let calls = (0..).zip(&names);
    let calls = Vec::from_iter(calls.map(|(step, name)| (&**name, (10 * step, 10 * step + 5))));
    run_of([Trace::threaded(0, &[("", calls)]).with(|extras| {
        for frame in 0..steps {
            let (step, frames) = (i64::from(frame), &mut extras.frames);
            let (start, end) = (10 * step, 10 * step + 9);
            frames.list.push(Frame { step, start, end });
            frames.names.push(format!("s{step}_bytes"));
            frames.values.push(FrameValue {
                frame,
                name: frame,
                kind: ValueKind::Scalar,
                value: 7.0,
            });
        }
    })])
}

#[test]
#[cfg(target_os = "linux")]
fn a_scalar_takes_memory_only_for_the_steps_that_set_it() {
    assert_in_proportion(500, |steps| {
        let scratch = run_with_new_scalars(steps, |_| "solve".into());
        // The eleventh field is the page faults of the children that the shell has waited for.
        let script = "$0 inspect run --frames > text && cut -d ' ' -f 11 /proc/$$/stat && :";
        let faults = scratch.shell(script).succeeds().stdout;
        let text = std::fs::read_to_string(scratch.join("text")).unwrap();
        assert_has(&text, &[&format!("s{}_bytes: 7 B at first", steps - 1)]);
        faults.trim().parse().unwrap()
    });
}

#[test]
fn a_frame_export_that_would_be_millions_of_zeros_is_refused() {
    let scratch = run_with_new_scalars(2000, |step| format!("r{step}"));
    for format in ["frames-json", "frames-hdf5"] {
        let words = ["2,000 frames", "2,003 paths", "limit is 10,000,000"];
        scratch.refuses(&format!("export {format} run -o out"), &words);
        assert!(!scratch.join("out").exists());
    }
    let few = run_with_new_scalars(200, |step| format!("r{step}"));
    assert_has(&few.text("export frames-json run"), &["r199"]);
}

#[test]
fn speedscope_gives_calls_that_all_cross_their_own_times_in_a_few_events_each() {
    assert_in_proportion(60, |count| {
        // A third end in the order that they began, and the others from the inside out.
        let count = i64::from(count);
        let end = |at| if at < count / 3 { at } else { 2 * count - at };
        let call = |at: i64| (format!("r{at}").into(), vec![(at, count + end(at))]);
        let scratch = run_of([Trace {
            regions: (0..count).map(call).collect(),
            ..Trace::default()
        }]);
        let printed = scratch.cli("export speedscope run").succeeds();
        assert_has(&printed.stderr, &["only a part of their total times"]);

        let (file, mut open, mut now) = (printed.json(), Vec::new(), 0);
        let events = file["profiles"][0]["events"].as_array().unwrap();
        let mut own = vec![0; count as usize];
        for event in events {
            let [frame, at] = ["frame", "at"].map(|key| event[key].as_u64().unwrap());
            open.last().inspect(|&&it| own[it as usize] += at - now);
            now = at;
            match event["type"] == "O" {
                true => open.push(frame),
                false => assert_eq!(open.pop(), Some(frame)),
            }
        }
        assert!(open.is_empty());
        for region in scratch.json("run")["regions"].as_array().unwrap() {
            let at: usize = region["name"].as_str().unwrap()[1..].parse().unwrap();
            assert_eq!(region["exclusive_ns"], own[at], "r{at}");
        }
        events.len()
    });
}

//! How often a command reads the calls, by the kernel's count of the bytes that it reads.
#![cfg(target_os = "linux")]

use scope_tests::{Run, Scratch};
use scope_trace::{Frame, Message, MessageKind};

use crate::support::*;
use crate::upstream::upstream;

/// Has work for every analysis: steps, messages, and a worker beside the main thread.
fn rank(id: i32) -> Trace {
    let (mut main, mut worker, mut messages, mut frames) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for step in 0..10 {
        let start = 1_000_000 * step;
        frames.push(Frame {
            step,
            start,
            end: start + 900_000,
        });
        let calls = |name, from: i64| {
            (0..2000).map(move |call| (name, (from + 100 * call, from + 100 * call + 90)))
        };
        main.extend(calls("serial", start));
        worker.extend(calls("parallel", start + 300_000));
        let time = start + 600_000 - 1000 * i64::from(id);
        main.push(("MPI_Sendrecv", (time, start + 700_000)));
        let kind = [MessageKind::Send, MessageKind::Receive][id as usize];
        messages.push(Message {
            time,
            kind,
            peer: 1 - id,
            tag: 0,
            communicator: 0,
            bytes: 8,
            order: step as u64,
        });
    }
    let trace = Trace::threaded(id, &[("", main), ("worker", worker)]).with(|extras| {
        extras.regions[1].locations.clear();
        extras.frames.list = frames;
    });
    Trace { messages, ..trace }
}

/// The kernel adds what a process has read to the count of the shell that waits for it.
fn bytes_read(scratch: &Scratch, arguments: &str) -> f64 {
    let script = format!("$0 {arguments} >/dev/null && sed -n 's/^rchar: //p' /proc/$$/io && :");
    scratch
        .shell(&script)
        .succeeds()
        .stdout
        .trim()
        .parse()
        .unwrap()
}

#[test]
fn one_pass_over_the_calls_feeds_every_analysis() {
    let scratch = run_of([rank(0), rank(1)]);
    let json = scratch.json("run --frames");
    assert_eq!(
        (&json["frames"]["steps"], &json["mpi"]["waits"][0]["calls"]),
        (&10.into(), &10.into())
    );

    // This is refused once the run is open, which takes reading it to check it.
    let opening = bytes_read(&scratch, "inspect run --ranks 9 2>/dev/null; :");
    let calls = 2.0 * rank(0).bytes().len() as f64;
    // For threads without links, the page has a second tree. One pass infers it and one fills it.
    for (command, expected) in [
        ("inspect", 1.0),
        ("inspect --flat --frames", 1.0),
        ("plot", 1.0),
        ("export frames-json", 1.0),
        ("report -o -", 3.0),
    ] {
        let passes = (bytes_read(&scratch, &format!("{command} run")) - opening) / calls;
        assert!(
            (-0.1..0.2).contains(&(passes - expected)),
            "{command} made {passes} passes"
        );
    }
}

#[test]
fn checksums_take_no_pass_of_their_own_in_an_import() {
    let trace = rank(0);
    let (scratch, calls) = (run_of([trace.clone()]), trace.bytes().len() as f64);
    // One checks the calls, one nests them and one copies them. Only the column of thread ids,
    // which is half as large, is read back for the seal.
    let passes = (bytes_read(&scratch, "run -q -o out.h5") - bytes_read(&scratch, "info")) / calls;
    assert!((3.0..4.0).contains(&passes), "{passes} passes");
    assert_eq!(scratch.json("out.h5")["tree"], scratch.json("run")["tree"]);

    // A call in the middle of a long column ends a nanosecond sooner.
    let mut changed = Trace {
        extras: None,
        ..trace
    };
    changed.regions[0].1[12_345].1 -= 1;
    changed.write(&scratch);
    assert_warns(&scratch.json("run/p_rank00000.spt"), &["another snapshot"]);
}

#[test]
fn chunks_are_read_in_place_if_each_is_there_as_it_is() {
    let scratch = run_of([rank(0), rank(1)]);
    scratch.text("run -q -o whole.h5");
    upstream(&scratch, "chunked whole.h5");
    let calls = 2.0 * rank(0).bytes().len() as f64;
    let tree = &scratch.json("whole.h5")["tree"];
    for (name, expected) in [("chunks", 1.0), ("latest", 0.0), ("sparse", 0.0)] {
        assert_eq!(&scratch.json(&format!("{name}.h5"))["tree"], tree, "{name}");
        // Calls that had to be unpacked are in memory once the run is open.
        let inspect = |options| bytes_read(&scratch, &format!("inspect {name}.h5 {options}"));
        let passes = (inspect("") - inspect("--ranks 9 2>/dev/null; :")) / calls;
        assert!(
            (-0.1..0.2).contains(&(passes - expected)),
            "{name}: {passes}"
        );
    }
}

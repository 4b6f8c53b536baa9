//! Who is recording, where and when.

use std::env;
use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use scope_core::record::Recording;
use scope_core::{clock, os};
use scope_trace::launcher::{self, Launch};
use scope_trace::table::shell_word;
use scope_trace::{WallAnchor, job};

/// A recording that knows these facts, and has no calls yet.
pub(super) fn new_recording() -> Recording {
    let clock = clock::Clock::get();
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let anchor = WallAnchor {
        monotonic_ns: clock::now_ns(),
        unix_ns: since_1970.as_nanos() as i64,
    };
    let pid = std::process::id();
    let recording = Recording::new(RandomState::new().hash_one((pid, since_1970)), clock);

    let arguments = Vec::from_iter(env::args_os().map(|it| shell_word(&it.to_string_lossy())));
    let facts = [
        ("host", os::host_name()),
        ("command", Some(arguments.join(" "))),
        (
            "directory",
            env::current_dir()
                .ok()
                .map(|it| it.to_string_lossy().into_owned()),
        ),
        ("pid", Some(pid.to_string())),
        ("scope_version", Some(env!("CARGO_PKG_VERSION").into())),
    ];
    recording.book.ledger(|ledger| {
        ledger.set_wall_anchor(anchor);
        for (key, value) in facts.into_iter().chain(job_facts()) {
            value
                .iter()
                .for_each(|value| ledger.set_metadata(key, value));
        }
    });
    recording
}

/// What lets a reader tell this job's traces from those that an earlier one left beside them.
fn job_facts() -> [(&'static str, Option<String>); 4] {
    let (rank, size, id) =
        Launch::current().map_or((0, Some(1), None), |it| (it.rank, it.size, it.id));
    [
        (job::NAME, launcher::job()),
        (job::LAUNCH_ID, id),
        (job::LAUNCH_RANK, Some(rank.to_string())),
        (job::LAUNCH_SIZE, size.map(|size| size.to_string())),
    ]
}

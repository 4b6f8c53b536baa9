//! Every new setting, as a variable and as a key of the settings file.

use scope_tests::{Run, Scratch};

use crate::support::program;

/// Each key, with a value in TOML. Without its quotes, a variable takes it too.
const KEYS: [(&str, &str); 11] = [
    ("start", "true"),
    ("sample", "true"),
    ("sample_rate", "100"),
    ("openmp", "true"),
    ("counters", "'cpu-time,page-faults'"),
    ("counter_regions", "'a,b*'"),
    ("instrument.throttle", "false"),
    ("instrument.include", "'a,b*'"),
    ("instrument.exclude", "'a,b*'"),
    ("instrument.include_files", "'a.c,b/*'"),
    ("instrument.exclude_files", "'a.c,b/*'"),
];

#[test]
fn every_new_setting_is_taken_without_complaint() {
    let scratch = Scratch::new();
    let built = scratch.c("cc", program("header.c"), &["-Wl,-S"]);
    let complaints = |key: &str, value: &str| {
        let variable = format!("SCOPE_{}", key.to_uppercase().replace('.', "_"));
        let file = scratch.write("settings.toml", format!("{key} = {value}"));
        let settings = [
            (&*variable, value.trim_matches('\'')),
            ("SCOPE_CONFIG", file.to_str().unwrap()),
        ];
        settings.map(|setting| scratch.command(&built).envs([setting]).succeeds().stderr)
    };
    for (key, value) in KEYS {
        assert_eq!(complaints(key, value), ["", ""], "{key} = {value}");
    }
    // Silence means something only because this is complained of.
    assert!(complaints("sampel", "true").iter().all(|it| !it.is_empty()));

    let job = scratch.command(&built).env("SCOPE_JOB", "7").succeeds();
    assert_eq!(job.stderr, "");
}

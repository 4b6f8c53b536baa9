//! The guide's commands work, and print what it shows.

use scope_tests::{Run, Scratch, root, scope_run};

use crate::pages::blocks;

/// `scope` as it is installed, given the words of [`scope_run`].
const SCOPE: &str = r#"set -e; exec 2>&1; words=("$@")
scope() { if [[ $1 == run ]]; then "${words[@]}" "${@:2}"; else "${words[0]}" "$@"; fi; }"#;

/// A line without its measurements and its padding, which differ from run to run.
fn shape(line: &str) -> String {
    let is_figure = |word: &&str| {
        let digits = word.trim_start_matches(['(', '~', '+', '-']);
        // A run in which no tick finds the kernel has spent `0 ns` there.
        digits.starts_with(|it: char| it.is_ascii_digit()) || ["s", "ms", "us", "ns"].contains(word)
    };
    let words = line.split_whitespace().filter(|word| !is_figure(word));
    Vec::from_iter(words).join(" ").replace('─', "")
}

#[test]
fn the_guide_leads_from_a_slow_program_to_a_gate_that_catches_it() {
    let scratch = Scratch::new();
    let mut copy = scratch.command("cp");
    copy.arg(root().join("examples/programs/atoms.f90"));
    copy.arg(".").succeeds();

    let mut sessions = blocks("console");
    sessions.retain(|(name, _)| name.starts_with("docs_guide_"));
    assert!(sessions.len() >= 4);
    for (name, session) in sessions {
        let commands = session.lines().filter_map(|line| line.strip_prefix("$ "));
        let script = Vec::from_iter([SCOPE].into_iter().chain(commands)).join("\n");
        let mut shell = scratch.command("bash");
        shell.args(["-c", &script, "guide"]);
        let printed = shell.args(scope_run()).succeeds().stdout;

        // What is shown must come in its order, but other lines may lie between.
        let mut lines = printed.lines().map(shape);
        let is_output = |line: &&str| !line.starts_with("$ ") && *line != "...";
        for shown in session.lines().filter(is_output).map(shape) {
            let is_there = shown.is_empty() || lines.any(|line| line == shown);
            assert!(
                is_there,
                "{name} shows `{shown}`, but it printed\n{printed}"
            );
        }
    }
    assert!(scratch.join("report.html").is_file());
}

//! Runs a file of browser tests. `../browsers.mjs` has what such a file uses.

use std::fs;

use scope_tests::{Run, Scratch, root};

/// Runs `script`, a path below `scope-import/tests`, in Chromium and in Firefox. It finds its pages in `directory`.
pub fn pass_in_browsers(directory: &Scratch, script: &str) {
    let script = root().join("scope-import/tests").join(script);
    let tests = fs::read_to_string(&script).unwrap();
    let tests = tests.matches("\n  test(").count();
    for browser in ["chromium", "firefox"] {
        let mut node = directory.command("node");
        let printed = node
            .env("SCOPE_TEST_BROWSER", browser)
            .arg(&script)
            .succeeds();
        let all_ran = printed.stdout.contains(&format!(" pass {tests}\n"));
        assert!(tests > 0 && all_ran, "{browser}: {printed:?}");
    }
}

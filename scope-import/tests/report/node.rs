//! Runs a file of browser tests. `../browsers.mjs` has what such a file uses.
//!
//! Starting Firefox costs as much as most files of tests, so all files share one of each browser.
//! They take turns, since a page that is not in front gets neither the focus nor its frames.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use scope_tests::{Run, Scratch, root};

static BROWSERS: [(&str, Mutex<Option<Server>>); 2] = [
    ("chromium", Mutex::new(None)),
    ("firefox", Mutex::new(None)),
];

/// It ends when its input closes, which at the latest is when the tests end.
struct Server {
    _node: Child,
    address: String,
}

impl Server {
    fn start(browser: &str) -> Self {
        let mut node = Command::new("node")
            .arg(root().join("scope-import/tests/browser-server.mjs"))
            .env("SCOPE_TEST_BROWSER", browser)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("the browser tests need Node.js");
        let mut lines = BufReader::new(node.stdout.as_mut().unwrap()).lines();
        let Some(Ok(address)) = lines.next() else {
            let errors = node.wait_with_output().unwrap().stderr;
            panic!("{browser}: {}", String::from_utf8_lossy(&errors));
        };
        Self {
            _node: node,
            address,
        }
    }
}

/// Runs `script`, a path below `scope-import/tests`, in Chromium and in Firefox. It finds its pages in `directory`.
pub fn pass_in_browsers(directory: &Scratch, script: &str) {
    let script = root().join("scope-import/tests").join(script);
    let tests = fs::read_to_string(&script).unwrap();
    let tests = tests.matches("\n  test(").count();
    for (browser, shared) in &BROWSERS {
        let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
        // It is put back only after a success, so that one failure causes no other.
        let server = shared.take().unwrap_or_else(|| Server::start(browser));
        let mut node = directory.command("node");
        let printed = node
            .env("SCOPE_TEST_BROWSER", browser)
            .env("SCOPE_TEST_BROWSER_AT", &server.address)
            .arg(&script)
            .succeeds();
        let all_ran = printed.stdout.contains(&format!(" pass {tests}\n"));
        assert!(tests > 0 && all_ran, "{browser}: {printed:?}");
        *shared = Some(server);
    }
}

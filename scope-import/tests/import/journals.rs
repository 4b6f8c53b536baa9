//! A job that is still running: this very process.

use scope_tests::{Run, Scratch};

use crate::support::*;

#[test]
fn inspect_shows_where_a_running_job_is_and_other_commands_point_to_recover() {
    let scratch = Scratch::new();
    let session = scope::Config::new(scratch.join("run/p"))
        .rank(0)
        .journal(true)
        .start()
        .unwrap();
    let (done, stuck) = (scope::Region::new("done"), scope::Region::new("stuck"));
    done.enter().stop();
    scratch.refuses("run", &["scope-import recover run"]);

    session.flush().unwrap();
    done.enter().stop();
    let guard = stuck.enter();
    let json = scratch.json("run");
    assert_eq!(
        json["regions"][0]["calls"], 2,
        "the journal is newer than the snapshot"
    );
    assert_eq!(json["unfinished"][0]["running"], true);
    assert_eq!(
        json["unfinished"][0]["threads"][0]["open"][0]["name"],
        "stuck"
    );
    assert_has(
        &scratch.text("inspect run"),
        &["p_rank00000 is running in these regions", "stuck"],
    );
    assert_has(
        &scratch.cli("run -q").succeeds().stderr,
        &["warning: ", "scope-import recover run"],
    );

    guard.stop();
    session.finish().unwrap();
    let json = scratch.json("run");
    assert_eq!(
        (
            json["regions"].as_array().unwrap().len(),
            json.get("unfinished")
        ),
        (2, None)
    );
}

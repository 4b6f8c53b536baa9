//! `SCOPE_START`, without `scope run`.

use scope_tests::{Run, call_paths, inspect};

use crate::place::{Place, source};

fn annotated() -> Place {
    let place = Place::new();
    place.c("cc", source("regions.c"), &[]);
    place
}

fn calls(place: &Place, trace: &str) -> u64 {
    call_paths(&inspect(place.join(trace)))["burn"]
}

#[test]
fn the_variable_or_the_key_records_a_program_that_starts_no_session() {
    let place = annotated();
    place.write("on.toml", "start = true\noutput = 'by/file'");
    let run = |variables: &[(&str, &str)]| {
        let mut program = place.command("./regions");
        program.envs(variables.iter().copied()).succeeds().stderr
    };
    run(&[]);
    run(&[("SCOPE_START", "0"), ("SCOPE_CONFIG", "on.toml")]);
    run(&[("SCOPE_START", "1"), ("SCOPE_ENABLED", "0")]);
    assert_eq!(place.list("."), ["on.toml", "regions"]);

    assert_eq!(run(&[("SCOPE_START", "1")]), "");
    assert_eq!(calls(&place, "profile_rank00000.spt"), 1);
    assert_eq!(inspect(place.path())["ended"], "finished");
    assert_eq!(run(&[("SCOPE_CONFIG", "on.toml")]), "");
    assert_eq!(calls(&place, "by/file_rank00000.spt"), 1);
}

#[test]
fn the_programs_own_start_takes_the_session_over_with_its_calls() {
    let place = annotated();
    let mut program = place.command("./regions");
    program.arg("own").env("SCOPE_START", "1").succeeds();
    let expected = ["own_rank00000.spt", "own_rank00000.spx", "regions"];
    assert_eq!(place.list("."), expected);
    assert_eq!(calls(&place, "own_rank00000.spt"), 2);
}

#[test]
fn a_wrong_setting_gets_a_warning_and_the_program_runs() {
    let place = annotated();
    let mut program = place.command("./regions");
    let printed = program.env("SCOPE_START", "maybe").succeeds();
    assert!(
        printed.stderr.contains("SCOPE_START is \"maybe\""),
        "{printed:?}"
    );
}

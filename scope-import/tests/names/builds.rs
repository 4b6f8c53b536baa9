//! Only the build that ran gives names, wherever it is by now.

use std::fs;

use scope_tests::Scratch;
use scope_trace::binaries::keep;

use crate::support::{Ran, import, run};

fn first_build(scratch: &Scratch, id: &str) -> Ran {
    run(
        scratch,
        &format!("gcc -g -O2 kernel.c -o app -Wl,--build-id={id}"),
    );
    Ran::of(&scratch.join("app"))
}

fn rebuild(scratch: &Scratch, id: &str) {
    run(
        scratch,
        &format!("gcc -g -O2 -Dsweep=sweeq kernel.c -o new -Wl,--build-id={id}"),
    );
    run(scratch, "cp new app");
}

#[test]
fn a_binary_that_has_changed_gives_no_names() {
    for id in ["sha1", "none"] {
        let scratch = Scratch::new();
        let ran = first_build(&scratch, id);
        rebuild(&scratch, id);
        let named = ran.names(&scratch);
        assert!(
            named
                .warnings
                .contains("app gives no names: it has changed since the run")
        );
        assert_eq!(named.symbols.addresses, []);
    }
}

#[test]
fn a_kept_binary_gives_the_names_after_a_rebuild_and_a_move() {
    for id in ["sha1", "none"] {
        let scratch = Scratch::new();
        let ran = first_build(&scratch, id);
        ran.record(&scratch, 0, |extras| {
            keep(&scratch.join("run/p"), &extras.modules)
        });
        rebuild(&scratch, id);
        run(&scratch, "mv run before");
        let named = import(&scratch, "before", "before.h5").remove(0);
        named.has_square_in_sweep("kernel.c", "sweep", "square");
        assert_eq!(named.warnings, "");
    }
}

#[test]
fn the_right_build_can_be_put_beside_the_trace_by_hand() {
    let scratch = Scratch::new();
    let ran = first_build(&scratch, "sha1");
    run(&scratch, "mkdir -p run/scope-binaries");
    run(&scratch, "mv app run/scope-binaries");
    ran.names(&scratch)
        .has_square_in_sweep("kernel.c", "sweep", "square");
}

#[test]
fn a_profile_has_the_names_of_every_rank_without_the_binary() {
    let scratch = Scratch::new();
    let ran = first_build(&scratch, "sha1");
    (0..3).for_each(|rank| ran.record(&scratch, rank, |_| {}));
    let first = import(&scratch, "run", "first.h5");
    fs::remove_file(scratch.join("app")).unwrap();
    let second = import(&scratch, "first.h5", "second.h5");
    assert_eq!(second.len(), 3);
    for (first, second) in first.iter().zip(&second) {
        second.has_square_in_sweep("kernel.c", "sweep", "square");
        assert_eq!((&first.symbols, &*second.warnings), (&second.symbols, ""));
    }
}

#[test]
fn a_missing_binary_is_one_warning_however_many_ranks_ran_it() {
    let scratch = Scratch::new();
    let ran = first_build(&scratch, "sha1");
    (0..3).for_each(|rank| ran.record(&scratch, rank, |_| {}));
    fs::remove_file(scratch.join("app")).unwrap();
    let warnings = import(&scratch, "run", "run.h5").remove(0).warnings;
    assert_eq!(
        warnings
            .matches("app gives no names: it is not there")
            .count(),
        1
    );
}

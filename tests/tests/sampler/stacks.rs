//! Whole stacks, of every thread.

use scope_tests::{GFORTRAN, Run, Scratch, root};

use crate::support::*;

fn program() -> Program {
    let scratch = Scratch::new();
    let part = |name: &str, flags: &[&str]| {
        let mut gcc = scratch.command("gcc");
        gcc.arg("-I")
            .arg(root().join("scope-fortran/include"))
            .arg(source("part.c"));
        gcc.args(["-O2", "-fPIC", &format!("-DNAME={name}")])
            .args(flags)
            .succeeds();
    };
    part("first_plugin", &["-shared", "-o", "first.so"]);
    part("second_plugin", &["-shared", "-o", "second.so"]);
    part(
        "without_tables",
        &[
            "-c",
            "-fno-asynchronous-unwind-tables",
            "-fno-unwind-tables",
        ],
    );
    let mut fortran = scratch.command(GFORTRAN);
    fortran
        .args(["-c", "-O2", "-fstack-arrays"])
        .arg(source("callback.f90"))
        .succeeds();
    let built = build(&scratch, "stacks", &["part.o", "callback.o"]);
    Program::new(scratch, &built)
}

#[test]
fn every_stack_is_unwound_to_its_end_or_keeps_its_top_from_either_source() {
    let program = program();
    for source in sources() {
        assert_eq!(program.command(source).succeeds().stderr, "");
        let run = program.recorded();
        assert_eq!(run.sampling().source, source);
        let stacks = |function| {
            let samples = run.samples_in(function);
            assert!(
                run.ms(samples.len()) >= 30.0,
                "{function} from {source:?}: {samples:?}"
            );
            Vec::from_iter(samples.iter().map(|it| run.stack(it.stack).join(" ")))
        };
        for expected in [
            "_start ? main large_frame under_large_frame",
            "_start ? main aligned_frame under_aligned_frame",
            "_start ? main through_fortran from_fortran",
            "_start ? main sorts ? compare",
            "_start ? main raises ? in_handler",
            "(cut) without_tables",
            "? early_thread",
        ] {
            for stack in stacks(expected.rsplit(' ').next().unwrap()) {
                assert_eq!(stack, expected, "from {source:?}");
            }
        }
        // Until the sampler has noticed a new thread or library, a sample may have only its top.
        for expected in [
            "? late_thread",
            "_start ? main opens first_plugin",
            "_start ? main opens second_plugin",
        ] {
            let function = expected.rsplit(' ').next().unwrap();
            let mut stacks = stacks(function);
            stacks.retain(|stack| *stack != format!("{CUT} {function}"));
            stacks.dedup();
            assert_eq!(stacks, [expected], "from {source:?}");
        }
        let deepest = format!("{CUT}{}", " too_deep".repeat(1024));
        let deep = run.samples_in("too_deep");
        assert!(
            deep.iter()
                .any(|it| run.stack(it.stack).join(" ") == deepest)
        );
        // Room for these lasts 15 ms. If the sampler gets no CPU by then, it counts what it loses.
        let taken = deep.len() + run.sampling().lost as usize;
        assert_about(run.ms(taken), 100.0, "too_deep, kept or lost");

        let main = Vec::from_iter(run.extras.threads.iter().map(|it| it.is_main));
        assert_eq!(
            main,
            [vec![true], vec![false; 2 + foreign_threads()]].concat(),
            "the sampler's own threads are not among them"
        );
    }
}

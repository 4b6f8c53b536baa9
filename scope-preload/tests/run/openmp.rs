//! OpenMP in programs that know nothing of scope.

use std::fs;

use scope_tests::{FLANG, GFORTRAN, Run, call_paths};

use crate::place::Place;

fn assert_workers_samples_nest(compiler: &str, flags: &[&str], line: u32) {
    let place = Place::new();
    place.compile(compiler, "triangle.f90", &[&["-fopenmp"], flags].concat());
    let mut run = place.run(&["./a.out"]);
    run.envs([("OMP_NUM_THREADS", "2"), ("SCOPE_SAMPLE_RATE", "2000")]);
    let printed = run.succeeds();
    assert_eq!(printed.stdout, "6.1\n");
    assert!(
        printed.stderr.contains("OpenMP runs up to 2 threads"),
        "{printed:?}"
    );

    let recorded = place.recorded();
    let [parallel, work] = ["parallel", "work"].map(|it| format!("omp {it} triangle::fill:{line}"));
    let paths = call_paths(&recorded);
    assert_eq!(
        (paths[&parallel], paths[&format!("{parallel} > {work}")]),
        (1, 2)
    );
    let lines = recorded["samples"]["lines"].as_array().unwrap();
    let in_loop = Vec::from_iter(lines.iter().filter(|it| it["line"] == 11));
    assert!(
        matches!(in_loop[..], [hot] if hot["region"] == *work),
        "{lines:?}"
    );
}

#[test]
fn the_samples_of_every_thread_nest_in_a_fortran_programs_parallel_region() {
    assert_workers_samples_nest(GFORTRAN, &[], 7);
}

#[test]
#[ignore = "needs flang"]
fn flangs_parallel_regions_are_recorded_too() {
    // flang gives the directive no line of its own.
    assert_workers_samples_nest(FLANG, &["-L/usr/lib/llvm-19/lib"], 6);
}

/// Python's wheels bring copies of libgomp under names of their own. Some are loaded for all to see.
#[test]
fn each_extension_keeps_the_copy_of_the_runtime_that_it_was_bound_to() {
    let place = Place::new();
    let flags = [
        "-fopenmp",
        "-shared",
        "-fPIC",
        "-Wl,-rpath,$ORIGIN",
        "-o",
        "usual.so",
    ];
    place.compile("cc", "extension.c", &flags);
    let runtime = place
        .command("cc")
        .arg("-print-file-name=libgomp.so.1")
        .succeeds();
    for (from, to) in [
        (runtime.stdout.trim(), "libcopy.so.1"),
        ("usual.so", "own.so"),
    ] {
        let mut bytes = fs::read(place.join(from)).unwrap();
        while let Some(at) = bytes.windows(12).position(|it| it == b"libgomp.so.1") {
            bytes[at..at + 12].copy_from_slice(b"libcopy.so.1");
        }
        place.write(to, bytes);
    }
    let script = "from ctypes import *
own, usual = CDLL('./own.so'), CDLL('./usual.so', RTLD_GLOBAL)
print(own.count_again(), usual.count_again(), c_int.in_dll(own, 'threads_at_load').value)";
    for setting in ["0", "1"] {
        let mut run = place.run(&["python3", "-c", script]);
        assert_eq!(
            run.env("SCOPE_OPENMP", setting).succeeds().stdout,
            "2 2 2\n"
        );
    }
    let paths = call_paths(&place.recorded());
    let forks = paths.iter().filter(|(path, _)| !path.contains('>'));
    assert_eq!(Vec::from_iter(forks.map(|it| *it.1)), [1; 4], "{paths:?}");
}

//! Debug information that is compressed, or in other files.

use std::fs;

use scope_tests::Scratch;
use scope_trace::binaries::hex;

use crate::support::{Ran, built, line, run};

const COMPILE: &str = "gcc -g -O2 kernel.c -o app";
const DETACH: [&str; 2] = [
    "objcopy --only-keep-debug app app.debug",
    "objcopy --strip-all --add-gnu-debuglink=app.debug app",
];

#[test]
fn compressed_sections_are_read() {
    for format in ["zlib", "zlib-gnu", "zstd"] {
        let compress = format!("objcopy --compress-debug-sections={format} app");
        built(&[COMPILE, &compress]).has_square_in_sweep("kernel.c", "sweep", "square");
    }
}

#[test]
fn a_linked_debug_file_is_used_only_if_it_is_from_the_same_build() {
    for id in ["sha1", "none"] {
        let scratch = Scratch::new();
        run(&scratch, &format!("{COMPILE} -Wl,--build-id={id}"));
        DETACH.iter().for_each(|line| drop(run(&scratch, line)));
        let ran = Ran::of(&scratch.join("app"));
        ran.names(&scratch)
            .has_square_in_sweep("kernel.c", "sweep", "square");

        run(
            &scratch,
            &format!("gcc -g -O1 kernel.c -o app.debug -Wl,--build-id={id}"),
        );
        let named = ran.names(&scratch);
        assert!(
            named
                .warnings
                .contains("app.debug is not used: it is from another build")
        );
        assert_eq!(named.symbols.files, [""; 0]);
    }
}

#[test]
fn a_debug_file_is_found_by_build_id_even_when_the_binary_has_gone() {
    let scratch = Scratch::new();
    run(&scratch, COMPILE);
    DETACH.iter().for_each(|line| drop(run(&scratch, line)));
    let ran = Ran::of(&scratch.join("app"));
    let id = hex(&ran.module.build_id);
    let place = format!(
        "run/scope-binaries/.build-id/{}/{}.debug",
        &id[..2],
        &id[2..]
    );
    scratch.write(place, fs::read(scratch.join("app.debug")).unwrap());
    for gone in ["app.debug", "app"] {
        fs::remove_file(scratch.join(gone)).unwrap();
        let named = ran.names(&scratch);
        named.has_square_in_sweep("kernel.c", "sweep", "square");
        assert_eq!(named.warnings, "");
    }
}

#[test]
fn what_dwz_moved_to_a_supplement_is_read_from_there() {
    let scratch = Scratch::new();
    run(&scratch, "g++ -g -O2 mesh.cpp -o app");
    run(&scratch, "g++ -g -O3 mesh.cpp -o twin");
    run(&scratch, "dwz -m shared.debug app twin");
    let ran = Ran::of(&scratch.join("app"));
    let (sweep, square) = (
        "grid::Mesh<double>::sweep",
        "grid::(anonymous namespace)::square",
    );
    ran.names(&scratch)
        .has_square_in_sweep("mesh.cpp", sweep, square);

    fs::remove_file(scratch.join("shared.debug")).unwrap();
    let named = ran.names(&scratch);
    assert!(
        named.warnings.contains("needs shared.debug"),
        "{}",
        named.warnings
    );
    named.function(sweep);
}

#[test]
fn split_dwarf_is_read_from_its_files_or_its_package() {
    let split = |version| format!("gcc -gdwarf-{version} -gsplit-dwarf -O2 -c kernel.c");
    let link = "gcc kernel.o -o app";
    built(&[&split(5), link]).has_square_in_sweep("kernel.c", "sweep", "square");
    built(&[
        &split(4),
        link,
        "dwp kernel.dwo -o app.dwp",
        "rm kernel.dwo",
    ])
    .has_square_in_sweep("kernel.c", "sweep", "square");
    built(&["rustc -g -Csplit-debuginfo=packed -O app.rs"]).has_square_in_sweep(
        "app.rs",
        "app::solver::sweep",
        "app::solver::square",
    );
}

#[test]
fn split_dwarf_from_another_build_costs_the_inlined_functions_but_not_the_lines() {
    let scratch = Scratch::new();
    run(&scratch, "gcc -g -gsplit-dwarf -O2 -c kernel.c");
    run(&scratch, "gcc kernel.o -o app");
    run(&scratch, "gcc -g -gsplit-dwarf -O1 -c kernel.c");
    let named = Ran::of(&scratch.join("app")).names(&scratch);
    assert!(
        named
            .warnings
            .contains("kernel.dwo: it is from another build"),
        "{}",
        named.warnings
    );
    named.has(&format!("sweep:{}", line("kernel.c", "in square")));
}

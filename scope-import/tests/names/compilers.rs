//! What each compiler's binaries give, with debug information and without.

use scope_tests::{FLANG, Scratch};

use crate::support::{Named, Ran, built, line, run};

fn has_declarations(named: &Named, program: &str, sweep: &str, square: &str) {
    named.has_square_in_sweep(program, sweep, square);
    assert_eq!(named.declaration(sweep).1, line(program, "declares sweep"));
    assert_eq!(
        named.declaration(square).1,
        line(program, "declares square")
    );
}

fn has_fortran_names(compiler: &str, program: &str) {
    let named = built(&[&format!("{compiler} -g -O2 -fopenmp solver.f90 -o app")]);
    // The loop is in an OpenMP body, which the compiler made a function of its own.
    has_declarations(&named, "solver.f90", "solver::sweep", "solver::square");
    named.has(&format!("outside:{}", line("solver.f90", "in outside")));
    named.has(&format!("{program}:{}", line("solver.f90", "in heat")));
    named.function("solver::sweep::show");
    assert!(
        !named
            .chains()
            .iter()
            .any(|it| it.contains("omp_fn") || it.contains("omp_par"))
    );
}

#[test]
fn gfortran_procedures_have_their_modules_and_hosts_and_their_openmp_bodies() {
    has_fortran_names("gfortran", "heat");
}

#[test]
#[ignore = "needs flang, which scripts/test --full installs"]
fn flang_procedures_have_their_modules_and_hosts_and_their_openmp_bodies() {
    has_fortran_names(FLANG, "main program");
}

#[test]
fn the_clones_and_the_cold_part_of_a_c_function_are_that_function() {
    let scratch = Scratch::new();
    run(&scratch, "gcc -g -O2 kernel.c -o app");
    let symbols = run(&scratch, "nm app");
    assert!(symbols.contains("sweep.constprop.0.cold"), "{symbols}");
    let named = Ran::of(&scratch.join("app")).names(&scratch);
    has_declarations(&named, "kernel.c", "sweep", "square");
    named.has(&format!("sweep:{}", line("kernel.c", "is cold")));
}

#[test]
fn cpp_functions_have_their_namespaces_classes_and_template_arguments() {
    for flags in ["-gdwarf-4", "-gdwarf-5", "-g -flto"] {
        let named = built(&[&format!("g++ {flags} -O2 -fopenmp mesh.cpp -o app")]);
        let square = "grid::(anonymous namespace)::square";
        has_declarations(&named, "mesh.cpp", "grid::Mesh<double>::sweep", square);
    }
}

#[test]
fn rust_functions_have_their_paths_in_either_mangling_scheme() {
    for flags in ["-g", "-g -Csymbol-mangling-version=v0"] {
        let named = built(&[&format!("rustc {flags} -O app.rs")]);
        named.has_square_in_sweep("app.rs", "app::solver::sweep", "app::solver::square");
    }
}

#[test]
fn line_tables_alone_give_rust_its_inlined_functions_by_their_last_name() {
    let named = built(&["rustc -Cdebuginfo=line-tables-only -O app.rs"]);
    named.has_square_in_sweep("app.rs", "app::solver::sweep", "square");
    assert!(!named.function("square").lacks_debug_info);
}

#[test]
fn every_address_has_the_lines_that_binutils_gives_it() {
    let scratch = Scratch::new();
    run(&scratch, "gfortran -g -O3 -fopenmp solver.f90 -o app");
    let named = Ran::of(&scratch.join("app")).names(&scratch);
    let (mut question, mut ours) = ("addr2line -i -e app".to_owned(), String::new());
    for address in &named.symbols.addresses {
        let lines = address.places.iter().rev().filter_map(|place| place.line);
        for (depth, line) in lines.enumerate() {
            if depth == 0 {
                question += &format!(" {:#x}", address.address);
            }
            ours += &format!("{}:{}\n", named.symbols.files[line.file.index()], line.line);
        }
    }
    let theirs = run(&scratch, &question);
    let theirs = theirs
        .lines()
        .map(|line| line.split(" (discriminator").next().unwrap());
    assert!(ours.lines().count() > 1000);
    assert_eq!(Vec::from_iter(ours.lines()), Vec::from_iter(theirs));
}

#[test]
fn code_that_the_linker_dropped_lends_its_name_to_no_other() {
    let scratch = Scratch::new();
    let steps = "x = x * 3 + 1;".repeat(2000);
    scratch.write(
        "unused.c",
        format!("volatile int x; void unused(void) {{ {steps} }}"),
    );
    run(
        &scratch,
        "gcc -g -O2 -ffunction-sections -Wl,--gc-sections unused.c kernel.c -o app",
    );
    let named = Ran::of(&scratch.join("app")).names(&scratch);
    named.has_square_in_sweep("kernel.c", "sweep", "square");
    assert!(
        !named
            .symbols
            .files
            .iter()
            .any(|it| it.ends_with("unused.c"))
    );
}

#[test]
fn private_functions_of_one_name_in_two_files_stay_apart() {
    let scratch = Scratch::new();
    scratch.write(
        "other.c",
        "static int sweep(void) { return 1; } int other(void) { return sweep(); }",
    );
    run(&scratch, "gcc -g other.c kernel.c -o app");
    let functions = Ran::of(&scratch.join("app"))
        .names(&scratch)
        .symbols
        .functions;
    assert_eq!(functions.iter().filter(|it| it.name == "sweep").count(), 2);
}

#[test]
fn a_function_with_a_private_name_goes_by_the_one_that_it_is_exported_under() {
    let scratch = Scratch::new();
    let alias = "int __twice(int x) { return 2 * x; }\nint twice(int) __attribute__((weak, alias(\"__twice\")));";
    scratch.write("alias.c", alias);
    run(&scratch, "gcc -g -shared alias.c -o libalias.so");
    Ran::of(&scratch.join("libalias.so"))
        .names(&scratch)
        .has("twice:1");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_stub_is_named_after_the_function_that_it_leads_to() {
    for flags in ["-Wl,-z,lazy", "-Wl,-z,now", "-fcf-protection -Wl,-z,ibtplt"] {
        let named = built(&[&format!("gcc -O2 {flags} kernel.c -o app")]);
        for stub in ["printf@plt", "abort@plt", "__cxa_finalize@plt"] {
            assert!(!named.function(stub).lacks_debug_info);
        }
    }
}

#[test]
fn without_debug_information_there_are_functions_but_no_lines() {
    let named = built(&["gfortran -O2 -fopenmp solver.f90 -o app"]);
    for name in ["solver::sweep", "show", "outside", "main program"] {
        named.has(name);
        assert!(named.function(name).lacks_debug_info);
    }
    assert_eq!(named.symbols.files, [""; 0]);
}

#[test]
fn a_stripped_library_names_only_the_code_inside_its_exported_functions() {
    let scratch = Scratch::new();
    run(&scratch, "gcc -O2 -shared -fPIC kernel.c -o libk.so");
    let before = Ran::of(&scratch.join("libk.so")).names(&scratch).symbols;
    run(&scratch, "strip libk.so");
    let after = Ran::of(&scratch.join("libk.so")).names(&scratch);
    assert_eq!(before.addresses.len(), after.symbols.addresses.len());
    for (old, new) in before.addresses.iter().zip(&after.symbols.addresses) {
        let expected = match &*before.functions[old.places[0].function.index()].name {
            "sweep" => "[libk.so]",
            name => name,
        };
        assert_eq!(
            after.symbols.functions[new.places[0].function.index()].name,
            expected
        );
    }
    after.has("exported");
    let nameless = after.function("[libk.so]");
    assert!(!nameless.is_named && nameless.lacks_debug_info);
}

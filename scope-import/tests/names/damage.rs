//! Damage gets a warning, and the command goes on.

use std::fs;

use object::{Object, ObjectSection};
use scope_tests::{Dice, Scratch, fuzz};
use scope_trace::ids::FunctionId;
use scope_trace::names::{NamedAddress, Place};

use crate::support::{Ran, import, run};

/// Damages the headers, or a section that names come from. The build id stays, or nothing is read.
fn damaged(original: &[u8], dice: &mut Dice) -> Vec<u8> {
    let file = object::File::parse(original).unwrap();
    let is_read = |name: &str| {
        ["debug_", "sym", "str", "plt", "rela"]
            .iter()
            .any(|it| name.contains(it))
            && !name.contains("loc")
    };
    let sections = file.sections().filter(|it| it.name().is_ok_and(is_read));
    let mut parts: Vec<_> = sections.filter_map(|it| it.file_range()).collect();
    let table = 64 * (file.sections().count() as u64 + 1);
    parts.extend([(0, 64), (original.len() as u64 - table, table)]);
    let mut bytes = original.to_vec();
    for _ in 0..3 {
        let (start, length) = *dice.pick(&parts);
        let part = &mut bytes[start as usize..][..length as usize];
        let new = dice.damage(part);
        part.iter_mut().zip(new).for_each(|(old, new)| *old = new);
    }
    bytes
}

fn survives_damage_to(file: &str, lines: &[&str]) {
    let scratch = Scratch::new();
    lines.iter().for_each(|line| drop(run(&scratch, line)));
    let mut ran = Ran::of(&scratch.join("app"));
    ran.addresses.retain(|address| address % 5 == 0);
    let original = fs::read(scratch.join(file)).unwrap();
    let mut warned = 0;
    fuzz(
        60,
        |dice| damaged(&original, dice),
        |bytes, _| {
            scratch.write(file, bytes);
            let named = ran.names(&scratch);
            assert!(named.symbols.is_whole());
            warned += u32::from(!named.warnings.is_empty());
        },
    );
    assert!(warned > 0);
}

#[test]
fn a_damaged_binary_never_stops_the_command() {
    survives_damage_to("app", &["g++ -g -O2 -fopenmp mesh.cpp -o app"]);
}

#[test]
fn a_damaged_debug_file_never_stops_the_command() {
    survives_damage_to(
        "app.debug",
        &[
            "gfortran -g -O2 -fopenmp solver.f90 -o app",
            "objcopy --only-keep-debug --compress-debug-sections app app.debug",
            "objcopy --strip-all --add-gnu-debuglink=app.debug app",
        ],
    );
}

#[test]
fn damaged_dwarf_leaves_the_functions_their_names() {
    let scratch = Scratch::new();
    run(&scratch, "gcc -g -O2 kernel.c -o app");
    scratch.write("noise", [0xff; 99]);
    run(&scratch, "objcopy --update-section .debug_abbrev=noise app");
    let named = Ran::of(&scratch.join("app")).names(&scratch);
    assert!(
        named.warnings.contains("app cannot be read in full"),
        "{}",
        named.warnings
    );
    named.has("sweep");
}

#[test]
fn a_pipe_in_the_place_of_a_binary_is_not_waited_for() {
    let scratch = Scratch::new();
    run(&scratch, "gcc kernel.c -o app");
    let ran = Ran::of(&scratch.join("app"));
    run(&scratch, "rm app");
    run(&scratch, "mkfifo app");
    assert!(ran.names(&scratch).warnings.contains("it is not a file"));
}

#[test]
fn damaged_names_in_a_trace_give_way_to_the_binary() {
    let scratch = Scratch::new();
    run(&scratch, "gcc -g -O2 kernel.c -o app");
    let ran = Ran::of(&scratch.join("app"));
    ran.record(&scratch, 0, |extras| {
        let places = vec![Place {
            function: FunctionId(9),
            line: None,
        }];
        extras.symbols.addresses.push(NamedAddress {
            module: 0,
            address: ran.addresses[0],
            places,
        });
    });
    let named = import(&scratch, "run", "run.h5").remove(0);
    assert!(
        named
            .warnings
            .contains("the names that rank 0 carries are damaged")
    );
    named.has_square_in_sweep("kernel.c", "sweep", "square");
}

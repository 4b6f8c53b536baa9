//! The code in the README and the manual compiles, and their links lead somewhere.
//!
//! A fence tagged `rust`, `fortran`, `c` or `cpp` holds complete code. Tag a fragment
//! `rust,ignore` or `text`. The `console` blocks of the guide are run.
#![cfg(test)]

mod guide;
mod pages;

#[allow(dead_code)]
mod rust_blocks {
    include!(concat!(env!("OUT_DIR"), "/blocks.rs"));
}

use std::process::Command;

use scope_tests::{Run, SYSTEM_LIBRARIES, Scratch, fortran_library, root};

use pages::{blocks, pages};

fn strict(scratch: &Scratch, compiler: &str) -> Command {
    let mut compiler = scratch.command(compiler);
    compiler.args(["-fopenmp", "-Wall", "-Wextra", "-Werror", "-I"]);
    compiler.arg(root().join("scope-fortran/include"));
    compiler
}

fn compile(compiler: &mut Command, is_program: bool) {
    if is_program {
        compiler
            .arg(fortran_library())
            .args(SYSTEM_LIBRARIES)
            .succeeds();
    } else {
        compiler.arg("-c").succeeds();
    }
}

#[test]
fn fortran_blocks_compile_and_their_programs_link() {
    const MPIFC: &str = "mpif90.openmpi";
    let scratch = Scratch::new();
    let module = root().join("scope-fortran/fortran/scope_profiler.f90");
    compile(strict(&scratch, MPIFC).arg(module), false);
    for (name, code) in blocks("fortran") {
        let source = format!("{name}.F90");
        scratch.write(&source, &code);
        let is_program = code.lines().any(|line| line.starts_with("program "));
        let module = is_program.then_some("scope_profiler.o");
        compile(strict(&scratch, MPIFC).arg(source).args(module), is_program);
    }
}

#[test]
fn c_and_cpp_blocks_compile_and_their_programs_link() {
    let scratch = Scratch::new();
    for (language, compiler) in [("c", "mpicc.openmpi"), ("cpp", "c++")] {
        for (name, code) in blocks(language) {
            let source = scratch.write(format!("{name}.{language}"), &code);
            compile(
                strict(&scratch, compiler).arg(source),
                code.contains(" main("),
            );
        }
    }
}

/// What the headings of a page are called in a link.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        let is_kept = |it: char| it.is_alphanumeric() || " -_".contains(it);
        title.replace(|it| !is_kept(it), "").replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn links_between_pages_lead_to_files_and_headings() {
    let mut broken = Vec::new();
    for (page, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1);
        for link in links.filter_map(|rest| rest.split(')').next()) {
            let (name, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = match name {
                "" => page.clone(),
                name => page.with_file_name(name),
            };
            let has_anchor = || {
                let headings = anchors(&std::fs::read_to_string(&file).unwrap());
                headings.iter().any(|it| it == anchor)
            };
            if !(link.contains("://") || file.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

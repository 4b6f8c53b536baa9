//! What the compiler makes of annotations.

use std::fs;

use scope_tests::{Run, Scratch};

use crate::support::program::{instructions, without_annotations};
use crate::support::{Profiling, Program, Trace, compiler, source};

/// Runs a program with and without profiling, and returns its trace if it printed the same.
fn behaves_the_same(name: &str, edition: &str) -> Trace {
    let on = Program::build_with(name, Profiling::On, edition);
    let off = Program::build_with(name, Profiling::Off, edition);
    let expected = off.run(&[]).stdout;
    assert!(expected.contains("drop temporary"), "{expected}");
    assert_eq!(on.run(&[]).stdout, expected, "{name} in edition {edition}");
    on.trace()
}

#[test]
fn every_shape_of_function_behaves_as_before_and_is_recorded() {
    let expected = [
        "renamed x1",
        "shapes::Generated::twice x1",
        "shapes::Shape::corners x1",
        "shapes::Shape::corners > <shapes::geometry::Square as Shape>::sides x1",
        "shapes::borrows x1",
        "shapes::caller x1",
        "shapes::diverges x1",
        "shapes::drop_order x1",
        "shapes::empty x1",
        "shapes::from_macro x1",
        "shapes::generic x1",
        "shapes::geometry::Square::consume x1",
        "shapes::geometry::nested::deep x1",
        "shapes::geometry::quiet::asked x1",
        "shapes::inner_attributes x1",
        "shapes::leading_items x1",
        "shapes::match x1",
        "shapes::one_line x1",
        "shapes::opaque x1",
        "shapes::opaque_result x2",
        "shapes::patterns x1",
        "shapes::read x1",
        "shapes::shapes_exported x1",
        "shapes::twice x1",
    ];
    // The editions drop a body's last temporaries at different times.
    for edition in ["2021", "2024"] {
        assert_eq!(behaves_the_same("shapes", edition).tree(), expected);
    }
}

#[test]
fn every_shape_of_async_function_behaves_as_before_and_has_its_polls_recorded() {
    let expected = [
        "async_shapes::Pair::drop_order x3",
        "async_shapes::Pair::first x2",
        "async_shapes::Source::next x1",
        "async_shapes::borrows x2",
        "async_shapes::closure x2",
        "async_shapes::coerces x4",
        "async_shapes::diverges x1",
        "async_shapes::not_sync x2",
        "async_shapes::one_line x1",
        "async_shapes::opaque x1",
        "async_shapes::opaque_closure x2",
        "async_shapes::returns_block x2",
        "async_shapes::returns_box x1",
        "async_shapes::returns_box > async_shapes::returns_box x1",
        "async_shapes::returns_factory x1",
        "async_shapes::temporary_borrows_argument x2",
    ];
    for edition in ["2021", "2024"] {
        assert_eq!(behaves_the_same("async_shapes", edition).tree(), expected);
    }
}

#[test]
fn the_annotations_work_in_editions_2015_and_2018() {
    for flags in [
        &["--edition=2015", "--cfg=first_edition"][..],
        &["--edition=2018"],
    ] {
        let scratch = Scratch::new();
        let build = |profiling, output| {
            let mut rustc = compiler("rustc", profiling, "scope");
            rustc
                .args(flags)
                .args([output, "--out-dir"])
                .arg(scratch.path());
            rustc.arg(source("old_editions")).succeeds();
        };
        build(Profiling::Off, "--emit=metadata");
        build(Profiling::On, "--emit=link");
        scratch.command(scratch.join("old_editions")).succeeds();

        let trace = Trace::read(&scratch);
        let expected = [
            "whole run",
            "old_editions::plain",
            "block",
            "old_editions::core::nested",
            "level 1",
            "old_editions::Square::gen",
            "old_editions::whole::parse",
        ];
        assert_eq!(trace.names(), expected, "{flags:?}");
        let [place] = trace.locations("old_editions::plain").try_into().unwrap();
        assert!(place.ends_with("old_editions.rs:21:1-24:1"), "{place}");
    }
}

#[test]
fn no_shape_gets_a_pedantic_clippy_warning() {
    for name in ["shapes", "async_shapes", "profiled_main"] {
        for profiling in [Profiling::On, Profiling::Off] {
            let mut clippy = compiler("clippy-driver", profiling, "scope");
            clippy.args([
                "--edition=2024",
                "--emit=metadata",
                "-Dclippy::pedantic",
                "--out-dir",
            ]);
            let scratch = Scratch::new();
            clippy.arg(scratch.path()).arg(source(name)).succeeds();
        }
    }
}

#[test]
fn the_dependency_can_be_renamed() {
    let scratch = Scratch::new();
    let mut rustc = compiler("rustc", Profiling::On, "profiler");
    rustc
        .args(["--edition=2024", "--emit=metadata", "--out-dir"])
        .arg(scratch.path());
    rustc.arg(source("renamed")).succeeds();
}

#[test]
fn errors_point_at_the_users_line() {
    let text = fs::read_to_string(source("mistakes")).unwrap();
    let marked = (1..).zip(text.lines());
    let expected: Vec<_> = marked
        .filter_map(|(n, line)| Some((n, format!("E{}", line.split_once("// E")?.1))))
        .collect();

    let scratch = Scratch::new();
    let mut rustc = compiler("rustc", Profiling::On, "scope");
    rustc.args([
        "--edition=2024",
        "--crate-type=lib",
        "--error-format=json",
        "--out-dir",
    ]);
    let stderr = rustc
        .arg(scratch.path())
        .arg(source("mistakes"))
        .fails()
        .stderr;
    let mut reported: Vec<_> = stderr.lines().filter_map(line_and_code).collect();
    reported.sort();
    assert_eq!(reported, expected);
}

fn line_and_code(diagnostic: &str) -> Option<(u64, String)> {
    let diagnostic: serde_json::Value = serde_json::from_str(diagnostic).ok()?;
    let spans = diagnostic["spans"].as_array()?;
    let primary = spans.iter().find(|span| span["is_primary"] == true)?;
    Some((
        primary["line_start"].as_u64()?,
        diagnostic["code"]["code"].as_str()?.to_owned(),
    ))
}

#[test]
fn scope_off_generates_the_same_code_as_no_annotations() {
    let annotated = fs::read_to_string(source("switched")).unwrap();
    let sdk = |profiling| compiler("rustc", profiling, "scope");
    let expected = instructions(&without_annotations(&annotated), sdk(Profiling::On));
    assert!(expected.len() > 10, "{expected:?}");
    assert_eq!(instructions(&annotated, sdk(Profiling::Off)), expected);
    assert!(instructions(&annotated, sdk(Profiling::On)).len() > 2 * expected.len());
}

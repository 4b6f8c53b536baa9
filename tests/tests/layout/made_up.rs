//! The rules find the faults of small, made-up crates, and pass those that have none.

use scope_tests::Scratch;

use crate::imports::{Imports, imports};
use crate::rules;

type Files<'a> = &'a [(&'a str, &'a str)];

fn imports_of(files: Files) -> Imports {
    let scratch = Scratch::new();
    for (name, text) in files {
        scratch.write(name, text);
    }
    imports(&scratch.join("lib.rs"))
}

/// The members of each circle.
fn circles(files: Files) -> Vec<String> {
    let members = |text: String| text.split_once(" import each other").unwrap().0.to_owned();
    rules::circles(&imports_of(files))
        .into_iter()
        .map(members)
        .collect()
}

/// The circles of a crate in which `a` uses `b`, and `b` has `text` too.
fn circles_with(text: &str) -> Vec<String> {
    let a = "pub struct A(crate::b::B); pub fn run() {} made!(MADE);
        #[macro_export] macro_rules! shout { () => {} }";
    circles(&[
        (
            "lib.rs",
            "mod a; mod b; pub use a::{A as Renamed, run}; pub mod api { pub use super::a::*; }",
        ),
        ("a.rs", a),
        ("b.rs", &format!("pub struct B; {text}")),
    ])
}

#[test]
fn an_import_is_found_however_it_is_written() {
    for text in [
        "use crate::a::A;",
        "use super::{a::{self, A as _}};",
        "pub use crate::a::A;",
        "use crate::Renamed;",
        "use crate::api::A;",
        "use crate::a::MADE;",
        "use crate::a::*; fn f(_: A) {}",
        "use crate::a as other; fn f() { other::run() }",
        "fn f() { use crate::a::run; }",
        "fn f() -> Vec<self::super::a::A> {}",
        "fn f() { assert!(crate::a::A::is_fine()) }",
        "fn f() { crate::shout!() }",
        "macro_rules! m { () => { $crate::run() } }",
        "mod inline { impl super::super::a::A {} }",
        "#[cfg(any(test, unix))] use crate::a::A;",
        "#[cfg(not(test))] use crate::a::A;",
    ] {
        assert_eq!(circles_with(text), ["a, b"], "{text}");
    }
}

#[test]
fn tests_comments_and_namesakes_are_no_imports() {
    for text in [
        "#[cfg(test)] mod tests { use crate::a::A; }",
        "#[cfg(test)] mod in_a_file;",
        "#[cfg(all(test, unix))] use crate::a::A;",
        "impl B { #[cfg(test)] fn f(_: crate::a::A) {} }",
        "/// [`crate::a::A`]\nconst TEXT: &str = \"crate::a::A\";",
        "use crate::*; fn f(run: u8) -> u8 { run }",
        "use crate::*; fn run() {} fn f() { run() }",
        "use crate::*; fn f(b: B) { assert!(b.run()) }",
        "use other::a::A;",
    ] {
        assert_eq!(circles_with(text), [""; 0], "{text}");
    }
}

#[test]
fn a_long_circle_is_reported_once_and_without_those_who_only_use_it() {
    let found = circles(&[
        (
            "lib.rs",
            "mod a; mod b; #[path = \"elsewhere.rs\"] mod c; mod d;",
        ),
        ("a.rs", "pub struct A(crate::b::B);"),
        ("b.rs", "pub struct B(crate::c::C);"),
        ("elsewhere.rs", "pub struct C(crate::a::A);"),
        ("d.rs", "use crate::a::A;"),
    ]);
    assert_eq!(found, ["a, b, c"]);
}

#[test]
fn folders_can_import_each_other_though_no_files_do() {
    let found = circles(&[
        ("lib.rs", "mod x; mod y;"),
        ("x/mod.rs", "mod high; pub mod low;"),
        ("x/high.rs", "use crate::y::low::Y;"),
        ("x/low.rs", "pub struct X;"),
        ("y.rs", "mod high; pub mod low;"),
        ("y/high.rs", "use crate::x::low::X;"),
        ("y/low.rs", "pub struct Y;"),
    ]);
    assert_eq!(found, ["x, y"]);
}

#[test]
fn a_parent_imports_its_child_only_by_using_it() {
    let with = |text: &str| {
        circles(&[
            ("lib.rs", "mod x;"),
            (
                "x/mod.rs",
                &format!("mod child; pub use child::child; struct Shared; {text}"),
            ),
            ("x/child.rs", "pub fn child(_: super::Shared) {}"),
        ])
    };
    assert_eq!(with(""), [""; 0]);
    assert_eq!(with("fn f() { child(Shared) }"), ["x, x::child"]);
    assert_eq!(with("fn f() { child::child(Shared) }"), ["x, x::child"]);
}

#[test]
fn a_room_may_not_use_a_later_one_nor_be_missing() {
    let imports = imports_of(&[
        ("lib.rs", "mod error; mod input; mod run; pub use run::Run;"),
        ("error.rs", "pub struct Error(crate::input::Input);"),
        (
            "input.rs",
            "pub struct Input(crate::Run, crate::error::Error);",
        ),
        ("run.rs", "pub struct Run(crate::input::Input);"),
    ]);
    assert_eq!(
        rules::out_of_order(&imports, &["input", "run", "cli"]),
        [
            "there is no cli",
            "error uses input::Input",
            "input uses run::Run"
        ]
    );
}

#[test]
fn clap_and_printing_are_found_in_the_one_room() {
    let faults = |text| {
        let imports = imports_of(&[
            (
                "lib.rs",
                "mod analysis; pub use clap::Args; fn f() { println!() }",
            ),
            ("analysis.rs", text),
        ]);
        rules::talk_to_the_user(&imports, "analysis")
    };
    assert_eq!(
        faults("fn f(text: &mut String) { write!(text, \"clap\") }"),
        [""; 0]
    );
    for (text, used) in [
        ("use clap::ValueEnum;", "clap::ValueEnum"),
        ("use crate::Args;", "clap::Args"),
        (
            "#[cfg_attr(feature = \"cli\", derive(clap::Args))] struct A;",
            "clap::Args",
        ),
        ("fn f() { eprintln!() }", "eprintln!"),
        ("fn f() { assert!(dbg!(true)) }", "dbg!"),
        ("use std::io; fn f() { io::stdout(); }", "std::io::stdout"),
    ] {
        assert_eq!(faults(text), [format!("analysis uses {used}")]);
    }
}

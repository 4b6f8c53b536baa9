//! Which sources are embedded, and what is said of the others.

use std::fs::File;
use std::time::{Duration, SystemTime};

use scope_tests::{Run, Scratch};
use scope_trace::WallAnchor;
use serde_json::{Value, json};

use crate::project::{Page, Project};
use crate::traces::{MS, Trace};

const KERNEL: &str = "subroutine k()\n  x = marker\nend\n";

/// A run with one region in each of `files`, at lines 1 to 3.
fn record(project: &Project, files: &[&str]) {
    let trace = Trace::of(|trace| {
        files
            .iter()
            .for_each(|file| _ = trace.at(file, file, 1, 3).call(file, MS))
    });
    project.record("run", [trace]);
}

fn text(file: &Value) -> String {
    let lines = file["excerpts"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|part| part["lines"].as_array().unwrap());
    let line = |tokens: &Value| {
        String::from_iter(
            tokens
                .as_array()
                .unwrap()
                .iter()
                .map(|token| &token.as_str().unwrap()[1..]),
        )
    };
    lines.map(|tokens| line(tokens) + "\n").collect()
}

#[test]
fn sources_are_found_by_path_by_name_and_from_another_machine() {
    let project = Project::default();
    let absolute = project.0.write("src/d.f90", KERNEL);
    for name in ["src/a.f90", "src/deep/b.f90", "src/c.f90"] {
        project.0.write(name, KERNEL.replace('\n', "\r\n"));
    }
    project.0.write("other/c.f90", "another file");
    record(
        &project,
        &[
            "src/a.f90",
            "b.f90",
            "/cluster/build/src/c.f90",
            absolute.to_str().unwrap(),
        ],
    );
    let page = project.report(&["run"]);
    assert_eq!(
        Vec::from_iter(page.list("/files").iter().map(text)),
        [KERNEL; 4]
    );
    assert_eq!(
        page.column("/files", "problem"),
        json!([null, null, null, null])
    );
}

#[test]
fn the_root_is_the_git_checkout_or_what_the_user_names() {
    let (project, elsewhere) = (Project::default(), Scratch::new());
    project.0.write(".git/HEAD", "");
    project.0.write("src/a.f90", KERNEL);
    elsewhere.write("a.f90", "! a copy\n\n\n");
    record(&project, &["src/a.f90"]);
    project
        .import()
        .current_dir(project.0.join("run"))
        .args(["report", "."])
        .succeeds();
    assert_eq!(
        text(&Page::read(project.0.join("run/report.html")).data["files"][0]),
        KERNEL
    );
    let page = project.report(&["run", "--source-root", elsewhere.path().to_str().unwrap()]);
    assert_eq!(text(&page.data["files"][0]), "! a copy\n\n\n");
}

#[cfg(unix)]
#[test]
fn nothing_but_source_files_under_the_root_is_embedded() {
    use std::os::unix::fs::symlink;
    let project = Project::default();
    let outside = project.0.write("private.rs", "marker");
    let notes = project.0.write("root/notes.txt", "marker");
    project.0.write("root/src/lib.rs", "marker");
    symlink(&outside, project.0.join("root/link.rs")).unwrap();
    symlink(&notes, project.0.join("root/notes.rs")).unwrap();
    symlink(project.0.path(), project.0.join("root/up")).unwrap();
    let dependency = "/home/me/.cargo/registry/src/dep/src/lib.rs";
    let names = [
        "../private.rs",
        outside.to_str().unwrap(),
        "link.rs",
        "up/private.rs",
        "private.rs",
        "notes.txt",
        "notes.rs",
        dependency,
        "/opt/cargo/registry/src/index/dep-1.0.0/src/lib.rs",
        "/opt/cargo/git/checkouts/dep/0123abc/src/lib.rs",
    ];
    record(&project, &names);

    let page = project.report(&["run", "--source-root", "root"]);
    project
        .import()
        .current_dir(project.0.join("root"))
        .args(["report", "../run"])
        .succeeds();
    for page in [page, Page::read(project.0.join("root/report.html"))] {
        assert!(!page.html.contains("marker"));
        assert_eq!(
            page.list("/files")
                .iter()
                .filter(|file| file["problem"].is_string())
                .count(),
            names.len()
        );
    }
}

#[test]
fn a_missing_ambiguous_or_changed_file_is_said_to_be_so() {
    let project = Project::default();
    for name in ["x/twice.f90", "y/twice.f90", "edited.f90"] {
        project.0.write(name, KERNEL);
    }
    project.0.write("shorter.f90", "end\n");
    record(
        &project,
        &["gone.f90", "twice.f90", "shorter.f90", "edited.f90"],
    );
    let edited = File::options()
        .write(true)
        .open(project.0.join("edited.f90"))
        .unwrap();
    edited
        .set_modified(SystemTime::now() + Duration::from_secs(60))
        .unwrap();
    let problems = [
        "was not found under the source root",
        "could be any of 2 files under the source root",
        "has changed since the run: it no longer has a line 3",
        "is newer than the run, so it may have changed",
    ];
    assert_eq!(
        project.report(&["run"]).column("/files", "problem"),
        json!(problems)
    );
}

#[test]
fn a_file_edited_while_the_program_ran_is_newer_than_the_run() {
    let project = Project::default();
    project.0.write("a.f90", KERNEL);
    let mut trace = Trace::of(|trace| _ = trace.at("k", "a.f90", 1, 3).call("k", MS));
    trace.extras.wall_anchor = Some(WallAnchor {
        monotonic_ns: 0,
        unix_ns: 1,
    });
    project.record("run", [trace]);
    assert!(
        project.report(&["run"]).data["files"][0]["problem"]
            .as_str()
            .unwrap()
            .starts_with("is newer")
    );
}

#[test]
fn a_long_file_keeps_the_lines_around_each_place() {
    let project = Project::default();
    project.0.write(
        "long.c",
        String::from_iter((1..=5000).map(|line| format!("// {line}\n"))),
    );
    let trace = Trace::of(|trace| {
        _ = trace
            .at("k", "long.c", 100, 110)
            .at("k", "long.c", 4000, 4001)
            .call("k", MS)
    });
    project.record("run", [trace]);
    let page = project.report(&["run"]);
    assert_eq!(
        page.column("/regions/0/places", "text"),
        json!(["long.c:100-110", "long.c:4000-4001"])
    );
    assert_eq!(page.column("/files/0/excerpts", "first"), json!([70, 3970]));
    assert_eq!(
        page.list("/files/0/excerpts/1/lines")[30],
        json!(["c// 4000"])
    );
}

#[test]
fn a_namesake_in_another_directory_is_not_passed_off_as_the_file() {
    let project = Project::default();
    for name in ["io/util.f90", "code/src/a.f90"] {
        project.0.write(name, KERNEL);
    }
    record(&project, &["solver/util.f90", "../../gone/../src/a.f90"]);
    assert_eq!(
        project.report(&["run"]).column("/files", "problem"),
        json!([
            "was not found; shown is io/util.f90, which may only share its name",
            null
        ])
    );
}

#[test]
fn a_workspace_built_elsewhere_tells_its_root_crate_from_its_members() {
    let project = Project::default();
    project.0.write("src/lib.rs", "// root\n\n\n");
    project.0.write("mesh/src/lib.rs", "// mesh\n\n\n");
    record(
        &project,
        &["/cluster/app/src/lib.rs", "/cluster/app/mesh/src/lib.rs"],
    );
    let page = project.report(&["run"]);
    assert_eq!(
        Vec::from_iter(page.list("/files").iter().map(text)),
        ["// root\n\n\n", "// mesh\n\n\n"]
    );
    assert_eq!(page.column("/files", "problem"), json!([null, null]));
}

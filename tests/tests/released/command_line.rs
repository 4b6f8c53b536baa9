//! Every command, flag and value of `scope-import`, each in a command line that must succeed.

use scope_tests::{Run, scope_import};

use crate::{fixtures, import, program};

const NARROWING: &str = "--include step --include work --exclude sweep --ranks 0,1-1";
const ACROSS: &str = "mean sum min max median";

/// Runs each line, once for each of its words in the place of `{}`.
#[track_caller]
fn each(lines: &[(&str, &str)]) {
    let directory = fixtures();
    for (line, words) in lines {
        for word in words.split(' ') {
            import(&directory, &line.replace("{}", word));
        }
    }
}

#[test]
fn the_bare_form_imports() {
    let directory = fixtures();
    assert_ne!(import(&directory, "full").stdout, "");
    assert_eq!(import(&directory, "np1 -o driver.h5 -q").stdout, "");
    let kernels = directory.c("cc", program("session.c"), &[]);
    directory.command(kernels).succeeds();
    import(
        &directory,
        "run_rank00000.spt --merge driver.h5 --output merged.h5 --quiet",
    );
    import(
        &directory,
        "full/run_rank00000.spt full/run_rank00001.spt --label L --salvage --compress -o l.h5",
    );
    assert_eq!(
        import(&directory, "inspect l.h5 --json").json()["label"],
        "L"
    );
    for file in ["profiling_data.h5", "merged.h5"] {
        assert!(directory.join(file).is_file(), "{file}");
    }
}

#[test]
fn inspect_keeps_its_flags() {
    each(&[
        (
            "inspect full {}",
            "--json --flat --frames --salvage --depth=1",
        ),
        ("inspect full --across {}", ACROSS),
        ("inspect full --flat --across {}", ACROSS),
        (
            "inspect full --sort {}",
            "total own calls mean max name first",
        ),
        ("inspect full --threads {}", "grouped each merged"),
        ("inspect full --frames --frame-region {}", "step"),
        (&format!("inspect {{}} {NARROWING}"), "full columnar.h5"),
    ]);
}

#[test]
fn report_and_plot_keep_their_flags_and_files() {
    let directory = fixtures();
    let flags = format!("{NARROWING} --salvage --frame-region step");
    for (line, files) in [
        ("report full", "report.html"),
        ("report full -o a.html --source-root .", "a.html"),
        (
            &format!("report --run summary --run full --output b.html {flags}"),
            "b.html",
        ),
        (
            "plot np1",
            "plots/flamegraph.svg plots/flamegraph.png plots/timeline.svg plots/durations.svg",
        ),
        (
            &format!("plot --run summary --run full --output c {flags}"),
            "c/ranks.svg c/steps.svg",
        ),
        ("plot --run np1 --run np2 -o d", "d/scaling.svg"),
    ] {
        import(&directory, line);
        for file in files.split(' ') {
            assert!(directory.join(file).is_file(), "{line} wrote no {file}");
        }
    }
}

#[test]
fn export_keeps_its_formats_and_flags() {
    let text = "chrome perfetto speedscope folded flamegraph csv json timeline frames-json";
    each(&[
        ("export {} full", text),
        ("export {} full --output {}.out", "parquet frames-hdf5"),
        ("export json full -o - {}", "--calls --salvage"),
        (
            &format!("export {{}} --run full --run columnar.h5 {NARROWING}"),
            "csv",
        ),
        (
            "export frames-json full --frame-region step --run-id {}",
            "7",
        ),
        (
            "export {} --run full --run summary --run-id a --run-id b -o two.h5",
            "frames-hdf5",
        ),
    ]);
}

#[test]
fn the_csv_export_keeps_its_columns_in_their_places() {
    let columns = "run,rank,thread,thread_name,node,parent,name,path,file,line,calls,total_ns,\
        exclusive_ns,min_ns,max_ns";
    let table = import(&fixtures(), "export csv full").stdout;
    assert!(table.starts_with(columns), "{table}");
}

#[test]
fn diff_and_check_keep_their_flags() {
    let metrics = "own exclusive total inclusive calls mean avg min max p50 p95 p99 wall";
    for command in ["diff", "check --max-regression 5"] {
        let repeated = "--base full --base columnar.h5 --candidate full --candidate columnar.h5";
        each(&[
            (
                &format!("{command} full columnar.h5 --metric {{}}"),
                metrics,
            ),
            (&format!("{command} full columnar.h5 --across {{}}"), ACROSS),
            (&format!("{command} {repeated} {NARROWING} {{}}"), "--json"),
        ]);
    }
    each(&[
        ("diff full summary {}", "--salvage"),
        (
            "check full full --max-regression 0.5 {}",
            "--fail-on-new --fail-on-gone --allow-resize",
        ),
        (
            "check full full --max-regression 5 --floor {}",
            "9ns 250us 5ms 1.5s",
        ),
        (
            "check full full --max-regression 5 --metric calls --floor {}",
            "3",
        ),
    ]);
}

#[test]
fn check_keeps_its_exit_statuses() {
    let directory = fixtures();
    for (runs, status) in [("base bigger", 1), ("base np2", 2), ("base absent", 2)] {
        let mut check = scope_import();
        check
            .args(["check", "--max-regression=5"])
            .args(runs.split(' '));
        let printed = check.current_dir(directory.path()).fails();
        assert_eq!(printed.status.code(), Some(status), "{runs}");
    }
}

#[test]
fn the_small_commands_keep_their_flags() {
    let commands = "inspect report plot export diff check recover info completions";
    each(&[
        (
            "recover journal-mapped --keep {} recovered{}",
            "-o --output",
        ),
        ("recover {}", "journal-mapped"),
        ("completions {}", "bash elvish fish powershell zsh"),
        ("{}", "info help -h --help -V --version"),
        ("{} -h", commands),
        ("{} --help", commands),
        ("help {}", commands),
    ]);
}

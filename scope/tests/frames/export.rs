//! What finishing a session writes and prints.

use std::fs;

use scope::{ExportFormat, FrameOptions};
use scope_tests::{Run, Scratch, scope_import};
use serde_json::json;

use crate::{exporting, program, read_json, scalar, start, work};

fn two_steps() {
    for step in 0..2 {
        let _frame = scope::frame(step);
        work("solve");
    }
}

fn files(scratch: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(scratch.path()).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names);
    names.sort();
    names
}

#[test]
fn nothing_is_exported_or_printed_unless_it_is_asked_for() {
    let scratch = Scratch::new();
    let mut program = program(&scratch, || {
        let _session = start(FrameOptions::new());
        two_steps();
    });
    assert!(!program.succeeds().stdout.contains("ncalls"));
    program.env("SCOPE_PROFILING_PRINT_REPORT", "true");
    assert_eq!(program.succeeds().stdout.matches("ncalls").count(), 1);
    program.env("SCOPE_PROFILING_ENABLED", "false");
    assert!(!program.succeeds().stdout.contains("ncalls"));
    assert_eq!(files(&scratch), ["traces"]);
}

#[test]
fn an_openpfc_input_file_gives_the_same_export_at_finish_and_from_the_trace() {
    let scratch = Scratch::new();
    let input = json!({
        "domain": {"Lx": 64},
        "profiling": {
            "enabled": true, "format": "CSV", "output": "out/steps", "regions": ["custom/kernel"],
            "run_id": "", "export_metadata": {"dt": 0.1}, "print_reprot": true,
        },
    });
    let text = format!("\u{feff}{input:#}").replace('\n', "\r\n");
    let printed = program(&scratch, || {
        let _session = scope::init("traces/run").unwrap();
        two_steps();
        std::env::set_current_dir("traces").unwrap();
    })
    .env("SCOPE_CONFIG", scratch.write("input.json", text))
    .env("SLURM_JOB_ID", "4711")
    .succeeds();

    assert_eq!(printed.stderr.lines().count(), 2, "{}", printed.stderr);
    assert!(printed.stderr.contains("legacy") && printed.stderr.contains("print_reprot"));
    let export = read_json(scratch.join("out/steps.json"));
    assert_eq!(export["run_id"], "4711");
    assert_eq!(
        export["metadata"],
        json!({"domain_lx": 64, "dt": 0.1, "slurm_job_id": "4711"})
    );
    assert_eq!(export["region_paths"][2], "custom/kernel");

    let mut import = scope_import();
    import.args(["export", "frames-json", "traces", "-o", "later.json"]);
    import.current_dir(scratch.path()).succeeds();
    assert_eq!(read_json(scratch.join("later.json")), export);
}

#[test]
fn ranks_without_a_gather_write_a_file_each_and_only_rank_0_speaks() {
    let scratch = Scratch::new();
    let mut program = program(&scratch, || {
        let _session = start(exporting().print_report(true));
        two_steps();
    });
    program.env("PMI_SIZE", "2").env("SCOPE_JORNAL", "1");
    for rank in 0..2 {
        let printed = program.env("PMI_RANK", rank.to_string()).succeeds();
        assert_eq!(printed.stdout.contains("ncalls"), rank == 0);
        assert_eq!(printed.stderr.contains("SCOPE_JORNAL"), rank == 0);
    }
    let expected = ["steps_rank00000.json", "steps_rank00001.json", "traces"];
    assert_eq!(files(&scratch), expected);
    let export = read_json(scratch.join(expected[1]));
    assert_eq!(scalar(&export, "mpi_rank"), [1.0; 2]);
}

#[test]
fn a_lone_process_names_a_misspelt_setting_whatever_its_rank() {
    let scratch = Scratch::new();
    let mut program = program(&scratch, || drop(start(FrameOptions::new())));
    program.env("SCOPE_RANK", "3").env("SCOPE_JORNAL", "1");
    assert!(program.succeeds().stderr.contains("SCOPE_JORNAL"));
}

#[test]
fn the_table_is_printed_even_if_the_export_fails() {
    let scratch = Scratch::new();
    let mut program = program(&scratch, || {
        let _session = start(exporting().print_report(true));
        two_steps();
    });
    fs::create_dir(scratch.join("steps.json")).unwrap();
    let printed = program.succeeds();
    assert!(printed.stdout.contains("ncalls") && printed.stderr.contains("steps.json"));
}

#[test]
fn a_failed_export_names_its_file_and_can_be_tried_again() {
    let scratch = Scratch::new();
    program(&scratch, || {
        let session = start(exporting());
        two_steps();
        fs::create_dir("steps.json").unwrap();
        assert!(
            session
                .finish()
                .unwrap_err()
                .to_string()
                .contains("steps.json")
        );
        fs::remove_dir("steps.json").unwrap();
        session.finish().unwrap();
    })
    .succeeds();
    assert_eq!(files(&scratch), ["steps.json", "traces"]);
    assert_eq!(read_json(scratch.join("steps.json"))["total_frames"], 2);
}

#[test]
#[cfg(not(feature = "hdf5"))]
fn hdf5_without_the_feature_is_an_error_once_the_json_is_written() {
    let scratch = Scratch::new();
    program(&scratch, || {
        let session = start(exporting().format(ExportFormat::Both));
        two_steps();
        assert!(
            session
                .finish()
                .unwrap_err()
                .to_string()
                .contains("feature `hdf5`")
        );
        // Trying again could not help, so the session has ended.
        assert_eq!(session.flush(), Err(scope::Error::Finished));
    })
    .succeeds();
    assert_eq!(files(&scratch), ["steps.json", "traces"]);
}

#[test]
fn an_export_that_would_be_millions_of_zeros_is_refused_once_the_trace_is_saved() {
    let scratch = Scratch::new();
    program(&scratch, || {
        let session = start(exporting());
        (0..3200).for_each(|step| scope::frame(step).set(&format!("s{step}"), 1.0));
        let error = session.finish().unwrap_err().to_string();
        assert!(
            error.contains("use the same names in every step"),
            "{error}"
        );
        assert_eq!(session.flush(), Err(scope::Error::Finished));
    })
    .succeeds();
    assert_eq!(files(&scratch), ["traces"]);
    assert!(scratch.join("traces/run_rank00000.spt").exists());
}

#[test]
#[cfg(feature = "hdf5")]
fn h5py_finds_the_numbers_of_the_json_file_in_both_schemas() {
    let scratch = Scratch::new();
    let mut program = program(&scratch, || {
        let _session = start(exporting().format(ExportFormat::Both));
        two_steps();
        let _frame = scope::frame(2);
        for name in ["frame_scalars", "solve/inclusive", "/./..//", "ä\0", ""] {
            work(name);
        }
    });
    let metadata = r#"{"": true, "a-b": "é", "a_b": 2, "k.x": {"z": 1}, "schema_version": 9}"#;
    program.env("SCOPE_PROFILING_EXPORT_METADATA", metadata);
    let attributes = json!({"meta_key": "true", "a_b": "é", "k.x": "{\"z\":1}"});

    for (id, group, scalars, metadata) in [
        ("", "", "", json!({})),
        ("job 1.2/ä", "job_1_2___", "[]", attributes),
    ] {
        program.env("OPENPFC_PROFILING_RUN_ID", id);
        program.env("SCOPE_PROFILING_SCALARS", scalars).succeeds();
        let json = read_json(scratch.join("steps.json"));
        let hdf5 = &crate::read_hdf5(scratch.join("steps.h5"))[group];
        for key in [
            "frame_metric_names",
            "region_paths",
            "ranks",
            "openpfc_version",
        ] {
            assert_eq!(hdf5[key], json[key]);
        }
        assert_eq!(hdf5["metadata"], metadata);
    }
}

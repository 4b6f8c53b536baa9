mod fuzz;

use std::path::Path;

use scope_trace::json::Value;

use super::convert::Convert;
use super::layers::Environment;
use super::{Config, ExportFormat, FrameOptions};

const TOML: &str = "output = \"tracés/run\"\njournal = true\n\n[profiling]\nformat = \"both\"\n\
    regions = [\"a/b\"]\n\n[profiling.export_metadata]\ndt = 0.1\n";
const JSON: &str = "{\n\"output\": \"tracés/run\",\n\"journal\": true,\n\"profiling\": {\"format\": \
    \"both\", \"regions\": [\"a/b\"], \"export_metadata\": {\"dt\": 0.1}}\n}\n";

fn from_variables(variables: &[(&str, &str)]) -> Result<Config, String> {
    Config::new("code").layered(&variables.iter().copied().collect())
}

fn over(config: Config, file: &[u8], variables: &[(&str, &str)]) -> Result<Config, String> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("settings");
    std::fs::write(&path, file).unwrap();
    let named = [("SCOPE_CONFIG", path.to_str().unwrap())];
    config.layered(&Environment::from_iter([&named, variables].concat()))
}

fn from_file(file: impl AsRef<[u8]>) -> Result<Config, String> {
    over(Config::new("code"), file.as_ref(), &[])
}

fn metadata(config: &Config) -> String {
    Value::Table(config.profiling.export_metadata.clone()).to_string()
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{message:?} lacks {part:?}");
    }
}

#[test]
fn the_file_wins_over_the_code_and_the_environment_over_both() {
    let code = Config::new("code").rank(1).journal(true).summary(true);
    let file = b"output = 'file'\nrank = 2\njournal = false";
    let config = over(code, file, &[("SCOPE_RANK", "3"), ("SCOPE_OUTPUT", "")]).unwrap();
    assert_eq!(config.output, Path::new("file"));
    assert_eq!(
        (config.rank, config.journal, config.summary),
        (Some(3), false, true)
    );
}

#[test]
fn the_code_chooses_procedures_as_the_variables_do() {
    let code = Config::new("code")
        .instrument_throttle(false)
        .instrument_include(["a", "b"])
        .instrument_exclude(["c"])
        .instrument_include_files(["d.f90"])
        .instrument_exclude_files(["e.f90"]);
    let variables = from_variables(&[
        ("SCOPE_INSTRUMENT_THROTTLE", "0"),
        ("SCOPE_INSTRUMENT_INCLUDE", "a,b"),
        ("SCOPE_INSTRUMENT_EXCLUDE", "c"),
        ("SCOPE_INSTRUMENT_INCLUDE_FILES", "d.f90"),
        ("SCOPE_INSTRUMENT_EXCLUDE_FILES", "e.f90"),
    ]);
    assert_eq!(code.instrument, variables.unwrap().instrument);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let profiling = FrameOptions::new()
        .format(ExportFormat::Both)
        .regions(["a/b"]);
    let profiling = profiling.export_metadata("dt", 0.1);
    let expected = Config::new("tracés/run").journal(true).profiling(profiling);
    for text in [TOML, JSON] {
        for ending in ["\n", "\r\n", "\r"] {
            for mark in ["", "\u{feff}"] {
                let text = format!("{mark}{}", text.replace('\n', ending));
                let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes);
                let little = Vec::from_iter(utf16(u16::to_le_bytes));
                let big = Vec::from_iter(utf16(u16::to_be_bytes));
                for bytes in [text.as_bytes(), &little, &big] {
                    assert_eq!(from_file(bytes).as_ref(), Ok(&expected), "{bytes:?}");
                }
            }
        }
    }
}

#[test]
fn letter_case_matters_in_neither_keys_nor_words() {
    let file = "Journal = ' YES'\n[PROFILING]\nformat = 'HDF5'\ntable.across = 'Median'";
    let config = from_file(file).unwrap();
    assert!(config.journal && config.profiling.notices.is_empty());
    assert_eq!(config.profiling.format, ExportFormat::Hdf5);
    assert_eq!(config.profiling.table.across, crate::Across::Median);
}

#[test]
fn a_misspelt_or_misplaced_key_is_named_with_the_one_that_was_meant() {
    for (file, named, meant) in [
        ("jornal = true", "jornal in", "journal?"),
        ("[profilling]\nenabled = true", "profilling", "profiling?"),
        ("profiling.run_di = 'x'", "run_di", "profiling.run_id?"),
        ("print_report = true", "print", "profiling.print_report?"),
        ("profiling.journal = true", "profiling.journal", " journal?"),
    ] {
        let notices = from_file(file).unwrap().profiling.notices;
        assert_says(&notices.concat(), &[named, "SCOPE_CONFIG", meant]);
    }
    let config = from_variables(&[("SCOPE_JOURNL", "1"), ("SCOPE_MPI_SYNC", "0")]).unwrap();
    assert_eq!(
        config.profiling.notices,
        ["SCOPE_JOURNL is not a setting, and is ignored; did you mean SCOPE_JOURNAL?"]
    );
}

#[test]
fn a_wrong_value_is_refused_with_its_key() {
    for (file, parts) in [
        ("journal = 'ture'", ["journal in", "\"ture\"", "true or"]),
        ("rank = -1", ["rank in", "-1", "whole number"]),
        ("profiling = true", ["profiling in", "true", "table"]),
        ("profiling.regions = [[]]", ["regions", "[[]]", "names"]),
        ("memory_limit = '1,5 GB'", ["memory_limit", "1,5", "size"]),
        ("profiling.table.across = 'avg'", ["across", "avg", "mean"]),
    ] {
        assert_says(&from_file(file).unwrap_err(), &parts);
    }
    let error = from_variables(&[("SCOPE_ENABLED", "of")]).unwrap_err();
    assert_says(&error, &["SCOPE_ENABLED is \"of\""]);
}

#[test]
fn a_broken_file_is_refused_with_its_line() {
    for (file, parts) in [
        (&b"rank = 1\njournal = True"[..], ["line 2", "= True"]),
        (b"{\n\"rank\": 1,\n}", ["line 3", "comma"]),
        ("rank =\u{a0}1".as_bytes(), ["line 1", "no-break space"]),
        (&[b'['; 100_000], ["line 1", "TOML"]),
        (&b"{\"a\":".repeat(100_000), ["nested", "deep"]),
        (b"{\n// note\n}", ["line 2", "comments"]),
        (b"\n\noutput = 'caf\xe9'", ["line 3", "UTF-8"]),
        (b"{\"rank\": 1", ["line 1", "JSON"]),
    ] {
        assert_says(&from_file(file).unwrap_err(), &parts);
    }
    let error = from_variables(&[("SCOPE_CONFIG", "missing.toml")]).unwrap_err();
    assert_says(&error, &["missing.toml (SCOPE_CONFIG) cannot be read"]);
}

#[test]
fn a_journal_directory_turns_the_journal_on_unless_it_is_turned_off_beside_it() {
    let (directory, off) = (("SCOPE_JOURNAL_DIR", "local"), ("SCOPE_JOURNAL", "0"));
    assert!(from_variables(&[directory]).unwrap().journal);
    assert!(!from_variables(&[directory, off]).unwrap().journal);
    assert!(
        !from_file("journal = false\njournal_dir = 'a'")
            .unwrap()
            .journal
    );
}

#[test]
fn an_empty_file_draws_a_warning() {
    let notices = from_file("").unwrap().profiling.notices;
    assert_says(&notices.concat(), &["has no settings"]);
}

#[test]
fn a_tilde_is_the_home_directory() {
    let config = from_file("output = '~/traces/run'").unwrap();
    assert_eq!(
        config.output,
        std::env::home_dir().unwrap().join("traces/run")
    );
}

#[test]
fn the_off_switch_works_whatever_else_is_wrong() {
    let variables = [("SCOPE_CONFIG", "missing.toml"), ("SCOPE_ENABLED", "Off")];
    assert!(!from_variables(&variables).unwrap().enabled);
}

#[test]
fn legacy_and_unknown_formats_work_with_a_warning() {
    for (word, format) in [
        ("csv", ExportFormat::Json),
        ("CSV_HDF5", ExportFormat::Both),
        ("csv+hdf5", ExportFormat::Both),
        ("hfd5", ExportFormat::Json),
    ] {
        let config = from_variables(&[("SCOPE_PROFILING_FORMAT", word)]).unwrap();
        assert_eq!(config.profiling.format, format);
        assert_says(&config.profiling.notices.concat(), &[word]);
    }
}

#[test]
fn sizes_take_decimal_and_binary_units() {
    let sizes = ["4096", "500MB", "1.5 GiB", "2g", "1e6"].map(|size| Value::from(size).bytes());
    let expected = [4096, 500_000_000, 3 << 29, 2 << 30, 1_000_000];
    assert_eq!(sizes, expected.map(Ok));
    assert!(
        ["0", "-1", "nan", "MB"]
            .iter()
            .all(|&size| Value::from(size).bytes().is_err())
    );
}

#[test]
fn variables_can_hold_lists_and_tables() {
    let config = from_variables(&[
        ("SCOPE_PROFILING_REGIONS", "a/b, c"),
        ("SCOPE_PROFILING_SCALARS", "[]"),
        ("SCOPE_PROFILING_EXPORT_METADATA", r#"{"n": -3, "x": 2.0}"#),
    ]);
    let config = config.unwrap();
    assert_eq!(config.profiling.regions, ["a/b", "c"]);
    assert_eq!(config.profiling.scalars, Some(Vec::new()));
    assert_eq!(metadata(&config), r#"{"n":-3,"x":2.0}"#);
}

#[test]
fn the_run_id_is_the_setting_then_the_job_then_the_variable() {
    let id = |variables: &[_]| from_variables(variables).unwrap().profiling.run_id;
    let (job, other) = (("SLURM_JOB_ID", "77"), ("OPENPFC_PROFILING_RUN_ID", "test"));
    assert_eq!(id(&[("SCOPE_PROFILING_RUN_ID", "own"), job, other]), "own");
    assert_eq!(id(&[job, other]), "77");
    assert_eq!(id(&[other]), "test");
    assert_eq!(id(&[("SLURM_JOB_ID", ""), other]), "");
}

#[test]
fn given_metadata_wins_over_that_of_the_domain_and_the_job() {
    let file = "domain = { Lx = 64, Ly = 1.5, dx = 1 }\n\
        profiling.export_metadata = { domain_lx = 'wide', slurm_nnodes = 9 }";
    let job = [("SLURM_NNODES", "2"), ("SLURM_JOB_PARTITION", "gpu")];
    assert_eq!(
        metadata(&over(Config::new("code"), file.as_bytes(), &job).unwrap()),
        r#"{"domain_lx":"wide","domain_ly":1.5,"slurm_nnodes":9,"slurm_partition":"gpu"}"#
    );
}

#[cfg(feature = "serde")]
#[test]
fn serde_reads_the_settings_inside_an_applications_own() {
    #[derive(Debug, serde::Deserialize)]
    struct Input {
        cells: u32,
        profiling: FrameOptions,
    }
    let json = r#"{"cells": 8, "profiling": {"enabled": true, "format": "BOTH", "run_id": null}}"#;
    let input: Input = serde_json::from_str(json).unwrap();
    let expected = FrameOptions::new().enabled(true).format(ExportFormat::Both);
    assert_eq!((input.cells, input.profiling), (8, expected));

    let error = serde_json::from_str::<Input>(&json.replace("true", "\"ture\"")).unwrap_err();
    assert_says(&error.to_string(), &["profiling.enabled", "ture"]);
    let whole: Config = serde_json::from_str(JSON).unwrap();
    assert_eq!(Ok(whole), from_file(JSON));
}

//! Every setting, as a variable and as a key of the settings file.

use std::fs;
use std::path::PathBuf;

use scope_tests::{Printed, Run, Scratch};
use serde_json::Value;

use crate::program;

/// Each key, with every word that it takes or else with a value of its kind.
const KEYS: [(&str, &str); 26] = [
    ("enabled", "true 1 yes on false 0 no off"),
    ("output", "other"),
    ("rank", "3"),
    ("journal_dir", "journals"),
    ("journal", "true"),
    ("summary", "true"),
    ("memory_limit", "100000000 500MB 2GiB 2G"),
    ("signals", "true"),
    ("profiling.enabled", "true"),
    ("profiling.format", "json hdf5 both"),
    ("profiling.output", "frames"),
    ("profiling.memory_samples", "true"),
    ("profiling.print_report", "true"),
    ("profiling.regions", "a,b"),
    ("profiling.default_regions", "false"),
    ("profiling.scalars", "a,b"),
    ("profiling.run_id", "job7"),
    ("profiling.export_metadata", r#"{"cells":8}"#),
    ("profiling.gather", "false"),
    ("profiling.barrier", "true"),
    ("profiling.table.title", "Times"),
    ("profiling.table.ascii", "true"),
    ("profiling.table.sort_by_time", "false"),
    ("profiling.table.exclusive_column", "false"),
    ("profiling.table.denominator", "wall_step"),
    ("profiling.table.across", "mean sum min max median"),
];

/// `session.c`, and the directory that it was built in.
struct Program(
    PathBuf,
    #[expect(dead_code, reason = "kept from removal")] Scratch,
);

impl Program {
    fn build() -> Self {
        let scratch = Scratch::new();
        Self(scratch.c("cc", program("session.c"), &[]), scratch)
    }

    /// Runs it in a new directory, which has `file` under the name `settings`.
    fn run(&self, variables: &[(&str, &str)], file: &str) -> (Scratch, Printed) {
        let directory = Scratch::new();
        directory.write("settings", file);
        let printed = directory
            .command(&self.0)
            .envs(variables.iter().copied())
            .succeeds();
        (directory, printed)
    }

    /// What it says on stderr with the setting in a variable, in TOML and in JSON.
    fn complaints(&self, key: &str, word: &str) -> [String; 3] {
        let variable = format!("SCOPE_{}", key.to_uppercase().replace('.', "_"));
        let value = serde_json::from_str(word).unwrap_or_else(|_| Value::from(word));
        let toml = format!("{key} = {}", value.to_string().replace(':', "="));
        let json = key
            .rsplit('.')
            .fold(value, |inner, name| Value::from_iter([(name, inner)]));
        let file = [("SCOPE_CONFIG", "settings")];
        [
            self.run(&[(&variable, word)], ""),
            self.run(&file, &toml),
            self.run(&file, &json.to_string()),
        ]
        .map(|(_, printed)| printed.stderr)
    }
}

#[test]
fn every_setting_is_taken_without_complaint() {
    let program = Program::build();
    for (key, words) in KEYS {
        for word in words.split(' ') {
            assert_eq!(
                program.complaints(key, word),
                ["", "", ""],
                "{key} = {word}"
            );
        }
    }
    assert_eq!(program.run(&[("SCOPE_MPI_SYNC", "0")], "").1.stderr, "");

    // Silence means something only because these are complained of.
    for (key, word) in [("jornal", "true"), ("profiling.table.across", "mode")] {
        assert!(
            program
                .complaints(key, word)
                .iter()
                .all(|said| !said.is_empty()),
            "{key}"
        );
    }
}

#[test]
fn the_launchers_variables_still_give_the_rank() {
    let program = Program::build();
    for variable in [
        "OMPI_COMM_WORLD_RANK",
        "PMIX_RANK",
        "PMI_RANK",
        "SLURM_PROCID",
    ] {
        let (directory, _) = program.run(&[(variable, "3")], "");
        assert!(directory.join("run_rank00003.spt").is_file(), "{variable}");
    }
}

#[test]
fn openpfcs_settings_still_reach_the_frame_export() {
    let program = Program::build();
    let file =
        "domain = { Lx = 1, Ly = 2, Lz = 3 }\nprofiling = { enabled = true, format = 'csv' }";
    for variable in ["SLURM_JOB_ID", "OPENPFC_PROFILING_RUN_ID"] {
        let (directory, _) = program.run(&[("SCOPE_CONFIG", "settings"), (variable, "7")], file);
        let export = fs::read(directory.join("openpfc_profile.json")).unwrap();
        let export: Value = serde_json::from_slice(&export).unwrap();
        assert_eq!(export["run_id"], "7", "{variable}");
        assert_eq!(export["metadata"]["domain_lz"], 3, "{export}");
    }
}

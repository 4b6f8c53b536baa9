//! Lays the file and the environment over what the code chose.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::Path;

use scope_trace::json::{Table, Value, quoted};
use scope_trace::supervisor;

use super::convert::Convert;
use super::keys::{KEYS, Key, sample_rate};
use super::{Config, file};
use crate::Error;

const FILE_VARIABLE: &str = "SCOPE_CONFIG";
const START_VARIABLE: &str = "SCOPE_START";
/// Variables that other parts of scope read.
const OTHER_VARIABLES: [&str; 3] = [FILE_VARIABLE, "SCOPE_MPI_SYNC", "SCOPE_JOB"];
const SLURM_METADATA: [(&str, &str); 4] = [
    ("slurm_job_id", "SLURM_JOB_ID"),
    ("slurm_partition", "SLURM_JOB_PARTITION"),
    ("slurm_nnodes", "SLURM_NNODES"),
    ("slurm_ntasks", "SLURM_NTASKS"),
];

/// The variables of a process.
pub(crate) struct Environment(BTreeMap<String, OsString>);

impl Environment {
    pub fn current() -> Self {
        env::vars_os().collect()
    }

    /// Job scripts often export a variable with nothing in it, to mean that it is not set.
    fn filled(&self, name: &str) -> Option<&OsString> {
        self.0.get(name).filter(|value| !value.is_empty())
    }

    fn text(&self, name: &str) -> Option<String> {
        Some(self.0.get(name)?.to_string_lossy().into_owned())
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(variables: I) -> Self {
        let entry = |(name, value): (K, V)| Some((name.into().into_string().ok()?, value.into()));
        Self(variables.into_iter().filter_map(entry).collect())
    }
}

/// Every program that links scope asks this as it loads, so it only looks up two variables.
pub(crate) fn may_start_at_load() -> bool {
    // A pipe can be read only once, and that is left to the program's own start.
    let is_file = |path: OsString| Path::new(&path).is_file();
    is_start_set() || env::var_os(FILE_VARIABLE).is_some_and(is_file)
}

fn is_start_set() -> bool {
    let value = env::var_os(START_VARIABLE).filter(|value| !value.is_empty());
    value.is_some_and(|value| Value::Text(value.to_string_lossy().into()).flag() != Ok(false))
}

impl Config {
    /// The settings of the file and the environment, if they ask for a session without any code.
    pub(crate) fn at_load() -> Result<Option<Self>, Error> {
        match Self::new("").resolve() {
            Ok(config) => Ok(config.starts_at_load.then_some(config)),
            Err(error) if is_start_set() => Err(error),
            // The program's own start reports it.
            Err(_) => Ok(None),
        }
    }

    /// Whether the file or the environment will turn OpenMP on, in whatever session starts.
    pub(crate) fn asks_for_openmp() -> bool {
        let mut environment = Environment::current();
        // A pipe can be read only once, and that is left to the program's own start.
        (environment.0).retain(|name, value| name != FILE_VARIABLE || Path::new(value).is_file());
        let config = Self::new("").layered(&environment);
        config.is_ok_and(|config| config.enabled && config.openmp)
    }

    /// Lays the file and the environment over these settings.
    pub(crate) fn resolve(self) -> Result<Self, Error> {
        let environment = Environment::current();
        let mut config = self.layered(&environment).map_err(Error::Settings)?;
        let rate = Value::from(config.sample_rate);
        if let Err(expected) = sample_rate(&rate)
            && config.enabled
        {
            return Err(Error::Settings(refusal(
                "Config::sample_rate",
                &rate,
                expected,
            )));
        }
        // The program may change its directory before it finishes.
        if let Ok(absolute) = std::path::absolute(&config.profiling.output) {
            config.profiling.output = absolute;
        }
        Ok(config)
    }

    /// Applies the file that `SCOPE_CONFIG` names, and then the variables.
    pub(crate) fn layered(mut self, environment: &Environment) -> Result<Self, String> {
        // The off switch has to work whatever else is wrong.
        let switch = environment.text("SCOPE_ENABLED").map(Value::Text);
        if switch.is_some_and(|switch| switch.flag() == Ok(false)) {
            self.enabled = false;
            return Ok(self);
        }
        if let Some(path) = environment.filled(FILE_VARIABLE).map(Path::new) {
            let origin = format!("{} ({FILE_VARIABLE})", path.display());
            let table = file::read(path).map_err(|fault| format!("{origin} {fault}"))?;
            self.apply_table("", &table, &origin)?;
            let notice = table
                .is_empty()
                .then(|| format!("{origin} has no settings"));
            self.profiling.notices.extend(notice);
        }
        self.apply_variables(environment)?;
        self.identify_job(environment);
        Ok(self)
    }

    /// Applies the keys of `section`, which is empty or ends in a dot.
    pub(super) fn apply_table(
        &mut self,
        section: &str,
        table: &Table,
        origin: &str,
    ) -> Result<(), String> {
        let mut given = Vec::new();
        for (written, value) in table.iter().filter(|(_, value)| **value != Value::Null) {
            let name = format!("{section}{}", written.trim().to_lowercase()).replace('-', "_");
            let inner = format!("{name}.");
            let place = || format!("{section}{} in {origin}", written.escape_debug());

            if let Some(key) = KEYS.iter().position(|key| key.name == name) {
                given.push((key, value.clone(), place()));
            } else if KEYS.iter().any(|key| key.name.starts_with(&inner)) {
                let keys = value.table().map_err(|e| refusal(&place(), value, e))?;
                self.apply_table(&inner, &keys, origin)?;
            } else if let ("domain", Value::Table(domain)) = (name.as_str(), value) {
                self.describe_domain(domain);
            } else {
                let names = KEYS.iter().map(|key| key.name);
                self.ignore(&place(), closest(&name, names.chain(["profiling"]), '.'));
            }
        }
        self.apply(given)
    }

    fn apply_variables(&mut self, environment: &Environment) -> Result<(), String> {
        let variables = Vec::from_iter(KEYS.iter().map(Key::variable));
        let known = (variables.iter().map(String::as_str)).chain(OTHER_VARIABLES);
        let (mut given, mut raw) = (Vec::new(), Vec::new());
        for (name, value) in &environment.0 {
            let upper = name.to_uppercase();
            let is_reserved =
                ["SCOPE_TEST_", supervisor::VARIABLES].map(|it| upper.starts_with(it));
            let is_ours = upper.starts_with("SCOPE_") && !is_reserved.contains(&true);
            if !is_ours || value.is_empty() || OTHER_VARIABLES.contains(&name.as_str()) {
                continue;
            }
            if let Some(key) = variables.iter().position(|variable| variable == name) {
                raw.extend(value.to_str().is_none().then_some((name, value)));
                given.push((key, (*value.to_string_lossy()).into(), name.clone()));
            } else {
                self.ignore(name, closest(&upper, known.clone(), '_'));
            }
        }
        // A path may have any bytes, and gets them back once it has been applied as text.
        let applied = self.apply(given);
        for (name, value) in raw {
            match name.as_str() {
                "SCOPE_OUTPUT" => self.output = value.into(),
                "SCOPE_JOURNAL_DIR" => self.journal_dir = Some(value.into()),
                "SCOPE_PROFILING_OUTPUT" => self.profiling.output = value.into(),
                _ => return Err(format!("{name} is not UTF-8")),
            }
        }
        applied
    }

    /// Each value comes with its key's index, and with where it was written.
    fn apply(&mut self, mut given: Vec<(usize, Value, String)>) -> Result<(), String> {
        given.sort_by_key(|&(key, ..)| key);
        given.iter().try_for_each(|(key, value, place)| {
            (KEYS[*key].set)(self, value).map_err(|expected| refusal(place, value, expected))
        })
    }

    /// An unknown key is no reason to lose a job that has waited in the queue.
    fn ignore(&mut self, place: &str, meant: Option<&str>) {
        let hint = meant.map_or(String::new(), |name| format!("; did you mean {name}?"));
        let notice = format!("{place} is not a setting, and is ignored{hint}");
        self.profiling.notices.push(notice);
    }

    /// OpenPFC's input files give the size of the domain, and its export repeats it.
    fn describe_domain(&mut self, domain: &Table) {
        for (key, value) in domain {
            let key = key.to_lowercase();
            if matches!(key.as_str(), "lx" | "ly" | "lz") {
                self.add_metadata(&format!("domain_{key}"), value.clone());
            }
        }
    }

    fn identify_job(&mut self, environment: &Environment) {
        if self.profiling.run_id.is_empty() {
            // Here an empty variable counts as set, because it does for OpenPFC.
            self.profiling.run_id = (environment.text("SLURM_JOB_ID"))
                .or_else(|| environment.text("OPENPFC_PROFILING_RUN_ID"))
                .unwrap_or_default();
        }
        for (key, variable) in SLURM_METADATA {
            if let Some(value) = environment.text(variable) {
                self.add_metadata(key, value.into());
            }
        }
    }

    /// What the user put in `export_metadata` wins over what is found automatically.
    fn add_metadata(&mut self, key: &str, value: Value) {
        let metadata = &mut self.profiling.export_metadata;
        metadata.entry(key.into()).or_insert(value);
    }
}

fn refusal(place: &str, value: &Value, expected: &str) -> String {
    let found: String = match value {
        Value::Text(text) => quoted(&text.chars().take(80).collect::<String>()),
        other => other.to_string().chars().take(80).collect(),
    };
    format!("{place} is {found}, but must be {expected}")
}

/// The name that `written` is a slip for: spelt a little differently, or in the wrong section.
fn closest<'a>(
    written: &str,
    mut names: impl Iterator<Item = &'a str> + Clone,
    separator: char,
) -> Option<&'a str> {
    let misspelt = (names.clone())
        .filter(|name| name.len().abs_diff(written.len()) <= 2)
        .map(|name| (strsim::osa_distance(written, name), name))
        .filter(|&(distance, _)| distance <= 2)
        .min();
    let last_part = written.rsplit(separator).next();
    (misspelt.map(|(_, name)| name))
        .or_else(|| names.find(|name| name.rsplit(separator).next() == last_part))
}

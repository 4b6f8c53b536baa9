//! Turns a value into what its key needs. Each failure says what was expected.
//!
//! A variable of the environment is always text, so every conversion also takes text. That lets
//! `enabled = "True"` in a file work too.

use std::path::PathBuf;

use scope_trace::json::{Table, Value, parse_json};

/// What would have been accepted, to follow "expected".
pub(crate) type Expected = &'static str;

pub(super) trait Convert {
    /// A word or number in the form in which it is compared.
    fn word(&self) -> String;
    fn flag(&self) -> Result<bool, Expected>;
    /// Also takes an integer: a job number is a natural run id.
    fn text(&self) -> Result<String, Expected>;
    fn path(&self) -> Result<PathBuf, Expected>;
    fn rank(&self) -> Result<u32, Expected>;
    fn bytes(&self) -> Result<u64, Expected>;
    /// A list, or one text with commas between the names.
    fn names(&self) -> Result<Vec<String>, Expected>;
    /// A table, or a JSON object as text.
    fn table(&self) -> Result<Table, Expected>;
}

impl Convert for Value {
    fn word(&self) -> String {
        match self {
            Self::Text(text) => text.trim().to_lowercase(),
            other => other.to_string(),
        }
    }

    fn flag(&self) -> Result<bool, Expected> {
        match self.word().as_str() {
            "true" | "1" | "yes" | "on" | ".true." => Ok(true),
            "false" | "0" | "no" | "off" | ".false." => Ok(false),
            _ => Err("true or false (also 1 or 0, yes or no, on or off)"),
        }
    }

    fn text(&self) -> Result<String, Expected> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Integer(number) => Ok(number.to_string()),
            _ => Err("a string"),
        }
    }

    fn path(&self) -> Result<PathBuf, Expected> {
        let text = self.text().unwrap_or_default();
        let path = text.trim();
        // No shell has seen a file's values, and a directory named `~` is dangerous to remove.
        match path.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => Ok(home.join(rest)),
            None if path.is_empty() => Err("a path"),
            None => Ok(path.into()),
        }
    }

    fn rank(&self) -> Result<u32, Expected> {
        let word = self.word();
        let rank = word.trim_end_matches(".0").parse::<i32>().ok();
        rank.and_then(|rank| rank.try_into().ok())
            .ok_or("a whole number from 0 to 2147483647")
    }

    fn bytes(&self) -> Result<u64, Expected> {
        const EXPECTED: Expected = "a number of bytes, or a size such as 500MB or 2GiB";
        let word = self.word();
        let number = word.trim_end_matches(char::is_alphabetic);
        let unit: u64 = match &word[number.len()..] {
            "" | "b" => 1,
            "kb" => 1_000,
            "mb" => 1_000_000,
            "gb" => 1_000_000_000,
            "tb" => 1_000_000_000_000,
            // A bare letter is binary, as it is for Slurm's --mem.
            "k" | "kib" => 1 << 10,
            "m" | "mib" => 1 << 20,
            "g" | "gib" => 1 << 30,
            "t" | "tib" => 1 << 40,
            _ => return Err(EXPECTED),
        };
        let bytes = number.trim().parse::<f64>().map_err(|_| EXPECTED)? * unit as f64;
        if (1.0..u64::MAX as f64).contains(&bytes) {
            Ok(bytes.round() as u64)
        } else {
            Err(EXPECTED)
        }
    }

    fn names(&self) -> Result<Vec<String>, Expected> {
        const EXPECTED: Expected = "a list of names";
        match self {
            Self::List(items) => items
                .iter()
                .map(|item| item.text().map_err(|_| EXPECTED))
                .collect(),
            Self::Text(text) if text.trim_start().starts_with('[') => {
                let wrapped = parse_json(&format!("{{\"\":{text}}}")).map_err(|_| EXPECTED)?;
                wrapped[""].names()
            }
            Self::Text(text) => {
                let names = text.split(',').map(str::trim);
                Ok(names.filter(|n| !n.is_empty()).map(Into::into).collect())
            }
            _ => Err(EXPECTED),
        }
    }

    fn table(&self) -> Result<Table, Expected> {
        const EXPECTED: Expected = "a table of keys and values";
        match self {
            Self::Table(table) => Ok(table.clone()),
            Self::Text(text) => parse_json(text).map_err(|_| EXPECTED),
            _ => Err(EXPECTED),
        }
    }
}

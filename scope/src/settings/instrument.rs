//! Which of the procedures that the compiler has instrumented are timed.

use wildmatch::WildMatch;

/// The keys under `instrument`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Instrument {
    pub(crate) throttle: bool,
    pub(crate) include: Vec<String>,
    pub(crate) exclude: Vec<String>,
    pub(crate) include_files: Vec<String>,
    pub(crate) exclude_files: Vec<String>,
}

impl Default for Instrument {
    fn default() -> Self {
        Self {
            throttle: true,
            include: Vec::new(),
            exclude: Vec::new(),
            include_files: Vec::new(),
            exclude_files: Vec::new(),
        }
    }
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
impl Instrument {
    /// Whether [`wants`](Self::wants) has any use for a file.
    pub(crate) fn goes_by_file(&self) -> bool {
        !self.include_files.is_empty() || !self.exclude_files.is_empty()
    }

    /// Whether to time the procedure of this name and file.
    pub(crate) fn wants(&self, name: &str, file: Option<&str>) -> bool {
        let matches = |names: &[String], files: &[String]| {
            ends_like(name, "::", names) || file.is_some_and(|file| ends_like(file, "/", files))
        };
        let includes_all = self.include.is_empty() && self.include_files.is_empty();
        (includes_all || matches(&self.include, &self.include_files))
            && !matches(&self.exclude, &self.exclude_files)
    }
}

/// Whether a pattern matches all of `path`, or all that follows some `separator`. Fortran's names
/// come in any case, so that is ignored.
fn ends_like(path: &str, separator: &str, patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| {
        let pattern = WildMatch::new_case_insensitive(pattern);
        let mut ends = path
            .match_indices(separator)
            .map(|(at, _)| &path[at + separator.len()..]);
        pattern.matches(path) || ends.any(|end| pattern.matches(end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_parts_from_the_end_and_exclusion_wins() {
        let it = Instrument {
            include: vec!["SWEEP".into(), "mesh::*".into()],
            include_files: vec!["physics/*".into()],
            exclude: vec!["*_debug".into()],
            ..Instrument::default()
        };
        assert!(it.wants("solver::sweep", None) && it.wants("mesh::refine", None));
        assert!(it.wants("flux", Some("/src/physics/gas.f90")));
        assert!(!it.wants("solver::presweep", Some("/src/astrophysics/gas.f90")));
        assert!(!it.wants("mesh::print_debug", None));
    }
}

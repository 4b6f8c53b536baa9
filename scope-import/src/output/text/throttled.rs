//! The flag that keeps throttled procedures out of the next build.

use std::collections::BTreeSet;

use scope_trace::Code;

use crate::run::Run;

/// Only for `-finstrument-functions`, whose hooks keep a loop from being vectorised even when quiet.
pub(super) fn section(run: &Run) -> Option<String> {
    let mut ranks = run.ranks().iter();
    ranks.find(|rank| rank.metadata.contains_key(Code::HOOKS))?;
    let words = BTreeSet::from_iter(run.throttled().filter_map(|it| word(run.name_of(it))));
    let list = Vec::from_iter(words.iter().copied()).join(",");
    let mut text = format!(
        "Throttled procedures still call their hooks. With GCC, add this to the next build:\n  \
         -finstrument-functions-exclude-function-list={list}\n"
    );
    let is_caught =
        |name: &&str| word(name).is_some_and(|own| words.iter().any(|it| own.contains(it)));
    let others = run.recorded_regions().iter().filter(|it| !it.is_throttled);
    let caught = others.map(|it| it.name.as_str()).filter(is_caught);
    let caught = BTreeSet::from_iter(caught.filter_map(word));
    if !caught.is_empty() {
        let caught = Vec::from_iter(caught).join(", ");
        text += &format!("GCC matches parts of names, so that also leaves out {caught}.\n");
    }
    (!words.is_empty()).then_some(text)
}

/// A procedure's own name, if a shell can take it as it is: `norm` of `mesh::norm (a.f90)`.
fn word(name: &str) -> Option<&str> {
    let name = name.rsplit_once(" (").map_or(name, |(name, _)| name);
    let name = name.rsplit("::").next()?.split('<').next()?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_plain && !name.is_empty() && name != "operator").then_some(name)
}

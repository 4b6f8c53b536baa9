//! Says which part of a run is shown, for what is read away from the command that made it.

use scope_trace::table::units::{count, counted};

use crate::analysis::findings::shown;
use crate::run::{Run, rank_list};

/// A phrase for each option that left something out.
pub(super) fn of(run: &Run) -> Vec<String> {
    let mut phrases = Vec::from_iter(run.window().map(|it| format!("window: {}", shown(it))));
    let filter = &run.filter;
    if !filter.ranks.is_empty() {
        let ranks = rank_list(run.ranks().iter().map(|rank| rank.id));
        phrases.push(format!("--ranks keeps {}", shown(&ranks)));
    }
    if filter.names_regions() {
        let options = [
            ("--include", &filter.include),
            ("--exclude", &filter.exclude),
        ];
        let options = options
            .into_iter()
            .flat_map(|(option, patterns)| patterns.iter().map(move |it| format!("{option} {it}")));
        let regions = || run.region_ids().filter(|&it| run.is_recorded(it));
        let hidden = count(regions().filter(|&it| !run.shows(it)).count() as u64);
        let regions = counted(regions().count() as u64, "region");
        let effect = match (run.call_count() > 0, run.is_sampled()) {
            (true, true) => format!("hides {hidden} of {regions}, and applies to functions too"),
            (false, true) => "applies to functions".to_owned(),
            (_, false) => format!("hides {hidden} of {regions}"),
        };
        let options = shown(&Vec::from_iter(options).join(" "));
        phrases.push(format!("{options} {effect}"));
    }
    phrases
}

//! MPI calls by the line that makes them.

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::plain;
use scope_trace::table::units::{bytes, count, duration, percent};

use super::sheet::Sheet;
use crate::analysis::findings::shown;
use crate::analysis::sites::Site;
use crate::input::symbols::hint;
use crate::run::Run;

/// The first `most` of `sites`.
pub(crate) fn sites(run: &Run, sites: &[Site], most: usize) -> Option<Sheet> {
    let columns = [
        ("call", Left),
        ("time", Right),
        ("of the run", Right),
        ("waiting", Right),
        ("all calls", Right),
        ("sent", Right),
        ("received", Right),
        ("called from", Left),
    ];
    let size = |size: u64| match size {
        0 => String::new(),
        _ => bytes(size as f64),
    };
    let row = |site: &Site| {
        let waiting = site.row_wait_ns().filter(|&ns| ns > 0.0);
        [
            shown(run.name_of(site.routine)),
            duration(site.time.ns),
            percent(site.time.share, 1.0),
            waiting.map(duration).unwrap_or_default(),
            count(site.sum.calls),
            size(site.sum.sent),
            size(site.sum.received),
            shown(&site.origin.words(run)),
        ]
    };
    let mut lineless = sites
        .iter()
        .take(most)
        .filter(|it| it.origin.line.is_none());
    let advice = lineless.find_map(|it| hint(run.names().function(it.origin.function)));
    let meaning = format!(
        "times are per rank, calls and bytes of all ranks.{}",
        advice.map_or(String::new(), |it| format!("\n{}.", plain(&it)))
    );
    Sheet::new(
        ("Call sites", meaning),
        columns,
        sites.iter().map(row),
        most,
    )
}

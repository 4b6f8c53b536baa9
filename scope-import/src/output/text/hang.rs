//! What the ranks of a job that has not finished are waiting for.

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::Table;
use scope_trace::table::units::duration;

use crate::analysis::findings::deadlocks::{evidence, headline};
use crate::analysis::hang::Hang;
use crate::output::hang::rows;
use crate::run::rank_list;

pub(super) fn section(hang: &Hang) -> String {
    let (rows, more) = rows(hang);
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::new([
        ("who", Left),
        ("in", Left),
        ("for", Right),
        ("waits for", Left),
        ("communicator", Left),
        ("called from", Left),
    ]);
    for row in rows {
        let mut first = [
            rank_list(row.ranks),
            row.routine,
            duration(row.waited_ns as f64),
            row.origin.to_owned(),
        ];
        for (what, communicator) in &row.needs {
            let [who, routine, length, origin] = std::mem::take(&mut first);
            table.row([&who, &routine, &length, what, communicator, &origin]);
        }
    }
    let more = match more {
        0 => String::new(),
        more => format!("and {more} more; --json lists them all\n"),
    };
    format!("Waiting in MPI\n{table}{more}")
}

/// The same with the deadlocks in words, for where no findings follow.
pub(crate) fn account(hang: &Hang) -> String {
    let first = hang.deadlocks.first();
    let verdict = first.map(|it| format!("\n{}\n{}\n", headline(hang, it), evidence(it)));
    section(hang) + &verdict.unwrap_or_default()
}

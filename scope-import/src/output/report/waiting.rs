//! What the ranks of a job that has not finished are waiting for.

use serde::Serialize;

use super::source::Wishes;
use crate::analysis::findings::shown;
use crate::analysis::hang::Hang;
use crate::output::hang::{Row, rows};
use crate::run::{Run, rank_list};

#[derive(Serialize)]
pub struct Waiting {
    rows: Vec<WaitingRanks>,
    /// How many rows are left out.
    #[serde(skip)]
    pub more: usize,
}

#[derive(Serialize)]
struct WaitingRanks {
    who: String,
    /// The first of them.
    rank: u32,
    routine: String,
    time: i64,
    /// What they wait for, each with its communicator.
    needs: Vec<[String; 2]>,
    origin: String,
    /// Its file and its line, if they are known.
    place: Option<(usize, u32)>,
}

/// The files of their calls are added to `wishes`.
pub fn waiting<'a>(run: &'a Run, hang: &Hang, wishes: &mut Wishes<'a>) -> Option<Waiting> {
    let (rows, more) = rows(hang);
    let row = |row: Row| WaitingRanks {
        rank: row.ranks[0],
        who: shown(&rank_list(row.ranks)),
        routine: shown(&row.routine),
        time: row.waited_ns,
        needs: Vec::from_iter(row.needs.iter().map(|(what, on)| [shown(what), shown(on)])),
        origin: shown(row.origin),
        place: (row.line).map(|it| {
            (
                wishes.add_line(run.names().file(it.file), it.line, 1.0),
                it.line,
            )
        }),
    };
    let rows = Vec::from_iter(rows.into_iter().map(row));
    (!rows.is_empty()).then_some(Waiting { rows, more })
}

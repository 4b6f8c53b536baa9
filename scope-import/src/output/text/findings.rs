//! The findings, as paragraphs.

use std::fmt::Write;

use scope_trace::table::{plain, units};

use super::columns::Columns;
use crate::analysis::examination::Examination;
use crate::analysis::findings::{Finding, shown};
use crate::analysis::numbers::Numbers;

/// The evidence is wrapped to this many characters in a terminal.
const TEXT_WIDTH: usize = 96;

/// The rows of the regions that the findings are about. A tree divides a region among its paths,
/// and options can hide or change those, but the figures that a finding quotes must be in sight.
pub(super) fn regions(numbers: &Numbers, findings: &[Finding]) -> String {
    let place = |region| findings.iter().position(|it| it.region == Some(region));
    let mut rows = numbers.some_regions(|region| place(region).is_some());
    rows.sort_by_key(|row| place(row.key));
    if rows.is_empty() {
        return String::new();
    }
    let columns = Columns::of(&rows);
    let mut table = columns.table(&["mean"]);
    for row in &rows {
        let mut cells = vec![numbers.run.title_of(row.key).into_owned()];
        cells.extend(columns.cells(row));
        cells.push(units::duration(row.per_call_ns()));
        cells.extend(numbers.run.location_of(row.key).map(ToString::to_string));
        table.row(cells);
    }
    let caption = numbers.caption_of_all();
    let comma = if caption.is_empty() { "" } else { ", " };
    format!("regions in the findings{comma}{}\n{table}", plain(&caption))
}

pub(super) fn section(examination: &Examination) -> String {
    let mut text = String::from_iter(
        examination
            .findings
            .iter()
            .map(|it| paragraph(examination, it)),
    );
    if !text.is_empty() {
        text.insert_str(0, "Findings\n");
    }
    text
}

fn paragraph(examination: &Examination, finding: &Finding) -> String {
    let mut text = format!("- {}\n ", finding.headline);
    let mut column = 0;
    for word in finding.evidence.split(' ') {
        if column > 0 && column + word.len() > TEXT_WIDTH {
            text += "\n ";
            column = 0;
        }
        let _ = write!(text, " {word}");
        column += word.len() + 1;
    }
    if let Some(place) = place(examination, finding) {
        let _ = write!(text, "\n  {place}");
    }
    text + "\n"
}

/// Says so if the location is only a caller's, or only a file.
fn place(Examination { run, profile, .. }: &Examination, finding: &Finding) -> Option<String> {
    let location = finding.location.as_ref()?;
    let place = shown(&location.to_string());
    let place = match location.line {
        Some(_) => format!("at {place}"),
        None => format!("in {place}, at a line that was not recorded"),
    };
    let mut path = finding.node.iter().flat_map(|&it| profile.outwards(it));
    let owner = path.find(|node| run.location_of(node.region()) == Some(location));
    let own = finding.node.map(|node| profile.node(node).region());
    Some(
        match owner.map(|it| it.region()).filter(|&it| Some(it) != own) {
            Some(caller) => format!(
                "within `{}`, which begins {place}",
                shown(run.name_of(caller))
            ),
            None => place,
        },
    )
}

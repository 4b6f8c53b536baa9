//! The findings, as paragraphs.

use std::fmt::Write;

use crate::analysis::examination::Examination;
use crate::analysis::findings::{Finding, shown};

/// The evidence is wrapped to this many characters in a terminal.
const TEXT_WIDTH: usize = 96;

pub(super) fn section(examination: &Examination) -> String {
    let mut text = String::from_iter(examination.findings.iter().map(paragraph));
    if !text.is_empty() {
        text.insert_str(0, "Findings\n");
    }
    if let Some(region) = examination.unexamined_steps {
        text += &format!(
            "To save time, the steps were not examined. Name `{}` with --frame-region to have that done.\n",
            shown(examination.run.name(region))
        );
    }
    text
}

fn paragraph(finding: &Finding) -> String {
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
    if let Some(location) = &finding.location {
        let _ = write!(text, "\n  at {}", shown(&location.to_string()));
    }
    text + "\n"
}

//! Own time by rank and region, shaded against the region's mean.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{
    BLUE, Canvas, Chart, Drawn, ORANGE, Scale, WIDTH, column_label, label_room, time_label,
};
use crate::output::report::data::{Balance, Report};

/// With more columns than this, the cells have no room for their figures.
const MOST_LABELLED: usize = 8;

pub struct Ranks<'a> {
    report: &'a Report,
    balance: &'a Balance,
}

impl<'a> Ranks<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        Some(Self {
            report,
            balance: report.balance.as_ref()?,
        })
    }
}

impl Chart for Ranks<'_> {
    fn height(&self) -> u32 {
        (64 + 22 * self.balance.rows.len() as u32).max(130)
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let Balance {
            labels,
            rows,
            per_column,
        } = self.balance;
        let regions = || {
            rows.iter()
                .map(|row| (&self.report.regions[row.region], &row.own))
        };
        let deviations = regions()
            .flat_map(|(region, own)| own.iter().map(|own| (own - region.figures.own).abs()));
        let most = deviations.fold(1, i64::max) as f64;

        let (canvas, key) = canvas.split(WIDTH - 180);
        let [above, below] =
            ["over", "under"].map(|side| format!("{} {side} the mean", time_label(&most)));
        key.legend([(ORANGE, above.as_str()), (BLUE, below.as_str())])?;
        let room = label_room(regions().map(|(region, _)| region.name.as_str()));
        let mut axes = canvas.axes(
            room,
            -0.5..labels.len() as f64 - 0.5,
            rows.len() as f64..0.0,
        )?;
        let title = match per_column {
            1 => "rank".to_owned(),
            ranks => format!("rank (each column is the slowest of {ranks})"),
        };
        let x = Scale {
            title: &title,
            ticks: labels.len().min(9) + 1,
            label: &|at| column_label(labels, *at),
        };
        canvas.mesh(&mut axes, x, None)?;

        for (row, (region, own)) in regions().enumerate() {
            let y = row as f64;
            canvas.row_label(&axes, y + 0.5, &region.name)?;
            for (column, &own) in own.iter().enumerate() {
                let (x, heat) = (column as f64, (own - region.figures.own) as f64 / most);
                let fill = if heat < 0.0 { BLUE } else { ORANGE }.mix(heat.abs());
                canvas.block(&axes, [(x - 0.5, y), (x + 0.5, y + 1.0)], fill, "")?;
                if labels.len() <= MOST_LABELLED {
                    canvas.text(
                        &axes,
                        (x, y + 0.5),
                        HPos::Center,
                        &time_label(&(own as f64)),
                    )?;
                }
            }
        }
        Ok(())
    }
}

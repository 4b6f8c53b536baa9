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
    balance: &'a Balance,
    /// The name of each, its mean, and its time in each column.
    rows: Vec<(&'a str, i64, &'a [i64])>,
}

impl<'a> Ranks<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let balance = report.balance.as_ref()?;
        let outside = (balance.outside_mpi.iter()).map(|it| ("outside MPI", it.mean, &it.own[..]));
        let regions = balance.rows.iter().map(|row| {
            let region = &report.regions[row.region];
            (region.name.as_str(), region.figures.own, &row.own[..])
        });
        Some(Self {
            balance,
            rows: outside.chain(regions).collect(),
        })
    }
}

impl Chart for Ranks<'_> {
    fn height(&self) -> u32 {
        (64 + 22 * self.rows.len() as u32).max(150)
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let Balance {
            labels,
            per_column,
            full,
            ..
        } = self.balance;
        let rows = &self.rows;
        let most = *full as f64;

        let (canvas, key) = canvas.split(WIDTH - 180);
        let steps = [
            (1.0, "over"),
            (0.5, "over"),
            (-0.5, "under"),
            (-1.0, "under"),
        ];
        let steps = steps.map(|(heat, side): (f64, _)| {
            let distance = time_label(&(most * heat.abs()));
            (shade(heat), format!("{distance} {side} the mean"))
        });
        key.legend(steps.iter().map(|(colour, text)| (*colour, text.as_str())))?;
        let room = label_room(rows.iter().map(|row| row.0));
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

        for (row, &(name, mean, own)) in rows.iter().enumerate() {
            let y = row as f64;
            canvas.row_label(&axes, y + 0.5, name)?;
            for (column, &own) in own.iter().enumerate() {
                let (x, heat) = (column as f64, (own - mean) as f64 / most);
                let fill = shade(heat).to_rgba();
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

/// From full blue at -1, through white, to full orange at 1.
fn shade(heat: f64) -> RGBColor {
    let RGBColor(red, green, blue) = if heat < 0.0 { BLUE } else { ORANGE };
    let pale = |full: u8| 255 - (f64::from(255 - full) * heat.abs().min(1.0)).round() as u8;
    RGBColor(pale(red), pale(green), pale(blue))
}

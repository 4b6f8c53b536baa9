//! Own and total time of the costliest regions.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Chart, Drawn, Scale, colour_of, label_room, time_label};
use crate::output::report::data::{Region, Report};

const MOST_REGIONS: usize = 20;

pub struct Durations<'a>(&'a [Region]);

impl<'a> Durations<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        report.regions.chunks(MOST_REGIONS).next().map(Self)
    }
}

impl Chart for Durations<'_> {
    fn height(&self) -> u32 {
        64 + 24 * self.0.len() as u32
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let most = self
            .0
            .iter()
            .map(|region| region.figures.total)
            .fold(1, i64::max) as f64;
        let room = label_room(self.0.iter().map(|region| region.name.as_str()));
        let mut axes = canvas.axes(room, 0.0..1.3 * most, self.0.len() as f64..0.0)?;
        let title = "mean time: own (solid) and total (pale)";
        canvas.mesh(
            &mut axes,
            Scale {
                title,
                ticks: 8,
                label: &time_label,
            },
            None,
        )?;
        for (index, region) in self.0.iter().enumerate() {
            let (y, times) = (index as f64, &region.figures);
            let (own, total) = (times.own as f64, times.total as f64);
            for (time, opacity) in [(total, 0.35), (own, 1.0)] {
                let fill = colour_of(Some(index)).mix(opacity).filled();
                axes.plotting_area()
                    .draw(&Rectangle::new([(0.0, y + 0.15), (time, y + 0.85)], fill))?;
            }
            let figures = match times.own == times.total {
                true => time_label(&own),
                false => format!("{} of {}", time_label(&own), time_label(&total)),
            };
            canvas.row_label(&axes, y + 0.5, &region.name)?;
            canvas.text(&axes, (total, y + 0.5), HPos::Left, &figures)?;
        }
        Ok(())
    }
}

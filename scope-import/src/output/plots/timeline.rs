//! Each thread's calls over time.

use plotters::prelude::*;

use super::canvas::{Canvas, Chart, Drawn, Scale, WIDTH, colour_of, label_room, time_label};
use crate::output::report::data::{PALETTE, Report};
use crate::output::report::timeline::Lane;

/// Between lanes, in rows.
const GAP: f64 = 0.6;

pub struct Timeline<'a> {
    report: &'a Report,
    lanes: &'a [Lane],
}

impl<'a> Timeline<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let lanes = &report.timeline.as_ref()?.lanes;
        Some(Self { report, lanes })
    }

    fn rows(&self) -> f64 {
        self.lanes
            .iter()
            .map(|lane| lane.rows.len() as f64 + GAP)
            .sum()
    }
}

impl Chart for Timeline<'_> {
    fn height(&self) -> u32 {
        (64 + (15.0 * self.rows()) as u32).clamp(200, 1000)
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let regions = &self.report.regions;
        let (canvas, key) = canvas.split(WIDTH - 180);
        let coloured = regions.iter().take(PALETTE.len()).enumerate();
        let coloured =
            coloured.map(|(index, region)| (colour_of(Some(index)), region.name.as_str()));
        let others = (regions.len() > PALETTE.len()).then_some((colour_of(None), "other regions"));
        key.legend(coloured.chain(others))?;

        let room = label_room(self.lanes.iter().map(|lane| lane.label.as_str()));
        let mut axes = canvas.axes(room, 0.0..self.report.wall.max(1) as f64, self.rows()..0.0)?;
        canvas.mesh(
            &mut axes,
            Scale {
                title: "time",
                ticks: 6,
                label: &time_label,
            },
            None,
        )?;
        let mut y = 0.0;
        for lane in self.lanes {
            canvas.row_label(&axes, y + 0.5, &lane.label)?;
            for row in &lane.rows {
                for block in row {
                    // Merged calls are bands, each as high as its region's share.
                    let mut top = y;
                    for part in block.parts() {
                        let region = part.region as usize;
                        let name = regions.get(region).filter(|_| block.calls == 1);
                        let name = name.map_or("", |region| &region.name);
                        let bottom = top + 0.92 * block.share(&part);
                        let corners = [(block.start as f64, top), (block.end as f64, bottom)];
                        canvas.block(&axes, corners, colour_of(Some(region)).into(), name)?;
                        top = bottom;
                    }
                }
                y += 1.0;
            }
            y += GAP;
        }
        Ok(())
    }
}

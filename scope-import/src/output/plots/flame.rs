//! The flame graph, callers on top. Each team of threads has its own, under its name.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Chart, Drawn, Scale, colour_of};
use crate::output::report::data::Report;

const MOST_DEPTHS: u32 = 40;
/// Of all teams together.
const MOST_ROWS: u32 = 160;
/// As a part of the whole width.
const NARROWEST: f64 = 0.0005;

pub struct Flame<'a> {
    report: &'a Report,
    boxes: Vec<FlameBox>,
    /// The row of each team's name.
    titles: Vec<(u32, &'a str)>,
    rows: u32,
    /// The most that any team has in regions, in percent of the run.
    width: f64,
}

/// Its place across is in percent of the run.
#[derive(Clone, Copy)]
struct FlameBox {
    team: usize,
    region: usize,
    row: u32,
    left: f64,
    width: f64,
}

impl<'a> Flame<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let percent = |ns: i64| 100.0 * ns as f64 / report.wall.max(1) as f64;
        let mut flame = Self {
            report,
            boxes: Vec::new(),
            titles: Vec::new(),
            rows: 0,
            width: percent(report.teams.iter().map(|team| team.recorded).max()?.max(1)),
        };
        let mut boxes = Vec::<FlameBox>::new();
        // Where the next callee of each path goes, and each team's next path that has no caller.
        let (mut next, mut next_root) = (Vec::new(), vec![0.0; report.teams.len()]);
        let mut below = vec![0.0; report.paths.len()];
        for path in &report.paths {
            if let Some(parent) = path.parent {
                below[parent] += percent(path.figures.total);
            }
        }
        for path in &report.paths {
            // Threads that outlast their parent, or work beside its thread, are squeezed into it.
            let scale = (path.parent).map_or(1.0, |it| (boxes[it].width / below[it]).min(1.0));
            let width = percent(path.figures.total) * scale;
            let free = (path.parent).map_or(&mut next_root[path.team], |parent| &mut next[parent]);
            let left = std::mem::replace(free, *free + width);
            next.push(left);
            boxes.push(FlameBox {
                team: path.team,
                region: path.region,
                row: path.parent.map_or(0, |parent| boxes[parent].row + 1),
                left,
                width,
            });
        }
        boxes.retain(|shown| shown.row < MOST_DEPTHS && shown.width >= NARROWEST * flame.width);
        for team in boxes.chunk_by(|a, b| a.team == b.team) {
            if flame.rows < MOST_ROWS {
                flame.stack(team);
            }
        }
        (flame.rows > 0).then_some(flame)
    }

    /// Puts one team's boxes under those so far.
    fn stack(&mut self, boxes: &[FlameBox]) {
        let title = &self.report.teams[boxes[0].team].title;
        if !title.is_empty() {
            self.titles.push((self.rows, title));
            self.rows += 1;
        }
        let top = self.rows;
        for &shown in boxes {
            let row = top + shown.row;
            self.boxes.push(FlameBox { row, ..shown });
            self.rows = self.rows.max(row + 1);
        }
    }
}

impl Chart for Flame<'_> {
    fn height(&self) -> u32 {
        70 + 24 * self.rows
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let mut axes = canvas.axes(8, 0.0..self.width, f64::from(self.rows) + 0.25..0.0)?;
        let decimals = (1.0 - self.width.log10()).ceil().max(0.0) as usize;
        let scale = Scale {
            title: "total time, as a share of the run",
            ticks: 11,
            label: &|share| format!("{share:.decimals$}%"),
        };
        canvas.mesh(&mut axes, scale, None)?;
        for &(row, title) in &self.titles {
            canvas.text(&axes, (0.0, f64::from(row) + 0.5), HPos::Left, title)?;
        }
        for shown in &self.boxes {
            let corners = [
                (shown.left, f64::from(shown.row)),
                (shown.left + shown.width, f64::from(shown.row + 1)),
            ];
            let name = &self.report.regions[shown.region].name;
            canvas.block(&axes, corners, colour_of(Some(shown.region)).into(), name)?;
        }
        Ok(())
    }
}

//! The flame graph, callers on top.

use plotters::prelude::*;

use super::canvas::{Canvas, Chart, Drawn, Scale, colour_of};
use crate::output::report::data::Report;

const MOST_DEPTHS: u32 = 40;
/// In percent.
const NARROWEST: f64 = 0.05;

pub struct Flame<'a> {
    report: &'a Report,
    boxes: Vec<FlameBox>,
}

/// Widths are percentages of the recorded time.
#[derive(Clone, Copy)]
struct FlameBox {
    region: usize,
    depth: u32,
    left: f64,
    width: f64,
}

impl<'a> Flame<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let mut boxes = Vec::<FlameBox>::new();
        // Where the next callee of each path goes, and the next path that has no caller.
        let (mut next, mut next_root) = (Vec::new(), 0.0);
        for path in &report.paths {
            let width = 100.0 * path.total as f64 / report.recorded.max(1) as f64;
            let depth = path.parent.map_or(0, |parent| boxes[parent].depth + 1);
            let free = path
                .parent
                .map_or(&mut next_root, |parent| &mut next[parent]);
            let left = std::mem::replace(free, *free + width);
            next.push(left);
            boxes.push(FlameBox {
                region: path.region,
                depth,
                left,
                width,
            });
        }
        boxes.retain(|shown| shown.depth < MOST_DEPTHS && shown.width >= NARROWEST);
        (!boxes.is_empty()).then_some(Self { report, boxes })
    }

    fn depths(&self) -> u32 {
        self.boxes
            .iter()
            .map(|shown| shown.depth + 1)
            .max()
            .unwrap_or(1)
    }
}

impl Chart for Flame<'_> {
    fn height(&self) -> u32 {
        70 + 24 * self.depths()
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let mut axes = canvas.axes(8, 0.0..100.0, f64::from(self.depths()) + 0.25..0.0)?;
        let label = &|share: &f64| format!("{share:.0}%");
        canvas.mesh(
            &mut axes,
            Scale {
                title: "share of the recorded time",
                ticks: 11,
                label,
            },
            None,
        )?;
        for &FlameBox {
            region,
            depth,
            left,
            width,
        } in &self.boxes
        {
            let corners = [
                (left, f64::from(depth)),
                (left + width, f64::from(depth + 1)),
            ];
            let name = &self.report.regions[region].name;
            canvas.block(&axes, corners, colour_of(Some(region)).into(), name)?;
        }
        Ok(())
    }
}

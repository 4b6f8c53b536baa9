//! Own time per step, stacked by region.

use plotters::prelude::*;

use super::canvas::{
    Canvas, Chart, Drawn, INK, Scale, WIDTH, colour_of, column_label, px, time_label,
};
use crate::output::report::data::{Report, Steps};

pub struct Stacks<'a> {
    steps: &'a Steps,
    is_threaded: bool,
}

impl<'a> Stacks<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        Some(Self {
            steps: report.steps.as_ref()?,
            is_threaded: report.threaded,
        })
    }
}

impl Chart for Stacks<'_> {
    fn height(&self) -> u32 {
        340
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let Steps {
            labels,
            longest,
            layers,
            per_column,
            ..
        } = self.steps;
        let (canvas, key) = canvas.split(WIDTH - 180);
        let names = layers
            .iter()
            .rev()
            .map(|layer| (colour_of(layer.colour), layer.name.as_str()));
        key.legend([(INK, "longest step")].into_iter().chain(names))?;

        let count = labels.len();
        let stacked = (0..count).map(|at| layers.iter().map(|layer| layer.own[at]).sum());
        let most = stacked.chain(longest.iter().copied()).fold(1, i64::max) as f64;
        let mut axes = canvas.axes(76, -0.5..count as f64 - 0.5, 0.0..1.05 * most)?;
        let title = match per_column {
            1 => "step".to_owned(),
            steps => format!("step (each bar is the mean of {steps})"),
        };
        let x = Scale {
            title: &title,
            ticks: count.min(8) + 1,
            label: &|at| column_label(labels, *at),
        };
        canvas.mesh(
            &mut axes,
            x,
            Some(Scale {
                title: if self.is_threaded {
                    "own thread time per rank"
                } else {
                    "own time per rank"
                },
                ticks: 6,
                label: &time_label,
            }),
        )?;

        let half = if count <= 100 { 0.42 } else { 0.5 };
        for at in 0..count {
            let (x, mut bottom) = (at as f64, 0.0);
            for layer in layers.iter().filter(|layer| layer.own[at] > 0) {
                let top = bottom + layer.own[at] as f64;
                let fill = colour_of(layer.colour).filled();
                axes.plotting_area()
                    .draw(&Rectangle::new([(x - half, bottom), (x + half, top)], fill))?;
                bottom = top;
            }
        }
        let longest = longest
            .iter()
            .enumerate()
            .map(|(at, &time)| (at as f64, time as f64));
        axes.draw_series(LineSeries::new(longest, INK.stroke_width(px(1))))
            .map(drop)
    }
}

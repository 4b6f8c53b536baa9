//! Strong or weak scaling, or both side by side if the runs can be either.

use plotters::prelude::*;

use super::canvas::{BLUE, Canvas, Chart, Drawn, INK, Scale, WIDTH, px};
use crate::analysis::compare::{Scaling, scaling_unit};
use crate::output::report::data::Report;

type Point = (f64, f64);

pub struct Scalings<'a>(&'a [Scaling]);

impl<'a> Scalings<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let points = &report.runs.as_ref()?.scaling;
        (points.len() > 1).then_some(Self(points))
    }

    /// `values` gives the measured and the ideal value of a point.
    fn panel<B: DrawingBackend>(
        &self,
        canvas: &Canvas<B>,
        y: Scale,
        values: fn(&Scaling) -> [f64; 2],
    ) -> Drawn<B> {
        let x_of = |point: &Scaling| (point.size as f64).log2();
        let (first, last) = (
            x_of(&self.0[0]).floor(),
            x_of(&self.0[self.0.len() - 1]).ceil(),
        );
        let most = self.0.iter().flat_map(values).fold(0.0, f64::max);
        let mut axes = canvas.axes(64, first - 0.2..last + 0.2, 0.0..1.08 * most)?;
        let label = &|x: &f64| match (x - x.round()).abs() < 1e-6 {
            true => format!("{:.0}", x.exp2()),
            false => String::new(),
        };
        let ticks = (last - first) as usize + 2;
        canvas.mesh(
            &mut axes,
            Scale {
                title: &format!("{} (dashed: ideal)", scaling_unit(self.0)),
                ticks,
                label,
            },
            Some(y),
        )?;

        let series = |which: usize| {
            self.0
                .iter()
                .map(move |point| (x_of(point), values(point)[which]))
        };
        let ideal = dashes(&Vec::from_iter(series(1)), |it| axes.backend_coord(it));
        let thin = INK.stroke_width(px(1));
        axes.draw_series(ideal.into_iter().map(|it| PathElement::new(it, thin)))?;
        let line = BLUE.filled().stroke_width(px(2));
        axes.draw_series(LineSeries::new(series(0), line).point_size(px(4)))
            .map(drop)
    }
}

/// The pieces of a dashed line through `points`.
///
/// plotters' own dashes call `hypotf`. That alone would make a package need glibc 2.35, which
/// RHEL 9 lacks.
fn dashes(points: &[Point], pixel: impl Fn(&Point) -> (i32, i32)) -> Vec<[Point; 2]> {
    let mut dashes = Vec::new();
    for (from, to) in points.iter().zip(&points[1..]) {
        let (start, end) = (pixel(from), pixel(to));
        let square = f64::from(end.0 - start.0).powi(2) + f64::from(end.1 - start.1).powi(2);
        let count = (square.sqrt() / f64::from(px(10))).ceil();
        let at = |dash: f64| {
            let between = |from: f64, to: f64| from + (to - from) * dash / count;
            (between(from.0, to.0), between(from.1, to.1))
        };
        dashes.extend(
            (0..count as u32)
                .map(f64::from)
                .map(|it| [at(it), at(it + 0.5)]),
        );
    }
    dashes
}

impl Chart for Scalings<'_> {
    fn height(&self) -> u32 {
        320
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let [is_strong, is_weak] = [self.0[0].strong, self.0[0].weak].map(|it| it.is_some());
        let (left, right) = canvas.split(WIDTH / 2);
        let (left, right) = match is_strong && is_weak {
            true => (&left, &right),
            false => (canvas, canvas),
        };
        let strong = Scale {
            title: "strong scaling: speed-up",
            ticks: 6,
            label: &|y| format!("{y:.1}"),
        };
        if is_strong {
            self.panel(left, strong, |point| [point.speedup, point.ideal])?;
        }
        let weak = Scale {
            title: "weak scaling: efficiency",
            ticks: 6,
            label: &|y| format!("{:.0}%", 100.0 * y),
        };
        if is_weak {
            self.panel(right, weak, |point| [point.speedup, 1.0])?;
        }
        Ok(())
    }
}

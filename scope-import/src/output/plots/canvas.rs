//! What the charts share: sizes, colours and text, the same in SVG and in PNG.

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use scope_trace::table::units::duration;

use crate::output::report::data::PALETTE;

/// In units of 1/96 inch.
pub const WIDTH: u32 = 800;
/// Pixels to the unit, which gives a PNG 240 dpi across 6.7 inches.
pub const SCALE: u32 = 2;
pub const FONT: &str = "sans-serif";
pub const INK: RGBColor = RGBColor(0x1a, 0x1f, 0x29);
pub const RULE: RGBColor = RGBColor(0xdc, 0xdf, 0xe5);
pub const BLUE: RGBColor = RGBColor(0x3a, 0x8a, 0xde);
pub const ORANGE: RGBColor = RGBColor(0xee, 0x77, 0x22);
const GREY: RGBColor = RGBColor(0xc5, 0xca, 0xd3);
/// About how wide a character of a label is.
const CHARACTER: f64 = 7.0;

pub type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;
pub type Axes<'a, B> = ChartContext<'a, B, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// One of the charts.
pub trait Chart: Sync {
    /// Its height, in the units of [`WIDTH`].
    fn height(&self) -> u32;
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B>;
}

/// A chart with a line of text above it, or without.
pub struct Captioned<C> {
    pub chart: C,
    pub caption: Option<String>,
}

impl<C: Chart> Chart for Captioned<C> {
    fn height(&self) -> u32 {
        self.chart.height() + if self.caption.is_some() { 24 } else { 0 }
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let Some(caption) = &self.caption else {
            return self.chart.draw(canvas);
        };
        let (top, area) = canvas
            .area
            .split_vertically(px(self.height() - self.chart.height()));
        top.draw_text(caption, &font(), (px(12) as i32, px(8) as i32))?;
        self.chart.draw(&Canvas { area })
    }
}

/// A drawing area, with the marks that the charts are made of.
pub struct Canvas<B: DrawingBackend> {
    pub area: DrawingArea<B, Shift>,
}

impl<B: DrawingBackend> Canvas<B> {
    /// The part right of `units`, split off.
    pub fn split(&self, units: u32) -> (Self, Self) {
        let (left, right) = self.area.split_horizontally(px(units));
        [left, right].map(|area| Self { area }).into()
    }

    /// A coordinate system with `left` units of room for labels.
    pub fn axes(
        &self,
        left: u32,
        x: std::ops::Range<f64>,
        y: std::ops::Range<f64>,
    ) -> Result<Axes<'_, B>, DrawingAreaErrorKind<B::ErrorType>> {
        ChartBuilder::on(&self.area)
            .margin(px(12))
            .margin_right(px(24))
            .x_label_area_size(px(40))
            .y_label_area_size(px(left))
            .build_cartesian_2d(x, y)
    }

    /// Draws the axes. Without `y`, that side is left to [`row_label`](Self::row_label).
    pub fn mesh(&self, axes: &mut Axes<B>, x: Scale, y: Option<Scale>) -> Drawn<B> {
        let mut mesh = axes.configure_mesh();
        mesh.disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(RULE.stroke_width(px(1)));
        mesh.label_style(font()).axis_style(INK.stroke_width(px(1)));
        mesh.set_all_tick_mark_size(px(4));
        mesh.x_labels(x.ticks)
            .x_desc(x.title)
            .x_label_formatter(x.label);
        match y {
            Some(y) => mesh
                .y_labels(y.ticks)
                .y_desc(y.title)
                .y_label_formatter(y.label),
            None => mesh.disable_y_mesh().disable_y_axis(),
        };
        mesh.draw()
    }

    /// Writes `text` beside a point of the axes.
    pub fn text(&self, axes: &Axes<B>, at: (f64, f64), side: HPos, text: &str) -> Drawn<B> {
        let gap = match side {
            HPos::Left => px(4) as i32,
            HPos::Center => 0,
            HPos::Right => -(px(6) as i32),
        };
        let ((x, y), (left, top)) = (axes.backend_coord(&at), self.area.get_base_pixel());
        let style = font().pos(Pos::new(side, VPos::Center));
        self.area.draw_text(text, &style, (x - left + gap, y - top))
    }

    /// Names the row around `y`, left of the axes.
    pub fn row_label(&self, axes: &Axes<B>, y: f64, text: &str) -> Drawn<B> {
        self.text(axes, (axes.x_range().start, y), HPos::Right, &cut(text, 32))
    }

    /// Fills a box, and writes as much of `name` in it as fits.
    pub fn block(
        &self,
        axes: &Axes<B>,
        corners: [(f64, f64); 2],
        fill: RGBAColor,
        name: &str,
    ) -> Drawn<B> {
        let [(left, top), (right, bottom)] = corners.map(|corner| axes.backend_coord(&corner));
        let width = f64::from(right - left) / f64::from(px(1));
        axes.plotting_area()
            .draw(&Rectangle::new(corners, fill.filled()))?;
        if width >= 4.0 {
            axes.plotting_area().draw(&Rectangle::new(corners, WHITE))?;
        }
        let fits = ((width - 6.0) / CHARACTER) as usize;
        if fits < 4 || name.is_empty() || top.abs_diff(bottom) < px(12) {
            return Ok(());
        }
        let middle = (corners[0].1 + corners[1].1) / 2.0;
        self.text(axes, (corners[0].0, middle), HPos::Left, &cut(name, fits))
    }

    /// Fills this canvas with a key.
    pub fn legend<'a>(&self, entries: impl IntoIterator<Item = (RGBColor, &'a str)>) -> Drawn<B> {
        let unit = px(1) as i32;
        let style = font().pos(Pos::new(HPos::Left, VPos::Center));
        for (row, (colour, name)) in (1..).zip(entries) {
            let y = 20 * row * unit;
            self.area.draw(&Rectangle::new(
                [(0, y - 5 * unit), (10 * unit, y + 5 * unit)],
                colour.filled(),
            ))?;
            self.area
                .draw_text(&cut(name, 23), &style, (16 * unit, y))?;
        }
        Ok(())
    }
}

/// How one axis is labelled.
#[derive(Clone, Copy)]
pub struct Scale<'a> {
    pub title: &'a str,
    pub ticks: usize,
    pub label: &'a dyn Fn(&f64) -> String,
}

/// The units that [`Canvas::row_label`] needs for the longest of `names`.
pub fn label_room<'a>(names: impl Iterator<Item = &'a str>) -> u32 {
    let longest = names.map(|name| name.chars().count().min(32)).max();
    (longest.unwrap_or(0) as f64 * CHARACTER) as u32 + 12
}

/// Labels whole numbers with the first name in their column, and nothing between.
pub fn column_label(labels: &[String], at: f64) -> String {
    let label = labels
        .get(at.round() as usize)
        .filter(|_| (at - at.round()).abs() < 1e-6);
    label
        .and_then(|label| label.split('–').next())
        .unwrap_or_default()
        .to_owned()
}

/// The same colour as in the report.
pub fn colour_of(region: Option<usize>) -> RGBColor {
    let hex = region.and_then(|region| PALETTE.get(region));
    let rgb = hex.and_then(|hex| u32::from_str_radix(&hex[1..], 16).ok());
    rgb.map_or(GREY, |rgb| {
        RGBColor((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
    })
}

/// A length in units, as pixels.
pub fn px(units: u32) -> u32 {
    units * SCALE
}

fn font() -> TextStyle<'static> {
    (FONT, px(14)).into_font().color(&INK)
}

/// A Rust path loses its outer parts first, as those are what its neighbours share.
fn cut(mut text: &str, most: usize) -> String {
    while text.chars().count() > most
        && let Some((_, inner)) = text.split_once("::")
    {
        text = inner;
    }
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// Nanoseconds, without the zeros that only crowd an axis.
pub fn time_label(ns: &f64) -> String {
    match duration(*ns).replace("us", "µs").split_once(' ') {
        Some((number, unit)) if *ns != 0.0 => format!("{} {unit}", number.parse().unwrap_or(*ns)),
        _ => "0".to_owned(),
    }
}

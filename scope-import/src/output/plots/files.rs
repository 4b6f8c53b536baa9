//! Draws each chart, and saves it in both formats.

use std::fs;
use std::path::Path;

use plotters::prelude::*;
use rayon::prelude::*;

use super::canvas::{Canvas, Captioned, Chart, Drawn, FONT, SCALE, WIDTH};
use super::{durations, flame, ranks, scaling, steps, timeline};
use crate::analysis::timeline::Detail;
use crate::error::{At, Error, Result};
use crate::output::report::data::Report;
use crate::output::{narrowing, sink};
use crate::run::Run;

/// About as much as a printed page can show.
pub(crate) const DETAIL: Detail = Detail {
    blocks: 12_000,
    lanes: 16,
};

/// Writes the charts that `report` has data for into `directory`, which is created if need be.
pub(crate) fn write(report: &Report, run: &Run, directory: &Path) -> Result<()> {
    if report.regions.is_empty() {
        sink::warn(match run.is_sampled() {
            true => "there is nothing to plot without regions; `export flamegraph` draws samples",
            false => "there is nothing to plot",
        });
        return Ok(());
    }
    // The font is embedded, so the pictures are the same on a node that has none.
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| Error::usage("the embedded font could not be read"))?;
    fs::create_dir_all(directory).at(directory)?;

    let mut caption = narrowing::of(run);
    caption.extend(run.early_ending());
    let caption = caption.join("; ");
    let caption = Some(caption.as_str()).filter(|caption| !caption.is_empty());
    let charts = [
        (
            "durations",
            durations::Durations::of(report).map(|chart| boxed(chart, caption)),
        ),
        (
            "timeline",
            timeline::Timeline::of(report).map(|chart| boxed(chart, caption)),
        ),
        (
            "flamegraph",
            flame::Flame::of(report).map(|chart| boxed(chart, caption)),
        ),
        (
            "steps",
            steps::Stacks::of(report).map(|chart| boxed(chart, caption)),
        ),
        (
            "ranks",
            ranks::Ranks::of(report).map(|chart| boxed(chart, caption)),
        ),
        (
            "scaling",
            scaling::Scalings::of(report).map(|chart| boxed(chart, caption)),
        ),
    ];
    let files = charts
        .iter()
        .filter_map(|(name, chart)| Some((directory.join(name), chart.as_ref()?)));
    let files = Vec::from_iter(files.flat_map(|(stem, chart)| {
        [Format::Svg, Format::Png]
            .map(|format| (stem.with_extension(format.ending()), format, chart))
    }));
    files
        .par_iter()
        .with_max_len(1)
        .try_for_each(|(path, format, save)| save(path, *format))?;
    for notice in report
        .timeline
        .iter()
        .flat_map(|timeline| &timeline.notices)
    {
        sink::note(&format!("timeline: {notice}"));
    }
    files.iter().try_for_each(|(path, ..)| sink::announce(path))
}

#[derive(Clone, Copy)]
enum Format {
    Svg,
    Png,
}

impl Format {
    fn ending(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
        }
    }
}

type Save<'a> = Box<dyn Fn(&Path, Format) -> Result<()> + Sync + 'a>;

fn boxed<'a>(chart: impl Chart + 'a, caption: Option<&str>) -> Save<'a> {
    let caption = caption.map(str::to_owned);
    let chart = Captioned { chart, caption };
    Box::new(move |path, format| {
        let bytes = match format {
            Format::Svg => svg(&chart).at(path)?,
            Format::Png => png(&chart).at(path)?,
        };
        sink::write(path, |out| Ok(out.write_all(&bytes)?))
    })
}

type Encoded = Result<Vec<u8>, Box<dyn std::error::Error>>;

/// It is drawn as finely as the PNG, because coordinates are whole numbers, and then scaled down.
fn svg(chart: &impl Chart) -> Encoded {
    let mut text = String::new();
    let (width, height) = pixels(chart);
    draw(chart, SVGBackend::with_string(&mut text, (width, height)))?;
    let size = |width, height| format!(r#"<svg width="{width}" height="{height}""#);
    let text = text.replacen(&size(width, height), &size(WIDTH, chart.height()), 1);
    // XML has no way to write these two characters.
    Ok(text
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
        .into_bytes())
}

fn png(chart: &impl Chart) -> Encoded {
    let (width, height) = pixels(chart);
    let mut rgb = vec![0; 3 * width as usize * height as usize];
    draw(chart, BitMapBackend::with_buffer(&mut rgb, (width, height)))?;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&rgb)?;
    Ok(bytes)
}

fn pixels(chart: &impl Chart) -> (u32, u32) {
    (SCALE * WIDTH, SCALE * chart.height())
}

fn draw<B: DrawingBackend>(chart: &impl Chart, backend: B) -> Drawn<B> {
    let canvas = Canvas {
        area: backend.into_drawing_area(),
    };
    canvas.area.fill(&WHITE)?;
    chart.draw(&canvas)?;
    canvas.area.present()
}

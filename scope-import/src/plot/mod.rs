//! `scope-import plot`: the report's main charts, as SVG and PNG.

mod canvas;
mod durations;
mod flame;
mod ranks;
mod scaling;
mod steps;
mod timeline;

use std::fs;
use std::path::{Path, PathBuf};

use plotters::prelude::*;
use rayon::prelude::*;
use scope::analysis::table::units::duration;

use self::canvas::{Canvas, Chart, Drawn, FONT, SCALE, WIDTH};
use crate::cli::Runs;
use crate::error::{At, Error, Result};
use crate::frames::FrameRegion;
use crate::output;
use crate::report::timeline::Detail;
use crate::report::{self, Options};

/// About as much as a printed page can show.
const DETAIL: Detail = Detail {
    blocks: 12_000,
    lanes: 16,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    runs: Runs,
    /// The directory to write to; it is created if need be
    #[arg(short, long, value_name = "DIR", default_value = "plots")]
    output: PathBuf,
    #[command(flatten)]
    frame_region: FrameRegion,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let runs = args.runs.open()?;
    let (run, earlier) = report::last_and_earlier(&runs)?;
    let options = Options {
        frame_region: args.frame_region.name(),
        detail: DETAIL,
        has_all_ranks: args.runs.filter.ranks.is_empty(),
        root: None,
    };
    let report = report::gather(run, earlier, &options)?;
    if report.regions.is_empty() {
        output::warn("there is nothing to plot");
        return Ok(());
    }
    // The font is embedded, so the pictures are the same on a node that has none.
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| Error::usage("the embedded font could not be read"))?;
    fs::create_dir_all(&args.output).at(&args.output)?;

    let charts = [
        ("durations", durations::Durations::of(&report).map(boxed)),
        ("timeline", timeline::Timeline::of(&report).map(boxed)),
        ("flamegraph", flame::Flame::of(&report).map(boxed)),
        ("steps", steps::Stacks::of(&report).map(boxed)),
        ("ranks", ranks::Ranks::of(&report).map(boxed)),
        ("scaling", scaling::Scalings::of(&report).map(boxed)),
    ];
    let files = charts
        .iter()
        .filter_map(|(name, chart)| Some((args.output.join(name), chart.as_ref()?)));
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
        output::note(&format!("timeline: {notice}"));
    }
    files
        .iter()
        .try_for_each(|(path, ..)| report::announce(path))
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

fn boxed<'a>(chart: impl Chart + 'a) -> Save<'a> {
    Box::new(move |path, format| {
        let bytes = match format {
            Format::Svg => svg(&chart).at(path)?,
            Format::Png => png(&chart).at(path)?,
        };
        output::write(path, |out| Ok(out.write_all(&bytes)?))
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

/// Nanoseconds, without the zeros that only crowd an axis.
fn time_label(ns: &f64) -> String {
    match duration(*ns).replace("us", "µs").split_once(' ') {
        Some((number, unit)) if *ns != 0.0 => format!("{} {unit}", number.parse().unwrap_or(*ns)),
        _ => "0".to_owned(),
    }
}

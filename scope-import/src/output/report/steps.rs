//! Own time and scalars by step, in as many columns as a chart has room for.

use super::data::{Layer, PALETTE, Scalar, StepMark, Steps};
use super::selection::Selection;
use crate::analysis::findings::{OTHER_REGIONS, shown};
use crate::analysis::steps::{Series, Step};
use crate::run::Run;

const MOST_SCALARS: usize = 24;

/// A column of several steps has their mean times, but their largest scalars and wall time.
pub fn steps(run: &Run, series: &Series, selection: &Selection) -> Steps {
    // A region keeps the colour that it has elsewhere. Other layers that are thick enough to
    // see take the colours left over.
    let whole: f64 = series.layers.iter().flat_map(|layer| &layer.own).sum();
    let is_visible = |own: &[f64]| own.iter().sum::<f64>() >= whole / 100.0;
    let regions = Vec::from_iter(
        series
            .layers
            .iter()
            .map(|layer| selection.region(layer.region?)),
    );
    let mut spare = (0..PALETTE.len()).filter(|&colour| !regions.contains(&Some(colour)));
    let layers = series
        .layers
        .iter()
        .zip(&regions)
        .map(|(layer, &region)| Layer {
            region,
            colour: region.filter(|&region| region < PALETTE.len()).or_else(|| {
                (layer.name != OTHER_REGIONS && is_visible(&layer.own)).then(|| spare.next())?
            }),
            name: shown(&run.title_or(layer.region, &layer.name)),
            own: Vec::from_iter(layer.own.iter().map(|own| own.round().max(0.0) as i64)),
        });
    let scalars = series
        .scalars
        .iter()
        .take(MOST_SCALARS)
        .map(|scalar| Scalar {
            name: shown(&scalar.name),
            values: largest_by_column(series, &scalar.values),
        });
    let origin = run.span().start;
    let marks = || series.columns.iter().flat_map(|column| &column.marks);
    let marked = Vec::from_iter(marks().map(|(step, _)| step.index));
    let slowest = Vec::from_iter(series.columns.iter().filter_map(|column| {
        let steps = column.marks.iter().map(|(step, _)| step);
        steps.reduce(|a, b| if b.is_slower_than(a) { b } else { a })
    }));
    let label = |[first, last]: [i64; 2]| match first == last {
        true => first.to_string(),
        false => format!("{first}–{last}"),
    };
    let place = |step: &&Step| marked.partition_point(|&index| index < step.index);
    Steps {
        longest: Vec::from_iter(slowest.iter().map(|step| step.wall.round() as i64)),
        slowest: slowest.iter().map(place).collect(),
        marks: Vec::from_iter(marks().map(|&(step, begun)| mark(step, begun, origin))),
        marked,
        more_scalars: series.scalars.len().saturating_sub(MOST_SCALARS),
        labels: Vec::from_iter(series.columns.iter().map(|column| label(column.numbers))),
        layers: join_colourless(layers),
        scalars: scalars
            .filter(|scalar| scalar.values.iter().any(Option::is_some))
            .collect(),
        per_column: series.per_column,
    }
}

fn largest_by_column(series: &Series, values: &[(usize, f64)]) -> Vec<Option<f64>> {
    let mut columns = vec![None; series.columns.len()];
    for &(index, value) in values.iter().filter(|(_, value)| value.is_finite()) {
        let largest = columns[index / series.per_column].get_or_insert(value);
        *largest = value.max(*largest);
    }
    columns
}

fn mark(Step { rank, frame, .. }: Step, begun: i64, origin: i64) -> StepMark {
    let [begun, start] = [begun, frame.start].map(|time| time.saturating_sub(origin));
    let length = frame.end.saturating_sub(frame.start);
    (frame.step, begun, rank.0, start, length)
}

/// Layers without a colour are all grey, so a key could not tell them apart.
fn join_colourless(layers: impl Iterator<Item = Layer>) -> Vec<Layer> {
    let (mut layers, grey): (Vec<_>, Vec<_>) = layers.partition(|layer| layer.colour.is_some());
    layers.extend(grey.into_iter().reduce(|sum, layer| {
        Layer {
            region: None,
            colour: None,
            name: OTHER_REGIONS.to_owned(),
            own: (sum.own.iter().zip(layer.own))
                .map(|(sum, own)| sum.saturating_add(own))
                .collect(),
        }
    }));
    layers
}

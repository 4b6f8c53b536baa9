//! Own time and scalars by step, in as many columns as a chart has room for.

use super::columns::Columns;
use super::data::{Layer, PALETTE, Scalar, Steps};
use super::selection::Selection;
use crate::analysis::findings::{OTHER_REGIONS, shown};
use crate::analysis::steps::Series;

const MOST_COLUMNS: usize = 500;
const MOST_SCALARS: usize = 24;

/// A column of several steps has their mean times, but their largest scalars and wall time.
pub fn steps(series: &Series, selection: &Selection) -> Steps {
    let columns = Columns::new(series.steps.len(), MOST_COLUMNS);
    let mean = |times: &[f64]| {
        (times.iter().sum::<f64>() / times.len() as f64)
            .round()
            .max(0.0) as i64
    };
    let largest = |values: &[f64]| {
        values
            .iter()
            .copied()
            .filter(|value| value.is_finite())
            .reduce(f64::max)
    };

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
            name: shown(&layer.name),
            own: layer.own.chunks(columns.width).map(mean).collect(),
        });
    let scalars = series
        .scalars
        .iter()
        .take(MOST_SCALARS)
        .map(|scalar| Scalar {
            name: shown(&scalar.name),
            values: scalar.values.chunks(columns.width).map(largest).collect(),
        });
    let longest = series
        .longest
        .chunks(columns.width)
        .map(|times| largest(times).unwrap_or(0.0).round() as i64);
    Steps {
        labels: columns.labels(|step| series.steps[step]),
        longest: longest.collect(),
        layers: join_colourless(layers),
        scalars: scalars
            .filter(|scalar| scalar.values.iter().any(Option::is_some))
            .collect(),
        per_column: columns.width,
    }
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

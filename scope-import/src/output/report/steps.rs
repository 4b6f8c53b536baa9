//! Own time and scalars by step, in as many columns as a chart has room for.

use super::columns::Columns;
use super::data::{Layer, PALETTE, Scalar, StepMark, Steps};
use super::selection::Selection;
use crate::analysis::findings::{OTHER_REGIONS, shown};
use crate::analysis::steps::Series;
use crate::run::Run;

const MOST_COLUMNS: usize = 500;
const MOST_MARKS_A_COLUMN: usize = 40;
const MOST_SCALARS: usize = 24;

/// A column of several steps has their mean times, but their largest scalars and wall time.
pub fn steps(run: &Run, series: &Series, selection: &Selection) -> Steps {
    let origin = run.span().start;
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
            name: shown(&run.title_or(layer.region, &layer.name)),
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
    let (marked, slowest) = choose_marks(&series.longest, columns);
    Steps {
        slowest,
        marks: Vec::from_iter(marked.iter().map(|&step| mark(series, step, origin))),
        marked,
        labels: columns.labels(|step| series.steps[step]),
        longest: longest.collect(),
        layers: join_colourless(layers),
        scalars: scalars
            .filter(|scalar| scalar.values.iter().any(Option::is_some))
            .collect(),
        per_column: columns.width,
    }
}

/// The steps that the timeline marks, and which of those is each column's slowest. Where there are
/// too many, the slowest of its neighbours stands for them, so that no outlier is lost.
fn choose_marks(times: &[f64], columns: Columns) -> (Vec<usize>, Vec<usize>) {
    let slower = |a: usize, b: usize| if times[b] > times[a] { b } else { a };
    let neighbours = columns.width.div_ceil(MOST_MARKS_A_COLUMN);
    let (mut marked, mut slowest) = (Vec::new(), Vec::new());
    for column in Vec::from_iter(0..times.len()).chunks(columns.width) {
        let groups = column.chunks(neighbours);
        marked.extend(groups.filter_map(|group| group.iter().copied().reduce(slower)));
        let step = column.iter().copied().reduce(slower);
        slowest.extend(step.and_then(|step| marked.binary_search(&step).ok()));
    }
    (marked, slowest)
}

fn mark(series: &Series, step: usize, origin: i64) -> StepMark {
    let period = series.periods[step];
    let [begun, start] = [period.begun, period.start].map(|time| time.saturating_sub(origin));
    let length = period.end.saturating_sub(period.start);
    (series.steps[step], begun, period.rank.0, start, length)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_step_among_a_million_keeps_its_mark() {
        let mut times = vec![1.0; 1_000_003];
        times[777_777] = 9.0;
        let columns = Columns::new(times.len(), MOST_COLUMNS);
        let (marked, slowest) = choose_marks(&times, columns);
        assert!(marked.len() <= MOST_COLUMNS * MOST_MARKS_A_COLUMN);
        assert_eq!(marked[slowest[columns.of(777_777)]], 777_777);
    }
}

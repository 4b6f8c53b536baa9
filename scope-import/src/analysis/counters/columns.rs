//! The columns that counters add to a table: a total and an own one for each counter and ratio.

use scope_trace::counter;
use scope_trace::table::units::percent;

use super::ratios::{Ratio, ratios};
use super::sums::{Count, Counters, Pair};

pub(crate) struct CounterColumns<'a> {
    names: Vec<&'a str>,
    ratios: Vec<Ratio>,
    ranks: usize,
}

/// One figure, and how every table writes it.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Cell(pub Option<f64>, pub String);

impl<'a> CounterColumns<'a> {
    pub(crate) fn of(counters: &Counters<'a>) -> Self {
        Self {
            names: counters.names.clone(),
            ratios: ratios(&counters.names),
            ranks: counters.run.ranks().len(),
        }
    }

    pub(crate) fn titles(&self) -> Vec<String> {
        let ratios = self.ratios.iter().map(|it| it.name.as_str());
        let names = self.names.iter().copied().chain(ratios);
        names
            .flat_map(|name| [name.to_owned(), format!("own {name}")])
            .collect()
    }

    /// One for each title. A row that is not counted has no `pairs`.
    pub(crate) fn cells(&self, pairs: Option<&Vec<Pair>>) -> Vec<Cell> {
        let both = |at: usize| pairs.map_or(Default::default(), |it| [it[at].total, it[at].own]);
        let counts = (self.names.iter().enumerate())
            .flat_map(|(at, name)| both(at).map(|count| self.count_cell(name, count)));
        let ratios = self.ratios.iter().flat_map(|ratio| {
            let [over, under] = ratio.parts.map(both);
            [0, 1].map(|side| ratio_cell(ratio, over[side], under[side]))
        });
        counts.chain(ratios).collect()
    }

    /// The name and the value of each ratio that has one, of the counts that `side` picks.
    pub(crate) fn ratios(&self, pairs: &[Pair], side: fn(&Pair) -> Count) -> Vec<(&str, f64)> {
        let value = |ratio: &Ratio| {
            let [over, under] = ratio.parts.map(|at| side(&pairs[at]));
            ratio_cell(ratio, over, under).0
        };
        let ratios = self.ratios.iter();
        ratios
            .filter_map(|it| Some((it.name.as_str(), value(it)?)))
            .collect()
    }

    fn count_cell(&self, name: &str, count: Count) -> Cell {
        let mean = count.sum.map(|sum| sum as f64 / self.ranks as f64);
        let mark = if count.is_short { ">=" } else { "" };
        let text = mean.map(|mean| format!("{mark}{}", counter::format(name, mean)));
        Cell(mean, text.unwrap_or("-".to_owned()))
    }
}

/// Of two lower bounds, it is only that of the calls that were counted.
fn ratio_cell(ratio: &Ratio, over: Count, under: Count) -> Cell {
    let Some((numerator, denominator @ 1..)) = over.sum.zip(under.sum) else {
        return Cell(None, "-".to_owned());
    };
    let value = numerator as f64 / denominator as f64;
    let mark = if over.is_short || under.is_short {
        "~"
    } else {
        ""
    };
    match ratio.is_percentage {
        true => Cell(Some(value), format!("{mark}{}", percent(value, 1.0))),
        false => Cell(Some(value), format!("{mark}{value:.2}")),
    }
}

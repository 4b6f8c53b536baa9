//! What the counters counted, as the keys that stand beside a row's sums.

use serde_json::{Map, Value};

use crate::analysis::counters::{Count, CounterColumns, Counters, Pair};

/// Makes the keys of a run's rows.
pub(crate) struct CounterKeys<'a> {
    pub counters: Counters<'a>,
    columns: CounterColumns<'a>,
}

impl<'a> CounterKeys<'a> {
    pub(crate) fn new(counters: Counters<'a>) -> Self {
        let columns = CounterColumns::of(&counters);
        Self { counters, columns }
    }

    /// None for a row that is not counted. A counter that none of its calls had is left out.
    pub(crate) fn of(&self, pairs: Option<&Vec<Pair>>) -> Map<String, Value> {
        let mut keys = Map::new();
        let Some(pairs) = pairs else { return keys };
        let sides: [fn(&Pair) -> Count; 2] = [|it| it.total, |it| it.own];
        for (prefix, side) in ["", "own_"].into_iter().zip(sides) {
            let named = self.counters.names.iter().zip(pairs);
            let sums = named.filter_map(|(&name, pair)| Some((name, side(pair).sum?)));
            keys.insert(format!("{prefix}counters"), sums.collect());
            let is_whole = pairs.iter().all(|pair| !side(pair).is_short);
            keys.insert(format!("{prefix}counters_complete"), is_whole.into());
            let ratios = self.columns.ratios(pairs, side);
            if !ratios.is_empty() {
                keys.insert(
                    format!("{prefix}counter_ratios"),
                    ratios.into_iter().collect(),
                );
            }
        }
        keys
    }
}

//! Turns one value per rank into one value.

use std::fmt;
use std::str::FromStr;

/// How the values of several ranks are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Across {
    /// The mean.
    #[default]
    Mean,
    /// The sum.
    Sum,
    /// The smallest.
    Min,
    /// The largest.
    Max,
    /// The middle value, or the mean of the middle two.
    Median,
}

impl Across {
    /// Every choice.
    pub const ALL: [Self; 5] = [Self::Mean, Self::Sum, Self::Min, Self::Max, Self::Median];

    /// The word that selects it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Sum => "sum",
            Self::Min => "min",
            Self::Max => "max",
            Self::Median => "median",
        }
    }

    /// Combines the values of `ranks` ranks, of which those that `values` lacks count as 0.
    #[doc(hidden)]
    pub fn of(self, values: impl IntoIterator<Item = f64>, ranks: usize) -> f64 {
        match self {
            Self::Mean => Spread::of(values, ranks).mean,
            Self::Sum => Spread::of(values, ranks).sum,
            Self::Min => Spread::of(values, ranks).min,
            Self::Max => Spread::of(values, ranks).max,
            Self::Median => {
                let mut values = Vec::from_iter(values);
                let count = values.len().max(ranks).max(1);
                values.resize(count, 0.0);
                let (lower, &mut middle, _) =
                    values.select_nth_unstable_by(count / 2, f64::total_cmp);
                let below = lower.iter().copied().max_by(f64::total_cmp);
                let below = below.filter(|_| count.is_multiple_of(2));
                below.map_or(middle, |below| below.midpoint(middle))
            }
        }
    }
}

impl fmt::Display for Across {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Across {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|across| across.name().eq_ignore_ascii_case(word))
            .ok_or_else(|| format!("{word:?} is not one of mean, sum, min, max and median"))
    }
}

/// How a value varies over ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spread {
    /// The sum.
    pub sum: f64,
    /// The mean.
    pub mean: f64,
    /// The smallest value.
    pub min: f64,
    /// The largest value.
    pub max: f64,
}

impl Spread {
    /// Of `ranks` ranks, of which those that `values` lacks count as 0.
    pub fn of(values: impl IntoIterator<Item = f64>, ranks: usize) -> Self {
        let (mut sum, mut min, mut max, mut given) = (0.0, f64::INFINITY, f64::NEG_INFINITY, 0);
        for value in values {
            (sum, min, max, given) = (sum + value, min.min(value), max.max(value), given + 1);
        }
        let ranks = ranks.max(given).max(1);
        if given < ranks {
            (min, max) = (min.min(0.0), max.max(0.0));
        }
        Self {
            sum,
            mean: sum / ranks as f64,
            min,
            max,
        }
    }

    /// How far the largest value exceeds the mean, as a fraction of the mean.
    pub fn imbalance(&self) -> f64 {
        if self.mean > 0.0 {
            (self.max / self.mean - 1.0).max(0.0)
        } else {
            0.0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_without_a_value_counts_as_zero() {
        let combined = Across::ALL.map(|across| across.of([6.0, 2.0, 4.0], 4));
        assert_eq!(combined, [3.0, 12.0, 0.0, 6.0, 3.0]);
        assert_eq!(Spread::of([6.0, 2.0, 4.0], 4).imbalance(), 1.0);
    }

    #[test]
    fn no_ranks_combine_to_zero() {
        assert_eq!(Across::ALL.map(|across| across.of([], 0)), [0.0; 5]);
    }
}

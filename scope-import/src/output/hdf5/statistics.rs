//! The statistics that upstream expects of each row's calls.

use hdf5::H5Type;

/// A row of `summary_statistics`. Upstream finds the fields by name.
#[derive(Clone, Copy, Debug, Default, H5Type)]
#[repr(C)]
pub(super) struct Statistics {
    total: i64,
    minimum: i64,
    maximum: i64,
    first: i64,
    last: i64,
    start_minimum: i64,
    end_maximum: i64,
    gpu_count: u64,
    gpu_total: i64,
    mean: f64,
    /// The sum of squared deviations from the mean.
    m2: f64,
}

impl Statistics {
    /// Adds a block of calls to the `before` that are already counted.
    pub(super) fn add(&mut self, before: u64, starts: &[i64], ends: &[i64]) {
        let duration = |index: usize| ends[index].wrapping_sub(starts[index]);
        if before == 0 {
            (self.first, self.minimum) = (duration(0), i64::MAX);
            (self.start_minimum, self.end_maximum) = (starts[0], i64::MIN);
        }
        self.last = duration(starts.len() - 1);
        // Squares are taken around one of the durations, which is near enough to the mean for
        // their sum not to cancel. One loop then does all.
        let (centre, mut total, mut squares) = (duration(0), 0_i64, 0.0);
        for (start, &end) in starts.iter().zip(ends) {
            let duration = end.wrapping_sub(*start);
            total = total.saturating_add(duration);
            squares += (duration.wrapping_sub(centre) as f64).powi(2);
            (self.minimum, self.maximum) = (self.minimum.min(duration), self.maximum.max(duration));
            self.end_maximum = self.end_maximum.max(end);
        }
        self.total = self.total.saturating_add(total);

        // Chan's formula for joining two samples, which does not cancel either.
        let offset = i128::from(total) - i128::from(centre) * starts.len() as i128;
        let (before, count) = (before as f64, starts.len() as f64);
        let mean = total as f64 / count;
        let m2 = (squares - (offset as f64).powi(2) / count).max(0.0);
        self.m2 += m2 + (mean - self.mean).powi(2) * before * count / (before + count);
        self.mean = self.total as f64 / (before + count);
    }

    /// Counts the device times of a block, in which -1 stands for none.
    pub(super) fn add_gpu(&mut self, durations: &[i64]) {
        for &duration in durations.iter().filter(|&&duration| duration >= 0) {
            self.gpu_count += 1;
            self.gpu_total = self.gpu_total.saturating_add(duration);
        }
    }
}

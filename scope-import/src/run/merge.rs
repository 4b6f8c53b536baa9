//! Joins a driver's rank with the native one that was recorded in the same process.

use scope_trace::ids::ThreadId;

use crate::error::{Error, Result};
use crate::input::{Rank, Thread, hull};

/// Calls nest only within a thread, so each native thread becomes the driver's that it really was.
pub(super) fn join(driver: Rank, mut rank: Rank, warnings: &mut Vec<String>) -> Result<Rank> {
    if let Some(summary) = [&driver, &rank].into_iter().find(|rank| rank.is_summary()) {
        let cause = "has only totals, so it cannot be merged: nesting needs the single calls";
        return Err(Error::file(summary.sources[0].path(), cause));
    }
    if driver.sampler().is_some() && rank.sampler().is_some() {
        let path = driver.sources[0].path().display();
        warnings.push(format!(
            "{path}: the samples of rank {} are left out, as its trace has its own",
            rank.id
        ));
    }
    let (outer, inner) = (driver.span(), rank.span());
    let is_apart = inner.end < outer.start || outer.end < inner.start;
    if is_apart && driver.call_count() > 0 && rank.call_count() > 0 {
        let [native, driver] = [&rank, &driver].map(|side| side.sources[0].path().display());
        warnings.push(format!(
            "{native}: no call was made during those of {driver}; they may be from different runs"
        ));
    }
    let slices = driver.threads.iter().flat_map(|thread| &thread.slices);
    let rows = slices.map(|slice| slice.row + 1).max().unwrap_or(0);
    let native_main = rank.main_thread();
    let natives = std::mem::replace(&mut rank.threads, driver.threads);
    let twins: Vec<_> = (0..natives.len())
        .map(|index| {
            twin(
                &rank.threads,
                &natives[index],
                Some(ThreadId::at(index)) == native_main,
            )
        })
        .collect();

    if rank.threads.iter().all(|thread| thread.id.is_none())
        && natives.iter().any(|t| t.id.is_some())
    {
        // The driver told no threads apart, so it had one.
        rank.threads
            .iter_mut()
            .for_each(|thread| thread.id = Some(0));
    }
    let mut next_id = rank
        .threads
        .iter()
        .filter_map(|t| t.id)
        .max()
        .map_or(0, |id| id + 1);
    let has_main = rank.threads.iter().any(|thread| thread.is_main);
    let mut places = Vec::with_capacity(natives.len());
    for (mut native, twin) in natives.into_iter().zip(twins) {
        for slice in &mut native.slices {
            (slice.row, slice.source) = (slice.row + rows, driver.sources.len() as u8);
        }
        places.push(twin.unwrap_or(rank.threads.len()) as u32);
        if let Some(thread) = twin.map(|twin| &mut rank.threads[twin]) {
            thread.span = hull([thread.span.clone(), native.span]);
            thread.slices.append(&mut native.slices);
        } else {
            let is_main = native.is_main && !has_main;
            rank.threads.push(Thread {
                id: Some(next_id),
                is_main,
                ..native
            });
            next_id += 1;
        }
    }
    if let Some(companion) = &mut rank.companion {
        companion.move_threads(&places);
    }

    if driver.frame_count > 0 {
        let (path, id) = (driver.sources[0].path().display(), rank.id);
        warnings.push(format!("{path}: the frames of rank {id} are left out"));
    }
    rank.dropped = rank.dropped.saturating_add(driver.dropped);
    rank.ended = rank.ended.max(driver.ended);
    // Both sides have read the kernel's account of the same threads.
    let thread_times = std::mem::take(&mut rank.totals.thread_times);
    rank.totals.add(&driver.totals);
    if !thread_times.is_empty() {
        rank.totals.thread_times = thread_times;
    }
    rank.usage = rank.usage.or(driver.usage);
    rank.driver = driver.companion;
    rank.metadata.extend(driver.metadata);
    rank.sources.splice(..0, driver.sources);
    Ok(rank)
}

/// The driver's thread that has the same id in the system, or else that is also the main one.
fn twin(drivers: &[Thread], native: &Thread, is_main: bool) -> Option<usize> {
    let same_id = |thread: &Thread| thread.native_id != 0 && thread.native_id == native.native_id;
    let main = || {
        let could_be =
            |thread: &Thread| thread.native_id == 0 || native.native_id == 0 || native.is_main;
        drivers
            .iter()
            .position(|thread| is_main && thread.is_main && could_be(thread))
    };
    drivers.iter().position(same_id).or_else(main)
}

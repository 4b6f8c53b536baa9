//! What input profiles hold beyond our model, and an import passes on as it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use scope_trace::hdf5_file;

use crate::error::{At, Result};
use crate::input::hdf5::values::{self, Table};
use crate::input::hdf5::{Index, PASSENGERS};
use crate::run::Run;

/// The groups that are written anew from the model.
const MODELLED: [&str; 5] = [
    "events",
    "rank_region_index",
    "region_table",
    "scope",
    "thread_table",
];
const MODELLED_EVENTS: [&str; 6] = [
    "start_deltas",
    "durations",
    "start_times",
    "end_times",
    "thread_ids",
    "task_ids",
];

/// The integer columns beside `index`, in the order of [`ThreadRow::numbers`].
pub(super) const NUMBERS: [&str; 5] = ["ident", "native_id", "start_ns", "end_ns", "cpu_ns"];

#[derive(Clone, Debug)]
pub(super) struct ThreadRow {
    pub name: String,
    pub daemon: i8,
    pub numbers: [i64; 5],
}

/// What Python adds to a row of the index. Each is empty if there is none.
#[derive(Debug, Default)]
pub(super) struct Annotations {
    pub source_text: String,
    pub tags: String,
    /// A JSON list with an item for each call, in the order of the input.
    pub event_metadata: String,
}

#[derive(Debug, Default)]
pub(super) struct Carried {
    profiles: Vec<PathBuf>,
    /// By rank and region.
    annotations: FxHashMap<(u32, u32), Annotations>,
    none: Annotations,
    /// By rank and index.
    pub threads: BTreeMap<(u32, i64), ThreadRow>,
    /// Each thing that could not be passed on, with the reason.
    left_out: BTreeMap<String, &'static str>,
}

impl Carried {
    pub(super) fn read(run: &Run) -> Result<Self> {
        let mut carried = Self {
            profiles: run.profiles.clone(),
            ..Self::default()
        };
        let ids = (0..)
            .zip(run.regions())
            .map(|(id, region)| (region.name.as_str(), id))
            .collect();
        for path in &run.profiles {
            carried.read_tables(path, &ids).at(path)?;
        }
        if run.is_summary()
            && run
                .ranks()
                .iter()
                .any(|r| !r.is_summary() && r.call_count() > 0)
        {
            let reason = "other ranks have only totals, and a profile has one layout";
            carried
                .left_out
                .insert("every single call".to_owned(), reason);
        }
        Ok(carried)
    }

    fn read_tables(&mut self, path: &Path, ids: &FxHashMap<&str, u32>) -> hdf5::Result<()> {
        let file = hdf5_file::open(path)?;
        if values::attribute(&file, "storage_layout").as_deref() == Some("aggregate") {
            return Ok(());
        }
        let index = Index::read(&file, path, false, &mut Vec::new())?;
        let mut carry = |name, field: fn(&mut Annotations) -> &mut String| -> hdf5::Result<()> {
            for (row, text) in index.rows.iter().zip(index.table.texts(name)?) {
                if let Some(&id) = ids
                    .get(index.name(row))
                    .filter(|_| !matches!(&*text, "" | "[]"))
                {
                    *field(self.annotations.entry((row.rank, id)).or_default()) = text;
                }
            }
            Ok(())
        };
        carry("source_texts", |row| &mut row.source_text)?;
        carry("tags", |row| &mut row.tags)?;
        carry("event_metadata", |row| &mut row.event_metadata)?;

        if let Some(table) = Table::open(&file, "thread_table", "ranks")? {
            let columns = NUMBERS.iter().map(|name| table.numbers(name, -1));
            let columns = columns.collect::<hdf5::Result<Vec<_>>>()?;
            let (daemons, names) = (table.numbers("daemon", 0)?, table.texts("name")?);
            let keys = table
                .naturals("ranks")?
                .into_iter()
                .zip(table.naturals("index")?);
            for (row, (key, name)) in keys.zip(names).enumerate() {
                let numbers = std::array::from_fn(|slot| columns[slot][row]);
                self.threads.insert(
                    key,
                    ThreadRow {
                        name,
                        daemon: daemons[row] as i8,
                        numbers,
                    },
                );
            }
        }

        for name in file.group("events")?.member_names()? {
            let reason = match name.as_str() {
                name if MODELLED_EVENTS.contains(&name) => continue,
                name if PASSENGERS.iter().any(|(passenger, _)| *passenger == name) => continue,
                "call_ids" | "parent_ids" => "readers rebuild the nesting from the times",
                _ => "it is not a known column",
            };
            self.left_out.insert(format!("/events/{name}"), reason);
        }
        Ok(())
    }

    pub(super) fn annotations(&self, rank: u32, region: u32) -> &Annotations {
        self.annotations.get(&(rank, region)).unwrap_or(&self.none)
    }

    /// For a row whose calls were written in another order than they were read.
    pub(super) fn forget_event_metadata(&mut self, run: &Run, rank: u32, region: u32) {
        if let Some(row) = self.annotations.get_mut(&(rank, region))
            && !std::mem::take(&mut row.event_metadata).is_empty()
        {
            let what = format!("the event_metadata of {:?}", run.name(region));
            self.left_out
                .insert(what, "those calls are written in another order");
        }
    }

    /// Copies each group and dataset that is not modelled. Of two with one name, the first wins.
    pub(super) fn copy_into(&mut self, target: &hdf5::File) -> hdf5::Result<()> {
        for path in &self.profiles {
            let file = hdf5_file::open(path)?;
            for name in file
                .member_names()?
                .iter()
                .filter(|name| !MODELLED.contains(&name.as_str()))
            {
                let object = file.group(name).map(|group| (*group).clone());
                let object = object.or_else(|_| file.dataset(name).map(|data| (**data).clone()));
                let reason = match object {
                    // The keys of further profiles' metadata come through the model.
                    _ if target.link_exists(name) && name == "metadata" => continue,
                    _ if target.link_exists(name) => "an earlier input has one too",
                    Ok(object) => {
                        object.copy_to(target, name)?;
                        continue;
                    }
                    Err(_) => "it is neither a group nor a dataset",
                };
                self.left_out
                    .insert(format!("/{name} of {}", path.display()), reason);
            }
        }
        Ok(())
    }

    /// One warning for each reason.
    pub(super) fn left_out(&self) -> Vec<String> {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for (what, reason) in &self.left_out {
            by_reason.entry(reason).or_default().push(what.as_str());
        }
        let warning =
            |(reason, what): (_, Vec<_>)| format!("left out {}: {reason}", what.join(", "));
        by_reason.into_iter().map(warning).collect()
    }
}

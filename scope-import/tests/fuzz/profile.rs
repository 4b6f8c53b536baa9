//! HDF5 profiles. The container is the HDF5 library's to parse, so the damage is to what it holds.

use std::fs;
use std::path::Path;

use hdf5::types::TypeDescriptor::{Integer, Unsigned};
use hdf5::{Dataset, Group};
use scope_tests::{Dice, Run, Scratch, fuzz};

use crate::support::{Cli, run_of};
use crate::{read, traces};

fn datasets(group: &Group) -> Vec<Dataset> {
    let mut found = group.datasets().unwrap();
    found.extend(group.groups().unwrap().iter().flat_map(datasets));
    found
}

/// Changes one number of a dataset, or its length, shape or type, or removes it.
fn damage(file: &hdf5::File, dice: &mut Dice) {
    let dataset = dice.pick(&datasets(file)).clone();
    let (name, kind) = (dataset.name(), dataset.dtype().unwrap().to_descriptor());
    let mut numbers = match kind {
        Ok(Integer(_) | Unsigned(_)) => dataset.read_raw::<i64>().unwrap(),
        _ => vec![1; dataset.size()],
    };
    let (at, how) = (dice.below(numbers.len()), dice.below(10));
    if let Some(number) = numbers.get_mut(at) {
        let (edge, small) = (dice.edge(), dice.below(5) as i64);
        *number = *dice.pick(&[edge, small, number.wrapping_add(1)]);
    }
    file.unlink(&name).unwrap();
    let builder = file.new_dataset_builder();
    let created = match how {
        0 => return,
        1 => builder.with_data(&numbers[at..]).create(&*name),
        2 => builder.with_data(&numbers.repeat(2)).create(&*name),
        3 => builder.empty::<f32>().shape([2, at]).create(&*name),
        // Chunks that were never written take no space, so a small file can claim any length.
        4 => builder
            .empty::<i64>()
            .chunk(64)
            .shape(1 << 40)
            .create(&*name),
        _ => builder.with_data(&numbers).create(&*name),
    };
    created.unwrap();
}

fn damaged(original: &[u8], path: &Path, dice: &mut Dice) -> Vec<u8> {
    fs::write(path, original).unwrap();
    let file = hdf5::File::open_rw(path).unwrap();
    // Without our own group, it is read as scope-profiler's files are.
    if dice.below(2) == 0 {
        file.unlink("scope").unwrap();
    }
    damage(&file, dice);
    file.close().unwrap();
    fs::read(path).unwrap()
}

#[test]
fn a_damaged_profile_is_read_or_refused() {
    let (source, scratch) = (run_of(traces::full_run()), Scratch::new());
    source.cli("run -q -o whole.h5").succeeds();
    let original = fs::read(source.join("whole.h5")).unwrap();
    fuzz(
        120,
        |dice| {
            // A process that another test starts meanwhile inherits the file's lock.
            let draft = Scratch::new();
            damaged(&original, &draft.join("draft.h5"), dice)
        },
        |bytes, dice| {
            scratch.write("run", bytes);
            read(&scratch, dice);
        },
    );
}

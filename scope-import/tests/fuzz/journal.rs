//! The files of a journal.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use scope_tests::{Dice, Scratch, fuzz};

use crate::{read, survive};

const NOTES_HEADER: usize = 24;

/// The path and contents of each file that a run would leave if it were killed.
static JOURNAL: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let config = scope::Config::new(scratch.join("run/p")).rank(0);
    let session = config.journal(true).start().unwrap();
    let _open = scope::Region::new("open").enter();
    for step in 0..3 {
        let frame = scope::frame(step);
        scope::region!("step");
        scope::Region::new("kernel").enter().stop();
        frame.set("residual", 0.5);
        if step == 0 {
            session.reset().unwrap();
        }
    }
    let entries = |path: PathBuf| path.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = entries(scratch.join("run"))
        .filter(|path| path.is_dir())
        .flat_map(entries);
    let copy = |path: PathBuf| {
        (
            path.strip_prefix(scratch.path()).unwrap().to_owned(),
            fs::read(&path).unwrap(),
        )
    };
    files.map(copy).collect()
});

fn damage_file(name: &str, damage: impl Fn(&[u8], &mut Dice) -> Vec<u8>) {
    let (path, original) = JOURNAL
        .iter()
        .find(|(path, _)| path.ends_with(name))
        .unwrap();
    fuzz(
        40,
        |dice| damage(original, dice),
        |bytes, dice| {
            let scratch = Scratch::new();
            JOURNAL
                .iter()
                .for_each(|(path, whole)| _ = scratch.write(path, whole));
            scratch.write(path, bytes);
            survive(&scratch, "inspect run");
            survive(&scratch, "recover run");
            read(&scratch, dice);
        },
    );
}

#[test]
fn a_journal_with_a_damaged_log_is_recovered_or_refused() {
    damage_file("thread0", |original, dice| {
        let used = original.iter().rposition(|&byte| byte != 0).unwrap() + 16;
        let (events, unused) = original.split_at(used.min(original.len()));
        [&dice.damage(events), unused].concat()
    });
}

#[test]
fn a_journal_with_a_damaged_note_is_recovered_or_refused() {
    damage_file("notes", |original, dice| {
        let (header, mut rest) = original.split_at(NOTES_HEADER);
        let mut notes = Vec::new();
        while let Some(length @ 1..) = rest.first_chunk().map(|bytes| u32::from_le_bytes(*bytes)) {
            notes.push(rest.split_off(..8 + length as usize).unwrap()[8..].to_vec());
        }
        let (one, other) = (dice.below(notes.len()), dice.below(notes.len()));
        match dice.below(6) {
            0 => notes.swap(one, other),
            1 => drop(notes.remove(one)),
            _ => notes[one] = dice.damage(&notes[one]),
        }
        let mut bytes = header.to_vec();
        for note in notes {
            bytes.extend(
                [note.len() as u32, crc32fast::hash(&note)]
                    .map(u32::to_le_bytes)
                    .concat(),
            );
            bytes.extend(note);
        }
        bytes
    });
}

//! What imports must not do. Each rule returns its faults as text.

use std::collections::{BTreeMap, BTreeSet};

use crate::imports::{Imports, Target};
use crate::modules::File;

/// The most imports that are quoted for one step of a circle.
const MOST_QUOTED: usize = 3;

fn shown(file: &[String]) -> String {
    if file.is_empty() {
        "crate".to_owned()
    } else {
        file.join("::")
    }
}

/// The imports within the crate: from which file, to which, and in words.
fn inner(imports: &Imports) -> impl Iterator<Item = (&File, &File, String)> {
    imports.iter().filter_map(|(from, target)| match target {
        Target::Item { file, name } => Some((
            from,
            file,
            format!("{} uses {}::{name}", shown(from), shown(file)),
        )),
        _ => None,
    })
}

/// The circles among the entries of each folder: its files, its `mod.rs`, and its subfolders, each
/// taken as a whole. Any circle of files shows as one of these, in the folder that holds them all.
pub fn circles(imports: &Imports) -> Vec<String> {
    // An entry is a folder and a name in it. The folder's own file has no name.
    type Entry<'a> = (&'a [String], Option<&'a String>);
    let mut steps = BTreeMap::<Entry, BTreeMap<Entry, Vec<String>>>::new();
    for (from, to, words) in inner(imports) {
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        let [from, to] = [from, to].map(|file| (&file[..shared], file.get(shared)));
        steps
            .entry(from)
            .or_default()
            .entry(to)
            .or_default()
            .push(words);
    }
    let reached_from = |start| {
        let (mut reached, mut next) = (BTreeSet::new(), vec![start]);
        while let Some(entry) = next.pop() {
            let onward = steps
                .get(&entry)
                .into_iter()
                .flat_map(BTreeMap::keys)
                .copied();
            next.extend(onward.filter(|&entry| reached.insert(entry)));
        }
        reached
    };
    let circle_through = |start| {
        let mut reached = reached_from(start);
        reached.retain(|&entry| reached_from(entry).contains(&start));
        (!reached.is_empty()).then_some(reached)
    };
    let circles: BTreeSet<_> = steps.keys().copied().filter_map(circle_through).collect();
    let describe = |circle: BTreeSet<Entry>| {
        let name =
            |(folder, name): &Entry| shown(&Vec::from_iter(folder.iter().chain(*name).cloned()));
        let mut text = Vec::from_iter(circle.iter().map(name)).join(", ") + " import each other";
        let within = circle
            .iter()
            .flat_map(|from| &steps[from])
            .filter(|(to, _)| circle.contains(*to));
        for (_, words) in within {
            text += &format!("\n    {}", words[..words.len().min(MOST_QUOTED)].join("; "));
            text += if words.len() > MOST_QUOTED {
                "; ..."
            } else {
                ""
            };
        }
        text
    };
    circles.into_iter().map(describe).collect()
}

/// The imports from a later one of `rooms`. Files outside the rooms come before them all.
pub fn out_of_order(imports: &Imports, rooms: &[&str]) -> Vec<String> {
    let position = |file: &File| rooms.iter().position(|room| is_in(file, room));
    let backward = inner(imports).filter(|(from, to, _)| position(from) < position(to));
    let absent = rooms.iter().filter_map(|room| absence(imports, room));
    absent.chain(backward.map(|(_, _, words)| words)).collect()
}

/// Where `room` uses clap, or prints.
pub fn talk_to_the_user(imports: &Imports, room: &str) -> Vec<String> {
    const PRINTING: [&str; 7] = [
        "print!",
        "println!",
        "eprint!",
        "eprintln!",
        "dbg!",
        "stdout",
        "stderr",
    ];
    let talk = imports.iter().filter_map(|(file, target)| {
        let Target::Outside(path) = target else {
            return None;
        };
        let talks = path[0].starts_with("clap") || PRINTING.contains(&path.last()?.as_str());
        (talks && is_in(file, room)).then(|| format!("{} uses {}", shown(file), shown(path)))
    });
    absence(imports, room).into_iter().chain(talk).collect()
}

fn is_in(file: &File, room: &str) -> bool {
    file.first().is_some_and(|first| first == room)
}

/// A rule about a room that has been renamed must not pass for lack of files.
fn absence(imports: &Imports, room: &str) -> Option<String> {
    let exists = imports.iter().any(|(file, _)| is_in(file, room));
    (!exists).then(|| format!("there is no {room}"))
}

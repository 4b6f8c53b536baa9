//! `scope-import` as a library.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::hash::Hash;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use scope_import::{
    Call, Calls, Error, Location, Node, Profile, Rank, RegionInfo, Result, Run, Stats, Thread,
};

use crate::{Plain, Shared};

implements!(Run, Rank => Shared + Default + 'static);
implements!(Thread, Profile => Plain + Clone + Default);
implements!(Calls<'static> => Shared + Iterator<Item = Result<Call>>);
implements!(Call, Node => Plain + Copy + Eq);
implements!(Stats => Plain + Copy + Default + Eq);
implements!(Location => Plain + Clone + Default + Eq + Hash + Display);
implements!(RegionInfo => Plain + Clone + Default + Eq);
implements!(Error => Shared + std::error::Error + From<io::Error> + 'static);

fn run(inputs: impl IntoIterator<Item: AsRef<Path>>) {
    let _: std::result::Result<Run, Error> = Run::open(inputs);
    let _: fn(&Run) -> &str = Run::label;
    let _: fn(&Run) -> &BTreeMap<String, String> = Run::metadata;
    let _: fn(&Run) -> &[Rank] = Run::ranks;
    let _: fn(&Run) -> &[RegionInfo] = Run::regions;
    let _: fn(&Run, u32) -> &str = Run::name;
    let _: fn(&Run, u32) -> Option<&Location> = Run::location;
    let _: fn(&Run, &str) -> Option<u32> = Run::find_region;
    let _: fn(&Run) -> Range<i64> = Run::span;
    let _: fn(&Run) -> i64 = Run::wall_ns;
    let _: [fn(&Run) -> u64; 2] = [Run::call_count, Run::dropped];
    let _: fn(&Run) -> bool = Run::is_summary;
    let _: fn(&Run) -> Result<Profile> = Run::profile;
}

fn rank(rank: &Rank) {
    let _: (u32, u64) = (rank.id, rank.dropped);
    let _: Vec<Thread> = rank.threads.clone();
    let _: BTreeMap<String, String> = rank.metadata.clone();
    let _: fn(&Rank) -> Range<i64> = Rank::span;
    let _: fn(&Rank) -> u64 = Rank::call_count;
    let _: fn(&Rank) -> bool = Rank::is_summary;
    let _: fn(&Rank, usize) -> Result<Calls<'_>> = Rank::calls;
}

fn thread(thread: Thread) -> (String, u64, bool, Range<i64>) {
    let _: fn(&Thread) -> u64 = Thread::call_count;
    (thread.name, thread.native_id, thread.is_main, thread.span)
}

/// Users can write out all of a call's fields, so it can gain none.
fn call(region: u32, start: i64, end: i64) -> Call {
    Call { region, start, end }
}

fn profile(node: Node) -> (Option<u32>, u32, Stats) {
    let _: fn(&Profile) -> &[Node] = Profile::nodes;
    let _: fn(&Profile) -> Vec<(u32, Stats)> = Profile::regions;
    let _: fn(&Profile) -> Vec<(u32, usize)> = Profile::depth_first;
    (node.parent, node.region, node.stats)
}

fn stats(of: Stats) -> (u64, [i64; 4], Range<i64>) {
    let _: fn(&mut Stats, &Stats) = Stats::add;
    let times = [of.total_ns, of.exclusive_ns, of.min_ns, of.max_ns];
    (of.calls, times, of.first_start..of.last_end)
}

fn region(region: RegionInfo) -> (String, Vec<Location>) {
    (region.name, region.locations)
}

fn location(at: Location) -> (String, [Option<u32>; 4]) {
    (at.file, [at.line, at.column, at.end_line, at.end_column])
}

fn errors(error: Error) -> Result<(PathBuf, String), ()> {
    let _: fn(String) -> Error = Error::Usage;
    let _: fn(io::Error) -> Error = Error::Io;
    match error {
        Error::File { path, cause, .. } => Ok((path, cause)),
        _ => Err(()),
    }
}

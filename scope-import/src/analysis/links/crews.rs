//! Who ran each call path of a rank, and how long each of them was in it.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use scope_trace::ids::{NodeId, ThreadId};
use scope_trace::tree::Stats;

use super::places::{Place, PlaceId, Places};
use super::stay::StaySums;
use crate::input::hull;
use crate::run::relays;

/// Index into a rank's crews.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CrewId(pub u32);

/// The threads that worked for one call path, or a single thread that works for nobody.
#[derive(Clone, Debug)]
pub(crate) struct Crew {
    /// The thread whose tree it is in.
    pub root: ThreadId,
    /// Threads that follow one another share a lane, and count as one.
    pub lanes: Vec<Vec<ThreadId>>,
    /// What its times are divided by: its lanes, or those of a crew around it that has more.
    pub width: usize,
    /// Whether it is more than its root.
    pub is_adopted: bool,
}

/// What one thread of a crew did on one call path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Work {
    pub crew: CrewId,
    pub lane: u32,
    pub thread: ThreadId,
    pub node: NodeId,
    pub stats: Stats,
    /// The time that it was here or below, without what it did for other parents meanwhile.
    pub total_ns: i64,
    pub own_ns: i64,
    /// The time that it was here, and in nothing below, while others worked for it.
    pub waited_ns: i64,
}

type Tallies = FxHashMap<PlaceId, StaySums>;

/// `tallies` are by thread. The work comes in order of root, crew and lane.
pub(super) fn settle(places: &Places, tallies: &[Tallies]) -> (Vec<Crew>, Vec<Work>) {
    let heads = heads(places, tallies);
    let mut spans = BTreeMap::<PlaceId, BTreeMap<ThreadId, Range<i64>>>::new();
    for (thread, tallies) in (0..).map(ThreadId).zip(tallies) {
        for (place, tally) in tallies {
            let of_crew = spans.entry(heads[place.index()]).or_default();
            let span = of_crew.entry(thread).or_insert(tally.span.clone());
            *span = hull([span.clone(), tally.span.clone()]);
        }
    }

    let (mut crews, mut ids) = (Vec::<Crew>::new(), FxHashMap::<PlaceId, CrewId>::default());
    let mut lanes = FxHashMap::default();
    for (head, spans) in spans {
        let outer = std::iter::successors(places.parent(head), |&it| places.parent(it));
        let outer = { outer }.find_map(|it| ids.get(&heads[it.index()]));
        let outer = outer.map(|id| &crews[id.0 as usize]);
        let of_crew = relays(spans);
        for (lane, threads) in (0..).zip(&of_crew) {
            lanes.extend(threads.iter().map(|&thread| ((head, thread), lane)));
        }
        let crew = Crew {
            root: outer.map_or_else(|| root_of(places, head), |it| it.root),
            width: of_crew.len().max(outer.map_or(1, |it| it.width)),
            lanes: of_crew,
            is_adopted: places.get(head) == Place::Crew,
        };
        ids.insert(head, CrewId(crews.len() as u32));
        crews.push(crew);
    }

    let mut work = Vec::new();
    for (thread, tallies) in (0..).map(ThreadId).zip(tallies) {
        let flat = |it: &StaySums| it.own_ns.saturating_add(it.waited_ns);
        let mut totals = BTreeMap::from_iter(tallies.iter().map(|(&at, it)| (at, flat(it))));
        while let Some((place, total_ns)) = totals.pop_last() {
            if let Some(parent) = places.parent(place) {
                let sum = totals.entry(parent).or_default();
                *sum = sum.saturating_add(total_ns);
            }
            // A helper from outside a path's crew counts further down, where it belongs to one.
            let (head, tally) = (heads[place.index()], tallies.get(&place));
            if let (Some(node), Some(&lane)) = (places.path(place), lanes.get(&(head, thread))) {
                work.push(Work {
                    crew: ids[&head],
                    lane,
                    thread,
                    node,
                    stats: tally.map(|it| it.stats).unwrap_or_default(),
                    // A crew shares its node with its call, which has the total.
                    total_ns: if place == head { 0 } else { total_ns },
                    own_ns: tally.map_or(0, |it| it.own_ns),
                    waited_ns: tally.map_or(0, |it| it.waited_ns),
                });
            }
        }
    }
    work.sort_by_key(|it| (crews[it.crew.0 as usize].root, it.crew, it.lane));
    (crews, work)
}

fn root_of(places: &Places, place: PlaceId) -> ThreadId {
    let mut outwards = std::iter::successors(Some(place), |&it| places.parent(it));
    let root = outwards.find_map(|it| match places.get(it) {
        Place::Root(thread) => Some(thread),
        _ => None,
    });
    root.unwrap_or_default()
}

/// For each place, the root or crew whose threads ran it.
///
/// A thread that forks often does a part of the work itself, and need not say so. Its calls count as
/// the crew's if the crew calls the same region, and is at work for most of their time.
fn heads(places: &Places, tallies: &[Tallies]) -> Vec<PlaceId> {
    let mut alongside = FxHashMap::<PlaceId, i64>::default();
    for (&place, tally) in tallies.iter().flatten() {
        let sum = alongside.entry(place).or_default();
        *sum = sum.saturating_add(tally.alongside_ns);
    }
    let (mut crew_of, mut called) = (FxHashMap::default(), FxHashSet::default());
    for place in places.ids() {
        match (places.get(place), places.parent(place)) {
            (Place::Crew, Some(call)) => _ = crew_of.insert(call, place),
            (Place::Call(region), Some(parent)) => _ = called.insert((parent, region)),
            _ => {}
        }
    }
    let mut heads = Vec::<PlaceId>::new();
    for place in places.ids() {
        heads.push(match (places.get(place), places.parent(place)) {
            (Place::Call(region), Some(parent)) => {
                let crew = crew_of.get(&parent).copied();
                let is_alongside = alongside.get(&place).is_some_and(|&ns| ns > 0);
                crew.filter(|&crew| is_alongside && called.contains(&(crew, region)))
                    .unwrap_or(heads[parent.index()])
            }
            _ => place,
        });
    }
    heads
}

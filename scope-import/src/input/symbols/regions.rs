//! Gives the regions that stand for code their final names, files and lines.
//!
//! The recorder had only a symbol table and its own process to go by: `inner`, `helper #2`. Here
//! they become `solver::sweep::inner` and `helper (mesh.c:7)`, the same on every rank. The copies
//! that a compiler made of one procedure get one name, and so become one region.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use scope_trace::ids::FunctionId;
use scope_trace::names::{Place, SourceLine};
use scope_trace::openmp::Construct;
use scope_trace::{CodeAddress, CodeRegion, Extras, Location, RegionInfo, binaries};

use super::lookup::look_up_some;
use super::names::Names;
use crate::error::Result;
use crate::input::parts::{Input, Part};

/// What tells one piece of code from another of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Claimant {
    function: FunctionId,
    /// The overloads of a C++ function differ only in this.
    line: Option<SourceLine>,
    /// Without lines, so do two private procedures only in where they begin in the file.
    offset: Option<u64>,
}

/// Renames the regions of `inputs`. Those whose binary cannot be read keep the recorder's names.
pub(crate) fn name_regions(inputs: &mut [Input]) -> Result<()> {
    let parts = inputs.iter_mut().flat_map(|input| &mut input.parts);
    let mut parts = Vec::from_iter(parts.filter(|part| part.has_code_regions));
    let sources = parts.iter().map(|part| &part.rank);
    let sources = sources.filter_map(|rank| Some((rank, rank.companion.as_ref()?)));
    let mut asked = FxHashSet::default();
    let names = look_up_some(
        &Vec::from_iter(sources),
        |Extras { code, modules, .. }| {
            let builds = Vec::from_iter(modules.iter().map(binaries::name));
            // The ranks mostly have the same procedures.
            let is_new = |region: &&CodeRegion| {
                let CodeAddress { module, address } = region.at;
                let loaded = modules
                    .get(module as usize)
                    .zip(builds.get(module as usize));
                loaded.is_some_and(|(it, build)| {
                    asked.insert((build.clone(), address.wrapping_sub(it.bias)))
                })
            };
            let regions = code.regions.iter().filter(is_new);
            regions.flat_map(|it| probes(it.at, it.length)).collect()
        },
    );

    let mut claims = Claims::default();
    let renamed = parts.iter_mut().map(|part| claims.rename(part, &names));
    let renamed = renamed.collect::<Result<Vec<_>>>()?;
    for (part, renamed) in parts.into_iter().zip(renamed) {
        for (region, claimant) in renamed {
            claims.settle(&mut part.regions[region], claimant, &names);
        }
    }
    if let Some(input) = inputs.first_mut() {
        input.warnings.extend_from_slice(names.warnings());
    }
    Ok(())
}

/// Who wants each name.
#[derive(Default)]
struct Claims {
    by_code: FxHashMap<String, BTreeSet<Claimant>>,
    /// The names that the program gave, which never change.
    by_hand: FxHashSet<String>,
}

impl Claims {
    /// Gives regions the plain names of their code. Returns those regions.
    fn rename(&mut self, part: &mut Part, names: &Names) -> Result<Vec<(usize, Claimant)>> {
        let extras = part.rank.companion.as_ref().map(|it| it.extras());
        let Extras { code, modules, .. } = extras.transpose()?.unwrap_or_default();
        let (mut renamed, mut is_renamed) = (Vec::new(), vec![false; part.regions.len()]);
        for CodeRegion {
            region,
            at,
            is_entry,
            length,
            pattern,
        } in code.regions
        {
            let places = names
                .of(&part.rank)
                .known(at.module, at.address)
                .unwrap_or_default();
            let place = if is_entry {
                places.first()
            } else if pattern == Construct::Barrier.pattern() {
                // GCC gives the barrier after a loop no line of its own. It has that of the code
                // before it, which may have been inlined from anywhere.
                let name = |place: &Place| &names.function(place.function).name;
                places.iter().rfind(|it| name(it) == name(&places[0]))
            } else {
                places.last()
            };
            let Some(place) = place.filter(|it| names.function(it.function).is_named) else {
                continue;
            };
            let (region, function) = (region as usize, names.function(place.function));
            let offset = at.address.wrapping_sub(modules[at.module as usize].bias);
            let line = place.line.map(|it| it.line);
            let name = CodeRegion::name(&pattern, &function.name, line, offset);
            let claimant = Claimant {
                function: place.function,
                line: place.line,
                offset: (is_entry && place.line.is_none()).then_some(offset),
            };
            self.by_code
                .entry(name.clone())
                .or_default()
                .insert(claimant);
            let is_whole = pattern == CodeRegion::PROCEDURE;
            let start = function.declared.filter(|_| is_whole).or(place.line);
            part.regions[region].name = name;
            if let Some(start) = start {
                let mut location = location(start, names);
                let lines = probes(at, length).filter_map(|(module, address)| {
                    let place = names.of(&part.rank).known(module, address)?.first()?;
                    place
                        .line
                        .filter(|it| it.file == start.file && place.function == claimant.function)
                });
                location.end_line = lines
                    .map(|it| it.line)
                    .max()
                    .filter(|&end| end > start.line);
                part.regions[region].locations = vec![location];
            }
            is_renamed[region] = true;
            renamed.push((region, claimant));
        }
        for (region, is_renamed) in part.regions.iter().zip(is_renamed) {
            if !is_renamed && !self.by_hand.contains(&region.name) {
                self.by_hand.insert(region.name.clone());
            }
        }
        Ok(renamed)
    }

    /// Where a name has several owners, adds the least that tells this one from the others.
    fn settle(&self, region: &mut RegionInfo, claimant: Claimant, names: &Names) {
        let rivals = &self.by_code[&region.name];
        if rivals.len() == 1 && !self.by_hand.contains(&region.name) {
            return;
        }
        let library = |it: &Claimant| names.function(it.function).library.clone();
        let place = |it: &Claimant| {
            it.line
                .map_or_else(|| library(it), |line| names.brief(line))
        };
        // An edit moves a line, and a comparison with an earlier run goes by the name.
        let file = |it: &Claimant| {
            let place = place(it);
            place
                .rsplit_once(':')
                .map_or(&*place, |(file, _)| file)
                .to_owned()
        };
        let whole = |it: &Claimant| match it.offset {
            Some(offset) => format!("{}+{offset:#x}", library(it)),
            None => format!("{} in {}", place(it), library(it)),
        };
        let marks: [&dyn Fn(&Claimant) -> String; 2] = [&file, &place];
        let is_distinct = |mark: &&dyn Fn(&Claimant) -> String| {
            rivals
                .iter()
                .all(|it| *it == claimant || mark(it) != mark(&claimant))
        };
        let mark = marks.into_iter().find(is_distinct).unwrap_or(&whole);
        let marked = |text| format!("{text} ({})", mark(&claimant));
        region.name = match Construct::of(&region.name) {
            Some((construct, place)) => construct.name(&marked(place)),
            None => marked(&region.name),
        };
        if let Some(line) = claimant.line.filter(|_| {
            rivals
                .iter()
                .any(|it| it.function == claimant.function && *it != claimant)
        }) {
            let end_line = region.locations.first().and_then(|it| it.end_line);
            region.locations = vec![location(line, names)];
            region.locations[0].end_line = end_line;
        }
    }
}

/// The first address of a function, and enough of its others to find its last line. Debug
/// information says only where a function begins.
fn probes(at: CodeAddress, length: u32) -> impl Iterator<Item = (u32, u64)> {
    const MOST: usize = 1024;
    let offsets = (0..length.max(1)).step_by((length as usize / MOST).max(4));
    offsets.map(move |offset| (at.module, at.address.wrapping_add(offset.into())))
}

fn location(start: SourceLine, names: &Names) -> Location {
    Location::new(names.file(start.file), Some(start.line))
}

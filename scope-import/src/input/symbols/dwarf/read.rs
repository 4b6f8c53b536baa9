//! Answers the addresses of one binary, unit by unit.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::describe::{Describer, Description};
use super::inlined;
use super::lines::{self, Position};
use super::unit::{Dwarf, Reader, Unit, Units, within};
use crate::input::symbols::elf::{Elf, Fault, Sections};

/// What one unit knows.
#[derive(Debug, Default)]
pub(crate) struct Answers {
    pub functions: Vec<Description>,
    pub files: Vec<String>,
    /// Each address, by its place among the wanted ones, and how many of `steps` are its own.
    pub addresses: Vec<(u32, u32)>,
    /// For each address, from the outermost function inwards.
    pub steps: Vec<Step>,
    /// What kept it from knowing more.
    pub fault: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    /// Index into [`Answers::functions`]. Line tables alone have none for most outermost functions.
    pub function: Option<u32>,
    /// Index into [`Answers::files`], and the line or 0.
    pub position: Option<(u32, u32)>,
}

/// What every unit of a binary needs.
struct Binary<'u, 'a> {
    describer: Describer<'u, 'a>,
    package: Option<gimli::DwarfPackage<Reader<'a>>>,
    endian: gimli::RunTimeEndian,
    addresses: &'u [u64],
}

/// Looks up the sorted `addresses` in `debug`, which may have a supplement (from `dwz`) and a
/// package (a `.dwp` file).
pub(crate) fn read(
    debug: &Elf,
    supplement: Option<&Elf>,
    package: Option<&Elf>,
    addresses: &[u64],
) -> Result<Vec<Answers>, Fault> {
    let endian = debug.endian()?;
    let (sections, shared) = (debug.dwarf()?, supplement.map(Elf::dwarf).transpose()?);
    let dwarf = sections.borrow_with_sup(shared.as_ref(), |it| Reader::new(it, endian));
    let package = package.map(Elf::package).transpose()?;
    let package = package.as_ref().map(|sections| {
        sections.borrow(
            |it: &Cow<_>| Reader::new(it, endian),
            Reader::new(&[], endian),
        )
    });
    let (units, supplement) = (Units::new(&dwarf), dwarf.sup().map(Units::new));
    let binary = Binary {
        describer: Describer {
            units: &units,
            supplement: supplement.as_ref(),
        },
        package: package.transpose()?,
        endian,
        addresses,
    };
    let failed = |fault: Fault| Answers {
        fault: Some(fault.to_string()),
        ..Answers::default()
    };
    let answer = |header: &_| binary.answer(*header).unwrap_or_else(|it| Some(failed(it)));
    let mut answers: Vec<_> = units.headers.par_iter().filter_map(answer).collect();
    answers.extend(units.fault.map(|it| failed(it.into())));
    Ok(answers)
}

impl<'a> Binary<'_, 'a> {
    fn answer(&self, header: gimli::UnitHeader<Reader<'a>>) -> Result<Option<Answers>, Fault> {
        let unit = Unit::new(self.describer.units.dwarf, header)?;
        let mut ranges = Vec::new();
        for range in unit.dwarf.unit_ranges(&unit.raw)? {
            ranges.push(within(self.addresses, range?));
        }
        ranges.sort_unstable_by_key(|range| range.start);
        let mut wanted = Vec::<u32>::new();
        for range in ranges {
            let next = wanted.last().map_or(0, |last| last + 1);
            wanted.extend(next.max(range.start as u32)..range.end as u32);
        }
        if wanted.is_empty() {
            return Ok(None);
        }
        let addresses: Vec<_> = wanted
            .iter()
            .map(|&it| self.addresses[it as usize])
            .collect();
        let positions = lines::positions(&unit, &addresses)?;
        let question = Question {
            wanted,
            addresses,
            positions,
        };
        let Some(id) = unit.raw.dwo_id else {
            return Ok(Some(question.answer(&unit, self.describer)?));
        };
        // The unit is a skeleton that has only the lines, which are worth having alone.
        self.answer_split(&unit, id, &question)
            .map(Some)
            .or_else(|fault| {
                let fault = Some(fault.to_string());
                Ok(Some(Answers {
                    fault,
                    ..question.answer(&unit, self.describer)?
                }))
            })
    }

    /// With split DWARF, the entries are in the package or in a `.dwo` file beside the object file.
    fn answer_split(
        &self,
        skeleton: &Unit,
        id: gimli::DwoId,
        question: &Question,
    ) -> Result<Answers, Fault> {
        let offset = gimli::DebugInfoOffset(skeleton.raw.offset().0);
        if let Some(package) = &self.package
            && let Some(dwarf) = package.find_cu(id, skeleton.dwarf)?
        {
            return question.answer_split(skeleton.dwarf, offset, &dwarf);
        }
        let name = skeleton
            .raw
            .dwo_name()?
            .ok_or("a split unit names no file")?;
        let path = skeleton.directory().join(skeleton.text(name)?);
        let from_file = |path: &Path| {
            let file = Elf::open(path)?;
            let sections: Sections = file.split_dwarf()?;
            let mut dwarf = sections.borrow(|it| Reader::new(it, self.endian));
            dwarf.make_dwo(skeleton.dwarf);
            question.answer_split(skeleton.dwarf, offset, &dwarf)
        };
        from_file(&path).map_err(|fault| format!("{}: {fault}", path.display()).into())
    }
}

/// The addresses that lie in one unit.
struct Question {
    /// Their places among those of the binary.
    wanted: Vec<u32>,
    addresses: Vec<u64>,
    positions: Vec<Option<Position>>,
}

impl Question {
    /// The skeleton is read again from `parent`, as a unit cannot be lent for less than its life.
    fn answer_split<'a>(
        &self,
        parent: &'a Dwarf<'a>,
        skeleton: gimli::DebugInfoOffset,
        dwarf: &'a Dwarf<'a>,
    ) -> Result<Answers, Fault> {
        let skeleton = Unit::new(parent, parent.unit_header(skeleton)?)?;
        let units = Units::new(dwarf);
        for header in &units.headers {
            let mut unit = Unit::new(dwarf, *header)?;
            if unit.raw.dwo_id == skeleton.raw.dwo_id {
                unit.adopt(&skeleton);
                return Ok(self.answer(
                    &unit,
                    Describer {
                        units: &units,
                        supplement: None,
                    },
                )?);
            }
        }
        Err("it is from another build".into())
    }

    fn answer<'u, 'a>(
        &self,
        unit: &'u Unit<'a>,
        describer: Describer<'u, 'a>,
    ) -> gimli::Result<Answers> {
        let (bodies, innermost) = inlined::bodies(unit, &self.addresses)?;
        let mut answers = Answers::default();
        let mut functions = Vec::with_capacity(bodies.len());
        // A function may be inlined thousands of times.
        let mut by_origin = FxHashMap::default();
        for body in &bodies {
            let next = answers.functions.len() as u32;
            let function = body
                .origin
                .map_or(next, |it| *by_origin.entry(it).or_insert(next));
            if function == next {
                answers
                    .functions
                    .push(describer.describe(unit, body.entry)?);
            }
            functions.push(function);
        }

        let mut files = FxHashMap::default();
        for ((&index, mut position), mut body) in self
            .wanted
            .iter()
            .zip(self.positions.iter().copied())
            .zip(innermost)
        {
            let first = answers.steps.len();
            loop {
                let file = match position.map(|(file, _)| files.entry(file)) {
                    None => None,
                    Some(Entry::Occupied(known)) => *known.get(),
                    Some(Entry::Vacant(new)) => {
                        let path = unit.file(*new.key())?;
                        let file = path.is_some().then_some(answers.files.len() as u32);
                        answers.files.extend(path);
                        *new.insert(file)
                    }
                };
                answers.steps.push(Step {
                    function: body.map(|body| functions[body]),
                    position: file.zip(position.map(|(_, line)| line)),
                });
                let Some((caller, site)) = body.and_then(|body| bodies[body].caller) else {
                    break;
                };
                (body, position) = (Some(caller), site);
            }
            answers.steps[first..].reverse();
            answers
                .addresses
                .push((index, (answers.steps.len() - first) as u32));
        }
        Ok(answers)
    }
}

//! Finds the function that holds an address, and the calls that were inlined into it there.

use gimli::{AttributeValue, Result, UnitOffset};

use super::lines::Position;
use super::unit::{Entry, Unit, within};

/// Deeper inlined calls count for the one that holds them.
const MAX_DEPTH: usize = 256;

/// A function's own code, or a copy of it that was inlined.
pub(super) struct Body {
    pub entry: UnitOffset,
    /// The same for all the copies of one function.
    pub origin: Option<Origin>,
    /// For a copy: the body that it is in, and where that calls it.
    pub caller: Option<(usize, Option<Position>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    InUnit(UnitOffset),
    InFile(gimli::DebugInfoOffset),
}

/// The bodies that hold one of the sorted `addresses`, and for each address the innermost.
pub(super) fn bodies(unit: &Unit, addresses: &[u64]) -> Result<(Vec<Body>, Vec<Option<usize>>)> {
    let (mut bodies, mut innermost) = (Vec::new(), vec![None; addresses.len()]);
    // The depth of each function or copy around the next entry, and its body if it has an address.
    let mut open: Vec<(isize, Option<usize>)> = Vec::new();
    let mut entries = unit.raw.entries_raw(None)?;
    let mut entry = Entry::null();
    while !entries.is_empty() {
        let (depth, mut again) = (entries.next_depth(), entries.clone());
        let Some(form) = entries.read_abbreviation()? else {
            continue;
        };
        entries.skip_attributes(form.attributes())?;
        while open.pop_if(|(outer, _)| *outer >= depth).is_some() {}
        let caller = match (form.tag(), open.last()) {
            (gimli::DW_TAG_subprogram, _) => None,
            (gimli::DW_TAG_inlined_subroutine, Some(&(_, Some(it)))) if open.len() < MAX_DEPTH => {
                Some(it)
            }
            _ => continue,
        };
        again.read_entry(&mut entry)?;
        let mut body = None;
        for range in unit.dwarf.die_ranges(&unit.raw, &entry)? {
            for holder in &mut innermost[within(addresses, range?)] {
                if *holder == caller {
                    body = Some(bodies.len());
                    *holder = body;
                }
            }
        }
        if body.is_some() {
            let caller = caller.map(|caller| (caller, call_site(&entry)));
            let origin = match entry.attr_value(gimli::DW_AT_abstract_origin) {
                Some(AttributeValue::UnitRef(offset)) => Some(Origin::InUnit(offset)),
                Some(AttributeValue::DebugInfoRef(offset)) => Some(Origin::InFile(offset)),
                _ => None,
            };
            bodies.push(Body {
                entry: entry.offset(),
                origin,
                caller,
            });
        }
        open.push((depth, body));
    }
    Ok((bodies, innermost))
}

fn call_site(entry: &Entry) -> Option<Position> {
    let AttributeValue::FileIndex(file) = entry.attr_value(gimli::DW_AT_call_file)? else {
        return None;
    };
    let line = entry
        .attr(gimli::DW_AT_call_line)
        .and_then(|it| it.udata_value());
    Some((file, line.and_then(|it| it.try_into().ok()).unwrap_or(0)))
}

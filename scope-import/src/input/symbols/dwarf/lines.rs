//! A unit's table from addresses to lines.

use gimli::Result;

use super::unit::{Unit, within};

/// A file, by its index in the unit, and a line in it. Line 0 is code that belongs to none.
pub(super) type Position = (u64, u32);

/// The position of each of the sorted `addresses`.
pub(super) fn positions(unit: &Unit, addresses: &[u64]) -> Result<Vec<Option<Position>>> {
    let mut positions = vec![None; addresses.len()];
    let Some(program) = unit.raw.line_program.clone() else {
        return Ok(positions);
    };
    let mut rows = program.rows();
    // Each row holds until the next, in a sequence of ascending addresses.
    let (mut previous, mut is_dropped) = (None, false);
    while let Some((_, row)) = rows.next_row()? {
        let end = row.address();
        match previous {
            None => is_dropped = end == 0,
            Some((begin, position)) if begin < end && !is_dropped => {
                positions[within(addresses, gimli::Range { begin, end })].fill(Some(position));
            }
            Some(_) => {}
        }
        let line = row.line().and_then(|it| u32::try_from(it.get()).ok());
        previous = (!row.end_sequence()).then_some((end, (row.file_index(), line.unwrap_or(0))));
    }
    Ok(positions)
}

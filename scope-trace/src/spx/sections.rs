//! The tag of each section, and the part of [`Extras`] that it holds.

use std::io;

use super::extras::Extras;
use crate::wire::Wire;

pub(super) const MAGIC: &[u8; 8] = b"SCOPESPX";
pub(super) const VERSION: u32 = 2;

macro_rules! sections {
    ($($tag:literal => $field:ident,)+) => {
        /// Hands over the tag of each section, and what fills it.
        pub(super) fn put(
            extras: &Extras,
            mut section: impl FnMut(&[u8; 4], &dyn Fn(&mut Vec<u8>)) -> io::Result<()>,
        ) -> io::Result<()> {
            // A field that has no section does not compile.
            let Extras { $($field,)+ totals, unknown } = extras;
            $(section($tag, &|out| $field.put(out))?;)+
            totals.put_sections(&mut section)?;
            unknown.iter().try_for_each(|(tag, bytes)| section(tag, &|out| out.extend(bytes)))
        }

        /// Returns nothing if the section is broken.
        pub(super) fn take(extras: &mut Extras, tag: [u8; 4], bytes: Vec<u8>) -> Option<()> {
            match &tag {
                $($tag => extras.$field = Wire::take(&mut bytes.as_slice())?,)+
                _ if extras.totals.take_section(&tag, &bytes)? => {}
                _ => extras.unknown.push((tag, bytes)),
            }
            Some(())
        }
    };
}

sections! {
    b"RCID" => recording_id,
    b"REGN" => regions,
    b"THRD" => threads,
    b"SLIC" => slices,
    b"META" => metadata,
    b"WALL" => wall_anchor,
    b"OFFS" => clock_offsets,
    b"DROP" => dropped,
    b"ENDS" => ended,
    b"FRAM" => frames,
    b"SUMM" => summary,
    b"CNTS" => counts,
    b"USAG" => usage,
    b"MODS" => modules,
    b"CODE" => code,
    b"SYMS" => symbols,
    b"SMPL" => sampling,
}

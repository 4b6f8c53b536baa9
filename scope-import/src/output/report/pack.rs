//! Packs a row of the timeline into text, for `page/script/blocks.js` to unpack.
//!
//! Numbers are base-32 digits, the lowest first, with 32 added to all but the last and written in
//! the base64 alphabet. Each block is:
//!
//! | Number | Meaning |
//! |---|---|
//! | gap | from the end of the block before, in units |
//! | length | in units |
//! | tag | for one call, twice its region; for merged calls, twice the number of parts, + 1 |
//! | calls | only if merged: their count |
//! | region, share, own | for each part: the hundredths of the block that it fills, and the 31sts of that which are own time |
//!
//! A region is written as its number + 1, or as 0 for none.

use crate::analysis::timeline::Block;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Packs blocks whose times count from the start of the run.
pub fn pack(row: &[Block], unit: i64) -> String {
    let mut text = String::new();
    let mut now = 0;
    for block in row {
        for time in [block.start, block.end] {
            let time = (time / unit).max(now);
            push(&mut text, time.abs_diff(now));
            now = time;
        }
        push_regions(&mut text, block);
    }
    text
}

fn push_regions(text: &mut String, block: &Block) {
    let number = |region: u32| u64::from(region.wrapping_add(1));
    let parts = block.parts();
    if block.calls == 1 {
        return push(text, 2 * number(parts[0].region));
    }
    push(text, 2 * parts.len() as u64 + 1);
    push(text, block.calls);
    // Rounding the running sum keeps a full block full.
    let (mut filled, mut written) = (0.0, 0);
    for part in &parts {
        filled += 100.0 * block.share(part);
        let share = (filled.round() as u64).saturating_sub(written);
        written += share;
        let own = 31.0 * part.own as f64 / part.total.max(1) as f64;
        for value in [number(part.region), share, own.round() as u64] {
            push(text, value);
        }
    }
}

fn push(text: &mut String, mut number: u64) {
    while number >= 32 {
        text.push(DIGITS[32 + (number % 32) as usize].into());
        number /= 32;
    }
    text.push(DIGITS[number as usize].into());
}

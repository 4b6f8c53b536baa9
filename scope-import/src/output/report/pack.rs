//! Packs a row of the timeline into text, for `page/script/blocks.js` to unpack.
//!
//! Numbers are base-32 digits, the lowest first, with 32 added to all but the last and written in
//! the base64 alphabet. Each block is:
//!
//! | Number | Meaning |
//! |---|---|
//! | gap | from the end of the block before, in units |
//! | length | in units |
//! | tag | twice (the region + 1, or 0 for none), + 1 if calls were merged |
//! | calls, busy | only if merged: their count, and the 31sts of the block that they fill |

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
        let merged = block.calls > 1;
        push(
            &mut text,
            2 * u64::from(block.region().wrapping_add(1)) + u64::from(merged),
        );
        if merged {
            push(&mut text, block.calls);
            push(&mut text, (31.0 * block.filled()).round() as u64);
        }
    }
    text
}

fn push(text: &mut String, mut number: u64) {
    while number >= 32 {
        text.push(DIGITS[32 + (number % 32) as usize].into());
        number /= 32;
    }
    text.push(DIGITS[number as usize].into());
}

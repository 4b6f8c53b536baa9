//! The usual kind of rule, in a form that takes nanoseconds to follow, and a cache of them.

use super::memory::Memory;
use super::registers::{ADDRESS_BITS, RETURN_ADDRESS, Registers, STACK_POINTER};

/// As many registers as any function saves for its caller.
const MAX_SAVED: usize = 12;
const CACHED: usize = 1024;

/// Where one step up the stack has led.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// To a function that had made a call.
    Caller,
    /// To a function that a signal had interrupted.
    Interrupted,
    /// Nowhere: this was the thread's first function.
    End,
}

/// The frame begins at a register plus a constant, and registers are saved just below that.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rule {
    pub(super) base: u8,
    pub(super) offset: i64,
    pub(super) is_end: bool,
    count: u8,
    /// Each register, and how many words from the frame's beginning it is.
    saved: [(u8, i8); MAX_SAVED],
}

impl Rule {
    /// Adds a saved register, if the rule can say where it is.
    pub(super) fn save(&mut self, register: u8, offset: i64) -> Option<()> {
        let words = i8::try_from(offset / 8).ok().filter(|_| offset % 8 == 0)?;
        *self.saved.get_mut(usize::from(self.count))? = (register, words);
        self.count += 1;
        Some(())
    }

    /// Turns `registers` into the caller's.
    pub(super) fn follow(&self, registers: &mut Registers, memory: &mut Memory) -> Option<Step> {
        if self.is_end {
            return Some(Step::End);
        }
        let values = &mut registers.values;
        let frame = values[usize::from(self.base)].checked_add_signed(self.offset)?;
        for &(register, words) in &self.saved[..usize::from(self.count)] {
            let place = frame.checked_add_signed(8 * i64::from(words))?;
            values[usize::from(register)] = memory.word(place)?;
        }
        values[STACK_POINTER] = frame;
        registers.next = values[RETURN_ADDRESS] & ADDRESS_BITS;
        Some(Step::Caller)
    }
}

/// The rules that a thread has needed lately. All zeros is an empty one.
#[derive(Debug)]
pub(in crate::sample) struct Rules([Cached; CACHED]);

#[derive(Clone, Copy, Debug)]
struct Cached {
    address: u64,
    /// Tells its library from one that was loaded at the same address before. Never 0.
    table: u32,
    rule: Rule,
}

impl Rules {
    pub(super) fn get(&self, table: u32, address: u64) -> Option<&Rule> {
        let cached = &self.0[Self::place(address)];
        (cached.table == table && cached.address == address).then_some(&cached.rule)
    }

    pub(super) fn set(&mut self, table: u32, address: u64, rule: Rule) {
        self.0[Self::place(address)] = Cached {
            address,
            table,
            rule,
        };
    }

    fn place(address: u64) -> usize {
        (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize % CACHED
    }
}

//! One module's `.eh_frame`, read where it is loaded.

use std::ops::Range;

use gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, Encoding, EndianSlice, Evaluation,
    EvaluationResult, NativeEndian, Piece, Register, RegisterRule, UnwindContext, UnwindExpression,
    UnwindSection, UnwindTableRow, Value,
};

use super::memory::Memory;
use super::registers::{ADDRESS_BITS, COUNT, RETURN_ADDRESS, Registers, STACK_POINTER};
use super::rule::{Rule, Rules, Step};

type Bytes = EndianSlice<'static, NativeEndian>;
type Row = UnwindTableRow<usize, NoHeap>;

/// Makes gimli keep its state in arrays, since a signal handler must not allocate.
struct NoHeap;

impl gimli::UnwindContextStorage<usize> for NoHeap {
    type Rules = [(Register, RegisterRule<usize>); 64];
    type Stack = [Row; 4];
}

impl gimli::EvaluationStorage<Bytes> for NoHeap {
    type Stack = [Value; 32];
    type ExpressionStack = [(Bytes, Bytes); 2];
    type Result = [Piece<Bytes>; 1];
}

/// Where a module's code and tables are.
#[derive(Clone, Debug)]
pub(in crate::sample) struct Table {
    /// Differs from that of every other table of the process, and from 0.
    pub(in crate::sample) id: u32,
    pub(in crate::sample) code: Range<u64>,
    /// `.eh_frame_hdr`, which is an index, and `.eh_frame`. Both are empty if it has none.
    index: Range<u64>,
    entries: Range<u64>,
    /// Two words from the start of the index, by which we know that the module is still there.
    mark: [u64; 2],
}

impl Table {
    /// # Safety
    ///
    /// `index` is empty or the module's `.eh_frame_hdr`, and `segments` are its readable segments.
    /// It stays loaded during this call.
    pub(in crate::sample) unsafe fn new(
        code: Range<u64>,
        index: Range<u64>,
        segments: &[Range<u64>],
    ) -> Self {
        let mut table = Self {
            id: 0,
            code,
            index,
            entries: 0..0,
            mark: [0; 2],
        };
        let mut find = || {
            table.mark = table.read_mark(&mut Memory::default())?;
            // SAFETY: the caller vouches for the index.
            let index = EhFrameHdr::from(unsafe { bytes(&table.index) });
            let start = index
                .parse(&table.bases(), 8)
                .ok()?
                .eh_frame_ptr()
                .direct()
                .ok()?;
            Some(start..segments.iter().find(|it| it.contains(&start))?.end)
        };
        table.entries = find().unwrap_or(0..0);
        table
    }

    pub(in crate::sample) fn is_at_place_of(&self, other: &Self) -> bool {
        (&self.code, &self.index, self.mark) == (&other.code, &other.index, other.mark)
    }

    fn read_mark(&self, memory: &mut Memory) -> Option<[u64; 2]> {
        let start = self.index.start.next_multiple_of(8);
        Some([memory.word(start)?, memory.word(start + 8)?])
    }

    fn bases(&self) -> BaseAddresses {
        let bases = BaseAddresses::default().set_eh_frame_hdr(self.index.start);
        bases.set_eh_frame(self.entries.start)
    }

    /// Turns the `registers` of the code at `address` into its caller's.
    pub(super) fn step(
        &self,
        address: u64,
        registers: &mut Registers,
        memory: &mut Memory,
        rules: &mut Rules,
    ) -> Option<Step> {
        match rules.get(self.id, address) {
            Some(rule) => rule.follow(registers, memory),
            None => self.look_up(address, registers, memory, rules),
        }
    }

    #[inline(never)]
    fn look_up(
        &self,
        address: u64,
        registers: &mut Registers,
        memory: &mut Memory,
        rules: &mut Rules,
    ) -> Option<Step> {
        // The library may have been closed a moment ago, and something else mapped in its place.
        if self.entries.is_empty() || self.read_mark(&mut Memory::default())? != self.mark {
            return None;
        }
        // SAFETY: the module is loaded, and stays so while its code is on this thread's stack.
        let (index, entries) = unsafe { (bytes(&self.index), bytes(&self.entries)) };
        let (bases, mut entries) = (self.bases(), EhFrame::from(entries));
        if cfg!(target_arch = "aarch64") {
            entries.set_vendor(gimli::Vendor::AArch64);
        }
        let index = EhFrameHdr::from(index).parse(&bases, 8).ok()?;
        let entry = (index.table()?)
            .fde_for_address(&entries, &bases, address, EhFrame::cie_from_offset)
            .ok()?;
        let mut context = UnwindContext::<usize, NoHeap>::new_in();
        let row = entry
            .unwind_info_for_address(&entries, &bases, &mut context, address)
            .ok()?;

        if let Some(rule) = as_rule(row).filter(|_| !entry.is_signal_trampoline()) {
            rules.set(self.id, address, rule);
            return rule.follow(registers, memory);
        }
        let encoding = entry.cie().encoding();
        let mut frame = Frame {
            entries,
            encoding,
            registers: *registers,
            memory,
        };
        *registers = frame.caller(row, entry.cie().return_address_register())?;
        Some(match entry.is_signal_trampoline() {
            true => Step::Interrupted,
            false => Step::Caller,
        })
    }
}

/// # Safety
///
/// `range` is readable, and stays so for as long as the result is used.
unsafe fn bytes(range: &Range<u64>) -> Bytes {
    let length = (range.end - range.start) as usize;
    // SAFETY: by the caller's word.
    Bytes::new(
        unsafe { std::slice::from_raw_parts(range.start as *const u8, length) },
        NativeEndian,
    )
}

fn tracked(register: Register) -> Option<usize> {
    Some(usize::from(register.0)).filter(|&number| number < COUNT)
}

/// The row as a rule, if it is of the usual kind.
fn as_rule(row: &Row) -> Option<Rule> {
    let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else {
        return None;
    };
    let mut rule = Rule::default();
    (rule.base, rule.offset) = (tracked(register)? as u8, offset);
    for (register, how) in row.registers() {
        match (tracked(*register), how) {
            (Some(RETURN_ADDRESS), RegisterRule::Undefined) => rule.is_end = true,
            (None, _) | (_, RegisterRule::Undefined | RegisterRule::SameValue) => {}
            (Some(register), &RegisterRule::Offset(offset)) => rule.save(register as u8, offset)?,
            _ => return None,
        }
    }
    Some(rule)
}

/// Follows a row of any kind. Signal frames have unusual ones, and so do functions that align
/// their stack for vectors and also have arrays of a varying size, as Fortran's often do.
struct Frame<'a> {
    entries: EhFrame<Bytes>,
    encoding: Encoding,
    registers: Registers,
    memory: &'a mut Memory,
}

impl Frame<'_> {
    fn caller(&mut self, row: &Row, return_address: Register) -> Option<Registers> {
        let start = match *row.cfa() {
            CfaRule::RegisterAndOffset { register, offset } => {
                self.value(register)?.checked_add_signed(offset)?
            }
            CfaRule::Expression(expression) => self.evaluate(expression, None)?,
        };
        let mut caller = self.registers;
        caller.values[STACK_POINTER] = start;
        for (register, how) in row.registers() {
            let Some(number) = tracked(*register) else {
                continue;
            };
            let value = match *how {
                RegisterRule::Offset(offset) => self.memory.word(start.wrapping_add_signed(offset)),
                RegisterRule::ValOffset(offset) => start.checked_add_signed(offset),
                RegisterRule::Register(other) => self.value(other),
                RegisterRule::Expression(place) => {
                    let place = self.evaluate(place, Some(start));
                    place.and_then(|place| self.memory.word(place))
                }
                RegisterRule::ValExpression(value) => self.evaluate(value, Some(start)),
                _ => continue,
            };
            // An epilogue's rules can be out of date for registers that it has restored.
            match value {
                Some(value) => caller.values[number] = value,
                None if *register == return_address => return None,
                None => {}
            }
        }
        caller.next = caller.values[tracked(return_address)?] & ADDRESS_BITS;
        Some(caller)
    }

    fn value(&self, register: Register) -> Option<u64> {
        // x86-64 gives the instruction pointer the number of the return address.
        Some(self.registers.values[tracked(register)?])
    }

    fn evaluate(&mut self, expression: UnwindExpression<usize>, first: Option<u64>) -> Option<u64> {
        let code = expression.get(&self.entries).ok()?.0;
        let mut evaluation = Evaluation::<Bytes, NoHeap>::new_in(code, self.encoding);
        evaluation.set_max_iterations(100);
        first
            .into_iter()
            .for_each(|first| evaluation.set_initial_value(first));
        let mut state = evaluation.evaluate();
        loop {
            state = match state.ok()? {
                EvaluationResult::Complete => {
                    return evaluation.value_result()?.to_u64(u64::MAX).ok();
                }
                EvaluationResult::RequiresRegister { register, .. } => {
                    evaluation.resume_with_register(Value::Generic(self.value(register)?))
                }
                EvaluationResult::RequiresMemory {
                    address, size: 8, ..
                } => evaluation.resume_with_memory(Value::Generic(self.memory.word(address)?)),
                _ => return None,
            };
        }
    }
}

//! All that differs between processors.

use super::memory::Memory;

#[cfg(target_arch = "x86_64")]
mod numbers {
    pub const COUNT: usize = 17;
    pub const STACK_POINTER: usize = 7;
    pub const RETURN_ADDRESS: usize = 16;
    pub const ADDRESS_BITS: u64 = u64::MAX;
}

#[cfg(target_arch = "aarch64")]
mod numbers {
    pub const COUNT: usize = 32;
    pub const STACK_POINTER: usize = 31;
    pub const RETURN_ADDRESS: usize = 30;
    /// The bits above these may sign a return address.
    pub const ADDRESS_BITS: u64 = (1 << 48) - 1;
}

pub(super) use numbers::{ADDRESS_BITS, COUNT, RETURN_ADDRESS, STACK_POINTER};

/// The integer registers of one frame.
#[derive(Clone, Copy, Debug)]
pub(in crate::sample) struct Registers {
    /// By DWARF's numbers.
    pub(super) values: [u64; COUNT],
    /// The next instruction.
    pub(super) next: u64,
}

impl Registers {
    /// Those of the code that a signal interrupted.
    #[cfg(target_arch = "x86_64")]
    pub(in crate::sample) fn of(context: &libc::mcontext_t) -> Self {
        use libc::*;
        let order = [
            REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8, REG_R9,
            REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
        ];
        let values = order.map(|place| context.gregs[place as usize] as u64);
        Self {
            values,
            next: values[RETURN_ADDRESS],
        }
    }

    /// Those of the code that a signal interrupted.
    #[cfg(target_arch = "aarch64")]
    pub(in crate::sample) fn of(context: &libc::mcontext_t) -> Self {
        let mut values = [context.sp; COUNT];
        values[..STACK_POINTER].copy_from_slice(&context.regs);
        Self {
            values,
            next: context.pc,
        }
    }

    /// If a signal's handler returns to here, becomes those of the code that it interrupted.
    ///
    /// On x86-64 the C library has a rule for that step. On AArch64 the kernel supplies the code,
    /// with no rule, so it is known by its two instructions: `mov x8, #139` and `svc #0`.
    pub(super) fn leave_handler(&mut self, memory: &mut Memory) -> Option<()> {
        /// Past the signal's information, the head of its context and the address of a fault.
        const TO_REGISTERS: u64 = 128 + 176 + 8;
        if !cfg!(target_arch = "aarch64") {
            return None;
        }
        let mut instruction = |at: u64| Some((memory.word(at & !7)? >> (8 * (at & 4))) as u32);
        if instruction(self.next)? != 0xd280_1168 || instruction(self.next + 4)? != 0xd400_0001 {
            return None;
        }
        let first = self.values[STACK_POINTER].checked_add(TO_REGISTERS)?;
        let mut saved = (first..u64::MAX).step_by(8).map(|place| memory.word(place));
        for value in self.values.iter_mut().chain([&mut self.next]) {
            *value = saved.next()??;
        }
        Some(())
    }
}

/// Whether the code has this moment come back from `sigprocmask`, by what that leaves in registers.
pub(in crate::sample) fn has_just_unblocked(context: &libc::mcontext_t) -> bool {
    /// The last argument: the size of the kernel's signal set.
    const SET_BYTES: u8 = 8;
    #[cfg(target_arch = "x86_64")]
    {
        let value = |place: libc::c_int| context.gregs[place as usize];
        // The `syscall` instruction leaves its return address in `rcx`.
        value(libc::REG_RCX) == value(libc::REG_RIP)
            && value(libc::REG_R10) == i64::from(SET_BYTES)
            && [libc::SIG_UNBLOCK, libc::SIG_SETMASK]
                .contains(&(value(libc::REG_RDI) as libc::c_int))
    }
    #[cfg(target_arch = "aarch64")]
    {
        let [result, size, call] = [0, 3, 8].map(|number| context.regs[number]);
        (result, size, call) == (0, u64::from(SET_BYTES), libc::SYS_rt_sigprocmask as u64)
    }
}

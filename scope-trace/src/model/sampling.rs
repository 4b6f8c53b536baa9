//! How a process was sampled, and the stacks that its samples refer to.

use crate::wire::{wire_enum, wire_struct};

/// What all the samples of a process share.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    /// What set them off.
    pub source: SampleSource,
    /// The time in user code that each stands for.
    pub period_ns: i64,
    /// A tree of stacks, callers first. A stack is the index of its innermost frame.
    pub frames: Vec<StackFrame>,
    /// How many were taken and found no room.
    pub lost: u64,
    /// The CPU time of all the program's threads, also of those that ended before they were seen.
    pub process_cpu_ns: i64,
    /// In summary mode, stands in for the single samples.
    pub folded: Vec<FoldedSamples>,
}
wire_struct!(Sampling: source, period_ns, frames, lost, process_cpu_ns, folded);

/// What interrupts a thread to sample it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SampleSource {
    /// `perf_event_open`.
    #[default]
    Perf,
    /// A timer on the thread's user time, which can fire only at the kernel's tick.
    Timer,
}
wire_enum!(SampleSource: Perf = 0, Timer = 1);

/// One function's place in a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackFrame {
    /// The frame that called it; always less than this one's own index.
    pub caller: Option<u32>,
    /// The module that holds `address`, if one is known to.
    pub module: Option<u32>,
    /// Inside the instruction that was running, or that made the call.
    pub address: u64,
}
wire_struct!(StackFrame: caller, module, address);

impl StackFrame {
    /// The root of the stacks whose outer frames could not be had.
    pub const CUT: Self = Self {
        caller: None,
        module: None,
        address: 0,
    };
}

/// The samples of one stack in one call path of a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FoldedSamples {
    /// The thread.
    pub thread: u32,
    /// The node of that thread's tree, or nothing for outside every region.
    pub node: Option<u32>,
    /// Index into [`Sampling::frames`].
    pub stack: u32,
    /// How many.
    pub count: u64,
}
wire_struct!(FoldedSamples: thread, node, stack, count);

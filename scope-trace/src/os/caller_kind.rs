//! The kinds of place that the program can call us from.

/// What called the running code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The program, in no signal handler.
    Program,
    /// A signal handler.
    Handler,
    /// A signal handler that interrupted `malloc` or one of its family.
    HandlerInAllocator,
    /// The stack could not be followed to its end.
    Unknown,
}

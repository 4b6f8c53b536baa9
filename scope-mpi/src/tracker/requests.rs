//! What each live request stands for.
//!
//! A handle does not identify a request. MPI hands out one shared handle for sends that completed
//! at once, and another thread can be given a handle again before the thread that completed it
//! has got round to telling us. So each handle has a stack of requests, and a completion means
//! the newest one that was made before the completing call began.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use scope_trace::Message;

use super::handle::Handle;

/// Bounds what piles up when requests are completed out of the wrappers' sight.
const MOST_PER_HANDLE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// Nothing is recorded of it.
    Other,
    Send,
    /// Its status tells what it got.
    Receive,
    /// A receive whose envelope was known when it was posted.
    KnownReceive,
    Collective,
}

pub struct Request {
    pub operation: Operation,
    /// What was recorded when it last started.
    pub message: Message,
    /// The world ranks of the communicator, for a receive from any source, or those of the
    /// neighbours that a collective operation waits for.
    pub ranks: Option<Rc<[i32]>>,
    /// When it was made, among all this rank's posts.
    pub made: u64,
    /// Whether it has started, and has not been seen complete since.
    pub is_active: bool,
    pub is_persistent: bool,
    /// Whether the program has tried to cancel it since it started.
    pub may_be_cancelled: bool,
}

impl Request {
    pub fn is_receiving(&self) -> bool {
        self.is_active && matches!(self.operation, Operation::Receive | Operation::KnownReceive)
    }
}

#[derive(Default)]
pub struct Requests {
    /// Empty stacks are kept: MPI recycles its handles, and this saves allocating each time.
    stacks: FxHashMap<Handle, Vec<Request>>,
}

impl Requests {
    /// The stack of `handle`, with room for one more. A request that is built only after this goes
    /// straight to its place. Nothing if there is no memory.
    #[inline(always)]
    pub fn with_room(&mut self, handle: Handle) -> Option<&mut Vec<Request>> {
        self.stacks.try_reserve(1).ok()?;
        let stack = self.stacks.entry(handle).or_default();
        if stack.len() == MOST_PER_HANDLE {
            stack.drain(..MOST_PER_HANDLE / 2);
        }
        stack.try_reserve(1).ok()?;
        // Seeing this, the compiler leaves out the test in `push`, and the copy that it needs.
        (stack.len() < stack.capacity()).then_some(stack)
    }

    pub fn newest(&mut self, handle: Handle) -> Option<&mut Request> {
        self.stacks.get_mut(&handle)?.last_mut()
    }

    pub fn free(&mut self, handle: Handle) -> Option<Request> {
        self.stacks.get_mut(&handle)?.pop()
    }

    /// Ends the request that `handle` meant when `ticket` posts had been made. `outcome` gets it if
    /// it was active. With `stays`, the handle is still the program's afterwards.
    #[inline(always)]
    pub fn complete(
        &mut self,
        handle: Handle,
        ticket: u64,
        stays: bool,
        outcome: impl FnOnce(&Request),
    ) {
        let Some(stack) = self.stacks.get_mut(&handle) else {
            return;
        };
        let Some(index) = stack.iter().rposition(|request| request.made <= ticket) else {
            return;
        };
        let request = &mut stack[index];
        if std::mem::take(&mut request.is_active) {
            outcome(request);
        }
        if !request.is_persistent && !stays {
            // It is nearly always the last, and `remove` would call `memmove` even so.
            (index + 1..stack.len()).for_each(|later| stack.swap(later - 1, later));
            stack.truncate(stack.len() - 1);
        }
    }
}

//! What each live request stands for.
//!
//! A handle does not identify a request. MPI hands out one shared handle for sends that completed
//! at once, and another thread can be given a handle again before the thread that completed it
//! has got round to telling us. So each handle has a stack of requests, and a completion means
//! the newest one that was made before the completing call began.

use rustc_hash::FxHashMap;

use super::Record;
use super::communicators::Communicator;
use super::handle::Handle;

/// Bounds what piles up when requests are completed out of the wrappers' sight.
const MOST_PER_HANDLE: usize = 64;

pub enum Operation {
    /// Nothing is recorded when it completes.
    Other,
    /// Recorded when it starts.
    Send(Record),
    /// Recorded when it completes, from its status.
    Receive(Communicator),
    /// A receive whose envelope was known when it was posted.
    KnownReceive(Record),
    Collective(Record),
}

pub struct Request {
    pub operation: Operation,
    /// When it was made, among all this rank's posts.
    pub made: u64,
    /// When it was last started; `None` while a persistent request is inactive.
    pub started: Option<u64>,
    pub persistent: bool,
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
        Some(stack)
    }

    pub fn newest(&mut self, handle: Handle) -> Option<&mut Request> {
        self.stacks.get_mut(&handle)?.last_mut()
    }

    pub fn free(&mut self, handle: Handle) {
        self.stacks.get_mut(&handle).and_then(Vec::pop);
    }

    /// Ends the request that `handle` meant when `ticket` posts had been made.
    /// `outcome` gets its operation, and when that was started.
    #[inline(always)]
    pub fn complete(
        &mut self,
        handle: Handle,
        ticket: u64,
        outcome: impl FnOnce(&Operation, u64) -> Option<Record>,
    ) -> Option<Record> {
        let stack = self.stacks.get_mut(&handle)?;
        let index = stack.iter().rposition(|request| request.made <= ticket)?;
        let request = &mut stack[index];
        let record = outcome(&request.operation, request.started.take()?);
        if !request.persistent {
            // It is nearly always the last, and `remove` would call `memmove` even so.
            (index + 1..stack.len()).for_each(|later| stack.swap(later - 1, later));
            stack.pop();
        }
        record
    }
}

//! The stacks of all ranks as one tree of functions and lines, without the frames that say nothing.
//!
//! | Recorded | Kept |
//! |---|---|
//! | `_start > __libc_start_main > main > sweep` | `main > sweep` |
//! | `sweep`, with the standard library's `fold` inlined | `sweep`, at the line that calls `fold` |
//! | `main >` scope's `MPI_Recv > PMPI_Recv` | `main > PMPI_Recv` |
//! | `main >` scope's `enter > clock_gettime` | `main > [scope]` |

use rustc_hash::FxHashMap;
use scope_trace::StackFrame;
use scope_trace::ids::FunctionId;
use scope_trace::names::{Place, SourceLine};
use scope_trace::tree::{Node, Stats, outermost};

use super::owner::{self, Owner};
use crate::input::symbols::Names;
use crate::run::Rank;

/// A stack, by the index of its innermost frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StackId(u32);

impl StackId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A call of a function, inlined or not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// It comes earlier in the table.
    pub caller: Option<StackId>,
    pub function: FunctionId,
    pub line: Option<SourceLine>,
    /// The line that a sample here counts for.
    pub program_line: Option<ProgramLine>,
    /// Whether the stack's outer frames could not be had.
    pub is_cut: bool,
}

/// The innermost line of a stack that is in the program's own source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProgramLine {
    pub line: SourceLine,
    pub function: FunctionId,
    /// What it called, if the stack goes on into a library.
    pub callee: Option<FunctionId>,
}

#[derive(Default)]
pub(crate) struct Stacks {
    frames: Vec<Frame>,
    ids: FxHashMap<(Option<StackId>, Place), StackId>,
    /// By function, once it has been met.
    owners: Vec<Option<Owner>>,
}

/// What became of the stacks of one rank.
pub(crate) struct RankStacks {
    stacks: Vec<StackId>,
    unknown: StackId,
}

impl RankStacks {
    /// A stack that the rank's table lacks is as good as cut off.
    pub(crate) fn get(&self, stack: u32) -> StackId {
        *self.stacks.get(stack as usize).unwrap_or(&self.unknown)
    }
}

/// What has been kept of a stack, from its start to some frame.
#[derive(Clone, Copy, Default)]
struct Kept {
    /// What a sample in that frame is shown as.
    stack: Option<StackId>,
    /// What the next frame goes under.
    base: Option<StackId>,
    /// Until the program's first frame, there are only those that start it.
    has_begun: bool,
    is_in_scope: bool,
}

impl Stacks {
    /// Takes in a rank's table of stacks, in time proportional to its length.
    pub(crate) fn add(&mut self, names: &Names, rank: &Rank, table: &[StackFrame]) -> RankStacks {
        self.owners.resize(names.functions().len(), None);
        let unknown = self.push(names, None, unplaced(Names::CUT));
        let cut = Kept {
            stack: Some(unknown),
            base: Some(unknown),
            has_begun: true,
            is_in_scope: false,
        };
        let (addresses, mut all) = (names.of(rank), Vec::<Kept>::with_capacity(table.len()));
        for frame in table {
            let outer = frame.caller.map(|caller| all[caller as usize]);
            let places = addresses.at(frame.module, frame.address).iter().enumerate();
            all.push(match *frame {
                StackFrame::CUT => cut,
                _ => places.fold(outer.unwrap_or_default(), |kept, (depth, &place)| {
                    self.extend(names, kept, place, depth > 0)
                }),
            });
        }
        RankStacks {
            stacks: Vec::from_iter(all.iter().map(|kept| kept.stack.unwrap_or(unknown))),
            unknown,
        }
    }

    pub(crate) fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub(crate) fn frame(&self, stack: StackId) -> &Frame {
        &self.frames[stack.index()]
    }

    /// A stack's frames, the innermost first.
    pub(crate) fn outwards(&self, stack: StackId) -> impl Iterator<Item = (StackId, &Frame)> {
        let stacks = std::iter::successors(Some(stack), |&stack| self.frame(stack).caller);
        stacks.map(|stack| (stack, self.frame(stack)))
    }

    /// A stack's functions, the outermost first.
    pub(crate) fn functions(&self, stack: StackId) -> Vec<FunctionId> {
        let mut functions = Vec::from_iter(self.outwards(stack).map(|(_, frame)| frame.function));
        functions.reverse();
        functions
    }

    /// For each frame, whether none of its callers is the same function.
    pub(super) fn outermost(&self) -> Vec<bool> {
        let once = Stats::of_call(0, 0, 0);
        let node = |it: &Frame| Node::new(it.caller.map(|it| it.0), it.function.0, once);
        outermost(&Vec::from_iter(self.frames.iter().map(node)))
    }

    fn extend(&mut self, names: &Names, kept: Kept, place: Place, is_inlined: bool) -> Kept {
        let (base, has_begun) = match self.owner(names, place.function) {
            Owner::Start => {
                return Kept {
                    stack: Some(self.push(names, None, place)),
                    ..Kept::default()
                };
            }
            Owner::Scope => {
                return Kept {
                    stack: Some(self.push(names, kept.base, unplaced(Names::SCOPE))),
                    is_in_scope: true,
                    ..kept
                };
            }
            Owner::Standard if is_inlined || kept.is_in_scope => return kept,
            Owner::Standard | Owner::OpenMp => (kept.base, kept.has_begun),
            Owner::Program | Owner::Library => (kept.base.filter(|_| kept.has_begun), true),
        };
        // The functions of a stripped library all have one name, which is worth saying once.
        let is_repeat = |base: &StackId| {
            self.frame(*base).function == place.function && !names.function(place.function).is_named
        };
        let stack = base.filter(is_repeat);
        let stack = Some(stack.unwrap_or_else(|| self.push(names, base, place)));
        Kept {
            stack,
            base: stack,
            has_begun,
            is_in_scope: false,
        }
    }

    fn push(&mut self, names: &Names, caller: Option<StackId>, place: Place) -> StackId {
        if let Some(&known) = self.ids.get(&(caller, place)) {
            return known;
        }
        let Place { function, line } = place;
        let outer = caller.map(|caller| *self.frame(caller));
        let inherited = outer.and_then(|it| it.program_line).map(|it| ProgramLine {
            callee: it.callee.or(Some(function)),
            ..it
        });
        let has_source = self.owner(names, function) == Owner::Program
            && names.function(function).declared.is_some();
        // Some of a function's code has no line, or that of a library's macro. It is not its caller's.
        let own = line.filter(|it| owner::of_file(names.file(it.file)) == Owner::Program);
        let own = own.map(|line| ProgramLine {
            line,
            function,
            callee: None,
        });
        self.frames.push(Frame {
            caller,
            function,
            line,
            program_line: if has_source { own } else { inherited },
            is_cut: function == Names::CUT || outer.is_some_and(|it| it.is_cut),
        });
        let stack = StackId(self.frames.len() as u32 - 1);
        self.ids.insert((caller, place), stack);
        stack
    }

    fn owner(&mut self, names: &Names, id: FunctionId) -> Owner {
        *self.owners[id.index()].get_or_insert_with(|| {
            let function = names.function(id);
            let file = function.declared.map(|line| names.file(line.file));
            owner::of_function(&function.name, file, &function.library)
        })
    }

    /// Whether a function on these stacks may be the user's, and so one that they can rebuild.
    pub(crate) fn is_programs(&self, function: FunctionId) -> bool {
        self.owners[function.index()] == Some(Owner::Program)
    }
}

fn unplaced(function: FunctionId) -> Place {
    Place {
        function,
        line: None,
    }
}

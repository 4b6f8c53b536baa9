//! The part of the ledger that samples refer to: the modules, and the tree of stacks.

use super::note::Note;
use crate::model::{Module, Sampling, StackFrame};

/// It only grows, also across a reset, so a sample's number for its stack stays good.
#[derive(Debug, Default)]
pub(crate) struct StackTable {
    modules: Vec<Module>,
    sampling: Option<Sampling>,
}

impl StackTable {
    /// Makes the change that `note` describes. Returns false if there is no room for it.
    pub(super) fn apply(&mut self, note: &Note) -> bool {
        match (note, &mut self.sampling) {
            (&Note::SamplingBegan { source, period_ns }, sampling) => {
                *sampling = Some(Sampling {
                    source,
                    period_ns,
                    ..Sampling::default()
                });
            }
            (Note::Module { module }, _) if self.modules.try_reserve(1).is_ok() => {
                self.modules.push(module.clone());
            }
            (Note::StackFrames { frames }, Some(sampling)) => {
                if sampling.frames.try_reserve(frames.len()).is_err() {
                    return false;
                }
                sampling.frames.extend(frames);
            }
            (
                &Note::SampleCounts {
                    lost,
                    process_cpu_ns,
                },
                Some(sampling),
            ) => {
                (sampling.lost, sampling.process_cpu_ns) = (lost, process_cpu_ns);
            }
            _ => return false,
        }
        true
    }

    pub(super) fn module_count(&self) -> usize {
        self.modules.len()
    }

    /// The changes that lead from an empty table to this one.
    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        let modules = self
            .modules
            .iter()
            .cloned()
            .map(|module| Note::Module { module });
        modules.chain(self.sampling.iter().flat_map(|sampling| {
            let &Sampling {
                source,
                period_ns,
                lost,
                process_cpu_ns,
                ..
            } = sampling;
            [
                Note::SamplingBegan { source, period_ns },
                Note::StackFrames {
                    frames: sampling.frames.clone(),
                },
                Note::SampleCounts {
                    lost,
                    process_cpu_ns,
                },
            ]
        }))
    }

    /// A copy, if there is memory for it.
    pub(crate) fn copy(&self) -> Option<(Vec<Module>, Option<Sampling>)> {
        let frames = self.sampling.as_ref().map_or(0, |it| it.frames.len());
        let bytes = frames * size_of::<StackFrame>() + 1024 * self.modules.len();
        crate::os::can_allocate(bytes).then(|| (self.modules.clone(), self.sampling.clone()))
    }
}

//! The part of the ledger that holds addresses: the modules, the code that is known in them, and
//! the tree of the samples' stacks.

use std::io;

use super::note::Note;
use crate::model::{Code, Module, Sampling, StackFrame};
use crate::spx::Extras;

/// It only grows, also across a reset, so a sample's number for its stack stays good.
#[derive(Debug, Default)]
pub(crate) struct StackTable {
    modules: Vec<Module>,
    code: Code,
    sampling: Option<Sampling>,
}

impl StackTable {
    pub(crate) fn throttled(&self) -> &[u32] {
        &self.code.throttled
    }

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
            (Note::CodeRegion { region }, _) if self.code.regions.try_reserve(1).is_ok() => {
                self.code.regions.push(region.clone());
            }
            (&Note::CodeAddress { at }, _) if self.code.addresses.try_reserve(1).is_ok() => {
                self.code.addresses.push(at);
            }
            (&Note::Throttled { region }, _) if self.code.throttled.try_reserve(1).is_ok() => {
                self.code.throttled.push(region);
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

    pub(super) fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// The changes that lead from an empty table to this one.
    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        let modules = self
            .modules
            .iter()
            .cloned()
            .map(|module| Note::Module { module });
        let regions = self.code.regions.iter().cloned();
        let code = (regions.map(|region| Note::CodeRegion { region }))
            .chain((self.code.addresses.iter()).map(|&at| Note::CodeAddress { at }))
            .chain((self.code.throttled.iter()).map(|&region| Note::Throttled { region }));
        modules
            .chain(code)
            .chain(self.sampling.iter().flat_map(|sampling| {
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

    /// Gives `extras` a copy, if there is memory for it.
    pub(crate) fn copy_to(&self, extras: &mut Extras) -> io::Result<()> {
        let frames = self.sampling.as_ref().map_or(0, |it| it.frames.len());
        let code = 128 * (self.code.regions.len() + self.code.addresses.len());
        let bytes = frames * size_of::<StackFrame>() + 1024 * self.modules.len() + code;
        if !crate::os::can_allocate(bytes) {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        extras.modules = self.modules.clone();
        extras.code = self.code.clone();
        extras.sampling = self.sampling.clone();
        Ok(())
    }
}

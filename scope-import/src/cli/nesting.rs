//! The argument that has a command infer the parents of threads.

use super::input::Opened;
use crate::error::Result;
use crate::run::INFERRED;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Nesting {
    /// Put calls that have no parent under the main thread's call that contains them in time, which is a guess
    #[arg(long, value_name = "THREADS", value_parser = ["nested"])]
    threads: Option<String>,
}

impl Nesting {
    /// Most outputs have no other place to say that they rest on a guess, so it is a warning.
    pub(super) fn apply(&self, mut runs: Opened) -> Result<Opened> {
        for run in runs.0.iter_mut().filter(|_| self.threads.is_some()) {
            run.infer_parents()?;
            let note = format!("the nesting of {} is {INFERRED}", run.label());
            run.notes.push(note);
        }
        Ok(runs)
    }
}

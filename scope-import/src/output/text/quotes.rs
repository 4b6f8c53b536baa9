//! The text of hot lines. A line is quoted only if its file can be taken for the one that ran.

use std::collections::BTreeMap;
use std::path::Path;

use scope_trace::ids::{FileId, FunctionId};
use scope_trace::names::SourceLine;

use crate::analysis::samples::Samples;
use crate::output::sources::{self, Root};
use crate::run::Run;

pub(super) struct Quotes<'a> {
    run: &'a Run,
    samples: &'a Samples,
    root: &'a Root,
    /// Each file's text, or why not, as the rest of a sentence about it.
    files: BTreeMap<FileId, Result<String, String>>,
}

impl<'a> Quotes<'a> {
    pub(super) fn new(run: &'a Run, samples: &'a Samples, root: &'a Root) -> Self {
        Self {
            run,
            samples,
            root,
            files: BTreeMap::new(),
        }
    }

    /// A line of `function`, without its indent.
    pub(super) fn line(&mut self, line: SourceLine, function: FunctionId) -> Option<&str> {
        if !self.files.contains_key(&line.file) {
            self.files.insert(line.file, self.read(line.file, function));
        }
        let text = self.files[&line.file].as_ref().ok()?;
        Some(
            text.lines()
                .nth((line.line as usize).checked_sub(1)?)?
                .trim(),
        )
    }

    /// One sentence for each reason that lines were not quoted.
    pub(super) fn problems(&self) -> Vec<String> {
        let mut by_reason = BTreeMap::<&str, Vec<_>>::new();
        for (&file, text) in &self.files {
            if let Err(reason) = text {
                let name = Path::new(self.run.names().file(file)).file_name();
                by_reason
                    .entry(reason)
                    .or_default()
                    .push(name.unwrap_or_default().to_string_lossy());
            }
        }
        let sentence = |(reason, files): (&str, Vec<_>)| match &files[..] {
            [only] => format!("{only} {reason}"),
            _ => format!("each of {} {reason}", files.join(", ")),
        };
        by_reason.into_iter().map(sentence).collect()
    }

    fn read(&self, file: FileId, function: FunctionId) -> Result<String, String> {
        let names = self.run.names();
        let found = self.root.find(names.file(file));
        let found = found.map_err(|why| format!("{why} (see --source-root)"))?;
        if found.is_doubtful {
            return Err("was not found where it was compiled (see --source-root)".to_owned());
        }
        // A file that was edited between the build and the run has changed too.
        let built = self.samples.built.get(&names.function(function).library);
        let modified = found.path.metadata().and_then(|file| file.modified());
        match (modified, built.copied().or_else(|| self.run.written())) {
            (Ok(modified), Some(built)) if modified <= built => sources::read(&found.path),
            _ => Err("is newer than the program that ran, so its lines are not quoted".to_owned()),
        }
    }
}

//! Folded stacks: for each call path, a line with its names and its own time in nanoseconds, or
//! else its own count of a counter.

use super::format::{Options, Out};
use super::paths::{self, Path, Paths, visible};
use crate::error::Result;
use crate::output::sink;
use crate::run::Run;

pub(super) fn export(runs: &[Run], options: Options, path: &std::path::Path) -> Result<()> {
    sink::write(path, |out| write(runs, options.counter, out))
}

fn write(runs: &[Run], counter: Option<&str>, out: Out) -> Result<()> {
    for run in runs {
        let Paths { names, rows } = match counter {
            Some(counter) => paths::of_counter(run, counter, frame_name)?,
            None => paths::of(run, frame_name)?,
        };
        let mut stack = match runs {
            [_] => String::new(),
            _ => frame_name(run.label()) + ";",
        };
        let mut lengths = vec![stack.len()];
        for Path {
            name,
            depth,
            own_ns,
        } in rows
        {
            lengths.truncate(depth + 1);
            stack.truncate(lengths[depth]);
            stack += &names[name];
            if own_ns > 0 {
                writeln!(out, "{stack} {own_ns}")?;
            }
            stack.push(';');
            lengths.push(stack.len());
        }
    }
    Ok(())
}

/// The format has no escapes. `;` parts frames, `# ` starts a comment, and a number at the end of
/// a stack is taken for a second count.
fn frame_name(name: &str) -> String {
    let mut name = visible(name).trim().replace(';', ":");
    if name.starts_with("# ") {
        name.replace_range(1..2, "_");
    }
    match name.rsplit_once(char::is_whitespace) {
        Some((text, last)) if last.chars().all(|c| c.is_ascii_digit() || c == '.') => {
            format!("{text}_{last}")
        }
        _ if name == "#" => "#_".to_owned(),
        _ => name,
    }
}

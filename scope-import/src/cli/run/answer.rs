//! What `scope run` prints when the program has ended. All of it goes to stderr.

use std::ffi::OsStr;
use std::path::Path;
use std::process::ExitStatus;

use scope_trace::output::name_of;
use scope_trace::table::shell_word;
use scope_trace::table::units::{counted, duration};

use super::child::children_cpu_ns;
use super::libraries::Libraries;
use super::sorting::{NOTABLE_NS, Sorted};
use crate::cli::inspect;
use crate::name;
use crate::output::sink::{self, note};

const MOST_OTHERS: usize = 3;

pub(super) fn print(directory: &Path, libraries: &Libraries, sorted: &Sorted, status: ExitStatus) {
    note("");
    // A journal only shows that its process did not get to save.
    if !status.success() {
        note(&format!("The program ended with {status}."));
    }
    if let Err(error) = inspect::run(&inspect::Args::plain(directory)) {
        note(&format!("error: {error}"));
    }
    let mpi = sorted.main.iter().find_map(|it| it.mpi_library.as_ref());
    if let (Some(mpi), None) = (mpi, sorted.mpi_size()) {
        let advice = libraries.advice_for(mpi);
        sink::warn(&format!("no MPI call was recorded: {advice}"));
    }
    list_others(directory, sorted);
    warn_of_forks(sorted);
    let (command, directory) = (name::command(), quoted(directory));
    note("");
    note(&format!(
        "To see this again:  {command} inspect {directory}"
    ));
    note(&format!(
        "For the report:     {command} report {directory} -o report.html, and open that file"
    ));
}

pub(super) fn explain_silence(program: &OsStr) {
    sink::warn(&format!(
        "{} left no recording; it did not get as far as starting, the settings allow none, \
         or it was killed in summary mode, which keeps no journal",
        program.display()
    ));
}

/// A child that forks and does not `exec` leaves nothing, but the kernel has counted its time.
fn warn_of_forks(sorted: &Sorted) {
    let others = sorted.others.iter().map(|(facts, _)| facts);
    let recorded = sorted.main.iter().chain(others).chain(&sorted.dropped);
    let recorded_ns: i64 = recorded.map(|it| it.cpu_ns).sum();
    let missing_ns = children_cpu_ns() - recorded_ns;
    // A launcher, the loading of a program and the saving of its trace are not recorded either.
    if missing_ns >= recorded_ns.max(1_000_000_000) {
        sink::warn(&format!(
            "{} of CPU time is in no recording, perhaps of children that fork without `exec`",
            duration(missing_ns as f64)
        ));
    }
}

fn list_others(directory: &Path, sorted: &Sorted) {
    let dropped_ns: i64 = sorted.dropped.iter().map(|it| it.cpu_ns).sum();
    let main_ns: i64 = sorted.main.iter().map(|it| it.cpu_ns).sum();
    let is_much_dropped = dropped_ns >= NOTABLE_NS.max(main_ns);
    let Some(main) = sorted.main.first() else {
        return;
    };
    if sorted.others.is_empty() && !is_much_dropped {
        return;
    }
    note("");
    note(&format!(
        "This is {}, with {} of CPU time. Other processes:",
        main.program.display(),
        duration(main_ns as f64)
    ));
    let line = |cpu_ns: i64, what: String| note(&format!("{:>9}  {what}", duration(cpu_ns as f64)));
    let (shown, rest) = sorted.others.split_at(sorted.others.len().min(MOST_OTHERS));
    for (facts, place) in shown {
        line(facts.cpu_ns, quoted(&directory.join(name_of(place))));
    }
    if !rest.is_empty() {
        let cpu_ns = rest.iter().map(|(facts, _)| facts.cpu_ns).sum();
        line(cpu_ns, format!("{} more, beside those", rest.len()));
    }
    if is_much_dropped {
        let count = counted(sorted.dropped.len() as u64, "short command");
        line(dropped_ns, format!("{count}, not kept"));
    }
}

fn quoted(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}

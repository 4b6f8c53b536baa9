//! Where the time in MPI went, what caused it, and what was moved. `most` limits the rows.

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::shortened;
use scope_trace::table::units::{bytes, count, duration, percent};

use super::sheet::Sheet;
use crate::analysis::findings::shown;
use crate::analysis::mpi::{Cause, FunctionPart, MpiUse, SizeClass, Volume, VolumeKind, outside};
use crate::run::Run;

/// A cause, or a region on the critical path, with less of the whole is not worth a row.
const LEAST_PART: f64 = 0.01;
const FUNCTIONS: &str = "functions (estimated from samples)";

pub(crate) fn split(mpi: &MpiUse) -> Option<Sheet> {
    let (split, total) = (&mpi.split, mpi.split.total_ns() as f64);
    mpi.volumes.as_ref().filter(|_| total > 0.0)?;
    let row = |name: &str, ns: i64, remark| {
        let part = percent(ns as f64, total);
        [name.to_owned(), per_rank(mpi, ns), part, remark]
    };
    let waits = split.waits.iter();
    let waits = waits.map(|(kind, ns)| row(&format!("{} wait", kind.label()), *ns, String::new()));
    let largest = split.most_unexplained.iter();
    let mut largest = largest.map(|(name, ns)| format!("{} ({})", shown(name), per_rank(mpi, *ns)));
    let rows = Vec::from_iter(waits.chain([
        row("transfer", split.transfer_ns, String::new()),
        row(
            "unexplained",
            split.unexplained_ns,
            largest.next().unwrap_or_default(),
        ),
    ]));
    let columns = [
        ("part", Left),
        ("per rank", Right),
        ("of MPI", Right),
        ("most of it in", Left),
    ];
    let mut hint = format!("{} per rank", per_rank(mpi, split.total_ns()));
    if mpi.adds_threads() {
        hint += ", with its threads added up. A call's time and wait, below, are a mean thread's";
    }
    Sheet::new(("Time in MPI", hint), columns, rows.into_iter(), usize::MAX)
}

pub(crate) fn causes(run: &Run, mpi: &MpiUse, most: usize) -> Option<Sheet> {
    let total = mpi.split.wait_ns() as f64;
    let row = |cause: &Cause| {
        [
            cause.rank.to_string(),
            activity(run, cause.region.as_deref()),
            per_rank(mpi, cause.wait_ns),
            percent(cause.wait_ns as f64, total),
            percent(
                (cause.wait_ns - cause.direct_ns) as f64,
                cause.wait_ns as f64,
            ),
            functions(&cause.estimated_functions),
        ]
    };
    let columns = [
        ("rank", Right),
        ("work", Left),
        ("wait per rank", Right),
        ("of the waits", Right),
        ("passed on", Right),
        (FUNCTIONS, Left),
    ];
    let large = worth_a_row(mpi.causes.iter().map(|it| it.wait_ns), mpi.split.wait_ns());
    let hint = "the work that others waited for, be it through ranks that passed the wait on";
    let heading = ("Root causes", hint.to_owned());
    Sheet::new(
        heading,
        columns,
        mpi.causes.iter().map(row),
        most.min(large),
    )
}

pub(crate) fn critical_path(run: &Run, mpi: &MpiUse, most: usize) -> Option<Sheet> {
    let path = mpi.critical_path.as_ref().filter(|_| mpi.job.len() > 1)?;
    let length = path.length_ns as f64;
    let rows = path.regions.iter().map(|it| {
        let part = percent(it.rank_ns as f64, it.path_ns as f64);
        [
            activity(run, it.region.as_deref()),
            duration(it.path_ns as f64),
            percent(it.path_ns as f64, length),
            format!("rank {} ({part})", it.rank),
            functions(&it.estimated_functions),
        ]
    });
    let columns = [
        ("work", Left),
        ("time", Right),
        ("of the path", Right),
        ("most of it on", Left),
        (FUNCTIONS, Left),
    ];
    let large = worth_a_row(path.regions.iter().map(|it| it.path_ns), path.length_ns);
    let hint = format!(
        "the {} of work that never waits, and decides how long the run takes",
        duration(length)
    );
    Sheet::new(("Critical path", hint), columns, rows, most.min(large))
}

pub(crate) fn volumes(run: &Run, mpi: &MpiUse, most: usize) -> Option<Sheet> {
    let volumes = mpi.volumes.as_ref()?;
    let is_shown =
        |row: &&Volume| row.bytes > 0 && row.path.last().is_some_and(|it| run.filter.shows(it));
    let rows = Vec::from_iter(volumes.rows.iter().filter(is_shown));
    let rows = rows.into_iter().map(|row| {
        [
            row.kind.label().to_owned(),
            bytes(row.bytes as f64),
            count(row.count),
            shown(row.communicator.as_deref().unwrap_or("others")),
            shown(&row.path.join(" > ")),
        ]
    });
    let columns = [
        ("kind", Left),
        ("bytes", Right),
        ("operations", Right),
        ("communicator", Left),
        ("call path", Left),
    ];
    let sums = VolumeKind::ALL.map(|kind| (kind, volumes.bytes(kind)));
    let sums = sums.iter().filter(|(_, sum)| *sum > 0);
    let sums = sums.map(|(kind, sum)| format!("{} {}", bytes(*sum as f64), kind.label()));
    let hint = format!("{}, summed over the ranks", Vec::from_iter(sums).join(", "));
    Sheet::new(("Volumes", hint), columns, rows, most)
}

pub(crate) fn sizes(mpi: &MpiUse) -> Option<Sheet> {
    const BAR: f64 = 20.0;
    let sizes = &mpi.volumes.as_ref()?.sizes;
    let classes = || sizes.chunk_by(|a, b| a.from_bytes == b.from_bytes);
    let total = |class: &[SizeClass]| class.iter().map(|it| it.count as f64).sum::<f64>();
    let most = classes().map(total).fold(0.0, f64::max);
    let rows = Vec::from_iter(classes().map(|class| {
        let [a, b, c, d] = VolumeKind::ALL.map(|kind| {
            let found = class.iter().find(|it| it.kind == kind);
            found.map(|it| count(it.count)).unwrap_or_default()
        });
        let size = match class[0].from_bytes {
            0 => "empty".to_owned(),
            least => format!("from {}", bytes(least as f64)),
        };
        let sum = bytes(class.iter().map(|it| it.bytes as f64).sum());
        let bar = "█".repeat((BAR * total(class) / most).ceil() as usize);
        [size, a, b, c, d, sum, bar]
    }));
    let [a, b, c, d] = VolumeKind::ALL.map(|kind| (kind.label(), Right));
    let columns = [("size", Left), a, b, c, d, ("bytes", Right), ("", Left)];
    let hint = "how many messages there are, up to four times each size".to_owned();
    Sheet::new(
        ("Message sizes", hint),
        columns,
        rows.into_iter(),
        usize::MAX,
    )
}

/// How many of `times`, which fall, get a row.
pub(crate) fn worth_a_row(times: impl Iterator<Item = i64>, whole_ns: i64) -> usize {
    let large = times.take_while(|&ns| ns as f64 >= LEAST_PART * whole_ns as f64);
    large.count().max(3)
}

fn per_rank(mpi: &MpiUse, ns: i64) -> String {
    duration(mpi.per_rank_ns(ns) as f64)
}

fn activity(run: &Run, region: Option<&str>) -> String {
    region.map_or_else(|| format!("({})", outside(run)), shown)
}

fn functions(parts: &[FunctionPart]) -> String {
    let part = |it: &FunctionPart| {
        format!(
            "{} ~{:.0}%",
            shortened(&shown(&it.name), 48),
            100.0 * it.part
        )
    };
    Vec::from_iter(parts.iter().map(part)).join(", ")
}

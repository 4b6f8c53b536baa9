//! The export and the table, when memory or the disk runs out.

use std::process::Command;
use std::sync::Once;
use std::{fs, process};

use scope::internal::frames::{export_gathered, gather_blob, mpi_attach};
use scope::{Config, Error, ExportFormat, FrameOptions, Region, TableOptions};
use scope_tests::{Run, Scratch, inspect};
use scope_trace::side::Caller;

use crate::{exporting, program, start};

const FORMAT: ExportFormat = if cfg!(feature = "hdf5") {
    ExportFormat::Both
} else {
    ExportFormat::Json
};

fn steps(count: u32) {
    let regions = ["solve", "solve/sweep", "io"].map(Region::new);
    for step in 0..count {
        let _frame = scope::frame(step);
        regions.iter().for_each(|region| region.enter().stop());
    }
}

/// Runs `work` with only `bytes` of the address space left.
fn with_memory<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    static LIMITED: Once = Once::new();
    let limit = ["--as=1073741824", "--pid", &process::id().to_string()].map(String::from);
    LIMITED.call_once(|| drop(Command::new("prlimit").args(limit).succeeds()));
    let mut ballast = Vec::with_capacity(4096);
    let spared = std::hint::black_box(Vec::<u8>::with_capacity(bytes));
    for size in [1 << 24, 1 << 20, 1 << 16] {
        let block = || {
            let mut block = Vec::<u8>::new();
            block.try_reserve_exact(size).is_ok().then_some(block)
        };
        ballast.extend(std::iter::from_fn(block));
    }
    drop(spared);
    let result = work();
    drop(std::hint::black_box(ballast));
    result
}

/// Tries `work` with more and more memory until it succeeds, and returns the errors until then.
fn failures(mut work: impl FnMut() -> Result<(), Error>) -> Vec<String> {
    let errors = (1..=40).map_while(|step| with_memory(step << 20, &mut work).err());
    let errors = Vec::from_iter(errors.map(|error| error.to_string()));
    assert!((1..40).contains(&errors.len()), "{errors:?}");
    assert!(
        errors
            .iter()
            .all(|error| error.contains("not enough memory")),
        "{errors:?}"
    );
    errors
}

#[test]
fn short_of_memory_the_export_fails_until_there_is_enough() {
    let scratch = Scratch::new();
    program(&scratch, || {
        let session = start(exporting().format(FORMAT).print_report(true));
        steps(10_000);
        failures(|| session.timer_table(&TableOptions::new()).map(drop));
        let errors = failures(|| session.finish());
        assert!(errors.last().unwrap().contains("from the trace"));
    })
    .succeeds();
    let export = fs::read_to_string(scratch.join("steps.json")).unwrap();
    assert!(export.ends_with("\"total_frames\": 10000\n}"));
}

#[test]
fn short_of_memory_a_trace_of_many_frames_is_saved_once_there_is_enough() {
    let scratch = Scratch::new();
    let mut program = program(&scratch, || {
        let session = Config::new("traces/run").start().unwrap();
        steps(20_000);
        for step in 0..20_000 {
            let frame = scope::frame(step);
            (0..4).for_each(|_| frame.set("residual", 0.5));
        }
        // Brings the sums up to date, so that only the saving is short of memory.
        assert_eq!(session.stats(Region::new("io")).calls, 20_000);
        failures(|| session.finish());
    });
    for summary in ["0", "1"] {
        program.env("SCOPE_SUMMARY", summary).succeeds();
        assert_eq!(
            inspect(scratch.join("traces"))["regions"][0]["calls"],
            20_000
        );
    }
}

#[test]
fn with_no_memory_left_the_first_mpi_call_is_still_counted_and_its_missing_site_is_told() {
    let scratch = Scratch::new();
    let ran = program(&scratch, || {
        let session = Config::new("traces/run").start().unwrap();
        let region = Region::new("MPI_Barrier");
        region.enter().stop();
        assert_eq!(session.stats(region).calls, 1);
        let call = region.enter();
        scope::internal::side(&Caller {
            time: 0,
            region: region.id(),
            address: 4096,
        });
        call.stop();
        let mut crumbs = Vec::with_capacity(1 << 16);
        let calls = with_memory(0, || {
            // The query needs one block, for its copy of the list of chunks.
            let spared = std::hint::black_box(Vec::<u8>::with_capacity(32));
            crumbs.extend(std::iter::from_fn(|| {
                let mut crumb = Vec::<u8>::new();
                crumb.try_reserve_exact(64).is_ok().then_some(crumb)
            }));
            drop(spared);
            session.stats(region).calls
        });
        drop(crumbs);
        assert_eq!(calls, 2);
    })
    .succeeds();
    assert!(ran.stderr.contains("call sites"), "{}", ran.stderr);
}

#[test]
fn short_of_memory_a_scalar_with_a_new_name_is_left_out() {
    program(&Scratch::new(), || {
        let session = start(FrameOptions::new());
        let (frame, name) = (scope::frame(0), "n".repeat(1 << 20));
        frame.set("residual", 1);
        with_memory(1 << 16, || frame.set(&name, 1));
        frame.end();
        let table = session.timer_table(&TableOptions::new().denominator(name));
        assert!(table.unwrap().contains("no positive scalar"));
    })
    .succeeds();
}

#[test]
fn short_of_memory_the_gather_fails_and_not_the_program() {
    program(&Scratch::new(), || {
        let _session = start(exporting());
        steps(5000);
        mpi_attach(|| {});
        let others = gather_blob().unwrap();
        failures(|| {
            mpi_attach(|| {});
            let own = gather_blob().unwrap();
            export_gathered(&[&own, &others, &others])
        });
    })
    .succeeds();
}

#[test]
#[ignore = "needs a mount namespace; run by scripts/test --full"]
fn on_a_full_disk_the_export_fails_until_there_is_room() {
    let scratch = Scratch::new();
    let inner = program(&scratch, || {
        let format = match FORMAT {
            ExportFormat::Both => ExportFormat::Hdf5,
            format => format,
        };
        let session = start(exporting().format(format).output("small/steps"));
        steps(500);
        let filler = fs::File::create("small/filler").unwrap();
        assert!(std::io::copy(&mut std::io::repeat(1), &mut &filler).is_err());
        let mut failures = 0;
        while let Err(error) = session.finish() {
            assert!(error.to_string().contains("No space left"), "{error}");
            assert_eq!(fs::read_dir("small").unwrap().count(), 1);
            let length = filler.metadata().unwrap().len();
            filler.set_len(length - (16 << 10)).unwrap();
            failures += 1;
        }
        assert!(failures > 1);
        assert_eq!(fs::read_dir("small").unwrap().count(), 2);
    });
    let script = "mkdir small && mount -t tmpfs -o size=2m tmpfs small && exec \"$0\" \"$@\"";
    let mut command = scratch.command("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", script]);
    command.arg(inner.get_program()).args(inner.get_args());
    command.envs(
        inner
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    command.succeeds();
}

use super::*;

/// Checks that the first save failed for `cause` and the second did not, and returns the calls
/// that were kept and dropped.
fn retried(printed: &Printed, cause: &str, traces: &Path) -> (u64, u64) {
    let [failure, success] = Vec::from_iter(printed.stdout.lines())[..] else {
        panic!("{}", printed.stdout)
    };
    assert!(failure.contains(cause), "{failure}");
    assert_eq!(success, "finish: ok");
    assert_eq!(names_in(traces), PAIR);
    let inspected = inspect(traces);
    (
        region(&inspected, "work")["calls"].as_u64().unwrap(),
        dropped(&inspected),
    )
}

fn dropped(inspected: &Value) -> u64 {
    inspected["dropped"].as_u64().unwrap_or(0)
}

#[test]
fn a_file_size_limit_fails_the_save_and_not_the_program() {
    let scratch = Scratch::mappable();
    let script = "start calls=9000 file-size-limit=4096 finish file-size-limit=none finish";
    let printed = survivor(&scratch, script).succeeds();
    assert_eq!(
        retried(&printed, "file size limit", &scratch.join("traces")),
        (9000, 0)
    );
}

#[test]
fn a_journal_under_a_file_size_limit_drops_calls_and_says_how_many() {
    let scratch = Scratch::mappable();
    let script = "SCOPE_JOURNAL=1 start file-size-limit=100000 calls=50000 \
                  file-size-limit=64 finish file-size-limit=none finish";
    let printed = survivor(&scratch, script).succeeds();
    let (kept, dropped) = retried(&printed, "file size limit", &scratch.join("traces"));
    assert!(
        kept > 0 && dropped > 0 && kept + dropped == 50_000,
        "{kept} and {dropped}"
    );
    assert!(
        printed
            .stderr
            .contains(&format!("{dropped} calls were dropped"))
    );
}

#[test]
fn a_killed_run_knows_exactly_how_many_calls_it_dropped() {
    let scratch = Scratch::mappable();
    let script = "SCOPE_JOURNAL=1 start file-size-limit=100000 calls=50000 kill";
    survivor(&scratch, script).fails();
    recover(&scratch);
    let inspected = inspect(scratch.join("traces"));
    let dropped = dropped(&inspected);
    assert!(dropped > 0);
    assert_eq!(region(&inspected, "work")["calls"], 50_000 - dropped);
}

#[test]
fn a_read_only_directory_fails_the_save_until_it_is_writable() {
    let scratch = Scratch::mappable();
    let printed = survivor(&scratch, "start calls=7 read-only finish writable finish").succeeds();
    assert_eq!(
        retried(&printed, "Permission denied", &scratch.join("traces")),
        (7, 0)
    );
}

#[test]
fn an_address_space_limit_drops_calls_and_leaves_room_to_save() {
    let scratch = Scratch::mappable();
    let printed = survivor(
        &scratch,
        "start address-space-left=22000000 calls=700000 finish",
    )
    .succeeds();
    assert_eq!(printed.stdout, "finish: ok\n");
    let inspected = inspect(scratch.join("traces"));
    let (kept, dropped) = (
        region(&inspected, "work")["calls"].as_u64().unwrap(),
        dropped(&inspected),
    );
    assert!(
        kept > 0 && dropped > 0 && kept + dropped == 700_000,
        "{kept} and {dropped}"
    );
}

#[test]
fn with_no_address_space_at_all_the_save_fails_and_can_be_repeated() {
    let scratch = Scratch::mappable();
    let script = "start calls=7 address-space-left=100000 finish address-space-left=none finish";
    // Or glibc would keep a freed megabyte in the heap, which is enough to save with.
    let mut program = survivor(&scratch, script);
    let printed = program.env("MALLOC_TRIM_THRESHOLD_", "131072").succeeds();
    assert_eq!(
        retried(&printed, "not enough memory", &scratch.join("traces")),
        (7, 0)
    );
}

#[test]
fn a_memory_limit_drops_calls_and_every_reader_says_so() {
    let scratch = Scratch::mappable();
    survivor(
        &scratch,
        "SCOPE_MEMORY_LIMIT=200000 start enter=all calls=50000 leave",
    )
    .succeeds();
    let inspected = inspect(scratch.join("traces"));
    let dropped = dropped(&inspected);
    assert_eq!(region(&inspected, "work")["calls"], 50_000 - dropped);
    assert_eq!(region(&inspected, "all")["calls"], 1);

    for command in [
        "traces -o run.h5",
        "inspect traces",
        "inspect run.h5",
        "diff traces run.h5",
        "export chrome traces -o out.json",
        "report traces -o out.html",
    ] {
        let printed = scope_import()
            .current_dir(scratch.path())
            .args(command.split(' '))
            .succeeds();
        assert!(
            (printed.stdout + &printed.stderr).contains("dropped"),
            "{command}"
        );
    }
}

#[test]
#[ignore = "needs a mount namespace; run by scripts/test --full"]
fn a_full_disk_stops_neither_the_program_nor_a_later_save() {
    for (mode, drops) in [("", false), ("SCOPE_JOURNAL=1", true)] {
        let scratch = Scratch::mappable();
        let on_small_disk = "mkdir traces && mount -t tmpfs -o size=8m tmpfs traces \
                             && \"$0\" \"$@\" && cp -r traces copy";
        let mut command = scratch.command("unshare");
        command.args([
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            on_small_disk,
            SURVIVOR,
        ]);
        let script = format!("{mode} start calls=10 fill-disk calls=90000 finish free-disk finish");
        let printed = told(command, &script).succeeds();
        let (kept, dropped) = retried(&printed, "No space left", &scratch.join("copy"));
        assert_eq!((kept + dropped, dropped > 0), (90_010, drops));
    }
}

#[test]
fn a_summary_whose_frames_outgrow_the_address_space_keeps_its_totals() {
    let scratch = Scratch::mappable();
    let script = "SCOPE_SUMMARY=1 start frames=33000 address-space-left=1900000 frames=40000 \
                  address-space-left=none finish";
    let printed = survivor(&scratch, script).succeeds();
    assert_eq!(printed.stdout, "finish: ok\n");
    assert_eq!(calls(scratch.join("traces"), "work"), 730_000);
}

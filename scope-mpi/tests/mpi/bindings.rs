//! Every binding records the same, and leaves the program's results alone.

use scope_tests::Run;
use scope_trace::{Message, MessageKind};
use serde_json::Value;

use crate::harness::{
    Job, MPICH, STANDARD_ABI, assert_all_matched, calls, on_each_current_mpi, on_each_mpi, paths,
    program, rows, traffic,
};

on_each_mpi!(
    c_is_recorded_exactly,
    mpif_h_is_recorded_exactly,
    use_mpi_is_recorded_exactly,
    use_mpi_f08_is_recorded_exactly,
    a_request_made_in_one_binding_is_completed_in_another,
    threads_lose_no_message,
    collectives_count_bytes_without_reading_ignored_arguments,
);

on_each_current_mpi!(
    c_is_recorded_exactly,
    mpif_h_is_recorded_exactly,
    use_mpi_is_recorded_exactly,
    use_mpi_f08_is_recorded_exactly,
    a_request_made_in_one_binding_is_completed_in_another,
);

#[test]
#[ignore = "needs conda-forge's MPIs; run by scripts/test --full"]
fn c_is_recorded_exactly_under_the_standard_abi() {
    c_is_recorded_exactly(STANDARD_ABI.job());
}

/// What each rank of the tour calls, but for the calls that poll.
const TOUR: &str = "Init Comm_rank:2 Sendrecv Irecv:3 Isend Waitall Comm_split Issend Probe \
    Recv:2 Wait:4 Intercomm_create Sendrecv_replace Comm_free:2 Send_init Recv_init Startall:5 \
    Waitany:3 Request_free:2 Buffer_attach Bsend Mprobe Mrecv Barrier Rsend Send:2 Cancel \
    Allreduce Allgather Bcast Alltoallw Ireduce Comm_create_keyval Comm_set_attr Comm_dup \
    Comm_get_attr:2 Comm_set_name Comm_get_name Win_create Win_fence:2 Put Win_free File_open \
    File_write_at File_read_at File_close Finalize";
const POLLS: [&str; 5] = ["Waitsome", "Test", "Testany", "Testsome", "Testall"];

fn c_is_recorded_exactly(job: Job) {
    job.compile("tour.c", &["-g"]);
    check_tour(&job);
}

fn mpif_h_is_recorded_exactly(job: Job) {
    job.compile("tour.F90", &["-g", "-fallow-argument-mismatch"]);
    check_tour(&job);
}

fn use_mpi_is_recorded_exactly(job: Job) {
    job.compile("tour.F90", &["-g", "-DMODULE"]);
    check_tour(&job);
}

fn use_mpi_f08_is_recorded_exactly(job: Job) {
    job.compile("tour.F90", &["-g", "-DF08"]);
    check_tour(&job);
}

/// The peer, tag and size of each message of one kind.
fn envelopes(messages: &[Message], kind: MessageKind) -> Vec<(i32, i32, u64)> {
    let of_kind = messages.iter().filter(|message| message.kind == kind);
    of_kind.map(|m| (m.peer, m.tag, m.bytes)).collect()
}

/// Every call has a site, and its line calls that routine.
fn check_sites(report: &Value) {
    let sites = rows(&report["mpi"]["sites"]);
    for region in rows(&report["regions"]) {
        let own = || sites.iter().filter(|site| site["call"] == region["name"]);
        for key in ["calls", "total_ns"] {
            let sum: u64 = own().filter_map(|site| site[key].as_u64()).sum();
            assert_eq!(region[key], sum, "{region}");
        }
    }
    let mut misplaced = Vec::new();
    for site in sites {
        let source = std::fs::read_to_string(site["file"].as_str().unwrap()).unwrap();
        // A statement of several lines can have the number of any.
        let lines = Vec::from_iter(source.lines().take(site["line"].as_u64().unwrap() as usize));
        let continued = lines
            .iter()
            .rev()
            .skip(1)
            .take_while(|it| it.ends_with(['&', ',']));
        let statement = lines[lines.len() - 1 - continued.count()..].concat();
        let file = site["file"].as_str().unwrap();
        assert!(file.contains("/tour."), "{site}");
        if !statement.contains(site["call"].as_str().unwrap()) {
            assert!(file.ends_with(".F90"), "{site}");
            misplaced.push(site);
        }
    }
    // gfortran's own table has no line for some calls of generic procedures: with gfortran 16 and
    // Open MPI 5's module, for a quarter of them.
    assert!(2 * misplaced.len() < sites.len(), "{misplaced:?}");
    let bytes =
        |call: &str| sites.iter().find(|site| site["call"] == call).unwrap()["bytes"].clone();
    assert_eq!(
        [
            "MPI_Barrier",
            "MPI_Allreduce",
            "MPI_Bsend",
            "MPI_Put",
            "MPI_File_read_at"
        ]
        .map(bytes),
        [0, 16, 80, 16, 16]
    );
}

fn check_tour(job: &Job) {
    let report = job.trace(4);
    assert_all_matched(&report);

    let mut expected = Vec::from(POLLS.map(|name| format!("MPI_{name}")));
    for entry in TOUR.split_whitespace() {
        let (name, count) = entry.split_once(':').unwrap_or((entry, "1"));
        let name = format!("MPI_{name}");
        assert_eq!(
            calls(&report, &name),
            4 * count.parse::<u64>().unwrap(),
            "{name}"
        );
        expected.push(name);
    }
    expected.sort();
    assert_eq!(paths(&report), expected);
    check_sites(&report);
    assert_eq!(traffic(&report)[..2], [[0, 1, 10, 116], [0, 2, 1, 4]]);

    for rank in 0..4 {
        let messages = job.messages(rank);
        let with = |ring| {
            let first = [
                (ring, 1, 16),
                (ring, 2, 12),
                (rank ^ 2, 3, 4),
                (rank ^ 1, 4, 4),
            ];
            [
                &first[..],
                &[(ring, 5, 8); 5],
                &[(ring, 6, 20), (ring, 7, 24)],
            ]
            .concat()
        };
        assert_eq!(
            envelopes(&messages, MessageKind::Send),
            with((rank + 1) % 4)
        );
        assert_eq!(
            envelopes(&messages, MessageKind::Receive),
            with((rank + 3) % 4)
        );
        assert_eq!(envelopes(&messages, MessageKind::Probe), [(rank ^ 2, 3, 4)]);
        assert_eq!(
            envelopes(&messages, MessageKind::Collective),
            collectives(rank)
        );

        let on = |tag| {
            messages
                .iter()
                .find(|m| m.kind == MessageKind::Send && m.tag == tag)
        };
        let [world, pair, across, again] = [1, 3, 4, 7].map(|tag| on(tag).unwrap().communicator);
        assert!(world == again && world != pair && pair != across && across != world);
    }
}

const AWAITED: i32 = Message::AWAITED;
const WAITS: i32 = Message::WAITS;
const BOTH: i32 = AWAITED | WAITS;

fn collectives(rank: i32) -> Vec<(i32, i32, u64)> {
    let (split, barrier, dup) = ((-1, BOTH, 0), (-1, BOTH, 0), (-1, BOTH, 0));
    let (allreduce, allgather, alltoallw) = ((-1, BOTH, 4), (-1, BOTH, 8), (-1, BOTH, 16));
    let broadcast = if rank == 2 {
        (2, AWAITED, 12)
    } else {
        (2, WAITS, 0)
    };
    let ireduce: &[_] = match rank {
        1 => &[(1, 0, 20), (1, WAITS, 0)],
        _ => &[(1, AWAITED, 20)],
    };
    let before = [split, barrier, allreduce, allgather, broadcast, alltoallw];
    // A window is made, fenced twice and freed, and a file is opened and closed.
    [&before, ireduce, &[dup], &[barrier; 6]].concat()
}

fn collectives_count_bytes_without_reading_ignored_arguments(job: Job) {
    job.compile("collectives.c", &[]);
    assert_all_matched(&job.trace(3));
    let recorded = [0, 1, 2].map(|rank| job.messages(rank));
    let [first, root, last] = recorded
        .each_ref()
        .map(|m| envelopes(m, MessageKind::Collective));

    let bytes = |parts: &[(i32, i32, u64)]| parts.iter().map(|part| part.2).collect::<Vec<_>>();
    assert_eq!(
        bytes(&root),
        [
            8, 8, 24, 24, 8, 12, 24, 24, 36, 20, 0, 0, 0, 16, 0, 0, 16, 0, 0, 0, 28
        ]
    );
    assert_eq!(
        last[..4],
        [
            (1, AWAITED, 8),
            (1, AWAITED, 12),
            (1, WAITS, 0),
            (1, WAITS, 0)
        ]
    );
    let scan = BOTH | Message::PREFIX;
    assert_eq!([first[9], last[9]], [(0, scan, 20), (2, scan, 20)]);
    let [given, needed] = [AWAITED, WAITS].map(|role| role | Message::NEIGHBOURS);
    assert_eq!(
        root[13..16],
        [(-1, given, 16), (0, needed, 0), (2, needed, 0)]
    );
    let across = [&first, &root, &last].map(|parts| parts[parts.len() - 1]);
    assert_eq!(across, [(-1, 0, 0), (-1, AWAITED, 28), (1, WAITS, 0)]);

    let identities = |messages: &[Message]| -> Vec<_> {
        let parts = messages
            .iter()
            .filter(|m| m.kind == MessageKind::Collective);
        let mut identities = Vec::from_iter(parts.map(|m| (m.communicator, m.order)));
        identities.dedup();
        identities
    };
    assert_eq!(identities(&recorded[0]), identities(&recorded[2]));
}

fn a_request_made_in_one_binding_is_completed_in_another(job: Job) {
    job.compile("mixed.c", &["-c", "-o", "mixed.o"]);
    job.compiler(program("mixed.f90")).arg("mixed.o").succeeds();
    let report = job.trace(2);
    assert_all_matched(&report);
    assert_eq!(
        [calls(&report, "MPI_Irecv"), calls(&report, "MPI_Wait")],
        [6, 6]
    );
    let received = envelopes(&job.messages(0), MessageKind::Receive);
    assert_eq!(received, [(1, 1, 4), (1, 2, 4), (1, 3, 4)]);
}

fn threads_lose_no_message(job: Job) {
    job.compile("threads.c", &["-pthread"]);
    let report = job.trace(2);
    assert_all_matched(&report);
    assert_eq!(traffic(&report), [[0, 1, 600, 1200], [1, 0, 600, 1200]]);
    let mut received = envelopes(&job.messages(0), MessageKind::Receive);
    received.sort_unstable();
    assert_eq!(
        received,
        [[(1, 1, 1); 200], [(1, 2, 2); 200], [(1, 3, 3); 200]].concat()
    );
}

#[test]
#[ignore = "needs MPICH; run by scripts/test --full"]
fn large_counts_and_persistent_collectives_are_recorded() {
    let job = MPICH.job();
    job.compile("version4.f90", &[]);
    let report = job.trace(2);
    assert_all_matched(&report);
    assert_eq!(
        [calls(&report, "MPI_Send_c"), calls(&report, "MPI_Send")],
        [2, 0]
    );

    let messages = job.messages(0);
    assert_eq!(
        envelopes(&messages, MessageKind::Receive),
        [(1, 1, 12), (1, 2, 8)]
    );
    let round = [(-1, AWAITED, 4), (-1, WAITS, 0)];
    let expected = [&[(0, AWAITED, 12)][..], &round, &round].concat();
    assert_eq!(envelopes(&messages, MessageKind::Collective), expected);
}

use std::io::Cursor;

use super::*;
use crate::side::{Kind, Record};
use crate::{Location, RegionInfo, ThreadInfo};

const TRACE: Checksum = Checksum { length: 24, crc: 7 };

fn extras() -> Extras {
    let locations = vec![Location::new("a.f90", Some(3))];
    Extras {
        regions: vec![RegionInfo::new("löse", locations)],
        threads: vec![ThreadInfo::default(); 2],
        slices: vec![Slice {
            region: 0,
            thread: 1,
            calls: 5,
        }],
        dropped: 9,
        ..Extras::default()
    }
}

fn written(extras: &Extras, first: impl FnOnce(&mut Writer<Vec<u8>>)) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), TRACE).unwrap();
    first(&mut writer);
    writer.finish(extras).unwrap()
}

#[test]
fn records_of_any_kind_and_length_come_back_in_order_by_thread_and_kind() {
    let kinds = [Kind::new(4000), Kind::new(4001).timed()];
    let mut sent = Vec::from_iter((0..30_000).map(|n: u32| {
        let words = vec![u64::from(n); n as usize % 7];
        (
            u32::from(n > 20_000),
            kinds[n as usize % 2],
            -i64::from(n),
            n,
            words,
        )
    }));
    let file = written(&extras(), |writer| {
        for &(thread, kind, time, head, ref words) in &sent {
            writer
                .record(
                    thread,
                    Record {
                        kind,
                        time,
                        head,
                        words,
                    },
                )
                .unwrap();
        }
    });

    let contents = read(Cursor::new(&file)).unwrap();
    assert_eq!((contents.trace, contents.extras), (TRACE, extras()));
    assert!(
        contents.blocks.len() > 4,
        "large threads take several blocks"
    );
    let mut received = Vec::new();
    for block in &contents.blocks {
        let keep = |it: Record| {
            received.push((block.thread, it.kind, it.time, it.head, it.words.to_vec()))
        };
        block.read(Cursor::new(&file), keep).unwrap();
    }
    sent.sort_by_key(|record| (record.0, record.1));
    received.sort_by_key(|record| (record.0, record.1));
    assert_eq!(received, sent);
}

#[test]
fn a_section_from_a_later_version_is_kept_as_it_is() {
    let extras = Extras {
        unknown: vec![(*b"NEW!", vec![1; 99])],
        ..extras()
    };
    let file = written(&extras, |_| {});
    assert_eq!(read(Cursor::new(file)).unwrap().extras, extras);
}

#[test]
fn any_changed_or_missing_byte_is_noticed() {
    let file = written(&extras(), |_| {});
    for at in 0..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 1;
        assert!(read(Cursor::new(changed)).is_err(), "byte {at} changed");
        assert!(read(Cursor::new(&file[..at])).is_err(), "cut at {at}");
    }
}

#[test]
fn an_index_that_points_nowhere_is_refused() {
    let file = written(
        &Extras {
            threads: Vec::new(),
            ..extras()
        },
        |_| {},
    );
    let error = read(Cursor::new(file)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "it has calls of an unknown region or thread"
    );
}

use std::io::Cursor;

use super::*;
use crate::{Location, Message, MessageKind, RegionInfo, ThreadInfo};

const TRACE: Checksum = Checksum { length: 24, crc: 7 };

fn extras() -> Extras {
    let locations = vec![Location::new("a.f90", Some(3))];
    Extras {
        regions: vec![RegionInfo {
            name: "löse".into(),
            locations,
        }],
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
fn extras_and_messages_come_back_as_written() {
    let kind = MessageKind::Receive;
    let message = |order| Message {
        time: 1,
        kind,
        peer: 2,
        tag: 3,
        communicator: 4,
        bytes: 5,
        order,
    };
    let sent = Vec::from_iter((0..10_000).map(|order| (u32::from(order > 6000), message(order))));
    let file = written(&extras(), |writer| {
        sent.iter()
            .for_each(|&(thread, message)| writer.message(thread, message).unwrap());
    });

    let contents = read(Cursor::new(&file)).unwrap();
    assert_eq!((contents.trace, contents.extras), (TRACE, extras()));
    let messages = contents.messages.iter().flat_map(|block| {
        block
            .read(Cursor::new(&file))
            .unwrap()
            .into_iter()
            .map(|it| (block.thread, it))
    });
    assert_eq!(Vec::from_iter(messages), sent);
}

#[test]
fn a_section_from_a_later_version_is_skipped() {
    let file = written(&extras(), |it| {
        it.section(b"NEW!", |out| out.extend([1; 99])).unwrap()
    });
    assert_eq!(read(Cursor::new(file)).unwrap().extras, extras());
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

//! The messages of a collective operation, which can begin in one call and end in another.

use std::rc::Rc;

use scope_trace::Message;

use super::communicators::{Communicator, world_rank};

/// The world ranks that send to this one. `sources` is asked once for each communicator.
#[cold]
pub fn neighbours(
    communicator: &mut Communicator,
    sources: impl FnOnce() -> Vec<i32>,
) -> Rc<[i32]> {
    let peers = &communicator.members.peers;
    Rc::clone(communicator.sources.get_or_insert_with(|| {
        let ranks = sources().into_iter().map(|rank| world_rank(peers, rank));
        let mut ranks = Vec::from_iter(ranks.filter(|&rank| rank >= 0));
        ranks.sort_unstable();
        ranks.dedup();
        ranks.into()
    }))
}

/// Others wait for a nonblocking collective to be posted...
pub fn beginning(whole: &Message) -> Message {
    Message {
        tag: whole.tag & !Message::WAITS,
        ..*whole
    }
}

/// ...and it waits for them where it is completed.
pub fn ending(whole: &Message, neighbours: Option<&[i32]>, mut record: impl FnMut(&Message)) {
    if whole.tag & Message::WAITS != 0 {
        record(&Message {
            tag: whole.tag & !Message::AWAITED,
            bytes: 0,
            ..*whole
        });
    }
    wait_for_neighbours(whole, neighbours, record);
}

/// Records one message for each neighbour that the call waits for.
#[inline(always)]
pub fn wait_for_neighbours(
    whole: &Message,
    neighbours: Option<&[i32]>,
    mut record: impl FnMut(&Message),
) {
    for &peer in neighbours.unwrap_or_default() {
        record(&Message {
            peer,
            tag: Message::WAITS | Message::NEIGHBOURS,
            bytes: 0,
            ..*whole
        });
    }
}

//! What the ranks of a job that has not finished are waiting for.

use scope_trace::ids::RankId;
use scope_trace::side::{Awaited, Need};
use serde_json::{Value, json};

use crate::analysis::hang::{Deadlock, Operation, State, Waiting};
use crate::run::Run;

/// Every rank of a large job can wait for half of the others.
const MOST_MISSING: usize = 64;

pub(super) fn waiting(run: &Run, thread: &Waiting) -> Value {
    json!({
        "rank": thread.rank.0,
        "thread": run.find_rank(thread.rank).map(|rank| rank.thread_label(thread.thread)),
        "call": thread.routine,
        "called_from": thread.origin,
        "waited_ns": thread.waited_ns,
        "polling": thread.is_polling,
        "needs": if thread.is_one_of { "any" } else { "all" },
        "operations": Value::from_iter(thread.operations.iter().map(operation)),
    })
}

fn operation(operation: &Operation) -> Value {
    let Awaited {
        need, peer, tag, ..
    } = operation.awaited;
    let kind = match need {
        Need::Message => "receive",
        Need::Receiver => "send",
        Need::AllRanks | Need::SomeRanks => "collective",
        Need::Other => "other",
    };
    let number = |value: i32| match value {
        _ if !matches!(need, Need::Message | Need::Receiver) => Value::Null,
        Awaited::ANY => "any".into(),
        Awaited::UNKNOWN => Value::Null,
        _ => value.into(),
    };
    let missing = &operation.missing;
    json!({
        "kind": kind,
        "peer": number(peer),
        "tag": number(tag),
        "communicator": Some(&*operation.communicator).filter(|it| !it.is_empty()),
        "matched": (operation.state != State::Unknown).then_some(operation.state == State::Matched),
        "missing": numbers(&missing[..missing.len().min(MOST_MISSING)]),
        "missing_count": missing.len(),
    })
}

pub(super) fn deadlock(deadlock: &Deadlock) -> Value {
    json!({
        "cycle": numbers(&deadlock.cycle),
        "behind": numbers(&deadlock.behind),
        "proven": deadlock.doubt.is_none(),
    })
}

fn numbers(ranks: &[RankId]) -> Value {
    ranks.iter().map(|rank| rank.0).collect()
}

//! `#[profile]` beside `#[tokio::main]`, on a `main` that starts and finishes the session.

use std::sync::Mutex;

use scope::{Config, region};
use scope_tests::Scratch;

use crate::support::{Trace, Turn};

/// Where `main`, which takes no arguments, writes.
static OUTPUT: Mutex<Option<Config>> = Mutex::new(None);

async fn three_polls() {
    let session = OUTPUT.lock().unwrap().take().unwrap().start().unwrap();
    for _ in 0..2 {
        tokio::task::yield_now().await;
        region!("work");
    }
    session.finish().unwrap();
}

fn tree_of(main: fn()) -> Vec<String> {
    let (_turn, scratch) = (Turn::take(), Scratch::new());
    *OUTPUT.lock().unwrap() = Some(Config::new(scratch.join("run")).rank(0));
    main();
    Trace::read(&scratch).tree()
}

#[test]
fn above_the_attribute_every_poll_is_a_call_the_first_and_last_included() {
    #[scope::profile(name = "main")]
    #[tokio::main]
    async fn main() {
        three_polls().await;
    }
    assert_eq!(tree_of(main), ["main x3", "main > work x2"]);
}

#[test]
fn below_the_attribute_main_is_one_call() {
    #[tokio::main]
    #[scope::profile(name = "main")]
    async fn main() {
        three_polls().await;
    }
    assert_eq!(tree_of(main), ["main x1", "main > work x2"]);
}

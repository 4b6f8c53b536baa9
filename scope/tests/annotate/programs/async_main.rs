//! A profiled `async fn main` that starts the session, as under a runtime's `main` attribute.

use std::task::{Context, Waker};

mod app {
    #[scope::profile]
    pub async fn main() {
        let _session = scope::init("run").unwrap();
        scope::region!("work");
    }
}

fn main() {
    let main = std::pin::pin!(app::main());
    assert!(
        main.poll(&mut Context::from_waker(Waker::noop()))
            .is_ready()
    );
}

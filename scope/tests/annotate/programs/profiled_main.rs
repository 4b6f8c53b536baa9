//! A profiled `main` that starts the session, and ends in the way that its argument names.

#[scope::profile]
fn work() {}

#[scope::profile]
fn main() -> Result<(), scope::Error> {
    let session = scope::init("run")?;
    work();
    match std::env::args().nth(1).as_deref() {
        Some("finish") => session.finish()?,
        Some("drop") => {}
        Some("forget") => std::mem::forget(session),
        Some("again") => {
            session.finish()?;
            let _session = scope::init("run")?;
            work();
        }
        _ => {
            // What a panic does in a program that must not unwind.
            std::panic::set_hook(Box::new(|_| {
                scope::region!("hook");
                work();
                std::process::exit(3);
            }));
            scope::region!("doomed");
            panic!();
        }
    }
    Ok(())
}

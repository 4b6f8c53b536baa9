#[scope::profile]
fn main() -> Result<(), scope::Error> {
    let session = scope::init("run")?;
    library::solve(&library::Grid(|| ()), 2);
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert!(library::poll_once(&library::Grid(|| ()), &mut context));
    session.finish()
}

//! Another crate's span around a Fortran region around a span.

use scope_fortran as _;
use tracing_subscriber::prelude::*;

unsafe extern "C" {
    safe fn kernel();
}

#[unsafe(no_mangle)]
extern "C" fn callback() {
    let _span = tracing::info_span!("inner span").entered();
}

#[scope::profile]
fn main() -> Result<(), scope::Error> {
    tracing_subscriber::registry().with(scope::layer()).init();
    let session = scope::init("run")?;
    third_party::solve(|| kernel());
    session.finish()
}

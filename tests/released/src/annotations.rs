//! The regions, macros and futures of `scope-sdk` and `scope-macros`.

use std::fmt::Debug;
use std::future::Ready;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use scope::{Guard, ProfileFuture, Profiled, Region, profile, region};

use crate::Plain;

implements!(Region => Plain + Copy + Eq + Hash);
implements!(Guard => Debug + Unpin + UnwindSafe + RefUnwindSafe + 'static);
implements!(Profiled<Ready<u8>> => Plain + Future<Output = u8>);

fn regions(name: impl AsRef<str>) {
    let _: Region = Region::new(name);
    let _: fn(Region) -> Guard = Region::enter;
    let _: fn(&mut Guard, Region) = Guard::restart;
    let _: fn(Guard) = Guard::stop;
}

fn blocks(level: usize, name: &str, owned: String) {
    region!("literal");
    region!("with a comma",);
    region!(name);
    region!(owned);
    scope::region!(format!("level {level}"));
}

fn futures<F: Future>(future: F, region: Region) -> Profiled<F> {
    ProfileFuture::profiled(future, region)
}

const NAME: &str = "constant";

#[profile]
fn plain<T>(value: T) -> T {
    value
}

#[profile(name = "literal")]
fn named() {}

#[profile(name = NAME)]
fn named_by_a_constant() {}

#[profile]
async fn polled(value: u8) -> u8 {
    value
}

fn a_profiled_future_can_change_threads() -> impl Future<Output = u8> + Send {
    polled(1)
}

#[profile]
fn main() {}

struct Solver;

#[profile]
impl Solver {
    fn step(&mut self) {}

    #[profile(name = "io/save")]
    async fn save(&self) {}

    #[profile(skip)]
    fn small(&self) {}

    const fn passed_over() {}
}

#[profile]
trait Kernel {
    fn required(&self);
    fn provided(&self) {}
}

#[profile]
mod whole {
    fn inside() {}
}

mod renamed {
    use scope as profiler;

    #[profiler::profile(crate = profiler)]
    fn step() {}
}

#[scope_macros::profile]
fn from_the_macro_crate() {}

#[scope_macros::profile_off(name = "unused")]
fn left_as_written() {}

#[cfg(feature = "tracing")]
fn spans() -> impl tracing_subscriber::Layer<tracing_subscriber::Registry> + Send + Sync {
    scope::layer::<tracing_subscriber::Registry>()
}

//! Every new Rust item, with its signature and its traits.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use rayon::iter::{IndexedParallelIterator, ParallelIterator};
use scope::{
    Adoption, Config, Error, FrameOptions, Parent, ProfileIterator, ProfiledIterator, Region,
};
use scope_fortran_build::Build;
use scope_import::{Profile, RegionInfo, Stats};
use tracing_subscriber::{Layer, Registry};

fn parents() {
    fn is_plain<T: Copy + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn is_a_guard<T: Debug + Unpin + 'static>() {}
    is_plain::<Parent>();
    is_a_guard::<Adoption>();
    let _: fn() -> Parent = Parent::current;
    let _: fn(Parent) -> Adoption = Parent::adopt;
    let _: fn(Region) -> &'static str = Region::name;
}

fn any_loop<I: ParallelIterator + Clone + Debug>(
    items: I,
) -> impl ParallelIterator<Item = I::Item> + Clone + Debug {
    let profiled: ProfiledIterator<I> = ProfileIterator::profiled(items);
    profiled
}

fn indexed_loop<I: IndexedParallelIterator>(
    items: I,
) -> impl IndexedParallelIterator<Item = I::Item> {
    items.profiled()
}

fn spans() -> impl Layer<Registry> + Send + Sync {
    scope::qualified_layer::<Registry>()
}

fn config(names: impl IntoIterator<Item = impl Into<String>> + Copy) -> Config {
    let _: [fn(Config, bool) -> Config; 3] =
        [Config::sample, Config::openmp, Config::instrument_throttle];
    let _: fn(Config, u32) -> Config = Config::sample_rate;
    let _: fn(Config) -> Result<(), Error> = Config::start_detached;
    Config::new("run")
        .counters(names)
        .counter_regions(names)
        .instrument_include(names)
        .instrument_exclude(names)
        .instrument_include_files(names)
        .instrument_exclude_files(names)
}

/// One type under two names, so all that the first release says of it holds for this one.
fn frame_options(options: FrameOptions) -> scope::Profiling {
    options
}

fn profiles(region: RegionInfo) -> bool {
    type Sums = Vec<(u32, Stats)>;
    let _: [fn(&Profile, usize) -> Sums; 2] = [Profile::regions_of_rank, Profile::nodes_of_rank];
    let _: [fn(&Profile, usize, usize) -> Sums; 2] =
        [Profile::regions_of_thread, Profile::nodes_of_thread];
    region.is_throttled
}

const _: fn(&mut Build, bool) -> &mut Build = Build::instrument;

/// `scope-core` has the very types of `scope-sdk`.
#[scope_core::profile]
mod library {
    use std::future::Ready;

    use scope_core::{Adoption, Guard, Parent, ProfileFuture, Profiled, Region};

    fn types(
        all: (Adoption, Guard, Parent, Region),
    ) -> (scope::Adoption, scope::Guard, scope::Parent, scope::Region) {
        all
    }

    #[scope_core::profile(name = "literal")]
    fn future(ready: Ready<u8>, name: &str) -> Profiled<Ready<u8>> {
        scope_core::region!("literal");
        scope_core::region!(name);
        ProfileFuture::profiled(ready, Region::new(name))
    }

    #[scope_core::profile(skip)]
    fn small() {}

    #[scope_core::profile(crate = scope_core)]
    async fn polled() {}
}

//! Compiles in editions 2015 and 2018. `--cfg first_edition` adds what only 2015 allows.
#![allow(bare_trait_objects, ellipsis_inclusive_range_patterns)]
#![cfg_attr(first_edition, allow(anonymous_parameters, deprecated))]

#[cfg(first_edition)]
#[macro_use]
extern crate scope;

#[cfg(not(first_edition))]
use scope::{profile, region};

/// Not the `core` that the annotations mean.
mod core {
    #[scope::profile]
    pub fn nested(level: u8) {
        scope::region!(format!("level {}", level));
    }
}

#[profile]
fn plain() {
    region!("block");
    core::nested(1);
}

/// Unlike `#[cfg]` on the items themselves, it spares other editions, and rustfmt, from parsing them.
macro_rules! only_in {
    (@ $($items:tt)*) => { $($items)* };
    ($edition:meta, { $($items:tt)* }) => {
        #[cfg($edition)]
        only_in!(@ $($items)*);
    };
}

struct Square;

only_in!(all(), {
    #[profile]
    impl Square {
        fn gen(&self, shown: Option<&std::fmt::Debug>) -> bool {
            let gen = shown.map_or(0, |_| 1);
            matches!(gen, 0...1)
        }
    }
});

only_in!(first_edition, {
    #[profile]
    mod whole {
        pub trait Scale {
            fn scaled(&self, f64) -> f64;
        }

        impl Scale for ::Square {
            #[profile(skip)]
            fn scaled(&self, by: f64) -> f64 {
                let (async, dyn) = (by, 2.0);
                async * dyn
            }
        }

        pub fn parse(text: &str) -> Result<f64, std::num::ParseFloatError> {
            let await = try!(text.parse());
            Ok(::Square.scaled(await))
        }
    }
});

only_in!(not(first_edition), {
    #[profile]
    mod whole {
        pub fn parse(text: &str) -> Result<f64, std::num::ParseFloatError> {
            text.parse().map(|by: f64| by * 2.0)
        }

        #[allow(dead_code)]
        async fn polled((first, _): (u8, String), _unused: u8) -> u8 {
            async { first }.await
        }
    }
});

#[profile(name = "whole run")]
fn main() {
    let _session = scope::init("run").unwrap();
    plain();
    assert!(Square.gen(None));
    assert_eq!(whole::parse("7"), Ok(14.0));
}

//! The names and source locations that regions get.

use std::fmt::{self, Debug, Display};

use scope::{Region, profile, region};

use crate::support::record;

struct Grid;
struct Field<T>(T);

#[profile]
impl Grid {
    fn step() {}
}

#[profile]
impl Display for Grid {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

#[profile]
impl Debug for Grid {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

#[profile]
impl<T> Field<T> {
    fn step() {}
}

#[profile]
impl Field<f32> {
    fn norm() {}
}

#[profile]
impl Field<f64> {
    fn norm() {}
}

mod elsewhere {
    #[scope::profile]
    impl super::Grid {
        pub fn refine() {}
    }

    #[scope::profile]
    impl From<Vec<String>> for super::Grid {
        fn from(_: Vec<String>) -> Self {
            Self
        }
    }
}

#[test]
fn methods_are_named_as_they_would_be_written() {
    let trace = record(|| {
        Grid::step();
        Grid::refine();
        assert_eq!(format!("{Grid}{:?}", Grid::from(Vec::new())), "");
        Field::<u8>::step();
        Field::<f32>::norm();
        Field::<f64>::norm();
    });
    let expected = [
        "annotate::names::Grid::step",
        "annotate::names::Grid::refine",
        "<annotate::names::Grid as From<Vec<String>>>::from",
        "<annotate::names::Grid as Display>::fmt",
        "<annotate::names::Grid as Debug>::fmt",
        "annotate::names::Field::step",
        "annotate::names::Field<f32>::norm",
        "annotate::names::Field<f64>::norm",
    ];
    assert_eq!(trace.names(), expected);
}

#[test]
fn closures_stay_out_of_names() {
    let trace = record(|| {
        #[profile]
        fn inner() {}
        inner();
    });
    assert_eq!(
        trace.names(),
        ["annotate::names::closures_stay_out_of_names::inner"]
    );
}

#[test]
fn a_name_can_be_a_constant_or_be_built_at_run_time() {
    const NAME: &str = "constant";
    #[profile(name = NAME)]
    fn named() {}

    let trace = record(|| {
        named();
        for level in [0, 1, 0, 1] {
            region!(format!("level {level}"));
            region!(NAME);
        }
    });
    let expected = [
        "constant x1",
        "level 0 x2",
        "level 0 > constant x2",
        "level 1 x2",
        "level 1 > constant x2",
    ];
    assert_eq!(trace.tree(), expected);
}

#[test]
fn a_function_and_a_block_carry_their_whole_span() {
    const TOP: u32 = line!();
    /// Documentation and attributes are not part of it.
    #[profile(name = "function")]
    #[inline]
    pub(crate) fn function() {
        {
            region!("block");
            assert_ne!("}", "{{"); // }
        }
    }

    let trace = record(function);
    let span = |from, a, to, b| format!("{}:{}:{a}-{}:{b}", file!(), TOP + from, TOP + to);
    assert_eq!(trace.locations("function"), [span(4, 5, 9, 5)]);
    assert_eq!(trace.locations("block"), [span(6, 13, 8, 9)]);
}

#[test]
fn what_a_macro_makes_is_located_where_the_macro_is_used() {
    macro_rules! kernel {
        ($function:ident, $name:literal) => {
            #[profile(name = $name)]
            fn $function() {
                region!("in a macro");
            }
        };
    }
    const TOP: u32 = line!();
    kernel!(made, "made");

    let trace = record(made);
    let expected = [format!("{}:{}:5", file!(), TOP + 1)];
    assert_eq!(trace.locations("made"), expected);
    assert_eq!(trace.locations("in a macro"), expected);
}

#[test]
fn a_name_used_in_several_places_keeps_them_all() {
    const TOP: u32 = line!();
    let trace = record(|| {
        for _ in 0..2 {
            region!("twice");
            Region::new("twice").enter().stop();
        }
    });
    let lines: Vec<_> = trace
        .region("twice")
        .locations
        .iter()
        .map(|l| l.line)
        .collect();
    assert_eq!(lines, [Some(TOP + 3), Some(TOP + 4)]);
}

#[test]
fn a_region_knows_its_name_outside_a_session_too() {
    let regions = ["löse", "io/checkpoint"].map(scope::Region::new);
    assert_eq!(regions.map(scope::Region::name), ["löse", "io/checkpoint"]);
}

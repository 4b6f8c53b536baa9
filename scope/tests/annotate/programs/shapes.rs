//! Every shape of function. It must build without a warning, and print the same whether profiling
//! is compiled in or not.

use std::fmt::{Debug, Display};
use std::num::ParseIntError;

use ::scope::profile;

/// Paths in the expansion must not find these.
mod scope {}
mod core {}

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

#[profile]
fn generic<T, const N: usize>(items: [T; N]) -> String
where
    T: Debug,
{
    format!("{N} {:?}", Vec::from(items))
}

#[profile]
fn patterns((a, b): (u8, u8), &[c, ..]: &[u8; 64], mut d: u8, _: u8) -> u8 {
    d += a + b + c;
    d
}

#[profile]
fn opaque(n: u8) -> impl Iterator<Item = u8> {
    0..n
}

#[profile]
fn opaque_result(text: &str) -> Result<impl Display + use<>, ParseIntError> {
    Ok(text.parse::<u8>()? + 1)
}

#[profile]
fn borrows(items: &mut [u8]) -> &mut u8 {
    &mut items[0]
}

#[profile]
fn diverges() -> ! {
    std::panic::resume_unwind(Box::new(()))
}

#[profile]
unsafe fn read(pointer: *const u8) -> u8 {
    unsafe { *pointer }
}

#[profile]
#[unsafe(no_mangle)]
extern "C" fn shapes_exported(x: i32) -> i32 {
    x + 1
}

unsafe extern "C" {
    #[link_name = "shapes_exported"]
    safe fn imported(x: i32) -> i32;
}

#[profile]
fn r#match(r#type: u8) -> u8 {
    r#type
}

#[profile]
fn inner_attributes() -> u8 {
    //! Inner documentation.
    #![expect(unused_variables)]
    let unused = 1;
    2
}

#[profile]
fn leading_items() -> u8 {
    use std::convert::identity;
    const ONE: u8 = 1;
    identity(ONE)
}

#[profile]
#[rustfmt::skip]
fn one_line() -> u8 { 1 }

#[profile]
#[inline(always)]
fn empty<T>() {}

#[profile]
#[track_caller]
fn caller() -> u32 {
    std::panic::Location::caller().line()
}

#[profile]
fn drop_order(_first: Noisy, _: Noisy, (_kept, _): (Noisy, Noisy), _last: Noisy) -> usize {
    let _local = Noisy("local");
    Noisy("temporary").0.len()
}

#[profile]
#[expect(dead_code)]
fn never_called() {}

macro_rules! generate {
    ($vis:vis $name:ident $body:block, $twice:ident $sum:expr) => {
        #[profile]
        $vis fn $name() -> usize $body

        #[profile]
        fn $twice() -> [usize; $sum * 2] {
            [$sum * 2; $sum * 2]
        }

        #[profile]
        impl Generated {
            const TWICE: usize = $sum * 2;

            fn $twice() -> usize {
                #![allow(unused_mut)]
                $sum * 2 + Self::TWICE
            }
        }
    };
}

struct Generated;
generate!(from_macro { 7 }, twice 1 + 2);

/// Clippy expects exactly these bodies.
#[profile]
mod canonical {
    use std::cmp::Ordering;

    #[derive(Copy, PartialEq, Eq)]
    pub struct Unit;

    #[expect(clippy::expl_impl_clone_on_copy)]
    impl Clone for Unit {
        fn clone(&self) -> Self {
            *self
        }
    }

    impl PartialOrd for Unit {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    impl Ord for Unit {
        fn cmp(&self, _: &Self) -> Ordering {
            Ordering::Equal
        }
    }
}

trait Shape {
    fn sides(&self) -> u8;

    #[profile]
    fn corners(&self) -> u8 {
        self.sides()
    }
}

#[profile]
mod geometry {
    pub struct Square(pub u8);

    impl Square {
        pub const fn new() -> Self {
            Self(4)
        }

        #[profile(skip)]
        pub fn skipped(&self) -> u8 {
            self.0
        }

        pub fn consume(self: std::rc::Rc<Self>) -> u8 {
            self.0
        }
    }

    use super::profile;

    impl super::Shape for Square {
        fn sides(&self) -> u8 {
            self.0
        }
    }

    pub mod nested {
        pub fn deep() {}

        #[profile(skip)]
        pub fn skipped() {}

        #[profile(name = "renamed")]
        pub fn named() {}

        #[cfg_attr(true, ::scope::profile(skip))]
        pub fn conditionally_skipped() {}

        #[cfg(false)]
        pub fn deep() {}
    }

    #[profile(skip)]
    pub mod quiet {
        pub fn skipped() {}

        #[profile]
        pub fn asked() {}
    }
}

fn main() -> Result<(), ::scope::Error> {
    assert!([canonical::Unit; 2].is_sorted());
    let session = ::scope::init("run")?;
    assert_eq!(generic([1, 2]), "2 [1, 2]");
    assert_eq!(patterns((1, 2), &[3; 64], 4, 5), 10);
    assert_eq!(opaque(3).count(), 3);
    assert_eq!(opaque_result("1").unwrap().to_string(), "2");
    assert!(opaque_result("x").is_err());
    assert_eq!(*borrows(&mut [5]), 5);
    assert!(std::panic::catch_unwind(|| diverges()).is_err());
    assert_eq!(unsafe { read([6].as_ptr()) }, 6);
    assert_eq!(imported(1), 2);
    assert_eq!(
        r#match(1) + inner_attributes() + leading_items() + one_line(),
        5
    );
    empty::<u8>();
    assert_eq!(caller(), line!());
    drop_order(Noisy("a"), Noisy("b"), (Noisy("c"), Noisy("d")), Noisy("e"));
    assert_eq!((from_macro(), twice(), Generated::twice()), (7, [6; 6], 12));
    let square = const { geometry::Square::new() };
    assert_eq!(
        square.corners() + square.skipped() + std::rc::Rc::new(square).consume(),
        12
    );
    geometry::nested::deep();
    geometry::nested::skipped();
    geometry::nested::named();
    geometry::nested::conditionally_skipped();
    geometry::quiet::skipped();
    geometry::quiet::asked();
    session.finish()
}

//! `#[profile]` and `region!`.

/// Records each call of a function, or of every function in an `impl`, `trait` or inline `mod`.
///
/// ```
/// use scope::profile;
///
/// struct Solver;
///
/// #[profile]
/// impl Solver {
///     fn step(&mut self) {} // named by its path, such as `heat::Solver::step`
///
///     #[profile(name = "io/checkpoint")]
///     async fn save(&self) {} // each poll is a call
///
///     #[profile(skip)]
///     fn len(&self) -> usize { 0 }
/// }
/// ```
///
/// | Argument | Meaning |
/// |---|---|
/// | `name = "..."` | The name of a function's region: any constant `&str`. |
/// | `skip` | Leaves out an item of a profiled `impl`, `trait` or `mod`. |
/// | `crate = path` | The path of this library, where it is not `::scope`. |
///
/// A call costs little more than two reads of the clock, and one load outside a session.
/// A `const fn` cannot be profiled: it is an error alone, and is passed over in a container.
#[cfg(not(scope_off))]
pub use scope_macros::profile;
#[cfg(scope_off)]
pub use scope_macros::profile_off as profile;

/// Records a call that lasts from here to the end of the enclosing block.
///
/// ```
/// fn relax(level: usize) {
///     scope::region!("relax");
///     scope::region!(format!("relax/level {level}"));
///     // the work to time
/// }
/// ```
///
/// A name that is not a literal is evaluated on each entry, but only during a session. Where it
/// varies, it is looked up under a lock; in a hot loop, keep a [`Region`](crate::Region) instead.
///
/// The call stays on its thread, so it must not span an `.await`. Use
/// [`profiled`](crate::ProfileFuture::profiled) there.
#[macro_export]
macro_rules! region {
    ($name:expr $(,)?) => {
        $crate::__region!($name);
    };
}

#[cfg(not(scope_off))]
#[doc(hidden)]
#[macro_export]
macro_rules! __region {
    (@source $name:expr) => {
        $crate::__private::Source::new(
            ::core::file!(),
            ::core::line!(),
            ::core::column!(),
            $crate::__private::region_extent!($name),
        )
    };
    ($name:literal) => {
        let _guard = {
            static SITE: $crate::__private::Site =
        $crate::__private::Site::named($name, $crate::__region!(@source $name));
            SITE.enter()
        };
    };
    ($name:expr) => {
        let _guard = {
            static __SCOPE_SITE: $crate::__private::ComputedSite =
        $crate::__private::ComputedSite::new($crate::__region!(@source $name));
            if $crate::__private::ComputedSite::is_wanted() {
                ::core::option::Option::Some(__SCOPE_SITE.enter(&$name))
            } else {
                ::core::option::Option::None
            }
        };
    };
}

#[cfg(scope_off)]
#[doc(hidden)]
#[macro_export]
macro_rules! __region {
    // The name's variables still count as used.
    ($name:expr) => {
        if false {
            let _ = &$name;
        }
    };
}

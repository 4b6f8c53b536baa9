//! `#[profile]` and `region!`.

#[cfg(all(feature = "record", not(scope_off)))]
pub use scope_macros::core_profile as profile;
#[cfg(not(all(feature = "record", not(scope_off))))]
pub use scope_macros::core_profile_off as profile;

/// Records a call that lasts from here to the end of the enclosing block.
///
/// ```
/// # use scope_core as scope;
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

#[cfg(all(feature = "record", not(scope_off)))]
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

#[cfg(all(not(feature = "record"), not(scope_off)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __region {
    // It accepts only what it would accept with a recorder.
    ($name:expr) => {
        let _guard = {
            if false {
                let _: &str = ::core::convert::AsRef::as_ref(&$name);
            }
            $crate::__private::Call::IDLE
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

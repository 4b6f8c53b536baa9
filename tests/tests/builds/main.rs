//! scope drops into the builds that users have. Each test works outside the checkout.

mod build_script;
mod cargo;
mod cmake;
mod installed;
mod outside;
mod scripts;
mod standalone;

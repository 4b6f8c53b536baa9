//! scope drops into the builds that users have, and reads the files that they have kept.

mod build_script;
mod cargo;
mod cmake;
mod formats;
mod fpm;
mod installed;
mod outside;
mod package;
mod scripts;
mod standalone;

//! A profiled program that does what its arguments say, one word after another.

#[cfg(target_os = "linux")]
mod hardship;
#[cfg(target_os = "linux")]
mod script;

fn main() {
    #[cfg(target_os = "linux")]
    script::run(&Vec::from_iter(std::env::args().skip(1)));
}

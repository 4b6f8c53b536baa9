//! Turns each Rust block into a module of the test, so that compiling the test checks them all.

#[path = "src/pages.rs"]
mod pages;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> std::io::Result<()> {
    for folder in pages::READMES {
        println!("cargo::rerun-if-changed=../../{folder}/README.md");
    }
    println!("cargo::rerun-if-changed=../../docs");
    let module = |(name, code)| format!("mod {name} {{\n{code}}}\n");
    let modules: String = if Path::new("../../README.md").exists() {
        pages::blocks("rust").into_iter().map(module).collect()
    } else {
        // `cargo package` builds a copy of this crate, but not its test.
        r#"compile_error!("the README is missing");"#.to_owned()
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("set by Cargo"));
    fs::write(out.join("blocks.rs"), modules)
}

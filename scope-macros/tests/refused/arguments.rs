use scope_macros::profile;

#[profile(nmae = "a")]
fn misspelt() {}

#[profile("a")]
fn bare() {}

#[profile(name = 3)]
fn number() {}

#[profile(name = "")]
fn empty() {}

#[profile(name = "a", name = "b")]
fn twice() {}

#[profile(skip = true)]
fn valued() {}

fn main() {
    let _ = [misspelt, bare, number, empty, twice, valued];
}

//! What `#[profile]` says when it refuses. `TRYBUILD=overwrite` renews the expected messages.

#[test]
fn each_misuse_gets_one_error_that_says_what_to_do() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}

//! The `scope-import` command.

fn main() -> std::process::ExitCode {
    scope_import::cli::main()
}

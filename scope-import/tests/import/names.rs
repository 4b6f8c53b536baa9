//! The command's two names.

use scope_tests::{Run, Scratch};

const COMMANDS: [(&str, &str); 2] = [
    ("scope", env!("CARGO_BIN_EXE_scope")),
    ("scope-import", env!("CARGO_BIN_EXE_scope-import")),
];

#[test]
fn help_completions_and_hints_use_the_name_that_was_typed() {
    let scratch = Scratch::new();
    scratch.write("killed/run_rank00000.01.journal/notes", "");
    for (name, file) in COMMANDS {
        let command = |line: &str| {
            let mut command = scratch.command(file);
            command.args(line.split(' '));
            command
        };
        let help = command("inspect --help").succeeds().stdout;
        assert!(help.contains(&format!("Usage: {name} inspect")), "{help}");
        let script = command("completions zsh").succeeds().stdout;
        assert!(
            script.starts_with(&format!("#compdef {name}\n")),
            "{script}"
        );
        let refused = command("import killed").fails();
        assert_eq!(refused.status.code(), Some(2));
        let hint = format!("`{name} recover killed`");
        assert!(refused.stderr.contains(&hint), "{refused:?}");
    }
}

#[test]
fn bash_completes_the_options_of_import_under_the_name_scope() {
    let script = "source <($0 completions bash); COMP_WORDS=(scope import --sal) COMP_CWORD=2
        _scope scope --sal import; echo $COMPREPLY";
    let mut bash = scope_tests::command("bash");
    let completed = bash.args(["-c", script, COMMANDS[0].1]).succeeds();
    assert_eq!(completed.stdout, "--salvage\n");
}

#[test]
fn the_bare_form_imports_a_directory_that_has_the_name_of_a_newer_command() {
    let traces = scope_tests::root().join("tests/fixtures/cloverleaf/np1");
    for name in ["run", "import"] {
        let scratch = Scratch::new();
        let mut copy = scratch.command("cp");
        copy.arg("-R").arg(&traces).arg(name).succeeds();
        let mut import = scratch.command(COMMANDS[1].1);
        import.args([name, "-o", "out.h5"]).succeeds();
        assert!(scratch.join("out.h5").is_file());
    }
}

//! The cost of a Fortran begin/end pair, beside scope-profiler's module and two raw clock reads.
//!
//! Both modules are built as a user would build them, into a program each, because they have the
//! same symbols. `FC` chooses the compiler. scope-profiler comes from the tests' Python environment.

use std::env;
use std::path::{Path, PathBuf};

use scope_benches::{PAIRS, clock_floor, least, median};
use scope_tests::{GFORTRAN, Run, SYSTEM_LIBRARIES, Scratch, cargo, python, root, target_dir};

const ROUNDS: usize = 31;
/// Each form's label, its name in `pairs.F90`, and scope-profiler's nearest one.
const FORMS: [(&str, &str, &str); 6] = [
    ("sp_begin, sp_end", "handle", "handle"),
    ("with stat=", "stat", "stat"),
    ("by name", "name", "name"),
    ("SCOPE_BEGIN, SCOPE_END", "macro", "name"),
    ("type(sp_scope)", "guard", "handle"),
    ("outside a session", "inactive", "inactive"),
];

struct Program(Scratch);

impl Program {
    fn build(module: &Path, library: Option<PathBuf>) -> Self {
        let directory = Scratch::new();
        let mut compile = directory.command(env::var("FC").as_deref().unwrap_or(GFORTRAN));
        compile
            .args(["-O2", "-o", "pairs", "-I"])
            .arg(root().join("scope-fortran/include"));
        // A short path keeps the macros within the length of a line.
        directory.write("pairs.F90", include_str!("pairs.F90"));
        compile.arg(module).arg("pairs.F90");
        if let Some(library) = library {
            compile.arg("-DBRIDGED").arg(library).args(SYSTEM_LIBRARIES);
        }
        compile.succeeds();
        Self(directory)
    }

    fn ours() -> Self {
        cargo()
            .args(["build", "--release", "--package=scope-fortran"])
            .succeeds();
        let library = target_dir().join("release/libscope_fortran.a");
        Self::build(
            &root().join("scope-fortran/fortran/scope_profiler.f90"),
            Some(library),
        )
    }

    fn upstream() -> Self {
        let find = "import scope_profiler.native_trace as n; print(n.fortran_source_path())";
        Self::build(
            python()
                .args(["-c", find])
                .succeeds()
                .stdout
                .trim()
                .as_ref(),
            None,
        )
    }

    fn pair_ns(&self, form: &str) -> f64 {
        let mut batch = self.0.command(self.0.join("pairs"));
        let printed = batch.args([form, &PAIRS.to_string()]).succeeds();
        printed
            .stdout
            .trim()
            .parse()
            .expect("the program prints a number")
    }
}

fn main() {
    let (ours, upstream) = (Program::ours(), Program::upstream());
    println!("Medians of {ROUNDS} rounds of {PAIRS} pairs, page faults included");
    println!(
        "{:24}{:>8}{:>16}{:>10}{:>16}{:>10}",
        "", "ns", "x clock reads", "at best", "upstream ns", "faster"
    );
    // Each round has every form, so that a slow stretch falls on all alike.
    let turn = |(_, form, peer)| [ours.pair_ns(form), clock_floor(), upstream.pair_ns(peer)];
    let all = Vec::from_iter((0..ROUNDS).map(|_| FORMS.map(turn)));
    for (index, (label, ..)) in FORMS.iter().enumerate() {
        let rounds = Vec::from_iter(all.iter().map(|round| round[index]));
        let best = |side: usize| least(rounds.iter().map(|round| round[side]));
        let middle = |figure: fn(&[f64; 3]) -> f64| median(rounds.iter().map(figure));
        println!(
            "{label:24}{:8.1}{:16.2}{:10.2}{:16.1}{:9.2}x",
            middle(|[ours, ..]| *ours),
            middle(|[ours, floor, _]| ours / floor),
            best(0) / best(1),
            middle(|[.., upstream]| *upstream),
            middle(|[ours, _, upstream]| upstream / ours),
        );
    }
    println!("Target: sp_begin and sp_end at least 2.7x faster than upstream's, aiming for 3x");
}

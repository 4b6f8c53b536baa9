fn main() {
    // Users come before what they use.
    scope_fortran_build::Build::new()
        .files(["answer.F90", "leaf.f90", "branch.f90", "shapes.f90"].map(|f| format!("src/{f}")))
        .files(["src/legacy.f", "src/a/util.F90", "src/b/util.F90"])
        .include("src/include")
        .define("FROM_FLAG", "5")
        .openmp(true)
        .compile("kernels");
}

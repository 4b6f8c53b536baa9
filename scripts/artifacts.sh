# shellcheck shell=sh
# Sourced by the scripts beside it, at the root of the checkout: has Cargo build what they hand out.

# artifact FILE CARGO_ARGUMENT...
# Prints the path of FILE. Cargo's messages say it, whatever its configuration and its layout.
artifact() (
    file=$1
    shift
    built=$("${CARGO:-cargo}" "$@" --locked --profile "${PROFILE:-release}" \
        --message-format json-render-diagnostics) || exit
    printf '%s\n' "$built" | sed -n "s|.*\"\(/[^\"]*/$file\)\".*|\1|p" | tail -n 1
)

# All of libscope_mpi.so that is the same for every MPI. The argument is more features.
mpi_recorder() {
    artifact libscope_mpi.a rustc -p scope-mpi --lib --crate-type staticlib --features "_bare $1"
}

mpi_builder() { artifact scope-build-mpi build -p scope-mpi-build; }

# What is not optimised compiles much sooner.
if [ "${PROFILE:-}" = dev ]; then
    export MPICC_FLAGS="-O0 ${MPICC_FLAGS:-}" MPIFC_FLAGS="-O0 ${MPIFC_FLAGS:-}"
fi

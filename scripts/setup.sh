# shellcheck shell=bash disable=SC2034
# Sourced by the scripts beside it: installs what they need and do not find.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root" || exit
target=${CARGO_TARGET_DIR:-target}
[[ $target == /* ]] || target=$root/$target
venv=${SCOPE_TEST_VENV:-$target/venv}

die() {
    printf '%s\n' "$@" >&2
    exit 2
}

has() { command -v "$1" >/dev/null; }

# Whether we have what a Debian package gives. It may as well come from elsewhere.
provided() {
    case $1 in
    build-essential) has cc && has c++ && has make && has nm ;;
    gfortran) has gfortran ;;
    libhdf5-dev) [[ -n ${HDF5_DIR:-} ]] || pkg-config --exists hdf5 ;;
    libopenmpi-dev) has mpif90.openmpi && [[ -e $(mpicc.openmpi --showme:incdirs | cut -d' ' -f1)/mpi.h ]] ;;
    openmpi-bin) has mpirun.openmpi ;;
    libmpich-dev) pkg-config --exists mpich ;;
    mpich) has mpirun.mpich ;;
    flang-19) has flang-new-19 ;;
    libomp-19-dev) [[ -e /usr/lib/llvm-19/lib/libomp.so ]] ;;
    linux-perf) has perf ;;
    nodejs) has node ;;
    qemu-user) has qemu-aarch64 ;;
    *-aarch64-linux-gnu) has "aarch64-linux-gnu-${1%%-*}" ;;
    python3-venv) python3 -c 'import ensurepip, venv' ;;
    python3-dev) python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' ;;
    *) has "$1" ;;
    esac >/dev/null 2>&1
}

need_packages() {
    local package missing=() as_root=()
    has cargo || die "Rust 1.88 or later is needed: see https://rustup.rs"
    for package; do
        provided "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    local by_hand=("Some packages are missing. On Debian or Ubuntu, run this and try again:"
        "    sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}")
    has apt-get || die "${by_hand[@]}"
    echo "Installing ${missing[*]}" >&2
    if ((EUID != 0)); then
        # Ask for a password only where somebody can type it.
        has sudo || die "${by_hand[@]}"
        sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; } || die "${by_hand[@]}"
        as_root=(sudo)
    fi
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    # One unreachable source fails the update, though the others may have all we need.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null || die "${by_hand[@]}"
}

# What building the default members needs, besides a Fortran compiler.
build_tools=(build-essential pkg-config libhdf5-dev)

# Installs a requirements file into the virtual environment, unless it is there as it stands.
need_python() {
    local installed
    installed=$venv/$(basename "$1")
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || {
        rm -f "$venv"/requirements*.txt
        python3 -m venv "$venv"
    }
    cmp -s "$1" "$installed" && return
    echo "Installing $1 into $venv" >&2
    "$venv/bin/python" -m pip install --quiet --no-compile --requirement "$1"
    cp "$1" "$installed"
}

need_node_modules() {
    cmp -s package-lock.json node_modules/.installed-lock && return
    npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
    cp package-lock.json node_modules/.installed-lock
}

# Puts cargo-deny on the PATH. conda-forge has it ready, and building it takes minutes.
need_cargo_deny() {
    local version=0.19.0
    local prefix=$target/cargo-deny-$version
    PATH=$prefix/bin:$PATH
    has cargo-deny && return
    echo "Installing cargo-deny into $prefix" >&2
    if has micromamba; then
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "cargo-deny=$version" >&2
    else
        cargo install --locked --root "$prefix" "cargo-deny@$version"
    fi
}

# Installs the newest gfortran and MPIs that we support, which no Debian release has yet.
need_current_mpis() {
    local mpi prefix packages
    for mpi in openmpi mpich; do
        prefix=$target/current-$mpi
        packages=("$mpi=5" gfortran=16)
        [[ $(cat "$prefix/packages" 2>/dev/null) != "${packages[*]}" ]] || continue
        has micromamba || die "micromamba is needed to install ${packages[*]} from conda-forge." \
            "Put it on the PATH and try again, or leave out --full."
        echo "Installing ${packages[*]} into $prefix" >&2
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "${packages[@]}" >&2
        echo "${packages[*]}" >"$prefix/packages"
    done
}

# The tests name this MPI too, and the wrappers are rebuilt whenever it changes.
export MPICC=mpicc.openmpi MPIFC=mpif90.openmpi

# One selection for every Cargo command, so that each dependency is compiled once.
everything=(--locked --workspace --features "scope-sdk/hdf5,scope-sdk/rayon,scope-sdk/serde,scope-sdk/tracing")

# expect_tests [NAME...] -- COMMAND...
# Fails unless COMMAND succeeds and runs a test, and one for each NAME. Cargo is content with none.
expect_tests() {
    local names=() name log status=0
    while [[ $1 != -- ]]; do
        names+=("$1")
        shift
    done
    shift
    log=$(mktemp)
    (set -o pipefail && "$@" | tee "$log") || status=$?
    for name in "${names[@]:-}"; do
        sed -n '/ \.\.\. ignored/d; s/^test \(.*\) \.\.\. .*/\1/p' "$log" | grep -F -- "$name" >/dev/null && continue
        echo "No test ran${name:+ whose name contains $name}." >&2
        status=1
    done
    rm "$log"
    return "$status"
}

# Runs a check and goes on if it fails, so that one run shows every fault. `conclude` lists them.
# A `cargo test` that runs no test fails.
failed=()
step() {
    local began=$SECONDS check=("$@")
    [[ " $* " != *" cargo test "* ]] || check=(expect_tests -- "$@")
    echo "--- $*" >&2
    "${check[@]}" || failed+=("$*")
    echo "--- $((SECONDS - began)) s: $*" >&2
}

conclude() {
    ((${#failed[@]})) || return 0
    printf 'FAILED: %s\n' "${failed[@]}" >&2
    exit 1
}

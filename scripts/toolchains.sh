# shellcheck shell=bash disable=SC2154
# Sourced after setup.sh: installs other versions of Rust, and its libraries for other systems.

others=(aarch64-unknown-linux-gnu aarch64-apple-darwin x86_64-pc-windows-msvc)
web=wasm32-unknown-unknown

# Installs Rust VERSION with each COMPONENT, and prints where it is. rustup and conda-forge name
# the components alike.
toolchain() {
    local version=$1 prefix=$target/rust-$1 host
    shift
    host=$(rustc -vV | sed -n 's/^host: //p')
    set -- "rust-std-$host" "$@"
    if has micromamba; then
        if [[ $(cat "$prefix/components" 2>/dev/null) != "$*" ]]; then
            rm -rf "$prefix"
            micromamba create --quiet --yes --no-deps --prefix "$prefix" --channel conda-forge \
                "rust=$version" "${@/%/=$version}" >&2 || return
            echo "$*" >"$prefix/components"
        fi
        echo "$prefix"
    else
        has rustup || die "Rust $version is needed, and rustup or micromamba to get it"
        set -- "${@/#rust-std-/--target=}"
        rustup toolchain install "$version" --profile minimal --no-self-update "${@/#rust-/--component=rust-}" >&2 &&
            rustup run "$version" rustc --print sysroot
    fi
}

# Any version would do, as long as all these libraries can be had for it.
toolchain_for_others() { toolchain 1.90 "${others[@]/#/rust-std-}" "rust-std-$web" rust-src; }

"""Packs an installation as a wheel and as an archive. scripts/package runs it in the checkout.

Both hold the same files. A wheel's `scripts` go to PREFIX/bin and its `data` to PREFIX, so pip lays
them out as scripts/install does.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

NAME = "scope_sdk"
# The crates whose code is in the package, with that of their dependencies.
CRATES = ["scope-fortran", "scope-import", "scope-mpi", "scope-mpi-build", "scope-preload"]
# Not all of PREFIX, which may hold other programs, and wrappers that fit only this machine's MPI.
CONTENTS = [
    "bin/scope",
    "bin/scope-import",
    "bin/scope-build-mpi",
    "include/scope*",
    "lib/libscope_*",
    "lib/cmake/scope/*",
    "lib/pkgconfig/scope*",
    "share/scope/**/*",
]
# What every manylinux promises, as far as Rust and C need it.
EVERYWHERE = re.compile(r"lib(c|m|dl|rt|pthread|util|gcc_s)\.so|ld-linux")
# A debug build is large, and is packed only to be tested.
LEVEL = 1 if os.environ.get("PROFILE") == "dev" else 9
NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)


def run(*command: str | Path) -> str:
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.check_output(command, text=True, env=environment)


def files_in(tree: Path) -> list[Path]:
    return sorted(path for path in tree.rglob("*") if path.is_file())


def copy_installation(prefix: Path, tree: Path) -> list[Path]:
    """Copies it without debugging information, and returns its programs and shared libraries."""
    linked = []
    for pattern in CONTENTS:
        found = [path for path in prefix.glob(pattern) if path.is_file()]
        if not found:
            sys.exit(f"{prefix} has no {pattern}, so it is not all that scripts/install makes")
        for source in found:
            copy = tree / source.relative_to(prefix)
            copy.parent.mkdir(parents=True, exist_ok=True)
            is_linked = source.suffix == ".so" or source.parent.name == "bin"
            if is_linked or source.suffix == ".a":
                # Rust's library carries LLVM bitcode, which older binutils trip over.
                run("strip", "--strip-debug", "-R", ".llvmbc", "-R", ".llvmcmd", "-o", copy, source)
            else:
                shutil.copyfile(source, copy)
            copy.chmod(0o755 if is_linked else 0o644)
            if is_linked:
                linked.append(copy)
    return linked


def platform_tag(linked: list[Path]) -> str:
    """The oldest manylinux that has all that these files ask for, or plain `linux` if none has."""
    listing = run("readelf", "--wide", "--dynamic", "--version-info", *linked)
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", listing))
    if others := sorted(name for name in needed if not EVERYWHERE.match(name)):
        print(f"These packages work only where {', '.join(others)} is installed.", file=sys.stderr)
        return f"linux_{platform.machine()}"
    # Rust itself needs 2.17.
    minor = max([17, *map(int, re.findall(r"Name: GLIBC_2\.(\d+)", listing))])
    if "GLIBC_ABI_DT_RELR" in listing:
        minor = max(minor, 36)
    return f"manylinux_2_{minor}_{platform.machine()}"


def crates_inside() -> list[dict[str, Any]]:
    """What Cargo knows of each."""
    cargo = os.environ.get("CARGO", "cargo")
    common = ["--locked", "--features=scope-import/static"]
    chosen = [f"--package={name}" for name in CRATES]
    tree = run(cargo, "tree", *common, *chosen, "--edges=normal,no-proc-macro", "--prefix=none")
    inside = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))
    host = re.findall(r"host: (.*)", run("rustc", "-vV"))[0]
    metadata = run(cargo, "metadata", *common, "--format-version=1", f"--filter-platform={host}")
    return [it for it in json.loads(metadata)["packages"] if (it["name"], it["version"]) in inside]


def notices_of(crates: list[dict[str, Any]]) -> str:
    """Each crate's licence, and every notice in its source, such as those of HDF5 and the font."""
    lines = ["scope holds code of these, and of Rust's standard library (MIT OR Apache-2.0).", ""]
    texts: dict[str, list[str]] = {}
    for crate in (it for it in crates if it["source"]):
        name, source = f"{crate['name']} {crate['version']}", Path(crate["manifest_path"]).parent
        authors = f"; by {', '.join(crate['authors'])}" if crate["authors"] else ""
        lines.append(f"{name}: {crate['license'] or 'see below'}{authors}")
        for file in (it for it in files_in(source) if NOTICE.match(it.name)):
            text = file.read_text(encoding="utf-8", errors="replace").strip()
            texts.setdefault(text, []).append(f"{name}, {file.relative_to(source)}")
    for text, owners in texts.items():
        lines += ["", "=" * 80, *owners, "=" * 80, text]
    return "\n".join(lines) + "\n"


def write_licences(directory: Path, crates: list[dict[str, Any]]) -> None:
    directory.mkdir(parents=True)
    for name in ["LICENSE-APACHE", "LICENSE-MIT"]:
        shutil.copyfile(name, directory / name)
    (directory / "THIRD-PARTY.txt").write_text(notices_of(crates), encoding="utf-8")
    rust = Path(run("rustc", "--print=sysroot").strip())
    for file in rust.glob("share/doc/rust*/COPYRIGHT-library.html"):
        shutil.copyfile(file, directory / "RUST-LIBRARY.html")


def write_wheel(tree: Path, version: str, tag: str, directory: Path) -> Path:
    data, info = f"{NAME}-{version}.data", f"{NAME}-{version}.dist-info"
    path = directory / f"{NAME}-{version}-py3-none-{tag}.whl"
    record = []
    with zipfile.ZipFile(path, "w") as wheel:

        def add(name: str, content: bytes, mode: int = 0o100644) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED, LEVEL)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            record.append(f"{name},sha256={digest.decode()},{len(content)}\n")

        for file in files_in(tree):
            is_command = file.parent == tree / "bin"
            place = f"scripts/{file.name}" if is_command else f"data/{file.relative_to(tree)}"
            add(f"{data}/{place}", file.read_bytes(), file.stat().st_mode)
        metadata = (
            f"Metadata-Version: 2.1\nName: {NAME}\nVersion: {version}\n"
            "Summary: A profiler for scientific programs that mix Rust, Fortran and C\n"
            "License: MIT OR Apache-2.0; for the libraries inside, see share/doc/scope\n"
        )
        add(f"{info}/METADATA", metadata.encode())
        about = "Wheel-Version: 1.0\nGenerator: scope\nRoot-Is-Purelib: false\n"
        add(f"{info}/WHEEL", f"{about}Tag: py3-none-{tag}\n".encode())
        add(f"{info}/RECORD", f"{''.join(record)}{info}/RECORD,,\n".encode())
    return path


def write_archive(tree: Path, version: str, tag: str, directory: Path) -> Path:
    def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return entry

    path = directory / f"scope-{version}-{tag}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=LEVEL) as archive:
        archive.add(tree, f"scope-{version}", filter=without_owner)
    return path


def main(prefix: Path, directory: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch) / "tree"
        tag = platform_tag(copy_installation(prefix, tree))
        crates = crates_inside()
        write_licences(tree / "share/doc/scope", crates)
        version = next(it["version"] for it in crates if it["name"] == "scope-import")
        for write in (write_wheel, write_archive):
            print(write(tree, version, tag, directory))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

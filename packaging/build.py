"""Builds the packages for this machine into dist/: a wheel, an npm package, an archive and their checksums.

It needs Python 3.11, Rust, npm, `maturin[zig]` and `wheel`. The npm package has the program of every archive in that folder,
so put those of other systems there first.
"""

import argparse
import hashlib
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
CRATE = tomllib.loads((PROJECT / "Cargo.toml").read_text())["package"]
# As Node names them.
PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}
COMPLETIONS = {"bash": "git-scars", "zsh": "_git-scars", "fish": "git-scars.fish", "powershell": "git-scars.ps1"}
HERE = f"{sys.platform}-{PROCESSORS[platform.machine().lower()]}"
IS_WINDOWS = sys.platform == "win32"
PROGRAM = "git-scars.exe" if IS_WINDOWS else "git-scars"
MANUAL = "share/man/man1"
CHECKSUMS = "SHA256SUMS"
# Zig links against the C library of 2012, whatever this machine has, and maturin fails if the program needs a later one.
FOR_ANY_LINUX = ["--zig", "--compatibility", "manylinux2014"]


def run(program: str | Path, *arguments: str | Path) -> bytes:
    argv = [shutil.which(program) or program, *arguments]
    return subprocess.run(argv, cwd=PROJECT, check=True, stdout=subprocess.PIPE).stdout


def build_options(is_debug: bool) -> list[str]:
    if is_debug:
        return ["--profile", "dev"]
    return ["--profile", "release", *(FOR_ANY_LINUX if sys.platform == "linux" else [])]


def build_wheel(out: Path, work: Path, options: list[str]) -> Path:
    """Returns the binary, which is the same in every package."""
    run("maturin", "build", "--out", work, *options)
    [wheel] = work.glob("*.whl")
    run("wheel", "unpack", "--dest", work / "wheel", wheel)
    [contents] = (work / "wheel").iterdir()
    [binary] = contents.glob(f"*.data/scripts/{PROGRAM}")
    if IS_WINDOWS and b"vcruntime140" in binary.read_bytes().lower():
        sys.exit("the program needs the Visual C++ runtime; unset RUSTFLAGS, which hides .cargo/config.toml")
    # Only the built program can write its pages. pip puts them beside its `bin`, where `man` looks.
    run(binary, "man", "--out", binary.parents[1] / "data" / MANUAL)
    run("wheel", "pack", "--dest-dir", out, contents)
    return binary


def new_package(folder: Path, program: Path) -> Path:
    (folder / "bin").mkdir(parents=True)
    shutil.copy(program, folder / "bin")
    for name in ("LICENSE", "README.md"):
        shutil.copy(PROJECT / name, folder)
    return folder


def build_archive(out: Path, work: Path, binary: Path) -> None:
    name = f"git-scars-{CRATE['version']}-{HERE}"
    folder = new_package(work / name, binary)
    run(binary, "man", "--out", folder / MANUAL)
    (folder / "completions").mkdir()
    for shell, file in COMPLETIONS.items():
        (folder / "completions" / file).write_bytes(run(binary, "completions", shell))
    shutil.make_archive(str(out / name), "zip" if IS_WINDOWS else "gztar", work, name)


def build_npm_package(out: Path, work: Path) -> None:
    """One package for every system, which depends on nothing and so asks no registry."""
    folder = new_package(work / "npm", PROJECT / "packaging/npm/git-scars.js")
    start = f"git-scars-{CRATE['version']}-"
    for archive in [*out.glob(f"{start}*.tar.gz"), *out.glob(f"{start}*.zip")]:
        name = archive.name.removesuffix(".zip").removesuffix(".tar.gz")
        shutil.unpack_archive(archive, work / "archives")
        shutil.copytree(work / "archives" / name / "bin", folder / "bin" / name.removeprefix(start))
        shutil.copytree(work / "archives" / name / MANUAL, folder / MANUAL, dirs_exist_ok=True)
    fields = {key: CRATE[key] for key in ("name", "version", "description", "license")}
    fields |= {"bin": {"git-scars": "bin/git-scars.js"}, "man": [f"{MANUAL}/git-scars.1"]}
    (folder / "package.json").write_text(json.dumps(fields, indent=2))
    run("npm", "pack", "--silent", "--pack-destination", out, folder)


def write_checksums(out: Path) -> None:
    files = sorted(file for file in out.iterdir() if file.is_file() and file.name != CHECKSUMS)
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (out / CHECKSUMS).write_bytes("".join(lines).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=PROJECT / "dist", help="where the packages go")
    parser.add_argument("--debug", action="store_true", help="package a debug build, to test the packages quickly")
    parser.add_argument("--gather", action="store_true", help="build nothing but the npm package, of the archives there")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if not arguments.gather:
            build_archive(out, work, build_wheel(out, work, build_options(arguments.debug)))
        build_npm_package(out, work)
    write_checksums(out)
    print((out / CHECKSUMS).read_text(), end="")


if __name__ == "__main__":
    main()

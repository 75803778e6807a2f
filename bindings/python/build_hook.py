"""Finds or builds libelstar, and compiles the module _elstar from its headers."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import cffi
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
INCLUDES = '#include <elstar.h>\n#include <elstar/cuda.h>\n#include "sigint.h"\n'
BUNDLE = "elstar.libs"


class Library(NamedTuple):
    """libelstar, the flags that link it, and the files for the wheel with their names there."""

    path: Path
    flags: list[str]
    files: dict[Path, str]


def stop(message: str) -> SystemExit:
    """An ending without a traceback, so that pip shows the message last."""
    return SystemExit(f"elstar: {message}")


def words(variable: str, default: str = "") -> list[str]:
    """An environment variable, split as by a shell."""
    return shlex.split(os.environ.get(variable) or default)


def run(command: list[str], folder: Path, given: str | None = None) -> str:
    """Returns the command's output, or stops with the end of its messages."""
    done = subprocess.run(
        command, cwd=folder, input=given, capture_output=True, errors="replace", check=False
    )
    if done.returncode != 0:
        ending = "\n".join((done.stderr or done.stdout).splitlines()[-30:])
        raise stop(f"{shlex.join(command)} failed:\n{ending}")
    return done.stdout


def require(packages: dict[str, str]) -> None:
    """Names the Debian package of each program that is missing."""
    missing = {package for program, package in packages.items() if not shutil.which(program)}
    if missing:
        raise stop(f"system packages are missing. Install {' '.join(sorted(missing))}.")


def headers_agree(installed: Path) -> bool:
    """Says whether the installed headers are those that the package was written for."""
    own = TOP / "include"
    found = [installed / "elstar.h", *installed.glob("elstar/*.h")]
    pairs = [(path, own / path.relative_to(installed)) for path in found]
    return all(a.is_file() and b.is_file() and a.read_bytes() == b.read_bytes() for a, b in pairs)


def find_library() -> Library | None:
    """The installed library, if pkg-config finds one of these sources."""
    query = [*words("PKG_CONFIG", "pkg-config"), "elstar"]
    if words("ELSTAR_CONFIGURE") or subprocess.run([*query, "--exists"], check=False).returncode:
        return None
    include = Path(run([*query, "--variable=includedir"], TOP).strip())
    folder = run([*query, "--variable=libdir"], TOP).strip()
    if not headers_agree(include):
        print(f"elstar: the library in {folder} is another version, so it is not used")
        return None
    print(f"elstar: using the library in {folder}")
    return Library(
        Path(folder, "libelstar.so"), [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lelstar"], {}
    )


def build_library(work: Path) -> Library:
    """Builds in a copy of the sources, which may be read-only or configured in place."""
    source = work / "source"
    products = ["*.o", "*.lo", "*.la", "Makefile", "config.h", "config.status", "autom4te.cache"]
    makefiles = re.findall(r"^include (\w+)/", (TOP / "Makefile.am").read_text(), re.MULTILINE)
    ignore = shutil.ignore_patterns(".*", *products)
    source.mkdir()
    for entry in TOP.iterdir():
        if entry.name in ("m4", "build-aux", "include", *makefiles):
            shutil.copytree(entry, source / entry.name, ignore=ignore)
        elif entry.is_file() and not ignore(TOP, [entry.name]):
            shutil.copy2(entry, source)

    require({"make": "build-essential"})
    if (TOP / ".git").exists() or not (source / "configure").exists():
        require({"autoconf": "autoconf", "automake": "automake", "libtoolize": "libtool"})
        run(["sh", "autogen.sh"], source)
    print("elstar: building the library")
    options = ["--disable-dependency-tracking"]
    options += ["--without-petsc", "--without-hypre", "--without-fortran"]
    os.environ.setdefault("CONFIG_SHELL", "/bin/sh")  # Libtool's scripts start faster in it.
    print(run(["sh", "configure", "--quiet", *options, *words("ELSTAR_CONFIGURE")], source))
    jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"-j{len(os.sched_getaffinity(0))}"]
    run(["make", *jobs, "libelstar.la", "elstar-calibrate"], source)

    library = min(source.glob(".libs/libelstar.so.*"), key=lambda path: len(path.name))
    return Library(
        library,
        [str(library), f"-Wl,-rpath,$ORIGIN/{BUNDLE}"],
        {
            library.resolve(): f"{BUNDLE}/{library.name}",
            source / "elstar-calibrate": f"{BUNDLE}/elstar/elstar-calibrate",
        },
    )


def declarations(compiler: list[str]) -> str:
    """What the preprocessor makes of Elstar's headers, without the system's, for cffi to read."""
    kept, ours = [], False
    for line in run([*compiler, "-std=c11", "-E", "-dD", "-xc", "-"], TOP, INCLUDES).splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            ours = re.search(r"/(elstar|elstar/\w+|sigint)\.h$", marker[1]) is not None
        elif constant := re.fullmatch(r"#define (ELSTAR_\w+) \(?-?\d+\)?\s*", line):
            kept.append(f"#define {constant[1]} ...")
        elif ours and not line.startswith("#"):
            kept.append(line)
    return "\n".join(kept)


def team_declaration(library: Library) -> str:
    """Only a build with MPI has this call, whose header would need MPI's flags."""
    name = "elstar_team_create_fortran"
    header = (TOP / "include/elstar/mpi.h").read_text()
    [declaration] = re.findall(rf"^elstar_status {name}\([^;]*;", header, re.MULTILINE)
    return declaration if name.encode() in library.path.read_bytes() else ""


def compile_module(work: Path, library: Library) -> Path:
    """The compiler checks each declaration against the headers."""
    compiler = [*words("CC", "cc"), f"-I{TOP / 'include'}", f"-I{HERE}"]
    ffi = cffi.FFI()
    ffi.cdef(declarations(compiler) + team_declaration(library))
    ffi.set_source("_elstar", INCLUDES + team_declaration(library))
    ffi.emit_c_code(str(work / "_elstar.c"))
    module = work / "_elstar.abi3.so"
    flags = ["-shared", "-fPIC", f"-I{sysconfig.get_path('include')}", *words("CFLAGS", "-O1")]
    sources = ["_elstar.c", str(HERE / "sigint.c")]
    run([*compiler, *flags, *sources, "-o", str(module), *words("LDFLAGS"), *library.flags], work)
    return module


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the compiled files to the wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Runs before the wheel is written."""
        require({words("CC", "cc")[0]: "build-essential"})
        require({words("PKG_CONFIG", "pkg-config")[0]: "pkg-config"})
        if not Path(sysconfig.get_path("include"), "Python.h").exists():
            raise stop("Python's headers are missing. Install python3-dev.")
        self.work = tempfile.TemporaryDirectory(prefix="elstar-")
        work = Path(self.work.name)
        library = find_library() or build_library(work)
        module = compile_module(work, library)
        files = {str(path): name for path, name in {**library.files, module: module.name}.items()}
        build_data.update(pure_python=False, infer_tag=True)
        build_data["force_include_editable" if version == "editable" else "force_include"] = files

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Runs after the wheel is written."""
        self.work.cleanup()

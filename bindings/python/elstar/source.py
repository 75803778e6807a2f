"""Finds the qfunctions that a C source defines."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from pathlib import Path

from .errors import CompileError

# Every kernel has these before the source.
_PRELUDE = ("float.h", "math.h", "stdbool.h", "stddef.h", "stdint.h")
_PROVIDED = ("elstar.h", "elstar/qfunction.h")

_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|/\*.*?\*/|//[^\n]*""", re.DOTALL
)
_DEFINITION = re.compile(
    r"\bELSTAR_QFUNCTION\s*\(\s*(\w+)\s*\)"
    r"|\bint\s+(\w+)\s*\(\s*void\s*\*[^(),]*,[^(),]*(?:,[^(),*]*\*[^(),*]*\*[^(),]*){2}\)\s*\{"
)
_HIDING = re.compile(r"^\s*#\s*(?:include|if|define.*\bELSTAR_QFUNCTION\b).*", re.MULTILINE)


def _code(source: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or " ", source.replace("\\\n", ""))


def written_names(source: str) -> list[str]:
    """The qfunctions that the text itself shows, without its includes and macros."""
    code = re.sub(r"(?m)^\s*#.*", "", _code(source))
    return list(dict.fromkeys(marked or plain for marked, plain in _DEFINITION.findall(code)))


def _preprocess(source: str, compiler: str, dimension: int) -> str:
    with tempfile.TemporaryDirectory(prefix="elstar-") as folder:
        Path(folder, "elstar").mkdir()
        for header in _PROVIDED:
            Path(folder, header).touch()
        command = [compiler, "-E", "-P", "-std=gnu11", "-I", folder]
        command += [word for header in _PRELUDE for word in ("-include", header)]
        command += ["-DELSTAR_QFUNCTION(name)=ELSTAR_QFUNCTION(name)"]
        command += [f"-DELSTAR_DIMENSION={dimension}", *os.environ.get("ELSTAR_CFLAGS", "").split()]
        done = subprocess.run(
            [*command, "-x", "c", "-"], input=os.fsencode(source), capture_output=True, check=False
        )
    if done.returncode != 0:
        raise CompileError(f"law: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")


def defined_names(source: str, compiler: str | None, dimension: int) -> list[str]:
    """The qfunctions of a law's source, also those that come from its includes and macros."""
    if compiler is not None:
        return written_names(_preprocess(source, compiler, dimension))
    for line in _HIDING.findall(_code(source)):
        if not any(f"<{header}>" in line for header in _PRELUDE + _PROVIDED):
            raise CompileError(
                f"law: there is no C compiler to find the functions behind `{line.strip()}`; "
                "set ELSTAR_CC, or give every role a function or None in `roles`"
            )
    return written_names(source)

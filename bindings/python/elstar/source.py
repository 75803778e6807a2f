"""Finds the qfunctions that a C source defines, and those that need a context."""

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
_USES_CONTEXT = re.compile(r"(?:\*\s*\)|=)\s*(?:context|ctx)\b")
_UNCERTAIN = re.compile(
    r"[?&}]|\|\||\b(?:if|switch|while|goto|return|break|continue|sizeof|_Generic|\w*typeof\w*)\b"
    r"|\bfor\b(?!\s*\(\s*int\s+\w+\s*=\s*0\s*;\s*\w+\s*<\s*n\s*;)"
)


def without_comments(source: str) -> str:
    """C text with its continued lines joined, and a space for each comment."""
    return _COMMENT.sub(lambda found: found[1] or " ", source.replace("\\\n", ""))


def written_names(source: str) -> list[str]:
    """The qfunctions that the text itself shows, without its includes and macros."""
    code = re.sub(r"(?m)^\s*#.*", "", without_comments(source))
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
    for line in _HIDING.findall(without_comments(source)):
        if not any(f"<{header}>" in line for header in _PRELUDE + _PROVIDED):
            raise CompileError(
                f"law: there is no C compiler to find the functions behind `{line.strip()}`; "
                "set ELSTAR_CC, or give every role a function or None in `roles`"
            )
    return written_names(source)


def _surely_reads_context(code: str, name: str) -> bool:
    """Whether the function reads through its first argument before anything that may branch."""
    head = rf"\bELSTAR_QFUNCTION\s*\(\s*{name}\s*\)\s*\(\s*void\s*\*\s*(\w+)\s*,[^()]*\)\s*\{{"
    if not (found := re.search(head, code)):
        return False
    start = _UNCERTAIN.split(code[found.end() :], maxsplit=1)[0]
    cast = r"\([\w\s]+\*\s*\)\s*"
    copy = rf"\*\s*(?:const\s+)?(\w+)\s*=\s*(?:{cast})?{found[1]}\s*;"
    pointers = "|".join([found[1], *re.findall(copy, start)])
    start = re.sub(copy, ";", start)
    if re.search(rf"\b(?:{pointers})\s*=", start):
        return False
    pointer = rf"(?:{cast})?(?<![\w.>])(?:{pointers})\b"
    read = rf"\*\s*{pointer}|(?:{pointer}|(?<!\w)\(\s*{pointer}\s*\))\s*(?:\[|->)"
    return re.search(read, start) is not None


def context_readers(
    source: str, names: list[str], compiler: str | None, dimension: int
) -> list[str]:
    """Those of these qfunctions that would surely crash without a context. It may miss some."""
    if compiler is None or not (_USES_CONTEXT.search(source) or '#include "' in source):
        return []
    try:
        code = re.sub(r'"(?:\\.|[^"\\\n])*"', "", _preprocess(source, compiler, dimension))
    except CompileError:  # The library will report it.
        return []
    return [name for name in names if _surely_reads_context(code, name)]

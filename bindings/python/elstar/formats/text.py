"""Text files as editors and other systems save them."""

import codecs
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..c import FilePath
from ..errors import MeshError

XML = {".vtu", ".xdmf", ".xmf", ".xml"}

# Formats of one file, whose readers in meshio mind a byte order mark, line ends or blank lines.
OF_LINES = {".avs", ".bdf", ".fem", ".mesh", ".nas", ".obj", ".off", ".ply", ".stl", ".su2"}
OF_LINES |= {".vol", ".vtk", ".vtu"}


def check_start(path: FilePath) -> None:
    """Refuses an empty file, and UTF-16 in any format but XML."""
    with open(path, "rb") as file:
        start = file.read(2)
    if not start:
        raise MeshError("it has no cells: the file is empty")
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) and Path(path).suffix.lower() not in XML:
        raise MeshError("it is text in UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`")


@contextmanager
def tidied(path: FilePath) -> Iterator[FilePath]:
    """The file, or a copy with Unix's line ends, no byte order mark and no blank ends."""
    data = Path(path).read_bytes() if Path(path).suffix.lower() in OF_LINES else b""
    if not data or b"\0" in data:  # These formats may be binary too.
        yield path
        return
    tidy = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    tidy = re.sub(rb"\A\s*\n", b"", tidy).rstrip() + b"\n"
    if tidy.startswith(b"solid") and b"endsolid" not in tidy:
        raise MeshError("it ends before endsolid, so it is truncated")
    if re.search(rb"^mesh3d$", tidy, re.MULTILINE) and b"endmesh" not in tidy:
        raise MeshError("it ends before endmesh, so it is truncated")
    if tidy == data:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="elstar-") as folder:
        copy = Path(folder, Path(path).name)
        copy.write_bytes(tidy)
        yield copy

"""The command elstar-convert."""

import argparse
import io
import sys
import warnings
from pathlib import Path

from . import formats
from .errors import Error, FileError
from .mesh import Mesh


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="elstar-convert",
        description="Converts a mesh, with its groups, to the Gmsh file that Elstar's programs "
        "read. It reads Exodus, Abaqus, and all else that meshio reads.",
    )
    parser.add_argument("input")
    parser.add_argument("output", nargs="?", help="by default the input's name with .msh")
    parser.add_argument("--format", help="meshio's name for it, if the extension does not tell")
    parser.add_argument("--tags", metavar="NAME", help="the cell data whose values are groups")
    parser.add_argument("--slits", action="store_true", help="cells may touch without being joined")
    return parser.parse_args(arguments)


def _convert(given: argparse.Namespace) -> None:
    source = Path(given.input)
    if formats.is_gmsh(source):
        raise FileError(f"{source} is a Gmsh file, which the programs read as it is")
    target = Path(given.output) if given.output else source.with_suffix(".msh")
    if target.suffix != ".msh":
        raise FileError(f"{target}: the output is a Gmsh file, whose name ends in .msh")
    if target.exists() and target.samefile(source):
        raise FileError(f"{target} would be replaced; name another output")
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise FileError(f"{target} is no regular file in a folder that exists")
    mesh = Mesh.__new__(Mesh)._import(
        str(source), lambda: formats.read(source, given.format, given.tags), given.slits, target
    )
    print(f"{target}: {mesh.cell_count} cells of dimension {mesh.dimension} and order {mesh.order}")
    for group in mesh.groups:
        kind = {mesh.dimension: "cells", mesh.dimension - 1: "sides"}.get(group.dimension)
        kind = kind or ("vertices", "edges")[group.dimension]
        print(f"{group.number:>8}  {group.name or '':<24} {group.size:>9} {kind}")


def main(arguments: list[str] | None = None) -> int:
    """Returns the exit status. The output is replaced only once the mesh has passed all checks."""
    given = _parse(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may lack the letters of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", UserWarning)
        try:
            _convert(given)
        except (Error, OSError) as error:
            print(f"elstar-convert: {error}", file=sys.stderr)
            return 1
    for note in notes:
        print(f"elstar-convert: warning: {note.message}", file=sys.stderr)
    return 0

"""Mesh files of other programs. Each becomes a model, and that a Gmsh file, which Elstar reads."""

from pathlib import Path

from ..c import FilePath
from ..errors import Error, FileError, MeshError
from . import abaqus, exodus, others, text
from .gmsh import is_gmsh, write_gmsh
from .model import Model, warn
from .others import from_arrays, from_meshio

__all__ = ["Model", "from_arrays", "from_meshio", "is_gmsh", "read", "warn", "write_gmsh"]

FORMATS = {
    ".inp": "abaqus",
    **dict.fromkeys([".e", ".exo", ".ex2", ".exii", ".g", ".gen"], "exodus"),
}


def read(path: FilePath, format: str | None, tags: str | None) -> Model:
    """The format is by default that of the extension."""
    format = format or FORMATS.get(Path(path).suffix.lower())
    try:
        text.check_start(path)
        if format == "abaqus":
            return abaqus.read(path)
        return exodus.read(path) if format == "exodus" else others.read(path, format, tags)
    except Error:
        raise
    except OSError as error:
        raise FileError(f"{error.filename or path}: {error.strerror or error}") from None
    except (KeyError, IndexError, ValueError, AttributeError, RuntimeError) as error:
        raise MeshError(f"it is damaged, or no such file as its name says: {error!r}") from error

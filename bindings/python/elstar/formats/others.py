"""Makes a model of what meshio reads, and of arrays in meshio's conventions."""

from __future__ import annotations

import contextlib
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..c import FilePath, Integers
from ..errors import ArgumentError, MeshError
from . import cells, text
from .model import Model, split, warn, whole_numbers

LAGRANGE = {"CURVE": "line", "QUADRILATERAL": "quad", "TETRAHEDRON": "tetra"}

# The names under which formats and meshers keep their cells' tags, and those of other numbers.
TAGS = re.compile(
    r"\w+:(physical|ref|tag|material|index|group_ids)|cell_tags|CellEntityIds|ObjectId"
    r"|(material|mat|region|block|subdomain)[ _]?(ids?)?|attribute",
    re.IGNORECASE,
)
NO_TAGS = re.compile(r"global|original|pedigree|ghost|geometrical|^vtk", re.IGNORECASE)


def _add_cells(model: Model, kind: str, nodes: ArrayLike, of_gmsh: bool = False) -> Integers:
    """meshio has VTK's order up to degree 2, but leaves the rarer of Gmsh's types as they are."""
    if kind.startswith("VTK_LAGRANGE_"):
        name = kind.removeprefix("VTK_LAGRANGE_")
        return model.add_block(LAGRANGE.get(name, name.lower()), nodes, "lagrange")
    if kind == "polygon":
        kind = {(3,): "triangle", (4,): "quad"}.get(np.shape(nodes)[1:], kind)
    shape = kind.rstrip("0123456789")
    if shape not in cells.CORNERS:
        raise MeshError(f"cells of the type {kind} are not supported")
    count = int(kind.removeprefix(shape) or len(cells.CORNERS[shape]))
    if np.size(nodes) > 0 and np.shape(nodes)[1:] != (count,):
        raise MeshError(f"the cells of the type {kind} are {np.shape(nodes)}, not [cell, {count}]")
    as_gmsh = cells.degree_of(shape, count) > 2 or (of_gmsh and kind in ("wedge18", "pyramid14"))
    return model.add_block(shape, nodes, "gmsh" if as_gmsh else "vtk")


def from_arrays(
    points: ArrayLike,
    elements: Mapping[str, ArrayLike],
    groups: Mapping[str, ArrayLike | Mapping[str, ArrayLike]],
) -> Model:
    """A group has the indices of cells, or elements of its own."""
    model = Model(points)
    for kind, nodes in elements.items():
        _add_cells(model, kind, nodes)
    count, dimension = model.count, model.dimension
    for name, members in groups.items():
        if not isinstance(members, Mapping):
            model.add_group(name, None, whole_numbers(members, count, f"{name} has a cell"))
            continue
        for kind, nodes in members.items():
            model.add_group(name, None, _add_cells(model, kind, nodes))
            if np.size(nodes) > 0 and model.blocks[-1].dimension >= dimension:
                raise MeshError(f"{name}: a group of cells lists their indices, not their nodes")
    return model


def _is_tags(arrays: list[Any]) -> bool:
    return all(
        a is not None and np.size(a) == len(a) and np.array_equal(a, np.round(a)) for a in arrays
    )


def _choose_tags(data: Mapping[str, list[Any]], wanted: str | None) -> str | None:
    if wanted is not None:
        if wanted not in data or not _is_tags(data[wanted]):
            raise ArgumentError(f"tags: {wanted} is no cell data of whole numbers, in {list(data)}")
        return wanted
    known = [name for name in data if TAGS.fullmatch(name) and _is_tags(data[name])]
    integers = [
        name
        for name, arrays in data.items()
        if all(np.asarray(a).dtype.kind in "iu" for a in arrays)
        and _is_tags(arrays)
        and not NO_TAGS.search(name)
    ]
    if len(known or integers) > 1:
        warn(f"the cell data {known or integers} may be groups; choose one as `tags`")
    return (known or integers)[0] if known or len(integers) == 1 else None


def _names_of_sets(name: str, values: Any) -> list[str]:
    """Where a format has no sets, meshio writes them as data named "first-second", from 0 or -1."""
    names = name.split("-")
    numbers = set(np.unique(values).tolist()) - {-1}
    return names if numbers == set(range(len(names))) and not TAGS.fullmatch(name) else []


def _add_tags(model: Model, mesh: Any, name: str, markers: Mapping[int, str]) -> None:
    values = np.concatenate([np.ravel(array) for array in mesh.cell_data[name]]).astype(np.int64)
    families, sets = getattr(mesh, "cell_tags", None), _names_of_sets(name, values)
    named = {
        (int(pair[0]), int(pair[1])): title
        for title, pair in mesh.field_data.items()
        if np.shape(pair) == (2,) and np.asarray(pair).dtype.kind in "iu"
    }
    for tag, elements in split(values):
        if name == "cell_tags" and families:  # MED's
            for family in families.get(tag, []):
                model.add_group(family, None, elements)
        elif sets:
            if tag >= 0:
                model.add_group(sets[tag], None, elements)
        elif tag != 0 or ":" not in name:  # In a format's own tags, 0 stands for none.
            first = len(model.groups)
            model.add_group(None, tag, elements)
            for group in model.groups[first:]:
                group.name = named.get((tag, group.dimension), markers.get(tag))


def _point_sets(mesh: Any) -> dict[str, Any]:
    sets = dict(mesh.point_sets)
    families = getattr(mesh, "point_tags", None)
    if families and "point_tags" in mesh.point_data:
        for tag, nodes in split(mesh.point_data["point_tags"]):
            for name in families.get(tag, []):
                sets[name] = np.append(sets.get(name, nodes[:0]), nodes)
    for name, values in mesh.point_data.items():
        if values.ndim == 1 and values.dtype.kind == "i" and (values == -1).any():
            for tag, own in enumerate(_names_of_sets(name, values)):
                sets[own] = np.flatnonzero(values == tag)
    return sets


def from_meshio(mesh: Any, tags: str | None, markers: Mapping[int, str] | None = None) -> Model:
    """Tags, cell sets, point sets and MED's families become groups. `markers` names tags."""
    model = Model(mesh.points)
    of_gmsh = "gmsh:geometrical" in mesh.cell_data
    indices = [_add_cells(model, block.type, block.data, of_gmsh) for block in mesh.cells]
    if model.count > 0 and (chosen := _choose_tags(mesh.cell_data, tags)):
        _add_tags(model, mesh, chosen, markers or {})
    for name, members in mesh.cell_sets.items():
        for own, rows in zip(indices, members, strict=False):
            if rows is not None and name != "gmsh:bounding_entities":
                model.add_group(
                    name, None, own[whole_numbers(rows, len(own), f"{name} has a cell")]
                )
    for name, nodes in _point_sets(mesh).items():
        model.add_node_set(name, None, nodes)
    if mesh.gmsh_periodic:
        warn("the mesh's periodicity is left out; read Gmsh's file itself, or use join_periodic()")
    return model


def _su2_markers(path: FilePath, element_count: int) -> dict[int, str]:
    """meshio drops a marker's name, and gives it the number after that of the one before."""
    source = Path(path).read_text(encoding="utf-8", errors="surrogateescape")

    def counts(keyword: str) -> list[int]:
        return list(map(int, re.findall(rf"^\s*{keyword}\s*=\s*(\d+)", source, re.MULTILINE)))

    sizes, announced = counts("MARKER_ELEMS"), sum(counts("NMARK"))
    if len(sizes) < announced:
        raise MeshError(f"it has {len(sizes)} of its {announced} markers, so it is truncated")
    if element_count < sum(counts("NELEM") + sizes):
        raise MeshError("it has fewer elements than it announces, so it is truncated")
    markers, number = {}, 0
    for name in re.findall(r"^\s*MARKER_TAG\s*=(.*)", source, re.MULTILINE):
        number = int(name) if name.strip().isdecimal() else number + 1
        markers[number] = name.strip()
    return markers


def _read_by_meshio(path: FilePath, format: str | None) -> Any:
    """Where it cannot read a file, meshio prints the cause and exits, or raises anything at all."""
    import meshio

    # Its readers know these two types, but this table lacks them.
    meshio._mesh.topological_dimension.update(wedge15=3, pyramid13=3)
    said = io.StringIO()
    try:
        with (
            contextlib.redirect_stdout(said),
            contextlib.redirect_stderr(said),
            np.errstate(over="ignore"),  # It takes the text of an STL file for a count, to try.
        ):
            mesh = meshio.read(path, format)
    except MemoryError:
        raise
    except (SystemExit, Exception) as error:
        cause = f"{type(error).__name__}: {error}"
        cause = said.getvalue() if isinstance(error, SystemExit) else cause
        cause = " ".join(cause.replace(str(path), Path(path).name).split())
        raise MeshError(f"meshio cannot read it, so it may be cut or damaged: {cause}") from error
    if "cannot handle" in " ".join(said.getvalue().split()):
        raise MeshError(f"meshio has left cells out: {' '.join(said.getvalue().split())}")
    return mesh


def read(path: FilePath, format: str | None, tags: str | None) -> Model:
    """Any format that meshio reads."""
    with text.tidied(path) as tidy:
        mesh = _read_by_meshio(tidy, format)
        is_su2, count = "su2:tag" in mesh.cell_data, sum(map(len, mesh.cells))
        return from_meshio(mesh, tags, _su2_markers(tidy, count) if is_su2 else None)

"""Writes a model in Gmsh's binary format 4.1."""

from __future__ import annotations

import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..c import FilePath, Integers
from ..errors import FileError, MeshError
from . import cells
from .model import Block, Group, Model, warn

# By degree, and then the one of degree 2 that has nodes on its edges only.
TYPES = {
    "vertex": (15,),
    "line": (1, 8, 26, 27, 28, 62, 63, 64, 65, 66),
    "triangle": (2, 9, 21, 23, 25, 42, 43, 44, 45, 46),
    "quad": (3, 10, 36, 37, 38, 47, 48, 49, 50, 51),
    "tetra": (4, 11, 29, 30, 31, 71, 72, 73, 74, 75),
    "pyramid": (7, 14),
    "wedge": (6, 13, 90, 91, 106, 107, 108, 109, 110),
    "hexahedron": (5, 12, 92, 93, 94, 95, 96, 97, 98),
}
EDGE_TYPES = {("quad", 8): 16, ("hexahedron", 20): 17, ("wedge", 15): 18, ("pyramid", 13): 19}
LARGEST_NUMBER = 2**30


def is_gmsh(path: FilePath) -> bool:
    """Says whether the file is Gmsh's. Ansys uses the same extension."""
    try:
        with open(path, "rb") as file:
            start = file.read(256).lstrip(b"\xef\xbb\xbf \t\r\n")
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}") from None
    is_named_so = Path(path).suffix.lower() == ".msh"
    return start.startswith(b"$" if is_named_so else (b"$MeshFormat", b"$NOD"))


def _type_of(block: Block) -> int:
    key = (block.shape, block.nodes.shape[1])
    degree = cells.degree_of(*key)
    if degree > len(TYPES[block.shape]):
        raise MeshError(f"a {block.shape} of degree {degree} is not supported")
    return EDGE_TYPES.get(key) or TYPES[block.shape][degree - 1]


def _writable(name: str | None) -> str | None:
    """The format has no way to escape a character."""
    plain = name and re.sub(r'["\x00-\x1f]', "_", name)
    if name and re.search(r"[\udc80-\udcff\ufffd]", name):
        warn(f"the name of the group {name!r} is not UTF-8; give its number, or convert the file")
    if plain != name:
        warn(f"the group {name!r} is renamed {plain!r}")
    return plain


def _number_groups(model: Model) -> list[Group]:
    """Merges the groups that share a name and a dimension, and gives each a number of its own."""
    merged: dict[object, list[Group]] = {}
    for index, group in enumerate(model.groups):
        name = _writable(group.name)
        merged.setdefault((name or index, group.dimension), []).append(replace(group, name=name))
    numbers = [g.number for g in model.groups if g.number and g.number <= LARGEST_NUMBER]
    fresh, taken, groups = max([0, *numbers]), set(), []
    for first, *others in merged.values():
        group = replace(
            first, elements=np.unique(np.hstack([g.elements for g in (first, *others)]))
        )
        if (
            not 0 < (group.number or 0) <= LARGEST_NUMBER
            or (group.number, group.dimension) in taken
        ):
            fresh += 1
            if not group.name and group.number is not None:
                group.name = str(group.number)  # so that it is still found by that
            group.number = fresh
        taken.add((group.number, group.dimension))
        groups.append(group)
    return groups


def _find_entities(model: Model, groups: list[Group]) -> tuple[Integers, list[tuple[int, ...]]]:
    """Elements in the same groups share an entity, which is its dimension and their numbers."""
    owners = np.concatenate([np.full(len(block.nodes), block.dimension) for block in model.blocks])
    entities: list[tuple[int, ...]] = [(0,), (1,), (2,), (3,)]
    for group in groups:
        before, which = np.unique(owners[group.elements], return_inverse=True)
        owners[group.elements] = len(entities) + which
        entities += [(*entities[entity], group.number or 0) for entity in before]
    used, owners = np.unique(owners, return_inverse=True)
    return owners + 1, [entities[entity] for entity in used]


def _element_numbers(model: Model) -> Integers:
    """The file's own, so that messages name the cells as it does, unless some repeat."""
    numbers = np.zeros(model.count, np.int64)
    for block in model.blocks:
        if block.numbers is not None:
            numbers[block.first : block.first + len(block.nodes)] = block.numbers
    missing = numbers <= 0
    numbers[missing] = max(numbers.max(), 0) + 1 + np.arange(missing.sum())
    return numbers if len(np.unique(numbers)) == model.count else np.arange(1, model.count + 1)


def _write_entities(file: BinaryIO, model: Model, entities: list[tuple[int, ...]]) -> None:
    box = (*model.points.min(axis=0), *model.points.max(axis=0))
    counts = np.bincount([entity[0] for entity in entities], minlength=4)
    file.write(b"$Entities\n" + struct.pack("=4Q", *counts))
    for tag, (dimension, *numbers) in sorted(enumerate(entities, 1), key=lambda pair: pair[1][0]):
        place = box if dimension > 0 else box[:3]
        file.write(
            struct.pack(f"=i{len(place)}dQ{len(numbers)}i", tag, *place, len(numbers), *numbers)
        )
        file.write(struct.pack("=Q", 0) if dimension > 0 else b"")  # what bounds it
    file.write(b"\n$EndEntities\n")


def _write_nodes(file: BinaryIO, model: Model, entity: int) -> None:
    count = len(model.points)
    file.write(
        b"$Nodes\n" + struct.pack("=4Q3iQ", 1, count, 1, count, model.dimension, entity, 0, count)
    )
    file.write(np.arange(1, count + 1, dtype=np.uint64).tobytes())
    file.write(model.points.tobytes() + b"\n$EndNodes\n")


def _write_elements(file: BinaryIO, model: Model, owners: Integers) -> None:
    """The elements keep their order, so each run of one entity gets a header of five words."""
    numbers, runs, pieces = _element_numbers(model), 0, []
    for block in model.blocks:
        own = slice(block.first, block.first + len(block.nodes))
        starts = np.flatnonzero(np.diff(owners[own], prepend=0))
        headers = np.zeros(len(starts), [("entity", "i4", 3), ("count", "u8")])
        headers["entity"] = block.dimension, 0, _type_of(block)
        headers["entity"][:, 1] = owners[own][starts]
        headers["count"] = np.diff(starts, append=len(block.nodes))
        rows = np.ascontiguousarray(np.column_stack([numbers[own], block.nodes + 1])).view(np.int32)
        pieces.append(np.insert(rows, np.repeat(starts * rows.shape[1], 5), headers.view(np.int32)))
        runs += len(starts)
    file.write(b"$Elements\n" + struct.pack("=4Q", runs, model.count, numbers.min(), numbers.max()))
    file.writelines(piece.tobytes() for piece in pieces)
    file.write(b"\n$EndElements\n")


def write_gmsh(model: Model, path: FilePath) -> list[Group]:
    """Returns the groups as they were written."""
    if model.dimension == 0:
        raise MeshError("it has no cells")
    groups = _number_groups(model)
    owners, entities = _find_entities(model, groups)
    names = [f'{g.dimension} {g.number} "{g.name}"\n' for g in groups if g.name]
    with open(path, "wb") as file:
        file.write(b"$MeshFormat\n4.1 1 8\n" + struct.pack("=i", 1) + b"\n$EndMeshFormat\n")
        section = f"$PhysicalNames\n{len(names)}\n{''.join(names)}$EndPhysicalNames\n"
        file.write(section.encode(errors="surrogateescape"))
        _write_entities(file, model, entities)
        _write_nodes(file, model, [entity[0] for entity in entities].index(model.dimension) + 1)
        _write_elements(file, model, owners)
    return groups

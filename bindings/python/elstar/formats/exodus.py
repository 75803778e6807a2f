"""Reads Exodus II with netCDF4. meshio would drop its side sets and the names of its blocks."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..c import FilePath, Integers
from ..errors import MeshError
from . import cells
from .model import Block, Model, split, whole_numbers

SHAPES = {
    "HEX": "hexahedron",
    "TET": "tetra",
    "WED": "wedge",
    "PYR": "pyramid",
    "QUA": "quad",
    "SHE": "quad",
    "TRI": "triangle",
    **dict.fromkeys(["BAR", "BEA", "TRU", "ROD", "EDG", "LIN"], "line"),
    **dict.fromkeys(["SPH", "CIR"], "vertex"),
}

# The nodes to keep of the types with bubble functions, which come last.
WITHOUT_BUBBLES = {
    "triangle": {4: 3, 7: 6},
    "quad": {5: 4},
    "tetra": {5: 4, 8: 4, 11: 10, 14: 10, 15: 10},
    "pyramid": {18: 13, 19: 13},
    "wedge": {16: 15, 20: 15, 21: 15},
    "hexahedron": {9: 8},
}


def _entities(data: Any, prefix: str, array: str) -> Iterator[tuple[str | None, int, int]]:
    """The name, the number and the position from 1 of each block or set that is not empty."""
    numbers = data[f"{prefix}_prop1"][:].tolist() if f"{prefix}_prop1" in data else []
    names = data[f"{prefix}_names"][:] if f"{prefix}_names" in data else []
    listed = [int(key[len(array) :]) for key in data if key.startswith(array)]
    for k in sorted(listed):
        name = names[k - 1].tobytes().partition(b"\0")[0].strip() if k <= len(names) else b""
        number = numbers[k - 1] if k <= len(numbers) else k
        yield name.decode(errors="replace") or None, number, k


def _shape_of(kind: str, node_count: int) -> str:
    if kind[:3] not in SHAPES:
        raise MeshError(f"elements of the type {kind} are not supported")
    if kind.startswith("SHE") and node_count in (2, 3):
        return "line" if node_count == 2 else "triangle"
    return SHAPES[kind[:3]]


def _side_words(block: Block, is_shell: bool) -> list[str]:
    """A shell's first two sides are its faces."""
    whole = "".join(map(str, range(len(cells.CORNERS[block.shape]))))
    return [whole] * 2 * is_shell + cells.SIDES[block.shape].split()


def _add_side_set(model: Model, shells: set[int], elements: Integers, sides: Integers) -> Integers:
    wanted = []
    for block, positions in model.by_block(elements):
        words = _side_words(block, block.first in shells)
        for side, chosen in split(sides[positions]):
            if not 1 <= side <= len(words):
                raise MeshError(f"a side set has side {side} of a {block.shape}")
            wanted.append((block, words[side - 1], elements[positions[chosen]] - block.first))
    return model.add_sides(wanted)


def _read(data: Any) -> Model:
    axes = [data[name][:] for name in ("coordx", "coordy", "coordz") if name in data]
    points = np.transpose(axes or data["coord"][:])
    model, shells = Model(points), set()
    numbers = data["elem_num_map"][:] if "elem_num_map" in data else None
    for name, number, k in _entities(data, "eb", "connect"):
        kind, nodes = data[f"connect{k}"].elem_type.upper(), data[f"connect{k}"][:].astype(np.int64)
        shape = _shape_of(kind, nodes.shape[1])
        if "SHE" in kind or (shape == "triangle" and points.shape[1] == 3):
            shells.add(model.count)
        kept = nodes[:, : WITHOUT_BUBBLES.get(shape, {}).get(nodes.shape[1])]
        own = None if numbers is None else numbers[model.count : model.count + len(nodes)]
        model.add_group(name, number, model.add_block(shape, kept - 1, "exodus", own))

    count = model.count
    for name, number, k in _entities(data, "els", "elem_els"):
        model.add_group(name or f"elementset_{number}", None, data[f"elem_els{k}"][:] - 1)
    for name, number, k in _entities(data, "ss", "elem_ss"):
        elements = whole_numbers(data[f"elem_ss{k}"][:] - 1, count, "a side set has an element")
        model.add_group(
            name, number, _add_side_set(model, shells, elements, data[f"side_ss{k}"][:])
        )
    for name, number, k in _entities(data, "ns", "node_ns"):
        model.add_node_set(name or f"nodeset_{number}", number, data[f"node_ns{k}"][:] - 1)
    return model


def read(path: FilePath) -> Model:
    """Blocks, element sets, side sets and node sets become groups."""
    import netCDF4

    with netCDF4.Dataset(os.path.abspath(path)) as dataset:  # A relative one might pass for a URL.
        dataset.set_auto_maskandscale(False)
        dataset.set_auto_chartostring(False)
        if "coordx" not in dataset.variables and "coord" not in dataset.variables:
            raise MeshError("it is no Exodus file, as it has no coordinates")
        return _read(dataset.variables)

"""The shapes of cells, and the orders in which file formats list their nodes.

Corners have the numbers that all these formats share, which go round a quadrilateral. A format
lists the nodes inside each vertex, edge, face and cell in turn. A word stands for one of those,
with its corners in the order of the format's frame for it.
"""

from __future__ import annotations

import itertools
from functools import cache

import numpy as np

from ..errors import MeshError

Place = tuple[int, ...]

SQUARE: list[Place] = [(0, 0), (1, 0), (1, 1), (0, 1)]
TRIANGLE: list[Place] = [(0, 0), (1, 0), (0, 1)]
CORNERS: dict[str, list[Place]] = {
    "vertex": [()],
    "line": [(0,), (1,)],
    "triangle": TRIANGLE,
    "quad": SQUARE,
    "tetra": [(*c, 0) for c in TRIANGLE] + [(0, 0, 1)],
    "pyramid": [(*c, 0) for c in SQUARE] + [(0, 0, 1)],
    "wedge": [(*c, z) for z in (0, 1) for c in TRIANGLE],
    "hexahedron": [(*c, z) for z in (0, 1) for c in SQUARE],
}

# Each shape but the pyramid is a product of simplices of these dimensions.
FACTORS = {
    "vertex": (),
    "line": (1,),
    "triangle": (2,),
    "quad": (1, 1),
    "tetra": (3,),
    "wedge": (2, 1),
    "hexahedron": (1, 1, 1),
}

# In the order of Exodus, with the normals pointing outwards.
SIDES = {
    "vertex": "",
    "line": "0 1",
    "triangle": "01 12 20",
    "quad": "01 12 23 30",
    "tetra": "013 123 032 021",
    "pyramid": "014 124 234 304 0321",
    "wedge": "0143 1254 0352 021 345",
    "hexahedron": "0154 1265 2376 0473 0321 4567",
}

_GMSH = {
    "vertex": "",
    "line": "01",
    "triangle": "01 12 20 012",
    "quad": "01 12 23 30 0123",
    "tetra": "01 12 20 30 32 31 021 013 032 312 0123",
    "pyramid": "01 03 04 12 14 23 24 34 0321",
    "wedge": "01 02 03 12 14 25 34 35 45 021 345 0143 0352 1254 012345",
    "hexahedron": "01 03 04 12 15 23 26 37 45 47 56 67 0321 0154 0473 1265 2376 4567 01234567",
}
_VTK = _GMSH | {
    "quad": "01 12 32 03 0123",
    "tetra": "01 12 20 03 13 23 013 231 032 021 0123",
    "pyramid": "01 12 23 30 04 14 24 34 0123",
    "wedge": "01 12 20 34 45 53 03 14 25 012 345 0143 1254 2035 012345",
    "hexahedron": "01 12 32 03 45 56 76 47 04 15 26 37 0374 1265 0154 3267 0123 4567 01234567",
}
WORDS = {
    "gmsh": _GMSH,
    "vtk": _VTK,
    # Lagrange cells in the XML files that meshio reads, which are those before version 2.
    "lagrange": _VTK | {"hexahedron": _VTK["hexahedron"].replace("26 37", "37 26")},
    # These two go up to degree 2, where a word's frame does not matter.
    "exodus": _VTK
    | {
        "wedge": "01 12 20 03 14 25 34 45 53 0143 1254 2035",
        "hexahedron": "01 12 23 30 04 15 26 37 45 56 67 74 01234567 0123 4567 0374 1265 0154 3267",
    },
    "abaqus": _VTK
    | {"hexahedron": "01 12 23 30 45 56 67 74 04 15 26 37 01234567 0123 4567 0154 1265 3267 0374"},
}


def dimension(shape: str) -> int:
    """That of the shape's cells."""
    return len(CORNERS[shape][0])


def edges(shape: str) -> list[str]:
    """The words of the shape's edges."""
    return [word for word in _GMSH[shape].split() if len(word) == 2]


def shape_of(whole: str, word: str) -> str:
    """The shape of a part of a cell."""
    if len(word) == len(CORNERS[whole]):
        return whole
    return ("vertex", "line", "triangle", "quad")[len(word) - 1]


def _embed(whole: str, word: str, degree: int, places: list[Place]) -> list[Place]:
    """Takes places in the lattice of a part to that of the whole cell."""
    corners, own = (
        np.array(CORNERS[whole], int)[list(map(int, word))],
        CORNERS[shape_of(whole, word)],
    )
    steps = [
        corners[own.index(tuple(unit))] - corners[0] for unit in np.eye(len(own[0]), dtype=int)
    ]
    return [tuple(map(int, degree * corners[0] + np.dot(place, steps))) for place in places]


def _rows(shape: str, degrees: list[int]) -> list[Place]:
    """All places of a lattice with a degree for each factor, the first direction fastest."""
    factors = [
        [p[::-1] for p in itertools.product(range(degree + 1), repeat=d) if sum(p) <= degree]
        for d, degree in zip(FACTORS[shape], degrees, strict=True)
    ]
    return [sum(reversed(parts), ()) for parts in itertools.product(*reversed(factors))]


def _inside(format: str, whole: str, shape: str, degree: int) -> list[Place]:
    """The places inside a part, counted from the first of them."""
    degrees = [degree - d - 1 for d in FACTORS[shape]]
    nested = format == "gmsh" or whole in ("triangle", "tetra")
    if not nested or shape == "line" or min(degrees) < 0:
        return _rows(shape, degrees)
    if shape == "wedge":  # Gmsh lists a line over each node of a triangle.
        feet, column = lattice(format, "triangle", degrees[0]), lattice(format, "line", degrees[1])
        return [foot + height for foot in feet for height in column]
    return lattice(format, shape, degrees[0])


@cache
def lattice(format: str, shape: str, degree: int) -> list[Place]:
    """The place of each node, in the format's order, as whole numbers from 0 to the degree."""
    if degree == 0:
        return [CORNERS[shape][0]]
    places = [tuple(degree * x for x in corner) for corner in CORNERS[shape]]
    for word in WORDS[format][shape].split():
        inside = _inside(format, shape, shape_of(shape, word), degree)
        places += _embed(shape, word, degree, [tuple(x + 1 for x in place) for place in inside])
    return places


def degree_of(shape: str, node_count: int) -> int:
    """The degree of a complete cell, or 2 for one with a node on each edge and no others."""
    if node_count == len(CORNERS[shape]):
        return 1
    if node_count == len(CORNERS[shape]) + len(edges(shape)):
        return 2
    for degree in range(2, 3 if shape in ("vertex", "pyramid") else 11):
        if len(lattice("gmsh", shape, degree)) == node_count:
            return degree
    raise MeshError(f"a {shape} with {node_count} nodes is not supported")


@cache
def to_gmsh(format: str, shape: str, node_count: int) -> list[int]:
    """For each node in Gmsh's order, its position in the format's."""
    degree = degree_of(shape, node_count)
    own = {place: node for node, place in enumerate(lattice(format, shape, degree))}
    return [own[place] for place in lattice("gmsh", shape, degree)[:node_count]]


@cache
def nodes_of_part(shape: str, node_count: int, word: str) -> list[int]:
    """Which nodes of a cell a side, an edge or a vertex has, both in Gmsh's order."""
    degree = degree_of(shape, node_count)
    own = {place: node for node, place in enumerate(lattice("gmsh", shape, degree)[:node_count])}
    places = _embed(shape, word, degree, lattice("gmsh", shape_of(shape, word), degree))
    return [own[place] for place in places if place in own]

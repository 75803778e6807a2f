"""A mesh between two formats: blocks of elements of any dimension, and groups of those."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from ..c import Integers, floats
from ..errors import MeshError
from . import cells


def warn(message: str) -> None:
    """For something in a file that does not come through."""
    warnings.warn(message, stacklevel=2)


def whole_numbers(values: ArrayLike, limit: int, what: str) -> Integers:
    """Indices, which must lie below the limit."""
    given = np.asarray(values)
    if given.size > 0 and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= limit):
        raise MeshError(f"{what} that is none of the {limit} that there are")
    return given.astype(np.int64)


@dataclass
class Block:
    """Elements of one type, with nodes in Gmsh's order. The model counts them from `first`."""

    shape: str
    nodes: Integers
    first: int
    node_count: int  # of the model
    numbers: Integers | None  # in the file, for messages

    @property
    def dimension(self) -> int:
        """That of its elements."""
        return cells.dimension(self.shape)

    @cached_property
    def elements_of_nodes(self) -> Any:
        """A sparse matrix, with a row for each of the model's nodes."""
        elements = np.repeat(np.arange(len(self.nodes)), self.nodes.shape[1])
        ones, shape = np.ones(self.nodes.size, bool), (self.node_count, len(self.nodes))
        return scipy.sparse.csr_array((ones, (self.nodes.reshape(-1), elements)), shape=shape)

    def part(self, word: str, rows: Integers) -> Integers:
        """The nodes of one side, edge or vertex of some elements."""
        return self.nodes[rows[:, None], cells.nodes_of_part(self.shape, self.nodes.shape[1], word)]


@dataclass
class Group:
    """Elements of one dimension. A number that is missing or taken is replaced."""

    name: str | None
    number: int | None
    dimension: int
    elements: Integers


@dataclass
class _Parts:
    """Sides or edges as they are found, by their shape and number of nodes."""

    lists: dict[tuple[str, int], list[Integers]] = field(default_factory=dict)

    def add(self, block: Block, word: str, nodes: Integers) -> None:
        self.lists.setdefault((cells.shape_of(block.shape, word), nodes.shape[1]), []).append(nodes)

    def distinct(self) -> Iterator[tuple[str, Integers, Integers]]:
        """Each part once, as it came first, with the number of times that it came."""
        for (shape, _), pieces in self.lists.items():
            nodes = np.concatenate(pieces)
            corners = np.sort(nodes[:, : len(cells.CORNERS[shape])], axis=1)
            _, firsts, counts = np.unique(corners, axis=0, return_index=True, return_counts=True)
            yield shape, nodes[firsts], counts


class Model:
    """Add the file's elements first, then its groups, and its node sets last."""

    def __init__(self, points: ArrayLike) -> None:
        given = floats(points)
        given = given.reshape(-1, 1) if given.ndim == 1 else given
        if given.ndim != 2 or not 1 <= given.shape[1] <= 3:
            raise MeshError(f"the points have the shape {given.shape}, and not [node, axis]")
        self.points = np.pad(given, ((0, 0), (0, 3 - given.shape[1])))
        self.blocks: list[Block] = []
        self.groups: list[Group] = []
        self.count = 0
        self.dimension = 0
        self._cell_blocks: list[Block] = []
        self._firsts: list[int] = []

    def add_block(
        self, shape: str, nodes: ArrayLike, format: str, numbers: Integers | None = None
    ) -> Integers:
        """Adds elements whose nodes are in the format's order, and returns their indices."""
        given = whole_numbers(nodes, len(self.points), "an element has a node")
        if given.size == 0:
            return np.arange(0)
        if given.ndim != 2:
            raise MeshError(f"the elements have the shape {given.shape}, and not [element, node]")
        ordered = given[:, cells.to_gmsh(format, shape, given.shape[1])]
        block = Block(shape, ordered, self.count, len(self.points), numbers)
        self.blocks.append(block)
        self._firsts.append(block.first)
        self.count += len(given)
        if block.dimension > self.dimension:
            self.dimension, self._cell_blocks = block.dimension, []
        if block.dimension == self.dimension:
            self._cell_blocks.append(block)
        return np.arange(block.first, self.count)

    def by_block(self, elements: Integers) -> Iterator[tuple[Block, Integers]]:
        """Each block that has some of the elements, with their positions in that list."""
        owners = np.searchsorted(self._firsts, elements, side="right") - 1
        for owner, positions in split(owners):
            yield self.blocks[owner], positions

    def add_group(self, name: str | None, number: int | None, elements: ArrayLike) -> None:
        """Elements of several dimensions make a group in each."""
        members = np.unique(whole_numbers(elements, self.count, f"{name or number} has an element"))
        dimensions = np.empty(len(members), np.int64)
        for block, positions in self.by_block(members):
            dimensions[positions] = block.dimension
        self.groups += [Group(name, number, d, members[at]) for d, at in split(dimensions)]

    def add_sides(self, words: list[tuple[Block, str, Integers]]) -> Integers:
        """Makes elements of the parts with these words of these rows, and returns their indices."""
        parts, whole = _Parts(), []
        for block, word, rows in words:
            if len(word) == len(cells.CORNERS[block.shape]):
                whole.append(block.first + rows)  # a shell's face
            else:
                parts.add(block, word, block.part(word, rows))
        made = [self.add_block(shape, nodes, "gmsh") for shape, nodes, _ in parts.distinct()]
        return np.concatenate([np.arange(0), *whole, *made])

    def is_boundary(self, block: Block, word: str, rows: Integers) -> NDArray[np.bool_]:
        """Says for one side of some cells whether no other cell has all its corners."""
        corners, cell_count = block.part(word, rows)[:, : len(word)], np.zeros(len(rows), np.int64)
        for other in self._cell_blocks:
            shared = other.elements_of_nodes[corners[:, 0]]
            for column in corners.T[1:]:
                shared = shared.multiply(other.elements_of_nodes[column])
            cell_count += shared.sum(axis=1)
        return np.equal(cell_count, 1)

    def add_node_set(self, name: str, number: int | None, nodes: ArrayLike) -> None:
        """The boundary sides that the nodes fill; for the rest, inner sides, edges or vertices."""
        members = np.unique(whole_numbers(nodes, len(self.points), f"{name} has a node"))
        if any(g.name == name and g.dimension < self.dimension for g in self.groups):
            name = f"{name}_nodes"
        found = _Cover(self._cell_blocks, members).find()
        elements = [self.add_block(shape, nodes, "gmsh") for shape, nodes in found]
        count = len(self.groups)
        self.add_group(name, number, np.concatenate([np.arange(0), *elements]))
        lower = [("point", "curve")[group.dimension] for group in self.groups[count:-1]]
        if lower:
            others = " and ".join(f"{kind}:{name}" for kind in lower)
            warn(f"the node set {name} has parts of several dimensions; name {others} as well")


def split(keys: NDArray[Any]) -> Iterator[tuple[Any, Integers]]:
    """Each distinct key, with the positions at which it stands."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


class _Cover:
    """Finds parts of cells that together have the nodes of a set, and no others."""

    def __init__(self, blocks: list[Block], members: Integers) -> None:
        self.members = members
        self.touched: list[tuple[Block, Integers]] = []
        corners, others = [np.arange(0)], [np.arange(0)]
        for block in blocks:
            rows = np.unique(block.elements_of_nodes[members].indices)
            self.touched.append((block, rows))
            corners.append(block.nodes[rows, : len(cells.CORNERS[block.shape])].reshape(-1))
            others.append(block.nodes[rows, len(cells.CORNERS[block.shape]) :].reshape(-1))
        self.left = np.intersect1d(members, np.concatenate(corners))
        self.only_corners = not np.isin(members, np.concatenate(others)).any()

    def _filled(self, words_of: Any) -> list[tuple[str, Integers, Integers]]:
        parts = _Parts()
        for block, rows in self.touched:
            for word in words_of(block.shape):
                nodes = block.part(word, rows)
                needed = nodes[:, : len(word)] if self.only_corners else nodes
                parts.add(block, word, nodes[np.isin(needed, self.members).all(axis=1)])
        return list(parts.distinct())

    def _take(self, offered: list[tuple[str, Integers]]) -> list[tuple[str, Integers]]:
        """The parts that have a corner which no part before has."""
        taken = [(shape, nodes[np.isin(nodes, self.left).any(axis=1)]) for shape, nodes in offered]
        for _, nodes in taken:
            self.left = np.setdiff1d(self.left, nodes)
        return taken

    def find(self) -> list[tuple[str, Integers]]:
        sides = self._filled(lambda shape: cells.SIDES[shape].split())
        found = self._take([(shape, nodes[counts == 1]) for shape, nodes, counts in sides])
        found += self._take([(shape, nodes[counts > 1]) for shape, nodes, counts in sides])
        if len(self.left) and any(block.dimension == 3 for block, _ in self.touched):
            found += self._take([(shape, nodes) for shape, nodes, _ in self._filled(cells.edges)])
        return [*found, ("vertex", self.left.reshape(-1, 1))]

"""Spaces of polynomials on a mesh, and the regions over which operators integrate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .c import (
    Floats,
    Integers,
    List,
    Object,
    Pointer,
    Struct,
    check,
    describe,
    floats,
    lib,
    pointer,
    several,
)
from .errors import ArgumentError
from .mesh import Group, Groups, Mesh, same_places
from .runtime import Runtime, default_runtime
from .vector import Layout, Precision, Vector

Rule: TypeAlias = Literal["gauss", "gauss_lobatto", "uniform"]
Component: TypeAlias = int | Literal["normal"] | None


def component_number(component: Component) -> int:
    """As the C interface takes it."""
    if component is None or component == "normal":
        return int(lib.ELSTAR_NORMAL_COMPONENT if component else lib.ELSTAR_ALL_COMPONENTS)
    if isinstance(component, str) or component < 0:
        raise ArgumentError(f"component: {component!r} is no number from 0, nor 'normal'")
    return component


class Space(Layout):
    """Continuous polynomials of a degree. Its vectors are [node], or [node, component].

    A `vector` space has a component for each axis, and turns with a rotating periodicity. Spaces
    that meet in one operator must be made `like` one another. Functions may jump at the borders
    of the `separate` groups, or everywhere if they are `discontinuous`. With `keep_numbering` and
    one batch, kernels work on a borrowed array in place.
    """

    def __init__(
        self,
        mesh: Mesh,
        degree: int,
        *,
        components: int | None = None,
        vector: bool = False,
        precision: Precision = "double",
        like: Space | None = None,
        separate: Sequence[Group] = (),
        discontinuous: bool = False,
        node_rule: Rule = "gauss_lobatto",
        batch_count: int | None = None,
        bytes_per_cell: int | None = None,
        keep_numbering: bool = False,
        runtime: Runtime | None = None,
    ) -> None:
        self.mesh, self.degree = mesh, degree
        self._nodes = (mesh, node_rule, discontinuous, several(separate))
        self.runtime = runtime or (default_runtime(mesh.team) if like is None else like.runtime)
        options = Struct(
            "elstar_space_options",
            degree=degree,
            components=components,
            kind="vector" if vector else None if components is None else "scalars",
            precision=precision,
            like=like,
            separate=several(separate),
            separate_count=len(several(separate)),
            discontinuous=discontinuous,
            node_rule=node_rule,
            batch_count=batch_count,
            bytes_per_cell=bytes_per_cell,
            keep_numbering=keep_numbering,
        )
        self._create(lib.elstar_space_destroy, lib.elstar_space_create, self.runtime, mesh, options)
        info = describe("elstar_space_info", lib.elstar_space_describe, self.handle)
        self.node_count: int = info.handle.node_count
        self.components: int = info.handle.components
        # A rotating periodicity holds some entries on its axis from the start.
        self._inherent_constraints: int = info.handle.total_constrained_count
        self._value_shape = (self.components,) if vector or self.components > 1 else ()
        self._set_layout(info.handle.layout, (self.node_count, *self._value_shape))

    def describe(self) -> dict[str, Any]:
        """The members of elstar_space_info, such as `total_length` over all ranks."""
        return describe("elstar_space_info", lib.elstar_space_describe, self.handle).read()

    def constrain(self, groups: Groups = None, *, component: Component = None) -> None:
        """Puts a Dirichlet constraint on groups, or on the whole boundary, before any operator.

        It holds all components, one of them, or for a roller a vector's "normal" one.
        """
        names, which = List("char *", several(groups)), component_number(component)
        check(lib.elstar_space_constrain_groups(self.handle, names.count, names.handle, which))

    def coordinates(self) -> Floats:
        """The nodes' places, as [node, axis]."""
        places = np.empty((self.node_count, self.mesh.axes))
        check(lib.elstar_space_coordinates(self.handle, pointer(places)))
        return places

    def cell_nodes(self) -> Integers:
        """[cell, node]. A cell with fewer nodes than the others repeats its first."""
        nodes = np.empty((self.mesh.cell_count, self.describe()["nodes_per_cell"]), np.int64)
        check(lib.elstar_space_cell_nodes(self.handle, pointer(nodes)))
        return nodes

    def nodes(self, groups: Groups = None) -> Integers:
        """The numbers of the nodes on these groups, or on the whole boundary."""
        names, found = List("char *", several(groups)), np.empty(self.node_count, np.int32)
        check(lib.elstar_space_node_groups(self.handle, names.count, names.handle, pointer(found)))
        return np.flatnonzero(found >= 0)

    def interpolate(self, function: Callable[..., Any]) -> Vector:
        """The vector with the values of function(x, y, …), which gets arrays of all nodes.

        For several components, it returns a tuple with a number or an array for each.
        """
        return self.vector(self._evaluate(function, self.coordinates()))

    def _evaluate(self, function: Callable[..., Any], places: Floats) -> ArrayLike:
        values = function(*places.T)
        if not isinstance(values, tuple | list):
            return floats(values)
        if len(values) != self.components:
            raise ArgumentError(f"the function gives {len(values)} of {self.components} components")
        columns = [np.broadcast_to(floats(value), len(places)) for value in values]
        return np.stack(columns, axis=1).reshape(len(places), *self._value_shape)

    def _difference(self, other: Space) -> str | None:
        if self.degree != other.degree:
            return "degree"
        if self.components != other.components:
            return "components"
        if self._nodes == other._nodes:
            return None
        same = np.array_equal(self.cell_nodes(), other.cell_nodes())
        if not self._on_any_rank(
            not (same and same_places(self.coordinates(), other.coordinates()))
        ):
            return None
        if self.mesh is not other.mesh:
            return "mesh or nodes"
        return "continuity" if self._nodes[2:] != other._nodes[2:] else "nodes"

    def __repr__(self) -> str:
        return f"<elstar.Space of degree {self.degree} and shape {self.shape}>"


def space_of(vector: Vector, name: str) -> Space:
    """The space of an argument that must have one."""
    if not isinstance(vector, Vector):
        raise TypeError(f"{name}: it is no Vector; space.vector() makes one of an array")
    if not isinstance(vector.layout, Space):
        raise TypeError(
            f"{name}: it is no vector of a Space; form.split() parts one of several unknowns, "
            "and a DG method has calls of its own"
        )
    return vector.layout


class Region(Object):
    """The cells of some groups, or with `boundary` their sides, and a quadrature on them.

    By default it has all cells, or the whole boundary, and `points` is the degree plus 2 in each
    direction. On simplices, `exactness` is the degree that the rule integrates.
    """

    def __init__(
        self,
        space: Space,
        groups: Groups = None,
        *,
        boundary: bool = False,
        excluded: Sequence[Group] = (),
        points: int | None = None,
        quadrature: Rule = "gauss",
        exactness: int | None = None,
        repeated: bool = False,
    ) -> None:
        self.space, self.groups = space, several(groups)
        options = Struct(
            "elstar_region_options",
            boundary=boundary,
            groups=None if groups is None else self.groups,
            group_count=0 if groups is None else len(self.groups),
            excluded=several(excluded),
            excluded_count=len(several(excluded)),
            points=points,
            quadrature=quadrature,
            exactness=exactness,
            repeated=repeated,
        )
        if not self.groups:
            raise ArgumentError("region: the list of groups is empty")
        self._create(lib.elstar_region_destroy, lib.elstar_region_create, space, options)

    def describe(self) -> dict[str, Any]:
        """The members of elstar_region_info, such as `total_element_count` over all ranks."""
        return describe("elstar_region_info", lib.elstar_region_describe, self.handle).read()

    def _blocks(self) -> list[Pointer]:
        info = describe("elstar_region_info", lib.elstar_region_describe, self.handle)
        return list(info.handle.blocks[0 : info.handle.block_count])

"""Meshes: boxes, arrays and files."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import formats
from .c import (
    FilePath,
    Floats,
    List,
    Object,
    Pointer,
    Struct,
    check,
    describe,
    floats,
    handle_of,
    lib,
    moving,
    text,
)
from .errors import ArgumentError, InterruptError, MeshError
from .runtime import Team

if TYPE_CHECKING:
    import meshio

    from .vector import Vector

Group: TypeAlias = str | int
Groups: TypeAlias = Group | Sequence[Group | None] | None
Shape: TypeAlias = Literal["tensor", "simplex", "prism", "pyramid"]


def vtu_path(path: FilePath) -> Pointer:
    """The library writes VTU under any name, and so would replace a mesh in another format."""
    if not os.fsdecode(path).endswith((".vtu", ".pvtu")):
        raise ArgumentError(f"{path}: write() makes VTU files, whose names end in .vtu or .pvtu")
    return text(path)


def same_places(a: Floats, b: Floats, single: bool = False) -> bool:
    """Whether two arrays of coordinates agree but for rounding."""
    rounding = 16 * 2.0 ** (-23 if single else -52) * np.abs(a).max(initial=0)
    return a.shape == b.shape and bool((np.abs(a - b) <= rounding).all())


class GroupInfo(NamedTuple):
    """A group of a mesh. Its `size` counts cells, sides, edges or vertices, on all ranks."""

    name: str | None
    number: int
    dimension: int
    size: int


class Mesh(Object):
    """Cells with their geometry, groups and periodicity. A mesh never changes.

    Make one with `Mesh.box`, `Mesh.read` or `Mesh.from_meshio`, or from arrays: `points` is
    [node, axis], and `cells` maps meshio's names of types, such as "quad" or "tetra10", to
    [cell, node] in meshio's order. A group lists the indices of its cells, or its sides, edges or
    vertices in the way of `cells`.
    """

    team: Team | None
    dimension: int
    axes: int
    order: int
    cell_count: int

    def __init__(
        self,
        points: ArrayLike,
        cells: Mapping[str, ArrayLike],
        *,
        groups: Mapping[str, ArrayLike | Mapping[str, ArrayLike]] | None = None,
        slits: bool = False,
    ) -> None:
        self._import("mesh", lambda: formats.from_arrays(points, cells, groups or {}), slits)

    def _make(self, team: Team | None, create: Callable[..., int], *arguments: object) -> Mesh:
        self._create(lib.elstar_mesh_destroy, create, *arguments)
        info = self.describe()
        self.team, self.cell_count = team, info["cell_count"]
        self.dimension, self.axes, self.order = info["dimension"], info["axes"], info["order"]
        return self

    def _read_gmsh(self, path: FilePath, **options: bool) -> Mesh:
        given = Struct("elstar_gmsh_options", **options)
        return self._make(None, lib.elstar_mesh_read_gmsh, text(path), given)

    def _import(
        self,
        name: str,
        load: Callable[[], formats.Model],
        slits: bool,
        copy: FilePath | None = None,
    ) -> Mesh:
        """All formats pass Gmsh's reader, so they get the same checks, groups and curved cells."""
        with tempfile.TemporaryDirectory(
            prefix=".elstar-", dir=copy and Path(copy).parent
        ) as folder:
            path = os.path.join(folder, "mesh.msh")
            try:
                groups = formats.write_gmsh(load(), path)
                self._read_gmsh(path, slits=slits)
            except MeshError as error:
                cause = re.sub(re.escape(path) + r"(: offset \d+)?: ", "", str(error))
                cause = re.sub(r" in Gmsh, put .*? again", ", merge their nodes", cause)
                raise MeshError(f"{name}: {cause}") from error.__cause__
            if copy:
                os.replace(path, copy)
        kept = {(group.number, group.dimension): group.size for group in self.groups}
        for group in groups:
            if lost := len(group.elements) - kept.get((group.number or 0, group.dimension), 0):
                formats.warn(
                    f"{name}: {lost} elements of the group {group.name or group.number} are left "
                    "out, since they repeat or are no part of a cell"
                )
        return self

    @classmethod
    def box(
        cls,
        cells: int | Sequence[int],
        *,
        lower: float | Sequence[float] = 0,
        upper: float | Sequence[float] = 1,
        periodic: bool | Sequence[bool] = False,
        shape: Shape = "tensor",
        map: Callable[[Floats], ArrayLike] | None = None,
        order: int = 1,
        axes: int | None = None,
        team: Team | None = None,
    ) -> Mesh:
        """A box with so many cells along each axis, and the sides "xmin", "xmax" … "zmax".

        `map` takes each node of a geometry of this `order` to its place. With more `axes` than
        dimensions, that may be on a surface or a curve. Each rank of a `team` makes its share.
        """
        counts = np.atleast_1d(cells).tolist()
        given = (lower, upper, periodic)
        if any(np.shape(value) not in ((), (len(counts),)) for value in given):
            raise ArgumentError(
                "box: lower, upper and periodic have one value, or one for each axis"
            )
        lowers, uppers, joined = (np.broadcast_to(value, len(counts)).tolist() for value in given)
        options = Struct(
            "elstar_box_options",
            dimension=len(counts),
            cells=counts,
            lower=lowers,
            upper=uppers,
            periodic=joined,
            map=moving(map, axes or len(counts)),
            order=order,
            shape=shape,
            axes=axes,
            team=team,
        )
        return cls.__new__(cls)._make(team, lib.elstar_mesh_create_box, options)

    @classmethod
    def read(
        cls,
        path: FilePath,
        *,
        format: str | None = None,
        tags: str | None = None,
        slits: bool = False,
        ignore_periodic: bool = False,
        team: Team | None = None,
    ) -> Mesh:
        """Reads Gmsh, Exodus, Abaqus, or any other file that meshio reads, with its groups.

        `format` is meshio's name, if the extension does not tell. `tags` names the cell data whose
        values are groups. `slits` allows cells that touch without being joined. With a `team`, its
        first rank reads the file and deals the cells out.
        """
        whole = None
        try:
            if team is None or team.rank == 0:
                mesh = cls.__new__(cls)
                if format in (None, "gmsh") and formats.is_gmsh(path):
                    whole = mesh._read_gmsh(path, slits=slits, ignore_periodic=ignore_periodic)
                else:
                    whole = mesh._import(str(path), lambda: formats.read(path, format, tags), slits)
        finally:
            failed = team is not None and team.reduce(team.rank == 0 and whole is None) > 0
        if failed:
            raise InterruptError(f"{path}: the first rank could not read it")
        if team is None and whole is not None:
            return whole
        return cls.distribute(whole, team or Team())

    @classmethod
    def from_meshio(
        cls, mesh: meshio.Mesh, *, tags: str | None = None, slits: bool = False
    ) -> Mesh:
        """A meshio.Mesh, whose sets and tags become groups. The options are those of `read`."""
        return cls.__new__(cls)._import("mesh", lambda: formats.from_meshio(mesh, tags), slits)

    @classmethod
    def distribute(cls, whole: Mesh | None, team: Team) -> Mesh:
        """Deals the first rank's mesh out to the team. The other ranks may give None."""
        return cls.__new__(cls)._make(team, lib.elstar_mesh_distribute, team, handle_of(whole))

    def refine(self, times: int = 1) -> Mesh:
        """A new mesh, with every cell halved in every direction so many times."""
        return Mesh.__new__(Mesh)._make(self.team, lib.elstar_mesh_refine, self, times)

    def join_periodic(self, first: Group, second: Group) -> Mesh:
        """A new mesh, in which two groups of sides are joined by a translation or a rotation."""
        arguments = (self, text(first), text(second))
        return Mesh.__new__(Mesh)._make(self.team, lib.elstar_mesh_join_periodic, *arguments)

    def describe(self) -> dict[str, Any]:
        """The members of elstar_mesh_info: counts, and whether it is affine or periodic."""
        return describe("elstar_mesh_info", lib.elstar_mesh_describe, self.handle).read()

    @property
    def groups(self) -> list[GroupInfo]:
        """All groups. Other calls take a group's name, or its number."""
        infos = (
            describe("elstar_group_info", lib.elstar_mesh_describe_group, self.handle, g).read()
            for g in range(self.describe()["group_count"])
        )
        return [GroupInfo(i["name"], i["number"], i["dimension"], i["count"]) for i in infos]

    def write(self, path: FilePath, /, **fields: Vector) -> None:
        """Writes the mesh, with named vectors of its spaces, as a .vtu or .pvtu file."""
        from .space import space_of  # It needs this class.

        structs = []
        for name, vector in fields.items():
            space = space_of(vector, name)
            structs.append(Struct("elstar_output_field", name=name, space=space, vector=vector))
        given = List("elstar_output_field *", structs)
        check(lib.elstar_mesh_write_vtu(self.handle, vtu_path(path), given.count, given.handle))

    def _points(self, points: ArrayLike) -> Floats:
        """Places as [point, axis]. On a line, they may be plain numbers."""
        array = floats(points)
        if self.axes > 1 and array.size > 0 and array.shape[-1:] != (self.axes,):
            raise ArgumentError(f"the points have the shape {array.shape}, not (…, {self.axes})")
        return array.reshape(-1, self.axes)

    def __repr__(self) -> str:
        return f"<elstar.Mesh of {self.cell_count} cells in {self.dimension}-D, order {self.order}>"

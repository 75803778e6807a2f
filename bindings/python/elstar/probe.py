"""Fields at any points in space."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .c import Floats, Object, check, ffi, lib, pointer
from .mesh import Mesh
from .space import space_of
from .vector import Vector


class Probe(Object):
    """Points, as [point, axis], with the cells in which they lie. It serves all spaces on a mesh.

    All ranks give the same points, and get the values at all of them.
    """

    def __init__(self, mesh: Mesh, points: ArrayLike) -> None:
        self.mesh, self.points = mesh, mesh._points(points)
        arguments = (mesh, len(self.points), pointer(self.points))
        self._create(lib.elstar_probe_destroy, lib.elstar_probe_create, *arguments)

    def _read(self, u: Vector, of_gradients: bool) -> Floats:
        space = space_of(u, "u")
        found = np.empty((len(self.points), *space.shape[1:], *[self.mesh.axes] * of_gradients))
        results = (ffi.NULL, pointer(found)) if of_gradients else (pointer(found), ffi.NULL)
        check(lib.elstar_probe_read(self.handle, space.handle, u.handle, *results))
        return found

    def values(self, u: Vector) -> Floats:
        """[point], or [point, component]."""
        return self._read(u, False)

    def gradients(self, u: Vector) -> Floats:
        """[point, axis], or [point, component, axis], in physical space."""
        return self._read(u, True)

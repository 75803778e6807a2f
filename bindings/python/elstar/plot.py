"""Solutions as PyVista's grids."""

from __future__ import annotations

import os
import tempfile
from typing import Any

from .dg import DG
from .errors import ArgumentError
from .mesh import Mesh
from .space import Space
from .vector import Vector


def to_pyvista(on: Mesh | DG, /, **fields: Any) -> Any:
    """A pyvista.UnstructuredGrid of Lagrange cells, with the fields that `on.write` would write."""
    try:
        import pyvista
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("plots need PyVista: pip install pyvista") from error
    team = (on.mesh if isinstance(on, DG) else on).team
    if team is not None and team.rank_count > 1:
        raise ArgumentError("on several ranks, write() the fields, and read that file in PyVista")
    with tempfile.TemporaryDirectory(prefix="elstar-") as folder:
        path = os.path.join(folder, "fields.vtu")
        on.write(path, **fields)
        return pyvista.read(path)


def plot(vector: Vector, name: str, **options: Any) -> Any:
    """Cuts the cells' surfaces finely enough to show their polynomials."""
    owner = vector.layout
    if not isinstance(owner, Space | DG):
        raise ArgumentError("the vector lies on no mesh")
    grid = to_pyvista(owner if isinstance(owner, DG) else owner.mesh, **{name: vector})
    levels = 1 if max(owner.degree, owner.mesh.order) == 1 else 2
    surface = grid.extract_surface(nonlinear_subdivision=levels, algorithm="dataset_surface")
    if owner.mesh.axes < 3:
        options.setdefault("cpos", "xy")
    return surface.plot(scalars=name, **options)

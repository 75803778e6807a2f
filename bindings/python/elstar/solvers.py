"""Linear solvers and preconditioners."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

from . import dlpack
from .c import Object, Struct, describe, lib, run
from .errors import ArgumentError
from .maps import Map
from .operator import Operator
from .space import Space
from .vector import Layout, Values, Vector, refuse_followed

Monitor: TypeAlias = Callable[[int, float], object]


class MultigridOptions(TypedDict, total=False):
    """The members of elstar_hierarchy_options. Each is chosen automatically by default."""

    smoother: Literal["automatic", "jacobi", "schwarz"]
    smoother_degree: int
    coarsening: Literal["automatic", "by_degree", "refined"]
    lowest_degree: int
    direct: bool
    precision: Literal["automatic", "same", "single"]
    portable_contexts: bool


@dataclass(frozen=True)
class Report:
    """How a solve ended. The residual is relative to the right-hand side."""

    iterations: int
    residual: float


def _space_of(operator: Operator) -> Space:
    if not isinstance(operator, Operator) or not isinstance(operator.source, Space):
        raise TypeError("it takes an Operator; Krylov takes any other map")
    return operator.source


class Multigrid(Map):
    """One V-cycle for a symmetric and positive operator, as a preconditioner for any solver."""

    def __init__(self, operator: Operator, options: MultigridOptions | None = None) -> None:
        given = Struct("elstar_hierarchy_options", **(options or {}))
        arguments = (lib.elstar_multigrid_create_for, operator, _space_of(operator), given)
        self._cycle = Object()
        self._cycle._create(lib.elstar_multigrid_destroy, *arguments)
        self._create(lib.elstar_map_destroy, lib.elstar_map_from_multigrid, self._cycle)
        self._set_layouts(operator.source, operator.source)

    def renew(self) -> None:
        """Call it when the operator's vectors or contexts have changed."""
        run(lib.elstar_multigrid_renew, self._cycle)

    def describe(self) -> dict[str, Any]:
        """The members of elstar_multigrid_info: the levels, the smoother and the precision."""
        cycle = self._cycle.handle
        return describe("elstar_multigrid_info", lib.elstar_multigrid_describe, cycle).read()


class _LinearSolver:
    report: Report | None = None
    _layout: Layout
    _followed: Sequence[Vector]

    def _run(self, b: Vector, x: Vector) -> None:
        raise NotImplementedError

    def _record(self, kind: str, solve: Any, first: object, b: Vector, x: Vector) -> None:
        outcome = Struct(kind)
        try:
            run(solve, first, b, x, outcome)
        finally:
            self.report = Report(**outcome.read())

    def solve(self, b: Values, x: Vector | dlpack.Array | None = None) -> Any:
        """Solves A x = b, in place from the x given, or else from zero in a new one like b.

        It returns x, and sets `report`, also when it raises ConvergenceError. Ctrl-C stops it.
        """
        solution = self._layout._zeros_like(b) if x is None else x
        with self._layout._reading(b) as given, self._layout._writing(solution) as wanted:
            refuse_followed(wanted, self._followed)
            self._run(given, wanted)
        return solution


class Solver(Object, _LinearSolver):
    """Conjugate gradients for a symmetric and positive operator, with a preconditioner of its own.

    Where that proves slow, it moves to a stronger one. The `tolerance` is relative to the
    right-hand side, and monitor(iteration, residual) is called now and then.
    """

    def __init__(
        self,
        operator: Operator,
        *,
        method: Literal["automatic", "jacobi", "multigrid", "direct"] = "automatic",
        multigrid: MultigridOptions | None = None,
        tolerance: float | None = None,
        max_iterations: int | None = None,
        monitor: Monitor | None = None,
    ) -> None:
        self._layout, self._followed = _space_of(operator), operator._followed
        self._options = Struct(
            "elstar_solver_options",
            method=method,
            multigrid=Struct("elstar_hierarchy_options", **multigrid) if multigrid else None,
            tolerance=tolerance,
            max_iterations=max_iterations,
            monitor=monitor,
        )
        arguments = (operator, self._layout, self._options)
        self._create(lib.elstar_solver_destroy, lib.elstar_solver_create, *arguments)

    def _run(self, b: Vector, x: Vector) -> None:
        self._record("elstar_cg_result", lib.elstar_solver_solve, self, b, x)

    def renew(self) -> None:
        """Makes the preconditioner again, which pays once the operator has changed much."""
        run(lib.elstar_solver_renew, self)

    def describe(self) -> dict[str, Any]:
        """The present `method`, and the `switches` to a stronger one so far."""
        return describe("elstar_solver_info", lib.elstar_solver_describe, self.handle).read()


class Krylov(_LinearSolver):
    """A Krylov method on any map: CG, MINRES if it is indefinite, or GMRES if it is not symmetric.

    The `preconditioner` is "jacobi", a Map such as a Multigrid, or SciPy's matrix or
    LinearOperator. GMRES starts anew after `restart` iterations. The rest is as for Solver.
    """

    def __init__(
        self,
        map: Map,
        method: Literal["cg", "minres", "gmres"] = "gmres",
        *,
        preconditioner: Any = None,
        tolerance: float | None = None,
        max_iterations: int | None = None,
        restart: int | None = None,
        monitor: Monitor | None = None,
    ) -> None:
        if method not in ("cg", "minres", "gmres"):
            raise ArgumentError(f"method: {method!r} is none of 'cg', 'gmres', 'minres'")
        self.method, self._layout, self._followed = method, map.source, map._followed
        options: dict[str, object] = {"map": map._map(), "monitor": monitor}
        options.update(tolerance=tolerance, max_iterations=max_iterations)
        if isinstance(preconditioner, str):
            if preconditioner != "jacobi":
                raise ArgumentError(f"preconditioner: {preconditioner!r} is not 'jacobi'")
            options["jacobi"] = True
        elif isinstance(preconditioner, Map):
            map._require_like(preconditioner)
            self._followed = [*map._followed, *preconditioner._followed]
            options["preconditioner"] = preconditioner._map()
        elif preconditioner is not None:
            options["preconditioner"] = Map.from_scipy(map.source, preconditioner)
        if restart is not None:
            options["restart"] = restart
        self._options = options

    def _run(self, b: Vector, x: Vector) -> None:
        if self.method == "cg":
            options = Struct("elstar_cg_options", **self._options)
            self._record("elstar_cg_result", lib.elstar_cg_solve, options, b, x)
        else:
            options = Struct("elstar_krylov_options", **self._options)
            solve = lib.elstar_gmres_solve if self.method == "gmres" else lib.elstar_minres_solve
            self._record("elstar_krylov_result", solve, options, b, x)

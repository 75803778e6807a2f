"""Newton's method and eigenvalues, for your own residuals and maps. A Form has both built in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .c import Floats, List, Pointer, Struct, ffi, lib, pointer, run
from .maps import Map
from .vector import Values, Vector


@dataclass(frozen=True)
class NewtonReport:
    """The `residual` is relative to that at the start, and the last full `step` to u."""

    iterations: int
    residual: float
    step: float


def newton(
    residual: Callable[[Vector], Values],
    solve: Callable[[Vector, Vector, float], Values],
    u: Vector,
    *,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    fields: Sequence[Vector] = (),
    scale: float | None = None,
    monitor: Callable[[int, float, float], object] | None = None,
) -> NewtonReport:
    """Solves residual(u) = 0 in place, with a line search.

    solve(u, b, tolerance) returns the solution of J(u) step = b. The options are those of
    elstar_newton_options.
    """
    if not isinstance(u, Vector):
        raise TypeError("u: it is no Vector; space.vector() makes one of an array")

    def evaluate(_: Pointer, r: Pointer) -> None:
        with u.layout._lent(r) as wanted:
            wanted.write(residual(u))

    def invert(_: Pointer, b: Pointer, step: Pointer, tolerance: float, count: Pointer) -> None:
        with u.layout._lent(b) as given, u.layout._lent(step) as wanted:
            wanted.write(solve(u, given, tolerance))

    options = Struct(
        "elstar_newton_options",
        residual=evaluate,
        solve=invert,
        tolerance=tolerance,
        max_iterations=max_iterations,
        fields=[u.layout._operand(field) for field in fields],
        field_count=len(fields),
        scale=scale,
        monitor=monitor,
    )
    outcome = Struct("elstar_newton_result")
    run(lib.elstar_newton_solve, options, u, outcome)
    return NewtonReport(outcome.handle.iterations, outcome.handle.residual, outcome.handle.step)


def eigenpairs(
    stiffness: Map,
    mass: Map,
    count: int,
    *,
    preconditioner: Map | None = None,
    free: Vector | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    monitor: Callable[[int, int, float], object] | None = None,
) -> tuple[Floats, list[Vector]]:
    """The lowest λ of K x = λ M x, and their M-orthonormal x, by LOBPCG.

    The preconditioner is close to K⁻¹, such as a Multigrid. The options are those of
    elstar_eigen_options.
    """
    stiffness._require_like(mass)
    stiffness._require_like(preconditioner)
    options = Struct(
        "elstar_eigen_options",
        stiffness=stiffness._map(),
        mass=mass._map(),
        preconditioner=None if preconditioner is None else preconditioner._map(),
        free=None if free is None else stiffness.source._operand(free),
        count=count,
        tolerance=tolerance,
        max_iterations=max_iterations,
        monitor=monitor,
    )
    values, vectors = stiffness.source._room_for_pairs(count)
    wanted = List("elstar_vector *", vectors)
    run(lib.elstar_eigen_solve, options, pointer(values), wanted, ffi.NULL)
    return values, vectors

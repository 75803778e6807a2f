"""Times the Laplacian of `elstar-bench --problem bp3` from Python, on the same mesh.

Run it as `python bp3.py --devices cuda0 --arrays cupy`, or on CPUs with no options.
"""

import argparse
import importlib
import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import elstar

SOURCE = """
/* In: Jacobian, weight. Out: the six entries of w J ∇ξ_r·∇ξ_s. */
ELSTAR_QFUNCTION(factors)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
#define J(direction, axis) in[0][i + n * (3 * ((direction) % 3) + (axis) % 3)]
        elstar_scalar c[3][3];
        for (int r = 0; r < 3; r++)
            for (int a = 0; a < 3; a++)
                c[r][a] = J(r + 1, a + 1) * J(r + 2, a + 2) - J(r + 1, a + 2) * J(r + 2, a + 1);
        const elstar_scalar w = in[1][i] / (J(0, 0) * c[0][0] + J(0, 1) * c[0][1] +
                                            J(0, 2) * c[0][2]);
        for (int r = 0, k = 0; r < 3; r++)
            for (int s = r; s < 3; s++, k++)
                out[0][i + n * k] = w * (c[r][0] * c[s][0] + c[r][1] * c[s][1] + c[r][2] * c[s][2]);
    }
    return 0;
}

/* In: the factors, ∇u. Out: what multiplies ∇v. */
ELSTAR_QFUNCTION(laplace)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const elstar_scalar *g = in[0] + i, d0 = in[1][i], d1 = in[1][i + n], d2 = in[1][i + 2 * n];
        out[0][i] = g[0] * d0 + g[n] * d1 + g[2 * n] * d2;
        out[0][i + n] = g[n] * d0 + g[3 * n] * d1 + g[4 * n] * d2;
        out[0][i + 2 * n] = g[2 * n] * d0 + g[4 * n] * d1 + g[5 * n] * d2;
    }
    return 0;
}
"""


def box(dofs: float, degree: int) -> elstar.Mesh:
    """The unit cube, with the number of unknowns nearest to `dofs`, and inner vertices moved."""
    sizes = [[(k + 2 - axis) // 3 for axis in range(3)] for k in range(6, 6000)]
    cells = min(sizes, key=lambda size: abs(math.prod(n * degree + 1 for n in size) - dofs))
    side = 1 / np.array(cells)

    def perturb(point: Any) -> Any:
        waves = np.sin(np.arange(1, 4) * (point @ [12347.1, 23459.3, 34583.7]))
        return point + 0.15 * side * waves * (abs(point - 0.5) < 0.5 - side / 2)

    return elstar.Mesh.box(cells, map=perturb)


def laplacian(space: elstar.Space) -> elstar.Operator:
    """With stored geometry, and the degree plus 2 Gauss points in each direction."""
    factors, laplace = (
        elstar.QFunction(SOURCE, name, runtime=space.runtime) for name in ("factors", "laplace")
    )
    stored = elstar.Derived(factors, ["jacobian", "weight"], 6)
    op = elstar.Operator(laplace, space, inputs=[stored, "gradient"], outputs=["gradient"])
    op.prepare(tune=True)
    return op


def measure(name: str, apply: Callable[[], object], space: elstar.Space, seconds: float) -> None:
    """Prints the median of five streams of applications, each of about that duration."""

    def each(count: int) -> float:
        began = time.perf_counter()
        for _ in range(count):
            apply()
        space.runtime.wait()
        return (time.perf_counter() - began) / count

    each(2)
    count = math.ceil(seconds / each(4))
    median = statistics.median(each(count) for _ in range(5))
    print(f"{name:<28} {space.length / median / 1e9:8.4f} GDoF/s")


def main() -> None:
    """Measures Elstar's own vectors, arrays that are lent once, and arrays lent for each call."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--degree", type=int, default=4)
    parser.add_argument("--dofs", type=float, default=1e7)
    parser.add_argument("--seconds", type=float, default=0.1)
    parser.add_argument("--devices")
    parser.add_argument("--arrays", choices=["numpy", "cupy"], default="numpy")
    given = parser.parse_args()
    runtime, mesh = elstar.Runtime(devices=given.devices), box(given.dofs, given.degree)

    space = elstar.Space(mesh, given.degree, runtime=runtime)
    op, u, v = laplacian(space), space.interpolate(lambda x, y, z: x), space.vector()
    print(f"{space.length} unknowns")
    measure("vectors", lambda: op.apply(u, v), space, given.seconds)
    energies = [u @ v]

    space = elstar.Space(mesh, given.degree, runtime=runtime, batch_count=1, keep_numbering=True)
    op, arrays = laplacian(space), importlib.import_module(given.arrays)
    x, y = arrays.asarray(space.coordinates()[:, 0].copy()), arrays.empty(space.length)
    with space.borrow(x) as u, space.borrow(y) as v:
        measure("arrays, lent once", lambda: op.apply(u, v), space, given.seconds)
    measure("arrays, lent for each call", lambda: op.apply(x, y), space, given.seconds)
    if not np.allclose([*energies, float(x @ y)], 1):
        raise SystemExit("the integral of |∇x|² over the unit cube is not 1")


if __name__ == "__main__":
    main()

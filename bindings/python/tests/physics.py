"""Operators in a plane, for the tests."""

import elstar

HEAD = "(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)"


def pointwise(name: str, body: str) -> str:
    return (
        f"ELSTAR_QFUNCTION({name}){HEAD} {{ for (int i = 0; i < n; i++) {{ {body} }} return 0; }}"
    )


GEOMETRY = """const elstar_scalar *J = in[1], a = J[i], b = J[i + n], c = J[i + 2 * n],
    d = J[i + 3 * n], det = a * d - b * c, w = in[0][i];"""
VOLUME = pointwise("volume", GEOMETRY + "out[0][i] = w * det;")
PRODUCT = pointwise("product", "out[0][i] = in[0][i] * in[1][i];")
LAPLACE = pointwise(
    "laplace",
    GEOMETRY
    + """const elstar_scalar k = w / det * in[2][i], *g = in[3];
    out[0][i] = k * ((c * c + d * d) * g[i] - (a * c + b * d) * g[i + n]);
    out[0][i + n] = k * ((a * a + b * b) * g[i + n] - (a * c + b * d) * g[i]);""",
)
WEIGHTS = elstar.Derived(VOLUME, ["weight", "jacobian"], 1)


def mass(region: elstar.Space | elstar.Region) -> elstar.Operator:
    return elstar.Operator(PRODUCT, region, inputs=[WEIGHTS, "value"], outputs=["value"])


def laplacian(region: elstar.Space | elstar.Region, conductivity: object = 1) -> elstar.Operator:
    inputs = ["weight", "jacobian", elstar.Constants(conductivity), "gradient"]
    return elstar.Operator(LAPLACE, region, inputs=inputs, outputs=["gradient"])


def square(cells: int = 3, **options: object) -> elstar.Space:
    """Quadratics on [0, 2] × [0, 1]."""
    return elstar.Space(elstar.Mesh.box([cells, cells], upper=[2, 1]), 2, **options)


def harmonic_problem(space: elstar.Space) -> tuple[elstar.Operator, elstar.Vector, elstar.Vector]:
    """The operator, the right-hand side and the solution, which the space holds exactly."""
    space.constrain()
    op, exact = laplacian(space), space.interpolate(lambda x, y: x * x - y * y + x * y)
    return op, op.lift(exact), exact

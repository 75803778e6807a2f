"""Operators and linear solvers, alone and with SciPy."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import physics
import pytest
import scipy.sparse.linalg
from physics import harmonic_problem, laplacian, mass, pointwise, square

import elstar


def test_an_operator_takes_vectors_arrays_and_matrices() -> None:
    space = square()
    op, x = mass(space), space.coordinates()[:, 0]
    assert isinstance(op, scipy.sparse.linalg.LinearOperator)
    assert (op @ space.vector(x)) @ space.vector(x) == pytest.approx(8 / 3)
    assert x @ (op @ x) == pytest.approx(8 / 3)
    assert (op @ space.coordinates()).sum(axis=0) == pytest.approx([2, 1])
    assert (op @ (1j * x)).sum() == pytest.approx(2j)


def test_the_matrix_and_the_diagonal_are_those_of_the_operator() -> None:
    op = laplacian(square(batch_count=2))
    dense = op @ np.eye(op.shape[1])
    assert op.matrix().toarray() == pytest.approx(dense, abs=1e-12)
    assert op.diagonal().read() == pytest.approx(dense.diagonal())


def test_an_operator_may_go_between_two_spaces() -> None:
    fine = square()
    coarse = elstar.Space(fine.mesh, 1, like=fine)
    inputs = [physics.WEIGHTS, elstar.Field("value", space=coarse)]
    op = elstar.Operator(physics.PRODUCT, fine, inputs=inputs, outputs=["value"])
    x, y = coarse.coordinates()[:, 0], fine.coordinates()[:, 1]
    assert op.shape == (49, 16)
    assert [y @ (op @ x), y @ op.matrix() @ x] == pytest.approx([1, 1])


def test_sums_and_multiples_stay_in_elstar() -> None:
    space = square()
    stiffness, masses, x = laplacian(space), mass(space), space.interpolate(lambda x, y: x)
    assert isinstance(stiffness + masses, elstar.Operator)
    assert ((stiffness + masses) @ x) @ x == pytest.approx(2 + 8 / 3)
    assert ((stiffness - 3 * masses) @ x) @ x == pytest.approx(2 - 8)


def test_a_load_follows_a_field_and_a_context() -> None:
    space = square()
    body = "out[0][i] = in[0][i] * in[1][i] * ((const double *)context)[1];"
    scaled = elstar.QFunction(pointwise("scaled", body), context=[0, 5])
    inputs = [physics.WEIGHTS, elstar.Field("value", space.interpolate(lambda x, y: y * y))]
    assert elstar.integrate(scaled, space, inputs=inputs).sum() == pytest.approx(10 / 3)
    with pytest.raises(elstar.ArgumentError, match="scaled reads its context"):
        elstar.integrate(pointwise("scaled", body), space, inputs=inputs)


def test_groups_have_their_constants_on_mixed_shapes() -> None:
    points = [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)]
    cells = {"quad": [(0, 1, 4, 3)], "triangle": [(1, 2, 5), (1, 5, 4)]}
    space = elstar.Space(elstar.Mesh(points, cells, groups={"a": [0, 1], "b": [2]}), 2)
    op, x = laplacian(elstar.Region(space, ["b", "a"]), [10, 1]), space.coordinates()[:, 0]
    assert x @ (op @ x) == pytest.approx(10 * 0.5 + 1.5)
    with pytest.raises(elstar.ArgumentError, match="1 constants for 2 groups"):
        laplacian(elstar.Region(space, ["b", "a"]))


def test_faults_of_a_qfunction_are_exceptions() -> None:
    space = square()
    arguments = {"inputs": ["value"], "outputs": ["value"]}
    with pytest.raises(elstar.CompileError, match="undeclared_name"):
        elstar.Operator(pointwise("f", "undeclared_name++;"), space, **arguments).prepare()
    failing = elstar.Operator(pointwise("f", "out[0][i] = 0; return 7;"), space, **arguments)
    with pytest.raises(elstar.QFunctionError, match="7"):
        failing @ np.ones(space.length)
    with pytest.raises(elstar.ArgumentError, match="'slope' is none of 'gradient'"):
        elstar.Operator(physics.PRODUCT, space, inputs=["value", "slope"], outputs=["value"])


@pytest.mark.parametrize("method", ["jacobi", "multigrid"])
def test_the_solver_finds_a_harmonic_polynomial(method: str) -> None:
    op, b, exact = harmonic_problem(square())
    residuals = []
    solver = elstar.Solver(
        op, method=method, tolerance=1e-12, monitor=lambda _, r: residuals.append(r)
    )
    assert (solver.solve(b) - exact).norm("max") < 1e-10
    assert solver.report.residual <= 1e-12 < residuals[0]
    assert solver.describe()["method"] == method
    assert solver.solve(b.read()) == pytest.approx(exact.read(), abs=1e-10)


@pytest.mark.parametrize("method", ["cg", "minres", "gmres"])
def test_krylov_methods_take_any_map_and_scipys_preconditioners(method: str) -> None:
    op, b, exact = harmonic_problem(square())
    own = elstar.Map(op.source, op.apply)
    inverse = np.linalg.inv(op.matrix().toarray())
    solver = elstar.Krylov(own, method, preconditioner=inverse, tolerance=1e-10)
    assert (solver.solve(b) - exact).norm("max") < 1e-9
    assert solver.report.iterations <= 2


@pytest.mark.parametrize("method", ["cholesky", "lu"])
def test_a_factor_is_the_inverse(method: str) -> None:
    op, b, exact = harmonic_problem(square())
    try:
        inverse = op.factor(method)
    except elstar.Error as error:
        if "CHOLMOD" not in str(error):
            raise
        pytest.skip(str(error))
    assert (inverse @ b - exact).norm("max") < 1e-12


def test_scipy_solves_with_an_operator_and_multigrid() -> None:
    op, b, exact = harmonic_problem(square())
    x, status = scipy.sparse.linalg.cg(op, b.read(), M=elstar.Multigrid(op), rtol=1e-12, maxiter=20)
    assert status == 0
    assert x == pytest.approx(exact.read(), abs=1e-9)


def test_a_solve_that_falls_short_raises_and_reports() -> None:
    op, b, _ = harmonic_problem(square())
    solver = elstar.Krylov(op, "cg", preconditioner="jacobi", max_iterations=2)
    with pytest.raises(elstar.ConvergenceError):
        solver.solve(b)
    assert solver.report.iterations == 2


def test_a_probe_reads_values_and_gradients() -> None:
    space = square()
    u, probe = space.interpolate(lambda x, y: x * x * y), elstar.Probe(space.mesh, [(1.5, 0.2)])
    assert probe.values(u) == pytest.approx([0.45])
    assert probe.gradients(u)[0] == pytest.approx([0.6, 2.25])
    with pytest.raises(elstar.ArgumentError, match="shape"):
        elstar.Probe(space.mesh, [(1, 0, 0), (1, 1, 0)])


def test_eigenvalues_of_a_rectangle() -> None:
    space = square(10)
    space.constrain()
    stiffness, masses = laplacian(space), mass(space)
    values, vectors = elstar.eigenpairs(stiffness, masses, 2)
    assert values == pytest.approx(np.pi**2 * np.array([1 / 4 + 1, 1 + 1]), rel=1e-3)
    assert vectors[1] @ (stiffness @ vectors[1]) == pytest.approx(values[1])


def test_newtons_method_finds_cube_roots() -> None:
    u = elstar.Layout(3).vector(1)
    report = elstar.newton(
        lambda u: u * u * u - [8, 27, 1000], lambda u, b, _: b.read() / (3 * u.read() ** 2), u
    )
    assert u.read() == pytest.approx([2, 3, 10])
    assert report.iterations > 3


def test_the_benchmark_checks_itself() -> None:
    script = Path(__file__).parent.parent / "examples/bp3.py"
    command = [sys.executable, script, "--dofs", "1000", "--degree", "2", "--seconds", "0.001"]
    assert subprocess.check_output(command, text=True).count("GDoF/s") == 3


def test_maps_refuse_what_belongs_to_another_space() -> None:
    space, other = square(), elstar.Space(elstar.Mesh.box([6, 6]), 1)
    op, x, y = mass(space), space.vector(1), other.vector(1)
    foreign = elstar.Map.from_diagonal(y)
    for call in (
        lambda: op @ y,
        lambda: op.apply(x, y),
        lambda: op.lift(y),
        lambda: op + mass(other),
        lambda: op - foreign,
        lambda: op @ foreign,
        lambda: elstar.Map.sum([op, foreign]),
        lambda: elstar.Krylov(op).solve(x, y),
        lambda: elstar.Krylov(op, preconditioner=foreign),
        lambda: elstar.eigenpairs(op, foreign, 1),
        lambda: elstar.integrate(physics.PRODUCT, space, inputs=[elstar.Field("value", y, space)]),
    ):
        with pytest.raises(elstar.ArgumentError, match="differ in degree"):
            call()


def test_a_solve_cannot_work_in_a_field_of_its_map() -> None:
    space = square()
    u = space.vector(2)
    factor = elstar.Derived(physics.PRODUCT, [physics.WEIGHTS, elstar.Field("value", u)], 1)
    op = elstar.Operator(physics.PRODUCT, space, inputs=[factor, "value"], outputs=["value"])
    diagonal = elstar.Map.from_diagonal(u)
    for solver in elstar.Solver(op), elstar.Krylov(mass(space) + op), elstar.Krylov(2 * diagonal):
        with pytest.raises(elstar.ArgumentError, match="also a known field"):
            solver.solve(space.vector(1), u)

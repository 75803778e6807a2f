"""Forms, and the files of three programs that give one answer."""

import runpy
import sys
from pathlib import Path

import meshio
import numpy as np
import pytest
import scipy.sparse.linalg
from test_interrupts import interrupt_at_work
from writers import Source, write_abaqus, write_exodus

import elstar

HEAT = Path(__file__).parents[1] / "examples/heat.py"


def test_a_short_script_reads_solves_and_writes(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    """On a bar that is cold at 0 and insulated at 1, u + u³/3 = 10 (x - x²/2)."""
    ticks = np.linspace(0, 1, 101) ** 2
    lines = [("line", [(i, i + 1) for i in range(100)])]
    meshio.Mesh(np.outer(ticks, [1, 0, 0]), lines, point_sets={"cold": [0]}).write(
        tmp_path / "bar.inp"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["heat.py", "bar.inp", "cold"])
    assert runpy.run_path(str(HEAT))["form"].report.newton_iterations > 2
    written = meshio.read("heat.vtu")
    u, x = written.point_data["temperature"], written.points[:, 0]
    assert u + u**3 / 3 == pytest.approx(10 * (x - x * x / 2), abs=1e-5)
    assert len(HEAT.read_text().splitlines()) < 20


def test_exodus_abaqus_and_gmsh_give_one_answer(meshes: Path, tmp_path: Path) -> None:
    """Heat crosses the ring from the outer wall to the inner, where the rim's cap is insulated."""
    write_exodus(tmp_path / "bend.exo", Source(meshes / "bend.msh"))
    write_abaqus(tmp_path / "bend.inp", Source(meshes / "bend.msh"))
    flows = []
    for path in (meshes / "bend.msh", tmp_path / "bend.exo", tmp_path / "bend.inp"):
        form = elstar.Form(elstar.Space(elstar.Mesh.read(path), 2))
        form.add("elstar_diffusion")
        form.set("core", conductivity=1)
        form.set("rim", conductivity=1000)
        form.fix("inner", 0)
        form.fix("outer", 1)
        flows.append(form.reactions(form.solve(tolerance=1e-12), ["inner", "outer"]))
    assert flows[1] == pytest.approx(flows[0], rel=1e-9)
    assert flows[2] == pytest.approx(flows[0], rel=1e-9)
    through_core = np.pi / 2 / np.log(2)  # The rim hardly resists.
    assert flows[0] == pytest.approx({"inner": -through_core, "outer": through_core}, rel=5e-3)


def rod() -> elstar.Form:
    form = elstar.Form(elstar.Space(elstar.Mesh.box(8), 4))
    form.add("elstar_diffusion")
    form.add("elstar_capacity")
    form.set(conductivity=1, capacity=1)
    form.fix()
    return form


def test_a_mode_decays_at_its_eigenvalue() -> None:
    form = rod()
    values, modes = form.eigenpairs(2)
    assert values == pytest.approx([np.pi**2, 4 * np.pi**2], rel=1e-6)
    assert form.integrate("u * u", modes[1]) == pytest.approx(1)
    u = form.advance(form.space.interpolate(lambda x: np.sin(np.pi * x)), 0.1)
    assert (form.time, form.report.steps > 1) == (0.1, True)
    assert form.probe("u", u, [0.5]) == pytest.approx([np.exp(-0.1 * np.pi**2)], rel=1e-3)


def test_ctrl_c_stops_time_steps() -> None:
    form = rod()
    u = form.vector(u=1)
    interrupt_at_work(lambda: form.advance(u, 1, time_step=1e-9))
    assert form.time < 1


def test_fields_sides_and_results() -> None:
    """-u'' = 6x, with u(0) = 1 and u'(1) = 2, gives u = 1 + 5x - x³."""
    space = elstar.Space(elstar.Mesh.box(2), 3)
    form = elstar.Form(space, "void load(double f, double test_u[1]) { test_u[0] = -f; }")
    form.add("elstar_diffusion")
    form.add("load")
    form.add("elstar_source", "xmax", boundary=True)
    f = space.interpolate(lambda x: 6 * x)
    form.set(conductivity=1, f=f)
    form.set_on_sides("xmax", source=2)
    form.fix("xmin", "1 + x[0]")
    u, x = form.solve(), space.coordinates()[:, 0]
    assert u.read() == pytest.approx(1 + 5 * x - x**3)
    assert form.integrate("u, fmax(u, 100)", u) == pytest.approx([3.25, 100])
    assert form.interpolate("grad_u[0]", u).read() == pytest.approx(5 - 3 * x * x)
    start = np.zeros(space.length)
    form.impose(start)
    step = scipy.sparse.linalg.spsolve(form.jacobian().matrix(), form.residual(start).read())
    assert start - step == pytest.approx(u.read())
    assert form.residual(form.solve(np.zeros(space.length))).norm() < 1e-8
    for call in form.solve, lambda u: form.advance(u, 1):
        with pytest.raises(elstar.ArgumentError, match="also a known field"):
            call(f)
    form.set(f=f.copy())
    assert form.solve(f).read() == pytest.approx(1 + 5 * x - x**3)


def test_several_unknowns_share_a_vector(tmp_path: Path) -> None:
    """-u'' = v and v = 2, with u = 0 at both ends."""
    source = """void coupled(double v, const double grad_u[3], double test_u[1],
                             double test_grad_u[3], double test_v[1])
    { test_grad_u[0] = grad_u[0]; test_u[0] = -v; test_v[0] = v - 2; }"""
    first = elstar.Space(elstar.Mesh.box(3), 2)
    form = elstar.Form({"u": first, "v": elstar.Space(first.mesh, 1, like=first)}, source)
    form.add("coupled")
    form.fix(unknown="u")
    parts, x = form.split(form.solve(form.vector(v=7))), first.coordinates()[:, 0]
    assert parts["u"].read() == pytest.approx(x * (1 - x), abs=1e-8)
    assert parts["v"].read() == pytest.approx([2] * 4)
    whole = form.vector(**parts)
    assert form.split(whole.read())["v"].read() == pytest.approx([2] * 4)
    assert (whole - form.vector(**parts)).norm() == 0
    with pytest.raises(TypeError, match="w: .*split"):
        first.mesh.write(tmp_path / "w.vtu", w=whole)
    with pytest.raises(elstar.ArgumentError, match="differ in kind"):
        form.split(elstar.Space(elstar.Mesh.box(10), 1).vector())


def test_a_missing_parameter_is_named() -> None:
    form = elstar.Form(elstar.Space(elstar.Mesh.box(2), 1))
    form.add("elstar_diffusion")
    with pytest.raises(elstar.Error, match="conductivity"):
        form.solve()


def test_a_form_takes_arrays_but_no_vector_of_another_space() -> None:
    form = rod()
    u = form.space.interpolate(lambda x: x * (1 - x)).read()
    assert form.integrate("u", u) == pytest.approx(1 / 6)
    assert form.integrate("u /* not 1, or 2 */", u) == pytest.approx(1 / 6)
    assert form.reactions(u, "xmin") == form.reactions(form.vector(u=u), "xmin")
    assert form.reactions(u, "xmin") == form.reactions(u, ["xmin", "xmin"])
    other = elstar.Space(form.space.mesh.refine(), 2).vector()
    calls = [form.solve, form.residual, form.jacobian, form.impose, form.split, form.reactions]
    for call in [
        *calls,
        lambda u: form.vector(u=u),
        lambda u: form.advance(u, 1),
        lambda u: form.eigenpairs(1, u),
        lambda u: form.integrate("u", u),
        lambda u: form.interpolate("u", u),
        lambda u: form.probe("u", u, [0.5]),
    ]:
        with pytest.raises(elstar.ArgumentError, match="differ in degree"):
            call(other)


def test_a_condition_may_follow_a_vector() -> None:
    form = rod()
    u = form.vector() + form.vector(u=1)
    form.fix("xmax", 3)
    assert form.solve(u).read() == pytest.approx(3 * form.space.coordinates()[:, 0])


def test_a_monitor_cannot_close_the_state_or_the_form() -> None:
    form = rod()
    u = form.vector(u=1)
    for used in u, form:
        with pytest.raises(elstar.ArgumentError, match="cannot be closed while"):
            form.solve(u, method="jacobi", monitor=lambda *_, used=used: used.close())
    assert form.solve(u).norm("max") < 1e-8


def test_a_projection_is_not_held_by_dirichlet_conditions() -> None:
    form = rod()
    with pytest.raises(elstar.ArgumentError, match="Dirichlet"):
        form.interpolate("5", space=form.space, project=True)
    free = elstar.Space(form.space.mesh, 4, like=form.space)
    assert form.vector(u=form.interpolate("5", space=free, project=True)).read() == pytest.approx(5)


def test_a_new_run_needs_the_time_reset() -> None:
    form = rod()
    start = form.space.interpolate(lambda x: np.sin(np.pi * x))
    u = form.advance(form.advance(start.copy(), 0), 0.1)
    assert form.advance(u.read(), 0.1) == pytest.approx(u.read())
    with pytest.raises(elstar.ArgumentError, match="reset `time`"):
        form.advance(start, 0.1)
    form.time = 0
    assert form.advance(start, 0.1).read() == pytest.approx(u.read())

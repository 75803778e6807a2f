"""Conservation laws."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from physics import pointwise

import elstar
from elstar.source import context_readers, defined_names

# u moves at the speed in the context. At a boundary, the state outside is the side's number.
ADVECTION = "#define SPEED (*(const double *)context)\n" + "".join(
    pointwise(name, f"out[0][i] = {value};")
    for name, value in {
        "volume_flux": "SPEED * in[2][i] * (in[0][i] + in[1][i]) / 2",
        "upwind": "SPEED * in[2][i] * (SPEED * in[2][i] > 0 ? in[0][i] : in[1][i])",
        "boundary_flux": "SPEED * in[1][i] * (SPEED * in[1][i] > 0 ? in[0][i] : in[4][i])",
        "wave_speed": "fabs(SPEED * in[1][i])",
    }.items()
)
LAW = elstar.Law(ADVECTION, 1, roles={"surface_flux": "upwind"})


def advection() -> tuple[elstar.DG, elstar.Vector, Callable[[float], elstar.Vector]]:
    dg = elstar.DG(elstar.Mesh.box(16, periodic=True), LAW, 5, context=[2])

    def exact(time: float) -> elstar.Vector:
        return dg.interpolate(lambda x: np.sin(2 * np.pi * (x - 2 * time)))

    return dg, exact(0), exact


def test_a_wave_travels_and_restarts(tmp_path: Path) -> None:
    dg, u, exact = advection()
    slope = -4 * np.pi * np.cos(2 * np.pi * dg.coordinates())
    assert dg.rate(0, u.read()) == pytest.approx(slope, abs=1e-3)
    dg.advance(u, 0.1)
    dg.write_checkpoint(tmp_path / "state", u)
    dg, _, exact = advection()
    u = dg.read_checkpoint(tmp_path / "state")
    assert dg.time == 0.1
    dg.advance(u, 0.3)
    assert (u - exact(0.3)).norm("max") < 1e-5
    assert dg.probe([0.85])(u)[0] == pytest.approx([1], abs=1e-5)


def test_boundaries_have_numbers_and_fluxes() -> None:
    dg = elstar.DG(elstar.Mesh.box(4), LAW, 5, context=[2], boundaries=["xmax", "xmin"])
    fluxes = dg.boundary_fluxes(dg.vector(3))
    assert [*fluxes["xmin"], *fluxes["xmax"]] == pytest.approx([-2, 6])


def test_a_function_of_the_gradient_is_integrated() -> None:
    dg, u, _ = advection()
    source = """
    ELSTAR_QFUNCTION(steepness)
    (void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
    {
        for (int i = 0; i < n; i++)
            out[0][i] = in[1][i] * in[1][i];
        return 0;
    }
    """
    function = elstar.QFunction(source, "steepness", runtime=dg.runtime)
    assert dg.integrate(function, u) == pytest.approx([2 * np.pi**2], rel=1e-5)


def test_a_nan_and_a_wrong_role_are_refused() -> None:
    dg, _, _ = advection()
    with pytest.raises(elstar.BreakdownError, match="NaN"):
        dg.advance(dg.vector(np.nan), 1)
    with pytest.raises(elstar.ArgumentError, match="'flux' is none of"):
        elstar.DG(dg.mesh, elstar.Law(ADVECTION, 1, roles={"flux": "upwind"}), 5)


def test_a_state_goes_to_pyvista() -> None:
    pytest.importorskip("pyvista")
    dg, u, _ = advection()
    grid = elstar.to_pyvista(dg, wave=(u, 0))
    assert np.ravel(grid["wave"]) == pytest.approx(np.sin(2 * np.pi * grid.points[:, 0]), abs=1e-5)


def roles_of(more: str, **roles: str | None) -> set[str]:
    """Those beyond the roles of LAW."""
    law = elstar.Law(f"{ADVECTION}\n{more}", 1, roles={"surface_flux": "upwind", **roles})
    dg = elstar.DG(elstar.Mesh.box(2, periodic=True), law, 1, context=[2])
    return set(dg.functions) - {"volume_flux", "surface_flux", "boundary_flux", "wave_speed"}


def test_functions_are_found_as_the_compiler_finds_them(tmp_path: Path) -> None:
    source = pointwise("source", "out[0][i] = 1;")
    (tmp_path / "source.h").write_text(f"#include <elstar/qfunction.h>\n{source}")
    included = f'#include "{tmp_path}/source.h"'
    assert roles_of(included) == {"source"}
    assert roles_of(f"#define MAKE(name) {pointwise('name', '')}\nMAKE(source)") == {"source"}
    assert roles_of(source.replace("ELSTAR_QFUNCTION(source)", "static int source")) == {"source"}
    assert roles_of(f"#if 0\n{source}\n#endif") == roles_of(included, source=None) == set()


def test_without_a_compiler_hidden_functions_are_refused() -> None:
    assert "upwind" in defined_names(f"#include <math.h>\n{ADVECTION}", None, 1)
    for line in '#include "source.h"', "#define MAKE(name) \\\n ELSTAR_QFUNCTION(name)":
        with pytest.raises(elstar.CompileError, match="every role"):
            defined_names(f"{line}\n{ADVECTION}", None, 1)


def test_a_function_without_a_role_is_refused() -> None:
    misspelt = pointwise("sources", "out[0][i] = 1;")
    with pytest.raises(elstar.ArgumentError, match=r"sources has no role.*'sources': None"):
        roles_of(misspelt)
    assert roles_of(misspelt, source="sources") == {"source"}
    assert roles_of(misspelt, sources=None) == set()
    with pytest.raises(elstar.ArgumentError, match="'sources' is none of"):
        roles_of("", sources=None)


@pytest.mark.parametrize("name", ["part.msh", "part.vtk", "part"])
def test_vtu_replaces_no_file_of_another_format(tmp_path: Path, name: str) -> None:
    dg, _, _ = advection()
    (tmp_path / name).write_text("a mesh")
    for writer in dg, dg.mesh:
        with pytest.raises(elstar.ArgumentError, match=r"\.vtu or \.pvtu"):
            writer.write(tmp_path / name)
    assert (tmp_path / name).read_text() == "a mesh"
    dg.mesh.write(tmp_path / "part.pvtu")


@pytest.mark.parametrize(
    "context",
    [
        np.array([3]),
        np.array([3], "f4"),
        np.array([3], ">f8"),
        np.float64(3).tobytes(),
        bytearray(np.float64(3).tobytes()),
        np.array([(3, 7)], "f8, i4"),
        np.array([(3, 7)], "f8, i4")[0],
    ],
)
def test_a_context_has_doubles_unless_it_is_bytes_or_a_struct(context: object) -> None:
    dg, u, _ = advection()
    dg.set_context(context)
    slope = -6 * np.pi * np.cos(2 * np.pi * dg.coordinates())
    assert dg.rate(0, u.read()) == pytest.approx(slope, abs=1e-3)


def test_a_state_belongs_to_its_nodes() -> None:
    dg, u, _ = advection()
    single = elstar.DG(elstar.Mesh.box(16, periodic=True), LAW, 5, precision="single")
    assert (single.vector(u) - u).norm("max") < 1e-6
    assert dg.probe([0.25])(u.read())[0] == pytest.approx([1])
    longer = elstar.DG(elstar.Mesh.box(16, upper=2, periodic=True), LAW, 5)
    for other, cause in (longer, "mesh"), (elstar.Space(elstar.Mesh.box(95), 1), "kind"):
        for call in dg.advance, dg.boundary_fluxes, dg.probe([0.25]), u.dot:
            with pytest.raises(elstar.ArgumentError, match=f"differ in {cause}"):
                call(other.vector())


def test_a_new_run_needs_the_time_reset() -> None:
    dg, u, exact = advection()
    dg.advance(u, 0.1)
    dg.advance(u.copy(), 0.1)
    again = exact(0)  # It has the same norms.
    with pytest.raises(elstar.ArgumentError, match="reset `time`"):
        dg.advance(again, 0.1)
    dg.time = 0
    dg.advance(again, 0.1)
    assert (again - u).norm("max") < 1e-12


def test_a_missing_context_is_refused_until_it_is_set() -> None:
    dg = elstar.DG(elstar.Mesh.box(16, periodic=True), LAW, 5)
    for call in lambda u: dg.rate(0, u), lambda u: dg.advance(u, 1):
        with pytest.raises(elstar.ArgumentError, match="volume_flux reads its context"):
            call(dg.vector(1))
    dg.set_context([2])
    assert dg.rate(0, dg.vector(1)).norm("max") < 1e-10


def test_only_a_certain_read_of_the_context_counts() -> None:
    reads = {
        "out[0][i] = *(const double *)context;": True,
        "out[0][i] = ((const double *)context)[1];": True,
        "const struct gas *g = context; out[0][i] = g->gamma;": True,
        "(void)context; out[0][i] = 1;": False,
        "const double *p = context; out[0][i] = 1;": False,
        "const double *p = context; out[0][i] = p ? *p : 1;": False,
        "if (context) out[0][i] = *(double *)context;": False,
        "out[0][i] = sizeof *(double *)context;": False,
        "out[0][i] = or_default((double *)context)[0];": False,
        "const double *p = context; p = in[0]; out[0][i] = p[i];": False,
        "for (int k = 0; k < 0; k++) out[0][i] = *(double *)context;": False,
    }
    names = [f"f{number}" for number in range(len(reads))]
    source = "".join(map(pointwise, names, reads))
    found = context_readers(source, names, elstar.default_runtime().describe()["compiler"], 1)
    assert {body: name in found for name, body in zip(names, reads, strict=True)} == reads

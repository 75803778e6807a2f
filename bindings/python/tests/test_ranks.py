"""Teams. Run as a program, this file is what each rank does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import physics
import pytest

import elstar


def solve_in_groups() -> None:
    """Two of three ranks share one problem, and the third has its own."""
    from mpi4py import MPI

    team = elstar.Team(MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank // 2))
    with pytest.raises(elstar.InterruptError if team.rank else elstar.FileError):
        elstar.Mesh.read("missing.inp", team=team)
    mesh = elstar.Mesh.read(sys.argv[1], team=team).refine()
    assert team.reduce([mesh.cell_count, 1]).tolist() == [8, team.rank_count]
    op, b, exact = physics.harmonic_problem(elstar.Space(mesh, 2))
    with pytest.raises(elstar.InterruptError if team.rank else ZeroDivisionError):
        elstar.Krylov(op, "cg", monitor=lambda *_: 1 / team.rank).solve(b)
    x = elstar.Krylov(op, "cg", tolerance=1e-12).solve(b)
    assert (x - exact).norm("max") < 1e-9
    rows, _, _ = op.assemble()
    assert team.reduce(rows.shape[0]) == rows.shape[1] == 45
    form = elstar.Form(elstar.Space(mesh, 2))
    form.add("elstar_diffusion")
    form.set(conductivity=1)
    form.fix(value="x[0] * x[1]")
    assert form.integrate("u", form.solve()) == pytest.approx(1)
    same = elstar.Space(elstar.Mesh.read(sys.argv[1], team=team).refine(), 2)
    assert (same.vector(x) - exact).norm("max") < 1e-9
    os.write(1, f"solved on {mesh.cell_count} cells\n".encode())


def test_a_team_comes_from_a_communicator(tmp_path: Path) -> None:
    launcher = shutil.which(os.environ.get("MPIEXEC", "mpiexec"))
    if not launcher or not hasattr(elstar.c.lib, "elstar_team_create_fortran"):
        pytest.skip("there is no MPI")
    pytest.importorskip("mpi4py")
    path = tmp_path / "plate.inp"
    nodes = "1,0,0\n2,1,0\n3,2,0\n4,0,1\n5,1,1\n6,2,1"
    path.write_text(f"*NODE\n{nodes}\n*ELEMENT,TYPE=CPE4\n1,1,2,5,4\n2,2,3,6,5\n")
    settings = {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
        "STARPU_NCPU": "1",
    }
    command = [launcher, "-n", "3", sys.executable, "-m", "mpi4py", __file__, path]
    done = subprocess.run(
        command, env=settings | os.environ, capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == 0, done.stderr
    assert sorted(done.stdout.splitlines()) == [f"solved on {n} cells" for n in (4, 4, 8)]


if __name__ == "__main__":
    solve_in_groups()

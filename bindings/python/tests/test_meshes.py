"""Meshes from arrays and from the files of other programs."""

import os
import subprocess
import sys
from pathlib import Path

import meshio
import numpy as np
import pytest
from writers import Source, write_abaqus, write_exodus

import elstar
from elstar import convert
from elstar.formats import cells

SIDE_GROUPS = ["inner", "outer", "top", "bottom", "cuts"]
CUBE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]


def sizes(mesh: elstar.Mesh) -> dict[str | int, tuple[int, int]]:
    return {group.name or group.number: (group.dimension, group.size) for group in mesh.groups}


def places(mesh: elstar.Mesh, group: str | int | None = None) -> set[tuple[float, ...]]:
    """Of the nodes of degree 3, which depend on every node of a curved cell."""
    space = elstar.Space(mesh, 3)
    chosen = slice(None) if group is None else space.nodes(group)
    return set(map(tuple, space.coordinates()[chosen].round(7).tolist()))


def assert_same(mesh: elstar.Mesh, model: elstar.Mesh) -> None:
    assert places(mesh) == places(model)
    assert sizes(model).items() <= sizes(mesh).items()
    for group in SIDE_GROUPS:
        assert places(mesh, group) == places(model, group)


def test_gmshs_own_abaqus_file_is_its_mesh(meshes: Path) -> None:
    assert_same(elstar.Mesh.read(meshes / "bend.inp"), elstar.Mesh.read(meshes / "bend.msh"))


@pytest.mark.parametrize("name", ["bend.exo", "bend.inp"])
def test_side_sets_and_surfaces_are_groups(meshes: Path, tmp_path: Path, name: str) -> None:
    write = write_exodus if name.endswith(".exo") else write_abaqus
    write(tmp_path / name, Source(meshes / "bend.msh"))
    mesh = elstar.Mesh.read(tmp_path / name)
    assert_same(mesh, elstar.Mesh.read(meshes / "bend.msh"))
    assert places(mesh, "held") == places(mesh, "inner")


@pytest.mark.parametrize("complete", [False, True])
def test_vtk_reads_an_exodus_file_in_the_same_way(
    meshes: Path, tmp_path: Path, complete: bool
) -> None:
    pyvista, path = pytest.importorskip("pyvista"), tmp_path / "bend.exo"
    write_exodus(path, Source(meshes / "bend.msh", complete))
    reader = pyvista.ExodusIIReader(str(path))
    reader.side_sets.enable_all_arrays()
    theirs, mesh = reader.read(), elstar.Mesh.read(path)
    for block in theirs["Element Blocks"]:
        own = elstar.Mesh.from_meshio(as_meshio(block), tags="ObjectId")
        assert_close(places(own), places(mesh))
    for group in SIDE_GROUPS:
        space = elstar.Space(mesh, 2)
        assert_close(theirs["Side Sets"][group].points, space.coordinates()[space.nodes(group)])


def assert_close(some: object, among: object) -> None:
    """VTK keeps the points of an Exodus file in single precision."""
    some, among = np.array(list(some)), np.array(list(among))
    assert len(some) > 0
    assert np.abs(some[:, None] - among).max(axis=2).min(axis=1).max() < 1e-5


def as_meshio(grid: object) -> meshio.Mesh:
    meshio._mesh.topological_dimension.update(wedge15=3)
    [(number, nodes)] = grid.cells_dict.items()
    kind = meshio._vtk_common.vtk_to_meshio_type[number]
    return meshio.Mesh(grid.points, [(kind, nodes)], cell_data={"ObjectId": [grid["ObjectId"]]})


@pytest.mark.parametrize(
    ("format", "name", "shape", "degree"),
    [
        ("vtk", "QuadraticTriangle", "triangle", 2),
        ("vtk", "BiQuadraticQuad", "quad", 2),
        ("vtk", "QuadraticTetra", "tetra", 2),
        ("vtk", "BiQuadraticQuadraticWedge", "wedge", 2),
        ("vtk", "TriQuadraticHexahedron", "hexahedron", 2),
        ("vtk", "LagrangeHexahedron", "hexahedron", 4),
        ("lagrange", "LagrangeTriangle", "triangle", 6),
        ("lagrange", "LagrangeQuadrilateral", "quad", 4),
        ("lagrange", "LagrangeTetra", "tetra", 6),
        ("lagrange", "LagrangeWedge", "wedge", 5),
    ],
)
def test_node_orders_are_vtks(format: str, name: str, shape: str, degree: int) -> None:
    cell = getattr(pytest.importorskip("vtkmodules.vtkCommonDataModel"), f"vtk{name}")()
    ours = np.array(cells.lattice(format, shape, degree)) / degree
    cell.GetPointIds().SetNumberOfIds(len(ours))
    cell.GetPoints().SetNumberOfPoints(len(ours))
    if name in ("LagrangeQuadrilateral", "LagrangeHexahedron", "LagrangeWedge"):
        cell.SetUniformOrderFromNumPoints(len(ours))
    cell.Initialize()
    weights = [0.0] * len(ours)
    for node, place in enumerate(ours):
        cell.InterpolateFunctions([*place, 0][:3], weights)
        assert weights[node] == pytest.approx(1)


@pytest.mark.parametrize("shape", ["tensor", "simplex", "prism"])
def test_a_curved_mesh_comes_back_from_its_vtu_file(tmp_path: Path, shape: str) -> None:
    mesh = elstar.Mesh.box(
        [1, 1, 1], shape=shape, order=5, map=lambda p: p + np.sin(p[[1, 2, 0]]) / 4
    )
    mesh.write(tmp_path / "box.vtu")
    assert_close(places(elstar.Mesh.read(tmp_path / "box.vtu")), places(mesh))


def test_a_pyramid_has_vtks_nodes_and_abaquss_faces(tmp_path: Path) -> None:
    corners = np.array([*CUBE[:4], (0.25, 0.5, 1)])
    edges = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (1, 4), (2, 4), (3, 4)]
    mesh = elstar.Mesh([*corners, *corners[edges, :].mean(axis=1)], {"pyramid13": [range(13)]})
    nodes = "".join(f"{k},{x},{y},{z}\n" for k, (x, y, z) in enumerate(corners, 1))
    surfaces = "*SURFACE,NAME=base\n1,S1\n*SURFACE,NAME=front\n1,S2"
    (tmp_path / "a.inp").write_text(f"*NODE\n{nodes}*ELEMENT,TYPE=C3D5\n1,1,2,3,4,5\n{surfaces}")
    straight = elstar.Mesh.read(tmp_path / "a.inp")
    assert_close(places(mesh), places(straight))
    assert {z for _, _, z in places(straight, "base")} == {0}
    assert {(0, 0, 0), (1, 0, 0), (0.25, 0.5, 1)} < places(straight, "front")


def plate() -> meshio.Mesh:
    points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (1, 1, 0), (2, 1, 0)]
    blocks = [("quad", [(0, 1, 4, 3)]), ("triangle", [(1, 2, 5), (1, 5, 4)]), ("line", [(2, 5)])]
    return meshio.Mesh(np.array(points, float), blocks)


def test_sets_survive_a_vtu_file(tmp_path: Path) -> None:
    given = plate()
    given.cell_sets = {"soft": [[0], [1], []], "hard": [[], [0], []], "right": [[], [], [0]]}
    given.point_sets = {"left": [0, 3], "pin": [2]}
    expected = {"soft": (2, 2), "hard": (2, 1), "right": (1, 1), "left": (1, 1), "pin": (0, 1)}
    assert sizes(elstar.Mesh.from_meshio(given)) == expected
    given.cell_sets = {k: [np.array(a, int) for a in v] for k, v in given.cell_sets.items()}
    given.point_sets_to_data()  # Left to the writer, it would garble their names.
    given.write(tmp_path / "plate.vtu")
    assert sizes(elstar.Mesh.read(tmp_path / "plate.vtu")) == expected


def test_meds_families_are_groups(tmp_path: Path) -> None:
    given = plate()
    given.cell_data = {"cell_tags": [np.array(tags) for tags in ([-1], [-2, 0], [-3])]}
    given.cell_tags = {-1: ["steel"], -2: ["steel", "hot"], -3: ["right"]}
    given.point_data, given.point_tags = {"point_tags": np.array([1, 0, 0, 1, 0, 0])}, {1: ["left"]}
    given.write(tmp_path / "plate.med")
    expected = {"steel": (2, 2), "hot": (2, 1), "right": (1, 1), "left": (1, 1)}
    assert sizes(elstar.Mesh.read(tmp_path / "plate.med")) == expected


def test_tags_are_found_or_chosen() -> None:
    given = plate()
    given.cell_data = {"zone": [np.array(tags) for tags in ([0], [7, 7], [3])]}
    assert sizes(elstar.Mesh.from_meshio(given)) == {"0": (2, 1), 7: (2, 2), 3: (1, 1)}
    given.cell_data["rank"] = [np.array(tags) for tags in ([1], [1, 1], [1])]
    with pytest.warns(UserWarning, match="choose one"):
        assert sizes(elstar.Mesh.from_meshio(given)) == {}
    assert sizes(elstar.Mesh.from_meshio(given, tags="zone"))[7] == (2, 2)


def test_su2s_markers_keep_their_names(tmp_path: Path) -> None:
    markers = (
        "MARKER_TAG= wall\nMARKER_ELEMS= 2\n3 0 1\n3 1 2\nMARKER_TAG= far\nMARKER_ELEMS= 1\n3 2 0"
    )
    text = f"NDIME= 2\nNELEM= 1\n5 0 1 2\nNPOIN= 3\n0 0\n1 0\n0 1\nNMARK= 2\n{markers}\n"
    (tmp_path / "a.su2").write_text(text)
    assert sizes(elstar.Mesh.read(tmp_path / "a.su2")) == {"wall": (1, 2), "far": (1, 1)}


def test_a_node_set_is_the_largest_parts_that_it_fills() -> None:
    sets = {"face": [0, 1, 2, 3], "edge": [0, 4], "pins": [0, 6], "mixed": [0, 1, 2, 3, 7]}
    given = meshio.Mesh(CUBE, [("hexahedron", [range(8)])], point_sets=sets)
    with pytest.warns(UserWarning, match="name curve:mixed as well"):
        mesh = elstar.Mesh.from_meshio(given)
    groups = ["face", "edge", "pins", "mixed", "curve:mixed"]
    assert [len(places(mesh, group)) for group in groups] == [16, 4, 2, 16, 4]


def test_a_side_that_no_cell_has_is_reported() -> None:
    with pytest.warns(UserWarning, match="1 elements of the group wall"):
        elstar.Mesh(CUBE, {"hexahedron": [range(8)]}, groups={"wall": {"quad": [(0, 1, 6, 7)]}})


ASSEMBLY = """*Part, name=Bar
*Include, input=nodes.inp
*Element, type=DC2D4,
 elset=All
7, 10, 20,
 30, 40
*Nset, nset=Low, generate
10, 20, 10
*Surface, name=Skin
all,
*End Part
*Assembly, name=A
*Instance, name=One, part=bar
*End Instance
*Instance, name=Two, part=bar
5., 0., 0.
5., 0., 0., 5., 0., 1., 90.
*End Instance
*Elset, elset=_End, internal, instance=Two
7,
*Surface, type=ELEMENT, name="The end, turned"
_End, S2
*Nset, nset=Pin
one.30
*End Assembly
"""


def test_abaqus_instances_are_placed(tmp_path: Path) -> None:
    (tmp_path / "nodes.inp").write_text("** a comment\n*NODE\n10\n20, 2.\n30, 2., 1D0\n40, , 1.\n")
    (tmp_path / "a.inp").write_text(ASSEMBLY)
    mesh = elstar.Mesh.read(tmp_path / "a.inp")
    assert {(5, 2), (4, 2)} < places(mesh, "The end, turned")
    assert {(5, 0), (5, 2)} < places(mesh, "Two.Low")
    assert places(mesh, "Pin") == {(2, 1)}
    assert sizes(mesh)["One.Skin"] == (1, 4)
    assert sizes(mesh)["One.All"] == (2, 1)
    assert "_End" not in sizes(mesh)


TRIANGLE = "*NODE\n1,0,0\n2,1,0\n3,0,1\n*ELEMENT,TYPE=CPS3\n"
PART = f"*PART,NAME=p\n{TRIANGLE}5,1,2,3\n*END PART\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.inp", TRIANGLE + "5,1,2,4", "line 5: .*no node or set 4"),
        ("a.inp", TRIANGLE + "5,1,2", "does not have 3 nodes"),
        ("a.inp", TRIANGLE + "55,1,2,2", r"a\.inp: [^/]*55"),
        ("a.inp", TRIANGLE + "5,1,2,3\n*SURFACE,NAME=s\n5,S4", "no face S4"),
        ("a.inp", TRIANGLE + "5,1,2,3\n6,4,5,3\n*NODE\n4,1,0\n5,1,1", "parts, merge their nodes"),
        ("a.inp", TRIANGLE + "5,1,2,3\n*NGEN\n1,9", "NGEN.*not supported"),
        ("a.inp", TRIANGLE.replace("CPS3", "U99") + "5,1,2,3", "U99"),
        ("a.inp", "*INCLUDE,INPUT=a.inp", "includes itself"),
        ("a.inp", "*INCLUDE,INPUT=b.inp", r"b\.inp: No such file"),
        ("a.inp", "*INCLUDE", "lacks INPUT"),
        ("a.inp", "", "no cells"),
        ("a.inp", "*PART,NAME=p\n" + TRIANGLE + "5,1,2,3", "END PART is missing"),
        ("a.inp", TRIANGLE.replace("2,1,0", "2,1,5,0,25") + "5,1,2,3", "decimal 1,5"),
        ("a.inp", TRIANGLE.replace("2,1,0", "2, 1., 0,25") + "5,1,2,3", "0,25 may be one"),
        ("a.inp", TRIANGLE.replace("0,0\n2,1,0", "0.,0.\n2,1,5,0,25") + "5,1,2,3", "decimal 1,5"),
        ("a.inp", PART + "*INSTANCE,NAME=i,PART=p\n1,5,0,0\n*END INSTANCE", "1,5,0,0 has too many"),
        ("a.vol", "mesh3d\ndimension\n3\n", "before endmesh"),
        ("a.msh", "", "the file is empty"),
        ("a.stl", "solid a\nfacet normal 0 0 1\n", "before endsolid"),
        ("a.su2", "NDIME= 2\nNELEM= 1\n5 0 1 2\nNPOIN= 3\n0 0\n1 0\n0 1\nNMARK= 2", "0 of its 2"),
        ("a.exo", "nonsense", r"a\.exo"),
        ("a.vtu", "nonsense", "meshio cannot read it"),
        ("a.unknown", "nonsense", "format"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(
    tmp_path: Path, name: str, text: str, cause: str
) -> None:
    (tmp_path / name).write_text(text)
    with pytest.raises((elstar.MeshError, elstar.FileError), match=cause):
        elstar.Mesh.read(tmp_path / name)


@pytest.mark.parametrize("name", ["a.inp", "a.mesh", "a.stl", "a.vtk", "a.vol"])
def test_text_is_read_as_editors_save_it(tmp_path: Path, name: str) -> None:
    path, corners = tmp_path / name, [(0, 0, 0), (1.5, 0, 0), (0, 1, 0.25)]
    options = {"binary": False} if name in ("a.stl", "a.vtk") else {}
    meshio.Mesh(np.array(corners), [("triangle", [(0, 1, 2)])]).write(path, **options)
    text = path.read_text()
    for end in ("\r\n", "\r"):
        path.write_bytes(f"\n{text} \n\n".replace("\n", end).encode("utf-8-sig"))
        assert set(corners) < places(elstar.Mesh.read(path))
    path.write_text(text, encoding="utf-16")
    with pytest.raises(elstar.MeshError, match="text in UTF-16"):
        elstar.Mesh.read(path)


def test_an_abaqus_keyword_goes_on_and_a_path_may_be_windowss(tmp_path: Path) -> None:
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/b.inp").write_text(TRIANGLE + "5,1,2,3")
    (tmp_path / "a.inp").write_text(
        "*INCLUDE,\nINPUT=.\\parts\\b.inp\n*NSET,NSET=s,\ngenerate\n1,3"
    )
    assert sizes(elstar.Mesh.read(tmp_path / "a.inp")) == {"s": (1, 3)}


def test_names_that_are_not_utf8_stay_apart(tmp_path: Path) -> None:
    text = TRIANGLE + "5,1,2,3\n*NSET,NSET=Tür\n1\n*NSET,NSET=Tör\n2"
    (tmp_path / "a.inp").write_text(text, encoding="cp1252")
    with pytest.warns(UserWarning, match="not UTF-8"):
        mesh = elstar.Mesh.read(tmp_path / "a.inp")
    assert [places(mesh, group.number) for group in mesh.groups] == [{(0, 0)}, {(1, 0)}]


def test_the_command_lists_any_name_in_any_locale(tmp_path: Path) -> None:
    (tmp_path / "a.inp").write_text(TRIANGLE + "5,1,2,3\n*NSET,NSET=Tür\n1", encoding="utf-8")
    script = "import sys, elstar.convert; sys.exit(elstar.convert.main())"
    command, ascii_only = [sys.executable, "-c", script, "a.inp"], {"PYTHONIOENCODING": "ascii"}
    assert b"T\\xfcr" in subprocess.check_output(command, cwd=tmp_path, env=os.environ | ascii_only)


def test_the_command_converts_and_lists_the_groups(
    meshes: Path, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    write_exodus(tmp_path / "bend.exo", Source(meshes / "bend.msh"))
    assert convert.main([str(tmp_path / "bend.exo")]) == 0
    assert ["2", "outer", "6", "sides"] in map(str.split, capsys.readouterr().out.splitlines())
    assert convert.main([str(tmp_path / "bend.exo"), str(tmp_path / "bend.vtu")]) == 1
    (tmp_path / "bend.inp").write_text(TRIANGLE + "5,1,2,2")
    assert convert.main([str(tmp_path / "bend.inp")]) == 1
    assert_same(elstar.Mesh.read(tmp_path / "bend.msh"), elstar.Mesh.read(meshes / "bend.msh"))
    assert len(list(tmp_path.iterdir())) == 3


def test_a_solution_plots(monkeypatch: pytest.MonkeyPatch) -> None:
    pyvista = pytest.importorskip("pyvista")
    monkeypatch.setattr(pyvista.PolyData, "plot", lambda self, scalars, **_: (self, self[scalars]))
    space = elstar.Space(elstar.Mesh.box([1, 1, 1]), 3)
    surface, values = space.interpolate(lambda x, y, z: x**3 + y * z).plot("T")
    x, y, z = surface.points.T
    assert surface.n_points > space.node_count
    assert values == pytest.approx(x**3 + y * z, abs=1e-6)

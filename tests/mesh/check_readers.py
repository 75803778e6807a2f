"""meshio and VTK read the same from each file of a folder. Exits with 77 if one is missing."""
import sys
from pathlib import Path
from xml.etree import ElementTree

try:
    import meshio
    import numpy as np
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
    from vtkmodules.vtkIOXML import (
        vtkXMLPUnstructuredGridReader,
        vtkXMLUnstructuredGridReader,
    )
except ImportError:
    sys.exit(77)

SHAPES = ["CURVE", "TRIANGLE", "QUADRILATERAL", "TETRAHEDRON", "HEXAHEDRON", "WEDGE"]
TYPES = {f"VTK_LAGRANGE_{shape}": 68 + number for number, shape in enumerate(SHAPES)}
TYPES["pyramid"] = 14


def as_vtk_has_them(block):
    """VTK swaps a hexahedron's last two edges as it reads version 1.0, and meshio does not."""
    nodes = block.data.copy()
    if block.type == "VTK_LAGRANGE_HEXAHEDRON":
        inner = round(nodes.shape[1] ** (1 / 3)) - 2
        edges = nodes[:, 8 + 10 * inner:8 + 12 * inner]
        edges[:] = np.roll(edges, inner, axis=1)
    return nodes.ravel()


def parts_of(path):
    if path.suffix == ".vtu":
        return [path]
    return [path.parent / piece.get("Source") for piece in ElementTree.parse(path).iter("Piece")]


def read_with_meshio(path):
    """Joins the parts of a .pvtu file, which meshio reads only one by one."""
    arrays, points = {}, 0
    for mesh in map(meshio.read, parts_of(path)):
        own = [("points", mesh.points)]
        own += [(f"field {name}", values) for name, values in mesh.point_data.items()]
        for block in mesh.cells:
            own += [("nodes", points + as_vtk_has_them(block)),
                    ("sizes", np.full(len(block), block.data.shape[1])),
                    ("types", np.full(len(block), TYPES[block.type]))]
        for name, values in own:
            arrays.setdefault(name, []).append(values)
        points += len(mesh.points)
    return {name: np.concatenate(values) for name, values in arrays.items()}


def read_with_vtk(path):
    messages = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(messages)
    single = path.suffix == ".vtu"
    reader = vtkXMLUnstructuredGridReader() if single else vtkXMLPUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    if messages.GetOutput():
        sys.exit(f"{path}: {messages.GetOutput()}")
    grid = reader.GetOutput()
    cells, fields = grid.GetCells(), grid.GetPointData()
    arrays = {"points": grid.GetPoints().GetData(), "nodes": cells.GetConnectivityArray(),
              "sizes": np.diff(memoryview(cells.GetOffsetsArray())),
              "types": np.array([grid.GetCellType(n) for n in range(grid.GetNumberOfCells())])}
    for n in range(fields.GetNumberOfArrays()):
        arrays[f"field {fields.GetArrayName(n)}"] = fields.GetArray(n)
    return {name: np.array(memoryview(values)) for name, values in arrays.items()}


paths = sorted(Path(sys.argv[1]).glob("*vtu"))
if not paths:
    sys.exit(f"{sys.argv[1]} has no files")
for file in paths:
    by_meshio, by_vtk = read_with_meshio(file), read_with_vtk(file)
    for key in by_meshio.keys() | by_vtk.keys():
        if not np.array_equal(by_meshio.get(key), by_vtk.get(key)):
            sys.exit(f"{file}: {key} by meshio:\n{by_meshio.get(key)}\nby VTK:\n{by_vtk.get(key)}")

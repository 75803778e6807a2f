"""VTK finds u = 1 + xy on all 3 x 2 cells of the unit square. Exits with 77 if there is no VTK."""
import sys

try:
    from vtkmodules.vtkCommonCore import reference
    from vtkmodules.vtkIOXML import (
        vtkXMLPUnstructuredGridReader,
        vtkXMLUnstructuredGridReader,
    )
except ImportError:
    sys.exit(77)

is_list = sys.argv[1].endswith(".pvtu")
reader = vtkXMLPUnstructuredGridReader() if is_list else vtkXMLUnstructuredGridReader()
reader.SetFileName(sys.argv[1])
reader.Update()
grid = reader.GetOutput()
u = grid.GetPointData().GetArray("u")
places = []
for index in range(grid.GetNumberOfCells()):
    cell = grid.GetCell(index)
    x, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
    cell.EvaluateLocation(reference(0), [0.3, 0.6, 0], x, weights)
    value = sum(w * u.GetValue(cell.GetPointId(n)) for n, w in enumerate(weights))
    if not abs(value - 1 - x[0] * x[1]) < 1e-8:
        sys.exit(f"VTK finds {value} at {x}")
    places.append((round(3 * x[0] - 0.3, 9), round(2 * x[1] - 0.6, 9)))
if sorted(places) != [(i, j) for i in range(3) for j in range(2)]:
    sys.exit(f"VTK finds the cells {places}")

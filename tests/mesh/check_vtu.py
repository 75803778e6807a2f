"""Has VTK evaluate the bent cells that vtk.h describes. Exits with 77 if there is no VTK."""
import sys

try:
    from vtkmodules.vtkCommonCore import reference
    from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader
except ImportError:
    sys.exit(77)


def bend(a, b, c):
    return [a + (a * a + b * b * c) / 8, b + a * a * b / 4, c + a * b * c * c / 4]


def height(x):
    return x[0] * x[0] + x[0] * x[1] + x[2]


def check(path):
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(path)
    reader.Update()
    grid = reader.GetOutput()
    cell = grid.GetCell(0)
    dimension, count = cell.GetCellDimension(), cell.GetNumberOfPoints()
    inside = [0.13, 0.58, 0.91][:dimension] + [0] * (3 - dimension)
    x, weights = [0.0] * 3, [0.0] * count
    cell.EvaluateLocation(reference(0), inside, x, weights)

    def field(name):
        array = grid.GetPointData().GetArray(name)
        return sum(w * array.GetComponent(cell.GetPointId(n), 0) for n, w in enumerate(weights))

    exact = bend(*inside)
    found, expected = x + [field("u"), field("<x>")], exact + [height(exact), exact[0]]
    if not all(abs(a - b) < 1e-13 for a, b in zip(found, expected)):
        sys.exit(f"{path}: VTK finds {found}, not {expected}")


for argument in sys.argv[1:]:
    check(argument)

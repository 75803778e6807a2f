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


# The corners next to the first along each direction, by VTK's cell type.
NEIGHBOURS = {68: [1], 69: [1, 2], 70: [1, 3], 71: [1, 2, 3], 72: [1, 3, 4], 73: [1, 2, 3]}


def check(grid, cell):
    count = cell.GetNumberOfPoints()
    inside = [0.13, 0.58, 0.21]
    x, weights = [0.0] * 3, [0.0] * count
    cell.EvaluateLocation(reference(0), inside, x, weights)

    # Before bending, the corners were those of the unit cube, and have moved by less than a half.
    corners = [[round(a) for a in cell.GetPoints().GetPoint(n)]
               for n in [0] + NEIGHBOURS[cell.GetCellType()]]
    straight = [corners[0][axis] + sum(t * (corner[axis] - corners[0][axis])
                                       for t, corner in zip(inside, corners[1:]))
                for axis in range(3)]

    def field(name):
        array = grid.GetPointData().GetArray(name)
        return sum(w * array.GetComponent(cell.GetPointId(n), 0) for n, w in enumerate(weights))

    exact = bend(*straight)
    found, expected = x + [field("u"), field("<x>")], exact + [height(exact), exact[0]]
    if not all(abs(a - b) < 1e-12 for a, b in zip(found, expected)):
        sys.exit(f"in a cell of type {cell.GetCellType()}, VTK finds {found}, not {expected}")


for argument in sys.argv[1:]:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(argument)
    reader.Update()
    check(reader.GetOutput(), reader.GetOutput().GetCell(0))

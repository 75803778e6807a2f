"""Has VTK measure the hybrid mesh, and evaluate its field. Exits with 77 if there is no VTK."""
import sys
from pathlib import Path

try:
    from vtkmodules.vtkCommonCore import reference
    from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
    from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader
except ImportError:
    sys.exit(77)


def check(path: Path) -> None:
    """The file's name is the power of the linear function that it holds."""
    reader, sizes = vtkXMLUnstructuredGridReader(), vtkCellSizeFilter()
    reader.SetFileName(str(path))
    sizes.SetInputConnection(reader.GetOutputPort())
    sizes.Update()
    grid = sizes.GetOutput()
    field, volumes = grid.GetPointData().GetArray("u"), grid.GetCellData().GetArray("Volume")
    total = 0.0
    for number in range(grid.GetNumberOfCells()):
        cell = grid.GetCell(number)
        x, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(reference(0), [0.13, 0.58, 0.21], x, weights)
        found = sum(w * field.GetValue(cell.GetPointId(n)) for n, w in enumerate(weights))
        expected = (1 + x[0] - 2 * x[1] + x[2] / 2) ** int(path.stem)
        if abs(found - expected) > 1e-10 or volumes.GetValue(number) <= 0:
            sys.exit(f"{path}: cell {number} of volume {volumes.GetValue(number)} "
                     f"has {found}, not {expected}")
        total += volumes.GetValue(number)
    if abs(total - 2) > 1e-9:
        sys.exit(f"{path}: the volume is {total}")


for degree in (1, 3):
    check(Path(sys.argv[1]) / f"{degree}.vtu")

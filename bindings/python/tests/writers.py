"""Saves a quadratic Gmsh mesh as Cubit and Abaqus/CAE would. The tables are their manuals'."""

from pathlib import Path

import meshio
import netCDF4
import numpy as np

# Counted from 1: the corners of each side, and the corners between which each further node lies.
EXODUS_SIDES = {
    8: "1265 2376 3487 1584 1432 5678",
    6: "1254 2365 1463 132 456",
    4: "124 234 143 132",
}
ABAQUS_SIDES = {
    8: "1234 5876 1562 2673 3784 4851",
    6: "123 465 1452 2563 3641",
    4: "123 142 243 341",
}
VTK_EDGES = {
    8: "12 23 34 41 56 67 78 85 15 26 37 48",
    6: "12 23 31 45 56 64 14 25 36",
    4: "12 23 31 14 24 34",
}
EXODUS_EDGES = VTK_EDGES | {
    8: "12 23 34 41 15 26 37 48 56 67 78 85",
    6: "12 23 31 14 25 36 45 56 64",
}
EXODUS_MIDDLES = {8: "12345678 1234 5678 1485 2376 1265 3487", 6: "1254 2365 1364", 4: ""}


class Source:
    """Blocks of cells, and sets of faces. A `complete` one also has nodes in faces and cells."""

    def __init__(self, path: Path, complete: bool = False) -> None:
        meshio._mesh.topological_dimension.update(wedge15=3)
        mesh = meshio.read(path, "gmsh")
        names = {number: name for name, (number, _) in mesh.field_data.items()}
        self.points, self.complete, self.middles = list(mesh.points), complete, {}
        self.blocks, self.faces, self.held = [], {}, set()
        for block, tags in zip(mesh.cells, mesh.cell_data["gmsh:physical"], strict=True):
            corners = {"hex": 8, "wed": 6, "tet": 4, "qua": 4, "tri": 3}[block.type[:3]]
            if block.dim == 3:
                self.blocks.append((names[tags[0]], corners, block.data))
            else:
                faces = self.faces.setdefault((names[tags[0]], tags[0]), set())
                faces.update(frozenset(row[:corners]) for row in block.data)
                self.held.update(block.data.flat if names[tags[0]] == "inner" else ())

    def sides(self, faces: set[frozenset[int]], table: dict[int, str]) -> list[tuple[int, int]]:
        """The element and the side of each face, from 1."""
        rows = [(corners, row) for _, corners, block in self.blocks for row in block]
        return [
            (element, side)
            for element, (corners, row) in enumerate(rows, 1)
            for side, word in enumerate(table[corners].split(), 1)
            if frozenset(row[int(c) - 1] for c in word) in faces
        ]

    def exodus_nodes(self, corners: int, row: np.ndarray) -> list[int]:
        edges = dict(zip(VTK_EDGES[corners].split(), row[corners:], strict=True))
        nodes = [*row[:corners], *(edges[word] for word in EXODUS_EDGES[corners].split())]
        for word in EXODUS_MIDDLES[corners].split() if self.complete else ():
            key = frozenset(row[int(c) - 1] for c in word)
            if key not in self.middles:
                self.middles[key] = len(self.points)
                around = [node for edge, node in edges.items() if set(edge) <= set(word)]
                self.points.append(np.mean([self.points[node] for node in around], axis=0))
            nodes.append(self.middles[key])
        return nodes


def write_exodus(path: Path, source: Source) -> None:
    blocks = [np.array([source.exodus_nodes(c, row) for row in b]) for _, c, b in source.blocks]
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as file:
        file.setncatts({"api_version": np.float32(8), "version": np.float32(8), "title": "bend"})
        file.setncatts({"floating_point_word_size": np.int32(8), "file_size": np.int32(1)})
        sizes = {"num_dim": 3, "num_elem": sum(map(len, blocks)), "time_step": None}
        for name, size in (sizes | {"len_string": 33, "len_line": 81, "four": 4}).items():
            file.createDimension(name, size)
        file.createVariable("time_whole", "f8", "time_step")

        def put(name: str, values: object, *dimensions: str) -> netCDF4.Variable:
            array = np.asarray(values)
            for dimension, size in zip(dimensions, array.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, size)
            kind = {"i": "i4", "f": "f8", "S": "S1"}[array.dtype.kind]
            file.createVariable(name, kind, dimensions)[:] = array
            return file[name]

        def name_all(prefix: str, dimension: str, named: list[tuple[str, int]]) -> None:
            texts = np.array([name for name, _ in named], "S33").view("S1").reshape(-1, 33)
            put(f"{prefix}_names", texts, dimension, "len_name")
            put(f"{prefix}_status", [1] * len(named), dimension)
            put(f"{prefix}_prop1", [number for _, number in named], dimension).setncattr(
                "name", "ID"
            )

        for axis, values in zip("xyz", np.transpose(source.points), strict=True):
            put(f"coord{axis}", values, "num_nodes")
        name_all("eb", "num_el_blk", [(b[0], 100 + k) for k, b in enumerate(source.blocks)])
        for k, (nodes, (_, corners, _)) in enumerate(zip(blocks, source.blocks, strict=True), 1):
            variable = put(f"connect{k}", nodes + 1, f"num_el_in_blk{k}", f"num_nod_per_el{k}")
            variable.elem_type = {8: "HEX", 6: "WEDGE", 4: "TETRA"}[corners] + str(nodes.shape[1])
        name_all("ss", "num_side_sets", list(source.faces))
        for k, faces in enumerate(source.faces.values(), 1):
            elements, sides = np.transpose(source.sides(faces, EXODUS_SIDES))
            put(f"elem_ss{k}", elements, f"num_side_ss{k}")
            put(f"side_ss{k}", sides, f"num_side_ss{k}")
        name_all("ns", "num_node_sets", [("held", 1)])
        inside = [node for key, node in source.middles.items() if key <= source.held]
        put("node_ns1", np.array([*source.held, *inside], int) + 1, "num_nod_ns1")


def write_abaqus(path: Path, source: Source) -> None:
    lines = ["*Heading", "*Part, name=Bend", "*Node"]
    lines += [f"{k}, {x:.17g}, {y:.17g}, {z:.17g}" for k, (x, y, z) in enumerate(source.points, 1)]
    element = 0
    for name, _, block in source.blocks:
        lines.append(f"*Element, type=DC3D{block.shape[1]}, elset={name}")
        for row in block:
            element += 1
            words = [str(number) for number in (element, *(row + 1))]
            lines.append(",\n".join(", ".join(part) for part in (words[:16], words[16:]) if part))
    lines += ["*End Part", "*Assembly, name=Assembly", "*Instance, name=Bend-1, part=Bend"]
    lines += ["*End Instance", "*Nset, nset=held, instance=Bend-1"]
    lines += [f"{node + 1}," for node in source.held]
    for (name, _), faces in source.faces.items():
        lines.append(f"*Surface, type=ELEMENT, name={name}")
        lines += [f"Bend-1.{e}, S{side}" for e, side in source.sides(faces, ABAQUS_SIDES)]
    path.write_text("\n".join([*lines, "*End Assembly", ""]))

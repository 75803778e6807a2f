"""Reads the input files of Abaqus and CalculiX.

meshio would drop their surfaces, and knows neither assemblies nor most types of elements.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..c import FilePath, Floats, Integers
from ..errors import MeshError
from . import cells
from .model import Block, Model, warn

# A family's pattern, which ends with the number of nodes, and the shape for each such number.
FAMILIES = {
    r"(?:(?:C|DC|DCC|AC|EC|EMC|Q|QEC|COH|GK)3D|SC|CSS)(\d+)": {
        **dict.fromkeys([4, 10], "tetra"),
        **dict.fromkeys([5, 13], "pyramid"),
        **dict.fromkeys([6, 15], "wedge"),
        **dict.fromkeys([8, 20, 27], "hexahedron"),
    },
    r"(?:CPS|CPEG?|CG?AX|(?:DC|DCC|AC|EMC|COH)(?:2D|AX)|(?:M|R|SFM)3D|D?S|STRI)(\d)": {
        **dict.fromkeys([3, 6], "triangle"),
        **dict.fromkeys([4, 8, 9], "quad"),
    },
    r"(?:T[23]D|(?:DC|DCC|AC)1D|R2D|RB[23]D|RAX)(\d)": {2: "line", 3: "line"},
}
BEAM = re.compile(r"(?:B|PIPE)[23]([123])|SAX([12])")
WITHOUT_EXTENT = re.compile("MASS|ROTARYI|HEATCAP|SPRING|DASHPOT|CONN|DCOUP|GAP|JOINT")
FLAGS = {"GENERATE", "INTERNAL", "UNSORTED"}
REFUSED = {"NGEN", "NFILL", "NCOPY", "NMAP", "ELGEN", "ELCOPY", "IMPORT"}

# A pair of digits around a bare comma, on a line whose other commas have a blank after them.
DECIMAL_COMMA = re.compile(r",\s+([-+]?\d+,\d+(?:[EDed][-+]?\d+)?)\s*(?:,\s|,?$)")

# The place in cells.SIDES of the faces S1, S2 and so on, where it is another.
FACES = {"tetra": "3012", "pyramid": "40123", "wedge": "34012", "hexahedron": "450123"}


@dataclass
class Card:
    """A keyword with its options and its lines of data."""

    keyword: str
    options: dict[str, str]
    place: str
    lines: list[str] = field(default_factory=list)

    def rows(self) -> list[list[str]]:
        """The words of each line."""
        return [[word.strip() for word in line.rstrip(", ").split(",")] for line in self.lines]

    def name(self, option: str) -> str:
        """An option that must be given."""
        if not self.options.get(option):
            raise MeshError(f"it lacks {option}=")
        return self.options[option]


def _card(line: str, place: str) -> Card:
    keyword, *options = re.findall(r'(?:"[^"]*"|[^,])+', line)
    pairs = [option.partition("=") for option in options]
    named = {key.strip().upper(): value.strip().strip('"') for key, _, value in pairs}
    return Card(keyword[1:].replace(" ", "").upper(), named, place)


def _lines_of(path: Path) -> list[tuple[int, str]]:
    """The numbered lines without comments. A keyword's line is joined to those that continue it."""
    lines: list[tuple[int, list[str]]] = []
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("**"):
            continue
        follows_keyword = lines and lines[-1][1][0].startswith("*") and not line.startswith("*")
        if follows_keyword and ("=" in line or line.partition(",")[0].strip().upper() in FLAGS):
            lines[-1][1].append(line)
        else:
            lines.append((number, [line]))
    return [(number, ",".join(parts)) for number, parts in lines]


def _read_cards(path: Path, cards: list[Card], within: tuple[Path, ...] = ()) -> None:
    """Appends the file's cards, and those of the files that it includes."""
    if path.resolve() in within:
        raise MeshError(f"{path} includes itself")
    for number, line in _lines_of(path):
        if not line.startswith("*"):
            if cards:
                cards[-1].lines.append(line)
            continue
        card = _card(line, f"line {number}" + (f" of {path.name}" if within else ""))
        if card.keyword != "INCLUDE":
            cards.append(card)
        if card.keyword == "INCLUDE" or (
            card.keyword in ("NODE", "ELEMENT") and "INPUT" in card.options
        ):
            with _blaming(card):
                name = card.name("INPUT").replace("\\", "/")  # as it is written on Windows
            _read_cards(path.parent / name, cards, (*within, path.resolve()))


def _check_ends(cards: list[Card]) -> None:
    counts = Counter(card.keyword for card in cards)
    for keyword in ("PART", "INSTANCE", "ASSEMBLY"):
        if counts[keyword] > counts[f"END{keyword}"]:
            raise MeshError(f"an *END {keyword} is missing, so it may be truncated")


def _element_type(name: str) -> tuple[str, int]:
    for pattern, shapes in FAMILIES.items():
        if (found := re.match(pattern, name)) and int(found[1]) in shapes:
            return shapes[int(found[1])], int(found[1])
    if found := BEAM.match(name):
        return "line", 3 if "2" in found.groups() else 2
    raise MeshError(f"elements of the type {name} are not supported")


def _reals(words: list[str], count: int) -> list[float]:
    """A blank is 0, and an exponent may be Fortran's."""
    return [float(word.upper().replace("D", "E") or 0) for word in (words + [""] * count)[:count]]


def _numeric_rows(card: Card, first: int, later: int) -> list[list[str]]:
    """The rows of a card whose first line has up to `first` numbers, and the others `later`.

    A decimal comma shows by its spacing, or by too many numbers of which none has a point.
    """
    rows = card.rows()
    for number, (line, row) in enumerate(zip(card.lines, rows, strict=True)):
        if found := DECIMAL_COMMA.search(line):
            raise MeshError(f"{found[1]} may be one number or two; write 1.5 for a decimal 1,5")
        if len(row) > (later if number else first) and "." not in line:
            raise MeshError(f"{line} has too many numbers; write 1.5 for a decimal 1,5")
    return rows


def _move(points: Floats, instance: Card) -> Floats:
    """An instance is shifted, and then turned by some degrees about the line through two points."""
    rows = _numeric_rows(instance, 3, 7)
    if rows:
        points = points + _reals(rows[0], 3)
    if len(rows) > 1:
        start, end, (degrees,) = np.split(np.array(_reals(rows[1], 7)), [3, 6])
        if not np.any(end - start):
            raise MeshError("the axis of its rotation has no length")
        axis, angle = (end - start) / np.linalg.norm(end - start), np.radians(degrees)
        along = np.outer((points - start) @ axis, axis)
        across = points - start - along
        points = start + along + np.cos(angle) * across + np.sin(angle) * np.cross(axis, across)
    return points


@dataclass
class Scope:
    """An instance, or the assembly: its numbers and names, and what they are in the model."""

    name: str
    cards: list[Card]
    instance: Card | None = None
    # By "NSET" for nodes and "ELSET" for elements. Those that are left out have the index -1.
    indices: dict[str, dict[int, int]] = field(default_factory=lambda: {"NSET": {}, "ELSET": {}})
    sets: dict[tuple[str, str], list[int]] = field(default_factory=dict)
    shown: dict[tuple[str, str], str] = field(default_factory=dict)

    def extend(self, kind: str, name: str, members: Iterable[int], shown: bool = True) -> None:
        """Names are the same in either case."""
        self.sets.setdefault((kind, name.upper()), []).extend(members)
        if shown:
            self.shown.setdefault((kind, name.upper()), name)


def _find_scopes(cards: list[Card]) -> dict[str, Scope]:
    """The instances by their names, and last the assembly, or a file without one, as ""."""
    parts: dict[str, list[Card]] = {}
    scopes, top = {}, Scope("", [])
    current = top.cards
    for card in cards:
        with _blaming(card):
            if card.keyword == "PART":
                current = parts[card.name("NAME").upper()] = []
            elif card.keyword == "INSTANCE":
                if card.name("PART").upper() not in parts:
                    raise MeshError(f"there is no part {card.name('PART')}")
                current = list(parts[card.name("PART").upper()])
                scopes[card.name("NAME").upper()] = Scope(card.name("NAME"), current, card)
            elif card.keyword in ("ENDPART", "ENDINSTANCE"):
                current = top.cards
            elif card.keyword in REFUSED or (card.keyword == "SYSTEM" and card.lines):
                raise MeshError("it is not supported; export the mesh with each node and element")
            else:
                current.append(card)
    if not scopes:
        scopes = {name: Scope(name, own) for name, own in parts.items()}
    return {**scopes, "": top}


@contextmanager
def _blaming(card: Card) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise MeshError(f"{card.place}: *{card.keyword}: {error}") from None


class Reader:
    """Reads all nodes, then all elements, then the sets, and last the surfaces."""

    def __init__(self, scopes: dict[str, Scope]) -> None:
        self.scopes = scopes
        self.points: list[Floats] = [np.empty((0, 3))]
        self.node_count = 0
        self._each({"NODE"}, self._read_nodes)
        self.model = Model(np.concatenate(self.points))
        self._each({"ELEMENT"}, self._read_elements)
        self._each({"NSET", "ELSET"}, self._read_set)
        self._each({"SURFACE"}, self._read_surface)
        self._add_groups()

    def _each(self, keywords: set[str], read: Callable[[Scope, Card], None]) -> None:
        for scope in self.scopes.values():
            for card in scope.cards:
                if card.keyword in keywords:
                    with _blaming(card):
                        read(scope, card)

    def _read_nodes(self, scope: Scope, card: Card) -> None:
        if card.options.get("SYSTEM", "R").upper() != "R":
            raise MeshError("only Cartesian coordinates are supported")
        rows = _numeric_rows(card, 4, 4)
        points = np.array([_reals(row[1:], 3) for row in rows]).reshape(-1, 3)
        self.points.append(_move(points, scope.instance) if scope.instance else points)
        indices = range(self.node_count, self.node_count + len(rows))
        self.node_count += len(rows)
        scope.indices["NSET"].update(zip((int(row[0]) for row in rows), indices, strict=True))
        if "NSET" in card.options:
            scope.extend("NSET", card.name("NSET"), indices)

    def _read_elements(self, scope: Scope, card: Card) -> None:
        kind, rows = card.name("TYPE").upper(), card.rows()
        if WITHOUT_EXTENT.match(kind):
            warn(f"{len(rows)} elements of the type {kind} are left out")
            numbers, indices = [int(row[0]) for row in rows], [-1] * len(rows)
        else:
            shape, count = _element_type(kind)
            if shape == "line":  # A beam may have a node for its orientation; its middle is second.
                rows = [row[:3] if count == 2 else row[:2] + row[3:1:-1] for row in rows]
            words = [word for row in rows for word in row]
            if len(words) % (count + 1):
                raise MeshError(f"an element does not have {count} nodes")
            numbers = list(map(int, words[:: count + 1]))
            del words[:: count + 1]
            nodes = np.array(self._find(scope, "NSET", words), np.int64).reshape(-1, count)
            indices = self.model.add_block(shape, nodes, "abaqus", np.array(numbers)).tolist()
        scope.indices["ELSET"].update(zip(numbers, indices, strict=True))
        if "ELSET" in card.options:
            scope.extend("ELSET", card.name("ELSET"), indices)

    def _find(self, scope: Scope, kind: str, words: Iterable[str]) -> list[int]:
        """The nodes or elements that numbers and names stand for, which may be INSTANCE.NAME."""
        found: list[int] = []
        indices = scope.indices[kind]
        for word in filter(None, words):
            if word.isdecimal() and int(word) in indices:
                found.append(indices[int(word)])
                continue
            name = word.replace('"', "").upper()
            instance, _, rest = name.partition(".")
            if (kind, name) in scope.sets:
                found += dict.fromkeys(scope.sets[kind, name])
            elif rest and instance in self.scopes:
                found += self._find(self.scopes[instance], kind, [rest])
            else:
                raise MeshError(
                    f"there is no {'node' if kind == 'NSET' else 'element'} or set {word}"
                )
        return found

    def _read_set(self, scope: Scope, card: Card) -> None:
        kind, instance = card.keyword, card.options.get("INSTANCE", scope.name).upper()
        if instance not in self.scopes:
            raise MeshError(f"there is no instance {instance}")
        source, members = self.scopes[instance], []
        if kind == "NSET" and "ELSET" in card.options:
            elements = _kept(self._find(source, "ELSET", [card.name("ELSET")]))
            for block, positions in self.model.by_block(elements):
                members += np.unique(block.nodes[elements[positions] - block.first]).tolist()
        for row in card.rows():
            if "GENERATE" in card.options:
                first, last, step = map(int, [*row, "1"][:3])
                known, wanted = source.indices[kind], range(first, last + 1, step)
                shorter = wanted if len(wanted) < len(known) else known
                members += [known[n] for n in shorter if n in known and n in wanted]
            else:
                members += self._find(source, kind, row)
        scope.extend(kind, card.name(kind), members, "INTERNAL" not in card.options)

    def _read_surface(self, scope: Scope, card: Card) -> None:
        kind, name = card.options.get("TYPE", "ELEMENT").upper(), card.name("NAME")
        if kind == "NODE":
            scope.extend("NSET", name, self._find(scope, "NSET", [row[0] for row in card.rows()]))
            return
        if kind != "ELEMENT" or {"COMBINE", "CROP"} & set(card.options):
            warn(f"the surface {name} is left out, since it does not list faces of elements")
            return
        faces: dict[str, list[int]] = {}
        for row in card.rows():
            faces.setdefault([*row, ""][1].upper(), []).extend(self._find(scope, "ELSET", row[:1]))
        wanted = []
        for face, members in faces.items():
            elements = _kept(members)
            for block, positions in self.model.by_block(elements):
                rows = elements[positions] - block.first
                wanted += self._faces(block, face, rows)
        scope.extend("SURFACE", name, self.model.add_sides(wanted).tolist())

    def _faces(self, block: Block, face: str, rows: Integers) -> list[tuple[Block, str, Integers]]:
        sides = cells.SIDES[block.shape].split()
        is_shell = block.dimension < 3 and (block.dimension < self.model.dimension or face != "")
        if face in ("SPOS", "SNEG", "") and is_shell:
            return [(block, "0123"[: len(cells.CORNERS[block.shape])], rows)]
        if face == "":
            return [
                (block, word, rows[self.model.is_boundary(block, word, rows)]) for word in sides
            ]
        found = re.fullmatch(r"(?:S|E|END)([1-6])", face)
        if not found or int(found[1]) > len(sides):
            raise MeshError(f"a {block.shape} has no face {face}")
        return [(block, sides[int(FACES.get(block.shape, "0123")[int(found[1]) - 1])], rows)]

    def _add_groups(self) -> None:
        """A name that several scopes have is INSTANCE.NAME in an instance."""
        uses = Counter(key for scope in self.scopes.values() for key in scope.shown)
        for kind in ("ELSET", "SURFACE", "NSET"):
            for scope in self.scopes.values():
                for key, name in scope.shown.items():
                    whole = f"{scope.name}.{name}" if scope.name and uses[key] > 1 else name
                    if key[0] == kind:
                        add = self.model.add_node_set if kind == "NSET" else self.model.add_group
                        add(whole, None, _kept(scope.sets[key]))


def _kept(indices: list[int]) -> Integers:
    given = np.array(indices, np.int64)
    return given[given >= 0]


def read(path: FilePath) -> Model:
    """Element sets, surfaces and node sets become groups, but for those marked as internal."""
    cards: list[Card] = []
    _read_cards(Path(path), cards)
    _check_ends(cards)
    return Reader(_find_scopes(cards)).model

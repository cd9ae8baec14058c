"""A table of locations: ids, and whatever is known of each."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from ..errors import InputError, examples
from .cells import Cells
from .column import Column, plain
from .coordinates import read_coordinates
from .dialect import Dialect
from .header import Header, bare_key, key
from .ids import ID_NAMES, clean_id
from .table import Table

MAX_LOCATIONS = 250_000
LONGITUDES, LATITUDES = ("lon", "long", "lng", "longitude"), ("lat", "latitude")
POSITIONS = (
    (LONGITUDES, LATITUDES),
    (("x",), ("y",)),
    (("easting",), ("northing",)),
    (("utm x",), ("utm y",)),
)
_LONGITUDE = re.compile(r"(?i:longitud|(?<![a-z])(lon|long|lng)(?![a-z]))|[a-z]Lo?ng?(?![a-z])")


@dataclass(frozen=True, eq=False)
class Locations:
    """Sorted by id, so that a file's row order decides nothing. Every column is kept, as text."""

    file: str
    id_name: str
    ids: list[str]
    rows: list[int]
    decimal: str
    cells: dict[str, str]
    """Each column as a JSON list, so that only the ones in use are ever unpacked."""
    others: dict[str, str] = field(default_factory=dict)
    """The `decimal` of each column that is not from `file`."""
    distances: list[str] = field(default_factory=list)
    """Columns that are known to be distances, although their twins have been renewed."""

    @classmethod
    def read(cls, table: Table, id_name: str | None) -> Locations:
        id_name = table.need(id_name, ("id", *(n for n in ID_NAMES if n != "id")), "id")
        columns = table.load(name for name in table.names if table.names.count(name) == 1)
        source = columns[id_name]
        if len(source) > MAX_LOCATIONS:
            raise InputError(
                f"{table.file} has {len(source):,} rows. The limit is {MAX_LOCATIONS:,}."
            )
        ids = [clean_id(text) for text in source.cells]
        cleaned = Cells.of(ids)
        source.refuse(cleaned.blank, "is empty. Give each location an id.")
        _, codes = cleaned.distinct()
        if (again := codes != np.arange(len(codes))).any():
            k = int(again.argmax())
            raise source.error(
                k, f"is also in row {source.rows[codes[k]]}. Give each location one row."
            )
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__))
        cells = {name: json.dumps(list(column.cells[order])) for name, column in columns.items()}
        for name in set(table.names) - cells.keys():
            table.notes.append(
                f'{table.file}: the columns called "{name}" are left out, as there are several.'
            )
        table.notes += table.encoding_note(chain(ids, *(c.cells for c in columns.values())))
        return cls(
            table.file,
            id_name,
            [ids[k] for k in order.tolist()],
            source.rows[order].tolist(),
            source.decimal,
            cells,
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Locations:
        head, *columns = data.decode().split("\n")
        described = json.loads(head)
        return cls(**described | {"cells": dict(zip(described["cells"], columns, strict=True))})

    def to_bytes(self) -> bytes:
        """JSON lines: everything but the cells, then one line for each column."""
        head = json.dumps(vars(self) | {"cells": list(self.cells)})
        return "\n".join([head, *self.cells.values()]).encode()

    @property
    def header(self) -> Header:
        return Header(self.file, list(self.cells))

    def column(self, name: str, option: str) -> Column:
        name = self.header.find(name, option)
        cells = Cells.of(json.loads(self.cells[name]))
        if name in self.others:
            return Column("The locations", name, cells, np.array(self.ids), self.others[name])
        return Column(self.file, name, cells, np.array(self.rows), self.decimal)

    def with_columns(self, columns: Mapping[str, Sequence[str]], decimal: str) -> Locations:
        """With these too, in the order of `ids`, and in place of any of their names."""
        taken = set(map(key, columns))
        cells = {name: texts for name, texts in self.cells.items() if key(name) not in taken}
        others = {name: mark for name, mark in self.others.items() if name in cells}
        return replace(
            self,
            distances=[name for name in cells if self.is_distance(name)],
            cells=cells | {name: json.dumps(list(texts)) for name, texts in columns.items()},
            others=others | dict.fromkeys(columns, decimal),
        )

    def is_distance(self, name: str) -> bool:
        """By its name; or as the twin of a column of kilometres that `grid` made."""
        words = re.findall(r"[^\W_]+", plain(name))
        by_name = words[:2] == ["km", "to"] or not {"dist", "distance"}.isdisjoint(words)
        of_layer = name.endswith("_km") and name.removesuffix("_km") in self.cells
        twin = name in self.distances or self.cells[name] == self.cells.get(f"{name}_km")
        return by_name or of_layer or twin

    def positions(self, names: Sequence[str] | None) -> tuple[np.ndarray | None, bool]:
        """Each location's (x, y) from two columns, if any, and whether they are in degrees."""
        if names is None:
            xs, ys = position_columns(self.header)
            names = xs + ys if len(xs) == len(ys) == 1 else []
        if not names:
            return None, False
        if len(names) != 2:
            raise InputError(f"coords is {examples(names)}. Name two columns: lon,lat.", "coords")
        if bare_key(names[0]) in (*LATITUDES, "y", "northing"):
            names = names[::-1]
        x, y = (self.column(name, "coords") for name in names)
        fix = "Enter the position, or plan without positions: --coords none."
        xy = np.c_[read_coordinates(x, fix), read_coordinates(y, fix)]
        degrees = bool(_LONGITUDE.search(x.name))
        if degrees:
            wrong = "If the columns are swapped, swap their names. If in metres, call them x and y."
            x.refuse(np.abs(xy[:, 0]) > 360, f"is not a longitude. {wrong}")
            y.refuse(np.abs(xy[:, 1]) > 90, f"is not a latitude. {wrong}")
        return xy, degrees


def read_locations(
    path: Path, id_name: str | None, expect: Iterable[str], dialect: Dialect
) -> tuple[Locations, list[str]]:
    """The locations in a CSV file or workbook, and notes on what was passed over."""
    table = Table.read(path, (id_name, *ID_NAMES, *expect), dialect)
    return Locations.read(table, id_name), table.notes


def position_columns(header: Header) -> tuple[list[str], list[str]]:
    """Those that may be x, and y. They go in pairs, as R calls its row numbers X."""
    for usual in POSITIONS:
        xs, ys = map(header.matching, usual)
        if xs and ys:
            return xs, ys
    return [], []


def on_a_plane(lon_lat: np.ndarray) -> np.ndarray:
    """Degrees as kilometres east and north of their middle: near enough, to find neighbours."""
    lon, lat = lon_lat.T
    east = (lon - lon[0] + 180) % 360 - 180
    return 111.2 * np.c_[(east - east.mean()) * np.cos(np.radians(lat.mean())), lat - lat.mean()]

"""A first look at a file, so that its columns can be chosen."""

from collections.abc import Collection
from pathlib import Path

from .dialect import Dialect
from .formats import format_of
from .header import bare_key, key
from .ids import ID_NAMES
from .locations import LATITUDES, LONGITUDES
from .log import DATE_NAMES, EFFORT_NAMES, FINDS_NAMES
from .table import Table

USUAL = (*ID_NAMES, *DATE_NAMES, *EFFORT_NAMES, *FINDS_NAMES, *LONGITUDES, *LATITUDES, "x", "y")
ROWS = 4


def table_in(path: Path, crs: str | None, dialect: Dialect) -> Table | None:
    """None for a file that has no columns to choose from."""
    reads = format_of(path).reads
    if reads == "map":
        from .gis.layers import read_layer

        return read_layer(path, crs, dialect).table
    return Table.read(path, USUAL, dialect) if reads == "table" else None


def first_rows(table: Table, chosen: Collection[str]) -> list[list[str]]:
    """The header and a few rows, of the columns that may be read. Others may name people."""
    usual = set(map(key, USUAL))
    shown = [k for k, name in enumerate(table.names) if name in chosen or bare_key(name) in usual]
    return (
        [[row[k] for k in shown] for row in [table.names, *table.first_rows(ROWS)]] if shown else []
    )

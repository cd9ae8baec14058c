"""A first look at a file, so that its columns can be chosen."""

from pathlib import Path

from .dialect import Dialect
from .formats import format_of
from .ids import ID_NAMES
from .locations import LATITUDES, LONGITUDES
from .log import DATE_NAMES, EFFORT_NAMES, FINDS_NAMES
from .table import Table

USUAL = (*ID_NAMES, *DATE_NAMES, *EFFORT_NAMES, *FINDS_NAMES, *LONGITUDES, *LATITUDES, "x", "y")


def preview(path: Path, crs: str | None, dialect: Dialect) -> tuple[list[str], list[list[str]]]:
    """The column names, and the first few rows."""
    if format_of(path).reads == "points":
        return [], []
    if format_of(path).reads == "map":
        from .gis.layers import read_layer

        table = read_layer(path, crs, dialect).table
    else:
        table = Table.read(path, USUAL, dialect)
    return table.names, table.first_rows(4)

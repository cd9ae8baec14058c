"""Notes on the parts of a log that are not recorded, where they suggest that something is lost."""

import re
from dataclasses import replace

import numpy as np

from ..errors import InputError, amount, examples
from .cells import Cells
from .column import Column
from .numbers import read_numbers
from .table import Table
from .units import in_hours


def on_total(column: Column, values: np.ndarray) -> list[str]:
    """A total that its rows do not give may mean that some were lost, or were misread."""
    foot = replace(column, cells=Cells.of([column.total]), rows=column.rows[-1:], spare=1)
    try:
        (total,) = read_numbers(in_hours(foot), "", blank=True)
    except InputError:
        return []
    if not abs(total - values.sum()) > 0.5 + 0.001 * total:  # Totals are often rounded.
        return []
    return [
        f'{column.file}: the total under "{column.name}" is {column.total}, but its rows add up '
        f"to {amount(values.sum())}. The rows are what is recorded."
    ]


def on_unread(table: Table, read: list[str], finds: str) -> list[str]:
    """Other columns of small whole numbers may be further kinds of find."""
    columns = zip(table.names, zip(*table.first_rows(100), strict=True), strict=False)
    counts = [name for name, cells in columns if name not in read and _are_counts(cells)]
    if not counts:
        return []
    return [
        f"Not read: {examples(counts)}. If that is finds too, record again with "
        f'--replace, and give "{finds},{counts[0]}" to --finds.'
    ]


def _are_counts(cells: tuple[str, ...]) -> bool:
    return any(cells) and all(re.fullmatch(r"(\d{1,3}(\.0)?)?", cell.strip()) for cell in cells)

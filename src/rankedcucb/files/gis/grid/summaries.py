"""The columns that users' layers give, filled where they ask, and described."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ....errors import InputError, amount, examples, plural
from ...dialect import Dialect
from ...formats import format_of
from ...header import key
from ...numbers import read_number
from ...sources import Source
from .areas import Areas
from .column import Summary
from .rasters import from_raster
from .vectors import from_vectors

RESERVED = ("id", "fid", "geom", "geometry", "area_km2")


def summarised(
    areas: Areas,
    sources: Sequence[Source],
    fill: Mapping[str, Any],
    crs: str | None,
    dialect: Dialect,
    taken: Sequence[str] = (),
) -> tuple[dict[str, list[Any]], list[str]]:
    """The columns, and a line about each. A layer's `fill` holds for all of its columns."""
    columns: dict[str, list[Any]] = {}
    notes, filled = [], {key(name): value for name, value in fill.items()}
    for source in sources:
        summaries, more = _of_layer(source, areas, crs, dialect)
        for summary in summaries:
            if key(summary.name) in map(key, (*RESERVED, *taken, *columns)):
                raise InputError(f'The name "{summary.name}" is taken. Choose another.', "layer")
            given = filled.get(key(summary.name), filled.get(key(source.name)))
            columns[summary.name], line = _finished(summary, given)
            notes.append(line)
        notes += more
    known = {key(name) for name in (*columns, *(source.name for source in sources))}
    if unknown := [name for name in fill if key(name) not in known]:
        raise InputError(f'fill names "{unknown[0]}", which is not a layer.', "fill")
    return columns, notes


def _of_layer(
    source: Source, areas: Areas, crs: str | None, dialect: Dialect
) -> tuple[list[Summary], list[str]]:
    notes: list[str] = []
    if format_of(source.path).reads == "raster":
        summaries = from_raster(source, areas, crs)
    else:
        summaries, notes = from_vectors(source, areas, crs, dialect)
    if all(_empty(summary).all() for summary in summaries):
        raise InputError(
            f"{source.path.name} misses the park. Check its coordinate system and its area.",
            "layer",
        )
    return summaries, notes


def _finished(summary: Summary, fill: Any) -> tuple[list[Any], str]:
    name, values, empty = summary.name, summary.values.copy(), _empty(summary)
    is_text, line = values.dtype == object, f"{name}: {summary.meaning}"
    if is_text:
        line += f": {examples(sorted(set(values[~empty])), 8)}."
    elif empty.all():
        line += "."
    else:
        line += f", from {amount(np.nanmin(values))} to {amount(np.nanmax(values))}."
    if empty.any():
        line += f" {plural(empty.sum(), 'cell')} with no data, "
        if fill is None:
            line += f"left empty (--fill {name}={'other' if is_text else 0} would fill them)."
        else:
            values[empty] = str(fill) if is_text else read_number(str(fill), "fill")
            line += f"set to {fill}."
    return values.tolist() if is_text else [float(f"{v:.7g}") for v in values.tolist()], line


def _empty(summary: Summary) -> np.ndarray:
    values = summary.values
    return values == "" if values.dtype == object else np.isnan(values)

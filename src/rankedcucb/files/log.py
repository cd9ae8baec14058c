"""A patrol log: a table of effort and finds by location and date."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path

import numpy as np

from ..errors import InputError, examples, plural
from .column import Column, distinct
from .dates import read_moments, read_span
from .dialect import Dialect
from .header import key
from .ids import ID_NAMES, read_ids
from .numbers import read_numbers
from .records import RECORD
from .table import Table
from .units import read_effort
from .zones import local_days

EFFORT_NAMES = ("effort", "km", "distance", "patrol km", "hours", "inspections", "visits")
FINDS_NAMES = ("finds", "found", "snares", "detections", "violations", "count")
DATE_NAMES = ("date", "day", "month", "period", "week", "patrol date", "datetime", "timestamp")


@dataclass(frozen=True, eq=False)
class Log:
    records: np.ndarray
    notes: list[str] = field(default_factory=list)
    dates: Column | None = None
    """Where each record's date was read, for messages."""


def read_log(
    path: Path,
    ids: Sequence[str],
    *,
    id_name: str,
    location: str | None = None,
    effort: str | None = None,
    finds: str | None = None,
    date: str | None = None,
    period: str | None = None,
    skip_unknown: bool = False,
    zone: tzinfo | None = None,
    unit: str | None = None,
    dialect: Dialect,
) -> Log:
    """Read a log whose locations are among `ids`. `id_name` heads them in the locations table."""
    if date and period:
        raise InputError("Give --date for a column of dates, or --period, but not both.", "period")
    named = (location, effort, finds, date, id_name)
    table = Table.read(path, (*named, *ID_NAMES, *EFFORT_NAMES, *FINDS_NAMES, *DATE_NAMES), dialect)
    location = _location_column(table, location, id_name)
    effort = table.need(effort, EFFORT_NAMES, "effort")
    finds = table.need(finds, FINDS_NAMES, "finds")
    parts = [] if period else _date_parts(table, date)
    date = None if period else parts[-1] if parts else table.choose(date, DATE_NAMES, "date")
    if not period and date is None:
        raise InputError(
            f"{table.file}: which column is the date? Name it with --date, or date the whole file "
            f"with --period 2026-03. {table.listing()}",
            "date",
        )
    if len({location, effort, finds}) < 3:
        raise InputError("Location, effort and finds must be three different columns.", "finds")

    columns = table.load([location, effort, finds, date, *parts])
    if parts:
        columns[parts[-1]] = _joined([columns[name] for name in parts])
    where = read_ids(columns[location], ids)
    if left_out := int((where < 0).sum()):
        names = distinct(columns[location].cells[where < 0])[0]
        summary = f"{plural(left_out, 'row')} at {plural(len(names), 'unknown location')}"
        if not skip_unknown or left_out == len(where):
            raise columns[location].error(
                int((where < 0).argmax()),
                f"is not a location of this campaign. The file has {summary}: {examples(names)}. "
                "Correct them, add them with set --locations"
                + (", or leave them out with --skip-unknown." if left_out < len(where) else "."),
                "skip_unknown",
            )
        table.notes.append(f"Left out {summary}: {examples(names)}.")
        columns = {name: column[where >= 0] for name, column in columns.items()}

    records = np.empty(len(where) - left_out, RECORD)
    records["location"] = where[where >= 0]
    records["effort"] = read_effort(columns[effort], unit)
    records["finds"] = read_finds(columns[finds])
    if date is None:
        records["first"], records["last"] = read_span(str(period), "period")
    else:
        moments = read_moments(columns[date], dialect.date_order)
        records["first"], records["last"] = local_days(moments, zone)
    return Log(records, table.notes, columns.get(date or ""))


def read_efforts(
    path: Path,
    ids: Sequence[str],
    *,
    id_name: str,
    location: str | None = None,
    effort: str | None = None,
    dialect: Dialect,
) -> np.ndarray:
    """The effort that a plan gives to each of `ids`. Rows for one location add up."""
    table = Table.read(path, (location, effort, id_name, *ID_NAMES, *EFFORT_NAMES), dialect)
    location = _location_column(table, location, id_name)
    effort = table.need(effort, EFFORT_NAMES, "effort")
    columns = table.load([location, effort])
    where = read_ids(columns[location], ids)
    columns[location].refuse(where < 0, "is not a location in use in this campaign.")
    return np.bincount(where, read_numbers(columns[effort], "Enter the effort, or 0."), len(ids))


def read_finds(column: Column) -> np.ndarray:
    finds = read_numbers(column, "Enter how many were found, or 0 if none.", yes_no=True)
    column.refuse(finds % 1 > 0, "is not a whole number. Enter how many were found.")
    return finds


def _date_parts(table: Table, date: str | None) -> list[str]:
    """The columns year, month and perhaps day, if the date is spread over them."""
    parts = table.matching(["year", "month", "day"])
    spread = [key(name) for name in parts[:2]] == ["year", "month"]
    if not spread or (
        table.matching(["date"]) if date is None else table.find(date, "date") not in parts
    ):
        return []
    return parts


def _joined(parts: list[Column]) -> Column:
    """Dates from their parts. A last part that has a year of its own stands alone."""
    cells = parts[0].cells
    for part in parts[1:]:
        whole = np.strings.find(part.cells, parts[0].cells) >= 0
        cells = np.where(whole, part.cells, cells + "-" + part.cells)
    return replace(parts[-1], cells=cells)


def _location_column(table: Table, name: str | None, id_name: str) -> str:
    # In a log, "id" is as likely to number the rows as to name the place.
    usual = {key(usual): usual for usual in (id_name, *ID_NAMES) if key(usual) != "id"}
    return table.choose(name, list(usual.values()), "location") or table.need(
        None, ["id"], "location"
    )

"""A patrol log: a table of effort and finds by location and date."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, examples, plural
from .cells import Cells
from .column import Column, plain
from .dates import dated_outside, in_full, read_moments, read_span
from .dialect import Dialect
from .facts import ANY_KIND, log_rows
from .header import bare_key, key
from .ids import ID_NAMES, read_ids
from .numbers import read_numbers
from .table import Table
from .units import read_effort
from .unread import on_total, on_unread
from .zones import by_clock, local_days, offset_in_header

EFFORT_NAMES = ("effort", "km", "distance", "patrol km", "hours", "inspections", "visits")
FINDS_NAMES = ("finds", "found", "snares", "detections", "violations", "count")
NO_KIND = ("finds", "find", "found", "detections", "count", "n", "number", "total")
DATE_NAMES = ("date", "day", "month", "period", "week", "patrol date", "datetime", "timestamp")
WHOLE_DATES = ("date", "patrol date")
MONTH_NAMES = ("month", "mois", "mes", "mês", "monat", "bulan")
_WEEK = re.compile("week|semaine|semana|woche")


@dataclass(frozen=True)
class LogColumns:
    """What the user has said of a log. What is left out goes by the header."""

    location: str | None = None
    effort: str | None = None
    finds: str | None = None
    """One column, or one for each kind, with commas between."""
    date: str | None = None
    period: str | None = None
    skip_unknown: bool = False
    no_finds: bool = False
    """It gives effort alone."""


@dataclass(frozen=True, eq=False)
class Log:
    rows: np.ndarray
    """As `facts.log_rows` makes them."""
    unit: str | None
    """The one that the file names."""
    table: Table
    dates: Column | None
    """Where each row's date was read, for messages."""


def read_log(
    path: Path,
    ids: Sequence[str],
    given: LogColumns,
    *,
    id_name: str,
    zone: tzinfo | None = None,
    clock: tzinfo | None = None,
    unit: str | None = None,
    dialect: Dialect,
) -> Log:
    """Read a log whose locations are among `ids`. `id_name` heads them in the locations table.

    `zone` is the park's, and `clock` that of times which state none.
    """
    named = (given.location, given.effort, *(given.finds or "").split(","), given.date, id_name)
    table = Table.read(path, (*named, *ID_NAMES, *EFFORT_NAMES, *FINDS_NAMES, *DATE_NAMES), dialect)
    location = _location_column(table, given.location, id_name)
    effort = table.need(given.effort, EFFORT_NAMES, "effort")
    finds, when = _finds_columns(table, given), _date_columns(table, given)
    if len({location, effort, *finds.values()}) < 2 + len(finds):
        raise InputError("Location, effort and finds must be different columns.", "finds")

    columns = table.load([location, effort, *finds.values(), *when], checksum=True)
    where = read_ids(columns[location], ids)
    table.notes += table.encoding_note(columns[location].cells)
    if (where < 0).any():
        _refuse_second_header(columns[location][where < 0])
        table.notes.append(_left_out(table, columns[location], where < 0, given.skip_unknown))
        columns = {name: column[where >= 0] for name, column in columns.items()}

    if len(when) > 1 and not given.period:
        for name in when:
            columns[name].refuse(columns[name].cells.blank, "is empty. Enter it in every row.")
    dates = _joined([columns[name] for name in when]) if when else None
    if given.period and dates is not None:
        _refuse_other_dates(dates, given.period, dialect.date_order)
        dates = None
    with ThreadPoolExecutor(1) as pool:  # Dates take about as long as all the rest.
        days = pool.submit(_days, dates, given.period, dialect, zone, clock)
        rows = log_rows(len(columns[location]), finds or [ANY_KIND])
        rows["location"] = where[where >= 0]
        rows["effort"], stated = read_effort(columns[effort], unit)
        for kind, name in finds.items():
            rows[kind] = read_finds(columns[name])
        rows["first"], rows["last"] = days.result()
    for field, name in {"effort": effort, **finds}.items():
        if columns[name].total and len(rows) == len(where):
            table.notes += on_total(columns[name], rows[field])
    if finds and not given.finds:
        table.notes += on_unread(table, list(columns), *finds.values())
    return Log(rows, stated, table, dates)


def _refuse_other_dates(dates: Column, period: str, order: str | None) -> None:
    """`period` may stand in for dates that are missing or unreadable, but not move good ones."""
    dates.refuse(
        dated_outside(dates, read_span(period, "period"), order),
        f"is not in {period}, and --period would move it there. Leave out --period to use the "
        "file's own dates; or, if they are wrong, remove them.",
        "period",
    )


def _days(
    dates: Column | None,
    period: str | None,
    dialect: Dialect,
    zone: tzinfo | None,
    clock: tzinfo | None,
) -> tuple[Any, Any]:
    """The first and the last day of each row, or of them all."""
    if dates is None:
        return read_span(str(period), "period")
    moments = read_moments(dates, dialect.date_order)
    if (ahead := offset_in_header(f"{dates.name} {dates.unit}")) is not None:
        clock = timezone(timedelta(seconds=ahead))
    return local_days(by_clock(moments, clock) if clock else moments, zone)


def kind_field(column: str) -> str:
    """The field for finds of the kind that a column's name gives."""
    words = re.sub(r"[(\[].*[)\]]$", "", plain(column)).replace("_", " ").split()
    return f"{ANY_KIND}:{' '.join(words)}"


def _qualified_field(column: str) -> str:
    """As `kind_field`, where the brackets count: "Snares (old)", or "Finds (camps)"."""
    text = plain(column.replace("_", " "))
    if bare_key(text) in NO_KIND and (kind := re.search(r"[(\[](.+)[)\]]$", text)):
        text = kind[1]
    return f"{ANY_KIND}:{text}"


def read_efforts(
    path: Path,
    ids: Sequence[str],
    *,
    id_name: str,
    location: str | None = None,
    effort: str | None = None,
    unit: str | None = None,
    dialect: Dialect,
) -> np.ndarray:
    """The effort that a plan gives to each of `ids`. Rows for one location add up."""
    table = Table.read(path, (location, effort, id_name, *ID_NAMES, *EFFORT_NAMES), dialect)
    location = _location_column(table, location, id_name)
    effort = table.need(effort, EFFORT_NAMES, "effort")
    columns = table.load([location, effort])
    where = read_ids(columns[location], ids)
    columns[location].refuse(where < 0, "is not a location in use in this campaign.")
    return np.bincount(where, read_effort(columns[effort], unit)[0], len(ids))


def read_finds(column: Column) -> np.ndarray:
    column.refuse_merged()
    finds = read_numbers(column, "Enter how many were found, or 0 if none.", yes_no=True)
    column.refuse(finds != finds.round(), "is not a whole number. Enter how many were found.")
    return finds


def _finds_columns(table: Table, given: LogColumns) -> dict[str, str]:
    """Each kind's field, and its column."""
    named = given.finds
    if given.no_finds:
        if named or table.matching(FINDS_NAMES):
            raise InputError(f"{table.file} has finds, so leave out --no-finds.", "no_finds")
        return {}
    texts = [text for text in (named or "").split(",") if text.strip()]
    if len(texts) < 2 or table.matching([str(named)]):
        names = [table.need(named, FINDS_NAMES, "finds")]
    else:
        names = [table.find(text, "finds") for text in texts]
    if len(names) == 1 and bare_key(names[0]) in NO_KIND:
        return {ANY_KIND: names[0]}
    fields = {kind_field(name): name for name in names}
    # What is in brackets is then no unit, but says which kind.
    if len(fields) < len(names) or any(bare_key(name) in NO_KIND for name in names):
        fields = {_qualified_field(name): name for name in names}
    if len(fields) < len(names):
        raise InputError(f'finds is "{named}", which names one kind twice.', "finds")
    return fields


def _date_columns(table: Table, given: LogColumns) -> list[str]:
    """The date, or its parts. There need be none if the user has dated the whole file."""
    if given.period:
        if given.date:
            raise InputError(
                "Give --date for a column of dates, or --period, but not both.", "period"
            )
        return _date_parts(table, None) or table.matching(DATE_NAMES)[:1]
    if parts := _date_parts(table, given.date):
        return parts
    names: Sequence[str] = DATE_NAMES
    if table.matching(["year"]) and table.matching(WHOLE_DATES):  # "Month" is then only a part.
        names = WHOLE_DATES
    if date := table.choose(given.date, names, "date"):
        return [date]
    raise InputError(
        f"{table.file}: which column is the date? Name it with --date, or date the whole file "
        f"with --period 2026-03. {table.listing()}",
        "date",
    )


def _refuse_second_header(unknown: Column) -> None:
    texts, codes = unknown.cells.distinct()
    unknown.refuse(
        np.array([key(text) == key(unknown.name) for text in texts])[codes],
        "is a second header. Put all rows under one, or give each part a file of its own.",
    )


def _left_out(table: Table, locations: Column, unknown: np.ndarray, allowed: bool) -> str:
    """A note of the rows at unknown locations, if they may be left out."""
    names = locations.cells[unknown].distinct()[0]
    summary = f"{plural(unknown.sum(), 'row')} at {plural(len(names), 'unknown location')}"
    if allowed and not unknown.all():
        return f"Left out {summary}: {examples(names)}."
    fix = "Correct them, add them with set --locations"
    fix += "." if unknown.all() else ", or leave them out with --skip-unknown."
    raise locations.error(
        int(unknown.argmax()),
        f"is not a location of this campaign. The file has {summary}: {examples(names)}. "
        + " ".join([fix, *table.encoding_note(names)]),
        "skip_unknown",
    )


def _date_parts(table: Table, date: str | None) -> list[str]:
    """The columns year, month and perhaps day, if the date is spread over them."""
    parts = table.matching(["year", "month", "day"])
    spread = [key(name) for name in parts[:2]] == ["year", "month"]
    if not spread or (
        table.matching(WHOLE_DATES) if date is None else table.find(date, "date") not in parts
    ):
        return []
    return parts


def _joined(parts: list[Column]) -> Column:
    """Dates from their parts. A last part that has a year of its own stands alone."""
    if len(parts) == 1:
        if _WEEK.search(plain(parts[0].name)):
            return _as_weeks(parts[0])
        return _as_months(parts[0]) if bare_key(parts[0].name) in MONTH_NAMES else parts[0]
    texts, codes = Cells.side_by_side([part.cells for part in parts], "\n").distinct()
    dates = []
    for year, *others in (text.split("\n") for text in texts):
        date = in_full(year)
        for part in others:
            date = part if year in part and len(part) > 2 else f"{date}-{part}"
        dates.append(date if year and all(others) else "")
    return replace(parts[-1], cells=Cells.of(dates)[codes])


def _as_weeks(column: Column) -> Column:
    """In a column of weeks, 2026-09 is the ninth of those, and not September."""
    texts, codes = column.cells.distinct()
    weeks = [re.sub(r"^(20\d\d)[-/._ ]?(\d\d?)$", r"\1-W\2", text) for text in texts]
    weeks = [re.sub(r"^(\d\d?)[-/._ ](20\d\d)$", r"\2-W\1", text) for text in weeks]
    return replace(column, cells=Cells.of(weeks)[codes])


def _as_months(column: Column) -> Column:
    """A spreadsheet keeps "Mar 2026" as the first of that month."""
    texts, codes = column.cells.distinct()
    firsts = [re.fullmatch(r"(\d{4}-\d\d)-01([ T]00:00:00)?", text) for text in texts]
    if not all(firsts):
        return column
    return replace(column, cells=Cells.of([first[1] for first in firsts if first])[codes])


def _location_column(table: Table, name: str | None, id_name: str) -> str:
    # In a log, "id" is as likely to number the rows as to name the place.
    usual = {key(usual): usual for usual in (id_name, *ID_NAMES) if key(usual) != "id"}
    return table.choose(name, list(usual.values()), "location") or table.need(
        None, ["id"], "location"
    )

"""All of a campaign's data as plain files: tables for people, and the history for `restore`."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...files.bulk import Coded, write_arrays
from ...files.column import Column
from ...files.dates import Span, date_of
from ...files.formats import delimited, geojson
from ...files.ids import guarded
from ...files.locations import Locations
from ...files.numbers import read_numbers
from ...files.output import whole_folder
from ...files.sheets import as_text
from ...files.terrain import Station
from ...rows import selected
from ..periods import Calendar
from ..totals.dated import distinct_spans, keys, summed
from .history import write_history
from .imports import standing_imports
from .issued import issued_targets
from .state import State
from .store import Store


def export(store: Store, folder: Path) -> list[str]:
    """Fill a folder that is new or empty. Returns the names of what is in it."""
    state = State.load(store)
    park = state.park
    snapshots = [Locations.from_bytes(part) for part in store.parts("locations").values()]
    plans = [
        {"period": period, "location": name, "effort": effort, "expected_finds": expected}
        for period, targets in sorted(issued_targets(store).items())
        for name, (effort, expected) in targets.items()
    ]
    changes = [{"made": c.made, "kind": c.kind, "summary": c.summary} for c in store.changes()]
    imports = [held.listed() | {"files": ", ".join(held.files)} for held in standing_imports(store)]
    tables = {
        "locations.csv": _table(park.locations),
        "retired-locations.csv": _columns(_retired(snapshots, set(park.ids))),
        "posts.csv": _columns(
            [_post(post) for post in park.terrain.land.posts] if park.terrain else []
        ),
        "plans.csv": _columns(plans),
        "changes.csv": _columns(changes),
        "imports.csv": _columns(imports),
    }
    with whole_folder(folder) as draft:
        for name, columns in tables.items():
            if any(columns.values()):
                delimited.write(draft / name, columns)
        _write_records(draft, state)
        if park.map is not None:
            geojson.write(draft / "map.geojson", {"location": park.ids}, park.map)
        (draft / "settings.json").write_text(json.dumps(state.settings.stored(), indent=1) + "\n")
        write_history(store, draft)
        return sorted(path.name for path in draft.iterdir())


def _columns(rows: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name, "") for row in rows] for name in names}


def _post(post: Station) -> dict[str, Any]:
    row = asdict(post)
    return {"post": row.pop("name")} | row


def _table(locations: Locations) -> dict[str, list[Any]]:
    columns = {name: _plain(locations.column(name, "out")) for name in locations.cells}
    return columns | {locations.id_name: locations.ids}


def _plain(column: Column) -> list[Any]:
    """Numbers in a spelling that reads the same in any file. Other text stays as it is."""
    cells = list(column.cells)
    if column.decimal in ("", ".", "point") and not any("," in cell for cell in cells):
        return cells
    with suppress(InputError):
        values = read_numbers(column, "", signed=True, blank=True).tolist()
        return list(map(_respelt, cells, values, strict=True))
    return cells


def _respelt(cell: str, value: float) -> str | float:
    """Only its marks change. What is no number, or reads so already, may be a code such as 007 or
    1.10; and letters may be a unit or a hemisphere."""
    if not any(map(str.isdecimal, cell)):
        return cell
    before, number, after = re.split(r"([-+−]?[.,]?\d(?:.*\d)?)", cell)
    if re.fullmatch(r"-?\d+(\.(\d\d?|\d{4,}))?", number):
        return cell
    return f"{before}{as_text(value)}{after}" if before or after else value


def _retired(snapshots: list[Locations], in_use: set[str]) -> list[dict[str, Any]]:
    """The last that was known of each retired location."""
    rows: dict[str, dict[str, Any]] = {}
    for snapshot in snapshots:
        if gone := [k for k, name in enumerate(snapshot.ids) if name not in in_use]:
            table = _table(snapshot)
            rows |= {
                snapshot.ids[k]: {name: cells[k] for name, cells in table.items()} for k in gone
            }
    return list(rows.values())


def _write_records(folder: Path, state: State) -> None:
    records, found = summed(state.records), state.totals.all_found()
    in_use = np.isin(records["location"], state.numbers)
    for name, rows in (
        ("log.csv", selected(records, in_use)),
        ("retired-log.csv", records[~in_use]),
    ):
        if len(rows):
            amounts = {amount: np.fmax(rows[amount], 0) for amount in ("effort", "finds")}
            write_arrays(folder / name, _dated(rows, state) | amounts)
    if len(found):
        found = found[np.argsort(keys(found), kind="stable")]
        kinds = Coded.of(found["kind"])
        columns = _dated(found, state) | {"kind": Coded([*map(guarded, kinds.texts)], kinds.codes)}
        write_arrays(folder / "finds.csv", columns | {"finds": found["count"]})


def _dated(rows: np.ndarray, state: State) -> dict[str, np.ndarray | Coded]:
    # Rows share few dates, so each is spelt out once.
    spans, codes = distinct_spans(rows)
    return {
        "location": Coded([*map(guarded, state.all_ids)], rows["location"]),
        "date": Coded([*map(_span_label, spans)], codes),
    }


def _span_label(span: Span) -> str:
    """The day, week, month, quarter or year, as the reader takes it."""
    first, further = span.first, span.last - span.first
    if further == 6:
        return date_of(first).strftime("%G-W%V")
    calendar = Calendar.of(
        "day" if not further else "month" if further < 31 else "quarter" if further < 92 else "year"
    )
    return calendar.label(int(calendar.period(first)))

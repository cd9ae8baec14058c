"""From format 1, which kept totals, to format 2. It runs inside one transaction.

Each `record` becomes an import of log rows, so every change can still be undone.
"""

import json
import re
from contextlib import suppress
from itertools import pairwise

import numpy as np

from ...errors import InputError
from ...files.facts import log_rows
from ..settings import Settings
from ..totals.dated import overlapping, summed
from ..totals.logs import log_digest, standing_rows
from ..totals.totals import Totals
from .imports import Import, Mode, all_imports
from .issued import Issued, in_id_order, save_issued
from .state import park_of
from .store import BLOBS, Change, Store

RECORD = log_rows(0).dtype


def from_format_1(store: Store) -> None:
    store.db.execute(BLOBS)
    changes = store.changes()
    _records_as_imports(store, changes)
    Totals(*standing_rows(all_imports(store), Totals().log, Totals().overruled)).save(store)
    for change in changes:
        finds = change.totals["total_finds"]
        more = {"walked_km": 0.0, "driven_km": 0.0, "finds_by_kind": {"": finds} if finds else {}}
        texts = json.dumps(Settings(**change.settings).stored()), json.dumps(change.totals | more)
        store.db.execute(
            "UPDATE changes SET settings = ?, totals = ? WHERE id = ?", (*texts, change.id)
        )
    for number, period, made, targets in store.db.execute("SELECT * FROM plans").fetchall():
        save_issued(store, _plan(store, changes, period, made, json.loads(targets)), number)


def _records_as_imports(store: Store, changes: list[Change]) -> None:
    """Format 1 kept the records that each change added, and the positions of those it removed."""
    added, removed, marks = (store.parts(name) for name in ("records", "removed", "marks"))
    store.db.execute("DELETE FROM parts WHERE name IN ('records', 'removed', 'marks')")
    entries = np.frombuffer(b"".join(added.values()), RECORD)
    stands, end = np.zeros(len(entries), bool), 0
    steps = [(before, change) for before, change in pairwise(changes) if change.id in added]
    for number, (before, change) in enumerate(steps, 1):
        rows = np.frombuffer(added[change.id], RECORD)
        gone = np.frombuffer(removed[change.id], "<i8")
        stands[end : end + len(rows)], end = True, end + len(rows)
        stands[gone] = False
        mode: Mode = "replace" if len(gone) else "add"
        if len(gone):
            rows = _touching(entries[stands], np.concatenate([rows, entries[gone]]))
        tracked = bool(marks[change.id]) and np.isfinite(rows["effort"]).any()
        new = Import(
            number,
            [re.sub(r"(?s)^Recorded (.*): [\d,]+ records? for .*", r"\1", change.summary)],
            mode,
            int(rows["first"].min()),
            int(rows["last"].max()),
            digest=log_digest(summed(rows)),
            unit="km" if tracked else None,
            effort=round(change.totals["total_effort"] - before.totals["total_effort"], 6),
            finds=change.totals["total_finds"] - before.totals["total_finds"],
        )
        held = np.frombuffer(marks[change.id], [("mark", "<u8")])
        store.add_parts(change.id, new.holding(log=rows, marks=held).parts())


def _touching(standing: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """All that stands at the places and dates of `rows`, and at those that these run into.

    To restate them is to remove just what format 1 removed.
    """
    touched = overlapping(standing, rows)
    while ((wider := overlapping(standing, standing[touched])) != touched).any():
        touched = wider
    return standing[touched]


def _plan(
    store: Store, changes: list[Change], period: str, made: str, targets: dict[str, list[float]]
) -> Issued:
    """Format 1 kept only the targets. The rest is from the locations as they were at the time."""
    ids = [*targets]
    columns: dict[str, list] = {}
    places = None
    mapped = store.with_part("locations")
    # Times are to the second, and the change that a plan rested on may have been undone since.
    for change in sorted(changes, key=lambda c: (c.made <= made, c.id), reverse=True):
        park = park_of(store, max(number for number in mapped if number <= change.id))
        if targets.keys() <= set(park.ids):
            settings = Settings(**change.settings)
            ids += [name for name in park.ids if name not in targets]
            if sectors := park.sectors(settings):
                columns["sector"] = [*map(dict(zip(park.ids, sectors, strict=True)).get, ids)]
            with suppress(InputError):  # Coordinates in metres need the gis extra.
                places = in_id_order(park.places(settings), park.ids)
            break
    effort, expected = ([targets.get(name, [0.0, 0.0])[k] for name in ids] for k in (0, 1))
    columns = {"location": ids, "effort": effort, **columns, "expected_finds": expected}
    return Issued(period, targets, columns, places, made=made)

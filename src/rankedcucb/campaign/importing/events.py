"""The events of an import: setting them against those held, and accounting for every row."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...errors import InputError, amount, examples, plural
from ...files.facts import ANY_KIND, DATED, EVENT, log_rows
from ...files.gis.events import EventFile
from ...files.zones import to_utc
from ..storage.imports import Import
from ..totals import derive, format1
from ..totals.dated import overlapping, span_text
from ..totals.events import SEEN, Meeting, as_seen, held_events, ids_recur, located, meet
from ..totals.ground import Ground
from ..totals.logs import restated_in_field
from .options import RecordOptions

ONLY_FINDS = 0.9  # of a track's fixes. With so many at finds, the rest of the walk is missing.
UNUSED = ("not matching", "outside the park", "with no position", "repeated")


class NewEvents:
    def __init__(
        self,
        files: list[EventFile],
        imports: Sequence[Import],
        ground: Ground,
        options: RecordOptions,
    ) -> None:
        _refuse_no_match(files, options)
        self._ground, self._options = ground, options
        self._held, marks = held_events(imports, ground), format1.held_marks(imports)
        self._restated = restated_in_field(imports, ANY_KIND)
        self._tally: Counter[str] = Counter()
        self._notes: list[str] = []
        self._meetings: list[tuple[EventFile, Meeting]] = []
        parts = []
        for number, file in enumerate(files):
            # A row that is no find is kept only if it may correct a report that was one.
            ids = set(self._held["id"]) - {""}
            known = np.array([name in ids for name in file.events["id"]], bool)
            kept = np.isfinite(file.events["count"]) | known
            parts.append(file.events[kept])
            parts[-1]["file"] = number
            meeting = meet(
                self._held, as_seen(parts[-1], ground, marks, options.mode), options.mode
            )
            self._meetings.append((file, meeting))
            self._count(file, meeting, file.labels[kept])
            self._held = meeting.outcome()
        self.kept = np.concatenate([np.empty(0, EVENT), *parts])
        self._seen = np.concatenate([np.empty(0, SEEN), *(m.new for _, m in self._meetings)])

    @property
    def own(self) -> np.ndarray:
        return located(self._seen, self._ground, log_rows(0))

    def found(self, restated: np.ndarray) -> np.ndarray:
        """All of the campaign's finds from events, with these in them."""
        return located(self._held, self._ground, restated)

    @property
    def corrected(self) -> int:
        return self._tally["corrected"]

    @property
    def account(self) -> list[str]:
        tally = self._tally
        if not self._meetings:
            return []
        parts = [f"{tally['used']:,} used, for {plural(tally['finds'], 'find')}"]
        parts += [f"{tally[why]:,} {why}" for why in UNUSED if tally[why]]
        return [
            f"Events: {tally['new']:,} new, {tally['held']:,} already held, "
            f"{tally['corrected']:,} corrected.",
            f"Rows of events: {tally['rows']:,} in all: {', '.join(parts)}.",
            *self._notes,
        ]

    def settle_corrections(self) -> None:
        """To change an event that is held needs --replace."""
        for file, meeting in self._meetings:
            if not self._options.add:
                _refuse_reused_ids(file.name, meeting.new)
            if self._options.replace and meeting.corrects_another and ids_recur(meeting.held):
                raise InputError(
                    f"{file.name} has an id that is held for another day or place. This campaign's "
                    "ids recur, so --replace might drop another event. Withdraw the import that is "
                    "wrong, and record this file with --add.",
                    "replace",
                )
            if len(meeting.corrected) and not self._options.replace:
                pair = meeting.corrected[0]
                was, now = meeting.held[pair["held"]], meeting.new[pair["new"]]
                further = "" if self._options.add else ", or --add if these are other events"
                raise InputError(
                    f"{file.name} differs from what is held for "
                    f"{plural(len(meeting.corrected), 'event')}. For example, "
                    f"{_described(was)} is now {_described(now)}. "
                    f"Use --replace if the file is right{further}.",
                    "replace",
                )

    def refuse_tracks_of_finds(self, new: Import, imports: Sequence[Import]) -> None:
        """An export that is filtered to finds has their waypoints, and none of the search."""
        if new.complete:
            return
        why = (
            "are the waypoints of finds, and no others. The search between them is missing, so "
            "every forecast would be far too high."
        )
        fix = (
            "record the patrols' tracks, or an export of all waypoints. "
            "If nothing is missing, say --complete."
        )
        if self._only_at(new, self._held):
            raise InputError(f"These tracks {why} Instead, {fix}", "complete")
        for held in derive.within(imports, new.first, new.last):
            if not held.complete and self._only_at(held, self._seen):
                raise InputError(
                    f"The tracks of import {held.number} {why} Withdraw it, and {fix}", "complete"
                )

    def _only_at(self, source: Import, events: np.ndarray) -> bool:
        finds = events[events["count"] > 0]
        if not source.has("fixes") or len(finds) < ONLY_FINDS * source.sizes["fixes"]:
            return False
        fixes = source.facts("fixes")
        at_finds = set(_spots(finds["utc"], finds))
        spots = _spots(to_utc(fixes["time"], fixes["ahead"], self._ground.zone), fixes)
        return sum(spot in at_finds for spot in spots) >= ONLY_FINDS * len(fixes)

    def _count(self, file: EventFile, meeting: Meeting, labels: np.ndarray) -> None:
        new = meeting.new
        where = self._ground.locate(new)
        finds, inside = np.isfinite(new["count"]), where >= 0
        used, changed = finds & inside, np.isin(np.arange(len(new)), meeting.corrected["new"])
        spans = np.zeros(len(new), DATED)
        spans["location"], spans["first"], spans["last"] = where, new["first"], new["last"]
        fresh = meeting.fresh & (~new["counted"] | overlapping(spans, self._restated))
        self._tally.update(
            {
                "rows": file.rows,
                "not matching": file.rows - file.matching,
                "repeated": file.matching - len(file.placeless) - int(finds.sum()),
                "used": int(used.sum()),
                "finds": int(new["count"][used].sum()),
                "new": int((used & fresh).sum()),
                "held": int((used & ~fresh & ~changed).sum()),
                "corrected": len(meeting.corrected) + len(meeting.surplus),
            }
        )
        outside = labels[finds & ~inside].tolist()
        for why, lost in (("with no position", file.placeless), ("outside the park", outside)):
            self._tally[why] += len(lost)
            if lost:
                self._notes.append(f"{file.name}, {why}: {file.label} {examples(lost)}.")


def _refuse_no_match(files: list[EventFile], options: RecordOptions) -> None:
    if not files:
        return
    for term in options.match:
        if all(term in file.kinds.lacks for file in files):
            raise files[0].kinds.lacks[term]
    if not any(file.matching for file in files) and not options.no_finds:
        raise InputError(
            f"No event matches {examples(options.match)}. {files[-1].listing} "
            "If nothing was found, say --no-finds.",
            "match",
        )


def _refuse_reused_ids(file: str, events: np.ndarray) -> None:
    first_with: dict[str, np.void] = {}
    for event in events[np.isfinite(events["count"]) & (events["id"] != "")]:
        first = first_with.setdefault(event["id"], event)
        if any(first[name] != event[name] for name in ("utc", "lon", "lat")):
            raise InputError(
                f"{file} has one id at two times or places: {_described(first)}, and "
                f"{_described(event)}. Keep only the right one; or, if they are two events, say "
                "--add.",
                "add",
            )


def _described(event: np.void) -> str:
    what = "no find" if np.isnan(event["count"]) else amount(event["count"])
    if event["kind"]:
        what += f' ("{event["kind"]}")'
    when = span_text(event["first"], event["last"])
    number = f'id "{event["id"]}" with ' if event["id"] else ""
    return f"{number}{what} on {when} at {event['lon']:.5f}, {event['lat']:.5f}"


def _spots(utc: np.ndarray, facts: np.ndarray) -> list[tuple[float, ...]]:
    """The minute and the place of each, to ten metres."""
    columns = utc // 60, facts["lon"].round(6).round(4), facts["lat"].round(6).round(4)
    return list(zip(*(column.tolist() for column in columns), strict=True))

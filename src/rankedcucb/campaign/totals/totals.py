"""The totals that a campaign keeps between commands, and the records that they add up to."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from ...files.facts import ANY_KIND, DATED, all_finds, kind_in, kinds_of, log_rows
from ...files.kinds import counted_under
from ...files.units import PER_HOUR, PER_KM, unit_named
from ..periods import Calendar
from ..settings import Settings
from ..storage.packing import pack, unpack
from ..storage.store import Store
from .dated import distinct_days, overlapping

TRAVEL = np.dtype(
    [*DATED, *((name, "<f8") for name in ("walked", "driven", "hours_walked", "hours_driven"))]
)
"""Kilometres, and the hours spent moving."""
FOUND = np.dtype([*DATED, ("kind", "O"), ("count", "<f8")])


@dataclass(frozen=True, eq=False)
class Totals:
    """A cache: `derive` makes all of it again from the imports."""

    log: np.ndarray = field(default_factory=lambda: log_rows(0))
    """The rows of logs that stand."""
    overruled: np.ndarray = field(default_factory=lambda: log_rows(0))
    """Where a log has replaced what tracks and events gave."""
    travel: np.ndarray = field(default_factory=lambda: np.empty(0, TRAVEL))
    found: np.ndarray = field(default_factory=lambda: np.empty(0, FOUND))

    @classmethod
    def load(cls, store: Store) -> Totals:
        return cls(*(unpack(store.blob(f"totals/{part.name}")) for part in fields(cls)))

    def save(self, store: Store, before: Totals | None = None) -> None:
        for name in (part.name for part in fields(self)):
            if before is None or getattr(self, name) is not getattr(before, name):
                store.put(f"totals/{name}", pack(getattr(self, name)))

    @property
    def counted_travel(self) -> np.ndarray:
        by_log = self.overruled[np.isfinite(self.overruled["effort"])]
        return self.travel[~overlapping(self.travel, by_log)]

    @property
    def counted_finds(self) -> np.ndarray:
        found = self.found
        for name in kinds_of(self.overruled):
            lost = overlapping(found, self.overruled[np.isfinite(self.overruled[name])])
            lost[lost] = [counted_under(kind_in(name), kind) for kind in found["kind"][lost]]
            found = found[~lost]
        return found

    def field_records(self, settings: Settings) -> np.ndarray:
        """What tracks and events count for, as rows of a log."""
        travel, found = self.counted_travel, self.counted_finds
        return np.concatenate(
            [
                as_records(travel, effort=effort_of(travel, settings)),
                as_records(found, finds=found["count"]),
            ]
        )

    def records(self, settings: Settings) -> np.ndarray:
        """Everything, as rows of a log whose finds are of all kinds together."""
        logged = of_all_kinds(self.log)
        from_field = self.field_records(settings)
        return np.concatenate([logged, from_field]) if len(from_field) else logged

    def all_found(self) -> np.ndarray:
        """The finds of logs and of events, as rows of `FOUND`."""
        parts = [self.counted_finds]
        for kind in kinds_of(self.log):
            rows = self.log[self.log[kind] > 0]
            parts.append(np.empty(len(rows), FOUND))
            for name, _ in DATED:
                parts[-1][name] = rows[name]
            parts[-1]["kind"], parts[-1]["count"] = kind_in(kind), rows[kind]
        return np.concatenate(parts)

    def finds_by_kind(self) -> dict[str, int]:
        """Finds of no named kind are under ""."""
        counts = {kind_in(k): np.nansum(self.log[k]) for k in kinds_of(self.log)}
        for kind, count in self.counted_finds[["kind", "count"]].tolist():
            counts[kind] = counts.get(kind, 0) + count
        return {kind: round(count) for kind, count in sorted(counts.items()) if count}


def of_all_kinds(log: np.ndarray) -> np.ndarray:
    """With one field for all finds. It is the log's own memory, if that has only one."""
    if len(kinds_of(log)) == 1:
        return log.view(log_rows(0).dtype)
    return as_records(log, log["effort"], all_finds(log))


def as_records(rows: np.ndarray, effort: Any = np.nan, finds: Any = np.nan) -> np.ndarray:
    records = np.empty(len(rows), log_rows(0).dtype)
    for name, _ in DATED:
        records[name] = rows[name]
    records["effort"], records[ANY_KIND] = effort, finds
    return records


def effort_of(travel: np.ndarray, settings: Settings) -> np.ndarray:
    """In the campaign's unit."""
    unit, weight = unit_named(settings.unit or "km") or "km", settings.driven_weight
    if unit in PER_HOUR:
        return PER_HOUR[unit] * (travel["hours_walked"] + weight * travel["hours_driven"])
    return PER_KM.get(unit, 1) * (travel["walked"] + weight * travel["driven"])


def headline(records: np.ndarray, calendar: Calendar) -> dict[str, Any]:
    periods = np.unique(calendar.period(distinct_days(records["first"])))
    effort, finds = (np.fmax(records[name], 0) for name in ("effort", "finds"))
    unsought = (finds > 0) & (effort == 0)
    if unsought.any():
        when = np.searchsorted(periods, calendar.period(records["first"]))
        cell = records["location"].astype(np.int64) * len(periods) + when
        unsought[unsought] = ~np.isin(cell[unsought], cell[effort > 0])
    return {
        "periods": len(periods),
        "first_period": calendar.label(periods[0]) if len(periods) else None,
        "last_period": calendar.label(periods[-1]) if len(periods) else None,
        "records": len(records),
        "total_effort": round(float(effort.sum()), 6),
        "total_finds": round(float(finds.sum())),
        "finds_without_effort": round(float(finds[unsought].sum())),
        "locations_visited": int(np.count_nonzero(np.bincount(records["location"], effort))),
    }

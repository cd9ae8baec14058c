"""Issued plans. Each keeps its whole table and its places, so that it can be written again."""

import json
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Any

from ...errors import InputError, examples
from ...files.map import Map
from .store import Store, now

Targets = dict[str, list[float]]
"""For each location with effort: that effort, and its expected finds."""


@dataclass(frozen=True)
class Issued:
    period: str
    targets: Targets
    columns: dict[str, list[Any]]
    """Every location; the targets first, best first."""
    places: Map | None
    """In the order of the sorted ids, so that plans for one park can share them."""
    routes: list[dict[str, Any]] | None = None
    """As `walks.Walk` has them. None for a campaign with no posts."""
    about: dict[str, Any] | None = field(default=None, compare=False)
    """As `planning.summary` gives it. None for a plan from format 1."""
    made: str = field(default_factory=now, compare=False)

    @property
    def day(self) -> str:
        """When it was issued, by this computer's clock."""
        return datetime.fromisoformat(self.made).astimezone().date().isoformat()

    def is_set_as(self, other: Issued) -> bool:
        """Had it the same settings, and the same of those given for it alone?"""
        ours, theirs = self.about or {}, other.about or {}
        return all(ours.get(part) == theirs.get(part) for part in ("settings", "changes"))

    def differences(self, other: Issued) -> int:
        """The locations whose effort is not the same in both."""
        ours, theirs = ({name: row[0] for name, row in p.targets.items()} for p in (self, other))
        return sum(ours.get(name) != theirs.get(name) for name in ours | theirs)

    def places_of(self, rows: list[int]) -> Map:
        """The places of these rows of `columns`."""
        assert self.places is not None
        position = {name: k for k, name in enumerate(sorted(self.columns["location"]))}
        return self.places.select([position[self.columns["location"][row]] for row in rows])


def in_id_order(places: Map | None, ids: list[str]) -> Map | None:
    return places and places.select(sorted(range(len(ids)), key=ids.__getitem__))


def issued_targets(store: Store) -> dict[str, Targets]:
    """Of the last plan issued for each period."""
    query = "SELECT period, targets FROM plans ORDER BY id"
    return {period: json.loads(targets) for period, targets in store.db.execute(query)}


def present_periods(store: Store) -> list[str]:
    """As `issued_periods`, less a week whose label has come to be that of a fortnight."""
    every, labels = store.latest().settings["every"], issued_periods(store)
    if all(change.settings["every"] == every for change in store.changes()):
        return labels
    return [label for label in labels if issued_for(store, label)]


def issued_for(store: Store, label: str) -> Issued | None:
    """The plan with this label, unless that has come to stand for a period of another length."""
    from ..periods import Calendar

    plan, calendar = last_issued(store, label), Calendar.of(store.latest().settings["every"])
    if plan is None or plan.about is None or calendar.label(calendar.period_of(label)) != label:
        return plan
    return plan if Calendar.of(plan.about["settings"]["every"]).days == calendar.days else None


def issued_periods(store: Store) -> list[str]:
    return sorted(period for (period,) in store.db.execute("SELECT DISTINCT period FROM plans"))


def last_issued(store: Store, period: str | None) -> Issued | None:
    """The last plan issued for a period; or, with None, for any."""
    query = "SELECT max(id) FROM plans WHERE period = coalesce(?, period)"
    (number,) = store.db.execute(query, [period]).fetchone()
    return None if number is None else load_issued(store, number)


def issued_plan(store: Store, period: str | None) -> Issued:
    """As `last_issued`, with a refusal if there is none."""
    if plan := last_issued(store, period):
        return plan
    if periods := issued_periods(store)[::-1]:
        message = f"No plan was issued for {period}. There are plans for {examples(periods)}."
        raise InputError(message, "period")
    raise InputError("No plan has been issued yet. Issue one with plan --out.", "period")


def load_issued(store: Store, number: int) -> Issued:
    query = "SELECT period, made, targets FROM plans WHERE id = ?"
    period, made, targets = store.db.execute(query, [number]).fetchone()
    sheet = json.loads(zlib.decompress(store.blob(f"plan/{number}")))
    places = sheet["places"] and Map.from_bytes(zlib.decompress(store.blob(sheet["places"])))
    return Issued(period, json.loads(targets), **sheet | {"places": places}, made=made)


def save_issued(store: Store, plan: Issued, number: int | None = None) -> None:
    """As a new plan; or, with a `number`, in place of that one."""
    row = (number, plan.period, plan.made, json.dumps(plan.targets))
    number = store.db.execute("REPLACE INTO plans VALUES (?, ?, ?, ?)", row).lastrowid
    name = None
    if plan.places is not None:
        drawn = plan.places.to_bytes()
        name = f"places/{sha256(drawn).hexdigest()[:32]}"
        if not store.db.execute("SELECT 1 FROM blobs WHERE name = ?", [name]).fetchone():
            store.put(name, zlib.compress(drawn, 1))
    sheet = {"columns": plan.columns, "places": name, "routes": plan.routes, "about": plan.about}
    store.put(f"plan/{number}", zlib.compress(json.dumps(sheet).encode(), 1))

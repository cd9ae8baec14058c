"""What a campaign holds. Each change stores its totals, so this needs no records and no numpy."""

from pathlib import Path
from typing import Any

from .imports import standing_imports
from .issued import issued_periods
from .opening import reading


def status(path: Path) -> dict[str, Any]:
    with reading(path) as store:
        change = store.latest()
        issued = issued_periods(store)
        count = len(standing_imports(store))
    # With the seed, anyone could work out where the roaming visits will fall.
    settings = {name: value for name, value in change.settings.items() if name != "seed"}
    last = {"kind": change.kind, "made": change.made, "summary": change.summary}
    return change.totals | {
        "imports": count,
        "plans_issued": issued,
        "last_change": last,
        "settings": settings,
    }


def imports(path: Path) -> list[dict[str, Any]]:
    with reading(path) as store:
        return [held.listed() for held in standing_imports(store)]

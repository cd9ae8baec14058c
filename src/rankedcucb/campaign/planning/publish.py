"""Writing a plan to a file, in the format that its extension names."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...errors import InputError, plural
from ...files.formats import WRITTEN
from ...files.ids import slug
from .plan import Plan

MANY_WAYPOINTS = 500


def publish(plan: Plan, path: Path, check: Callable[[Path], None]) -> list[str]:
    """Write the files, once `check` has passed each of their names, and say what was written."""
    check(path)
    suffix, columns = path.suffix.lower(), plan.columns()
    if suffix not in WRITTEN:
        raise InputError(f"{path.name} must end in one of {', '.join(WRITTEN)}.", "out")
    kind = WRITTEN[suffix]
    if kind.writes == "table":
        kind.module.write(path, columns)
        return [f"Wrote {path}."]
    places = plan.state.park.places(plan.settings)
    if places is None:
        raise InputError(
            f"A {suffix} file needs to know where the locations are. Give the campaign --coords "
            "lon,lat, or --coords x,y with --crs, or --map, with set.",
            "out",
        )

    # GIS programs get every location. Google Earth and GPS units get the targets.
    files = {path: np.arange(len(plan.order if kind.writes == "map" else plan.targets))}
    rules = plan.problem.rules
    if kind.writes == "waypoints":
        columns["rank"] = list(range(1, len(plan.order) + 1))
        if rules.sectors:
            names = [slug(sector)[:40].lower() for sector in rules.sectors]
            if "" in names or len(set(names)) < len(names):
                names = [f"{k + 1}-{name}".rstrip("-") for k, name in enumerate(names)]
            files = {
                path.with_stem(f"{path.stem}-{name}"): np.flatnonzero(
                    rules.sector[plan.targets] == k
                )
                for k, name in enumerate(names)
            }
    for target in files:
        check(target)
    notes = []
    for target, rows in files.items():
        part = {name: [cells[k] for k in rows] for name, cells in columns.items()}
        kind.module.write(target, part, places.select(plan.order[rows].tolist()))
        notes.append(f"Wrote {target}, with {plural(len(rows), 'location')}.")
        if kind.writes == "waypoints" and len(rows) > MANY_WAYPOINTS:
            notes.append(
                f"Older GPS units hold only {MANY_WAYPOINTS} waypoints. --max-sites limits them."
            )
    return notes

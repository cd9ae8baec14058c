"""Issuing a plan, and writing it in the format that a file's extension names."""

import re
from contextlib import nullcontext
from pathlib import Path

from ...errors import InputError, plural
from ...files.formats import WRITTEN
from ...files.ids import slug
from ...files.output import whole_files
from ..storage.inputs import check_output
from ..storage.issued import Issued, last_issued, save_issued
from ..storage.store import Store

MANY_WAYPOINTS = 500


def issue(store: Store, plan: Issued, path: Path) -> list[str]:
    """Write the plan, store it as issued, and say what that replaces."""
    earlier, notes = last_issued(store, plan.period), publish(store, plan, path)
    if earlier == plan:
        return notes
    save_issued(store, plan)
    if earlier is None:
        return [*notes, f"It is now the issued plan for {plan.period}."]
    then, now = ({name: row[0] for name, row in p.targets.items()} for p in (earlier, plan))
    changed = sum(then.get(name) != now.get(name) for name in then | now)
    return [
        *notes,
        f"It replaces the plan for {plan.period} that was issued on {earlier.made[:10]}. "
        f"The effort differs at {plural(changed, 'location')}.",
    ]


def publish(store: Store, plan: Issued, path: Path) -> list[str]:
    """Write the files, and say what was written."""
    check_output(path, store)
    suffix, columns = path.suffix.lower(), plan.columns
    if suffix not in WRITTEN:
        raise InputError(f"{path.name} must end in one of {', '.join(WRITTEN)}.", "out")
    kind = WRITTEN[suffix]
    if kind.writes == "table":
        kind.module.write(path, columns)
        return [f"Wrote {path}."]
    if plan.places is None:
        raise InputError(
            f"A {suffix} file needs to know where the locations are. Give the campaign --coords "
            "lon,lat, or --coords x,y with --crs, or --map, with set, and issue the plan again.",
            "out",
        )

    count = len(columns["location"])
    files = {path: list(range(count if kind.writes == "map" else len(plan.targets)))}
    if kind.writes == "waypoints":
        columns = columns | {"rank": list(range(1, count + 1))}
        if "sector" in columns:
            files = _by_sector(path, columns["sector"], files[path])
    for target in files:
        check_output(target, store)
    # A writer sees to one file itself, and may want to look at what it replaces.
    with whole_files(list(files)) if len(files) > 1 else nullcontext(files) as drafts:
        for draft, rows in zip(drafts, files.values(), strict=True):
            part = {name: [cells[k] for k in rows] for name, cells in columns.items()}
            kind.module.write(draft, part, plan.places_of(rows))
    notes = []
    for target, rows in files.items():
        notes.append(f"Wrote {target}, with {plural(len(rows), 'location')}.")
        if kind.writes == "waypoints" and len(rows) > MANY_WAYPOINTS:
            notes.append(
                f"Older GPS units hold only {MANY_WAYPOINTS} waypoints. --max-sites limits them."
            )
    return notes


def _by_sector(path: Path, sector: list[str], rows: list[int]) -> dict[Path, list[int]]:
    sectors = sorted(set(sector))
    names = ["-".join(re.findall(r"[^\W_]+", slug(n) or n))[:40].lower() for n in sectors]
    if "" in names or len(set(names)) < len(names):
        names = [f"{k + 1}-{name}".rstrip("-") for k, name in enumerate(names)]
    return {
        path.with_stem(f"{path.stem}-{name}"): [row for row in rows if sector[row] == own]
        for name, own in zip(names, sectors, strict=True)
    }

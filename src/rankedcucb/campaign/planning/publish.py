"""Issuing a plan, and writing it in the formats that files' extensions name."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, examples, plural
from ...files.formats import FOR_ROUTES, WRITTEN, Format, gpx
from ...files.ids import slug
from ...files.output import whole_files
from ...files.walks import Walk, table_of
from ...files.words import words_of
from ..storage.inputs import check_output
from ..storage.issued import Issued, last_issued, save_issued
from ..storage.store import Store

TOO_MANY = f"Older GPS units hold only {gpx.MOST_WAYPOINTS} waypoints. --max-sites limits them."


class Output(NamedTuple):
    path: Path
    write: Callable[[Path], None]
    holds: str = ""
    warning: str = ""


class Wanted(NamedTuple):
    """The files to write of a plan."""

    out: Path | None = None
    routes: Path | None = None
    others: Sequence[Output] = ()


def issue(store: Store, plan: Issued, wanted: Wanted) -> list[str]:
    """Write the plan, store it as issued, and say what that replaces."""
    earlier, notes = last_issued(store, plan.period), publish(store, plan, wanted)
    latest = last_issued(store, None) if earlier == plan else None
    if latest == plan and latest.is_set_as(plan):
        return notes
    save_issued(store, plan)
    if earlier is None or earlier == plan:
        return [*notes, f"It is now the issued plan for {plan.period}."]
    return [*notes, replacing(earlier, plan)]


def replacing(earlier: Issued, plan: Issued) -> str:
    return (
        f"It replaces the plan for {plan.period} that was issued on {earlier.day}. "
        f"The effort differs at {plural(plan.differences(earlier), 'location')}."
    )


def publish(store: Store, plan: Issued, wanted: Wanted) -> list[str]:
    """Write all of the files or none, and say what was written."""
    outputs = list(wanted.others)
    for path, outputs_at in ((wanted.routes, _of_routes), (wanted.out, _of_locations)):
        if path:
            check_output(path, store)
            outputs = outputs_at(plan, path) + outputs
    paths = [output.path for output in outputs]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--out and --routes would write one file. Give them two names.", "routes")
    for path in paths:
        check_output(path, store)
    with whole_files(paths) as drafts:
        for output, draft in zip(outputs, drafts, strict=True):
            output.write(draft)
    wrote = [f"Wrote {o.path}{f', with {o.holds}' if o.holds else ''}." for o in outputs]
    warnings = list(dict.fromkeys(output.warning for output in outputs if output.warning))
    return wrote + warnings + _left_over(wanted, paths)


def _left_over(wanted: Wanted, written: list[Path]) -> list[str]:
    """A warning of files for handhelds that could pass for some of those just written."""
    others = {
        file.name
        for path in (wanted.out, wanted.routes)
        if path and path.suffix.lower() == ".gpx"
        for file in path.parent.iterdir()
        if file == path or file.name.startswith(f"{path.stem}-")
        if file not in written and gpx.is_ours(file)
    }
    if not others:
        return []
    return [f"Left from earlier, and no part of this plan: {examples(sorted(others), 20)}."]


def _format(path: Path, formats: dict[str, Format], option: str) -> Format:
    if path.suffix.lower() not in formats:
        raise InputError(f"{path.name} must end in one of {', '.join(formats)}.", option)
    return formats[path.suffix.lower()]


def _of_locations(plan: Issued, path: Path) -> list[Output]:
    kind, columns = _format(path, WRITTEN, "out"), plan.columns
    if kind.writes == "table":
        return [Output(path, partial(kind.module.write, columns=columns))]
    if plan.places is None:
        raise InputError(
            f"A {path.suffix} file needs to know where the locations are. Give the campaign "
            "--coords lon,lat, or --coords x,y with --crs, or --map, with set, and issue the plan "
            "again.",
            "out",
        )
    count = len(columns["location"])
    files = {path: list(range(count if kind.writes == "map" else len(plan.targets)))}
    if kind.writes == "waypoints":
        columns = columns | {"rank": list(range(1, count + 1))}
        if "sector" in columns:
            files = _split(path, columns["sector"], files[path])
    outputs = []
    for target, rows in files.items():
        part = {name: [cells[k] for k in rows] for name, cells in columns.items()}
        write = partial(kind.module.write, columns=part, places=plan.places_of(rows))
        warning = ""
        if kind.writes == "waypoints" and len(rows) > gpx.MOST_WAYPOINTS:
            warning = TOO_MANY
        outputs.append(Output(target, write, plural(len(rows), "location"), warning))
    return outputs


def _of_routes(plan: Issued, path: Path) -> list[Output]:
    if plan.routes is None:
        raise InputError("This plan has no routes. Give the campaign --posts, with set.", "routes")
    kind, walks = _format(path, FOR_ROUTES, "routes"), [Walk(**walk) for walk in plan.routes]
    if not walks:
        raise InputError("No patrol has a route in this plan, so there is none to write.", "routes")
    if kind.writes == "table":
        write = partial(kind.module.write, columns=table_of(walks))
        return [Output(path, write, plural(len(walks), "route"))]
    if kind.writes != "waypoints":
        write = partial(kind.module.write_routes, walks=walks)
        return [Output(path, write, plural(len(walks), "route"))]
    posts = list((plan.about or {}).get("one_more", ()))
    write = partial(gpx.write_routes, period=plan.period)
    return [
        Output(target, partial(write, walks=own), plural(len(own), "route"))
        for target, own in _for_handhelds(path, walks, posts).items()
    ]


def _for_handhelds(path: Path, walks: list[Walk], posts: list[str]) -> dict[Path, list[Walk]]:
    """A file for each post; or several, if one would be more than an older GPS holds.

    A post with no routes gets an empty one, which takes the place of its last.
    """
    files, owners = {}, [walk.post for walk in walks] + posts
    for target, rows in _split(path, owners, range(len(walks))).items():
        loads: list[list[Walk]] = [[]]
        for walk in (walks[row] for row in rows):
            if loads[-1] and not gpx.fits([*loads[-1], walk]):
                loads.append([])
            loads[-1].append(walk)
        for k, load in enumerate(loads, 1):
            files[target.with_stem(f"{target.stem}.{k}") if loads[1:] else target] = load
    return files


def _for_a_file(name: str) -> str:
    """Without accents, unless that would lose whole letters, as in Chinese."""
    words = "-".join(words_of(name))
    return (slug(words) if len(slug(words)) == len(words) else words)[:40].lower()


def _split(path: Path, group: list[str], rows: Sequence[int]) -> dict[Path, list[int]]:
    """A file for each sector or post, named for it."""
    groups = sorted(set(group))
    names = [_for_a_file(name) for name in groups]
    if "" in names or len(set(names)) < len(names):
        names = [f"{k + 1}-{name}".rstrip("-") for k, name in enumerate(names)]
    return {
        path.with_stem(f"{path.stem}-{name}"): [row for row in rows if group[row] == own]
        for name, own in zip(names, groups, strict=True)
    }

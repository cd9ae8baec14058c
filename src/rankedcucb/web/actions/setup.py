"""Starting a campaign, and changing its settings. One form serves both."""

import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...campaign.campaign import Campaign, park_files
from ...campaign.importing.ground import on_earth, read_land
from ...campaign.importing.locations import read_park
from ...campaign.importing.options import GroundFiles
from ...campaign.importing.receipt import Receipt
from ...campaign.park import Park
from ...campaign.settings import NOT_ON_FOOT, Settings
from ...errors import InputError, plural
from ...files.formats import delimited
from ...files.header import key
from ...files.numbers import read_numbers
from ...files.sheets import check_size, unambiguous
from ...files.terrain import Land
from ...report import view
from ..session import Form, Session, check_crs, only
from .files import READING

POST = {
    "name": "post",
    "lon": "lon",
    "lat": "lat",
    "patrols": "patrols",
    "hours": "hours",
    "days": "days",
}
OF_THE_FILES = ("id", "coords", "crs")
MOST_DRAWN = 2_000_000  # values, of locations × columns


def draft(session: Session, form: Form) -> Form:
    """The park as the form has it so far: its map, and its columns. Nothing is stored."""
    before = session.campaign.fits().state if session.path.exists() else None
    settings = before.settings if before else Settings()
    settings = settings.changed(_changed(settings, form, OF_THE_FILES))
    given = _files(session, form | {"posts": None})
    if before is None and given["locations"] is None:
        return {"ground": None, "columns": [], "layers": [], "lines": []}
    files = park_files(given.pop("locations"), given.pop("map"), given.pop("map_id", None), given)
    bare = before and replace(before, park=replace(before.park, terrain=None))
    park, notes = read_park(replace(files, ground=GroundFiles()), settings, bare)
    land = before.park.terrain.land if before and before.park.terrain else None
    if files.ground.given:
        places = on_earth(park, settings)
        land = read_land(files.ground, places, settings.crs, files.dialect, land or Land([]))
    return {
        "ground": view.ground(park, settings, land),
        "columns": list(park.locations.cells),
        "layers": _numeric(park, settings),
        "lines": [plural(len(park.ids), "location") + ".", *map(session.in_page_words, notes)],
    }


def create(session: Session, form: Form) -> Form:
    given = _files(session, form) | _settings(Settings(), form)
    if given["locations"] is None:
        raise InputError(
            "Choose the file of the park's boundary, or of its locations.", "locations"
        )
    if not given.get("rank"):
        raise InputError("Give one column at least a rank.", "rank")
    campaign = Campaign.create(session.path, **given)
    return session.shown(Receipt(f"Created {session.path.name}.", campaign.notes))


def settings(session: Session, form: Form) -> Form:
    campaign = session.campaign
    given = _files(session, form) | _settings(campaign.fits().state.settings, form)
    change = partial(campaign.set, same_places=bool(form.get("same_places")), **given)
    return session.offer(form, change(dry_run=True), change)


def demo(session: Session, form: Form) -> Form:
    """Open the demo's park, afresh; or leave it."""
    if session.demo:
        shutil.rmtree(session.demo.parent)
        session.demo = None
        return session.shown(Receipt("The demo park is closed.", []))
    from ...campaign.example_park import GROUND, SETTINGS, layers_in, write_park
    from ...files.gis.grid.make import make_grid

    folder = session.scratch / "demo"
    write_park(park := folder / "park")
    make_grid(park / "boundary.geojson", folder / "cells.gpkg", layers=layers_in(park))
    given: Form = SETTINGS | {name: park / file for name, file in GROUND.items()}
    campaign = Campaign.create(folder / "Synthetic park.campaign", folder / "cells.gpkg", **given)
    campaign.record_tracks(park / "tracks.csv", park / "events.csv", match="all")
    session.demo = campaign.path
    return session.shown(Receipt("The demo park is open, with two years of patrols.", []))


def restore(session: Session, form: Form) -> Form:
    path = session.uploads.one(form["files"], "export")
    if path is None or not zipfile.is_zipfile(path):
        raise InputError("Choose the zip file that “Download all data” gave.")
    check_size(path)
    with session.folder() as folder:
        shutil.unpack_archive(path, folder, "zip")
        Campaign.restore(folder, session.path)
    session.uploads.discard(form["files"])
    return session.shown(Receipt(f"Restored {session.path.name}.", []))


def _settings(before: Settings, form: Form) -> Form:
    """What must be given for the campaign to be as the form shows it."""
    names = [name for name in before.as_shown() if name not in ("rank", "features")]
    if form.get("onFoot"):
        names = [name for name in names if name not in NOT_ON_FOOT]
    given = _changed(before, form, names)
    if given.get("max_loss"):  # It takes the place of the weight.
        names.remove("reward_weight")
        given.pop("reward_weight", None)
    elif "reward_weight" in given and form.get("max_loss"):
        raise InputError("Clear --max-loss, as it takes the place of --reward-weight.", "max_loss")
    # A default may follow another setting, as the most for a location does the step.
    given |= _changed(before.changed(given), form, [name for name in names if name not in given])
    return given | {name: form[name] for name in ("rank", "features") if name in form}


def _changed(before: Settings, form: Form, names: list[str] | tuple[str, ...]) -> Form:
    """A field that was cleared is "", which restores the default."""
    shown = before.as_shown()
    if form.get("crs") != shown["crs"]:
        check_crs(form)
    return {name: form[name] for name in names if form.get(name, shown[name]) != shown[name]}


def _files(session: Session, form: Form) -> Form:
    """The arguments of `Campaign.set` that name files, or say how to read them."""
    uploads, rows = session.uploads, form.get("layers") or []
    names = [row["name"].strip() for row in rows]
    if "" in names or len(set(names)) < len(names):
        raise InputError("Give each layer a name of its own.", "layer")
    given = only(form, ["map_id", *READING]) | {
        "locations": _locations(session, form),
        "map": uploads.one(form.get("map"), "map"),
        "layer": {name: _source(session, row) for name, row in zip(names, rows, strict=True)},
        "fill": {name: row["fill"] for name, row in zip(names, rows, strict=True) if row["fill"]},
        "posts": _posts(session, form.get("posts")),
    }
    for name in ("elevation", "barriers", "trails"):
        given[name] = uploads.paths(form.get(name)) or ("none" if form.get(f"no_{name}") else None)
    return given


def _source(session: Session, row: Form) -> str:
    (path,) = session.uploads.paths([row["ticket"]])
    return f"{path}:{row['part']}" if row["part"] else str(path)


def _locations(session: Session, form: Form) -> Path | None:
    path = session.uploads.one(form.get("locations"), "locations")
    if path is None or not form.get("cut"):
        return path
    from ...files.gis.grid.make import make_grid

    options = only(form, ["crs", "sheet", "encoding"])
    asked = (path, form.get("cell"), *options.items())
    if asked not in session.cells:
        cells = path.with_name(f"cells-{len(session.cells) + 1}.gpkg")
        make_grid(path, cells, form.get("cell", ""), **options)
        session.cells[asked] = cells
    return session.cells[asked]


def _posts(session: Session, rows: list[Form] | None) -> Path | str | None:
    """None leaves the posts as they are, and no rows takes them away."""
    if not rows:
        return None if rows is None else "none"
    path = session.scratch / f"posts{abs(hash(repr(rows)))}" / "Posts"
    columns = {
        column: [unambiguous(str(row[name])) for row in rows] for name, column in POST.items()
    }
    delimited.write(path, columns | {"post": [str(row["name"]) for row in rows]})
    return path


def _numeric(park: Park, settings: Settings) -> list[Form]:
    """The columns that could be groups or features, as layers of the map."""
    locations, layers = park.locations, []
    drawn = len(park.ids) * len(locations.cells) <= MOST_DRAWN
    others = [locations.id_name, "fid", "area_km2", *(settings.coords or ())]
    others += locations.header.matching(["lon", "long", "longitude", "lat", "latitude", "x", "y"])
    for name in locations.cells:
        if name in others and key(name) not in map(key, settings.groups + settings.features):
            continue
        with suppress(InputError):
            values = read_numbers(
                locations.column(name, "rank"), "", signed=True, yes_no=True, blank=True
            )
            layers.append(view.layer(name, name, values) if drawn else {"name": name, "legend": ""})
    return layers

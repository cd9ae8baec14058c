"""A park's ground from its maps. What no file gives anew stays as it was."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError, amount, examples, plural
from ...files.dialect import Dialect
from ...files.map import Map
from ...files.terrain import Land, Terrain
from ..park import Park
from ..settings import Settings
from .options import GroundFiles


def read_terrain(
    files: GroundFiles, park: Park, settings: Settings, dialect: Dialect, held: Terrain | None
) -> Terrain | None:
    if files.posts and not files.sources("posts"):
        return None
    if held is None and not files.posts:
        raise InputError(f"--{files.given[0]} is for routes, which need --posts too.", "posts")
    places = on_earth(park, settings)
    from ...files.gis.ground.moves import terrain_of

    land = read_land(files, places, settings.crs, dialect, held.land if held else Land([]))
    return terrain_of(places, land)


def on_earth(park: Park, settings: Settings) -> Map:
    if (places := park.places(settings)) is None:
        raise InputError(
            "Routes need to know where the locations are. Give --map, or --coords lon,lat.", "posts"
        )
    return places


def read_land(
    files: GroundFiles, places: Map, crs: str | None, dialect: Dialect, held: Land
) -> Land:
    from ...files.gis.grid.areas import Areas
    from ...files.gis.ground import land as maps

    areas, changes = Areas.of(places), dict[str, Any]()
    if files.posts:
        changes["posts"] = maps.read_posts(files.sources("posts")[0], crs, dialect)
    for name in {"barriers", "trails"} & set(files.given):
        sources = files.sources(name)
        changes[name] = maps.read_shapes(sources, areas, name, crs, dialect) if sources else ""
    if files.elevation:
        found = [maps.read_heights(tile.path, areas, crs) for tile in files.sources("elevation")]
        changes["heights"] = np.fmax.reduce([heights for heights, _ in found]) if found else None
        changes["bounds"] = found[0][1] if found else None
    return replace(held, **changes)


def described(terrain: Terrain) -> str:
    land = terrain.land
    patrols = sum(post.patrols for post in land.posts)
    # Names that an encoding may have spoilt come first.
    names = sorted((post.name for post in land.posts), key=str.isascii)
    hours = sum(post.patrols * post.hours * post.days for post in land.posts)
    parts = [
        f"{plural(len(land.posts), 'post')} with {plural(patrols, 'patrol')} in a period, of "
        f"{plural(hours, 'hour')} in all"
    ]
    if land.heights is None:
        parts.append("taken as level")
    else:
        low, high = (amount(float(end(land.heights))) for end in (np.nanmin, np.nanmax))
        parts.append(f"heights from {low} to {high} m")
    parts += [name for name in ("barriers", "trails") if getattr(land, name)]
    return f"The ground: {'; '.join(parts)}. The posts are {examples(names, 8)}."

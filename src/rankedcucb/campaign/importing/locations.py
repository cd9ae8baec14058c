"""A park from its files: a table, a map, or both."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...errors import InputError, examples
from ...files.dialect import Dialect
from ...files.formats import format_of
from ...files.header import bare_key
from ...files.ids import match_ids
from ...files.locations import LATITUDES, LONGITUDES, Locations, read_locations
from ...files.map import Map
from ...files.sheets import as_text
from ...files.sources import read_fill, read_sources
from ..park import Park
from ..settings import Settings
from ..storage.state import State
from .ground import described, read_terrain
from .options import GroundFiles


@dataclass(frozen=True)
class ParkFiles:
    table: Path | None
    shapes: Path | None
    map_id: str | None
    dialect: Dialect
    ground: GroundFiles
    layers: Any = None
    fill: Any = None
    """These two are as `grid` takes them."""

    @property
    def paths(self) -> list[Path]:
        layers = [source.path for source in read_sources(self.layers)]
        ground = [s.path for name in self.ground.given for s in self.ground.sources(name)]
        return [path for path in (self.table, self.shapes, *layers, *ground) if path]


def read_park(
    files: ParkFiles, settings: Settings, before: State | None = None
) -> tuple[Park, list[str]]:
    """The park, and notes on what was passed over. What no file gives stays as it was `before`."""
    locations, drawn, notes = _locations(files, settings, before)
    if files.shapes is not None:
        from ...files.gis.shapes import read_map

        drawn, more = read_map(
            files.shapes,
            locations.ids,
            files.map_id,
            locations.id_name,
            settings.crs,
            files.dialect,
        )
        notes += more
    elif drawn is None and before is not None:
        drawn = _held_shapes(before.park, locations.ids)
    park = Park(locations, drawn)
    if files.layers:
        park, more = _with_layers(park, files, settings)
        notes += more
    elif files.fill:
        raise InputError(
            "--fill is for the columns of a --layer. Give one, or leave it out.", "fill"
        )
    terrain = before.park.terrain if before else None
    if files.ground.given or (before and terrain and _has_moved(park, settings, before)):
        terrain = read_terrain(files.ground, park, settings, files.dialect, terrain)
        notes += [described(terrain)] if terrain else []
    return replace(park, terrain=terrain), notes


def _locations(
    files: ParkFiles, settings: Settings, before: State | None
) -> tuple[Locations, Map | None, list[str]]:
    """With their shapes, if they come with any; and notes."""
    table, dialect, drawn = files.table, files.dialect, None
    if table is None:
        assert before is not None
        return before.park.locations, before.park.map, []
    if format_of(table).reads == "map":
        from ...files.gis.shapes import read_mapped_locations

        locations, drawn, notes = read_mapped_locations(table, settings.id, settings.crs, dialect)
    else:
        expected = settings.groups + settings.features
        locations, notes = read_locations(table, settings.id, expected, dialect)
    if before is not None:
        locations = _with_known_ids(locations, before.all_ids)
        locations = _with_held_columns(locations, before.park.locations, settings, files)
        if kept := [name for name in locations.others if name in settings.columns]:
            notes.append(f"Kept the campaign's own {examples(kept, 10)}, which the file lacks.")
    return locations, drawn, notes


def _held_shapes(held: Park, ids: list[str]) -> Map | None:
    if held.map is None:
        return None
    position = {name: k for k, name in enumerate(held.ids)}
    if new := [name for name in ids if name not in position]:
        raise InputError(f"The campaign has no shape for {examples(new)}. Give --map too.", "map")
    return held.map.select([position[name] for name in ids])


def _has_moved(park: Park, settings: Settings, before: State) -> bool:
    held = before.park
    return park.ids != held.ids or park.places(settings) != held.places(before.settings)


def _with_layers(park: Park, files: ParkFiles, settings: Settings) -> tuple[Park, list[str]]:
    from ...files.gis.grid.areas import Areas
    from ...files.gis.grid.summaries import summarised

    if (places := park.places(settings)) is None:
        raise InputError(
            "A layer needs to know where the locations are. Give --map, or --coords lon,lat.",
            "layer",
        )
    sources = read_sources(files.layers)
    taken = [park.locations.id_name, *(settings.coords or ()), *LONGITUDES, *LATITUDES, "x", "y"]
    columns, notes = summarised(
        Areas.of(places), sources, read_fill(files.fill), settings.crs, files.dialect, taken
    )
    for name in set(columns) & set(settings.columns):
        if any(value != value or value == "" for value in columns[name]):
            line = next(note for note in notes if note.startswith(f"{name}:"))
            raise InputError(f"The campaign needs a value at every location. {line}", "fill")
    texts = {name: list(map(as_text, values)) for name, values in columns.items()}
    return Park(park.locations.with_columns(texts, "point"), park.map), notes


def _with_held_columns(
    new: Locations, held: Locations, settings: Settings, files: ParkFiles
) -> Locations:
    """A file may have only some of the columns. It then renews those, for the same locations."""
    lacking = [n for n in held.cells if n != held.id_name and not new.header.matching([n])]
    position = {name: k for k, name in enumerate(held.ids)}
    layered = {bare_key(source.name) for source in read_sources(files.layers)}
    wanted = set(map(bare_key, settings.columns)) - layered
    needed = [name for name in lacking if bare_key(name) in wanted]
    if needed and set(new.ids) != set(held.ids):
        odd = sorted(set(new.ids) ^ set(held.ids))
        raise InputError(
            f'{new.file} has no column "{needed[0]}", so it can only renew other columns, and '
            f"needs one row for each of the campaign's locations. It differs in {examples(odd)}.",
            "locations",
        )
    if not position.keys() >= set(new.ids):
        return new
    rows = [position[name] for name in new.ids]
    for name in lacking:
        column = held.column(name, "locations")
        new = new.with_columns({name: list(column.cells[rows])}, column.decimal)
    return replace(new, distances=[name for name in lacking if held.is_distance(name)])


def _with_known_ids(locations: Locations, known: list[str]) -> Locations:
    """A spreadsheet may have made "7" into "7.0". That is still the same place."""
    taken = set(locations.ids)
    renamed = {
        name: known[at]
        for name, at in zip(locations.ids, match_ids(locations.ids, known), strict=True)
        if at >= 0 and known[at] not in taken
    }
    if len(set(renamed.values())) < len(renamed):
        return locations
    return replace(locations, ids=[renamed.get(name, name) for name in locations.ids])

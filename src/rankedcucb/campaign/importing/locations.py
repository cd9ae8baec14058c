"""A park from its files: a table, a map, or both."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InputError, examples
from ...files.dialect import Dialect
from ...files.formats import format_of
from ...files.ids import match_ids
from ...files.locations import Locations, read_locations
from ..park import Park
from ..settings import Settings
from ..storage.state import State


@dataclass(frozen=True)
class ParkFiles:
    table: Path | None
    shapes: Path | None
    map_id: str | None
    dialect: Dialect

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.table, self.shapes) if path]


def read_park(
    files: ParkFiles, settings: Settings, before: State | None = None
) -> tuple[Park, list[str]]:
    """The park, and notes on what was passed over. What no file gives stays as it was `before`."""
    table, shapes, dialect = files.table, files.shapes, files.dialect
    notes: list[str] = []
    if table is None:
        assert before is not None
        locations, drawn = before.park.locations, before.park.map
    elif format_of(table).reads == "map":
        from ...files.gis.shapes import read_mapped_locations

        locations, drawn, notes = read_mapped_locations(table, settings.id, settings.crs, dialect)
    else:
        locations, notes = read_locations(
            table, settings.id, settings.groups + settings.features, dialect
        )
        drawn = None
    if before is not None:
        locations = _with_known_ids(locations, before.all_ids)

    if shapes is not None:
        from ...files.gis.shapes import read_map

        drawn, more = read_map(
            shapes, locations.ids, files.map_id, locations.id_name, settings.crs, dialect
        )
        notes += more
    elif drawn is None and before is not None and before.park.map is not None:
        position = {name: k for k, name in enumerate(before.park.ids)}
        if new := [name for name in locations.ids if name not in position]:
            raise InputError(
                f"The campaign has no shape for {examples(new)}. Give --map too.", "map"
            )
        drawn = before.park.map.select([position[name] for name in locations.ids])
    return Park(locations, drawn), notes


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

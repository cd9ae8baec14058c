"""GeoJSON. It is written as RFC 7946 asks."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from ..map import Map
from ..output import Columns, whole_file
from ..walks import Walk, columns_of, table_of

_DECIMALS = re.compile(r"(\.\d{7})\d+(?![\deE])")


def sources(path: Path, scratch: Path) -> list[Path]:
    """It is opened by its own driver alone, so its start needs no check."""
    return [path.resolve()]


def write(path: Path, columns: Columns, places: Map) -> None:
    _save(path, columns, map(places.geometry, range(len(columns[next(iter(columns))]))))


def write_routes(path: Path, walks: list[Walk]) -> None:
    lines = (json.dumps({"type": "LineString", "coordinates": walk.line}) for walk in walks)
    _save(path, {**columns_of(walks), "stops": table_of(walks)["stops"]}, lines)


def _save(path: Path, columns: Columns, geometries: Iterable[str]) -> None:
    features = []
    for shape, *row in zip(geometries, *columns.values(), strict=True):
        properties = {
            name: cell if cell == cell else None for name, cell in zip(columns, row, strict=True)
        }
        geometry = _DECIMALS.sub(r"\1", shape)
        features.append(
            f'{{"type":"Feature","properties":{json.dumps(properties)},"geometry":{geometry}}}'
        )
    with whole_file(path) as draft:
        draft.write_text(
            '{"type":"FeatureCollection","features":[\n' + ",\n".join(features) + "\n]}\n"
        )

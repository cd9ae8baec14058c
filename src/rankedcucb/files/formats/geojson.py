"""GeoJSON. It is written as RFC 7946 asks."""

import json
import re
from pathlib import Path

from ..map import Map
from ..output import Columns, whole_file

_DECIMALS = re.compile(r"(\.\d{7})\d+(?![\deE])")


def sources(path: Path, scratch: Path) -> list[Path]:
    """It is opened by its own driver alone, so its start needs no check."""
    return [path.resolve()]


def write(path: Path, columns: Columns, places: Map) -> None:
    features = []
    for k, row in enumerate(zip(*columns.values(), strict=True)):
        properties = {
            name: cell if cell == cell else None for name, cell in zip(columns, row, strict=True)
        }
        geometry = _DECIMALS.sub(r"\1", places.geometry(k))
        features.append(
            f'{{"type":"Feature","properties":{json.dumps(properties)},"geometry":{geometry}}}'
        )
    with whole_file(path) as draft:
        draft.write_text(
            '{"type":"FeatureCollection","features":[\n' + ",\n".join(features) + "\n]}\n"
        )

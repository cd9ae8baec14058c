"""Writing a layer through GDAL."""

import warnings
from typing import Any

import numpy as np

from ...errors import InputError, needs_extra
from ..output import Columns
from ..walks import Walk, columns_of, labelled_stops

with needs_extra("gis", "Writing this format"):
    import pyogrio
    import shapely
    from pyogrio.errors import DataLayerError, DataSourceError


def write_layer(target: Any, driver: str, layer: str, columns: Columns, shapes: Any) -> None:
    fields = [
        np.array(cells, object if isinstance(cells[0], str) else float)
        for cells in columns.values()
    ]
    kind = ("Point", "LineString", "MultiPolygon")[shapely.get_dimensions(shapes[0])]
    try:
        with warnings.catch_warnings(action="ignore"):  # of names that a Shapefile cuts short
            pyogrio.raw.write(
                target, shapely.to_wkb(shapes), fields, list(columns), layer=layer, driver=driver,
                crs="EPSG:4326", geometry_type=kind, promote_to_multi=kind == "MultiPolygon",
                encoding="UTF-8",
            )  # fmt: skip
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"The layer {layer} could not be written: {error}.", "out") from None


def route_layers(walks: list[Walk]) -> dict[str, tuple[Columns, Any]]:
    """The lines, and their stops if they have any."""
    names = {"name": [f"{walk.route:02} {walk.post}" for walk in walks]}
    layers: dict[str, tuple[Columns, Any]] = {
        "routes": ({**names, **columns_of(walks)}, [shapely.LineString(w.line) for w in walks])
    }
    stops = [
        {"name": label, "route": w.route} | stop for w in walks for label, stop in labelled_stops(w)
    ]
    if stops:
        points = [shapely.Point(stop.pop("lon"), stop.pop("lat")) for stop in stops]
        layers["stops"] = {name: [stop[name] for stop in stops] for name in stops[0]}, points
    return layers

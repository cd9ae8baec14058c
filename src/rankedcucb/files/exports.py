"""Tables with places, for GIS programs and GPS units. Row k is at place k of the map."""

import json
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..errors import InputError, needs_extra
from .map import Map
from .output import Columns, whole_file

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DECIMALS = re.compile(r"(\.\d{7})\d+(?![\deE])")


def write_geojson(path: Path, columns: Columns, places: Map) -> None:
    """RFC 7946."""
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


def write_gpkg(path: Path, columns: Columns, places: Map) -> None:
    with needs_extra("gis", "Writing a GeoPackage"):
        import pyogrio
        import shapely
        from pyogrio.errors import DataLayerError, DataSourceError

    shapes = shapely.from_geojson(places.shapes) if places.shapes else shapely.points(places.points)
    fields = [
        np.array(cells, object if isinstance(cells[0], str) else float)
        for cells in columns.values()
    ]
    with whole_file(path) as draft:
        try:
            pyogrio.raw.write(
                draft,
                shapely.to_wkb(shapes),
                fields,
                list(columns),
                driver="GPKG",
                crs="EPSG:4326",
                layer="plan" if "effort" in columns else "cells",
                promote_to_multi=bool(places.shapes),
                geometry_type="MultiPolygon" if places.shapes else "Point",
            )
        except (DataSourceError, DataLayerError) as error:
            raise InputError(f"{path} could not be written: {error}.", "out") from None


def write_kml(path: Path, columns: Columns, places: Map) -> None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    _leaf(document, "name", path.stem)
    style = SubElement(document, "Style", id="target")
    _leaf(SubElement(style, "LineStyle"), "color", "ffb27200")  # aabbggrr
    _leaf(SubElement(style, "PolyStyle"), "color", "66b27200")
    for k, name in enumerate(columns["location"]):
        mark = SubElement(document, "Placemark")
        _leaf(mark, "name", name)
        _leaf(mark, "description", f"effort {columns['effort'][k]:.12g}, {columns['reason'][k]}")
        _leaf(mark, "styleUrl", "#target")
        data = SubElement(mark, "ExtendedData")
        for field, cells in columns.items():
            _leaf(SubElement(data, "Data", name=field), "value", cells[k])
        if not places.shapes:
            _leaf(SubElement(mark, "Point"), "coordinates", _pairs([places.points[k]]))
            continue
        several = SubElement(mark, "MultiGeometry")
        for rings in places.polygons(k):
            polygon = SubElement(several, "Polygon")
            for n, ring in enumerate(rings):
                border = SubElement(polygon, "innerBoundaryIs" if n else "outerBoundaryIs")
                _leaf(SubElement(border, "LinearRing"), "coordinates", _pairs(ring))
    _save(root, path)


def write_gpx(path: Path, columns: Columns, places: Map) -> None:
    """Names start with the target's `rank`, so they stay unique on units that show six letters."""
    root = Element(
        "gpx", version="1.1", creator="rankedcucb", xmlns="http://www.topografix.com/GPX/1/1"
    )
    digits = max(3, len(str(max(columns["rank"], default=0))))
    for k, (name, (lon, lat)) in enumerate(zip(columns["location"], places.points, strict=True)):
        point = SubElement(root, "wpt", lat=f"{lat:.7f}", lon=f"{(lon + 180) % 360 - 180:.7f}")
        _leaf(
            point, "name", f"{columns['rank'][k]:0{digits}}-{slug(name).upper()}"[:10].rstrip("-")
        )
        for tag in ("cmt", "desc"):
            _leaf(point, tag, f"{name}: effort {columns['effort'][k]:.12g}")
        _leaf(point, "sym", "Flag, Blue")
    _save(root, path)


MAP_WRITERS: dict[str, Callable[[Path, Columns, Map], None]] = {
    ".geojson": write_geojson,
    ".gpkg": write_gpkg,
    ".kml": write_kml,
    ".gpx": write_gpx,
}


def slug(text: str) -> str:
    """Only the letters and digits that any device or file system takes."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[A-Za-z0-9]+", letters))


def _leaf(parent: Element, tag: str, text: object) -> None:
    SubElement(parent, tag).text = _NOT_XML.sub("\ufffd", str(text))


def _pairs(points: list[list[float]]) -> str:
    return " ".join(f"{lon:.7f},{lat:.7f}" for lon, lat in points)


def _save(root: Element, path: Path) -> None:
    ElementTree.indent(root, " ")
    with whole_file(path) as draft:
        ElementTree.ElementTree(root).write(draft, "UTF-8", xml_declaration=True)

"""KML, for Google Earth."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from ..map import Map
from ..output import Columns
from ..walks import FIELDS, Walk, labelled_stops, stop_text
from ..xml import leaf, save
from .signature import if_it_starts


def sources(path: Path, scratch: Path) -> list[Path]:
    return if_it_starts(
        path, rb"(?!.*(?i:<OGR|<GDAL))[^<]{0,9}(<[?!][^>]*>\s*)*<kml", scratch, (".kml",)
    )


def write(path: Path, columns: Columns, places: Map) -> None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    leaf(document, "name", path.stem)
    style = SubElement(document, "Style", id="target")
    leaf(SubElement(style, "LineStyle"), "color", "ffb27200")  # aabbggrr
    leaf(SubElement(style, "PolyStyle"), "color", "66b27200")
    for k, name in enumerate(columns["location"]):
        mark = SubElement(document, "Placemark")
        leaf(mark, "name", name)
        why = f", {columns['reason'][k]}" if "reason" in columns else ""
        leaf(mark, "description", f"effort {columns['effort'][k]:.12g}{why}")
        leaf(mark, "styleUrl", "#target")
        data = SubElement(mark, "ExtendedData")
        for field, cells in columns.items():
            leaf(SubElement(data, "Data", name=field), "value", cells[k])
        if not places.shapes:
            leaf(SubElement(mark, "Point"), "coordinates", _pairs([places.points[k]]))
            continue
        several = SubElement(mark, "MultiGeometry")
        for rings in places.polygons(k):
            polygon = SubElement(several, "Polygon")
            for n, ring in enumerate(rings):
                border = SubElement(polygon, "innerBoundaryIs" if n else "outerBoundaryIs")
                leaf(SubElement(border, "LinearRing"), "coordinates", _pairs(ring))
    save(root, path)


def write_routes(path: Path, walks: list[Walk]) -> None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    leaf(document, "name", path.stem)
    line = SubElement(SubElement(document, "Style", id="route"), "LineStyle")
    leaf(line, "color", "ff005ed5")
    leaf(line, "width", 3)
    for walk in walks:
        mark = SubElement(document, "Placemark")
        leaf(mark, "name", f"{walk.route:02} {walk.post}")
        leaf(mark, "styleUrl", "#route")
        data = SubElement(mark, "ExtendedData")
        for field in FIELDS:
            leaf(SubElement(data, "Data", name=field), "value", getattr(walk, field))
        drawn = SubElement(mark, "LineString")
        leaf(drawn, "tessellate", 1)
        leaf(drawn, "coordinates", _pairs(walk.line))
        for label, stop in labelled_stops(walk):
            mark = SubElement(document, "Placemark")
            leaf(mark, "name", label)
            leaf(mark, "description", stop_text(stop))
            leaf(SubElement(mark, "Point"), "coordinates", _pairs([[stop["lon"], stop["lat"]]]))
    save(root, path)


def _pairs(points: list[list[float]]) -> str:
    return " ".join(f"{lon:.7f},{lat:.7f}" for lon, lat in points)

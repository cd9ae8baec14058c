"""Write the files of the synthetic park in gps.md. Every place, patrol and find is made up."""

import json
from pathlib import Path

import numpy as np
import rasterio
import shapely

rng = np.random.default_rng(0)
centre = np.array([102.5, 4.5])

for name, shape in {
    "boundary": shapely.Point(centre).buffer(0.06),
    "pig_range": shapely.Point(centre - 0.03).buffer(0.06),
    "nests": shapely.multipoints(np.random.default_rng(1).normal(centre + 0.02, 0.012, (60, 2))),
    "river": shapely.LineString([centre - 0.08, centre + np.array([0.01, 0]), centre + 0.08]),
}.items():
    Path(f"{name}.geojson").write_text(json.dumps(shape.__geo_interface__))

sectors = [
    {"type": "Feature", "properties": {"name": name}, "geometry": shape.__geo_interface__}
    for name, shape in {
        "west": shapely.box(102.4, 4.4, 102.5, 4.6),
        "east": shapely.box(102.5, 4.4, 102.6, 4.6),
    }.items()
]
Path("sectors.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": sectors}))

frame = rasterio.Affine(0.005, 0, 102.4, 0, -0.005, 4.6)
tiger = np.outer(np.linspace(1, 0, 40), np.linspace(0, 1, 40))
for name, bands in {
    "tiger": {"tiger": tiger},
    "species": {"tiger": tiger, "gaur": tiger.T},
}.items():
    with rasterio.open(
        f"{name}.tif", "w", "GTiff", 40, 40, len(bands), 4326, frame, "float32"
    ) as file:
        file.write(np.array([*bands.values()]))
        file.descriptions = list(bands)

tracks, events = [], ["time,lon,lat,type"]
for day in np.arange("2026-01-05", "2026-04-01", 4, dtype="datetime64[D]"):
    heading = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.3, 40).cumsum()
    walk = centre + 0.0015 * np.c_[np.cos(heading), np.sin(heading)].cumsum(axis=0)
    points = []
    for k, (lon, lat) in enumerate(walk.round(5)):
        time = f"{day + np.timedelta64(60 + 5 * k, 'm')}:00Z"
        points.append(f'<trkpt lat="{lat}" lon="{lon}"><time>{time}</time></trkpt>')
        by_the_river = abs((lon - centre[0]) - (lat - centre[1])) < 0.015
        if rng.random() < 0.06:
            events.append(f"{time},{lon},{lat},{'Snare' if by_the_river else 'Footprint'}")
    tracks.append(f"<trk><trkseg>{''.join(points)}</trkseg></trk>")
start = '<gpx version="1.1" creator="synthetic" xmlns="http://www.topografix.com/GPX/1/1">'
Path("patrols.gpx").write_text("\n".join([start, *tracks, "</gpx>"]))
Path("events.csv").write_text("\n".join(events))

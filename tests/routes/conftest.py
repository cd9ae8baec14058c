"""A park on real hills: matplotlib's elevation model of the Jacksboro fault, in Tennessee.

Everything else in it is synthetic: a river from north to south that one trail crosses, and a lake.
"""

import json

import numpy as np
import pytest
import rasterio
import shapely
from matplotlib import cbook

import rankedcucb as rc

SHAPES = {
    "boundary": shapely.box(-84.32, 36.54, -84.21, 36.62),
    "river": shapely.LineString(
        [(-84.27, 36.4), (-84.262, 36.57), (-84.271, 36.6), (-84.26, 36.8)]
    ),
    "lake": shapely.Point(-84.238, 36.59).buffer(0.004),
    "trails": shapely.LineString([(-84.30, 36.575), (-84.27, 36.583), (-84.245, 36.575)]),
}
POSTS = "post,lon,lat,patrols,hours,days\nWest,-84.28,36.58,3,7,1\nLake Camp,-84.228,36.585,2,6,2\n"


@pytest.fixture(scope="session")
def maps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    for name, shape in SHAPES.items():
        (folder / f"{name}.geojson").write_text(json.dumps(shape.__geo_interface__))
    (folder / "posts.csv").write_text(POSTS)
    model = cbook.get_sample_data("jacksboro_fault_dem.npz")
    heights, north = model["elevation"], max(model["ymin"], model["ymax"])
    frame = rasterio.Affine(model["dx"], 0, model["xmin"], 0, -model["dy"], north)
    rows, columns = heights.shape
    eastward = np.tile(np.arange(columns, dtype="int16"), (rows, 1))
    for name, values in (("heights", heights), ("tiger", eastward)):
        with rasterio.open(
            folder / f"{name}.tif", "w", "GTiff", columns, rows, 1, 4326, frame, "int16"
        ) as file:
            file.write(values, 1)
    rc.make_grid(folder / "boundary.geojson", folder / "cells.gpkg", "1km", [folder / "tiger.tif"])
    return folder


@pytest.fixture
def shapes():
    return SHAPES


@pytest.fixture
def create(maps, tmp_path):
    def create(locations=maps / "cells.gpkg", **changes):
        given = {
            "posts": maps / "posts.csv",
            "elevation": maps / "heights.tif",
            "barriers": [maps / "river.geojson", maps / "lake.geojson"],
            "trails": maps / "trails.geojson",
        }
        given |= {"rank": "tiger", "max_effort": 4, "timezone": "UTC-5", "seed": 1}
        return rc.Campaign.create(tmp_path / "hills.campaign", locations, **given | changes)

    return create


@pytest.fixture
def hills(create):
    return create()

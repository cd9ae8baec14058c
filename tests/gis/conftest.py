"""A synthetic park of 2 × 2 squares on the equator, 0.01° a side: W1 and E1 above W0 and E0."""

import json

import pytest

import rankedcucb as rc

SQUARES = {"W0": (30.0, 0.0), "E0": (30.01, 0.0), "W1": (30.0, 0.01), "E1": (30.01, 0.01)}


@pytest.fixture
def geojson(write):
    def geojson(name, *features):
        listed = [{"type": "Feature", "geometry": g, "properties": p} for g, p in features]
        return write(name, json.dumps({"type": "FeatureCollection", "features": listed}))

    return geojson


@pytest.fixture
def box():
    def box(x, y, width=0.01, height=0.01):
        east, north = round(x + width, 9), round(y + height, 9)
        return {
            "type": "Polygon",
            "coordinates": [[[x, y], [east, y], [east, north], [x, north], [x, y]]],
        }

    return box


@pytest.fixture
def squares(geojson, box):
    return geojson(
        "squares.geojson",
        *(
            (box(*at), {"id": name, "tiger": k + 1, "post": name[0]})
            for k, (name, at) in enumerate(SQUARES.items())
        ),
    )


@pytest.fixture
def park(tmp_path, squares):
    return rc.Campaign.create(
        tmp_path / "park.campaign",
        squares,
        rank="tiger",
        budget=6,
        max_effort=2,
        timezone="UTC+2",
        seed=0,
    )

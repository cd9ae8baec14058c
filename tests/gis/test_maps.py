import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from pyproj import Transformer

import rankedcucb as rc
from rankedcucb.files.gis.grid import make_grid

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # pyogrio's, about layers and CRSs
ODD = '=1+1 <b>&"老虎"'


def read(path):
    meta, _, shapes, fields = pyogrio.raw.read(path)
    return dict(zip(meta["fields"], fields, strict=True)), shapely.from_wkb(shapes)


def in_utm(path, squares, crs="EPSG:32636"):
    fields, shapes = read(squares)
    move = Transformer.from_crs(4326, 32636, always_xy=True).transform
    moved = shapely.to_wkb(shapely.transform(shapes, move, interleaved=False))
    path.parent.mkdir(exist_ok=True)
    pyogrio.raw.write(
        path, moved, list(fields.values()), list(fields), crs=crs, geometry_type="Polygon"
    )
    return path


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.zip"])
def test_locations_in_any_format_and_system(park, squares, tmp_path, name):
    path = in_utm(tmp_path / "in" / name.replace("zip", "shp"), squares)
    if name == "a.zip":
        path = shutil.make_archive(tmp_path / "a", "zip", tmp_path, "in")
    other = rc.Campaign.create(tmp_path / "other", path, rank="tiger", budget=6).state().park
    assert other.ids == ["E0", "E1", "W0", "W1"]
    assert np.allclose(other.map.points, park.state().park.map.points, atol=1e-6)


def test_metres_without_a_system_are_refused_until_it_is_given(squares, tmp_path):
    path = in_utm(tmp_path / "in" / "a.shp", squares, crs=None)
    with pytest.raises(rc.InputError, match="--crs"):
        rc.Campaign.create(tmp_path / "a", path, rank="tiger", budget=6)
    made = rc.Campaign.create(tmp_path / "a", path, rank="tiger", budget=6, crs="EPSG:32636")
    assert made.state().park.map.points[0] == pytest.approx([30.015, 0.005], abs=1e-4)


def test_a_table_with_a_map_keeps_its_shapes_when_updated(squares, write, tmp_path):
    table = write("t.csv", "id,tiger\nW1,1\nE0,2")
    made = rc.Campaign.create(tmp_path / "a", table, map=squares, rank="tiger", budget=6)
    made.set(write("u.csv", "id,tiger\nW1,5"))
    assert made.state().park.map.points == [[30.005, 0.015]]
    with pytest.raises(rc.InputError, match='no shape for 1 location: "Q"'):
        made.set(write("v.csv", "id,tiger\nW1,5\nQ,1"), map=squares)


def test_a_file_that_only_claims_to_be_a_map_is_not_followed(write, squares, tmp_path):
    pointer = f"""<OGRVRTDataSource><OGRVRTLayer name="squares">
        <SrcDataSource>{squares}</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"""
    for name in ("a.geojson", "a.shp", "a.gpkg"):
        with pytest.raises(rc.InputError, match="map"):
            rc.Campaign.create(tmp_path / "a", write(name, pointer), rank="tiger", budget=1)


def test_a_malformed_feature_is_not_lost_silently(write, squares, tmp_path):
    path = write("a.geojson", squares.read_text().replace('"Feature"', '"feature"', 1))
    with pytest.raises(rc.InputError, match='"type" is not "Feature"'):
        rc.Campaign.create(tmp_path / "a", path, rank="tiger", budget=1)


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".kml", ".gpx"])
def test_gdal_reads_back_each_export_and_points_lie_inside(geojson, box, tmp_path, suffix):
    horseshoe = shapely.box(31, 0, 31.03, 0.03) - shapely.box(31.005, 0.005, 31.025, 0.04)
    shapes = {ODD: horseshoe, "007": shapely.box(30, 0, 30.01, 0.01)}
    path = geojson(
        "in.geojson",
        *((s.__geo_interface__, {"id": n, "tiger": 9 - len(n) // 2}) for n, s in shapes.items()),
    )
    made = rc.Campaign.create(tmp_path / "a", path, rank="tiger", budget=3, max_effort=2)
    plan = made.plan(out=tmp_path / f"plan{suffix}")
    fields, found = read(tmp_path / f"plan{suffix}")
    if suffix == ".gpx":
        ids, efforts = zip(*(text.split(": effort ") for text in fields["desc"]), strict=True)
        assert [name[:4] for name in fields["name"]] == ["001-", "002-"]
        assert all(name.isascii() and len(name) <= 10 for name in fields["name"])
    else:
        ids, efforts = fields["location"], fields["effort"]
    assert list(zip(ids, map(float, efforts), strict=True)) == [
        (plan.locations[i], plan.effort[i]) for i in plan.order
    ]
    assert all(
        shapes[name].buffer(1e-7).contains(shape) for name, shape in zip(ids, found, strict=True)
    )


def test_gpx_has_a_file_for_each_sector(park, tmp_path):
    park.plan(out=tmp_path / "plan.gpx", sector="post", budget="W=4,E=1")
    assert [len(ElementTree.parse(tmp_path / f"plan-{s}.gpx").getroot()) for s in "we"] == [2, 1]


def test_a_map_export_needs_positions(campaign, tmp_path):
    with pytest.raises(rc.InputError, match="--coords"):
        campaign.plan(out=tmp_path / "plan.gpx")
    assert campaign.status()["plans_issued"] == []


@pytest.fixture
def in_metres(tmp_path):
    """Writes a shape given in metres from a corner in UTM zone 36."""

    def in_metres(name, shape):
        moved = shapely.to_wkb(
            [shapely.transform(shape, lambda xy: xy + np.array([500_000, 100_000]))]
        )
        pyogrio.raw.write(
            tmp_path / name, moved, [], [], crs="EPSG:32636", geometry_type=shape.geom_type
        )
        return tmp_path / name

    return in_metres


def raster(path, values, west, north, size, crs):
    shape = {"height": len(values), "width": len(values[0]), "count": 1, "dtype": "float32"}
    frame = rasterio.Affine(size, 0, west, 0, -size, north)
    with rasterio.open(path, "w", crs=crs, transform=frame, nodata=-9, **shape) as file:
        file.write(np.array(values, "float32"), 1)
    return path


def test_grid_sums_up_each_kind_of_layer(in_metres, tmp_path):
    layers = {
        "tiger": raster(
            tmp_path / "t.tif",
            [[1, 3, 8, -9, -9], [1, 3, -9, -9, -9]],
            500_000,
            101_000,
            500,
            32636,
        ),
        "rain": raster(tmp_path / "r.tif", [[7]], 32, 2, 2, 4326),
        "range": in_metres("range.gpkg", shapely.box(-50, -50, 1250, 2000)),
        "river": in_metres("river.gpkg", shapely.LineString([(-1000, -900), (-1000, 5000)])),
    }
    notes = make_grid(
        in_metres("b.gpkg", shapely.box(0, 0, 2500, 1000)), tmp_path / "c.gpkg", "1km", layers
    )
    fields, _ = read(tmp_path / "c.gpkg")
    assert fields["id"].tolist() == ["R1C1", "R1C2", "R1C3"]
    expected = {
        "area_km2": [1, 1, 0.5],
        "tiger": [2, 8, np.nan],
        "rain": [7] * 3,
        "range": [1, 0.25, 0],
        "river": [1.5, 2.5, 3.25],
    }
    for name, values in expected.items():
        assert fields[name] == pytest.approx(values, abs=1e-4, nan_ok=True), name
    assert "1 cell with no data" in notes[1]
    with pytest.raises(rc.InputError, match=r'"tiger".*is empty'):
        rc.Campaign.create(tmp_path / "a", tmp_path / "c.gpkg", rank="tiger", budget=1)


def test_grid_refuses_layers_that_miss_and_cells_past_the_limit(in_metres, tmp_path):
    boundary, out = in_metres("b.gpkg", shapely.box(0, 0, 2500, 1000)), tmp_path / "c.gpkg"
    for far in (
        raster(tmp_path / "r.tif", [[7]], 10, 2, 2, 4326),
        in_metres("p.gpkg", shapely.box(5000, 0, 6000, 900)),
        in_metres("l.gpkg", shapely.Point(90_000, 0)),
    ):
        with pytest.raises(rc.InputError, match="misses the park"):
            make_grid(boundary, out, "1km", {"far": far})
    with pytest.raises(rc.InputError, match="The limit is"):
        make_grid(boundary, out, "1m")
    with pytest.raises(rc.InputError, match="one of the inputs"):
        make_grid(boundary, boundary)
    assert not out.exists()


def test_without_the_extra_map_commands_say_what_to_install_and_the_rest_works(
    park, squares, tmp_path
):
    def without(*words):
        code = "import sys; sys.modules['shapely'] = None; from rankedcucb.cli import main; main()"
        return subprocess.run(
            [sys.executable, "-c", code, *map(str, words)], capture_output=True, text=True
        )

    assert 'pip install ".[gis]"' in without("grid", squares, "--out", tmp_path / "c.gpkg").stderr
    assert without("plan", park.path, "--out", tmp_path / "plan.gpx").returncode == 0

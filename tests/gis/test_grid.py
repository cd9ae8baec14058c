import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from pyproj import Geod, Transformer
from rasterio import Affine

import rankedcucb as rc

CORNER = np.array([500_000, 100_000])  # in UTM zone 36


def read(path):
    meta, _, shapes, fields = pyogrio.raw.read(path)
    return dict(zip(meta["fields"], fields, strict=True)), shapely.from_wkb(shapes)


@pytest.fixture
def drawn(tmp_path):
    """Writes shapes that are given in metres from `CORNER`."""

    def drawn(name, shapes, layer=None, **fields):
        moved = shapely.transform(np.atleast_1d(shapes), lambda xy: xy + CORNER)
        columns = [np.array(v, object if isinstance(v[0], str) else float) for v in fields.values()]
        pyogrio.raw.write(
            tmp_path / name, shapely.to_wkb(moved), columns, list(fields), layer=layer,
            crs="EPSG:32636", geometry_type=moved[0].geom_type,
        )  # fmt: skip
        return tmp_path / name

    return drawn


@pytest.fixture
def grid(drawn, tmp_path):
    """The columns for three cells in a row, of which the last is narrower."""

    def grid(layers=None, outline=None, **options):
        outline = outline or drawn("b.gpkg", shapely.box(0, 0, 2600, 1000))
        grid.notes = rc.make_grid(outline, tmp_path / "c.gpkg", "1km", layers, **options)
        columns, grid.shapes = read(tmp_path / "c.gpkg")
        return {name: values.tolist() for name, values in columns.items()}

    return grid


def raster(path, bands, frame, crs, names=None, **profile):
    count, height, width = (bands := np.asarray(bands)).shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, crs, frame, bands.dtype, **profile
    ) as file:
        file.write(bands)
        file.descriptions = names or file.descriptions
    return path


def about(values, within=2e-3):
    return pytest.approx(values, abs=within, nan_ok=True)


def test_each_kind_of_layer_is_summed_up_and_described(grid, drawn, tmp_path):
    halves = [shapely.box(-50, -50, 1250, 2000), shapely.box(1250, -50, 2000, 2000)]
    areas = drawn("areas.gpkg", halves, n=[2, 6], post=["West", "007"])
    values = [[[1.0, 3, 8, -9, -9], [1, 3, -9, -9, -9]]]
    frame = Affine(500, 0, 500_000, 0, -500, 101_000)
    layers = {
        "tiger": raster(tmp_path / "t.tif", values, frame, 32636, nodata=-9),
        "range": drawn("range.gpkg", halves[0]),
        "n": f"{areas}:n",
        "post": f"{areas}:post",
        "river": drawn("river.gpkg", shapely.LineString([(-1000, -900), (-1000, 5000)])),
    }
    columns = grid(layers, fill={"post": "other"})
    assert columns.pop("id") == ["36N-500-0100", "36N-501-0100", "36N-502-0100"]
    assert columns.pop("post") == ["West", "007", "other"]
    assert columns == {
        "area_km2": about([1, 1, 0.6]),
        "tiger": about([2, 8, np.nan]),
        "range": about([1, 0.25, 0]),
        "n": about([2, 5, np.nan]),
        "river": about([1.5, 2.5, 3.3]),
        "river_km": about([1.5, 2.5, 3.3]),
    }
    assert "tiger: the raster's mean, from 2 to 8. 1 cell with no data" in grid.notes[1]
    for group, message in (
        ("tiger", "is empty"),
        ("river", "a distance"),
        ("river_km", "a distance"),
    ):
        with pytest.raises(rc.InputError, match=f'"{group}".*{message}'):
            rc.Campaign.create(tmp_path / "a", tmp_path / "c.gpkg", rank=group, budget=1)


def test_points_give_a_density_that_keeps_their_number(grid, drawn, write):
    nests = drawn("n.gpkg", shapely.points([[4500, 4500], [4500, 4500], [7500, 4500]]), n=[1, 4, 2])
    lon, lat = Transformer.from_crs(32636, 4326, always_xy=True).transform(*(CORNER + 4500))
    listed = write("n.csv", f"lon,lat,n\n{lon},{lat},3\n,,9")
    layers = {"each": nests, "weighted": f"{nests}:n", "listed": f"{listed}:n"}
    columns = grid(layers, drawn("b.gpkg", shapely.box(-4000, -4000, 15_000, 13_000)))
    assert [sum(columns[name]) for name in layers] == about([3, 7, 3], 0.02)
    assert columns["id"][np.argmax(columns["weighted"])] == "36N-504-0104"
    assert columns["each_km"][columns["id"].index("36N-504-0106")] == about(2)


def test_bands_and_layers_of_a_file_can_be_named(grid, drawn, tmp_path):
    bands = np.reshape([3.0, 5.0], (2, 1, 1))
    path = raster(tmp_path / "s.tif", bands, Affine(2, 0, 32, 0, -2, 2), 4326, ("ape", "wild pig"))
    columns = grid([str(path), f"all={path}", f"a={path}:Wild Pig", f"b={path}:1"])
    expected = {"ape": 3, "wild_pig": 5, "all_ape": 3, "all_wild_pig": 5, "a": 5, "b": 3}
    assert {name: columns[name][0] for name in expected} == expected
    drawn("park.gpkg", shapely.box(0, 0, 2000, 1000), "outline")
    both = drawn("park.gpkg", shapely.box(0, 0, 1500, 1000), "range", n=[4])
    columns = grid([f"{both}:range", f"{both}:range:n"], both, sheet="outline")
    assert (columns["range"], columns["n"]) == (about([1, 0.5]), about([4, 4]))
    for layer, message in ((f"{path}:bear", '"ape", "wild_pig"'), (both, '"outline", "range"')):
        with pytest.raises(rc.InputError, match=message):
            grid({"v": layer}, both, sheet="outline")


@pytest.mark.parametrize("seed", range(24))
def test_means_agree_with_polygon_overlay_for_any_raster(seed, grid, geojson, box, tmp_path):
    rng = np.random.default_rng(seed)
    lon, lat, crs, pixel, shift = [
        (35, -1.5, 4326, 0.004, 0), (-60, 5, 4326, 0.004, 360), (35, -1.5, 32736, 400, 0),
        (101, 24, 3857, 500, 0), (14, 52, 3035, 300, 0), (35, 10, "ESRI:54009", 450, 0),
    ][seed % 6]  # fmt: skip
    move = Transformer.from_crs(4326, crs, always_xy=True).transform
    x, y = move(lon + 0.01, lat + 0.01)
    turn = Affine.rotation(rng.choice([0, 0, 25, 90])) @ Affine.scale(1, rng.choice([1, -1]))
    frame = (
        Affine.translation(x + shift, y) @ turn @ Affine.scale(pixel) @ Affine.translation(-8, -8)
    )
    dtype, nodata = [("uint8", 255), ("int16", -32768), ("float32", np.nan), ("float64", -9999)][
        seed % 4
    ]
    values, holes = rng.integers(0, 200, (16, 16)).astype(dtype), rng.random((16, 16)) < 0.3
    way, (scale, offset) = rng.choice(["tag", "mask", "unsaid"]), rng.choice([(1, 0), (0.1, 5)])
    if way != "mask":
        values[holes] = nodata
    path = raster(tmp_path / "r.tif", [values], frame, crs)
    with rasterio.open(path, "r+") as file:
        file.scales, file.offsets = [scale], [offset]
        if way == "mask":
            file.write_mask(~holes)
        elif way == "tag" or dtype == "uint8":
            file.nodata = nodata

    means = grid({"v": path}, geojson("b.geojson", (box(lon, lat, 0.02, 0.02), {})))["v"]
    row, column = np.nonzero(~holes)
    pixels = shapely.transform(
        shapely.box(column, row, column + 1, row + 1),
        lambda x, y: frame @ (x, y),
        interleaved=False,
    )
    cells = shapely.transform(
        shapely.transform(grid.shapes, move, interleaved=False),
        lambda xy: xy + np.array([shift, 0]),
    )
    shared = shapely.area(shapely.intersection(cells[:, None], pixels))
    assert means == about(shared @ values[~holes] / shared.sum(axis=1) * scale + offset, 0.02)


def test_a_raster_larger_than_memory_is_read_by_windows(grid, tmp_path):
    side, frame = 400_000, Affine(50, 0, 400_000, 0, -50, 200_000)
    options = {"tiled": True, "blockxsize": 2048, "blockysize": 2048, "sparse_ok": True}
    with rasterio.open(
        tmp_path / "r.tif", "w", "GTiff", side, side, 1, 32636, frame, "uint8", **options
    ) as file:
        file.write(np.full((20, 20), 7, "uint8"), 1, window=((1980, 2000), (2000, 2020)))
    assert grid({"v": tmp_path / "r.tif"})["v"] == about([7, 0, 0])


@pytest.mark.parametrize(("lon", "lat"), [(35.2, -1.5), (35.97, -0.02), (179.97, -16.8)])
def test_cells_fill_the_park_with_no_slivers_and_keep_their_ids(grid, geojson, lon, lat):
    """The second park is in four zones, and the third lies across 180°."""
    earth, found = Geod(ellps="WGS84"), []
    for radius in (0.05, 0.09):
        outline = shapely.Point(lon, lat).buffer(radius)
        wrapped = shapely.transform(
            outline, lambda x, y: ((x + 180) % 360 - 180, y), interleaved=False
        )
        columns = grid(outline=geojson("b.geojson", (wrapped.__geo_interface__, {})))
        whole = abs(earth.geometry_area_perimeter(outline)[0]) / 1e6
        assert sum(columns["area_km2"]) == pytest.approx(whole, rel=1e-4)
        assert min(columns["area_km2"]) > 0.49 and max(columns["area_km2"]) < 2.5
        assert set(shapely.get_num_geometries(grid.shapes)) == {1}
        assert np.abs(shapely.bounds(grid.shapes)).max() <= 180
        found.append(dict(zip(columns["id"], grid.shapes, strict=True)))
    small, large = found
    assert all(
        (large[name] & shape).area > 0.3 * shape.area
        for name, shape in small.items()
        if name in large
    )
    assert len(small.keys() - large.keys()) <= 2


def test_a_raster_is_read_on_both_sides_of_its_seam(grid, geojson, box, tmp_path):
    path = raster(tmp_path / "r.tif", [[[1.0, 5.0]]], Affine(180, 0, -180, 0, -90, 0), 4326)
    columns = grid({"v": path}, geojson("b.geojson", (box(179.98, -16.8, 0.04), {})))
    assert {(name[:3], v) for name, v in zip(columns["id"], columns["v"], strict=True)} == {
        ("01S", 1),
        ("60S", 5),
    }


def test_set_adds_and_renews_a_layer(park, tmp_path):
    for value in (3.0, 8.0):
        values = [[[value, 1.0]]]
        path = raster(tmp_path / "r.tif", values, Affine(0.01, 0, 30, 0, -1, 0.5), 4326)
        park.set(layer={"pig": path}, rank="tiger,pig")
        assert park.state().park.locations.column("pig", "").cells.floats() == about(
            [1, 1, value, value]
        )


def test_what_cannot_be_summed_up_is_refused_by_cause(grid, drawn, tmp_path):
    frame = Affine(2, 0, 10, 0, -2, 2)
    for layer, message in (
        (raster(tmp_path / "r.tif", [[[7.0]]], frame, 4326), "misses the park"),
        (drawn("p.gpkg", shapely.box(5000, 0, 6000, 900)), "misses the park"),
        (drawn("l.gpkg", shapely.Point(90_000, 0)), "misses the park"),
        (
            raster(tmp_path / "s.tif", [[[7.0]]], frame, 'LOCAL_CS["x",UNIT["metre",1]]'),
            "local.*--crs",
        ),
    ):
        with pytest.raises(rc.InputError, match=message):
            grid({"far": layer})
    with pytest.raises(rc.InputError, match="The limit is"):
        rc.make_grid(tmp_path / "b.gpkg", tmp_path / "c.gpkg", "1m")
    with pytest.raises(rc.InputError, match="one of the inputs"):
        rc.make_grid(tmp_path / "b.gpkg", tmp_path / "b.gpkg")
    assert not (tmp_path / "c.gpkg").exists()


@pytest.mark.parametrize("width", [200, 400])
def test_a_thin_arm_is_cut_into_short_cells(grid, drawn, width):
    park = shapely.box(0, 0, 4000, 4000) | shapely.box(0, 1300, 30_000, 1300 + width)
    columns = grid(outline=drawn("b.gpkg", park))
    assert sum(columns["area_km2"]) == about(park.area / 1e6, 0.05)
    assert np.ptp(shapely.bounds(grid.shapes)[:, ::2], axis=1).max() < 3.1 / 111


def test_a_name_that_looks_like_a_unit_is_a_name(grid, drawn):
    thirds = [shapely.box(x, -9, x + 1000, 2000) for x in (0, 1000, 2000)]
    path = drawn("s.shp", thirds, id=[np.nan] * 3, post=["N", "S", "Sum"])
    assert grid({"post": f"{path}:post"})["post"] == ["N", "S", "Sum"]


def test_four_bands_of_bytes_are_four_species(grid, tmp_path):
    bands = np.array([[[1]], [[1]], [[0]], [[0]]], "uint8")
    columns = grid({"s": raster(tmp_path / "s.tif", bands, Affine(2, 0, 32, 0, -2, 2), 4326)})
    assert [columns[f"s_{k}"][0] for k in (1, 2, 3, 4)] == [1, 1, 0, 0]


def test_projected_layers_work_across_180_degrees(grid, geojson, box, tmp_path):
    x, y = Transformer.from_crs(4326, 32760, always_xy=True).transform(180, -16.79)
    pyogrio.raw.write(
        tmp_path / "p.gpkg", shapely.to_wkb([shapely.box(x - 9e3, y - 9e3, x + 9e3, y + 9e3)]),
        [], [], crs="EPSG:32760", geometry_type="Polygon",
    )  # fmt: skip
    edge = 20_037_508.342789244
    world = raster(
        tmp_path / "w.tif", [[[1.0, 99, 99, 1]]], Affine(edge / 2, 0, -edge, 0, -edge, 0), 3857
    )
    columns = grid(
        {"p": tmp_path / "p.gpkg", "w": world}, geojson("b.geojson", (box(179.98, -16.8, 0.04), {}))
    )
    assert columns["p"] + columns["w"] == about([1] * 2 * len(columns["id"]))


def test_codes_stay_text_and_a_bad_count_is_refused(grid, write):
    def layer(*cells):
        rows = "".join(f"33.001,0.905,{cell}\n" for cell in cells)
        return str(write("p.csv", "lon,lat,n\n" + rows)) + ":n"

    assert grid({"v": layer("007", "007")})["v"] == ["007"] * 3
    with pytest.raises(rc.InputError, match=r'row 3, column "n": "5\+"'):
        grid({"v": layer(10, "5+", 1)})


def test_a_distance_is_still_known_once_its_twin_is_renewed(grid, drawn, tmp_path):
    rivers = [drawn(f"{x}.gpkg", shapely.LineString([(x, -900), (x, 5000)])) for x in (0, 900)]
    grid({"river": rivers[0]})
    park = rc.Campaign.create(tmp_path / "a", tmp_path / "c.gpkg", rank="area_km2", budget=1)
    park.set(layer={"river_km": rivers[1]})
    with pytest.raises(rc.InputError, match="a distance"):
        park.set(rank="river")


def test_a_geopackage_with_other_layers_is_never_replaced(grid, drawn):
    drawn("c.gpkg", shapely.Point(0, 0), "nests")
    with pytest.raises(rc.InputError, match='holds "nests", which would be lost'):
        grid()


def test_overlapping_parts_of_a_wide_range_leave_no_hole(grid, drawn):
    parts = [shapely.box(-60e3, -60e3, 5e3, 5e3), shapely.box(-5e3, -5e3, 60e3, 60e3)]
    assert grid([drawn("tiger.gpkg", shapely.MultiPolygon(parts))])["tiger"] == pytest.approx(
        [1] * 3
    )

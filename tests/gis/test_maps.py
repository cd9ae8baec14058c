import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyogrio
import pytest
import shapely
from pyproj import Transformer

import rankedcucb as rc
from rankedcucb.files.numbers import read_numbers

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


@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.geojson", "a.kml"])
@pytest.mark.parametrize("zipped", [False, True])
def test_ids_stay_as_written_in_any_format_and_folder(tmp_path, name, zipped):
    ids, folder = ["007", "01-02-03", "Forêt", "老虎"], tmp_path / "Maps! (2)"
    shapes = shapely.to_wkb([shapely.box(30 + k, 0, 31 + k, 1) for k in range(4)])
    (tmp_path / "in").mkdir()
    pyogrio.raw.write(
        tmp_path / "in" / name, shapes, [np.array(ids, object), np.ones(4)], ["id", "tiger"],
        crs="EPSG:4326", geometry_type="Polygon", encoding="UTF-8",
        driver="LIBKML" if name == "a.kml" else None,
    )  # fmt: skip
    (tmp_path / "in" / "a.cpg").unlink(missing_ok=True)
    path = (tmp_path / "in").rename(folder) / name
    if zipped:
        path = shutil.move(shutil.make_archive(tmp_path / "a", "zip", folder), folder)
    made = rc.Campaign.create(tmp_path / "a", path, rank="tiger", budget=1)
    assert made.state().park.ids == ids


@pytest.mark.parametrize(
    ("name", "column", "options"), [("a.shp", "fid", {}), ("a.gpkg", "id", {"FID": "id"})]
)
def test_a_files_own_numbers_are_its_ids(tmp_path, name, column, options):
    pyogrio.raw.write(
        tmp_path / name, shapely.to_wkb(shapely.points([[30, 0], [31, 0]])),
        [np.array([5, 9]), np.ones(2)], [column, "tiger"],
        crs="EPSG:4326", geometry_type="Point", layer_options=options,
    )  # fmt: skip
    made = rc.Campaign.create(tmp_path / "a", tmp_path / name, id=column, rank="tiger", budget=1)
    assert made.state().park.ids == ["5", "9"]


def test_a_file_with_some_columns_renews_only_those(park, write):
    park.set(write("pig.csv", "id;pig\nW0;1,5\nW1;2\nE0;0\nE1;1.200"), rank="tiger,pig")
    park.set(write("tiger.csv", "ID,Tiger\nW0,9.125\nW1,2\nE0,0.5\nE1,1"), sector="post")
    locations = park.state().park.locations
    values = [read_numbers(locations.column(name, ""), "").tolist() for name in ("tiger", "pig")]
    assert values == [[0.5, 1, 9.125, 2], [0, 1200, 1.5, 2]]
    with pytest.raises(rc.InputError, match=r'no column "post".*"E0", "E1", "W1"'):
        park.set(write("few.csv", "id,tiger,pig\nW0,1,1"))


def test_a_folder_or_a_pattern_names_many_files(park, tmp_path):
    (tmp_path / "gps [1]" / "old").mkdir(parents=True)
    for name, day in (("a.gpx", 10), ("old/b.GPX", 11), ("._a.gpx", 12)):
        fix = '<trkpt lon="30.00{0}" lat="0.005"><time>2025-03-{1}T0{0}:00:00Z</time></trkpt>'
        track = fix.format(1, day) + fix.format(2, day)
        (tmp_path / "gps [1]" / name).write_text(f"<gpx><trk><trkseg>{track}</trkseg></trk></gpx>")
    (tmp_path / "gps [1]" / "marks.gpx").write_text('<gpx><wpt lon="30" lat="0"/></gpx>')
    (tmp_path / "gps [1]" / "notes.txt").write_text("Batteries are low.")
    for name, km in (("gps [1]/*.gpx", 0.111), ("gps [1]", 0.223)):
        notes = park.record_tracks(tmp_path / name, no_finds=True).notes
        assert park.status()["total_effort"] == pytest.approx(km, abs=1e-3)
        assert "Passed over: marks.gpx has waypoints but no track" in " ".join(notes)
    with pytest.raises(rc.InputError, match="fits"):
        park.record_tracks(tmp_path / "*.gpx", no_finds=True)


@pytest.mark.parametrize("sign", ["plan.gpkg-wal", "~$plan.gpkg"])
def test_an_output_that_is_open_elsewhere_is_refused(park, write, sign):
    path = write("plan.gpkg", "old")
    write(sign, "")
    with pytest.raises(rc.InputError, match=r"plan.gpkg is open in another program"):
        park.plan(out=path)
    assert path.read_text() == "old" and park.status()["plans_issued"] == []


def test_sector_files_are_put_back_if_one_is_locked(park, write, monkeypatch):
    """Windows refuses to rename a file that another program holds."""
    files, rename = [write(f"plan-{s}.gpx", "old") for s in "ew"], Path.replace

    def replace(path, target):
        if path == files[1]:
            raise PermissionError
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(rc.InputError, match=r"plan-w.gpx is open"):
        park.plan(out=files[0].with_name("plan.gpx"), sector="post")
    assert [file.read_text() for file in files] == ["old", "old"]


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


def test_ids_that_go_to_other_ground_take_no_rule_or_plan_with_them(park, geojson, box, write):
    park.set(require="W0")
    park.plan("2025-03", out=write("p.csv", ""), closed="E0,W1,E1")
    walk = "time,lon,lat\n2025-03-10 08:00,30.001,0.005\n2025-03-10 08:20,30.009,0.005"
    park.record_tracks(write("t.csv", walk), no_finds=True)
    assert park.reviews()[0].as_planned == pytest.approx(0.8906, rel=1e-3)
    swapped = geojson(
        "m.geojson",
        (box(30.01, 0), {"id": "W0", "tiger": 1}),
        (box(30, 0), {"id": "E0", "tiger": 1}),
    )
    with pytest.raises(rc.InputError, match=r'that a rule names.*"W0"'):
        park.set(locations=swapped)
    park.set(locations=swapped, require="none")
    assert park.reviews() == []


def test_a_maps_text_may_have_decimal_commas(geojson, box, tmp_path):
    amounts = {"A": "0,5", "B": "1,125"}
    cells = [
        (box(30 + k / 100, 0), {"id": n, "tiger": v}) for k, (n, v) in enumerate(amounts.items())
    ]
    park = rc.Campaign.create(tmp_path / "p", geojson("m.geojson", *cells), rank="tiger", budget=1)
    low, high = park.state().problem.density[:, 0]
    assert high / low == pytest.approx(2.25)


def test_a_log_on_a_map_of_points_takes_a_new_time_zone(geojson, write, tmp_path):
    point = {"type": "Point", "coordinates": [30, 0]}, {"id": "A", "tiger": 1}
    park = rc.Campaign.create(tmp_path / "p", geojson("m.geojson", point), rank="tiger", budget=1)
    park.record(write("log.csv", "date,id,km,finds\n2025-03-10,A,2,1"))
    park.set(timezone="UTC+3")
    assert park.status()["settings"]["timezone"] == "UTC+3"

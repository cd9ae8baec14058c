"""Routes go out in every format, and GDAL reads them back."""

import csv

import pyogrio
import pytest
import shapely


def lines_in(path, layer=None):
    shapes = shapely.from_wkb(pyogrio.raw.read(path, layer=layer)[2])
    return shapes[shapely.get_dimensions(shapes) == 1]


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".kml", ".zip"])
def test_a_map_holds_each_routes_line(hills, tmp_path, suffix):
    plan = hills.plan(routes=(path := tmp_path / f"routes{suffix}"))
    lines = lines_in(path, "routes")
    assert len(lines) == 5
    for line, walk in zip(lines, plan.routes, strict=True):
        assert shapely.equals_exact(line, shapely.LineString(walk.line), 1e-7)


def test_the_table_adds_up_to_the_plan(hills, tmp_path):
    plan = hills.plan(routes=tmp_path / "routes.csv")
    rows = list(csv.DictReader((tmp_path / "routes.csv").read_text("utf-8-sig").splitlines()))
    km, searched, finds = (
        sum(float(row[name]) for row in rows) for name in ("km", "search_km", "expected_finds")
    )
    assert km + searched == pytest.approx(plan.effort.sum(), rel=0.02)
    assert finds == pytest.approx(plan.score.reward, rel=0.02)


def test_each_post_gets_gpx_files_that_an_old_handheld_holds(create, write, tmp_path):
    posts = "post,lon,lat,patrols,hours\nWest,-84.28,36.58,23,6\n东站,-84.228,36.585,1,4"
    campaign = create(posts=write("p.csv", posts), max_effort=30, elevation=None, trails=None)
    plan = campaign.plan(routes=tmp_path / "gps" / "r.gpx")
    files = sorted((tmp_path / "gps").iterdir())
    assert [file.name for file in files] == ["r-west.1.gpx", "r-west.2.gpx", "r-东站.gpx"]
    assert [len(lines_in(file, "tracks")) for file in files] == [20, 3, 1]
    stops = sum(
        pyogrio.read_info(f, "waypoints", force_feature_count=True)["features"] for f in files
    )
    assert stops == sum(len(walk.stops) for walk in plan.routes) > 0


def test_issued_routes_are_written_again_unchanged(hills, run, tmp_path):
    first = run("plan", hills.path, "--routes", tmp_path / "a.geojson", "--new-posts")
    assert "One more patrol adds" in first.out and "A post or camp in" in first.out
    hills.set(pace=2)
    assert run("plan", hills.path, "--issued", "--routes", tmp_path / "b.geojson").status == 0
    assert (tmp_path / "a.geojson").read_bytes() == (tmp_path / "b.geojson").read_bytes()


def test_routes_without_posts_are_refused_and_nothing_is_issued(campaign, run, tmp_path):
    done = run("plan", campaign.path, "--out", tmp_path / "p.csv", "--routes", tmp_path / "r.gpx")
    assert "Give the campaign --posts" in done.err and not (tmp_path / "p.csv").exists()
    assert campaign.status()["plans_issued"] == []


def test_last_periods_gpx_cannot_pass_for_this_ones(create, write, tmp_path):
    posts = "post,lon,lat,patrols,hours\nWest,-84.28,36.58,2,6\nEast,-84.228,36.585,1,4\n"
    campaign = create(posts=write("p.csv", posts + "Old,-84.3,36.55,1,4"), elevation=None)
    campaign.plan("2026-01", routes=tmp_path / "r.gpx")
    write("r-mine.gpx", "<gpx/>")
    campaign.set(posts=write("p.csv", posts.replace("2,6", "0,6")))
    said = campaign.issue(campaign.plan("2026-02"), routes=tmp_path / "r.gpx")
    assert "<trk>" not in (tmp_path / "r-west.gpx").read_text()
    assert "Routes for 2026-02" in (tmp_path / "r-east.gpx").read_text()
    assert 'Left from earlier, and no part of this plan: "r-old.gpx".' in said


def test_the_trade_off_of_routes_holds_this_plan_and_the_reward_only_one(hills):
    plan = hills.plan()
    rows = dict(plan.tradeoff())
    assert rows[1].reward == plan.reward_only.reward
    assert plan.score.reward in [score.reward for score in rows.values()]


def test_places_that_the_ranking_rules_out_say_so(hills):
    plan = hills.plan(priority="gap", reward_weight=0)
    ruled_out = plan.reasons == "ruled out"
    assert ruled_out.any() and (plan.weights[ruled_out] <= 0).all()
    assert any(f"rules out {ruled_out.sum()} of" in note for note in plan.notes)

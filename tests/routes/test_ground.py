"""From maps to lines that can be walked."""

import json

import numpy as np
import pytest
import rasterio
import shapely
from pyproj import Geod
from scipy.ndimage import map_coordinates

import rankedcucb as rc

EARTH = Geod(ellps="WGS84")
HEADER = "post,lon,lat,patrols,hours\n"


def as_tracks(walks, kmh):
    """A fix every 25 metres or less; each route on a day of its own."""
    rows = ["track,time,lon,lat"]
    for walk in walks:
        lon, lat = shapely.get_coordinates(shapely.LineString(walk.line).segmentize(0.0002)).T
        seconds = np.r_[0, np.cumsum(EARTH.line_lengths(lon, lat))] * 3.6 / kmh
        times = np.datetime64(f"2026-03-{walk.route:02}T06:00:00") + seconds.astype(int)
        rows += [
            f"{walk.route},{t},{x:.6f},{y:.6f}" for t, x, y in zip(times, lon, lat, strict=True)
        ]
    return "\n".join(rows)


def test_no_move_enters_a_barrier_but_by_the_trail(hills, shapes):
    terrain = hills.state().park.terrain
    lines = shapely.union_all([shapely.LineString(terrain.line(m)) for m in range(len(terrain.km))])
    assert not lines.intersects(shapes["lake"])
    bridge, crossings = shapes["river"] & shapes["trails"], lines & shapes["river"]
    assert not crossings.is_empty and bridge.buffer(0.003).contains(crossings)


def test_without_the_trail_no_patrol_crosses_the_river(create, shapes):
    plan = create(trails=None).plan()
    assert not any(shapely.LineString(w.line).intersects(shapes["river"]) for w in plan.routes)


def test_routes_recorded_as_tracks_give_the_planned_effort_less_the_searches(hills, write):
    plan = hills.plan("2026-03")
    travel = dict(zip(plan.locations, plan.effort, strict=True))
    for walk in plan.routes:
        assert EARTH.line_length(*np.array(walk.line).T) / 1000 == pytest.approx(walk.km, abs=0.02)
        for stop in walk.stops:
            travel[stop["location"]] -= stop["search_km"]
    hills.record_tracks(write("walked.csv", as_tracks(plan.routes, kmh=3)), no_finds=True)
    visits = hills.state().visits
    # Taking out a GPS's jitter rounds off each about-turn.
    recorded, planned = visits.by_location(visits.effort), np.array([*travel.values()])
    assert recorded == pytest.approx(planned, abs=0.12)
    assert recorded.sum() == pytest.approx(planned.sum(), rel=0.01)


def test_patrols_keep_their_hours_and_camp_where_a_day_ends(hills):
    walks = hills.plan().routes
    assert [walk.post for walk in walks] == ["West"] * 3 + ["Lake Camp"] * 2
    for walk in walks:
        camps = [stop for stop in walk.stops if stop["kind"] == "camp"]
        hours, days = (7, 1) if walk.post == "West" else (12, 2)
        assert 0.85 * hours < walk.hours <= hours and walk.days == days == len(camps) + 1
        assert walk.line[0] == walk.line[-1] and walk.climb_m > 50
        for camp in camps:
            assert (
                shapely.LineString(walk.line).distance(shapely.Point(camp["lon"], camp["lat"]))
                < 1e-5
            )


def test_no_patrol_paces_up_and_down(hills):
    routes = hills.plan(max_effort=30).solution.routes
    for route in routes:
        travelled = route.moves[route.moves < len(hills.state().park.terrain.km)]
        assert len(set(travelled)) == len(travelled) > 5


def test_speed_follows_tobler_on_an_even_slope(create, tmp_path):
    north = np.linspace(36.8, 36.4, 401)[:, None] + np.zeros(401)
    frame = rasterio.Affine(0.001, 0, -84.5, 0, -0.001, 36.8005)
    with rasterio.open(
        tmp_path / "r.tif", "w", "GTiff", 401, 401, 1, 4326, frame, "float32"
    ) as file:
        file.write((north - 36.4) * 111_000 * 0.1, 1)
    terrain = create(elevation=tmp_path / "r.tif", barriers=None, trails=None).state().park.terrain
    east, up = (terrain.points[terrain.ends[:, 1]] - terrain.points[terrain.ends[:, 0]]).T
    kmh, due_north = 60 * terrain.km / terrain.minutes, np.abs(east) < 0.0005
    # 3 km/h on the level is 3 · e^0.175 at the function's peak.
    for chosen, slope in ((due_north & (up > 0), 0.1), (due_north & (up < 0), -0.1)):
        expected = 3 * np.exp(0.175 - 3.5 * abs(slope + 0.05))
        assert np.median(kmh[chosen]) == pytest.approx(expected, rel=0.02)


def test_pace_comes_from_enough_tracks_unless_it_is_set(create, write):
    level = create(elevation=None, trails=None)
    assert "3 km/h on level ground off trails, until 50 km" in level.plan().notes[0]
    level.record_tracks(write("t.csv", as_tracks(level.plan().routes, kmh=2)), no_finds=True)
    assert "Routes assume 2 km/h" in level.plan().notes[0]
    assert "Routes assume 3 km/h" in level.plan("2026-03").notes[0]
    slow, quick = (level.plan(pace=pace).effort.sum() for pace in (2, 4))
    assert quick / slow == pytest.approx(2, rel=0.05)


def test_no_line_enters_a_closed_place(hills):
    free, park = hills.plan(), hills.state().park
    homes = park.terrain.places[park.terrain.homes]
    closed = [i for i in free.targets if i not in homes][:5]
    plan = hills.plan(closed=[free.locations[i] for i in closed])
    shut = shapely.union_all([shapely.from_geojson(park.map.shapes[i]) for i in closed])
    assert not plan.effort[closed].any() and len(plan.routes) == 5
    assert not any(shut.buffer(-1e-5).intersects(shapely.LineString(w.line)) for w in plan.routes)


def test_plain_points_will_do(create, write):
    points = np.random.default_rng(0).uniform([-84.31, 36.55], [-84.22, 36.61], (40, 2))
    rows = "".join(f"p{k},{lon:.5f},{lat:.5f},1\n" for k, (lon, lat) in enumerate(points))
    plan = create(write("points.csv", "id,lon,lat,tiger\n" + rows)).plan()
    walked = sum(walk.km + walk.search_km for walk in plan.routes)
    assert len(plan.routes) == 5 and plan.effort.sum() == pytest.approx(walked, abs=0.1)


def test_advice_on_reach_and_on_more_patrols(create, write):
    plan = create(posts=write("p.csv", HEADER + "West,-84.30,36.58,2,4"), trails=None).plan()
    tigers, beyond = plan.problem.density[:, 0], plan.reasons == "out of reach"
    east = np.array(plan.state.park.map.points)[:, 0] > -84.25
    assert beyond[east].all() and not plan.effort[beyond].any()
    assert plan.advice.out_of_reach["tiger"] == pytest.approx(tigers[beyond].sum() / tigers.sum())
    assert 0 < plan.advice.one_more["West"] < plan.score.objective
    assert plan.advice.new_posts[0].gain > 2 * plan.advice.one_more["West"] * 0.9


def test_the_ground_outlasts_its_files_and_new_cells(hills, maps, tmp_path):
    hills.plan(routes=tmp_path / "a.geojson")
    hills.export(tmp_path / "out")
    copy = rc.Campaign.restore(tmp_path / "out", tmp_path / "copy.campaign")
    assert (
        copy.issued().routes == hills.issued().routes and copy.plan().routes == hills.plan().routes
    )
    rc.make_grid(maps / "boundary.geojson", tmp_path / "c.gpkg", "2km", [maps / "tiger.tif"])
    hills.set(tmp_path / "c.gpkg")
    assert len(hills.plan().routes) == 5
    hills.set(posts="none", budget=10)
    assert not hills.plan().routes
    hills.undo()
    assert len(hills.plan().routes) == 5


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,-84.238,36.59,2,7", '"A", at -84.238, 36.59, is in a barrier'),
        ("A,36.58,-84.28,2,7", "Are its longitude and latitude right"),
        ("A,-84.28,36.58,2,0.1", "can reach no other location and get back"),
        ("A,-84.28,36.58,2,30", "is not the hours of one day"),
        ("A,-84.28,36.58,1.5,7", "is not a whole number"),
        ("A,-84.28,36.58,20000,7", "The limit is 10,000"),
        ("A,-84.28,36.58,2,7\nA,-84.29,36.58,2,7", "is there twice"),
    ],
)
def test_bad_posts_are_refused(create, write, row, message):
    with pytest.raises(rc.InputError, match=message):
        create(posts=write("p.csv", HEADER + row))


def test_elevation_that_misses_the_park_is_refused(hills, tmp_path):
    frame = rasterio.Affine(0.1, 0, 30, 0, -0.1, 1)
    with rasterio.open(tmp_path / "far.tif", "w", "GTiff", 9, 9, 1, 4326, frame, "int16") as file:
        file.write(np.ones((9, 9), "int16"), 1)
    with pytest.raises(rc.InputError, match="misses the park"):
        hills.set(elevation=tmp_path / "far.tif")


@pytest.mark.parametrize(
    ("kind", "void", "named"),
    [
        ("int16", -9999, None),
        ("float32", -9999, np.nan),
        ("int16", -32768, 0),
        ("uint16", 65535, None),
    ],
)
def test_unnamed_voids_are_not_blended_into_the_heights(create, tmp_path, kind, void, named):
    heights = np.full((300, 300), 1200, kind)
    heights[150:153, 160:163] = void
    heights[:, :90] = void if named is None else named
    frame = rasterio.Affine(0.001, 0, -84.42, 0, -0.001, 36.73)
    with rasterio.open(
        tmp_path / "h.tif", "w", "GTiff", 300, 300, 1, 4326, frame, kind, named
    ) as file:
        file.write(heights, 1)
    kept = create(elevation=tmp_path / "h.tif").state().park.terrain.land.heights
    assert np.nanmin(kept) == np.nanmax(kept) == 1200


def test_a_posts_hours_may_be_written_as_on_a_clock(create, write):
    campaign = create(posts=write("p.csv", f"{HEADER}A,-84.28,36.58,1,4:30"))
    assert campaign.fits().state.park.terrain.land.posts[0].hours == 4.5


def test_a_map_of_points_will_do_for_posts(create, write):
    post = {"name": "Gate", "patrols": 1, "hours": 5}
    point = {"type": "Point", "coordinates": [-84.28, 36.58]}
    feature = json.dumps({"type": "Feature", "properties": post, "geometry": point})
    assert [w.post for w in create(posts=write("p.geojson", feature)).plan().routes] == ["Gate"]


@pytest.mark.parametrize("rule", ["budget", "cost", "access_cost", "max_sites"])
def test_rules_that_posts_replace_are_refused(hills, rule):
    with pytest.raises(rc.InputError, match="their patrols and hours take its place"):
        hills.set(**{rule: 5})


def test_open_ground_between_two_blocks_is_crossed(create, write):
    places = [
        (-84.28 + 0.01 * x + 0.05 * (x > 1), 36.58 + 0.01 * y) for x in range(4) for y in (0, 1)
    ]
    rows = "".join(f"p{k},{lon:.3f},{lat:.3f},1\n" for k, (lon, lat) in enumerate(places))
    bare = dict.fromkeys(["elevation", "barriers", "trails"])
    posts = write("p.csv", HEADER + "A,-84.28,36.58,4,9")
    plan = create(write("two.csv", "id,lon,lat,tiger\n" + rows), posts=posts, **bare).plan()
    assert plan.effort.all()


def test_closing_most_of_the_park_shortens_no_patrol(create, write):
    campaign = create(posts=write("p.csv", HEADER[:-1] + ",days\nA,-84.30,36.58,1,8,4"))
    park = campaign.state().park
    east = [name for name, (lon, _) in zip(park.ids, park.map.points, strict=True) if lon > -84.28]
    assert campaign.plan(closed=east, max_effort=9).routes[0].hours > 31


def test_hours_hold_on_the_heights_themselves(create, maps):
    with rasterio.open(maps / "heights.tif") as file:
        heights, to_pixels = file.read(1).astype(float), ~file.transform
    for walk in create(trails=None).plan().routes:
        lon, lat = shapely.get_coordinates(shapely.LineString(walk.line).segmentize(0.0004)).T
        column, row = to_pixels @ (lon, lat)
        rise = np.diff(map_coordinates(heights, [row - 0.5, column - 0.5], order=1))
        metres = np.array(EARTH.line_lengths(lon, lat))
        kmh = 3 * np.exp(0.175 - 3.5 * np.abs(rise / metres + 0.05))
        if not walk.search_km:
            assert (metres / 1000 / kmh).sum() == pytest.approx(walk.hours, rel=0.05)


def test_a_river_and_routes_across_180_degrees_go_the_short_way(create, write):
    places = [
        ((179.98 + 0.01 * x + 180) % 360 - 180, -16.8 + 0.01 * y)
        for x in range(5)
        for y in range(4)
    ]
    rows = "".join(f"p{k:02},{lon:.3f},{lat:.3f},1\n" for k, (lon, lat) in enumerate(places))
    river = {"type": "LineString", "coordinates": [[179.9, -16.785], [-179.9, -16.785]]}
    plan = create(
        write("fiji.csv", "id,lon,lat,tiger\n" + rows),
        posts=write("p.csv", HEADER + "A,179.98,-16.8,2,8"),
        barriers=write("river.geojson", json.dumps(river)),
        elevation=None,
        trails=None,
    ).plan()
    lon, lat = np.concatenate([walk.line for walk in plan.routes]).T
    assert lat.max() < -16.785 and 180 < lon.max() < lon.min() + 0.1


def test_a_column_that_may_be_the_days_is_not_passed_over(create, write):
    with pytest.raises(rc.InputError, match='has a column "nights"'):
        create(posts=write("p.csv", HEADER[:-1] + ",nights\nA,-84.28,36.58,2,7,3"))


def test_places_out_of_reach_are_told_of_though_no_group_lives_there(write, tmp_path):
    cells = write("c.csv", "id,lon,lat,tiger\nA,30,0,1\nB,30.01,0,1\nC,30.5,0,0\n")
    posts = write("p.csv", "post,lon,lat,patrols,hours\nHQ,30,0,1,4\n")
    park = rc.Campaign.create(tmp_path / "p", cells, rank="tiger", posts=posts)
    assert park.plan().advice.reach_in_words.startswith("No post can reach 1 location,")


def test_a_place_that_routes_only_pass_is_not_called_closed(write, tmp_path):
    cells = write("c.csv", "id,lon,lat,tiger,cap\nA,30,0,1,0\nB,30.01,0,1,2\n")
    posts = write("p.csv", "post,lon,lat,patrols,hours\nHQ,30,0,1,4\n")
    park = rc.Campaign.create(tmp_path / "p", cells, rank="tiger", posts=posts, max_effort="cap")
    assert park.plan(out=tmp_path / "plan.csv").effort.all()
    assert "closed" not in " ".join(park.write_issued(tmp_path / "plan.csv"))


def test_a_posts_own_cell_cannot_be_closed_for_a_season(hills):
    home = hills.plan().routes[0].through[0]
    with pytest.raises(rc.InputError, match="which is closed"):
        hills.set(closed_in=f"jul={home}")


def test_sheets_say_if_a_route_passes_a_place_that_has_been_closed_since(hills, tmp_path):
    plan = hills.plan(routes=tmp_path / "r.csv")
    homes = {walk.through[0] for walk in plan.routes}
    hills.set(closed=next(name for name in plan.routes[0].through if name not in homes))
    assert "This route passes through" in rc.write_sheets(hills, tmp_path / "s.html").read_text(
        "utf-8"
    )


def test_routes_name_every_place_that_gets_effort_and_score_as_planned(hills, tmp_path):
    plan = hills.plan(step=4, out=tmp_path / "p.csv")
    named = {name for walk in plan.routes for name in walk.through + walk.clips}
    assert named >= plan.issued().targets.keys()
    assert plan.predict(plan.effort).sum() == pytest.approx(plan.score.reward)

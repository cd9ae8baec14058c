import numpy as np
import pytest
import shapely
from pyproj import Geod, Transformer

import rankedcucb as rc
from rankedcucb.files.dates import date_of
from rankedcucb.files.gis.degrees import kilometres
from rankedcucb.files.gis.overlay import Overlay
from rankedcucb.tracks.untimed import Line, repeated_steps

KM = 0.11132  # in 0.001° along the equator
HEAD = "patrol,time,lon,lat\n"
EAST = "a,2025-03-10T08:00Z,30.004,0.005\na,2025-03-10T09:00Z,30.012,0.005\n"
ONWARD = "a,2025-03-10T10:00Z,30.015,0.005\n"
SMART = """Patrol ID,Leader,Waypoint Date,Waypoint Time,X,Y,Comment,Observation Category 0,Observation Category 1,Count
P1,SECRET,Mar 10 2025,1:00:00 PM,{2},snare SECRET,Wildlife,Dung,1
P1,SECRET,Mar 10 2025,9:00:00 AM,{0},,Trap,Wire snare,2
P1,SECRET,Mar 10 2025,9:00:00 AM,{0},,Trap,Wire snare,2
P1,SECRET,Mar 10 2025,11:30:00 AM,{1},,Trap,Snare,1
P1,SECRET,Mar 11 2025,8:00:00 AM,{3},,Trap,Snare,7
,,,,,,,,,
"""  # noqa: E501
WAYPOINTS = [(30.004, 0.005), (30.012, 0.005), (30.015, 0.005), (30.03, 0.005)]


def held(campaign, measure="effort"):
    state, totals = campaign.state(), {}
    for record in state.records[np.isfinite(state.records[measure])]:
        key = state.all_ids[record["location"]], str(date_of(record["first"]))[5:]
        totals[key] = totals.get(key, 0) + record[measure] / (KM if measure == "effort" else 1)
    return pytest.approx(totals, rel=1e-4)


def gpx(*segments, extra=""):
    point = '<trkpt lon="{}" lat="0.005">{}</trkpt>'
    body = ""
    for segment in segments:
        points = (point.format(x, t and f"<time>2025-03-{t}:00Z</time>") for x, t in segment)
        body += f"<trkseg>{''.join(points)}</trkseg>"
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/0">{extra}<trk>{body}</trk></gpx>'


def test_overlay_agrees_with_geos_on_ragged_shapes_with_holes():
    rng = np.random.default_rng(0)
    cells = shapely.voronoi_polygons(shapely.multipoints(rng.random((30, 2)))).geoms
    land = shapely.box(0, 0, 1, 1) - shapely.Point(0.5, 0.5).buffer(0.1)
    shapes = [shape for cell in cells if not (shape := cell & land).is_empty]
    ends = rng.uniform(-0.2, 1.2, (300, 4))
    step, where, share = Overlay(shapely.to_geojson(shapes).tolist()).cut(*ends.T)
    ours = np.zeros((300, len(shapes) + 1))
    np.add.at(ours, (step, where), share)
    lines = shapely.linestrings(ends.reshape(-1, 2, 2))[:, None]
    assert ours[:, :-1] == pytest.approx(
        shapely.length(lines & np.array(shapes)) / shapely.length(lines), abs=1e-7
    )
    assert ours.sum(axis=1) == pytest.approx(1)


def test_lengths_are_geodesic_for_any_step_anywhere():
    rng, earth = np.random.default_rng(0), Geod(ellps="WGS84")
    lon, lat = rng.choice([179.99, 30], 2000), rng.uniform(-89, 89, 2000)
    metres = 10 ** rng.uniform(0, 6, 2000)
    ends = earth.fwd(lon, lat, rng.uniform(0, 360, 2000), metres)[:2]
    assert kilometres(lon, lat, *ends) == pytest.approx(metres / 1000, rel=1e-6)


def test_a_walk_along_a_border_counts_once(park, write):
    text = HEAD + "a,2025-03-10T08:00Z,30.002,0.01\na,2025-03-10T09:00Z,30.008,0.01"
    park.record_tracks(write("t.csv", text), no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(6 * KM, rel=1e-4)


def test_fixes_are_sorted_patrols_kept_apart_and_junk_accounted_for(park, write):
    rows = [
        "a,2025-03-10T09:00Z,30.012,0.005", "b,2025-03-10T08:10Z,30.018,0.015",
        "a,2025-03-10T08:30Z,0,0", "a,2025-03-10T08:00Z,30.004,0.005",
        "b,2025-03-10T09:10Z,30.023,0.015", "b,2025-03-10T09:10:05Z,30.033,0.015",
        "b,2025-03-10T12:00Z,30.133,0.015",
    ]  # fmt: skip
    path = write("t.csv", HEAD + "\n".join(rows))
    with pytest.raises(rc.InputError, match=r"Much of these tracks would be dropped.*--drop-steps"):
        park.record_tracks(path, no_finds=True)
    notes = " ".join(park.record_tracks(path, no_finds=True, drop_steps=True).notes)
    assert held(park) == {("W0", "03-10"): 6, ("E0", "03-10"): 2, ("E1", "03-10"): 2}
    assert "13.69 km in all: 1.11 km used, 0.33 km outside the park, 12.25 km dropped" in notes
    assert "11.13 km in 1 step over 5 km; 1.11 km in 1 step over 90 km/h" in notes
    assert "1 dropped as having no position" in notes


def test_gpx_is_cut_at_the_parks_midnight_and_segments_are_not_joined(park, write):
    night = [(30.001, "31T21:00"), (30.003, ""), (30.005, "31T23:00")]
    path = write("t.gpx", gpx(night, [(30.016, "31T23:10"), (30.017, "31T23:20")]))
    park.record_tracks(path, no_finds=True)
    assert held(park) == {("W0", "03-31"): 2, ("W0", "04-01"): 2, ("E0", "04-01"): 1}


def test_gpx_without_times_needs_a_date_and_without_a_track_is_refused(park, write):
    path = write(
        "t.gpx", gpx([(30.001, ""), (30.004, "")], extra="<time>2020-01-01T00:00:00Z</time>")
    )
    with pytest.raises(rc.InputError, match="--period"):
        park.record_tracks(path, no_finds=True)
    park.record_tracks(path, no_finds=True, period="2025-03-02")
    assert held(park) == {("W0", "03-02"): 3}
    with pytest.raises(rc.InputError, match="waypoints but no track"):
        park.record_tracks(write("w.gpx", gpx(extra='<wpt lon="30" lat="0"/>')), no_finds=True)


@pytest.mark.parametrize("projected", [False, True])
def test_a_smart_export_gives_tracks_and_finds_and_keeps_no_names(park, write, projected):
    move = Transformer.from_crs(4326, 32636 if projected else 4326, always_xy=True).transform
    path = write("smart.csv", SMART.format(*("{},{}".format(*move(*at)) for at in WAYPOINTS)))
    if projected:
        with pytest.raises(rc.InputError, match=r"not degrees.*--crs"):
            park.record_tracks(path, path, match="snare")
    options = {"match": "snare", "crs": "EPSG:32636" if projected else None}
    receipt = park.record_tracks(path, path, **options)
    assert held(park) == {("W0", "03-10"): 6, ("E0", "03-10"): 5}
    assert held(park, "finds") == {("W0", "03-10"): 2, ("E0", "03-10"): 1}
    assert "5 in all: 3 used, for 3 finds, 1 not matching, 1 outside the park" in " ".join(
        receipt.notes
    )
    park.record_tracks(path, path, finds="Count", replace=True, **options)
    assert held(park, "finds") == {("W0", "03-10"): 4, ("E0", "03-10"): 1}
    assert b"SECRET" not in park.path.read_bytes() + repr(receipt).encode()


def test_earthranger_is_month_first_in_the_headers_zone(park, write):
    fixes = "collar_id,fixtime (GMT+2:0),dloadtime (GMT+2:0),lon,lat\n" + "".join(
        f"r,03/04/2025 0{k}:30:00,03/09/2025 09:00:00,30.00{k + 1},0.005\n" for k in (0, 1)
    )
    events = (
        "Report_Type,Report_Id,Reported_At_(GMT+2:0),Latitude,Longitude\n"
        "Snare,1,2025-03-04 00:40,0.005,30.001\nSnare,2,2025-03-04 01:00,,\n"
    )
    receipt = park.record_tracks(write("t.csv", fixes), write("e.csv", events), match="snare")
    assert held(park) == held(park, "finds").expected == {("W0", "03-04"): 1}
    assert 'with no position: Report_Id "2"' in " ".join(receipt.notes)


def test_overlapping_exports_count_once_together_or_one_after_the_other(park, write):
    first, second = write("1.csv", HEAD + EAST), write("2.csv", HEAD + EAST + ONWARD)
    found = "time,lon,lat\n2025-03-10T09:00Z,30.012,0.005\n"
    one, two = write("e1.csv", found), write("e2.csv", found + "2025-03-10T10:00Z,30.015,0.005")
    whole = {("W0", "03-10"): 6, ("E0", "03-10"): 5}
    park.record_tracks([first, second], [one, two])
    assert held(park) == whole and park.status()["total_finds"] == 2
    park.undo()
    park.record_tracks(first, one)
    park.record_tracks(second, two)
    assert held(park) == whole and park.status()["total_finds"] == 2
    assert not park.record_tracks(first, one).changed
    other = write(
        "3.csv", HEAD + "b,2025-03-10T14:00Z,30.001,0.002\nb,2025-03-10T15:00Z,30.002,0.002"
    )
    park.record_tracks(other, no_finds=True)
    assert held(park) == whole | {("W0", "03-10"): 7}


def test_an_overlap_on_one_day_does_not_excuse_a_clash_on_another(park, write):
    park.record(write("log.csv", "date,id,km,found\n2025-03-12,W0,1,0"))
    park.record_tracks(write("1.csv", HEAD + EAST), no_finds=True)
    both = write("2.csv", HEAD + EAST + EAST.replace("a,2025-03-10", "b,2025-03-12"))
    with pytest.raises(rc.InputError, match="2025-03-12"):
        park.record_tracks(both, no_finds=True)


def test_a_match_that_was_too_wide_is_withdrawn(park, write):
    tracks = write("t.csv", HEAD + EAST)
    events = write(
        "e.csv", "type,date,lon,lat\nSnare,2025-03-10,30.005,0.005\nCamp,2025-03-10,30.011,0.005"
    )
    park.record_tracks(tracks, events, match="all")
    park.record_tracks(tracks, events, match="snare")
    assert park.status()["finds_by_kind"] == {"camp": 1, "snare": 1}
    park.withdraw(1)
    assert park.status()["finds_by_kind"] == {"snare": 1}
    assert held(park) == {("W0", "03-10"): 6, ("E0", "03-10"): 2}


def test_line_layers_by_date_or_by_smarts_heights(park, geojson):
    line = {"type": "LineString", "coordinates": [[30.004, 0.005], [30.112, 0.005]]}
    timed = {
        "type": "LineString",
        "coordinates": [[30.001, 0.015, 1741649400e3], [30.003, 0.015, 1741653000e3]],
    }
    park.record_tracks(
        [geojson("a.geojson", (line, {"date": "2025-03-02"})), geojson("b.geojson", (timed, {}))],
        no_finds=True,
    )
    assert held(park) == {
        ("W0", "03-02"): 6,
        ("E0", "03-02"): 10,
        ("W1", "03-10"): 1,
        ("W1", "03-11"): 1,
    }


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (HEAD + EAST, {}, "--no-finds"),
        (HEAD.replace("lon,lat", "lat,lon") + EAST, {"no_finds": True}, "swapped"),
        (HEAD + EAST.replace("30.", "31."), {"no_finds": True}, "all outside the park"),
        (HEAD + EAST, {"no_finds": True, "max_speed": 0.1}, "no usable step"),
    ],
)
def test_doubtful_tracks_are_refused(park, write, text, options, message):
    with pytest.raises(rc.InputError, match=message):
        park.record_tracks(write("t.csv", text), **options)
    assert park.status()["records"] == 0


def test_events_of_several_kinds_need_a_match_that_matches(park, write):
    path = write(
        "e.csv", "type,date,lon,lat\nSnare,2025-03-10,30.001,0.001\nCamp,2025-03-10,30.001,0.001"
    )
    for match, message in ((None, "--match"), ("snair", 'No event matches "snair"')):
        with pytest.raises(rc.InputError, match=rf'{message}.*"Snare", "Camp"'):
            park.record_tracks(events=path, match=match)
    park.record_tracks(events=path, match="all")
    assert park.status()["total_finds"] == 2


def test_a_campaign_in_hours_takes_the_time_moved_and_one_in_visits_no_tracks(park, write):
    park.set(unit="visits")
    with pytest.raises(rc.InputError, match="in visits"):
        park.record_tracks(write("t.csv", HEAD + EAST), no_finds=True)
    park.set(unit="hours")
    park.record_tracks(write("t.csv", HEAD + EAST), no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("second", "steps"),
    [
        ([(k, 0) for k in range(5)] + [(4, k) for k in range(1, 5)], 16),  # It turns off.
        ([(k, 0) for k in range(5, 14)], 13),  # It goes on from the first one's end.
        ([(k, 0) for k in range(2, 7)], 8),
    ],
)
def test_lines_that_share_a_trail_are_two_walks_unless_pieces_of_one(park, geojson, second, steps):
    for name, line in (("a", [(k, 0) for k in range(9)]), ("b", second)):
        points = [[30.001001 + x / 1000, 0.001001 + y / 1000] for x, y in line]
        path = geojson(f"{name}.geojson", ({"type": "LineString", "coordinates": points}, {}))
        park.record_tracks(path, period="2025-03", no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(steps * KM, rel=0.01)


@pytest.mark.parametrize(("hours", "steps"), [(("10T23", "11T00"), 13), (("10T08", "10T09"), 2)])
def test_a_brisk_step_between_two_files_is_kept_only_at_midnight(park, write, hours, steps):
    row = "a,2025-03-{}:{}0Z,{},0.005\n".format
    before = write("a.csv", HEAD + row(hours[0], 4, 30.001) + row(hours[0], 5, 30.002))
    after = write("b.csv", HEAD + row(hours[1], 0, 30.013) + row(hours[1], 1, 30.014))
    park.record_tracks([before, after], no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(steps * KM, rel=1e-3)


def test_overlapping_pieces_of_a_jittery_walk_are_known_at_any_rounding():
    rng = np.random.default_rng(0)
    for metres in rng.choice([1, 11, 111], 100):
        xy = (np.c_[5 * np.arange(600), np.zeros(600)] + rng.normal(0, 3, (600, 2))) // metres
        one, other = (
            Line(piece * metres, 0, 0, (k, 0), 0.95 * metres)
            for k, piece in enumerate([xy[:400], xy[250:]])
        )
        assert repeated_steps([one, other], [])[1][:149].all()


def test_a_log_that_was_added_beside_tracks_may_replace_them_after_all(park, write):
    park.record_tracks(write("a.csv", HEAD + EAST), no_finds=True)
    log = write("b.csv", "date,id,km,finds\n2025-03-10,W0,1,0\n2025-03-10,E0,1,0\n")
    with pytest.raises(rc.InputError, match="has tracks or events for 2 of"):
        park.record(log)
    park.record(log, add=True)
    assert not park.record(log).changed
    park.record(log, replace=True)
    assert park.status()["total_effort"] == 2 and not park.record(log, replace=True).changed


@pytest.mark.parametrize("last", ["log", "tracks", "added tracks"])
def test_a_withdrawal_may_not_leave_a_log_and_tracks_both_counting(park, write, last):
    log, later = "date,id,km,finds\n2025-03-10,W0,1,0\n2025-03-10,E0,1,0\n", "2025-03-20,W0,1,0"
    if last == "log":
        park.record_tracks(write("a.csv", HEAD + EAST), no_finds=True)
        park.record(write("b.csv", log), replace=True)
        park.record(write("c.csv", log + later))
    else:
        park.record(write("a.csv", log))
        park.record_tracks(write("b.csv", HEAD + EAST), no_finds=True, replace=True)
        longer = write("c.csv", HEAD + EAST + EAST.replace("-10", "-20"))
        park.record_tracks(longer, no_finds=True, add=last == "added tracks")
    with pytest.raises(rc.InputError, match=r"count twice.*Withdraw 3 first"):
        park.withdraw(2)
    park.withdraw(3)
    park.withdraw(2)
    assert park.status()["total_effort"] == pytest.approx(8 * KM if last == "log" else 2, rel=1e-3)


def test_a_new_map_may_lose_replaced_tracks_but_not_count_them_again(park, write, geojson, box):
    west = "a,2025-03-10T08:00Z,30.001,0.005\na,2025-03-10T09:00Z,30.006,0.005\n"
    east = "b,2025-03-10T08:00Z,30.011,0.015\nb,2025-03-10T09:00Z,30.019,0.015\n"
    park.record_tracks(write("a.csv", HEAD + west + east), no_finds=True)
    park.record(write("b.csv", "date,id,km,finds\n2025-03-10,W0,1,0"), replace=True)
    with pytest.raises(rc.InputError, match=r"0\.56 km would count again"):
        park.set(geojson("new.geojson", (box(30, 0), {"id": "N", "tiger": 1})))
    park.set(geojson("new.geojson", (box(30.01, 0.01), {"id": "N", "tiger": 1})))
    assert park.status()["total_effort"] == pytest.approx(1 + 8 * KM, rel=1e-3)

"""Copies, pieces and corrections of tracks, with times and without."""

import numpy as np
import pytest

import rankedcucb as rc

METRE = 1 / 111_320  # in degrees, along the equator
STRAIGHT = np.c_[np.arange(100, 1901, 30.0), np.full(61, 503.0)]  # 1.8 km, a fix every 30 m


def degrees(xy, decimals=6):
    return (xy * METRE + [30, 0]).round(decimals).tolist()


def km(xy):
    return np.hypot(*np.diff(xy, axis=0).T).sum() / 1000


@pytest.fixture
def timed(park, write):
    def timed(xy, rows=slice(None), decimals=6, every=30, **options):
        times = np.datetime64("2025-03-10T08:00:07") + every * np.arange(len(xy))
        lines = [f"{t},{x},{y}" for t, (x, y) in zip(times, degrees(xy, decimals), strict=True)]
        text = "\n".join(["time,lon,lat", *np.array(lines)[rows]])
        park.record_tracks(write("t.csv", text), no_finds=True, **options)
        return park.status()["total_effort"]

    return timed


@pytest.fixture
def drawn(geojson):
    def drawn(name, *lines, decimals=6):
        shapes = ({"type": "LineString", "coordinates": degrees(xy, decimals)} for xy in lines)
        return geojson(name, *((shape, {"date": "2025-03-10"}) for shape in shapes))

    return drawn


@pytest.mark.parametrize(
    "held",
    [[{}], [{"rows": slice(45)}, {}], [{"rows": slice(30)}, {"rows": slice(30, None)}],
     [{}, {"decimals": 4}], [{"rows": slice(0, None, 2)}, {}]],
)  # fmt: skip
def test_a_correction_reaches_every_copy_and_piece(timed, held):
    wrong = STRAIGHT.copy()
    wrong[20:41, 1] += 40 * (10 - np.abs(np.arange(-10, 11)))
    for options in held:
        assert timed(wrong, **options) > 1
    assert timed(STRAIGHT, replace=True) == pytest.approx(1.8, abs=0.02)


def test_late_fixes_take_the_place_of_the_step_across_their_gap(timed):
    way = np.c_[100 + 100 * np.arange(18.0), 200 + 70 * (4 - np.abs(np.arange(18) - 9)).clip(0)]
    assert timed(way, np.r_[:6, 13:18], every=120) < km(way) - 0.05
    assert timed(way, slice(6, 13), every=120) == pytest.approx(km(way), rel=0.01)


def test_a_copy_with_three_decimals_is_the_same_walk(timed):
    way = np.c_[100 + 300 * np.arange(6.0), np.full(6, 498.0)]  # 53 m from a thousandth
    timed(way, every=300)
    assert timed(way, every=300, decimals=3) == pytest.approx(1.5, rel=0.01)


@pytest.mark.parametrize("counts", [(2, 4), (4, 2), (2, 4, 6)])
def test_each_walk_of_a_drawn_route_is_repeated_by_only_one(park, drawn, counts):
    for count in counts:
        park.record_tracks(drawn("a.geojson", *[STRAIGHT] * count), no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(1.8 * max(counts), rel=0.01)


def test_a_rounded_line_is_known_in_the_same_import(park, drawn):
    files = [drawn("a.geojson", STRAIGHT), drawn("b.geojson", STRAIGHT, decimals=5)]
    park.record_tracks(files, no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(1.8, rel=0.01)


def test_a_line_with_no_times_is_not_corrected_by_adding_it(park, drawn):
    wrong = STRAIGHT.copy()
    wrong[20:40, 1] += 300
    park.record_tracks(drawn("a.geojson", wrong), no_finds=True)
    with pytest.raises(rc.InputError, match=r"cannot be corrected.*withdraw 1"):
        park.record_tracks(drawn("b.geojson", STRAIGHT), no_finds=True, replace=True)
    assert park.record_tracks(
        drawn("c.geojson", wrong, STRAIGHT), no_finds=True, replace=True
    ).changed


def test_a_months_total_does_not_give_way_to_the_next_months_tracks(park, write):
    park.record(write("log.csv", "month,id,km,finds\n2025-01,W0,4,9"))
    days = ["2025-01-31", *(f"2025-02-0{day}" for day in range(1, 8))]
    rows = [f"{d},{d} 08:{m:02},{30.001 + m / 4000},0.005" for d in days for m in range(21)]
    tracks = write("t.csv", "\n".join(["patrol,time,lon,lat", *rows]))
    with pytest.raises(rc.InputError, match="would drop 4 of its effort"):
        park.record_tracks(tracks, no_finds=True, replace=True)
    events = write("e.csv", "\n".join(["date,lon,lat", *(f"{d},30.005,0.005" for d in days)]))
    with pytest.raises(rc.InputError, match="would drop 9 finds"):
        park.record_tracks(events=events, replace=True)


@pytest.mark.parametrize("later", ["tracks", "log"])
def test_a_withdrawal_may_not_bring_a_months_total_back_over_its_days(park, write, timed, later):
    park.record(write("a.csv", "month,id,km,finds\n2025-03,W0,7,0"))
    park.record(write("b.csv", "date,id,km,finds\n2025-03-05,W0,3,0"), replace=True)
    if later == "tracks":
        timed(STRAIGHT)
    else:
        park.record(write("c.csv", "date,id,km,finds\n2025-03-20,W0,1,0"))
    with pytest.raises(rc.InputError, match="Withdraw 3 first"):
        park.withdraw(2)


def test_one_late_file_may_fill_several_gaps(timed):
    way = np.c_[100 + 60 * np.arange(30.0), 600 + 200 * np.sin(np.arange(30) / 2)]
    late = np.r_[5:12, 18:25]
    timed(way, np.delete(np.arange(30), late), every=120)
    assert timed(way, late, every=120) == pytest.approx(km(way), rel=0.01)


def test_a_rounded_copy_is_known_beside_its_original(park, write):
    way = np.c_[100 + 300 * np.arange(6.0), np.full(6, 498.0)]
    files = []
    for decimals in (3, 6):
        rows = [
            f"2025-03-10 08:{5 * k:02},{x},{y}" for k, (x, y) in enumerate(degrees(way, decimals))
        ]
        files.append(write(f"{decimals}.csv", "\n".join(["time,lon,lat", *rows])))
    park.record_tracks(files, no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(1.5, rel=0.01)


def test_two_patrols_of_one_file_are_not_joined(park, write):
    rows = [
        f"{'ab'[k // 3]},2025-03-10 {8 + k // 2:02}:{k % 2 * 30:02},{30.001 + k * 0.003},0.005"
        for k in range(6)
    ]
    park.record_tracks(write("t.csv", "\n".join(["patrol,time,lon,lat", *rows])), no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(4 * 0.003 / METRE / 1000, rel=0.01)


def test_the_way_back_over_a_held_line_counts(park, drawn):
    long = np.c_[np.linspace(100, 1900, 200), np.full(200, 1503.0)]
    park.record_tracks(drawn("a.geojson", long, STRAIGHT), no_finds=True)
    park.record_tracks(drawn("b.geojson", long, np.r_[STRAIGHT, STRAIGHT[-2::-1]]), no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(3 * 1.8, rel=0.02)


@pytest.mark.parametrize("part", [slice(2, 5), slice(None, -1), slice(1, None)])
def test_a_correction_of_a_part_keeps_the_steps_beside_it(timed, part):
    way = np.c_[100 + 200 * np.arange(9.0), np.full(9, 503.0)]
    timed(way, every=3600)
    assert timed(way, part, every=3600, replace=True) == pytest.approx(1.6, rel=0.01)


def test_a_correction_leaves_a_detour_that_another_device_made_too(timed):
    detour = STRAIGHT.copy()
    detour[20:41, 1] += 40 * (10 - np.abs(np.arange(-10, 11)))
    timed(detour)
    timed(detour + np.array([0, 9]))
    assert timed(STRAIGHT, replace=True) > km(detour) - 0.05


def test_late_fixes_fill_the_gap_of_every_copy(timed):
    way = np.c_[100 + 100 * np.arange(18.0), 200 + 70 * (4 - np.abs(np.arange(18) - 9)).clip(0)]
    for decimals in (6, 5):
        timed(way, np.r_[:6, 13:18], decimals, every=120)
    assert timed(way, slice(6, 13), every=120) == pytest.approx(km(way), rel=0.01)


def test_a_line_out_and_back_is_its_two_legs(park, drawn):
    park.record_tracks(drawn("a.geojson", np.r_[STRAIGHT, STRAIGHT[-2::-1]]), no_finds=True)
    park.record_tracks(drawn("b.geojson", STRAIGHT, STRAIGHT[::-1]), no_finds=True)
    assert park.status()["total_effort"] == pytest.approx(3.6, rel=0.02)

"""Effort is ground covered, whatever a GPS or an export has done to the track."""

from datetime import datetime, timedelta

import numpy as np
import pytest

import rankedcucb as rc

METRE = 1 / 111_320  # in degrees, along the equator
START = datetime(2025, 3, 10, 8)


def walk(metres=1_800, every=30, kmh=3.6, north=500.0, start=0):
    """Rows of seconds, metres east and metres north, going east from 100 m inside the park."""
    t = np.arange(0, metres / kmh * 3.6 + 1, every)
    return np.c_[start + t, 100 + t * kmh / 3.6, np.full(len(t), north)]


def lines(rows, name="a", spelling="%Y-%m-%d %H:%M:%S", start=START):
    return [
        f"{name},{start + timedelta(seconds=t):{spelling}},{30 + x * METRE:.6f},{y * METRE:.6f}"
        for t, x, y in rows.tolist()
    ]


@pytest.fixture
def record(park, write):
    """Record lines as a file of fixes, and give the campaign's total effort."""

    def record(*parts, **options):
        text = "\n".join(["patrol,time,lon,lat", *(line for part in parts for line in part)])
        park.record_tracks(write("t.csv", text), no_finds=True, **options)
        return park.status()["total_effort"]

    return record


def by_period(park):
    visits = park.state().visits
    return visits.by_period(visits.effort)


def about(km, within=0.01):
    return pytest.approx(km, abs=within)


@pytest.mark.parametrize(("every", "error"), [(5, 3), (30, 8), (300, 10)])
def test_a_night_in_camp_adds_nothing(record, every, error):
    out = walk(900, every)
    t = np.arange(every, 8 * 3_600, every)
    drift = np.random.default_rng(every).normal(0, error, (len(t), 2))
    rest = out[-1] + np.c_[t, drift]
    onward = out + np.array([rest[-1, 0] + every, 900, 0])
    assert record(lines(np.r_[out, rest, onward])) == about(1.8, 0.06)


@pytest.mark.parametrize("metres", [150, 400, 4_000, 400_000])
@pytest.mark.parametrize("where", [[0], [20], [20, 21, 22], [10, 30, 45], [60]])
def test_spikes_add_nothing_and_cost_only_their_own_steps(record, metres, where):
    rows = walk()
    rows[where, 2] += metres
    at_an_end = where in ([0], [60])
    assert record(lines(rows)) == about(1.77 if at_an_end else 1.8)


@pytest.mark.parametrize("order", [1, -1])
def test_times_without_seconds_lose_nothing(record, order):
    assert record(lines(walk(every=15), spelling="%Y-%m-%d %H:%M")[::order]) == about(1.8)


@pytest.mark.parametrize(
    "bad", ["a,2080-01-06 00:00:00,30.009,0.0045", "a,soon,30.009,0.0045", "a,,30.009,0.0045",
            "a,2025-03-10 08:15:10,ERR,0.0045", "a,2025-03-10 08:15:10,930.009,0.0045"],
)  # fmt: skip
def test_one_bad_fix_spoils_only_itself(record, bad):
    rows = lines(walk())
    assert record(rows[:31], [bad], rows[31:]) == about(1.8)


def test_two_devices_on_one_patrol_count_once_and_two_teams_twice(record):
    assert record(lines(walk()), lines(walk(every=50, north=515), "b")) == about(1.8)
    assert record(lines(walk(north=1_500))) == about(3.6)  # The same name and times, elsewhere.
    assert record(lines(walk(start=3_600))) == about(5.4)  # The same trail, later.


def test_walks_listed_in_turn_under_one_name_are_parted(record):
    assert record(lines(walk()), lines(walk(north=900, start=10))) == about(3.6)


def test_devices_that_are_mixed_under_one_name_are_refused(record):
    mixed = sorted(lines(walk()) + lines(walk(north=900, start=10)))
    with pytest.raises(rc.InputError, match=r"tangled.*--track"):
        record(mixed)


def test_a_track_that_is_cut_into_files_loses_no_step(record):
    rows = lines(walk())
    record(rows[30:])
    assert record(rows[:30]) == about(1.8)


def test_correcting_one_teams_day_leaves_anothers(record):
    wrong = walk()
    wrong[25:36, 2] += 150 * np.sin(np.linspace(0, np.pi, 11))
    assert record(lines(wrong), lines(walk(north=900), "b")) > 3.7
    record(lines(walk()[:20], "c"))
    record(lines(wrong, "d"))
    assert record(lines(walk()), replace=True) == about(3.6)


def test_driving_is_told_apart_and_counts_for_what_is_set(park, record):
    record(lines(walk()), lines(walk(1_500, 10, kmh=36, north=900), "b"))
    assert (park.status()["walked_km"], park.status()["driven_km"]) == about((1.8, 1.5))
    park.set(driven_weight="20%")
    assert park.status()["total_effort"] == about(2.1)


def test_hours_are_those_spent_moving(park, record):
    park.set(unit="hours")
    rest = np.c_[np.arange(1_830, 9_000, 30), np.full(239, 1_900), np.full(239, 500)]
    assert record(lines(np.r_[walk(), rest])) == about(0.5)


def test_a_calendar_1024_weeks_behind_is_questioned_and_a_period_mends_it(park, record):
    rows = lines(walk(), start=START - timedelta(weeks=1_024))
    with pytest.raises(rc.InputError, match="1,024 weeks"):
        record(rows)
    assert record(rows, period="2025-03") == about(1.8)
    assert park.imports()[0]["first_date"] == "2025-03-10"


def test_a_new_time_zone_moves_times_in_utc_and_leaves_local_ones(park, record):
    late = datetime(2025, 3, 31, 21)
    record(lines(walk(), spelling="%Y-%m-%dT%H:%M:%SZ", start=late))
    record(lines(walk(900, north=900), start=late))
    assert by_period(park) == about([2.7])
    park.set(timezone="UTC+5")
    assert by_period(park) == about([0.9, 1.8])
    park.undo()
    assert by_period(park) == about([2.7])


def test_a_track_with_no_times_is_known_again_by_its_positions(record):
    assert record(lines(walk(), spelling="%Y-%m-%d")) == about(1.8)
    assert record(lines(walk()[10:], "b", spelling="%Y-%m-%d")) == about(1.8)
    assert record(lines(walk())) == about(1.8)
    assert record(lines(walk(north=520), spelling="%Y-%m-%d")) == about(3.6)


def test_the_waypoints_of_finds_are_not_taken_for_the_search(park, write):
    path = write("finds.csv", "\n".join(["patrol,time,lon,lat", *lines(walk(every=600))]))
    with pytest.raises(rc.InputError, match=r"waypoints of finds.*--complete"):
        park.record_tracks(path, path)
    park.record_tracks(path, no_finds=True)
    with pytest.raises(rc.InputError, match="tracks of import 1 are the waypoints of finds"):
        park.record_tracks(events=path)


@pytest.mark.parametrize(("mode", "total"), [("add", 6.8), ("replace", 1.8)])
def test_tracks_where_a_log_has_spoken_need_a_decision(park, record, write, mode, total):
    park.record(write("log.csv", "date,id,km,found\n2025-03-10,W0,5,0"))
    with pytest.raises(rc.InputError, match="A log covers"):
        record(lines(walk()))
    assert record(lines(walk()), **{mode: True}) == about(total)
    park.withdraw(2)
    assert park.status()["total_effort"] == 5


def test_a_log_may_take_the_place_of_tracks_until_it_is_withdrawn(park, record, write):
    record(lines(walk(900)))
    log = write("log.csv", "date,id,km,found\n2025-03-10,W0,5,0")
    with pytest.raises(rc.InputError, match="has tracks or events"):
        park.record(log)
    park.record(log, replace=True)
    assert park.status()["total_effort"] == 5
    park.withdraw(2)
    assert park.status()["total_effort"] == about(0.9)


def test_a_correction_replaces_its_earlier_version_however_much_has_changed(record):
    wrong = walk()
    wrong[30:, 2] += np.arange(31) * 20
    record(lines(wrong), lines(walk(start=7_200), "b"))
    assert record(lines(walk()[:-1]), lines(walk(start=7_200), "b"), replace=True) == about(3.57)


def test_a_correction_leaves_the_walk_of_a_team_that_rode_along(record):
    ride = walk(1_500, 10, kmh=18)
    ours, theirs = (
        np.r_[ride, ride[-1] + np.c_[np.arange(30, 301, 30)] * [1, 0, way]] for way in (1, -1)
    )
    both = record(lines(ours), lines(theirs, "b"))
    assert both > 2 and record(lines(theirs, "b"), replace=True) == about(both)


@pytest.mark.parametrize(("apart", "later"), [((30, 0), 0), ((60, 0), 15), ((0, 40), 7)])
def test_two_devices_on_one_patrol_under_one_name_do_not_zigzag(record, apart, later):
    mixed = sorted(lines(walk()) + lines(walk() + np.array([later, *apart])))
    assert record(mixed) == about(1.85, 0.1)


def test_a_file_that_is_read_again_by_another_clock_is_refused(record):
    record(lines(walk()))
    with pytest.raises(rc.InputError, match="withdraw 1 first"):
        record(lines(walk()), timezone="UTC", replace=True)


def test_the_files_own_clock_is_kept_and_a_zone_that_it_taught_goes_with_it(park, record):
    park.set(timezone="none")
    record(lines(walk()), timezone="UTC")
    park.set(timezone="UTC+3")
    assert record(lines(walk(), spelling="%Y-%m-%dT%H:%M:%SZ")) == about(1.8)
    park.undo()
    park.withdraw(1)
    assert park.status()["settings"]["timezone"] is None


@pytest.mark.parametrize("limits", [(0.5, 5), (5, 0.5)])
def test_the_wider_of_two_limits_holds_in_either_order(record, limits):
    rows = lines(np.delete(walk(), np.s_[20:40], axis=0))
    record(rows, max_gap=limits[0])
    assert record(rows, max_gap=limits[1]) == about(1.8)


def test_a_line_dated_by_its_month_does_not_displace_those_dated_by_day(record):
    for day in ("2025-03-05", "2025-03-06"):
        record(lines(walk(), spelling=day))
    assert record(lines(walk(), spelling="2025-03")) == about(3.6)


def test_withdrawing_the_first_of_two_corrections_leaves_the_second_in_force(park, record, write):
    record(lines(walk(900)))
    for km in (4, 5):
        park.record(write("log.csv", f"date,id,km,found\n2025-03-10,W0,{km},0"), replace=True)
    park.withdraw(2)
    assert park.status()["total_effort"] == 5
    for metres in (900, 930):
        record(lines(walk(metres)), replace=True)
    park.withdraw(4)
    assert park.status()["total_effort"] == about(0.93)


def test_one_walk_does_not_replace_a_months_total(park, record, write):
    park.record(write("log.csv", "date,id,km,found\n2025-03,W0,100,11"))
    with pytest.raises(rc.InputError, match="would drop 100 of its effort"):
        record(lines(walk()), replace=True)


def test_tracks_count_again_once_the_log_that_overruled_them_is_replaced(park, record, write):
    record(lines(walk(900)))
    for when in ("2025-03", "2025-03-20"):
        park.record(write("log.csv", f"date,id,km,found\n{when},W0,5,0"), replace=True)
    assert park.status()["total_effort"] == about(5.9)


@pytest.mark.parametrize("metres", range(500, 600, 20))
def test_a_walk_straight_out_and_back_is_no_rest(record, metres):
    out = walk(metres, every=20, kmh=1.8)
    back = np.c_[out[-1, 0] + out[1:, 0], out[-2::-1, 1:]]
    assert record(lines(np.r_[out, back])) == about(2 * metres / 1000, 0.035)

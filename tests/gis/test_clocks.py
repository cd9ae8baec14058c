"""One walk counts once, whichever clock each of its files goes by."""

import numpy as np
import pyogrio
import pytest
import shapely
from pyproj import Transformer

import rankedcucb as rc

KM = 1.1132  # in 0.01° along the equator


@pytest.fixture
def walk(write):
    def walk(name, header, *times):
        """`times` have a place for the minutes."""
        rows = [
            f"{time.format(f'{minute:02}')},{30.004 + minute / 2000},0.005"
            for time in times
            for minute in range(21)
        ]
        return write(name, "\n".join([f"{header},lon,lat", *rows]))

    return walk


def effort(park):
    return park.status()["total_effort"]


@pytest.mark.parametrize(
    ("header", "time"),
    [("Time (UTC 24h)", "2025-03-10 06:{}"), ("Date (UTC),Time (local)", "2025-03-10,08:{}"),
     ("Timestamp (UTC)", "2025-03-10 06:{}"), ("Date,Time (GMT)", "2025-03-10,06:{}"),
     ("Date,Time (UTC +1)", "2025-03-10,07:{}"), ("Time (UTC−5)", "2025-03-10 01:{}"),
     ("Date,Time UTC", "2025-03-10,06:{}"), ("Date,Local Time", "2025-03-10,08:{}")],
)  # fmt: skip
def test_a_header_may_name_the_clock(park, walk, header, time):
    park.record_tracks(walk("a.csv", "time", "2025-03-10 08:{}"), no_finds=True)
    park.record_tracks(walk("b.csv", header, time), no_finds=True)
    assert effort(park) == pytest.approx(KM, rel=1e-3)


def test_a_whole_timestamp_keeps_its_date_beside_the_patrols(park, walk):
    days = (f"2025-03-10,2025-03-{day} 08:{{}}" for day in (10, 11, 12))
    park.record_tracks(walk("a.csv", "patrol date,time", *days), no_finds=True)
    assert effort(park) == pytest.approx(3 * KM, rel=1e-3)


def test_it_does_in_a_file_of_one_later_day_too(park, walk):
    day = walk("a.csv", "patrol date,time", "2025-03-10,2025-03-12 08:{}")
    park.record_tracks(day, no_finds=True)
    assert park.imports()[0]["first_date"] == "2025-03-12"


@pytest.mark.parametrize(
    "zone", ["GMT+530", "UTC/GMT+5:30", "GMT 5:30", "UTC+5.5", "UTC+05:30", "UTC+5.30"]
)
def test_a_header_may_give_half_an_hour_in_any_way(park, walk, zone):
    park.set(timezone="none")
    park.record_tracks(walk("a.csv", f"Time ({zone})", "2025-03-10 08:{}"), no_finds=True)
    assert park.state().settings.timezone == "UTC+5:30"


def test_the_user_says_which_of_two_dates_far_apart_is_right(park, walk):
    days = (f"2025-03-{day},2025-06-01 08:{{}}" for day in (10, 12))
    path = walk("a.csv", "date,time", *days)
    with pytest.raises(rc.InputError, match='has another date than the column "date"'):
        park.record_tracks(path, no_finds=True)
    park.record_tracks(path, no_finds=True, date="date")
    assert park.imports()[0]["last_date"] == "2025-03-12"


def test_a_new_zone_may_not_part_copies_of_one_walk(park, walk):
    park.record_tracks(walk("a.csv", "time", "2025-03-10 08:{}"), no_finds=True)
    park.set(timezone="UTC+3")
    park.record_tracks(walk("b.csv", "time", "2025-03-10T05:{}Z"), no_finds=True)
    with pytest.raises(rc.InputError, match=r"1\.11 km would count twice"):
        park.set(timezone="UTC+2")
    assert effort(park) == pytest.approx(KM, rel=1e-3)


def test_the_suns_zone_may_not_part_them_either(park, walk):
    park.set(timezone="none")
    park.record_tracks(walk("a.csv", "time", "2025-03-10 08:{}"), no_finds=True)
    copy = walk("b.csv", "time", "2025-03-10T05:{}Z")
    with pytest.raises(rc.InputError, match=r"clocks are on UTC\+3"):
        park.record_tracks(copy, no_finds=True)
    park.record_tracks(copy, no_finds=True, timezone="UTC+3")
    assert effort(park) == pytest.approx(KM, rel=1e-3)


def test_nor_may_a_zone_that_a_file_brings(park, walk):
    park.set(timezone="none")
    park.record_tracks(walk("a.csv", "time", "2025-03-10 08:{}"), no_finds=True)
    park.record_tracks(walk("b.csv", "time", "2025-03-10T06:{}Z"), no_finds=True)
    with pytest.raises(rc.InputError, match="would count twice"):
        park.record_tracks(walk("c.csv", "time", "2025-03-20T08:{}+03:00"), no_finds=True)


def test_the_zone_is_kept_though_the_file_is_a_copy(park, walk):
    park.set(timezone="none")
    park.record_tracks(walk("a.csv", "time", "2025-03-10T05:{}Z"), no_finds=True)
    park.record_tracks(walk("b.csv", "time", "2025-03-10 08:{}"), no_finds=True, timezone="UTC+3")
    assert park.state().settings.timezone == "UTC+3" and effort(park) == pytest.approx(KM, rel=1e-3)


def test_a_new_zone_may_not_bring_back_tracks_that_a_log_replaced(park, walk, write):
    park.record_tracks(walk("a.csv", "time", "2025-03-10T21:{}Z"), no_finds=True)
    log = write("b.csv", "date,id,km,finds\n2025-03-10,W0,1,0\n2025-03-10,E0,1,0")
    park.record(log, replace=True)
    with pytest.raises(rc.InputError, match=r"1\.11 km would count again"):
        park.set(timezone="UTC+3")


@pytest.mark.parametrize("header", ["Date,Local Time", "Date of patrol,Time", "Log Date,Log Time"])
def test_times_of_day_are_found_beside_their_dates(park, walk, header):
    path = walk("a.csv", header, "2025-03-10,08:{}")
    receipt = park.record_tracks(path, no_finds=True, date=header.partition(",")[0])
    assert "in 0.3 hours on the move" in str(receipt.notes)


@pytest.mark.parametrize(
    ("header", "message"),
    [("Date,Saa", '"Saa" seems to hold times'), ("Start Date,Time", 'no date but "Start Date"')],
)
def test_times_of_day_that_cannot_be_placed_are_refused(park, walk, header, message):
    with pytest.raises(rc.InputError, match=message):
        park.record_tracks(walk("a.csv", header, "2025-03-10,08:{}"), no_finds=True)


def test_a_night_under_its_first_date_is_refused(park, write):
    clocks = ["23:40", "23:50", "00:00", "00:10", "00:20"]
    rows = [f"2025-03-31,{clock},{30.001 + k / 400},0.005" for k, clock in enumerate(clocks)]
    with pytest.raises(rc.InputError, match="past midnight under the date 2025-03-31"):
        park.record_tracks(write("a.csv", "\n".join(["date,time,lon,lat", *rows])), no_finds=True)


def test_a_line_without_times_leaves_the_others_theirs(park, geojson):
    def line(y, *heights):
        points = [[x, y, z] for x, z in zip((30.004, 30.014), heights, strict=True)]
        return {"type": "LineString", "coordinates": points}, {"date": "2025-03-10"}

    park.set(driven_weight=0)
    lines = geojson("a.geojson", line(0.005, 1741600000e3, 1741600120e3), line(0.015, 0, 0))
    park.record_tracks(lines, no_finds=True)
    assert effort(park) == pytest.approx(KM, rel=1e-3)


def test_a_local_time_does_not_take_the_clock_of_its_date(park, walk):
    with pytest.raises(rc.InputError, match='another time than that in "Date"'):
        park.record_tracks(
            walk("a.csv", "Date,Local Time", "2025-03-10T06:{0}Z,08:{0}"), no_finds=True
        )


def test_an_offset_that_has_lost_its_sign_is_not_taken_for_utc(park, walk):
    path = walk("a.csv", "at_.GMT.2.0.", "2025-03-31 23:{}")
    park.record_tracks(path, no_finds=True, date="at_.GMT.2.0.")
    assert park.status()["last_period"] == "2025-03"


def test_a_new_zone_may_not_put_tracks_on_a_logs_day(park, walk, write):
    park.record(write("log.csv", "date,id,km,finds\n2025-03-11,W0,0.7,0"))
    park.record_tracks(walk("a.csv", "time", "2025-03-10T21:{}Z"), no_finds=True)
    with pytest.raises(rc.InputError, match="that a log covers"):
        park.set(timezone="UTC+3")


def test_a_zone_goes_with_the_import_that_taught_it_but_not_if_it_was_set(park, walk, write):
    park.set(timezone="none")
    park.record_tracks(walk("a.csv", "time", "2025-03-01T04:{}Z"), no_finds=True)
    park.record_tracks(walk("b.csv", "time", "2025-03-10 08:{}"), no_finds=True, timezone="UTC-8")
    assert park.status()["first_period"] == "2025-02"
    park.withdraw(2)
    assert park.status()["first_period"] == "2025-03"
    park.set(timezone="UTC-8")
    park.withdraw(1)
    assert park.status()["settings"]["timezone"] == "UTC-8"


def test_a_compass_course_does_not_name_tracks(park, write):
    rows = [f"{70 + 7 * m % 40},2025-03-10 08:{m:02},{30.004 + m / 2000},0.005" for m in range(21)]
    park.record_tracks(write("a.csv", "\n".join(["track,time,lon,lat", *rows])), no_finds=True)
    assert effort(park) == pytest.approx(KM, rel=1e-3)


@pytest.mark.parametrize("crs", [32636, 21036])
def test_times_in_z_change_neither_the_datum_nor_the_steps(park, tmp_path, crs):
    lon, minutes = np.array([30.002, 30.008, 30.1, 30.101]), np.array([0, 10, 30, 32])
    x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(lon, np.full(4, 0.0005))
    line = shapely.linestrings([np.c_[x, y, 1741600000e3 + 60e3 * minutes]])
    path = tmp_path / "t.gpkg"
    pyogrio.raw.write(
        path, shapely.to_wkb(line), [], [], crs=f"EPSG:{crs}", geometry_type="Unknown"
    )
    park.record_tracks(path, no_finds=True, drop_steps=True)
    assert effort(park) == pytest.approx(0.6 * KM, rel=1e-3)


@pytest.mark.parametrize("time", ["2025-03-31 22:30", "2025-03-31T22:30Z"])
def test_a_logs_time_zone_is_that_of_its_clock(park, write, time):
    park.record(write("log.csv", f"timestamp,id,km,finds\n{time},W0,1,0"), timezone="UTC")
    assert park.status()["last_period"] == "2025-04"


def test_a_copy_that_has_lost_its_offset_is_refused(park, walk):
    park.record_tracks(walk("a.csv", "time", "2025-03-10T06:{}Z"), no_finds=True)
    copy = walk("b.csv", "time", "2025-03-10 06:{}")
    with pytest.raises(rc.InputError, match="--timezone UTC"):
        park.record_tracks(copy, no_finds=True)
    park.record_tracks(copy, no_finds=True, timezone="UTC")
    assert effort(park) == pytest.approx(KM, rel=1e-3)


def test_earthrangers_dates_keep_their_order_beside_another_files(park, walk):
    path = walk("a.csv", "fixtime (GMT+2:0)", "03/05/2025 09:{}:00")
    park.record_tracks(path, no_finds=True, date_order="day-first")
    assert park.status()["last_period"] == "2025-03"

"""Each event counts once, and no two are taken for one."""

import pytest

import rankedcucb as rc
from rankedcucb.campaign.storage.imports import all_imports
from rankedcucb.campaign.storage.opening import reading

HEAD = "type,time,lon,lat"
SNARE = "Snare,2025-03-10 09:15:20,30.004321,0.005432"


@pytest.fixture
def record(park, write):
    def record(*rows, head=HEAD, **options):
        path = write("e.csv", "\n".join([head, *rows]))
        park.record_tracks(events=path, **{"match": "all"} | options)
        return park.status()["finds_by_kind"]

    return record


def test_kinds_at_one_waypoint_may_come_in_files_of_their_own(record):
    record(SNARE)
    assert record(SNARE.replace("Snare", "Camp")) == {"camp": 1, "snare": 1}


@pytest.mark.parametrize(
    "again", ["Snare,2025-03-10 09:15,30.0043,0.0054", "snares,2025-03-10,30.004321,0.005432",
              "Snare,2025-03-10T07:15:20Z,30.00432,0.00543"],
)  # fmt: skip
def test_a_rounded_copy_is_the_same_event(record, again):
    record(SNARE)
    assert sum(record(again).values()) == 1


def test_equal_rows_are_so_many_events_unless_only_a_person_differs(park, record):
    assert record(SNARE, SNARE) == {"snare": 2}
    assert record(SNARE, SNARE, SNARE) == {"snare": 3}
    camp = SNARE.replace("Snare", "Camp")
    rows = [f"{camp},{name}" for name in ("SECRET 1", "SECRET 2") for _ in range(2)]
    assert record(*rows, head=f"{HEAD},Observer")["camp"] == 2
    assert b"SECRET" not in park.path.read_bytes()


def test_ids_tell_reports_apart_and_follow_one_that_is_corrected(park, record):
    head = f"{HEAD},report id"
    record(f"{SNARE},1", head=head)
    assert record(f"{SNARE},2", head=head) == {"snare": 2}
    moved = "Camp,2025-03-11 10:00,30.015,0.005,2"
    with pytest.raises(rc.InputError, match=r'id "2".*--replace'):
        record(moved, head=head)
    assert record(moved, head=head, replace=True) == {"camp": 1, "snare": 1}
    park.withdraw(3)
    assert park.status()["finds_by_kind"] == {"snare": 2}


def test_events_that_were_corrected_are_not_called_held(record):
    head = f"{HEAD},n"
    record(f"{SNARE},1", head=head, finds="n")
    record(f"{SNARE},4", head=head, finds="n", replace=True)
    with pytest.raises(rc.InputError, match=r'4 \("snare"\).* is now 1'):
        record(f"{SNARE},1", head=head, finds="n")


def test_a_kind_may_be_missing_from_some_of_the_files(park, write):
    files = [write(f"{k}.csv", f"{HEAD}\n{SNARE.replace('Snare', k)}") for k in ("Dung", "Snare")]
    park.record_tracks(events=files, match="snare")
    assert park.status()["finds_by_kind"] == {"snare": 1}


def test_an_event_outside_the_park_counts_once_the_map_takes_it_in(park, record, geojson, box):
    assert record(SNARE, SNARE.replace("30.004", "30.034")) == {"snare": 1}
    park.set(geojson("wide.geojson", (box(30, 0, 0.05), {"id": "all", "tiger": 1})))
    assert park.status()["finds_by_kind"] == {"snare": 2}


@pytest.mark.parametrize(
    ("column", "kinds"),
    [("type", ("Elephant", "Elephant carcass")), ("observation", ("wire snare", "poacher camp"))],
)
def test_kinds_that_are_alike_or_typed_freely_stay_apart(record, column, kinds):
    for kind in kinds:
        found = record(SNARE.replace("Snare", kind), head=HEAD.replace("type", column))
    assert found == {kind.lower(): 1 for kind in kinds}


def test_free_text_beside_a_kind_is_neither_stored_nor_shown(park, record):
    rows = [f"{SNARE},Secret", f"{SNARE.replace('Snare', 'Camp')},seen with Secret Name"]
    with pytest.raises(rc.InputError, match=r'"Snare", "Camp"\.$'):
        record(*rows, head=f"{HEAD},observation", match=None)
    assert record(*rows, head=f"{HEAD},observation") == {"camp": 1, "snare": 1}


def test_events_and_logs_replace_only_their_own_kinds(park, record, write):
    head = "date,id,km,snares,camps\n"
    park.record(write("log.csv", head + "2025-03-10,W0,5,4,3"), finds="snares,camps")
    assert record(SNARE, replace=True) == {"camps": 3, "snare": 1}
    park.record(write("log.csv", head + "2025-03-10,W0,5,4,2"), finds="camps", replace=True)
    assert park.status()["finds_by_kind"] == {"camps": 2, "snare": 1}
    assert park.status()["total_effort"] == 5


def test_a_log_of_effort_alone_goes_with_events_in_either_order(park, record, write):
    record(SNARE)
    park.record(write("log.csv", "date,id,km\n2025-03-10,W0,5"), no_finds=True)
    assert record(SNARE.replace("09:15", "11:15")) == {"snare": 2}
    assert park.status()["finds_without_effort"] == 0


def test_an_export_with_no_events_needs_no_finds(record):
    with pytest.raises(rc.InputError, match="--no-finds"):
        record()
    assert record(no_finds=True) == {}


@pytest.mark.parametrize("times", [("09:15", "14:10"), ("", "")])
def test_two_teams_may_each_have_an_event_number_1_on_one_day(record, times):
    head = f"event id,{HEAD}"
    record(f"1,Snare,2025-03-10 {times[0]},30.004321,0.005432", head=head)
    other = f"1,Snare,2025-03-10 {times[1]},30.014321,0.015432"
    with pytest.raises(rc.InputError, match="--add if these are other events"):
        record(other, head=head)
    assert record(other, head=head, add=True) == {"snare": 2}


def test_a_report_whose_position_is_mended_is_not_added_again(record):
    record(f"1,{SNARE}", head=f"event id,{HEAD}")
    with pytest.raises(rc.InputError, match="Use --replace"):
        record(f"1,{SNARE.replace('30.00', '30.01')}", head=f"event id,{HEAD}", add=True)


def test_a_table_with_no_kinds_goes_by_its_column_of_finds(park, record):
    rows = [f"2025-03-10 0{k}:00,30.004,0.005,{n}" for k, n in enumerate([0, 0, 2])]
    record(*rows, head="time,lon,lat,snares")
    assert park.status()["total_finds"] == 2


def test_a_row_that_counts_0_is_never_one_find(record):
    rows = SNARE + ",0", SNARE.replace("09:", "10:") + ",3"
    with pytest.raises(rc.InputError, match=r'row 2.*--finds "Count"'):
        record(*rows, head=HEAD + ",Count")
    assert record(*rows, head=HEAD + ",Count", finds="Count") == {"snare": 3}


@pytest.mark.parametrize("other", ["wire_snare", "Wire-snares"])
def test_spellings_of_a_kind_are_one_kind_in_a_plan(park, record, other):
    kinds = ["wire snare", "wire snare", other, "camp"]
    record(*(f"{kind},2025-03-10 0{k}:00,30.004,0.005" for k, kind in enumerate(kinds)))
    assert list(park.plan().by_kind) == ["wire snare", "camp"]


def test_a_row_of_totals_under_events_is_mentioned(park, write):
    path = write("e.csv", "\n".join([HEAD, SNARE, "Total,,,"]))
    receipt = park.record_tracks(events=path, match="all")
    assert 'e.csv, row 3: "Total" is taken for a row of totals.' in receipt.notes


@pytest.mark.parametrize(
    ("match", "kind", "finds"),
    [
        ("carcasses", "Carcass", 1),
        ("carcass", "Carcasses", 1),
        ("caches", "Cache", 1),
        ("snare", "Non-snare", 0),
        ("snare", "No active snares", 0),
        ("snare", "No sign of snares", 0),
        ("snare", "No animal in snare", 1),
        ("snare", "No recent sign of wire snares", 0),
        ("snare", "no traps or snares", 0),
        ("snare", "Waypoint no 12 snare", 1),
        ("snare", "Not active snare", 1),
        ("snare", "No arrests made and snares removed", 1),
        ("snare", "no catch wire snare", 1),
        ("snare", "No poachers snare removed", 1),
        ("snare", '"No arrests, snare removed"', 1),
        ("snare", '"No camps, snares or traps"', 0),
        ("snare", "Snare not found", 0),
        ("snare", "Snares: none", 0),
        ("snare", "snare (none)", 0),
        ("snare", "Snare-free", 0),
        ("snare", "Snare - No", 0),
        ("snare", "No of snares removed", 1),
    ],
)
def test_a_match_allows_for_plurals_and_denials(record, match, kind, finds):
    rows = SNARE.replace("Snare", kind), "Camp,2025-03-11 09:00,30.004,0.005"
    assert sum(record(*rows, match=f"{match},camp").values()) == finds + 1


def test_a_row_with_0_snares_is_no_find_of_snares(record):
    head, check = f"{HEAD},snares", SNARE.replace("Snare", "Patrol check")
    with pytest.raises(rc.InputError, match="would count as one find"):
        record(f"{check},0", head=head, match=None)
    with pytest.raises(rc.InputError, match="would count as one find"):
        record(f"{SNARE},0", head=head)
    assert record(SNARE.replace("Snare", "Camp") + ",0", head=head) == {"camp": 1}


@pytest.mark.parametrize(
    ("kind", "column", "cell"), [("Snare sweep", "snares", "0"), ("Snare", "found", "No")]
)
def test_a_row_that_says_that_nothing_was_found_is_no_find(record, kind, column, cell):
    with pytest.raises(rc.InputError, match="would count as one find"):
        record(f"{SNARE.replace('Snare', kind)},{cell}", head=f"{HEAD},{column}", match="snare")


def test_whole_timestamps_may_stand_beside_bare_times_and_blanks(record):
    times = ["2025-03-10 09:00", "2025-03-11 09:00", "10:00", ""]
    rows = [f"Snare,2025-03-10,{time},30.00{k + 1}321,0.005" for k, time in enumerate(times)]
    assert record(*rows, head="type,date,time,lon,lat") == {"snare": 4}


def test_one_timestamp_in_utc_keeps_its_date_beside_the_local_one(park, record):
    record("Snare,2025-03-10,2025-03-09T23:00Z,30.004321,0.005", head="type,date,time,lon,lat")
    assert park.imports()[0]["first_date"] == "2025-03-10"


@pytest.mark.parametrize("kind", ["Snare (active)", "Snare - old", "Snare removed", "Snare/trap"])
def test_a_log_and_events_replace_each_others_snares_however_worded(park, record, write, kind):
    log = write("log.csv", "date,id,km,snares\n2025-03-10,W0,1,2")
    record(SNARE.replace("Snare", kind))
    park.record(log, replace=True)
    assert park.status()["total_finds"] == 2
    assert sum(record(SNARE.replace("Snare", kind), replace=True).values()) == 1


def test_a_bare_id_is_said_not_to_be_used(park, write):
    receipt = park.record_tracks(events=write("e.csv", f"id,{HEAD}\n1,{SNARE}"))
    assert 'call it "event id"' in " ".join(receipt.notes)


def test_a_log_of_elephants_replaces_no_elephant_carcass(park, record, write):
    record(SNARE.replace("Snare", "Elephant carcass"))
    log = write("log.csv", "date,id,km,elephants\n2025-03-10,W0,1,0")
    park.record(log, finds="elephants", replace=True)
    assert park.status()["finds_by_kind"] == {"elephant carcass": 1}


def test_a_named_column_of_dates_holds(park, record):
    row = "Snare,2025-03-10,2025-03-09 08:00,30.004321,0.005"
    record(row, head="type,date,time,lon,lat", date="date")
    assert park.imports()[0]["first_date"] == "2025-03-10"


@pytest.mark.parametrize(
    ("column", "finds"), [("Snares removed", 1), ("snare_count", 1), ("loops", 2)]
)
def test_replace_knows_a_column_for_the_events_or_says_what_stays(park, write, column, finds):
    events = write("e.csv", f"{HEAD}\n{SNARE}")
    park.record_tracks(events=events)
    log = write("log.csv", f"date,id,km,{column}\n2025-03-10,W0,1,1")
    notes = park.record(log, finds=column, replace=True).notes
    assert park.status()["total_finds"] == finds
    assert ('"snare" there still count' in " ".join(notes)) == (finds == 2)
    park.withdraw(1)
    notes = park.record_tracks(events=events, replace=True).notes
    assert park.status()["total_finds"] == finds
    assert ('"loops" there still count' in " ".join(notes)) == (finds == 2)


def test_an_active_snare_replaces_no_old_ones(park, record, write):
    log = write("log.csv", "date,id,km,snares_active,snares_old\n2025-03-10,W0,1,2,7")
    park.record(log, finds="snares_active,snares_old")
    found = record(SNARE.replace("Snare", "Snare active"), replace=True)
    assert found == {"snare active": 1, "snares old": 7}


def test_a_cause_in_brackets_makes_no_snare_of_a_carcass(record):
    record(SNARE)
    assert record(SNARE.replace("Snare", "Carcass (snare)")) == {"carcass (snare)": 1, "snare": 1}


def test_a_few_events_do_not_replace_a_months_finds(park, record, write):
    park.record(write("log.csv", "date,id,km,snares\n2025-03,W0,20,9"))
    with pytest.raises(rc.InputError, match="would drop 9 finds"):
        record(SNARE, replace=True)


def test_a_missing_id_is_no_id(record):
    head = f"{HEAD},report id"
    record(f"{SNARE},NA", head=head)
    assert record(f"{SNARE.replace('03-10', '04-12')},NA", head=head) == {"snare": 2}


def test_a_forms_timestamp_does_not_overrule_its_date(park, record):
    head, row = "Timestamp,Date,lon,lat,type", "2025-04-02 09:15,14/3/2025,30.004,0.005,snare"
    with pytest.raises(rc.InputError, match='another date than the column "Date"'):
        record(row, head=head)
    record(row, head=head, date="Date")
    assert park.status()["last_period"] == "2025-03"


def test_a_date_that_agrees_with_the_timestamp_need_not_be_settled(record):
    row = "2025-04-02 09:15,04/02/2025,30.004,0.005,snare"
    assert record(row, head="Timestamp,Date,lon,lat,type") == {"snare": 1}


def test_an_empty_column_of_timestamps_gives_way_to_the_dates(record):
    assert record(",2025-03-14,30.004,0.005,snare", head="timestamp,date,lon,lat,type") == {
        "snare": 1
    }


@pytest.mark.parametrize("header", ["Type (select one)", "Event Category", "Seen"])
def test_kinds_under_an_unusual_header_are_not_all_taken_for_finds(record, header):
    rows = SNARE, SNARE.replace("Snare", "Elephant")
    with pytest.raises(rc.InputError, match="several kinds"):
        record(*rows, head=f"{header},time,lon,lat", match=None)


def test_of_a_freely_typed_kind_only_the_match_is_kept(park, record):
    row = SNARE.replace("Snare", "snare (SECRET)")
    assert record(row, head="observation,time,lon,lat", match="snare") == {"snare": 1}
    assert b"secret" not in park.path.read_bytes().lower()


def test_a_waypoints_symbol_does_not_hide_its_denial(park, write):
    points = (
        f'<wpt lat="0.005" lon="30.00{k + 1}"><time>2025-03-10T0{k}:10:00Z</time>'
        f"<name>{name}</name><sym>Flag, Blue</sym></wpt>"
        for k, name in enumerate(["snare", "snares: none", "snare not found", "snares: 0"])
    )
    park.record_tracks(events=write("a.gpx", f"<gpx>{''.join(points)}</gpx>"), match="snare")
    assert park.status()["total_finds"] == 1


def test_another_datum_does_not_move_a_gps_file(park, write):
    point = '<wpt lat="0.0005" lon="30.005"><time>2025-03-10T07:10:00Z</time></wpt>'
    park.record_tracks(events=write("a.gpx", f"<gpx>{point}</gpx>"), crs="EPSG:4210")
    assert park.status()["total_finds"] == 1  # Arc 1960 would put it 300 m south, outside.


def test_a_correction_goes_to_the_closest_event_with_its_id(park, record):
    head, theirs = f"{HEAD},event id", "Snare,2025-04-20 14:00,30.015,0.015,1"
    record(f"{SNARE},1", head=head)
    record(theirs, head=head, add=True)
    record(theirs.replace("30.015", "30.016"), head=head, replace=True)
    assert park.status()["periods"] == park.status()["total_finds"] == 2


def test_a_withdrawal_may_not_turn_a_teams_event_into_anothers_correction(park, record):
    head, theirs = f"{HEAD},event id", "Snare,2025-04-20 14:00,30.015,0.015,"
    record(f"{SNARE},1", head=head)
    record(f"{theirs}1", head=head, add=True)
    record(f"{theirs}1", f"{theirs}2", head=head)
    with pytest.raises(rc.InputError, match="Withdraw 3 first"):
        park.withdraw(2)


def test_another_kind_of_one_report_can_be_added(record):
    head = f"{HEAD},report id"
    record(f"{SNARE},7", head=head)
    camp = SNARE.replace("Snare", "Camp")
    assert record(f"{camp},7", head=head, add=True) == {"camp": 1, "snare": 1}


def test_a_freely_typed_find_can_be_corrected_to_none(park, record):
    head, camp = "observation,time,lon,lat,event id", "old camp,2025-03-11 10:00,30.015,0.005,8"
    record(f"{SNARE},7", camp, head=head, match="snare")
    assert record(f"{SNARE},7", camp, head=head, match="camp") == {"camp": 1, "snare": 1}
    rows = f"{SNARE.replace('Snare', 'SECRET arrested')},7", f"{SNARE},9", camp
    assert record(*rows, head=head, match="snare", replace=True) == {"camp": 1, "snare": 1}
    assert not any("secret" in kind for held in held_kinds(park) for kind in held)


def held_kinds(park):
    with reading(park.path) as store:
        return [held.facts("events")["kind"] for held in all_imports(store)]


@pytest.mark.parametrize(
    ("head", "row", "message"),
    [
        (
            "date,Lon (camp),Lat (camp),Lon (find),Lat (find)",
            "2025-03-05,30.001,0.001,30.015,0.015",
            "more than one",
        ),
        (
            "Timestamp,Event time,lon,lat",
            "2025-04-09 10:00,2025-03-05 09:00,30.001,0.001",
            "another date",
        ),
        (f"Number,snares,{HEAD}", f"1,0,{SNARE}", "would count as one find"),
    ],
)
def test_the_first_of_two_fitting_columns_is_not_simply_taken(record, head, row, message):
    with pytest.raises(rc.InputError, match=message):
        record(row, head=head)


def test_where_ids_recur_a_correction_drops_no_other_event(record):
    head, april = f"{HEAD},report id", SNARE.replace("03-10", "04-10")
    record(*(f"{SNARE},{k}" for k in (1, 2, 3)), head=head, match="snare")
    rows = f"{april},1", f"{april.replace('Snare', 'Dung')},2"
    record(*rows, head=head, match="snare", add=True)
    assert record(*rows, head=head, match="snare", replace=True) == {"snare": 4}
    with pytest.raises(rc.InputError, match="ids recur"):
        record(*rows, f"{april},3", head=head, match="snare", replace=True)


def test_a_report_may_be_corrected_to_a_denial(record):
    head, other = f"{HEAD},report id", f"{SNARE.replace('03-10', '03-12')},2"
    record(f"{SNARE},1", other, head=head, match="snare")
    assert record(f"No {SNARE},1", other, head=head, match="snare", replace=True) == {"snare": 1}


def test_a_serial_number_and_a_code_may_be_one_event(record):
    code = "0b7e3c52-8a14-4d6f-9c01-5e2f7a9d3b68"
    record(f"{SNARE},101,{code}", head=f"{HEAD},serial number,event id")
    assert record(f"{SNARE},{code}", head=f"{HEAD},event id") == {"snare": 1}
    assert record(f"{SNARE},101b", head=f"{HEAD},event id") == {"snare": 2}


def test_a_find_that_was_taken_back_does_not_return_unasked(record):
    head, other = f"{HEAD},report id", f"{SNARE.replace('03-10', '03-14')},2"
    record(f"{SNARE},1", head=head, match="snare")
    dung = SNARE.replace("Snare", "Dung").replace("03-10", "03-11")
    for _ in range(2):
        assert record(f"{dung},1", other, head=head, match="snare", replace=True) == {"snare": 1}
    with pytest.raises(rc.InputError, match=r"no find.* is now id"):
        record(f"{SNARE},1", other, head=head, match="snare")


def test_rows_of_no_kind_are_not_taken_for_the_one_kind(record):
    with pytest.raises(rc.InputError, match="several kinds"):
        record(SNARE, SNARE.removeprefix("Snare"), match=None)


@pytest.mark.parametrize(("header", "cells"), [("Traps removed", "0 NA 7"), ("snare", "no yes no")])
def test_a_row_that_says_nothing_was_found_is_no_find(record, header, cells):
    rows = [SNARE.replace("Snare", cell) for cell in cells.split()]
    with pytest.raises(rc.InputError, match=f'--finds "{header}"'):
        record(*rows, head=f"{header},time,lon,lat", match=None)


def test_the_numbers_of_snares_are_not_added_up(record):
    rows = [SNARE.replace("Snare", cell) for cell in "123"]
    assert record(*rows, head="Snare No.,time,lon,lat", match=None) == {"": 3}


@pytest.mark.parametrize("match", ["snare", "Threat (details)=snare"])
def test_the_details_of_a_kind_are_never_kept(park, record, match):
    head = "Threat,time,lon,lat,Threat (details)"
    assert sum(record(f"{SNARE},snare set by SECRET", head=head, match=match).values()) == 1
    assert "secret" not in str(held_kinds(park))


@pytest.mark.parametrize(("word", "others"), [("1", "10 21"), ("s1", "S10"), ("петля", "Петляков")])
def test_a_match_is_a_whole_code_or_word(record, word, others):
    rows = [SNARE.replace("Snare", kind) for kind in (word, *others.split())]
    assert record(*rows, match=f"type={word}") == {word: 1}


def test_row_numbers_called_x_are_no_eastings(record):
    row = "1,2025-03-10,166500,600"
    assert record(row, head="X,date,Easting,Northing", crs="32636") == {"": 1}


def test_a_stretch_of_time_is_no_offset(record):
    with pytest.raises(rc.InputError, match="cannot be read"):
        record("2025-03-31,13:00-14:00,30.005,0.005", head="date,time,lon,lat")


def test_another_teams_sightings_take_back_no_find(record):
    head, theirs = f"{HEAD},report id", "2025-04-20 14:00,30.015,0.015"
    record(f"{SNARE},1", head=head, match="snare")
    assert record(f"Dung,{theirs},1", f"Snare,{theirs},2", head=head, match="snare") == {"snare": 2}


def test_a_column_of_kinds_may_have_a_word_in_brackets(record):
    rows = SNARE, SNARE.replace("Snare", "Dung")
    assert record(*rows, head="Type (EN),time,lon,lat", match="snare") == {"snare": 1}


def test_snares_found_are_counted(record):
    rows = [SNARE.replace("Snare", cell) for cell in ("0", "12")]
    assert record(*rows, head="Snares found,time,lon,lat", match=None) == {"": 12}


def test_a_period_stands_in_for_columns_of_dates_that_are_all_empty(record):
    assert record(",,30.005,0.005", head="timestamp,date,lon,lat", period="2025-03") == {"": 1}

import itertools
from datetime import date

import numpy as np
import pytest

import rankedcucb as rc

HEAD = "date,location,effort,finds\n"


def totals(campaign):
    status = campaign.status()
    return status["total_effort"], status["total_finds"]


def test_a_log_is_totalled(campaign):
    assert totals(campaign) == (13, 6)
    assert campaign.status()["periods"] == 2
    assert campaign.plan().period == "2025-03"


def test_the_same_records_again_change_nothing(campaign, log, write):
    head, *rows = log.read_text().splitlines()
    again = "\r\n".join([head, *rows[:0:-1], "2025-01-04,A,1,1", "2025-01-04,A,1.5,2"])
    before = campaign.path.read_bytes()
    assert not campaign.record(write("again.csv", again.replace(",", ";"), "utf-16")).changed
    assert campaign.path.read_bytes() == before


def test_exports_may_overlap_and_a_month_may_come_in_halves(campaign, write):
    receipt = campaign.record(write("more.csv", HEAD + "2025-02-14,NA,0.5,0\n2025-02-20,A,1,1"))
    assert totals(campaign) == (14, 7) and receipt.notes == [
        "Rows: 1 new, 1 already held, 0 corrected."
    ]


def test_different_records_need_a_decision(campaign, write):
    fix = write("fix.csv", HEAD + "2025-01-04,A,1,3\n2025-01-04,B,2,0")
    with pytest.raises(rc.InputError, match=r'"A".*effort 2.5 and finds 3.*--replace.*--add'):
        campaign.record(fix)
    assert totals(campaign) == (13, 6)
    assert campaign.record(fix, replace=True).notes == ["Rows: 0 new, 1 already held, 1 corrected."]
    assert totals(campaign) == (11.5, 6)
    campaign.undo()
    campaign.record(fix, add=True)
    assert totals(campaign) == (16, 9)
    assert not campaign.record(fix, add=True).changed
    campaign.record(fix, replace=True)
    assert totals(campaign) == (11.5, 6)


def test_a_late_row_beside_those_held_is_an_overlapping_export(campaign, write):
    late = write("late.csv", HEAD + "2025-01-04,A,1,1\n2025-01-04,A,2.5,3")
    assert campaign.record(late).notes == ["Rows: 1 new, 1 already held, 0 corrected."]
    assert totals(campaign) == (14, 7)
    with pytest.raises(rc.InputError, match="--add"):  # Each amount is there, but not in its row.
        campaign.record(write("b.csv", HEAD + "2025-01-04,B,2,1\n2025-01-04,B,1,0"))


def test_add_takes_another_teams_equal_file_but_not_the_same_file_again(empty, write):
    rows = "team,date,id,km,found\n{},2025-01-04,A,2,0\n"
    empty.record(write("red.csv", rows.format("red")))
    empty.record(write("blue.csv", rows.format("blue")), add=True)
    saved_again = write("copy.csv", rows.format("blue").replace(",", ";"), "utf-16")
    assert not empty.record(saved_again, add=True).changed
    assert totals(empty) == (4, 0)


def test_a_withdrawn_import_leaves_what_others_hold_too(campaign, write):
    campaign.record(write("fix.csv", HEAD + "2025-01-04,A,1,1"), replace=True)
    campaign.record(write("part.csv", HEAD + "2025-02-02,A,3,2"))
    campaign.withdraw(2)
    assert totals(campaign) == (13, 6)
    campaign.withdraw(1)
    assert totals(campaign) == (3, 2)
    assert [(held["number"], held["files"]) for held in campaign.imports()] == [(3, ["part.csv"])]
    for number, message in ((1, "already withdrawn"), (4, "no import 4")):
        with pytest.raises(rc.InputError, match=message):
            campaign.withdraw(number)
    campaign.undo()
    campaign.undo()
    assert totals(campaign) == (11.5, 4)


def test_a_log_may_have_several_kinds_and_they_may_come_one_at_a_time(empty, write):
    path = write("log.csv", "date,id,km,Snares,camps\n2025-01-04,A,2,1,1\n2025-01-05,B,3,4,0")
    empty.record(path, finds="snares")
    with pytest.raises(rc.InputError, match="effort twice"):
        empty.record(path, finds="camps", add=True)
    empty.record(path, finds="camps")
    assert empty.record(path, finds="snares,camps").notes[0].startswith("Rows: 0 new, 2 already")
    empty.record(write("fix.csv", "date,id,km,snares\n2025-01-04,A,2,0"), replace=True)
    assert totals(empty) == (5, 5)
    assert empty.status()["finds_by_kind"] == {"camps": 1, "snares": 4}


def test_a_column_under_a_new_name_is_not_counted_as_a_new_kind(empty, write):
    rows = "date,id,km,{}\n2025-01-04,A,2,1"
    empty.record(write("a.csv", rows.format("snares")))
    with pytest.raises(rc.InputError, match=r'"snares".*"traps" instead'):
        empty.record(write("b.csv", rows.format("traps")), finds="traps")
    empty.record(write("c.csv", rows.format("found")))
    assert totals(empty) == (2, 1)


@pytest.mark.parametrize(
    "effort",
    ["Distance (m)\n{}800", "km\n{}2", "effort\n{}90 min", "distance\n,,,(m)\n{}5"],
)
def test_effort_in_another_unit_is_refused(empty, write, effort):
    empty.record(write("a.csv", HEAD + "2025-01-04,A,2:30,0"))
    with pytest.raises(rc.InputError, match="campaign's effort is in hours"):
        empty.record(write("b.csv", "date,id,finds," + effort.format("2025-01-05,A,0,")))
    assert totals(empty) == (2.5, 0)


def test_a_learned_unit_is_never_relabelled_and_goes_with_its_import(empty, write):
    empty.record(write("a.csv", "date,id,km,finds\n2025-01-04,A,2,0"))
    assert empty.status()["settings"]["unit"] == "km"
    for unit in ("hours", "none", "visits"):
        with pytest.raises(rc.InputError, match="relabel"):
            empty.set(unit=unit)
    empty.withdraw(1)
    assert empty.status()["settings"]["unit"] is None
    empty.undo()
    empty.set(unit="kilometres")  # Now it is the user's own.
    empty.withdraw(1)
    assert empty.status()["settings"]["unit"] == "kilometres"


@pytest.mark.parametrize(("years", "message"), [(5, "in the future"), (-20, "years from")])
def test_unlikely_dates_are_questioned(campaign, write, years, message):
    path = write("b.csv", HEAD + f"2025-03-01,A,1,0\n{date.today().year + years}-03-02,A,1,0")
    with pytest.raises(rc.InputError, match=f"row 3.*{message}.*--trust-dates"):
        campaign.record(path)
    campaign.record(path, trust_dates=True)
    assert totals(campaign) == (15, 6)


def test_an_id_with_log_rows_cannot_be_moved_even_by_way_of_retiring(tmp_path, write):
    def places(*rows):
        return write("places.csv", "id,tiger,lon,lat\n" + "\n".join(rows))

    a, b, a_moved, b_moved = "A,1,30,1", "B,1,30.01,1", "A,1,30,1.02", "B,1,30.01,1.02"
    campaign = rc.Campaign.create(tmp_path / "c", places(a, b), rank="tiger", budget=1)
    campaign.record(write("log.csv", HEAD + "2025-01-04,A,1,1"))
    campaign.set(places("A,2,30.0001,1", b_moved))
    campaign.set(places(b))
    with pytest.raises(rc.InputError, match=r'move 1 location.*"A"'):
        campaign.set(places(a_moved, b))
    assert campaign.set(places(a_moved, b), same_places=True).changed


def test_options_that_do_not_exist_or_do_not_apply_are_refused(campaign, log):
    for call, message in (
        (lambda: campaign.record(log, find="n"), '"find" is not an option'),
        (lambda: campaign.record(log, match="snare"), "--match is for tracks"),
        (lambda: campaign.score(log, efort="km"), '"efort" is not an option'),
        (lambda: campaign.plan(budjet=3), '"budjet" is not a setting'),
        (lambda: rc.make_grid("a", "b", size=3), '"size" is not an option'),
    ):
        with pytest.raises(rc.InputError, match=message):
            call()


def test_a_months_total_clashes_with_its_days(campaign, write):
    month = write("month.csv", HEAD + "2025-01,A,9,1")
    with pytest.raises(rc.InputError, match="--replace"):
        campaign.record(month)
    campaign.record(month, replace=True)
    assert totals(campaign) == (19.5, 4)
    with pytest.raises(rc.InputError, match="--replace"):
        campaign.record(write("day.csv", HEAD + "2025-01-31,A,1,0"))
    with pytest.raises(rc.InputError, match="overlap"):
        campaign.record(write("both.csv", HEAD + "2025-05,A,1,0\n2025-05-09,A,1,0"))


def test_a_log_of_finds_alone_is_doubted(empty, write):
    path = write("hits.csv", HEAD + "".join(f"2025-01-{d + 1:02},A,1,1\n" for d in range(20)))
    with pytest.raises(rc.InputError, match="--complete"):
        empty.record(path)
    empty.record(path, complete=True)
    assert totals(empty) == (20, 20) and not empty.record(path).changed


def test_finds_without_effort_are_kept_and_reported(empty, write):
    receipt = empty.record(write("tip.csv", HEAD + "2025-01-04,A,0,2"))
    assert "2 finds without effort" in receipt.notes[1]
    assert empty.status()["finds_without_effort"] == empty.status()["total_finds"] == 2


def test_unknown_locations_are_counted_when_skipped(empty, write):
    path = write("log.csv", "location,effort,finds\nA,1,0\nZ,1,0\nZ,2,1")
    receipt = empty.record(path, period="2025-01", skip_unknown=True)
    assert "2 rows at 1 unknown location" in receipt.notes[1] and totals(empty) == (1, 0)


def test_the_order_of_imports_and_rows_decides_nothing(tmp_path, cells, log, write):
    head, *rows = log.read_text().splitlines()
    parts = [write(f"{k}.csv", "\n".join([head, *rows[k::3]])) for k in range(3)]
    top, *places = cells.read_text().splitlines()
    plans = []
    for k, order in enumerate(itertools.permutations(parts)):
        table = write("turned.csv", "\n".join([top, *places[k:], *places[:k]]))
        campaign = rc.Campaign.create(
            tmp_path / f"{k}.campaign", table, rank="tiger,pig", budget=11, seed=3
        )
        for part in order:
            campaign.record(part)
        plans.append(campaign.plan().columns())
    assert all(plan == plans[0] for plan in plans)


def test_periods_of_other_lengths(campaign, write):
    campaign.set(every="week")
    assert campaign.status()["periods"] == 4 and campaign.plan().period == "2025-02-17"
    with pytest.raises(rc.InputError, match=r"row 2.*more than one of the campaign's"):
        campaign.record(write("month.csv", HEAD + "2025-06,A,1,0"))
    campaign.set(every="quarter")
    assert campaign.plan().period == "2025-Q2" == campaign.plan("2025-Q2").period


KINDS = "date,location,effort,snares,camps\n2025-01-04,A,2,"


def test_finds_that_have_moved_between_kinds_are_a_correction(empty, write):
    empty.record(write("a.csv", KINDS + "3,0"), finds="snares,camps")
    with pytest.raises(rc.InputError, match="--replace"):
        empty.record(write("b.csv", KINDS + "0,3"), finds="snares,camps")


@pytest.mark.parametrize(
    ("rows", "unnamed"),
    [("2025-01-04,A,2,3", 1), ("2025-01-04,A,1,1\n2025-01-04,A,1,2", 1),
     ("2025-01-04,A,2,3\n2025-01-04,A,1,4", 5)],
)  # fmt: skip
def test_an_export_with_no_kinds_leaves_held_finds_their_kinds(empty, write, rows, unnamed):
    empty.record(write("a.csv", KINDS + "2,1"), finds="snares,camps")
    empty.record(write("b.csv", f"{HEAD}{rows}\n2025-02-01,B,1,1"))
    assert empty.status()["finds_by_kind"] == {"": unnamed, "camps": 1, "snares": 2}
    empty.withdraw(1)
    assert empty.status()["finds_by_kind"] == {"": unnamed + 3}


def test_a_log_that_was_corrected_is_not_called_held(campaign, log, write):
    campaign.record(write("fix.csv", HEAD + "2025-01-04,A,1,3"), replace=True)
    with pytest.raises(rc.InputError, match="holds something different"):
        campaign.record(log)


def test_cumulative_exports_may_name_kinds_or_not_by_turns(tmp_path, cells, write):
    rng = np.random.default_rng(0)
    for k in range(15):
        park = rc.Campaign.create(tmp_path / f"{k}.campaign", cells, rank="tiger", budget=2)
        rows = rng.integers([1, 1, 0, 0], 3, (12, 4))
        for end in (3, 5, 5, 8, 10, 12):
            if named := rng.random() < 0.5:
                lines = [f"2025-01-0{d},A,{km},{a},{b}" for d, km, a, b in rows[:end]]
            else:
                lines = [f"2025-01-0{d},A,{km},{a + b}" for d, km, a, b in rows[:end]]
            finds = "snares,camps" if named else "finds"
            park.record(write("log.csv", "\n".join([f"date,id,km,{finds}", *lines])), finds=finds)
            assert totals(park) == (rows[:end, 1].sum(), rows[:end, 2:].sum())


@pytest.mark.parametrize("replace", [False, True])
def test_kinds_outlast_an_export_of_totals_and_are_still_guarded(empty, write, replace):
    empty.record(write("a.csv", KINDS + "2,1"), finds="snares,camps")
    empty.record(write("b.csv", f"{HEAD}2025-01-04,A,2,3\n2025-01-05,A,1,0"), replace=replace)
    with pytest.raises(rc.InputError, match=r"2 and snares 2 and camps 1.*snares 0 and camps 3"):
        empty.record(write("c.csv", KINDS + "0,3"), finds="snares,camps")

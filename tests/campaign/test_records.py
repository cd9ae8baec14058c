import itertools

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
    assert totals(campaign) == (14, 7) and "Skipped 1 record" in receipt.notes[0]


def test_different_records_need_a_decision_that_touches_only_them(campaign, write):
    fix = write("fix.csv", HEAD + "2025-01-04,A,1,3\n2025-01-04,B,2,0")
    with pytest.raises(rc.InputError, match=r'"A".*effort 2.5 and finds 3.*--replace.*--add'):
        campaign.record(fix)
    assert totals(campaign) == (13, 6)
    campaign.record(fix, replace=True)
    assert totals(campaign) == (11.5, 6)
    campaign.undo()
    campaign.record(fix, add=True)
    assert totals(campaign) == (14, 9)
    assert not campaign.record(fix, add=True).changed
    campaign.record(fix, replace=True)
    assert totals(campaign) == (11.5, 6)


def test_a_record_is_known_only_if_both_of_its_amounts_came_together(campaign, write):
    campaign.record(write("a.csv", HEAD + "2025-01-04,A,1,0"), add=True)
    with pytest.raises(rc.InputError, match="--add"):
        campaign.record(write("b.csv", HEAD + "2025-01-04,A,2.5,0"))


def test_effort_in_another_unit_is_refused(empty, write):
    empty.set(unit="hours")
    for name, cell in (("Distance (m)", "800"), ("km", "2"), ("effort", "90 min")):
        with pytest.raises(rc.InputError, match="campaign's effort is in hours"):
            empty.record(write("a.csv", f"date,id,{name},finds\n2025-01-04,A,{cell},0"))
    empty.record(write("a.csv", HEAD + "2025-01-04,A,2:30,0"))
    assert totals(empty) == (2.5, 0)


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
    assert "2 finds without effort" in receipt.notes[0]
    assert empty.status()["finds_without_effort"] == empty.status()["total_finds"] == 2


def test_unknown_locations_are_counted_when_skipped(empty, write):
    path = write("log.csv", "location,effort,finds\nA,1,0\nZ,1,0\nZ,2,1")
    receipt = empty.record(path, period="2025-01", skip_unknown=True)
    assert "2 rows at 1 unknown location" in receipt.notes[0] and totals(empty) == (1, 0)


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
    with pytest.raises(rc.InputError, match=r"row 2.*longer than the campaign's period"):
        campaign.record(write("month.csv", HEAD + "2025-06,A,1,0"))
    campaign.set(every="quarter")
    assert campaign.plan().period == "2025-Q2" == campaign.plan("2025-Q2").period

"""An issued plan, as the campaign changes around it."""

from datetime import date

import pytest

import rankedcucb as rc
from rankedcucb.campaign.planning.threats import Threats
from rankedcucb.campaign.settings import Settings


def is_called_outdated(campaign, tmp_path):
    page = rc.write_report(campaign, tmp_path / "r.html").read_text("utf-8")
    return "settings have changed" in page


def test_a_seasonal_closure_is_set_against_the_issued_plan(campaign, tmp_path):
    plan = campaign.plan("2030-01", out=tmp_path / "p.csv")
    top = plan.locations[plan.targets[0]]
    assert "still sends" not in str(campaign.set(closed_in=f"feb={top}").notes)
    assert f'still sends patrols to "{top}"' in campaign.set(closed_in=f"jan={top}").notes[-1]
    assert "now closed" in campaign.write_issued(tmp_path / "p.csv")[-1]


def test_a_period_of_days_is_not_over_until_its_last(campaign, tmp_path):
    campaign.set(every="364d")
    plan = campaign.plan(date.today().isoformat(), out=tmp_path / "p.csv")
    assert "still sends" in campaign.set(closed=plan.locations[plan.targets[0]]).notes[-1]


def test_a_seasonal_budget_that_has_changed_outdates_the_plan(campaign, tmp_path):
    campaign.set(budget_in="mar=12")
    campaign.plan(out=tmp_path / "p.csv")
    assert not is_called_outdated(campaign, tmp_path)
    campaign.set(budget_in="mar=3")
    assert is_called_outdated(campaign, tmp_path)


def test_a_closure_lifted_for_one_plan_does_not(campaign, tmp_path):
    campaign.set(closed="A", closed_in="mar=B")
    campaign.plan(out=tmp_path / "p.csv", closed="none")
    assert not is_called_outdated(campaign, tmp_path)


def test_the_same_table_issued_again_is_the_last_issued(campaign):
    for period in ("2025-03", "2025-04", "2025-03"):
        campaign.issue(campaign.plan(period, floors="pig=1%"))
    assert campaign.issued().period == "2025-03"
    campaign.issue(campaign.plan())
    version = campaign.version()
    campaign.issue(campaign.plan())
    assert campaign.issued().about["changes"] == {} and campaign.version() == version


def test_a_weeks_plan_is_not_taken_for_the_fortnights(campaign):
    campaign.set(every="week")
    campaign.issue(campaign.plan("2025-01-20"))
    assert [review.period for review in campaign.reviews()] == ["2025-01-20"]
    campaign.set(every="14d")
    assert campaign.plan("2025-01-20").period == "2025-01-20" and not campaign.reviews()
    assert campaign.replaced_by(campaign.plan("2025-01-20")).about["settings"]["every"] == "week"


def test_sectors_keep_their_vowels_in_the_names_of_files(write, tmp_path):
    cells = write("c.csv", "id,lon,lat,tiger,side\nA,80,20,1,उत्तर\nB,80,19,1,दक्षिण\n")
    park = rc.Campaign.create(tmp_path / "p", cells, rank="tiger", budget=2, sector="side")
    park.plan(out=tmp_path / "p.gpx")
    assert {path.stem for path in tmp_path.glob("*.gpx")} == {"p-उत्तर", "p-दक्षिण"}


def test_a_threat_for_one_plan_overrides_the_held_one_in_any_spelling(empty, write):
    text = "date,location,effort,snares,camps\n2025-01-04,A,2,3,1"
    empty.record(write("a.csv", text), finds="snares,camps")
    empty.set(threats="snares=0.1")
    assert (
        empty.plan(threats="Snare=9").settings.threats
        == empty.plan(threats="snares=9").settings.threats
    )
    with pytest.raises(rc.InputError, match="are one threat"):
        empty.set(threats="snares=1;snare=2")


def test_rules_go_by_the_location_that_a_name_stands_for(write, tmp_path):
    cells = write("c.csv", text := "id,tiger\na1,1\nA1,1\nC,1\nB,1\n")
    park = rc.Campaign.create(tmp_path / "p", cells, rank="tiger", budget=2, closed="b")
    park.set_rule("a1", "closed")
    park.set_rule("A1", "closed")
    park.set(write("c.csv", text.removesuffix("B,1\n")))
    assert park.state().settings.closed == ["a1", "A1"]


def test_only_what_was_given_for_a_plan_is_given_again(campaign, tmp_path):
    campaign.set(closed="A", budget_in="mar=3")
    campaign.plan(out=tmp_path / "p.csv", closed="B", budget=7, budget_in="mar=3", step=1)
    assert campaign.issued().about["changes"] == {
        "closed": ["B"],
        "budget": 7,
        "budget_in": {"mar": 3},
    }
    assert not is_called_outdated(campaign, tmp_path)
    campaign.set(closed="none")
    assert is_called_outdated(campaign, tmp_path)


def test_a_retired_target_is_told_of_and_takes_its_closure_along(campaign, cells, write):
    campaign.set(closed_in="jun=A")
    campaign.issue(campaign.plan("2030-01", require="A"))
    fewer = write("fewer.csv", cells.read_text().replace("A,5,1,0,north,1\n", ""))
    assert 'still sends patrols to "A"' in " ".join(campaign.set(fewer).notes)
    assert campaign.state().settings.closed_in == {}


def test_two_changes_that_imply_each_other_are_not_both_forgotten(campaign, tmp_path):
    campaign.set(budget_in="mar=3")
    campaign.plan(out=tmp_path / "p.csv", budget=8, budget_in="none")
    assert not is_called_outdated(campaign, tmp_path)


def test_a_narrow_threat_goes_before_a_broad_one_with_a_longer_name():
    settings = Settings().changed({"rank": "tiger", "threats": "poaching=1; snare=5"})
    threats = Threats.of(settings, {"poaching / snare": 18, "poaching / footprint": 30})
    harm = {kind: threats.harm[k] for kind, k in threats.of_kind.items()}
    assert harm == {"poaching / snare": 5, "poaching / footprint": 1}


def test_sheets_mark_a_place_that_has_been_closed_since(campaign, tmp_path):
    plan = campaign.plan(out=tmp_path / "p.csv")
    campaign.set(closed=plan.locations[plan.targets[0]])
    page = rc.write_sheets(campaign, tmp_path / "s.html").read_text("utf-8")
    assert page.count("Closed since this plan was issued") == 1
    assert "now closed" in rc.write_report(campaign, tmp_path / "r.html").read_text("utf-8")


def test_a_name_given_twice_in_another_case_is_refused(write, tmp_path, campaign):
    with pytest.raises(rc.InputError, match="gives a name twice"):
        campaign.set(closed_in=["jun=A", "Jun=B"])
    cells = write("c.csv", "id,tiger,side\nA,1,N\nB,1,S\n")
    with pytest.raises(rc.InputError, match='"N" is given two values'):
        rc.Campaign.create(tmp_path / "p", cells, rank="tiger", sector="side", budget="n=1,N=2,S=1")


def test_a_plan_may_have_no_targets(campaign, tmp_path):
    assert campaign.plan(budget=0, out=tmp_path / "p.csv").issued().targets == {}
    assert rc.write_report(campaign, tmp_path / "r.html").exists()


def test_closures_may_come_one_by_one(campaign):
    assert campaign.plan(closed=iter("AB")).changes == {"closed": ["A", "B"]}


def test_kinds_that_differ_only_in_their_vowels_stay_apart(empty, write):
    empty.record(write("a.csv", "date,id,km,जाल,जेल\n2025-01-04,A,2,9,1"), finds="जाल,जेल")
    assert {"expected_जाल", "expected_जेल"} <= empty.plan().columns().keys()


def test_an_export_keeps_hemispheres_and_codes(write, tmp_path):
    cells = write(
        "c.csv", "id;tiger;lon;lat;side\nA;2,5;60,01 W;3.49 S;1.10\nB;1;60,02 W;3.48 S;1.1"
    )
    rc.Campaign.create(tmp_path / "p", cells, rank="tiger", budget=2).export(tmp_path / "out")
    rows = (tmp_path / "out/locations.csv").read_text("utf-8-sig").splitlines()
    assert rows[1:] == ["A,2.5,60.01 W,3.49 S,1.10", "B,1,60.02 W,3.48 S,1.1"]


def test_a_threat_called_other_weighs_only_that_kind():
    settings = Settings().changed({"rank": "tiger", "threats": "other=0"})
    threats = Threats.of(settings, {"other": 3, "snares": 2, "": 9})
    assert [threats.harm[threats.of_kind[kind]] for kind in ("other", "")] == [0, 1]


def test_a_place_that_was_opened_for_a_plan_is_not_called_closed_since(campaign, tmp_path):
    campaign.set(closed="A")
    campaign.plan(closed="none", require="A,B", out=tmp_path / "p.csv")
    campaign.set(closed="A,B")
    assert campaign.now_closed(campaign.issued()) == ["B"]


def test_a_kind_goes_with_its_bare_name_unless_a_threat_tells_it_apart():
    found, settings = {"camps": 9, "poacher camp": 5, "wire snare": 3}, Settings(rank=[["tiger"]])
    assert Threats.of(settings, found).names == ["camps", "wire snare"]
    assert len(Threats.of(settings.changed({"threats": "poacher camp=2"}), found).names) == 3

"""What a plan says of itself is borne out by the plans that would be made otherwise."""

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.campaign.planning.overview import overview
from rankedcucb.report import view


@pytest.fixture
def park(tmp_path, write):
    """Tigers live in the west, and pigs in the east. Few finds leave much in doubt."""
    rng = np.random.default_rng(3)
    cells = "id,x,y,tiger,pig\n" + "".join(
        f"c{k:02},{k % 10},{k // 10},{10 - k % 10},{1 + k % 10}\n" for k in range(80)
    )
    settings = {"rank": "tiger,pig", "budget": 60, "max_effort": 4, "roam": 0, "seed": 0}
    made = rc.Campaign.create(tmp_path / "c", write("cells.csv", cells), **settings)
    rates, rows = rng.gamma(1, 0.3, 80) * (1 + np.arange(80) % 10 / 3), ["date,id,km,finds"]
    for month in range(1, 13):
        for k in np.flatnonzero(rng.random(80) < np.linspace(0.05, 0.9, 80)):
            rows.append(f"2025-{month:02}-09,c{k:02},2,{rng.poisson(2 * rates[k])}")
    made.record(write("log.csv", "\n".join(rows)))
    return made


def test_a_record_is_the_reason_only_where_it_earns_the_visit_without_the_bonus(park):
    plan = park.plan()
    sure = rc.best_plan(plan.problem, plan.model.estimate())
    by_record = plan.reasons == "record"
    assert by_record.any() and (2 * sure > plan.effort)[by_record].all()
    assert plan.past_finds[plan.reasons == "little known"].any()


def test_a_place_that_is_known_to_be_poor_is_not_called_little_known(empty, write):
    rows = [f"2025-{m:02}-09,A,4,5\n2025-{m:02}-09,B,4,0" for m in range(1, 13)]
    empty.record(write("log.csv", "\n".join(["date,id,km,finds", *rows])))
    plan = empty.plan(budget=20, roam=0, reward_weight=1)
    reasons = dict(zip(plan.locations, plan.reasons, strict=True))
    assert (reasons["A"], reasons["B"], reasons["NA"]) == ("record", "next best", "little known")


def test_the_unit_of_the_budget_does_not_change_the_plan(park):
    assert park.plan(cost=100, budget=6_000).effort.tolist() == park.plan().effort.tolist()


def test_the_trade_off_runs_past_a_cap_on_lost_finds(park):
    most_priority = park.plan(max_loss="1%").tradeoff()[-1][1]
    assert most_priority.reward == pytest.approx(park.plan(reward_weight=0).score.reward)


@pytest.mark.parametrize("rank", ["pig,tiger", "pig"])
def test_a_ranking_for_one_plan_keeps_each_groups_map(park, rank, tmp_path):
    layers = {layer["name"]: layer for layer in view.beliefs(park.plan(rank=rank))["layers"]}
    assert layers["pig"]["values"][:2] == pytest.approx([1 / 5.5, 2 / 5.5], abs=1e-3)
    assert rc.write_report(park, tmp_path / "report.html", rank=rank).exists()


def test_a_closure_for_one_plan_opens_no_other_place(park):
    park.set(closed_in="dec-feb=c01")
    plan = park.plan(closed_in="dec-feb=c02")
    assert np.flatnonzero(plan.reasons == "closed").tolist() == [1, 2]


def test_a_review_sets_finds_beside_the_effort_that_was_expected_to_make_them(empty, write):
    empty.plan("2025-01", out=write("p.csv", ""), budget=2, min_effort=0, closed="B,007,7,NA")
    empty.record(write("log.csv", "date,id,km,finds\n2025-01-09,A,4,6\n2025-01-09,B,1,10"))
    (review,) = empty.reviews()
    assert (review.as_planned, review.found) == (2, 16) and review.due == review.expected
    plan = empty.plan("2025-01", min_effort=0)
    of_two, of_four = (plan.predict(np.full(len(plan.locations), km))[0] for km in (2, 4))
    assert review.found_as_planned == pytest.approx(6 * of_two / of_four, rel=0.02)
    empty.set(reward="detection")
    assert empty.reviews()[0].found == 16


def test_a_review_expects_of_part_of_a_visit_what_the_plan_did(write, tmp_path):
    cells = write("c.csv", "id,tiger\n" + "\n".join(f"c{k},1" for k in range(8)))
    park = rc.Campaign.create(tmp_path / "p", cells, rank="tiger", budget=64, max_effort=8, roam=0)
    rows = [
        f"2024-{month:02},c{k},{km},{round(10 * -np.expm1(-km / 2))}"
        for month in range(1, 13)
        for k, km in enumerate(np.roll(np.arange(1, 9), month))
    ]
    park.record(write("a.csv", "\n".join(["date,id,km,finds", *rows])), complete=True)
    park.plan(out=tmp_path / "p.csv", min_effort=8)
    done = "".join(f"\n2025-01,c{k},2,6" for k in range(8))
    park.record(write("b.csv", f"date,id,km,finds{done}"))
    # Each 2 km truly yields 6.3. In step with the 8 km that were asked, it would be 2.5.
    assert park.reviews()[0].due == pytest.approx(8 * 6.3, rel=0.2)


@pytest.mark.parametrize("nothing", [[], "", [""]])
def test_closing_no_more_places_opens_none(park, nothing):
    park.set(closed="c01")
    assert park.plan(closed=nothing).reasons[1] == "closed" != park.plan(closed="none").reasons[1]


def test_the_week_of_new_year_counts_in_one_year(empty, write):
    empty.set(every="week")
    days = np.arange("2025-12-15", "2026-01-15", dtype="datetime64[D]")
    rows = [f"{day},A,1,{k % 2}" for k, day in enumerate(days)]
    empty.record(write("log.csv", "\n".join(["date,id,km,finds", *rows])))
    assert [overview(empty.state(), year).effort for year in ("2025", "2026")] == [14, 17]


def test_a_trial_says_so_although_its_effort_is_that_of_the_issued_plan(park, tmp_path):
    park.plan(out=tmp_path / "plan.csv")
    assert "trial" not in rc.write_report(park, tmp_path / "a.html").read_text().split("<main")[1]
    page = rc.write_report(park, tmp_path / "b.html", max_sites=79).read_text()
    assert "This is a trial. It asks for the same effort as" in page


def test_a_simulation_names_the_rules_that_it_leaves_out(park):
    park.set(max_loss="5%", closed_in="jun=c01")
    assert park.scenario().name.endswith("without its max_loss, closed_in")


@pytest.fixture
def well_known(tmp_path, write):
    def well_known(cells, finds, **settings):
        months = [f"{year}-{month:02}" for year in (2023, 2024) for month in range(1, 13)]
        rows = [f"{month},{cell},4,{n}" for month in months for cell, n in finds.items()]
        settings |= {"rank": "tiger,pig", "max_effort": 4, "roam": 0, "seed": 1}
        made = rc.Campaign.create(tmp_path / "c", write("cells.csv", cells), **settings)
        made.record(write("log.csv", "\n".join(["date,id,km,finds", *rows])), complete=True)
        return made

    return well_known


def test_a_visit_that_a_floor_forces_is_put_down_to_the_floor(well_known, tmp_path):
    park = well_known("id,tiger,pig\nA,9,0\nB,9,0\nC,0,9", {"A": 5, "B": 5, "C": 2}, budget=8)
    plan = park.plan(floor="pig=90%", out=tmp_path / "plan.csv")
    assert plan.reasons.tolist() == ["record", "record", "floor"]
    assert "The ranking, with the floors," in rc.write_report(park, tmp_path / "r.html").read_text(
        "utf-8"
    )


def test_a_plan_says_when_lower_groups_outweigh_the_top_one(well_known):
    park = well_known("id,tiger,pig\nA,1,0\nB,1,0\nC,1,9", {"A": 6, "B": 5, "C": 4}, budget=4)
    assert not park.plan(reward_weight=1).notes
    assert "--floor tiger=95%" in park.plan(reward_weight=0).notes[0]
    assert not park.plan(reward_weight=0, floor="tiger=95%").notes


def test_a_plan_for_retired_places_is_not_called_undone(empty, write):
    empty.plan("2025-01", out=write("p.csv", ""), budget=2, min_effort=0, closed="B,007,7,NA")
    empty.record(write("log.csv", "date,id,km,finds\n2025-01-09,A,2,6\n2025-01-09,B,1,0"))
    empty.set(locations=write("new.csv", "id,tiger,deer,pig\nB,1,1,1\nC,1,1,1"))
    assert empty.reviews() == []


def test_an_issued_plan_is_written_with_a_word_on_what_has_closed_since(campaign, tmp_path):
    target = next(iter(campaign.plan(out=tmp_path / "plan.csv").issued().targets))
    assert len(campaign.write_issued(tmp_path / "again.csv")) == 1
    campaign.set(closed=target)
    assert f'now closed or retired: "{target}"' in campaign.write_issued(tmp_path / "again.csv")[-1]


def test_a_row_with_a_thousand_times_the_effort_is_pointed_out(empty, write):
    log = write("log.csv", "date;id;km;finds\n2025-01-09;A;2.512;0\n2025-01-09;B;1,5;0")
    assert any('"A" an effort of 2,512' in note for note in empty.record(log).notes)

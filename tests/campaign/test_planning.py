import csv
import os

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.policies import POLICIES


def efforts(plan):
    return dict(zip(plan.locations, plan.effort, strict=True))


def test_a_good_record_draws_effort_and_the_plan_explains_itself(campaign, tmp_path):
    campaign.plan(out=tmp_path / "plan.csv")
    rows = list(csv.DictReader((tmp_path / "plan.csv").read_text().splitlines()))
    assert list(rows[0])[:2] == ["location", "effort"] and len(rows) == 5
    by_id = {row["location"]: row for row in rows}
    best = by_id["A"]
    assert float(best["effort"]) >= 2 and best["reason"] == "record"
    assert (best["past_effort"], best["past_finds"]) == ("5.5", "5")
    assert (
        float(best["expected_low"]) < float(best["expected_finds"]) < float(best["expected_high"])
    )
    assert (by_id["7"]["effort"], by_id["7"]["reason"]) == ("0", "better elsewhere")


def test_only_a_written_plan_is_issued(campaign, tmp_path):
    campaign.plan()
    assert campaign.status()["plans_issued"] == []
    campaign.plan(out=tmp_path / "plan.xlsx")
    assert campaign.status()["plans_issued"] == ["2025-03"]


def test_reversing_the_ranking_moves_effort(empty):
    first, second = (
        efforts(empty.plan(rank=r, reward_weight=0.2)) for r in ("tiger,pig", "pig,tiger")
    )
    assert first["A"] > second["A"] and first["B"] < second["B"]


def test_a_plan_sees_neither_its_own_period_nor_later_ones(campaign, write):
    before = campaign.plan().columns()
    campaign.record(write("later.csv", "date,id,km,finds\n2025-03-01,B,1,9\n2025-04-01,B,1,9"))
    assert campaign.plan("2025-03").columns() == before


def test_an_issued_plan_is_written_again_unchanged_until_it_is_replaced(campaign, write, tmp_path):
    first, again = tmp_path / "first.csv", tmp_path / "again.csv"
    campaign.plan(out=first)
    campaign.record(write("late.csv", "date,id,km,finds\n2025-02-27,B,4,9"))
    campaign.set(budget=3)
    campaign.write_issued(again, "Mar 2025")
    assert again.read_bytes() == first.read_bytes()
    assert "replaces the plan for 2025-03" in campaign.issue(campaign.plan(), again)[-1]
    assert sum(campaign.issued().columns["effort"]) == 3
    with pytest.raises(rc.InputError, match=r'No plan was issued for 2025-01.*"2025-03"'):
        campaign.issued("2025-01")


def test_rules_for_one_plan_add_to_those_that_are_stored(campaign):
    campaign.set(closed="A", require="7", floor="pig=10%")
    plan = campaign.plan(closed="B", require="NA", floor="deer=20%")
    assert (
        efforts(plan)["A"] == efforts(plan)["B"] == 0 < min(efforts(plan)["7"], efforts(plan)["NA"])
    )
    assert plan.settings.floors == {"pig": 0.1, "deer": 0.2}
    assert efforts(campaign.plan(closed="none"))["A"] > 0


@pytest.mark.parametrize("policy", POLICIES)
def test_a_cap_on_lost_finds_holds_for_every_policy(campaign, policy):
    campaign.set(policy=policy, priority="gap", rank="pig,deer,tiger")
    plan = campaign.plan(max_loss="1%")
    assert plan.score.reward >= 0.99 * plan.reward_only.reward - 1e-9


def test_a_backup_that_is_put_back_is_seen(campaign, write):
    backup = campaign.path.read_bytes()
    campaign.record(write("a.csv", "date,id,km,finds\n2025-03-01,B,1,9"))
    campaign.plan()
    campaign.path.write_bytes(backup)
    campaign.record(write("b.csv", "date,id,km,finds\n2025-03-01,A,1,9"))
    assert campaign.plan().columns() == rc.Campaign(campaign.path).plan().columns()


def test_the_papers_policy_brings_the_papers_defaults(empty):
    def choices():
        return [empty.status()[name] for name in ("priority", "reward", "roam")]

    assert choices() == ["lift", "count", 0.1]
    empty.set(policy="rankedcucb", reward_weight=0.2)
    assert choices() == ["gap", "detection", 0]
    plan = empty.plan()  # Priority is not phased in, so the pigs' places are out from the start.
    assert efforts(plan)["B"] == 0 and "rules out 2" in " ".join(plan.notes)
    with pytest.raises(rc.InputError, match="detection"):
        empty.set(reward="count")


def test_rules_for_one_plan_do_not_last(campaign):
    usual = campaign.plan().columns()
    plan = campaign.plan(
        sector="Post", budget="North=5,south=3", cost="travel", closed="A", require="7"
    )
    assert efforts(plan)["A"] == 0 and efforts(plan)["7"] >= 1
    assert efforts(plan)["B"] == 2 and plan.spent[1] <= 3
    assert campaign.plan().columns() == usual


def test_max_loss_keeps_its_promise_and_beats_every_weight_that_does(campaign):
    plan = campaign.plan(max_loss="10%", rank="pig,deer,tiger")
    least = 0.9 * plan.reward_only.reward
    assert plan.score.reward >= least
    rivals = [score.priority for _, score in plan.tradeoff() if score.reward >= least]
    assert plan.score.priority >= max(rivals) - 1e-9


def test_a_floor_is_a_share_of_the_best_that_the_group_could_get(campaign):
    best = rc.best_plan(
        rc.Problem(
            campaign.plan().problem.density[:, 2:],
            budget=8,
            max_effort=4,
            priority="lift",
            reward_weight=0,
        ),
        campaign.plan().model.estimate(),
    )
    most = campaign.plan().problem.score(campaign.plan().model.predict(best)).benefit[2]
    assert (
        campaign.plan().score.benefit[2]
        < 0.9 * most
        <= campaign.plan(floor="Pig=90%").score.benefit[2]
    )


def test_new_locations_keep_the_history_of_retired_ones(campaign, cells, write):
    usual = campaign.plan().columns()
    receipt = campaign.set(write("new.csv", cells.read_text().replace("A,5,1,0", "Z,9,1,0", 1)))
    assert "1 added, 1 retired" in receipt.summary
    assert campaign.status()["total_effort"] == 13 and "A" not in campaign.plan().locations
    campaign.set(cells)
    assert campaign.plan().columns() == usual


def test_a_closed_location_can_be_retired_and_set_says_what_it_replaced(campaign, cells, write):
    campaign.set(closed="B")
    assert campaign.set(closed="A").notes == ["closed: A (was B)"]
    campaign.set(write("new.csv", cells.read_text().replace("\nA,", "\nZ,")))
    assert campaign.status()["settings"]["closed"] == []


def test_undo_takes_back_one_change_at_a_time(campaign):
    campaign.set(budget=3)
    assert campaign.plan().effort.sum() == 3
    campaign.undo()
    assert campaign.plan().effort.sum() == 8
    campaign.undo()
    assert campaign.status()["total_effort"] == 0
    with pytest.raises(rc.InputError, match="nothing to undo"):
        campaign.undo()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rank": "tiger,lion"}, 'no column "lion"'),
        ({"rank": "tiger,Tiger"}, "more than once"),
        ({"budget": "1,234"}, "two ways"),
        ({"budget": float("nan")}, "nan"),
        ({"step": "0.0000001"}, "limits"),
        ({"budget": "120%"}, "not a percentage"),
        ({"max_effort": "50%"}, "not a percentage"),
        ({"roam": "10"}, "between 0 and 1"),
        ({"closed": "Q"}, "neither a location nor a column"),
        ({"max_loss": "5%", "reward_weight": 1}, "not both"),
        ({"sector": "post", "budget": "north=3"}, '"south" has no budget'),
        ({"cost": "post"}, r'cells.csv, row \d, column "post"'),
        ({"colour": "red"}, "not a setting"),
    ],
)
def test_bad_settings_change_nothing(campaign, settings, message):
    before = campaign.path.read_bytes()
    with pytest.raises(rc.InputError, match=message):
        campaign.set(**settings)
    assert campaign.path.read_bytes() == before


def test_init_never_overwrites_and_leaves_nothing_when_refused(campaign, cells, tmp_path, write):
    with pytest.raises(rc.InputError, match="never overwrites"):
        rc.Campaign.create(campaign.path, cells, rank="tiger", budget=1)
    twice = write("twice.csv", "id,tiger\nA,1\nB,1\nA,2")
    before = set(tmp_path.iterdir())
    with pytest.raises(rc.InputError, match=r"row 4.*also in row 2"):
        rc.Campaign.create(tmp_path / "new.campaign", twice, rank="tiger", budget=1)
    assert set(tmp_path.iterdir()) == before


def test_no_output_replaces_an_input_or_a_campaign(campaign, cells, log):
    for path in (cells, log, campaign.path):
        before = path.read_bytes()
        with pytest.raises(rc.InputError, match="Choose another name"):
            campaign.plan(out=path)
        assert path.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permission bits")
def test_files_are_private(campaign, tmp_path):
    campaign.plan(out=tmp_path / "plan.csv")
    assert [p.stat().st_mode & 0o77 for p in (campaign.path, tmp_path / "plan.csv")] == [0, 0]


def test_any_plan_is_scored_with_the_rules_it_breaks(campaign, write, tmp_path):
    campaign.set(closed="B")
    theirs, ours, again = campaign.score(write("hand.csv", "location,effort\nA,7\nB,1.5"))
    assert [fault.split(" at ")[0] for fault in theirs.broken] == [
        "The plan costs 8.5, the budget is 8.",
        "Effort where it is closed",
        "More than max_effort",
        "Effort that is not in steps of 1",
    ]
    assert again.name == "Repeat 2025-02" and again.spent == 7.5
    campaign.plan(out=tmp_path / "plan.csv")
    same = campaign.score(tmp_path / "plan.csv")[0]
    assert not same.broken and np.allclose(same.score.benefit, ours.score.benefit)


def test_visits_that_were_drawn_by_lot_are_labelled_although_they_grow(tmp_path, write):
    rows = "".join(f"c{k},{1 + k}\n" for k in range(60))
    park = rc.Campaign.create(
        tmp_path / "c", write("c.csv", "id,tiger\n" + rows), rank="tiger", budget=120, seed=0
    )
    plan, without = (park.plan(access_cost=5, roam=share) for share in ("20%", 0))
    only_by_lot = (plan.effort > 0) & (without.effort == 0)
    assert (plan.effort[only_by_lot] > 1).any()
    assert set(plan.reasons[only_by_lot]) == {"roaming"}


def test_closing_a_place_says_that_an_issued_plan_still_goes_there(campaign):
    campaign.issue(plan := campaign.plan("2099-01"))
    name = plan.locations[plan.targets[0]]
    notes = campaign.set(closed=[name]).notes
    assert f'issued for 2099-01 still sends patrols to "{name}"' in notes[-1]


def test_closing_a_required_location_is_refused_in_those_words(campaign):
    campaign.set(require="A")
    with pytest.raises(rc.InputError, match='both required and closed, as "A"'):
        campaign.set(closed_in="jun=A")

import itertools

import numpy as np
import pandas as pd
import pytest

import rankedcucb as rc


def test_weight_is_higher_where_the_top_ranked_group_lives():
    # Rescaled to mean 1, the groups are (1.5, 0.5) and (0.5, 1.5).
    density = [[3, 10], [1, 30]]
    assert rc.Problem(density, budget=2).weights == pytest.approx([1.0, 0.6])
    lift = rc.Problem(density, budget=2, priority="lift")
    assert lift.weights == pytest.approx([0.8 + 0.2 * 3.5 / 3, 0.8 + 0.2 * 2.5 / 3])
    raw = rc.Problem(density, budget=2, normalize=False)
    assert raw.weights == pytest.approx([0.8 - 0.2 * 7, 0.8 - 0.2 * 29])


def test_lift_halves_from_rank_to_rank_whatever_their_numbers():
    problem = rc.Problem(np.ones((2, 4)), [5, 1, 5, 9], budget=1, priority="lift")
    assert problem.coefficients == pytest.approx(np.array([2, 4, 2, 1]) / 9)


@pytest.mark.parametrize("seed", range(40))
def test_score_follows_the_pair_by_pair_definition(seed):
    rng = np.random.default_rng(seed)
    n, groups = rng.integers(2, 9), rng.integers(2, 6)
    density, rewards, weight = rng.random((n, groups)), rng.random(n), rng.random()
    ranks = np.r_[1, 2, rng.integers(1, 4, groups - 2)]
    benefit = [sum(d * r for d, r in zip(c / c.mean(), rewards, strict=True)) for c in density.T]
    pairs = itertools.permutations(range(groups), 2)
    gaps = [benefit[g] - benefit[h] for g, h in pairs if ranks[g] < ranks[h]]

    problem = rc.Problem(density, ranks, budget=3, reward_weight=weight)
    score = problem.score(rewards)
    objective = weight * sum(rewards) + (1 - weight) * np.mean(gaps)
    assert score.objective == pytest.approx(objective)
    assert problem.weights @ rewards == pytest.approx(objective)
    assert score.priority == pytest.approx(np.mean(gaps))
    assert score.benefit == pytest.approx(benefit)
    assert score.kendall_tau == pytest.approx(np.mean(np.sign(gaps)))


def test_tied_ranks_form_no_pair_and_tied_benefits_count_neither_way():
    alone = rc.Problem([[1, 2], [3, 1]], [1, 1], budget=1).score([1, 1])
    assert alone.priority == 0 and np.isnan(alone.kendall_tau)
    # The first two groups are alike but for their unit, and both beat the third.
    score = rc.Problem([[0.3, 3, 0], [0.1, 1, 1]], budget=1).score([1, 0])
    assert score.kendall_tau == pytest.approx(2 / 3)


def test_a_data_frame_names_the_groups():
    problem = rc.Problem(pd.DataFrame({"tiger": [1, 2], "pig": [2, 1]}), budget=1)
    assert problem.groups == ("tiger", "pig")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"density": [[1, np.nan], [1, 1]]}, r"density\[0, 1\] is nan"),
        ({"density": [[1, -1], [1, 1]]}, "is -1"),
        ({"density": [[1, 0], [1, 0]]}, "zero in every location"),
        ({"density": [1, 2]}, "must have shape"),
        ({"ranks": [1]}, "ranks must have shape"),
        ({"budget": np.inf}, "budget is inf"),
        ({"budget": -1}, "budget is -1"),
        ({"step": 0}, "step is 0"),
        ({"step": 1e-7, "max_effort": 8}, "80,000,000 levels"),
        ({"step": 2, "max_effort": 1}, "less than one step"),
        ({"reward_weight": 1.5}, "between 0 and 1"),
        ({"priority": "most"}, '"gap", "lift"'),
        ({"features": [[np.inf], [0]]}, "features"),
        ({"floors": {"lion": 0.5}}, '"lion"'),
        ({"budget": {"a": 1}}, "no sector is set"),
        ({"budget": {"a": 1}, "sector": ["a", "b"]}, 'Sector "b" has no budget'),
        ({"budget": {"a": 1, "c": 1}, "sector": ["a", "a"]}, 'given for "c"'),
        ({"min_effort": [1, 0], "closed": [True, False]}, "it is closed"),
        ({"min_effort": 1, "max_sites": 1}, "takes 2 sites, max_sites is 1"),
        (
            {"budget": {"north": 120, "south": 9}, "sector": ["north", "south"],
             "min_effort": [7, 0], "cost": 20},
            "north: required effort costs 140, its budget is 120",
        ),
    ],
)  # fmt: skip
def test_bad_arguments_are_refused_by_name(options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.Problem(**{"density": [[1, 2], [2, 1]], "budget": 4} | options)

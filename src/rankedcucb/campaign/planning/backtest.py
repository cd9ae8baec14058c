"""A campaign's records, forecast one period at a time."""

from dataclasses import replace

import numpy as np

from ...lab.backtest import Backtest, backtest_of
from ...model.checks import whole
from ...model.problem import Problem
from ..storage.state import State
from ..totals.visits import Visits


def backtest(state: State, periods: int, sample: int | None) -> Backtest:
    problem, visits = state.problem, state.visits
    (visited,) = visits.by_location(visits.effort).nonzero()
    if sample is None or len(problem) <= whole("sample", sample, least=1) or not len(visited):
        return _of_visits(problem, visits, periods)
    drawn = np.sort(np.random.default_rng(0).permutation(visited)[:sample])
    result = _of_visits(_only(problem, drawn), visits.at(drawn), periods)
    if len(drawn) == len(visited):
        return result
    note = f"This test took {sample:,} of the {len(visited):,} visited locations, at random."
    return replace(result, summary=[note, *result.summary])


def _of_visits(problem: Problem, visits: Visits, periods: int) -> Backtest:
    searched = visits.periods[visits.by_period(visits.effort) > 0].tolist()
    history = ((period, *visits.in_period(period)) for period in searched)
    return backtest_of(problem, history, len(searched), periods)


def _only(problem: Problem, locations: np.ndarray) -> Problem:
    """As much of the problem as a forecast needs, for some of its locations."""
    return Problem(
        np.ones((len(locations), 1)),
        budget=problem.budget,
        step=problem.step,
        max_effort=problem.max_effort,
        reward=problem.reward,
        features=None if problem.features is None else problem.features[locations],
        coords=None if problem.coords is None else problem.coords[locations],
        rounds_per_year=problem.rounds_per_year,
    )

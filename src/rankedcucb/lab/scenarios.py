"""Synthetic worlds. A scenario is any function from a random generator to a `World`.

Those here take their sizes as options, and pass any others on to `Problem`.

Example:
    >>> world = rc.scenarios.paper(np.random.default_rng(0), locations=8, levels=4, budget=6)
    >>> world.curves.shape, world.problem.budget
    ((8, 5), 6.0)
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..model.checks import number, share, whole
from ..model.problem import Problem
from ..model.rules import check_size
from .snares import Snares, Stock
from .world import World

Scenario = Callable[..., World]


def paper(
    rng: np.random.Generator, locations: int = 40, groups: int = 5, levels: int = 10, **options: Any
) -> World:
    """The paper's synthetic setting: curves that rise by random steps, and unrelated groups."""
    _check_sizes(locations, groups, levels)
    curves = np.c_[np.zeros(locations), rng.random((locations, levels)).cumsum(axis=1) / levels]
    options = _with_budget(locations * levels // 4, options)
    return World(_problem(rng.random((locations, groups)), levels, **options), curves)


def together(
    rng: np.random.Generator, locations: int = 40, groups: int = 5, levels: int = 10, **options: Any
) -> World:
    """As `paper`, but all groups favour the same places, and the lower ranks most strongly."""
    world = paper(rng, locations, groups, levels, **options)
    habitat = rng.normal(size=(locations, 1))
    density = np.exp(
        habitat * np.linspace(0.5, 1.2, groups) + 0.3 * rng.normal(size=(locations, groups))
    )
    options = {"budget": world.problem.budget} | options
    return replace(world, problem=_problem(density, levels, **options))


def park(
    rng: np.random.Generator,
    locations: int = 400,
    groups: int = 4,
    levels: int = 8,
    history: int = 0,
    **options: Any,
) -> World:
    """A grid of 1 km cells. Snares follow three features, and lie in patches besides.

    `history` rounds of past patrols stay near three posts, as real ones do.
    """
    _check_sizes(locations, groups, levels)
    if own := options.keys() & {"features", "coords"}:
        raise InputError(f"This scenario draws its own {min(own)}.", min(own))
    side = int(np.ceil(np.sqrt(locations)))
    coords = np.c_[np.divmod(np.arange(locations), side)[::-1]].astype(float)
    features = np.column_stack([_patchy(rng, coords, 4) for _ in range(3)])
    log_rate = features @ rng.normal(0, 0.45, 3) + 0.6 * _patchy(rng, coords, 2.5)
    log_rate += rng.normal(np.log(0.25), 0.35, locations)
    density = np.exp(np.column_stack([_patchy(rng, coords, 4) for _ in range(groups)]))
    options = _with_budget(int(0.75 * locations), options)
    problem = _problem(density, levels, features=features, coords=coords, **options)
    world = World(problem, _curves(problem, np.exp(log_rate), 0.75), clumping=1.0)

    posts = coords[rng.choice(locations, 3)]
    near = np.exp(-np.linalg.norm(coords[:, None] - posts, axis=2).min(axis=1) / (side / 7))
    past = []
    for _ in range(history):
        steps = rng.multinomial(int(problem.budget / problem.step), near / near.sum())
        steps = steps.clip(max=levels)
        finds = world.luck(rng, world.curves, 1)[0, np.arange(locations), steps]
        past.append((problem.efforts[steps], finds))
    return replace(world, history=past)


def moving(
    rng: np.random.Generator, locations: int = 100, groups: int = 4, levels: int = 5, **options: Any
) -> World:
    """Hot spots that move: twice in a run, four in ten locations get a new rate."""
    _check_sizes(locations, groups, levels)
    options = _with_budget(locations * levels // 4, options)
    problem = _problem(rng.gamma(2, size=(locations, groups)), levels, **options)
    rates = rng.lognormal(np.log(0.35), 1, (3, locations))
    for phase in (1, 2):
        rates[phase] = np.where(rng.random(locations) < 0.4, rates[phase], rates[phase - 1])
    return World(problem, _curves(problem, rates, 0.9), clumping=1.0)


def snares(
    rng: np.random.Generator,
    locations: int = 400,
    groups: int = 4,
    levels: int = 8,
    history: int = 24,
    survival: float = 0.85,
    seasons: float = 0.6,
    wariness: float = 0.2,
    **options: Any,
) -> World:
    """As `park`, month by month, with snares that stay until they are found.

    The share `survival` lasts a month. Poachers avoid recent patrols by `wariness`, and `seasons`
    is the usual amplitude of log rates, which differs from place to place.
    """
    survival, wariness = share("survival", survival), number("wariness", wariness)
    if survival == 1:
        raise InputError("survival must be under 1, or snares pile up for ever.", "survival")
    options = {"reward": "count", "rounds_per_year": 12} | _with_budget(locations // 2, options)
    still = park(rng, locations, groups, levels, history, **options)
    problem = still.problem
    assert problem.features is not None and problem.coords is not None
    swing = seasons * (0.6 + 0.7 * problem.features[:, 0] + 0.4 * _patchy(rng, problem.coords, 5))
    year = np.sin(2 * np.pi * (np.arange(12) / 12 + rng.random()))
    usual = still.curves[:, -1] / still.curves[:, -1].mean() * 3 * (1 - survival)
    set_there = Snares(
        usual * np.exp(np.outer(year, swing)), survival, 1.8 / problem.max_effort, wariness
    )
    curves = Stock(set_there).curves(problem.efforts)
    if problem.reward == "detection":
        curves = -np.expm1(-curves)
    real = Stock(set_there, rng)
    past = [(effort, real.patrol(effort)[0]) for effort, _ in still.history]
    return World(problem, curves, history=past, snares=set_there)


SCENARIOS: dict[str, Scenario] = {f.__name__: f for f in (paper, together, park, moving, snares)}


def _check_sizes(locations: int, groups: int, levels: int) -> None:
    for name, size in (("locations", locations), ("groups", groups), ("levels", levels)):
        whole(name, size, least=1)
    check_size(locations, max(levels, groups))


def _with_budget(steps: int, options: dict[str, Any]) -> dict[str, Any]:
    """With a budget of so many steps, if they have none."""
    return {"budget": steps * number("step", options.get("step", 1), positive=True)} | options


def _problem(density: np.ndarray, levels: int, **options: Any) -> Problem:
    if "max_effort" in options:
        raise InputError("In this scenario, max_effort is levels times step.", "max_effort")
    return Problem(density, max_effort=levels * options.get("step", 1), **options)


def _curves(problem: Problem, rates: np.ndarray, power: float) -> np.ndarray:
    intensity = rates[..., None] * np.linspace(0, 1, problem.levels + 1) ** power
    return 2 * intensity if problem.reward == "count" else -np.expm1(-intensity)


def _patchy(rng: np.random.Generator, coords: np.ndarray, reach: float) -> np.ndarray:
    """A smooth random surface with variance 1, alike over about `reach`: a sum of waves."""
    waves = 60
    phase = coords @ rng.normal(0, 1 / reach, (2, waves)) + rng.uniform(0, 2 * np.pi, waves)
    return np.cos(phase).sum(axis=1) * np.sqrt(2 / waves)

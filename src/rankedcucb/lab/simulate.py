"""One policy against one world."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..model.checks import choice, numbers, whole
from ..model.problem import Problem
from ..model.ranking import kendall_tau
from ..policies import POLICIES, policy_named
from ..solve.audit import broken
from ..solve.planner import Planner
from .scenarios import SCENARIOS, Scenario
from .snares import Lines, Stock
from .world import World

MAX_ROUNDS = 1_000_000
OPTIMUM = "optimum"
APART = 1 << 31
"""Flipped in a policy's seed, or its own `default_rng(seed)` would draw the world's numbers."""
PolicyLike = str | Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Run:
    """Expected values of the plans that were made, (rounds,) each, free of the luck in finds.

    Example:
        >>> run = rc.simulate("even", "paper", rounds=3)
        >>> run.regret.shape, run.benefit.shape
        ((3,), (3, 5))
    """

    objective: np.ndarray
    reward: np.ndarray
    priority: np.ndarray
    kendall_tau: np.ndarray
    regret: np.ndarray
    """In that round alone: the optimum's objective, less the plan's. With `max_loss` the
    objective is the priority. A plan that really breaks a floor or that cap may have negative
    regret."""
    benefit: np.ndarray
    """(rounds, groups)."""
    groups: tuple[str, ...]
    prevented: np.ndarray | None = None
    """In a world that reacts: the weighted snares that are not on the ground, as they would be with
    no more patrols. Regret is then that of a planner who knows the mean snares, less this."""


def simulate(
    policy: PolicyLike = "pooled",
    scenario: str | Scenario | World = "paper",
    *,
    rounds: int = 500,
    seed: int = 0,
    **options: Any,
) -> Run:
    """Play a policy against a world. With one seed, all policies meet the same world.

    They have the same luck too, unless the world reacts to them, as "snares" does.

    Args:
        policy: A name; "optimum", which knows the curves; or anything that makes an object with
            `plan` and `observe` from a `Problem`, and a `seed` if it takes one.
        scenario: A name, a `World`, or a function from a random generator to a `World`.
        rounds: How many to play.
        seed: Draws the world and its luck.
        options: For the scenario, such as `locations`, `budget` or `reward_weight`.

    Example:
        >>> float(rc.simulate("optimum", "paper", rounds=10).regret.sum())
        0.0
    """
    if (rounds := whole("rounds", rounds, least=1)) > MAX_ROUNDS:
        raise InputError(f"rounds is {rounds:,}. The limit is {MAX_ROUNDS:,}.", "rounds")
    world = make_world(scenario, whole("seed", seed), options)
    if world.problem.posts:
        raise InputError("A simulation needs a budget, and does not walk routes.", "posts")
    player = None if policy == OPTIMUM else make_policy(policy, world.problem, seed ^ APART)
    play = _play_curves if world.snares is None else _play_snares
    return play(world, player, rounds, np.random.default_rng([seed, 1]))


def _play_snares(world: World, player: Any, rounds: int, rng: np.random.Generator) -> Run:
    problem, snares = world.problem, world.snares
    assert snares is not None
    real = Stock(snares, rng)  # What the player meets. The other three are means, free of luck:
    mean = (Stock if problem.reward == "count" else Lines)(snares)  # under the player's patrols,
    informed = Stock(snares)  # under those of a planner who knows the mean snares,
    idle = Stock(snares)  # and under none.
    most = np.inf if problem.reward == "count" else 1
    for effort, _ in world.history:  # Their finds are drawn again, as they must fit what is left.
        found = np.minimum(real.patrol(effort).found, most)
        for stock in (mean, informed, idle):
            stock.patrol(effort)
        if player is not None:
            player.observe(effort, found)

    reward, prevented, best = np.empty((3, rounds))
    benefit = np.empty((rounds, len(problem.groups)))
    for t in range(rounds):
        curves = informed.curves(problem.efforts)
        ideal = Planner(problem, curves, curves.copy).plan().effort
        effort = ideal
        if player is not None:
            effort = problem.efforts[_levels(problem, player.plan()[None], t)[0]]
            player.observe(effort, np.minimum(real.patrol(effort).found, most))
        unchecked, played = idle.patrol(0 * effort).left, mean.patrol(effort)
        rewards = mean.detected if isinstance(mean, Lines) else played.found
        reward[t], benefit[t] = rewards.sum(), rewards @ problem.density
        prevented[t] = problem.weights @ (unchecked - played.left)
        best[t] = problem.weights @ (unchecked - informed.patrol(ideal).left)
    run = _run(problem, reward, benefit, best)
    return replace(run, regret=best - prevented, prevented=prevented)


def _play_curves(world: World, player: Any, rounds: int, rng: np.random.Generator) -> Run:
    problem, rows = world.problem, np.arange(len(world.problem))
    if player is not None:
        for effort, finds in world.history:
            player.observe(effort, finds)

    block = max(1, 50_000 // world.phases[0].size)
    totals = np.c_[np.ones(len(problem)), problem.density]
    sums, best = np.empty((rounds, totals.shape[1])), np.empty(rounds)
    edges = np.linspace(0, rounds, len(world.phases) + 1).round().astype(int)
    for curves, start, end in zip(world.phases, edges, edges[1:], strict=False):
        optimum = Planner(problem, curves, curves.copy).plan().levels
        best[start:end] = problem.weights @ curves[rows, optimum]
        for t in range(start, end, block):
            # Whole blocks are always drawn, so a longer run begins as a shorter one does.
            luck = world.luck(rng, curves, block)[: end - t]
            count = len(luck)
            if player is not None:
                efforts = _played(player, problem, luck)
            else:
                efforts = np.tile(problem.efforts[optimum], (count, 1))
            sums[t : t + count] = curves[rows, _levels(problem, efforts, t)] @ totals
    return _run(problem, sums[:, 0], sums[:, 1:], best)


def _played(player: Any, problem: Problem, luck: np.ndarray) -> np.ndarray:
    """The plans for some rounds, in which each level finds what `luck` says."""
    rounds, locations, width = luck.shape
    efforts, level_0 = np.empty((rounds, locations)), width * np.arange(locations)
    for t in range(rounds):
        efforts[t] = effort = player.plan()
        levels = np.rint(efforts[t] / problem.step).astype(int)
        # A level that is out of range is refused later, with the rest of the rules.
        player.observe(effort, luck[t].take(level_0 + levels, mode="clip"))
    return efforts


def _run(problem: Problem, reward: np.ndarray, benefit: np.ndarray, best: np.ndarray) -> Run:
    priority = benefit @ problem.coefficients
    objective = problem.reward_weight * reward + (1 - problem.reward_weight) * priority
    regret = np.where(np.isclose(best, objective, rtol=1e-12, atol=0), 0, best - objective)
    tau = kendall_tau(problem.ranks, benefit)
    return Run(objective, reward, priority, tau, regret, benefit, problem.groups)


def make_world(scenario: str | Scenario | World, seed: int, options: dict[str, Any]) -> World:
    if isinstance(scenario, World):
        fixed = scenario
        return make_world(lambda _: fixed, seed, options)
    if isinstance(scenario, str):
        scenario = SCENARIOS[choice("scenario", scenario, SCENARIOS)]
    takes = inspect.signature(scenario).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in takes.values()):
        takes = {**takes, **inspect.signature(Problem).parameters}  # type: ignore[assignment]
    rng, options = np.random.default_rng([seed, 0]), dict(options)
    # Any world can be given another λ, whether or not its scenario has heard of it.
    weight = options.pop("reward_weight", None)
    if unknown := options.keys() - takes.keys():
        raise InputError(f"This scenario has no option {min(unknown)}.", min(unknown))
    world = scenario(rng, **options)
    if weight is not None and world.problem.max_loss is not None:
        raise InputError("Give reward_weight or max_loss, but not both.", "max_loss")
    if weight is None and world.problem.max_loss is not None:
        # Plans then seek priority alone, so that is what regret must be in.
        problem = world.problem.reweighted(0)
        problem.max_loss = world.problem.max_loss
        return replace(world, problem=problem)
    if weight is None:
        return world
    return replace(world, problem=world.problem.reweighted(weight))


def make_policy(policy: PolicyLike, problem: Problem, seed: int) -> Any:
    if isinstance(policy, str):
        policy = policy_named(choice("policy", policy, [*POLICIES, OPTIMUM]))
    if not callable(policy):
        raise InputError("Give a policy's class or its name, not one that has been made.", "policy")
    takes = inspect.signature(policy).parameters.values()
    seeded = any(each.name == "seed" or each.kind is each.VAR_KEYWORD for each in takes)
    return policy(problem, seed=seed) if seeded else policy(problem)


def _levels(problem: Problem, efforts: np.ndarray, first: int) -> np.ndarray:
    """The levels of a block of plans. A policy that breaks a rule would fake a low regret."""
    efforts = numbers("plan", efforts, (None, None))
    wrong = np.logical_or.reduce([rule.broken(efforts).any(axis=1) for rule in problem.rules.each])
    if wrong.any():
        faults = " ".join(broken(problem, efforts[wrong.argmax()]))
        raise InputError(
            f"The plan for round {first + wrong.argmax() + 1} breaks the rules. {faults}"
        )
    return (efforts / problem.step).round().astype(int)

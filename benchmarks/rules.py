"""Plans under rules at 5,000 locations, with known curves and in round 1, when all look alike."""

from typing import Any

import numpy as np

import rankedcucb as rc
from rankedcucb.solve.planner import Planner, Solution

from . import peers
from .measure import SEED, check, seconds, shown

N, SECTORS = 5_000, 20
HIGHS_LIMIT = 30


def timed(problem: rc.Problem, curves: np.ndarray) -> tuple[float, Solution]:
    def solve() -> Solution:
        return Planner(problem, curves, curves.copy).plan()

    solution = solve()
    return seconds(solve), solution


def main() -> None:
    rng = np.random.default_rng(SEED)
    world = rc.scenarios.park(rng, N, reward="count")
    density, sector = world.problem.density, np.arange(N) * SECTORS // N
    costs: dict[str, Any] = {
        "cost": rng.uniform(1, 2.5, N),
        "access_cost": rng.uniform(0, 3, N),
        "sector": sector,
        "budget": dict(enumerate(rng.uniform(300, 450, SECTORS))),
    }
    coupling: dict[str, dict[str, Any]] = {
        "max_sites": {"max_sites": 500},
        "a floor": {"floors": {3: 0.8}},
        "max_loss": {"max_loss": 0.05},
    }
    for label, curves in (
        ("known", world.curves),
        ("round 1", np.tile(world.curves.mean(0), (N, 1))),
    ):
        problem = rc.Problem(density, max_effort=8, **costs)
        took, solution = timed(problem, curves)
        rules, values = problem.rules, problem.weights[:, None] * curves
        theirs, value = peers.highs_within(
            HIGHS_LIMIT, values, rules.costs, rules.sector, rules.budgets
        )
        assert value is None or values[np.arange(N), solution.levels].sum() >= value * (1 - 1e-7)
        stopped = " (stopped)" * (value is None)
        print(
            f"Costs and sectors, {label}: {shown(took)}, gap {solution.gap:.1g}; "
            f"HiGHS {shown(theirs)}{stopped}"
        )
        check(f"HiGHS / ours, {label}", theirs / took, least=1_000)
        for name, rule in coupling.items():
            for base, options in (("alone", {"budget": 3_750}), ("with costs and sectors", costs)):
                took, solution = timed(rc.Problem(density, max_effort=8, **options, **rule), curves)
                check(f"{name} {base}, {label}: seconds", took, most=1.5)
                check(f"{name} {base}, {label}: proven gap in %", 100 * solution.gap, most=0.1)

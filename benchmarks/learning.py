"""How well the default policy learns, on the project's own synthetic scenarios."""

import numpy as np
from joblib import Parallel, delayed

import rankedcucb as rc
from rankedcucb.lab.simulate import make_world
from rankedcucb.lab.snares import Stock

from .measure import SEED, check

SEEDS = range(SEED, SEED + 16)
STEADY = {
    "The paper's, λ = 0.3": ("paper", 500, {"reward_weight": 0.3}),
    "The paper's, λ = 0.8": ("paper", 500, {}),
    "Groups together": ("together", 500, {}),
    "Moving hot spots": ("moving", 120, {}),
    "A park": ("park", 24, {}),
    "A park with two years of history": ("park", 24, {"history": 24}),
}
REACTING = {
    "Lasting": {"survival": 0.92, "seasons": 0, "wariness": 0},
    "Lasting, with no history": {"survival": 0.92, "seasons": 0, "wariness": 0, "history": 0},
    "Fleeting and seasonal": {"survival": 0.5, "seasons": 0.9, "wariness": 0},
    "Lasting, seasonal and wary": {},
}
MONTHS = 36


def total(policy: str, scenario: str, rounds: int, measure: str, options: dict) -> float:
    runs = Parallel(2)(
        delayed(rc.simulate)(policy, scenario, rounds=rounds, seed=seed, **options)
        for seed in SEEDS
    )
    return sum(getattr(run, measure).sum() for run in runs)


def forecasts(seed: int, options: dict) -> np.ndarray:
    """The finds that were forecast and made, and the months whose total was in its interval."""
    world = make_world("snares", seed, options | {"roam": 0.1})
    policy, real = (
        rc.PooledUCB(world.problem, seed),
        Stock(world.snares, np.random.default_rng(seed)),
    )
    for effort, _ in world.history:
        policy.observe(effort, real.patrol(effort).found)
    sums = np.zeros(3)
    for _ in range(MONTHS):
        effort = policy.plan()
        (low, high), found = policy.total_interval(effort), real.patrol(effort).found
        sums += policy.predict(effort).sum(), found.sum(), low <= found.sum() <= high
        policy.observe(effort, found)
    return sums


def main() -> None:
    shares = []
    for name, (scenario, rounds, options) in STEADY.items():
        ours, published = (
            total(p, scenario, rounds, "regret", options) for p in ("pooled", "as-published")
        )
        shares.append(ours / published)
        print(f"{name}: {shares[-1]:.2f} of the published algorithm's regret", flush=True)
    check("geometric mean of those", np.exp(np.log(shares).mean()), most=0.46)

    for name, options in REACTING.items():
        best = total("optimum", "snares", MONTHS, "prevented", options)
        ours, hot, even = (
            total(policy, "snares", MONTHS, "prevented", options | {"roam": 0.1}) / best
            for policy in ("pooled", "hotspots", "even")
        )
        promised, made, held = sum(Parallel(2)(delayed(forecasts)(s, options) for s in SEEDS[:8]))
        print(
            f"{name}: hot spots {hot:.2f}, even {even:.2f}; "
            f"forecast / finds {promised / made:.2f}; intervals held {held / 8 / MONTHS:.0%}"
        )
        check("harm prevented / an informed planner's", ours, least=0.9)

"""`allocate` and a round of RankedCUCB, on the paper's scenario."""

from functools import partial

import numpy as np

import rankedcucb as rc

from . import peers
from .measure import SEED, check, seconds, shown


def instance(rng: np.random.Generator, n: int) -> tuple[np.ndarray, int]:
    world = rc.scenarios.paper(rng, n)
    return world.problem.weights[:, None] * world.curves, int(world.problem.budget)


def main() -> None:
    rng, ours, highs = np.random.default_rng(SEED), {}, {}
    rc.allocate(*instance(rng, 5))
    for n, repeats in ((40, 100), (1_000, 10), (100_000, 5), (1_000_000, 3)):
        times = []
        for _ in range(repeats):
            values, budget = instance(rng, n)
            same = np.tile(values[values[:, -1].argmax()], (n, 1))
            row = [
                seconds(partial(rc.allocate, values, budget)),
                seconds(partial(rc.allocate, same, budget + int(rng.integers(10)))),
            ]
            if n <= 1_000:
                model = values, np.arange(11.0), np.zeros(n, int), np.array([budget])
                took, value = peers.highs(*model)
                assert values[np.arange(n), rc.allocate(values, budget)].sum() >= value - 1e-6
                row += [took, peers.gurobi(*model) or np.nan]
            times.append(row)
        ours[n], identical, *others = np.mean(times, axis=0)
        named = zip(("HiGHS", "Gurobi"), others, strict=False)
        rivals = "".join(f", {name} {shown(took)}" for name, took in named if took > 0)
        print(f"{n:,} locations: {shown(ours[n])}, identical rows {shown(identical)}{rivals}")
        if others:
            highs[n] = others[0]
            check(f"HiGHS / allocate at {n:,}", highs[n] / ours[n], least=1_500)
        if n >= 1_000:
            check(f"identical / random rows at {n:,}", identical / ours[n], most=5)
    check("1,000,000 / 100,000 locations", ours[1_000_000] / ours[100_000], most=25)

    def play(world: rc.World) -> None:
        policy, rows = rc.RankedCUCB(world.problem, seed=0), np.arange(40)
        for luck in world.luck(rng, world.curves, 500):
            effort = policy.plan()
            policy.observe(effort, luck[rows, effort.astype(int)])

    play(rc.scenarios.paper(rng))
    a_round = np.mean([seconds(partial(play, rc.scenarios.paper(rng))) for _ in range(5)]) / 500
    print(f"A round of RankedCUCB at 40 locations, with drawing the finds: {shown(a_round)}")
    check("HiGHS solve / RankedCUCB round", highs[40] / a_round, least=1_000)

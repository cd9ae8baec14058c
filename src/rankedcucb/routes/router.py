"""The best patrols for given values.

Work is counted, and never timed. The division into tasks does not depend on the cores, so a seed
gives the same routes on any machine.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import repeat

import numpy as np

from ..model.score import between_levels
from . import search
from .hull import bridged
from .network import Network
from .search import Patrols

WORK = 400_000  # for each hour of patrol
LEAST_HOURS = 130  # Fewer get the work of so many. With more, it grows as their square root.
FEW_HOURS = 40
LONG_PATROL = 600  # minutes, past which work grows in proportion too
EPOCHS = 8
HOTTEST, COOLEST = 0.06, 0.003  # as shares of what an hour of patrol is worth
PRICE = 1.0  # of what a minute is worth, charged to a walk when it meets a rival
POSTS_A_TASK, MOST_TASKS = 5, 8


@dataclass(frozen=True, eq=False)
class Router:
    network: Network
    values: np.ndarray
    """(locations, levels + 2): the last level is there twice."""
    seed: int

    @classmethod
    def of(cls, network: Network, values: np.ndarray, seed: int) -> Router:
        """`values` are (locations, levels + 1). Past a location's highest level they stay flat."""
        levels = np.minimum(np.arange(values.shape[1] + 1), network.problem.rules.high[:, None])
        return cls(network, np.take_along_axis(values, levels, axis=1), seed)

    def worth(self, steps: np.ndarray) -> float:
        return float(between_levels(self.values, steps).sum())

    def solve(self, start: Patrols | None = None, care: float = 1.0) -> Patrols:
        """`care` scales the work. With a `start`, less will do."""
        patrols = self.network.idle() if start is None else _copy(start)
        if not len(patrols.home):
            return patrols
        rng, hours = np.random.default_rng(self.seed), patrols.limit.sum() / 60
        if start is None:
            patrols = self._first_replies(rng.permutation(len(patrols.home)))
        an_hour = self._an_hour(patrols)
        # The more work each hour gets, the further it can afford to wander.
        hottest = HOTTEST * min(care, 1) ** 0.5 * max(FEW_HOURS / hours, 1)
        heats = an_hour * np.geomspace(hottest, COOLEST, EPOCHS + 1)
        work = care * WORK * (max(hours, LEAST_HOURS) * LEAST_HOURS) ** 0.5
        work *= np.clip(patrols.limit.mean() / LONG_PATROL, 1, 3)
        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            for epoch in range(EPOCHS):
                tasks = self._tasks(patrols, rng)
                seeds = rng.integers(2**62, size=len(tasks)).tolist()
                anneal = partial(
                    self._annealed,
                    patrols,
                    price=PRICE * an_hour / 60,
                    heat=heats[epoch : epoch + 2],
                    work=int(work / EPOCHS / len(tasks)),
                )
                for active, result in zip(tasks, list(pool.map(anneal, tasks, seeds)), strict=True):
                    self._adopt(patrols, result, active)
        return patrols

    def send_out(self, patrols: Patrols, order: np.ndarray, hopeful: bool = False) -> np.ndarray:
        """Give each of these idle patrols, in turn, its best reply. Returns what each added."""
        room, whole = self.network.room(patrols, self.seed), np.zeros(2, np.int64)
        guide = self.hull if hopeful else self.values
        reply = partial(search.rewalk, self.network.ground, self.values, guide, patrols)
        return np.array([reply(p, whole, 1.0, 0.0, 0.0, room)[0] for p in order.tolist()])

    @cached_property
    def hull(self) -> np.ndarray:
        return bridged(self.values)

    def _first_replies(self, order: np.ndarray) -> Patrols:
        """The better of going by the values, and of seeing past their thresholds."""
        has_thresholds = not np.array_equal(self.hull, self.values)
        ways = (True, False) if has_thresholds else (False,)
        starts = [self.network.idle() for _ in ways]
        with ThreadPoolExecutor(len(ways)) as pool:
            list(pool.map(self.send_out, starts, repeat(order), ways))
        return max(starts, key=lambda patrols: self.worth(patrols.steps))

    def _an_hour(self, patrols: Patrols) -> float:
        """What an hour is worth, without the few places whose value is there to force a visit."""
        steps, hours = patrols.steps, patrols.limit.sum() / 60
        gains = between_levels(self.hull, steps) - self.hull[:, 0]
        if gains.sum() <= 0:
            return 1e-300
        usual = np.quantile(gains[steps > 0] / steps[steps > 0], 0.75) * steps.sum()
        return float(min(gains.sum(), 2 * usual if usual > 0 else np.inf) / hours)

    def _tasks(self, patrols: Patrols, rng: np.random.Generator) -> list[np.ndarray]:
        """Many posts are shared out among the tasks. A few are all worked on twice over."""
        posts = rng.permutation(np.unique(patrols.post))
        if len(posts) < 4:
            return [np.arange(len(patrols.post))] * 2
        count = min(2 * max(len(posts) // (2 * POSTS_A_TASK), 1), MOST_TASKS)
        return [
            np.flatnonzero(np.isin(patrols.post, part)) for part in np.array_split(posts, count)
        ]

    def _annealed(
        self,
        start: Patrols,
        active: np.ndarray,
        seed: int,
        price: float,
        heat: np.ndarray,
        work: int,
    ) -> Patrols:
        patrols, ground = _copy(start), self.network.ground
        room = self.network.room(patrols, seed)
        search.anneal(ground, self.values, self.hull, patrols, active, price, heat, work, room)
        return patrols

    def _adopt(self, patrols: Patrols, other: Patrols, active: np.ndarray) -> None:
        """Take the other's patrols where they are better: all together, or else post by post."""
        ground, posts = self.network.ground, patrols.post[active]
        for group in (active, *(active[posts == post] for post in np.unique(posts))):
            before = {p: patrols.moves[p, : patrols.length[p]].copy() for p in group.tolist()}
            gain = sum(
                search.put(ground, self.values, patrols, p, other.moves[p, : other.length[p]])
                for p in before
            )
            if gain > 0 and group is active:
                return
            if gain < 0:
                for p, moves in before.items():
                    search.put(ground, self.values, patrols, p, moves)


def _copy(patrols: Patrols) -> Patrols:
    return patrols._replace(
        moves=patrols.moves.copy(), length=patrols.length.copy(), steps=patrols.steps.copy()
    )

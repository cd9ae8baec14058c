"""The best plan under rules that tie locations together: max_sites, floors and max_loss.

Each such rule gets a price, which leaves plain knapsacks. A small linear programme mixes the plans
found so far and names the next prices (column generation); that gives a proven bound. The mix is
then rounded and mended. What the prices cannot rule out is searched in full if it is little, or by
branch and bound if it is not much. Every stage stops after a fixed amount of work.
"""

from collections.abc import Sequence

import numpy as np

from ..model.rules import Rules
from .budgets import within_budgets
from .limits import Limits
from .mending import exhaust, mend

MAX_PRICINGS = 80
CLOSE = 2e-5  # A bound this near, as a share of the objective, is not worth more pricing.
MENDING_MOVES = 1_200
# On top of a rule's price, as multiples of it. The mild ones let a plan cross a rule on its way to
# a better one, and the last makes it keep them all.
FINES = (0.05, 0.3, 2, 30, 1e6)
LEAST_PRICE = 0.1  # of the objective, for the whole of a limit, so that a free rule is fined too
GOLDEN = 0.6180339887498949  # Any run of its multiples falls evenly between whole numbers.
DOUBTFUL = 0.004  # A gap this wide is worth branching for,
MOST_BRANCHED = 2_500  # if no more choices than this are left open.


class Search:
    """Call `run`. Then `levels` is the best plan found, if any, and `bound` is proven."""

    def __init__(self, rules: Rules, values: np.ndarray, limits: Limits) -> None:
        self.rules, self.values, self.limits = rules, values, limits
        self.pool, self.rows = rules.budget.pool, np.arange(len(values))
        self.size = np.abs(values).max(axis=1).sum() or 1.0
        self.levels: np.ndarray | None = None
        self.value, self.bound = -np.inf, np.inf
        self.prices = np.zeros(len(limits.most))
        self.plans: list[np.ndarray] = []
        self.plan_values: list[np.ndarray] = []
        self.plan_sums: list[np.ndarray] = []

    @property
    def gap(self) -> float:
        gap = self.bound - self.value
        return gap if gap > 1e-8 * abs(self.bound) else 0.0

    def run(self, starts: Sequence[np.ndarray]) -> None:
        for levels in (self.rules.low, *starts):
            self._add(levels)
        self._price(self.prices)
        if self.gap == 0:
            return
        mix = self._generate()
        worst = np.where(self.rules.allowed, self.values, np.inf).min(axis=1).sum()
        if self.levels is None and self.bound < worst - 1e-9 * self.size:
            self.bound = -np.inf  # No plan is worth so little, so there is no plan.
            return

        net = np.where(self.rules.allowed, self.values - self.limits.charge(self.prices), -np.inf)
        for start in (self._round(mix), self.levels):
            if start is not None and self.gap > CLOSE * abs(self.bound):
                self._mend(start.copy(), net)
        if self.gap:
            self._exhaust(net)
        if self.gap > DOUBTFUL * abs(self.bound):
            self._branch(net)

    def _offer(self, levels: np.ndarray) -> None:
        value = self.values[self.rows, levels].sum()
        if value > self.value and self.limits.hold(levels):
            self.levels, self.value = levels, value

    def _add(self, levels: np.ndarray) -> None:
        self.plans.append(levels)
        self.plan_values.append(np.bincount(self.pool, self.values[self.rows, levels]))
        self.plan_sums.append(self.limits.sums(levels, self.pool))
        self._offer(levels)

    def _price(self, prices: np.ndarray) -> None:
        """Solve the knapsacks with the coupling rules at `prices` (0 for the budgets)."""
        net = self.values - self.limits.charge(prices)
        levels, gap, budget_prices = within_budgets(self.rules, net, patience=400_000)
        self._add(levels)
        bound = net[self.rows, levels].sum() + gap + prices @ self.limits.most
        if bound < self.bound:
            self.bound, self.prices = bound, np.r_[budget_prices, prices[len(budget_prices) :]]

    def _generate(self) -> np.ndarray:
        """Price until the bound is tight. Returns the best mix of plans, (plans, budgets)."""
        from scipy.optimize import linprog

        pools = len(self.rules.budgets)
        scale, count = self.limits.scale[pools:], len(self.limits.most) - pools
        mix = np.ones((1, pools))
        for _ in range(MAX_PRICINGS):
            # A rule may be bought off, dearly, so that there is always an answer.
            sums = np.concatenate(self.plan_sums)[:, pools:] / scale
            answer = linprog(
                np.r_[-np.concatenate(self.plan_values) / self.size, np.full(count, 1e4)],
                A_ub=np.c_[sums.T, -np.eye(count)],
                b_ub=self.limits.most[pools:] / scale,
                A_eq=np.c_[np.tile(np.eye(pools), len(self.plans)), np.zeros((pools, count))],
                b_eq=np.ones(pools),
                method="highs-ds",
                options={"maxiter": 10_000, "presolve": False},
            )
            if not answer.success:
                break
            mix = answer.x[:-count].reshape(-1, pools)
            if self.bound + answer.fun * self.size <= CLOSE * abs(self.bound):
                break
            prices = np.maximum(-answer.ineqlin.marginals, 0) * self.size / scale
            self._price(np.r_[np.zeros(pools), prices])
            if (self.plans[-1] == self.plans[:-1]).all(axis=1).any():
                break
        return mix

    def _round(self, mix: np.ndarray) -> np.ndarray:
        """Give each location its level in one of the mixed plans, in the mix's proportions."""
        plans = np.array(self.plans[: len(mix)])
        used = mix[:, self.pool] > 1e-9
        disputed = (used & (plans != plans[used.argmax(axis=0), self.rows])).any(axis=0)
        # Locations that the same plans dispute in the same way stand side by side, so that the lots
        # share each run of them evenly.
        choices = np.where(used, plans, 0)[used.any(axis=1)]
        order = np.lexsort((*choices, self.pool, disputed))
        lot = np.empty(len(order))
        lot[order] = (0.5 + self.rows * GOLDEN) % 1
        pick = (mix.cumsum(axis=0)[:, self.pool] < lot).sum(axis=0)
        return plans[np.minimum(pick, len(mix) - 1), self.rows]

    def _mend(self, levels: np.ndarray, net: np.ndarray) -> None:
        """Improve `levels` by one or two moves at a time, fining broken rules ever harder."""
        limits = self.limits
        for fine in FINES:
            where, to = _likely_moves(self._harm(levels, net), levels)
            fines = self.prices + fine * (self.prices + LEAST_PRICE * self.size / limits.scale)
            room = limits.most - limits.sums(levels)
            mend(levels, where, to, self.values, limits.use, limits.row, room, fines)
            if limits.hold(levels):
                return self._offer(levels)

    def _harm(self, levels: np.ndarray, net: np.ndarray) -> np.ndarray:
        """(locations, levels + 1): what each move from `levels` would lose. Staying is no move."""
        harm = net[self.rows, levels][:, None] - net
        harm[self.rows, levels] = np.inf
        return harm

    def _exhaust(self, net: np.ndarray) -> None:
        """Try every set of moves that the prices cannot rule out."""
        limits, levels = self.limits, net.argmax(axis=1)
        harm = self._harm(levels, net)
        ceiling = net[self.rows, levels].sum() + self.prices @ limits.most
        moves = np.flatnonzero(harm < ceiling - self.value)
        moves = moves[np.argsort(harm.flat[moves], kind="stable")]
        where, to = np.divmod(moves, net.shape[1])
        room = limits.most - limits.sums(levels)
        best, finished = exhaust(
            levels, where, to, harm.flat[moves], limits.use, limits.row, room,
            self.prices, ceiling - self.value,
        )  # fmt: skip
        self._offer(best)
        if finished:
            self.bound = self.value

    def _branch(self, net: np.ndarray) -> None:
        """Hand the choices that the prices cannot rule out to a general solver."""
        from .exact import branch

        best = net.max(axis=1)
        ceiling = best.sum() + self.prices @ self.limits.most
        possible = best[:, None] - net < ceiling - self.value
        choices = possible.sum(axis=1)
        if choices[choices > 1].sum() > MOST_BRANCHED:
            return
        levels, bound = branch(self.values, self.limits, possible)
        if levels is not None:
            self._offer(levels)
        self.bound = max(min(self.bound, bound), self.value)


def _likely_moves(harm: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The locations and the new levels of the least harmful moves.

    Where many tie, those could all be of one kind, such as from level 0 to level 1. So a third of
    them are taken from each kind in turn.
    """
    width = harm.shape[1]
    kind = (levels[:, None] * width + np.arange(width)).ravel()
    by_harm = np.argsort(harm, axis=None)[: np.isfinite(harm).sum()]
    by_kind = by_harm[np.argsort(kind[by_harm], kind="stable")]
    place_in_kind = np.arange(len(by_kind)) - np.searchsorted(kind[by_kind], kind[by_kind])
    varied = by_kind[np.argsort(place_in_kind, kind="stable")[: MENDING_MOVES // 3]]
    least = by_kind[np.argsort(harm.flat[by_kind])[: MENDING_MOVES - len(varied)]]
    return np.divmod(np.union1d(varied, least), width)

"""The allocation problem."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, examples
from .checks import choice, number, numbers, share
from .paths import Paths, Post, check_posts
from .ranking import PRIORITIES, kendall_tau
from .rules import make_rules
from .score import Score

REWARDS = ("detection", "count")


class Problem:
    """Locations, the ranked groups that live there, and the effort there is to spend.

    Args:
        density: (locations, groups), each group's amount in each location, or any index of it.
            A data frame's columns name the groups.
        ranks: A rank for each group. 1 is the highest, and ties are allowed. Default: column order.
        budget: What one round may spend; or, with `sector`, a mapping from sector to budget.
        step: Effort is planned in multiples of this.
        max_effort: The most effort for a location. Default: ten steps.
        reward_weight: λ. 1 counts only the reward, and 0 only the priority.
        priority: "gap" is the paper's. "lift" never gains from a group's loss.
        reward: "detection" (was anything found?) or "count" (how many).
        features: (locations, k) numbers that may predict finds.
        coords: (locations, 2) positions on a plane.
        normalize: Rescale each group's density to mean 1, so that its unit does not matter.
        groups: The groups' names.
        locations: The locations' names, for messages.
        cost: Budget used for each unit of effort.
        access_cost: Budget used once, for going at all.
        sector: The sector of each location.
        min_effort: Effort that a location must get, whatever its weight.
        closed: True where a location must get none.
        max_sites: The most locations to visit; or a mapping from sector to that number.
        roam: The share of the budget for locations drawn by lot, so that none is left alone.
        floors: A mapping from group to the share that it must get of its best possible benefit.
        max_loss: In place of `reward_weight`: seek the most priority, while the expected reward
            stays within this share of the reward-only plan's.
        rounds_per_year: How many rounds make a year. It lets `PooledUCB` learn seasons.
        paths: The moves that patrols can make. With `posts`, a plan is a set of routes.
        posts: Where patrols start. They take the place of `budget`, `cost`, `access_cost` and
            `max_sites`. Effort is then kilometres, and any past `max_effort` adds nothing.

    `max_effort`, `min_effort`, `closed`, `cost` and `access_cost` take one value, or one for
    each location.

    Example:
        >>> problem = rc.Problem([[3, 1], [1, 3]], groups=["tiger", "pig"], budget=4)
        >>> problem.weights.round(2).tolist()
        [1.0, 0.6]
    """

    def __init__(
        self,
        density: ArrayLike,
        ranks: ArrayLike | None = None,
        *,
        budget: float | Mapping[str, float] | None = None,
        step: float = 1,
        max_effort: ArrayLike | None = None,
        reward_weight: float = 0.8,
        priority: str = "gap",
        reward: str = "detection",
        features: ArrayLike | None = None,
        coords: ArrayLike | None = None,
        normalize: bool = True,
        groups: Sequence[str] | None = None,
        locations: Sequence[str] | None = None,
        cost: ArrayLike = 1,
        access_cost: ArrayLike = 0,
        sector: Sequence[object] | None = None,
        min_effort: ArrayLike = 0,
        closed: ArrayLike = False,
        max_sites: int | Mapping[str, int] | None = None,
        roam: float = 0,
        floors: Mapping[str, float] | Mapping[int, float] | None = None,
        max_loss: float | None = None,
        rounds_per_year: float | None = None,
        paths: Paths | None = None,
        posts: Sequence[Post] | None = None,
    ) -> None:
        raw = numbers("density", density, (None, None))
        if not raw.size:
            raise InputError("density needs at least one location and one group.", "density")
        n, count = raw.shape
        named = getattr(density, "columns", range(count)) if groups is None else groups
        self.groups = tuple(str(name) for name in named)
        columns = tuple(map(str, getattr(density, "columns", ())))
        if columns != self.groups and sorted(columns) == sorted(self.groups):
            raise InputError(
                "groups only names the columns, and has theirs in another order. Put the columns "
                "in that order, or give ranks.",
                "groups",
            )
        if len(self.groups) != count or len(set(self.groups)) != count:
            raise InputError(f"groups must be {count} different names, one a column.", "groups")
        self.locations: Sequence[object] = range(n) if locations is None else list(locations)
        if len(self.locations) != n:
            raise InputError(f"locations must be {n} names, one for each row.", "locations")
        if absent := [self.groups[g] for g in np.flatnonzero(~raw.any(axis=0))]:
            raise InputError(
                f"Group {examples(absent)} is zero in every location, so no plan can help it. "
                "Check its column, or leave it out of the ranking.",
                "rank",
            )
        self.density = raw / (raw.mean(axis=0) if normalize else 1)
        self.ranks = numbers("ranks", range(1, count + 1) if ranks is None else ranks, (count,))
        self.priority = choice("priority", priority, PRIORITIES)
        self.reward = choice("reward", reward, REWARDS)
        self.reward_weight = share("reward_weight", reward_weight)
        self.coefficients = PRIORITIES[priority](self.ranks)
        """(groups,): what each group's benefit counts for in the priority."""
        self.harm = np.ones(n)
        """(locations,): what a unit of reward there counts for, whoever lives there."""
        self.priority_weights = self.density @ self.coefficients
        """(locations,): what a unit of reward there adds to the priority."""

        self.features = (
            None if features is None else numbers("features", features, (n, None), True).copy()
        )
        self.coords = None if coords is None else numbers("coords", coords, (n, 2), True).copy()
        self.paths, self.posts = paths, tuple(posts or ())
        if paths is not None or self.posts:
            budget = self._walked(budget, cost, access_cost, max_sites)
        elif budget is None:
            raise InputError("Give a budget, or paths and posts.", "budget")
        self.rules = make_rules(
            self.locations, budget, step, min_effort, max_effort, closed,
            cost, access_cost, sector, max_sites, on_foot=bool(self.posts),
        )  # fmt: skip
        self._refuse_closed_posts()
        self.step, self.levels = self.rules.step, self.rules.levels
        self.efforts = np.array([float(f"{j * self.step:.14g}") for j in range(self.levels + 1)])
        """(levels + 1,): the effort at each level."""
        self.max_effort, self.budget = float(self.efforts[-1]), float(self.rules.budgets.sum())
        self.roam = share("roam", roam)
        self.floors = {self._group(g): share("floor", part) for g, part in (floors or {}).items()}
        self.max_loss = None if max_loss is None else share("max_loss", max_loss)
        self.rounds_per_year = rounds_per_year
        if rounds_per_year is not None:
            self.rounds_per_year = number("rounds_per_year", rounds_per_year, positive=True)

    def __len__(self) -> int:
        return len(self.density)

    def __repr__(self) -> str:
        return (
            f"<Problem: {len(self)} locations, {len(self.groups)} groups, "
            f"budget {self.budget:g}, {self.levels} levels of {self.step:g}>"
        )

    @property
    def weights(self) -> np.ndarray:
        """Γ, (locations,): the objective is the sum of each location's reward times its weight."""
        return self.reward_weight * self.harm + (1 - self.reward_weight) * self.priority_weights

    def reweighted(self, reward_weight: float) -> Problem:
        """The same locations and rules with another λ, and no `max_loss` to stand in for it."""
        other = copy(self)
        other.reward_weight, other.max_loss = share("reward_weight", reward_weight), None
        return other

    def scaled(self, share: float) -> Problem:
        """The same with that share of each budget; or with about that share of the patrols."""
        other = copy(self)
        if self.posts:
            counts = np.array([post.patrols for post in self.posts])
            wanted = np.diff(np.floor(np.r_[0, share * counts.cumsum()] + 0.5)).astype(int)
            pairs = zip(self.posts, wanted.tolist(), strict=True)
            other.posts = tuple(replace(post, patrols=count) for post, count in pairs)
            share = wanted.sum() / max(counts.sum(), 1)
        other.rules = replace(self.rules, budgets=share * self.rules.budgets)
        other.budget = float(share * self.budget)
        if not self.posts and other.rules.budget.broken(self.rules.low * self.step).any():
            raise InputError("That budget does not cover the required effort.", "budget")
        return other

    def threatened(self, shares: np.ndarray, harm: np.ndarray, hurts: np.ndarray) -> Problem:
        """The same, for finds of several kinds.

        Args:
            shares: (locations, kinds), how each location's reward divides.
            harm: (kinds,), what a find of each counts for.
            hurts: (kinds, groups), True where the kind hurts the group.
        """
        other = copy(self)
        other.harm, other.density = shares @ harm, self.density * (shares * harm @ hurts)
        other.priority_weights = other.density @ self.coefficients
        return other

    def score(self, rewards: ArrayLike) -> Score:
        """Score the reward, found or expected, at each location."""
        rewards = numbers("rewards", rewards, (len(self),))
        benefit = rewards @ self.density
        return Score(
            objective=float(rewards @ self.weights),
            reward=float(rewards.sum()),
            priority=float(benefit @ self.coefficients),
            benefit=benefit,
            kendall_tau=float(kendall_tau(self.ranks, benefit)),
        )

    def _walked(
        self, budget: object, cost: ArrayLike, access_cost: ArrayLike, max_sites: object
    ) -> float:
        """Check the paths and posts. Returns about how far their patrols can walk."""
        if not isinstance(self.paths, Paths):
            raise InputError("Posts need paths to walk on, as a Paths.", "paths")
        check_posts(self.paths, self.posts, len(self.paths.places_among(len(self))))
        replaced = {
            "budget": budget is not None,
            "cost": np.any(np.asarray(cost) != 1),
            "access_cost": np.any(access_cost),
            "max_sites": max_sites is not None,
        }
        if given := [name for name, is_given in replaced.items() if is_given]:
            raise InputError(
                f"With posts there is no {given[0]}: their patrols and hours take its place.",
                given[0],
            )
        pace = np.median((self.paths.km / self.paths.minutes)[self.paths.within(self.posts)])
        return float(pace * sum(post.patrols * post.minutes for post in self.posts))

    def _refuse_closed_posts(self) -> None:
        if self.paths is None:
            return
        places = self.paths.places_among(len(self))
        for post in self.posts:
            place = places[post.location]
            if post.patrols and self.rules.closed[place]:
                raise InputError(
                    f'The post {post.name} is in or beside "{self.locations[place]}", which is '
                    "closed. Open it, or give the post no patrols.",
                    "closed",
                )

    def _group(self, key: object) -> int:
        if str(key) in self.groups:
            return self.groups.index(str(key))
        raise InputError(
            f'A floor is given for "{key}", but the groups are {examples(self.groups, 20)}.',
            "floor",
        )

"""Scenarios made from the user's own material: a table of curves, or a fitted model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files.dialect import Dialect
from ..files.header import key
from ..files.locations import read_locations
from ..files.numbers import read_numbers
from ..model.problem import Problem
from ..policies.pooled import PooledUCB
from .world import World


@dataclass(frozen=True, eq=False)
class TableScenario:
    """The same curves for every seed; only the luck differs."""

    name: str
    density: np.ndarray
    ranks: list[int]
    groups: list[str]
    step: float
    curves: np.ndarray

    @classmethod
    def read(cls, path: Path, rank: list[list[str]], dialect: Dialect) -> TableScenario:
        """A row a location: its id, the groups in `rank`, and columns at_1, at_2 ... by effort."""
        groups = [name for tier in rank for name in tier]
        table, _ = read_locations(path, None, groups, dialect)
        if not groups:
            raise InputError(f"Name the groups with --rank. {table.header.listing()}", "rank")
        efforts = {}
        for name in table.cells:
            tail = name[2:].strip(" _").replace(",", ".")
            if key(name)[:2] == "at" and tail.replace(".", "", 1).isdecimal():
                efforts[float(tail)] = name
        if idle := efforts.pop(0.0, None):
            column = table.column(idle, "rank")
            column.refuse(
                read_numbers(column, "Enter 0.") > 0, "must be 0, as no effort finds nothing."
            )
        steps = np.array(sorted(efforts))
        if not len(steps) or not np.allclose(steps, steps[0] * np.arange(1, len(steps) + 1)):
            raise InputError(
                f"{table.file} needs a column of expected rewards for each effort, in even steps: "
                f"at_1, at_2, at_3, or at_5, at_10. {table.header.listing()}",
                "scenario",
            )

        def numbers(names: list[str], fix: str) -> np.ndarray:
            return np.column_stack(
                [read_numbers(table.column(name, "rank"), fix) for name in names]
            )

        curves = numbers([efforts[step] for step in steps], "Enter the expected reward.")
        return cls(
            f"curves from {table.file}",
            numbers(groups, "Enter the amount there, or 0 if none."),
            [k for k, tier in enumerate(rank, 1) for _ in tier],
            groups,
            float(steps[0]),
            np.c_[np.zeros(len(curves)), curves],
        )

    def __call__(self, rng: np.random.Generator, **options: Any) -> World:
        if own := options.keys() & {"groups", "locations", "ranks", "step", "max_effort"}:
            raise InputError(f"A table of curves has its own {min(own)}.", min(own))
        if "budget" not in options:
            raise InputError("What may one round spend? Give --budget.", "budget")
        most = self.step * (self.curves.shape[1] - 1)
        problem = Problem(
            self.density, self.ranks, groups=self.groups, step=self.step, max_effort=most, **options
        )
        return World(problem, self.curves)


@dataclass(frozen=True, eq=False)
class LearnedScenario:
    """Worlds drawn from what PooledUCB believes, so they flatter it: they are not evidence."""

    name: str
    problem: Problem
    mean: np.ndarray
    spread: np.ndarray
    """(locations,): the standard deviation of each curve's logarithm."""
    clumping: float
    history: list[tuple[np.ndarray, np.ndarray]]

    @classmethod
    def of(
        cls, source: str, problem: Problem, history: list[tuple[np.ndarray, np.ndarray]]
    ) -> LearnedScenario:
        """`history` has each round's effort and finds, those of empty rounds too."""
        model = PooledUCB(problem, 0)
        for past in history:
            model.observe(*past)
        low, high = model.interval(np.full(len(problem), problem.max_effort), coverage=0.6827)
        return cls(
            f"a simulation under our own model, fitted to {source}",
            problem,
            model.estimate(),
            np.log(high / np.maximum(low, 1e-9 * high)) / 2,
            model.clumping,
            history,
        )

    def __call__(self, rng: np.random.Generator, reward_weight: float | None = None) -> World:
        problem = self.problem if reward_weight is None else self.problem.reweighted(reward_weight)
        curves = self.mean * rng.lognormal(-(self.spread**2) / 2, self.spread)[:, None]
        if problem.reward == "detection":
            curves = np.minimum(curves, 1)
        return World(problem, curves, self.clumping, self.history)

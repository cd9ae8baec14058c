"""The runs of a sweep, on disk. They are read one at a time, so memory does not grow with them."""

import csv
import io
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ..files.formats import delimited
from ..files.ids import guarded
from ..files.output import whole_file
from .simulate import Run

MEASURES = ("objective", "reward", "priority", "kendall_tau", "regret")
POINTS = 500  # kept of each curve over time


@dataclass(frozen=True, eq=False)
class Average:
    """One policy at one reward weight, over the seeds. Columns are `Results.columns`."""

    rounds: np.ndarray
    """The last round of each stretch of time."""
    mean: np.ndarray
    """(stretches, columns)."""
    error: np.ndarray
    overall: np.ndarray
    """(columns,): over all rounds."""
    overall_error: np.ndarray


@dataclass(frozen=True, eq=False)
class Results:
    folder: Path
    policies: list[str]
    reward_weights: list[float]
    seeds: list[int]
    groups: tuple[str, ...]
    ranks: tuple[float, ...]
    scenario: str

    @property
    def columns(self) -> list[str]:
        return [*MEASURES, *(f"benefit_{name}" for name in self.groups)]

    def path(self, policy: str, weight: float, seed: int) -> Path:
        return self.folder / "runs" / f"{quote(policy, safe='')}_{weight!r}_{seed}.npz"

    @cached_property
    def averages(self) -> dict[tuple[str, float], Average]:
        return {key: self._average(*key) for key in product(self.policies, self.reward_weights)}

    @property
    def summary(self) -> list[dict[str, Any]]:
        """A row for each policy and weight: means for a round, with standard errors over seeds."""
        rows = []
        for (policy, weight), average in self.averages.items():
            rounds, regret = int(average.rounds[-1]), MEASURES.index("regret")
            row = {"policy": policy, "reward_weight": weight, "seeds": len(self.seeds)}
            row["total_regret"] = float(rounds * average.overall[regret])
            row["total_regret_se"] = float(rounds * average.overall_error[regret])
            for name, mean, error in zip(
                self.columns, average.overall, average.overall_error, strict=True
            ):
                row |= {name: float(mean), f"{name}_se": float(error)}
            rows.append(row | {"scenario": self.scenario})
        return rows

    def write(self) -> None:
        with whole_file(self.folder / "results.csv") as draft, draft.open("wb") as file:
            file.write(
                _line(["policy", "reward_weight", "seed", "round", *self.columns]).encode() + b"\n"
            )
            for key in product(self.policies, self.reward_weights, self.seeds):
                with np.load(self.path(*key)) as run:
                    file.write(run["text"].tobytes())
        rows = self.summary
        delimited.write(
            self.folder / "summary.csv", {name: [row[name] for row in rows] for name in rows[0]}
        )

    def _average(self, policy: str, weight: float) -> Average:
        mean: Any = 0.0
        squares: Any = 0.0
        for count, seed in enumerate(self.seeds, 1):
            with np.load(self.path(policy, weight, seed)) as run:
                table = run["table"]
            edges = np.unique(np.linspace(0, len(table), POINTS + 1).astype(int))
            stretches = np.add.reduceat(table, edges[:-1]) / np.diff(edges)[:, None]
            value = np.r_[stretches, table.mean(axis=0)[None]]
            step = value - mean
            mean = mean + step / count
            squares = squares + step * (value - mean)
        error = np.sqrt(squares / (count * (count - 1))) if count > 1 else mean * np.nan
        return Average(edges[1:], mean[:-1], error[:-1], mean[-1], error[-1])


def save_run(run: Run, policy: str, weight: float, seed: int) -> bytes:
    """A run's numbers, and its rows of results.csv, which are slow to format and so made here."""
    table = np.column_stack([*(getattr(run, name) for name in MEASURES), run.benefit])
    start, numbers = _line([policy, repr(weight), str(seed)]), ",%.9g" * table.shape[1]
    text = "".join(
        f"{start},{t}{(numbers % tuple(row)).replace('nan', '')}\n"
        for t, row in enumerate(table.tolist(), 1)
    )
    data = io.BytesIO()
    np.savez(data, table=table, text=np.frombuffer(text.encode(), np.uint8))
    return data.getvalue()


def _line(cells: list[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(map(guarded, cells))
    return text.getvalue()

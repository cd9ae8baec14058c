"""A plan as pages tell it. An issued plan and a trial are both told from what a campaign keeps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..campaign.planning.reasons import REASONS
from ..campaign.planning.threats import REST
from ..campaign.planning.words import finds_heading
from ..campaign.settings import Settings
from ..campaign.storage.issued import Issued
from ..files.units import unit_named
from ..files.walks import PostTotals, Walk, by_post
from ..options import declared

WORTH_A_LOOK = 0.2  # of a location's finds, from which a kind is named
# These describe the files, or are told in a sentence of their own.
UNTOLD = ("rank", "reward_weight", "max_loss", "id", "coords", "crs", "unit", "timezone", "sector")


@dataclass(frozen=True, eq=False)
class Told:
    plan: Issued
    fallback: Settings
    """The campaign's own, for a plan that was kept without its settings."""

    @cached_property
    def about(self) -> dict[str, Any]:
        return self.plan.about or {}

    @cached_property
    def settings(self) -> Settings:
        return Settings(**self.about["settings"]) if self.about else self.fallback

    @property
    def has_own_aim(self) -> bool:
        return bool(self.about.get("own_aim"))

    @property
    def period(self) -> str:
        return self.settings.calendar.in_words(self.plan.period)

    @property
    def unit(self) -> str:
        return self.settings.unit or ("km" if self.plan.routes is not None else "")

    @property
    def unit_is_measured(self) -> bool:
        """It is a distance or a time, and no count of inspections or calls."""
        return not self.unit or unit_named(self.unit) is not None

    @property
    def finds_heading(self) -> str:
        return finds_heading(self.about.get("withheld", False))

    @cached_property
    def walks(self) -> list[Walk]:
        return [Walk(**walk) for walk in self.plan.routes or ()]

    @property
    def effort(self) -> float:
        return sum(self.plan.columns["effort"])

    def targets(self, most: int | None = None) -> list[dict[str, Any]]:
        """Best first."""
        return [self.row(k) for k in range(len(self.plan.targets))[:most]]

    def row(self, k: int) -> dict[str, Any]:
        cells = {name: column[k] for name, column in self.plan.columns.items()}
        why = (REASONS.get(cells.get("reason", "")), cells.get("remark"))
        return {
            "number": k + 1,
            "location": cells["location"],
            "sector": cells.get("sector", ""),
            "effort": cells["effort"],
            "expected": cells["expected_finds"],
            "why": "; ".join(filter(None, why)),
            "look_for": self._look_for(cells),
        }

    def _look_for(self, cells: dict[str, Any]) -> list[str]:
        kinds, total = self.about.get("kinds", {}), cells["expected_finds"]
        shares = {name: cells.get(column, total) for name, column in kinds.items()}
        likely = sorted(shares, key=lambda name: -shares[name])
        named = [name for name in likely if name not in REST]
        return [name for name in named if shares[name] >= WORTH_A_LOOK * total][:3]

    @cached_property
    def posts(self) -> list[PostTotals]:
        return by_post(self.walks, self.about.get("one_more", {}))

    @cached_property
    def sectors(self) -> dict[str, dict[str, float]]:
        columns = self.plan.columns
        totals = {
            name: {"targets": 0.0, "effort": 0.0, "expected": 0.0}
            for name in sorted(set(columns.get("sector", ())))
        }
        for k, name in enumerate(columns.get("sector", [])[: len(self.plan.targets)]):
            totals[name]["targets"] += 1
            totals[name]["effort"] += columns["effort"][k]
            totals[name]["expected"] += columns["expected_finds"][k]
        return totals

    @property
    def closed(self) -> list[str]:
        columns = self.plan.columns
        pairs = zip(columns["location"], columns.get("reason", ()), strict=False)
        return sorted(name for name, reason in pairs if reason == "closed")

    @property
    def benefits(self) -> list[tuple[str, list[float | None]]]:
        """For each group: ours and a repeat of the last period, where ignoring the ranking is 1."""
        scores = [self.about[name] for name in ("ours", "again") if self.about[name]]
        return [
            (group, [score["benefit"][g] / base if base else None for score in scores])
            for g, (group, base) in enumerate(
                zip(self.about["groups"], self.about["unranked"]["benefit"], strict=True)
            )
        ]

    @property
    def other_settings(self) -> dict[str, str]:
        """By their labels: the budget, the limits, and any that are not as they come."""
        shown, usual, options = self.settings.as_shown(), Settings().as_shown(), declared(Settings)
        return {
            options[name].label: text.replace(",", ", ")
            for name, text in shown.items()
            if name not in UNTOLD and (text != usual[name] or name in ("max_effort", "roam"))
        }

"""The two things that a visit may tell: how many were found, or only whether any was.

Both rest on an intensity: the number of finds that a visit would make on average.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .records import Records
from .tally import Tally

FREAK, LARGE_HAUL = 10, 5  # A count is capped at so many times its place's usual, or a large haul.
LONG_VISIT = 4  # times the usual effort of a haul, past which a large haul is larger in step
SUREST = 12.0  # intensity. Even a sure thing is missed now and then.
LEAST_DOUBT = 0.01  # in a detection, so that no visit is taken as exact
SATURATION = 0.7  # How much of its information a find loses, where nearly every visit has one.
SEARCH_SAVED = 0.6  # of a visit with a find, which told nothing more by going on


@dataclass(frozen=True)
class Counts:
    """Negative binomial: the variance is mean + clumping × mean²."""

    clumping: Any = 0.5
    """One for all, or (locations, 1)."""
    most = np.inf

    def observed(self, records: Records) -> Records:
        """With each count capped where nothing else in the records comes near.

        A place that yields hauls again and again keeps them, and one freak fades.
        """
        effort, finds = records.effort, records.finds
        hauls = np.sort(finds[finds > 0])
        if len(hauls) < 2:
            return records
        other_finds = records.by_location(finds)[records.where] - finds
        other_effort = records.by_location(effort)[records.where] - effort
        usual = other_finds * effort / np.maximum(other_effort, effort)
        large = hauls[int(0.9 * (len(hauls) - 2))]
        large = large * np.maximum(effort / (LONG_VISIT * np.median(effort[finds > 0])), 1)
        return replace(
            records, finds=np.minimum(finds, np.maximum(FREAK * usual, LARGE_HAUL * large))
        )

    def tally(self, records: Records, rungs: np.ndarray, exposure: np.ndarray) -> Tally:
        return Tally.by_era(records, rungs, exposure, np.zeros(len(records), bool))

    def mean(self, intensity: np.ndarray) -> np.ndarray:
        return intensity

    def scaled(
        self, mean: np.ndarray, deviation: np.ndarray, factor: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What a reward's mean and deviation become, when its intensity is multiplied."""
        return mean * factor, deviation * factor

    def terms(self, intensity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What a visit, and what a find, adds to the log-likelihood."""
        spread = np.log1p(self.clumping * intensity)
        return -spread / self.clumping, np.log(self.clumping * intensity) - spread

    def noise(self, mean: np.ndarray) -> np.ndarray:
        """The variance of one visit's reward."""
        return mean * (1 + self.clumping * mean)

    def spread(self, mean: np.ndarray, deviation: np.ndarray) -> np.ndarray:
        """The same, where the mean itself is in doubt."""
        return self.noise(mean) + (1 + self.clumping) * deviation**2

    def information(self, tally: Tally) -> np.ndarray:
        """Roughly the precision that each rung's visits give to the log rate."""
        return tally.finds * tally.visits / (tally.visits + self.clumping * tally.finds + 1e-9)

    def searched(self, tally: Tally) -> np.ndarray:
        """The visits, less any part of them that could have added no find."""
        return tally.visits

    def at_risk(self, finds: np.ndarray, intensity: np.ndarray) -> np.ndarray:
        """The share of each visit over which its finds were a Poisson count."""
        return np.ones(len(finds))

    def dispersion(self, finds: np.ndarray, fitted: np.ndarray, leverage: np.ndarray) -> float:
        """How many times a Poisson's variance the finds have."""
        return max(((finds - fitted) ** 2).sum() / (fitted * (1 - leverage)).sum(), 1.0)


@dataclass(frozen=True)
class Detection:
    """A find is made with the chance 1 − exp(−intensity). Methods are as those of `Counts`."""

    clumping = 0.0
    most = 1.0

    def observed(self, records: Records) -> Records:
        return replace(records, finds=(records.finds > 0).astype(float))

    def tally(self, records: Records, rungs: np.ndarray, exposure: np.ndarray) -> Tally:
        # A miss at twice the exposure is two misses. A find is, roughly, a find and half a miss.
        found = records.finds > 0
        weight = np.where(found, np.maximum((1 + exposure) / 2, 1), exposure)
        return Tally.by_era(records, rungs, weight, found)

    def mean(self, intensity: np.ndarray) -> np.ndarray:
        return -np.expm1(-intensity)

    def scaled(
        self, mean: np.ndarray, deviation: np.ndarray, factor: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        miss = np.maximum(1 - mean, np.exp(-SUREST))
        return 1 - miss**factor, np.minimum(deviation * factor * miss ** (factor - 1), 0.5)

    def terms(self, intensity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        miss = -np.minimum(intensity, SUREST)
        return miss, np.log(self.mean(intensity)) - miss

    def noise(self, mean: np.ndarray) -> np.ndarray:
        return mean * np.maximum(1 - mean, LEAST_DOUBT)

    def spread(self, mean: np.ndarray, deviation: np.ndarray) -> np.ndarray:
        return self.noise(mean)

    def information(self, tally: Tally) -> np.ndarray:
        return tally.finds * (1 - SATURATION * tally.finds / (tally.visits + 1e-9))

    def searched(self, tally: Tally) -> np.ndarray:
        return tally.visits - SEARCH_SAVED * tally.finds

    def at_risk(self, finds: np.ndarray, intensity: np.ndarray) -> np.ndarray:
        """For a visit with a find, that is the expected share of it before the first."""
        h = intensity.clip(1e-6, SUREST)
        return np.where(finds > 0, 1 / h - 1 / np.expm1(h), 1)

    def dispersion(self, finds: np.ndarray, fitted: np.ndarray, leverage: np.ndarray) -> float:
        return 1.0


Likelihood = Counts | Detection
LIKELIHOODS: dict[str, Likelihood] = {"count": Counts(), "detection": Detection()}

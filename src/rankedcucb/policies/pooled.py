"""The default learner."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..forecast.forecast import Forecast
from ..forecast.records import Recorder, Records
from ..model.checks import numbers, share, whole
from ..model.problem import Problem
from .policy import Learner

if TYPE_CHECKING:
    from ..forecast.fit import Forecaster

# These were chosen in simulation.
BOLDNESS = 0.55  # standard deviations
LONG_RUN, BOLDEST = 500, 2.5  # Past so many rounds it grows, up to so many times.
LATE = 4.0  # times the curves' lateness, by which it grows
RECOVERING = 1.8  # times as bold, where a visit leaves less to find
PRICE = 2.0  # of a unit of effort that is spent on learning
CAUTION = 4.0  # against staking a round on one doubt
SETTLING = 6  # rough plans, whose mean stands for the plan


class PooledUCB(Learner):
    """Shares evidence across levels, like locations and neighbours, and follows changes in time.

    It has nothing to tune: what depends on the data is learned from the data. docs/pooled.md
    describes the model.

    Args:
        problem: What to plan for. Its `rounds_per_year` turns seasons on.
        seed: Breaks ties and draws roaming visits. Default: random.

    Example:
        >>> problem = rc.Problem([[1], [1]], budget=1, max_effort=1, reward="count")
        >>> policy = rc.PooledUCB(problem, seed=0)
        >>> for _ in range(9):
        ...     policy.observe([1, 1], [0, 3])
        >>> policy.plan().tolist()
        [0.0, 1.0]
    """

    def __init__(self, problem: Problem, seed: int | None = None) -> None:
        super().__init__(problem, seed)
        self._recorder = Recorder(len(problem))
        self._levels = (np.arange(problem.levels + 1) / problem.levels)[None]
        self._forecast: Forecast | None = None
        self._rounds_searched = 0

    def learn(self, effort: np.ndarray, finds: np.ndarray) -> None:
        self._recorder.add(effort / self.problem.max_effort, finds)
        self._rounds_searched += bool(effort.any())
        self._forecast = None

    def wait(self, rounds: int) -> None:
        super().wait(rounds := whole("rounds", rounds))
        self._recorder.rounds += rounds
        self._forecast = None

    @property
    def records(self) -> Records:
        return self._recorder.records

    @property
    def forecast(self) -> Forecast:
        """For the round to come. One that was made from the same rounds may be put in its place."""
        if self._forecast is None:
            self._forecast = self._forecaster.forecast(self.records)
        return self._forecast

    @forecast.setter
    def forecast(self, kept: Forecast) -> None:
        self._forecast = kept

    def kind_shares(self, finds: np.ndarray) -> np.ndarray:
        """(locations, kinds): how the coming finds will divide, given those of each visit."""
        return self._forecaster.kind_shares(self.records, finds)

    def index(self) -> np.ndarray:
        hoped = self._hoped()
        return hoped * self._crowding(hoped, self.forecast.patterns)[:, None]

    def _hoped(self) -> np.ndarray:
        """The expected reward, plus a bonus for doubt that the rounds to come could clear up."""
        belief, rounds = self.forecast, self._rounds_searched + 1
        mean, deviation = belief.at(self._levels)
        # What as many rounds again could tell, for each unit of effort, set against the doubt.
        learnable = rounds * deviation**2
        learnable /= PRICE * self._levels * belief.likelihood.noise(mean) + 1e-300
        # Over a very long run, a curve that the model has wrong costs more than any exploring.
        boldness = BOLDNESS * np.clip(np.sqrt(rounds / LONG_RUN), 1, BOLDEST)
        # Where returns rise with effort, light visits show little, and a place is easily
        # overlooked.
        usual = mean.sum(axis=0)
        lateness = 1 - 2 * np.trapezoid(usual, self._levels[0]) / max(usual[-1], 1e-300)
        boldness *= 1 + LATE * max(lateness, 0)
        # Where visits deplete, a plan needs many good places to take turns, so more must be known.
        if belief.learned.half_recovery:
            boldness *= RECOVERING
        return mean + boldness * deviation * np.sqrt(np.log1p(learnable))

    def _crowding(self, hoped: np.ndarray, patterns: np.ndarray) -> np.ndarray:
        """A discount on places whose doubt is the one that much of the plan already stakes on.

        A few visits would settle it for them all, so it is worth paying for only once.
        """
        discount, problem = np.ones(len(hoped)), self.problem
        if patterns.shape[1] == 1:  # Only the mean is shared, and by all alike.
            return discount
        gains = np.minimum.accumulate(np.diff(hoped), axis=1) * (problem.rules.high > 0)[:, None]
        step_cost = problem.rules.costs[:, -1].mean() / problem.levels
        unfunded = max(gains.size - int(problem.budget / max(step_cost, 1e-9) + 1e-6), 1)
        stake = np.zeros(len(hoped))
        for trial in range(1, SETTLING + 1):
            offers = gains * discount[:, None]
            price = np.partition(offers.ravel(), unfunded - 1)[unfunded - 1]
            won = (gains * (offers >= price)).sum(axis=1)
            stake = stake + (won / max(won.sum(), 1e-300) - stake) / trial
            discount = np.exp(-CAUTION * np.maximum(patterns @ (stake @ patterns), 0))
        return discount

    def estimate(self) -> np.ndarray:
        return self.forecast.at(self._levels)[0]

    def predict(self, effort: ArrayLike) -> np.ndarray:
        """(locations,): the expected reward of any effort, on the step grid or off it."""
        return self.forecast.at(self._shares(effort))[0][:, 0]

    def interval(self, effort: ArrayLike, coverage: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on `predict(effort)`. A single round's finds scatter more widely than this."""
        low, high = self.forecast.interval(self._shares(effort), share("coverage", coverage))
        return low[:, 0], high[:, 0]

    def total_interval(self, effort: ArrayLike, coverage: float = 0.9) -> tuple[int, int]:
        """Bounds on the finds that this effort will really make, in all locations together."""
        return self.forecast.total(self._shares(effort), share("coverage", coverage))

    @property
    def clumping(self) -> float:
        """How much counts scatter: their variance is mean + clumping × mean². 0 for detection."""
        return float(np.median(self.forecast.clumping)) if len(self.forecast.clumping) else 0.0

    @cached_property
    def _forecaster(self) -> Forecaster:
        from ..forecast.basis import Basis
        from ..forecast.fit import Forecaster
        from ..forecast.likelihood import LIKELIHOODS

        problem = self.problem
        basis = Basis.of(len(problem), problem.features, problem.coords)
        return Forecaster(
            basis, problem.levels, LIKELIHOODS[problem.reward], problem.rounds_per_year
        )

    def _shares(self, effort: ArrayLike) -> np.ndarray:
        return numbers("effort", effort, (len(self.problem),))[:, None] / self.problem.max_effort

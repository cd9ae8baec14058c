"""The default learner."""

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from ...model.checks import numbers, share
from ...model.problem import Problem
from ..policy import Learner
from .basis import Basis
from .counts import without_freaks
from .forecast import Forecast, forecast, with_roughness
from .history import History, Tally
from .prior import Prior, fit_prior

BOLDNESS = 0.67
LONG_RUN = 500  # rounds
_THREADS = ThreadpoolController()


class PooledUCB(Learner):
    """Shares evidence across levels, like locations and neighbours, and follows hot spots.

    It has nothing to tune: what depends on the data is learned from the data.
    """

    def __init__(self, problem: Problem, seed: int | None = None) -> None:
        super().__init__(problem, seed)
        self._counts = problem.reward == "count"
        self._history = History(len(problem), problem.levels)
        self._basis = Basis.of(len(problem), problem.features, problem.coords)
        self._levels = (np.arange(problem.levels + 1) / problem.levels)[None]
        self._forecast: Forecast | None = None
        self._prior: Prior | None = None
        self._refit_at = 0

    def learn(self, effort: np.ndarray, finds: np.ndarray) -> None:
        self._history.add(effort / self.problem.max_effort, finds if self._counts else finds > 0)
        self._forecast = None

    def index(self) -> np.ndarray:
        """The expected reward, plus a bonus for doubt that the rounds to come could clear up."""
        belief = self._belief()
        mean, deviation = belief.at(self._levels)
        # Doubt that a location shares with others counts half, as visits to them clear it up too.
        assert self._prior is not None
        deviation = deviation * np.sqrt((1 + self._prior.own / self._prior.variance) / 2)[:, None]
        # What as many rounds again could tell, for each unit of effort, set against the doubt.
        price = 2 * self._levels * belief.family.noise(mean) + 1e-300
        learnable = self.round * deviation**2 / price
        # Over a very long run, a curve that the model has wrong costs more than any exploring.
        boldness = BOLDNESS * np.clip(np.sqrt(self.round / LONG_RUN), 1, 2.5)
        return mean + boldness * deviation * np.sqrt(np.log1p(learnable))

    def estimate(self) -> np.ndarray:
        return self._belief().at(self._levels)[0]

    def predict(self, effort: ArrayLike) -> np.ndarray:
        """(locations,): the expected reward of any effort, on the step grid or off it."""
        return self._belief().at(self._shares(effort))[0][:, 0]

    def interval(self, effort: ArrayLike, coverage: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on `predict(effort)`. A single round's finds scatter more widely than this."""
        low, high = self._belief().interval(self._shares(effort), share("coverage", coverage))
        return low[:, 0], high[:, 0]

    @property
    def clumping(self) -> float:
        """How much counts scatter: their variance is mean + clumping × mean². 0 for detection."""
        return self._belief().family.clumping or 0.0

    def _shares(self, effort: ArrayLike) -> np.ndarray:
        return numbers("effort", effort, (len(self.problem),))[:, None] / self.problem.max_effort

    def _belief(self) -> Forecast:
        if self._forecast is None:
            # numpy's and scipy's threads fight over matrices this small, and their number would
            # show in the last digits.
            with _THREADS.limit(limits=1):
                self._forecast = self._fit()
        return self._forecast

    def _fit(self) -> Forecast:
        history, prior = self._history, self._prior
        finds = without_freaks(history) if self._counts else history.visits[3]
        lengths = np.diff(history.eras(), append=history.rounds)
        # What all locations share moves slowly, so it is kept until there are 4% more visits.
        # It is always fitted from scratch, and so never depends on when plans were asked for.
        if prior is not None and len(finds) < self._refit_at:
            tally = Tally.by_era(history, finds, prior.family.rungs, self._counts)
            return forecast(prior, tally, prior.ages(tally, lengths))

        rungs = history.rungs()
        tally = Tally.by_era(history, finds, rungs, self._counts)
        current = tally.total()
        prior = fit_prior(self._basis, current, rungs, finds, 0.5 if self._counts else None)
        ages = prior.ages(tally, lengths)
        valid = ages.cumsum(axis=0)[:-1, :, None] > 0.4
        if ((tally * valid).visits.sum()) < 0.9 * tally.visits.sum():
            current = (tally * valid).total()
            prior = fit_prior(self._basis, current, rungs, finds[:0], prior.family.clumping)
        self._prior, self._refit_at = with_roughness(prior, current), int(1.04 * len(finds))
        return forecast(self._prior, tally, ages)

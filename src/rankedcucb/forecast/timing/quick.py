"""The quick model of rates, kept in step with the factors of time as they are learned."""

import numpy as np

from ..basis import Basis
from ..likelihood import Likelihood
from ..records import Records
from .rates import Rates


class QuickFit:
    def __init__(self, records: Records, basis: Basis, likelihood: Likelihood) -> None:
        self._records, self._likelihood = records, likelihood
        self._finds, self.dispersion = records.by_location(records.finds), 1.0
        self.at_risk = likelihood.at_risk(records.finds, np.zeros(len(records)))
        searched = records.by_location(self.at_risk * records.effort)
        self.rates = Rates.fit(basis.broad, self._finds, searched)
        self.refit(records.effort)

    def refit(self, exposure: np.ndarray) -> None:
        """Afterwards, `expected` has the finds that each visit was due, given its `exposure`."""
        records = self._records
        searched = records.by_location(self.at_risk * exposure)
        self.rates = Rates.fit(
            self.rates.basis, self._finds / self.dispersion, searched / self.dispersion, self.rates
        )
        intensity = self.rates.posterior[records.where] * exposure
        self.at_risk = self._likelihood.at_risk(records.finds, intensity)
        self.expected = self.at_risk * intensity

    def learn_dispersion(self, exposure: np.ndarray) -> None:
        weight = self.dispersion * (self.rates.finds + self.rates.size)
        leverage = np.minimum(self.expected / weight[self._records.where], 0.99)
        self.dispersion = self._likelihood.dispersion(self._records.finds, self.expected, leverage)
        self.refit(exposure)

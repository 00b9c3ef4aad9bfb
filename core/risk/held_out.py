"""Log odds for each row from a ridge logit that never saw that row's unit, in bounded memory."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from core.arrays import Bools, Floats, Ints
from core.risk.encoding import Encoding
from core.risk.signed_logit import own_log_odds, ridge_logits_without_each

MAX_FITTED_ROWS = 1_000_000


class Design:
    """Covariates' indicators, in blocks of rows."""

    def __init__(self, covariates: pd.DataFrame) -> None:
        self.encoding = Encoding.learn(covariates)
        self._places = [slice(start, start + MAX_FITTED_ROWS) for start in range(0, len(covariates), MAX_FITTED_ROWS)]
        # The encoding's values are single-precision already.
        self._blocks = [self.encoding.indicators(covariates[rows]).astype(np.float32) for rows in self._places]

    def held_out_log_odds(self, hits: Bools, prior_variance: float, units: Ints, among: Bools | None = None) -> Floats:
        among = rows_to_fit(np.ones(len(hits), bool) if among is None else among)
        return self.log_odds(self.fit_without_each(hits, prior_variance, units, among), units)

    def fit_without_each(self, hits: Bools, prior_variance: float, units: Ints, among: Bools) -> Floats:
        """For each unit, the intercept and slopes from the other units' rows `among`."""
        x = sparse.vstack([block[among[rows]] for block, rows in self._each()], "csr", float)
        return ridge_logits_without_each(x, hits[among], prior_variance, units[among], int(units.max()))[1]

    def log_odds(self, coefficients: Floats, units: Ints, supposing: Mapping[str, Hashable] | None = None) -> Floats:
        """Each row's, by its unit's `coefficients`, as if each categorical covariate in `supposing` had that value."""
        coefficients = coefficients.copy()
        for name, level in (supposing or {}).items():
            places, place = self.encoding.places_of(name, level)
            coefficients[:, 1 + places] = coefficients[:, [1 + place]]
        return np.concatenate([own_log_odds(block, coefficients, units[rows]) for block, rows in self._each()])

    def weighted_sums(self, weights: Floats, power: int = 1) -> Floats:
        return np.sum(
            [(block if power == 1 else block.power(power)).T @ weights[rows] for block, rows in self._each()], 0
        )

    def _each(self) -> zip[tuple[sparse.csr_array, slice]]:
        return zip(self._blocks, self._places, strict=True)


def rows_to_fit(among: Bools, max_rows: int | None = None) -> Bools:
    """Past `max_rows`, which is a million by default, about so many at random."""
    max_rows = max_rows or MAX_FITTED_ROWS
    if (size := among.sum()) <= max_rows:
        return among
    return among & (np.random.default_rng(0).random(len(among), np.float32) < max_rows / size)

"""Log odds for each row from a ridge logit that never saw that row's unit, in bounded memory."""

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

    def held_out_log_odds(
        self, hits: Bools, prior_variance: float, units: Ints, among: Bools | None = None, first_unit: int = 0
    ) -> Floats:
        """Fitted to the rows `among`, or past a million to a random million. Units below the first are not held out."""
        among = np.ones(len(hits), bool) if among is None else among
        if (size := among.sum()) > MAX_FITTED_ROWS:
            among = among & (np.random.default_rng(0).random(len(hits), np.float32) < MAX_FITTED_ROWS / size)
        x = sparse.vstack([block[among[rows]] for block, rows in self._each()], "csr", float)
        _, without = ridge_logits_without_each(
            x, hits[among], prior_variance, units[among], int(units.max()), first_unit
        )
        return np.concatenate([own_log_odds(block, without, units[rows]) for block, rows in self._each()])

    def weighted_sums(self, weights: Floats, power: int = 1) -> Floats:
        return np.sum(
            [(block if power == 1 else block.power(power)).T @ weights[rows] for block, rows in self._each()], 0
        )

    def _each(self) -> zip[tuple[sparse.csr_array, slice]]:
        return zip(self._blocks, self._places, strict=True)

"""Several coders' answers, to one for each stop."""

import numpy as np
import pandas as pd

from core.uncertainty import Interval, bootstrap


def combine(codes: pd.DataFrame, final: pd.Series | None = None) -> pd.DataFrame:
    """From a column for each coder, each item's `unlawful` value, and the `least` and `most` that it could be.

    A `final` ruling wins. Otherwise the answer is the majority of yes and no, and a tie counts half. A stop is out of
    scope, with all three NaN, if more say "not applicable" than say yes or no. One that nobody decided has no value.
    """
    if final is not None:
        codes = codes.where(final.isna(), axis=0).assign(final=final)
    yes, no, outside = ((codes == code).sum(axis=1) for code in ("yes", "no", "not applicable"))
    lean, applies = np.sign(no - yes), outside <= yes + no
    values = {"unlawful": ((1 + lean) / 2).where(yes + no > 0), "least": 1.0 * (lean > 0), "most": 1.0 * (lean >= 0)}
    return pd.DataFrame(values).where(applies, axis=0)


def kappa(first: np.ndarray, second: np.ndarray, seed: int) -> Interval:
    """Cohen's, for two coders' yes or no."""

    def statistic(weights: np.ndarray) -> float:
        same, one, other = (weights @ own / weights.sum() for own in (first == second, first, second))
        by_chance = one * other + (1 - one) * (1 - other)
        return float((same - by_chance) / (1 - by_chance))

    return bootstrap(statistic, len(first), seed=seed)[0]

"""How well raters agree, and the components that their dimensions reduce to (study 1)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MIN_BATCH_ITEMS = 5


def cronbach_alpha(scores: pd.DataFrame) -> float:
    """k / (k - 1) * (1 - trace(C) / sum(C)), where C holds the covariances of the k columns, one a rater.

    Each covariance is over the rows that both raters scored.
    """
    covariances = scores.loc[:, scores.count() >= MIN_BATCH_ITEMS].cov().to_numpy()
    raters, total = len(covariances), covariances.sum()
    return raters / (raters - 1) * (1 - covariances.trace() / total) if raters > 1 and total > 0 else np.nan


def batches_by_raters(scores: pd.DataFrame) -> pd.Series:
    """A number from 1 for each `item`, shared by those that the same raters scored."""
    panels = scores.groupby("item")["rater"].agg(frozenset)
    return pd.Series(pd.factorize(panels)[0] + 1, panels.index)


@dataclass(frozen=True)
class Components:
    """Principal components of the items' mean ratings, unscaled, as the paper's loadings imply.

    `loadings` has a column `respect`, and `formality` if the second component loads most on `formal`.
    """

    loadings: pd.DataFrame
    explained: pd.Series
    _means: pd.Series
    _spreads: pd.Series

    @classmethod
    def of(cls, means: pd.DataFrame) -> "Components":
        variances, vectors = np.linalg.eigh(means.cov())
        variances, vectors = variances[::-1], pd.DataFrame(vectors[:, ::-1], means.columns)
        kept = {"respect": vectors[0] * np.sign(vectors[0].sum())}
        if len(vectors) > 1 and vectors[1].abs().idxmax() == "formal" and variances[1] > 1e-9 * variances[0]:
            kept["formality"] = vectors[1] * np.sign(vectors[1]["formal"])
        own = pd.Series(variances[: len(kept)], list(kept))
        return cls(pd.DataFrame(kept), own / variances.sum(), means.mean(), own**0.5)

    def scores(self, ratings: pd.DataFrame) -> pd.DataFrame:
        """In standard deviations of the items' scores. A row with a rating missing scores NaN."""
        return (ratings[self.loadings.index] - self._means) @ self.loadings / self._spreads


def rater_errors(scores: pd.Series, items: pd.Series, raters: pd.Series) -> pd.Series:
    """Each rater's root mean squared distance from the mean of the others (supplement, section 3.4)."""
    by_item = scores.groupby(items)
    others = (by_item.transform("sum") - scores) / (by_item.transform("count") - 1).replace(0, np.nan)
    return (((scores - others) ** 2).groupby(raters).mean() ** 0.5).dropna()

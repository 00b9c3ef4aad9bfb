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

    `loadings` has a column `respect`, and `formality` if the second component loads most on `formal`. If the first
    does, it is no measure of respect. Respect then comes from the other dimensions, and Formality is `formal` itself.
    """

    loadings: pd.DataFrame
    explained: pd.Series
    _means: pd.Series
    _spreads: pd.Series

    @classmethod
    def of(cls, means: pd.DataFrame) -> Components:
        covariance = means.cov()
        first, *others = _axes(covariance)
        if first.abs().idxmax() == "formal":
            rest = _axes(covariance.drop(index="formal", columns="formal"))[0]
            first, others = (
                rest.reindex(means.columns, fill_value=0.0),
                [pd.Series(means.columns == "formal", means.columns, float)],
            )
        kept = {"respect": first * np.sign(first.drop("formal", errors="ignore").sum() or 1)}
        if others and others[0].abs().idxmax() == "formal":
            kept["formality"] = others[0] * np.sign(others[0]["formal"])
        variances = pd.Series({name: own @ covariance @ own for name, own in kept.items()})
        variances = variances[variances > 1e-9 * variances.max()]
        return cls(pd.DataFrame(kept)[variances.index], variances / np.trace(covariance), means.mean(), variances**0.5)

    def scores(self, ratings: pd.DataFrame) -> pd.DataFrame:
        """In standard deviations of the items' scores. A row with a rating missing scores NaN."""
        return (ratings[self.loadings.index] - self._means) @ self.loadings / self._spreads


def _axes(covariance: pd.DataFrame) -> list[pd.Series]:
    return [pd.Series(axis, covariance.index) for axis in np.linalg.eigh(covariance)[1].T[::-1]]


def rater_errors(scores: pd.Series, items: pd.Series, raters: pd.Series) -> pd.Series:
    """Each rater's root mean squared distance from the mean of the others (supplement, section 3.4)."""
    by_item = scores.groupby(items)
    others = (by_item.transform("sum") - scores) / (by_item.transform("count") - 1).replace(0, np.nan)
    return (((scores - others) ** 2).groupby(raters).mean() ** 0.5).dropna()

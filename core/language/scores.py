"""Respect and Formality: an intercept, plus each feature's weight times ln(1 + its count)."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib import resources

import numpy as np
import pandas as pd

from core.errors import InputError
from core.language.features import Rulebook, count_features

SCORES = ("respect", "formality")


@cache
def published_weights() -> pd.DataFrame:
    """Table 9, with a column for each score and a row for `intercept` and each feature that has a weight."""
    text = (resources.files("core.language") / "weights.toml").read_text(encoding="utf-8")
    return pd.DataFrame(tomllib.loads(text)).fillna(0.0)


def apply_weights(counts: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    """A feature that `counts` lacks adds nothing. Terms are added in turn, so no row depends on the others."""
    scores = np.tile(weights.loc["intercept"].to_numpy(), (len(counts), 1))
    for feature in weights.index.intersection(counts.columns):
        scores += np.log1p(counts[feature].to_numpy(float))[:, None] * weights.loc[feature].to_numpy()
    return pd.DataFrame(scores, counts.index, weights.columns)


def score_respect(texts: Iterable[str | None], rulebook: Rulebook | None = None) -> pd.DataFrame:
    """`respect` and `formality` for each text, by the published weights. A missing text scores NaN."""
    if isinstance(texts, str):
        raise InputError("score_respect takes a list of texts. Put the one text in a list.")
    given = pd.Series(texts if isinstance(texts, pd.Series) else list(texts), dtype=object)
    counts = count_features([str(text) for text in given], rulebook)
    scores = apply_weights(counts, published_weights()).set_axis(given.index)
    scores[given.isna().to_numpy()] = np.nan
    return scores


def explain_score(text: str, rulebook: Rulebook | None = None, weights: pd.DataFrame | None = None) -> pd.DataFrame:
    """The `count` of each feature present, and what it adds to each score. With `intercept`, these sum to the score."""
    counts = count_features([text], rulebook).iloc[0]
    counts, weights = counts[counts > 0], published_weights() if weights is None else weights
    added = weights.reindex(counts.index, fill_value=0.0).mul(np.log1p(counts), axis=0) + 0.0
    return pd.concat([weights.loc[["intercept"]], added]).assign(count=counts.astype("Int64"))

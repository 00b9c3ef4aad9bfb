"""The paper's bag-of-words models (appendix C), one with its penalty tuned, and the n-gram model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from core.arrays import Bools, Floats
from core.errors import InputError
from core.ras import ngram
from core.ras.predictor import Card, Predictor, calibration, fingerprints
from core.ras.prompts import Task

BASELINES = ("logistic", "logistic_tuned", "forest", "linear", "ngram")
_PENALTIES = (100, 100 / 3, 10, 10 / 3)
_WORDS = 5000
# A column with more kinds of value than this share of its rows is prose, not categories.
_PROSE = 0.5


@dataclass(frozen=True)
class Examples:
    """Labelled narratives with further `fields`. No label of the `test` part is ever fitted to."""

    narratives: pd.Series
    fields: pd.DataFrame
    lawful: Bools
    parts: np.ndarray
    task: Task

    def labels(self, part: str) -> Bools:
        return self.lawful[self.parts == part]

    def texts(self, *parts: str) -> list[str]:
        """For models that read only text. The fields come first, so that cutting a long narrative keeps them."""
        rows = np.isin(self.parts, parts)
        heads = (
            f"{name}: " + column[rows].astype("string").fillna("missing") + "; " for name, column in self.fields.items()
        )
        return ["".join(pieces) for pieces in zip(*heads, self.narratives[rows], strict=True)]

    @cached_property
    def bag_of_words(self) -> sparse.csr_matrix:
        """Counts of the 5,000 commonest words but stop words, categories as indicators, and numbers standardised."""
        train, blocks = self.parts == "train", [self._counts(self.narratives)]
        for _, column in self.fields.items():
            if column.dtype == float:
                numbers = column.to_numpy()[:, None]
                blocks.append(np.nan_to_num(StandardScaler().fit(numbers[train]).transform(numbers)))
                continue
            levels = column.astype("string").fillna("missing")
            if levels.nunique() > _PROSE * len(levels):
                blocks.append(self._counts(levels))
            else:
                blocks.append(
                    OneHotEncoder(handle_unknown="ignore").fit(levels[train].to_frame()).transform(levels.to_frame())
                )
        return sparse.hstack(blocks, "csr", dtype=float)

    def _counts(self, texts: pd.Series) -> sparse.csr_matrix:
        words = CountVectorizer(stop_words="english")
        try:
            totals = words.fit_transform(texts[self.parts == "train"]).sum(axis=0)
        except ValueError as error:
            raise InputError(f"The column {texts.name} has no words to learn from. Check its name.") from error
        # Ties go to the earlier word in the alphabet. scikit-learn's max_features breaks them by the processor's sort.
        commonest = np.argsort(-np.ravel(totals), kind="stable")[:_WORDS]
        return words.transform(texts)[:, np.sort(commonest)]


def train_ngram(examples: Examples) -> Predictor:
    train, validation = (examples.texts(part) for part in ("train", "validation"))
    file = ngram.fit(train, examples.labels("train"), validation, examples.labels("validation"))
    fitted = calibration(ngram.margins(file, validation), examples.labels("validation"))
    card = Card(task=examples.task, seen=sorted(set(fingerprints([*train, *validation]))))
    return Predictor(card.model_copy(update=fitted), {ngram.FILE: file})


def baseline_chances(name: str, examples: Examples, seed: int) -> Floats:
    """P(reasonable suspicion) for each row outside the training part."""
    if name == "ngram":
        return train_ngram(examples).score(examples.texts("validation", "test"))["probability"].to_numpy()
    x, train = examples.bag_of_words, examples.parts == "train"
    if name == "linear":
        return LinearRegression().fit(x[train], examples.labels("train")).predict(x[~train]).clip(0, 1)
    candidates = {
        "forest": [RandomForestClassifier(100, random_state=seed)],
        "logistic": [LogisticRegression(max_iter=1000)],
        "logistic_tuned": [LogisticRegression(alpha=penalty, max_iter=1000) for penalty in _PENALTIES],
    }[name]
    chances = (model.fit(x[train], examples.labels("train")).predict_proba(x[~train])[:, 1] for model in candidates)
    return min(
        chances, key=lambda own: log_loss(examples.labels("validation"), own[examples.parts[~train] == "validation"])
    )

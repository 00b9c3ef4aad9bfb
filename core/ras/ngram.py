"""A logit on TF-IDF of words, word pairs and letter runs. Terms are hashed, so a saved model lists no word."""

import io
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import normalize

from core.arrays import Bools, Floats

FILE = "ngram.npz"
_BUCKETS, _MIN_NARRATIVES, _BATCH = 2**20, 2, 20_000
_PENALTIES = (10 / 3, 1, 1 / 3, 1 / 10)


def fit(texts: Sequence[str], lawful: Bools, validation: Sequence[str], validation_lawful: Bools) -> bytes:
    """The model's file. The penalty is the one with the least log loss on the validation narratives."""
    counts = _counts(texts)
    frequency = np.bincount(counts.indices, minlength=2 * _BUCKETS)
    terms = np.flatnonzero(frequency >= min(_MIN_NARRATIVES, int(frequency.max())))
    rarity = np.log((1 + len(texts)) / (1 + frequency[terms])) + 1
    x, held_out = (_weighted(own, terms, rarity) for own in (counts, _counts(validation)))
    models = (LogisticRegression(alpha=penalty, solver="newton-cg").fit(x, lawful) for penalty in _PENALTIES)
    best = min(models, key=lambda model: log_loss(validation_lawful, model.predict_proba(held_out)))
    np.savez(file := io.BytesIO(), terms=terms, rarity=rarity, weights=best.coef_[0], intercept=best.intercept_)
    return file.getvalue()


def margins(file: bytes, texts: Sequence[str]) -> Floats:
    saved = dict(np.load(io.BytesIO(file), allow_pickle=False))
    parts = (
        _weighted(_counts(texts[at : at + _BATCH]), saved["terms"], saved["rarity"])
        for at in range(0, len(texts), _BATCH)
    )
    return np.concatenate([np.empty(0), *(x @ saved["weights"] for x in parts)]) + saved["intercept"]


def _counts(texts: Sequence[str]) -> sparse.csr_matrix:
    """Letter runs stay within a word, so they are found once for each distinct word."""
    hashing = {"n_features": _BUCKETS, "alternate_sign": False, "norm": None}
    words = CountVectorizer(token_pattern=r"\S+")
    by_word = words.fit_transform([*texts, "."])[:-1]  # the full stop keeps the vocabulary from being empty
    runs = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), **hashing).transform(words.get_feature_names_out())
    return sparse.hstack([HashingVectorizer(ngram_range=(1, 2), **hashing).transform(texts), by_word @ runs], "csr")


def _weighted(counts: sparse.csr_matrix, terms: np.ndarray, rarity: Floats) -> sparse.csr_matrix:
    x = counts[:, terms]
    x.data = (1 + np.log(x.data)) * rarity[x.indices]
    kinds = x[:, : (edge := np.searchsorted(terms, _BUCKETS))], x[:, edge:]
    return sparse.hstack([normalize(kind) for kind in kinds if kind.shape[1]], "csr")

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score

from core.ras import ngram
from core.ras.baselines import Examples
from core.ras.ensembles import ensemble_chances
from core.ras.metrics import Decided
from core.ras.predictor import calibration, fingerprints
from core.ras.rules import greedy_order, removal_steps, share_when_retaining
from core.ras.splits import repeats_of_a_later_part, split_by

seeds = st.integers(0, 10**6).map(np.random.default_rng)


@given(seeds)
def test_measures_agree_with_sorting(random):
    chances = random.beta(0.5, 0.4, 200)
    lawful = random.random(200) < chances
    right = ((chances >= 0.5) == lawful)[np.argsort(-abs(chances - 0.5))]
    running = right.cumsum() / np.arange(1, 201)
    expected = [
        f1_score(lawful, chances >= 0.5),
        right.mean(),
        running[99],
        np.r_[0, 1 + np.flatnonzero(running >= 0.95)].max() / 200,
    ]
    assert Decided(chances, lawful).measures(np.ones(200)) == pytest.approx(expected)


def test_equal_scores_are_never_cut_apart_in_the_models_favour():
    assert Decided(np.ones(10), np.arange(10) < 8).measures(np.ones(10))[2:].tolist() == pytest.approx([0.8, 0])


@given(seeds)
def test_a_split_keeps_copies_together_in_any_order(random):
    texts = np.array([f"Stop {n}." if n % 2 else f"STOP  {n + 1}" for n in random.integers(600, size=1000)])
    parts, order = split_by(fingerprints(texts), 0), random.permutation(1000)
    assert not repeats_of_a_later_part(texts, parts).any()
    assert (split_by(fingerprints(texts[order]), 0) == parts[order]).all()
    assert pd.Series(parts).value_counts(normalize=True).tolist() == pytest.approx([0.55, 0.3, 0.15], abs=0.02)


def test_hashed_terms_are_scikit_learns_tfidf():
    texts = ["Saw him run, run fast", "He ran fast", "saw nothing"]
    counts = ngram._counts(texts)
    frequency = np.bincount(counts.indices)
    terms = np.flatnonzero(frequency)
    ours = ngram._weighted(counts, terms, np.log(4 / (1 + frequency[terms])) + 1)
    kinds = ({"ngram_range": (1, 2)}, {"analyzer": "char_wb", "ngram_range": (2, 5)})
    theirs = [TfidfVectorizer(sublinear_tf=True, **kind).fit_transform(texts) for kind in kinds]
    assert (ours @ ours.T).toarray() == pytest.approx(sum(x @ x.T for x in theirs).toarray())


def test_calibration_recovers_the_line_and_never_hides_a_swap():
    random = np.random.default_rng(0)
    margins = random.normal(0, 3, 20_000)
    lawful = random.logistic(size=20_000) < 1 + margins / 2
    assert calibration(margins, lawful) == pytest.approx({"intercept": 1, "slope": 0.5}, abs=0.05)
    assert calibration(-margins, lawful)["slope"] > 0


def test_ensembles():
    lawful = np.arange(40) % 2 == 0
    validation, test = np.column_stack([lawful, np.arange(40) % 4 < 2, np.ones(40)]) * 1.0, np.array([[0.9, 0.2, 0.1]])
    made = [
        ensemble_chances(name, validation, lawful, test)[0] for name in ("average", "weighted", "median", "stacking")
    ]
    assert made[:3] == pytest.approx([0.4, 0.9, 0.2])
    assert made[3] > 0.9


@given(seeds)
def test_each_greedy_rule_is_the_best_that_is_left(random):
    reasons, unlawful = pd.Series(random.choice([*"abcdef", None], 120)), random.random(120) < 0.3
    order, left = greedy_order(reasons, unlawful), np.ones(120, bool)
    for step, reason in enumerate(order):
        shares = {other: unlawful[left & (reasons != other)].mean() for other in order[step:]}
        left &= (reasons != reason).to_numpy()
        assert shares[reason] == min(shares.values())
        assert share_when_retaining(
            removal_steps(reasons, order), unlawful, left.mean(), np.ones(120)
        ) == pytest.approx(shares[reason])
    assert (left == reasons.isna()).all()


def test_tied_words_are_kept_in_alphabetical_order_on_any_processor():
    words = [f"w{number:05}" for number in range(6000)]
    texts = pd.Series([" ".join(words), " ".join(words[-100:]), " ".join(words[:4900]), " ".join(words[4900:5900])])
    parts = np.array(["train", "train", "test", "test"])
    examples = Examples(texts, pd.DataFrame(index=texts.index), np.array([True, False] * 2), parts, "stop")
    assert np.ravel(examples.bag_of_words.sum(axis=1)).tolist() == [5000, 100, 4900, 0]

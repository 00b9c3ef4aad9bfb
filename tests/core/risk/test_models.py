import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from vowpalwabbit import Workspace

from core.risk import models, sgd
from core.risk.encoding import Encoding
from core.risk.ensemble import fit_ensemble
from core.risk.recipes import default_recipe
from core.risk.signed_logit import fit_ridge_logit, fit_signed_logit, ridge_logits_without_each
from core.run.seeds import child_seed


def sample(size, seed=0, levels=6):
    random = np.random.default_rng(seed)
    place, flag, age = random.integers(levels, size=size), random.random(size) < 0.3, random.normal(30, 9, size)
    risk = expit(-2.5 + 1.5 * flag + 0.8 * (place % 2) + (age - 30) / 20)
    age[::50] = np.nan
    return pd.DataFrame({"place": pd.Categorical(place), "flag": flag, "age": age}), random.random(size) < risk, risk


def test_encoding_uses_training_statistics_and_marks_what_is_missing():
    train = pd.DataFrame({"place": pd.Categorical(["a", "b", "a"]), "age": [10, 30, np.nan], "flag": [True] * 3})
    test = pd.DataFrame({"place": pd.Categorical(["b", "new"]), "age": [np.nan, 50], "flag": [False, True]})
    encoding = Encoding.learn(train)
    assert encoding.terms == ["place = a", "place = b", "age", "age missing", "flag"]
    assert encoding.indicators(test).toarray().tolist() == [[0, 1, 0, 1, 0], [0, 0, 3, 0, 1]]


@pytest.mark.parametrize("name", ["logit", "boosted", "forest", "sgd"])
def test_each_model_finds_the_true_risk(name):
    covariates, hits, _ = sample(12_000)
    fresh, _, truth = sample(2000, seed=1)
    learners = default_recipe(name, len(hits)).learners
    blends = fit_ensemble(learners, lambda fold: covariates, hits, np.arange(len(hits)) % 5, 0).blends
    error = np.abs(np.mean([blend.predict(fresh) for blend in blends], axis=0) - truth).mean()
    assert error < 0.5 * np.abs(truth - truth.mean()).mean()


def test_sampling_the_misses_keeps_boosted_trees_calibrated(monkeypatch):
    monkeypatch.setattr(models, "_MAX_ROWS_A_CLASS", 5000)
    covariates, hits, _ = sample(25_000)
    assert models.BoostedTrees().fit(covariates, hits, 0).predict(covariates).mean() == pytest.approx(hits.mean(), 0.04)


def test_extracted_coefficients_predict_as_vowpal_wabbit_does_at_the_term_limit():
    covariates, hits, _ = sample(4000, levels=sgd.MAX_TERMS - 3)
    model = sgd.PairwiseSgd(shuffles=1).fit(covariates, hits, seed=3)
    x = model.encoding.indicators(covariates).toarray()
    assert x.shape[1] == sgd.MAX_TERMS
    # A table far larger than the default, in which nothing can collide.
    workspace = Workspace("--loss_function logistic --link logistic -q aa -b 24 --quiet")
    lines = ["|a " + " ".join(f"term{k}:{row[k]}" for k in np.flatnonzero(row)) for row in x]
    for row in np.random.default_rng(child_seed(3, "shuffle", 0)).permutation(len(x)):
        workspace.learn(f"{1 if hits[row] else -1} {lines[row]}")
    np.testing.assert_allclose(model.predict(covariates[:300]), [workspace.predict(s) for s in lines[:300]], atol=1e-4)
    workspace.finish()


def test_ridge_logit_matches_scikit_learn():
    covariates, hits, _ = sample(3000)
    x = Encoding.learn(covariates).indicators(covariates)
    reference = LogisticRegression(alpha=1 / 0.3, solver="newton-cholesky", tol=1e-10).fit(x, hits)
    intercept, slopes = fit_ridge_logit(sparse.csr_array(x), hits, 0.3)
    np.testing.assert_allclose([intercept, *slopes], [*reference.intercept_, *reference.coef_[0]], atol=1e-5)


@given(st.integers(0, 10**6))
def test_signed_logit_is_the_best_feasible_fit_over_all_subsets(seed):
    random = np.random.default_rng(seed)
    x = np.column_stack([np.ones(300), random.normal(size=(300, 3)) + random.normal(size=(300, 1))])
    hits = random.random(300) < expit(x @ random.normal(0, 0.5, 4))
    feasible = []
    for subset in range(8):
        kept = [0, *(column for column in (1, 2, 3) if subset >> (column - 1) & 1)]
        fit = sm.Logit(hits, x[:, kept]).fit(disp=False)
        if (fit.params[1:] >= 0).all():
            feasible.append((fit.llf, np.eye(4)[:, kept] @ fit.params))
    best = max(feasible, key=lambda candidate: candidate[0])[1]
    np.testing.assert_allclose(fit_signed_logit(x, hits, [False, True, True, True]).coefficients, best, atol=1e-6)


class Known:
    """Ignores its training data and predicts one column."""

    def __init__(self, column):
        self.column = column

    def fit(self, covariates, hits, seed):
        return self

    def predict(self, covariates):
        return expit(covariates[self.column].to_numpy())


def test_the_blend_drops_a_misleading_model_and_calibrates_an_overconfident_one():
    random = np.random.default_rng(0)
    truth = random.normal(-2, 1, 30_000)
    frame = pd.DataFrame({"bold": 1.5 * truth + 1.5, "noise": random.normal(size=len(truth))})
    hits = random.random(len(truth)) < expit(truth - 0.2 * frame.noise.to_numpy())
    ensemble = fit_ensemble({n: Known(n) for n in frame}, lambda fold: frame, hits, np.arange(len(truth)) % 5, 0)
    for blend in ensemble.blends:
        assert blend.weights == {"bold": pytest.approx(1 / 1.5, abs=0.03), "noise": 0}
        assert np.abs(blend.predict(frame) - expit(truth)).mean() < 0.005


def test_leaving_a_unit_out_by_one_step_is_close_to_refitting():
    random = np.random.default_rng(0)
    x, units = sparse.csr_array(random.normal(size=(3000, 4))), random.integers(30, size=3000)
    hits = random.random(3000) < 1 / (1 + np.exp(-x @ np.array([1, -1, 0.5, 0])))
    whole, without = ridge_logits_without_each(x, hits, 1.0, units, 30)
    refits = np.array([np.r_[fit_ridge_logit(x[units != unit], hits[units != unit], 1.0)] for unit in range(31)])
    assert np.abs(without - refits).max() < 0.03 * np.abs(whole - refits).max()

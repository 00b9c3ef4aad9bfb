import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from core.disparity import risk_adjusted_bounds
from core.disparity.adjusted_fit import Decisions
from core.disparity.sensitivity.bands import ends_in_draw


@pytest.fixture(scope="module", params=["berkeley_real", "three_groups_20000", "two_groups_200", "two_groups_2000"])
def reference(request, shared):
    path = shared / "reference" / "risk_adjusted" / request.param
    return pd.read_csv(path.with_suffix(".csv")), json.loads(path.with_suffix(".json").read_text())


def bounds_of(rows, epsilons):
    return risk_adjusted_bounds(rows.group, rows.searched, rows.risk, reference="white", epsilons=epsilons)


def coefficients(rows, group, risks):
    """By least squares on residuals, for each row of `risks`."""
    dummies = pd.get_dummies(rows.group).astype(float)
    means = np.linalg.pinv(dummies.to_numpy())
    contrast = means[dummies.columns.get_loc(group)] - means[dummies.columns.get_loc("white")]
    centred = risks - (risks @ means.T) @ dummies.to_numpy().T
    slopes = centred @ rows.searched.to_numpy() / (centred**2).sum(axis=-1)
    return contrast @ rows.searched.to_numpy() - slopes * (risks @ contrast)


def assert_attained(rows, bounds):
    for group, epsilon, _, *ends in bounds.to_frame().itertuples(index=False):
        for name, value in zip(("low", "high"), ends, strict=True):
            risks = bounds.witness(group, epsilon, name)
            assert 0 <= risks.min() <= risks.max() <= 1
            assert np.abs(risks - rows.risk).mean() <= epsilon + 1e-10
            assert ((risks - rows.risk) * rows.searched).groupby(rows.group).sum().abs().max() < 1e-8
            assert coefficients(rows, group, risks) == pytest.approx(value, rel=1e-7, abs=1e-9)


def test_coefficients_and_classical_errors_match_r(reference):
    rows, expected = reference
    for group, _, *values in bounds_of(rows, [0]).to_frame().itertuples(index=False):
        assert values == pytest.approx([expected["ols"]["coef"][group]] * 3, abs=1e-9)
    names = ["white", *sorted(set(rows.group) - {"white"})]
    searched, everyone = rows.searched.to_numpy() == 1, np.ones(len(rows), bool)
    decisions = Decisions(rows.group.map(names.index).to_numpy(), searched, searched, searched)
    terms = ["risk", *names[1:]]
    linear = decisions.linear(rows.risk.to_numpy(), np.ones(len(rows)))
    assert linear == pytest.approx([expected["ols"]["coef"][term] for term in terms], abs=1e-9)
    errors = [(fit.high - fit.value) / 1.96 for fit in decisions.classical(rows.risk.to_numpy(), everyone)]
    assert errors == pytest.approx([expected["ols"]["se_classical"][term] for term in terms], rel=0.007)


def test_bounds_contain_rars_and_reach_the_recorded_witnesses(reference):
    rows, expected = reference
    rar = [(grid, 1e-8) for grid in expected["rar"].values()]
    for recorded, tolerance in [*rar, (expected["feasible_witness"], 1e-4)]:
        for group, ours in bounds_of(rows, recorded["epsilon"]).to_frame().groupby("group"):
            assert (ours.low <= np.add(recorded["bounds"][group]["min"], tolerance)).all()
            assert (ours.high >= np.subtract(recorded["bounds"][group]["max"], tolerance)).all()


def test_each_bound_is_attained_and_nearly_proved(reference):
    rows, _ = reference
    bounds = bounds_of(rows, [0.01, 0.05])
    assert_attained(rows, bounds)
    for group, epsilon, _, low, high in bounds.to_frame().itertuples(index=False):
        floor, ceiling = bounds.outer(group, epsilon)
        assert low - 0.001 < floor <= low < high <= ceiling < high + 0.001


def test_the_erasing_epsilon_brings_a_bound_to_zero(reference):
    rows, _ = reference
    epsilon = bounds_of(rows, [0]).erasing_epsilon("black")
    ends = bounds_of(rows, [0.99 * epsilon, 1.01 * epsilon]).to_frame().query("group == 'black'")
    assert (ends.low * ends.high < 0).tolist() == [False, True]


def test_a_draw_is_the_problem_with_rows_repeated(reference):
    rows, _ = reference
    times = np.random.default_rng(0).poisson(1, len(rows))
    exact = bounds_of(rows.loc[rows.index.repeat(times)], [0.005, 0.03]).to_frame().query("group == 'black'")
    group = rows.group.map(["white", *sorted(set(rows.group) - {"white"})].index).to_numpy()
    quick = ends_in_draw(group, rows.searched.to_numpy() == 1, [1], exact.epsilon, rows.risk.to_numpy(), times)
    assert quick == pytest.approx([*exact.low, *exact.high], abs=3e-4)


def brute_force(rows, epsilon, sign, random):
    """A random search over the risks themselves, which knows nothing of the solver's reduction."""
    p, best, value = rows.risk.to_numpy(), rows.risk.to_numpy(), -np.inf
    for scale in np.geomspace(1, 0.002, 25):
        moves = random.normal(0, scale, (600, len(p))) * (random.random((600, len(p))) < 0.4)
        change = (best + moves).clip(0, 1) - p
        for _, searched in rows[rows.searched == 1].groupby("group"):
            up, down = (change[:, searched.index] * way for way in (1, -1))
            up, down = up.clip(0), down.clip(0)
            totals = [part.sum(axis=1, keepdims=True) + 1e-300 for part in (up, down)]
            change[:, searched.index] = np.minimum(*totals) * (up / totals[0] - down / totals[1])
        tried = p + change * np.minimum(1, epsilon / (np.abs(change).mean(axis=1, keepdims=True) + 1e-300))
        values = sign * coefficients(rows, "g1", tried)
        if values.max() > value:
            best, value = tried[values.argmax()], values.max()
    return sign * value


@given(st.integers(0, 10**6), st.integers(2, 3), st.sampled_from([0.003, 0.03, 0.1]), st.sampled_from([1, 6]))
def test_no_brute_force_search_beats_the_outer_bound(seed, groups, epsilon, decimals):
    random = np.random.default_rng(seed)
    stratum = np.r_[np.arange(2 * groups), random.integers(2 * groups, size=random.integers(1, 7))]
    group, risk = np.array(["white", "g1", "g2"])[stratum // 2], random.beta(0.8, 0.8, len(stratum)).round(decimals)
    rows = pd.DataFrame({"group": group, "searched": stratum % 2, "risk": risk})
    bounds = bounds_of(rows, [epsilon])
    _, _, _, low, high = bounds.to_frame().iloc[0]
    assume(np.isfinite(low))
    assert_attained(rows, bounds)
    floor, ceiling = bounds.outer("g1", epsilon)
    assert floor <= min(low, brute_force(rows, epsilon, -1, random)) + 1e-9
    assert ceiling >= max(high, brute_force(rows, epsilon, 1, random)) - 1e-9


def test_an_error_that_could_level_the_risks_has_no_bound():
    rows = pd.DataFrame({"group": ["white", "black"] * 4, "searched": [0, 0, 1, 1] * 2, "risk": np.arange(8) / 50})
    assert bounds_of(rows, [0.2]).to_frame()[["low", "high"]].iloc[0].tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"risk": np.nan}, "risk from 0 to 1"), ({"searched": 0}, "searched and unsearched"), ({"risk": 0.2}, "not vary")],
)
def test_bad_input(change, message):
    rows = pd.DataFrame({"group": ["white", "black"] * 2, "searched": [0, 0, 1, 1], "risk": [0.1, 0.2, 0.3, 0.4]})
    with pytest.raises(ValueError, match=message):
        bounds_of(rows.assign(**change), [0.01])


def test_a_risk_of_almost_zero_does_not_stall_the_search():
    group, searched = [0, 0, 1, 1, 2, 2, 2, 0, 2, 1], [0, 1, 0, 1, 0, 1, 0, 1, 0, 0]
    risk = [0.41245, 0.26485, 0.48690, 3.5e-09, 0.24496, 0.03474, 0.00532, 0.03214, 0.04211, 0.06024]
    bounds = risk_adjusted_bounds(group, searched, risk, reference=0, epsilons=[0.11617])
    for row in bounds.to_frame().itertuples():
        low, high = bounds.outer(row.group, row.epsilon)
        assert low <= row.low <= row.estimate <= row.high <= high

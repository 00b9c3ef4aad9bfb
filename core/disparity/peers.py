"""Each officer or district against the peers who made like stops."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv, expit, logit, ndtr, softmax

from core.arrays import Bools, Floats, Ints
from core.risk.held_out import Design

MIN_STOPS = 50
MIN_PEER_STOPS = 20
MIN_COVERED = 0.8
MIN_PEERS = 6
_MIN_EXPECTED = 5
_MIN_TO_CAP, _CAP = 20, 3
_PRIOR_VARIANCE = 4.0
_SPREADS = np.geomspace(0.005, 5, 200)
_SCORES = np.linspace(-7, 7, 113)


def against_peers(covariates: pd.DataFrame, hits: Bools, units: Ints, kinds: Ints) -> pd.DataFrame:
    """A row for each unit that can be compared: its `stops`, `hits`, `expected` hits, and `p_value` for so many.

    Expected hits come from a ridge logit fitted without the unit. A unit needs 50 stops, four fifths of them of
    `kinds` that others made at least 20 of. Unit -1 is every stop that has none: a peer, but never compared.
    """
    units, columns = units + 1, ["stops", "hits", "expected", "p_value"]
    stops = np.bincount(units)
    own = pd.factorize(units * (kinds.max(initial=0) + 1) + kinds)[0]
    covered = np.bincount(kinds)[kinds] - np.bincount(own)[own] >= MIN_PEER_STOPS
    compared = (stops >= MIN_STOPS) & (np.bincount(units, covered) >= MIN_COVERED * stops) & (np.arange(len(stops)) > 0)
    if compared.sum() < MIN_PEERS or min(hits.sum(), (~hits).sum()) < MIN_PEERS * _MIN_EXPECTED:
        return pd.DataFrame(columns=columns)
    left_out = np.where(compared, np.cumsum(compared), 0)[units]
    log_odds = Design(covariates).held_out_log_odds(hits, _PRIOR_VARIANCE, left_out, first_unit=1)
    expected = np.bincount(units, expit(log_odds)).astype(float)
    n, observed, expected = (
        stops[compared],
        np.bincount(units[hits], minlength=len(stops))[compared],
        expected[compared],
    )
    table = dict(zip(columns, (n, observed, expected, _upper_tails(n, observed, expected)), strict=True))
    return pd.DataFrame(table, np.flatnonzero(compared) - 1).dropna()


def _upper_tails(n: Ints, observed: Ints, expected: Floats) -> Floats:
    """P(at least `observed` hits), when a unit's log odds depart from the expected by u ~ Normal(m, s^2).

    Peers differ for innocent reasons that no record shows, and s measures that. m and s are integrated out under
    flat priors, given the other units. As P(Binomial(n, p) >= k) = P(B <= p) for B ~ Beta(k, n - k + 1), the tail is
    the mean over B of P(u >= logit B - logit(expected / n)).
    """
    informative = np.minimum(expected, n - expected) >= _MIN_EXPECTED
    if informative.sum() < MIN_PEERS:
        return np.full(len(n), np.nan)
    departure = logit((observed + 0.5) / (n + 1)) - logit((expected + 0.5) / (n + 1))
    noise = 1 / (expected + 0.5) + 1 / (n - expected + 0.5)
    if informative.sum() >= _MIN_TO_CAP:
        # A few outliers would otherwise hide each other by widening s. The lower half gives a spread without them.
        middle = np.median(departure[informative])
        spread = np.sqrt(2 * np.mean(np.minimum(departure[informative] - middle, 0) ** 2))
        departure = np.minimum(departure, middle + _CAP * np.sqrt(np.maximum(spread**2, noise)))
    precision = 1 / (noise[:, None] + _SPREADS**2)

    def of_the_others(term: Floats) -> Floats:
        term = term * informative[:, None]
        return term.sum(axis=0) - term

    weight, first, second = (of_the_others(precision * departure[:, None] ** power) for power in range(3))
    evidence = (of_the_others(np.log(precision)) - np.log(weight) - second + first**2 / weight) / 2
    belief, centre = softmax(evidence + np.log(_SPREADS), axis=1), first / weight
    scale, mass, tails = np.sqrt(_SPREADS**2 + 1 / weight), softmax(-(_SCORES**2) / 2), np.ones(len(n))
    for unit in np.flatnonzero(observed > expected):
        chances = betaincinv(observed[unit], n[unit] - observed[unit] + 1, ndtr(_SCORES))
        needed, likely = logit(chances) - logit(expected[unit] / n[unit]), belief[unit] > 1e-12
        tails[unit] = mass @ ndtr((centre[unit, likely] - needed[:, None]) / scale[unit, likely]) @ belief[unit, likely]
    return tails

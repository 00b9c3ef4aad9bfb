"""Rules that an officer can add up: section 3.5 of Goel, Rao and Shroff (2016).

`items` is a frame of yes/no columns, each worth some points. `areas` is a frame of categorical columns, each
level of which shifts the threshold. With no such columns the rule is the same everywhere.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from core.arrays import Bools, Floats
from core.risk.models import PRIOR_VARIANCE
from core.risk.signed_logit import LogitFit, fit_signed_logit

_TIE_DECIMALS = 9


@dataclass(frozen=True)
class ScoringRule:
    """S = scale * sum_j points_j a_j + intercept + the effects of the stop's areas, in log odds (equation 4).

    An area that training lacked gets the average effect, 0. An item that is missing counts at its `tick_rates`.
    """

    points: pd.Series
    scale: float
    intercept: float
    area_effects: Mapping[str, pd.Series]
    tick_rates: pd.Series

    def score(self, items: pd.DataFrame, areas: pd.DataFrame) -> Floats:
        total = np.zeros(len(items))
        for name, points in self.points[self.points != 0].items():
            total += points * items[name].to_numpy(float, na_value=self.tick_rates[name])
        return (self.scale * total + self._area_score(areas)).round(_TIE_DECIMALS)

    def rounded(self) -> ScoringRule:
        """The paper's heuristic: each coefficient to the nearest integer, with the area effects as they are."""
        return replace(self, points=np.floor(self.points * self.scale + 0.5), scale=1.0)

    def points_needed(self, threshold: float, areas: pd.DataFrame) -> Floats:
        """The lowest attainable total that reaches `threshold` in each area (equation 5); inf where none does."""
        totals = {0.0}
        for points in self.points:
            totals |= {total + points for total in totals}
        attainable = np.array([*sorted(totals), np.inf])
        shortfall = threshold - self._area_score(areas) - 10.0**-_TIE_DECIMALS
        return attainable[np.searchsorted(self.scale * attainable, shortfall)]

    def _area_score(self, areas: pd.DataFrame) -> Floats:
        total = np.full(len(areas), self.intercept)
        for name, effects in self.area_effects.items():
            column = areas[name].cat
            total += np.r_[effects.reindex(column.categories, fill_value=0), 0][column.codes]
        return total


class RuleData:
    """The training stops whose items are all recorded, as matrices."""

    def __init__(self, items: pd.DataFrame, areas: pd.DataFrame, hits: Bools) -> None:
        complete = items.notna().all(axis=1).to_numpy()
        self.ticks, self.hits = sparse.csr_array(items[complete].to_numpy(bool), dtype=float), hits[complete]
        self.tick_rates = pd.Series(self.ticks.mean(axis=0), items.columns)
        self.levels = {name: column.cat.categories for name, column in areas.items()}
        self.indicators = {name: _indicators(column[complete]) for name, column in areas.items()}
        self.places = sparse.hstack([sparse.csr_array(np.ones((len(self.hits), 1))), *self.indicators.values()], "csr")

    def fit(self, weighted: sparse.csr_array, area_penalty: float = 0.0) -> LogitFit:
        """The first coefficients are those of `weighted`, held at or above 0. The intercept and areas follow."""
        x = sparse.hstack([weighted, self.places], "csr")
        past_intercept = np.arange(x.shape[1]) - weighted.shape[1]
        start = (past_intercept == 0) * logit(self.hits.mean())
        penalty = area_penalty * (past_intercept > 0)
        return fit_signed_logit(x, self.hits, past_intercept < 0, penalty=penalty, start=start)

    def rule_with(self, points: Floats) -> ScoringRule:
        """These points, with what a point is worth fitted, and the area effects shrunk to their mean."""
        refit = self.fit(sparse.csr_array((self.ticks @ points)[:, None]), 1 / PRIOR_VARIANCE).coefficients
        return self.rule(points, float(refit[0]), refit[1:]) if refit[0] > 0 else self.rule(0 * points, 1.0, refit[1:])

    def rule(self, points: Floats, scale: float, place_coefficients: Floats) -> ScoringRule:
        intercept, start, effects = place_coefficients[0], 1, {}
        for name, indicators in self.indicators.items():
            values = place_coefficients[start : start + indicators.shape[1]]
            stops, found = indicators.sum(axis=0), indicators.T @ self.hits.astype(float)
            # Unpenalised, an area without hits has no finite effect, so it must not pull the average.
            finite = stops * ((found > 0) & (found < stops))
            average = np.average(values, weights=finite) if finite.any() else 0.0
            effects[name] = pd.Series(values - average, self.levels[name])[stops > 0]
            intercept, start = intercept + average, start + len(values)
        return ScoringRule(pd.Series(points, self.tick_rates.index), scale, float(intercept), effects, self.tick_rates)


def fit_reduced_model(data: RuleData, area_penalty: float = 0.0) -> ScoringRule:
    """Equation 3: maximum likelihood for the items, each held at or above 0, and for the areas."""
    points, places = np.split(data.fit(data.ticks, area_penalty).coefficients, [data.ticks.shape[1]])
    return data.rule(points, 1.0, places)


def fit_scaled_rule(data: RuleData, multiplier: float) -> ScoringRule:
    """Grossman, Nyarko and Goel's simple rule: the coefficients are multiplied and rounded, and the rest refitted."""
    reduced = fit_reduced_model(data, 1 / PRIOR_VARIANCE)
    return data.rule_with(replace(reduced, scale=multiplier).rounded().points.to_numpy())


def _indicators(column: pd.Series) -> sparse.csr_array:
    codes = column.cat.codes.to_numpy()
    rows = np.flatnonzero(codes >= 0).astype(np.int32)
    return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), (len(codes), len(column.cat.categories)))

"""Risks corrected each month by the outcomes that were known when it began."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.arrays import Bools, Floats, Ints
from core.risk.signed_logit import fit_signed_logit

WINDOW_MONTHS = 12
_PRIOR_VARIANCE = 0.1  # of a line's departure from no correction
_STEP = 0.01  # log odds are pooled to this, so that a month's fit does not grow with its stops
_EDGE = 1e-9


@dataclass(frozen=True)
class Timeline:
    """Each stop's `month`, counted from any start, its `day` of the year, and its outcome where that is `usable`."""

    month: Ints
    day: Ints
    hits: Bools
    usable: Bools

    @classmethod
    def of(cls, dates: pd.Series, hits: Bools, *, known: Bools | bool = True, years: Ints | int = 0) -> Timeline:
        """A stop with no date could be from any time in its year. It is scored as of January, and corrects nothing."""
        month = (12 * dates.dt.year + dates.dt.month - 1).to_numpy(float, na_value=np.nan)
        is_dated = ~np.isnan(month)
        month = np.where(is_dated, month, 12 * np.asarray(years, np.intp))
        return cls(month.astype(np.intp), dates.dt.day_of_year.fillna(0).to_numpy(np.intp), hits, is_dated & known)

    def without_fold(self, fold: int, folds: int) -> Timeline:
        return replace(self, usable=self.usable & (self.day % folds != fold))


@dataclass(frozen=True)
class Lines:
    """For each stop, a and b in logit P(hit) = a + b logit(risk)."""

    intercepts: Floats
    slopes: Floats

    def applied_to(self, risk: Floats) -> Floats:
        return expit(self.intercepts + self.slopes * _log_odds(risk))


def monthly_lines(risk: Floats, timeline: Timeline) -> Lines:
    """Each month's line is fitted to the stops of the twelve before it. The first month has no correction."""
    usable = timeline.usable
    steps, month, hits = np.rint(_log_odds(risk[usable]) / _STEP), timeline.month[usable], timeline.hits[usable]
    distinct, place = np.unique(timeline.month, return_inverse=True)
    lines = np.tile([0.0, 1.0], (len(distinct), 1))
    for line, current in zip(lines, distinct, strict=True):
        recent = (month < current) & (month >= current - WINDOW_MONTHS)
        if recent.any():
            step, levels = pd.factorize(steps[recent])
            line += _correction(_STEP * levels, np.bincount(step), np.bincount(step, hits[recent]))
    return Lines(lines[place, 0], lines[place, 1])


def _correction(log_odds: Floats, stops: Ints, found: Floats) -> Floats:
    """What to add to the intercept and to the slope. The prior is on the line's height at the middle of the stops."""
    middle = np.average(log_odds, weights=stops)
    x = np.column_stack([np.ones(len(log_odds)), log_odds - middle])
    fit = fit_signed_logit(x, found, False, trials=stops, penalty=1 / _PRIOR_VARIANCE, offset=log_odds)
    height, slope = fit.coefficients
    return np.array([height - slope * middle, slope])


def _log_odds(risk: Floats) -> Floats:
    return logit(risk.clip(_EDGE, 1 - _EDGE))

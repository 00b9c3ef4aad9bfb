"""How far a unit's log odds depart from those expected of it, going by its own stops alone.

The answer for each unit is a confidence distribution, held as its quantiles at the normal `SCORES`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri, softmax

from core.arrays import Bools, Floats, Ints

SCORES = np.linspace(-7, 7, 57)
MASSES = softmax(-(SCORES**2) / 2)
_STEP = 0.1
_LOG_ODDS = np.arange(-120, 121) * _STEP
_SHIFTS = np.linspace(-16, 16, 129)
_HALVINGS = 24
# With this added to the hits and to the misses, the likelihood ratio's tail is close to the exact mid-p tail.
_MID_P = 1 / 6


@dataclass(frozen=True)
class Departures:
    """A row of `quantiles` for each unit. `noise` is its variance, were the unit like its peers."""

    quantiles: Floats
    noise: Floats

    @property
    def estimate(self) -> Floats:
        return self.quantiles[:, len(SCORES) // 2]

    def widened(self, variance: Floats) -> Departures:
        """By an independent, normal error in what was expected."""
        estimate = self.estimate[:, None]
        reach = np.hypot(self.quantiles - estimate, np.sqrt(variance)[:, None] * SCORES)
        return Departures(estimate + np.sign(SCORES) * reach, self.noise + variance)


@dataclass(frozen=True)
class Tally:
    """Each unit's `hits`, and how many of its stops were expected to have each of a grid of log odds."""

    stops_at: Floats
    hits: Floats

    @classmethod
    def of(cls, log_odds: Floats, hits: Bools, units: Ints, count: int) -> Tally:
        """`units` run from 0 to below `count`. A stop is shared between the two nearest points of the grid."""
        position = ((log_odds - _LOG_ODDS[0]) / _STEP).clip(0, len(_LOG_ODDS) - 1.001)
        cell, above, size = units * len(_LOG_ODDS) + position.astype(np.intp), position % 1, count * len(_LOG_ODDS)
        stops_at = np.bincount(cell, 1 - above, size) + np.bincount(cell + 1, above, size)
        return cls(stops_at.reshape(count, -1), np.bincount(units, hits, count))

    @property
    def stops(self) -> Floats:
        return self.stops_at.sum(axis=1)

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.stops_at + other.stops_at, self.hits + other.hits)

    def with_more_of_each(self, added: Floats | float) -> Tally:
        """So many more hits, and as many more misses."""
        return Tally(self.stops_at * (1 + 2 * added / self.stops)[:, None], self.hits + added)

    def best_shift(self) -> Floats:
        """What each unit's log odds must gain for its expected hits to equal its hits."""
        shift, step = np.zeros(len(self.hits)), _SHIFTS[-1]
        for _ in range(_HALVINGS):
            step /= 2
            shift += step * np.sign(self.hits - (self.stops_at * self._chances(shift)).sum(axis=1))
        return shift

    def information(self, shift: Floats) -> Floats:
        chances = self._chances(shift)
        return (self.stops_at * chances * (1 - chances)).sum(axis=1)

    def quantiles(self) -> Floats:
        """The shifts at which the signed root of the likelihood ratio equals each of the `SCORES`."""
        best = self.best_shift()
        peak = self.hits * best - (self.stops_at * np.logaddexp(0, _LOG_ODDS + best[:, None])).sum(axis=1)
        heights = self.hits[:, None] * _SHIFTS - self.stops_at @ np.logaddexp(0, _LOG_ODDS[:, None] + _SHIFTS)
        roots = np.sign(_SHIFTS - best[:, None]) * np.sqrt(2 * (peak[:, None] - heights).clip(0))
        return np.array([np.interp(SCORES, own, _SHIFTS) for own in roots])

    def _chances(self, shift: Floats) -> Floats:
        return expit(_LOG_ODDS + shift[:, None])


def in_rate(stops: Tally) -> Departures:
    return Departures(stops.with_more_of_each(_MID_P).quantiles(), 1 / stops.information(np.zeros(len(stops.hits))))


def in_gap(group: Tally, reference: Tally) -> Departures:
    """The group's departure less the reference's, so a habit that touches both alike counts for nothing."""
    both = group + reference
    # Shared by size, what is added draws the two sides together. A side with no hit would otherwise seem too certain.
    first, second = (side.with_more_of_each(side.stops / both.stops).quantiles() for side in (group, reference))
    habit = both.with_more_of_each(_MID_P).best_shift()
    noise = 1 / group.information(habit) + 1 / reference.information(habit)
    return Departures(np.array([_difference(*pair) for pair in zip(first, second, strict=True)]), noise)


def _difference(first: Floats, second: Floats) -> Floats:
    differences = np.subtract.outer(first, second).ravel()
    order = np.argsort(differences, kind="stable")
    masses = np.outer(MASSES, MASSES).ravel()[order]
    below = (np.cumsum(masses) - masses / 2).clip(1e-15, 1 - 1e-15)
    return np.interp(SCORES, ndtri(below), differences[order])

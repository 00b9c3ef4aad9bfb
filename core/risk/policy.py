"""The one threshold-policy curve: what is recovered if only the highest-scoring stops are made.

Among tied scores the curve is the expectation over all orders, a straight line, so row order cannot matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Bools, Floats, Ints
from core.uncertainty import Interval, bootstrap, sampling_units


@dataclass(frozen=True)
class RecoveryCurve:
    """The shares of all stops made, and of all hits recovered, as the threshold falls. Both start at 0."""

    stops: Floats
    hits: Floats

    def recovered(self, share_of_stops: ArrayLike) -> Floats:
        return np.interp(np.asarray(share_of_stops), self.stops, self.hits)

    def stops_needed(self, share_of_hits: ArrayLike) -> Floats:
        """The smallest share of stops that recovers this share, above 0, of the hits."""
        share = np.asarray(share_of_hits)
        after = np.searchsorted(self.hits, share).clip(1, len(self.hits) - 1)
        part = (share - self.hits[after - 1]) / (self.hits[after] - self.hits[after - 1])
        return self.stops[after - 1] + part * (self.stops[after] - self.stops[after - 1])

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.hits, self.stops))


def recovery_curve(score: ArrayLike, hits: ArrayLike, weights: Floats | None = None) -> RecoveryCurve:
    found = np.asarray(hits, dtype=bool)
    return _curve(
        _segments(np.asarray(score, dtype=float), found), found, np.ones(len(found)) if weights is None else weights
    )


def expected_recovery_curve(score: Floats, risk: Floats) -> RecoveryCurve:
    """Where outcomes are unknown, each stop is part hit and part miss."""
    return recovery_curve(np.tile(score, 2), np.arange(2 * len(risk)) < len(risk), np.r_[risk, 1 - risk])


def recovery_intervals(
    score: Floats,
    hits: Bools,
    clusters: Ints | None,
    shares_of_stops: Sequence[float],
    shares_of_hits: Sequence[float],
    seed: int,
) -> tuple[list[Interval], list[Interval]]:
    """`recovered` at each share of stops and `stops_needed` at each share of hits, with bootstrap intervals."""
    segment, unit = _segments(score, hits), sampling_units(clusters, len(hits))
    # Rows that are alike in every way that matters are resampled as one.
    _, kept, rows = np.unique((segment * len(hits) + unit) * 2 + hits, return_index=True, return_counts=True)
    segment, found = segment[kept], hits[kept]

    def points(weights: Floats) -> Floats:
        curve = _curve(segment, found, weights * rows)
        return np.r_[curve.recovered(shares_of_stops), curve.stops_needed(shares_of_hits)]

    intervals = bootstrap(points, len(kept), unit[kept], seed=seed)
    return intervals[: len(shares_of_stops)], intervals[len(shares_of_stops) :]


def threshold_for_hits(score: Floats, hits: Bools, share_of_hits: float) -> float:
    """The highest threshold T such that stops with score >= T hold this share of the hits."""
    return threshold_for_stops(score[hits], share_of_hits)


def threshold_for_stops(score: Floats, share_of_stops: float) -> float:
    """The highest threshold T such that at least this share of stops has score >= T."""
    made = max(1, int(np.ceil(share_of_stops * len(score) - 1e-9)))
    return float(np.partition(score, -made)[-made])


def _segments(score: Floats, hits: Bools) -> Ints:
    """Number the curve's straight pieces from the top: each tied score with a hit, and each run between."""
    with_hits = np.unique(-score[hits])
    return np.searchsorted(with_hits, -score, "left") + np.searchsorted(with_hits, -score, "right")


def _curve(segment: Ints, hits: Bools, weights: Floats) -> RecoveryCurve:
    made = np.bincount(segment, weights)
    found = np.bincount(segment[hits], weights[hits], minlength=len(made))
    stops, recovered = (np.r_[0, np.cumsum(counts)] for counts in (made, found))
    return RecoveryCurve(stops / stops[-1], recovered / recovered[-1])

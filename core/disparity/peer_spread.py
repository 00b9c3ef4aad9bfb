"""A unit's departure, set against the spread of its peers' departures.

Peers differ for innocent reasons that no record shows. Their true departures are taken to be Normal(m, s^2), with m
and s integrated out, given the other units.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, softmax

from core.arrays import Floats
from core.disparity.departures import MASSES, SCORES, Departures

MIN_PEERS = 6
_ROUNDS = 5
_NEGLIGIBLE = 1e-4
_SPREADS = np.geomspace(0.005, 5, 60)
# Without room for a few real outliers, they would hide each other by widening s, and be shrunk as if by chance.
_OUTLYING_SHARE, _OUTLYING_VARIANCE = 0.05, 1.5**2


@dataclass(frozen=True)
class PeerSpread:
    """What the others imply of each unit's departure: a mixture of normals, with a column for each spread s."""

    departures: Departures
    belief: Floats
    centre: Floats
    variance: Floats

    @classmethod
    def of(cls, departures: Departures, *, max_noise: float, usual_spread: float = np.inf) -> PeerSpread | None:
        """Only units with at most `max_noise` say anything of the spread, and there is no answer if those are too few.

        s has a half-normal prior with the scale `usual_spread`. The prior of m is flat.
        """
        departure, noise = departures.estimate, departures.noise
        informative = noise <= max_noise
        if informative.sum() < MIN_PEERS:
            return None
        residual = departure[:, None] - np.median(departure[informative])
        total = noise[:, None] + _SPREADS**2
        for _ in range(_ROUNDS):
            ordinary, either = _log_densities(residual, total)
            precision = informative[:, None] * np.exp(ordinary - either).clip(1e-12) / total
            residual = residual - (precision * residual).sum(axis=0) / precision.sum(axis=0)

        def of_the_others(term: Floats) -> Floats:
            return term.sum(axis=0) - term

        weight = of_the_others(precision)
        # A unit's own pull on the centre is taken back out of the others' fit.
        refit = (precision * residual) ** 2 / weight / 2
        evidence = of_the_others(informative[:, None] * _log_densities(residual, total)[1]) + refit - np.log(weight) / 2
        centre = of_the_others(precision * departure[:, None]) / weight
        prior = np.log(_SPREADS) - (_SPREADS / usual_spread) ** 2 / 2
        return cls(departures, softmax(evidence + prior, axis=1), centre, _SPREADS**2 + 1 / weight)

    def p_values(self) -> Floats:
        """The chance that an ordinary peer would seem to depart as far upward."""
        tails = [
            MASSES @ ndtr((centre - quantiles[:, None]) / np.sqrt(variance)) @ belief
            for quantiles, belief, centre, variance in self._each_unit()
        ]
        return np.clip(tails, 0, 1)

    def shrunken(self) -> Floats:
        """Each departure, drawn toward the peers' as far as its noise warrants: the value, then its 95% interval."""
        return np.transpose([_posterior_quantiles(*unit) for unit in self._each_unit()])

    def _each_unit(self) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
        return zip(self.departures.quantiles, self.belief, self.centre, self.variance, strict=True)

    def detectable(self, level: float) -> float:
        """The departure at which a unit of middling size would have a p-value under `level` four times in five."""
        unit = np.argsort(self.departures.noise, kind="stable")[len(self.belief) // 2]
        noise = self.departures.noise[unit]

        def excess_tail(departure: float) -> float:
            return (
                self.belief[unit] @ ndtr((self.centre[unit] - departure) / np.sqrt(self.variance[unit] + noise)) - level
            )

        return float(brentq(excess_tail, -1000, 1000) + ndtri(0.8) * np.sqrt(noise))


def _log_densities(residual: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Of being an ordinary unit with this residual, and of being any unit with it. A constant is left out."""
    ordinary, outlying = (
        np.log(share) - (np.log(variance + extra) + residual**2 / (variance + extra)) / 2
        for share, extra in ((1 - _OUTLYING_SHARE, 0), (_OUTLYING_SHARE, _OUTLYING_VARIANCE))
    )
    return ordinary, np.logaddexp(ordinary, outlying)


def _posterior_quantiles(quantiles: Floats, belief: Floats, centre: Floats, variance: Floats) -> Floats:
    """The likelihood keeps its own shape, which is far from normal where a unit's stops are nearly all hits."""
    around_peers = belief @ centre + np.outer(np.sqrt(np.r_[belief @ variance, _OUTLYING_VARIANCE]), SCORES)
    edges = np.unique(np.r_[quantiles, around_peers.ravel()])
    edges = edges[(edges >= quantiles[0]) & (edges <= quantiles[-1])]
    middles = (edges[1:] + edges[:-1]) / 2
    likely = belief > _NEGLIGIBLE
    prior = np.log(np.exp(_log_densities(middles[:, None] - centre[likely], variance[likely])[1]) @ belief[likely])
    masses = softmax(prior - np.interp(middles, quantiles, SCORES) ** 2 / 2 + np.log(np.diff(edges)))
    return np.interp([0.5, 0.025, 0.975], np.r_[0, np.cumsum(masses)], edges)

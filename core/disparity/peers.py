"""Each officer or district against the peers who made like stops."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.arrays import Bools, Floats, Ints
from core.disparity.departures import Tally, in_gap, in_rate
from core.disparity.peer_spread import MIN_PEERS, PeerSpread
from core.risk.flexible_logit import FlexibleLogit

MIN_STOPS = 50
MIN_PEER_STOPS = 20
MIN_COVERED = 0.8
MIN_STOPS_A_SIDE = 20
_MIN_OF_EACH_OUTCOME = 30
_PRIOR_VARIANCE = 4.0
_FOLDS = 10
_MAX_NOISE_IN_RATE, _MAX_NOISE_IN_GAP = 0.25, 1.0  # about four expected hits; about two on each side
# Habits may differ by any amount. Gaps have less innocent reason to, so it takes evidence to show that they do.
_USUAL_SPREAD_IN_GAP = 0.25
_SIDES = ("group", "reference")
_COUNTS = ["stops", "hits", "expected"]
_OF_THE_TEST = ["p_value", "odds_ratio", "odds_ratio_low", "odds_ratio_high"]


@dataclass(frozen=True)
class Standing:
    """`table` has a row for each unit that could be compared. Its `odds_ratio` to the peers is shrunken."""

    table: pd.DataFrame
    spread: PeerSpread | None = None


class Expectations:
    """What peers would have had in each unit's stops, by a logit that was fitted without the unit.

    Each of `kinds` sorts the stops, as by district. A unit needs 50 stops, four fifths of them of kinds that others
    made at least 20 of. Unit -1 is every stop that has none: a peer, but never compared.
    """

    def __init__(self, covariates: pd.DataFrame, hits: Bools, units: Ints, kinds: Sequence[Ints]) -> None:
        self._hits, self._units, self._kinds = hits, units + 1, kinds
        stops = np.bincount(self._units, minlength=1)
        covered = np.ones(len(hits), bool)
        for kind in kinds:
            covered &= self._own_and_peers(kind, np.ones(len(hits)))[1] >= MIN_PEER_STOPS
        self._compared = (stops >= MIN_STOPS) & (np.bincount(self._units, covered, 1) >= MIN_COVERED * stops)
        self._compared[0] = False
        if self._compared.sum() < MIN_PEERS or min(hits.sum(), (~hits).sum()) < _MIN_OF_EACH_OUTCOME:
            self._compared[:], self._log_odds = False, np.zeros(len(hits))
            return
        # Dealt out by size, so that the largest units are in different folds.
        folds = np.argsort(np.argsort(-stops, kind="stable"))[self._units] % _FOLDS
        self._log_odds = FlexibleLogit(covariates).held_out_log_odds(hits, _PRIOR_VARIANCE, folds)

    def rates(self) -> Standing:
        """With each unit's `stops`, `hits` and `expected` hits."""
        everyone = np.ones(len(self._hits), bool)
        counts = self._counts(everyone)[self._compared]
        if counts.empty:
            return _standing(counts, None)
        departures = in_rate(self._tally(everyone, self._compared)).widened(self._error_variance()[self._compared])
        return _standing(counts, PeerSpread.of(departures, max_noise=_MAX_NOISE_IN_RATE))

    def with_local_patterns(self, covariates: pd.DataFrame) -> Expectations:
        """Also allowing for what lies within units, such as a district's hot spots. That has to be learnt from the
        unit's own stops, so these expectations suit gaps, and not rates.
        """
        refined = copy(self)
        if self._compared.any():
            x = covariates.add_prefix(" ").assign(peers=self._log_odds, unit=pd.Categorical(self._units))
            # By content, so that the order of the rows does not matter.
            folds = pd.util.hash_pandas_object(x.round({"peers": 2}), index=False).to_numpy() % _FOLDS
            refined._log_odds = FlexibleLogit(x).held_out_log_odds(self._hits, _PRIOR_VARIANCE, folds.astype(np.intp))
        return refined

    def gaps(self, in_group: Bools, in_reference: Bools, *, either_way: bool) -> Standing:
        """With those counts for each side, as `group_stops`, `reference_stops` and so on.

        The test is whether the unit's gap is wider than its peers': with the group's rate the higher, or `either_way`.
        """
        group, reference = self._counts(in_group), self._counts(in_reference)
        compared = self._compared & (np.minimum(group["stops"], reference["stops"]).to_numpy() >= MIN_STOPS_A_SIDE)
        counts = group.add_prefix("group_").join(reference.add_prefix("reference_"))[compared]
        if counts.empty:
            return _standing(counts, None)
        departures = in_gap(self._tally(in_group, compared), self._tally(in_reference, compared))
        spread = PeerSpread.of(departures, max_noise=_MAX_NOISE_IN_GAP, usual_spread=_USUAL_SPREAD_IN_GAP)
        standing = _standing(counts, spread)
        return replace(standing, table=standing.table.assign(p_value=_if_wider(standing.table, either_way=either_way)))

    def _own_and_peers(self, kind: Ints, amounts: Floats) -> tuple[Floats, Floats]:
        """For each stop, the total of the `amounts` in its unit's stops of that kind, and in everyone else's."""
        cell = pd.factorize(self._units * (kind.max(initial=0) + 1) + kind)[0]
        own = np.bincount(cell, amounts)[cell].astype(float)
        return own, np.bincount(kind, amounts)[kind] - own

    def _error_variance(self) -> Floats:
        """Of each unit's expected log odds. It is large where few peers made stops of the unit's kinds."""
        chances = expit(self._log_odds)
        information, variance = chances * (1 - chances), np.zeros(len(self._compared))
        for kind in self._kinds:
            own, peers = self._own_and_peers(kind, information)
            variance += np.bincount(self._units, information * own / (peers + 1 / _PRIOR_VARIANCE))
        return variance / np.bincount(self._units, information).clip(1e-9) ** 2

    def _counts(self, rows: Bools) -> pd.DataFrame:
        units, size = self._units[rows], len(self._compared)
        stops, hits = (np.bincount(some, minlength=size) for some in (units, units[self._hits[rows]]))
        expected: Floats = np.bincount(units, expit(self._log_odds[rows]), size).astype(float)
        return pd.DataFrame(dict(zip(_COUNTS, (stops, hits, expected), strict=True)), np.arange(size) - 1)

    def _tally(self, rows: Bools, compared: Bools) -> Tally:
        rows = rows & compared[self._units]
        number = np.cumsum(compared) - 1
        return Tally.of(self._log_odds[rows], self._hits[rows], number[self._units[rows]], int(compared.sum()))


def _if_wider(gaps: pd.DataFrame, *, either_way: bool) -> Floats:
    """The p-value, or 1. Among peers who all treat the sides differently, an even-handed unit departs from them too."""
    own, peers = (
        np.subtract(*(logit((gaps[f"{side}_{hits}"] + 0.5) / (gaps[f"{side}_stops"] + 1)) for side in _SIDES))
        for hits in ("hits", "expected")
    )
    upward = gaps["p_value"].to_numpy(float)
    if not either_way:
        return np.where(own > np.abs(peers), upward, 1.0)
    return np.where(np.abs(own) > np.abs(peers), 2 * np.where(own > 0, upward, 1 - upward), 1.0).clip(max=1)


def _standing(counts: pd.DataFrame, spread: PeerSpread | None) -> Standing:
    if spread is None:
        return Standing(counts[:0].assign(**dict.fromkeys(_OF_THE_TEST, np.nan)))
    figures = [spread.p_values(), *np.exp(spread.shrunken())]
    return Standing(counts.assign(**dict(zip(_OF_THE_TEST, figures, strict=True))), spread)

"""A cut-off for clearing stops without review, with a guarantee."""

import numpy as np
from scipy.special import bdtr

from core.arrays import Bools, Floats
from core.ras.audit.sampling import StratifiedSample

_SHARES = np.arange(1, 41) / 40
# A sequence of tests starts where this many unlawful stops would be drawn, were the limit just met.
_STARTS = (5, 10, 20)


def certified_cutoff(
    sample: StratifiedSample, doubtful: Bools, risk: Floats, limit: float, confidence: float
) -> float | None:
    """The highest risk found at or below which under `limit` of the stops are `doubtful`, or None.

    With probability `confidence`, no cut-off is given that breaks this. A stop with a risk of NaN is never cleared.

    Candidates are set by the risks alone. If one cleared N stops and broke the limit, then a sample at rate r would
    hold at least r N `limit` doubtful ones on average. Their count is a sum of independent trials, so its lower tail is
    at most the binomial's (Hoeffding, 1956). Candidates are tested in order until one fails, from up to three starts
    that share the chance of error (Angelopoulos and others' Learn then Test).
    """
    if not len(known := np.sort(risk[~np.isnan(risk)])):
        return None
    candidates, (used, rate) = np.unique(np.quantile(known, _SHARES, method="lower")), sample.at_one_rate()
    expected = rate * limit * np.searchsorted(known, candidates, "right")
    found = (risk[sample.rows[used & doubtful], None] <= candidates).sum(axis=0)
    chances = np.where(found <= expected - 1, bdtr(found, used.sum(), expected / used.sum()), 1)
    starts = set(np.searchsorted(expected, _STARTS).tolist()) - {len(candidates)}
    passed = np.r_[chances <= (1 - confidence) / max(len(starts), 1), False]
    ends = [start + int(passed[start:].argmin()) - 1 for start in starts if passed[start]]
    return float(candidates[max(ends)]) if ends else None

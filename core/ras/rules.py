"""Rules that end stops made for certain main reasons (the paper's appendix E1)."""

import numpy as np
import pandas as pd

from core.arrays import Bools, Floats


def greedy_order(reasons: pd.Series, unlawful: Bools, min_stops: int = 1) -> list[str]:
    """At each step, the reason whose removal leaves the lowest unlawful share (equation E3).

    Stops with no reason, or with one of under `min_stops` stops, are never removed.
    """
    table = pd.Series(unlawful, reasons.index).groupby(reasons.astype(object)).agg(["size", "sum"])
    table = table[table["size"] >= min_stops]
    sizes, bad = (table[name].to_numpy(float) for name in ("size", "sum"))
    stops, total, left, order = len(unlawful), unlawful.sum(), np.ones(len(table), bool), []
    while (possible := left & (sizes < stops)).any():
        best = np.where(possible, (total - bad) / np.maximum(stops - sizes, 1), np.inf).argmin()
        stops, total, left[best] = stops - sizes[best], total - bad[best], False
        order.append(table.index[best])
    return order


def removal_steps(reasons: pd.Series, order: list[str]) -> Floats:
    """The step, from 1, at which each stop goes. It is infinite for one that never does."""
    return (
        reasons.astype(object)
        .map({reason: step for step, reason in enumerate(order, 1)})
        .astype(float)
        .fillna(np.inf)
        .to_numpy()
    )


def share_when_retaining(steps: Floats, unlawful: Bools, retained: Floats, weights: Floats) -> Floats:
    """The unlawful share if only the stops that go last are kept. Those that go together count in proportion."""
    rank = np.unique(-steps, return_inverse=True)[1]
    kept, bad = (np.r_[0, np.cumsum(np.bincount(rank, own))] / weights.sum() for own in (weights, weights * unlawful))
    return np.interp(retained, kept, bad) / retained

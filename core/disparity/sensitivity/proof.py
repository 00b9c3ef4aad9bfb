"""An upper bound on the objective over all feasible risks, whatever the search found.

Each bound replaces the objective by a function that is no smaller and is linear in what each row gains and loses.
That is maximised exactly, as a fractional knapsack. The search's plan only chooses where the bound is tight.
"""

import heapq
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar

from core.arrays import Floats
from core.disparity.sensitivity.search import Objective, best_in_quadrant, climb, furthest_shift
from core.disparity.sensitivity.strata import Strata, planned_risks

_TOLERANCE = 2e-5
_ROUNDING = 1e-10
_MAX_SPLITS, _MAX_STEPS = 60, 40

# For a stratum, whether risk is added, and some of its rows: what each unit of change to them is worth.
Worth = Callable[[int, bool, np.ndarray], Floats]


def proved_maximum(strata: Strata, objective: Objective, budget: float, attained: float) -> float:
    shrinking = [(side, *best_in_quadrant(strata, objective, budget, side, 1e-8)) for side in (1.0, -1.0)]
    bounds = [_shrink_bound(strata, objective, budget, *found) for found in shrinking if found[1] > -np.inf]
    return max(bounds or [_spread_bound(strata, objective, budget, attained)]) + _ROUNDING


class _Knapsack:
    """The rows that a budget could reach. Within a stratum, worth runs one way with risk, so they lie at its ends."""

    def __init__(self, strata: Strata, budget: float, spread: bool) -> None:
        self.strata, self.budget = strata, budget
        self.queues = {}
        for stratum in range(len(strata.starts) - 1):
            rising = np.arange(strata.starts[stratum], strata.starts[stratum + 1])
            for adding in (True, False):
                rows = rising[::-1] if adding == spread else rising
                ends = np.cumsum(1 - strata.values[0, rows] if adding else strata.values[0, rows])
                count = np.searchsorted(ends, budget) + 1
                self.queues[stratum, adding] = rows[:count], ends[:count]

    def best(self, worth: Worth) -> tuple[float, Floats]:
        """The greatest total worth, and the shifts t that go with it."""
        lots = []  # worth for each unit of budget, budget, group, shift for each unit
        for group in range(len(self.strata.sizes)):
            for adding in (True, False):
                rows, ends = self.queues[2 * group, adding]
                lots.append((worth(2 * group, adding, rows), np.diff(ends, prepend=0), group, 1 if adding else -1))
            # Searched rows must lose what they gain, so their two queues advance together.
            queues = [self.queues[2 * group + 1, adding] for adding in (True, False)]
            ends = np.union1d(queues[0][1], queues[1][1])
            ends = ends[ends <= min(queues[0][1][-1], queues[1][1][-1])]
            paired = [
                worth(2 * group + 1, up, q[0][np.searchsorted(q[1], ends)])
                for up, q in zip((True, False), queues, strict=True)
            ]
            lots.append(((paired[0] + paired[1]) / 2, 2 * np.diff(ends, prepend=0), group, 0))
        rate, size = (np.concatenate([lot[column] for lot in lots]) for column in (0, 1))
        group_of, direction = (
            np.repeat([lot[column] for lot in lots], [len(lot[0]) for lot in lots]) for column in (2, 3)
        )
        order = np.argsort(-rate, kind="stable")[: np.count_nonzero(rate > 0)]
        spent = np.diff(np.cumsum(size[order]).clip(max=self.budget), prepend=0)
        shifts = np.bincount(group_of[order], direction[order] * spent, len(self.strata.sizes))
        return float(rate[order] @ spent), shifts.astype(float)


def _shrink_bound(
    strata: Strata, objective: Objective, budget: float, side: float, value: float, plan: Floats
) -> float:
    """2 sqrt(C D) <= a C + D / a, and sqrt(V) >= e . r for a unit vector e that sums to 0 in each group.

    So if a C + D / a - 2 k e . r is at most x, the root of the objective is at most k + x / (2 sqrt(V)). With a, k
    and e taken from the best plan, x is 0 but for the search's imprecision.
    """
    shifts = plan[:, 0] - plan[:, 1]
    a, k = np.sqrt((objective.d0 + objective.d @ shifts) / (objective.c0 + objective.c @ shifts)), np.sqrt(value)
    level, slopes = side * (a * objective.c0 + objective.d0 / a), side * (a * objective.c + objective.d / a)
    knapsack = _Knapsack(strata, budget, spread=False)
    excess = float(level) + _most_less_projection(knapsack, slopes, 2 * k, plan)
    flattest, zeros = np.zeros_like(plan), np.zeros(len(plan))
    climb(strata, Objective(1.0, zeros, 1.0, zeros), flattest, budget, 1.0, 1e-8)
    least_root = -_most_less_projection(knapsack, zeros, 1.0, flattest)
    return float((k + max(0.0, excess) / (2 * least_root)) ** 2) if least_root > 0 else np.inf


def _most_less_projection(knapsack: _Knapsack, slopes: Floats, weight: float, plan: Floats) -> float:
    """The greatest slopes . t - weight e . r, where e is along the plan's risks less their groups' means."""
    strata = knapsack.strata
    groups = np.split(planned_risks(strata, plan, False), strata.starts[2:-1:2])
    # The knapsack needs e to rise with risk in each stratum, which rounding could upset.
    strata_risks = np.split(np.concatenate(groups), strata.starts[1:-1])
    e = np.concatenate([np.sort(part) - groups[stratum // 2].mean() for stratum, part in enumerate(strata_risks)])
    e *= weight / np.linalg.norm(e)
    gain, _ = knapsack.best(lambda stratum, adding, rows: (1 if adding else -1) * (slopes[stratum // 2] - e[rows]))
    return float(gain - e @ strata.values[0])


def _spread_bound(strata: Strata, objective: Objective, budget: float, attained: float) -> float:
    """Here the factors never share a sign. With C and D their sizes, C D / V is the least over a of
    h(a) = (a C + D / a)^2 / 4V. Over a range of a, the curve (a, 1/a) lies in a triangle, at whose corners h is least.
    """
    c0, c = np.sign(objective.c0) * objective.c0, np.sign(objective.c0) * objective.c
    d0, d = np.sign(objective.d0) * objective.d0, np.sign(objective.d0) * objective.d
    (c_low, c_high), (d_low, d_high) = (
        [level + slopes @ furthest_shift(strata, way * slopes, budget) for way in (-1, 1)]
        for level, slopes in ((c0, c), (d0, d))
    )
    if min(c_low, d_low) <= 0:
        return 0.0
    knapsack, known = _Knapsack(strata, budget, spread=True), {}

    def least(a: float) -> float:
        if a not in known:
            known[a] = _least_ratio(knapsack, (a * c0 + d0 / a) / 2, (a * c + d / a) / 2)
        return known[a]

    def node(low: float, high: float) -> tuple[float, float, float]:
        inset = 4 * low * high / (low + high) ** 2
        return min(least(low), least(high), inset * least(np.sqrt(low * high))), low, high

    ranges = [node(np.sqrt(d_low / c_high), np.sqrt(d_high / c_low))]
    for _ in range(_MAX_SPLITS):
        bound, low, high = ranges[0]
        if bound >= min(-attained, *known.values()) - _TOLERANCE:
            break
        heapq.heapreplace(ranges, node(low, np.sqrt(low * high)))
        heapq.heappush(ranges, node(np.sqrt(low * high), high))
    return -ranges[0][0]


def _least_ratio(knapsack: _Knapsack, level: float, slopes: Floats) -> float:
    """A lower bound on L^2 / V, where L = level + slopes . t, by the steps of Frank and Wolfe.

    For any q and centres z: L^2 / V >= 2 q L - q^2 V; V <= sum (r - z)^2; and each square lies under its chords
    from p to 0 and to 1. `point` holds t and the change in the sum of squared risks.
    """
    strata = knapsack.strata

    def parts(point: Floats) -> tuple[float, float]:
        t = point[:-1]
        return float(level + slopes @ t), strata.spreads.sum() + point[-1] - t @ (2 * strata.means + t / strata.sizes)

    def ratio(point: Floats) -> float:
        length, spread = parts(point)
        return length**2 / spread if spread > 0 else np.inf

    point, bound = np.zeros(len(slopes) + 1), 0.0
    for _ in range(_MAX_STEPS):
        q, offsets = np.divide(*parts(point)), point[:-1] / strata.sizes
        tilt = 2 * (strata.means + offsets) + 2 * slopes / q

        def worth(stratum: int, adding: bool, rows: np.ndarray, tilt: Floats = tilt) -> Floats:
            return (1 if adding else -1) * (adding + strata.values[0, rows] - tilt[stratum // 2])

        gain, shifts = knapsack.best(worth)
        bound = max(bound, 2 * q * level - q**2 * (strata.spreads.sum() + strata.sizes @ offsets**2 + gain))
        if ratio(point) - bound < _TOLERANCE:
            break
        direction = np.r_[shifts, gain + tilt @ shifts] - point
        along = minimize_scalar(lambda s, x=point, v=direction: ratio(x + s * v), bounds=(0, 1)).x
        point = point + along * direction
    return float(bound)

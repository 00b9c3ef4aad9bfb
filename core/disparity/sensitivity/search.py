"""The best plan that can be found: budget is passed between amounts, in ever finer steps.

When shrinking, sqrt(C D) is concave and sqrt(V) convex, so a local best is the global best in its quadrant of
(C, D). When spreading there are many local bests, so the search starts from many plans.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from core.arrays import Floats
from core.disparity.sensitivity.strata import ADDED, MOVED, TAKEN, Strata, inlined, room, stratum_spread

# An amount with almost no room lets budget through in a trickle, which could go on improving for minutes.
_MAX_SWEEPS = 200


class Objective(NamedTuple):
    """(c0 + c . t) (d0 + d . t) / V, to be maximised. One factor's sign says which end of the range is sought."""

    c0: float
    c: Floats
    d0: float
    d: Floats


def objective_for(strata: Strata, group: int, reference: int, sign: int) -> Objective:
    """beta = (s_group - s_reference) + sign * objective."""
    d = np.zeros(len(strata.sizes))
    d[[group, reference]] = 1 / strata.sizes[group], -1 / strata.sizes[reference]
    gap = strata.means[group] - strata.means[reference]
    return Objective(-sign * strata.covariance, sign * strata.search_rates, float(gap), d)


@njit(cache=True)
def furthest_shift(strata: Strata, slopes: Floats, budget: float) -> Floats:
    """The shifts t that maximise slopes . t."""
    shifts = np.zeros(len(slopes))
    for group in np.argsort(-np.abs(slopes), kind="stable"):
        amount = min(budget, room(strata, 2 * group, int(slopes[group] > 0)))
        shifts[group] = amount if slopes[group] > 0 else -amount
        budget -= amount
    return shifts


@njit(cache=True)
def into_quadrant(strata: Strata, objective: Objective, side: float, budget: float) -> tuple[bool, Floats]:
    """Whether shifts exist that give both factors the sign of `side`, and the ones that go deepest."""
    c_unit, d_unit = side / np.abs(objective.c).max(), side / np.abs(objective.d).max()
    c0, c, d0, d = objective.c0 * c_unit, objective.c * c_unit, objective.d0 * d_unit, objective.d * d_unit
    for_d, for_c = furthest_shift(strata, d, budget), furthest_shift(strata, c, budget)
    if c0 + (c * for_c).sum() <= 0 or d0 + (d * for_d).sum() <= 0:
        return False, for_c
    # Bisect on the weight of the first factor, for the two corners between which the factors are equal.
    low, high = 0.0, 1.0
    for _ in range(50):
        weight = (low + high) / 2
        shifts = furthest_shift(strata, weight * c + (1 - weight) * d, budget)
        if c0 - d0 + ((c - d) * shifts).sum() < 0:
            low, for_d = weight, shifts
        else:
            high, for_c = weight, shifts
    behind, ahead = c0 - d0 + ((c - d) * for_d).sum(), c0 - d0 + ((c - d) * for_c).sum()
    share = min(1.0, max(0.0, behind / (behind - ahead))) if ahead > behind else 0.0
    shifts = for_d + share * (for_c - for_d)
    return min(c0 + (c * shifts).sum(), d0 + (d * shifts).sum()) > 0, shifts


@njit(cache=True, error_model="numpy")
def climb(strata: Strata, objective: Objective, plan: Floats, budget: float, side: float, precision: float) -> float:
    """Improve `plan` in place, and give its objective. `side` is the quadrant to shrink in, or 0 to spread."""
    groups, spread = len(plan), side == 0
    # The last row holds the unspent budget, as if it were one more amount.
    amounts, limits = np.zeros((groups + 1, 3)), np.zeros((groups + 1, 3))
    amounts[:groups], parts = plan, np.zeros(2 * groups + 1)
    for g in range(groups):
        limits[g, ADDED], limits[g, TAKEN] = room(strata, 2 * g, 1), room(strata, 2 * g, 0)
        limits[g, MOVED] = min(room(strata, 2 * g + 1, 0), room(strata, 2 * g + 1, 1))
        for kind in range(3):
            amounts[g, kind] = min(amounts[g, kind], limits[g, kind])
        for stratum in (2 * g, 2 * g + 1):
            parts[stratum] = stratum_spread(strata, stratum, amounts, spread)
    amounts[groups, 0], limits[groups, 0] = max(0.0, budget - amounts.sum() - amounts[:, MOVED].sum()), np.inf
    best, step, sweeps = _value(objective, amounts, parts, side), budget, 0
    while step > precision * budget:
        improved = False
        for source in range(3 * groups + 1):
            for target in range(3 * groups + 1):
                g, kind, h, other = source // 3, source % 3, target // 3, target % 3
                price, other_price = 1 + (kind == MOVED), 1 + (other == MOVED)
                passed = min(step, price * amounts[g, kind], other_price * (limits[h, other] - amounts[h, other]))
                if passed <= 0 or source == target:
                    continue
                giver, taker = 2 * g + (kind == MOVED), 2 * h + (other == MOVED)
                before = amounts[g, kind], amounts[h, other], parts[giver], parts[taker]
                amounts[g, kind] -= passed / price
                amounts[h, other] += passed / other_price
                for stratum in (giver, taker):
                    if stratum < 2 * groups:
                        parts[stratum] = stratum_spread(strata, stratum, amounts, spread)
                value = _value(objective, amounts, parts, side)
                if value > best + 1e-3 * precision**2 * abs(best) + 1e-14 * abs(best):
                    best, improved = value, True
                else:
                    amounts[g, kind], amounts[h, other], parts[giver], parts[taker] = before
        sweeps += 1
        if not improved or sweeps == _MAX_SWEEPS:
            step, sweeps = step / 2, 0
    plan[:] = amounts[:groups]
    return best


@inlined
def _value(objective: Objective, amounts: Floats, parts: Floats, side: float) -> float:
    first, second, spread = objective.c0, objective.d0, 0.0
    for g in range(len(amounts) - 1):
        shift = amounts[g, ADDED] - amounts[g, TAKEN]
        first, second = first + objective.c[g] * shift, second + objective.d[g] * shift
        spread += parts[2 * g] + parts[2 * g + 1]
    return first * second / spread if spread > 0 and first * side >= 0 else -np.inf


@njit(cache=True)
def best_in_quadrant(
    strata: Strata, objective: Objective, budget: float, side: float, precision: float
) -> tuple[float, Floats]:
    """The best shrinking plan where both factors have the sign of `side`; -inf if no plan gets there."""
    reachable, shifts = into_quadrant(strata, objective, side, budget)
    plan = np.zeros((len(shifts), 3))
    plan[:, ADDED], plan[:, TAKEN] = np.maximum(shifts, 0), np.maximum(-shifts, 0)
    return (climb(strata, objective, plan, budget, side, precision) if reachable else -np.inf), plan


@njit(cache=True, nogil=True)
def best_plan(
    strata: Strata, objective: Objective, budget: float, starts: Floats, precision: float
) -> tuple[float, Floats, bool]:
    """The highest objective found, its plan, and whether that plan spreads. `starts` are plans to spread from."""
    best, chosen = best_in_quadrant(strata, objective, budget, 1.0, precision)
    value, plan = best_in_quadrant(strata, objective, budget, -1.0, precision)
    if value > best:
        best, chosen = value, plan
    if best > -np.inf:
        return best, chosen, False
    for start in starts:
        plan = start.copy()
        value = climb(strata, objective, plan, budget, 0.0, precision)
        if value > best:
            best, chosen = value, plan
    return best, chosen, True

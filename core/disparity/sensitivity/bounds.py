"""The range of each group's risk-adjusted coefficient."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from core.arrays import Bools, Floats, Ints
from core.disparity.sensitivity.proof import proved_maximum
from core.disparity.sensitivity.search import best_plan, objective_for
from core.disparity.sensitivity.strata import MOVED, cost_of_no_spread, planned_risks, stratify
from core.estimators.result import Result
from core.report.charts import STYLES, Axis, Chart, Guide, Series

MAX_GROUPS = 50
LOW, HIGH = -1, 1
# One row's risk matters less in a larger sample, and so does the choice among local bests.
_ROWS_TIMES_STARTS, _MAX_RANDOM_STARTS = 100_000, 200


@dataclass(frozen=True)
class End:
    """One end of a range, and the plan that attains it. An infinite end has no plan."""

    value: float
    plan: Floats | None = None
    spreads: bool = False


class Sensitivity:
    """Groups are numbered from 0. A `quick` search is coarser and starts from fewer plans, for bootstrap draws."""

    def __init__(self, group: Ints, searched: Bools, risk: Floats, reference: int, *, quick: bool = False) -> None:
        self.strata, self.reference, self.rows = stratify(group, searched, risk), reference, len(risk)
        self.undefined_from = cost_of_no_spread(self.strata) / self.rows
        self._precision = 1e-3 if quick else 1e-8
        amounts = 3 * len(self.strata.sizes)
        shares = np.zeros((1, amounts))
        if not quick:
            extra = min(_MAX_RANDOM_STARTS, _ROWS_TIMES_STARTS // self.rows)
            shares = np.r_[shares, np.eye(amounts), np.random.default_rng(0).dirichlet([0.3] * amounts, extra)]
        self._starts = shares.reshape(len(shares), -1, 3)
        self._starts[..., MOVED] /= 2

    def estimate(self, group: int) -> float:
        objective = objective_for(self.strata, group, self.reference, HIGH)
        return self._raw_gap(group) + objective.c0 * objective.d0 / self.strata.spreads.sum()

    def end(self, group: int, epsilon: float, sign: int, smaller: End | None = None) -> End:
        """The attained `LOW` or `HIGH` end. It is never inside `smaller`, the same end at a smaller epsilon."""
        if epsilon >= self.undefined_from:
            return End(sign * np.inf)
        if epsilon == 0:
            return End(self.estimate(group), self._starts[0])
        budget, starts = epsilon * self.rows, self._starts * epsilon * self.rows
        if smaller and smaller.plan is not None and smaller.spreads:
            starts = np.r_[starts, smaller.plan[None]]
        objective = objective_for(self.strata, group, self.reference, sign)
        value, plan, spreads = best_plan(self.strata, objective, budget, starts, self._precision)
        found = End(self._raw_gap(group) + sign * value, plan, spreads)
        return smaller if smaller and sign * smaller.value > sign * found.value else found

    def ends(self, group: int, rising_epsilons: Floats, sign: int) -> list[End]:
        found: list[End] = []
        for epsilon in rising_epsilons:
            found.append(self.end(group, epsilon, sign, found[-1] if found else None))
        return found

    def proved_end(self, group: int, epsilon: float, sign: int) -> float:
        """No feasible risks give a coefficient beyond this."""
        attained = self.end(group, epsilon, sign).value
        if epsilon == 0 or np.isinf(attained):
            return attained
        objective, gap = objective_for(self.strata, group, self.reference, sign), self._raw_gap(group)
        return gap + sign * proved_maximum(self.strata, objective, epsilon * self.rows, sign * (attained - gap))

    def erasing_epsilon(self, group: int) -> float:
        """The smallest epsilon found to bring the coefficient to 0, or else the one at which it is undefined."""
        sign = LOW if self.estimate(group) > 0 else HIGH
        last = self.undefined_from * (1 - 1e-4)
        if sign * self.end(group, last, sign).value < 0:
            return self.undefined_from
        return brentq(lambda epsilon: np.arctan(self.end(group, epsilon, sign).value), 0, last, xtol=1e-7)

    def _raw_gap(self, group: int) -> float:
        return float(self.strata.search_rates[group] - self.strata.search_rates[self.reference])


@dataclass(frozen=True, repr=False)
class Bounds(Result):
    """How far each group's coefficient could move if the true risks were off by each epsilon, on average."""

    _sensitivity: Sensitivity
    _numbers: Mapping[Hashable, int]
    _ends: Mapping[tuple[Hashable, float], tuple[End, End]]
    _sort_keys: tuple[Floats, Ints]

    @classmethod
    def of(
        cls,
        group: Ints,
        searched: Bools,
        risk: Floats,
        *,
        labels: Sequence[Hashable],
        reference: Hashable,
        compared: Collection[Hashable],
        epsilons: Floats,
    ) -> Bounds:
        """`group` has each row's place in `labels`."""
        numbers = {label: number for number, label in enumerate(labels)}
        sensitivity, rising = Sensitivity(group, searched, risk, numbers[reference]), np.unique(epsilons)
        if sensitivity.undefined_from < 1e-12:
            raise ValueError("risk does not vary within any group, so its effect cannot be told from the groups'.")
        ends = {}
        for label in compared:
            lows, highs = (sensitivity.ends(numbers[label], rising, sign) for sign in (LOW, HIGH))
            for epsilon, low, high in zip(rising, lows, highs, strict=True):
                ends[label, float(epsilon)] = low, high
        return cls(sensitivity, numbers, ends, (risk, 2 * group + searched))

    def to_frame(self) -> pd.DataFrame:
        """`group, epsilon, estimate, low, high`: the attained bounds, infinite where risk could be made constant."""
        rows = [
            (group, epsilon, self._sensitivity.estimate(self._numbers[group]), low.value, high.value)
            for (group, epsilon), (low, high) in self._ends.items()
        ]
        return pd.DataFrame(rows, columns=["group", "epsilon", "estimate", "low", "high"])

    def chart(self) -> Chart:
        """A line for each group runs from its lowest bound, through its estimate at no error, to its highest."""
        series = []
        for number, (group, rows) in enumerate(self.to_frame().groupby("group", sort=False)):
            bounded = rows[np.isfinite(rows["low"] + rows["high"])]
            epsilons, estimate = bounded["epsilon"].tolist(), rows["estimate"].iloc[0]
            x, y = [*epsilons[::-1], 0, *epsilons], [*bounded["low"][::-1], estimate, *bounded["high"]]
            series.append(Series(str(group), x, y, style=number % STYLES))
        axes = Axis("Mean error in risk"), Axis("Lowest and highest disparity")
        guides = [Guide(y=0)]
        if (largest := max((epsilon for _, epsilon in self._ends), default=0)) >= self.unbounded_from:
            guides.append(Guide("No bound", x=self.unbounded_from, shaded_to=largest))
        return Chart("How far errors in risk could move each estimate", *axes, series, guides)

    @property
    def unbounded_from(self) -> float:
        """The epsilon that could give each group a single risk. From there on, the bounds are infinite."""
        return float(self._sensitivity.undefined_from)

    def attained(self, group: Hashable, epsilon: float) -> tuple[float, float]:
        """The lowest and the highest coefficient that were found."""
        low, high = self._ends[group, epsilon]
        return low.value, high.value

    def witness(self, group: Hashable, epsilon: float, end: str) -> Floats:
        """Feasible risks, in the rows' order, whose regression gives the "low" or "high" bound."""
        found = self._ends[group, epsilon][("low", "high").index(end)]
        if found.plan is None:
            raise ValueError("At this epsilon the risks could be made constant, so the coefficient has no bound.")
        risks = np.empty(self._sensitivity.rows)
        risks[np.lexsort(self._sort_keys)] = planned_risks(self._sensitivity.strata, found.plan, found.spreads)
        return risks

    def outer(self, group: Hashable, epsilon: float) -> tuple[float, float]:
        """Proved bounds, which contain every feasible coefficient."""
        low, high = (self._sensitivity.proved_end(self._numbers[group], epsilon, sign) for sign in (LOW, HIGH))
        return float(low), float(high)

    def erasing_epsilon(self, group: Hashable) -> float:
        """The smallest epsilon found to bring the coefficient to 0, or else the one at which it is undefined."""
        return self._sensitivity.erasing_epsilon(self._numbers[group])


def risk_adjusted_bounds(
    group: ArrayLike, searched: ArrayLike, risk: ArrayLike, *, reference: Hashable, epsilons: ArrayLike
) -> Bounds:
    """Bounds on each group's coefficient in the least-squares regression of `searched` on `group` and true risk,
    if the true risk is within each of `epsilons` of `risk` on average. The package's docstring gives the problem.

    It takes arrays of one length, with no missing value, and raises ValueError otherwise. For a frame, use
    `risk_adjusted_regression(...).bounds()`.

    >>> group, searched = list("aaaabbbb"), [0, 0, 0, 1, 0, 1, 1, 1]
    >>> risk = [0.1, 0.2, 0.3, 0.4, 0.1, 0.2, 0.3, 0.4]
    >>> risk_adjusted_bounds(group, searched, risk, reference="a", epsilons=[0]).to_frame().round(2)
      group  epsilon  estimate  low  high
    0     b      0.0       0.5  0.5   0.5
    """
    codes, labels = pd.factorize(pd.Series(group), sort=True)
    decisions, risks = np.asarray(searched, dtype=float), np.array(risk, dtype=float)
    levels = np.unique(np.asarray(epsilons, dtype=float))
    _check(codes, labels, decisions, risks, reference, levels)
    compared = [label for label in labels if label != reference]
    return Bounds.of(
        codes, decisions == 1, risks, labels=list(labels), reference=reference, compared=compared, epsilons=levels
    )


def _check(
    codes: Ints, labels: pd.Index, searched: Floats, risk: Floats, reference: Hashable, epsilons: Floats
) -> None:
    if not codes.shape == searched.shape == risk.shape:
        raise ValueError("group, searched and risk must be one-dimensional and of one length.")
    if (codes < 0).any() or not ((searched == 0) | (searched == 1)).all() or not ((risk >= 0) & (risk <= 1)).all():
        raise ValueError("Every row needs a group, a searched of 0 or 1, and a risk from 0 to 1.")
    if reference not in labels or not 2 <= len(labels) <= MAX_GROUPS:
        raise ValueError(f"There must be 2 to {MAX_GROUPS} groups, and the reference, {reference!r}, among them.")
    if not (epsilons >= 0).all():
        raise ValueError("epsilons must be 0 or more.")
    rates = np.bincount(codes, searched) / np.bincount(codes)
    if lacking := labels[(rates == 0) | (rates == 1)].tolist():
        raise ValueError(f"Each group needs searched and unsearched rows. Drop or merge {lacking}.")

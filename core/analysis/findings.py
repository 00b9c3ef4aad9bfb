"""From tests to findings, in every study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.analysis.cells import Cell
from core.analysis.corrections import Family, holm_p_values
from core.uncertainty import Interval


@dataclass(frozen=True)
class Test:
    """Whether the metric `of` is other than 0. `direction` is its sign, and its p-value gives away its `cells`.

    Where the p-value is that of an `interval` with these `degrees` of freedom, the verdict says what it could miss.
    For a gap in rates, that also needs the group's rate and number of stops, as `share`. Under Holm's correction,
    it counts as `weight` tests.
    """

    __test__ = False  # so that pytest does not collect it

    of: str
    by: Mapping[str, str]
    p_value: float
    direction: int
    cells: Sequence[Cell] = ()
    interval: Interval = field(default_factory=Interval)
    degrees: float = math.inf
    share: tuple[float, int] | None = None
    weight: float = 1.0


@dataclass(frozen=True)
class Verdict:
    """`finding` is the test's direction if it survives the correction, and else 0.

    A sign gives away no count, but the corrected `p_value` gives away the `cells`. `detectable` is the true size
    that would be a finding four times in five, if the family's other tests came out as they did. The
    test's own p-value would then have to be under the `level`.
    """

    test: Test
    p_value: float
    finding: int
    cells: Sequence[Cell]
    level: float

    @property
    def detectable(self) -> float:
        return self.test.interval.detectable_at(self.level, self.test.degrees, self.test.share)


def verdicts(tests: Sequence[Test], family: Family) -> list[Verdict]:
    """One for each of a family's tests, in their order."""
    p_values, weights = [test.p_value for test in tests], [test.weight for test in tests]
    corrected = holm_p_values(p_values, weights) if family.correction is holm_p_values else family.correction(p_values)
    # A correction can give a test another's p-value, and with it that test's counts.
    sharing: dict[float, list[Test]] = {}
    for test, p_value in zip(tests, corrected, strict=True):
        sharing.setdefault(p_value, []).append(test)
    found = sum(weight for weight, p_value in zip(weights, corrected, strict=True) if p_value < family.level)
    return [
        Verdict(
            test,
            p_value,
            finding=test.direction if p_value < family.level else 0,
            cells=[*test.cells, *_cells_behind(p_value, sharing[p_value], family)],
            level=_level_needed(family, test, sum(weights), found - test.weight * (p_value < family.level)),
        )
        for test, p_value in zip(tests, corrected, strict=True)
    ]


def _level_needed(family: Family, test: Test, tests: float, other_findings: float) -> float:
    """The p-value that one more finding would have to be under, before the correction."""
    if family.correction is holm_p_values:
        return family.level * test.weight / (tests - other_findings)
    return family.level * (other_findings + 1) / tests


def _cells_behind(p_value: float, sharing: list[Test], family: Family) -> Sequence[Cell]:
    if not 0 < p_value < 1:
        return ()
    # Holm's method raises a p-value to a smaller one's. Benjamini and Hochberg's lowers it to a larger one's.
    source = min if family.correction is holm_p_values else max
    return source(sharing, key=lambda test: test.p_value / test.weight).cells

"""How one replicate fared."""

import math
import zlib
from dataclasses import dataclass, field

from core.analysis.estimates import Estimate, Estimates
from studies.validate.metrics import BIAS, COVERAGE, FALSE_ALARM, FALSE_DISCOVERY, POWER, WIDTH

_OF_TESTS = ("corrected_p_value", "q_value", "peer_q_value")


@dataclass
class Scores:
    """`values` are by claim, the id of the estimate that makes it, and the id of what is measured."""

    values: dict[tuple[str, str, str], float] = field(default_factory=dict)
    log_p_values: dict[tuple[str, ...], float] = field(default_factory=dict)

    def interval(self, claim: str, estimate: Estimate, truth: float, null: float | None = None) -> None:
        """An interval that was not given counts neither way, except against power."""
        interval, key = estimate.interval, (claim, estimate.id)
        given = math.isfinite(interval.low)
        self.values[*key, COVERAGE.id] = interval.low <= truth <= interval.high if given else math.nan
        self.values[*key, WIDTH.id] = interval.high - interval.low
        self.values[*key, BIAS.id] = interval.value - truth
        if null is not None and truth != null:
            self.values[*key, POWER.id] = interval.low > null if truth > null else interval.high < null

    def finding(self, claim: str, id: str, found: float | None, truth: float) -> None:
        """`found` and `truth` count by their signs."""
        if truth:
            self.values[claim, id, POWER.id] = (found or 0) * truth > 0
        else:
            self.values[claim, id, FALSE_ALARM.id] = bool(found)

    def flags(self, claim: str, id: str, flagged: set[str], deviant: set[str]) -> None:
        self.values[claim, id, FALSE_DISCOVERY.id] = len(flagged - deviant) / max(1, len(flagged))
        if deviant:
            self.values[claim, id, POWER.id] = len(flagged & deviant) / len(deviant)

    def note_tests(self, results: Estimates) -> None:
        """For the fingerprint. A rule for findings can change without changing any one replicate's findings."""
        for estimate in results:
            if estimate.id in _OF_TESTS and estimate.value:
                self.log_p_values[estimate.id, *sorted(estimate.by.values())] = math.log(estimate.value)

    def fingerprint(self) -> float:
        """A sum of all its figures. Each has its own weight, so that changes do not cancel."""
        figures = [(repr(key), value) for key, value in (*self.values.items(), *self.log_p_values.items())]
        return sum((10 + zlib.crc32(key.encode()) % 90) * math.asinh(x) for key, x in figures if math.isfinite(x))

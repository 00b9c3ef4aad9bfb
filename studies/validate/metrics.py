"""The suite's ids. Every department is simulated, so none discloses anything."""

from core.analysis.corrections import Family
from core.analysis.metrics import Discloses, Metric

# `claim` is what a study says, and `of` is the id of the estimate that says it.
KEYS = ("scenario", "claim", "of")
LEVELS = Family("rates whose assumptions hold")


def _metric(id: str, definition: str, family: Family | None = None) -> Metric:
    return Metric(id=id, definition=definition, by=[KEYS], discloses=Discloses.NOTHING, family=family)


COVERAGE = _metric("coverage", "intervals that hold the truth, over the `n` that were given", LEVELS)
FALSE_ALARM = _metric("false_alarm", "replicates with a finding, over `n` in which nothing was planted", LEVELS)
FALSE_DISCOVERY = _metric("false_discovery", "the mean share of flagged officers who are innocent", LEVELS)
POWER = _metric("power", "the share of what was planted that is found")
WIDTH = _metric("width", "an interval's mean width")
BIAS = _metric("bias", "the mean of the estimate less the truth")
MISSES_ITS_LEVEL = _metric("misses_its_level", "1 if the rate is significantly worse than its nominal level, else 0")
STUDY_FINGERPRINT = Metric(
    id="fingerprint",
    definition="a number that changes with the study's estimators, as they were when the scenario was run",
    by=[("scenario",)],
    discloses=Discloses.NOTHING,
)

METRICS = [COVERAGE, FALSE_ALARM, FALSE_DISCOVERY, POWER, WIDTH, BIAS, MISSES_ITS_LEVEL, STUDY_FINGERPRINT]

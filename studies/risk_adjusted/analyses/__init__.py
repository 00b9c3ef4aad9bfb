"""One module an analysis, in the order of Grossman, Nyarko and Goel's appendix."""

from typing import cast

from studies._shared.analyses import load, metrics_of
from studies.risk_adjusted.work import Analysis

_NAMES = (
    "observed",
    "risk_model",
    "disparities",
    "reach",
    "variants",
    "sensitivity",
    "findings",
    "policies",
    "stop_reasons",
    "replication",
)
ANALYSES = cast(list[Analysis], load(__name__, _NAMES))
METRICS = metrics_of(ANALYSES)

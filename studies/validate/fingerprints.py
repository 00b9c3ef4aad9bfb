"""One number for each study, which changes when its estimators or its rules for a finding do.

Every measured rate carries it, so that a test can tell when the published rates no longer describe the code.
"""

from functools import cache

from core.run.frames import copy_on_write
from studies.validate.scenarios import SCENARIOS

PROBES = {
    "monitor": ["planted-small"],
    "risk_adjusted": ["planted-5", "as-published"],
    "stop_frisk": ["many-finds-0.8"],
    "respect": ["planted-0.03", "as-published"],
    "ras": ["over-by-3"],
}
_SEED = 0


@cache
def study_fingerprint(study: str) -> float:
    """From one replicate of each of the study's probes. It is a sum and not a hash, as last digits vary by machine."""
    names = [f"{study}/{probe}" for probe in PROBES.get(study, ())]
    with copy_on_write():
        return round(sum(scenario.trial(_SEED).fingerprint() for scenario in SCENARIOS if scenario.name in names), 5)

"""A run of another release, which may have hidden, rounded or estimated some figures otherwise than this one does."""

import json
import re
from collections.abc import Iterable

from core.analysis.estimates import Estimate, Estimates
from core.report.chapters import RESULTS
from studies._shared.runner import Computed

# By release and study, the ids whose method has changed since. In stop_frisk, that is all that the risks go into.
_REVISED = {
    "0.1.0": {
        "monitor": r"adjusted_.*|imbalance|peers?_.*|finding|corrected_p_value|tests",
        "risk_adjusted": r"finding.*|q_value|risk_model_valid",
        "stop_frisk": r"(?!(gun_|arrest_|drug_|forest_)?hit_rate(_difference|_ratio)?$|.*training_|.*observed_ratio).*",
    }
}


def as_another_release_made(stored: bytes, made: Computed, release: str) -> tuple[bytes, list[str]]:
    """The recomputed results.json, showing just what the `stored` one shows. So every number in that is checked,
    unless its method has changed since that `release`. Also says what that leaves unchecked.
    """
    try:
        theirs = Estimates.from_json(stored)
    except ValueError, KeyError, TypeError, AttributeError:
        return made.files[RESULTS], []  # the comparison then says what is wrong

    keys = set(map(_key, theirs))

    def as_they_show(shown: Estimate) -> Estimate:
        their, exact = (estimates.get(shown.id, **shown.by) for estimates in (theirs, made.analysis.estimates))
        if their.status == "suppressed":
            return shown.hidden()
        in_full = their.status != "not_recorded" and their.rounded_to is None
        return exact if in_full and "chapter" not in shown.by else shown

    study = json.loads(made.files[RESULTS])["study"]
    pattern = _REVISED.get(release, {}).get(study)
    revised = [e for e in theirs if pattern and re.fullmatch(pattern, _name(e))]
    recomputed = {_key(estimate): as_they_show(estimate) for estimate in made.estimates if _key(estimate) in keys}
    recomputed |= {_key(estimate): estimate for estimate in revised}
    unchecked = []
    if lacking := _ids(estimate for estimate in made.estimates if _key(estimate) not in keys):
        unchecked.append(f"whether {RESULTS} is complete, since this release makes more estimates of {lacking}")
    if revised:
        unchecked.append(f"estimates whose method has changed, which need Plainview {release}: {_ids(revised)}")
    in_their_order = (recomputed[_key(estimate)] for estimate in theirs if _key(estimate) in recomputed)
    return Estimates(in_their_order).to_json(study, made.document.simulated), unchecked


def _name(estimate: Estimate) -> str:
    """A rate within a band of risk moves with the risks, though the same id does not elsewhere."""
    return f"{estimate.id} by risk" if "predicted" in estimate.by else estimate.id


def _key(estimate: Estimate) -> tuple:
    return estimate.id, *sorted(estimate.by.items())


def _ids(estimates: Iterable[Estimate]) -> str:
    return ", ".join(sorted({estimate.id for estimate in estimates}))

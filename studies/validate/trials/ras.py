"""An audit of legality, whose estimands are the audited stops' own shares, and the measures of a classifier."""

import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from core.analysis.estimates import Estimate
from core.ras.metrics import classifier_measures
from core.run.parallel import SERIAL
from core.run.seeds import child_seed
from core.simulate.narratives import simulate_narratives
from studies.ras.analysis import analyse
from studies.ras.options import Audit
from studies.validate.scores import Scores

_CLEARED_LIMIT = 0.1


@dataclass(frozen=True)
class Audited:
    """The classifier sees `signal` standard deviations between lawful and unlawful stops. Only `unlawful_kept` of the
    unlawful stops are made, and `white_kept` of white people's. The limit lies `excess` below the true share.
    """

    stops: int = 4000
    signal: float = 1.5
    unlawful_kept: float = 1.0
    white_kept: float = 1.0
    excess: float = 0.0

    def draw(self, stops: int, seed: int) -> pd.DataFrame:
        frame, random = simulate_narratives(stops, seed), np.random.default_rng(child_seed(seed, "audited"))
        kept = np.where(frame["label"], 1, self.unlawful_kept) * np.where(frame["race"] == "white", self.white_kept, 1)
        frame = frame[random.random(stops) < kept].reset_index(drop=True)
        return frame.assign(chance=expit(self.signal * frame["label"] + random.normal(0, 1, len(frame))))


def trial(audited: Audited, seed: int) -> Scores:
    stops, scores = audited.draw(audited.stops, seed), Scores()
    unlawful = 1 - stops["label"]
    share, by_race = unlawful.mean(), unlawful.groupby(stops["race"]).mean()
    with tempfile.TemporaryDirectory() as folder:
        stops.to_csv(path := Path(folder, "stops.csv"), index=False)
        settings = {"limit": share - audited.excess, "cleared_limit": _CLEARED_LIMIT, "seed": seed}
        audit = analyse(Audit(files=[path], text="narrative", label="label", score="chance", **settings), SERIAL)
    results, cleared = audit.estimates, audit.rows()["cleared"].to_numpy()
    scores.interval("Unlawful share", results.get("unlawful_share"), share)
    scores.interval("Unlawful share, white people", results.get("unlawful_share", race="white"), by_race["white"])
    gap = by_race["black"] - by_race["white"]
    scores.interval("Gap in unlawful shares", results.get("unlawful_difference", race="black"), gap, 0)
    above = results.get("against_limit").value == 1
    scores.finding("Finding that the limit is exceeded", "against_limit", above, audited.excess)
    broken = cleared.any() and unlawful[cleared].mean() > _CLEARED_LIMIT
    scores.finding("A cut-off that breaks its limit", "cutoff_certified", broken, 0)
    scores.finding("A cut-off that breaks its limit", "cutoff_certified", cleared.any() and not broken, 1)

    chances, labels, officers = (stops[name].to_numpy()[:1000] for name in ("chance", "label", "officer"))
    measured = classifier_measures(chances, labels == 1, officers, seed=seed)
    truths = _population(replace(audited, excess=0.0))  # which the limit does not move
    for (id, truth), claim in zip(truths.items(), ("A classifier's AUC", "Its accuracy"), strict=True):
        scores.interval(claim, Estimate(id, {}, **vars(measured[id])), truth)
    scores.note_tests(results)
    return scores


@cache
def _population(audited: Audited) -> dict[str, float]:
    stops = audited.draw(400_000, 0)
    right = (stops["chance"] >= 0.5) == stops["label"]
    return {"auc": float(roc_auc_score(stops["label"], stops["chance"])), "accuracy": right.mean()}

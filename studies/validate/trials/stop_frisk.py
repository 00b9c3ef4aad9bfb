"""Hit rates. Estimands come from the true risks of the test year's own stops.

The model is the logit, since the default blend would take a day. The tests of like stops use its score only as one
more covariate.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.run.parallel import SERIAL
from core.simulate import City
from studies.stop_frisk.analyses import areas, hit_rates, like_stops, model_checks
from studies.stop_frisk.analysis import prepare
from studies.stop_frisk.options import Options
from studies.stop_frisk.sources import read_records
from studies.validate.scores import Scores

RAW = "Raw gap in hit rates, read as unequal treatment"
METHODS = {
    "doubly_robust": "Gap among like stops",
    "regression": "The same, by regression",
    "paper": "The same, the paper's way",
}


def trial(city: City, seed: int) -> Scores:
    city, options, scores = replace(city, seed=seed), Options.resolve(None, {"model": "logit", "seed": seed}), Scores()
    with tempfile.TemporaryDirectory() as folder:
        work = prepare(read_records(city.write(Path(folder)), None, options, SERIAL), options, SERIAL)
    for estimate in (hit_rates.estimate, areas.estimate_ratios, like_stops.estimate, model_checks.estimate):
        estimate(work)
    results, scored, sample = work.results, work.scored, work.scored.sample

    keys = ["precinct", "serial"]
    stops = sample.stops.loc[scored.test.frame.index, keys].astype(int).merge(city.year(max(city.years)), "left", keys)
    risk, black, white = stops["true_risk"].to_numpy(), *(stops[stops["race"] == race] for race in ("black", "white"))
    rates = black["true_risk"].mean(), white["true_risk"].mean()
    scores.interval("Hit rate", results.get("hit_rate", race="black"), rates[0])
    scores.interval("Raw gap in hit rates", results.get("hit_rate_difference", race="black"), rates[0] - rates[1], 0)
    scores.interval("Ratio of hit rates", results.get("hit_rate_ratio", race="black"), rates[1] / rates[0], 1)
    scores.interval("AUC", results.get("auc"), _expected_auc(scored.risk, risk), 0.5)
    gap = (black["true_risk_if_white"] - black["true_risk"]).mean()
    for method, claim in METHODS.items():
        scores.interval(claim, results.get("similarly_situated_gap", race="black", method=method), gap, 0)
    found = results.get("finding", of="similarly_situated_gap", race="black").value
    scores.finding("Finding on like stops", "similarly_situated_gap", found, city.discrimination)
    if not city.discrimination:
        scores.interval("Ratio within areas", results.get("within_area_observed_ratio", race="black"), 1)
        scores.finding(RAW, "hit_rate_difference", results.get("hit_rate_difference", race="black").direction, 0)
    scores.note_tests(results)
    return scores


def _expected_auc(score: np.ndarray, risk: np.ndarray) -> float:
    level = np.unique(score, return_inverse=True)[1]
    hits, misses = np.bincount(level, risk), np.bincount(level, 1 - risk)
    return float(hits @ (np.cumsum(misses) - misses / 2) / (hits.sum() * misses.sum()))

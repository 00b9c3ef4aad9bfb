"""Bias, coverage and false findings of the respect study, on simulated transcripts with a known truth.

    python benchmarks/respect_error_rates.py [--seeds 200] [SCENARIO ...]

Each set of stops goes through the real reader, sample rules, scores, main model and rule for a finding. In all of
them, outcomes and names differ by race.
"""

import tempfile
from pathlib import Path

from scenarios import run_scenarios

from core.language import Rulebook
from core.report.estimates import Estimates
from core.run.parallel import SERIAL
from core.simulate import Conversations
from studies.respect.options import Options
from studies.respect.sample import select_sample
from studies.respect.sources import load_sources
from studies.respect.steps import gaps, verdicts
from studies.respect.steps.models import Comparison, Settings
from studies.respect.steps.scoring import Weights, score_utterances

FEW_OFFICERS = {"gap": 0, "stops_an_officer": 30, "gap_spread": 0.055}
SCENARIOS = {
    "planted-0.04": ({"gap": 0.04}, False),
    "planted-0.08": ({"gap": 0.08}, False),
    "no-gap": ({"gap": 0}, False),
    "no-gap-as-published": ({"gap": 0}, True),
    "officers-differ": (FEW_OFFICERS, False),
}
MODELS = ("main", "with_first_names", "no_outcome_controls")


def trial(truth, as_published, seed):
    gap = truth["gap"]
    with tempfile.TemporaryDirectory() as folder:
        paths = Conversations(**truth, seed=seed).write(Path(folder))
        sources, _ = load_sources(Options(files=[paths["utterances"]], stops=paths["stops"]), SERIAL)
    sample, results = select_sample(sources.speech, sources.stops), Estimates()
    scored = score_utterances(sample.utterances, Rulebook(as_published), Weights.published())
    comparison = Comparison.of("black", sample.utterances, sample.stops, Settings(as_published))
    for score in ("respect", "formality"):
        gaps.fit_gaps(results, comparison, score, scored.scores, only=MODELS if score == "respect" else ["main"])
    verdicts.add_findings(results)
    by = {"race": "black", "score": "respect"}
    spread = results.get("score_sd", **by).value
    outcome = {
        "any finding": any(e.value for e in results.select("finding", "race", "score")),
        "finding on Respect": bool(results.get("finding", **by).value),
    }
    for fit in results.select("gap", "model", **by):
        outcome[f"bias, {fit.by['model']}"] = fit.interval.value * spread + gap
        outcome[f"coverage, {fit.by['model']}"] = fit.interval.low <= -gap / spread <= fit.interval.high
    return outcome


if __name__ == "__main__":
    run_scenarios(__doc__, SCENARIOS, trial)

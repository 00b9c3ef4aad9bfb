"""Respect. The estimand is the planted gap in the score, among stops with the same outcome."""

import tempfile
from dataclasses import replace
from pathlib import Path

from core.analysis.estimates import Estimates
from core.language import Rulebook
from core.run.parallel import SERIAL
from core.simulate import Conversations
from studies.respect.analyses import METRICS
from studies.respect.analyses.gaps.estimates import add_findings, fit_gaps
from studies.respect.options import Options
from studies.respect.selection import select
from studies.respect.sources import load_sources
from studies.respect.work import Work
from studies.validate.scores import Scores

GAP, FINDING = "Gap in Respect", "Any finding on either score"
UNCONTROLLED = "Gap in Respect, without outcomes as controls"


def trial(conversations: Conversations, seed: int, *, as_published: bool = False) -> Scores:
    with tempfile.TemporaryDirectory() as folder:
        paths = replace(conversations, seed=seed).write(Path(folder))
        options = Options.resolve(
            None, {"files": [paths["utterances"]], "stops": paths["stops"], "as_published": as_published}
        )
        sources, _ = load_sources(options, SERIAL)
    results, scores = Estimates(metrics=METRICS), Scores()
    work = Work(options, select(sources, options), Rulebook(as_published), SERIAL, results=results)
    (pair,) = work.pairs
    fit_gaps(work, pair, "respect", only=["main", "no_outcome_controls"])
    fit_gaps(work, pair, "formality", only=["main"])
    add_findings(work)
    by = {"race": "black", "score": "respect"}
    truth = -conversations.gap / results.get("score_sd", **by).interval.value
    scores.interval(GAP, results.get("gap", **by, model="main"), truth, 0)
    scores.interval(UNCONTROLLED, results.get("gap", **by, model="no_outcome_controls"), truth, 0)
    found = any(e.value for e in results.select("finding", "race", "score"))
    scores.finding(FINDING, "gap", found, bool(conversations.gap))
    scores.note_tests(results)
    return scores

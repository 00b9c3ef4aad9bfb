"""The risk-adjusted regression. Its estimand is the chance of a search that was added for the group."""

import tempfile
from dataclasses import replace
from pathlib import Path

from core.analysis.estimates import Estimates
from core.records.layouts.california.writer import write_simulated
from core.report.groups import Group
from core.risk.cross_fitted import CrossFittedLogit
from core.simulate import Department
from studies.risk_adjusted.analyses import METRICS, disparities, reach, variants
from studies.risk_adjusted.analyses.findings.estimates import add_findings
from studies.risk_adjusted.analyses.risk_model.estimates import validity
from studies.risk_adjusted.decisions import read_decisions
from studies.risk_adjusted.design import WITH_BASES, WITHOUT_BASES, Design
from studies.risk_adjusted.fitting import Modelled
from studies.risk_adjusted.options import Options
from studies.risk_adjusted.sample import select_sample
from studies.risk_adjusted.work import ModelWork
from studies.validate.scores import Scores

FINDING = "Any finding in an agency"
MODELS = {WITHOUT_BASES: "Disparity, without search bases", WITH_BASES: "Disparity, with search bases"}


def trial(department: Department, seed: int, *, as_published: bool = False) -> Scores:
    with tempfile.TemporaryDirectory() as folder:
        write_simulated(replace(department, seed=seed).people(), "SIM000000", path := Path(folder, "stops.csv"))
        records = read_decisions([path])
    options = Options.resolve(None, {"as_published": as_published})
    sample, results, scores = select_sample(records, options), Estimates(metrics=METRICS), Scores()
    people, design = sample.people.assign(cluster=0), Design.of(records, sample.comparison, options)
    stops = people[people["first"]]
    agency = Modelled(people, Group.of("stops", stops.assign(hit=stops["searched"])), design, seed)
    for model, covariates in design.models.items():
        if fit := agency.fit(covariates):
            work = ModelWork(results=results, agency=agency, name=model, fit=fit, residents={})
            validity(work)
            disparities.estimate(work)
            reach.estimate(work)
            if model == WITHOUT_BASES:
                variants.add_variant(work, "logit", agency.fit(covariates, learner=CrossFittedLogit))
        disparity = results.get("risk_adjusted_disparity", race="black", risk_model=model)
        scores.interval(MODELS[model], disparity, department.disparity, 0)
    add_findings({"": results}, design)
    found = max((e.value or 0 for e in results.select("finding", "race")), key=abs, default=0)
    scores.finding(FINDING, "risk_adjusted_disparity", found, department.disparity)
    scores.note_tests(results)
    return scores

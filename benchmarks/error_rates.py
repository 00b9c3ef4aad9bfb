"""Bias, coverage and false findings of the risk-adjusted study, on simulated agencies with a known truth.

    python benchmarks/error_rates.py [--seeds 200] [SCENARIO ...]

Each agency goes through the real reader, sample rules, risk models, regression and rule for a finding.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from scenarios import run_scenarios

from core.records.ripa_writer import write_simulated
from core.records.searches import read_searches
from core.report.estimates import Estimates
from core.report.groups import Group
from core.simulate import Department
from studies.risk_adjusted.analysis import design_for
from studies.risk_adjusted.options import Options
from studies.risk_adjusted.sample import select_sample
from studies.risk_adjusted.steps import regression, verdicts
from studies.risk_adjusted.steps.fitting import Modelled

SCENARIOS = {
    "planted-5": (Department(disparity=0.05), Options()),
    "planted-10": (Department(disparity=0.10), Options()),
    "threshold": (Department(policy="threshold"), Options()),
    "exact-threshold": (Department(policy="threshold", misjudgement=0), Options()),
    "random": (Department(policy="random"), Options()),
    "threshold-as-published": (Department(policy="threshold"), Options(as_published=True)),
    "random-as-published": (Department(policy="random"), Options(as_published=True)),
    "large-exact-threshold": (Department(stops=60_000, policy="threshold", misjudgement=0), Options()),
}


def trial(department, options, seed):
    with tempfile.TemporaryDirectory() as folder:
        write_simulated(replace(department, seed=seed).people(), "SIM000000", Path(folder, "stops.csv"))
        records = read_searches([Path(folder, "stops.csv")])
    people, design = select_sample(records, options).people.assign(cluster=0), design_for(records, options)
    stops = people[people["first"]]
    agency, results = (
        Modelled(people, Group.of("stops", stops.assign(hit=stops["searched"])), design, seed),
        Estimates(),
    )
    for model, covariates in design.models.items():
        regression.disparities(own := Estimates(), agency, agency.fit(covariates))
        results.include(own, risk_model=model)
    verdicts.add_findings({"": results}, design)
    outcome = {"any finding": any(e.value for e in results.select("finding", "race"))}
    for model in design.models:
        fits = [e.interval for e in results.select("risk_adjusted_disparity", "race", risk_model=model)]
        outcome[f"bias, {model}"] = sum(fit.value - department.disparity for fit in fits) / len(fits)
        outcome[f"coverage, {model}"] = sum(fit.low <= department.disparity <= fit.high for fit in fits) / len(fits)
    return outcome


if __name__ == "__main__":
    run_scenarios(__doc__, SCENARIOS, trial)

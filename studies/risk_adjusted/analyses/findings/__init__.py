"""When the fits together amount to a finding, with false discoveries controlled over all agencies and groups."""

from studies.risk_adjusted.analyses.findings.estimates import METRICS, add_findings
from studies.risk_adjusted.analyses.findings.summary import of_agency
from studies.risk_adjusted.work import Analysis

ANALYSIS = Analysis(
    name="Findings",
    metrics=METRICS,
    estimate_over_agencies=lambda work: add_findings(work.agencies, work.design),
    summary=of_agency,
    methods={
        "risk_adjusted_disparity": "A finding needs every risk model to be valid, and every fit to be significant in "
        "one direction after Benjamini and Hochberg's correction over all agencies and groups. Unless the "
        "run is as published, those fits include a logit model of risk, and the kinds of stop that searches reach."
    },
)

"""The suite's report. Its table `error_rates` is the one that other reports cite."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from core.analysis.estimates import Estimate, Estimates
from core.report.document import Caveat, Column, Document, Finding, Paragraph, Row, Section, Table
from core.report.phrases import listed, thousandths
from studies._shared.error_rates import HELD, MISSED, UNMET
from studies.validate.metrics import BIAS, KEYS, LEVELS, METRICS, MISSES_ITS_LEVEL, POWER, STUDY_FINGERPRINT, WIDTH
from studies.validate.scenarios import Scenario


def compose(scenarios: Sequence[Scenario], results: Estimates) -> Document:
    verdicts = results.select(MISSES_ITS_LEVEL.id, *KEYS)
    misses = [f"{e.by['claim'].lower()} in {e.by['scenario']}" for e in verdicts if e.value]
    finding = Finding(
        f"Of {len(verdicts)} rates whose assumptions hold, {len(misses) or 'none'} significantly missed the nominal "
        "level" + (f": {listed(misses)}." if misses else "."),
        "The departments are simulated. A real one may break a method's assumptions in ways that none of them does.",
    )
    columns: list[Column | str] = [
        "Scenario",
        "Claim",
        "Id",
        "Measure",
        Column("Rate"),
        Column("Runs"),
        Column("Power"),
    ]
    columns += [Column("Width", thousandths), Column("Bias", thousandths), "Level", Column("Fingerprint", thousandths)]
    rows = [row for scenario in scenarios for row in _rows(scenario, results)]
    about = [(scenario.name, scenario.about) for scenario in scenarios]
    method = (
        "Each replicate goes through the study's own reader, sample rules, estimators and rule for a finding. Coverage "
        "is the share of intervals that hold the truth. A false alarm is a finding where nothing was planted, and the "
        "false discovery rate is the mean share of flagged officers who are innocent. Power is the share of replicates "
        "that find what was planted. Rates are tested against 95% or 5% by one-sided binomial tests, with Holm's "
        "correction. Intervals show the simulation's own error."
    )
    return Document(
        "Known error rates",
        f"{len(scenarios)} scenarios.",
        True,
        [
            Section("Findings", [finding]),
            Section("Scenarios", [Table("scenarios", "What is true in each scenario.", ["Scenario", "Truth"], about)]),
            Section(
                "Rates",
                [
                    Table("error_rates", "Each claim in each scenario.", columns, rows),
                    Caveat(f"'{UNMET}' marks a method that cannot work there by its nature."),
                ],
            ),
            Section("Methods", [Paragraph(method)]),
        ],
    )


def _rows(scenario: Scenario, results: Estimates) -> list[Row]:
    own = (e.by for e in results if e.by["scenario"] == scenario.name and e.id != STUDY_FINGERPRINT.id)
    claims = dict.fromkeys((by["claim"], by["of"]) for by in own)
    fingerprint = _if_measured(results.get(STUDY_FINGERPRINT.id, scenario=scenario.name))
    return [(*_row(scenario, results, claim=claim, of=of), fingerprint) for claim, of in claims]


def _row(scenario: Scenario, results: Estimates, *, claim: str, of: str) -> Row:
    by = {"scenario": scenario.name, "claim": claim, "of": of}
    power, width, bias = (results.get(metric.id, **by) for metric in (POWER, WIDTH, BIAS))
    others = [_if_measured(estimate) for estimate in (power, width, bias)]
    rates = (results.get(metric.id, **by) for metric in METRICS if metric.family is LEVELS)
    rate = next((rate for rate in rates if rate.n is not None), None)
    if rate is None:  # only its power was measured
        return (scenario.name, claim, of, "", "", power.n or 0, *others, "")
    level = MISSED if results.get(MISSES_ITS_LEVEL.id, **by).value else HELD
    if claim in scenario.broken:
        level = UNMET
    return (scenario.name, claim, of, rate.id.replace("_", " "), _if_measured(rate), rate.n or 0, *others, level)


def _if_measured(estimate: Estimate) -> Estimate | str:
    return "" if estimate.value is None else estimate


def as_markdown(rates: pd.DataFrame) -> str:
    """The table `error_rates`, for the docs: a table for each study, with a column for each scenario."""

    def cell(row: Any) -> str:
        parts = [] if pd.isna(row.Rate) else [f"{100 * row.Rate:.1f}"]
        parts = [{UNMET: f"*{part}*", MISSED: f"**{part}**"}.get(row.Level, part) for part in parts]
        if pd.notna(row.Power):
            parts.append(f"({100 * row.Power:.0f})")
        return " ".join(parts)

    study, scenario = (rates["Scenario"].str.split("/").str[part] for part in (0, 1))
    measure = rates.groupby([study, "Claim"])["Measure"].transform("first")
    cells = rates.assign(study=study, scenario=scenario, measure=measure, cell=list(map(cell, rates.itertuples())))
    tables = []
    for name, rows in cells.groupby("study", sort=False):
        wide = rows.pivot_table("cell", ["Claim", "measure"], "scenario", "first", "", sort=False).reset_index()
        lines = [["Claim", "Measure", *wide.columns[2:]], ["---"] * len(wide.columns), *wide.to_numpy()]
        tables.append(f"### `{name}`\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines))
    return "\n".join(tables)

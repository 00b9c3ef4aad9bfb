"""The measured error rates that a report's methods cite. error_rates.csv is the table that studies.validate wrote."""

from dataclasses import replace
from functools import cache
from importlib import resources

import pandas as pd

from core.analysis.estimates import Estimates
from core.report.document import Column, Document, Number, Paragraph, Row, Section, Table
from core.report.phrases import percent

NOMINAL = ("coverage", "false_alarm", "false_discovery")
HELD, MISSED, UNMET = "held", "missed", "assumptions fail"


def measured_rates() -> pd.DataFrame:
    with (resources.files("studies._shared") / "error_rates.csv").open("rb") as file:
        return pd.read_csv(file)


def with_error_rates(document: Document, study: str, results: Estimates) -> Document:
    """Adds to the methods a row for each claim of a kind that the run made."""
    made = {estimate.id for estimate in results if estimate.value is not None}
    rows = [row for id, row in _rows_of(study) if id in made]
    if not rows:
        return document
    about = Paragraph(
        "These methods' error rates were measured on simulated departments whose truth is known, 100 to 400 of them in "
        "each scenario. Coverage should be 95% or more, and the other rates 5% or less, give or take 2 to 4 points of "
        "simulation error. Power is its range over the scenarios with something to find. The rates are those of the "
        "simulations' sizes and of their comparisons by race, not of these records. Plainview's docs/error-rates.md "
        "describes each scenario."
    )
    columns: list[Column | str] = [
        "Claim",
        "Measure",
        Column("Worst where assumptions hold"),
        "Where they fail",
        Column("Power"),
    ]
    table = Table("error_rates", "Known error rates.", columns, rows)
    *rest, methods = document.sections
    return replace(document, sections=[*rest, Section(methods.title, [*methods.blocks, about, table])])


@cache
def _rows_of(study: str) -> list[tuple[str, Row]]:
    """One for each claim, with the id of the estimate that makes it."""
    rates = measured_rates()
    claims = rates[rates["Scenario"].str.startswith(f"{study}/")].groupby(["Claim", "Id"], sort=False)
    return [(id, _row(claim, measured)) for (claim, id), measured in claims]


def _row(claim: str, rates: pd.DataFrame) -> Row:
    measured = rates.dropna(subset="Rate")
    measure = measured["Measure"].iloc[0]
    worst_first = measured.sort_values("Rate", ascending=measure == "coverage", kind="stable")
    held, unmet = (worst_first[(worst_first["Level"] == UNMET) == broken] for broken in (False, True))
    power = dict.fromkeys(f"{share:.0%}" for share in rates["Power"].dropna().agg(["min", "max"]).dropna())
    return (
        claim,
        measure,
        Number(worst := held["Rate"].iloc[0], percent(worst)) if len(held) else "",
        "; ".join(f"{row.Rate:.0%} in {row.Scenario.partition('/')[2]}" for row in unmet[:3].itertuples()),
        " to ".join(power),
    )

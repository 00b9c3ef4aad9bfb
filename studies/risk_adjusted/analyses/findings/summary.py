"""The findings in words. Each says only what every fit allows, or why there is none."""

from collections.abc import Mapping

from core.analysis.estimates import Estimates
from core.report.document import Block, Caveat, Finding
from core.report.phrases import NO_EVIDENCE, POINTS, listed, points, stated, value
from studies.risk_adjusted.analyses.disparities import COMPARISONS, invalid_models
from studies.risk_adjusted.analyses.findings.estimates import obstacle
from studies.risk_adjusted.analyses.risk_model.section import why_invalid
from studies.risk_adjusted.context import Context
from studies.risk_adjusted.work import MODEL

_MAX_NAMED = 12
_LIMITS = (
    "Risk rests on what the form records, and on what searches found. Where some kinds of stop are never searched, "
    "their risk is a guess, and a gap can appear with no difference in treatment. A gap can also come from which "
    "officers meet each group, though each treats all alike. The comparison is among people who were stopped, and "
    "says nothing of who is stopped or of intent."
)


def of_agency(context: Context, results: Estimates) -> list[Finding]:
    if not context.is_modelled:
        return [Finding(f"No risk-adjusted finding is made: {context.failures[context.agency]}.", NO_EVIDENCE)]
    return [_of_group(context, results, group) for group in context.compared(results)]


def across_agencies(context: Context, agencies: Mapping[str, Estimates]) -> list[Block]:
    blocks: list[Block] = [_in_all_agencies(context, agencies, group) for group in context.compared_anywhere(agencies)]
    if context.failures:
        failed = _named(list(context.failures))
        blocks.append(Caveat(f"No risk model could be fitted for {failed}. Their sections say why."))
    return blocks


def in_brief(context: Context, results: Estimates, group: str) -> str:
    """For a table."""
    if direction := context.get(results, "finding", group).value:
        robust = context.get(results, "finding_robust", group).value
        return f"searched {'more' if direction > 0 else 'less'}, {'robust' if robust else 'not robust'}"
    if group not in context.modelled(results):
        return "none: not modelled"
    return f"none: {obstacle(results, group, context.design) or 'not after correction'}"


def _of_group(context: Context, results: Estimates, group: str) -> Finding:
    direction = context.get(results, "finding", group).value
    if not direction:
        return _why_there_is_none(context, results, group)
    claim = (
        f"Officers searched {context.people(group)} {'more' if direction > 0 else 'less'} often than "
        f"{context.reference} with the same estimated chance of a find. {_difference(context, results, group)} "
        f"{_robustness(context, results, group)}"
    )
    return Finding(claim, " ".join([_LIMITS, *_doubts(context, results, group, direction)]))


def _why_there_is_none(context: Context, results: Estimates, group: str) -> Finding:
    none = f"No risk-adjusted finding is made for {context.people(group)}"
    if group not in context.modelled(results):
        return Finding(f"{none}: they have too few searches to model, or too few stops without one.", NO_EVIDENCE)
    difference = _difference(context, results, group)
    match obstacle(results, group, context.design):
        case "hidden":
            return Finding(f"{none}: the figures are hidden, since they would reveal a small count.")
        case "invalid":
            invalid = invalid_models(results, context.design.models)
            faults = listed(
                f"under the risk model{context.qualifier(model)}, {why_invalid(results.split_by(MODEL)[model])}"
                for model in invalid
            )
            claim = f"{none}: {faults}, so risk is not a sound yardstick for them."
        case "too few":
            claim = f"{none}: there are too few searches to give an interval."
        case "models differ":
            claim = f"{none}: the two risk models do not agree. {difference}"
        case "shapes differ":
            claim = (
                f"{none}: whether there is a significant difference depends on whether risk enters as a line or a "
                f"curve. {difference}"
            )
        case "checks differ":
            claim = (
                f"{none}: the difference fades or reverses under a logit model of risk, or among the kinds of stop "
                f"that are sometimes searched, so it may come from errors in the risks. {difference}"
            )
        case "not significant":
            missed = context.get(results, "detectable", group).interval.value
            claim = (
                f"There is no significant risk-adjusted difference for {context.people(group)}. {difference} A "
                f"difference smaller than about {points(missed)} points could well have been missed."
            )
        case None:
            claim = f"{none}: the difference is not significant once the number of tests is allowed for. {difference}"
    return Finding(claim, NO_EVIDENCE)


def _difference(context: Context, results: Estimates, group: str) -> str:
    by_model = listed(
        stated(disparity, points, POINTS) + context.qualifier(disparity.by[MODEL])
        for disparity in context.select(results, "risk_adjusted_disparity", group, MODEL)
    )
    return f"At equal risk, their search rate less that of {context.reference} is {by_model}."


def _robustness(context: Context, results: Estimates, group: str) -> str:
    pairs = [
        (erasing, results.get("benchmark_epsilon", risk_model=erasing.by[MODEL]))
        for erasing in context.select(results, "erasing_epsilon", group, MODEL)
    ]
    erasing, benchmark = min(pairs, key=lambda pair: pair[0].interval.value - pair[1].interval.value)
    robust = "robust" if context.get(results, "finding_robust", group).value else "not shown to be robust"
    return (
        f"The estimate is {robust} to errors in the risks: at worst, a mean error of {value(erasing, points)} points "
        f"would erase it, against a benchmark of {value(benchmark, points)}."
    )


def _doubts(context: Context, results: Estimates, group: str, direction: float) -> list[str]:
    doubts = []
    checks = [e for e in context.select(results, "variant_disparity", group, "variant", MODEL) if e.low is not None]
    if differing := sum(check.direction != direction for check in checks):
        doubts.append(f"{differing} of the {len(checks)} robustness checks do not show it significantly.")
    if any(falls.value for falls in results.select("search_rate_falls", MODEL)):
        doubts.append("Searches fall with risk over part of its range, so risk is not all that they follow.")
    return doubts


def _in_all_agencies(context: Context, agencies: Mapping[str, Estimates], group: str) -> Finding:
    def where(id: str, wanted: int) -> list[str]:
        return [name for name, results in agencies.items() if context.get(results, id, group).value == wanted]

    ratios = [context.get(results, "adverse_impact_per_stop", group) for results in agencies.values()]
    higher, known = sum(r.interval.low > 1 for r in ratios), sum(r.value is not None for r in ratios)
    more, less, robust = where("finding", 1), where("finding", -1), where("finding_robust", 1)
    tested = len(more) + len(less) + len(where("finding", 0))
    claim = (
        f"Per stop, officers searched {context.people(group)} significantly more often than {context.reference} in "
        f"{higher} of the {known} agencies with rates to show. The comparison at equal risk could be made in {tested}. "
        f"It finds them searched more in {_named(more)}, and less in {_named(less)}."
    )
    if robust:
        claim += f" The estimate withstands the benchmark error in risk in {_named(robust)}."
    elif more or less:
        claim += " No estimate is shown to withstand the benchmark error in risk."
    return Finding(
        claim,
        f"Of such findings, at most {COMPARISONS.level:.0%} are expected to be due to chance, if the risks are "
        "right. They rest on what the form records and on who was searched, and errors in them can make more. A lack "
        "of a finding is no evidence of equal treatment. Each agency's section has its counts and limits.",
    )


def _named(names: list[str]) -> str:
    if not names:
        return "none"
    return f"{len(names)} ({'; '.join(names)})" if len(names) <= _MAX_NAMED else str(len(names))

"""The finding on each group. It says only what its test and its checks allow."""

from core.analysis.estimates import Estimate, Estimates
from core.disparity import similarly_situated as limits
from core.report.document import Finding
from core.report.phrases import (
    NO_EVIDENCE,
    POINTS,
    capitalised,
    counts,
    decimal,
    listed,
    percent,
    points,
    stated,
    value,
    whole,
)
from studies.stop_frisk.analyses.like_stops.estimates import GAP, OWN_RATE, REFERENCE_RATE, effective_stops_id
from studies.stop_frisk.context import Context

_OTHER_METHODS = {"regression": "by regression", "paper": "the paper's way"}


def findings(context: Context, results: Estimates) -> list[Finding]:
    return [_finding(context, results, level) for level in context.groups.compared]


def _finding(context: Context, results: Estimates, level: str) -> Finding:
    groups = context.groups
    gap = context.of_group(results, GAP, level, method="doubly_robust")
    no_finding = f"No finding is made on {groups.people(level)} against similarly situated {groups.reference_people}"
    if gap.status == "suppressed":
        return Finding(f"{no_finding}: the figures are hidden, since they would reveal a small count.")
    if gap.low is None:
        return Finding(f"{no_finding}: there are too few stops or hits to compare.")
    if not context.of_group(results, "overlap_holds", level).value:
        others = _other_methods(context, results, level, expected=0)
        return Finding(f"{no_finding}: {_why_overlap_fails(context, results, level)}.{others}", NO_EVIDENCE)
    return Finding(
        _claim(context, results, level, gap) + _other_methods(context, results, level, expected=gap.direction),
        f"{_coverage(context, results, level)}It adjusts only for what the form records. "
        "A gap is what a lower bar for stopping one group would produce, but unrecorded differences could too.",
    )


def _claim(context: Context, results: Estimates, level: str, gap: Estimate) -> str:
    groups, hit = context.groups, context.question.hit_name
    group, reference = groups.people(level), groups.reference_people
    own, theirs = (context.of_group(results, id, level, method="doubly_robust") for id in (OWN_RATE, REFERENCE_RATE))
    rates = f": {value(theirs)} against {value(own)} ({counts(own)})" if own.n and theirs.value is not None else ""
    size = f"{capitalised(groups.reference_rate)} less theirs is {stated(gap, points, POINTS)}"
    lead = "In like circumstances," if "precinct" in context.restating else "In like places and circumstances,"
    if found := results.get("finding", of=gap.id, **groups.by(level)).value:
        how = "more" if found > 0 else "less"
        return f"{lead} stops of {reference} found {hit} {how} often than stops of {group}{rates}. {size}."
    undecided = (
        f"{lead} the doubly robust comparison cannot tell whether stops of {reference} and of {group} differ in "
        f"finding {hit}{rates}. {size}, which is not significant"
    )
    if gap.direction:
        return f"{undecided} once the number of groups tested is allowed for."
    missed = value(results.get("detectable", of=gap.id, **groups.by(level)), points).removeprefix("about ")
    return f"{undecided}; a gap smaller than about {missed} points could well have been missed."


def _other_methods(context: Context, results: Estimates, level: str, *, expected: int) -> str:
    """The methods that point another way than the doubly robust one, or that stand alone where it fails."""
    gaps = {name: context.of_group(results, GAP, level, method=method) for method, name in _OTHER_METHODS.items()}
    differing = [
        f"{stated(gap, points, ' points')} {name}"
        for name, gap in gaps.items()
        if gap.low is not None and gap.direction != expected
    ]
    if not differing:
        return ""
    rate = context.groups.reference_rate
    return f" Methods that assume more give a different answer: {rate} less theirs is {listed(differing)}."


def _why_overlap_fails(context: Context, results: Estimates, level: str) -> str:
    reference = context.groups.reference_people
    stops = context.of_group(results, effective_stops_id(context.groups), level)
    imbalance = context.of_group(results, "overlap_imbalance", level)
    if stops.interval.value < limits.MIN_EFFECTIVE_STOPS:
        return f"weighted to resemble theirs, the stops of {reference} are worth only {value(stops, whole)} stops"
    if imbalance.interval.value > limits.MAX_IMBALANCE:
        return f"even when weighted, the groups' stops differ by {value(imbalance, decimal)} standard deviations"
    return f"most of their stops are unlike nearly all stops of {reference}"


def _coverage(context: Context, results: Estimates, level: str) -> str:
    share = context.of_group(results, "overlap_share", level).value
    if share is None or share == 1:
        return ""
    return (
        f"The comparison leaves out the {percent(1 - share)} of their stops that are least like those of "
        f"{context.groups.reference_people}. "
    )

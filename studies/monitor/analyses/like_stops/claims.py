"""What the first page says of like stops."""

from collections.abc import Sequence

from core.analysis.estimates import Estimate, Estimates
from core.report.phrases import capitalised, listed, points, span, value
from studies.monitor.analyses.like_stops.ladder import BEFORE_ACCOUNT
from studies.monitor.context import Context
from studies.monitor.measures import Measure
from studies.monitor.wording import could_miss, finding, gap, missable, rate


def summary(context: Context, results: Estimates) -> list[str]:
    """A sentence for each outcome with a finding. Then which groups show no gap, and which could not be compared."""
    groups, sentences = context.groups, []
    without_a_finding: dict[tuple[str, bool], list[Measure]] = {}
    for measure in context.choices:
        adjusted, raw = (
            {level: finding(results, of, measure=measure.id, **groups.by(level)) for level in groups.levels}
            for of in ("adjusted_difference", "difference")
        )
        found = [level for level in groups.levels if adjusted[level]]
        only_raw = [level for level in groups.levels if raw[level] and not adjusted[level]]
        if found or only_raw:
            sentences.append(_sentence(context, results, measure, found=found, only_raw=only_raw))
        for level in groups.levels:
            if not adjusted[level] and (level in groups.main or raw[level]):
                without_a_finding.setdefault((level, adjusted[level] == 0), []).append(measure)
    if without_a_finding:
        sentences.append(_closing(context, results, without_a_finding))
    return sentences


def _sentence(context: Context, results: Estimates, measure: Measure, *, found: list[str], only_raw: list[str]) -> str:
    groups = context.groups
    reference_rate = rate(results.get(measure.id, **groups.by(groups.reference)))
    parts = [f"{capitalised(groups.reference_people)} were {measure.verb} in {reference_rate} of stops"]
    for level in (*found, *only_raw):
        by = {"measure": measure.id, **groups.by(level)}
        if level in found:
            size = gap(_fully_adjusted(context, results, measure, level), finding(results, "adjusted_difference", **by))
            size += f" than {groups.reference_people} in like stops"
        else:
            size = gap(results.get("difference", **by), finding(results, "difference", **by)) + " before adjustment"
        parts.append(f"{groups.people(level)} in {rate(results.get(measure.id, **groups.by(level)))}, {size}")
    account = _around_the_account(context, results, measure, levels=[*found, *only_raw], only_raw=only_raw)
    doubt = context.doubt(*measure.fields, *(context.control_fields if found or account else ()))
    return f"{'; '.join(parts)}.{account}{doubt}"


def _around_the_account(
    context: Context, results: Estimates, measure: Measure, *, levels: list[str], only_raw: list[str]
) -> str:
    """A gap that was found has been given already, as it is after the account."""
    groups = context.groups

    def sizes(gaps: dict[str, Estimate]) -> list[str]:
        return [
            f"{value(gap, points)} points ({span(gap, points)}) for {groups.people(level)}"
            for level, gap in gaps.items()
            if gap.low is not None
        ]

    before = sizes({level: results.get(BEFORE_ACCOUNT, measure=measure.id, **groups.by(level)) for level in levels})
    after = sizes({level: _fully_adjusted(context, results, measure, level) for level in only_raw})
    if not before:
        return ""
    sentence = f" Before the officer's own account is counted, the gap among like stops is {listed(before)}."
    return f"{sentence} After it, the gap is {listed(after)}." if after else sentence


def _closing(context: Context, results: Estimates, without_a_finding: dict[tuple[str, bool], list[Measure]]) -> str:
    """The measures are by group, and by whether they were tested. Groups with the same ones share a clause."""
    alike: dict[tuple[bool, tuple[Measure, ...]], list[str]] = {}
    for (level, was_tested), measures in without_a_finding.items():
        alike.setdefault((was_tested, tuple(measures)), []).append(level)
    clauses = [
        _no_gap(context, results, measures, levels) if was_tested else _no_comparison(context, measures, levels)
        for (was_tested, measures), levels in alike.items()
    ]
    fields = [name for measures in without_a_finding.values() for measure in measures for name in measure.fields]
    return f"Among like stops, {'; '.join(clauses)}.{context.doubt(*fields, *context.control_fields)}"


def _no_gap(context: Context, results: Estimates, measures: Sequence[Measure], levels: list[str]) -> str:
    widest = max(
        missable(results, "adjusted_difference", measure=measure.id, **context.groups.by(level))
        for measure in measures
        for level in levels
    )
    what = listed(measure.name.lower() for measure in measures).replace(" and ", " or ")
    return (
        f"{listed(map(context.groups.people, levels))} show no significant gap in {what}, though {could_miss(widest)}"
    )


def _no_comparison(context: Context, measures: Sequence[Measure], levels: list[str]) -> str:
    groups, what = context.groups, listed(measure.name.lower() for measure in measures)
    return (
        f"{listed(map(groups.people, levels))} could not be compared with {groups.reference_people} on {what}, as too "
        "few like stops had each outcome"
    )


def _fully_adjusted(context: Context, results: Estimates, measure: Measure, level: str) -> Estimate:
    by = {"measure": measure.id, **context.groups.by(level)}
    return results.get("adjusted_difference", **by, adjusted_for=list(context.controls)[-1])

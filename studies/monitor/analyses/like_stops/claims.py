"""What the first page says of like stops."""

from collections.abc import Sequence

from core.analysis.corrections import FAMILY_ERROR_RATE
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
        # A gap before the account is not tested. With no finding to bear it out, it must pass a correction of its own.
        alone = FAMILY_ERROR_RATE / (len(context.choices) * len(groups.levels))
        levels = [
            level
            for level in groups.levels
            if adjusted[level]
            or _before(context, results, measure, level).interval.p_value < (FAMILY_ERROR_RATE if raw[level] else alone)
        ]
        text = _sentence(context, results, measure, found=found, only_raw=only_raw) if found or only_raw else ""
        if text := text + (account := _before_the_account(context, results, measure, levels)):
            doubt = context.doubt(*measure.fields, *(context.control_fields if found or account else ()))
            sentences.append(text.lstrip() + doubt)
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
    return "; ".join(parts) + "."


def _before_the_account(context: Context, results: Estimates, measure: Measure, levels: Sequence[str]) -> str:
    """Each gap with the account left out. Where the account moves it by more than its error, both have intervals."""
    groups = context.groups
    clauses: list[str] = []
    for level in levels:
        before, after = _before(context, results, measure, level), _fully_adjusted(context, results, measure, level)
        if before.value is None:
            continue
        is_slight = after.interval.low <= before.value <= after.interval.high
        first, second = (value(gap, points) if is_slight else _with_span(gap) for gap in (before, after))
        if clauses:
            clauses.append(f"for {groups.people(level)}, {first} and {second}")
        else:
            clauses.append(
                f" Among like stops, the gap in {measure.name.lower()} for {groups.people(level)} is {first} points "
                f"before allowing for the officer's own account of the reason, and {second} after"
            )
    return "; ".join(clauses) + "." if clauses else ""


def _with_span(gap: Estimate) -> str:
    return value(gap, points) + ("" if gap.low is None else f" ({span(gap, points)})")


def _before(context: Context, results: Estimates, measure: Measure, level: str) -> Estimate:
    return results.get(BEFORE_ACCOUNT, measure=measure.id, **context.groups.by(level))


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
    who = listed(map(context.groups.people, levels))
    return f"{who} show no significant gap in {what} after correction, though {could_miss(widest)}"


def _no_comparison(context: Context, measures: Sequence[Measure], levels: list[str]) -> str:
    groups, what = context.groups, listed(measure.name.lower() for measure in measures)
    return (
        f"{listed(map(groups.people, levels))} could not be compared with {groups.reference_people} on {what}, as too "
        "few stops were alike, or had each outcome"
    )


def _fully_adjusted(context: Context, results: Estimates, measure: Measure, level: str) -> Estimate:
    by = {"measure": measure.id, **context.groups.by(level)}
    return results.get("adjusted_difference", **by, adjusted_for=list(context.controls)[-1])

"""Gaps between the groups among stops that are alike in what was recorded."""

from core.analysis.estimates import Estimate, Estimates
from core.report.charts import STYLES, Axis, Chart, Figure, Guide, Series
from core.report.document import Block, Caveat, Column, Paragraph, Row, Section, Table
from core.report.phrases import decimal, label, listed, points
from studies._shared.analyses import Analysis
from studies.monitor.analyses.like_stops.claims import summary
from studies.monitor.analyses.like_stops.ladder import ACCOUNT, BEFORE_ACCOUNT, METRICS, NAME, estimate, needs
from studies.monitor.context import Context
from studies.monitor.measures import Measure
from studies.monitor.wording import verdict

METHOD = (
    "Like stops are compared by a doubly robust estimate: one model predicts the outcome of a stop if it were of the "
    "reference group, and another weights that group's stops to resemble the compared group's. Both are logits that "
    "also learn map squares of several sizes, officers, and the interactions of any two circumstances, as far as "
    "other days' stops bear those out. A stop's predictions leave out its own day. A figure needs half of the group's "
    "stops to have counterparts, and 50 effective reference stops."
)
_RUNGS = {"when": "time", "where": "place", "why": "reason", "officer": "officer"}
_EXPLAINED = {"where": "With place", "officer": "With the officer", ACCOUNT: "With the account"}
_IN_WORDS = {"x_km": "coordinates", "y_km": "coordinates"}
_TERMS = {
    "x_km": "How far east",
    "y_km": "How far north",
    "x_km missing": "No easting",
    "y_km missing": "No northing",
}
_MAX_PANELS = 4


def sections(context: Context, results: Estimates) -> list[Section]:
    groups = context.groups
    ladders = {
        (measure, level): _ladder(context, results, {"measure": measure.id, **groups.by(level)})
        for measure in context.choices
        for level in groups.levels
        if results.select("adjusted_difference", "adjusted_for", measure=measure.id, **groups.by(level))
    }
    if not ladders:
        return []
    adds = "; then ".join(listed(dict.fromkeys(map(_in_words, names))) for names in context.controls.values())
    limit = (
        "Only what is recorded is adjusted for. A gap may reflect real differences in risk that officers saw and did "
        "not record, so it does not by itself show discrimination. And if the place, the officer or the "
        f"recorded reason was itself chosen by {groups.naming.field}, adjusting for it hides part of a disparity."
    )
    fields = [*context.group_fields, *context.control_fields, *(name for m, _ in ladders for name in m.fields)]
    if doubted := context.doubted(fields):
        limit += f" These figures rest on doubted records ({listed(doubted)}), and most where marked *."
    blocks: list[Block] = [
        Paragraph(
            f"Stops of {groups.reference_people} are weighted to resemble each group's, in {adds}. "
            + ("Only the last step, which adjusts for all of these, is tested." if len(context.controls) > 1 else "")
        ),
        _table(context, results, ladders),
        Caveat(limit),
        *_explained(context, results, list(ladders)),
        _figure(context, ladders),
        _balance(context, results),
    ]
    return [Section("Similarly situated stops", blocks)]


def _in_words(control: str) -> str:
    return _IN_WORDS.get(control) or control.replace("_", " ")


def _ladder(context: Context, results: Estimates, by: dict[str, str]) -> list[Estimate]:
    rungs = (results.get("adjusted_difference", **by, adjusted_for=rung) for rung in context.controls)
    return [results.get("difference", **by), *rungs]


def _steps(context: Context) -> list[str]:
    person = dict.fromkeys(name.removesuffix("_group") for name in context.controls.get("who", ()))
    first, *rest = (_RUNGS.get(rung) or ", ".join(person) for rung in context.controls)
    return ["Raw", first.capitalize(), *(f"+ {name}" for name in rest)]


def _table(context: Context, results: Estimates, ladders: dict[tuple[Measure, str], list[Estimate]]) -> Table:
    groups = context.groups
    rows: list[Row] = []
    for (measure, level), ladder in ladders.items():
        by = {"measure": measure.id, **groups.by(level)}
        last = results.get("adjusted_overlap", **by), verdict(results, "adjusted_difference", **by)
        rows.append([context.marked(measure), groups.heading(level), *ladder, *last])
    steps = [Column(step, points) for step in _steps(context)]
    caption = (
        f"The group's rate less the rate in like stops of {groups.reference_people}, in percentage points with 95% "
        "intervals. Compared is the share of its stops that have counterparts. Too few includes too few alike."
    )
    return Table("ladder", caption, ["Outcome", "Group", *steps, Column("Compared", _whole_percent), "Finding"], rows)


def _explained(context: Context, results: Estimates, compared: list[tuple[Measure, str]]) -> list[Block]:
    groups = context.groups
    made = {
        e.by["adjusted_for"] for e in results.select("explained_difference", "measure", groups.column, "adjusted_for")
    }
    parts = [part for part in _EXPLAINED if part in made]
    if not parts:
        return []
    rows: list[Row] = []
    for measure, level in compared:
        by = {"measure": measure.id, **groups.by(level)}
        falls = [results.get("explained_difference", **by, adjusted_for=part) for part in parts]
        around = [results.get(BEFORE_ACCOUNT, **by), _ladder(context, results, by)[-1]] if ACCOUNT in parts else []
        rows.append([context.marked(measure), groups.heading(level), results.get("difference", **by), *falls, *around])
    headings = ["Raw gap", *(_EXPLAINED[part] for part in parts)]
    about = (
        "What an adjustment removes is not thereby shown to be fair, since where officers are sent, and which of them, "
        "may itself be unequal."
    )
    if ACCOUNT in parts:
        headings += ["Gap before the account", "Gap after it"]
        about += (
            f" The officer's account is taken to be these: {listed(map(_in_words, context.notes[NAME]))}. Officers "
            "write it after they have acted, so it may justify a choice rather than explain it."
        )
    caption = (
        "How much of each gap goes with each circumstance: the gap without that adjustment less the gap with "
        "it, in percentage points. The parts overlap, so they need not add up."
    )
    columns: list[Column | str] = ["Outcome", "Group", *(Column(heading, points) for heading in headings)]
    return [Paragraph(about), Table("explained", caption, columns, rows)]


def _figure(context: Context, ladders: dict[tuple[Measure, str], list[Estimate]]) -> Figure:
    groups, steps = context.groups, _steps(context)
    compared = dict.fromkeys(level for _, level in ladders)
    drawn = sorted(compared, key=lambda level: level not in groups.main)[:STYLES]
    panels = []
    for measure in list(dict.fromkeys(measure for measure, _ in ladders))[:_MAX_PANELS]:
        series = [
            Series.side_by_side(groups.heading(level), ladders[measure, level], style, len(drawn))
            for style, level in enumerate(drawn)
            if (measure, level) in ladders
        ]
        axes = Axis(percent=False, categories=steps), Axis(f"Rate less the {groups.reference_short} rate")
        panels.append(Chart(context.marked(measure), *axes, series, [Guide(y=0)]))
    return Figure("ladder", "The gap at each step of adjustment, with 95% intervals.", panels)


def _balance(context: Context, results: Estimates) -> Table:
    groups = context.groups
    rows: list[Row] = []
    for before in results.select("imbalance", groups.column, "term", weighting="before"):
        after = results.get("imbalance", **{**before.by, "weighting": "after"})
        rows.append(
            (
                groups.heading(before.by[groups.column]),
                _TERMS.get(before.by["term"]) or label(before.by["term"]),
                before,
                after,
            )
        )
    caption = (
        f"Balance at the last step, where the groups differ most: the group less {groups.reference_people}, in "
        "standard deviations. No gap is given if anything is over 0.25 apart after weighting."
    )
    columns: list[Column | str] = ["Group", "Circumstance", Column("Before", decimal), Column("After", decimal)]
    return Table("balance", caption, columns, rows)


def _whole_percent(share: float) -> str:
    return f"{share:.0%}"


ANALYSIS = Analysis(
    name=NAME,
    metrics=METRICS,
    needs=needs,
    estimate=estimate,
    sections=sections,
    summary=summary,
    methods={"adjusted_difference": METHOD},
)

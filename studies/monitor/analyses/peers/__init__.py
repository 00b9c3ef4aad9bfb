"""Districts and officers against peers who made like stops."""

from core.analysis.estimates import Estimate, Estimates
from core.report.document import Block, Caveat, Column, Paragraph, Row, Section, Table
from core.report.phrases import listed, p_value
from studies._shared.analyses import Analysis
from studies.monitor.analyses.peers.claims import compared_units, summary
from studies.monitor.analyses.peers.comparing import GAP, NAME, WEIGHTS, estimate, gaps_run_either_way, pooled_levels
from studies.monitor.analyses.peers.listing import METRICS, SIDES, list_units
from studies.monitor.context import Context
from studies.monitor.measures import Measure

METHOD = (
    "A unit's expected rate is from a logit like that for like stops, fitted without the unit's stops. Its own gap is "
    "how much further it departs from that for the group than for the reference. Departures in log odds are taken to "
    "vary normally among peers, by an amount estimated from the others. A unit needs 50 stops, four fifths of them in "
    "districts and for reasons that others also had, and for a gap 20 on each side. False discoveries are held to 5% "
    "by Benjamini and Hochberg's method. Nothing is flagged unless the furthest also passes the whole report's "
    f"correction, in which the officers together count as {WEIGHTS['officer']} tests."
)
_MAX_ROWS_UNFLAGGED = 10
_Q_VALUE = Column("q-value", p_value)


def sections(context: Context, results: Estimates) -> list[Section]:
    units = compared_units(context, results)
    if not units:
        return []
    names = dict.fromkeys(m.name[0].lower() + m.name[1:] for measures in units.values() for m in measures)
    about = f"The comparison is on {listed(names)}"
    if pooled_levels(context.groups):
        about += f", and on each one's own gap between {_sides(context)}"
        if not gaps_run_either_way(context.groups):
            about += f", unless {context.groups.reference_people} have the higher rate"
    limit = (
        "Of those flagged, up to 5% are expected to be so by chance. An unusual assignment that the records do not "
        "show can also raise a flag. A practice that most peers share cannot."
    )
    if "district" in units:
        limit += " A district's rates are not adjusted for its places or its officers, though its gaps are."
    if "officer" in units:
        limit += " Anyone who holds the stop records can work out who a flagged officer is."
    blocks: list[Block] = [
        Paragraph(
            f"{summary(context, results)[0]} {about}. Each is set against what others had in stops alike in what is "
            "recorded. One stands out only if it is higher than chance and the ordinary spread among peers would make "
            "it. Odds ratios are shrunken: each is drawn toward the peers' as far as it could be due to chance."
        ),
        *(table(context, results, unit, measures) for unit, measures in units.items() for table in (_rates, _gaps)),
        Caveat(limit),
    ]
    return [Section(NAME, blocks)]


def _sides(context: Context) -> str:
    groups = context.groups
    compared = listed(map(groups.people, pooled_levels(groups)))
    return f"{compared} (the group) and {groups.reference_people} (the reference)"


def _worth_showing(flags: list[Estimate]) -> list[Estimate]:
    return [flag for place, flag in enumerate(flags) if flag.value or place < _MAX_ROWS_UNFLAGGED]


def _who_is_listed(context: Context, unit: str) -> str:
    if unit == "district":
        return (
            f"Every flagged district, and the {_MAX_ROWS_UNFLAGGED} furthest above their peers. results.json has the "
            "rest."
        )
    return "Every flagged officer, by pseudonym." + (
        " Identifiers are in brackets." if context.options.name_officers else ""
    )


def _rates(context: Context, results: Estimates, unit: str, measures: list[Measure]) -> Table:
    rows: list[Row] = []
    for measure in measures:
        for flag in _worth_showing(results.select("peer_flag", unit, measure=measure.id)):
            rate = results.get(measure.id, **{unit: flag.by[unit]})
            against = (results.get(id, **flag.by) for id in ("peer_expected_rate", "peer_odds_ratio", "peer_q_value"))
            rows.append((flag.by[unit], context.marked(measure), rate, *against, "yes" if flag.value else "no"))
    numbers = [Column("Rate", counts=True), Column("Peers, in like stops"), Column("Odds ratio", _ratio), _Q_VALUE]
    return Table(f"{unit}s", _who_is_listed(context, unit), [unit.title(), "Measure", *numbers, "Flagged"], rows)


def _gaps(context: Context, results: Estimates, unit: str, measures: list[Measure]) -> Table:
    rows: list[Row] = []
    for measure in measures:
        for flag in _worth_showing(results.select("peer_flag", unit, measure=measure.id, kind=GAP)):
            by = {"measure": measure.id, unit: flag.by[unit]}
            rates = [results.get(id, **by, kind=s) for id in ("peer_gap_rate", "peer_expected_rate") for s in SIDES]
            tests = [results.get(id, **by) for id in ("peer_gap_odds_ratio", "peer_gap_q_value")]
            rows.append((flag.by[unit], context.marked(measure), *rates, *tests, "yes" if flag.value else "no"))
    caption = (
        f"Own gaps between {_sides(context)}. The odds ratio is that between the two, over the same for "
        f"peers in like stops. {_who_is_listed(context, unit)}"
    )
    numbers = [*map(Column, ("Group", "Reference", "Peers: group", "Peers: reference")), Column("Odds ratio", _ratio)]
    return Table(f"{unit}_gaps", caption, [unit.title(), "Measure", *numbers, _Q_VALUE, "Flagged"], rows)


def _ratio(ratio: float) -> str:
    return f"{ratio:.0f}" if ratio >= 10 else f"{ratio:#.2g}"


ANALYSIS = Analysis(
    name=NAME,
    metrics=METRICS,
    estimate=estimate,
    after_tests=list_units,
    sections=sections,
    summary=summary,
    methods={"peers": METHOD},
)

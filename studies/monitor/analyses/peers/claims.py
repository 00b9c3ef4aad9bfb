"""What the first page says of districts and officers."""

from collections.abc import Mapping

from core.analysis.estimates import Estimates
from core.report.phrases import capitalised, value, whole
from studies.monitor.analyses.peers.comparing import NAME, WHO_IS_STOPPED
from studies.monitor.context import Context
from studies.monitor.measures import Measure

# With fewer units, the spread among them is so uncertain that it may be what hides even a large departure.
_ENOUGH_PEERS, _LARGE_ODDS_RATIO = 20, 3


def compared_units(context: Context, results: Estimates) -> dict[str, list[Measure]]:
    """The measures of each kind of unit that was compared."""
    return {unit: own for unit, own in context.notes[NAME].items() if results.get("peers_compared", unit=unit).value}


def summary(context: Context, results: Estimates) -> list[str]:
    units = compared_units(context, results)
    if not units:
        return []
    text = "Against peers who made like stops, " + "; ".join(_of_a_kind(results, unit, units[unit]) for unit in units)
    if any(results.get("peers_flagged", unit=unit).value for unit in units):
        text += ". A flag is a reason for review, not proof of misconduct"
    fields = [name for measures in units.values() for measure in measures for name in measure.fields]
    return [f"{capitalised(text)}.{context.doubt('race', *units, *fields, *context.control_fields)}"]


def _of_a_kind(results: Estimates, unit: str, measures: list[Measure]) -> str:
    compared, flagged, detectable = (
        results.get(id, unit=unit).interval.value for id in ("peers_compared", "peers_flagged", "peers_detectable")
    )
    units = f"{whole(compared)} {unit}s compared"
    if flagged:
        return (
            f"{whole(flagged)} of the {units} {'stands' if flagged == 1 else 'stand'} out, on {_grounds(results, unit)}"
        )
    needed = f"about {detectable:,.10g} times" if detectable < 100 else "over 100 times"
    if compared >= _ENOUGH_PEERS or detectable < _LARGE_ODDS_RATIO:
        return f"none of the {units} is flagged, though one with {needed} the peers' odds could have been missed"
    return (
        f"the {units} are too few to tell whether one stands out, as one with {needed} the peers' odds could be missed"
        f"{_furthest(results, unit, measures)}"
    )


def _grounds(results: Estimates, unit: str) -> str:
    flags = [flag.by for flag in results if flag.id == "peer_flag" and flag.value and unit in flag.by]
    return " or ".join(dict.fromkeys(map(_ground, flags)))


def _ground(flag: Mapping[str, str]) -> str:
    if flag["measure"] == WHO_IS_STOPPED.id:
        return "whom they stop"
    return "their gap between groups" if "kind" in flag else "their rates"


def _furthest(results: Estimates, unit: str, measures: list[Measure]) -> str:
    """An officer who is not flagged is not listed, and so is never named."""
    ratios = [
        (ratio, measure)
        for measure in measures
        for ratio in results.select("peer_odds_ratio", unit, measure=measure.id)
        if ratio.interval.low > 1
    ]
    if not ratios:
        return ""
    ratio, measure = max(ratios, key=lambda pair: pair[0].interval.value)
    rate, expected = results.get(measure.id, **{unit: ratio.by[unit]}), results.get("peer_expected_rate", **ratio.by)
    return (
        f" (the furthest, {unit} {ratio.by[unit]}, had {measure.name.lower()} in {value(rate)} of stops against "
        f"{value(expected)} for peers)"
    )

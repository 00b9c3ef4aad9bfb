"""The opening findings. Each says only what its interval and its checks allow."""

from core.report.document import Block, Caveat, Finding, Section
from core.report.estimates import Estimate, Estimates
from core.report.phrases import (
    counts,
    decimal,
    listed,
    percent,
    points,
    race_in_sentence,
    stated,
    value,
    year_ranges,
)
from studies.stop_frisk.sections.context import Context
from studies.stop_frisk.steps.scoring import COMPARED, MAIN_RACES

POINTS = " percentage points"


def section(context: Context, results: Estimates) -> Section:
    blocks: list[Block] = [
        *_limits_of_the_files(context),
        _hit_rates(results),
        low_chance(results, "1pct", 0.01),
        *_place(results),
        *(like_stops(results, race) for race in COMPARED),
        _efficiency(results),
        _model(context, results),
    ]
    return Section("Findings", blocks)


def _limits_of_the_files(context: Context) -> list[Caveat]:
    caveats = [
        Caveat(f"The files have no stops for {listed(year.empty_months)} {year.year}. Figures cover the rest only.")
        for year in context.years_read
        if year.empty_months and year.year in context.years.train + context.years.test
    ]
    if context.unrecorded:
        caveats.append(
            Caveat(
                "The years do not all record the same things, so the model uses only what they share. "
                "The section on methods lists what it uses and what it leaves out."
            )
        )
    return caveats


def _hit_rates(results: Estimates) -> Finding:
    rates = {race: results.get("hit_rate", race=race) for race in MAIN_RACES}
    by_race = [f"{stated(rate)} for {race_in_sentence(race)} people" for race, rate in rates.items() if rate.n]
    return Finding(
        f"Officers found a weapon in {stated(results.get('hit_rate'))} of weapon stops."
        + (f" The rate was {listed(by_race)}." if by_race else ""),
        "Groups are stopped in different places and circumstances, so these raw rates do not by themselves show "
        "different treatment. Stops that were never recorded are not counted.",
    )


def low_chance(results: Estimates, name: str, chance: float, prefix: str = "", hit: str = "a weapon") -> Finding:
    """The share of stops under a chance, unless what those stops found contradicts the model."""
    share, found = (results.get(f"{prefix}{id}_under_{name}") for id in ("share", "hit_rate"))
    under = f"under a {100 * chance:g}% chance of finding {hit}"
    limit = "The chance rests on what the form records. No probability has been fixed as reasonable suspicion."
    if not share.count:
        return Finding(f"The model gave no stop {under}.", limit)
    if found.interval.low > chance:
        return Finding(
            f"No finding is made on how many stops had {under}. The stops that the model put there found one in "
            f"{stated(found)} of cases, which contradicts it.",
            "The model is too sure of its low probabilities, so its share of such stops should not be cited.",
        )
    doubt = ""
    if found.interval.high > chance:
        doubt = f"The observed rate could be above {100 * chance:g}%, so it does not confirm the model. "
    return Finding(
        f"The model gave {stated(share)} of stops {under}. Those stops found one in {stated(found)} of cases.",
        doubt + limit,
    )


def _place(results: Estimates) -> list[Finding]:
    sentences = []
    for race in COMPARED:
        citywide, local = (results.get(id, race=race) for id in ("hit_rate_ratio", "within_area_observed_ratio"))
        if citywide.value is not None and local.value is not None:
            sentences.append(
                f"The white hit rate was {stated(citywide, decimal, ' times')} the {race_in_sentence(race)} rate "
                f"citywide, and {stated(local, decimal, ' times')} it within the same areas."
            )
    caveat = "An area is a precinct's public housing, transit or streets. These ratios adjust for nothing else."
    return [Finding(" ".join(sentences), caveat)] if sentences else []


def like_stops(results: Estimates, race: str, prefix: str = "", hit: str = "a weapon") -> Finding:
    group = f"{race_in_sentence(race)} people"
    gap = results.get(f"{prefix}similarly_situated_gap", race=race, method="doubly_robust")
    no_finding = f"No finding is made on {group} against similarly situated white people"
    if gap.low is None or gap.high is None:
        return Finding(f"{no_finding}: there are too few stops or hits to compare.")
    if not results.get(f"{prefix}overlap_holds", race=race).value:
        return Finding(
            f"{no_finding}: too few stops of white people were made in like places and circumstances.",
            "That is no evidence of equal treatment.",
        )
    own = results.get(f"{prefix}similarly_situated_own_hit_rate", race=race, method="doubly_robust")
    white = results.get(f"{prefix}similarly_situated_hit_rate", race=race, method="doubly_robust")
    rates = f": {value(white)} against {value(own)} ({counts(own)})" if own.n and white.value is not None else ""
    lead = "In like places and circumstances,"
    if gap.low <= 0 <= gap.high:
        claim = (
            f"{lead} stops of white people and of {group} showed no significant difference in finding {hit}{rates}. "
            f"The white rate less theirs is {stated(gap, points, POINTS)}; a gap smaller than about "
            f"{points(gap.interval.detectable)} points could well have been missed."
        )
    else:
        claim = (
            f"{lead} stops of white people found {hit} {'more' if gap.low > 0 else 'less'} often than stops of "
            f"{group}{rates}. The white rate less theirs is {stated(gap, points, POINTS)}."
        )
    return Finding(
        claim,
        f"{_coverage(results.get(f'{prefix}overlap_share', race=race))}It adjusts only for what the form records. "
        "A gap is what a lower bar for stopping one group would produce, but unrecorded differences could too.",
    )


def _coverage(share: Estimate) -> str:
    if share.value is None or share.value == 1:
        return ""
    return f"The comparison covers the {percent(share.value)} of their stops that have white counterparts. "


def _efficiency(results: Estimates) -> Finding:
    half, most = (results.get("stops_needed", share_of_hits=share) for share in (0.5, 0.9))
    if half.value is None:
        return Finding("Too few weapons were found to say how many the likeliest stops would have recovered.")
    return Finding(
        f"Half of the weapons came from the {stated(half)} of stops that the model ranked highest, and nine in ten "
        f"from the top {stated(most)}.",
        "This ranks stops that were made. It says nothing of people who were not stopped, or of deterrence.",
    )


def _model(context: Context, results: Estimates) -> Finding:
    area, slope, excess = (results.get(id) for id in ("auc", "calibration_slope", "observed_minus_expected"))
    faults = []
    if excess.interval.low > 0 or excess.interval.high < 0:
        faults.append(f"too {'low' if excess.interval.low > 0 else 'high'} on average")
    if slope.interval.high < 1 or slope.interval.low > 1:
        faults.append("too extreme" if slope.interval.high < 1 else "too cautious")
    caveat = f"Its probabilities were {listed(faults)} for {year_ranges(context.years.test)}. " if faults else ""
    if faults:
        caveat += "Read any figure that rests on them beside the observed rate."
    return Finding(
        f"The model expected a hit rate of {value(results.get('expected_hit_rate'))}, against "
        f"{value(results.get('hit_rate'))} observed. Its AUC is {stated(area, decimal)}, where 0.5 is chance, and "
        f"its calibration slope is {stated(slope, decimal)}, where 1 is ideal.",
        caveat,
    )

"""An audit's second step: from the attorneys' coding to the share of all stops that is unlawful."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from core.errors import InputError
from core.ras.audit.coders import combine, kappa
from core.ras.audit.cutoff import certified_cutoff
from core.ras.audit.estimate import MIN_CODED, unlawful_share
from core.ras.audit.plan import PLAN, Plan
from core.records import Ledger
from core.records.coding import read_coding
from core.report.estimates import Cell, Estimates
from core.report.groups import Group
from core.run.manifest import describe_input
from core.run.seeds import child_seed
from core.uncertainty import Interval, rate_interval
from studies._shared.files import expand
from studies.ras.options import Audit
from studies.ras.sections import audit
from studies.ras.work import Work


def audit_from_workbooks(work: Work, options: Audit) -> None:
    assert options.plan
    plan, ledger, paths = Plan.load(options.plan), Ledger(), expand(options.coded)
    items, answers = plan.items(), []
    for path in [*paths, *filter(None, [options.final])]:
        codes, own = read_coding(path, items)
        answers.append(codes)
        ledger.extend(own)
    coded = [describe_input(path, "coding") for path in paths]
    if len({entry["sha256"] for entry in coded}) < len(coded):
        raise InputError("--coded: two of the files are the same, which would pass for agreement. Give each once.")
    work.inputs += [describe_input(options.plan / PLAN, "plan"), *coded]
    work.inputs += [describe_input(options.final, "final")] if options.final else []
    work.simulated, final = plan.simulated, answers.pop() if options.final else None
    work.ledgers["coding_ledger"] = "Every row of the workbooks.", ledger
    audit_from_codes(work, plan, pd.concat(answers, axis=1, keys=range(1, len(answers) + 1)), final, options)


def audit_from_codes(work: Work, plan: Plan, codes: pd.DataFrame, final: pd.Series | None, options: Audit) -> None:
    results, stops, sample, judged = work.results, plan.stops(), plan.drawn(), combine(codes, final)
    if judged["unlawful"].count() < MIN_CODED:
        raise InputError(
            f"Only {judged['unlawful'].count()} stops are coded yes or no. Give the workbooks once they are filled in."
        )
    drawn = stops.iloc[sample.rows].assign(**{name: own.to_numpy() for name, own in judged.items()})
    risk = stops["risk"].fillna(stops["risk"].mean()).to_numpy() if stops["risk"].notna().any() else None
    _coding(results, codes, judged, child_seed(options.seed, "kappa"))
    results.add("audited", {}, len(stops))

    def add_shares(group: Group) -> Interval:
        among = np.ones(len(stops), bool)
        for name, level in group.by.items():
            among &= (stops[name] == level).to_numpy()
        share, least, most = (unlawful_share(sample, drawn[name].to_numpy(), among, risk) for name in judged)
        cells: list[Cell] = [group.cell(hits=True)]
        results.add("unlawful_share", group.by, share, len(group), cells)
        results.add(
            "unlawful_share_coded_only",
            group.by,
            unlawful_share(sample, drawn["unlawful"].to_numpy(), among),
            len(group),
            cells,
        )
        if not judged["least"].equals(judged["most"]):
            results.add("unlawful_share_least", group.by, least, None, cells)
            results.add("unlawful_share_most", group.by, most, None, cells)
        if options.limit is not None:
            above, within = min(share.low, least.low) > options.limit, max(share.high, most.high) <= options.limit
            results.add(
                "against_limit", group.by, np.nan if np.isnan(share.value) else int(above) - int(within), None, cells
            )
        return share

    decided = drawn[drawn["unlawful"].notna()]
    everyone = Group.of("coded", decided.assign(hit=decided["unlawful"] > 0))
    add_shares(everyone)
    for name in stops.columns.intersection(["race", "unit"]):
        parts = {level: everyone.only(**{name: level}) for level in stops[name].cat.categories}
        shares = {level: add_shares(part) for level, part in parts.items()}
        for race in sorted(set(parts) & {"black", "hispanic", "asian"}) if name == "race" and "white" in parts else ():
            cells = [parts[level].cell(hits=True) for level in (race, "white")]
            results.add("unlawful_difference", {"race": race}, shares[race].less(shares["white"]), None, cells)
    cleared = _cutoff(results, stops, plan, judged, options)
    work.ledgers["audit_ledger"] = "Every row read when the sample was drawn.", Ledger(plan.ledger, plan.notes)
    work.rows = stops.assign(row=stops.index + 1, cleared=cleared).join(drawn["unlawful"])
    work.chapters.append(partial(audit.estimated, plan, options))


def _coding(results: Estimates, codes: pd.DataFrame, judged: pd.DataFrame, seed: int) -> None:
    kinds = {
        "decided": judged["least"] == judged["most"],
        "tied": judged["unlawful"] == 0.5,
        "undecided": judged["unlawful"].isna() & judged["least"].notna(),
        "not_applicable": judged["least"].isna(),
    }
    results.add("sampled", {}, len(codes))
    for kind, own in kinds.items():
        results.add("sampled", {"coding": kind}, own.sum())
    for pair in combinations(codes, 2):
        both = codes[list(pair)].where(codes.isin(["yes", "no"])).dropna()
        first, second, by = *(both[coder].to_numpy() == "yes" for coder in pair), {"coders": f"{pair[0]} and {pair[1]}"}
        if len(both) >= MIN_CODED:
            results.add(
                "coder_agreement", by, rate_interval(first == second), len(both), count=int((first == second).sum())
            )
            results.add("coder_kappa", by, kappa(first, second, seed), len(both))


def _cutoff(results: Estimates, stops: pd.DataFrame, plan: Plan, judged: pd.DataFrame, options: Audit) -> pd.Series:
    """Whatever was not found lawful or out of scope counts against the cut-off."""
    risk = stops["risk"].to_numpy()
    cutoff = certified_cutoff(
        plan.drawn(), judged["most"].to_numpy() > 0, risk, options.cleared_limit, options.confidence
    )
    cleared = stops["risk"] <= (-1 if cutoff is None else cutoff)
    results.add("cutoff_certified", {}, cutoff is not None)
    if cutoff is not None:
        results.add("cutoff", {}, 1 - cutoff)
        population = Group.of("cleared", stops.assign(hit=cleared))
        for group in (population, *(population.split("race") if "race" in stops else ())):
            hits = group["hit"]
            results.add(
                "cleared_share", group.by, hits.mean(), len(group), [group.cell(hits=True)], count=int(hits.sum())
            )
    return cleared

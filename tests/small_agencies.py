"""Simulated agencies with rare groups. Each gives its run, its people's traits, and what the run's figures count."""

import numpy as np
import pandas as pd
from patrols import people, saved
from reader import Meanings

from core.simulate import City, Conversations
from core.simulate.narratives import simulate_narratives
from studies import monitor, ras, respect, risk_adjusted, stop_frisk

QUICK = {"formats": "none", "jobs": 1}
SEARCHES = {"search_rate": ("everyone", "searched"), "hit_rate": ("searched", "found")}


def patrol_stops(seed, asian, size=1500):
    """Black, Hispanic and white people, and so many Asian ones."""
    stops = people(size, districts=5, disparity=0.1, seed=seed)
    stops = stops[stops["race"].isin(["black", "hispanic", "white"])].reset_index(drop=True)
    stops.loc[stops.sample(asian, random_state=seed).index, "race"] = "asian"
    stops = stops.astype({"searched": bool})
    return stops.assign(simulated="true", found=stops["found"].eq(True) & stops["searched"])


def monitor_traits(stops):
    ages = ["under 18", "18 to 24", "25 to 34", "35 and over"]
    return stops[["race", "sex", "district", "searched", "found"]].assign(
        age_group=pd.cut(stops["age"].astype(int), [0, 17, 24, 34, 200], labels=ages).astype(str),
        period=stops["date"].str[:4],
    )


MONITORED = ["date", "race", "sex", "age", "district", "searched", "found", "duration", "simulated"]


def monitor_with_one_search(folder, seed):
    stops = patrol_stops(seed, asian=30)[MONITORED]
    asian = stops.index[stops["race"] == "asian"]
    stops.loc[asian, ["searched", "found"]] = False
    stops.loc[asian[0], "searched"] = True
    stops["duration"] = np.random.default_rng(seed).integers(5, 45, len(stops))
    meanings = Meanings(
        SEARCHES,
        totals={"stops": "everyone"},
        rounded={("missing", "Contraband", "Of stops that should have it"): "searched"},
    )
    return lambda out: monitor.run(**saved(stops, folder), out=out, **QUICK), monitor_traits(stops), meanings


def monitor_with_unreadable_races(folder, seed):
    city = City(1500, years=(2015,), precincts=5, seed=seed)
    (path,), races = city.write(folder), city.year(2015)["race"].astype(str).replace({"unknown": "white"})
    races[:3] = "unknown"
    codes = {"black": "B", "hispanic": "Q", "white": "W", "asian": "A", "other": "Z", "unknown": "?!"}
    pd.read_csv(path, dtype=str).assign(race=races.map(codes)).to_csv(path, index=False)
    meanings = Meanings(
        {},
        totals={"stops": "everyone"},
        cells={("ledger_notes", "|race|", "Rows"): "race == 'unknown'"},
        rounded={("missing", "Race|", "Missing"): "race == 'unknown'"},
    )
    return lambda out: monitor.run(files=[path], out=out, **QUICK), races.to_frame(), meanings


def monitor_with_a_file_for_each_race(folder, seed):
    stops = patrol_stops(seed, asian=4)[MONITORED]
    for race, own in stops.groupby("race"):
        own.to_csv(folder / f"race-{race}.csv", index=False)
    options = saved(stops, folder) | {"files": [folder / "race-*.csv"]}
    cells = {("ledger", f"race-{race}", "Rows"): f"race == '{race}'" for race in stops["race"].unique()}
    meanings = Meanings(SEARCHES, totals={"stops": "everyone"}, cells=cells)
    return lambda out: monitor.run(**options, out=out, **QUICK), monitor_traits(stops), meanings


def _risk_adjusted(stops, folder, modelled):
    stops = stops[["race", "sex", "age", "district", "reason", "searched", "found", "simulated"]]
    meanings = Meanings(
        SEARCHES,
        totals={"stops": "everyone"},
        sizes={"risk_slope": modelled, "auc": f"searched and ({modelled})"},
        cells={("ledger", "too few searches", "Rows"): f"not ({modelled})"},
        ignored=("agency", "risk_model"),
    )
    options = saved(stops, folder) | QUICK | {"draws": 40}
    return lambda out: risk_adjusted.run(**options, out=out), stops[["race", "searched", "found"]], meanings


def risk_adjusted_with_a_rare_group(folder, seed):
    return _risk_adjusted(patrol_stops(seed, asian=4, size=2500), folder, "race != 'asian'")


def risk_adjusted_with_few_finds(folder, seed):
    stops = patrol_stops(seed, asian=0, size=2000)
    finds = stops.index[stops["found"] & (stops["race"] == "hispanic")]
    stops.loc[finds[4:], "found"] = False
    return _risk_adjusted(stops, folder, "everyone")


def stop_frisk_in_a_small_city(folder, seed):
    city = City(6000, years=(2014, 2015), weapon_share=1, precincts=5, seed=seed)
    files, stops = city.write(folder), city.year(2015)
    traits = stops[["year", "race", "sex", "location", "precinct", "weapon_found"]].astype({"weapon_found": bool})
    meanings = Meanings(
        {"hit_rate": ("everyone", "weapon_found")},
        sizes=dict.fromkeys(["auc", "expected_hit_rate", "risk_percentile"], "everyone"),
        ignored=("percentile",),
    )
    options = {"files": files, "model": "logit", "train": "2014", "test": "2015", **QUICK}
    return lambda out: stop_frisk.run(**options, out=out), traits, meanings


def respect_with_stops_left_out(folder, seed):
    conversations = Conversations(70, seed=seed)
    stops, turns = conversations.stop_table, conversations.utterances
    stops = stops[stops["stop_id"].isin(turns["stop_id"])].reset_index(drop=True)
    stops.loc[:2, "race"] = "asian"
    stops["coverage"] = np.where(stops.index.isin([10, 11, 12]), "no_transcript", "usable")
    turns = turns[turns["stop_id"].isin(stops.loc[stops["coverage"] == "usable", "stop_id"])]
    stops.drop(columns="coverage").assign(simulated="true").to_csv(folder / "stops.csv", index=False)
    turns.to_csv(folder / "turns.csv", index=False)
    meanings = Meanings(
        {"coverage": ("everyone", "coverage == '{transcript}'")},
        totals={"stops": "coverage == 'usable'", "stops_left_out": "coverage == '{transcript}'"},
        sizes={"behaviour_rate": "coverage == 'usable'"},
        cells={("stops_ledger", "Read from", "Rows"): "everyone"},
        ignored=("transcript", "behaviour"),
    )
    options = {"files": [folder / "turns.csv"], "stops": folder / "stops.csv", **QUICK}
    return lambda out: respect.run(**options, out=out), stops[["race", "coverage"]], meanings


def narratives_with_rare_races(seed):
    stops = simulate_narratives(1500, seed)
    stops.loc[:24, "race"], stops.loc[25:44, "race"] = "asian", "other"
    return stops


def ras_audit_with_rare_races(folder, seed):
    narratives_with_rare_races(seed).to_csv(folder / "narratives.csv", index=False)
    options = {"files": [folder / "narratives.csv"], "text": "narrative", "label": "label", "sample": 250, **QUICK}
    coded = pd.read_csv(ras.run("audit", **options, rows=True, out=folder / "truth").folder / "rows.csv")
    coded = coded.dropna(subset="unlawful")[["race", "unit", "unlawful"]].astype({"unlawful": bool})
    meanings = Meanings(dict.fromkeys(["unlawful_share", "unlawful_share_coded_only"], ("everyone", "unlawful")))
    return lambda out: ras.run("audit", **options, out=out), coded, meanings


AGENCIES = [
    monitor_with_one_search,
    monitor_with_unreadable_races,
    monitor_with_a_file_for_each_race,
    risk_adjusted_with_a_rare_group,
    risk_adjusted_with_few_finds,
    stop_frisk_in_a_small_city,
    respect_with_stops_left_out,
    ras_audit_with_rare_races,
]

"""How often one deviant officer is flagged, among the real assignments of a file with officers.

    python benchmarks/planted_officers.py hartford.csv.gz

Searches are redrawn at 6.5% of stops, so the first two deviants search 18% against 6.5%, and 11.6% against 1.7%. With
--patterned, that chance also varies with the place, time and reason as it really does. The deviant is any officer with
200 stops or more.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from core.run.parallel import SERIAL
from core.run.seeds import child_seed
from core.simulate.plasmode import with_log_odds_added
from studies.monitor.sources import load_sources
from studies.validate.options import Options
from studies.validate.own_records.filing import file_report
from studies.validate.own_records.officers import DEVIANTS, Planting, planting

SEARCH_RATE, MIN_STOPS = 0.065, 200


def among_busy_officers(path: Path, *, patterned: bool) -> Planting:
    options = Options.resolve(None, {"on": [path]})
    plant = planting(file_report(load_sources(options, SERIAL), options, SERIAL))
    assert plant, "The report on these records compares too few officers."
    flag, chances = next(iter(plant.of_outcomes.items()))
    chances = chances if patterned else np.full(len(chances), SEARCH_RATE)
    shift = brentq(lambda added: with_log_odds_added(chances, added).mean() - SEARCH_RATE, -10, 10)
    busy = plant.weights >= MIN_STOPS
    return replace(
        plant,
        of_outcomes={**plant.of_outcomes, flag: with_log_odds_added(chances, shift)},
        candidates=plant.candidates[busy],
        weights=plant.weights[busy].clip(max=1),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--spread", type=float, default=0.0, help="of officers' habits in whom they stop, in log odds")
    parser.add_argument("--patterned", action="store_true")
    options = parser.parse_args()
    plant = among_busy_officers(options.file, patterned=options.patterned)
    plant = replace(plant, spread_in_who_is_stopped=options.spread)
    for claim, deviation in DEVIANTS.items():
        alone = replace(plant, deviations={claim: deviation})
        seeds = (child_seed(options.seed, claim, number) for number in range(options.replicates))
        rates = pd.DataFrame([alone.trial(seed).values for seed in seeds], dtype=float).mean()
        print(f"{claim}: flagged {rates.iloc[0]:.1%}; false discoveries {rates.iloc[1]:.1%}", flush=True)


if __name__ == "__main__":
    main()

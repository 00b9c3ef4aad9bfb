"""The command line of a benchmark that averages trials over fixed seeds."""

import argparse
from functools import partial

import joblib
import pandas as pd

from core.run.parallel import Workers


def run_scenarios(description, scenarios, trial):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("scenarios", nargs="*", default=list(scenarios))
    parser.add_argument("--seeds", type=int, default=200)
    options = parser.parse_args()
    for name in options.scenarios:
        trials = Workers(joblib.cpu_count()).map(partial(trial, *scenarios[name]), range(options.seeds), name)
        print(name, pd.DataFrame(trials).astype(float).agg(["mean", "sem"]).T.round(4), sep="\n", flush=True)

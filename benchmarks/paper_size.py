"""Files to report at the paper's size, against the plain recipe, in one run.

    python benchmarks/paper_size.py [--stops 2900000] [--queries 1000] [--passes 5]

The plain recipe is pandas, scikit-learn's KernelDensity and 100 Vowpal Wabbit passes. Its two slow steps are
timed on part of the work and scaled up. It stops at fitted models: it scores nothing and writes no report.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from measuring import measure
from sklearn.neighbors import KernelDensity
from vowpalwabbit import Workspace

from core.simulate import City
from geo.projection import feet_to_km


def plain_recipe(paths, queries, passes, scratch):
    seconds, start = {}, time.process_time()
    stops = pd.concat([pd.read_csv(path, low_memory=False).query("detailCM == 20") for path in paths])
    stops = stops.dropna(subset=["xcoord", "ycoord"]).assign(hit=lambda f: (f.pistol == "Y") | (f.knifcuti == "Y"))
    seconds["pandas"] = time.process_time() - start

    seconds["KernelDensity"] = 0
    for year in sorted(stops.year.unique())[1:]:
        before, now = stops[stops.year == year - 1], stops[stops.year == year]
        sample = feet_to_km(now[["xcoord", "ycoord"]].sample(min(queries, len(now)), random_state=0))
        for sources in (before, before[before.hit]):
            density = KernelDensity(bandwidth=1, rtol=1e-6).fit(feet_to_km(sources[["xcoord", "ycoord"]]))
            start = time.process_time()
            density.score_samples(sample)
            seconds["KernelDensity"] += (time.process_time() - start) * len(now) / len(sample)

    lines = vowpal_lines(stops[stops.year.isin([2009, 2010])])
    start = time.process_time()
    for shuffle in range(passes):
        (scratch / "train.vw").write_text("\n".join(lines.sample(frac=1, random_state=shuffle)))
        Workspace(
            arg_list=["--loss_function", "logistic", "-q", "aa", "--quiet", "-d", str(scratch / "train.vw")]
        ).finish()
    seconds["Vowpal Wabbit"] = (time.process_time() - start) * 100 / passes
    return seconds


def vowpal_lines(train):
    dates = pd.to_datetime(train.datestop.astype(str).str.zfill(8), format="%m%d%Y")
    train = train.assign(month=dates.dt.month, day=dates.dt.day_of_week, block=train.timestop // 400)
    # Any number stands in for the local hit rate: its value does not change the time.
    train = train.assign(height=12 * train.ht_feet + train.ht_inch, local=train.xcoord)
    lines = train.hit.map({True: "1 |a", False: "-1 |a"})
    for name in ("sex", "race", "build", "trhsloc", "inout", "pct", "month", "day", "block"):
        lines += f" {name}=" + train[name].astype(str)
    for name in train.filter(regex="^(cs_|ac_|radio|offunif)"):
        lines += np.where(train[name] == "Y", f" {name}", "")
    for name in ("year", "height", "weight", "age", "perobs", "local"):
        lines += f" {name}:" + ((train[name] - train[name].mean()) / train[name].std()).round(5).astype(str)
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stops", type=int, default=2_900_000)
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--passes", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        paths = City(stops=options.stops, seed=1).write(scratch)
        steps = plain_recipe(paths, options.queries, options.passes, scratch)
        baseline = sum(steps.values())
        print(f"Simulated city of {options.stops:,} stops, {psutil.cpu_count()} cores")
        print(f"plain recipe: {baseline:.0f} CPU s", {name: round(value) for name, value in steps.items()})
        for flags in ([], ["--as-published"]):
            study = [sys.executable, "-m", "studies.stop_frisk", *map(str, paths), "--out", str(scratch / "out")]
            cpu, wall, peak = measure(study + flags)
            name = " ".join(flags) or "default"
            print(f"{name}: {cpu:.0f} CPU s, {cpu / baseline:.3f} of plain; {wall:.0f} s wall; {peak:.2f} GB")


if __name__ == "__main__":
    main()

"""The sensitivity bounds against the R package rar, on 300,000 simulated rows at epsilon 0.01.

    python benchmarks/sensitivity_bounds.py [--rar]

With --rar, which needs R with that package, it is timed on the same rows. Otherwise its time is taken to be 48 CPU
seconds. rar gives 101 epsilons in a pass, so that many are timed too.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from core.disparity import risk_adjusted_bounds
from core.disparity.sensitivity.bands import ends_in_draw

RAR = (
    "d <- read.csv(commandArgs(TRUE)[1]); d$group <- factor(d$group); d$searched <- d$searched == 1; "
    "cat(sum(system.time(rar::sens(d, group, searched, risk, 'g0', 0.01, eta = 0.0005))[1:2]))"
)


def simulate(groups, rows=300_000):
    random = np.random.default_rng(groups)
    group = random.integers(groups, size=rows)
    risk = random.beta(2 + 0.2 * group, 6)
    return group, random.random(rows) < 0.05 + 0.5 * risk + 0.05 * (group > 0), risk


def seconds(function):
    function()
    start = time.process_time()
    for _ in range(5):
        function()
    return (time.process_time() - start) / 5


def rar_seconds(group, searched, risk):
    with tempfile.TemporaryDirectory() as folder:
        rows = pd.DataFrame({"group": [f"g{g}" for g in group], "searched": searched.astype(int), "risk": risk})
        rows.to_csv(path := Path(folder, "rows.csv"), index=False)
        return float(subprocess.run(["Rscript", "-e", RAR, path], stdout=subprocess.PIPE, check=True).stdout)


def time_all(group, searched, risk):
    def bounds(epsilons):
        return risk_adjusted_bounds(group, searched, risk, reference=0, epsilons=epsilons).to_frame()

    def draw():
        times = np.bincount(np.random.default_rng(0).integers(len(risk), size=len(risk)), minlength=len(risk))
        ends_in_draw(group, searched, range(1, group.max() + 1), np.linspace(0, 0.01, 101), risk, times)

    return {
        "one epsilon": seconds(lambda: bounds([0.01])),
        "101 epsilons": seconds(lambda: bounds(np.linspace(0, 0.01, 101))),
        "a bootstrap draw, 101 epsilons": seconds(draw),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rar", action="store_true")
    peer = rar_seconds(*simulate(3)) if parser.parse_args().rar else 48.0
    print(f"rar: {peer:.1f} CPU s")
    three, six = time_all(*simulate(3)), time_all(*simulate(6))
    for name, taken in three.items():
        print(
            f"{name}: {taken:.3f} CPU s, {peer / taken:.0f}x faster; six groups take {six[name] / taken:.1f}x as long"
        )


if __name__ == "__main__":
    main()

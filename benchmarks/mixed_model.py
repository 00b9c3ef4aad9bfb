"""The paper's nested model with Satterthwaite's degrees of freedom, against lme4 with lmerTest on the same rows.

    python benchmarks/mixed_model.py [--rscript Rscript]

Each side's time is the best of three, in CPU seconds, without start-up or reading.
"""

import argparse
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from core.mixed import fit_mixed

FORMULA = "respect ~ arrest + citation + search + age + female + white * (off_black + off_other) + (1 | officer/stop)"
LME4 = f"""
suppressMessages(library(lmerTest)); d <- read.csv(commandArgs(TRUE)[1])
d$officer <- factor(d$officer); d$stop <- factor(d$stop)
times <- sapply(1:3, function(i) sum(system.time(s <<- coef(summary(lmer({FORMULA}, d))))[1:2]))
cat(min(times), s["white", 1:3])
"""


def simulate(scale):
    random, officers, stops, rows = np.random.default_rng(scale), 245 * scale, 981 * scale, 36_738 * scale
    officer, race = random.integers(officers, size=stops), random.integers(3, size=officers)
    shares = {"arrest": 0.04, "citation": 0.56, "search": 0.12, "female": 0.35, "white": 0.3}
    table = pd.DataFrame({name: random.binomial(1, share, stops) for name, share in shares.items()})
    table = table.assign(
        age=random.normal(size=stops), off_black=1 * (race[officer] == 1), off_other=1 * (race[officer] == 2)
    )
    mean = 0.1 * table["white"] + random.normal(0, 0.2, stops) + random.normal(0, 0.17, officers)[officer]
    table = table.assign(officer=officer, stop=table.index, respect=mean).take(
        np.sort(random.integers(stops, size=rows))
    )
    return table.assign(respect=table["respect"] + random.normal(size=rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript")
    rscript = parser.parse_args().rscript
    for scale in (1, 10):
        rows = simulate(scale)
        with tempfile.TemporaryDirectory() as folder:
            rows.to_csv(path := Path(folder, "rows.csv"), index=False)
            command = [rscript, "-e", LME4.strip().replace("\n", "; "), path]
            peer, *theirs = map(float, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split())
        with threadpool_limits(1):
            ours = min(
                timeit.repeat(lambda rows=rows: fit_mixed(FORMULA, rows), timer=time.process_time, number=1, repeat=3)
            )
        apart = np.abs(fit_mixed(FORMULA, rows).to_frame().set_index("term").loc["white"] / theirs - 1).max()
        print(f"{len(rows):,} rows: lme4 {peer:.2f}, Plainview {ours:.3f}, {peer / ours:.1f}x; apart by {apart:.0e}")


if __name__ == "__main__":
    main()

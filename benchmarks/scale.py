"""Each study from files to report, at its paper's size and at ten times that, on simulated records.

python benchmarks/scale.py [STUDY ...] [--times 1 10]
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import measure

from core.simulate import City, Conversations, Patrol
from core.simulate.departments import write_departments
from core.simulate.narratives import simulate_narratives
from core.simulate.patrol import MAPPING


def monitor(folder, stops):
    paths = Patrol(stops, officers=max(120, stops // 4000), districts=49, disparity=0.02, seed=1).write(folder)
    columns = "".join(f'{role} = "{name}"\n' for role, name in MAPPING.columns.items())
    (folder / "mapping.toml").write_text(f"[mapping.columns]\n{columns}")
    benchmarks = ["--population", paths["population"], "--crime", paths["crime"]]
    return [paths["stops"], "--config", folder / "mapping.toml", "--key", folder / "key", *benchmarks]


def stop_frisk(folder, stops):
    return City(stops, seed=1).write(folder)


def risk_adjusted(folder, stops):
    # The sample rules keep 96% of the simulated stops.
    return write_departments(folder, 50, round(stops / 0.96), 0.05, seed=1)


def respect(folder, stops):
    paths = Conversations(stops, seed=1).write(folder)  # 1,700 have about 36,700 of the officers' utterances
    return [paths["utterances"], "--stops", paths["stops"]]


def ras(folder, narratives):
    """A Llama is tuned for one epoch, on half, and scores the rest. The usual 15% of 200 is too few to calibrate it."""
    rows = simulate_narratives(narratives, seed=1).assign(part=["train", "validation"] * (narratives // 2))
    rows.to_csv(path := folder / "narratives.csv", index=False)
    return ["train", path, "--text", "narrative", "--label", "label", "--split", "part", "--epochs", "1"]


SIZES = {monitor: 2_000_000, stop_frisk: 2_900_000, risk_adjusted: 1_500_000, respect: 1700, ras: 200}
STUDIES = {study.__name__: study for study in SIZES}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    options = parser.parse_args()
    for name in options.studies:
        for times in options.times:
            with tempfile.TemporaryDirectory() as folder:
                with ProcessPoolExecutor(1) as apart:  # so that simulating holds no memory afterwards
                    arguments = apart.submit(STUDIES[name], Path(folder), SIZES[STUDIES[name]] * times).result()
                cpu, wall, peak = measure(
                    [sys.executable, "-m", f"studies.{name}", *arguments, "--out", f"{folder}/out"]
                )
            print(f"{name} at {times}x: {cpu:.0f} CPU s, {wall:.0f} s wall, {peak:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
